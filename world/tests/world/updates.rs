//! Generators that change: new versions, added roles, and roles that are blocks.

use budwood_octree::Region;
use budwood_world::{
    Blockset, Chunk, Error, Generator, OldGround, Recipe, Result, Role, RoleDef, Stance,
    StreamOptions, Streamer, World,
};

use crate::files::saved;
use crate::{at, change, color, cube, fill, id};

/// A plain of its last role, which is as high as ten times its version.
struct Plain {
    version: u32,
    roles: Vec<RoleDef>,
}

fn plain(version: u32, ids: &[&str]) -> Plain {
    let role = |id: &&str| match id.strip_prefix("basic:") {
        Some(block) => RoleDef::block(&Blockset::basic(), block, Stance::UPRIGHT).unwrap(),
        None => RoleDef::plain(id, [id.len() as u8, 0, 0]),
    };
    Plain { version, roles: ids.iter().map(role).collect() }
}

impl Generator for Plain {
    fn recipe(&self) -> Recipe {
        Recipe::new("plain", self.version, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        self.roles.clone()
    }

    fn fill(&self, chunk: &mut Chunk<'_>) -> Result<()> {
        let ground =
            Region::clamped([i64::MIN; 3], [i64::MAX, 10 * i64::from(self.version), i64::MAX]);
        chunk.fill(ground, Role(self.roles.len() as u16));
        Ok(())
    }

    /// Only the third version has coarse chunks.
    fn coarsest_lod(&self) -> u8 {
        if self.version == 3 { 2 } else { 0 }
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        (region.min().y >= 10 * i64::from(self.version)).then_some(Role::AIR)
    }
}

/// A world of the first version, with a pit, a tower of a material of its own, and a sign.
fn played() -> World {
    let mut world = World::generated(plain(1, &["sand", "stone"])).unwrap();
    fill(&mut world, cube(2, 6), 0);
    change(&mut world, |edit| {
        let own = edit.add_material(color(1))?;
        edit.set([0, 12, 0], own)?;
        edit.set_data([9, 9, 9], "sign", "home")
    });
    world
}

#[test]
fn a_save_moves_to_a_new_version_with_every_edit() {
    let (_folder, path, world) = saved(played());
    world.close().unwrap();
    let second = || plain(2, &["stone", "clay", "granite"]);
    let mut world = World::open(&path).unwrap();
    world.update_generator(second(), OldGround::Replace).unwrap();
    world.close().unwrap();

    let mut world = World::open_or_create(&path, second()).unwrap();
    let slots = ["stone", "clay", "granite"].map(|it| world.palette().slot_of("generator", it));
    assert_eq!(slots.map(|it| it.unwrap().get()), [17, 19, 20]);
    let probes = [[3; 3], [0, 12, 0], [9; 3], [0, 15, 0], [0, 20, 0]];
    assert_eq!(probes.map(|it| at(&mut world, it)), [0, 18, 17, 20, 0]);
    assert_eq!(world.data([9; 3], "sign").unwrap(), Some("home"));
    while world.undo().unwrap().is_some() {}
    assert_eq!(probes.map(|it| at(&mut world, it)), [20, 20, 20, 20, 0]);
    world.check().unwrap();
}

#[test]
fn the_old_ground_stays_around_the_edits_and_nowhere_else() {
    let mut world = played();
    assert_eq!(at(&mut world, [900, 15, 0]), 0);
    world.update_generator(plain(9, &["granite"]), OldGround::KeepWithin(20)).unwrap();
    let probes = [[3; 3], [-20, 9, 0], [-20, 15, 0], [0, 32, 0], [0, 80, 0], [900, 15, 0]];
    assert_eq!(probes.map(|it| at(&mut world, it)), [0, 17, 0, 0, 19, 19]);
    assert_eq!(world.history().unwrap().len(), 2);
}

#[test]
fn a_streamer_follows_an_update() {
    let mut world = played();
    let mut streamer = Streamer::new(&world, StreamOptions::default()).unwrap();
    streamer.focus([0, 15, 0], 100.0, None);
    streamer.flush(&mut world).unwrap();
    world.update_generator(plain(2, &["granite"]), OldGround::Replace).unwrap();
    streamer.flush(&mut world).unwrap();
    assert_eq!(world.snapshot().get([20, 15, 0]).unwrap().material(), Some(id(19)));
}

#[test]
fn a_streamer_gains_and_loses_levels_of_detail_with_an_update() {
    let mut world = played();
    let mut running = Streamer::new(&world, StreamOptions::default()).unwrap();
    let loaded = |streamer: &mut Streamer, world: &mut World| {
        for _frame in 0..2 {
            streamer.focus([0, 15, 0], 100.0, None);
            streamer.flush(world).unwrap();
        }
        streamer.resident()
    };
    let fine = loaded(&mut running, &mut world);
    for version in [3, 4] {
        world.update_generator(plain(version, &["granite"]), OldGround::Replace).unwrap();
        let mut other = World::generated(plain(version, &["granite"])).unwrap();
        let mut fresh = Streamer::new(&other, StreamOptions::default()).unwrap();
        let expected = loaded(&mut fresh, &mut other);
        assert_eq!(loaded(&mut running, &mut world), expected);
        assert_eq!(expected > fine, version == 3);
    }
}

#[test]
fn an_update_that_is_refused_changes_nothing() {
    let (_folder, path, world) = saved(played());
    world.close().unwrap();
    let mut world = World::open(&path).unwrap();
    let before = world.to_json().unwrap();
    let lacking = world.update_generator(plain(2, &["clay"]), OldGround::KeepWithin(1));
    assert!(matches!(lacking, Err(Error::MissingGenerator(_))));
    let other = world.update_generator(budwood_generators::Smooth::new(0), OldGround::Replace);
    assert!(matches!(other, Err(Error::OtherGenerator { .. })));
    assert_eq!(world.to_json().unwrap(), before);
}

#[test]
fn a_role_that_is_added_without_a_new_version_grows_the_palette() {
    let (_folder, path, world) = saved(played());
    world.close().unwrap();
    for _ in 0..2 {
        let mut world = World::open_or_create(&path, plain(1, &["sand", "stone", "ore"])).unwrap();
        assert_eq!((at(&mut world, [50, 0, 0]), world.palette().used()), (19, 19));
        world.close().unwrap();
    }
}

#[test]
fn a_role_can_be_a_textured_block() {
    let fresh = World::generated(plain(1, &["basic:brick"])).unwrap();
    let mut updated = played();
    updated.update_generator(plain(2, &["basic:brick"]), OldGround::Replace).unwrap();
    for mut world in [fresh, updated] {
        let ground = world.get([50, 0, 0]).unwrap();
        assert_eq!(
            Vec::from_iter(world.palette().blocks(ground).map(|it| it.name)),
            ["basic:brick"]
        );
        let mut edit = world.edit().unwrap();
        assert_eq!(edit.add_block("basic:brick", Stance::UPRIGHT).unwrap(), ground);
    }
}
