//! Counting pieces, cutting them loose and landing them, against a plain flood fill.

use std::collections::{BTreeMap, HashSet};
use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use budwood_generators::Terrain;
use budwood_octree::{MaterialId, Point, Region, Shape};
use budwood_world::{
    Body, Command, Error, Gait, Origin, Piece, Side, Stance, Support, World, count_pieces,
};
use glam::{DQuat, DVec3, I64Vec3};
use parking_lot::Mutex;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{at, change, cube, digest, fill, id, places};

const SITES: [I64Vec3; 3] =
    [I64Vec3::splat(-9), I64Vec3::new(55, -140, 375), I64Vec3::new(1 << 59, -1 << 59, 1 << 59)];
const WATER: u16 = 9;

type Voxels = HashSet<I64Vec3>;

fn boxed(min: [i64; 3], max: [i64; 3]) -> Region {
    Region::new(min, max).unwrap()
}

fn flood_fill(mut left: Voxels) -> Vec<Voxels> {
    let mut pieces = Vec::new();
    for seed in left.clone() {
        let mut piece = Voxels::new();
        let mut pending = vec![seed];
        while let Some(voxel) = pending.pop() {
            if left.remove(&voxel) {
                piece.insert(voxel);
                pending.extend(I64Vec3::AXES.into_iter().flat_map(|it| [voxel + it, voxel - it]));
            }
        }
        pieces.extend((!piece.is_empty()).then_some(piece));
    }
    pieces
}

fn solids_in(world: &World, region: Region) -> Voxels {
    let mut reader = world.snapshot().reader();
    places(region).filter(|&it| reader.get(it).unwrap().is_visible()).collect()
}

fn voxels_of(piece: &Piece) -> Voxels {
    piece.cells().map(|cell| piece.corner().voxel() + cell).collect()
}

fn materials(world: &World) -> BTreeMap<MaterialId, u128> {
    world.stored().census().unwrap().materials().collect()
}

fn random_box(random: &mut SmallRng, region: Region, longest: i64) -> Region {
    let min = region.min() + region.size().map(|side| random.random_range(0..side));
    let size = I64Vec3::ONE.map(|_| random.random_range(1..=longest));
    Region::new(min, (min + size).min(region.max())).unwrap()
}

/// Noise near the density at which it first holds together, with boxes of stone and of air in it.
fn random_world(random: &mut SmallRng, region: Region) -> World {
    let density = random.random_range(0.0..0.55);
    let mut world = World::new();
    change(&mut world, |edit| {
        for voxel in places(region) {
            if random.random_bool(density) {
                edit.set(voxel, id(random.random_range(1..5)))?;
            }
        }
        (0..8)
            .try_for_each(|n| edit.fill(&Shape::cuboid(random_box(random, region, 18)), id(n % 2)))
    });
    world
}

/// Digs a box, and gives what that cuts loose.
fn dig(world: &mut World, region: Region, support: Support) -> Vec<Piece> {
    let mut edit = world.edit().unwrap();
    edit.fill(&Shape::cuboid(region), MaterialId::AIR).unwrap();
    let pieces = edit.cut_loose(support).unwrap();
    edit.finish().unwrap();
    pieces
}

fn lift(world: &mut World, voxel: impl Into<I64Vec3>) -> Piece {
    let mut edit = world.edit().unwrap();
    let piece = edit.lift(voxel, 1 << 20).unwrap().unwrap();
    edit.finish().unwrap();
    piece
}

fn land(world: &mut World, piece: &Piece, max_drop: u32) {
    change(world, |edit| edit.land(piece, max_drop).map(drop));
}

/// A smooth ball of radius 10, of two materials.
fn ball(center: I64Vec3) -> World {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.fill_smooth(&Shape::sphere(center, 10.0), id(3))?;
        edit.paint(&Shape::sphere(center + 5, 6.0), id(7))
    });
    world
}

#[test]
fn the_count_agrees_with_a_flood_fill() {
    assert_eq!(count_pieces(&World::new().stored()).unwrap(), 0);
    for seed in 0..30 {
        let mut random = SmallRng::seed_from_u64(seed);
        let corner = SITES[seed as usize % 3];
        let region = Region::new(corner, corner + 28).unwrap();
        let world = random_world(&mut random, region);
        let expected = flood_fill(solids_in(&world, region)).len();
        assert_eq!(count_pieces(&world.stored()).unwrap(), expected as u128, "seed {seed}");
    }
}

