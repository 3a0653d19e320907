//! Where a world lies on a map.

use std::sync::Arc;

use budwood_octree::{Point, Region};
use glam::{DMat2, DVec2, DVec3, I64Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::whole;

/// The longest name of a system, in bytes. Well-known text runs to a few thousand.
const MAX_SYSTEM_BYTES: usize = 1 << 16;

/// A world's place on a map. A position there is an easting, a northing and a height.
///
/// The corner of the voxel `at` lies at `origin`. A step along +X or +Z adds a column of `steps` to
/// the easting and the northing, and one along +Y adds `rise` to the height.
///
/// ```
/// use budwood_world::MapFrame;
/// use glam::{DMat2, DVec2};
///
/// let steps = DMat2::from_diagonal(DVec2::new(10.0, -10.0));
/// let map = MapFrame::new([0; 3], [600_000.0, 5_200_000.0, 0.0], steps, 10.0)?.with_system("EPSG:32632")?;
/// assert_eq!(map.point_at([600_125.0, 5_199_970.0, 1_500.0]).voxel(), [12, 150, 3].into());
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "MapForm", into = "MapForm")]
#[doc(alias("georeference", "CRS", "geotransform"))]
pub struct MapFrame {
    system: Option<Arc<str>>,
    at: I64Vec3,
    origin: DVec3,
    steps: DMat2,
    rise: f64,
    height_unit: f64,
}

impl MapFrame {
    /// A frame with no named system, whose heights are in metres. Fails unless all is finite, and a voxel
    /// has a volume.
    pub fn new(
        at: impl Into<I64Vec3>,
        origin: impl Into<DVec3>,
        steps: DMat2,
        rise: f64,
    ) -> Result<Self> {
        let at = Region::voxel(at)?.min();
        let origin = origin.into();
        if !(origin.is_finite() && steps.determinant().is_normal() && is_positive(rise)) {
            let [x, z] = [steps.x_axis.length(), steps.y_axis.length()];
            return Err(Error::InvalidUnits { origin, voxel_size: DVec3::new(x, rise, z) });
        }
        Ok(Self { system: None, at, origin, steps, rise, height_unit: 1.0 })
    }

    /// Names the coordinate reference system: as `EPSG:32632`, or in well-known text.
    pub fn with_system(self, system: &str) -> Result<Self> {
        if system.is_empty() || system.len() > MAX_SYSTEM_BYTES {
            let problem = format!("a map's system must have from 1 to {MAX_SYSTEM_BYTES} bytes");
            return Err(Error::InvalidCommand(problem));
        }
        Ok(Self { system: Some(system.into()), ..self })
    }

    /// Says how many metres one unit of height is.
    pub fn with_height_unit(self, metres: f64) -> Result<Self> {
        if !is_positive(metres) {
            let problem =
                format!("a map's unit of height is {metres} m, and must be finite and above 0");
            return Err(Error::InvalidCommand(problem));
        }
        Ok(Self { height_unit: metres, ..self })
    }

    /// The coordinate reference system, if it has a name.
    pub fn system(&self) -> Option<&str> {
        self.system.as_deref()
    }

    /// The voxel whose corner lies at the frame's origin.
    pub fn at(&self) -> I64Vec3 {
        self.at
    }

    /// What a voxel along +X, and one along +Z, add to the easting and the northing.
    pub fn steps(&self) -> DMat2 {
        self.steps
    }

    /// The height of a voxel, in the map's unit of height.
    pub fn rise(&self) -> f64 {
        self.rise
    }

    /// The metres in one unit of height.
    pub fn height_unit(&self) -> f64 {
        self.height_unit
    }

    /// Whether eastings rise along +X alone, and northings along -Z alone, as on nearly every map.
    pub fn is_north_up(&self) -> bool {
        let DMat2 { x_axis, y_axis } = self.steps;
        x_axis.x > 0.0 && y_axis.y < 0.0 && x_axis.y == 0.0 && y_axis.x == 0.0
    }

    /// The easting, the northing and the height of a point of the world.
    pub fn position_of(&self, point: impl Into<Point>) -> DVec3 {
        let offset = point.into() - Point::from(self.at);
        self.origin + (self.steps * offset.xz()).extend(self.rise * offset.y)
    }

    /// The point of the world at an easting, a northing and a height.
    pub fn point_at(&self, position: impl Into<DVec3>) -> Point {
        let offset = position.into() - self.origin;
        let DMat2 { x_axis, y_axis } = self.steps;
        // Cramer's rule divides last, so the corner of a cell stays a corner. An inverse would round first.
        let level = DVec2::new(offset.xy().perp_dot(y_axis), x_axis.perp_dot(offset.xy()))
            / self.steps.determinant();
        Point::new(self.at, [level.x, offset.z / self.rise, level.y])
    }

    /// The voxels whose centres lie between two corners on the map. If the map is not
    /// [north up](Self::is_north_up), it is the box around those.
    pub fn region_between(&self, a: impl Into<DVec3>, b: impl Into<DVec3>) -> Result<Region> {
        let a = a.into();
        let b = b.into();
        let nearest_corner = |position| (self.point_at(position) + DVec3::splat(0.5)).voxel();
        let corners = [a, b, a.with_x(b.x), b.with_x(a.x)].map(nearest_corner);
        let [min, max] =
            [I64Vec3::min, I64Vec3::max].map(|pick| corners.into_iter().fold(corners[0], pick));
        Ok(Region::new(min, max)?)
    }

    /// The frame of the same content once that has moved by `offset` voxels.
    #[must_use]
    pub fn moved(&self, offset: impl Into<I64Vec3>) -> Self {
        let at =
            self.at.saturating_add(offset.into()).clamp(Region::ALL.min(), Region::ALL.max() - 1);
        Self { at, ..self.clone() }
    }
}

fn is_positive(number: f64) -> bool {
    number.is_normal() && number > 0.0
}

/// A frame in the JSON form.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MapForm {
    #[serde(default)]
    system: Option<String>,
    #[serde(default, deserialize_with = "whole")]
    at: [i64; 3],
    origin: [f64; 3],
    steps: [[f64; 2]; 2],
    rise: f64,
    #[serde(default)]
    height_unit: Option<f64>,
}

impl TryFrom<MapForm> for MapFrame {
    type Error = Error;

    fn try_from(form: MapForm) -> Result<Self> {
        let frame =
            Self::new(form.at, form.origin, DMat2::from_cols_array_2d(&form.steps), form.rise)?;
        let frame = form.height_unit.into_iter().try_fold(frame, Self::with_height_unit)?;
        form.system.as_deref().into_iter().try_fold(frame, Self::with_system)
    }
}

impl From<MapFrame> for MapForm {
    fn from(frame: MapFrame) -> Self {
        Self {
            system: frame.system().map(String::from),
            at: frame.at.into(),
            origin: frame.origin.into(),
            steps: frame.steps.to_cols_array_2d(),
            rise: frame.rise,
            height_unit: Some(frame.height_unit),
        }
    }
}
