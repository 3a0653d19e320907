//! How a world is shown when nobody has placed the camera: on a floor, and a heightmap in relief.

use budwood_octree::glam::I64Vec3;
use budwood_octree::{Point, Ray, Region};
use budwood_world::render::{Camera, Options, Relief, Studio, Vantage, View};
use budwood_world::{Result, Scene, World};

/// A heightmap stands on a plinth that is up to this part of its longest side.
const PLINTH: i64 = 64;

/// What is wanted of a stage.
#[derive(Clone, Copy, Debug, Default)]
pub struct Staging {
    /// The only box that is shown.
    pub clip: Option<Region>,
    /// Whether the subject stands on a floor.
    pub has_floor: bool,
    /// The relief that it is drawn in.
    pub relief: Option<Relief>,
}

/// A world's scene as it is shown.
#[derive(Debug)]
pub struct Stage {
    /// What is framed, and all that has a depth.
    pub subject: Scene,
    studio: Option<Studio>,
}

impl Staging {
    /// Leaves out the deep base under a relief, or under smooth ground on a map, which would dwarf it.
    pub fn without_base(self, world: &World) -> Result<Self> {
        let is_terrain = world.map_frame().is_some()
            && world.stored().reader().root().summary()?.has_crossings();
        let relief = if is_terrain && self.relief.is_none() {
            Relief::of(&world.stored())?
        } else {
            self.relief
        };
        let Some((relief, bounds)) = relief.zip(world.stored().bounds()?) else {
            return Ok(self);
        };
        let side = bounds.size().with_y(0).max_element();
        // At a round height, the floor is in line with the nodes at every level of detail.
        let thickness = (side / PLINTH).max(1).ilog2();
        let bottom = (relief.low - 1) >> thickness << thickness;
        let low = I64Vec3::MIN.with_y(bottom);
        Ok(Self { clip: self.clip.or(Some(Region::clamped(low, I64Vec3::MAX))), ..self })
    }

    /// The world's scene as it is now, on that stage.
    pub fn stage(self, world: &mut World) -> Result<Stage> {
        let whole = world.scene();
        let subject = match self.clip {
            Some(clip) => world.cutaway(&whole, clip)?,
            None => whole,
        };
        let studio = if self.has_floor { world.studio(&subject)? } else { None };
        Ok(Stage { subject, studio })
    }
}

impl Stage {
    /// The distance to the ground in the middle of the picture; or else to the view's target, or the subject's middle.
    pub fn focus(&self, view: &View, camera: &Camera) -> Result<f64> {
        let ray = Ray::new(camera.eye(), camera.forward())?.with_footprint(0.0, 1e-3);
        let hit = self.subject.voxels.reader().cast(&ray)?.filter(|hit| hit.distance > 0.0);
        let middle = match view.vantage {
            Vantage::LookAt { target, .. } => Some(target),
            _ => {
                self.subject.bounds()?.map(|it| Point::from(it.min()) + it.size().as_dvec3() / 2.0)
            }
        };
        let to_middle = middle.map(|it| (it - camera.eye()).length());
        Ok(hit.map(|hit| hit.distance).or(to_middle).unwrap_or(f64::MAX))
    }

    /// The scene with its floor and the camera to draw that with, unless the floor would hide the subject.
    pub fn on_floor(
        &self,
        camera: Camera,
        options: &mut Options,
    ) -> Result<Option<(&Scene, Camera)>> {
        let shows = |it: &&Studio| it.shows_subject(&camera);
        let Some(studio) = self.studio.as_ref().filter(shows) else { return Ok(None) };
        Ok(Some((studio.scene(), studio.set_up(camera, options)?)))
    }
}
