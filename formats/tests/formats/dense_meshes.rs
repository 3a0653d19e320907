//! Thin parts whose triangles are far smaller or narrower than a voxel.

use glam::{DQuat, DVec3, I64Vec3};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::mesh_builder::Solid;
use crate::repairing::{Cells, cells, centres, prism, turn};
use crate::thin_parts::{assert_whole, is_connected};

/// A sphere about the origin, with `rings` bands of twice as many faces.
fn ball(radius: f64, rings: usize) -> Solid {
    let step = std::f64::consts::PI / rings as f64;
    let sides = 2 * rings;
    let point = |nth: usize| {
        DQuat::from_rotation_y(step * (nth % sides) as f64)
            * DQuat::from_rotation_x(step * (nth / sides) as f64)
            * (DVec3::Y * radius)
    };
    let quad = |nth: usize| {
        let next = nth / sides * sides + (nth + 1) % sides;
        vec![nth, nth + sides, next + sides, next]
    };
    Solid {
        points: (0..sides * (rings + 1)).map(point).collect(),
        faces: (0..sides * rings).map(quad).collect(),
    }
}

fn centre(voxel: &[i64; 3]) -> DVec3 {
    I64Vec3::from(*voxel).as_dvec3() + 0.5
}

#[test]
fn a_dense_speck_beside_a_body_is_one_voxel() {
    let body = Solid::cuboid([2.0, 0.0, 0.0], [12.0, 4.0, 4.0]);
    let mut expected =
        centres(|at| at.cmpgt(DVec3::X * 2.0).all() && at.x < 12.0 && at.y.max(at.z) < 4.0);
    expected.insert([0; 3]);
    // It holds no centre.
    let speck = ball(0.2, 32).mapped(|point| point + 0.3);
    assert_eq!(cells(&body.with(speck)).0, expected);
}

#[test]
fn a_disc_whose_sides_are_crossing_fans_has_the_voxels_of_its_middle_plane() {
    let mut random = SmallRng::seed_from_u64(1);
    let middle = DVec3::splat(0.2);
    for turn in [DQuat::IDENTITY, turn(&mut random), turn(&mut random)] {
        let mut disc = prism(1024);
        disc.faces[1024].rotate_left(300);
        let disc = disc.mapped(|point| turn * (point * DVec3::new(8.0, 0.15, 8.0)) + middle);
        let (found, warnings) = cells(&disc);
        let reach = (turn * DVec3::Y).abs().element_sum() / 2.0;
        let within = |radius: f64, height: f64| {
            centres(|at| {
                let local = turn.inverse() * (at - middle);
                local.y.abs() < height && local.with_y(0.0).length() < radius
            })
        };
        assert!(found.is_superset(&within(7.0, reach - 0.02)));
        assert!(found.is_subset(&within(9.0, reach + 0.02)));
        assert!(
            warnings[0].contains("--voxel-size 0.3 ") || warnings[0].contains("--voxel-size 0.29")
        );
    }
}

#[test]
fn a_dense_thin_shell_has_no_gap_and_stays_hollow() {
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    let cavity = ball(2.4, 70).mapped(|point| turn * point).inside_out();
    let (found, _) = cells(&ball(2.5, 80).with(cavity));
    // A voxel touches a sphere if its nearest point is inside, and its farthest outside.
    let touching = |margin: f64| {
        centres(|at| {
            (at.abs() - 0.5).length() < 2.45 + margin && (at.abs() + 0.5).length() > 2.45 - margin
        })
    };
    assert!(found.is_superset(&touching(-0.1)) && found.is_subset(&touching(0.1)));
}

#[test]
fn a_dense_wire_is_whole_and_keeps_to_its_axis() {
    let mut random = SmallRng::seed_from_u64(2);
    for radius in [0.1, 0.3, 0.6] {
        let turn = turn(&mut random);
        let on_axis = |point: DVec3| point.with_y(0.0).normalize();
        let ring = Solid::torus(300, 32).mapped(|point| {
            let offset = point - on_axis(point) * 2.0;
            turn * (on_axis(point) * 4.0 + offset * radius / 0.75)
        });
        let (found, _) = cells(&ring);
        let distance = |voxel| {
            let local = turn.inverse() * centre(voxel);
            local.distance(on_axis(local) * 4.0)
        };
        assert!(found.iter().all(|voxel| distance(voxel) < 0.95), "{radius}");
        // Cut on either side, a closed ring still holds together.
        for side in [DVec3::X, -DVec3::X] {
            let is_kept = |voxel: &&[i64; 3]| centre(voxel).distance(turn * side * 4.0) > 2.0;
            let cut = Cells::from_iter(found.iter().filter(is_kept).copied());
            assert_whole(&cut, &[DVec3::Z, -side, -DVec3::Z].map(|at| turn * at * 4.0), radius);
        }

        let rod = prism(200).mapped(|point| turn * (point * DVec3::new(radius, 9.0, radius)));
        let (found, _) = cells(&rod);
        assert_whole(&found, &[-8.0, 8.0].map(|y| turn * DVec3::Y * y), radius);
        assert!(radius > 0.5 || is_connected(&found), "{radius}");
    }
}