#[test]
fn huge_boxes_are_counted_by_their_nodes() {
    let mut world = World::new();
    for (half, material) in [(1 << 55, 1), ((1 << 50) + 3, 0), ((1 << 50) + 2, WATER), (77, 0)] {
        fill(&mut world, cube(-half, half), material);
    }
    fill(&mut world, cube(1, 2), 4);
    assert_eq!(count_pieces(&world.stored()).unwrap(), 3);
}

#[test]
fn what_falls_agrees_with_a_flood_fill() {
    let mut fallen = 0;
    for seed in 0..120 {
        let mut random = SmallRng::seed_from_u64(seed);
        let corner = SITES[seed as usize % 3];
        let region = Region::new(corner, corner + 20).unwrap();
        let mut world = random_world(&mut random, region);
        let mut support = Support::default();
        support.anchor = random.random_bool(0.5).then(|| random_box(&mut random, region, 12));
        support.max_voxels = [20, 300, 1 << 20][random.random_range(0..3)];
        let holes = [(); 3].map(|()| random_box(&mut random, region, 9));
        let holes = &holes[..random.random_range(1..=3)];

        let before = solids_in(&world, region);
        let mut edit = world.edit().unwrap();
        holes.iter().for_each(|&it| edit.fill(&Shape::cuboid(it), MaterialId::AIR).unwrap());
        let pieces = edit.cut_loose(support).unwrap();
        edit.finish().unwrap();
        let mut pieces = Vec::from_iter(pieces.iter().map(voxels_of));
        fallen += pieces.len();

        let is_dug = |voxel: &I64Vec3| holes.iter().any(|hole| hole.contains(*voxel));
        let is_anchored = |part: &Voxels| {
            support.anchor.is_some_and(|anchor| part.iter().any(|&it| anchor.contains(it)))
        };
        let is_held = |part: &Voxels| is_anchored(part) || part.len() as u64 > support.max_voxels;
        let mut standing = Voxels::new();
        for whole in flood_fill(before) {
            let parts = flood_fill(whole.iter().copied().filter(|it| !is_dug(it)).collect());
            let (fell, stayed): (Vec<_>, Vec<_>) = parts.iter().partition(|it| pieces.contains(it));
            if !whole.iter().any(is_dug) {
                assert!(fell.is_empty(), "seed {seed}");
            } else if is_anchored(&whole) || parts.iter().any(is_held) {
                assert!(stayed.iter().copied().all(is_held), "seed {seed}");
                assert!(!fell.iter().copied().any(is_held), "seed {seed}");
            } else if !parts.is_empty() {
                assert_eq!(stayed.len(), 1, "seed {seed}");
                assert!(fell.iter().all(|it| it.len() <= stayed[0].len()), "seed {seed}");
            }
            pieces.retain(|piece| !fell.contains(&piece));
            standing.extend(stayed.into_iter().flatten());
        }
        assert!(pieces.is_empty(), "seed {seed}");
        assert!(solids_in(&world, region) == standing, "seed {seed}");
    }
    assert!(fallen > 100, "{fallen}");
}

#[test]
fn water_holds_nothing_and_other_layers_do() {
    let mut world = World::new();
    fill(&mut world, boxed([-30, -5, -30], [30, 0, 30]), 1);
    fill(&mut world, boxed([-30, 0, -30], [30, 9, 30]), WATER);
    fill(&mut world, boxed([0, 0, 0], [1, 5, 1]), 2);
    change(&mut world, |edit| {
        let layer = edit.add_layer("top")?;
        edit.select_layer(layer)?;
        edit.fill(&Shape::cuboid(boxed([0, 5, 0], [1, 20, 1])), id(3))
    });
    let pieces = dig(&mut world, boxed([0, 1, 0], [1, 2, 1]), Support::default());
    assert_eq!(Vec::from_iter(pieces.iter().map(Piece::voxel_count)), [18]);
    let left = [[0, 0, 0], [0, 3, 0], [0, 15, 0], [1, 3, 0]].map(|it| at(&mut world, it));
    assert_eq!(left, [2, 0, 0, WATER]);
}

