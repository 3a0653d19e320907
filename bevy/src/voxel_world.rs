//! The component that holds a world, its streamer and its view.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bevy::prelude::*;
use budwood::mesh::{RingOptions, RingView, ViewChange};
use budwood::octree::Point;
use budwood::world::{self, Focus, StreamOptions, Streamer, World};
use tempfile::TempDir;

use crate::display::Display;
use crate::error::Error;
use crate::frame::Frame;

/// How a [`VoxelWorld`] is streamed and kept.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelOptions {
    /// How far the world is shown, in voxels: 4,096 by default. With 0, all of it has full detail, and
    /// ends at the radius of each focus.
    pub horizon: f64,
    /// The threads that generate, and as many that mesh: by default one for each core.
    pub threads: usize,
    /// Whether it gets meshes. A server turns this off, and sets the horizon to 0.
    pub has_meshes: bool,
    /// Whether its origin follows the focus, as it does by default. Turn this off for a small world
    /// that moves or turns about its origin. A world that has a parent never floats.
    pub floats: bool,
    /// Whether it is saved to its file, if it has one, when the app exits or the component goes.
    pub saves_on_exit: bool,
}

/// A Budwood [`World`], which it dereferences to. Its chunks and instances are the entity's children.
///
/// One of Bevy's units is one voxel, unless the entity's `Transform` has a scale.
#[derive(Component)]
#[require(Transform, Visibility)]
pub struct VoxelWorld {
    world: World,
    pub(crate) options: VoxelOptions,
    pub(crate) frame: Frame,
    /// The foci, each where it last counted as having moved.
    pub(crate) foci: Vec<Focus>,
    streamer: Lazy<Streamer>,
    /// The chunks that the generator has failed on since the last frame.
    failed_chunks: Arc<Mutex<Vec<world::Error>>>,
    /// The chunks that the streamer has yet to add or take out.
    unstreamed: usize,
    view: Lazy<RingView>,
    pub(crate) display: Display,
    /// Whether a save is running whose result has not been reported.
    pub(crate) is_saving: bool,
    /// Whether to save as soon as no other save is running.
    pub(crate) wants_save: bool,
    /// The folder of the asset that the world maps. It is dropped after the world.
    pub(crate) backing: Option<Arc<TempDir>>,
}

/// Something that is made when it is first needed, which may fail. That is reported only once.
enum Lazy<T> {
    Untried,
    Failed,
    Made(Box<T>),
}

impl Default for VoxelOptions {
    fn default() -> Self {
        let RingOptions { horizon, workers, .. } = RingOptions::default();
        Self { horizon, threads: workers, has_meshes: true, floats: true, saves_on_exit: true }
    }
}

impl VoxelWorld {
    /// A world with the default options, whose voxel `[0, 0, 0]` is at the entity's origin.
    pub fn new(world: World) -> Self {
        Self {
            world,
            options: VoxelOptions::default(),
            frame: Frame::default(),
            foci: Vec::new(),
            streamer: Lazy::Untried,
            failed_chunks: Arc::default(),
            unstreamed: 0,
            view: Lazy::Untried,
            display: Display::default(),
            is_saving: false,
            wants_save: false,
            backing: None,
        }
    }

    /// The same with other options.
    #[must_use]
    pub fn with_options(mut self, options: VoxelOptions) -> Self {
        self.options = options;
        self
    }

    /// The same with this voxel at the entity's origin, to start anywhere in the world.
    #[must_use]
    pub fn with_origin(mut self, voxel: impl Into<[i64; 3]>) -> Self {
        self.set_origin(voxel);
        self
    }

    /// Puts this voxel at the entity's origin, and moves no other entity: a teleport of any length.
    pub fn set_origin(&mut self, voxel: impl Into<[i64; 3]>) {
        self.frame.origin = voxel.into().into();
    }

    /// The voxel at the entity's origin. It changes as the [origin floats](crate::OriginShifted).
    pub fn origin(&self) -> [i64; 3] {
        self.frame.origin.to_array()
    }

    /// Its options.
    pub fn options(&self) -> VoxelOptions {
        self.options
    }

