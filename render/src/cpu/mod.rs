//! The CPU ray caster: sun, lamps, shadow, sky and haze, with no driver needed.

mod light;

use std::sync::Arc;

use budwood_octree::backend::FACE_REACH;
use budwood_octree::backend::check_interrupt;
use budwood_octree::{Hit, Point, Ray, Reader, Region};
use glam::{DMat3, DVec2, DVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::lamps::{LampFinder, Lamps};
use crate::relief::tinted;
use crate::sampling::{jitter, lens_offset, smooth_fineness};
use crate::sky::{Sky, openness};
use crate::stand_in::{slope, slopes_stand_ins};
use budwood_world::BlockLight;
use budwood_world::Result;
use budwood_world::Scene;
use budwood_world::Transform;
use budwood_world::backend::{
    Bvh, Materials, PaletteExt, RayGoal, bvh, cast_all_among_blocks, cast_among_blocks,
    exit_distance, glow, pixel_footprint, texel,
};
use budwood_world::render::Camera;
use budwood_world::render::Pick;
use budwood_world::render::Picture;
use budwood_world::render::{Background, Lod, Options, Projection};
use budwood_world::{Color, Detail, Hint, Light, Material};

/// Even without level of detail, a node is not entered if it is smaller than this share of its
/// distance. That is voxel for voxel to 2^22, and beyond it floats could not aim at a voxel.
const FINEST_SPREAD: f64 = 1.0 / (1 << 22) as f64;

/// A shadow ray starts this far above smooth ground, to clear the triangles that its normals smooth
/// over.
const SMOOTH_LIFT: f64 = 0.1;

/// The side of a square of pixels whose rays are cast together.
const TILE: usize = 8;
/// Each thread draws about this many samples between two chances to be interrupted.
const PIXEL_SAMPLES_PER_THREAD: usize = 1 << 17;

/// Draws a picture on the CPU, on `rayon`'s current pool.
///
/// Its rays hit what the Vulkan renderer's do, but it has no bounced light, reflections,
/// textures, bloom or clouds, and heeds neither [`Options::quality`] nor [`Options::debug`]. Samples smooth its edges.
pub fn draw(scene: &Scene, camera: &Camera, options: &Options) -> Result<Picture> {
    options.validate()?;
    Light::validate_all(&scene.lights)?;
    let reader = scene.voxels.reader();
    let instances = bvh(&scene.figures);
    let is_smooth = reader.root().summary()?.has_crossings() || instances.is_smooth();
    let (bulge, fineness) =
        if is_smooth { (FACE_REACH, smooth_fineness(options)) } else { (0, 1.0) };
    let (width, spread) = pixel_footprint(camera, options.size);
    let (cone_width, cone_spread) = match options.lod {
        Lod::Auto => (width / fineness, spread / fineness),
        _ => (0.0, FINEST_SPREAD),
    };
    let mut block_light = BlockLight::new();
    block_light.update(
        &scene.voxels,
        &scene.palette,
        BlockLight::range_around(camera.eye().voxel()),
    )?;
    let tracer = CpuRenderer {
        block_light,
        lamps: LampFinder::default().update(scene, camera.eye().voxel())?,
        openness: openness(&reader, camera.eye())?,
        reader,
        instances,
        bounds: scene
            .voxels
            .bounds()?
            .map(|it| Region::clamped(it.min() - bulge, it.max() + bulge)),
        cone_width,
        cone_spread,
        slopes_stand_ins: slopes_stand_ins(scene, options)?,
        scene,
        camera,
        options,
        sky: Sky::of(options),
    };
    let width = options.size.x as usize;
    let height = options.size.y as usize;
    let mut rgba = vec![[0; 4]; width * height];
    let mut depth = vec![0.0; width * height];
    let draw_tile = |&[left, top]: &[usize; 2]| {
        let rows = (top..height.min(top + TILE)).map(|y| y * width + left);
        let pixels = Vec::from_iter(rows.flat_map(|first| first..first + TILE.min(width - left)));
        let center = |at: &usize| DVec2::new((at % width) as f64, (at / width) as f64) + 0.5;
        let traced = tracer.tile(&Vec::from_iter(pixels.iter().map(center)))?;
        let colored = traced.into_iter().map(|(sum, distance)| (tracer.color(sum), distance));
        Ok(Vec::from_iter(pixels.into_iter().zip(colored)))
    };
    let row = |top| (0..width).step_by(TILE).map(move |left| [left, top]);
    let tiles = Vec::from_iter((0..height).step_by(TILE).flat_map(row));
    let share = (PIXEL_SAMPLES_PER_THREAD / (TILE * TILE * options.samples as usize)).max(1);
    for batch in tiles.chunks(share * rayon::current_num_threads()) {
        check_interrupt()?;
        let drawn = batch.par_iter().map(draw_tile).collect::<Result<Vec<_>>>()?;
        for (pixel, (color, distance)) in drawn.into_iter().flatten() {
            rgba[pixel] = color;
            depth[pixel] = distance;
        }
    }
    Ok(Picture::new(options.size, rgba.into_flattened(), depth))
}

struct CpuRenderer<'a> {
    reader: Reader,
    instances: &'a Bvh,
    block_light: BlockLight,
    lamps: Arc<Lamps>,
    /// The [`openness`] of the eye.
    openness: f32,
    bounds: Option<Region>,
    /// The width of a pixel's ray cone at the eye, in voxels.
    cone_width: f64,
    /// What that width gains with each voxel of distance.
    cone_spread: f64,
    slopes_stand_ins: bool,
    scene: &'a Scene,
    camera: &'a Camera,
    options: &'a Options,
    sky: Sky,
}

