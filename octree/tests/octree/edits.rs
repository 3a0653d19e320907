//! Random edits against a plain map.

use std::collections::HashMap;

use budwood_octree::backend::{TransactionExt, decode_tree, encode_tree};
use budwood_octree::{Blend, Chunk, Conflict, Error, Level, Region, Shape, Store, Voxel};
use glam::I64Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};

use crate::model::{Edit, Model, bounds_of, sites};
use crate::{Modelled, built, edited, ground, positions, region, reopened, stage};

/// A world and its model after a few edits at `sites`.
fn advance(
    store: &mut Store,
    from: &Modelled<Model>,
    sites: &[I64Vec3],
    random: &mut SmallRng,
) -> Modelled<Model> {
    let mut model = from.model.clone();
    let snapshot = edited(store, &from.snapshot, |transaction| {
        for _ in 0..random.random_range(1..6) {
            let site = *sites.choose(random).unwrap();
            let edit = Edit::random(random, site);
            edit.apply(transaction);
            model.apply(&edit);
            assert_eq!(transaction.get(site).unwrap(), model.get(site));
        }
    });
    Modelled { snapshot, model }
}

fn start(store: &mut Store, random: &mut SmallRng) -> Modelled<Model> {
    let background = if random.random() { Voxel::AIR } else { Voxel::UNSET };
    Modelled { snapshot: store.empty(background), model: Model::new(background) }
}

fn some_sites(random: &mut SmallRng, count: usize) -> Vec<I64Vec3> {
    sites().choose_multiple(random, count).copied().chain([I64Vec3::ZERO]).collect()
}

