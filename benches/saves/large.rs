//! A world of more than 4 GiB of distinct nodes: written, opened, read, edited and rendered.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use budwood_benches::{heap, mix};
use budwood_octree::{MaterialId, Point, Region};
use budwood_vk::Renderer;
use budwood_world::render::{Camera, Options};
use budwood_world::{
    Chunk, Color, Generator, Material, Recipe, Role, RoleDef, Scene, Shard, World,
};
use glam::I64Vec3;

use crate::{judge, mebibytes, note};

const SIZE: I64Vec3 = I64Vec3::new(9216, 64, 9216);
const HEAP_MIB: f64 = 512.0;
const READS: u32 = 1_000_000;

/// Eight materials at random, so that no two bricks are alike.
struct Noise;

impl Noise {
    fn role(at: I64Vec3) -> u16 {
        1 + (mix(mix((at.x * SIZE.y + at.y) as u32) ^ at.z as u32) >> 29) as u16
    }
}

impl Generator for Noise {
    fn recipe(&self) -> Recipe {
        Recipe::new("noise", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        let color = |role: u8| Color::from_srgb([30 * role, 120, 210 - 30 * role]);
        (0..8).map(|role| RoleDef::new(role.to_string(), "", Material::new(color(role)))).collect()
    }

    fn fill(&self, chunk: &mut Chunk) -> budwood_world::Result<()> {
        let corner = chunk.region().min();
        chunk.fill_with(|offset| Role(Self::role(corner + offset.as_i64vec3())));
        Ok(())
    }
}

pub fn run(folder: &Path) -> Result<()> {
    let path = folder.join("large.bud");
    stage("written and closed", || write(&path))?;
    let bytes = path.metadata()?.len();
    ensure!(bytes >= 4 << 30, "the file has only {bytes} bytes");
    note("large world: file, MiB", mebibytes(bytes));

    let start = Instant::now();
    World::open_read_only(&path)?.get(SIZE / 2)?;
    judge("large world: first open, to the first voxel, ms", milliseconds(start), 5.0);

    stage("a million random reads", || read(&path))?;
    stage("edited, saved and undone", || edit(&path))?;
    stage("rendered by Vulkan", || render(&path))
}

fn stage(name: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let start = Instant::now();
    heap::take_peak();
    heap::retained(work)?;
    note(format_args!("large world: {name}, s"), start.elapsed().as_secs_f64());
    judge("    peak heap, MiB", mebibytes(heap::take_peak()), HEAP_MIB);
    Ok(())
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

fn place(number: u32) -> I64Vec3 {
    I64Vec3::from_array([0, 1, 2].map(|axis| i64::from(mix(3 * number + axis)))) % SIZE
}

fn write(path: &Path) -> Result<()> {
    let mut world = World::generated(Noise)?;
    world.save_as(path)?;
    world.bake(Region::new([0; 3], SIZE)?, Shard::ALL)?;
    Ok(world.close()?)
}

fn read(path: &Path) -> Result<()> {
    let mut reader = World::open_read_only(path)?.stored().reader();
    for at in (0..READS).map(place) {
        let found = reader.get(at)?.material().map(MaterialId::get);
        ensure!(found == Some(15 + Noise::role(at)), "the voxel at {at} is wrong");
    }
    Ok(())
}

/// The history grows to its limit on the way, so that the last saves are those of a long one.
fn edit(path: &Path) -> Result<()> {
    let mut world = World::open(path)?;
    let mut most = 0;
    for number in 0..12_000 {
        let mut edit = world.edit()?;
        edit.set(place(number), MaterialId::AIR)?;
        edit.finish()?;
        if number >= 11_700 {
            let before = path.metadata()?.len();
            world.save()?;
            most = most.max(if number == 11_700 { 0 } else { path.metadata()?.len() - before });
        }
    }
    judge("large world: the most that a one-voxel save appends, KiB", most as f64 / 1024.0, 32.0);
    world.close()?;

    let mut world = World::open(path)?;
    let start = Instant::now();
    for _ in 0..1000 {
        world.undo()?;
    }
    note("large world: undoing one voxel after reopening, ms", milliseconds(start) / 1000.0);
    ensure!(world.get(place(11_999))? != MaterialId::AIR, "the edit was not undone");
    Ok(())
}

fn render(path: &Path) -> Result<()> {
    let world = World::open_read_only(path)?;
    let camera = Camera::new(Point::center_of(SIZE / 2 + I64Vec3::Y * 80), [1.0, -0.3, 0.6])?;
    let picture = Renderer::new()?.draw(
        &Scene::new(world.stored(), world.palette().clone()),
        &camera,
        &Options::default(),
    )?;
    let hits = picture.depth().iter().filter(|depth| depth.is_finite()).count();
    ensure!(2 * hits > picture.depth().len(), "only {hits} pixels show the ground");
    Ok(())
}
