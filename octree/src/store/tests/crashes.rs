//! Cutting the power after every operation of commits, spills and compactions.

use std::path::Path;
use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{WORLD, blank, edit, open, saved_tree, stage, voxels};
use crate::conformance::SimulatedDisk;
use crate::file::Access;
use crate::store::limits::Limits;
use crate::{Error, Store, Voxel};

/// One try at saving, by the operations that it spans.
struct SaveAttempt {
    voxels: Vec<Voxel>,
    first: usize,
    /// The operation after which it returned success.
    acknowledged: Option<usize>,
}

struct Scenario {
    volume: SimulatedDisk,
    attempts: Vec<SaveAttempt>,
    spills: usize,
    failures: usize,
}

impl Scenario {
    /// Edits and saves a world, going on past any failure as a program would.
    fn new(seed: u64, volume: SimulatedDisk) -> Self {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut run = Self { volume, attempts: Vec::new(), spills: 0, failures: 0 };
        let mut store = Store {
            limits: Limits { collect_after: 3000, spill_after: 3000, ..Limits::DEFAULT },
            ..Store::new()
        };
        let mut snapshot = store.empty(Voxel::AIR);
        let mut dense = blank();
        for _ in 0..9 {
            let before = run.volume.operations();
            let count = [1, 20, 300][random.random_range(0..3)];
            match edit(&mut store, &snapshot, &mut dense, count, random) {
                Ok(edited) => snapshot = edited,
                Err(_) => run.failures += 1,
            }
            run.spills += usize::from(run.volume.operations() > before);
            stage(&mut store, &snapshot);
            let first = run.volume.operations();
            let saved = match random.random_range(0..6) {
                _ if store.path().is_none() => {
                    store.save_on(Arc::new(run.volume.clone()), Path::new(WORLD))
                }
                0 => continue,
                1 => store.compact(),
                2 => store.commit_in_background().and_then(|()| store.wait_for_commit()),
                3 => store.commit().and_then(|()| {
                    drop(std::mem::take(&mut store));
                    store = Store {
                        limits: Limits { collect_after: 0, spill_after: 0, ..Limits::DEFAULT },
                        ..open(&run.volume, WORLD, Access::Write)?
                    };
                    Ok(())
                }),
                _ => store.commit(),
            };
            run.failures += usize::from(saved.is_err());
            let acknowledged = saved.ok().map(|()| run.volume.operations() - 1);
            run.attempts.push(SaveAttempt { voxels: dense.clone(), first, acknowledged });
        }

        // Whatever failed, no edit is lost: they can all be saved elsewhere.
        let elsewhere = SimulatedDisk::default();
        store.save_on(Arc::new(elsewhere.clone()), Path::new(WORLD)).unwrap();
        assert!(
            voxels(&saved_tree(&mut open(&elsewhere, WORLD, Access::Read).unwrap()).unwrap())
                .unwrap()
                == dense
        );
        run
    }

    /// Cuts the power `times` after each operation from `first` on, and gives the number of crashes.
    fn crash(&self, first: usize, times: usize, random: &mut SmallRng) -> Result<usize, String> {
        let history = std::mem::take(&mut self.volume.0.lock().history);
        for (operation, image) in history.iter().enumerate().skip(first) {
            let promised = self
                .attempts
                .iter()
                .rposition(|attempt| attempt.acknowledged.is_some_and(|at| at <= operation));
            let allowed = || {
                self.attempts[promised.unwrap_or(0)..]
                    .iter()
                    .filter(|attempt| attempt.first <= operation)
            };
            for _ in 0..times {
                let survivor = image.after_crash(random);
                if promised.is_some() || survivor.exists(WORLD) {
                    let found = recover(&survivor, random)
                        .map_err(|error| format!("after operation {operation}: {error}"))?;
                    if !allowed().any(|attempt| attempt.voxels == found) {
                        return Err(format!(
                            "after operation {operation}: the file holds a state that it should not"
                        ));
                    }
                }
            }
        }
        Ok(history.len().saturating_sub(first) * times)
    }
}

