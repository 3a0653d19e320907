//! Opening what a command reads: a world, or a file that can be imported.

use std::path::{Path, PathBuf};

use budwood::formats::{Encoding, Fill, Format, Import, Points, Up};
use budwood::glam::I64Vec3;
use budwood::world::{self, Edit, Entity, Model, Orientation, Palette, Placing, World};

use crate::failure::{Failure, FileContext, Result};
use crate::{terminal, values};

const HEADING: &str = "Importing";

/// Something to read, which is never changed.
#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// A world (.bud), or any file that `import` reads, to load in memory
    #[arg(value_name = "SOURCE")]
    pub(crate) path: PathBuf,
    #[command(flatten)]
    pub(crate) flags: ImportFlags,
}

/// How a file is imported.
#[derive(clap::Args, Default)]
pub(crate) struct ImportFlags {
    /// Where the file's origin goes, or a mesh's lowest corner [default: 0,0,0, or its place on the
    /// world's map]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::coordinate, help_heading = HEADING)]
    pub(crate) at: Option<I64Vec3>,
    /// Make plain blocks, and no smooth surface
    #[arg(long, help_heading = HEADING)]
    blocky: bool,
    /// The length of a mesh's longest side [default: 256]
    #[arg(long, value_name = "VOXELS", help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    resolution: Option<u32>,
    /// The axis that is up in a mesh's or an OpenVDB file, be it read or written [default: y]
    #[arg(long, value_name = "AXIS", ignore_case = true, help_heading = HEADING)]
    #[arg(value_parser = values::choice(&[("y", Up::Y), ("z", Up::Z)]))]
    pub(crate) up: Option<Up>,
    /// What part of a mesh to fill [default: solid, but for its open parts]
    #[arg(long, value_name = "PART", help_heading = HEADING)]
    #[arg(value_parser = values::choice(&[("solid", Fill::Solid), ("surface", Fill::Surface)]))]
    fill: Option<Fill>,
    /// The height of one unit of a heightmap [default: true to the size of its cells if it gives
    /// that; else what puts the top of a 16-bit file at 256; else 1]
    #[arg(long, value_name = "VOXELS", help_heading = HEADING)]
    #[arg(value_parser = values::between(0.0, f64::INFINITY), allow_negative_numbers = true)]
    scale: Option<f64>,
    /// The size of a voxel: in metres for a GeoTIFF or an SRTM tile [default: its finer spacing],
    /// or in the units of a mesh, which then keeps its own coordinates
    #[arg(long, value_name = "SIZE", conflicts_with = "resolution", help_heading = HEADING)]
    #[arg(value_parser = values::between(0.0, f64::INFINITY), allow_negative_numbers = true)]
    voxel_size: Option<f64>,
    /// The height from which the ground under a heightmap is filled [default: 0, or just under its
    /// lowest point]
    #[arg(long, value_name = "HEIGHT", help_heading = HEADING)]
    #[arg(value_parser = values::number, allow_negative_numbers = true)]
    base: Option<f64>,
    /// What lidar, or a PLY file with no faces, becomes: coloured voxels, or the surface of its ground
    /// class [default: voxels]
    #[arg(long, help_heading = HEADING)]
    #[arg(value_parser = values::choice(&[("voxels", Points::Voxels), ("ground", Points::Ground)]))]
    points: Option<Points>,
    /// Colour the ground from above with a picture (.tif .png .jpg .webp), in its place if it is georeferenced
    #[arg(long, value_name = "PICTURE", help_heading = HEADING)]
    pub(crate) drape: Option<PathBuf>,
    /// The length of a row of a raw heightmap [default: that of a square]
    #[arg(long, value_name = "SAMPLES", help_heading = HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// How the colours of a picture that is not grey give heights
    #[arg(long, value_name = "ENCODING", ignore_case = true, help_heading = HEADING)]
    #[arg(value_parser = values::choice(&[
        ("terrarium", Encoding::Terrarium),
        ("mapbox", Encoding::Mapbox),
        ("brightness", Encoding::Brightness),
    ]))]
    encoding: Option<Encoding>,
    /// The frame of a MagicaVoxel animation [default: 0]
    #[arg(long, value_name = "NUMBER", help_heading = HEADING)]
    frame: Option<u32>,
    /// The grid of an OpenVDB file; `info` lists them [default: the first level set, or `density`]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    grid: Option<String>,
    /// The value above which a voxel of an OpenVDB grid is solid, if that is no level set [default: 0]
    #[arg(long, value_name = "VALUE", help_heading = HEADING)]
    #[arg(value_parser = values::number, allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Take the tiles of Minecraft's blocks from a resource pack: a folder, a .zip or the game's .jar
    #[arg(long, value_name = "PACK", help_heading = HEADING)]
    resource_pack: Option<PathBuf>,
    /// Leave out the chunks of a Minecraft world that cannot be read
    #[arg(long, help_heading = HEADING)]
    skip_damaged: bool,
}

