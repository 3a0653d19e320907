//! The rings form one closed surface after every call, and that lies where the ground does.

use std::collections::BTreeSet;
use std::time::Duration;

use budwood_generators::{Smooth, Terrain};
use budwood_mesh::{RingOptions, RingView, ViewChange};
use budwood_octree::{MaterialId, Point, Ray, Region, Shape};
use budwood_world::{Color, Focus, Generator, Hint, Material, World};
use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::screen::{Crossing, Screen};
use super::{STONE, change, streamer, view};

/// A ray from outside goes in and out by turns. A gap, or a surface that is there twice, breaks that.
fn alternates(crossings: &[Crossing]) -> bool {
    crossings.len().is_multiple_of(2)
        && crossings.iter().enumerate().all(|(index, it)| it.enters == index.is_multiple_of(2))
}

/// Smooth ground may fold over itself within a cell, but a ray still leaves it as often as it enters.
fn balances(crossings: &[Crossing]) -> bool {
    2 * crossings.iter().filter(|it| it.enters).count() == crossings.len()
}

/// Flies over a generated world and digs in it, and looks for gaps whenever anything is reported.
fn fly(generator: impl Generator + 'static, is_smooth: bool, is_sound: fn(&[Crossing]) -> bool) {
    const HORIZON: f64 = 500.0;
    let random = &mut SmallRng::seed_from_u64(5);
    let start = generator.spawn().0;
    let mut world = World::generated(generator).unwrap();
    let mut streamer = streamer(&world, HORIZON);
    let mut view = view(HORIZON, 2);
    let mut screen = Screen::at(start.voxel());
    let mut lods = BTreeSet::new();
    let mut hits = 0;
    for frame in 0..60 {
        // It stands, flies, jumps far enough for all near chunks to be freed, and flies on.
        let way = DVec3::new(7.0, 0.0, 3.0) * f64::from((frame - 10).max(0) + frame / 40 * 30);
        let foci = [Focus::new(start + way, 80.0).keeping(90.0)];
        streamer.focus_all(foci);
        if frame % 10 == 9 {
            streamer.flush(&mut world).unwrap();
        }
        streamer.step(&mut world, Duration::from_millis(5)).unwrap();
        if frame % 3 == 0 {
            let aside = DVec3::ZERO.map(|_| random.random_range(-100.0..100.0)).with_y(0.0);
            let ground = world.ground_at((start + way + aside).voxel()).unwrap().unwrap();
            let ball = Shape::sphere(ground, random.random_range(2.0..14.0));
            let material = if random.random() { STONE } else { MaterialId::AIR };
            change(&mut world, |edit| match is_smooth {
                true => edit.fill_smooth(&ball, material),
                false => edit.fill(&ball, material),
            });
        }
        for turn in 0..3 {
            let changes = match frame % 20 == 19 && turn == 2 {
                true => view.flush(&world, &foci),
                false => view.tick(&world, &foci, Duration::ZERO),
            };
            if screen.apply(changes.unwrap()) > 0 {
                assert!(screen.is_closed(), "in frame {frame}");
                for _ in 0..40 {
                    let crossings =
                        screen.cast_through(way, DVec3::new(300.0, 60.0, 300.0), random);
                    assert!(is_sound(&crossings), "in frame {frame}: {crossings:?}");
                    hits += crossings.len();
                }
            }
            lods.extend(screen.meshes.keys().map(|chunk| chunk.lod));
        }
    }
    assert_eq!(Vec::from_iter(lods), [0, 1, 2]);
    assert!(hits > 500, "{hits}");

    // The test of edges can fail: it finds the gap that one missing mesh leaves.
    let coarse = screen.meshes.values().filter(|mesh| mesh.lod == 1);
    let chunk = coarse.max_by_key(|mesh| mesh.opaque.indices.len()).unwrap().id();
    screen.apply(vec![ViewChange::Removed(chunk)]);
    assert!(!screen.is_closed());
}

#[test]
fn rays_find_no_gap_among_blocks_while_the_focus_moves() {
    fly(Terrain::new(7), false, alternates);
}

#[test]
fn rays_find_no_gap_in_smooth_ground_while_the_focus_moves() {
    fly(Smooth::new(7), true, balances);
}

