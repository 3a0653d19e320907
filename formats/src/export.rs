//! [`Export`]: the entry point that writes a world in any format.

use std::io::Write;
use std::path::PathBuf;

use budwood_mesh::Mesher;
use budwood_octree::backend::{check_interrupt, uninterrupted};
use budwood_octree::{Point, Region};
use budwood_world::World;

use crate::error::{Problem, Result};
use crate::instances::Instances;
use crate::mesh::{self, MeshReport, Units};
#[cfg(feature = "minecraft")]
use crate::minecraft;
use crate::omissions::{ExportScope, omissions};
use crate::output::{ClosedOutput, Output};
use crate::progress::Progress;
use crate::sources::{Sources, require_distinct};
use crate::up::Up;
#[cfg(feature = "openvdb")]
use crate::vdb;
use crate::{Format, heights, npy, npz, pack, section, vox};

/// A file to be written from a world. The settings for meshes have no effect on other formats.
///
/// ```no_run
/// # use budwood_formats::{Export, Units};
/// # use budwood_octree::Region;
/// let mut world = budwood_world::World::open_read_only("island.bud")?;
/// Export::new("beach.npy").region(Region::new([0, 0, 0], [64, 32, 64])?).write(&mut world)?;
///
/// let written = Export::new("island.glb").units(Units::Source).write(&mut world)?;
/// assert_eq!(written.mesh.map(|mesh| mesh.boundary_edges), Some(0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is written until `write`"]
pub struct Export<'a> {
    path: PathBuf,
    region: Option<Region>,
    since: Option<u64>,
    line: Vec<Point>,
    has_distances: bool,
    meshing: mesh::MeshSettings<'a>,
    sources: Sources,
    progress: Progress<'a>,
}

/// What an [`Export`] wrote.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exported {
    /// The box that was given, or else the bounds of what is stored, if anything is. In a mesh and a
    /// `.vox` file those take in the instances.
    pub bounds: Option<Region>,
    /// Facts of the mesh, if the file is one.
    pub mesh: Option<MeshReport>,
}

