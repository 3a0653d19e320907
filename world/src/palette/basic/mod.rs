//! The blockset that needs no file.

mod tiles;

use std::sync::{Arc, LazyLock};

use self::tiles::{BasicTile, SIZE};
use super::atlas::Atlas;
use super::blockset::{Block, Blockset, MaterialGroup};
use super::material::Hint;
use crate::block::{BlockShape, Side};
use crate::error::Result;

/// These come in every shape.
const BUILDING: [(&str, BasicTile); 5] = [
    ("brick", BasicTile::Brick),
    ("cobble", BasicTile::Cobble),
    ("planks", BasicTile::Planks),
    ("roof", BasicTile::Roof),
    ("stone", BasicTile::Ashlar),
];
const SUFFIXES: [&str; 9] = [
    "",
    "_slab",
    "_pole",
    "_ramp",
    "_ramp_inner",
    "_ramp_outer",
    "_stair",
    "_stair_inner",
    "_stair_outer",
];

impl Blockset {
    /// The name of [`Blockset::basic`].
    pub const BASIC: &str = "basic";

    /// A small set that is drawn by code: five building materials in every shape, ground that blends,
    /// glass, metal and lights. A world links it by itself when one of its blocks is first named.
    pub fn basic() -> Arc<Self> {
        static SET: LazyLock<Arc<Blockset>> =
            LazyLock::new(|| draw().expect("the basic set is valid").into());
        SET.clone()
    }
}

fn draw() -> Result<Blockset> {
    let paint = |tile: u32, at: glam::UVec2| BasicTile::ALL[tile as usize].pixel(at.as_ivec2());
    let mut set =
        Blockset::new(Blockset::BASIC, Atlas::paint(SIZE, BasicTile::ALL.len() as u32, paint)?)?;
    for (name, hint) in [
        ("glass", Hint::Glass { alpha: 0.1, ior: 1.5, attenuation: 0.02 }),
        ("glow", Hint::Emissive { strength: 1.5 }),
        ("metal", Hint::Metal { metalness: 0.8, roughness: 0.45 }),
    ] {
        set.set_group(name, MaterialGroup::new(hint))?;
    }
    for (name, tile) in BUILDING {
        for (&shape, suffix) in BlockShape::ALL.iter().zip(SUFFIXES) {
            set.set_block(&format!("{name}{suffix}"), Block::new(shape, tile as u32))?;
        }
    }
    let cube = |tile: BasicTile| Block::new(BlockShape::Cube, tile as u32);
    let pole = |tile: BasicTile| Block::new(BlockShape::Pole, tile as u32);
    let capped = |mut block: Block, top: BasicTile, bottom: BasicTile| {
        block.tiles[Side::Top as usize] = top as u32;
        block.tiles[Side::Bottom as usize] = bottom as u32;
        block
    };
    let earth = |block| Block { blend: Some("earth".into()), ..block };
    let of = |group: &str, block| Block { group: Some(group.into()), ..block };
    let lit = |light, block| Block { light, ..of("glow", block) };
    for (id, block) in [
        ("grass", earth(capped(cube(BasicTile::Turf), BasicTile::Grass, BasicTile::Soil))),
        ("soil", earth(cube(BasicTile::Soil))),
        ("sand", earth(cube(BasicTile::Sand))),
        ("gravel", earth(cube(BasicTile::Gravel))),
        ("log", capped(cube(BasicTile::Bark), BasicTile::Rings, BasicTile::Rings)),
        ("leaves", cube(BasicTile::Leaves)),
        ("plaster", cube(BasicTile::Plaster)),
        ("window", of("glass", cube(BasicTile::Window))),
        ("window_slab", of("glass", Block::new(BlockShape::Slab, BasicTile::Window as u32))),
        ("copper", of("metal", cube(BasicTile::Copper))),
        ("lantern", lit([15, 13, 10], cube(BasicTile::Lantern))),
        (
            "torch",
            lit([14, 12, 9], capped(pole(BasicTile::Torch), BasicTile::Lantern, BasicTile::Bark)),
        ),
        ("crystal", lit([6, 11, 14], pole(BasicTile::Crystal))),
    ] {
        set.set_block(id, block)?;
    }
    Ok(set)
}
