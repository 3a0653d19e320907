//! `budwood info`.

use std::fs;
use std::path::Path;

use budwood::formats::{Format, Grid, Sources, read_grids};
use budwood::glam::DVec3;
use budwood::mesh::measure;
use budwood::world::{MapFrame, SourceUnits, World, count_pieces};
use serde::Serialize;

use crate::failure::{FileContext, Result};
use crate::source::SourceArgs;
use crate::terminal;
use crate::values::BoxArg;

const EXAMPLES: &str = "\
Examples:
  budwood info town.bud
  budwood info castle.vox --json
  budwood info castle.vox --pieces
  budwood info smoke.vdb";

/// Describe what is stored
///
/// Nothing is generated. Counts are exact up to 2^128 - 1.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct InfoArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Count the pieces too: the sets of voxels that are joined face to face
    #[arg(long)]
    pieces: bool,
}

#[derive(Serialize)]
struct InfoReport {
    format_version: u32,
    generator: Option<String>,
    units: Option<SourceUnits>,
    map: Option<MapFrame>,
    voxels_per_metre: f64,
    root_level: u8,
    bounds: Option<BoxArg>,
    voxels: u128,
    materials: Vec<MaterialReport>,
    crossings: u128,
    volume: f64,
    area: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pieces: Option<u128>,
    instances: usize,
    layers: Vec<LayerReport>,
    blocksets: Vec<String>,
    distinct_nodes: u64,
    digest: String,
    file_bytes: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    grids: Vec<Grid>,
}

#[derive(Serialize)]
struct MaterialReport {
    id: u16,
    color: Option<String>,
    voxels: u128,
}

#[derive(Serialize)]
struct LayerReport {
    id: u64,
    name: String,
    visible: bool,
    offset: [i64; 3],
}

impl InfoArgs {
    pub(crate) fn run(self) -> Result {
        let path = &self.source.path;
        let (world, sources) = Sources::read_by(|| self.source.open());
        let world = world?;
        let length = |file: &Path| fs::metadata(file).map(|it| it.len()).in_file(file);
        let file_bytes = match path.is_dir() {
            true => {
                sources.paths().filter(|it| it.starts_with(path)).map(length).sum::<Result<_>>()?
            }
            false => length(path)?,
        };
        let mut report = terminal::while_busy("counting", || {
            let pieces = self.pieces.then(|| count_pieces(&world.stored())).transpose()?;
            InfoReport::new(&world, file_bytes, pieces)
        })?;
        if Format::of(path) == Some(Format::Vdb) {
            report.grids = read_grids(path)?;
        }
        if self.json {
            terminal::print_json(&report)
        } else {
            terminal::print_lines(report.lines())
        }
    }
}

impl InfoReport {
    fn new(world: &World, file_bytes: u64, pieces: Option<u128>) -> Result<Self> {
        world.palette().read_blocksets()?;
        let stored = world.stored();
        let census = stored.census()?;
        let materials = census.materials().map(|(id, voxels)| {
            let color = world.palette().get(id).map(|material| material.color().to_string());
            MaterialReport { id: id.get(), color, voxels }
        });
        let layers = world.layers().into_iter().map(|(id, layer)| LayerReport {
            id: id.0,
            name: layer.name.clone(),
            visible: layer.is_visible,
            offset: layer.offset.into(),
        });
        let units = world.source_units()?;
        let measures = measure(&stored, units.map_or(DVec3::ONE, |units| units.voxel_size()))?;
        Ok(Self {
            format_version: world.format_version(),
            generator: world.recipe().map(|recipe| recipe.to_string()),
            units,
            map: world.map_frame().cloned(),
            voxels_per_metre: world.voxels_per_metre(),
            root_level: stored.root_level().get(),
            bounds: stored.bounds()?.map(BoxArg::from),
            voxels: census.voxels(),
            materials: materials.collect(),
            crossings: census.crossings(),
            volume: measures.volume,
            area: measures.area,
            pieces,
            instances: world.instances().len(),
            layers: layers.collect(),
            blocksets: world.palette().blocksets().map(|set| set.name().to_owned()).collect(),
            distinct_nodes: census.distinct_nodes(),
            digest: stored.digest()?.to_string(),
            file_bytes,
            grids: Vec::new(),
        })
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let none = || "none".to_owned();
        let facts = [
            ("format version", self.format_version.to_string()),
            ("file", format!("{} bytes", self.file_bytes)),
            ("generator", self.generator.clone().unwrap_or_else(none)),
            ("units", self.units.map_or_else(none, describe_units)),
            ("metre", format!("{} voxels", self.voxels_per_metre)),
            ("digest", self.digest.clone()),
            ("root level", self.root_level.to_string()),
            ("distinct nodes", self.distinct_nodes.to_string()),
            ("bounds", self.bounds.map_or_else(none, |bounds| bounds.to_string())),
            ("voxels", terminal::count(self.voxels)),
            ("crossings", terminal::count(self.crossings)),
            ("volume", terminal::amount(self.volume)),
            ("area", terminal::amount(self.area)),
            ("instances", self.instances.to_string()),
        ];
        let materials = self.materials.iter().map(|MaterialReport { id, color, voxels }| {
            let color = color.as_deref().unwrap_or("undefined");
            format!("material {id:<6} {color}  {}", terminal::count(*voxels))
        });
        let layers = self.layers.iter().filter(|_| self.layers.len() > 1).map(|layer| {
            let hidden = if layer.visible { "" } else { ", hidden" };
            ("layer", format!("{} (id {}{hidden})", layer.name, layer.id))
        });
        facts
            .into_iter()
            .chain(self.pieces.map(|pieces| ("pieces", terminal::count(pieces))))
            .chain(self.map.as_ref().map(|map| ("map", describe_map(map))))
            .chain(self.grids.iter().map(|grid| ("grid", grid.to_string())))
            .chain(layers)
            .chain(self.blocksets.iter().map(|name| ("blockset", name.clone())))
            .map(|(name, value)| format!("{name:<15} {value}"))
            .chain(materials)
    }
}

fn describe_units(units: SourceUnits) -> String {
    format!(
        "a voxel is {}, and the world's origin lies at {}",
        units.voxel_size(),
        units.position_of([0; 3])
    )
}

fn describe_map(map: &MapFrame) -> String {
    // Well-known text has the system's title in its first quotes.
    let title = map.system().map(|system| system.split('"').nth(1).unwrap_or(system));
    let title = title.map_or("no named system".into(), terminal::escape);
    format!("{title}, in which the world's origin lies at {}", map.position_of([0; 3]))
}
