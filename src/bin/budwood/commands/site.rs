//! `budwood site`.

use std::path::{Path, PathBuf};

use budwood::formats::add_sites;
use budwood::glam::{I64Vec3, UVec3};
use budwood::world::{self, Sites, World};

use crate::failure::{FileContext, Result};
use crate::{terminal, values};

const EXAMPLES: &str = "\
Examples:
  budwood site add city.bud --cell 4,0,4 --label \"NEXUS GATE\" --model gate.glb
  budwood site import city.bud sites.json
  budwood site scatter city.bud --box -20000,-5000,-20000,20000,5000,20000
  budwood site list city.bud --json
  budwood site remove city.bud 0 2";

/// List, add and remove the sites that keep room for landmarks
///
/// In the megastructure a site empties the cells around its anchor. Cells are 608 voxels apart.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct SiteArgs {
    #[command(subcommand)]
    action: SiteCommand,
}

#[derive(clap::Subcommand)]
enum SiteCommand {
    /// Print each site's id, cell, radii and label
    List {
        /// The world (.bud)
        world: PathBuf,
        /// Print {"sites": [...]}, with the list as `import` reads it
        #[arg(long)]
        json: bool,
    },
    /// Add one site, and print its id
    Add(AddArgs),
    /// Add the sites of a JSON file
    Import {
        /// The world (.bud)
        world: PathBuf,
        /// An array of {"id", "cell", "radius", "label", "model"}; models are found from its folder
        file: PathBuf,
    },
    /// Add the sites that a hash puts in a box
    Scatter {
        /// The world (.bud)
        world: PathBuf,
        /// Where their anchors may be, in voxels
        #[arg(long = "box", value_name = values::BOX, value_parser = values::bounds)]
        bounds: values::BoxArg,
        /// There is one in each cube of this many cells a side
        #[arg(long, value_name = "CELLS", default_value_t = 16)]
        #[arg(value_parser = clap::value_parser!(i64).range(8..=1 << 32))]
        spacing: i64,
        /// Chooses the cells, the radii and the labels
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    /// Remove sites
    Remove {
        /// The world (.bud)
        world: PathBuf,
        /// Their ids
        #[arg(value_name = "ID", required = true)]
        ids: Vec<u64>,
    },
}

#[derive(clap::Args)]
struct AddArgs {
    /// The world (.bud)
    world: PathBuf,
    /// The cell of its anchor
    #[arg(long, value_name = "X,Y,Z", value_parser = values::coordinate)]
    cell: I64Vec3,
    /// How many cells its mask reaches along each axis
    #[arg(long, value_name = "X,Y,Z", value_parser = radius, default_value = "2,1,2")]
    radius: UVec3,
    /// Its name
    #[arg(long, value_name = "TEXT", default_value = "")]
    label: String,
    /// What its anchor shows (.glb .gltf) [default: an octahedron]
    #[arg(long, value_name = "FILE")]
    model: Option<String>,
    /// Its id [default: the lowest that is free]
    #[arg(long, value_name = "N")]
    id: Option<u64>,
}

impl SiteArgs {
    pub(crate) fn run(self) -> Result {
        match self.action {
            SiteCommand::List { world, json } => list(&world, json),
            SiteCommand::Add(add) => add.run(),
            SiteCommand::Import { world, file } => {
                change(&world, |world| crate::sites::import(world, &file))
            }
            SiteCommand::Scatter { world, bounds, spacing, seed } => change(&world, |world| {
                let mut edit = world.edit()?;
                edit.set_label("site scatter");
                for site in Sites::scattered(seed, spacing, bounds.region()?)?.iter() {
                    // A box that overlaps an earlier one finds some of the same sites.
                    if edit.sites().get(site.id) != Some(site) {
                        edit.add_site(site.clone())?;
                    }
                }
                Ok(edit.finish().map(drop)?)
            }),
            SiteCommand::Remove { world: path, ids } => change(&path, |world| {
                if let Some(id) = ids.iter().find(|&&id| world.sites().get(id).is_none()) {
                    return Err(format!("the world has no site {id}")).in_file(&path);
                }
                let mut edit = world.edit()?;
                edit.set_label("site remove");
                ids.iter().try_for_each(|&id| edit.remove_site(id))?;
                Ok(edit.finish().map(drop)?)
            }),
        }
    }
}

impl AddArgs {
    fn run(self) -> Result {
        let mut world = World::open(&self.world).in_file(&self.world)?;
        let id = self.id.unwrap_or_else(|| world.sites().next_id());
        let mut site = world::Site::new(id, self.cell);
        let mut sites = Sites::default();
        site.radius = self.radius;
        site.label = self.label;
        site.model = self.model;
        sites.add(site)?;
        let mut edit = world.edit()?;
        edit.set_label("site add");
        terminal::while_busy("adding", || add_sites(&mut edit, &sites, Path::new("")))
            .in_file(&self.world)?;
        edit.finish()?;
        world.close()?;
        terminal::print_lines([id])
    }
}

fn change(path: &Path, change: impl FnOnce(&mut World) -> Result) -> Result {
    let mut world = World::open(path).in_file(path)?;
    change(&mut world)?;
    Ok(world.close()?)
}

fn list(path: &Path, json: bool) -> Result {
    let world = World::open_read_only(path).in_file(path)?;
    if json {
        let sites: serde_json::Value =
            serde_json::from_str(&world.sites().to_json()).in_file(path)?;
        return terminal::print_json(&serde_json::json!({ "sites": sites }));
    }
    terminal::print_lines(world.sites().iter().map(|site| {
        let [x, y, z] = site.radius.to_array();
        let cell = site.cell;
        let model = site.model.as_ref().map_or(String::new(), |name| format!("  ({name})"));
        format!("{:<4} cell {cell}  radius {x},{y},{z}  {}{model}", site.id, site.label)
    }))
}

fn radius(text: &str) -> std::result::Result<UVec3, String> {
    let most = world::Site::MAX_RADIUS;
    let radius = values::coordinate(text).map_err(|error| error.to_string())?;
    let radius = UVec3::try_from(radius).ok().filter(|radius| radius.max_element() <= most);
    radius.ok_or_else(|| format!("each radius must be from 0 to {most}"))
}
