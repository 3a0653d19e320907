//! The world through its public interface.
#![allow(clippy::unwrap_used)]

mod commands;
mod exchange;
mod files;
mod generation;
mod history;
mod landscape;
mod palette;
mod peers;
mod pictures;
mod smooth;

use budwood_octree::{Digest, MaterialId, Region, Shape};
use budwood_world::{Color, Edit, Material, World};

fn id(number: u16) -> MaterialId {
    MaterialId::new(number).unwrap()
}

fn cube(min: i64, max: i64) -> Region {
    Region::new([min; 3], [max; 3]).unwrap()
}

fn color(red: u8) -> Material {
    Material::new(Color::from_srgb([red, 1, 2]))
}

fn digest(world: &World) -> Digest {
    world.stored().digest().unwrap()
}

/// Makes one edit, and tells whether it changed anything.
fn change(
    world: &mut World,
    change: impl FnOnce(&mut Edit<'_>) -> budwood_world::Result<()>,
) -> bool {
    let mut edit = world.edit().unwrap();
    change(&mut edit).unwrap();
    edit.finish().unwrap()
}

fn fill(world: &mut World, region: Region, material: u16) -> bool {
    change(world, |edit| edit.fill(&Shape::cuboid(region), id(material)))
}

fn at(world: &mut World, position: [i64; 3]) -> u16 {
    world.get(position).unwrap().get()
}
