//! Blocks, blocksets and merged cells.

use std::collections::HashSet;

use budwood_octree::{Axis, MaterialId, Point, Ray, Region, Shape};
use budwood_world::backend::Geometry;
use budwood_world::{
    Atlas, Block, BlockShape, Blockset, Body, Command, Gait, Hint, LayerId, MaterialGroup,
    Orientation, Origin, Redefinition, Side, Space, Stance, Stroke, Sweep, World,
};
use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{at, change, color, cube, digest, fill, id};

const UP: Stance = Stance::UPRIGHT;

/// `test:0` to `test:8` are the shapes, in order.
fn blockset(name: &str) -> Blockset {
    let atlas = Atlas::paint(2, 6, |tile, at| [40 * tile as u8, 99 * at.x as u8, 0, 255]).unwrap();
    let mut set = Blockset::new(name, atlas).unwrap();
    for (number, &shape) in BlockShape::ALL.iter().enumerate() {
        set.set_block(&number.to_string(), Block::new(shape, 1)).unwrap();
    }
    set
}

fn linked() -> World {
    let mut world = World::new();
    change(&mut world, |edit| edit.link_blockset(blockset("test")));
    world
}

fn put(world: &mut World, block: &str, stance: Stance, at: [i64; 3]) -> bool {
    change(world, |edit| edit.build(block, stance, Stroke::Merge(at.into())))
}

fn names(world: &mut World, at: [i64; 3]) -> Vec<(String, Stance)> {
    let material = world.get(at).unwrap();
    let mut names: Vec<_> =
        world.palette().blocks(material).map(|it| (it.name.into(), it.stance)).collect();
    names.sort();
    names
}

/// Whether a point of a cell is in a shape, by a formula.
fn is_inside(shape: BlockShape, stance: Stance, point: DVec3) -> bool {
    let own = |side| 0.5 + (point - 0.5).dot(stance.carry(side).step().as_dvec3());
    let [x, y, z] = [Side::Right, Side::Top, Side::Front].map(own);
    (point - 0.5).abs().max_element() < 0.5
        && match shape {
            BlockShape::Slab => y < 0.5,
            BlockShape::Pole => (x - 0.5).abs().max((z - 0.5).abs()) < 0.125,
            BlockShape::Ramp => y + z < 1.0,
            BlockShape::RampInner => y + x.min(z) < 1.0,
            BlockShape::RampOuter => y + x.max(z) < 1.0,
            BlockShape::Stair => y < 0.5 || z < 0.5,
            BlockShape::StairInner => y < 0.5 || x.min(z) < 0.5,
            BlockShape::StairOuter => y < 0.5 || x.max(z) < 0.5,
            _ => true,
        }
}

fn any_block(random: &mut SmallRng) -> (usize, Stance) {
    (random.random_range(1..9), Stance::all().nth(random.random_range(0..48)).unwrap())
}

#[test]
fn the_stances_are_the_48_symmetries_of_a_cube_and_compose() {
    let sides = |stance: Stance| Side::ALL.map(|side| stance.carry(side));
    assert_eq!(Stance::all().map(sides).collect::<HashSet<_>>().len(), 48);
    let quarter = Orientation::new(1).unwrap();
    for stance in Stance::all() {
        assert_eq!(
            (Stance::new(stance.turn(), stance.top()), stance.carry(Side::Top)),
            (stance, stance.top())
        );
        let step = stance.carry(Side::Front).step();
        assert_eq!(
            stance.turned(quarter).carry(Side::Front).step(),
            [-step.z, step.y, step.x].into()
        );
        assert_eq!(stance.flipped(Axis::Z).carry(Side::Front).step(), step.with_z(-step.z));
    }
}

#[test]
fn the_faces_of_any_one_or_two_shapes_are_closed_and_lie_just_between_inside_and_outside() {
    let random = &mut SmallRng::seed_from_u64(1);
    let singles = (0..9).flat_map(|shape| Stance::all().map(move |stance| vec![(shape, stance)]));
    let pairs: Vec<_> = (0..600).map(|_| vec![any_block(random), any_block(random)]).collect();
    for blocks in singles.chain(pairs) {
        let shapes = || blocks.iter().map(|&(shape, stance)| (BlockShape::ALL[shape], stance));
        let holds = |point| shapes().any(|(shape, stance)| is_inside(shape, stance, point));
        let mut flux = DVec3::ZERO;
        for polygon in Geometry::of(shapes()).polygons {
            let corners: Vec<_> = polygon.corners.iter().map(|it| it.as_dvec3()).collect();
            for pair in corners[1..].windows(2) {
                let area = (pair[0] - corners[0]).cross(pair[1] - corners[0]);
                let point = 0.31 * corners[0] + 0.42 * pair[0] + 0.27 * pair[1];
                let lift = 1e-5 * polygon.normal.as_dvec3();
                assert!(
                    area.dot(lift) > 0.0 && holds(point - lift) && !holds(point + lift),
                    "{blocks:?}"
                );
                flux += area;
            }
        }
        assert_eq!(flux, DVec3::ZERO, "{blocks:?}");
    }
}

