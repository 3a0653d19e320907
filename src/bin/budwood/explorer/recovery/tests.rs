//! Sessions that end without saving, and those that come after them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use budwood::glam::I64Vec3;
use budwood::octree::{MaterialId, Region, Shape};
use budwood::world::{Color, Material, Smooth, World};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::file::JournalFile;
use super::{JournalHeader, RecoveryOffer};
use crate::explorer::saver::{SaveTarget, Saver};

struct Fixture {
    folder: tempfile::TempDir,
}

impl Fixture {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    fn journals(&self) -> PathBuf {
        self.folder.path().join("journals")
    }

    fn journal_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.journals()).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    fn world_file(&self) -> PathBuf {
        self.folder.path().join("w.bud")
    }

    /// A session on the world's file, or on a new world while there is none.
    fn open(&self, new: fn() -> World) -> (World, Saver, Option<RecoveryOffer>) {
        let (mut world, save_target) = match World::open(self.world_file()) {
            Ok(world) => (world, SaveTarget::OwnFile),
            Err(_) => (new(), SaveTarget::NewFileNear(self.world_file())),
        };
        let mut saver = Saver::new(&mut world, save_target);
        let offer = saver.keep_recovery_copy(&mut world, None, self.journals()).unwrap();
        (world, saver, offer)
    }
}

/// Ends a session with no save, once its journal has caught up.
fn crash(mut world: World, mut saver: Saver) {
    saver.finish(&mut world).unwrap();
    saver.poll(&mut world).unwrap();
}

fn set(world: &mut World, x: i64) {
    let mut edit = world.edit().unwrap();
    edit.set([x, 0, 0], MaterialId::from_u8(1)).unwrap();
    edit.finish().unwrap();
}

fn row(world: &mut World) -> [u16; 3] {
    [0, 1, 2].map(|x| world.get([x, 0, 0]).unwrap().get())
}

fn edit_at_random(world: &mut World, random: &mut SmallRng) {
    let at = I64Vec3::from([(); 3].map(|()| random.random_range(-9..9)));
    let layers: Vec<_> = world.layers().into_iter().map(|(id, _)| id).collect();
    let layer = layers[random.random_range(0..layers.len())];
    let mut edit = world.edit().unwrap();
    edit.select_layer(layer).unwrap();
    let color = Color::from_srgb([random.random_range(0..3), 9, 9]);
    let material = edit.add_material(Material::new(color)).unwrap();
    match random.random_range(0..6) {
        0 => edit.set(at, material).unwrap(),
        1 => edit.fill(&Shape::sphere(at, 3.0), MaterialId::AIR).unwrap(),
        2 => edit.fill_smooth(&Shape::sphere(at, 3.3), material).unwrap(),
        3 => edit.write(Region::new(at, at + 2).unwrap(), &[2_u8; 8]).unwrap(),
        4 => drop(edit.add_layer(&format!("layer {}", random.random::<u32>())).unwrap()),
        _ if layer == layers[0] => {}
        _ => edit.change_layer(layer, |layer| layer.offset.x += 1).unwrap(),
    }
    edit.finish().unwrap();
}

/// Each layer's name and place, and what it holds: its digest, and the looks of its materials.
fn content(world: &mut World) -> Vec<String> {
    let layers: Vec<_> = world.layers().into_iter().map(|(id, it)| (id, it.clone())).collect();
    let describe = |(id, layer)| {
        let voxels = world.layer_voxels(id).unwrap();
        let census = voxels.census().unwrap();
        let looks = Vec::from_iter(census.materials().map(|(id, _)| world.palette().get(id)));
        format!("{layer:?} {} {looks:?}", voxels.digest().unwrap())
    };
    layers.into_iter().map(describe).collect()
}

