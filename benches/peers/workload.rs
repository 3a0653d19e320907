//! The voxels that the rows are measured on.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use budwood_benches::{Grid, work};
use budwood_formats::Import;
use budwood_octree::{Region, Snapshot};

use crate::tree;

/// The width of the terrain with ten times the area, in whole chunks.
const TENFOLD_WIDTH: i64 = 3200;
/// The peers start from a dense array, and some rows hold two.
const MOST_VOXELS: u128 = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Terrain,
    /// The terrain with specks that share badly.
    Ore,
    /// Ten times as much of everything.
    Tenfold,
    File,
}

pub struct Workload {
    pub input: Input,
    pub name: String,
    pub path: Option<PathBuf>,
    /// Made when a row first needs it.
    pub grid: LazyLock<Grid, Box<dyn FnOnce() -> Grid + Send>>,
}

impl Workload {
    pub fn terrain() -> Self {
        Self::new(Input::Terrain, "terrain", || Grid::terrain(work::TERRAIN_WIDTH))
    }

    pub fn ore() -> Self {
        Self::new(Input::Ore, "ore", || Grid::terrain(work::TERRAIN_WIDTH).with_ore())
    }

    pub fn tenfold() -> Self {
        Self::new(Input::Tenfold, "tenfold", || Grid::terrain(TENFOLD_WIDTH))
    }

    /// Anything that Budwood imports, as opaque blocks, in the middle of a box of whole chunks.
    pub fn of_file(path: &Path) -> Result<Self> {
        let voxels = Import::new(path).blocky(true).into_world()?.stored();
        let bounds = voxels.bounds()?.with_context(|| format!("{} is empty", path.display()))?;
        let size = (bounds.size() + 127) & -128;
        let min = bounds.min() - (size - bounds.size()) / 2;
        let region = Region::new(min, min + size)?;
        ensure!(
            region.volume() <= MOST_VOXELS,
            "{} spans {size} voxels, but a dense array may have at most {MOST_VOXELS}",
            path.display()
        );
        let mut materials = vec![0; region.volume() as usize];
        let visible =
            Vec::from_iter(voxels.distinct_voxels()?.into_iter().filter(|it| it.is_visible()));
        let opaque = Vec::from_iter(tree::opaque_materials());
        let material =
            |voxel| visible.binary_search(&voxel).map_or(0, |it| opaque[it % opaque.len()]);
        voxels.reader().read_with(region, &mut materials, material)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let workload = Self::new(Input::File, &name, move || Grid::of(size, materials));
        Ok(Self { path: Some(path.into()), ..workload })
    }

    /// The input's smooth ground, if it is a heightmap.
    pub fn smooth_heights(&self) -> Result<Option<Snapshot>> {
        let is_heightmap = |path: &&PathBuf| path.extension().is_some_and(|it| it == "hgt");
        let path = self.path.as_ref().filter(is_heightmap);
        path.map(|path| Ok(Import::new(path).into_world()?.stored())).transpose()
    }

    /// How many times the usual work it has.
    pub fn scale(&self) -> u32 {
        if self.input == Input::Tenfold { 10 } else { 1 }
    }

    fn new(input: Input, name: &str, grid: impl FnOnce() -> Grid + Send + 'static) -> Self {
        Self { input, name: name.into(), path: None, grid: LazyLock::new(Box::new(grid)) }
    }
}