#[test]
fn rays_meet_shapes_where_a_march_in_small_steps_does() {
    let random = &mut SmallRng::seed_from_u64(2);
    let far = I64Vec3::splat(1 << 59);
    for _ in 0..40 {
        // A cube of equal cells is one bud, which a ray must cross cell by cell.
        let mut world = linked();
        let (shape, stance) = any_block(random);
        let bud = Shape::cuboid(Region::new(far, far + 8).unwrap());
        change(&mut world, |edit| edit.build(&format!("test:{shape}"), stance, Stroke::Fill(bud)));
        for _ in 0..30 {
            let mut point = || DVec3::ZERO.map(|_| random.random_range(-1.0..9.0));
            let from = point();
            let way = (point() - 4.0).normalize();
            let holds = |t: f64| {
                let point = from + way * t;
                (point - 4.0).abs().max_element() < 4.0
                    && is_inside(BlockShape::ALL[shape], stance, point - point.floor())
            };
            let pick = world.pick(&Ray::new(Point::new(far, from), way).unwrap()).unwrap();
            let end = pick.map_or(20.0, |it| it.hit.distance);
            assert!(!(0..(end * 500.0) as u32).any(|step| holds(f64::from(step) / 500.0)));
            if let Some(pick) = pick {
                assert!(holds(end + 1e-7) && pick.layer == Some(LayerId::BASE));
                assert!(end == 0.0 || pick.hit.normal.dot(way) < 0.0);
            }
        }
    }
}

#[test]
fn each_placed_state_has_one_id_which_leads_back_to_its_set() {
    let mut world = linked();
    change(&mut world, |edit| edit.link_blockset(blockset("другой")));
    let mut ids = HashSet::new();
    for _ in 0..2 {
        let mut edit = world.edit().unwrap();
        for (name, stance) in ["test:0", "test:6", "другой:6"]
            .iter()
            .flat_map(|it| Stance::all().map(move |s| (it, s)))
        {
            let id = edit.add_block(name, stance).unwrap();
            let placed: Vec<_> = edit.palette().blocks(id).map(|it| (it.name, it.stance)).collect();
            assert_eq!(placed, [(*name, stance)]);
            assert_eq!(edit.palette().voxel(id).unwrap().is_ground(), *name == "test:0");
            ids.insert(id);
        }
        edit.finish().unwrap();
    }
    assert_eq!((ids.len(), world.palette().used()), (144, 15 + 144));
    let error = world.edit().unwrap().add_block("test:nine", UP).unwrap_err();
    assert!(error.to_string().contains("\"test:nine\""));
}

#[test]
fn a_pair_is_the_same_in_either_order_and_any_other_write_replaces_both() {
    let blocks = [("test:1", UP), ("test:2", UP.flipped(Axis::Y))];
    let mut world = linked();
    for (x, order) in [[0, 1], [1, 0]].into_iter().enumerate() {
        assert!(order.iter().all(|&it| put(
            &mut world,
            blocks[it].0,
            blocks[it].1,
            [x as i64, 0, 0]
        )));
    }
    assert_eq!(at(&mut world, [0, 0, 0]), at(&mut world, [1, 0, 0]));
    assert_eq!(names(&mut world, [0; 3]), blocks.map(|(name, stance)| (name.to_owned(), stance)));
    assert!(!put(&mut world, "test:1", UP, [0; 3]), "it is there already");

    fill(&mut world, cube(5, 6), 1);
    put(&mut world, "test:1", UP, [6; 3]);
    for (block, cell, problem) in
        [("test:3", 0, "two blocks"), ("test:3", 5, "no block"), ("test:0", 6, "cube")]
    {
        let mut edit = world.edit().unwrap();
        let error = edit.build(block, UP, Stroke::Merge([cell; 3].into())).unwrap_err();
        assert!(error.to_string().contains(problem) && !edit.finish().unwrap(), "{error}");
    }
    change(&mut world, |edit| edit.build("test:3", UP, Stroke::Set([0; 3].into())));
    assert_eq!(names(&mut world, [0; 3]), [("test:3".into(), UP)]);
    world.undo().unwrap();
    assert_eq!(names(&mut world, [0; 3]).len(), 2);
}

