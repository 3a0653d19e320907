//! A made-up Minecraft world, with the layers, pockets and ores that make a real one share badly.
//!
//! No two of its chunks are alike. Copies of a real region would be stored only once.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use budwood_benches::height;
use budwood_world::Random;
use fastnbt::{LongArray, Value, nbt};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use glam::{I64Vec3, IVec3};
use rayon::prelude::*;

const SECTOR_BYTES: usize = 4096;
const BOTTOM: i64 = -64;
const HEIGHT: i64 = 384;
const SEA_LEVEL: i64 = 63;
const NAMES: [&str; 16] = [
    "air",
    "water",
    "grass_block",
    "dirt",
    "stone",
    "deepslate",
    "cave_air",
    "granite",
    "diorite",
    "andesite",
    "gravel",
    "tuff",
    "coal_ore",
    "iron_ore",
    "copper_ore",
    "gold_ore",
];
/// The numbers of the names that pockets have, how many pockets of each a chunk has, and their radius.
const POCKETS: [(std::ops::Range<u8>, u32, f64); 3] =
    [(6..7, 5, 4.5), (7..12, 3, 3.0), (12..16, 12, 1.3)];

/// Writes `side` x `side` full regions. Gives their bytes, and their blocks that are not air.
pub fn write_world(folder: &Path, side: i64) -> Result<[u64; 2]> {
    fs::create_dir_all(folder)?;
    let mut totals = [0; 2];
    for (x, z) in (0..side * side).map(|nth| (nth % side - side / 2, nth / side - side / 2)) {
        let chunks =
            (0..1024).into_par_iter().map(|slot| chunk(32 * x + slot % 32, 32 * z + slot / 32));
        let mut bytes = vec![0; 2 * SECTOR_BYTES];
        for (slot, (zipped, blocks)) in chunks.collect::<Result<Vec<_>>>()?.into_iter().enumerate()
        {
            let entry =
                (bytes.len() / SECTOR_BYTES) << 8 | (zipped.len() + 5).div_ceil(SECTOR_BYTES);
            bytes[4 * slot..][..4].copy_from_slice(&(entry as u32).to_be_bytes());
            bytes.extend(
                (zipped.len() as u32 + 1).to_be_bytes().into_iter().chain([2]).chain(zipped),
            );
            bytes.resize(bytes.len().next_multiple_of(SECTOR_BYTES), 0);
            totals[1] += blocks;
        }
        totals[0] += bytes.len() as u64;
        fs::write(folder.join(format!("r.{x}.{z}.mca")), bytes)?;
    }
    Ok(totals)
}

/// A chunk's compressed NBT, and the number of its blocks.
fn chunk(x: i64, z: i64) -> Result<(Vec<u8>, u64)> {
    let blocks = blocks(x, z);
    let sections =
        (BOTTOM / 16..).zip(blocks.chunks(4096)).map(|(y, blocks)| section(y as i8, blocks));
    let root = nbt!({
        "DataVersion": 3953,
        "Status": "minecraft:full",
        "xPos": x as i32,
        "zPos": z as i32,
        "sections": Vec::from_iter(sections),
    });
    let mut zipped = ZlibEncoder::new(Vec::new(), Compression::default());
    zipped.write_all(&fastnbt::to_bytes(&root)?)?;
    let is_air = NAMES.map(|name| name.ends_with("air"));
    Ok((zipped.finish()?, blocks.iter().filter(|&&it| !is_air[usize::from(it)]).count() as u64))
}

/// The number of each block's name, in `[y][z][x]` order.
fn blocks(x: i64, z: i64) -> Vec<u8> {
    let mut random = Random::new(budwood_world::noise::hash(1, x, z));
    let mut blocks = vec![0; 256 * HEIGHT as usize];
    for column in 0..256 {
        let top = SEA_LEVEL + height(16 * x + column % 16, 16 * z + column / 16) / 2;
        let deep = random.below(8) as i64;
        for y in BOTTOM..top.max(SEA_LEVEL) {
            blocks[(256 * (y - BOTTOM) + column) as usize] = match top - y {
                ..=0 => 1,
                1 => 2,
                2..=4 => 3,
                _ => 4 + u8::from(y < deep),
            };
        }
    }
    for (names, count, radius) in POCKETS {
        for name in names.flat_map(|name| (0..count).map(move |_| name)) {
            let center = I64Vec3::from([16, 128, 16].map(|side| random.below(side) as i64));
            let reach = radius as i32 + 1;
            let side = 2 * reach + 1;
            for nth in 0..side.pow(3) {
                let step = IVec3::new(nth, nth / side, nth / side / side) % side - reach;
                let at = center + step.as_i64vec3();
                let is_in_chunk = at.min_element() >= 0 && at.x.max(at.z) < 16;
                if is_in_chunk && step.as_dvec3().length() < radius + random.unit() - 0.5 {
                    let block = &mut blocks[(256 * at.y + 16 * at.z + at.x) as usize];
                    *block = if matches!(block, 4 | 5) { name } else { *block };
                }
            }
        }
    }
    blocks
}

fn section(y: i8, blocks: &[u8]) -> Value {
    let used = blocks.iter().fold(0_u32, |used, &name| used | 1 << name);
    let names = (0..NAMES.len()).filter(|name| used >> name & 1 == 1);
    let palette = names.map(|name| nbt!({"Name": format!("minecraft:{}", NAMES[name])}));
    let mut states = HashMap::from([("palette".to_owned(), Value::List(palette.collect()))]);
    if used.count_ones() > 1 {
        let indices: [i64; 16] =
            std::array::from_fn(|name| (used & ((1 << name) - 1)).count_ones().into());
        let word = |blocks: &[u8]| {
            blocks.iter().rfold(0, |word, &name| word << 4 | indices[usize::from(name)])
        };
        states.insert(
            "data".into(),
            Value::LongArray(LongArray::new(blocks.chunks(16).map(word).collect())),
        );
    }
    nbt!({"Y": y, "block_states": Value::Compound(states)})
}
