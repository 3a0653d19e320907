//! Rays among a scene's figures. They measure from their own origins, so they are as exact at 2^59
//! as at the origin.

use std::iter::zip;

use budwood_octree::{Hit, MaterialId, Point, Ray, Voxel};
use glam::DVec3;

use super::blocks::{Materials, RayGoal, cast_all_among_blocks, cast_among_blocks};
use super::filter::cast_filtered;
use super::pick::Pick;
use super::slabs::{BvhTraversal, Slabs};
use crate::error::Result;
use crate::instance::{Bvh, BvhInstance};
use crate::palette::Palette;

/// A ray is moved up to this many voxels from a figure, so that its origin stays in the model's range.
const RUN_UP: f64 = 65_536.0;

impl Bvh {
    /// What a ray finds among the figures, or else `ground`: its hit on the scene's voxels.
    pub fn cast(
        &self,
        palette: &Palette,
        ray: &Ray,
        goal: RayGoal,
        ground: Option<Pick>,
    ) -> Result<Option<Pick>> {
        if self.nodes.is_empty() {
            return Ok(ground);
        }
        let mut traversal = BvhTraversal::new(&self.nodes, Slabs::new(ray));
        let mut nearest = ground;
        while !(goal == RayGoal::AnyGround && nearest.is_some())
            && let Some((index, entry)) = traversal.next_within(range_of(ray, &nearest))
        {
            let figure = &self.figures[index];
            let inside = figure.ray_in_model(&ray.within(range_of(ray, &nearest)), entry)?;
            let reader = &self.models[figure.model].reader;
            if let Some(hit) =
                cast_among_blocks(reader, Materials::of_model(palette, figure.base), &inside, goal)?
            {
                keep_nearer(&mut nearest, figure.pick_from_model(hit, entry));
            }
        }
        Ok(nearest)
    }

    /// The nearest figure's surface that `accepts` takes, or else `ground`.
    pub(super) fn cast_filtered(
        &self,
        palette: &Palette,
        ray: &Ray,
        ground: Option<Pick>,
        accepts: &mut dyn FnMut(&Pick) -> bool,
    ) -> Result<Option<Pick>> {
        if self.nodes.is_empty() {
            return Ok(ground);
        }
        let mut traversal = BvhTraversal::new(&self.nodes, Slabs::new(ray));
        let mut nearest = ground;
        while let Some((index, entry)) = traversal.next_within(range_of(ray, &nearest)) {
            let figure = &self.figures[index];
            let inside = figure.ray_in_model(&ray.within(range_of(ray, &nearest)), entry)?;
            let reader = &self.models[figure.model].reader;
            let materials = Materials::of_model(palette, figure.base);
            let mut accepts = |hit: &Hit| accepts(&figure.pick_from_model(*hit, entry));
            if let Some(hit) = cast_filtered(reader, materials, &inside, &mut accepts)? {
                keep_nearer(&mut nearest, figure.pick_from_model(hit, entry));
            }
        }
        Ok(nearest)
    }

    /// Replaces each ray's pick by the first visible figure, if that is nearer. Neighbouring rays
    /// from one eye find their figures together, and enter each as packets.
    pub fn cast_all(
        &self,
        palette: &Palette,
        rays: &[Ray],
        picks: &mut [Option<Pick>],
    ) -> Result<()> {
        if self.nodes.is_empty() {
            return Ok(());
        }
        let slabs: Vec<_> = rays.iter().map(Slabs::new).collect();
        let Some(beam) = Slabs::around(&slabs) else {
            for (ray, pick) in zip(rays, picks) {
                *pick = self.cast(palette, ray, RayGoal::FirstVisible, *pick)?;
            }
            return Ok(());
        };
        let farthest = |picks: &[Option<Pick>]| {
            zip(rays, picks).map(|(ray, pick)| range_of(ray, pick)).fold(0.0, f64::max)
        };
        let mut traversal = BvhTraversal::new(&self.nodes, beam);
        let mut entering = Vec::new();
        let mut inside = Vec::new();
        while let Some((index, _)) = traversal.next_within(farthest(picks)) {
            let figure = &self.figures[index];
            for (number, ray) in rays.iter().enumerate() {
                let range = range_of(ray, &picks[number]);
                if let Some(entry) = slabs[number].entry(figure.bounds, range) {
                    entering.push((number, entry));
                    inside.push(figure.ray_in_model(&ray.within(range), entry)?);
                }
            }
            let hits = cast_all_among_blocks(
                &self.models[figure.model].reader,
                Materials::of_model(palette, figure.base),
                &inside,
            )?;
            for ((number, entry), hit) in zip(entering.drain(..), hits) {
                if let Some(hit) = hit {
                    keep_nearer(&mut picks[number], figure.pick_from_model(hit, entry));
                }
            }
            inside.clear();
        }
        Ok(())
    }
}

/// How far a ray has yet to look.
fn range_of(ray: &Ray, nearest: &Option<Pick>) -> f64 {
    nearest.as_ref().map_or(ray.range(), |pick| pick.hit.distance)
}

fn keep_nearer(nearest: &mut Option<Pick>, pick: Pick) {
    if nearest.is_none_or(|nearest| pick.hit.distance < nearest.hit.distance) {
        *nearest = Some(pick);
    }
}

/// How far a ray is moved up to a figure whose box it enters at `entry`.
fn skipped(entry: f64) -> f64 {
    (entry - RUN_UP).max(0.0)
}

impl BvhInstance {
    /// The pick of a hit that has the scene's distance and material, and the model's normal.
    pub fn pick(&self, hit: Hit) -> Pick {
        let hit = hit.with_normal(self.to_world * hit.normal / self.scale);
        Pick { hit, instance: Some(self.id), layer: None }
    }

    /// The pick of a hit in the model, by a ray that entered its box at `entry`.
    fn pick_from_model(&self, mut hit: Hit, entry: f64) -> Pick {
        let role = hit.voxel.material().map_or(1, MaterialId::get);
        let id = MaterialId::new(self.base.get() + role - 1).unwrap_or(MaterialId::MAX);
        hit.voxel = if hit.voxel.is_ground() { Voxel::ground(id) } else { Voxel::open(id) };
        hit.distance = skipped(entry) + hit.distance * self.scale;
        self.pick(hit)
    }

    /// A ray that enters its box at `entry`, in the model's cells.
    fn ray_in_model(&self, ray: &Ray, entry: f64) -> Result<Ray> {
        let to_model = self.to_model();
        let skipped = skipped(entry);
        let origin = Point::new([0; 3], to_model * (ray.at(skipped) - self.corner));
        // A point on a plane is in the cell above it in the world, whichever way the model faces.
        let is_below =
            origin.fraction().cmpeq(DVec3::ZERO) & (to_model * DVec3::ONE).cmplt(DVec3::ZERO);
        let origin =
            origin + DVec3::select(is_below, DVec3::splat(-f64::MIN_POSITIVE), DVec3::ZERO);
        let width = ray.footprint(skipped);
        let spread = ray.footprint(1.0) - ray.footprint(0.0);
        let inside = Ray::new(origin, to_model * ray.direction())?;
        Ok(inside
            .within((ray.range() - skipped) / self.scale)
            .with_footprint(width / self.scale, spread))
    }
}
