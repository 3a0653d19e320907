//! Rays among a scene's figures. They measure from their own origins, so they are as exact at 2^59
//! as at the origin.

use budwood_octree::{Hit, MaterialId, Point, Ray, Voxel};
use glam::DVec3;

use super::pick::{Pick, Slabs};
use super::shapes::{Goal, cast};
use crate::error::Result;
use crate::instance::{Content, Group, Hierarchy, Placed};
use crate::palette::Palette;

/// A ray is moved up to this many voxels from a figure, so that its origin stays in the model's range.
const RUN_UP: f64 = 65_536.0;

impl Hierarchy {
    /// What a ray finds among the figures, or else `ground`: its hit on the scene's voxels.
    pub(super) fn cast(
        &self,
        palette: &Palette,
        ray: &Ray,
        goal: Goal,
        ground: Option<Pick>,
    ) -> Result<Option<Pick>> {
        if self.groups.is_empty() {
            return Ok(ground);
        }
        let (slabs, mut nearest) = (Slabs::new(ray), ground);
        let range = |nearest: &Option<Pick>| nearest.map_or(ray.range(), |pick| pick.hit.distance);
        // The groups to come. Halving leaves no more of them than an index has bits.
        let (mut stack, mut height) = ([0; usize::BITS as usize], 1);
        while height > 0 && !(goal == Goal::AnyGround && nearest.is_some()) {
            height -= 1;
            let (group, range) = (stack[height], range(&nearest));
            let Group { bounds, content } = &self.groups[group];
            let Some((entry, _)) = slabs.span(*bounds).filter(|&(entry, _)| entry <= range) else {
                continue;
            };
            match *content {
                Content::Pair { axis, upper } => {
                    let is_rising = ray.direction()[axis] >= 0.0;
                    let halves = if is_rising { [upper, group + 1] } else { [group + 1, upper] };
                    stack[height..][..2].copy_from_slice(&halves);
                    height += 2;
                }
                Content::Figure(index) => {
                    let (figure, skipped) = (&self.figures[index], (entry - RUN_UP).max(0.0));
                    let inside = figure.ray_in_model(&ray.within(range), skipped)?;
                    let reader = &self.models[figure.model].reader;
                    let hit = cast(reader, (palette, figure.base), &inside, goal)?;
                    let pick = hit.map(|hit| figure.pick_from_model(hit, skipped));
                    nearest = pick
                        .filter(|pick| nearest.is_none() || pick.hit.distance < range)
                        .or(nearest);
                }
            }
        }
        Ok(nearest)
    }
}

impl Placed {
    /// The pick of a hit that has the scene's distance and material, and the model's normal.
    pub fn pick(&self, hit: Hit) -> Pick {
        let hit = hit.with_normal(self.to_world * hit.normal / self.scale);
        Pick { hit, instance: Some(self.id), layer: None }
    }

    /// The pick of a hit in the model, by a ray that was moved up by `skipped`.
    fn pick_from_model(&self, mut hit: Hit, skipped: f64) -> Pick {
        let role = hit.voxel.material().map_or(1, MaterialId::get);
        let id = MaterialId::new(self.base.get() + role - 1).unwrap_or(MaterialId::MAX);
        hit.voxel = if hit.voxel.is_ground() { Voxel::ground(id) } else { Voxel::open(id) };
        hit.distance = skipped + hit.distance * self.scale;
        self.pick(hit)
    }

    /// The part of a ray from `skipped` on, in the model's cells.
    fn ray_in_model(&self, ray: &Ray, skipped: f64) -> Result<Ray> {
        let to_model = self.to_model();
        let origin = Point::new([0; 3], to_model * (ray.at(skipped) - self.corner));
        // A point on a plane is in the cell above it in the world, whichever way the model faces.
        let is_below =
            origin.fraction().cmpeq(DVec3::ZERO) & (to_model * DVec3::ONE).cmplt(DVec3::ZERO);
        let origin =
            origin + DVec3::select(is_below, DVec3::splat(-f64::MIN_POSITIVE), DVec3::ZERO);
        let (width, spread) = (ray.footprint(skipped), ray.footprint(1.0) - ray.footprint(0.0));
        let inside = Ray::new(origin, to_model * ray.direction())?;
        Ok(inside
            .within((ray.range() - skipped) / self.scale)
            .with_footprint(width / self.scale, spread))
    }
}