/// The model of `rule` applied voxel by voxel.
fn combined<const N: usize>(models: [&Model; N], rule: impl Fn([Voxel; N]) -> Voxel) -> Model {
    let background = rule(models.map(|model| model.background));
    let places = models.iter().flat_map(|model| model.voxels.keys());
    let voxels = places.map(|&at| (at, rule(models.map(|model| model.get(at)))));
    Model { background, voxels: voxels.filter(|&(_, voxel)| voxel != background).collect() }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_agree_with_a_map_before_and_after_reopening(seed: u64) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let folder = tempfile::tempdir().unwrap();
        let sites = some_sites(random, 3);
        let path = folder.path().join("world.bud");
        let mut store = Store::new();
        store.save_as(&path).unwrap();
        let mut states = vec![start(&mut store, random)];
        for _ in 0..8 {
            let next = advance(&mut store, states.last().unwrap(), &sites, random);
            stage(&mut store, &next.snapshot);
            states.push(next);
            match random.random_range(0..6) {
                0 => store.commit().unwrap(),
                1 => store.collect().unwrap(),
                2 => store.commit().and(store.collect()).unwrap(),
                3 => store.compact().unwrap(),
                4 => store.commit_in_background().unwrap(),
                _ => {}
            }
        }
        store.commit().unwrap();
        store.check().unwrap();
        let old = &states[3];
        let Modelled { snapshot, model } = &states[8];
        old.model.assert_is(&old.snapshot, &sites);
        model.assert_is(snapshot, &sites);
        model.assert_is(&reopened(&path), &sites);
        prop_assert_eq!(reopened(&path).digest().unwrap(), snapshot.digest().unwrap());
    }

    #[test]
    fn independent_edits_give_one_digest_in_any_order(seed: u64) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut edits: Vec<_> = sites().into_iter().map(|site| Edit::random(random, site)).collect();
        let mut model = Model::new(Voxel::AIR);
        edits.iter().for_each(|edit| model.apply(edit));
        let by_voxel = built(|edit| model.voxels.iter().for_each(|(&at, &voxel)| edit.set(at, voxel).unwrap()));
        for threads in [1, 3] {
            edits.shuffle(random);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let shuffled = pool.install(|| built(|transaction| edits.iter().for_each(|edit| edit.apply(transaction))));
            prop_assert_eq!(shuffled.digest().unwrap(), by_voxel.digest().unwrap());
        }
        let other = edited(&mut Store::new(), &by_voxel, |edit| edit.set([1, 2, 3], ground(999)).unwrap());
        prop_assert_ne!(other.digest().unwrap(), by_voxel.digest().unwrap());
    }

    #[test]
    fn a_diff_lists_exactly_what_changed(seed: u64) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut store = Store::new();
        let sites = some_sites(random, 1);
        let empty = start(&mut store, random);
        let before = advance(&mut store, &empty, &sites, random);
        let after = advance(&mut store, &before, &sites, random);
        let foreign = Store::new().adopt(&after.snapshot).unwrap();
        prop_assert!(after.snapshot.diff(&foreign, Region::ALL).is_empty().unwrap());
        for (later, clip) in [(&after.snapshot, Region::ALL), (&foreign, Region::ALL), (&after.snapshot, region([-9, -30, -2], [7, 5, 61]))] {
            let places = before.model.voxels.keys().chain(after.model.voxels.keys()).filter(|&&at| clip.contains(at));
            let changes = places.map(|&at| (at, (before.model.get(at), after.model.get(at))));
            let mut expected: HashMap<_, _> = changes.filter(|(_, (before, after))| before != after).collect();
            let diff = before.snapshot.diff(later, clip);
            let totals = diff.totals().unwrap();
            prop_assert_eq!((totals.voxels, totals.bounds), (expected.len() as u128, bounds_of(expected.keys().copied())));
            prop_assert_eq!(diff.is_empty().unwrap(), expected.is_empty());
            for change in diff.changes().map(Result::unwrap) {
                for at in positions(change.region) {
                    prop_assert_eq!(expected.remove(&at), Some((change.before, change.after)));
                }
            }
            prop_assert!(expected.is_empty());
        }
    }

    #[test]
    fn a_tree_moves_by_any_offset(seed: u64) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut store = Store::new();
        let empty = start(&mut store, random);
        let Modelled { snapshot, model } = advance(&mut store, &empty, &[I64Vec3::ZERO], random);
        let offset = I64Vec3::from_array([(); 3].map(|()| (random.random::<i64>() >> random.random_range(12..64)) << random.random_range(0..8)));
        let moved = edited(&mut store, &snapshot, |edit| {
            assert!(matches!(edit.translate([i64::MAX, 0, 0]), Err(Error::OutOfRange(_))));
            edit.translate(offset).unwrap();
        });
        let voxels = model.voxels.iter().map(|(at, &voxel)| (at + offset, voxel)).collect();
        Model { voxels, ..model }.assert_is(&moved, &[I64Vec3::ZERO, offset]);
    }

    #[test]
    fn an_encoded_tree_decodes_to_itself_and_damage_never_panics(seed: u64) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut store = Store::new();
        let sites = some_sites(random, 1);
        let empty = start(&mut store, random);
        let Modelled { snapshot, model } = advance(&mut store, &empty, &sites, random);
        let mut bytes = Vec::new();
        encode_tree::<Box<dyn std::error::Error>>(&snapshot, &mut bytes).unwrap();
        model.assert_is(&decode_tree(&mut Store::new(), &bytes[..]).unwrap(), &sites);
        for _ in 0..30 {
            let place = random.random_range(0..bytes.len());
            prop_assert!(decode_tree(&mut store, &bytes[..place]).is_err());
            let mut damaged = bytes.clone();
            damaged[place] = random.random();
            if let Ok(tree) = decode_tree(&mut store, &damaged[..]) {
                tree.digest().unwrap();
            }
        }
    }

    #[test]
    fn whole_trees_combine_voxel_by_voxel(seed: u64) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut store = Store::new();
        let mut elsewhere = Store::new();
        let sites = some_sites(random, 1);
        let this = start(&mut store, random);
        let other = start(&mut elsewhere, random);
        let this = advance(&mut store, &this, &sites, random);
        let other = advance(&mut elsewhere, &other, &sites, random);
        let later = advance(&mut elsewhere, &other, &sites, random);
        for blend in [Blend::Over, Blend::Under, Blend::Visible] {
            let rule = |[this, other]: [Voxel; 2]| match blend {
                _ if this == Voxel::UNSET => other,
                Blend::Over if other != Voxel::UNSET => other,
                Blend::Visible if other.is_visible() => other,
                _ => this,
            };
            let result = edited(&mut store, &this.snapshot, |edit| edit.overlay(&other.snapshot, blend).unwrap());
            combined([&this.model, &other.model], rule).assert_is(&result, &sites);
        }
        for conflict in [Conflict::Overwrite, Conflict::Keep] {
            let rule = |[this, before, after]: [Voxel; 3]| match conflict {
                Conflict::Keep if this != before => this,
                _ if before == after => this,
                _ => after,
            };
            let replayed = edited(&mut store, &this.snapshot, |edit| edit.replay(&other.snapshot, &later.snapshot, conflict).unwrap());
            combined([&this.model, &other.model, &later.model], rule).assert_is(&replayed, &sites);
        }
        let map = |voxel: Voxel| if voxel.is_ground() { ground(voxel.material().unwrap().get() % 2) } else { voxel };
        let remapped = edited(&mut store, &this.snapshot, |edit| edit.remap(map).unwrap());
        combined([&this.model], |[voxel]| map(voxel)).assert_is(&remapped, &sites);
    }
}

