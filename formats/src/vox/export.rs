//! Writing a box of a world as a scene: one model for each tile that holds anything.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use budwood_octree::{Change, MaterialId, Region, Store, Voxel};
use budwood_world::{Material, World};
use glam::{I64Vec3, IVec3};

use super::cell::{Cell, extent, position, z_up};
use super::chunks::Writer;
use super::{material, scene};
use crate::error::{Problem, Result, check_limit};
use crate::progress::Progress;

/// The side of the largest model.
const TILE: i64 = 256;
/// The most voxels. With the most models, they keep every size in the file below 2^31 bytes.
const MAX_VOXELS: u64 = 1 << 28;
/// The most models. Each takes two nodes, and the scene must be one that can be imported.
const MAX_MODELS: u64 = scene::MAX_NODES / 4;
const MAX_COLORS: u64 = 255;
/// In place of an id, for no layer and for the reserved fields.
const NONE: u32 = u32::MAX;

/// Writes the visible voxels in `region`, at their own coordinates.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    out: &mut impl Write,
    progress: &mut Progress,
) -> Result<()> {
    world.generate(region)?;
    // What differs from empty space is what is visible. A diff walks nodes, never a grid, and
    // counts without visiting, so a box of 2^150 voxels is refused at once.
    let visible = Store::new().empty(Voxel::AIR).diff(&world.snapshot(), region);
    let totals = visible.totals()?;
    check_limit("voxels in a .vox file", totals.voxels, MAX_VOXELS)?;
    let boxes = || {
        visible.changes().map(|change| -> Result<_> {
            let Change { region, after, .. } = change?;
            Ok((region, after.material().ok_or_else(Problem::unset_voxel)?))
        })
    };

    let used = boxes().map(|found| Ok(found?.1)).collect::<Result<BTreeSet<MaterialId>>>()?;
    check_limit("materials in a .vox file", used.len() as u128, MAX_COLORS)?;
    let colors: BTreeMap<MaterialId, u8> = used.iter().copied().zip(1..=u8::MAX).collect();

    let mut file = Writer::new();
    let mut placements = Vec::new();
    if let Some(bounds) = totals.bounds {
        let mut tiles = Tiles::new(bounds)?;
        for found in boxes() {
            let (part, material) = found?;
            tiles.add(part, colors[&material])?;
            progress.advance(part.volume() as u64, totals.voxels as u64);
        }
        placements = tiles.write_models(&mut file);
    }
    write_graph(&mut file, &placements);
    let definition = |&id: &MaterialId| {
        let missing = || Problem::Unsupported(format!("material {} has no definition", id.get()));
        world.palette().get(id).ok_or_else(missing)
    };
    write_palette(&mut file, &used.iter().map(definition).collect::<Result<Vec<_>>>()?);
    Ok(out.write_all(&file.finish())?)
}

/// Voxels sorted into cubes of the largest model's size, in MagicaVoxel's axes.
struct Tiles {
    /// The lowest cell of tile 0. It is the voxels' own corner, so what fits one model makes one.
    origin: I64Vec3,
    cells: BTreeMap<[i64; 3], Vec<Cell>>,
}

impl Tiles {
    fn new(bounds: Region) -> Result<Self> {
        for corner in [bounds.min(), bounds.max() - 1] {
            if IVec3::try_from(corner).is_err() {
                let (min, max) = (i32::MIN, i32::MAX);
                return Err(Problem::Unsupported(format!(
                    "the voxels reach {corner}, and .vox coordinates run from {min} to {max}"
                )));
            }
        }
        Ok(Self { origin: corners(bounds)[0], cells: BTreeMap::new() })
    }