#[test]
fn stored_solids_stay_closed_and_in_place_between_several_foci_far_from_the_origin() {
    let origin = I64Vec3::new(1 << 59, -(1 << 58), 77);
    let random = &mut SmallRng::seed_from_u64(2);
    let mut any = |reach: i64| I64Vec3::ZERO.map(|_| random.random_range(-reach..reach));
    let mut world = World::new();
    change(&mut world, |edit| {
        (0..60).try_for_each(|number| {
            let at = origin + any(300);
            let material = MaterialId::from_u8([1, 2, 0][number % 3]);
            match number % 4 {
                0 => edit.fill_smooth(&Shape::sphere(at, 20.3 + number as f64 / 3.0), material),
                _ => edit.fill(&Shape::cuboid(Region::new(at, at + any(150).abs() + 1)?), material),
            }
        })
    });
    let reader = world.snapshot().reader();
    let mut view = view(1000.0, 0);
    let mut screen = Screen::at(origin);
    let mut compared = 0;
    for step in 0..12 {
        // Radii this small put full detail right beside the coarsest.
        let foci = [100.0, 60.0, 5.0].map(|radius| Focus::new(origin + any(250), radius));
        while {
            screen.apply(view.tick(&world, &foci[..=step % 3], Duration::MAX).unwrap());
            assert!(screen.is_closed());
            view.pending() > 0
        } {}
        for focus in foci[..=step % 3].iter().filter(|focus| focus.radius > 90.0) {
            for _ in 0..100 {
                let from = focus.point + DVec3::new(0.31, 0.17, 0.43);
                let ray = Ray::new(from, any(1000).as_dvec3() + 0.5).unwrap();
                let first =
                    screen.cast(from - Point::from(origin), ray.direction()).first().copied();
                let hit = reader.cast(&ray.within(40.0)).unwrap().map(|hit| hit.distance);
                let met = first.filter(|it| it.distance < 40.0).map(|it| it.distance);
                match hit {
                    Some(0.0) => assert!(!first.unwrap().enters),
                    Some(distance) => assert!((met.unwrap() - distance).abs() < 0.05),
                    None => assert_eq!(met, None),
                }
                compared += usize::from(hit.is_some());
            }
        }
    }
    assert!(compared > 30, "{compared}");
}

#[test]
fn a_far_ball_is_round_to_within_its_cells_and_has_normals_that_point_out() {
    let middle = DVec3::new(900.0, 10.0, 0.0);
    let mut world = World::new();
    change(&mut world, |edit| edit.fill_smooth(&Shape::sphere(middle.as_i64vec3(), 100.0), STONE));
    let mut screen = Screen::default();
    screen.apply(view(2000.0, 1).flush(&world, &[Focus::new([0; 3], 128.0)]).unwrap());
    let mut errors = Vec::new();
    for (chunk, mesh) in &screen.meshes {
        assert_eq!(chunk.lod, 3);
        for vertex in &mesh.opaque.vertices {
            let way = chunk.origin.as_dvec3() + 8.0 * vertex.position().as_dvec3() - middle;
            assert!((way.length() - 103.0).abs() < 6.0, "{}", way.length());
            errors.push(vertex.normal().as_dvec3().angle_between(way).to_degrees());
        }
    }
    // The faces of cubes would be off by 40 degrees on average.
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(errors.len() > 2000 && mean < 6.0, "{mean}");
}

#[test]
fn a_thin_floor_reaches_the_horizon_and_a_sea_has_one_surface_and_no_wall_inside() {
    let slab = |low, high| Shape::cuboid(Region::new([-512, low, -512], [512, high, 512]).unwrap());
    let water = Hint::Water { alpha: 0.5, attenuation: 0.1 };
    let mut world = World::new();
    change(&mut world, |edit| {
        let water =
            edit.add_material(Material::new(Color::from_srgb([0, 0, 200])).with_hint(water))?;
        edit.fill(&slab(-32, 0), water)?;
        edit.fill(&slab(-33, -32), STONE)?;
        edit.set([400, 90, 400], STONE)
    });
    let mut screen = Screen::default();
    screen.apply(view(2000.0, 1).flush(&world, &[Focus::new([9, 0, 9], 64.0)]).unwrap());
    // The areas of the floor's underside, of the sea's top, and of all other water.
    let mut areas = [0.0; 3];
    for (chunk, mesh) in &screen.meshes {
        let scale = (chunk.cell_side() as f32).powi(2) / 2.0;
        let area = |[a, b, c]: [glam::Vec3; 3]| (b - a).cross(c - a) * scale;
        areas[0] += mesh.opaque.corners().map(|it| (-area(it).y).max(0.0)).sum::<f32>();
        for area in mesh.transparent.corners().map(area) {
            areas[if area.y > 0.0 { 1 } else { 2 }] += area.length();
        }
    }
    // The lone block has not swollen into a cell, or it would have an underside too.
    assert_eq!(areas, [1024.0 * 1024.0, 1024.0 * 1024.0, 4.0 * 1024.0 * 32.0]);
}

#[test]
fn a_view_to_4096_voxels_has_under_three_million_triangles() {
    let generators: [Box<dyn Generator>; 2] = [Box::new(Terrain::new(7)), Box::new(Smooth::new(7))];
    for generator in generators {
        let eye = generator.spawn().0;
        let foci = [Focus::new(eye, RingView::RADIUS)];
        let mut world = World::generated(generator).unwrap();
        let mut streamer = streamer(&world, 4096.0);
        streamer.focus_all(foci);
        streamer.flush(&mut world).unwrap();
        let mut screen = Screen::at(eye.voxel());
        screen.apply(RingView::new(RingOptions::default()).unwrap().flush(&world, &foci).unwrap());
        assert!(screen.is_closed() && screen.triangles() < 3_000_000, "{}", screen.triangles());
        for turn in 0..16 {
            let (sin, cos) = f64::from(turn).sin_cos();
            let above = DVec3::new(4000.0 * cos, 3000.0, 4000.0 * sin);
            assert!(!screen.cast(above, DVec3::new(1e-4, -1.0, 2e-4)).is_empty());
        }
    }
}