/// A point that is being lit.
struct LitPoint {
    /// Where its rays start, just off the surface.
    origin: Point,
    normal: DVec3,
    /// The width of the ray that found it. Its own rays see no finer detail.
    footprint: f64,
    sample: u32,
}

impl CpuRenderer<'_> {
    /// The sum of each pixel's samples, and the depth at its centre.
    fn tile(&self, centers: &[DVec2]) -> Result<Vec<(Vec4, f32)>> {
        let mut pixels = self.samples(centers, 0)?;
        for sample in 1..self.options.samples {
            let more = self.samples(centers, sample)?;
            pixels.iter_mut().zip(more).for_each(|(sum, more)| sum.0 += more.0);
        }
        Ok(pixels)
    }

    fn color(&self, sum: Vec4) -> [u8; 4] {
        if sum.w == 0.0 {
            return [0; 4];
        }
        let [red, green, blue] = self.display(sum.truncate() / sum.w);
        [red, green, blue, (255.0 * sum.w / self.options.samples as f32).round() as u8]
    }

    /// The ray of one of a pixel's samples.
    fn ray(&self, center: DVec2, sample: u32) -> Result<Ray> {
        let camera = self.camera;
        let mut ray = camera.ray(center + jitter(sample), self.options.size);
        let is_perspective = matches!(camera.projection(), Projection::Perspective { .. });
        if let Some(lens) = self.options.lens.filter(|_| is_perspective) {
            let offset = lens_offset(lens, sample);
            let shift = camera.right() * offset.x - camera.up() * offset.y;
            let sharp = ray.direction() * (lens.focus / ray.direction().dot(camera.forward()));
            ray = Ray::new(ray.origin() + shift, sharp - shift)?;
        }
        let range = self.options.view_distance.unwrap_or(f64::INFINITY);
        Ok(ray.with_footprint(self.cone_width, self.cone_spread).within(range))
    }

    fn samples(&self, centers: &[DVec2], sample: u32) -> Result<Vec<(Vec4, f32)>> {
        let rays = centers.iter().map(|&it| self.ray(it, sample)).collect::<Result<Vec<_>>>()?;
        let clipped: Vec<_> =
            rays.iter().map(|ray| self.clip(ray).unwrap_or(ray.within(-1.0))).collect();
        let palette = &self.scene.palette;
        let hits = cast_all_among_blocks(&self.reader, Materials::of_world(palette), &clipped)?;
        let mut picks: Vec<_> = hits.into_iter().map(|hit| hit.map(Pick::from)).collect();
        self.instances.cast_all(palette, &rays, &mut picks)?;
        rays.into_iter()
            .zip(picks)
            .map(|(ray, surface)| self.sample(ray, surface, sample))
            .collect()
    }

    /// The light along a ray that first meets `surface`, multiplied by its alpha; and its depth.
    fn sample(&self, ray: Ray, mut surface: Option<Pick>, sample: u32) -> Result<(Vec4, f32)> {
        let sky = self.sky.air(ray.direction());
        if surface.is_some_and(|Pick { hit, .. }| hit.distance == 0.0 && !hit.voxel.is_ground()) {
            // From inside water or glass, the first surface is the ground.
            surface = self.cast(&ray, RayGoal::FirstGround)?;
        }
        let Some(pick @ Pick { hit, .. }) = surface else {
            let is_transparent = self.options.background == Background::Transparent;
            return Ok((if is_transparent { Vec4::ZERO } else { sky.extend(1.0) }, f32::INFINITY));
        };
        let (mut light, sky_share) = self.shade(&ray, &pick, sample)?;
        if let Some(Hint::Glass { alpha, attenuation, .. } | Hint::Water { alpha, attenuation }) =
            self.material(&hit).hint()
        {
            let (behind, thickness) = match self.cast(&ray, RayGoal::FirstGround)? {
                Some(ground) => (
                    self.shade(&ray, &ground, sample)?.0,
                    (ground.hit.distance - hit.distance) as f32,
                ),
                None => (sky, 1.0),
            };
            let alpha = alpha.max(self.texel(&ray, &pick).map_or(0.0, |texel| texel.w));
            light = light.lerp(behind, (1.0 - alpha) * (-attenuation * thickness).exp());
        }
        let haze = self.sky.haze(hit.distance as f32 / self.options.haze);
        // Haze is lit by the sky, and so is dark in a cave.
        let air = if self.sky.is_interior { sky } else { sky * self.openness.max(sky_share) };
        Ok((light.lerp(air, haze).extend(1.0), hit.distance as f32))
    }

    fn cast(&self, ray: &Ray, goal: RayGoal) -> Result<Option<Pick>> {
        let ground = match self.clip(ray) {
            Some(ray) => cast_among_blocks(
                &self.reader,
                Materials::of_world(&self.scene.palette),
                &ray,
                goal,
            )?,
            None => None,
        };
        self.instances.cast(&self.scene.palette, ray, goal, ground.map(Pick::from))
    }

    /// A ray is not traced beyond the voxels' box, since it could skim a huge face for ever.
    fn clip(&self, ray: &Ray) -> Option<Ray> {
        let exit = exit_distance(ray, self.bounds?)?;
        Some(ray.within(ray.range().min(exit)))
    }

    /// Takes a step in the cells of what was hit to a step in the world.
    fn grid_of(&self, pick: &Pick) -> DMat3 {
        let figure = pick.instance.and_then(|id| self.scene.figures.get(id));
        figure.map_or(DMat3::IDENTITY, |figure| figure.transform.matrix())
    }

    /// Where the level of detail changes, a flat face has a step whose side would show as a seam.
    /// So the last stretch before a coarse hit is traced again, at one level throughout.
    fn without_seam(&self, ray: &Ray, pick: &Pick) -> Result<Pick> {
        let Hit { distance, voxel, .. } = pick.hit;
        let footprint = ray.footprint(distance);
        let start = distance - 16.0 * footprint;
        if footprint < 2.0 * self.grid_of(pick).x_axis.length() || start <= 0.0 {
            return Ok(*pick);
        }
        let stretch = Ray::new(ray.at(start), ray.direction())?.with_footprint(footprint, 0.0);
        let goal = if voxel.is_ground() { RayGoal::FirstGround } else { RayGoal::FirstVisible };
        let again = self.cast(&stretch.within(distance - start), goal)?;
        Ok(again.filter(|again| again.hit.distance > 0.0).map_or(*pick, |mut again| {
            again.hit.distance += start;
            again.hit.voxel = voxel;
            again
        }))
    }

    /// The light from a surface, and the share of the sky's light that gets there.
    fn shade(&self, ray: &Ray, pick: &Pick, sample: u32) -> Result<(Vec3, f32)> {
        let pick = &self.without_seam(ray, pick)?;
        let material = self.material(&pick.hit);
        let (mut normal, lift) = self.normal_and_lift(ray, pick)?;
        let on_surface = ray.at(pick.hit.distance);
        let origin = on_surface + normal * lift;
        let block_light = self.block_light.sample(on_surface + normal / 2.0);
        let mut albedo = self.texel(ray, pick).map_or(material.color().linear(), Vec4::truncate);
        if let Some(relief) =
            self.options.relief.filter(|_| material.detail() != Some(Detail::Flat))
        {
            let height = (on_surface - Point::from([0, relief.low, 0])).y;
            (albedo, normal) = tinted(relief, height, normal);
        }
        let footprint = ray.footprint(pick.hit.distance);
        let (light, sky_share) = self.light_on(&LitPoint { origin, normal, footprint, sample })?;
        Ok((albedo * (light + block_light + glow(&material, self.options.time)), sky_share))
    }

    /// The colour and alpha of a block's tile where a ray met it, unless that is too far off to see.
    fn texel(&self, ray: &Ray, pick: &Pick) -> Option<Vec4> {
        let look = self.scene.palette.look(pick.hit.voxel.material()?)?;
        let mut point = ray.at(pick.hit.distance);
        if let Some(id) = pick.instance {
            let figure = self.scene.figures.get(id)?;
            let inside = self.grid_of(pick).inverse() * (point - figure.transform.position);
            point = Point::new(figure.model.anchor(), inside + Transform::FOOT);
        }
        texel(look, &pick.hit, point).filter(|_| ray.footprint(pick.hit.distance) < 0.5)
    }

    /// The normal that a surface is lit by, and how far along it a shadow ray starts.
    fn normal_and_lift(&self, ray: &Ray, pick: &Pick) -> Result<(DVec3, f64)> {
        let hit = &pick.hit;
        let grid = self.grid_of(pick);
        let footprint = ray.footprint(hit.distance);
        let cell = grid.x_axis.length();
        if self.slopes_stand_ins && pick.instance.is_none() {
            let (width, spread) = pixel_footprint(self.camera, self.options.size);
            if let Some((slope, cube)) = slope(&self.reader, hit, width + spread * hit.distance)? {
                // A staircase of cubes is as thick as one of them is along its slope.
                return Ok((slope, (cube * slope.abs().element_sum()).max(2.0 * footprint)));
            }
        }
        let is_block = hit.normal.abs_diff_eq(grid * hit.face.as_dvec3() / cell, 1e-9);
        let least = if is_block { 1e-3 } else { SMOOTH_LIFT };
        Ok((hit.normal, if footprint > cell { 2.0 * footprint } else { least * cell }))
    }

    /// A material that the palette lacks shows as magenta.
    fn material(&self, hit: &Hit) -> Material {
        let material = hit.voxel.material().and_then(|id| self.scene.palette.get(id));
        material.copied().unwrap_or_else(|| Material::new(Color::from_linear([1.0, 0.0, 1.0])))
    }

    /// Leaves all but the brightest light as it is, so that colours stay true to the palette.
    fn display(&self, light: Vec3) -> [u8; 3] {
        const KNEE: f32 = 0.75;
        let roll_off = |value: f32| {
            if value < KNEE {
                value
            } else {
                1.0 - (1.0 - KNEE).powi(2) / (value + 1.0 - 2.0 * KNEE)
            }
        };
        Color::from_linear((light * self.options.exposure.exp2()).map(roll_off)).to_srgb()
    }
}
