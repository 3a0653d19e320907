//! The light that reaches a point, by the few rays that a CPU has time for.
//!
//! A sample looks for the sky in the same directions from every pixel. So one sample shows bands and not
//! noise, and more samples smooth them.

use std::f32::consts::PI;

use budwood_octree::{Point, Ray};
use budwood_world::backend::{RayGoal, glow};
use budwood_world::{Light, Random, Result, Spot};
use glam::{DVec3, Vec3};

use super::{CpuRenderer, FINEST_SPREAD, LitPoint};
use crate::sampling::on_sphere;

/// The rays that look for the sky from a point in shadow.
const SKY_RAYS: u32 = 6;
/// A point has all the sky's light if this many find it.
const ENOUGH_SKY: f32 = 2.0;
/// What a ray counts for if it ends at a place that is open to the sky.
const BOUNCED_SKY: f32 = 0.7;
/// Seen from the open, no point has less of the sky's light than this, or leaves would have black specks.
const LEAST_SKY: f32 = 0.3;
/// The rays that are aimed at lamps.
const LAMP_RAYS: u32 = 4;

impl CpuRenderer<'_> {
    /// All the light on a point, and the share of the sky's that it has.
    pub(super) fn light_on(&self, point: &LitPoint) -> Result<(Vec3, f32)> {
        let facing = point.normal.dot(self.sky.key);
        let is_sunlit =
            facing > 0.0 && self.is_clear(point, self.sky.key, self.sky.shadow_reach)?;
        let sky_share = if is_sunlit { 1.0 } else { self.sky_share(point)? };
        let mut light = self.sky.ambient(point.normal) * sky_share + self.lamp_light(point)?;
        if is_sunlit {
            light += self.sky.tones.key * facing as f32;
        }
        for source in &self.scene.lights {
            let way = source.position - point.origin;
            let unshadowed = light_from(source, way, point.normal);
            if unshadowed.max_element() > 1e-4 && self.is_clear(point, way, way.length())? {
                light += unshadowed;
            }
        }
        Ok((light, sky_share))
    }

    fn is_clear(&self, point: &LitPoint, direction: DVec3, range: f64) -> Result<bool> {
        let ray = Ray::new(point.origin, direction)?.with_footprint(point.footprint, FINEST_SPREAD);
        Ok(self.cast(&ray.within(range), RayGoal::AnyGround)?.is_none())
    }

    fn sky_share(&self, point: &LitPoint) -> Result<f32> {
        const TURNS: u32 = 64;
        let mut found = 0.0;
        for index in 0..SKY_RAYS {
            // The sum of a normal and an even direction is spread by the cosine.
            let turn = (point.sample.reverse_bits() >> 26) ^ (TURNS / 2);
            let way = point.normal + on_sphere(index * TURNS + turn, SKY_RAYS * TURNS);
            let ray = Ray::new(point.origin, way.normalize_or(point.normal))?;
            let ray = ray.with_footprint(point.footprint, 0.02).within(self.sky.shadow_reach);
            found += match self.cast(&ray, RayGoal::FirstGround)? {
                None => 1.0,
                Some(pick) => {
                    let footprint = ray.footprint(pick.hit.distance);
                    let origin = ray.at(pick.hit.distance) + pick.hit.normal * 0.1;
                    let upwards = (pick.hit.normal + DVec3::Y * 1.5).normalize();
                    let bounce = LitPoint { origin, footprint, ..*point };
                    BOUNCED_SKY
                        * f32::from(self.is_clear(&bounce, upwards, self.sky.shadow_reach)?)
                }
            };
            if found >= ENOUGH_SKY {
                return Ok(1.0);
            }
        }
        Ok((found / ENOUGH_SKY).max(LEAST_SKY * self.openness))
    }

    fn lamp_light(&self, point: &LitPoint) -> Result<Vec3> {
        let Some(tree) = &self.lamps.tree else { return Ok(Vec3::ZERO) };
        let at = (point.origin - Point::from(self.lamps.origin)).as_vec3();
        let normal = point.normal.as_vec3();
        let mut light = Vec3::ZERO;
        // With the same choices all over a face, the borders between lamps would show as streaks.
        let place = at
            .to_array()
            .map(f32::to_bits)
            .into_iter()
            .fold(0, |seed: u64, it| seed << 21 ^ u64::from(it));
        let shift = Random::new(place).unit();
        for ray in 0..LAMP_RAYS {
            let number = (f64::from(ray) + shift) / f64::from(LAMP_RAYS);
            let Some((index, chance)) = tree.choose(at, normal, number as f32) else { continue };
            let lamp = &self.lamps.list[index];
            let mut form_factor = 0.0;
            let mut strongest = (0.0, Vec3::ZERO);
            for (middle, outwards, area) in lamp.open_faces() {
                // Each face is taken for a disc.
                let way = (middle - at).normalize_or_zero();
                let cosines = way.dot(normal).max(0.0) * (-way.dot(outwards)).max(0.0);
                let share = cosines * area / (PI * middle.distance_squared(at) + area);
                form_factor += share;
                if share > strongest.0 {
                    strongest = (share, middle + outwards * lamp.lift - at);
                }
            }
            let way = strongest.1.as_dvec3();
            let range =
                way.length() - if point.footprint > 2.0 { 2.0 * point.footprint } else { 0.0 };
            if let Some(material) = self.scene.palette.get(lamp.material)
                && way != DVec3::ZERO
                && self.is_clear(point, way, range.max(0.0))?
            {
                let radiance = material.color().linear() * glow(material, self.options.time);
                light += radiance * form_factor / (chance * LAMP_RAYS as f32);
            }
        }
        Ok(light)
    }
}

/// What a light that is `way` from a surface gives it, if nothing is between them.
fn light_from(light: &Light, way: DVec3, normal: DVec3) -> Vec3 {
    let direction = way.normalize_or_zero();
    let beam = light.spot.map_or(1.0, |spot: Spot| {
        let [edge, core] = [1.0, 0.5].map(|part| (spot.degrees * part).to_radians().cos());
        let inside =
            ((-direction.dot(spot.direction.normalize()) - edge) / (core - edge)).clamp(0.0, 1.0);
        inside * inside * (3.0 - 2.0 * inside)
    });
    let fall_off = way.length_squared() + f64::from(light.radius).powi(2).max(1e-6);
    light.color.linear()
        * light.intensity
        * (beam * direction.dot(normal).max(0.0) / fall_off) as f32
}
