//! The plain renderer: sun, shadow, sky and haze, with no driver needed.

use budwood_octree::casting::REACH;
use budwood_octree::{Hit, Point, Ray, Reader, Region, Snapshot};
use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;

use super::camera::Camera;
use super::options::{Background, Lod, Options};
use super::picture::Picture;
use crate::error::Result;
use crate::palette::{Color, Hint, Material, Palette};

const SUN: Vec3 = Vec3::new(1.0, 0.93, 0.8);
const ZENITH: Vec3 = Vec3::new(0.16, 0.36, 0.8);
const HORIZON: Vec3 = Vec3::new(0.62, 0.73, 0.86);
/// The light from all around, on a face that looks down and on one that looks up.
const AMBIENT: [Vec3; 2] = [Vec3::new(0.22, 0.21, 0.2), Vec3::new(0.32, 0.39, 0.5)];

/// Even without level of detail, a node is not entered if it is smaller than this share of its
/// distance. That is voxel for voxel to 2^22, and beyond it floats could not aim at a voxel.
const FINEST_SPREAD: f64 = 1.0 / (1 << 22) as f64;

/// A shadow ray starts this far above smooth ground, to clear the triangles that its normals smooth
/// over.
const SMOOTH_LIFT: f64 = 0.1;

/// Draws a picture on the CPU, on `rayon`'s current pool.
///
/// Its rays hit what the Vulkan renderer's do, but it has no ambient occlusion or reflections.
pub fn draw(
    snapshot: &Snapshot,
    palette: &Palette,
    camera: &Camera,
    options: &Options,
) -> Result<Picture> {
    options.validate()?;
    let reader = snapshot.reader();
    let is_smooth = reader.root().summary()?.has_crossings();
    let (bulge, fineness) = if is_smooth { (REACH, options.smooth_fineness()) } else { (0, 1.0) };
    let (width, spread) = camera.pixel_footprint(options.size);
    let footprint = match options.lod {
        Lod::Auto => (width / fineness, spread / fineness),
        Lod::Off => (0.0, FINEST_SPREAD),
    };
    let scene = Scene {
        reader,
        bounds: snapshot.bounds()?.map(|it| Region::clamped(it.min() - bulge, it.max() + bulge)),
        footprint,
        palette,
        camera,
        options,
        sun: options.sun.normalize(),
    };
    let (width, height) = (options.size.x as usize, options.size.y as usize);
    let (mut rgba, mut depth) = (vec![[0; 4]; width * height], vec![0.0; width * height]);
    rgba.par_chunks_mut(width).zip(depth.par_chunks_mut(width)).enumerate().try_for_each(
        |(y, (rgba, depth))| -> Result<()> {
            for (x, (rgba, depth)) in rgba.iter_mut().zip(depth).enumerate() {
                (*rgba, *depth) = scene.pixel(DVec2::new(x as f64, y as f64) + 0.5)?;
            }
            Ok(())
        },
    )?;
    Ok(Picture::new(options.size, rgba.into_flattened(), depth))
}

struct Scene<'a> {
    reader: Reader,
    bounds: Option<Region>,
    /// The width of a pixel's ray at the eye, and its gain with each voxel of distance.
    footprint: (f64, f64),
    palette: &'a Palette,
    camera: &'a Camera,
    options: &'a Options,
    sun: DVec3,
}

