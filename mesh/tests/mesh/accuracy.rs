//! How near the vertices come to the shapes that they were made from.

use std::f64::consts::PI;

use budwood_mesh::{Mesher, Options};
use budwood_octree::backend::Patch;
use budwood_octree::{Field, Plane, Point, Qef, Region, Shape, Solver};
use glam::{BVec3, DQuat, DVec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{
    SITES, assert_manifold, built, ground, meshed, rotation, smooth, turned_box, vector,
    vertices_from,
};

#[test]
fn a_box_keeps_its_corners_at_any_rotation_and_offset() {
    let random = &mut SmallRng::seed_from_u64(1);
    for site in SITES.into_iter().cycle().take(600) {
        let center = Point::new(site, vector(random, 4.0));
        let half = vector(random, 1.5) + 5.0;
        // Faces that all but line up with the grid are the hardest.
        let turn = DQuat::IDENTITY
            .slerp(rotation(random), [0.0, 0.01, 0.1, 1.0, 1.0][random.random_range(0..5)]);
        let voxels = smooth(&turned_box(center, half, turn));
        let mesh = meshed(&voxels, |_| ());
        let local: Vec<_> = vertices_from(&mesh, center).map(|at| turn.inverse() * at).collect();
        for corner in 0..8 {
            let corner =
                DVec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit == 0)), -half, half);
            assert!(
                local.iter().any(|at| at.distance(corner) < 0.02),
                "{corner} of {turn} at {center}"
            );
        }
        let off = |at: &DVec3| (at.abs() - half).max_element().abs();
        assert!(local.iter().all(|at| off(at) < 0.02), "{turn} at {center}");
    }
}

#[test]
fn repairs_cost_a_small_ball_none_of_its_accuracy() {
    let center = Point::new([0; 3], [0.13, 0.29, 0.41]);
    let ball = smooth(&Shape::sphere(center, 7.2));
    let [raw, clean] = [true, false].map(|raw| {
        let mesh = meshed(&ball, |options| options.unrepaired = raw);
        let offset = Point::from(mesh.origin) - center;
        let squares = mesh.corners().map(|[a, b, c]| {
            (b - a).cross(c - a).length() * ((a.midpoint(b) + offset).length() - 7.2).powi(2)
        });
        (squares.sum::<f64>() / 2.0 / mesh.area()).sqrt()
    });
    assert!(clean < 0.016 && clean < 1.05 * raw, "{clean} against {raw}");
}

#[test]
fn a_ball_has_its_radius_and_its_volume() {
    for site in SITES {
        let center = Point::new(site, [0.3, -7.9, 0.5]);
        let mesh = meshed(&smooth(&Shape::sphere(center, 50.0)), |_| ());
        assert!(vertices_from(&mesh, center).all(|at| (at.length() - 50.0).abs() < 0.02));
        assert!((mesh.volume() / (4.0 / 3.0 * PI * 125_000.0) - 1.0).abs() < 0.001);
        assert_eq!(assert_manifold(&mesh), 2);
    }
}

#[test]
fn a_bored_block_has_a_round_hole_with_sharp_rims() {
    let center = Point::new([0; 3], [0.2, 0.3, 0.4]);
    let half = DVec3::new(14.3, 6.6, 12.1);
    let drill = Shape::capsule(center + DVec3::Y * -20.0, center + DVec3::Y * 20.0, 7.0);
    let mesh = meshed(
        &built(|edit| {
            let block = Shape::cuboid_between(center + -half, center + half);
            edit.fill_smooth(&Field::of(&block).unwrap(), ground(1)).unwrap();
            edit.fill_smooth(&Field::of(&drill).unwrap(), ground(0)).unwrap();
        }),
        |_| (),
    );
    let exact = (4.0 * half.x * half.z - PI * 49.0) * 2.0 * half.y;
    assert!((mesh.volume() / exact - 1.0).abs() < 0.002);
    assert_eq!(assert_manifold(&mesh), 0);
    let is_on_the_rim = |at: &DVec3| (at.x.hypot(at.z) - 7.0).hypot(at.y - half.y) < 0.05;
    assert!(vertices_from(&mesh, center).filter(is_on_the_rim).count() >= 50);
}

#[test]
fn a_callers_solver_places_the_vertices_and_cannot_break_the_mesh() {
    struct Fixed(DVec3);
    impl Solver for Fixed {
        fn fit(&self, _: &[Plane]) -> DVec3 {
            self.0
        }
    }
    let voxel = built(|edit| edit.set([0; 3], ground(1)).unwrap());
    let cases = [(0.25, false, -0.25), (9.0, false, 1.5), (9.0, true, 0.5), (f64::NAN, false, 0.0)];
    for (place, clamp, lowest) in cases {
        let solver = Fixed(DVec3::splat(place));
        let mut options = Options::default();
        options.clamp = clamp;
        let mesh = Mesher::new(options).with_solver(&solver).extract(&voxel, Region::ALL).unwrap();
        let found = vertices_from(&mesh, Point::default()).reduce(DVec3::min);
        assert_eq!((found, mesh.volume()), (Some(DVec3::splat(lowest)), 1.0));
    }
}

#[test]
fn clamped_vertices_stay_in_their_cells() {
    let random = &mut SmallRng::seed_from_u64(2);
    let shape = turned_box(Point::default(), DVec3::splat(9.0), rotation(random));
    let reader = smooth(&shape).reader();
    let mut patch = Patch::new();
    let mut farthest = |solver: &dyn Solver| {
        patch.fit(&reader, Region::new([-16; 3], [16; 3]).unwrap(), solver).unwrap();
        let offsets = patch.vertices().iter().map(|at| at.position - at.cell.as_vec3() - 1.0);
        offsets.map(|offset| offset.abs().max_element()).fold(0.0, f32::max)
    };
    assert_eq!(farthest(&Qef::CLAMPED), 0.5);
    assert!((0.6..=1.5).contains(&farthest(&Qef::default())));
}
