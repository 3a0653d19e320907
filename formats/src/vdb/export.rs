//! Writing a box of a world as two grids: a narrow-band level set, and its materials.

use std::io::{Seek, SeekFrom, Write};

use budwood_octree::Region;
use budwood_world::{SourceUnits, World};
use glam::{DVec3, I64Vec3};
use xxhash_rust::xxh3::xxh3_128;

use super::archive::{CLASS, LEVEL_SET, MAGIC, MATERIALS, PALETTE, VOXEL_COUNT};
use super::band::MARGIN;
use super::transform;
use super::tree_writer::{Active, COMPRESSION, Content, TreeWriter};
use crate::definitions;
use crate::error::{Problem, Result};
use crate::progress::Progress;
use crate::up::Up;

const VERSION: u32 = 224;
/// The release of OpenVDB whose files these are like.
const LIBRARY_VERSION: [u32; 2] = [10, 0];
const SURFACE: &str = "surface";
/// The sides of a voxel for which a band of floats is neither zero nor infinite.
const VOXEL_SIZES: std::ops::RangeInclusive<f64> = 1e-30..=1e30;

/// Writes `region` of `world`, with its voxels' coordinates as indices. Gives what the user should be
/// told, in phrases that follow the file's name.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    up: Up,
    out: &mut (impl Write + Seek),
    progress: &mut Progress,
) -> Result<Vec<String>> {
    world.generate(region)?;
    let voxels = world.snapshot();
    let units = world
        .source_units()?
        .map_or_else(|| SourceUnits::new([0; 3], DVec3::ZERO, DVec3::ONE), Ok)?;
    let size = units.voxel_size();
    require_in_range(world, region, size.min_element())?;
    let transform = transform::write(&units, up);
    let palette = definitions::write(world.palette());

    let level_set = Content::LevelSet { voxel_size: size.min_element() as f32 };
    let writers = [level_set, Content::Materials].map(|content| TreeWriter {
        content,
        voxels: &voxels,
        region,
    });
    let outlines = [writers[0].outline()?, writers[1].outline()?];
    let total = outlines.iter().map(|outline| outline.lower_nodes).sum();

    let identity = format!("{} {region:?} {transform:?} {palette}", world.stored().digest()?);
    out.write_all(&file_header(&identity, writers.len() as u32))?;
    for (writer, outline) in writers.iter().zip(&outlines) {
        let mut header = GridHeader {
            content: writer.content,
            transform: &transform,
            palette: &palette,
            start: out.stream_position()?,
            leaves: 0,
            end: 0,
            active: Active::default(),
        };
        // It is written again when its offsets and counts are known, and keeps its length.
        out.write_all(&header.bytes())?;
        (header.leaves, header.active) =
            writer.write(outline, out, |count| progress.advance(count, total))?;
        header.end = out.stream_position()?;
        out.seek(SeekFrom::Start(header.start))?;
        out.write_all(&header.bytes())?;
        out.seek(SeekFrom::Start(header.end))?;
    }
    let note =
        "has voxels that are not cubes, and most of OpenVDB's tools for level sets need cubes";
    Ok(Vec::from_iter((size.min_element() != size.max_element()).then(|| note.into())))
}

fn require_in_range(world: &World, region: Region, voxel_size: f64) -> Result<()> {
    let range =
        Region::clamped([i64::from(i32::MIN) + MARGIN; 3], [i64::from(i32::MAX) - MARGIN; 3]);
    let written = world.snapshot().bounds()?.and_then(|bounds| bounds.intersection(region));
    if let Some(written) = written.filter(|&it| it.intersection(range) != Some(it)) {
        return Err(Problem::Unsupported(format!(
            "the voxels reach from {} to {}, and OpenVDB's coordinates have 32 bits",
            written.min(),
            written.max()
        )));
    } else if !VOXEL_SIZES.contains(&voxel_size) {
        return Err(Problem::Unsupported(format!(
            "a level set cannot have voxels of {voxel_size:e}"
        )));
    }
    Ok(())
}

/// Programs tell by its UUID whether a file has changed, so that is a hash of what the file is made from.
fn file_header(identity: &str, grids: u32) -> Vec<u8> {
    let mut uuid = format!("{:032x}", xxh3_128(identity.as_bytes()));
    for place in [20, 16, 12, 8] {
        uuid.insert(place, '-');
    }
    let has_offsets = 1;
    let mut bytes = Vec::from(MAGIC);
    bytes.extend([VERSION].into_iter().chain(LIBRARY_VERSION).flat_map(u32::to_le_bytes));
    bytes.push(has_offsets);
    bytes.extend(uuid.bytes());
    put_metadata(&mut bytes, &[("creator", "string", "Budwood".into())]);
    bytes.extend(grids.to_le_bytes());
    bytes
}

/// All that comes before a grid's tree.
struct GridHeader<'a> {
    content: Content,
    transform: &'a (&'static str, Vec<f64>),
    palette: &'a str,
    /// The offsets in the file of this header, of the leaves, and of whatever follows the grid.
    start: u64,
    leaves: u64,
    end: u64,
    active: Active,
}

impl GridHeader<'_> {
    fn bytes(&self) -> Vec<u8> {
        let (name, tree_type, own) = match self.content {
            Content::LevelSet { .. } => {
                (SURFACE, "Tree_float_5_4_3", (CLASS, "string", LEVEL_SET.into()))
            }
            Content::Materials => {
                (MATERIALS, "Tree_int32_5_4_3", (PALETTE, "string", self.palette.into()))
            }
        };
        let mut bytes = Vec::new();
        let instance_parent = "";
        for text in [name, tree_type, instance_parent] {
            put_string(&mut bytes, text.as_bytes());
        }
        let body = self.start + (bytes.len() + 3 * size_of::<u64>()) as u64;
        bytes.extend([body, self.leaves, self.end].into_iter().flat_map(u64::to_le_bytes));
        bytes.extend(COMPRESSION.to_le_bytes());

        // OpenVDB's boxes include their upper corners, and its empty box is inside out.
        let empty = [i32::MAX, i32::MIN].map(|it| I64Vec3::splat(it.into()));
        let [min, max] = self.active.bounds.map_or(empty, |it| [it.min(), it.max() - 1]);
        let voxel = |it: I64Vec3| it.as_ivec3().to_array().map(i32::to_le_bytes).concat();
        let metadata = [
            own,
            ("file_bbox_max", "vec3i", voxel(max)),
            ("file_bbox_min", "vec3i", voxel(min)),
            (VOXEL_COUNT, "int64", self.active.count.to_le_bytes().into()),
            ("name", "string", name.into()),
        ];
        put_metadata(&mut bytes, &metadata);

        let (map, numbers) = self.transform;
        put_string(&mut bytes, map.as_bytes());
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        bytes
    }
}

/// Each entry is a key, the name of a type, and a value.
fn put_metadata(bytes: &mut Vec<u8>, entries: &[(&str, &str, Vec<u8>)]) {
    bytes.extend((entries.len() as u32).to_le_bytes());
    for (key, type_name, value) in entries {
        [key.as_bytes(), type_name.as_bytes(), value]
            .into_iter()
            .for_each(|it| put_string(bytes, it));
    }
}

fn put_string(bytes: &mut Vec<u8>, string: &[u8]) {
    bytes.extend((string.len() as u32).to_le_bytes());
    bytes.extend(string);
}
