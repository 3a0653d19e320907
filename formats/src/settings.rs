//! The settings of an import.

use budwood_world::SourceUnits;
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

/// What [`Import`](crate::Import)'s methods have set. Each field is described at its method.
#[derive(Debug, Default)]
pub(crate) struct ImportSettings {
    /// The units that the world has already.
    pub(crate) world_units: Option<SourceUnits>,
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
}

impl ImportSettings {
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