    fn add(&mut self, part: Region, color: u8) -> Result<()> {
        let [low, high] = corners(part).map(|corner| corner - self.origin);
        for tile in cells_between(low / TILE, high / TILE) {
            let within = |corner: I64Vec3| corner.clamp(tile * TILE, tile * TILE + TILE - 1) % TILE;
            let cells = cells_between(within(low), within(high));
            let cells = cells.map(|at| [at.x as u8, at.y as u8, at.z as u8, color]);
            self.cells.entry(tile.into()).or_default().extend(cells);
        }
        if self.cells.len() as u64 > MAX_MODELS {
            return Err(Problem::Unsupported(format!(
                "the voxels are spread over more than the limit of {MAX_MODELS} models"
            )));
        }
        Ok(())
    }

    /// Writes each tile as a model tight around its voxels, and returns their translations.
    fn write_models(self, file: &mut Writer) -> Vec<IVec3> {
        let mut placements = Vec::new();
        for (tile, cells) in self.cells {
            let [low, high] = extent(&cells).expect("a tile is made for a voxel");
            let size = high - low + 1;
            let middle = self.origin + I64Vec3::from(tile) * TILE + low + size / 2;
            placements.push(middle.as_ivec3());

            file.chunk(b"SIZE", |chunk| chunk.numbers(&size.as_uvec3().to_array()));
            file.chunk(b"XYZI", |chunk| {
                chunk.numbers(&[cells.len() as u32]);
                for &cell in &cells {
                    chunk.bytes(&(position(cell) - low).as_u8vec3().extend(cell[3]).to_array());
                }
            });
        }
        placements
    }
}

/// The lowest and the highest cell of a box, in MagicaVoxel's axes.
fn corners(region: Region) -> [I64Vec3; 2] {
    let (a, b) = (z_up(region.min()), z_up(region.max() - 1));
    [a.min(b), a.max(b)]
}

fn cells_between(low: I64Vec3, high: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    let columns = (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| (x, y)));
    columns.flat_map(move |(x, y)| (low.z..=high.z).map(move |z| I64Vec3::new(x, y, z)))
}

/// The graph that the editor expects: a transform, a group, and a transform and shape per model.
fn write_graph(file: &mut Writer, placements: &[IVec3]) {
    let node = |file: &mut Writer, kind, id, rest: &dyn Fn(&mut Writer)| {
        file.chunk(kind, |chunk| {
            chunk.numbers(&[id]);
            chunk.dictionary(&[]);
            rest(chunk);
        });
    };
    let transform = |file: &mut Writer, id, layer, IVec3 { x, y, z }| {
        node(file, b"nTRN", id, &|chunk| {
            let (child, keyframes) = (id + 1, 1);
            chunk.numbers(&[child, NONE, layer, keyframes]);
            chunk.dictionary(&[("_t", format!("{x} {y} {z}"))]);
        });
    };

    let children: Vec<u32> = (2..).step_by(2).take(placements.len()).collect();
    transform(file, 0, NONE, IVec3::ZERO);
    node(file, b"nGRP", 1, &|chunk| {
        chunk.numbers(&[children.len() as u32]);
        chunk.numbers(&children);
    });
    for (model, (&id, &placement)) in (0..).zip(children.iter().zip(placements)) {
        transform(file, id, 0, placement);
        node(file, b"nSHP", id + 1, &|chunk| {
            chunk.numbers(&[1, model]);
            chunk.dictionary(&[]);
        });
    }
    node(file, b"LAYR", 0, &|chunk| chunk.numbers(&[NONE]));
}

/// Writes `materials` as the colours from 1 on.
fn write_palette(file: &mut Writer, materials: &[&Material]) {
    let mut colors = [[0, 0, 0, u8::MAX]; 256];
    for (color, material) in colors.iter_mut().zip(materials) {
        color[..3].copy_from_slice(&material.color().to_srgb());
    }
    file.chunk(b"RGBA", |chunk| chunk.bytes(colors.as_flattened()));
    for (number, material) in (1..).zip(materials) {
        if let Some(hint) = material.hint() {
            file.chunk(b"MATL", |chunk| {
                chunk.numbers(&[number]);
                chunk.dictionary(&material::write(hint));
            });
        }
    }
}
