//! Fins, walls and wires that are about a voxel thick, or thinner.

use glam::{DQuat, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::mesh_builder::Solid;
use crate::mesh_export::round_trip;
use crate::repairing::{
    Cells, assert_cells, cells, centres, convex, mangled, places, prism, seeds, turn, vector,
};
use crate::warnings::with_warnings;
use crate::{import_with, voxels};

/// The pieces that cells make, where neighbours differ along at most `axes` axes.
fn pieces(cells: &Cells, axes: i64) -> Vec<Cells> {
    let steps = places(3).map(|at| at - 1).filter(|step| step.length_squared() <= axes);
    let steps = Vec::from_iter(steps);
    let mut left = cells.clone();
    let mut pieces = Vec::new();
    while let Some(first) = left.pop_first() {
        let mut piece = Cells::new();
        let mut waiting = vec![first];
        while let Some(at) = waiting.pop() {
            piece.insert(at);
            let beside = steps.iter().map(|step| (I64Vec3::from(at) + step).to_array());
            waiting.extend(beside.filter(|next| left.remove(next)));
        }
        pieces.push(piece);
    }
    pieces
}

/// Whether cells are one piece, joined by their faces.
pub(crate) fn is_connected(cells: &Cells) -> bool {
    pieces(cells, 1).len() == 1
}

/// Checks that a wire is one piece, and that voxels joined by their faces pass all of `waypoints`.
#[track_caller]
pub(crate) fn assert_whole(found: &Cells, waypoints: &[DVec3], case: impl std::fmt::Display) {
    let passes = |piece: &Cells, point: &DVec3| {
        piece.iter().any(|&at| (I64Vec3::from(at).as_dvec3() + 0.5).distance(*point) < 1.0)
    };
    let has_core = pieces(found, 1).iter().any(|it| waypoints.iter().all(|at| passes(it, at)));
    assert!(has_core && pieces(found, 3).len() == 1, "{case} is in pieces");
}

#[test]
fn a_wire_is_whole_at_every_tilt_and_thickness_and_gains_only_the_voxels_of_its_axis() {
    for seed in seeds() {
        let mut random = SmallRng::seed_from_u64(seed);
        let sides = [3, 4, 5, 6, 8, 16][seed as usize % 6];
        let radius = random.random_range(0.3..1.1);
        let squash = if random.random_bool(0.3) { random.random_range(0.75..1.0) } else { 1.0 };
        // Along the grid's own lines and diagonals, a wire can miss every centre.
        let (turn, middle) = match seed % 5 {
            0 => {
                let along = places(3).nth(random.random_range(0..13)).unwrap() - 1;
                let turn = DQuat::from_rotation_arc(DVec3::Y, along.as_dvec3().normalize());
                (turn, vector(&mut random, 0.0, 2.0).floor() / 2.0)
            }
            _ => (turn(&mut random), vector(&mut random, -1.0, 1.0)),
        };
        let scale = DVec3::new(radius, 15.0, radius * squash);
        let wire = prism(sides).mapped(|point| turn * (point * scale) + middle);
        let inside = centres(convex(&wire));
        let wire = if seed % 4 == 0 { mangled(wire, &mut random) } else { wire };
        let (found, _) = cells(&wire);
        let along = turn * DVec3::Y;
        assert_whole(&found, &[middle - along * 14.0, middle + along * 14.0], seed);

        // A line touches a cube unless one of three planes along it lies between them.
        let touches_axis = |voxel: &[i64; 3]| {
            let offset = I64Vec3::from(*voxel).as_dvec3() + 0.5 - middle;
            DVec3::AXES.map(|axis| axis.cross(along)).iter().all(|across| {
                offset.dot(*across).abs() <= 0.505 * across.abs().element_sum() + 1e-9
            })
        };
        let fat = found.difference(&inside).filter(|voxel| !touches_axis(voxel)).count();
        assert!(fat == 0, "{seed} has {fat} voxels too many");
    }
}

#[test]
fn wires_are_whole_around_bends_and_up_to_the_body_that_they_stand_on() {
    for seed in seeds().take(seeds().count() / 3) {
        let mut random = SmallRng::seed_from_u64(seed);
        let turn = turn(&mut random);
        let radius = random.random_range(0.1..1.0);
        let sides = random.random_range(3..10);
        // A ring of four straight legs has mitred corners, and one of 200 is smooth.
        let legs = [4, 7, 24, 200][seed as usize % 4];
        let angle = |nth: usize, count: usize| std::f64::consts::TAU * nth as f64 / count as f64;
        let on_ring = |leg: usize, offset: DVec3| {
            turn * (DQuat::from_rotation_y(angle(leg, legs)) * (DVec3::X * 12.0 + offset))
        };
        let point = |nth: usize| {
            let offset = DQuat::from_rotation_z(angle(nth % sides, sides)) * DVec3::X * radius;
            on_ring(nth / sides, offset)
        };
        let quad = |nth: usize| {
            let corners = [[0, 0], [1, 0], [1, 1], [0, 1]];
            corners
                .map(|[leg, side]| (nth / sides + leg) % legs * sides + (nth + side) % sides)
                .into()
        };
        let ring = Solid {
            points: (0..legs * sides).map(point).collect(),
            faces: (0..legs * sides).map(quad).collect(),
        };
        let (found, _) = cells(&ring);
        let middle = |leg| on_ring(leg, DVec3::ZERO).midpoint(on_ring(leg + 1, DVec3::ZERO));
        // Cut anywhere, a closed ring still holds together.
        for gap in [0, legs / 2] {
            let is_kept =
                |at: &&[i64; 3]| (I64Vec3::from(**at).as_dvec3() + 0.5).distance(middle(gap)) > 2.5;
            let waypoints = (0..legs).map(middle).filter(|at| at.distance(middle(gap)) > 4.0);
            let cut = Cells::from_iter(found.iter().filter(is_kept).copied());
            assert_whole(&cut, &Vec::from_iter(waypoints), format!("ring {seed}"));
        }

        let mast =
            prism(sides).mapped(|point| point * DVec3::new(radius, 8.0, radius) + DVec3::Y * 11.0);
        let body = Solid::cuboid([-4.0; 3], [4.0, [3.0, 5.0][seed as usize % 2], 4.0]);
        let (found, _) = cells(&body.with(mast).mapped(|point| turn * point));
        assert_whole(&found, &[DVec3::ZERO, turn * DVec3::Y * 18.0], format!("mast {seed}"));
    }
}

#[test]
fn a_fin_is_one_voxel_thick_and_the_note_gives_the_resolution_that_holds_it() {
    let body = Solid::cuboid([0.0; 3], [32.0, 8.0, 8.0]);
    for (middle, root) in [(4.0, 8.0), (4.2, 3.0), (4.5, 8.0), (4.95, 7.5)] {
        let fin = Solid::cuboid([2.0, root, middle - 0.1], [10.0, 24.0, middle + 0.1]);
        let is_fin =
            |at: DVec3| (2.0..10.0).contains(&at.x) && (0.0..24.0).contains(&at.y) && at.z == 4.5;
        let mut expected = centres(is_fin);
        expected.extend(cells(&body).0);
        let solid = body.clone().with(fin);
        let (found, warnings) = cells(&solid);
        assert_eq!(found, expected, "{middle}");
        assert!(
            matches!(&warnings[..], [only] if only.contains("--voxel-size 0.2 ")),
            "{warnings:?}"
        );

        let warnings = |resolution| {
            with_warnings(|| import_with("a.obj", solid.obj(), |it| it.resolution(resolution))).1
        };
        assert!(warnings(32)[0].contains("--resolution 160 ") && warnings(160).is_empty());
    }
}

#[test]
fn thin_walls_and_wires_are_whole_and_no_thicker_than_they_must_be_in_any_direction() {
    let mut random = SmallRng::seed_from_u64(9);
    for nth in 0..60 {
        let turn = if nth < 6 { DQuat::IDENTITY } else { turn(&mut random) };
        let middle = if nth < 6 { DVec3::ZERO } else { vector(&mut random, -1.0, 1.0) };
        let radius = random.random_range(0.02..0.45);
        let local =
            |voxel: &[i64; 3]| turn.inverse() * (I64Vec3::from(*voxel).as_dvec3() + 0.5 - middle);

        let wall = Solid::cuboid([-12.0, -radius, -9.0], [12.0, radius, 9.0])
            .mapped(|point| turn * point + middle);
        let (found, warnings) = cells(&wall);
        let reach = (turn * DVec3::Y).abs().element_sum() / 2.0 + 0.01;
        assert!(
            is_connected(&found) && found.iter().all(|it| local(it).y.abs() <= reach),
            "wall {nth}"
        );
        assert!(warnings[0].contains("thinner than a voxel"));
        let mut world = import_with("a.obj", wall.obj(), |import| import.voxel_size(1.0));
        let (_, mesh) = round_trip(&mut world, "a.ply", |export| export);
        assert_eq!(mesh.topology().euler_number, 2, "wall {nth} has holes");

        let mut needle = prism(12).mapped(|point| point * DVec3::new(0.45, 15.0, 0.45));
        needle.points.iter_mut().skip(1).step_by(2).for_each(|point| *point = DVec3::Y * 15.0);
        let (found, _) = cells(&needle.mapped(|point| turn * point + middle));
        let is_near_axis = |voxel| local(voxel).with_y(0.0).length() < 0.95;
        assert!(
            found.iter().all(is_near_axis) && found.iter().any(|it| local(it).y > 13.0),
            "needle {nth}"
        );

        let sides = [4, 8, 6, 16, 5, 3][nth % 6];
        let wire =
            prism(sides).mapped(|point| turn * (point * DVec3::new(radius, 15.0, radius)) + middle);
        let (found, _) = cells(&wire);
        let along = Vec::from_iter(found.iter().map(|it| local(it).y));
        assert!(
            is_connected(&found)
                && along.iter().any(|&y| y < -14.0)
                && along.iter().any(|&y| y > 14.0),
            "wire {nth}"
        );
        // A line meets a voxel for each plane between voxels that it crosses.
        let line = 30.0 * (turn * DVec3::Y).abs().element_sum() + 3.0;
        assert!(found.len() as f64 <= line, "wire {nth} has {} voxels, for {line}", found.len());
    }
}

#[test]
fn a_speck_is_one_voxel() {
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    for shape in [Solid::octahedron(), Solid::cuboid([-1.0; 3], [1.0; 3])] {
        let (found, _) = cells(&shape.mapped(|point| turn * point * 0.1 + 3.4));
        assert_eq!(found, Cells::from([[3; 3]]));
    }
}

#[test]
fn a_thin_hollow_shell_has_no_gap_and_stays_hollow() {
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    let cube = |half: f64| Solid::cuboid([-half; 3], [half; 3]).mapped(|point| turn * point);
    let (found, _) = cells(&cube(10.0).with(cube(9.8).inside_out()));
    let mut air = &centres(|_| true) - &found;
    assert!(air.contains(&[0; 3]) && !is_connected(&air));
    air.retain(|at| convex(&cube(9.9))(I64Vec3::from(*at).as_dvec3() + 0.5));
    assert!(is_connected(&air) && air.len() > 18 * 18 * 18);
}

#[test]
fn thin_walls_are_joined_at_their_corners_wherever_the_grid_lies() {
    let mut random = SmallRng::seed_from_u64(11);
    for nth in 0..40 {
        let half = random.random_range(0.05..0.45);
        // The first has the middles of its walls exactly between voxels.
        let shift = vector(&mut random, 0.0, 1.0) * f64::from(nth > 0);
        let cube = |half: f64| Solid::cuboid([-half; 3], [half; 3]).mapped(|point| point + shift);
        let hollow = cube(5.0 + half).with(cube(5.0 - half).inside_out());
        let mut world = import_with("a.obj", hollow.obj(), |import| import.voxel_size(1.0));
        let (_, mesh) = round_trip(&mut world, "a.ply", |export| export);
        assert_eq!(mesh.topology().euler_number, 4, "{nth} is not two closed surfaces");
        assert!(voxels(&world).len() <= 11_usize.pow(3) - 9_usize.pow(3), "{nth}");
    }
}

#[test]
fn sharp_edges_low_ribs_and_plates_on_a_body_are_left_to_the_centres() {
    let mut random = SmallRng::seed_from_u64(10);
    let body = Solid::cuboid([-10.0; 3], [10.0; 3]);
    let mut cone = prism(24).mapped(|point| point * 12.0);
    cone.points.iter_mut().skip(1).step_by(2).for_each(|point| *point = DVec3::Y * 12.0);
    cone.faces.pop();
    let cases = [
        ("wedge", vec![prism(3).mapped(|point| point * DVec3::new(5.0, 9.0, 14.0))]),
        ("cone", vec![cone]),
        ("plate", vec![body.clone(), Solid::cuboid([-6.0, 10.0, -6.0], [6.0, 10.2, 6.0])]),
        ("inlay", vec![body.clone(), Solid::cuboid([-6.0, 9.7, -6.0], [6.0, 9.9, 6.0])]),
        ("rib", vec![body.clone(), Solid::cuboid([-6.0, 9.0, 0.0], [6.0, 10.3, 0.3])]),
    ];
    for (name, parts) in cases {
        for _ in 0..8 {
            let turn = turn(&mut random);
            let parts =
                Vec::from_iter(parts.iter().map(|part| part.clone().mapped(|point| turn * point)));
            let tests = Vec::from_iter(parts.iter().map(convex));
            let expected = centres(|point| tests.iter().any(|is_inside| is_inside(point)));
            assert_cells(&parts.into_iter().fold(Solid::default(), Solid::with), &expected, name);
        }
    }
}