#[test]
fn a_piece_past_the_limit_stays_or_is_refused() {
    let mut world = World::new();
    fill(&mut world, boxed([-1 << 40, -1 << 40, -1 << 40], [1 << 40, 0, 1 << 40]), 1);
    fill(&mut world, boxed([0, 0, 0], [2, 51, 2]), 2);
    let support = Support::default().with_max_voxels(199);
    assert!(dig(&mut world, boxed([0, 0, 0], [2, 1, 2]), support).is_empty());

    let mut edit = world.edit().unwrap();
    for (voxel, limit) in [([0, 9, 0], 199), ([0, -9, 0], 1 << 20)] {
        let error = edit.lift(voxel, limit).unwrap_err();
        assert!(matches!(error, Error::PieceTooLarge { .. }), "{error}");
        assert!(error.to_string().contains(&limit.to_string()));
    }
    assert!(matches!(edit.lift([0, 9, 0], u64::MAX), Err(Error::InvalidPieceLimit(_))));
    assert!(edit.lift([9, 9, 9], 5).unwrap().is_none());
    assert!(!edit.finish().unwrap());
    let mut edit = world.edit().unwrap();
    assert_eq!(edit.lift([0, 9, 0], 200).unwrap().unwrap().voxel_count(), 200);
    edit.fill(&Shape::cuboid(cube(-1 << 30, 0)), MaterialId::AIR).unwrap();
    assert!(matches!(edit.cut_loose(support), Err(Error::TooMuchRemoved { .. })));
}

#[test]
fn a_smooth_piece_lands_square_exactly_as_it_was() {
    for center in SITES {
        let mut world = ball(center);
        let before = digest(&world);
        let mut piece = lift(&mut world, center);
        assert_eq!(world.stored().bounds().unwrap(), None);
        // A third of a turn about the diagonal, three times, each a little off the grid.
        for _ in 0..3 {
            let turn = DQuat::from_axis_angle(DVec3::ONE.normalize(), 120.5f64.to_radians());
            piece.set_pose(Point::from(center) + turn * DVec3::splat(-10.1), turn).unwrap();
            land(&mut world, &piece, 0);
            piece = lift(&mut world, center);
        }
        land(&mut world, &piece, 0);
        assert_eq!(digest(&world), before);
    }
}

#[test]
fn at_any_angle_and_in_any_crowd_no_voxel_is_made_or_lost() {
    for seed in 0..18 {
        let mut random = SmallRng::seed_from_u64(seed);
        let center = SITES[seed as usize % 3];
        let mut world = ball(center);
        // In the open, half buried, or wholly.
        let top = center + I64Vec3::new(70, [-20, 0, 30][seed as usize / 3 % 3], 30);
        fill(&mut world, Region::new(center + I64Vec3::new(12, -40, -30), top).unwrap(), 1);
        let before = materials(&world);
        let mut piece = lift(&mut world, center);
        let turn = DQuat::from_scaled_axis(DVec3::ONE.map(|_| random.random_range(-2.0..2.0)));
        let middle = Point::from(center + I64Vec3::X * 40);
        piece.set_pose(middle + turn * DVec3::splat(-10.0), turn).unwrap();
        land(&mut world, &piece, 0);
        assert_eq!(materials(&world), before, "seed {seed}");

        if seed / 3 % 3 == 0 {
            let mut errors = Vec::new();
            let visit = |edge: budwood_octree::Edge, crossing: budwood_octree::Crossing| {
                let along = edge.axis.unit().as_dvec3() * f64::from(crossing.t());
                errors
                    .push(((Point::center_of(edge.voxel) + along - middle).length() - 10.0).abs());
            };
            world.stored().reader().crossings(Region::ALL, visit).unwrap();
            let mean = errors.iter().sum::<f64>() / errors.len() as f64;
            assert!(errors.len() > 1500 && mean < 0.2, "{} crossings, {mean}", errors.len());
        }
    }
}