    /// The point of the world that is at a global translation.
    ///
    /// It goes by the entity's transform as of the last `PostUpdate`, as a `GlobalTransform` does.
    pub fn to_point(&self, translation: Vec3) -> Point {
        self.frame.to_point(translation)
    }

    /// The global translation of a point of the world.
    pub fn to_translation(&self, point: impl Into<Point>) -> Vec3 {
        self.frame.to_translation(point.into())
    }

    /// Whether all that the foci want has been generated and shown: for a loading screen, or a picture.
    pub fn is_settled(&self) -> bool {
        let unmeshed = match &self.view {
            Lazy::Made(view) => view.pending(),
            Lazy::Untried => usize::from(self.options.has_meshes),
            Lazy::Failed => 0,
        };
        !matches!(self.streamer, Lazy::Untried)
            && self.unstreamed + unmeshed + self.display.pending() == 0
    }

    /// Whether the ground within `radius` voxels of a global translation has been generated in full detail.
    pub fn is_ready_around(&self, translation: Vec3, radius: f64) -> bool {
        let point = self.to_point(translation);
        matches!(&self.streamer, Lazy::Made(streamer) if streamer.ready_around(point, radius))
    }

    /// The triangles of all its chunks.
    pub fn triangles(&self) -> usize {
        self.display.triangles()
    }

    /// How many times a chunk has been meshed.
    pub fn chunks_meshed(&self) -> u64 {
        if let Lazy::Made(view) = &self.view { view.chunks_meshed() } else { 0 }
    }

    /// Adds the chunks that have been generated, and gives what has failed.
    pub(crate) fn stream(&mut self, budget: Duration) -> Vec<world::Error> {
        let failure = self.step_streamer(budget).err();
        let mut failed = self.failed_chunks.lock().unwrap_or_else(PoisonError::into_inner);
        failed.drain(..).chain(failure).collect()
    }

    pub(crate) fn tick_view(&mut self, budget: Duration) -> Result<Vec<ViewChange>, Error> {
        if !self.options.has_meshes {
            return Ok(Vec::new());
        }
        let mut options = RingOptions::default();
        options.horizon = self.options.horizon;
        options.workers = self.options.threads;
        match self.view.get_or_make(|| RingView::new(options))? {
            Some(view) => Ok(view.tick(&self.world, &self.foci, budget)?),
            None => Ok(Vec::new()),
        }
    }

    fn step_streamer(&mut self, budget: Duration) -> world::Result<()> {
        // It is tried in every frame, since a missing generator may be attached at any time.
        let streamer = self.streamer.get_or_make(|| {
            let mut options = StreamOptions::default();
            options.horizon = self.options.horizon;
            options.threads = self.options.threads;
            let mut streamer = Streamer::new(&self.world, options)?;
            let failed = self.failed_chunks.clone();
            streamer.on_error(move |error| {
                if let world::Error::Chunk { region, cause } = error {
                    let error = world::Error::Chunk { region: *region, cause: cause.clone() };
                    failed.lock().unwrap_or_else(PoisonError::into_inner).push(error);
                }
            });
            Ok::<_, world::Error>(streamer)
        })?;
        let Some(streamer) = streamer else { return Ok(()) };
        streamer.focus_all(self.foci.iter().copied());
        match streamer.step(&mut self.world, budget) {
            Ok(left) => self.unstreamed = left,
            // The program has put another world in this one's place.
            Err(world::Error::ForeignStreamer) => self.streamer = Lazy::Untried,
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

impl<T> Lazy<T> {
    fn get_or_make<E>(&mut self, make: impl FnOnce() -> Result<T, E>) -> Result<Option<&mut T>, E> {
        if !matches!(self, Self::Made(_)) {
            let is_first = matches!(std::mem::replace(self, Self::Failed), Self::Untried);
            match make() {
                Ok(value) => *self = Self::Made(Box::new(value)),
                Err(error) if is_first => return Err(error),
                Err(_) => {}
            }
        }
        Ok(if let Self::Made(value) = self { Some(value) } else { None })
    }
}

impl Deref for VoxelWorld {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for VoxelWorld {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

impl fmt::Debug for VoxelWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut world = f.debug_struct("VoxelWorld");
        world.field("world", &self.world).field("origin", &self.origin()).finish_non_exhaustive()
    }
}
