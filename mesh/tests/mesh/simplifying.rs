//! Error bounds, and levels of detail that meet.

use budwood_mesh::{Mesh, Mesher, Options, compare, extract};
use budwood_octree::{Field, Point, Region, Shape, Snapshot};
use glam::{DQuat, DVec3, I64Vec3};

use crate::{SITES, assert_manifold, built, ground, meshed, smooth, turned_box, vertices_from};

/// A ring with a bumpy skin.
fn ring(site: I64Vec3) -> Snapshot {
    let bumps = |p: DVec3| 0.6 * (p.x / 3.0).sin() * (p.z / 4.0).cos();
    let distance = |p: DVec3| (p.x.hypot(p.z) - 26.0).hypot(p.y) - 11.0 + bumps(p);
    let field = Field::new(site, Region::clamped(site - 40, site + 40), distance).with_slope(1.3);
    built(|edit| edit.fill_smooth(&field, ground(1)).unwrap())
}

#[test]
fn the_simplified_surface_stays_within_the_bound() {
    for (site, error) in SITES.into_iter().zip([0.05, 0.25, 1.0]) {
        let snapshot = ring(site);
        let full = meshed(&snapshot, |_| ());
        let simple = meshed(&snapshot, |options| options.error = Some(error));
        let found = compare(&simple, &full).unwrap();
        assert!(found.forward.max.max(found.backward.max) < 1.01 * error, "{found:?}");
        assert!((simple.triangles.len() as f64) < full.triangles.len() as f64 * 0.04 / error);
        assert_eq!(assert_manifold(&simple), 0);
    }
}

#[test]
fn a_turned_box_shrinks_to_a_few_triangles_and_keeps_its_corners() {
    let center = Point::new([0; 3], [0.3, 0.1, 0.7]);
    let half = DVec3::new(40.0, 25.0, 30.0);
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.927).normalize();
    let snapshot = smooth(&turned_box(center, half, turn));
    let simple = meshed(&snapshot, |options| options.error = Some(0.02));
    assert!(simple.triangles.len() <= 48, "{}", simple.triangles.len());
    let is_corner = |at: &DVec3| (turn.inverse() * *at).abs().distance(half) < 0.05;
    assert!(vertices_from(&simple, center).filter(is_corner).count() >= 8);
    assert!((simple.volume() / (8.0 * half.element_product()) - 1.0).abs() < 0.001);
}

#[test]
fn the_seams_between_tiles_are_closed_within_the_bound_and_simplified_too() {
    // Eight tiles meet at (128, 128, 128), and none at the origin. Most of so small a ring lies by a seam.
    let [across, within] = [128, 0].map(|site| {
        let snapshot = ring(I64Vec3::splat(site));
        let simple = meshed(&snapshot, |options| options.error = Some(0.2));
        let found = compare(&simple, &meshed(&snapshot, |_| ())).unwrap();
        assert!(found.forward.max.max(found.backward.max) < 0.202, "{found:?}");
        assert_eq!(assert_manifold(&simple), 0);
        simple.triangles.len()
    });
    assert!(across < 2 * within, "{across} and {within}");
}

#[test]
fn flat_faces_merge_across_tiles() {
    let turn = DQuat::from_xyzw(0.3, 0.1, 0.2, 0.927).normalize();
    let snapshot =
        smooth(&turned_box(Point::new([128; 3], [0.3; 3]), DVec3::new(40.0, 25.0, 30.0), turn));
    for error in [0.05, 0.5, 2.0] {
        let simple = meshed(&snapshot, |options| options.error = Some(error));
        assert!(simple.triangles.len() <= 48, "{} at {error}", simple.triangles.len());
        assert_eq!(assert_manifold(&simple), 2);
    }
}

#[test]
fn each_level_leaves_about_a_quarter() {
    let snapshot = smooth(&Shape::sphere([3, 1, 2], 40.0));
    let counts =
        [0, 1, 2, 3].map(|lod| meshed(&snapshot, |options| options.lod = lod).triangles.len());
    assert!(
        counts.windows(2).all(|pair| (3 * pair[1]..5 * pair[1]).contains(&pair[0])),
        "{counts:?}"
    );
}

#[test]
fn a_shape_across_mixed_levels_is_closed_and_keeps_its_detail_where_asked() {
    for site in SITES {
        let snapshot = ring(site);
        let lod = |node: Region| {
            if node.max().x > site.x { 0 } else { 1 + u8::from(node.min().z < site.z) * 3 }
        };
        let mixed =
            Mesher::new(Options::default()).with_lod(&lod).extract(&snapshot, Region::ALL).unwrap();
        assert_eq!(assert_manifold(&mixed), 0);
        let full = meshed(&snapshot, |_| ());
        let count = |mesh: &Mesh, side: f64| {
            vertices_from(mesh, site.into()).filter(|at| at.x * side > 3.0).count()
        };
        assert_eq!(count(&mixed, 1.0), count(&full, 1.0));
        assert!(count(&mixed, -1.0) < count(&full, -1.0) / 5);
    }
}

#[test]
fn open_meshes_of_neighbouring_boxes_meet_at_different_levels() {
    let snapshot = ring(I64Vec3::ZERO);
    let mut positions = Vec::new();
    let mut triangles = Vec::new();
    for (lod, from, to) in [(0, -50, -13), (3, -13, 6), (1, 6, 50)] {
        let mut options = Options::default();
        options.lod = lod;
        options.open = true;
        let region = Region::new([from, -50, -50], [to, 50, 50]).unwrap();
        let tile = extract(&snapshot, region, &options).unwrap();
        assert!(tile.topology().boundary_edges > 0);
        triangles.extend(tile.triangles.iter().map(|old| old.map(|n| n + positions.len() as u32)));
        positions.extend(vertices_from(&tile, Point::default()));
    }
    let whole = Mesh::new(positions, triangles).unwrap().welded().topology();
    assert!(whole.is_watertight() && whole.euler_number == 0, "{whole:?}");
}

#[test]
fn an_error_bound_keeps_the_borders_between_materials() {
    let snapshot = built(|edit| {
        edit.fill(&Shape::cuboid(Region::new([-30, -9, -30], [30, 0, 30]).unwrap()), ground(1))
            .unwrap();
        edit.paint(&Field::of(&Shape::sphere([3, 0, 2], 7.0)).unwrap(), ground(2)).unwrap();
    });
    let painted_area = |mesh: &Mesh| -> f64 {
        let triangles = mesh.corners().zip(&mesh.materials).filter(|(_, id)| id.get() == 2);
        triangles.map(|([a, b, c], _)| (b - a).cross(c - a).y / 2.0).sum()
    };
    let full = meshed(&snapshot, |_| ());
    let simple = meshed(&snapshot, |options| options.error = Some(0.0));
    assert!(
        (painted_area(&simple) - painted_area(&full)).abs() < 1e-6 && painted_area(&full) > 100.0
    );
    assert!(simple.triangles.len() < full.triangles.len() / 10, "{}", simple.triangles.len());
}
