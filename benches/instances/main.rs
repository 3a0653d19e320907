//! A forest of 10,000 trees drawn as instances, against the same forest stamped.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use budwood_benches::table::{self, judge, note};
use budwood_generators::Species;
use budwood_octree::{MaterialId, Region, Shape};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{self, Camera, Options, Picture};
use budwood_world::{Orientation, Placing, Scatter, Scene, World};
use glam::{DVec3, I64Vec3};

/// The forest has 100 x 100 trees, this far apart.
const SPACING: i64 = 24;
const SIDE: i64 = 100 * SPACING;
const VARIANTS: u32 = 24;
const ROUNDS: usize = 5;
/// Each camera's name, eye and target. The first two have every tree in view.
const CAMERAS: [(&str, [i64; 3], [i64; 3]); 3] = [
    ("from the air", [SIDE / 2, 1500, -500], [SIDE / 2, 0, 900]),
    ("over the tops", [-20, 110, -20], [300, 0, 300]),
    ("among the trunks", [SIDE / 4, 6, SIDE / 4], [SIDE, 20, SIDE / 2]),
];

fn main() -> Result<()> {
    table::run(&[("forest", forest)])
}

fn forest(_: &Path) -> Result<()> {
    let stamped = plant(Placing::Stamp)?;
    let mut instanced = plant(Placing::Instance)?;
    let scenes = [stamped.scene(), instanced.scene()];
    let options = Options::default();
    ensure!(scenes[1].figures.iter().len() == 10_000, "the forest has the wrong number of trees");
    let mut renderers = [Renderer::new()?, Renderer::new()?];
    let mut counter = Renderer::with_options(RendererOptions::default().with_count_work(true))?;
    eprintln!("instances: on {}", counter.device_name());

    for (name, eye, target) in CAMERAS {
        let camera = Camera::look_at(eye, target)?;
        let on_device = |side: usize| Ok(renderers[side].draw(&scenes[side], &camera, &options)?);
        compare(&format!("{name}, Vulkan"), on_device)?;
        compare(&format!("{name}, CPU"), |side| {
            Ok(budwood_render::draw(&scenes[side], &camera, &options)?)
        })?;
        for (form, scene) in ["stamped", "instances"].into_iter().zip(&scenes) {
            counter.draw(scene, &camera, &options)?;
            let work = counter.stats();
            note(format!("{name}: loads a pixel, {form}"), work.loads as f64 / work.rays as f64);
        }
    }
    for (form, renderer) in ["stamped", "instances"].into_iter().zip(&renderers) {
        let stats = renderer.stats();
        note(
            format!("MiB on the device, {form}"),
            (stats.gpu_bytes + stats.figure_bytes) as f64 / f64::from(1 << 20),
        );
    }
    move_all(&mut instanced, &mut renderers[1])
}

/// Times whole frames of the stamped forest, side 0, and of the instances, turn about.
fn compare(name: &str, mut draw: impl FnMut(usize) -> Result<Picture>) -> Result<()> {
    // The first frames upload and compile.
    let stamped = draw(0)?;
    let instanced = draw(1)?;
    let is_alike = |(a, b): &(&f32, &f32)| a == b || (*a - *b).abs() < 0.02 * a.min(**b);
    let alike = stamped.depth().iter().zip(instanced.depth()).filter(is_alike).count();
    ensure!(alike * 100 >= 97 * stamped.depth().len(), "{name}: the two forests differ");

    let mut best = [f64::INFINITY; 2];
    for side in (0..2 * ROUNDS).map(|turn| turn % 2) {
        let start = Instant::now();
        draw(side)?;
        best[side] = best[side].min(start.elapsed().as_secs_f64());
    }
    note(format!("{name}: ms stamped"), best[0] * 1e3);
    judge(format!("{name}: instances over stamped"), best[1] / best[0], 3.0);
    Ok(())
}

/// What it costs the host to move every tree, with a picture too small to count.
fn move_all(world: &mut World, renderer: &mut Renderer) -> Result<()> {
    let camera = Camera::look_at(CAMERAS[0].1, CAMERAS[0].2)?;
    let mut options = Options::default();
    options.size = [8, 8].into();
    options.lod = render::Lod::Off;
    let mut best = f64::INFINITY;
    let mut uploaded = 0;
    renderer.draw(&world.scene(), &camera, &options)?;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let Scene { figures, .. } = world.scene();
        for (id, figure) in figures.iter() {
            let mut transform = figure.transform;
            transform.position = transform.position + DVec3::X * 0.3;
            world.move_instance(id, transform)?;
        }
        renderer.draw(&world.scene(), &camera, &options)?;
        best = best.min(start.elapsed().as_secs_f64());
        uploaded += renderer.stats().uploaded_bytes;
    }
    note("ms to move all 10,000 and list them again", best * 1e3);
    judge("bytes of nodes that moving them uploads", uploaded as f64, 0.0);
    Ok(())
}

/// Broadleaf trees and conifers from 28 to 51 voxels tall, on a level floor.
fn plant(placing: Placing) -> Result<World> {
    let mut sites = vec![Vec::new(); VARIANTS as usize];
    for mut site in Scatter::new(SPACING, 1)?.candidates([0; 2], [SIDE; 2]) {
        let at = site.position;
        let turn = Orientation::ALL[site.random.below(8)];
        sites[site.random.below(VARIANTS as usize)].push((I64Vec3::new(at.x, 0, at.y), turn));
    }
    let mut world = World::new();
    let mut edit = world.edit()?;
    let floor = Region::new([-64, -4, -64], [SIDE + 64, 0, SIDE + 64])?;
    edit.fill(&Shape::cuboid(floor), MaterialId::new(3)?)?;
    for (variant, sites) in (0..).zip(&sites) {
        let species = if variant % 2 == 0 { Species::Broadleaf } else { Species::Conifer };
        edit.place(&species.grow(variant.into(), 28 + variant)?, sites, placing)?;
    }
    edit.finish()?;
    Ok(world)
}
