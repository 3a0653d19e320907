//! Making a generated world's voxels, for reading, for a picture or for good.

use std::sync::Arc;

use budwood_octree::{Level, MaterialId, Point, Region, Snapshot, Store};
use glam::{I64Vec3, UVec2};

use super::World;
use crate::document::Content;
use crate::error::{Error, Result};
use crate::generate::{Generator, Maker, Provenance, Recipe, STREAM_RADIUS, Shard};
use crate::id::LayerId;
use crate::render::{Camera, Lod, Options, Vantage, View};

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
    /// What generates the world, if anything does.
    pub fn recipe(&self) -> Option<Recipe> {
        self.ledger.provenance().map(Provenance::recipe)
    }

    /// Hands an opened world the program's own generator, which must have the world's recipe.
    ///
    /// Without it, stored voxels still read, and whatever needs more fails by naming it.
    pub fn attach_generator(&mut self, generator: impl Generator + 'static) -> Result<()> {
        match &mut self.ledger.generation {
            Some(generation) => generation.attach(Arc::new(generator)),
            None => Err(Error::OtherGenerator {
                this: "nothing".into(),
                other: generator.recipe().to_string(),
            }),
        }
    }

    /// The material at `position`, which is generated first if need be.
    ///
    /// For many reads, call [`World::generate`] and use a reader of [`World::snapshot`].
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<MaterialId> {
        let position = position.into();
        if let Some(material) = self.ledger.layers.visible.get(position)?.material() {
            return Ok(material);
        }
        self.generate(Region::voxel(position)?)?;
        let material = self.ledger.layers.visible.get(position)?.material();
        material.ok_or_else(|| {
            Error::malformed(
                "voxels",
                format!("the voxel at {position} is unset, and there is no generator"),
            )
        })
    }

    /// Generates, in memory, what is missing of the chunks that touch `region`: at most 2^19 of them.
    /// It is no edit, and nothing of it is saved.
    pub fn generate(&mut self, region: Region) -> Result<()> {
        self.ledger.generate(&mut self.store, (region, 0), &|_| true)
    }

    /// The view distance, haze and light that the generator prefers at `eye`; or else the defaults.
    pub fn render_options(&self, eye: impl Into<Point>) -> Options {
        self.generator().map_or_else(Options::default, |it| it.render_options(eye.into()))
    }

    /// The generator's [radius for streaming](Generator::stream_radius), or else 256.
    pub fn stream_radius(&self) -> f64 {
        self.generator().map_or(STREAM_RADIUS, Generator::stream_radius)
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
        if self.ledger.generation.is_none() {
            return Ok(());
        }
        let (_, spread) = camera.pixel_footprint(options.size);
        let may_be_coarse = options.lod == Lod::Auto && spread > 0.0;
        let coarsest =
            self.maker().ok().flatten().filter(|_| may_be_coarse).map_or(0, |it| it.coarsest_lod());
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
            self.ledger.generate(&mut self.store, (Region::ALL, lod), &is_wanted)?;
            if reach == distance {
                break;
            }
        }
        Ok(())
    }

    /// `None` if there is none, or the program lacks it.
    pub(super) fn generator(&self) -> Option<&dyn Generator> {
        self.ledger.generation.as_ref()?.generator().ok()
    }

    pub(crate) fn maker(&self) -> Result<Option<Maker>> {
        self.ledger.generation.as_ref().map(|it| it.maker(self.sites())).transpose()
    }

    /// The boxes in which sites have changed since the last call. What was generated there is gone.
    pub(crate) fn take_outdated(&mut self) -> Vec<Region> {
        std::mem::take(&mut self.ledger.outdated)
    }

    pub(crate) fn store(&mut self) -> &mut Store {
        &mut self.store
    }

    /// Replaces generated chunks of one level of detail by what some snapshots have there.
    pub(crate) fn graft_generated<'a>(
        &mut self,
        lod: u8,
        pieces: impl IntoIterator<Item = (I64Vec3, &'a Snapshot)>,
    ) -> Result<()> {
        let (level, ledger) = (Level::of_chunk(lod)?, &mut self.ledger);
        ledger.layers.edit_chunks(&mut self.store, ledger.document.voxels(), lod, |edit| {
            edit.graft(level, pieces)
        })
    }

    /// Stores a shard's share of the chunks that touch `region`, under any edits, as one undo step.
    /// Tells whether that changed anything. All shards together may cover at most 2^24 chunks.
    pub fn bake(&mut self, region: Region, shard: Shard) -> Result<bool> {
        let Some(generation) = &self.ledger.generation else { return Ok(false) };
        let Content { catalog, trees } = &self.ledger.document.content;
        let stored = &trees[&LayerId::BASE];
        let (known, wanted) = ((stored, 0), (region, &(|_| true) as _));
        let Some(chunks) =
            generation.fill_gaps(&mut self.store, &catalog.sites, known, wanted, Some(shard))?
        else {
            return Ok(false);
        };
        let mut edit = self.edit()?;
        edit.set_label("generate");
        edit.underlay(&chunks)?;
        edit.finish()
    }

    /// A box around the stored voxels and the instances.
    fn content_bounds(&self) -> Result<Option<Region>> {
        let figures = self.figures()?.hierarchy().bounds();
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
        view.camera(size.into(), || {
            let bounds = self.content_bounds()?;
            let around = |center: I64Vec3| {
                Region::clamped(
                    center.saturating_sub(SURROUNDINGS),
                    center.saturating_add(SURROUNDINGS),
                )
            };
            Ok(match (bounds, spawn()) {
                // Framed closely, a tunnel would be seen from inside the rock.
                (Some(bounds), Some((eye, _))) => {
                    bounds.union(around((bounds.min() + bounds.size() / 2).with_y(eye.voxel().y)))
                }
                (bounds, spawn) => bounds
                    .unwrap_or(around(spawn.map_or(I64Vec3::ZERO, |(_, target)| target.voxel()))),
            })
        })
    }
}
