//! Solids that are made of a polygon: upright prisms, and profiles that are swept along a path.

mod polygon;
mod sweep;

use std::sync::Arc;

use budwood_octree::{Field, Point, Region};
use glam::{DVec2, DVec3, I64Vec3, Vec3Swizzles};

use self::polygon::Polygon;
use self::sweep::SweptSolid;
use crate::error::{Error, Result};

/// The most corners of a polygon, and points of a path.
const MAX_POINTS: usize = 1 << 20;
/// The farthest that a point may lie from the origin, in any unit. An `f64` there is still finer than a crossing.
const MAX_COORDINATE: f64 = 1e11;

/// A polygon that is drawn out into a solid: a building's footprint, a pit, a tunnel or a road cut.
///
/// ```
/// use budwood_octree::{MaterialId, Region, Shape};
/// use budwood_world::{Extrusion, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::cuboid(Region::new([-50, -9, -50], [50, 9, 50])?), MaterialId::new(1)?)?;
///
/// // A road 8 wide, whose sides rise at 45 degrees.
/// let profile = [[-4.0, 0.0], [4.0, 0.0], [24.0, 20.0], [-24.0, 20.0]];
/// let cut = Extrusion::sweep([0; 3], profile, [[-60.0, 2.0, 0.0], [0.0, 4.0, 0.0], [60.0, 5.0, 30.0]])?;
/// edit.fill_field(&cut.field()?, MaterialId::AIR)?;
/// edit.finish()?;
/// assert_eq!((world.get([-30, 3, 0])?.get(), world.get([-30, 2, 0])?.get()), (0, 1));
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("prism", "sweep"))]
pub struct Extrusion {
    pub(crate) origin: I64Vec3,
    pub(crate) corners: Arc<[DVec2]>,
    pub(crate) course: Course,
}

/// The way that a polygon goes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Course {
    Upright { bottom: f64, top: f64 },
    Along(Arc<[DVec3]>),
}

impl Extrusion {
    /// The upright prism over a polygon of `[x, z]`, between two heights. All count from `origin`.
    ///
    /// The polygon may run either way round, and may repeat its first corner. Fails if it crosses or touches itself.
    pub fn prism(
        origin: impl Into<I64Vec3>,
        polygon: impl IntoIterator<Item = impl Into<DVec2>>,
        [bottom, top]: [f64; 2],
    ) -> Result<Self> {
        check_points(&[DVec3::new(bottom, top, 0.0)])?;
        if bottom >= top {
            return Err(Error::InvalidCommand(format!(
                "the prism's bottom, {bottom}, must be below its top, {top}"
            )));
        }
        Self::new(origin.into(), polygon, Course::Upright { bottom, top })
    }

    /// A profile that is carried along a path, whose points count from `origin`.
    ///
    /// The profile is a polygon of `[right, up]`, as seen by someone who walks the path. It stays upright on a slope,
    /// and swings round each bend. So no leg of the path may run straight up or down.
    pub fn sweep(
        origin: impl Into<I64Vec3>,
        profile: impl IntoIterator<Item = impl Into<DVec2>>,
        path: impl IntoIterator<Item = impl Into<DVec3>>,
    ) -> Result<Self> {
        let mut path = Vec::from_iter(path.into_iter().map(Into::into));
        check_points(&path)?;
        path.dedup();
        if path.len() < 2 {
            return Err(Error::InvalidCommand("a path needs two different points or more".into()));
        }
        Self::new(origin.into(), profile, Course::Along(path.into()))
    }

    /// The solid, for [`Edit::fill_field`](crate::Edit::fill_field). Fails if it reaches out of range, or a leg of its
    /// path is upright.
    pub fn field(&self) -> Result<Field<'static>> {
        let polygon = Polygon::new(&self.corners);
        let region = |[low, high]: [DVec3; 2]| {
            let [low, high] =
                [low - 1.0, high + 2.0].map(|corner| Point::new(self.origin, corner).voxel());
            Region::new(low, high)
        };
        Ok(match self.course {
            Course::Upright { bottom, top } => {
                let [low, high] = polygon.bounds();
                let bounds = region([low.extend(bottom).xzy(), high.extend(top).xzy()])?;
                Field::new(self.origin, bounds, move |at| {
                    polygon.distance(at.xz()).max(bottom - at.y).max(at.y - top)
                })
            }
            Course::Along(ref path) => {
                let solid = SweptSolid::new(polygon, path)?;
                Field::new(self.origin, region(solid.bounds())?, move |at| solid.distance(at))
            }
        })
    }

    fn new(
        origin: I64Vec3,
        polygon: impl IntoIterator<Item = impl Into<DVec2>>,
        course: Course,
    ) -> Result<Self> {
        let mut corners = Vec::from_iter(polygon.into_iter().map(Into::into));
        check_points(&Vec::from_iter(corners.iter().map(|corner| corner.extend(0.0))))?;
        corners.dedup();
        if corners.first() == corners.last() {
            corners.pop();
        }
        polygon::check(&corners)?;
        Ok(Self { origin: Region::voxel(origin)?.min(), corners: corners.into(), course })
    }
}

fn check_points(points: &[DVec3]) -> Result<()> {
    let mut numbers = points.iter().flat_map(|point| point.to_array());
    let problem = match numbers.find(|number| !(-MAX_COORDINATE..=MAX_COORDINATE).contains(number))
    {
        Some(number) => {
            format!("a coordinate is {number}, but must be within {MAX_COORDINATE:e} of \"at\"")
        }
        None if points.len() > MAX_POINTS => {
            format!("{} points are more than the limit of {MAX_POINTS}", points.len())
        }
        None => return Ok(()),
    };
    Err(Error::InvalidCommand(problem))
}