/// A model, and the palette whose blocksets its blocks come from.
pub(crate) struct LoadedModel {
    pub(crate) entity: Entity,
    pub(crate) palette: Palette,
}

impl LoadedModel {
    /// Puts copies in a world, and unites its blocksets with the world's.
    pub(crate) fn place(
        &self,
        edit: &mut Edit<'_>,
        sites: &[(I64Vec3, Orientation)],
        placing: Placing,
    ) -> world::Result<()> {
        if sites.is_empty() {
            return Ok(());
        }
        let entity = edit.adopt_blocks(&self.palette, &self.entity)?;
        edit.place(&entity, sites, placing)
    }
}

impl From<PathBuf> for SourceArgs {
    fn from(path: PathBuf) -> Self {
        Self { path, flags: ImportFlags::default() }
    }
}

impl SourceArgs {
    pub(crate) fn open(&self) -> Result<World> {
        self.flags.open(&self.path)
    }
}

impl ImportFlags {
    /// The import of a file that [`Self::check`] has passed. Its bar of progress shows from now on.
    pub(crate) fn import(&self, file: &Path) -> Import<'static> {
        let mut import = Import::new(file).blocky(self.blocky).skip_damaged(self.skip_damaged);
        import = self.at.into_iter().fold(import, Import::at);
        import = self.resolution.into_iter().fold(import, Import::resolution);
        import = self.up.into_iter().fold(import, Import::up);
        import = self.fill.into_iter().fold(import, Import::fill);
        import = self.scale.into_iter().fold(import, Import::scale);
        import = self.voxel_size.into_iter().fold(import, Import::voxel_size);
        import = self.base.into_iter().fold(import, Import::base);
        import = self.points.into_iter().fold(import, Import::points);
        import = self.drape.iter().fold(import, Import::drape);
        import = self.width.into_iter().fold(import, Import::width);
        import = self.encoding.into_iter().fold(import, Import::encoding);
        import = self.frame.into_iter().fold(import, Import::frame);
        import = self.grid.iter().fold(import, Import::grid);
        import = self.threshold.into_iter().fold(import, Import::threshold);
        import = self.resource_pack.iter().fold(import, Import::resource_pack);
        import.on_progress(terminal::progress_bar("importing"))
    }

    /// The entity of a world or of a file that can be imported, named after the file.
    pub(crate) fn model(&self, file: &Path) -> Result<LoadedModel> {
        let world = self.open(file)?;
        let model = Model::from_snapshot(&world.stored(), world.palette()).in_file(file)?;
        if model.roles().is_empty() {
            return Err("it has no voxels to place").in_file(file);
        }
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        Ok(LoadedModel {
            entity: Entity::new(name.clone(), name, model),
            palette: world.palette().clone(),
        })
    }

    /// A world file, read only, or what a file imports to.
    pub(crate) fn open(&self, file: &Path) -> Result<World> {
        self.check(file)?;
        if Format::of(file).is_some() {
            Ok(self.import(file).into_world()?)
        } else {
            World::open_read_only(file).in_file(file)
        }
    }

    /// Refuses a flag that would have no effect on `file`.
    pub(crate) fn check(&self, file: &Path) -> Result {
        let any = [
            ("--at", self.at.is_some()),
            ("--blocky", self.blocky),
            ("--drape", self.drape.is_some()),
        ];
        refuse_unless(file, "a file that is imported", |_| true, &any)?;
        let mesh = [("--resolution", self.resolution.is_some()), ("--fill", self.fill.is_some())];
        refuse_unless(file, "a mesh", Format::is_mesh, &mesh)?;
        refuse_unless(
            file,
            "a mesh or an OpenVDB file",
            has_up_axis,
            &[("--up", self.up.is_some())],
        )?;
        let frame = [("--frame", self.frame.is_some())];
        refuse_unless(file, "a MagicaVoxel scene", |it| it == Format::Vox, &frame)?;
        let grid = [("--grid", self.grid.is_some()), ("--threshold", self.threshold.is_some())];
        refuse_unless(file, "an OpenVDB file", |it| it == Format::Vdb, &grid)?;
        let pack = [("--resource-pack", self.resource_pack.is_some())];
        refuse_unless(file, "a Minecraft world or schematic", Format::is_minecraft, &pack)?;
        let skip = [("--skip-damaged", self.skip_damaged)];
        refuse_unless(file, "a Minecraft world or region", |it| it == Format::Anvil, &skip)?;
        refuse_unless(
            file,
            "a cloud of points",
            Format::may_be_points,
            &[("--points", self.points.is_some())],
        )?;
        let has_base = self.base.is_some() && self.points != Some(Points::Ground);
        let scale = [("--scale", self.scale.is_some()), ("--base", has_base)];
        refuse_unless(file, "a heightmap", Format::may_be_heightmap, &scale)?;
        let has_size = |format: Format| {
            format.is_mesh() || format.may_be_heightmap() || format.may_be_points()
        };
        let size = [("--voxel-size", self.voxel_size.is_some())];
        refuse_unless(file, "a heightmap or a mesh", has_size, &size)?;
        let is_picture = |format| matches!(format, Format::Png | Format::Tiff);
        refuse_unless(
            file,
            "a PNG or a TIFF",
            is_picture,
            &[("--encoding", self.encoding.is_some())],
        )?;
        let is_raw = |format| matches!(format, Format::Raw | Format::Hgt);
        refuse_unless(file, "a raw heightmap", is_raw, &[("--width", self.width.is_some())])
    }
}