impl Scene<'_> {
    fn pixel(&self, position: DVec2) -> Result<([u8; 4], f32)> {
        let (width, spread) = self.footprint;
        let ray = self.camera.ray(position, self.options.size).with_footprint(width, spread);
        let ray = ray.within(self.options.view_distance.unwrap_or(f64::INFINITY));
        let sky = sky(ray.direction());

        let mut surface = self.cast(&ray, true)?;
        if surface.is_some_and(|hit| hit.distance == 0.0 && !hit.voxel.is_ground()) {
            // From inside water or glass, the first surface is the ground.
            surface = self.cast(&ray, false)?;
        }
        let Some(hit) = surface else {
            let is_transparent = self.options.background == Background::Transparent;
            return Ok((if is_transparent { [0; 4] } else { self.display(sky) }, f32::INFINITY));
        };
        let mut light = self.shade(&ray, &hit)?;
        if let Some(Hint::Glass { alpha, attenuation, .. } | Hint::Water { alpha, attenuation }) =
            self.material(&hit).hint()
        {
            let (behind, thickness) = match self.cast(&ray, false)? {
                Some(ground) => {
                    (self.shade(&ray, &ground)?, (ground.distance - hit.distance) as f32)
                }
                None => (sky, 1.0),
            };
            light = light.lerp(behind, (1.0 - alpha) * (-attenuation * thickness).exp());
        }
        let haze = (hit.distance as f32 / self.options.haze).min(1.0).powi(2);
        Ok((self.display(light.lerp(sky, haze)), hit.distance as f32))
    }

    /// A ray that misses the content's box is not traced, since it could skim a huge face for ever.
    fn cast(&self, ray: &Ray, open_stops: bool) -> Result<Option<Hit>> {
        let Some(exit) = self.bounds.and_then(|bounds| exit_distance(ray, bounds)) else {
            return Ok(None);
        };
        Ok(self.reader.cast_with(&ray.within(ray.range().min(exit)), |_| open_stops)?)
    }

    /// Where the level of detail changes, a flat face has a step whose side would show as a seam.
    /// So the last stretch before a coarse hit is traced again, at one level throughout.
    fn without_seam(&self, ray: &Ray, hit: &Hit) -> Result<Hit> {
        let footprint = ray.footprint(hit.distance);
        let start = hit.distance - 16.0 * footprint;
        if footprint < 2.0 || start <= 0.0 {
            return Ok(*hit);
        }
        let stretch = Ray::new(ray.at(start), ray.direction())?.with_footprint(footprint, 0.0);
        let again = self
            .reader
            .cast_with(&stretch.within(hit.distance - start), |_| !hit.voxel.is_ground())?;
        let again = again.filter(|again| again.distance > 0.0);
        Ok(again.map_or(*hit, |again| {
            Hit::new(start + again.distance, again.position, hit.voxel, again.face)
                .with_normal(again.normal)
        }))
    }

    fn shade(&self, ray: &Ray, hit: &Hit) -> Result<Vec3> {
        let hit = &self.without_seam(ray, hit)?;
        let (material, normal) = (self.material(hit), hit.normal);
        let mut light = AMBIENT[0].lerp(AMBIENT[1], 0.5 + 0.5 * normal.y as f32);
        let facing = normal.dot(self.sun);
        if facing > 0.0
            && self.sun.y > 0.0
            && self.cast(&self.shadow_ray(ray, hit)?, false)?.is_none()
        {
            light += SUN * facing as f32;
        }
        if let Some(Hint::Emissive { strength }) = material.hint() {
            light += strength;
        }
        Ok(material.color().linear() * light)
    }

    /// It sees no finer detail than the ray that found the surface, and starts just off it.
    fn shadow_ray(&self, ray: &Ray, hit: &Hit) -> Result<Ray> {
        let footprint = ray.footprint(hit.distance);
        let least = if hit.normal == hit.face.as_dvec3() { 1e-3 } else { SMOOTH_LIFT };
        let lift = if footprint > 1.0 { 2.0 * footprint } else { least };
        let origin = ray.at(hit.distance) + hit.normal * lift;
        Ok(Ray::new(origin, self.sun)?.with_footprint(footprint, FINEST_SPREAD))
    }

    /// A material that the palette lacks shows as magenta.
    fn material(&self, hit: &Hit) -> Material {
        let material = hit.voxel.material().and_then(|id| self.palette.get(id));
        material.copied().unwrap_or_else(|| Material::new(Color::from_linear([1.0, 0.0, 1.0])))
    }

    /// Leaves all but the brightest light as it is, so that colours stay true to the palette.
    fn display(&self, light: Vec3) -> [u8; 4] {
        const KNEE: f32 = 0.75;
        let roll_off = |value: f32| {
            if value < KNEE {
                value
            } else {
                1.0 - (1.0 - KNEE).powi(2) / (value + 1.0 - 2.0 * KNEE)
            }
        };
        let [red, green, blue] =
            Color::from_linear((light * self.options.exposure.exp2()).map(roll_off)).to_srgb();
        [red, green, blue, u8::MAX]
    }
}

fn sky(direction: DVec3) -> Vec3 {
    ZENITH.lerp(HORIZON, (1.0 - direction.y.max(0.0) as f32).powi(4))
}

/// Where the ray leaves the box, with a margin for rounding, or `None` if it never enters.
fn exit_distance(ray: &Ray, bounds: Region) -> Option<f64> {
    let (low, high) =
        (Point::from(bounds.min()) - ray.origin(), Point::from(bounds.max()) - ray.origin());
    let (mut entry, mut exit) = (0f64, f64::INFINITY);
    for axis in 0..3 {
        let speed = ray.direction()[axis];
        if speed != 0.0 {
            let (a, b) = (low[axis] / speed, high[axis] / speed);
            (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
        } else if low[axis] > 0.0 || high[axis] <= 0.0 {
            return None;
        }
    }
    let exit = exit * (1.0 + 1e-12);
    (entry <= exit).then_some(exit)
}