impl<'a> Export<'a> {
    /// An export to `path`, in the [`Format`] of its extension.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            region: None,
            since: None,
            line: Vec::new(),
            has_distances: false,
            meshing: mesh::MeshSettings::default(),
            sources: Sources::default(),
            progress: Progress::default(),
        }
    }

    /// Writes this box, in place of the bounds of what is stored. It cuts instances as it does voxels.
    pub fn region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Writes only what has changed since a revision of the world's history, as only a pack can.
    pub fn since(self, revision: u64) -> Self {
        Self { since: Some(revision), ..self }
    }

    /// Gives the line along which an `.svg` or a `.geojson` file cuts the ground. Its heights do not count.
    pub fn line(self, points: impl IntoIterator<Item = impl Into<Point>>) -> Self {
        Self { line: points.into_iter().map(Into::into).collect(), ..self }
    }

    /// Has an `.npz` file hold [signed distances](budwood_mesh::signed_distances) in place of crossings. Its default
    /// box is then two voxels wider on each side.
    pub fn distances(self) -> Self {
        Self { has_distances: true, ..self }
    }

    /// Chooses how a mesh is made: by [`Options`](budwood_mesh::Options), or by a [`Mesher`] that has
    /// a solver or levels of detail of its own.
    pub fn meshing(mut self, mesher: impl Into<Mesher<'a>>) -> Self {
        self.meshing.mesher = mesher.into();
        self
    }

    /// Chooses which axis of a mesh, or of an OpenVDB grid, is up.
    pub fn up(mut self, up: Up) -> Self {
        self.meshing.up = Some(up);
        self
    }

    /// Chooses what a mesh's coordinates measure.
    pub fn units(mut self, units: Units) -> Self {
        self.meshing.units = units;
        self
    }

    /// Refuses to replace any of these files. The world's own file is always spared.
    pub fn sparing(self, sources: Sources) -> Self {
        Self { sources, ..self }
    }

    /// Calls `observer` from time to time with the share that is done, from 0 to 1.
    pub fn on_progress(self, observer: impl FnMut(f64) + 'a) -> Self {
        Self { progress: Progress::new(observer), ..self }
    }

    /// Writes the file, generating in memory whatever the box needs. A failure leaves an
    /// existing file as it was. An OBJ file's colours go to an MTL file of the same name.
    ///
    /// Meshes and `.vox` files hold the instances as the scene shows them. Whatever the format leaves
    /// out, such as a hidden layer or the instances in an array, is logged as a warning.
    pub fn write(mut self, world: &mut World) -> crate::Result<Exported> {
        if let Some(own) = world.path() {
            self.sources.add(own);
        }
        self.sources.check(&self.path)?;
        if Format::of(&self.path) == Some(Format::Obj) {
            let library = mesh::library_path(&self.path);
            self.sources.check(&library)?;
            require_distinct(&self.path, &library)?;
        }
        self.run(world).map_err(|cause| cause.in_file(&self.path))
    }

    fn run(&mut self, world: &mut World) -> Result<Exported> {
        let format = Format::of(&self.path).filter(|format| format.can_be_exported());
        let format = format.ok_or_else(|| {
            let known = Format::extensions(Format::can_be_exported);
            Problem::Unsupported(format!("the extension names no format that is written ({known})"))
        })?;
        if self.since.is_some() && format != Format::Pack {
            return Err(Problem::Unsupported("only a .budpack file can hold a difference".into()));
        }
        if format.is_section() == self.line.is_empty() {
            return Err(Problem::Unsupported(
                "a section is an .svg or a .geojson file, and needs a line".into(),
            ));
        } else if self.has_distances && format != Format::Npz {
            return Err(Problem::Unsupported("only an .npz file can hold distances".into()));
        }
        let wanted = self.region.unwrap_or(Region::ALL);
        let instances = if format.is_document() && self.region.is_none() {
            Instances::default()
        } else {
            // They are listed by calls that cannot report damage.
            world.read_catalog()?;
            Instances::within(world, wanted)
        };
        let bounds = match self.region {
            Some(region) => Some(region),
            None => {
                let held = instances.bounds().filter(|_| format.holds_instances());
                let bounds = world.stored().bounds()?.into_iter().chain(held).reduce(Region::union);
                let margin = if self.has_distances { 2 } else { 0 };
                bounds.map(|it| Region::clamped(it.min() - margin, it.max() + margin))
            }
        };
        if bounds.is_none() && world.recipe().is_some() && !format.is_document() {
            log::warn!(
                "the world stores no voxel, and no box is given to generate, so {} is empty",
                self.path.display()
            );
        }
        let region = bounds.unwrap_or(Region::clamped([0; 3], [0; 3]));

        let mut output = Output::create(&self.path)?;
        let out = output.writer();
        let progress = &mut self.progress;
        let mut notes = Vec::new();
        let mut report = None;
        let mut library = None;
        match format {
            Format::Vox => notes = vox::export(world, region, &instances, out, progress)?,
            Format::Npy => npy::export(world, region, region, out, progress)?,
            Format::Svg | Format::GeoJson => {
                section::export(world, format, region, &self.line, out)?
            }
            Format::Npz if self.has_distances => {
                npz::export_distances(world, region, out, progress)?
            }
            Format::Npz => npz::export(world, region, out, progress)?,
            Format::Tiff => heights::export(world, region, out, progress)?,
            #[cfg(feature = "openvdb")]
            Format::Vdb => {
                notes =
                    vdb::export(world, region, self.meshing.up.unwrap_or_default(), out, progress)?;
            }
            #[cfg(not(feature = "openvdb"))]
            Format::Vdb => return Err(Problem::needs_feature("openvdb")),
            #[cfg(feature = "minecraft")]
            Format::Schem => notes = minecraft::export(world, region, out, progress)?,
            #[cfg(not(feature = "minecraft"))]
            Format::Schem => return Err(Problem::needs_feature("minecraft")),
            Format::Json => out.write_all(crate::json::export(world, self.region)?.as_bytes())?,
            Format::Pack => {
                out.write_all(pack::export(world, self.region, self.since)?.as_bytes())?
            }
            _ => {
                let job = mesh::MeshJob {
                    path: &self.path,
                    format,
                    region,
                    instances: &instances,
                    settings: &self.meshing,
                };
                let meshed = mesh::export(world, &job, &mut output, progress)?;
                report = Some(meshed.report);
                library = meshed.library;
                notes = meshed.notes;
            }
        }
        // After writing, which has generated the box.
        let scope = ExportScope { wanted, written: region, instances: &instances };
        notes.extend(omissions(world, format, &scope)?);

        // A file that is named appears before the one that names it, and no interrupt comes between.
        let output = output.close()?;
        check_interrupt()?;
        uninterrupted(|| library.into_iter().chain([output]).try_for_each(ClosedOutput::publish))?;
        for note in notes {
            log::warn!("{} {note}", self.path.display());
        }
        Ok(Exported { bounds, mesh: report })
    }
}
