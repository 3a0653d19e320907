//! Cutting voxels into models that the format can hold, and placing those in a scene.

use std::collections::BTreeMap;

use budwood_octree::{Change, Diff, MaterialId, Region, Snapshot, Store, Voxel};
use glam::{DMat3, DVec3, I64Vec3, IVec3};

use super::cell::{VoxCell, extent, position, z_up};
use super::chunks::ChunkWriter;
use super::scene;
use crate::error::{Problem, Result, check_limit};

/// The side of the largest model.
const MAX_MODEL_SIDE: i64 = 256;
/// The most voxels in models. With the most models, they keep every size in the file below 2^31 bytes.
const MAX_VOXELS: u64 = 1 << 28;
/// The most voxels in a scene, where a model counts each time that it is placed. An import takes no more.
const MAX_PLACED_VOXELS: u64 = 1 << 30;
/// The most placed models. Each takes two nodes, and the scene must be one that can be imported.
const MAX_MODELS: u64 = scene::MAX_NODES / 4;
/// Takes a step in the world to one in MagicaVoxel's axes.
const TO_Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);

/// The number of each material's colour, from 1.
pub(super) type ColorIndices = BTreeMap<MaterialId, u8>;

/// The visible voxels of a box, if they are few enough for a file.
pub(super) struct VisibleVoxels {
    diff: Diff,
    pub(super) count: u64,
    pub(super) bounds: Option<Region>,
}

impl VisibleVoxels {
    pub(super) fn new(voxels: &Snapshot, region: Region) -> Result<Self> {
        // What differs from empty space is what is visible. A diff walks nodes, never a grid, and
        // counts without visiting, so a box of 2^150 voxels is refused at once.
        let diff = Store::new().empty(Voxel::AIR).diff(voxels, region);
        let totals = diff.totals()?;
        check_voxels(totals.voxels, 0)?;
        Ok(Self { diff, count: totals.voxels as u64, bounds: totals.bounds })
    }

    /// Boxes of one material each.
    pub(super) fn boxes(&self) -> impl Iterator<Item = Result<(Region, MaterialId)>> {
        self.diff.changes().map(|change| {
            let Change { region, after, .. } = change?;
            Ok((region, after.material().ok_or_else(Problem::unset_voxel)?))
        })
    }
}

/// Voxels sorted into cubes of the largest model's size, in MagicaVoxel's axes.
pub(super) struct ModelTiles {
    /// The lowest cell of tile 0. It is the voxels' own corner, so what fits one model makes one.
    origin: I64Vec3,
    cells: BTreeMap<[i64; 3], Vec<VoxCell>>,
    count: u128,
}

impl ModelTiles {
    pub(super) fn new(bounds: Region) -> Self {
        Self { origin: corners(bounds)[0], cells: BTreeMap::new(), count: 0 }
    }

    pub(super) fn add(&mut self, part: Region, color: u8) -> Result<()> {
        self.count += part.volume();
        check_voxels(self.count, 0)?;
        let [low, high] = corners(part).map(|corner| corner - self.origin);
        for tile in cells_between(low / MAX_MODEL_SIDE, high / MAX_MODEL_SIDE) {
            let within = |corner: I64Vec3| {
                corner.clamp(tile * MAX_MODEL_SIDE, tile * MAX_MODEL_SIDE + MAX_MODEL_SIDE - 1)
                    % MAX_MODEL_SIDE
            };
            let cells = cells_between(within(low), within(high));
            let cells = cells.map(|at| [at.x as u8, at.y as u8, at.z as u8, color]);
            self.cells.entry(tile.into()).or_default().extend(cells);
        }
        check_models(self.cells.len())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }
}

/// A model that is in the file.
pub(super) struct WrittenModel {
    number: u32,
    /// The point that it turns about, in its tiles' coordinates and MagicaVoxel's axes.
    pivot: I64Vec3,
    voxels: u128,
}

/// A model in the scene.
pub(super) struct Placement {
    pub(super) model: u32,
    /// The value of `_r`, unless the model is not turned.
    pub(super) rotation: Option<u8>,
    pub(super) translation: IVec3,
}

/// A file that has its models so far, and where they go.
pub(super) struct SceneWriter {
    pub(super) file: ChunkWriter,
    pub(super) placements: Vec<Placement>,
    models: u32,
    voxels: u128,
    placed_voxels: u128,
}

