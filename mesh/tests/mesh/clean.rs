//! No mesh passes through itself or folds, and thin walls have no holes.

use std::collections::HashMap;

use budwood_mesh::{Mesh, Method, Options, compare, extract};
use budwood_octree::{Field, Point, Region, Shape, Snapshot};
use glam::{DQuat, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::manifold::noise;
use crate::{SITES, assert_manifold, built, ground, meshed, rotation, smooth, turned_box, vector};

pub(crate) fn overlaps(mesh: &Mesh) -> usize {
    let first = mesh.positions[0].floor();
    crate::overlaps::overlaps(
        mesh.corners().map(|corners| corners.map(|it| (it - first).to_array())),
    )
}

/// The number of edges whose two triangles are over 170 degrees apart, or of which one has no area.
pub(crate) fn folds(mesh: &Mesh) -> usize {
    let mut normals = HashMap::new();
    for (&[a, b, c], [p, q, r]) in mesh.triangles.iter().zip(mesh.corners()) {
        normals.extend(
            [[a, b], [b, c], [c, a]].map(|edge| (edge, (q - p).cross(r - p).try_normalize())),
        );
    }
    let is_fold = |&(&[a, b], normal): &(&[u32; 2], &Option<DVec3>)| {
        normal.zip(normals[&[b, a]]).is_none_or(|(one, other)| one.dot(other) < -0.985)
    };
    normals.iter().filter(is_fold).count()
}

/// A solid from the samples of a function in a cube around `site`.
fn sampled(site: I64Vec3, half: i64, distance: impl Fn(DVec3) -> f64) -> Snapshot {
    let side = 2 * half;
    let place =
        |n: i64| (I64Vec3::new(n / side / side, n / side % side, n % side) - half).as_dvec3() + 0.5;
    let distances = Vec::from_iter((0..side.pow(3)).map(|n| distance(place(n)) as f32));
    built(|edit| {
        edit.write_distances(Region::new(site - half, site + half).unwrap(), &distances, ground(1))
            .unwrap()
    })
}

/// A ball of foam, from a dozen waves of up to this many radians a voxel.
fn waves(random: &mut SmallRng, site: I64Vec3, frequency: f64) -> Snapshot {
    let waves = [(); 12].map(|()| (vector(random, frequency), random.random_range(0.0..6.3)));
    sampled(site, 11, |at| {
        let sum = waves.iter().map(|&(way, phase)| (way.dot(at) + phase).sin()).sum::<f64>();
        sum.max(3.0 * (at.length() - 9.0))
    })
}

#[test]
fn foam_as_fine_as_its_voxels_has_no_fold() {
    let random = &mut SmallRng::seed_from_u64(1);
    for site in SITES.into_iter().cycle().take(6) {
        let foam = waves(random, site, 2.0);
        for method in [Method::Dual, Method::SurfaceNets, Method::MarchingCubes] {
            for (lod, error) in [(0, None), (0, Some(0.1)), (1, None)] {
                let mesh = meshed(&foam, |it| (it.method, it.lod, it.error) = (method, lod, error));
                assert_eq!(
                    (overlaps(&mesh), folds(&mesh)),
                    (0, 0),
                    "{method:?}, level {lod}, to {error:?}"
                );
            }
        }
    }
}

#[test]
fn blunting_keeps_a_simplified_mesh_within_its_bound() {
    // Eight tiles meet at (128, 128, 128).
    for (site, method) in
        [(40, Method::Dual), (40, Method::SurfaceNets), (128, Method::SurfaceNets)]
    {
        let foam = waves(&mut SmallRng::seed_from_u64(1), I64Vec3::splat(site), 2.0);
        let [full, simple] = [None, Some(0.01)]
            .map(|error| meshed(&foam, |it| (it.method, it.error) = (method, error)));
        let found = compare(&simple, &full).unwrap();
        assert!(
            found.forward.max.max(found.backward.max) < 0.0101,
            "{method:?} at {site}: {found:?}"
        );
        assert!(simple.triangles.len() < full.triangles.len());
    }
}

#[test]
fn a_hundred_boxes_are_clean_from_their_shapes_and_from_their_distances() {
    let random = &mut SmallRng::seed_from_u64(7);
    let mut unrepaired = 0;
    for site in SITES.into_iter().cycle().take(100) {
        let offset = vector(random, 0.5);
        let half = vector(random, 2.0) + 5.0;
        let turn = DQuat::IDENTITY
            .slerp(rotation(random), [0.01, 0.1, 1.0, 1.0][random.random_range(0..4)]);
        let distance = |at: DVec3| {
            let outside = (turn.inverse() * (at - offset)).abs() - half;
            outside.max(DVec3::ZERO).length() + outside.max_element().min(0.0)
        };
        for solid in
            [smooth(&turned_box(Point::new(site, offset), half, turn)), sampled(site, 14, distance)]
        {
            unrepaired += overlaps(&meshed(&solid, |options| options.unrepaired = true));
            for error in [None, Some(0.3)] {
                let mesh = meshed(&solid, |options| options.error = error);
                assert_manifold(&mesh);
                assert_eq!(
                    (overlaps(&mesh), folds(&mesh)),
                    (0, 0),
                    "{turn} at {site}, to {error:?}"
                );
            }
        }
    }
    assert!(unrepaired > 100, "{unrepaired}");
}

#[test]
fn random_crossings_and_random_fields_do_not_intersect_by_any_method_or_when_simplified() {
    for seed in 0..6 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let site = SITES[seed as usize % 3];
        for solid in [
            noise(seed, site, [0.3, 0.6][seed as usize % 2], 1.0),
            waves(random, site, 0.5 + 0.3 * seed as f64),
        ] {
            assert!(overlaps(&meshed(&solid, |options| options.unrepaired = true)) > 0);
            for method in [Method::Dual, Method::SurfaceNets, Method::MarchingCubes] {
                for (lod, error) in [(0, None), (0, Some(1.5)), (2, None)] {
                    let mesh = meshed(&solid, |options| {
                        (options.method, options.lod, options.error) = (method, lod, error)
                    });
                    assert_manifold(&mesh);
                    assert_eq!(
                        overlaps(&mesh),
                        0,
                        "seed {seed}, {method:?}, level {lod}, to {error:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_two_sides_of_a_thin_shell_stay_apart_however_far_it_is_simplified() {
    // It lies where eight tiles meet.
    let center = Point::new([128; 3], [0.3, 0.1, 0.7]);
    let shell = built(|edit| {
        for (radius, material) in [(20.0, 1), (18.7, 0)] {
            edit.fill_smooth(&Field::of(&Shape::sphere(center, radius)).unwrap(), ground(material))
                .unwrap();
        }
    });
    for (lod, error) in [(0, Some(6.0)), (4, None)] {
        let [raw, clean] = [true, false]
            .map(|raw| meshed(&shell, |it| (it.unrepaired, it.lod, it.error) = (raw, lod, error)));
        assert!(overlaps(&raw) > 0);
        assert_eq!((overlaps(&clean), folds(&clean), assert_manifold(&clean)), (0, 0, 4));
        assert!(clean.triangles.len() < meshed(&shell, |_| ()).triangles.len() / 4);
    }
}

#[test]
fn a_wall_of_one_voxel_has_no_hole_and_a_gap_of_one_no_bridge() {
    let random = &mut SmallRng::seed_from_u64(3);
    for round in 0..30 {
        let center = Point::new(SITES[round % 3], vector(random, 0.5));
        let diagonals = [DVec3::new(1.0, 1.0, 0.0), DVec3::ONE]
            .map(|it| DQuat::from_rotation_arc(DVec3::Y, it.normalize()));
        let turn = diagonals.get(round).copied().unwrap_or_else(|| rotation(random));
        let wall = turned_box(center, DVec3::new(12.0, 0.505, 12.0), turn);
        let split = built(|edit| {
            edit.fill_smooth(&Field::of(&Shape::sphere(center, 9.0)).unwrap(), ground(1)).unwrap();
            edit.fill_smooth(&Field::of(&wall).unwrap(), ground(0)).unwrap();
        });
        for (solid, euler_number) in [(smooth(&wall), 2), (split, 4)] {
            let mesh = meshed(&solid, |_| ());
            assert_eq!((assert_manifold(&mesh), overlaps(&mesh)), (euler_number, 0), "{turn}");
        }
    }
}

#[test]
fn repairs_leave_smooth_ground_where_the_casters_draw_it() {
    let solid = smooth(&Shape::capsule([-9, 0, 0], [9, 5, 3], 11.3));
    let [raw, clean] = [true, false].map(|raw| meshed(&solid, |options| options.unrepaired = raw));
    let distances = compare(&clean, &raw).unwrap();
    assert!(distances.forward.rms < 0.005 && distances.backward.max < 0.07, "{distances:?}");
    assert!(clean.triangles.len() < raw.triangles.len() * 11 / 10);
}

#[test]
fn a_ball_that_blocks_of_air_have_cut_level_has_no_lip() {
    for fraction in [[0.3, 0.1, 0.7], [0.0; 3], [0.5, 0.37, 0.2]] {
        let ball = Field::of(&Shape::sphere(Point::new([0; 3], fraction), 40.0)).unwrap();
        let above = Shape::cuboid(Region::new([-80, 30, -80], [80; 3]).unwrap());
        let cut = built(|edit| {
            edit.fill_smooth(&ball, ground(1)).unwrap();
            edit.fill(&above, ground(0)).unwrap();
        });
        let mesh = meshed(&cut, |_| ());
        for position in mesh.positions.iter().map(|it| it + mesh.origin.as_dvec3()) {
            let outside = (position.distance(fraction.into()) - 40.0).max(position.y - 30.0);
            assert!(outside.abs() < 0.02, "{position}");
        }
    }
}

#[test]
fn the_open_halves_of_a_turned_box_meet() {
    let random = &mut SmallRng::seed_from_u64(4);
    for _ in 0..20 {
        let solid = smooth(&turned_box(
            Point::new([0; 3], vector(random, 1.0)),
            DVec3::splat(7.0),
            rotation(random),
        ));
        let mut options = Options::default();
        options.open = true;
        let halves = [-20, 0].map(|x| {
            extract(&solid, Region::new([x, -20, -20], [x + 20, 20, 20]).unwrap(), &options)
                .unwrap()
        });
        let corners = halves
            .iter()
            .flat_map(|half| half.corners().flatten().map(|it| it + half.origin.as_dvec3()));
        let positions = Vec::from_iter(corners);
        let triangles =
            (0..positions.len() as u32 / 3).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect();
        assert!(Mesh::new(positions, triangles).unwrap().welded().topology().is_watertight());
    }
}

#[test]
fn the_walls_under_smooth_ground_are_merged_by_every_method_and_at_any_level() {
    let column = Region::new([0, -400, 0], [12, 8, 12]).unwrap();
    let solid = built(|edit| {
        edit.fill_smooth(&Field::new([0; 3], column, |at| at.y - 0.3 * at.x - 0.2), ground(1))
            .unwrap()
    });
    for (method, lod) in
        [(Method::Dual, 0), (Method::Dual, 1), (Method::MarchingCubes, 0), (Method::SurfaceNets, 0)]
    {
        let mesh = meshed(&solid, |options| (options.method, options.lod) = (method, lod));
        assert!(mesh.triangles.len() < 38_400 / 3, "{method:?}: {}", mesh.triangles.len());
        assert!(
            (mesh.volume() / (144.0 * 402.0) - 1.0).abs() < 0.02 && assert_manifold(&mesh) == 2
        );
    }
    assert!(meshed(&solid, |_| ()).triangles.len() < 1000);
}
