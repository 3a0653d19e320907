//! Points into voxels: each that holds any gets their mean colour.

use budwood_octree::Region;
use budwood_world::Edit;
use glam::{I64Vec3, U64Vec3};
use hashbrown::HashMap;

use super::palette::materials_for;
use crate::chunks::DEFAULT_MATERIAL;
use crate::error::{Result, check_limit};
use crate::mesh::Rgb;
use crate::settings::ImportSettings;

/// The most voxels that a cloud may fill.
const MAX_VOXELS: u64 = 1 << 27;

/// For each voxel, the sums of its points' colours, and how many of them have one.
#[derive(Default)]
pub(crate) struct PointBins(HashMap<I64Vec3, (U64Vec3, u64)>);

impl PointBins {
    pub(crate) fn add(&mut self, voxel: I64Vec3, color: Option<Rgb>) -> Result<()> {
        let (sum, count) = self.0.entry(voxel).or_default();
        *sum += U64Vec3::from(color.unwrap_or_default().map(u64::from));
        *count += u64::from(color.is_some());
        check_limit("voxels with points", self.0.len() as u128, MAX_VOXELS)
    }

    pub(crate) fn write(self, settings: &ImportSettings, edit: &mut Edit) -> Result<()> {
        let corner = |pick| self.0.keys().copied().reduce(pick).unwrap_or_default();
        let [low, high] = [I64Vec3::min, I64Vec3::max].map(corner);
        settings.make_room(Region::new(low, high.saturating_add(I64Vec3::ONE))?, edit)?;
        let mean = |&(sum, count): &(U64Vec3, u64)| {
            (count > 0).then(|| ((sum + count / 2) / count).as_u8vec3().to_array())
        };
        let materials = materials_for(self.0.values().filter_map(mean), edit)?;
        for (&voxel, sums) in &self.0 {
            edit.set(voxel, mean(sums).map_or(DEFAULT_MATERIAL, |color| materials[&color]))?;
        }
        Ok(())
    }
}
