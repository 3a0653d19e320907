//! `budwood export`.

use std::fs;
use std::path::{Path, PathBuf};

use budwood::formats::{self, Format, MeshReport, Offset, Sources, Units};
use budwood::glam::DVec3;
use budwood::mesh::{Method, Options};
use budwood::world::{SourceUnits, World};
use serde::Serialize;
use serde_json::{Value, json};

use crate::failure::{Failure, FileContext, Result};
use crate::place::{BoxPlace, LinePlace, PlaceUnits};
use crate::source::{SourceArgs, has_up_axis, refuse_unless};
use crate::terminal;
use crate::values::{self, BoxArg};

const EXAMPLES: &str = "\
Examples:
  budwood export town.bud town.vox
  budwood export statue.glb statue.schem --resolution 96
  budwood export isle.bud beach.npy --box -64,-32,-64,64,32,64
  budwood export hills.bud hills.glb --error 0.1 --units source
  budwood export part.stl copy.stl --resolution 512 --up z --units source
  budwood export valley.bud surface.tif --units map --box 600000,5199000,0,601000,5200000,900
  budwood export valley.bud section.svg --units map --line 600100,5199500,600900,5199800
  budwood export town.bud tunnel.budpack --since 12";
const HEADING: &str = "Meshing";
const UNITS: [(&str, Units); 3] =
    [("voxels", Units::Voxels), ("source", Units::Source), ("map", Units::Map)];
const METHODS: [(&str, Method); 4] = [
    ("dual", Method::Dual),
    ("surface-nets", Method::SurfaceNets),
    ("marching-cubes", Method::MarchingCubes),
    ("blocks", Method::Blocks),
];

/// Write a box as a mesh, or in another format
///
/// In a generated world it generates what the box needs, and saves none of that.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ExportArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// The file to write, in the format of its extension (.glb .gltf .obj .stl .ply .npz .npy .vox
    /// .vdb .schem .tif .svg .geojson .budpack .json)
    file: PathBuf,
    /// The box, without its upper faces [default: the bounds of what is stored, instances included]
    #[arg(long = "box", value_name = values::BOX, value_parser = BoxPlace::of)]
    bounds: Option<BoxPlace>,
    /// A mesh's coordinates: the world's, or those of the file that was imported; or for a mesh and
    /// for --box and --line, easting, northing and height [default: voxels]
    #[arg(long, value_parser = values::choice(&UNITS))]
    units: Option<Units>,
    /// The line along which an .svg or a .geojson file cuts the ground, through two points or more
    #[arg(long, value_name = "X,Z,X,Z...", value_parser = LinePlace::of)]
    line: Option<LinePlace>,
    /// Write signed distances to an .npz file, in place of crossings
    #[arg(long)]
    distances: bool,
    /// Pack only what has changed since this revision, which `log` shows
    #[arg(long, value_name = "REVISION", conflicts_with = "bounds")]
    since: Option<u64>,
    /// Print the box, the file's size, and a mesh's counts, volume and offset, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    meshing: MeshFlags,
}

/// How a mesh is made.
#[derive(clap::Args)]
struct MeshFlags {
    /// How to make triangles; only `dual` keeps both curves and sharp edges [default: dual]
    #[arg(long, value_parser = values::choice(&METHODS), help_heading = HEADING)]
    method: Option<Method>,
    /// Merge the vertices in each cube of 2^N voxels [default: 0]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    lod: Option<u8>,
    /// Merge vertices wherever the surface moves by no more than this
    #[arg(long, value_name = "VOXELS", value_parser = values::number, help_heading = HEADING)]
    error: Option<f64>,
    /// Keep each vertex in its cell, at some cost to sharp corners
    #[arg(long, help_heading = HEADING)]
    clamp: bool,
    /// Leave the mesh open where the box cuts the ground
    #[arg(long, help_heading = HEADING)]
    open: bool,
    /// Leave out water and glass
    #[arg(long, help_heading = HEADING)]
    ground_only: bool,
    /// Leave the faces as they are drawn, though they may fold or pass through each other
    #[arg(long, help_heading = HEADING)]
    unrepaired: bool,
}

#[derive(Serialize)]
struct ExportReport {
    bounds: Option<BoxArg>,
    file_bytes: u64,
    #[serde(flatten)]
    mesh: Option<Value>,
}