/// Whether `--up` applies to a format.
pub(crate) fn has_up_axis(format: Format) -> bool {
    format.is_mesh() || format == Format::Vdb
}

/// Refuses the first of `flags` that is given, unless `file` is of the `kind` that they are for.
pub(crate) fn refuse_unless(
    file: &Path,
    kind: &str,
    is_kind: fn(Format) -> bool,
    flags: &[(&str, bool)],
) -> Result {
    match flags.iter().find(|&&(_, is_given)| is_given) {
        Some((flag, _)) if !Format::of(file).is_some_and(is_kind) => {
            Err(Failure::usage(format!("{flag} is for {kind}, and {} is not one", file.display())))
        }
        _ => Ok(()),
    }
}

/// Refuses a name for a new world under which [`SourceArgs`] would read it as something else.
pub(crate) fn check_world_name(path: &Path) -> Result {
    match Format::of(path) {
        None => Ok(()),
        Some(_) => {
            Err("that is the extension of another format: end a world's name in .bud").in_file(path)
        }
    }
}

/// Whether a world was read from a heightmap or from lidar, and has no colours of its own. Of NumPy's arrays, only those have units.
pub(crate) fn is_heightmap(file: &Path, world: &World) -> Result<bool> {
    let is_plain = world.palette().iter().count() == Palette::default().iter().count();
    Ok(is_plain
        && Format::of(file).is_some_and(|it| it.may_be_heightmap() || it == Format::Las)
        && world.source_units()?.is_some())
}
