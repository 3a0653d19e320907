//! Importing a cloud of points in its place on a map, as voxels or as the ground beneath them.

use std::path::Path;

use budwood_world::{Edit, SourceUnits};
use glam::DVec3;

use super::cloud::{CloudGrid, Extent, Sample};
use super::crs::Crs;
use super::heightfield::Heightfield;
use super::las::LasFile;
use super::tin::Columns;
use crate::error::{Problem, Result};
use crate::mesh::SourceModel;
use crate::progress::Progress;
use crate::settings::{ImportSettings, Points};
use crate::up::Up;
use crate::voxelize::PointBins;

/// The number that the ASPRS gives to ground.
const GROUND_CLASS: u8 = 2;

/// Shows each of some points to a visitor.
type Source<'a> =
    &'a mut dyn FnMut(&mut Progress, &mut dyn FnMut(Sample) -> Result<()>) -> Result<()>;

/// Writes a LAS or LAZ file into `edit`, and gives its units unless it has taken the world's.
pub(crate) fn import_lidar(
    path: &Path,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<Option<SourceUnits>> {
    let file = LasFile::open(path, settings.points == Points::Ground, progress)?;
    require_points(&file.extent, settings)?;
    let grid = CloudGrid::new(file.crs()?, &file.extent, settings)?;
    write(grid, &mut |progress, visit| file.each(progress, visit), settings, edit, progress)
}

/// Writes the ground under the points of a PLY file. If those have no classes, all are ground.
pub(crate) fn import_ply_ground(
    model: &SourceModel,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<Option<SourceUnits>> {
    let classes = model.cloud().map_or(&[][..], |cloud| &cloud.classes);
    let ground = model
        .positions
        .iter()
        .enumerate()
        .filter(|&(nth, _)| classes.get(nth).is_none_or(|&it| it == GROUND_CLASS));
    let mut positions =
        ground.map(|(_, &it)| DVec3::from(Up::Z.to_file(settings.up.to_world(it).into())));
    let mut extent = Extent::EMPTY;
    positions.clone().for_each(|position| extent.add(position));
    require_points(&extent, settings)?;
    let grid = CloudGrid::new(Crs::UNNAMED, &extent, settings)?;
    write(
        grid,
        &mut |_, visit| positions.try_for_each(|position| visit(Sample { position, color: None })),
        settings,
        edit,
        progress,
    )
}

fn require_points(extent: &Extent, settings: &ImportSettings) -> Result<()> {
    match settings.points {
        _ if extent.count > 0 => Ok(()),
        Points::Ground => Err(Problem::Invalid(format!(
            "none of its points is of class {GROUND_CLASS}, which is ground"
        ))),
        Points::Voxels => Err(Problem::Invalid("it is empty: it has no points but noise".into())),
    }
}

fn write(
    grid: CloudGrid,
    each: Source<'_>,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<Option<SourceUnits>> {
    let frame = &grid.frame;
    if settings.points == Points::Ground {
        let mut columns = Columns::new(frame.at());
        each(progress, &mut |sample| columns.add(grid.locate(sample.position)?))?;
        let (heights, at) = columns.into_grid()?;
        let base = settings
            .base
            .map(|base| (base / frame.height_unit() - frame.position_of(at).z) / frame.rise());
        Heightfield::new(&heights, 1.0, at, base, !settings.is_blocky)?.import(
            settings,
            edit,
            &mut Progress::default(),
        )?;
    } else {
        let mut bins = PointBins::default();
        each(progress, &mut |sample| {
            bins.add(grid.locate(sample.position)?.voxel(), sample.color)
        })?;
        bins.write(settings, edit)?;
    }
    if edit.map_frame().is_none() {
        edit.set_map_frame(Some(grid.frame))?;
    }
    Ok(grid.units)
}
