//! What makes a ring view work again, and what does not.

use std::time::Duration;

use budwood_generators::Terrain;
use budwood_mesh::{Error, RingMesh, RingOptions, RingView, ViewChange};
use budwood_octree::{MaterialId, Point, Region, Shape};
use budwood_world::{BlockShape, Color, Focus, Material, Stance, Stroke, World};
use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::screen::Screen;
use super::{STONE, change, streamer, view};

fn floor() -> World {
    let mut world = World::new();
    let slab = Shape::cuboid(Region::new([-400, 0, -400], [400, 8, 400]).unwrap());
    change(&mut world, |edit| edit.fill(&slab, STONE));
    world
}

fn fresh(world: &World, foci: &[Focus]) -> Screen {
    let mut screen = Screen::default();
    screen.apply(view(500.0, 1).flush(world, foci).unwrap());
    screen
}

#[test]
fn after_any_edits_its_meshes_and_their_light_are_those_of_a_new_view() {
    let random = &mut SmallRng::seed_from_u64(3);
    let foci = [Focus::new([20, 30, -10], 100.0)];
    let mut world = floor();
    let mut view = view(500.0, 2);
    let mut screen = Screen::default();
    for step in 0..90 {
        // Half of them lie by the walls of chunks.
        let mut at = I64Vec3::ZERO.map(|_| random.random_range(-150..150));
        at = at.map(|it| if random.random() { (it & -64) + it % 3 } else { it });
        at.y = [7, 8, at.y.abs()][step % 3];
        let size = I64Vec3::ZERO.map(|_| random.random_range(1..90)).with_y(2);
        let material = MaterialId::from_u8([0, 2, 9][random.random_range(0..3)]);
        match random.random_range(0..6) {
            0 => drop(world.undo().unwrap()),
            1 => change(&mut world, |edit| edit.set(at, material)),
            2 => change(&mut world, |edit| edit.fill_smooth(&Shape::sphere(at, 6.5), STONE)),
            3 => change(&mut world, |edit| {
                edit.build("basic:torch", Stance::UPRIGHT, Stroke::Set(at))
            }),
            _ => change(&mut world, |edit| {
                edit.fill(&Shape::cuboid(Region::new(at, at + size)?), material)
            }),
        }
        screen.apply(view.tick(&world, &foci, Duration::ZERO).unwrap());
        if step % 15 == 14 {
            screen.apply(view.flush(&world, &foci).unwrap());
            let expected = fresh(&world, &foci);
            assert_eq!(screen.meshes.len(), expected.meshes.len());
            for (chunk, mesh) in &expected.meshes {
                let own = &screen.meshes[chunk];
                // A coarse chunk takes some occlusion from finer ones, and does not follow their edits.
                assert!(chunk.lod > 0 || own == mesh, "{chunk:?} after step {step}");
                let places = |mesh: &RingMesh| {
                    Vec::from_iter(mesh.opaque.vertices.iter().map(|it| it.position()))
                };
                assert!(places(own) == places(mesh), "{chunk:?} after step {step}");
            }
        }
    }
}

#[test]
fn a_small_edit_is_reported_by_the_next_call_even_while_the_view_fills() {
    let mut world = floor();
    let mut view = view(500.0, 0);
    let mut screen = Screen::default();
    screen.apply(view.flush(&world, &[Focus::new([0; 3], 100.0)]).unwrap());
    let foci = [Focus::new([0; 3], 300.0)];
    for height in 8..20 {
        change(&mut world, |edit| edit.set([63, height, 63], STONE));
        screen.apply(view.tick(&world, &foci, Duration::ZERO).unwrap());
        let first = screen.cast(DVec3::new(63.3, 50.0, 63.4), DVec3::new(1e-6, -1.0, 1e-6))[0];
        assert!((first.distance - (49 - height) as f64).abs() < 1e-6 && view.pending() > 0);
    }
}

