//! Builds NBT, regions and schematics, sound or not, with none of the code under test.

use std::collections::BTreeMap;
use std::io::Write;

use budwood_world::World;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::{id, voxels};

/// The state of each block that is not air.
pub(crate) type Blocks = BTreeMap<[i64; 3], String>;

/// A value's tag and its bytes.
#[derive(Clone)]
pub(crate) struct Nbt(pub(crate) u8, pub(crate) Vec<u8>);

pub(crate) fn short(value: u16) -> Nbt {
    Nbt(2, value.to_be_bytes().into())
}

pub(crate) fn int(value: i32) -> Nbt {
    Nbt(3, value.to_be_bytes().into())
}

pub(crate) fn string(text: &str) -> Nbt {
    Nbt(8, [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat())
}

fn counted(count: usize, bytes: impl IntoIterator<Item = u8>) -> Vec<u8> {
    (count as u32).to_be_bytes().into_iter().chain(bytes).collect()
}

pub(crate) fn list(items: Vec<Nbt>) -> Nbt {
    let tag = items.first().map_or(0, |item| item.0);
    Nbt(9, [vec![tag], counted(items.len(), items.into_iter().flat_map(|item| item.1))].concat())
}

pub(crate) fn compound<'a>(entries: impl IntoIterator<Item = (&'a str, Nbt)>) -> Nbt {
    let entry = |(key, Nbt(tag, bytes)): (&str, Nbt)| [vec![tag], string(key).1, bytes].concat();
    Nbt(10, entries.into_iter().flat_map(entry).chain([0]).collect())
}

impl Nbt {
    /// A compound as the root of a document.
    pub(crate) fn document(self) -> Vec<u8> {
        [vec![10, 0, 0], self.1].concat()
    }

    /// A compound with one more entry.
    pub(crate) fn with(mut self, key: &str, value: Self) -> Self {
        self.1.pop();
        Self(10, [self.1, compound([(key, value)]).1].concat())
    }
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A box of blocks: a palette, and indices in `[y][z][x]` order.
#[derive(Clone)]
pub(crate) struct Cuboid {
    pub(crate) size: [usize; 3],
    pub(crate) palette: Vec<String>,
    pub(crate) indices: Vec<usize>,
}

impl Cuboid {
    /// Noise of so many states, of which the first three are the kinds of air, if there are more than three.
    pub(crate) fn random(size: [usize; 3], states: usize, random: &mut SmallRng) -> Self {
        let state = |nth: usize| match ["air", "cave_air", "void_air", "stone"].get(nth) {
            Some(name) if states > 3 => format!("minecraft:{name}"),
            _ => format!("minecraft:note_block[note={nth},powered=false]"),
        };
        let indices = (0..size.iter().product()).map(|_| random.random_range(0..states)).collect();
        Self { size, palette: (0..states).map(state).collect(), indices }
    }

    /// These states in a row along x.
    pub(crate) fn row(states: &[&str]) -> Self {
        let palette = states.iter().map(|&state| state.into()).collect();
        Self { size: [states.len(), 1, 1], palette, indices: (0..states.len()).collect() }
    }

    pub(crate) fn blocks(&self, min: [i64; 3]) -> Blocks {
        let [width, _, length] = self.size;
        let block = |(nth, &index): (usize, &usize)| {
            let offset = [nth % width, nth / width / length, nth / width % length];
            ([0, 1, 2].map(|axis| min[axis] + offset[axis] as i64), self.palette[index].clone())
        };
        self.indices
            .iter()
            .enumerate()
            .map(block)
            .filter(|(_, state)| !state.ends_with("air"))
            .collect()
    }

    /// The palette as a list of compounds with these two keys.
    pub(crate) fn palette_nbt(&self, [name_key, properties_key]: [&str; 2]) -> Nbt {
        let entry = |state: &String| match state.trim_end_matches(']').split_once('[') {
            None if name_key == "id" => compound([("", string(state))]),
            None => compound([(name_key, string(state))]),
            Some((name, pairs)) => {
                let pairs = pairs.rsplit(',').map(|pair| pair.split_once('=').unwrap());
                let properties = compound(pairs.map(|(key, value)| (key, string(value))));
                compound([(properties_key, properties), (name_key, string(name))])
            }
        };
        list(self.palette.iter().map(entry).collect())
    }

    /// The indices in an array of longs, bit by bit.
    pub(crate) fn packed(&self, min_width: usize, is_padded: bool) -> Nbt {
        let width = (min_width..).find(|width| 1 << width >= self.palette.len()).unwrap();
        let mut bits = Vec::new();
        for index in &self.indices {
            if is_padded && bits.len() % 64 + width > 64 {
                bits.resize(bits.len().next_multiple_of(64), 0);
            }
            bits.extend((0..width).map(|bit| (index >> bit & 1) as u64));
        }
        let longs = bits.chunks(64).map(|bits| bits.iter().rfold(0, |long, bit| long << 1 | bit));
        Nbt(12, counted(longs.len(), longs.flat_map(u64::to_be_bytes)))
    }

