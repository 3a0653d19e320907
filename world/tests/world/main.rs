//! The world through its public interface.
#![allow(clippy::unwrap_used)]

mod blocks;
mod blueprints;
mod bodies;
mod catalog;
mod claims;
mod cliffs;
mod collision;
mod commands;
mod data;
mod earthworks;
mod exchange;
mod files;
mod frozen;
mod generation;
mod history;
mod instances;
mod json;
mod landscapes;
mod layers;
mod light;
mod megastructure;
mod merging;
mod migration;
mod model;
mod models;
mod objects;
mod palette;
mod peers;
mod picking;
mod pictures;
mod pieces;
mod placing;
mod rival_materials;
mod sites;
mod sky;
mod smooth;
mod streaming;
mod transients;
mod updates;
mod vegetation;
mod walking;
mod wire;

use budwood_octree::{Digest, MaterialId, Region, Shape};
use budwood_world::{Color, Edit, Material, RoleDef, World};
use glam::I64Vec3;

fn id(number: u16) -> MaterialId {
    MaterialId::new(number).unwrap()
}

fn cube(min: i64, max: i64) -> Region {
    Region::new([min; 3], [max; 3]).unwrap()
}

fn color(red: u8) -> Material {
    Material::new(Color::from_srgb([red, 1, 2]))
}

/// `role.1`, `role.2` and so on, each of the colour with its number.
fn roles(count: u8) -> Vec<RoleDef> {
    (1..=count).map(|role| RoleDef::new(format!("role.{role}"), "", color(role))).collect()
}

/// In the order of dense arrays.
fn places(region: Region) -> impl Iterator<Item = I64Vec3> {
    let min = region.min();
    let size = region.size();
    let offset = move |index| I64Vec3::new(index / size.z / size.y, index / size.z, index) % size;
    (0..size.element_product()).map(move |index| min + offset(index))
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
