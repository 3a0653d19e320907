//! Scenes that are made for one picture, and are no part of the world: cutaways, and a studio's floor.

use budwood_octree::{Region, Shape, Voxel};
use glam::I64Vec3;

use super::World;
use crate::error::Result;
use crate::palette::{Color, Detail, Material};
use crate::render::Studio;
use crate::scene::Scene;
use crate::storage::trees::unsaved;

/// The colour of a studio's floor, in sRGB.
const FLOOR: [u8; 3] = [0xbc, 0xba, 0xb6];

impl World {
    /// The part of one of this world's scenes that lies in a box. An instance stays whole if its middle
    /// is in the box, and is otherwise left out. The world does not change.
    #[doc(alias = "clip", alias = "section")]
    pub fn cutaway(&mut self, scene: &Scene, clip: Region) -> Result<Scene> {
        let mut cut = scene.clone();
        if let Some(bounds) = scene.voxels.bounds()? {
            cut.voxels = unsaved(&mut self.store, &scene.voxels, |edit| {
                outside(bounds, clip)
                    .try_for_each(|part| edit.fill(&Shape::cuboid(part), Voxel::AIR))
            })?;
        }
        for figure in &scene.figures.bvh().figures {
            if !clip.contains(figure.bounds.min() + figure.bounds.size() / 2) {
                cut.figures.remove(figure.id);
            }
        }
        Ok(cut)
    }

    /// One of this world's scenes on a floor. Gives `None` if the scene is empty, or if the range of
    /// coordinates has no room for a floor. The world does not change.
    pub fn studio(&mut self, subject: &Scene) -> Result<Option<Studio>> {
        let Some(bounds) = subject.bounds()? else { return Ok(None) };
        let reach = bounds.size().max_element().saturating_mul(Studio::FLOOR_SIDES);
        // Where its top is out of line with the nodes, a floor has a step at each change in the level of detail.
        let step = (bounds.size().max_element() / 256).clamp(1, 128);
        let top = bounds.min().y >> step.ilog2() << step.ilog2();
        let middle = (bounds.min() + bounds.size() / 2).with_y(top);
        let low = middle.saturating_sub(I64Vec3::new(reach, reach / 16, reach));
        let floor = Region::clamped(low, middle.saturating_add(I64Vec3::new(reach, 0, reach)));
        if floor.is_empty() {
            return Ok(None);
        }
        let mut scene = subject.clone();
        let material = Material::new(Color::from_srgb(FLOOR)).with_detail(Detail::Flat);
        let id = match scene.palette.add(material) {
            Ok(id) => id,
            // With no slot to spare, the subject is shown alone.
            Err(_) => return Ok(None),
        };
        scene.voxels = unsaved(&mut self.store, &subject.voxels, |edit| {
            edit.fill(&Shape::cuboid(floor), Voxel::ground(id))
        })?;
        Ok(Some(Studio::new(scene, bounds)))
    }
}

/// Boxes that together hold the part of `bounds` that is not in `clip`.
fn outside(bounds: Region, clip: Region) -> impl Iterator<Item = Region> {
    let halves = (0..3).flat_map(move |axis| {
        let mut below = bounds.max();
        let mut above = bounds.min();
        below[axis] = below[axis].min(clip.min()[axis]);
        above[axis] = above[axis].max(clip.max()[axis]);
        [Region::clamped(bounds.min(), below), Region::clamped(above, bounds.max())]
    });
    halves.filter(|half| !half.is_empty())
}