    /// A Sponge schematic, before it is gzipped. Its indices are spread out, so that varints grow long.
    pub(crate) fn sponge(&self, version: i32, offset: [i32; 3]) -> Nbt {
        let spread = |index: usize| 70 * index;
        let palette = compound(
            self.palette.iter().enumerate().map(|(nth, it)| (it.as_str(), int(spread(nth) as i32))),
        );
        let mut varints = Vec::new();
        for mut index in self.indices.iter().copied().map(spread) {
            while index > 127 {
                varints.push(128 + (index % 128) as u8);
                index /= 128;
            }
            varints.push(index as u8);
        }
        let data = Nbt(7, counted(varints.len(), varints));
        let common = compound([
            ("Version", int(version)),
            ("DataVersion", int(3953)),
            ("Width", short(self.size[0] as u16)),
            ("Height", short(self.size[1] as u16)),
            ("Length", short(self.size[2] as u16)),
            ("Offset", Nbt(11, counted(3, offset.into_iter().flat_map(i32::to_be_bytes)))),
        ]);
        match version {
            3 => compound([(
                "Schematic",
                common.with("Blocks", compound([("Palette", palette), ("Data", data)])),
            )]),
            _ => common.with("Palette", palette).with("BlockData", data),
        }
    }

    pub(crate) fn schem(&self) -> Vec<u8> {
        gzip(&self.sponge(3, [0; 3]).document())
    }
}

/// The releases in which the layout of a chunk changed.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Release {
    V1_13 = 1631,
    V1_16 = 2586,
    V1_18 = 2975,
    V26_3 = 5023,
}

/// A chunk at `x` and `z`, with sections by their heights.
pub(crate) fn chunk(
    release: Release,
    [x, z]: [i32; 2],
    status: &str,
    sections: &[(i8, Cuboid)],
) -> Nbt {
    let only_light =
        compound([("Y", Nbt(1, vec![200])), ("SkyLight", Nbt(7, counted(2048, [0; 2048])))]);
    let section = |(y, blocks): &(i8, Cuboid)| {
        let keys =
            if release == Release::V26_3 { ["id", "properties"] } else { ["Name", "Properties"] };
        let section = compound([("Y", Nbt(1, vec![*y as u8]))]);
        let data = blocks.packed(4, release >= Release::V1_16);
        match &blocks.palette[..] {
            _ if release < Release::V1_18 => {
                section.with("Palette", blocks.palette_nbt(keys)).with("BlockStates", data)
            }
            [only] if release == Release::V26_3 => {
                section.with("block_states", compound([("palette", list(vec![string(only)]))]))
            }
            [_] => section.with("block_states", compound([("palette", blocks.palette_nbt(keys))])),
            _ => section.with(
                "block_states",
                compound([("data", data), ("palette", blocks.palette_nbt(keys))]),
            ),
        }
    };
    let sections = list([only_light].into_iter().chain(sections.iter().map(section)).collect());
    let body = compound([
        ("xPos", int(x)),
        ("zPos", int(z)),
        ("Status", string(status)),
        ("Entities", list(Vec::new())),
    ]);
    let root = match release < Release::V1_18 {
        true => compound([("Level", body.with("Sections", sections))]),
        false => body.with("sections", sections),
    };
    root.with("DataVersion", int(release as i32))
}

/// A region of chunks, each with its x and z, its byte of compression and its data. As the game does, it
/// leaves the last sector short.
pub(crate) fn region(chunks: &[([i32; 2], u8, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = vec![0; 8192];
    for ([x, z], compression, data) in chunks {
        bytes.resize(bytes.len().next_multiple_of(4096), 0);
        let entry = (bytes.len() / 4096) << 8 | (data.len() + 5).div_ceil(4096).min(255);
        bytes[4 * (x & 31 | (z & 31) << 5) as usize..][..4]
            .copy_from_slice(&(entry as u32).to_be_bytes());
        bytes.extend(counted(
            data.len() + 1,
            [*compression].into_iter().chain(data.iter().copied()),
        ));
    }
    bytes
}

/// The full name of the block in each voxel.
pub(crate) fn blocks(world: &World) -> Blocks {
    let name = |material| world.palette().blocks(id(material)).next().unwrap().name.to_owned();
    voxels(world).into_iter().map(|(at, material)| (at, name(material))).collect()
}
