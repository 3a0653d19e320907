//! Clouds of points on a map: the grid that they get, and where on it each point lies.

use budwood_octree::Point;
use budwood_world::{MapFrame, SourceUnits};
use glam::{DMat2, DVec2, DVec3, Vec3Swizzles};

use super::crs::{Crs, Reprojection};
use super::georeference::units_at;
use super::mosaic::{require_same, unplaced};
use crate::error::{Problem, Result};
use crate::mesh::Rgb;
use crate::scalar::round_up;
use crate::settings::ImportSettings;

/// A voxel is at least this many times as wide as the mean spacing of the points, so that few stay empty.
const SPACINGS_PER_VOXEL: f64 = 1.3;

/// A point, at an easting, a northing and a height.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) position: DVec3,
    pub(super) color: Option<Rgb>,
}

/// How many points there are, and the box around them.
pub(super) struct Extent {
    pub(super) count: u64,
    low: DVec2,
    high: DVec2,
}

/// The way from a cloud's coordinates to a world's.
pub(super) struct CloudGrid {
    pub(super) frame: MapFrame,
    /// The units that go with the frame, unless that is the world's own.
    pub(super) units: Option<SourceUnits>,
    reprojection: Reprojection,
    /// The frame's units of height in one of the cloud's.
    height_factor: f64,
}

impl Extent {
    pub(super) const EMPTY: Self = Self { count: 0, low: DVec2::MAX, high: DVec2::MIN };

    pub(super) fn add(&mut self, position: DVec3) {
        self.count += 1;
        self.low = self.low.min(position.xy());
        self.high = self.high.max(position.xy());
    }
}

impl CloudGrid {
    /// The world's grid, if it has one and the import names no place. Otherwise it is one whose lines are at round
    /// multiples of the voxel size, so that the tiles of a survey fit each other.
    pub(super) fn new(crs: Crs, extent: &Extent, settings: &ImportSettings) -> Result<Self> {
        let Crs { horizontal, vertical, name } = crs;
        let (to_metres, height_unit) =
            match units_at(extent.low.midpoint(extent.high), horizontal, vertical) {
                Ok(units) => units,
                Err(_) if settings.is_placed => (DMat2::IDENTITY, 1.0),
                Err(cause) => return Err(unplaced(cause)),
            };
        let voxel_size = settings.checked_voxel_size()?;
        if let Some(frame) = settings.world_map.clone().filter(|_| !settings.is_placed) {
            require_same(
                "voxel size",
                voxel_size,
                settings.world_units.map_or(frame.rise(), |it| it.voxel_size().x),
            )?;
            // Coordinates that are said to be on the world's map have its unit of height too.
            let (name, height_unit) = if settings.is_on_map {
                (frame.system(), frame.height_unit())
            } else {
                (name.as_deref(), height_unit)
            };
            let reprojection = Reprojection::between(name, frame.system()).map_err(unplaced)?;
            return Ok(Self {
                height_factor: height_unit / frame.height_unit(),
                frame,
                units: None,
                reprojection,
            });
        }
        let metres = DVec2::new(to_metres.x_axis.length(), to_metres.y_axis.length());
        let area = ((extent.high - extent.low) * metres).element_product();
        let size = voxel_size
            .unwrap_or_else(|| round_up(SPACINGS_PER_VOXEL * (area / extent.count as f64).sqrt()));
        let steps = DVec2::new(size, -size) / metres;
        let origin = (DVec2::new(extent.low.x, extent.high.y) / steps).floor() * steps;
        let frame = MapFrame::new(
            settings.at,
            origin.extend(0.0),
            DMat2::from_diagonal(steps),
            size / height_unit.abs(),
        )?;
        let frame = name
            .as_deref()
            .into_iter()
            .try_fold(frame.with_height_unit(height_unit.abs())?, MapFrame::with_system)?;
        Ok(Self {
            frame,
            units: Some(SourceUnits::new(settings.at, DVec3::ZERO, DVec3::splat(size))?),
            reprojection: Reprojection::between(None, None).map_err(unplaced)?,
            height_factor: height_unit.signum(),
        })
    }

    pub(super) fn locate(&self, position: DVec3) -> Result<Point> {
        let place =
            self.reprojection.to_world(position.xy(), self.frame.position_of(self.frame.at()).x);
        if !(place.is_finite() && position.z.is_finite()) {
            return Err(Problem::Invalid(format!(
                "the point at {position} has no place on the world's map"
            )));
        }
        Ok(self.frame.point_at(place.extend(position.z * self.height_factor)))
    }
}
