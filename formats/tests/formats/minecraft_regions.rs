//! Reading worlds and regions.

use std::fs;
use std::path::Path;

use budwood_formats::Import;
use budwood_world::World;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::minecraft_builder::*;
use crate::warnings::with_warnings;
use crate::{assert_refused, import, import_with, try_import};

fn section(states: usize, seed: u64) -> Cuboid {
    Cuboid::random([16; 3], states, &mut SmallRng::seed_from_u64(seed))
}

/// A finished chunk of one section, and its blocks.
fn small_chunk([x, z]: [i32; 2]) -> (Nbt, Blocks) {
    let blocks = section(6, (x + 99 * z) as u64);
    let expected = blocks.blocks([16 * i64::from(x), 32, 16 * i64::from(z)]);
    (chunk(Release::V1_18, [x, z], "minecraft:full", &[(2, blocks)]), expected)
}

fn zipped(at: [i32; 2], chunk: Nbt) -> ([i32; 2], u8, Vec<u8>) {
    (at, 2, zlib(&chunk.document()))
}

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

#[test]
fn blocks_keep_their_places_and_names_in_every_release() {
    let mut random = SmallRng::seed_from_u64(1);
    for (release, status) in [
        (Release::V1_13, "postprocessed"),
        (Release::V1_16, "full"),
        (Release::V1_18, "minecraft:full"),
        (Release::V26_3, "minecraft:full"),
    ] {
        let at = [0; 3]
            .map(|_| if release == Release::V1_18 { 0 } else { random.random_range(-99..99) });
        let mut expected = Blocks::new();
        let mut chunks = Vec::new();
        // The rows 7 and 8 of a region are read in different strips.
        for ([x, z], counts) in
            [([-32, 71], [1, 16, 17]), ([-1, 72], [2, 33, 300]), ([-2, 72], [5, 65, 1])]
        {
            let sections = Vec::from_iter(
                [-4, 0, 19].into_iter().zip(counts.map(|it| section(it, random.random()))),
            );
            for (y, blocks) in &sections {
                let corner = [x, i32::from(*y), z].map(|it| 16 * i64::from(it));
                expected.extend(blocks.blocks([0, 1, 2].map(|axis| corner[axis] + at[axis])));
            }
            chunks.push(zipped([x, z], chunk(release, [x, z], status, &sections)));
        }
        for name in ["r.-1.2.mca", "r.-1.2 (copy).MCA"] {
            assert!(
                blocks(&import_with(name, region(&chunks), |import| import.at(at))) == expected,
                "{release:?}"
            );
        }
    }
}

/// The stream of lz4-java, in one packed block and one stored one.
fn lz4(bytes: &[u8]) -> Vec<u8> {
    let block = |method: u8, data: &[u8], original: &[u8]| {
        let hash = if original.is_empty() {
            0
        } else {
            twox_hash::XxHash32::oneshot(0x9747b28c, original)
        };
        let numbers =
            [data.len() as u32, original.len() as u32, hash % (1 << 28)].map(u32::to_le_bytes);
        [b"LZ4Block", &[method | 6][..], numbers.as_flattened(), data].concat()
    };
    let (first, second) = bytes.split_at(bytes.len() / 2);
    [
        block(0x20, &lz4_flex::block::compress(first), first),
        block(0x10, second, second),
        block(0x10, &[], &[]),
    ]
    .concat()
}

#[test]
fn every_compression_is_read_and_so_is_a_chunk_in_a_file_of_its_own() {
    let (chunk, expected) = small_chunk([33, -2]);
    let nbt = chunk.document();
    for (compression, data) in [(1, gzip(&nbt)), (2, zlib(&nbt)), (3, nbt.clone()), (4, lz4(&nbt))]
    {
        assert!(
            blocks(&import("r.1.-1.mca", &region(&[([33, -2], compression, data.clone())])))
                == expected
        );
        let mut world = World::new();
        let stub = region(&[([33, -2], 128 + compression, Vec::new())]);
        try_import(&mut world, &[("r.1.-1.mca", &stub), ("c.33.-2.mcc", &data)], |import| import)
            .unwrap();
        assert!(blocks(&world) == expected);
    }
}

#[test]
fn unfinished_chunks_are_skipped_with_a_note_but_upgraded_ones_are_whole() {
    let sections = [(0, section(5, 1))];
    let with_status = |x, status| chunk(Release::V1_18, [x, 0], status, &sections);
    let upgraded = |x, target| {
        with_status(x, "empty")
            .with("below_zero_retrogen", compound([("target_status", string(target))]))
    };
    let bytes = region(&[
        zipped([0, 0], with_status(0, "minecraft:carvers")),
        zipped([1, 0], upgraded(1, "minecraft:spawn")),
        zipped([2, 0], upgraded(2, "noise")),
    ]);
    let (world, warnings) = with_warnings(|| import("r.0.0.mca", &bytes));
    assert!(blocks(&world) == sections[0].1.blocks([16, 0, 0]));
    assert!(
        matches!(&warnings[..], [it] if it.ends_with("skipped 2 chunks whose generation is unfinished"))
    );
}

