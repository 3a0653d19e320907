//! Heights, triangles and points that a program holds in memory, to be imported as a file of them would be.

use budwood_world::{Edit, SourceUnits};
use glam::{DAffine2, DVec3};

use crate::Format;
use crate::error::{Problem, Result, check_limit};
use crate::heights::{self, HeightGrid};
use crate::image::MAX_PIXELS;
use crate::mesh::SourceModel;
use crate::progress::Progress;
use crate::settings::{ImportSettings, Points};
use crate::voxelize;

/// What [`Import::of`](crate::Import::of) takes in place of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Data {
    /// A heightmap.
    Heights {
        /// The samples in rows. NaN is no data.
        values: Vec<f32>,
        /// The length of a row.
        width: usize,
        /// From a column and a row, counted from the raster's corner, to an easting and a northing.
        transform: Option<DAffine2>,
        /// The coordinate system, as `EPSG:32632` or in well-known text.
        system: Option<String>,
    },
    /// A mesh, which need not be closed or wound alike.
    Triangles {
        /// The vertices.
        positions: Vec<DVec3>,
        /// Three indices into them for each triangle.
        triangles: Vec<[u32; 3]>,
    },
    /// A cloud, as in a PLY file that has no faces.
    Points {
        /// The points.
        positions: Vec<DVec3>,
        /// The sRGB colour of each, or none at all.
        colors: Vec<[u8; 3]>,
    },
}

impl Data {
    /// A format that holds the same.
    pub(crate) fn format(&self) -> Format {
        if matches!(self, Self::Heights { .. }) { Format::Tiff } else { Format::Ply }
    }

    /// What messages and the history call it.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Heights { .. } => "heights",
            Self::Triangles { .. } => "triangles",
            Self::Points { .. } => "points",
        }
    }

    pub(crate) fn write(
        self,
        settings: &ImportSettings,
        edit: &mut Edit,
        progress: &mut Progress,
    ) -> Result<Option<SourceUnits>> {
        let name = self.name().as_ref();
        let model = match self {
            Self::Heights { values, width, transform, system } => {
                check_limit("samples", values.len() as u128, MAX_PIXELS)?;
                if values.len().checked_rem(width) != Some(0) {
                    return Err(Problem::Invalid(format!(
                        "{} samples are no whole rows of {width}",
                        values.len()
                    )));
                }
                let heightmap = heights::placed(
                    HeightGrid::new(width, values),
                    transform,
                    system.as_deref(),
                    name,
                );
                return heights::import(heightmap, settings, edit, progress);
            }
            Self::Triangles { positions, triangles } => {
                SourceModel::of_triangles(positions, triangles)?
            }
            Self::Points { positions, colors } => SourceModel::of_points(positions, colors)?,
        };
        write_model(model, name, settings, edit, progress)
    }
}

/// Writes a mesh or a cloud, and gives its units unless it has taken the world's.
pub(crate) fn write_model(
    model: SourceModel,
    path: &std::path::Path,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<Option<SourceUnits>> {
    match (model.cloud().is_some(), settings.points) {
        (true, Points::Voxels) => voxelize::import_points(model, settings, edit).map(Some),
        (true, Points::Ground) => heights::import_ply_ground(&model, settings, edit, progress),
        (false, Points::Ground) => {
            Err(Problem::Unsupported("it is a mesh, and no cloud of points".into()))
        }
        _ => voxelize::import(model.require_triangles()?, path, settings, edit, progress).map(Some),
    }
}
