//! Files that are not as they were written.

use std::path::Path;
use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use xxhash_rust::xxh3::xxh3_64;

use super::{WORLD, area, blank, edit, open, saved_tree, stage, voxels};
use crate::conformance::SimulatedDisk;
use crate::file::Access;
use crate::mapped_blocks::{BLOCK_WORDS, PAYLOAD_WORDS, checksum};
use crate::{Blend, Error, FileProblem, Ray, Region, Result, Shape, Store, Voxel};

/// A file of two commits, with the voxels of each.
fn small_world(voxels: usize) -> (Vec<u8>, [Vec<Voxel>; 2]) {
    let volume = SimulatedDisk::default();
    let random = &mut SmallRng::seed_from_u64(9);
    let mut store = Store::new();
    let mut dense = blank();
    let mut snapshot = store.empty(Voxel::AIR);
    let states = [voxels, 2].map(|count| {
        snapshot = edit(&mut store, &snapshot, &mut dense, count, random).unwrap();
        stage(&mut store, &snapshot);
        store
            .commit()
            .or_else(|_| store.save_on(Arc::new(volume.clone()), Path::new(WORLD)))
            .unwrap();
        dense.clone()
    });
    (volume.bytes(WORLD), states)
}

fn open_bytes(bytes: &[u8], access: Access) -> Result<Store> {
    open(&SimulatedDisk::with_file(WORLD, bytes.to_vec()), WORLD, access)
}

fn problem(error: &Error) -> &FileProblem {
    match error {
        Error::File(error) => error.problem(),
        other => panic!("{other} does not name the file"),
    }
}

/// Gives every block and slot a valid checksum again.
fn reseal(bytes: &mut [u8]) {
    for (number, block) in bytes.chunks_exact_mut(4 * BLOCK_WORDS).enumerate() {
        let (payload, end) = block.split_at_mut(4 * PAYLOAD_WORDS);
        let sum = match number.checked_sub(2) {
            None => xxh3_64(payload).to_le_bytes(),
            Some(number) => {
                bytemuck::cast(checksum(&bytemuck::pod_collect_to_vec(payload), number))
            }
        };
        end.copy_from_slice(&sum);
    }
}

