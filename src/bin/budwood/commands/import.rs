//! `budwood import`.

use std::path::{Path, PathBuf};

use budwood::formats::{Format, Import, Mode, drape};
use budwood::world::World;

use crate::failure::{Failure, FileContext, Result};
use crate::place::PlaceUnits;
use crate::source::{ImportFlags, check_world_name, refuse_unless};
use crate::values;

const EXAMPLES: &str = "\
Examples:
  budwood import town.bud castle.vox
  budwood import town.bud scan.npy --at -512,0,-512
  budwood import smoke.bud smoke.vdb --grid density --threshold 0.1
  budwood import town.bud ~/.minecraft/saves/Town --resource-pack pack.zip
  budwood import part.bud bracket.stl --resolution 512 --up z
  budwood import hills.bud N44W072.hgt --voxel-size 30
  budwood import valley.bud tiles/*.tif
  budwood import valley.bud survey.laz --points ground --voxel-size 0.5
  budwood import valley.bud --drape orthophoto.tif
  budwood import valley.bud quarry.ply --units map --mode subtract";
const MODES: [(&str, Mode); 4] = [
    ("add", Mode::Add),
    ("subtract", Mode::Subtract),
    ("intersect", Mode::Intersect),
    ("replace", Mode::Replace),
];

/// Add a file's voxels to a world
///
/// The file's air erases nothing, and materials that the world already has are reused. A
/// georeferenced heightmap lands in its place on the map of the first one.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ImportArgs {
    /// The world (.bud), which is created if it is missing
    world: PathBuf,
    /// A mesh (.glb .gltf .obj .stl .ply), a heightmap (.png .tif .asc .hgt .r16 .raw, 2-D .npy), points
    /// (.las .laz .ply), voxels (.vox .binvox, 3-D .npy), Hermite data or distances (.npz), an OpenVDB
    /// grid (.vdb), Minecraft's blocks (a world's folder, .mca .schem .litematic), a pack (.budpack) or a
    /// document (.json). Several are added in turn, all or nothing
    #[arg(value_name = "FILE", required_unless_present = "drape")]
    files: Vec<PathBuf>,
    /// Combine the file's solid with the ground [default: write its voxels over the world's]
    #[arg(long, value_parser = values::choice(&MODES))]
    mode: Option<Mode>,
    /// What a mesh's coordinates measure
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["at", "resolution", "voxel_size", "up"])]
    units: PlaceUnits,
    #[command(flatten)]
    flags: ImportFlags,
}

impl ImportArgs {
    pub(crate) fn run(mut self) -> Result {
        // A file of no known format is refused for that, whatever the flags.
        self.files
            .iter()
            .filter(|file| Format::of(file).is_some())
            .try_for_each(|file| self.check(file))?;
        // One picture covers all the files, and with no file it covers the world.
        let picture = self.flags.drape.take_if(|_| self.files.len() != 1);
        let mut imports = self.files.iter().map(|file| self.import(file));
        if self.world.exists() || self.files.is_empty() {
            let mut world = World::open(&self.world).in_file(&self.world)?;
            imports.try_for_each(|import| import.add_to(&mut world))?;
            picture.into_iter().try_for_each(|picture| drape(&mut world, picture))?;
            return Ok(world.close()?);
        } else if picture.is_some() {
            return Err(Failure::usage(
                "--drape takes one file for a new world: import the files first, and then drape",
            ));
        }
        check_world_name(&self.world)?;
        if matches!(self.mode, Some(Mode::Subtract | Mode::Intersect)) {
            let problem = "that mode takes ground away, and there is no such world yet";
            return Err::<(), _>(problem).in_file(&self.world);
        }
        match &self.files[..] {
            [file] => Ok(self.import(file).into_file(&self.world)?),
            _ => Ok(Import::all_into_file(imports, &self.world)?),
        }
    }

    fn check(&self, file: &Path) -> Result {
        refuse_unless(
            file,
            "a mesh",
            Format::is_mesh,
            &[("--units", self.units == PlaceUnits::Map)],
        )?;
        let kinds = "a mesh, a heightmap, a .vdb or an .npz file";
        refuse_unless(file, kinds, Format::may_be_solid, &[("--mode", self.mode.is_some())])?;
        self.flags.check(file)
    }

    fn import(&self, file: &Path) -> Import<'static> {
        let import = self.mode.into_iter().fold(self.flags.import(file), Import::mode);
        if self.units == PlaceUnits::Map { import.on_map() } else { import }
    }
}