/// Reads what a crash left, and shows that the file is sound and takes another commit.
fn recover(volume: &SimulatedDisk, random: &mut SmallRng) -> Result<Vec<Voxel>, Error> {
    let mut store = open(volume, WORLD, Access::Write)?;
    let snapshot = saved_tree(&mut store)?;
    let found = voxels(&snapshot)?;
    let mut dense = found.clone();
    let edited = edit(&mut store, &snapshot, &mut dense, 1, random)?;
    stage(&mut store, &edited);
    store.commit()?;
    store.check()?;
    assert!(voxels(&saved_tree(&mut open(volume, WORLD, Access::Read)?)?)? == dense);
    Ok(found)
}

#[test]
fn a_loss_of_power_leaves_the_last_acknowledged_commit_or_the_one_in_flight() {
    let mut crashes = 0;
    let mut spills = 0;
    for seed in 0..90 {
        let run = Scenario::new(seed, SimulatedDisk::default());
        assert_eq!(run.failures, 0);
        spills += run.spills;
        crashes += run
            .crash(0, 3, &mut SmallRng::seed_from_u64(seed))
            .unwrap_or_else(|problem| panic!("seed {seed}, {problem}"));
    }
    assert!(crashes >= 10_000 && spills >= 100, "{crashes} crashes, {spills} spills");
}

#[test]
fn so_does_a_full_disk_or_a_failed_sync_at_any_operation() {
    let mut crashes = 0;
    for seed in 100..124 {
        for failing in 0..Scenario::new(seed, SimulatedDisk::default()).volume.operations() {
            let volume = SimulatedDisk::default();
            volume.0.lock().failing = Some(failing);
            let run = Scenario::new(seed, volume);
            assert!(
                run.failures > 0,
                "seed {seed}: the failure of operation {failing} was not reported"
            );
            let outcome = run.crash(failing, 1, &mut SmallRng::seed_from_u64(seed));
            crashes += outcome.unwrap_or_else(|problem| {
                panic!("seed {seed}, operation {failing} failing, {problem}")
            });
        }
    }
    assert!(crashes >= 10_000, "{crashes} crashes");
}

#[test]
fn the_simulation_notices_a_missing_sync() {
    let volume = SimulatedDisk::default();
    volume.0.lock().skips_syncs = true;
    assert!(Scenario::new(0, volume).crash(0, 10, &mut SmallRng::seed_from_u64(0)).is_err());
}

#[test]
fn a_commit_that_appends_nothing_does_not_claim_a_torn_tail() {
    let volume = Scenario::new(0, SimulatedDisk::default()).volume;
    let volume = SimulatedDisk::with_file(WORLD, [volume.bytes(WORLD), vec![7; 100]].concat());
    let mut store = open(&volume, WORLD, Access::Write).unwrap();
    store.set_section(8, store.section(7).cloned());
    store.commit().unwrap();
    assert!(open(&volume, WORLD, Access::Read).unwrap().section(8).is_some());
}

#[test]
fn spills_that_no_commit_followed_count_as_garbage() {
    let volume = Scenario::new(0, SimulatedDisk::default()).volume;
    let random = &mut SmallRng::seed_from_u64(0);
    let limits = Limits { collect_after: 0, spill_after: 0, ..Limits::DEFAULT };
    let mut store = Store { limits, ..open(&volume, WORLD, Access::Write).unwrap() };
    assert!(!store.wants_compaction().unwrap());
    let empty = store.empty(Voxel::AIR);
    while store.file_bytes().unwrap() < Some(1200 << 10) {
        edit(&mut store, &empty, &mut blank(), 5, random).unwrap();
        volume.0.lock().history.clear();
    }
    assert!(store.wants_compaction().unwrap());
}

#[test]
fn garbage_is_collected_even_if_a_commit_is_always_running() {
    let volume = Scenario::new(0, SimulatedDisk::default()).volume;
    let random = &mut SmallRng::seed_from_u64(0);
    volume.0.lock().delay = std::time::Duration::from_millis(5);
    let limits = Limits { collect_after: 2000, ..Limits::DEFAULT };
    let mut store = Store { limits, ..open(&volume, WORLD, Access::Write).unwrap() };
    let empty = store.empty(Voxel::AIR);
    for _ in 0..60 {
        store.set_section(8, Some(crate::Record::new(crate::Contents::default())));
        store.commit_in_background().unwrap();
        edit(&mut store, &empty, &mut blank(), 5, random).unwrap();
        assert!(store.arena.node_bytes() < 10_000);
    }
}
