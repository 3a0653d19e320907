//! Writing level sets, and what OpenVDB's own Python module makes of them.

use std::f64::consts::PI;
use std::process::Command;

use budwood_formats::{Export, Import, Up};
use budwood_mesh::measure;
use budwood_octree::{Point, Region, Shape};
use budwood_world::{Color, Hint, Material, SourceUnits, World};
use glam::DVec3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::{crossings, edited, export, id, import, import_with, materials, voxels};

const RADIUS: f64 = 50.3;
const CENTER: DVec3 = DVec3::new(0.3, 20.1, -7.2);

fn ball() -> World {
    let shape = Shape::sphere(Point::new([0; 3], CENTER), RADIUS);
    edited(World::new(), |edit| edit.fill_smooth(&shape, id(3)).unwrap())
}

fn assert_is_ball(volume: f64, radius: f64) {
    let share = volume / (4.0 / 3.0 * PI * radius.powi(3));
    assert!((share - 1.0).abs() < 1e-3, "{share}");
}

#[test]
fn a_ball_comes_back_with_its_surface_and_its_frame() {
    let mut world = ball();
    let units = SourceUnits::new([3, 0, 0], [10.0, -20.0, 0.5], [0.25; 3]).unwrap();
    world.set_source_units(units).unwrap();
    let again = import("ball.vdb", &export(&mut world, "ball.vdb", None).unwrap());
    assert_eq!(voxels(&again), voxels(&world));
    assert_eq!(
        again.source_units().unwrap().unwrap().position_of([7, 8, 9]),
        units.position_of([7, 8, 9])
    );
    assert_is_ball(measure(&again.stored(), DVec3::ONE).unwrap().volume, RADIUS);
    for (edge, crossing) in crossings(&again) {
        let along = edge.axis.unit().as_dvec3() * f64::from(crossing.t());
        let outward = edge.voxel.as_dvec3() + 0.5 + along - CENTER;
        assert!((outward.length() - RADIUS).abs() < 0.01, "{edge:?}");
        assert!(crossing.normal().as_dvec3().dot(outward.normalize()) > 0.9999, "{edge:?}");
    }
}

#[test]
fn every_voxel_keeps_its_material_in_any_box() {
    let mut random = SmallRng::seed_from_u64(5);
    let plain = Material::new(Color::from_srgb([1, 2, 3]));
    let clear = plain.with_hint(Hint::Glass { alpha: 0.5, ior: 1.2, attenuation: 0.0 });
    for round in 0..4 {
        let mut place = || [0; 3].map(|_| random.random_range(-70..70));
        let mut world = edited(World::new(), |edit| {
            let added = [plain, clear].map(|it| edit.add_material(it).unwrap());
            for material in [id(1), id(9), added[0], added[1], id(0)] {
                edit.fill_smooth(&Shape::capsule(place(), place(), 6.5), material).unwrap();
                edit.set(place(), material).unwrap();
            }
        });
        let region = (round > 1).then(|| Region::new([-41, -70, -3], [30, 9, 64]).unwrap());
        let bytes = export(&mut world, "a.vdb", region).unwrap();
        assert_eq!(export(&mut world, "a.vdb", region).unwrap(), bytes);
        let mut expected = materials(&world);
        expected.retain(|&at, _| region.is_none_or(|region| region.contains(at)));
        assert_eq!(materials(&import("a.vdb", &bytes)), expected);
        assert_eq!(materials(&import_with("a.vdb", &bytes, |it| it.grid("materials"))), expected);
        let ground = expected.iter().filter(|(_, it)| it.is_ground()).map(|(&at, _)| (at, 1));
        assert_eq!(
            voxels(&import_with("a.vdb", &bytes, |it| it.grid("surface"))),
            ground.collect()
        );
    }
}

#[test]
fn a_large_solid_is_written_as_tiles() {
    let region = Region::new([-130, -130, -130], [262, 133, 140]).unwrap();
    let mut world = edited(World::new(), |edit| edit.fill(&Shape::cuboid(region), id(2)).unwrap());
    let bytes = export(&mut world, "a.vdb", None).unwrap();
    assert!((bytes.len() as u128) < region.volume() / 4, "{}", bytes.len());
    let again = import_with("a.vdb", &bytes, |import| import.blocky(true));
    assert!(again.stored().diff(&world.stored(), Region::ALL).is_empty().unwrap());
}

#[test]
fn what_a_grid_cannot_hold_is_refused_at_once() {
    for (min, max, words) in [
        ([1 << 31, 0, 0], [(1 << 31) + 1, 1, 1], "32 bits"),
        ([0; 3], [1 << 30, 9, 1 << 30], "more than the limit of 65536"),
    ] {
        let shape = Shape::cuboid(Region::new(min, max).unwrap());
        let mut world = edited(World::new(), |edit| edit.fill(&shape, id(1)).unwrap());
        let message = export(&mut world, "a.vdb", None).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(
        voxels(&import("a.vdb", &export(&mut World::new(), "a.vdb", None).unwrap())),
        [].into()
    );
}

/// `BUDWOOD_OPENVDB_PYTHON` names a Python with another release of the module than the system's.
#[test]
fn openvdb_reads_the_ball_and_writes_one_that_keeps_its_volume() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = ball();
    world.set_source_units(SourceUnits::new([0; 3], DVec3::ZERO, [0.5; 3]).unwrap()).unwrap();
    Export::new(folder.path().join("y.vdb")).write(&mut world).unwrap();
    Export::new(folder.path().join("z.vdb")).up(Up::Z).write(&mut world).unwrap();
    let python = std::env::var("BUDWOOD_OPENVDB_PYTHON").unwrap_or("/usr/bin/python3".into());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/openvdb_reads.py");
    let output = Command::new(python).arg(script).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();

    for (name, center) in [("y", CENTER), ("z", DVec3::new(CENTER.x, -CENTER.z, CENTER.y))] {
        let read = &report[name];
        assert_eq!((&read["class"], &read["background"]), (&json!("level set"), &json!(1.5)));
        assert_eq!(read["stated"], read["counted"]);
        assert_eq!(read["inside"], json!(voxels(&world).len()));
        assert_is_ball(read["volume"].as_f64().unwrap(), RADIUS / 2.0);
        let found: [f64; 3] = serde_json::from_value(read["center"].clone()).unwrap();
        assert!(DVec3::from(found).distance(center / 2.0) < 0.01, "{found:?}");
        assert!(read["worst_distance"].as_f64().unwrap() < 0.01, "{read}");
    }
    let theirs = Import::new(folder.path().join("theirs.vdb")).into_world().unwrap();
    let size = theirs.source_units().unwrap().unwrap().voxel_size();
    assert_is_ball(measure(&theirs.stored(), size).unwrap().volume, 5.03);

    let upright = Import::new(folder.path().join("z.vdb")).up(Up::Z).into_world().unwrap();
    assert_eq!(voxels(&upright), voxels(&world));
}