#[test]
fn a_redefinition_says_what_it_changed_and_is_undone() {
    let mut world = linked();
    put(&mut world, "test:1", UP, [0; 3]);
    type Change = fn(&mut Block);
    let cases: [(Change, _); 5] = [
        (|it| it.label = "Flag".into(), Redefinition::Metadata),
        (|it| it.tiles[3] = 4, Redefinition::Tiles),
        (|it| it.light = [1, 2, 3], Redefinition::Tiles),
        (|it| it.blend = Some("earth".into()), Redefinition::Occlusion),
        (|it| it.shape = BlockShape::Ramp, Redefinition::Occlusion),
    ];
    for (alter, expected) in cases {
        let mut block = Block::new(BlockShape::Slab, 1);
        let material = world.get([0; 3]).unwrap();
        alter(&mut block);
        let mut edit = world.edit().unwrap();
        assert_eq!(edit.set_block("test", "1", block.clone()).unwrap(), expected);
        edit.finish().unwrap();
        assert_eq!(world.palette().blocks(material).next().unwrap().block, &block);
        world.undo().unwrap();
        assert_eq!(world.palette().blockset("test"), Some(&blockset("test")));
    }
}

#[test]
fn a_cube_that_becomes_a_slab_or_glass_moves_to_an_open_slot_on_every_layer() {
    let mut world = linked();
    change(&mut world, |edit| {
        edit.build("test:0", UP, Stroke::Fill(Shape::cuboid(cube(0, 1 << 40))))?;
        let upper = edit.add_layer("upper")?;
        edit.select_layer(upper)?;
        edit.build("test:0", UP, Stroke::Set([-5; 3].into()))
    });
    let before = digest(&world);
    let is_ground =
        |world: &World| [-5, 77].map(|it| world.stored().get([it; 3]).unwrap().is_ground());
    change(&mut world, |edit| {
        edit.set_block("test", "0", Block::new(BlockShape::Slab, 1)).map(drop)
    });
    assert_eq!(
        (is_ground(&world), names(&mut world, [-5; 3])),
        ([false; 2], vec![("test:0".into(), UP)])
    );
    world.undo().unwrap();
    assert_eq!(digest(&world), before);

    let mut pane = Block::new(BlockShape::Cube, 1);
    pane.group = Some("group".into());
    change(&mut world, |edit| {
        edit.set_group("test", "group", MaterialGroup::default())?;
        edit.set_block("test", "0", pane).map(drop)
    });
    assert_eq!(digest(&world), before);
    let glass = MaterialGroup::new(Hint::Glass { alpha: 0.1, ior: 1.5, attenuation: 0.0 });
    change(&mut world, |edit| edit.set_group("test", "group", glass));
    assert_eq!(is_ground(&world), [false; 2]);
    assert!(
        world.scene().pick_opaque(&Ray::new([-5, 0, -5], DVec3::NEG_Y).unwrap()).unwrap().is_none()
    );
}

#[test]
fn blocks_survive_files_packs_merges_and_unlinking() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = linked();
    put(&mut world, "test:3", UP, [0; 3]);
    put(&mut world, "basic:torch", UP.flipped(Axis::X), [0; 3]);
    let expected = names(&mut world, [0; 3]);
    change(&mut world, |edit| edit.unlink_blockset("test"));
    assert_eq!(names(&mut world, [0; 3]), expected[..1]);
    world.save_as(folder.path().join("w.bud")).and_then(|()| world.close()).unwrap();

    let mut world = World::open(folder.path().join("w.bud")).unwrap();
    world.undo().and_then(|_| world.check()).unwrap();
    let mut other = World::new();
    change(&mut other, |edit| (0..9).try_for_each(|red| edit.add_material(color(red)).map(drop)));
    change(&mut other, |edit| edit.merge(&world));
    let unpacked = World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
    assert_ne!(at(&mut other, [0; 3]), at(&mut world, [0; 3]));
    for mut world in [world, other, unpacked] {
        assert_eq!(names(&mut world, [0; 3]), expected);
    }
}

#[test]
fn a_templates_blocks_turn_with_it() {
    let mut world = linked();
    put(&mut world, "test:6", UP, [0; 3]);
    change(&mut world, |edit| edit.save_template("step", cube(0, 1), None));
    for (x, turn) in (1..).zip(Orientation::ALL) {
        change(&mut world, |edit| edit.place_template("step", [x, 0, 0], turn));
        assert_eq!(names(&mut world, [x, 0, 0]), [("test:6".into(), Stance::new(turn, Side::Top))]);
    }
}