impl ExportArgs {
    pub(crate) fn run(mut self) -> Result {
        self.meshing.check(&self.file)?;
        let mut export = formats::Export::new(&self.file).meshing(self.meshing.options());
        let place_units =
            if self.units == Some(Units::Map) { PlaceUnits::Map } else { PlaceUnits::Voxels };
        let is_for_mesh = self.units.is_some() && place_units != PlaceUnits::Map;
        refuse_unless(&self.file, "a mesh", Format::is_mesh, &[("--units", is_for_mesh)])?;
        self.bounds.iter().try_for_each(|bounds| bounds.check(place_units, "--box"))?;
        export = export.units(self.units.unwrap_or_default());
        refuse_unless(
            &self.file,
            "a section",
            Format::is_section,
            &[("--line", self.line.is_some())],
        )?;
        refuse_unless(
            &self.file,
            "an .npz file",
            |it| it == Format::Npz,
            &[("--distances", self.distances)],
        )?;
        if self.line.is_none() && Format::of(&self.file).is_some_and(Format::is_section) {
            return Err(Failure::usage("a section needs --line"));
        } else if self.distances {
            export = export.distances();
        }
        if let Some(revision) = self.since {
            export = export.since(revision);
        }
        // One `--up` serves whichever of the two files take it.
        let takes_up = |path: &Path| Format::of(path).is_some_and(has_up_axis);
        export = self.source.flags.up.into_iter().fold(export, formats::Export::up);
        self.source.flags.up.take_if(|_| takes_up(&self.file) && !takes_up(&self.source.path));

        let (world, mut sources) = Sources::read_by(|| self.source.open());
        let mut world = world?;
        sources.add(&self.source.path);
        export = export.sparing(sources);
        let map = place_units.map_of(&world)?;
        if let Some(bounds) = &self.bounds {
            export = export.region(bounds.region(map.as_ref())?);
        }
        if let Some(line) = &self.line {
            export = export.line(line.points(map.as_ref()));
        }
        if self.units == Some(Units::Source) {
            self.assume_units(&mut world)?;
        }
        let written = export.on_progress(terminal::progress_bar("exporting")).write(&mut world)?;
        if self.json {
            terminal::print_json(&ExportReport {
                bounds: written.bounds.map(BoxArg::from),
                file_bytes: fs::metadata(&self.file).in_file(&self.file)?.len(),
                mesh: written.mesh.map(describe),
            })?;
        }
        Ok(())
    }

    /// A file of bare voxels gives a world no units, but as a source it has coordinates of its own:
    /// those from before `--at` moved it.
    fn assume_units(&self, world: &mut World) -> Result {
        if Format::of(&self.source.path).is_some() && world.source_units()?.is_none() {
            let at = self.source.flags.at.unwrap_or_default();
            world.set_source_units(SourceUnits::new(at, DVec3::ZERO, DVec3::ONE)?)?;
        }
        Ok(())
    }
}

impl MeshFlags {
    fn options(&self) -> Options {
        let mut options = Options::default();
        options.method = self.method.unwrap_or(options.method);
        options.lod = self.lod.unwrap_or(options.lod);
        options.error = self.error;
        options.clamp = self.clamp;
        options.open = self.open;
        options.ground_only = self.ground_only;
        options.unrepaired = self.unrepaired;
        options
    }

    fn check(&self, file: &Path) -> Result {
        let flags = [
            ("--method", self.method.is_some()),
            ("--lod", self.lod.is_some()),
            ("--error", self.error.is_some()),
            ("--clamp", self.clamp),
            ("--open", self.open),
            ("--ground-only", self.ground_only),
            ("--unrepaired", self.unrepaired),
        ];
        refuse_unless(file, "a mesh", Format::is_mesh, &flags)
    }
}

fn describe(mesh: MeshReport) -> Value {
    json!({
        "vertices": mesh.vertices,
        "triangles": mesh.triangles,
        "volume": mesh.volume,
        "boundary_edges": mesh.boundary_edges,
        "offset": match mesh.offset {
            Offset::Voxels(offset) => json!(offset.to_array()),
            Offset::Source(offset) => json!(offset.to_array()),
        },
    })
}
