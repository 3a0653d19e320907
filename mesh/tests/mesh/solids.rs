//! Volumes, sections and distances, against closed formulas.

use std::f64::consts::PI;

use budwood_mesh::{earthworks, measure, section, signed_distances};
use budwood_octree::{Field, Point, Region, Shape, Snapshot, Store};
use glam::{DVec3, I64Vec3};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::{SITES, built, ground, meshed, rotation, smooth, turned_box, vector};

#[track_caller]
fn assert_near(found: f64, exact: f64, share: f64) {
    assert!((found - exact).abs() <= share * exact, "{found} is not {exact}");
}

fn changed(before: &Snapshot, shape: &Shape, material: u16) -> Snapshot {
    let mut store = Store::new();
    let mut edit = store.edit(before).unwrap();
    edit.fill_smooth(&Field::of(shape).unwrap(), ground(material)).unwrap();
    edit.finish().unwrap()
}

#[test]
fn boxes_cylinders_and_cones_have_their_volumes_and_areas() {
    let random = &mut SmallRng::seed_from_u64(1);
    for site in SITES {
        let center = Point::new(site, vector(random, 1.0));
        let turn = rotation(random);
        let top = center + turn * DVec3::Y * 40.0;
        for (shape, volume, area) in [
            (turned_box(center, DVec3::new(20.0, 15.0, 10.0), turn), 24_000.0, 5200.0),
            (Shape::cylinder(center, top, 15.0), PI * 9000.0, PI * 1650.0),
            (Shape::cone(center, top, [30.0, 0.0]), PI * 12_000.0, PI * 2400.0),
            (
                Shape::cone(center, center + DVec3::Y * 40.0, [10.0, 40.0])
                    .with_rotation(center, turn),
                PI * 28_000.0,
                PI * 4200.0,
            ),
        ] {
            let solid = smooth(&shape);
            let found = measure(&solid, [1.0; 3]).unwrap();
            assert_near(found.volume, volume, 0.003);
            assert_near(found.area, area, 0.02);
            assert_near(meshed(&solid, |_| ()).volume(), volume, 0.002);
        }
    }
    let blocks = built(|edit| {
        edit.fill(&Shape::cuboid(Region::new([-3, 0, 1], [1 << 30, 5, 8]).unwrap()), ground(1))
            .unwrap()
    });
    let length = f64::from((1 << 30) + 3);
    let found = measure(&blocks, [1.0, 2.0, 3.0]).unwrap();
    assert_eq!((found.volume, found.area), (length * 210.0, 420.0 + length * 62.0));
}

#[test]
fn cut_and_fill_are_told_apart_even_where_no_voxel_changes() {
    for site in SITES {
        let slab = |top: f64| Shape::cuboid_between(site - 60, Point::new(site, [60.0, top, 60.0]));
        let level = smooth(&slab(0.1));
        let dug = changed(&level, &Shape::sphere(Point::new(site, [-25.0, 0.1, 0.3]), 20.0), 0);
        let both = changed(&dug, &Shape::sphere(Point::new(site, [25.0, 0.1, 0.3]), 10.0), 1);
        let moved = earthworks(&level, &both).unwrap();
        assert_near(moved.cut, PI * 16_000.0 / 3.0, 0.005);
        assert_near(moved.fill, PI * 2000.0 / 3.0, 0.01);
        let back = earthworks(&both, &level).unwrap();
        assert_near(back.fill, moved.cut, 1e-3);

        let raised = earthworks(&level, &smooth(&slab(0.35))).unwrap();
        assert_near(raised.fill, 3600.0, 0.005);
        assert_eq!(raised.cut, 0.0);
    }
}

#[test]
fn a_section_along_a_bent_line_shows_the_top_the_base_and_a_cave() {
    for site in SITES {
        let slab = smooth(&Shape::cuboid_between(site - 70, Point::new(site, [70.0, 0.3, 70.0])));
        let solid = changed(&slab, &Shape::sphere(site + I64Vec3::new(-18, -30, -24), 12.0), 0);
        let line =
            [[-36, 5, -48], [0, 0, 0], [50, 9, 0]].map(|it| Point::from(site + I64Vec3::from(it)));
        let found = section(&solid, Region::ALL, &line, [2.0; 3]).unwrap();
        assert_near(found.length, 220.0, 1e-12);
        assert_near(found.area, 4.0 * (110.0 * 70.3 - PI * 144.0), 1e-4);
        let ends = found
            .outlines
            .iter()
            .map(|it| [it[0].distance.round(), it[it.len() - 1].distance.round()]);
        let mut ends = Vec::from_iter(ends.filter(|[first, last]| first != last));
        ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
        assert_eq!((found.outlines.len(), ends), (3, vec![[0.0, 220.0], [220.0, 0.0]]));
        for station in &found.outlines[2] {
            let height = station.position.y + (found.origin - site).y as f64;
            assert_near((station.distance / 2.0 - 30.0).hypot(height + 30.0), 12.0, 0.003);
        }
        assert!(section(&solid, Region::ALL, &line[..1], [1.0; 3]).is_err());
    }
}

#[test]
fn distances_to_a_turned_box_are_its_own_inside_and_out() {
    let random = &mut SmallRng::seed_from_u64(2);
    for site in SITES {
        let turn = rotation(random);
        let half = DVec3::new(9.0, 6.0, 11.0);
        let region = Region::new(site - I64Vec3::new(20, 22, 24), site + 20).unwrap();
        let distances =
            signed_distances(&smooth(&turned_box(site.into(), half, turn)), region).unwrap();
        for (n, &found) in (0..).zip(&distances) {
            let at = I64Vec3::new(n / 44 / 42 - 20, n / 44 % 42 - 22, n % 44 - 24).as_dvec3() + 0.5;
            let outside = (turn.inverse() * at).abs() - half;
            let exact = outside.max(DVec3::ZERO).length() + outside.max_element().min(0.0);
            let allowed = if exact.abs() < 1.0 { 0.02 } else { 0.3 };
            assert!((f64::from(found) - exact).abs() < allowed, "{found} is not {exact} at {at}");
        }
        assert_eq!(distances.len(), 40 * 42 * 44);
    }
}
