//! Where an import goes: into a world that exists, a new one in memory, or a new file.

use std::path::Path;

use budwood_octree::Region;
use budwood_octree::backend::check_interrupt;
use budwood_world::{Boolean, World};
use glam::I64Vec3;

use crate::data::Data;
use crate::error::{Problem, Result};
use crate::import::Import;
use crate::output::StagedFile;
use crate::settings::Mode;
use crate::up::Up;
use crate::{Format, heights, json, mesh, pack};

/// Colours a world's stored ground from above with a TIFF, a PNG, a JPEG or a WebP, in one edit.
///
/// A georeferenced picture lands in its place on the world's map. Any other is stretched over all the ground, with
/// north up. More than 255 colours are reduced to 128. The surface stays as it is, and so does the ground under
/// transparent pixels.
pub fn drape(world: &mut World, picture: impl AsRef<Path>) -> crate::Result<()> {
    let picture = picture.as_ref();
    let mut run = || {
        let mut edit = world.edit()?;
        edit.set_label(format!("drape {}", picture.file_name().unwrap_or_default().display()));
        edit.mark_as_import();
        heights::drape(picture, edit.stored()?.bounds()?, &mut edit)?;
        check_interrupt()?;
        Ok(edit.finish().map(drop)?)
    };
    run().map_err(|cause: Problem| cause.in_file(picture))
}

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
        if self.is_whole_world() {
            return self
                .into_world()?
                .save_as(path)
                .map_err(|error| Problem::from(error).in_file(path));
        }
        Self::all_into_file([self], path)
    }

    /// Like [`Import::into_file`], for files that are added in turn, such as the tiles of one map.
    pub fn all_into_file(
        imports: impl IntoIterator<Item = Self>,
        path: impl AsRef<Path>,
    ) -> crate::Result<()> {
        let path = path.as_ref();
        let in_world = |cause: Problem| cause.in_file(path);
        let staged = StagedFile::beside(path).map_err(|error| in_world(error.into()))?;
        let mut world = World::new();
        world.save_as(staged.path()).map_err(|error| in_world(error.into()))?;
        imports.into_iter().try_for_each(|import| import.add_to(&mut world))?;
        world.save().map_err(|error| in_world(error.into()))?;
        drop(world);
        staged.publish().map_err(|error| in_world(error.into()))
    }

    fn is_whole_world(&self) -> bool {
        Format::of(&self.path).is_some_and(Format::is_document)
            && self.settings.at == I64Vec3::ZERO
            && self.settings.mode.is_none()
            && self.settings.drape.is_none()
    }

    fn run(&mut self, world: &mut World) -> Result<()> {
        let format = self.data.as_ref().map(Data::format).or_else(|| Format::of(&self.path));
        let format = format.ok_or(Problem::UnknownExtension)?;
        if self.settings.mode.is_some() && !format.may_be_solid() {
            return Err(Problem::no_solid());
        }
        self.settings.world_units = world.source_units()?;
        self.settings.world_map = world.map_frame().cloned();
        self.settings.world_ground = world.map_frame().map(|_| world.stored());
        if self.settings.is_on_map && format.is_mesh() {
            let units = mesh::map_units(world)?;
            self.settings.world_units = Some(units);
            self.settings.voxel_size = Some(units.voxel_size().y);
            self.settings.up = Up::Z;
            self.settings.is_placed = false;
        }
        let mut edit = world.edit()?;
        edit.set_label(format!("import {}", self.path.file_name().unwrap_or_default().display()));
        // The materials and entities of a document are its author's, used or not.
        if !format.is_document() {
            edit.mark_as_import();
        }
        let before = edit.stored()?;
        let units = match self.settings.mode {
            None | Some(Mode::Replace) => self.write(format, &mut edit)?,
            Some(Mode::Add) => self.combine(Boolean::Add, format, &mut edit)?,
            Some(Mode::Subtract) => self.combine(Boolean::Subtract, format, &mut edit)?,
            Some(Mode::Intersect) => self.combine(Boolean::Intersect, format, &mut edit)?,
        };
        if let Some(picture) = &self.settings.drape {
            let written = before.diff(&edit.stored()?, Region::ALL).totals()?.bounds;
            let bounds = written
                .zip(edit.stored()?.bounds()?)
                .and_then(|(written, all)| written.intersection(all));
            heights::drape(picture, bounds, &mut edit)
                .map_err(|cause| cause.within(picture.display()))?;
        }
        edit.set_source_units(edit.source_units().or(units))?;
        check_interrupt()?;
        Ok(edit.finish().map(drop)?)
    }
}