#[test]
fn bodies_rest_on_shapes_fit_beside_them_and_walk_up_ramps_and_stairs() {
    let mut world = linked();
    put(&mut world, "test:1", UP, [0; 3]);
    let small = |y: f64| Body::standing(Point::new([0; 3], [0.5, y, 0.5]), [0.2; 3]).unwrap();
    let Sweep::Hit(contact) = world.collider().sweep(small(3.0), [0.0, -9.0, 0.0]).unwrap() else {
        panic!()
    };
    assert!((contact.distance - 2.5).abs() < 1e-9);
    assert_eq!(
        [0.1, 0.4, 0.6].map(|y| world.collider().overlap(small(y)).unwrap()),
        [Space::Blocked, Space::Blocked, Space::Clear]
    );

    for block in ["test:3", "test:6"] {
        let mut world = linked();
        fill(&mut world, Region::new([-9, -1, -20], [9, 0, 9]).unwrap(), 1);
        fill(&mut world, Region::new([-9, 0, -20], [9, 6, -6]).unwrap(), 1);
        (0..6).for_each(|step| _ = put(&mut world, block, UP, [0, step, -1 - step]));
        let mut gait = Gait::default();
        gait.step_height = 0.55;
        let mut body =
            Body::standing(Point::new([0, 0, 2], [0.5, 0.0, 0.0]), [0.6, 1.8, 0.6]).unwrap();
        for _ in 0..200 {
            body = world.collider().move_and_slide(body, [0.0, -0.02, -0.1], gait).unwrap().body;
        }
        assert!((body.min() - Point::from([0, 6, 0])).y.abs() < 0.02, "{block}: {body:?}");
    }
}

#[test]
fn peers_that_place_new_blocks_at_once_do_not_clash_over_a_slot() {
    let (sender, receiver) = std::sync::mpsc::channel();
    for (x, block) in [(0, "basic:brick_stair"), (1, "basic:torch")] {
        let mut peer = World::new();
        let sender = sender.clone();
        peer.observe(move |command, _| sender.send(command.to_string()).unwrap());
        put(&mut peer, block, UP.flipped(Axis::Y), [x, 0, 0]);
        put(&mut peer, block, UP.flipped(Axis::Y), [x, 0, 0]);
    }
    let mut host = World::new();
    let lines = Vec::from_iter(receiver.try_iter());
    assert_eq!(
        lines[1],
        r#"{"op":"set","at":[1,0,0],"block":"basic:torch","top":"bottom","merge":true}"#
    );
    let mut edit = host.edit_as(Origin::Remote).unwrap();
    lines.iter().for_each(|line| edit.apply(&line.parse().unwrap()).unwrap());
    edit.finish().unwrap();
    assert_eq!([0, 1].map(|x| at(&mut host, [x, 0, 0])), [16, 17]);
}

#[test]
fn what_makes_no_sense_is_refused_by_name() {
    let block = |rest: &str| {
        format!(r#"{{"op": "block", "blockset": "test", "block": {{"id": "odd", {rest}}}}}"#)
    };
    let mut world = linked();
    put(&mut world, "test:1", UP, [0; 3]);
    for (line, words) in [
        (block(r#""tiles": 8"#), "tile 8"),
        (block(r#""tiles": {"top": 1}"#), "no tile for its left"),
        (block(r#""tiles": {"all": 1, "up": 2}"#), "\"up\""),
        (block(r#""tiles": 0, "light": [16, 0, 0]"#), "light of 16"),
        (block(r#""tiles": 0, "group": "gone""#), "\"gone\""),
        (block(r#""tiles": 0, "shape": "cone""#), "cone"),
        (r#"{"op": "group", "blockset": "gone", "name": "a", "group": {}}"#.into(), "\"gone\""),
        (r#"{"op": "set", "block": "basic:gone"}"#.into(), "basic:gone"),
        (r#"{"op": "set", "block": "test:1", "material": 1}"#.into(), "either"),
        (r#"{"op": "set", "material": 1, "turn": 1}"#.into(), "\"turn\""),
        (r##"{"op": "restyle", "id": 16, "color": "#000000"}"##.into(), "redefine"),
    ] {
        let mut edit = world.edit().unwrap();
        let error = line.parse().and_then(|command: Command| edit.apply(&command)).unwrap_err();
        assert!(error.to_string().contains(words) && !edit.finish().unwrap(), "{line}: {error}");
    }
    assert!(Blockset::new("a:b", blockset("c").atlas().clone()).is_err());
    assert!(
        Atlas::new(3, [3, 3], vec![[0; 4]; 9]).is_err()
            && Atlas::new(2, [2, 2], Vec::new()).is_err()
    );
    assert!(Atlas::paint(512, u32::MAX, |_, _| [0; 4]).is_err());
    assert_eq!(
        world.palette().blocks(MaterialId::AIR).count() + world.palette().blocks(id(1)).count(),
        0
    );
}
