//! [`Import`]: the entry point that reads a file of any format, and its settings.

use std::io::BufReader;
use std::path::PathBuf;

use budwood_octree::Region;
use budwood_world::{Edit, SourceUnits};
use glam::I64Vec3;

use crate::data::{Data, write_model};
use crate::error::{Problem, Result};
use crate::input;
use crate::mesh;
#[cfg(feature = "minecraft")]
use crate::minecraft;
use crate::progress::Progress;
use crate::settings::{Encoding, Fill, ImportSettings, Mode, Points};
use crate::up::Up;
#[cfg(feature = "openvdb")]
use crate::vdb;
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
    pub(crate) path: PathBuf,
    pub(crate) settings: ImportSettings,
    /// What stands in for the file, until it is written.
    pub(crate) data: Option<Data>,
    progress: Progress<'a>,
}

impl<'a> Import<'a> {
    /// An import of the file at `path`, in the [`Format`] of its extension.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let settings = ImportSettings { resolution: 256, ..ImportSettings::default() };
        Self { path: path.into(), settings, data: None, progress: Progress::default() }
    }

    /// An import of heights, triangles or points that are in memory.
    ///
    /// ```
    /// use budwood_formats::{Data, Import};
    ///
    /// let slope = Data::Heights { values: vec![2.0, 3.0, 4.0, 5.0], width: 2, transform: None, system: None };
    /// assert_eq!(Import::of(slope).into_world()?.stored().census()?.voxels(), 14);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of(data: Data) -> Self {
        let named = Self::new(data.name());
        Self { data: Some(data), ..named }
    }

    /// Puts the file's origin here: a scene's `(0, 0, 0)`, an array's first element, a mesh's
    /// lowest corner, or the north-west corner of a heightmap at height 0. With a
    /// [voxel size](Self::voxel_size), it is a mesh's own `(0, 0, 0)` that goes here.
    ///
    /// Without this, a heightmap lands in its place on the world's [map](budwood_world::MapFrame), if that has one.
    pub fn at(mut self, at: impl Into<I64Vec3>) -> Self {
        self.settings.at = at.into();
        self.settings.is_placed = true;
        self
    }

    /// Combines a mesh, a heightmap, a `.vdb` or an `.npz` file with the world's ground as one solid with another.
    /// Without this, the file's voxels are simply written over the world's.
    pub fn mode(mut self, mode: Mode) -> Self {
        self.settings.mode = Some(mode);
        self
    }

    /// Takes a mesh's coordinates for eastings, northings and heights on the world's map.
    pub fn on_map(mut self) -> Self {
        self.settings.is_on_map = true;
        self
    }

    /// Fills the ground under a heightmap from this height, and not from zero. It is in metres if the file
    /// gives its unit, and otherwise in the file's own values.
    pub fn base(mut self, height: f64) -> Self {
        self.settings.base = Some(height);
        self
    }

    /// Chooses what a LAS or LAZ file becomes, or a PLY file that has no faces.
    pub fn points(mut self, points: Points) -> Self {
        self.settings.points = points;
        self
    }

    /// Colours the file's ground from above with a picture, as [`drape`](crate::drape) does. One that does not
    /// say where it lies is stretched over what this import writes.
    pub fn drape(mut self, picture: impl Into<PathBuf>) -> Self {
        self.settings.drape = Some(picture.into());
        self
    }

    /// Of the ground under a heightmap or lidar, writes only the stacks of chunks that touch these boxes. So several
    /// processes can each work on the edges of their own tiles.
    pub fn near(mut self, regions: impl IntoIterator<Item = Region>) -> Self {
        self.settings.near = Some(regions.into_iter().collect());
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

    /// Says which axis of a mesh, or of an OpenVDB grid, is up.
    pub fn up(mut self, up: Up) -> Self {
        self.settings.up = up;
        self
    }

    /// Chooses what part of a mesh is filled. Without this its closed parts are solid, and its open
    /// ones surfaces, with a warning.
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
    ///
    /// A mesh gets voxels of this many of its own units, in place of a resolution. It keeps its
    /// coordinates, on the grid that the world has from its first import, so that parts line up.
    pub fn voxel_size(mut self, size: f64) -> Self {
        self.settings.voxel_size = Some(size);
        self
    }

    /// Says how the colours of a picture give heights. One that is not grey is refused without this.
    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.settings.encoding = Some(encoding);
        self
    }

    /// Says how many samples are in a row of a raw heightmap that is not square.
    pub fn width(mut self, samples: u32) -> Self {
        self.settings.width = Some(samples);
        self
    }

    /// Takes a MagicaVoxel animation at this frame, and not at 0.
    pub fn frame(mut self, frame: u32) -> Self {
        self.settings.frame = frame;
        self
    }

    /// Chooses one grid of an OpenVDB file by its name.
    ///
    /// Without this it is the first level set, with any grid `materials` that goes with that; or else
    /// `density`; or else the first that can be imported.
    pub fn grid(mut self, name: impl Into<String>) -> Self {
        self.settings.grid = Some(name.into());
        self
    }

    /// Takes the active voxels of an OpenVDB grid that are above this value, and not above zero. A level
    /// set is refused with it.
    pub fn threshold(mut self, value: f64) -> Self {
        self.settings.threshold = Some(value);
        self
    }

    /// Takes the tiles of Minecraft's blocks from a resource pack: a folder, a `.zip` file or the game's `.jar`.
    pub fn resource_pack(mut self, path: impl Into<PathBuf>) -> Self {
        self.settings.resource_pack = Some(path.into());
        self
    }

    /// Whether to leave out the chunks of a Minecraft world that cannot be read, with a warning. Otherwise
    /// the first of them fails the import.
    pub fn skip_damaged(mut self, skips: bool) -> Self {
        self.settings.skips_damaged = skips;
        self
    }

    /// Calls `observer` from time to time with the share that is done, from 0 to 1.
    pub fn on_progress(self, observer: impl FnMut(f64) + 'a) -> Self {
        Self { progress: Progress::new(observer), ..self }
    }

    /// Writes the file into `edit`, and gives its units if it has any that are still to be recorded.
    pub(crate) fn write(&mut self, format: Format, edit: &mut Edit) -> Result<Option<SourceUnits>> {
        let Self { path, settings, data, progress } = self;
        if let Some(data) = data.take() {
            return data.write(settings, edit, progress);
        }
        let at = settings.at;
        let width = settings.width;
        let read = || input::read(path, format);
        let open = || input::open(path).map(BufReader::new);
        let heightmap = match format {
            Format::Vox => return vox::import(&read()?, settings, edit, progress).map(|()| None),
            Format::Npz => return npz::import(open()?, settings, edit, progress).map(|()| None),
            Format::Pack => return pack::import(&pack::read(path)?, at, edit).map(|()| None),
            Format::Json => return Ok(edit.paste(&json::read(path)?, at).map(|()| None)?),
            Format::Binvox => return binvox::import(&read()?, at, edit, progress).map(Some),
            Format::Glb | Format::Gltf | Format::Obj | Format::Stl | Format::Ply => {
                return write_model(mesh::read_model(path)?, path, settings, edit, progress);
            }
            Format::Las => return heights::import_lidar(path, settings, edit, progress),
            #[cfg(feature = "openvdb")]
            Format::Vdb => return vdb::import(&read()?, path, settings, edit, progress).map(Some),
            #[cfg(not(feature = "openvdb"))]
            Format::Vdb => return Err(Problem::needs_feature("openvdb")),
            #[cfg(feature = "minecraft")]
            Format::Anvil => {
                return minecraft::import_regions(path, settings, edit, progress).map(|()| None);
            }
            #[cfg(feature = "minecraft")]
            Format::Schem | Format::Schematic | Format::Litematic => {
                return minecraft::import_schematic(path, format, settings, edit, progress)
                    .map(|()| None);
            }
            #[cfg(not(feature = "minecraft"))]
            Format::Anvil | Format::Schem | Format::Schematic | Format::Litematic => {
                return Err(Problem::needs_feature("minecraft"));
            }
            Format::Bedrock => return Err(Problem::bedrock()),
            Format::Svg | Format::GeoJson => return Err(Problem::UnknownExtension),
            Format::Npy => {
                let mut file = input::open(path)?;
                let length = file.metadata()?.len();
                let header = npy::ArrayHeader::read(&mut file, length)?;
                if header.shape.len() != 2 && settings.mode.is_some() {
                    return Err(Problem::no_solid());
                } else if header.shape.len() != 2 {
                    return npy::import(&header, file, at, edit, progress).map(|()| None);
                }
                npy::read_heights(&header, file)?.into()
            }
            Format::Png => heights::read_png(&read()?, path, settings.encoding)?,
            Format::Tiff => heights::read_geotiff(path, settings.encoding)?,
            Format::Asc => heights::read_ascii_grid(&read()?, path)?,
            Format::Hgt => heights::read_hgt(&read()?, path, width)?,
            Format::Raw => heights::read_raw(&read()?, width)?,
        };
        heights::import(heightmap, settings, edit, progress)
    }
}
