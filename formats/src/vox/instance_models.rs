//! Instances in a scene. The format can turn a model only by right angles and move it by whole
//! voxels, so any other instance is resampled.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};

use budwood_octree::{MaterialId, Point, Region};
use budwood_world::Model;
use glam::DMat3;

use super::resample::resample;
use super::tiles::{
    ColorIndices, ModelTiles, SceneWriter, VisibleVoxels, check_models, check_voxels,
    require_in_range,
};
use crate::error::Result;
use crate::instances::{Instances, PlacedInstance, material_of};

/// Whole instances with equal keys share their models in the file.
#[derive(PartialEq, Eq, Hash)]
struct ModelKey {
    model: usize,
    base: MaterialId,
    /// If it is resampled, the bits of its matrix and of its place within a voxel.
    sampling: Option<Box<([u64; 9], [u64; 3])>>,
}

impl ModelKey {
    fn of(placed: &PlacedInstance) -> Self {
        let sampling = (!placed.is_on_grid()).then(|| {
            let matrix = placed.matrix.to_cols_array().map(f64::to_bits);
            Box::new((matrix, placed.corner.fraction().to_array().map(f64::to_bits)))
        });
        Self { model: placed.model, base: placed.base, sampling }
    }
}

/// The materials that the instances show.
pub(super) fn materials(instances: &Instances) -> Result<BTreeSet<MaterialId>> {
    let looks: HashSet<_> = instances.placed.iter().map(|it| (it.model, it.base)).collect();
    let roles = instances.models.iter().map(|named| named.model.snapshot().distinct_voxels());
    let roles = roles.collect::<budwood_octree::Result<Vec<_>>>()?;
    let mut used = BTreeSet::new();
    for (model, base) in looks {
        let visible = roles[model].iter().filter(|voxel| voxel.is_visible());
        used.extend(visible.filter_map(|it| it.material()).map(|role| material_of(role, base)));
    }
    Ok(used)
}

/// Adds what `region` holds of each instance, and gives how many were resampled.
pub(super) fn write(
    scene: &mut SceneWriter,
    instances: &Instances,
    region: Region,
    colors: &ColorIndices,
) -> Result<usize> {
    check_size(instances, region)?;
    let mut shared = HashMap::new();
    let mut resampled = 0;
    for placed in &instances.placed {
        let Some(part) = placed.bounds.intersection(region) else { continue };
        require_in_range(part)?;
        let model = instances.model_of(placed);
        let color = |role| colors[&material_of(role, placed.base)];
        let is_whole = part == placed.bounds;
        let is_by_reference = is_whole && placed.is_on_grid();
        let mut add_models = || {
            scene.add_models(match is_by_reference {
                true => own_tiles(model, color)?,
                false => sampled_tiles(placed, model, part, color)?,
            })
        };
        let cut;
        let models = if is_whole {
            match shared.entry(ModelKey::of(placed)) {
                Entry::Occupied(entry) => &*entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(add_models()?),
            }
        } else {
            cut = add_models()?;
            &cut
        };
        let turn = if is_by_reference { placed.matrix } else { DMat3::IDENTITY };
        scene.place(models, turn, placed.corner.voxel())?;
        resampled += usize::from(!placed.is_on_grid() && !models.is_empty());
    }
    Ok(resampled)
}

/// Refuses by their volumes, before any is resampled, whole instances that the file cannot hold.
fn check_size(instances: &Instances, region: Region) -> Result<()> {
    let counts = instances.models.iter().map(|named| named.model.voxel_count());
    let counts = counts.collect::<budwood_world::Result<Vec<_>>>()?;
    let whole = || instances.placed.iter().filter(|placed| placed.is_inside(region));
    check_models(whole().count())?;
    let mut keys = HashSet::new();
    let mut in_models = 0.0;
    let mut placed_voxels = 0.0;
    for placed in whole() {
        let volume = counts[placed.model] as f64 * placed.transform.scale.powi(3);
        placed_voxels += volume;
        if keys.insert(ModelKey::of(placed)) {
            in_models += volume;
        }
    }
    check_voxels(in_models as u128, placed_voxels as u128)
}

/// A model's own cells.
fn own_tiles(model: &Model, color: impl Fn(MaterialId) -> u8) -> Result<ModelTiles> {
    let cells = Region::clamped([0; 3], model.size());
    let mut tiles = ModelTiles::new(cells);
    for found in VisibleVoxels::new(model.snapshot(), cells)?.boxes() {
        let (part, role) = found?;
        tiles.add(part, color(role))?;
    }
    Ok(tiles)
}

/// The voxels that an instance covers in `part` of its bounds, from the voxel of its corner.
fn sampled_tiles(
    placed: &PlacedInstance,
    model: &Model,
    part: Region,
    color: impl Fn(MaterialId) -> u8,
) -> Result<ModelTiles> {
    let origin = placed.corner.voxel();
    let mut tiles = ModelTiles::new(Region::clamped(part.min() - origin, part.max() - origin));
    resample(placed, model, part, |voxel, role| {
        tiles.add(Region::voxel(voxel - origin)?, color(role))
    })?;
    // A whole instance that slips between the voxels' centres still gets the one at its middle.
    if tiles.is_empty() && part == placed.bounds {
        let middle: Point = placed.corner + placed.matrix * (model.size().as_dvec3() / 2.0);
        let middle = middle.voxel().clamp(part.min(), part.max() - 1);
        let roles = model.snapshot().census()?;
        if let Some((role, _)) = roles.materials().max_by_key(|&(_, count)| count) {
            tiles.add(Region::voxel(middle - origin)?, color(role))?;
        }
    }
    Ok(tiles)
}