#[test]
fn whole_chunks_of_an_array_are_written_exactly() {
    let area = region([-70, -3, -130], [66, 67, 65]);
    let value = |at: I64Vec3| {
        if at.y < (at.x * at.z) % 40 { 1 + (at.y / 9).unsigned_abs() as u8 } else { 0 }
    };
    let values: Vec<u8> = positions(area).map(value).collect();
    let convert = |id: u8| Ok::<_, Error>(Some(ground(id.into())));
    let written = built(|edit| edit.write_with(area, &values, convert).unwrap());
    let mut read = vec![9u8; values.len()];
    written
        .reader()
        .read_with(area, &mut read, |voxel| voxel.material().unwrap().get() as u8)
        .unwrap();
    assert!(read == values);

    let produce = |chunk: &mut Chunk<u8>| {
        let corner = chunk.region().min();
        let inside = |at| if area.contains(at) { value(at) } else { 0 };
        chunk.fill_with(|offset| inside(corner + offset.as_i64vec3()));
        Ok(())
    };
    let by_chunk = built(|edit| {
        edit.write_chunks(positions(area).filter(|at| at % 2 == I64Vec3::ZERO), produce, convert)
            .unwrap()
    });
    assert_eq!(by_chunk.digest().unwrap(), written.digest().unwrap());
}

#[test]
fn a_failed_operation_leaves_the_transaction_as_it_was() {
    // Long enough to take more than one batch of chunks, with the bad value in the last.
    let line = region([0, 0, 0], [1, 1, 200_000]);
    let mut values = vec![1u16; 200_000];
    values[199_999] = 40_000;
    let result = built(|edit| {
        edit.set([0, 0, 5], ground(2)).unwrap();
        let convert = |id| budwood_octree::MaterialId::new(id).map(|id| Some(Voxel::ground(id)));
        assert!(matches!(
            edit.write_with(line, &values, convert),
            Err(Error::MaterialOutOfRange(40_000))
        ));
        assert!(matches!(
            edit.write(line, &[Voxel::AIR]),
            Err(Error::ArraySize { elements: 1, .. })
        ));
    });
    assert_eq!((result.census().unwrap().voxels(), result.get([0, 0, 5]).unwrap()), (1, ground(2)));
}

#[test]
fn a_dropped_transaction_changes_nothing() {
    let mut store = Store::new();
    let base = store.adopt(&built(|edit| edit.set([1, 1, 1], ground(1)).unwrap())).unwrap();
    let digest = base.digest().unwrap();
    store.edit(&base).unwrap().fill(&Shape::sphere([0, 0, 0], 30.0), ground(2)).unwrap();
    assert_eq!(base.digest().unwrap(), digest);
}

#[test]
fn a_coarse_chunk_is_its_cells_enlarged_and_can_be_grafted_and_cut_out() {
    let at = I64Vec3::new(-1, 1 << 59, 0);
    for lod in [1, 2, 7] {
        let level = Level::of_chunk(lod).unwrap();
        let side = 1 << lod;
        let corner = level.corner_of(at);
        // The slab holds the middles of cells 2 to 4.
        let slab = Region::clamped(
            [i64::MIN, corner.y + 2 * side + side / 2, i64::MIN],
            [i64::MAX, corner.y + 5 * side + side / 2, i64::MAX],
        );
        let value = |cell: I64Vec3| ground((cell.dot(I64Vec3::new(1, 3, 7)) % 11 / 4) as u16);
        let produce = |chunk: &mut Chunk<Voxel>| {
            chunk.fill_with(|offset| value(offset.as_i64vec3() / side));
            chunk.fill(slab, ground(5));
            chunk.set(corner + side - 1, ground(6));
            Ok::<_, Error>(())
        };
        let piece = built(|edit| {
            edit.write_coarse_chunks(lod, [at], produce, |voxel| Ok(Some(voxel))).unwrap()
        });
        let grafted = built(|edit| edit.graft(level, [(at, &piece)]).unwrap());
        let mut reader = grafted.reader();
        for cell in positions(region([0; 3], [64, 9, 64])) {
            let plain = if (2..5).contains(&cell.y) { ground(5) } else { value(cell) };
            let expected = if cell == I64Vec3::ZERO { ground(6) } else { plain };
            assert_eq!(
                [0, side - 1].map(|step| reader.get(corner + cell * side + step).unwrap()),
                [expected; 2]
            );
        }
        let cut = edited(&mut Store::new(), &grafted, |edit| {
            edit.graft(level, [(at, &built(|_| ()))]).unwrap()
        });
        assert_eq!(cut.bounds().unwrap(), None);
    }
}
