//! The settings of an import.

use std::path::PathBuf;

use budwood_octree::{MaterialId, Region, Shape, Snapshot};
use budwood_world::{Edit, MapFrame, SourceUnits};
use glam::I64Vec3;

use crate::error::{Problem, Result};
use crate::up::Up;

/// What part of a mesh becomes voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// The voxels whose centres are inside, and what is thinner than a voxel. Any holes are covered first.
    Solid,
    /// The voxels that the triangles touch, which leave no gap.
    Surface,
}

/// How the colours of a picture give heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Mapzen's tiles: `256 R + G + B / 256 - 32768` metres.
    Terrarium,
    /// Mapbox's Terrain-RGB tiles: `(65536 R + 256 G + B) / 10 - 10000` metres.
    Mapbox,
    /// The brightness of each colour, as if the picture were grey.
    Brightness,
}

/// What a cloud of points becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Points {
    /// The voxels that hold a point, each in the mean colour of its points.
    #[default]
    Voxels,
    /// Smooth ground, under a surface through the points of the ground class.
    Ground,
}

/// How a file's solid is combined with what a world has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Joins it to the ground. Where both surfaces pass through a voxel, the outer one stays.
    Add,
    /// Carves it out of the ground.
    Subtract,
    /// Keeps only what lies in it.
    Intersect,
    /// First digs out all that the file covers: the columns of a heightmap, or the box of anything else.
    Replace,
}

/// What [`Import`](crate::Import)'s methods have set. Each field is described at its method.
#[derive(Debug, Default)]
pub(crate) struct ImportSettings {
    /// The units that the world has already.
    pub(crate) world_units: Option<SourceUnits>,
    /// Its place on a map, and its stored voxels.
    pub(crate) world_map: Option<MapFrame>,
    pub(crate) world_ground: Option<Snapshot>,
    pub(crate) mode: Option<Mode>,
    /// The boxes near which ground is wanted, unless all is.
    pub(crate) near: Option<Vec<Region>>,
    pub(crate) points: Points,
    /// The picture that is laid over the ground.
    pub(crate) drape: Option<PathBuf>,
    /// Whether a mesh's coordinates are those of the world's map.
    pub(crate) is_on_map: bool,
    /// The height down to which a heightmap has ground.
    pub(crate) base: Option<f64>,
    /// The voxel at which the file's origin goes.
    pub(crate) at: I64Vec3,
    /// Whether `at` was given.
    pub(crate) is_placed: bool,
    pub(crate) is_blocky: bool,
    /// The longest extent of a mesh, in voxels.
    pub(crate) resolution: u32,
    pub(crate) up: Up,
    pub(crate) fill: Option<Fill>,
    /// Voxels per unit of a heightmap's values.
    pub(crate) scale: Option<f64>,
    /// The side of a voxel: in metres for a heightmap, and in its own units for a mesh.
    pub(crate) voxel_size: Option<f64>,
    /// The samples in a row of a raw heightmap.
    pub(crate) width: Option<u32>,
    pub(crate) encoding: Option<Encoding>,
    /// The frame of a MagicaVoxel animation.
    pub(crate) frame: u32,
    /// The name of an OpenVDB grid.
    pub(crate) grid: Option<String>,
    pub(crate) threshold: Option<f64>,
    pub(crate) resource_pack: Option<PathBuf>,
    pub(crate) skips_damaged: bool,
}

impl ImportSettings {
    /// Digs out the box that a file covers, if the file is to replace what is there.
    pub(crate) fn make_room(&self, region: Region, edit: &mut Edit) -> Result<()> {
        if self.mode == Some(Mode::Replace) {
            edit.fill(&Shape::cuboid(region), MaterialId::AIR)?;
        }
        Ok(())
    }

    pub(crate) fn checked_scale(&self) -> Result<Option<f64>> {
        positive("scale", self.scale)
    }

    pub(crate) fn checked_voxel_size(&self) -> Result<Option<f64>> {
        positive("voxel size", self.voxel_size)
    }
}

fn positive(what: &str, value: Option<f64>) -> Result<Option<f64>> {
    match value {
        Some(value) if !(value.is_normal() && value > 0.0) => {
            Err(Problem::Invalid(format!("the {what} is {value}, and must be finite and above 0")))
        }
        _ => Ok(value),
    }
}