#[test]
fn any_edits_undos_and_saves_come_back_after_one_crash_or_several() {
    let mut restored = 0;
    for seed in 0..12 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let new = [World::new, || World::generated(Smooth::new(5)).unwrap()][seed as usize % 2];
        let fixture = Fixture::new();
        let mut expected = content(&mut new());
        for _ in 0..4 {
            let (mut world, mut saver, offer) = fixture.open(new);
            if let Some(offer) = offer {
                assert!(!offer.has_world_changed);
                saver.restore(&mut world, offer).unwrap();
                restored += 1;
            }
            assert_eq!(content(&mut world), expected, "seed {seed}");
            for _ in 0..random.random_range(1..10) {
                match random.random_range(0..12) {
                    0 => saver.start(&mut world).unwrap(),
                    1 => drop(saver.finish(&mut world).unwrap()),
                    2..5 => drop(world.undo().unwrap()),
                    5 => drop(world.redo().unwrap()),
                    _ => edit_at_random(&mut world, random),
                }
                saver.poll(&mut world).unwrap();
            }
            expected = content(&mut world);
            saver.finish(&mut world).unwrap();
            let is_unsaved = saver.is_needed(&mut world);
            crash(world, saver);
            assert!(fixture.journal_files().len() <= usize::from(is_unsaved), "seed {seed}");
        }
    }
    assert!(restored > 12, "{restored}");
}

#[test]
fn the_copy_holds_the_edit_and_not_the_world() {
    let fixture = Fixture::new();
    let random = &mut SmallRng::seed_from_u64(1);
    let noise: Vec<u8> = (0..1 << 18).map(|_| random.random_range(0..8)).collect();
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    edit.write(Region::new([0, 1, 0], [64, 65, 64]).unwrap(), &noise).unwrap();
    edit.finish().unwrap();
    world.save_as(fixture.world_file()).unwrap();
    drop(world);

    let (mut world, saver, _) = fixture.open(World::new);
    set(&mut world, 0);
    crash(world, saver);
    assert!(fs::metadata(&fixture.journal_files()[0]).unwrap().len() < 1000);
}

#[test]
fn a_line_that_was_cut_short_is_passed_over_and_a_damaged_one_keeps_the_file() {
    for (tail, is_damaged) in [(&br#"{"op": "set", "at": [2, 0"#[..], false), (b"\0\0\0\n", true)] {
        let fixture = Fixture::new();
        let (mut world, saver, _) = fixture.open(World::new);
        set(&mut world, 1);
        crash(world, saver);
        let path = fixture.journal_files().remove(0);
        fs::File::options().append(true).open(&path).unwrap().write_all(tail).unwrap();

        let (mut world, mut saver, offer) = fixture.open(World::new);
        assert_eq!(saver.restore(&mut world, offer.unwrap()).is_err(), is_damaged);
        assert_eq!(row(&mut world), [0, 1, 0]);
        crash(world, saver);
        assert_eq!(path.exists(), is_damaged);
    }
}

#[test]
fn an_offer_tells_of_a_world_that_has_changed_and_stays_until_it_is_answered() {
    let fixture = Fixture::new();
    World::new().save_as(fixture.world_file()).unwrap();
    let (mut world, saver, _) = fixture.open(World::new);
    set(&mut world, 0);
    crash(world, saver);
    let mut other = World::open(fixture.world_file()).unwrap();
    set(&mut other, 2);
    other.close().unwrap();

    let (world, saver, offer) = fixture.open(World::new);
    assert!(offer.unwrap().has_world_changed);
    saver.close(world).unwrap();
    let (mut world, mut saver, offer) = fixture.open(World::new);
    saver.restore(&mut world, offer.unwrap()).unwrap();
    assert_eq!(row(&mut world), [1, 0, 1]);
    saver.close(world).unwrap();
    assert_eq!(fixture.journal_files(), [] as [PathBuf; 0]);
}

#[test]
fn only_the_journal_of_a_dead_session_on_the_same_source_is_offered() {
    let fixture = Fixture::new();
    let [ours, theirs] =
        ["a.bud", "b.bud"].map(|name| JournalHeader::of_save(Path::new(name), Some(1)));
    let live = JournalFile::create(&fixture.journals(), &ours).unwrap();
    drop(JournalFile::create(&fixture.journals(), &theirs).unwrap());
    let (offer, others) = RecoveryOffer::find(&fixture.journals(), &ours);
    assert!(offer.is_none() && others.len() == 1 && others[0].contains("b.bud"), "{others:?}");

    drop(live);
    RecoveryOffer::find(&fixture.journals(), &ours).0.unwrap().discard().unwrap();
    assert_eq!(fixture.journal_files().len(), 1);
}
