//! Tiles on one map: the first gives a world its grid, and the others are resampled onto that.

use budwood_octree::Point;
use budwood_world::MapFrame;
use glam::{DMat2, DVec2, DVec3, I64Vec2, I64Vec3, Vec3Swizzles};

use super::crs::Reprojection;
use super::grid::{HeightGrid, MAX_DRIFT};
use super::heightmap::Placement;
use crate::error::{Problem, Result};

/// A raster's outline is followed in this many steps a side, since another projection bends it.
const OUTLINE_STEPS: u32 = 32;

/// Sizes of voxels are the same if they differ by less than this share.
const SAME_SIZE: f64 = 1e-4;

/// A raster that has been put north up, in columns of voxels.
pub(super) struct Layout {
    /// The raster's own columns and rows.
    pub(super) samples: I64Vec2,
    /// How many columns it has become along x and z, and their size in metres.
    pub(super) columns: I64Vec2,
    pub(super) cell: DVec2,
    /// Whether the two grids have a corner in common. If not, they have their middle.
    pub(super) is_aligned: bool,
}

impl Placement {
    /// The frame of a world that has this raster's north-west corner at `at`, and so many voxels to a
    /// metre of height.
    pub(super) fn frame(&self, layout: &Layout, at: I64Vec3, scale: f64) -> Result<MapFrame> {
        let steps = self.to_ground.inverse() * DMat2::from_diagonal(layout.cell);
        let place =
            |share: DVec2| self.transform.transform_point2(share * layout.samples.as_dvec2());
        let origin = if layout.is_aligned {
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(place);
            let south_east = |corner: DVec2| (self.to_ground * corner).element_sum();
            corners.into_iter().fold(corners[0], |best, it| {
                if south_east(it) < south_east(best) { it } else { best }
            })
        } else {
            place(DVec2::splat(0.5)) - steps * layout.columns.as_dvec2() / 2.0
        };
        let frame =
            MapFrame::new(at, origin.extend(0.0), steps, (scale * self.height_unit).recip())?;
        let frame = frame.with_height_unit(self.height_unit)?;
        Ok(self.system.as_deref().into_iter().try_fold(frame, MapFrame::with_system)?)
    }

    /// The raster in the columns of a world, and the voxel of the first of those at height zero.
    pub(super) fn onto(
        &self,
        mut grid: HeightGrid,
        map: &MapFrame,
    ) -> Result<(HeightGrid, I64Vec3)> {
        let reprojection =
            Reprojection::between(self.system.as_deref(), map.system()).map_err(unplaced)?;
        let origin = map.position_of(map.at());
        let extent = grid.size().as_dvec2();
        let middle = self.transform.transform_point2(extent / 2.0);
        let near = reprojection.to_world(middle, origin.x).x;
        let to_column = |pixel: DVec2| {
            let position = reprojection.to_world(self.transform.transform_point2(pixel), near);
            map.steps().inverse() * (position - origin.xy())
        };
        let outline = Vec::from_iter(outline_shares().map(|share| to_column(share * extent)));
        if !outline.iter().all(|place| place.is_finite()) {
            let problem =
                "it lies outside the world's projection, or its datum needs a grid of shifts";
            return Err(unplaced(problem.into()));
        }
        // These are the columns whose middles lie within it. One on the very edge belongs to both tiles.
        let bound =
            |pick: fn(DVec2, DVec2) -> DVec2| outline.iter().copied().fold(outline[0], pick);
        let first = (bound(DVec2::min) - 0.5 - 1e-6).ceil();
        let size = ((bound(DVec2::max) + 0.5 + 1e-6).floor() - first).max(DVec2::ONE);

        let to_raster = self.transform.inverse();
        let source = |place: DVec2| {
            let position =
                reprojection.to_file(origin.xy() + map.steps() * (first + place), middle.x);
            let pixel = to_raster.transform_point2(position);
            // Rounding must not leave a column on the edge to neither tile.
            pixel + (extent / 2.0 - pixel).signum() * 1e-5
        };
        let is_copy = size == extent
            && [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE, DVec2::splat(0.5)]
                .iter()
                .all(|&share| source(share * size).abs_diff_eq(share * size, MAX_DRIFT));
        if !is_copy {
            let step =
                DVec2::AXES.map(|axis| source(size / 2.0 + axis).distance(source(size / 2.0)));
            let step =
                (DVec2::from(step) - MAX_DRIFT).min(DVec2::splat(extent.element_product().sqrt()));
            grid = grid.sampled(size, step, source)?;
        }
        grid.scale(1.0, -origin.z * map.height_unit());
        Ok((grid, Point::new(map.at(), DVec3::new(first.x, 0.0, first.y)).voxel()))
    }
}

/// The error for a file that cannot be put in its place on a world's map.
pub(super) fn unplaced(cause: String) -> Problem {
    Problem::Unsupported(format!("{cause}: give --at to place it by itself"))
}

/// Places along the sides of the unit square.
pub(super) fn outline_shares() -> impl Iterator<Item = DVec2> {
    let shares = (0..=OUTLINE_STEPS).map(|step| f64::from(step) / f64::from(OUTLINE_STEPS));
    shares
        .flat_map(|share| [[share, 0.0], [share, 1.0], [0.0, share], [1.0, share]].map(DVec2::from))
}

/// Refuses a setting that differs from the world's own.
pub(super) fn require_same(what: &str, given: Option<f64>, own: f64) -> Result<()> {
    match given.filter(|given| (given / own - 1.0).abs() > SAME_SIZE) {
        None => Ok(()),
        Some(given) => Err(Problem::Invalid(format!(
            "the {what} is {given}, but the world's is {own}: leave it out, or give --at to place the file by itself"
        ))),
    }
}