#[test]
fn a_folder_gives_the_regions_of_its_overworld() {
    for place in ["region", "dimensions/minecraft/overworld/region", "", "DIM-1/region"] {
        let folder = tempfile::tempdir().unwrap();
        let world = folder.path().join("My world 1.21");
        let mut expected = Blocks::new();
        for (name, at) in
            [("r.0.0.mca", [31, 0]), ("r.1.0.mca", [32, 0]), ("r.-1.-1.mca", [-1, -1])]
        {
            let (chunk, blocks) = small_chunk(at);
            write(&world.join(place).join(name), &region(&[zipped(at, chunk)]));
            expected.extend(blocks);
        }
        write(&world.join(place).join("r.5.5.mca"), &[]);
        for other in
            ["level.dat", "entities/r.0.0.mca", "DIM1/region/r.0.0.mca", "region/r.0.0.mca.backup"]
        {
            write(&world.join(other), b"not to be read");
        }
        assert!(blocks(&Import::new(&world).into_world().unwrap()) == expected, "{place}");
    }
}

#[test]
fn a_damaged_chunk_is_named_or_else_skipped() {
    let (good, expected) = small_chunk([32, 0]);
    let nbt = small_chunk([35, 2]).0.document();
    let with_section = |blocks| chunk(Release::V1_18, [35, 2], "full", &[(3, blocks)]).document();
    let mut beyond = section(5, 1);
    beyond.indices[77] = 9;
    let mut short = section(5, 1);
    short.indices.truncate(4000);
    let mut flipped = lz4(&nbt);
    flipped[nbt.len() / 3] ^= 1;
    let nested = (0..600).fold(compound([]), |inner, _| compound([("a", inner)]));
    let endless = compound([("a", Nbt(9, vec![0, 127, 0, 0, 0]))]);
    let many = compound([("a", Nbt(9, [vec![10, 0, 32, 0, 0], vec![0; 1 << 21]].concat()))]);
    for (compression, data, words) in [
        (2, zlib(&nbt)[..500].into(), "compressed data are truncated or damaged"),
        (4, flipped, "LZ4 data are truncated or damaged"),
        (9, nbt.clone(), "unknown compression 9"),
        (130, Vec::new(), "c.35.2.mcc"),
        (3, nbt[..900].into(), "NBT is damaged: it is truncated"),
        (3, with_section(beyond), "section 3: a block has the index 9"),
        (3, with_section(short), "cannot take 250 words"),
        (3, nested.document(), "nesting in NBT are more than the limit of 512"),
        (3, endless.document(), "a list has elements of no type"),
        (2, zlib(&many.document()), "NBT values are more than the limit of 1048576"),
        (2, zlib(&vec![0; 33 << 20]), "more than the limit of 33554432 bytes"),
    ] {
        let bytes = region(&[zipped([32, 0], good.clone()), ([35, 2], compression, data)]);
        assert_refused("r.1.0.mca", &bytes, &["chunk 35, 2 (at x = 560, z = 32)", words]);
        let (world, warnings) =
            with_warnings(|| import_with("r.1.0.mca", &bytes, |it| it.skip_damaged(true)));
        assert!(blocks(&world) == expected);
        assert!(
            matches!(&warnings[..], [it] if it.contains("skipped 1 chunk") && it.contains(words)),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_damaged_region_is_named_within_its_world() {
    let folder = tempfile::tempdir().unwrap();
    let (chunk, expected) = small_chunk([0, 0]);
    let bytes = region(&[zipped([0, 0], chunk)]);
    write(&folder.path().join("region/r.0.0.mca"), &bytes);
    for (length, words) in [
        (100, "truncated within its header"),
        (9000, "chunk 0, 32 (at x = 0, z = 512): it runs past the end"),
    ] {
        write(&folder.path().join("region/r.0.1.mca"), &bytes[..length]);
        let message = Import::new(folder.path()).into_world().unwrap_err().to_string();
        assert!(
            ["r.0.1.mca: ", words, "--skip-damaged"].iter().all(|it| message.contains(it)),
            "{message}"
        );
        assert!(
            blocks(&Import::new(folder.path()).skip_damaged(true).into_world().unwrap())
                == expected
        );
    }
}

#[test]
fn other_editions_and_older_releases_are_refused_by_name() {
    let level = compound([("Level", compound([("xPos", int(0)), ("Sections", list(Vec::new()))]))]);
    for old in [level.clone(), level.with("DataVersion", int(1343))] {
        let bytes = region(&[zipped([0, 0], old)]);
        assert_refused("r.0.0.mca", &bytes, &["before Minecraft 1.13"]);
        let skipped =
            try_import(&mut World::new(), &[("r.0.0.mca", &bytes)], |it| it.skip_damaged(true));
        assert!(skipped.unwrap_err().to_string().contains("before Minecraft 1.13"));
    }
    let entities = compound([("DataVersion", int(3953)), ("Entities", list(Vec::new()))]);
    assert_refused("r.0.0.mca", &region(&[zipped([0, 0], entities)]), &["no blocks", "`region`"]);
    assert_refused("a.mcworld", b"PK", &["Bedrock Edition"]);
    assert_refused("a.mcstructure", &[10, 0, 0], &["Bedrock Edition"]);
    for (file, words) in [
        ("db/CURRENT", "Bedrock Edition"),
        ("region/r.0.0.mcr", "before Minecraft 1.13"),
        ("icon.png", "no region files"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        [file, "level.dat"].into_iter().for_each(|name| write(&folder.path().join(name), b"x"));
        let message = Import::new(folder.path()).into_world().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