#[test]
fn blocks_turn_with_their_piece_and_a_plain_cube_keeps_its_material() {
    let random = &mut SmallRng::seed_from_u64(5);
    for _ in 0..24 {
        let mut world = World::new();
        let stance = Stance::all().nth(random.random_range(0..48)).unwrap();
        let mut edit = world.edit().unwrap();
        let stair = edit.add_block("basic:brick_stair", stance).unwrap();
        let brick = edit.add_block("basic:brick", Stance::UPRIGHT).unwrap();
        edit.set([0; 3], stair).unwrap();
        edit.fill(&Shape::cuboid(boxed([1, 0, 0], [9, 1, 1])), brick).unwrap();
        edit.finish().unwrap();
        let mut piece = lift(&mut world, [0; 3]);
        let quarters = DVec3::AXES.map(|axis| {
            DQuat::from_axis_angle(axis, f64::from(random.random_range(0..4)) * FRAC_PI_2)
        });
        let square: DQuat = quarters.into_iter().product();
        let askew = DQuat::from_rotation_y(random.random_range(-0.5..0.5));
        piece.set_pose([40, 40, 40], askew * square).unwrap();
        land(&mut world, &piece, 0);

        let mut counts = materials(&world);
        assert_eq!(counts.remove(&brick), Some(8));
        let (&landed, &count) = counts.iter().next().unwrap();
        let block = world.palette().blocks(landed).next().unwrap();
        assert_eq!((counts.len(), count, block.name), (1, 1, "basic:brick_stair"));
        for side in Side::ALL {
            let expected = square * stance.carry(side).step().as_dvec3();
            assert_eq!(block.stance.carry(side).step(), expected.round().as_ivec3());
        }
    }
}

#[test]
fn a_piece_that_is_buried_too_deep_changes_nothing() {
    let mut world = ball(I64Vec3::ZERO);
    let piece = lift(&mut world, [0; 3]);
    fill(&mut world, cube(-9000, 9000), 1);
    let mut edit = world.edit().unwrap();
    assert!(matches!(edit.land(&piece, 0), Err(Error::NoRoomToLand { .. })));
    assert!(!edit.finish().unwrap());
}

#[test]
fn a_carved_piece_splits_into_parts_that_stay_where_they_were() {
    let mut world = World::new();
    fill(&mut world, boxed([5, 0, 0], [15, 2, 2]), 2);
    fill(&mut world, boxed([15, 0, 0], [25, 2, 2]), 12);
    let piece = lift(&mut world, [5, 0, 0]);
    let parts = piece.carved(&Shape::cuboid(boxed([7, 0, 0], [9, 2, 2]))).unwrap();
    assert_eq!(parts.len(), 2);
    parts.iter().for_each(|part| land(&mut world, part, 0));
    let row = [4, 5, 11, 12, 13, 14, 15, 24, 25].map(|x| at(&mut world, [x, 1, 1]));
    assert_eq!(row, [0, 2, 2, 0, 0, 2, 12, 12, 0]);
    assert!(piece.carved(&Shape::cuboid(cube(-1, 30))).unwrap().is_empty());
}

#[test]
fn in_generated_ground_a_peer_and_undo_reach_the_same_digests() {
    let [mut world, mut peer] = [(); 2].map(|()| World::generated(Terrain::new(3)).unwrap());
    let log = Arc::new(Mutex::new(Vec::new()));
    let shared = log.clone();
    world.observe(move |command, _| shared.lock().push(command.to_string()));
    let untouched = digest(&world);

    // Six slabs of air free a cube of rock, in chunks that nothing has generated.
    let core = boxed([60, -300, 60], [70, -290, 70]);
    let mut edit = world.edit().unwrap();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1), (axis, 10)]) {
        let mut min = core.min() - 1;
        let mut max = core.max() + 1;
        min[axis] = core.min()[axis] + side;
        max[axis] = min[axis] + 1;
        edit.fill(&Shape::cuboid(Region::new(min, max).unwrap()), MaterialId::AIR).unwrap();
    }
    let mut pieces = edit.cut_loose(Support::default()).unwrap();
    edit.finish().unwrap();
    let mut fresh = World::generated(Terrain::new(3)).unwrap();
    fresh.generate(core).unwrap();
    assert_eq!(Vec::from_iter(pieces.iter().map(voxels_of)), [solids_in(&fresh, core)]);
    assert!(solids_in(&world, core).is_empty());

    pieces[0].set_pose([64, 700, 64], DQuat::from_rotation_z(0.6)).unwrap();
    land(&mut world, &pieces[0], 2000);
    assert_eq!(world.stored().census().unwrap().voxels(), pieces[0].voxel_count().into());

    for line in log.lock().iter() {
        let mut edit = peer.edit_as(Origin::Remote).unwrap();
        edit.apply(&line.parse::<Command>().unwrap()).unwrap();
        edit.finish().unwrap();
    }
    assert_eq!(digest(&peer), digest(&world));
    while world.undo().unwrap().is_some() {}
    assert_eq!(digest(&world), untouched);
}