#[test]
fn a_focus_that_jitters_or_paces_rebuilds_nothing() {
    let random = &mut SmallRng::seed_from_u64(4);
    let world = floor();
    let mut view = view(500.0, 1);
    let mut go = |offset: DVec3| {
        let changes = view.flush(&world, &[Focus::new(Point::from([64, 0, 0]) + offset, 100.0)]);
        (changes.unwrap().len(), view.chunks_meshed())
    };
    let (_, meshed) = go(DVec3::ZERO);
    for _ in 0..50 {
        assert_eq!(go(DVec3::ZERO.map(|_| random.random_range(-4.0..4.0))), (0, meshed));
    }
    let (changes, meshed) = go(DVec3::X * 15.0);
    assert!(changes > 0);
    for step in 0..10 {
        assert_eq!(go(DVec3::X * f64::from(step % 2 * 15)), (0, meshed));
    }
}

#[test]
fn a_colour_remeshes_nothing_and_a_shape_or_another_world_does() {
    let foci = [Focus::new([0; 3], 100.0)];
    let mut world = floor();
    let slab = Stroke::Set([3, 8, 3].into());
    change(&mut world, |edit| edit.build("basic:stone_slab", Stance::UPRIGHT, slab));
    let mut view = view(500.0, 1);
    let mut screen = Screen::default();
    screen.apply(view.flush(&world, &foci).unwrap());

    let meshed = view.chunks_meshed();
    change(&mut world, |edit| edit.restyle(STONE, Material::new(Color::from_srgb([9; 3]))));
    assert_eq!((view.flush(&world, &foci).unwrap(), view.chunks_meshed()), (vec![], meshed));

    let mut block = world.palette().blockset("basic").unwrap().block("stone_slab").unwrap().clone();
    block.shape = BlockShape::Pole;
    change(&mut world, |edit| edit.set_block("basic", "stone_slab", block).map(drop));
    assert_eq!(screen.apply(view.flush(&world, &foci).unwrap()), 1);
    assert!(screen.meshes == fresh(&world, &foci).meshes);

    // Nothing of this one is generated yet.
    screen.apply(view.flush(&World::generated(Terrain::new(1)).unwrap(), &foci).unwrap());
    assert!(screen.meshes.is_empty());
}

#[test]
fn an_edit_far_away_shows_in_the_coarse_chunk_over_generated_ground() {
    let foci = [Focus::new([0, 60, 0], 64.0)];
    let mut world = World::generated(Terrain::new(7)).unwrap();
    let mut streamer = streamer(&world, 500.0);
    streamer.focus_all(foci);
    streamer.flush(&mut world).unwrap();
    let mut view = view(500.0, 1);
    let mut screen = Screen::default();
    screen.apply(view.flush(&world, &foci).unwrap());
    let mut height_after = |low, high, material| {
        let shaft = Shape::cuboid(Region::new([400, low, 0], [416, high, 16]).unwrap());
        change(&mut world, |edit| edit.fill(&shaft, material));
        screen.apply(view.flush(&world, &foci).unwrap());
        2000.0
            - screen.cast(DVec3::new(407.3, 2000.0, 7.4), DVec3::new(1e-7, -1.0, 1e-7))[0].distance
    };
    assert!((height_after(-140, 1000, MaterialId::AIR) + 140.0).abs() < 1e-3);
    assert!((height_after(-140, 120, STONE) - 120.0).abs() < 1e-3);
}

#[test]
fn a_box_of_any_size_costs_only_the_chunks_that_are_shown() {
    let foci = [Focus::new([0; 3], 64.0)];
    let mut world = World::new();
    let mut view = view(4096.0, 1);
    assert_eq!(view.flush(&world, &foci).unwrap(), []);
    let pillar = Region::new([5, -(1 << 50), 5], [9, 1 << 50, 1 << 50]).unwrap();
    change(&mut world, |edit| edit.fill(&Shape::cuboid(pillar), STONE));
    let mut screen = Screen::default();
    screen.apply(view.flush(&world, &foci).unwrap());
    assert!(screen.is_closed() && screen.meshes.keys().any(|chunk| chunk.lod == 5));

    let changes = view.flush(&world, &[]).unwrap();
    assert!(changes.iter().all(|it| matches!(it, ViewChange::Removed(_))));
    assert_eq!(changes.len(), screen.meshes.len());
}

#[test]
fn a_horizon_that_is_no_distance_is_refused() {
    for horizon in [-1.0, f64::NAN] {
        let mut options = RingOptions::default();
        options.horizon = horizon;
        assert!(matches!(RingView::new(options), Err(Error::InvalidHorizon(_))));
    }
}
