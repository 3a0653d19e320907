//! The way in, for every format.

use std::fs::{self, File};
use std::path::PathBuf;

use budwood_world::World;
use glam::I64Vec3;

use crate::error::{Cause, Error, Result};
use crate::progress::Progress;
use crate::{Format, npy, pack, vox};

/// A file to be added to a world.
///
/// ```no_run
/// # use budwood_formats::Import;
/// let mut world = budwood_world::World::new();
/// Import::new("castle.vox").at([0, 64, 0]).add_to(&mut world)?;
/// # Ok::<(), budwood_formats::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is read until `add_to` or `into_world`"]
pub struct Import<'a> {
    path: PathBuf,
    at: I64Vec3,
    progress: Progress<'a>,
}

impl<'a> Import<'a> {
    /// An import of the file at `path`, in the [`Format`] of its extension.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), at: I64Vec3::ZERO, progress: Progress::default() }
    }

    /// Puts the file's origin here: a scene's `(0, 0, 0)`, or an array's first element.
    pub fn at(self, at: impl Into<I64Vec3>) -> Self {
        Self { at: at.into(), ..self }
    }

    /// Calls `observer` from time to time with the share that is done, from 0 to 1.
    pub fn on_progress(self, observer: impl FnMut(f64) + 'a) -> Self {
        Self { progress: Progress::new(observer), ..self }
    }

    /// Adds the file's voxels to `world` in one edit, which a failure drops whole.
    ///
    /// The file's air erases nothing. A scene's materials join the palette, unless it has equal
    /// ones already; an array's ids are kept, and one that has no material is given one.
    /// Only a difference pack erases, and only the world that it is a difference from takes it.
    pub fn add_to(mut self, world: &mut World) -> std::result::Result<(), Error> {
        self.run(world).map_err(|cause| cause.in_file(&self.path))
    }

    /// Makes a world in memory of the file. A pack that is not moved gives the world that it was
    /// made from, with its generator and material ids.
    pub fn into_world(self) -> std::result::Result<World, Error> {
        if Format::of(&self.path) == Some(Format::Pack) && self.at == I64Vec3::ZERO {
            let world = World::from_pack(&pack::read_pack(&self.path)?);
            return world.map_err(|error| Cause::from(error).in_file(&self.path));
        }
        let mut world = World::new();
        self.add_to(&mut world).map(|()| world)
    }

    fn run(&mut self, world: &mut World) -> Result<()> {
        let format = Format::of(&self.path).ok_or(Cause::UnknownExtension)?;
        let (at, progress) = (self.at, &mut self.progress);
        let mut edit = world.edit()?;
        edit.set_label(format!("import {}", self.path.file_name().unwrap_or_default().display()));
        match format {
            Format::Vox => vox::import(&fs::read(&self.path)?, at, &mut edit, progress)?,
            Format::Npy => npy::import(File::open(&self.path)?, at, &mut edit, progress)?,
            Format::Pack => pack::import(&pack::read(&self.path)?, at, &mut edit)?,
        }
        edit.finish()?;
        Ok(())
    }
}
