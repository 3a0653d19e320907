//! Which voxels and crossings a mesh gives.

use std::collections::BTreeSet;

use budwood_formats::{Fill, Import, Up};
use budwood_octree::{Axis, Region};
use budwood_world::World;
use glam::{DQuat, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::mesh_builder::Solid;
use crate::{crossings, digest, edited, id, import_with, try_import, voxels};

fn world(solid: &Solid, resolution: u32, more: impl FnOnce(Import) -> Import) -> World {
    import_with("a.obj", solid.obj(), |import| more(import.resolution(resolution)))
}

fn count(world: &World) -> u128 {
    world.stored().census().unwrap().voxels()
}

/// Checks every voxel of a cube from `at` against what `is_inside` says of its centre.
#[track_caller]
fn assert_solid(world: &World, at: I64Vec3, side: i64, is_inside: impl Fn(DVec3) -> bool) {
    let mut found = vec![false; side.pow(3) as usize];
    let region = Region::new(at, at + side).unwrap();
    world.stored().reader().read_with(region, &mut found, |voxel| voxel.is_ground()).unwrap();
    for (nth, &is_ground) in (0..).zip(&found) {
        let voxel = I64Vec3::new(nth / side / side, nth / side % side, nth % side);
        assert_eq!(is_ground, is_inside(voxel.as_dvec3() + 0.5), "{voxel}");
    }
    assert_eq!(count(world), found.iter().filter(|&&is_ground| is_ground).count() as u128);
}

#[test]
fn a_turned_box_has_its_voxels_and_its_true_crossings_anywhere() {
    let mut random = SmallRng::seed_from_u64(1);
    for at in [[0; 3], [-70, -1, 63], [1 << 59, -(1 << 59) - 5, 17]].map(I64Vec3::from) {
        let turn = DQuat::from_array([(); 4].map(|()| random.random_range(-1.0..1.0))).normalize();
        let half = DVec3::new(3.0, 2.0, 1.0);
        let solid = Solid::cuboid((-half).into(), half.into()).mapped(|point| turn * point);
        let world = world(&solid, 100, |import| import.at(at));

        let max = solid.points.iter().fold(DVec3::ZERO, |max, &point| max.max(point));
        let voxel = 2.0 * max.max_element() / 100.0;
        let in_box = |point: DVec3| turn.inverse() * (point * voxel - max);
        let depth = |point| (in_box(point).abs() - half) / voxel;
        assert_solid(&world, at, 100, |center| depth(center).max_element() < 0.0);

        let found = crossings(&world);
        for &(edge, crossing) in &found {
            let along = edge.axis.unit().as_dvec3() * f64::from(crossing.t());
            let point = (edge.voxel - at).as_dvec3() + 0.5 + along;
            let normal = turn.inverse() * crossing.normal().as_dvec3();
            let side = normal.abs().max_position();
            assert!(depth(point).max_element().abs() < 0.002 && depth(point)[side].abs() < 0.002);
            assert!(normal[side] * in_box(point)[side].signum() > 0.9999, "{normal}");
        }
        let solid: BTreeSet<_> = voxels(&world).into_keys().collect();
        let beside = |&voxel| {
            Axis::ALL.map(|axis| [1, -1].map(|way| I64Vec3::from(voxel) + axis.unit() * way))
        };
        let faces = solid
            .iter()
            .flat_map(beside)
            .flatten()
            .filter(|next| !solid.contains(&next.to_array()));
        assert_eq!(found.len(), faces.count(), "every face has a crossing");
    }
}

#[test]
fn lines_through_edges_and_vertices_do_not_leak() {
    // At an odd resolution, the vertices and edges all lie on lines of centres.
    for resolution in [1, 3, 5, 65, 131] {
        let world = world(&Solid::octahedron(), resolution, |import| import.at([-64, 1, 0]));
        let radius = f64::from(resolution) / 2.0;
        let is_inside = |center: DVec3| (center - radius).abs().element_sum() < radius;
        assert_solid(&world, I64Vec3::new(-64, 1, 0), resolution.into(), is_inside);
    }
}

#[test]
fn a_box_holds_the_centres_on_its_lower_faces_and_not_on_its_upper() {
    let marker = Solid::cuboid([0.0; 3], [1.0; 3]);
    let world = world(&marker.with(Solid::cuboid([2.5; 3], [8.0, 5.5, 6.5])), 8, |import| import);
    let is_inside = |center: DVec3| {
        center == DVec3::splat(0.5)
            || (center.min_element() >= 2.5 && center.y < 5.5 && center.z < 6.5)
    };
    assert_solid(&world, I64Vec3::ZERO, 8, is_inside);
}

#[test]
fn a_large_solid_is_filled_through_chunks_that_no_triangle_touches() {
    let cavity = Solid::cuboid([0.25; 3], [0.75; 3]).inside_out();
    let world = world(&Solid::cuboid([0.0; 3], [1.0; 3]).with(cavity), 600, |import| {
        import.at([-7, 0, 30])
    });
    assert_eq!(count(&world), 600_u128.pow(3) - 300_u128.pow(3));
    assert_eq!(crossings(&world), [], "faces on the grid are those of blocks");
}

#[test]
fn overlapping_and_touching_shells_are_joined() {
    let solid = Solid::cuboid([0.0; 3], [6.0; 3])
        .with(Solid::cuboid([3.0; 3], [9.0; 3]))
        .with(Solid::cuboid([6.0, 0.0, 0.0], [9.0, 2.0, 6.0]));
    assert_eq!(count(&world(&solid, 9, |import| import)), 216 + 216 - 27 + 36);
}

#[test]
fn flaws_that_leave_the_solid_clear_change_nothing() {
    let torus = Solid::torus(24, 12);
    let expected = digest(&world(&torus, 70, |import| import));
    let mut scrambled = torus.clone();
    scrambled.faces.iter_mut().step_by(3).for_each(|face| face[1..].reverse());
    let mut turned = torus.clone();
    turned.faces.iter_mut().for_each(|face| face[1..].reverse());
    let mut padded = torus.clone();
    padded.faces.extend([vec![0, 0, 1], vec![5, 5, 5]]);
    padded.points.push(DVec3::splat(1e9));
    for flawed in [scrambled, turned, padded] {
        assert_eq!(digest(&world(&flawed, 70, |import| import)), expected);
    }

    let cube = Solid::cuboid([0.0; 3], [1.0; 3]);
    let mut seam = cube.clone();
    seam.points.push(DVec3::new(1.0 - 1e-7, 1.0, 1.0 - 1e-7));
    seam.faces[1][2] = 8;
    let mut junction = cube.clone();
    junction.points.push(DVec3::new(0.0, 0.0, 0.5));
    junction.faces[0] = vec![8, 4, 6, 2, 0];
    for flawed in [seam, junction] {
        assert_eq!(count(&world(&flawed, 20, |import| import)), 8000);
    }
}

#[test]
fn a_face_that_is_not_convex_is_cut_inside_its_outline() {
    let outline = [[8, 0], [8, 2], [2, 2], [2, 8], [0, 8], [0, 0]];
    let points = outline.map(|[x, z]| DVec3::new(x.into(), 0.0, z.into())).into();
    let sheet = Solid { points, faces: vec![(0..6).collect()] };
    let found = voxels(&world(&sheet, 8, |import| import));
    assert!(found.contains_key(&[7, 0, 1]) && found.contains_key(&[1, 0, 7]));
    assert!(found.keys().all(|&[x, y, z]| y == 0 && x.min(z) <= 2), "{found:?}");
}

#[test]
fn an_open_mesh_is_a_surface_unless_it_is_to_be_solid() {
    let mut cup = Solid::cuboid([0.0; 3], [1.0; 3]);
    cup.faces.remove(3);
    let is_wall = |center: DVec3| center.min_element() < 1.0 || center.x.max(center.z) > 69.0;
    assert_solid(&world(&cup, 70, |import| import), I64Vec3::ZERO, 70, is_wall);
    assert_eq!(count(&world(&cup, 70, |import| import.fill(Fill::Solid))), 70_u128.pow(3));
}

#[test]
fn a_surface_has_no_gap_even_across_corners() {
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    for solid in [Solid::octahedron(), Solid::torus(40, 9).mapped(|point| turn * point)] {
        let [skin, inside] = [Fill::Surface, Fill::Solid]
            .map(|fill| voxels(&world(&solid, 41, |import| import.fill(fill).at([-20; 3]))));
        let mut outside = BTreeSet::new();
        let mut waiting = vec![I64Vec3::splat(-21)];
        while let Some(at) = waiting.pop() {
            let is_open = at.abs().max_element() <= 21 && !skin.contains_key(&at.to_array());
            if is_open && outside.insert(at.to_array()) {
                waiting.extend(
                    (0..27).map(|nth| at + I64Vec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1),
                );
            }
        }
        assert!(inside.keys().all(|voxel| !outside.contains(voxel)));
        assert!(
            inside.keys().filter(|voxel| !skin.contains_key(*voxel)).count() > inside.len() / 2
        );
    }
}

#[test]
fn a_smooth_surface_lies_to_both_sides_of_its_sheet() {
    let corners = [[0.0, 0.0], [0.0, 80.0], [80.0, 80.0], [80.0, 0.0]];
    let points = corners.map(|[x, z]| DVec3::new(x, 0.3 * x + 0.1 * z, z)).into();
    let found =
        crossings(&world(&Solid { points, faces: vec![vec![0, 1, 2, 3]] }, 80, |import| import));
    let inner = found
        .iter()
        .filter(|(edge, _)| [edge.voxel.x, edge.voxel.z].iter().all(|at| (2..78).contains(at)));
    assert!(inner.clone().count() > 2 * 76 * 76);
    for (edge, crossing) in inner {
        let point =
            edge.voxel.as_dvec3() + 0.5 + edge.axis.unit().as_dvec3() * f64::from(crossing.t());
        let above = point.y - 0.3 * point.x - 0.1 * point.z;
        let normal = DVec3::new(-0.3, 1.0, -0.1).normalize() * above.signum();
        assert!((above.abs() - 0.7).abs() < 0.002 && normal.dot(crossing.normal().into()) > 0.9999);
    }
}

#[test]
fn settings_turn_and_place_a_mesh_whose_air_erases_nothing() {
    let mut wedge = Solid::cuboid([5.0; 3], [6.0, 7.0, 9.0]);
    wedge = wedge.with(Solid::cuboid([6.0, 5.0, 5.0], [7.0, 6.0, 6.0]));
    let mut world = edited(World::new(), |edit| edit.set([11, 23, 30], id(4)).unwrap());
    let configure = |import: Import<'static>| import.resolution(4).up(Up::Z).at([10, 20, 30]);
    try_import(&mut world, &[("a.obj", wedge.obj().as_bytes())], configure).unwrap();
    let found = voxels(&world);
    assert_eq!(world.stored().bounds().unwrap(), Region::new([10, 20, 30], [12, 24, 32]).ok());
    assert_eq!((found.len(), found[&[11, 20, 31]], found[&[11, 23, 30]]), (10, 1, 4));
}

#[test]
fn blocks_have_the_same_voxels_and_threads_change_nothing() {
    let torus = Solid::torus(30, 14);
    let [smooth, blocky] =
        [false, true].map(|blocky| world(&torus, 90, |import| import.blocky(blocky)));
    assert!(voxels(&smooth) == voxels(&blocky));
    assert!(crossings(&blocky).is_empty() && !crossings(&smooth).is_empty());
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| digest(&world(&torus, 90, |import| import))), digest(&smooth));
    }
}

#[test]
fn settings_beyond_the_limits_are_refused() {
    let cube = Solid::cuboid([0.0; 3], [1.0; 3]).obj();
    let refusal = |resolution, x| {
        let configure = |import: Import<'static>| import.resolution(resolution).at([x, 0, 0]);
        try_import(&mut World::new(), &[("a.obj", cube.as_bytes())], configure)
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(0, 0).contains("from 1 to 65536") && refusal(70_000, 0).contains("70000"));
    assert!(refusal(65_536, 0).contains("voxels of surface are more than the limit of 4294967296"));
    assert!(refusal(8, (1 << 60) - 7).contains("2^60"));
}