#[test]
fn a_flipped_bit_gives_the_right_voxels_a_reported_fall_back_or_the_place() {
    let (mut bytes, [older, newer]) = small_world(12);
    let mut fell_back = 0;
    let mut located = 0;
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        let mut store = open_bytes(&bytes, Access::Read).unwrap();
        let block = (bit / 8 / 4096 * 4096) as u64;
        let is_here = |error: Error| matches!(problem(&error), FileProblem::Damaged { offset } if *offset == block);
        assert_eq!(store.fell_back(), block < 8192);
        // The newer commit is in the second slot.
        let is_harmed = match saved_tree(&mut store).and_then(|tree| voxels(&tree)) {
            Ok(found) => {
                assert!(found == *if block == 4096 { &older } else { &newer }, "bit {bit}");
                fell_back += usize::from(block == 4096);
                store.fell_back()
            }
            Err(error) => {
                assert!(is_here(error), "bit {bit}");
                located += 1;
                true
            }
        };
        assert_eq!(store.check().err().map(is_here), is_harmed.then_some(true), "bit {bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
    assert!(fell_back > 0 && located > 0);
}

#[test]
fn a_file_cut_at_any_length_is_reported_as_truncated() {
    let (bytes, _) = small_world(12);
    for cut in 0..bytes.len() {
        let error = open_bytes(&bytes[..cut], Access::Write).unwrap_err();
        assert!(
            matches!(problem(&error), FileProblem::Truncated { length, .. } if *length == cut as u64),
            "{error}"
        );
    }
}

#[test]
fn a_reader_reports_damage_however_often_it_reads_the_chunk() {
    let (mut bytes, [_, newer]) = small_world(3000);
    bytes[8192 + 100] ^= 1;
    let mut reader = saved_tree(&mut open_bytes(&bytes, Access::Read).unwrap()).unwrap().reader();
    let places =
        (-12..12).flat_map(|x| (-12..12).flat_map(move |y| (-12..12).map(move |z| [x, y, z])));
    let results: Vec<_> = places
        .zip(newer)
        .map(|(at, voxel)| reader.get(at).map(|found| assert_eq!(found, voxel)))
        .collect();
    assert!(results.iter().any(Result::is_err) && results.iter().any(Result::is_ok));
}

#[test]
fn a_file_of_a_later_release_is_refused_or_only_read() {
    let (bytes, _) = small_world(1);
    let with = |offset: usize| {
        let mut bytes = bytes.clone();
        bytes[4096 + offset] += 4;
        reseal(&mut bytes);
        [Access::Read, Access::Write]
            .map(|access| open_bytes(&bytes, access).err().map(|error| problem(&error).to_string()))
    };
    assert!(with(8).iter().all(|error| error.as_ref().unwrap().contains("format version 6")));
    assert!(with(16).iter().all(|error| {
        error.as_ref().unwrap().contains("reading this file needs features (bits 0x4)")
    }));
    assert!(
        matches!(with(24), [None, Some(error)] if error.contains("writing this file needs features"))
    );
}

#[test]
fn a_malformed_tree_with_valid_checksums_never_panics_or_hangs() {
    let (original, _) = small_world(150);
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&original);
    let used: Vec<usize> =
        (0..words.len()).filter(|&word| words[word] != 0 && words[word] != 0xABAB_ABAB).collect();
    let random = &mut SmallRng::seed_from_u64(4);
    let mut caught = 0;
    for _ in 0..3000 {
        let mut mutated = words.clone();
        for _ in 0..random.random_range(1..6) {
            let [word, other] = [(); 2].map(|()| used[random.random_range(0..used.len())]);
            mutated[word] =
                [words[other], words[word] ^ 1 << random.random_range(0..32), random.random(), 0]
                    [random.random_range(0..4)];
        }
        let bytes = bytemuck::cast_slice_mut(&mut mutated);
        reseal(bytes);
        if let Ok(mut store) = open_bytes(bytes, Access::Write) {
            let is_sound = store.check().is_ok();
            let is_usable = use_in_every_way(&mut store).is_ok();
            assert!(is_usable || !is_sound, "a file that passes its check must work");
            caught += usize::from(!is_sound);
        }
    }
    assert!(caught > 1500, "{caught}");
}

/// Tries everything even after an error, and gives the first.
fn use_in_every_way(store: &mut Store) -> Result<()> {
    let mut pending: Vec<_> = store.section(7).cloned().into_iter().collect();
    let mut results = Vec::new();
    while let Some(record) = pending.pop().filter(|_| results.len() < 100) {
        let contents = store.read(&record)?;
        pending.extend(contents.links);
        for tree in contents.trees {
            let mut reader = tree.reader();
            let empty = store.empty(Voxel::AIR);
            let diff = empty.diff(&tree, Region::ALL);
            results.extend([
                tree.census().map(drop),
                tree.digest().map(drop),
                tree.bounds().map(drop),
                voxels(&tree).map(drop),
                diff.totals().map(drop),
            ]);
            results.push(diff.changes().take(500).try_for_each(|change| change.map(drop)));
            results
                .push((0..200).try_for_each(|step| reader.get([step % 11, 3, step % 7]).map(drop)));
            results.push((-9..9).try_for_each(|y| {
                reader.cast(&Ray::new([-20, y, -y], [1.0, 0.1, 0.2])?.within(99.0)).map(drop)
            }));
            results
                .push(Store::new().edit(&tree).and_then(|mut edit| edit.remap(|_| Voxel::UNSET)));
            let mut edit = store.edit(&tree)?;
            results.extend([
                edit.fill(&Shape::sphere([0; 3], 7.0), Voxel::AIR),
                edit.fill(&Shape::cuboid(area()), Voxel::UNSET),
                edit.overlay(&tree, Blend::Visible),
            ]);
        }
    }
    results.push(store.compact());
    results.into_iter().collect()
}
