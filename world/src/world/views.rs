//! Pointing a camera at a world, and generating what it sees.

use budwood_octree::{Point, Region};
use glam::{I64Vec3, UVec2};

use super::World;
use crate::error::Result;
use crate::generate::Generator;
use crate::render::{Camera, Lod, Options, Vantage, View};
use crate::scene::Scene;

/// How far a picture of a generated world sees, unless told: at full detail, and with coarse chunks.
const VIEW_DISTANCE: f64 = 2048.0;
const HORIZON: f64 = 16_384.0;
/// A coarse chunk stands in once its cells are no wider than this many pixels.
const COARSE_PIXELS: f64 = 1.5;
/// This much beyond the edges of a picture is generated too, for the shadows that fall into it.
const SHADOW_MARGIN: f64 = 192.0;
/// An orbit of a generated world frames at least this much around its middle.
const SURROUNDINGS: I64Vec3 = I64Vec3::new(256, 64, 256);

impl World {
    /// The view distance, haze and light that the generator prefers at `eye`; or else the defaults.
    pub fn render_options(&self, eye: impl Into<Point>) -> Options {
        self.generator().map_or_else(Options::default, |it| it.render_options(eye.into()))
    }

    /// Generates all that a picture shows, and shows the anchors in it.
    ///
    /// For a generated world, options with no view distance get the generator's; or else 16,384 voxels if
    /// coarse chunks can stand in for distant ones, and otherwise 2,048; or enough for stored voxels that
    /// the picture frames. Options with no haze get enough to hide where the view ends, and those with
    /// no interior get the generator's, if it has one.
    pub fn generate_view(&mut self, camera: &Camera, options: &mut Options) -> Result<()> {
        options.validate()?;
        let Options { view_distance: preferred, interior, .. } = self.render_options(camera.eye());
        options.interior = options.interior.or(interior);
        self.show_anchors(camera.eye(), options.view_distance.or(preferred).unwrap_or(HORIZON));
        // A scene has no way to report damage to what it shows.
        self.figures()?;
        self.palette().read_blocksets()?;
        if self.state.generation().is_none() {
            return Ok(());
        }
        let (_, spread) = camera.pixel_footprint(options.size);
        let may_be_coarse = options.lod == Lod::Auto && spread > 0.0;
        let coarsest = self
            .chunk_source()
            .ok()
            .flatten()
            .filter(|_| may_be_coarse)
            .map_or(0, |it| it.coarsest_lod());
        let usual = (VIEW_DISTANCE * f64::from(1 << coarsest)).min(HORIZON);
        let distance = options.view_distance.or(preferred).unwrap_or(usual);
        // A picture of the stored voxels as a whole must reach them, from however far.
        let framed =
            options.view_distance.is_none().then(|| self.content_bounds()).transpose()?.flatten();
        let depth = framed
            .and_then(|bounds| camera.depth_of_subject(bounds, options.size))
            .filter(|&depth| depth > distance);
        options.view_distance = Some(depth.unwrap_or(distance));
        if options.haze.is_infinite() {
            options.haze = depth.map_or(distance, |depth| 3.0 * depth) as f32;
        }
        for lod in 0..=coarsest {
            // From this far, the next level's cells are small enough.
            let enough =
                (f64::from(2 << lod) / (COARSE_PIXELS * spread)).max(f64::from(128 << lod));
            let reach = if lod < coarsest { enough.min(distance) } else { distance };
            let margin = SHADOW_MARGIN * f64::from(1 << lod).sqrt();
            let is_wanted = |region| camera.might_see(region, options.size, reach, margin);
            self.state.generate(&mut self.store, Region::ALL, lod, &is_wanted)?;
            if reach == distance {
                break;
            }
        }
        Ok(())
    }

    /// A box around the stored voxels and the instances.
    fn content_bounds(&self) -> Result<Option<Region>> {
        let figures = self.figures()?.bvh().bounds();
        Ok(self.stored().bounds()?.into_iter().chain(figures).reduce(Region::union))
    }

    /// The camera that gives `view` in a picture of `size`.
    pub fn camera(&self, view: &View, size: impl Into<UVec2>) -> Result<Camera> {
        let spawn = || self.generator().map(Generator::spawn);
        let mut view = *view;
        if view.vantage == Vantage::Default
            && let Some((eye, target)) = spawn()
        {
            view.vantage = Vantage::LookAt { eye, target };
        }
        if let Vantage::LookAt { .. } = view.vantage {
            return view.camera_around(Region::ALL, size);
        }
        let Some((eye, target)) = spawn() else {
            let stored = Scene::new(self.stored(), self.palette().clone());
            return view.camera_for(&stored.with_figures(self.figures()?.clone()), size);
        };
        let around = |center: I64Vec3| {
            Region::clamped(
                center.saturating_sub(SURROUNDINGS),
                center.saturating_add(SURROUNDINGS),
            )
        };
        // Framed closely, a tunnel would be seen from inside the rock.
        let widened =
            |it: Region| it.union(around((it.min() + it.size() / 2).with_y(eye.voxel().y)));
        view.camera_around(self.content_bounds()?.map_or(around(target.voxel()), widened), size)
    }
}
