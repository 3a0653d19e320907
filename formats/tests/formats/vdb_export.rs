//! Writing level sets, and what OpenVDB's own Python module makes of them.

use std::f64::consts::PI;
use std::process::Command;

use budwood_formats::{Export, Import, Mode, Up};
use budwood_mesh::measure;
use budwood_octree::{Point, Region, Shape};
use budwood_world::{Color, Hint, Material, SourceUnits, World};
use glam::{DAffine3, DMat3, DMat4, DVec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::{crossings, edited, export, id, import, import_with, materials, try_import, voxels};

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

/// The file of a world, with another transform for both of its grids.
fn transformed(world: &mut World, transform: DAffine3) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vdb");
    // With this, the transform is written as a matrix.
    Export::new(&path).up(Up::Z).write(world).unwrap();
    let mut bytes = std::fs::read(path).unwrap();
    let matrix = DMat4::from(transform).to_cols_array().map(f64::to_le_bytes);
    let name = b"AffineMap";
    for start in Vec::from_iter((0..bytes.len()).filter(|&it| bytes[it..].starts_with(name))) {
        bytes[start + name.len()..][..128].copy_from_slice(matrix.as_flattened());
    }
    bytes
}

#[test]
fn a_ball_under_any_transform_lies_where_that_puts_it_with_its_material() {
    let random = &mut SmallRng::seed_from_u64(5);
    let mut vector = || DVec3::from([0; 3].map(|_| random.random_range(-1.0..1.0)));
    for shear in [0.0, 0.0, 0.3, 0.3] {
        let skew = DMat3::IDENTITY + DMat3::from_cols(vector(), vector(), vector()) * shear;
        let matrix = DMat3::from_axis_angle(vector().normalize(), 2.0) * skew * -0.5;
        let transform = DAffine3::from_mat3_translation(matrix, vector() * 100.0);
        let world = import("a.vdb", &transformed(&mut ball(), transform));
        let units = world.source_units().unwrap().unwrap();
        let volume = measure(&world.stored(), units.voxel_size()).unwrap().volume;
        assert_is_ball(volume / matrix.determinant().abs(), RADIUS);
        for (edge, crossing) in crossings(&world) {
            let along = edge.axis.unit().as_dvec3() * f64::from(crossing.t());
            let place = units.position_of(Point::new(edge.voxel, along + 0.5));
            let index = transform.inverse().transform_point3(place);
            assert!(((index + 0.5).distance(CENTER) - RADIUS).abs() < 0.02, "{edge:?}");
        }
        let census = world.stored().census().unwrap();
        assert!(census.materials().all(|(material, _)| material == id(3)));
    }
}

#[test]
fn a_turned_block_of_tiles_is_solid_and_replaces_only_the_box_around_it() {
    let block = Shape::cuboid(Region::new([-130, -8, -130], [130, 140, 130]).unwrap());
    let mut world = edited(World::new(), |edit| edit.fill(&block, id(2)).unwrap());
    let bytes = transformed(&mut world, DAffine3::from_rotation_y(0.5));
    let turned = import_with("a.vdb", &bytes, |it| it.grid("materials")).stored();
    let count = turned.census().unwrap().voxels();
    assert!(count.abs_diff(260 * 148 * 260) < count / 2000, "{count}");

    let ground = Region::new([-999; 3], [999; 3]).unwrap();
    let mut world = edited(World::new(), |edit| edit.fill(&Shape::cuboid(ground), id(1)).unwrap());
    try_import(&mut world, &[("a.vdb", &bytes)], |it| it.grid("materials").mode(Mode::Replace))
        .unwrap();
    let dug = ground.volume() + count - world.stored().census().unwrap().voxels();
    let bounds = turned.bounds().unwrap().unwrap();
    assert!((bounds.volume()..bounds.volume() * 102 / 100).contains(&dug), "{dug}");
}

#[test]
fn a_transform_that_all_but_flattens_its_voxels_is_refused() {
    let flat = DMat3::from_cols(DVec3::new(1.0, 1.0, 0.0), DVec3::new(1.0, 1.0001, 0.0), DVec3::Z);
    let bytes = transformed(&mut ball(), DAffine3::from_mat3(flat));
    let error = try_import(&mut World::new(), &[("a.vdb", &bytes)], |it| it).unwrap_err();
    assert!(error.to_string().contains("each voxel would become more than 64"), "{error}");
}
