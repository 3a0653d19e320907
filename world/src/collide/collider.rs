//! Swept-box and overlap tests against a world.

use std::iter;

use budwood_octree::{MaterialId, Snapshot};
use glam::{DVec3, I64Vec3};

use super::body::Body;
use super::convex::Bounds;
use super::obstacles::Obstacles;
use crate::error::{Error, Result};
use crate::id::InstanceId;
use crate::instance::Figures;
use crate::palette::Palette;

/// A long motion is taken in legs of this many voxels, so that it costs its length and not its box.
const LEG: f64 = 8.0;

/// Tests boxes against one state of a world: against the very triangles that are drawn, of every
/// material that is [collidable](crate::Material::is_collidable). That includes instances, but not
/// the anchors of sites.
///
/// ```
/// use budwood_octree::{MaterialId, Region, Shape};
/// use budwood_world::{Body, Sweep, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::cuboid(Region::new([-9, -1, -9], [9, 0, 9])?), MaterialId::new(1)?)?;
/// edit.finish()?;
///
/// let crate_ = Body::standing([0, 5, 0], [1.0, 1.0, 1.0])?;
/// let Sweep::Hit(floor) = world.collider().sweep(crate_, [0.0, -20.0, 0.0])? else { panic!() };
/// assert_eq!((floor.distance, floor.normal.y), (5.0, 1.0));
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Debug)]
pub struct Collider {
    pub(super) obstacles: Obstacles,
}

/// What is where a box is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Nothing that collides. The box may touch something.
    Clear,
    /// Something that collides.
    Blocked,
    /// Nothing as far as is known, but part of it has not been generated.
    NotGenerated,
}

/// What a moving box meets first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sweep {
    /// Nothing.
    Clear,
    /// A surface.
    Hit(Contact),
    /// Voxels that have not been generated.
    NotGenerated {
        /// How far the box can go before them.
        distance: f64,
    },
}

/// Where a moving box meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// How far the box can go, in voxels.
    pub distance: f64,
    /// The unit direction in which the surface pushes back.
    pub normal: DVec3,
    /// The voxel whose surface it is. On an instance, that is the model's cell.
    pub position: I64Vec3,
    /// That voxel's material.
    pub material: MaterialId,
    /// The instance, if the surface is one's.
    pub instance: Option<InstanceId>,
}

impl Collider {
    /// The longest motion, in voxels.
    pub const MAX_MOTION: f64 = 65_536.0;

    /// A collider for any voxels that have this palette's materials.
    pub fn new(voxels: &Snapshot, palette: &Palette) -> Self {
        Self { obstacles: Obstacles::new(voxels.reader(), palette.clone()) }
    }

    /// The same, with these instances among the voxels. Their materials are the palette's too.
    #[must_use]
    pub fn with_figures(mut self, figures: &Figures) -> Self {
        self.obstacles.figures = (figures.iter().len() > 0).then(|| figures.clone());
        self
    }

    /// Has bodies pass through these instances, in place of any that were named before. Name the
    /// instance that draws a creature before moving its body, or the body is pushed out of it.
    pub fn ignore(&mut self, instances: impl IntoIterator<Item = InstanceId>) {
        self.obstacles.ignored.clear();
        self.obstacles.ignored.extend(instances);
        self.obstacles.ignored.sort_unstable();
    }

    /// What is where `body` is.
    pub fn overlap(&mut self, body: Body) -> Result<Space> {
        let cuboid = self.obstacles.gather(body, Bounds::default())?;
        Ok(match (self.obstacles.blocks(cuboid)?, self.obstacles.is_in_gap(cuboid)) {
            (true, _) => Space::Blocked,
            (_, true) => Space::NotGenerated,
            _ => Space::Clear,
        })
    }

    /// What `body` meets first as it moves by `motion`. It slips along what it only touches, and a
    /// body that starts inside something can move out.
    ///
    /// Fails if the motion is not finite, or longer than [`Collider::MAX_MOTION`].
    pub fn sweep(&mut self, body: Body, motion: impl Into<DVec3>) -> Result<Sweep> {
        for (number, leg) in (0..).map(f64::from).zip(legs(motion.into())?) {
            let body = body.moved(leg * number);
            let cuboid = self.obstacles.gather(body, Bounds::around([DVec3::ZERO, leg]))?;
            let Some((meeting, facet)) = self.obstacles.first(cuboid, leg) else { continue };
            let distance = (number + meeting.time) * leg.length();
            let Some(facet) = facet else { return Ok(Sweep::NotGenerated { distance }) };
            let (material, instance) = self.obstacles.owner(facet)?;
            let normal = meeting.normal;
            let position = facet.position;
            return Ok(Sweep::Hit(Contact { distance, normal, position, material, instance }));
        }
        Ok(Sweep::Clear)
    }
}

/// A motion in equal parts: at least one.
pub(super) fn legs(motion: DVec3) -> Result<impl Iterator<Item = DVec3>> {
    if !(0.0..=Collider::MAX_MOTION).contains(&motion.length()) {
        let problem = format!("the motion is {motion}, but must be finite and at most 65536 long");
        return Err(Error::InvalidMotion(problem));
    }
    // Halving is exact, so the legs add up to the whole.
    let count = ((motion.length() / LEG).ceil() as usize).next_power_of_two();
    Ok(iter::repeat_n(motion / count as f64, count))
}
