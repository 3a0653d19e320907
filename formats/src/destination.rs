//! Where an import goes: into a world that exists, a new one in memory, or a new file.

use std::path::Path;

use budwood_world::World;
use glam::I64Vec3;

use crate::error::{Problem, Result};
use crate::import::Import;
use crate::output::StagedFile;
use crate::{Format, json, pack};

impl Import<'_> {
    /// Adds the file's voxels to `world` in one edit, which a failure drops whole. If the file has
    /// [`SourceUnits`](budwood_world::SourceUnits) and the world has none yet, they become the world's.
    ///
    /// The file's air erases nothing. Its colours join the palette, unless that has equal
    /// materials already; an array's ids are kept, and one that has no material is given one.
    /// A pack or a JSON document comes [whole](budwood_world::Edit::paste), with its layers and what
    /// was dug in it. A difference pack erases too, and only the world that it is a difference from
    /// takes it.
    pub fn add_to(mut self, world: &mut World) -> crate::Result<()> {
        self.run(world).map_err(|cause| cause.in_file(&self.path))
    }

    /// Makes a world in memory of the file. A pack or a JSON document that is not moved gives the world that it was
    /// made from, with its generator and material ids.
    pub fn into_world(self) -> crate::Result<World> {
        if self.is_whole_world() && Format::of(&self.path) == Some(Format::Json) {
            return json::read(&self.path).map_err(|cause| cause.in_file(&self.path));
        } else if self.is_whole_world() {
            let world = World::from_pack(&pack::read_pack(&self.path)?);
            return world.map_err(|error| Problem::from(error).in_file(&self.path));
        }
        let mut world = World::new();
        self.add_to(&mut world).map(|()| world)
    }

    /// Like [`Import::into_world`], but saves the world to a new file as it goes, so that it need
    /// not fit in memory. The file appears whole or not at all, and never replaces another.
    pub fn into_file(self, path: impl AsRef<Path>) -> crate::Result<()> {
        let path = path.as_ref();
        let in_world = |cause: Problem| cause.in_file(path);
        if self.is_whole_world() {
            return self.into_world()?.save_as(path).map_err(|error| in_world(error.into()));
        }
        let staged = StagedFile::beside(path).map_err(|error| in_world(error.into()))?;
        let mut world = World::new();
        world.save_as(staged.path()).map_err(|error| in_world(error.into()))?;
        self.add_to(&mut world)?;
        world.save().map_err(|error| in_world(error.into()))?;
        drop(world);
        staged.publish().map_err(|error| in_world(error.into()))
    }

    fn is_whole_world(&self) -> bool {
        Format::of(&self.path).is_some_and(Format::is_document) && self.settings.at == I64Vec3::ZERO
    }

    fn run(&mut self, world: &mut World) -> Result<()> {
        let format = Format::of(&self.path).ok_or(Problem::UnknownExtension)?;
        self.settings.world_units = world.source_units()?;
        let mut edit = world.edit()?;
        edit.set_label(format!("import {}", self.path.file_name().unwrap_or_default().display()));
        // The materials and entities of a document are its author's, used or not.
        if !format.is_document() {
            edit.mark_as_import();
        }
        let units = self.write(format, &mut edit)?;
        edit.set_source_units(edit.source_units().or(units))?;
        Ok(edit.finish().map(drop)?)
    }
}
