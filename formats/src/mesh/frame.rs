//! From a world's coordinates to a file's, with no more lost than its floats must lose.
//!
//! | The mesh lies | OBJ, PLY | glTF | STL |
//! |---|---|---|---|
//! | Near zero | In place | In place | In place |
//! | Beyond the reach of an `f32` | In place | In place, by its node's translation | Shifted |
//! | Beyond that of an `f64` | Shifted | Shifted | Shifted |

use budwood_octree::Region;
use budwood_world::SourceUnits;
use glam::{DVec3, I64Vec3};

use super::coincident::Precision;
use crate::Format;
use crate::error::{Problem, Result};
use crate::up::Up;

/// Farther from zero than this many voxels, an `f32` is coarser than 1/256 of a voxel.
const F32_RANGE: f64 = 32_768.0;
/// The same distance for an `f64`, which has 29 bits more.
const F64_RANGE: f64 = F32_RANGE * (1 << 29) as f64;
/// At this many times its range, a float cannot hold the half of a voxel.
const COARSE_FACTOR: f64 = 256.0;
/// How many voxels a glTF node's translation may move, to become a number that an `f32` holds.
const MAX_ROUNDING: f64 = 1024.0;

/// Where a mesh goes in a file. Vectors of floats are in the file's axes and units.
pub(super) struct FileFrame {
    /// The point of the world that [`FileFrame::place`] counts from.
    pub(super) anchor: I64Vec3,
    /// The position that is written for the anchor.
    pub(super) base: DVec3,
    /// The translation of a glTF file's root node.
    pub(super) translation: DVec3,
    /// What a reader must add to everything, if the file cannot say where the mesh is.
    pub(super) shift: Option<DVec3>,
    /// How many voxels the positions reach, if their floats cannot hold single ones there.
    pub(super) coarse_reach: Option<f64>,
    pub(super) precision: Precision,
    pub(super) up: Up,
    /// The size of a voxel, along the world's axes.
    voxel_size: DVec3,
}

impl FileFrame {
    /// The frame for a mesh that fills `content`, and was made of `region`.
    pub(super) fn new(
        format: Format,
        units: &SourceUnits,
        up: Up,
        region: Region,
        content: Option<Region>,
    ) -> Result<Self> {
        // An empty mesh is put at the file's zero, where it needs no shift.
        let zero = units.point_at(DVec3::ZERO).voxel();
        let content = content.unwrap_or(Region::clamped(zero, zero));
        let is_at_corner = (content.min() - region.min()).abs().max_element() <= F32_RANGE as i64;
        let anchor = if is_at_corner { region.min() } else { content.min() };
        let voxel_size = units.voxel_size();
        let corner = units.position_of(anchor);
        let ends = [content.min(), content.max()].map(|end| (end - anchor).as_dvec3());
        let reach_from = |zero: DVec3| (zero + ends[0]).abs().max((zero + ends[1]).abs());
        let absolute = reach_from(corner / voxel_size).max_element();
        let relative = reach_from(DVec3::ZERO).max_element();

        let has_doubles = matches!(format, Format::Obj | Format::Ply);
        let is_beyond = |reach: f64| absolute > reach && relative < absolute;
        let is_shifted = is_beyond(if format == Format::Stl { F32_RANGE } else { F64_RANGE });
        let is_translated = !is_shifted && !has_doubles && is_beyond(F32_RANGE);
        let mut translation = DVec3::ZERO;
        if is_translated {
            // Most programs keep a translation in single floats, which then lose nothing.
            let rounded = corner.as_vec3().as_dvec3();
            let is_close = (rounded - corner).abs().cmple(voxel_size * MAX_ROUNDING);
            translation = DVec3::select(is_close, rounded, corner);
        }
        let base = if is_shifted { DVec3::ZERO } else { corner - translation };

        let reach = reach_from(base / voxel_size);
        // Twice as far must be finite too, so that vertices have room to be separated.
        let farthest = (reach * voxel_size).max_element();
        if !(2.0 * farthest as f32).is_finite() {
            let problem = format!("a coordinate of {farthest:e} is too large for the format");
            return Err(Problem::Unsupported(problem));
        }
        let reach = reach.max_element();
        let fine_reach = if has_doubles { F64_RANGE } else { F32_RANGE };
        let precision = if has_doubles && reach > F32_RANGE {
            Precision::Double { voxel: voxel_size.min_element() }
        } else {
            Precision::Single
        };
        let to_file = |vector: DVec3| DVec3::from(up.to_file(vector.into()));
        Ok(Self {
            anchor,
            base: to_file(base),
            translation: to_file(translation),
            shift: is_shifted.then(|| to_file(corner)),
            coarse_reach: (reach >= COARSE_FACTOR * fine_reach).then_some(reach),
            precision,
            up,
            voxel_size,
        })
    }

    /// The position to write for a point that is `step` voxels from the anchor.
    pub(super) fn place(&self, step: DVec3) -> DVec3 {
        self.base + self.turn(step * self.voxel_size)
    }

    /// A vector of the world, along the file's axes.
    pub(super) fn turn(&self, vector: DVec3) -> DVec3 {
        self.up.to_file(vector.into()).into()
    }

    /// The size of a voxel, along the file's axes.
    pub(super) fn scale(&self) -> DVec3 {
        self.turn(self.voxel_size).abs()
    }
}