#[test]
fn pieces_are_cut_from_a_file_that_was_saved_and_compacted() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = World::new();
    fill(&mut world, boxed([0, 0, 0], [1, 100, 1]), 2);
    world.save_as(folder.path().join("w.bud")).unwrap();
    for y in [90, 80, 70] {
        let pieces = dig(&mut world, boxed([0, y, 0], [1, y + 1, 1]), Support::default());
        assert_eq!(Vec::from_iter(pieces.iter().map(Piece::voxel_count)), [9]);
        world.save().unwrap();
        world.compact().unwrap();
    }
}

#[test]
fn data_falls_with_its_voxel_through_a_split_and_a_turn() {
    let mut world = World::new();
    fill(&mut world, boxed([-20, -9, -20], [20, 0, 20]), 1);
    fill(&mut world, boxed([0, 0, 0], [1, 14, 1]), 2);
    change(&mut world, |edit| {
        [4, 8, 12].into_iter().try_for_each(|y| {
            edit.set([0, y, 0], id(3 + y as u16 / 4))?;
            edit.set_data([0, y, 0], "material", &(3 + y / 4))
        })
    });
    let mut peer = World::from_json(&world.to_json().unwrap()).unwrap();
    let before = world.to_json().unwrap();
    let log = crate::peers::observed(&mut world);
    change(&mut world, |edit| {
        edit.set([0, 1, 0], id(0))?;
        let whole = edit.cut_loose(Support::default())?.remove(0);
        assert_eq!(whole.data().len(), 3);
        for mut part in whole.carved(&Shape::cuboid(boxed([0, 6, 0], [1, 7, 1])))? {
            part.set_pose(part.corner() + DVec3::X * 5.0, DQuat::from_rotation_z(0.9))?;
            edit.land(&part, 64)?;
        }
        Ok(())
    });
    log.lock().iter().for_each(|it| crate::peers::receive(&mut peer, Origin::Remote, [&it.0]));
    assert_eq!(peer.to_json().unwrap(), world.to_json().unwrap());
    let data = Vec::from_iter(world.data_in(Region::ALL).map(|it| it.unwrap().clone()));
    let mut materials = Vec::from_iter(data.iter().map(|it| at(&mut world, it.at.into())));
    assert_eq!(materials, Vec::from_iter(data.iter().map(|it| it.value.to::<u16>().unwrap())));
    materials.sort_unstable();
    assert_eq!(materials, [4, 6]);
    world.undo().unwrap();
    assert_eq!(world.to_json().unwrap(), before);
}

#[test]
fn a_body_stands_on_a_lifted_piece_and_rides_up_with_it() {
    for site in SITES {
        let mut world = World::new();
        fill(&mut world, Region::new(site, site + 4).unwrap(), 2);
        let mut edit = world.edit().unwrap();
        let mut piece = edit.lift(site, 64).unwrap().unwrap();
        edit.finish().unwrap();
        let shown = world.put_transient(piece.model().clone(), piece.transform(), piece.base());
        let shown = shown.unwrap();
        let mut body = Body::standing(site + I64Vec3::new(2, 6, 2), [0.6, 1.8, 0.6]).unwrap();
        for rise in [0.0, 0.5] {
            piece.set_pose(Point::from(site) + DVec3::Y * rise, DQuat::IDENTITY).unwrap();
            world.move_instance(shown, piece.transform()).unwrap();
            let slide = world.collider().move_and_slide(body, [0.0, -5.0, 0.0], Gait::default());
            let slide = slide.unwrap();
            body = slide.body;
            assert!(slide.is_on_ground);
            assert!(((body.feet() - Point::from(site)).y - 4.0 - rise).abs() < 0.01);
        }
    }
}
