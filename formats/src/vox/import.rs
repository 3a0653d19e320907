//! Writing a scene's instances into a world.

use budwood_octree::{MaterialId, Region};
use budwood_world::Edit;
use glam::I64Vec3;

use super::cell::{position, y_up};
use super::file::VoxFile;
use super::model::VoxModel;
use super::scene::VoxInstance;
use crate::error::{Result, check_limit};
use crate::progress::Progress;
use crate::settings::ImportSettings;

/// The most voxels in a scene, summed over its visible instances.
const MAX_VOXELS: u64 = 1 << 30;
/// From this version on, the earlier of two overlapping instances shows.
const EARLIER_WINS_VERSION: u32 = 200;
/// A model is written as an array if it fills at least one part in this many of its box.
const MAX_DENSE_RATIO: u128 = 16;

/// The world's material for each of the file's colours. Colour 0, and those not in use, are air.
type MaterialsByColor = [MaterialId; 256];

/// Writes the scene in `bytes` into `edit`.
pub(crate) fn import(
    bytes: &[u8],
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let file = VoxFile::parse(bytes, settings.frame)?;
    let mut instances = file.scene.instances(&file.models)?;
    if file.version >= EARLIER_WINS_VERSION {
        instances.reverse();
    }
    let voxels = |instance: &VoxInstance| file.models[instance.model].cells.len() as u64;
    let total = instances.iter().map(voxels).sum::<u64>();
    check_limit("voxels in the scene's instances", total.into(), MAX_VOXELS)?;

    let materials = add_materials(&file, &instances, edit)?;
    for instance in &instances {
        let place = |cell| settings.at.saturating_add(y_up(instance.transform.voxel(cell)));
        stamp(&file.models[instance.model], place, &materials, edit)?;
        progress.advance(voxels(instance), total);
    }
    Ok(())
}

/// Adds the materials of the colours that `instances` use, in the order of their numbers.
fn add_materials(
    file: &VoxFile,
    instances: &[VoxInstance],
    edit: &mut Edit,
) -> Result<MaterialsByColor> {
    let mut shown = vec![false; file.models.len()];
    for instance in instances {
        shown[instance.model] = true;
    }
    let mut used = [false; 256];
    for (model, _) in file.models.iter().zip(shown).filter(|&(_, shown)| shown) {
        for &[.., color] in model.cells {
            used[usize::from(color)] = true;
        }
    }

    let mut materials = [MaterialId::AIR; 256];
    for color in (1..=u8::MAX).filter(|&color| used[usize::from(color)]) {
        materials[usize::from(color)] = edit.add_material(file.material(color)?)?;
    }
    Ok(materials)
}

fn stamp(
    model: &VoxModel,
    place: impl Fn(I64Vec3) -> I64Vec3,
    materials: &MaterialsByColor,
    edit: &mut Edit,
) -> Result<()> {
    let Some(extent) = model.extent else { return Ok(()) };
    let [a, b] = extent.map(&place);
    let region = Region::new(a.min(b), a.max(b).saturating_add(I64Vec3::ONE))?;
    let voxels = (model.cells.iter())
        .filter(|&&[.., color]| color != 0)
        .map(|&cell| (place(position(cell)), materials[usize::from(cell[3])]));

    if region.volume() > MAX_DENSE_RATIO * model.cells.len() as u128 {
        for (at, material) in voxels {
            edit.set(at, material)?;
        }
    } else {
        let size = region.size();
        let mut ids = vec![0_u16; region.volume() as usize];
        for (at, material) in voxels {
            let at = at - region.min();
            ids[((at.x * size.y + at.y) * size.z + at.z) as usize] = material.get();
        }
        edit.write_solid(region, &ids)?;
    }
    Ok(())
}
