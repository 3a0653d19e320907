//! The way in, for every format.

use std::io::BufReader;
use std::path::{Path, PathBuf};

use budwood_world::{Edit, SourceUnits, World};
use glam::{DVec3, I64Vec3};

use crate::error::{Problem, Result};
use crate::input;
use crate::mesh::{self};
use crate::output::Unnamed;
use crate::progress::Progress;
use crate::settings::{Fill, Settings};
use crate::up::Up;
use crate::voxelize;
use crate::{Format, binvox, heights, json, npy, npz, pack, vox};

/// A file to be added to a world. A setting that is for another kind of file has no effect.
///
/// ```no_run
/// # use budwood_formats::{Import, Up};
/// let mut world = budwood_world::World::new();
/// Import::new("N44W072.hgt").voxel_size(50.0).add_to(&mut world)?;
/// Import::new("tower.stl").resolution(64).up(Up::Z).at([900, 30, 700]).add_to(&mut world)?;
/// # Ok::<(), budwood_formats::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is read until `add_to`, `into_world` or `into_file`"]
pub struct Import<'a> {
    path: PathBuf,
    settings: Settings,
    progress: Progress<'a>,
}

impl<'a> Import<'a> {
    /// An import of the file at `path`, in the [`Format`] of its extension.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let settings = Settings { resolution: 256, ..Settings::default() };
        Self { path: path.into(), settings, progress: Progress::default() }
    }

    /// Puts the file's origin here: a scene's `(0, 0, 0)`, an array's first element, a mesh's
    /// lowest corner, or the north-west corner of a heightmap at height 0.
    pub fn at(mut self, at: impl Into<I64Vec3>) -> Self {
        self.settings.at = at.into();
        self
    }

    /// Whether to make plain blocks, and record no crossings.
    pub fn blocky(mut self, is_blocky: bool) -> Self {
        self.settings.is_blocky = is_blocky;
        self
    }

    /// Scales a mesh so that its longest extent is this many voxels, up to 65,536, and not 256.
    pub fn resolution(mut self, voxels: u32) -> Self {
        self.settings.resolution = voxels;
        self
    }

    /// Says which of a mesh's axes is up.
    pub fn up(mut self, up: Up) -> Self {
        self.settings.up = up;
        self
    }

    /// Chooses what part of a mesh is filled. Without this a closed mesh is solid, and an open one
    /// a surface, with a warning.
    pub fn fill(mut self, fill: Fill) -> Self {
        self.settings.fill = Some(fill);
        self
    }

    /// Makes one unit of a heightmap's values this many voxels high, and each sample one column.
    ///
    /// Without this, a file that gives the size of its cells keeps its true proportions; the
    /// highest point of a 16-bit image or a raw file is at 256; and any other has a scale of 1.
    pub fn scale(mut self, voxels: f64) -> Self {
        self.settings.scale = Some(voxels);
        self
    }

    /// Resamples a heightmap that gives the size of its cells to voxels of this many metres, and
    /// not to the finer of its own two spacings.
    pub fn voxel_size(mut self, metres: f64) -> Self {
        self.settings.voxel_size = Some(metres);
        self
    }

    /// Says how many samples are in a row of a raw heightmap that is not square.
    pub fn width(mut self, samples: u32) -> Self {
        self.settings.width = Some(samples);
        self
    }

    /// Calls `observer` from time to time with the share that is done, from 0 to 1.
    pub fn on_progress(self, observer: impl FnMut(f64) + 'a) -> Self {
        Self { progress: Progress::new(observer), ..self }
    }

    /// Adds the file's voxels to `world` in one edit, which a failure drops whole, and records its
    /// [`SourceUnits`].
    ///
    /// The file's air erases nothing. Its colours join the palette, unless that has equal
    /// materials already; an array's ids are kept, and one that has no material is given one.
    /// Only a difference pack erases, and only the world that it is a difference from takes it.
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
        let unnamed = Unnamed::beside(path).map_err(|error| in_world(error.into()))?;
        let mut world = World::new();
        world.save_as(unnamed.path()).map_err(|error| in_world(error.into()))?;
        self.add_to(&mut world)?;
        world.save().map_err(|error| in_world(error.into()))?;
        drop(world);
        unnamed.publish().map_err(|error| in_world(error.into()))
    }

    fn is_whole_world(&self) -> bool {
        Format::of(&self.path).is_some_and(Format::is_document) && self.settings.at == I64Vec3::ZERO
    }

    fn run(&mut self, world: &mut World) -> Result<()> {
        let format = Format::of(&self.path).ok_or(Problem::UnknownExtension)?;
        // Damage to the record of units must come to light before the edit has taken effect.
        world.source_units()?;
        let mut edit = world.edit()?;
        edit.set_label(format!("import {}", self.path.file_name().unwrap_or_default().display()));
        let units = self.write(format, &mut edit)?;
        edit.finish()?;
        Ok(world.set_source_units(units)?)
    }

    fn write(&mut self, format: Format, edit: &mut Edit) -> Result<SourceUnits> {
        let Self { path, settings, progress } = self;
        let (at, width) = (settings.at, settings.width);
        let moved = |()| Ok(SourceUnits::new(at, DVec3::ZERO, DVec3::ONE)?);
        let (read, open) = (|| input::read(path, format), || input::open(path).map(BufReader::new));
        let heightmap = match format {
            Format::Vox => return vox::import(&read()?, at, edit, progress).and_then(moved),
            Format::Npz => return npz::import(open()?, settings, edit, progress).and_then(moved),
            Format::Pack => return pack::import(&pack::read(path)?, at, edit).and_then(moved),
            Format::Json => return moved(edit.paste(&json::read(path)?, at)?),
            Format::Binvox => return binvox::import(&read()?, at, edit, progress),
            Format::Glb | Format::Gltf | Format::Obj | Format::Stl | Format::Ply => {
                return voxelize::import(mesh::read_model(path)?, path, settings, edit, progress);
            }
            Format::Npy => {
                let mut file = input::open(path)?;
                let length = file.metadata()?.len();
                let header = npy::Header::read(&mut file, length)?;
                if header.shape.len() != 2 {
                    return npy::import(&header, file, at, edit, progress).and_then(moved);
                }
                npy::read_heights(&header, file)?.into()
            }
            Format::Png => heights::read_png(&read()?, path)?,
            Format::Tiff => heights::read_geotiff(open()?)?,
            Format::Hgt => heights::read_hgt(&read()?, path, width)?,
            Format::Raw => heights::read_raw(&read()?, width)?,
        };
        heights::import(heightmap, settings, edit, progress)
    }
}