impl SceneWriter {
    pub(super) fn new() -> Self {
        Self {
            file: ChunkWriter::new(),
            placements: Vec::new(),
            models: 0,
            voxels: 0,
            placed_voxels: 0,
        }
    }

    /// Writes each tile as a model tight around its voxels.
    pub(super) fn add_models(&mut self, tiles: ModelTiles) -> Result<Vec<WrittenModel>> {
        self.voxels += tiles.count;
        check_voxels(self.voxels, 0)?;
        let mut written = Vec::new();
        for (tile, cells) in tiles.cells {
            let [low, high] = extent(&cells).expect("a tile is made for a voxel");
            let size = high - low + 1;
            let pivot = tiles.origin + I64Vec3::from(tile) * MAX_MODEL_SIDE + low + size / 2;
            written.push(WrittenModel { number: self.models, pivot, voxels: cells.len() as u128 });
            self.models += 1;

            self.file.chunk(b"SIZE", |chunk| chunk.numbers(&size.as_uvec3().to_array()));
            self.file.chunk(b"XYZI", |chunk| {
                chunk.numbers(&[cells.len() as u32]);
                for &cell in &cells {
                    chunk.bytes(&(position(cell) - low).as_u8vec3().extend(cell[3]).to_array());
                }
            });
        }
        Ok(written)
    }

    /// Shows models so that the point `p` of their tiles is the point `origin + turn * p` of the
    /// world. `turn` is one of the cube's 48 turns and mirrors.
    pub(super) fn place(
        &mut self,
        models: &[WrittenModel],
        turn: DMat3,
        origin: I64Vec3,
    ) -> Result<()> {
        let turn = TO_Z_UP * turn * TO_Z_UP.transpose();
        let rotation = (turn != DMat3::IDENTITY).then(|| rotation_byte(turn));
        for model in models {
            // Exact, since `require_in_range` has kept both far below 2^53.
            let pivot = TO_Z_UP * origin.as_dvec3() + turn * model.pivot.as_dvec3();
            let pivot = pivot.as_i64vec3();
            let translation = IVec3::try_from(pivot).map_err(|_| out_of_range(pivot))?;
            self.placements.push(Placement { model: model.number, rotation, translation });
            self.placed_voxels += model.voxels;
        }
        check_voxels(0, self.placed_voxels)?;
        check_models(self.placements.len())
    }
}

/// Packs a matrix with one 1 or -1 in each row: two bits each for the columns of the first two
/// rows' entries, and then a bit for each row whose entry is negative.
fn rotation_byte(turn: DMat3) -> u8 {
    let rows = [0, 1, 2].map(|row| turn.row(row));
    let [first, second, _] = rows.map(|row| row.abs().max_position() as u8);
    let [x, y, z] = rows.map(|row| u8::from(row.element_sum() < 0.0));
    first | second << 2 | x << 4 | y << 5 | z << 6
}

/// Fails if the models of a file, or their placements, have too many voxels.
pub(super) fn check_voxels(in_models: u128, placed: u128) -> Result<()> {
    check_limit("voxels in a .vox file", in_models, MAX_VOXELS)?;
    check_limit("voxels in a .vox scene, with each instance's,", placed, MAX_PLACED_VOXELS)
}

pub(super) fn check_models(count: usize) -> Result<()> {
    if count as u64 <= MAX_MODELS {
        return Ok(());
    }
    Err(Problem::Unsupported(format!(
        "the voxels and instances are spread over more than the limit of {MAX_MODELS} models"
    )))
}

pub(super) fn require_in_range(bounds: Region) -> Result<()> {
    let beyond =
        [bounds.min(), bounds.max() - 1].into_iter().find(|&at| IVec3::try_from(at).is_err());
    beyond.map_or(Ok(()), |corner| Err(out_of_range(corner)))
}

fn out_of_range(corner: I64Vec3) -> Problem {
    Problem::Unsupported(format!(
        "the voxels reach {corner}, and .vox coordinates run from {} to {}",
        i32::MIN,
        i32::MAX
    ))
}

/// The lowest and the highest cell of a box, in MagicaVoxel's axes.
fn corners(region: Region) -> [I64Vec3; 2] {
    let [a, b] = [region.min(), region.max() - 1].map(z_up);
    [a.min(b), a.max(b)]
}

pub(super) fn cells_between(low: I64Vec3, high: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    let columns = (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| (x, y)));
    columns.flat_map(move |(x, y)| (low.z..=high.z).map(move |z| I64Vec3::new(x, y, z)))
}
