//! Writing a box of a world as a Sponge schematic.
//!
//! It has version 2, which every release of WorldEdit from 7.0 on reads, as do the programs that read 3.

use std::collections::BTreeMap;
use std::io::{self, Write};

use budwood_octree::backend::check_interrupt;
use budwood_octree::{MaterialId, Region, Voxel};
use budwood_world::{BlockShape, Palette, Stance, World};
use fastnbt::SerOpts;
use fastnbt::borrow::{ByteArray, IntArray};
use flate2::Compression;
use flate2::write::GzEncoder;
use glam::I64Vec3;
use serde::Serialize;

use super::forms::turned;
use super::library::{DATA_VERSION, STATE};
use super::sponge::MAX_BLOCKS;
use super::state::BlockState;
use super::substitutes::{self, Substitutes};
use crate::error::{Problem, Result, check_limit};
use crate::instances::counted;
use crate::progress::Progress;

/// The blocks from the bottom of the game's overworld to its top.
const WORLD_HEIGHT: i64 = 384;
/// About this many voxels are read at once.
const SLAB_VOXELS: i64 = 1 << 22;

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Schematic<'a> {
    version: i32,
    data_version: i32,
    width: i16,
    height: i16,
    length: i16,
    offset: IntArray<'a>,
    palette_max: i32,
    palette: BTreeMap<&'a str, i32>,
    block_data: ByteArray<'a>,
}

/// Writes `region` of `world`. Gives what the user should be told, in phrases that follow the file's name.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    out: &mut impl Write,
    progress: &mut Progress,
) -> Result<Vec<String>> {
    let size = region.size();
    check_limit("blocks along a side of a schematic", size.max_element() as u128, u16::MAX.into())?;
    check_limit("blocks in a schematic, air included,", region.volume(), MAX_BLOCKS)?;
    world.generate(region)?;
    world.palette().read_blocksets()?;
    let mut states = StatePalette::new(world.palette());
    let data = encode(world, region, &mut states, progress)?;

    let mut notes = Vec::new();
    let offset = glam::IVec3::try_from(region.min()).unwrap_or_else(|_| {
        notes.push(format!("starts at 0, 0, 0, since its offset cannot be {}", region.min()));
        glam::IVec3::ZERO
    });
    let [width, height, length] = size.to_array().map(|side| (side as u16).cast_signed());
    let schematic = Schematic {
        version: 2,
        data_version: states.data_version,
        width,
        height,
        length,
        offset: IntArray::new(offset.as_ref()),
        palette_max: states.indices.len() as i32,
        palette: states
            .indices
            .iter()
            .map(|(state, &index)| (state.as_str(), index as i32))
            .collect(),
        block_data: ByteArray::new(&data),
    };
    let mut zipped = GzEncoder::new(out, Compression::default());
    fastnbt::to_writer_with_opts(&mut zipped, &schematic, SerOpts::new().root_name("Schematic"))
        .map_err(io::Error::other)?;
    zipped.finish()?;

    if states.by_color > 0 {
        notes.push(format!(
            "has the block of the nearest colour for {}",
            counted(states.by_color, "material")
        ));
    }
    if size.y > WORLD_HEIGHT {
        notes.push(format!(
            "is {} blocks high, and the game's overworld has room for {WORLD_HEIGHT}",
            size.y
        ));
    }
    Ok(notes)
}

/// An index for each block, as a varint, in `[y][z][x]` order.
fn encode(
    world: &World,
    region: Region,
    states: &mut StatePalette,
    progress: &mut Progress,
) -> Result<Vec<i8>> {
    let mut data = Vec::new();
    if region.is_empty() {
        return Ok(data);
    }
    let reader = world.snapshot().reader();
    let size = region.size();
    let thickness = (SLAB_VOXELS / (size.x * size.z)).max(1);
    let mut voxels = Vec::new();
    for bottom in (region.min().y..region.max().y).step_by(thickness as usize) {
        check_interrupt()?;
        let top = region.max().y.min(bottom + thickness);
        let slab = Region::new(region.min().with_y(bottom), region.max().with_y(top))?;
        voxels.resize(slab.volume() as usize, Voxel::AIR);
        reader.read(slab, &mut voxels)?;
        let I64Vec3 { y: layers, z: length, .. } = slab.size();
        let rows = (layers * length) as usize;
        for voxel in (0..rows).flat_map(|row| voxels[row..].iter().step_by(rows)) {
            let mut index = states.index_of(voxel.material().ok_or_else(Problem::unset_voxel)?)?;
            while index >= 0x80 {
                data.push((index | 0x80) as i8);
                index >>= 7;
            }
            data.push(index as i8);
        }
        progress.advance(layers as u64, size.y as u64);
    }
    Ok(data)
}

/// The states of the materials that have been met.
struct StatePalette<'a> {
    materials: &'a Palette,
    substitutes: Substitutes,
    indices: BTreeMap<BlockState, u32>,
    of_materials: Vec<Option<u32>>,
    /// The latest release that any of the names is from.
    data_version: i32,
    /// How many materials had no name.
    by_color: usize,
}

impl<'a> StatePalette<'a> {
    fn new(materials: &'a Palette) -> Self {
        let mut of_materials = vec![None; usize::from(MaterialId::MAX.get()) + 1];
        of_materials[0] = Some(0);
        Self {
            materials,
            substitutes: Substitutes::new(),
            indices: [(BlockState::of_game("air"), 0)].into(),
            of_materials,
            data_version: substitutes::DATA_VERSION,
            by_color: 0,
        }
    }

    #[inline]
    fn index_of(&mut self, id: MaterialId) -> Result<u32> {
        self.of_materials[usize::from(id.get())].map_or_else(|| self.add(id), Ok)
    }

    #[cold]
    fn add(&mut self, id: MaterialId) -> Result<u32> {
        let state = self.state_of(id)?;
        let next = self.indices.len() as u32;
        let index = *self.indices.entry(state).or_insert(next);
        self.of_materials[usize::from(id.get())] = Some(index);
        Ok(index)
    }

    fn state_of(&mut self, id: MaterialId) -> Result<BlockState> {
        let material = self.materials.get(id).ok_or(budwood_world::Error::UnknownMaterial(id))?;
        // Of a fence's two poles, the upright one has the stance of the whole.
        let placed = self.materials.blocks(id).min_by_key(|it| it.stance.top().axis() != 1);
        if let Some(placed) = placed
            && let Some(Ok(state)) =
                placed.block.properties.get(STATE).map(|it| BlockState::parse(it))
        {
            let data_version =
                placed.block.properties.get(DATA_VERSION).and_then(|it| it.parse().ok());
            self.data_version = self.data_version.max(data_version.unwrap_or(0));
            return Ok(turned(&state, placed.stance));
        }
        Ok(self.substitutes.by_name(id, material).unwrap_or_else(|| {
            self.by_color += 1;
            let (shape, stance) = placed
                .map_or((BlockShape::Cube, Stance::UPRIGHT), |it| (it.block.shape, it.stance));
            self.substitutes.by_color(material, shape, stance)
        }))
    }
}
