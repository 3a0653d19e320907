//! Hermite data and distances, in and out.

use std::io::{Cursor, Write};

use budwood_octree::{Region, Shape};
use budwood_world::{Color, Hint, Material, World};
use glam::{DVec3, I64Vec3};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::npy::{array, dictionary, file_of_version};
use crate::{
    assert_refused, crossings, digest, edited, export, id, import, import_with, materials, voxels,
};

fn archive(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in arrays {
        zip.start_file(format!("{name}.npy"), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An array's shape and elements, which must be of exactly this type.
fn read<T: npyz::Deserialize>(bytes: &[u8], name: &str) -> (Vec<u64>, Vec<T>) {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let array = npyz::NpyFile::new(zip.by_name(&format!("{name}.npy")).unwrap()).unwrap();
    (array.shape().to_vec(), array.into_vec().unwrap())
}

/// A ball with a pool of a new kind of water, beside a block.
fn sculpture(at: [i64; 3]) -> World {
    edited(World::new(), |edit| {
        let water = Hint::Water { alpha: 0.5, attenuation: 0.1 };
        let water = edit
            .add_material(Material::new(Color::from_srgb([9, 99, 99])).with_hint(water))
            .unwrap();
        let at = I64Vec3::from(at);
        edit.fill_smooth(&Shape::sphere(at, 12.3), id(2)).unwrap();
        edit.fill_smooth(&Shape::sphere(at + 6, 7.7), water).unwrap();
        edit.set(at - 13, id(8)).unwrap();
    })
}

/// One voxel of ground in the middle of three, with a crossing on its low side.
fn arrays() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("materials", array("|u1", &[1, 3, 1], [[0], [5], [0]])),
        ("origin", array(">i4", &[3], [7, -2, 0].map(i32::to_be_bytes))),
        ("edge_voxel", array("<i8", &[1, 3], [0; 3].map(i64::to_le_bytes))),
        ("edge_axis", array("<i8", &[1], [1_i64.to_le_bytes()])),
        ("edge_t", array("<f8", &[1], [0.25_f64.to_le_bytes()])),
        ("edge_normal", array("<f4", &[1, 3], [0.0, -2.0, 0.0].map(f32::to_le_bytes))),
    ]
}

#[test]
fn a_round_trip_keeps_the_digest_and_the_materials() {
    for at in [[0; 3], [-64, 60, -3], [1 << 59, -(1 << 59), 1]] {
        let mut world = sculpture(at);
        let again = import("a.NPZ", &export(&mut world, "a.npz", None).unwrap());
        assert_eq!(digest(&again), digest(&world));
        assert!(materials(&again) == materials(&world) && !crossings(&again).is_empty());
    }
    assert_eq!(
        voxels(&import("a.npz", &export(&mut World::new(), "a.npz", None).unwrap())),
        [].into()
    );
}

#[test]
fn the_arrays_hold_both_ends_of_each_crossing_of_a_box() {
    let mut world =
        edited(World::new(), |edit| edit.fill_smooth(&Shape::sphere([0; 3], 9.0), id(2)).unwrap());
    let bytes = export(&mut world, "a.npz", Region::new([-9, 0, -9], [9, 9, 3]).ok()).unwrap();
    assert_eq!(read::<i64>(&bytes, "origin"), (vec![3], vec![-10, -1, -10]));
    let (shape, ids) = read::<u16>(&bytes, "materials");
    assert_eq!(shape, [20, 11, 14]);
    let inside = voxels(&world).into_keys().filter(|&[_, y, z]| y >= 0 && z < 3);
    assert_eq!(ids.iter().filter(|&&id| id == 2).count(), inside.count());

    let lowers = read::<i64>(&bytes, "edge_voxel");
    let axes = read::<u8>(&bytes, "edge_axis").1;
    let places = read::<f32>(&bytes, "edge_t").1;
    let normals = read::<f32>(&bytes, "edge_normal").1;
    assert!(lowers.0 == [axes.len() as u64, 3] && axes.len() > 400);
    for nth in 0..axes.len() {
        let lower = I64Vec3::from_slice(&lowers.1[3 * nth..]);
        let step = I64Vec3::AXES[usize::from(axes[nth])];
        let ends =
            [lower, lower + step].map(|end| ids[((end.x * 11 + end.y) * 14 + end.z) as usize]);
        let point = lower.as_dvec3()
            + DVec3::new(-9.5, -0.5, -9.5)
            + step.as_dvec3() * f64::from(places[nth]);
        assert!(ends[0] != ends[1] && (point.length() - 9.0).abs() < 0.002);
        assert!(glam::Vec3::from_slice(&normals[3 * nth..]).dot(point.as_vec3() / 9.0) > 0.999);
    }
}

#[test]
fn arrays_of_any_type_are_read_and_moved() {
    let world = import_with("a.npz", archive(&arrays()), |import| import.at([100, 0, 0]));
    assert_eq!(voxels(&world), [([107, -1, 0], 5)].into());
    let [(edge, crossing)] = crossings(&world)[..] else { panic!("one crossing is due") };
    assert_eq!(
        (edge.voxel, crossing.t(), crossing.normal()),
        ([107, -2, 0].into(), 0.25, -glam::Vec3::Y)
    );

    let blocky = import_with("a.npz", archive(&arrays()), |import| import.blocky(true));
    assert_eq!(digest(&blocky), digest(&import("a.npz", &archive(&arrays()[..2]))));
}

#[test]
fn distances_give_their_surface() {
    let size = I64Vec3::new(70, 30, 33);
    let center = DVec3::new(55.2, 15.1, 16.7);
    let distance = |voxel: I64Vec3| (voxel.as_dvec3() + 0.5).distance(center) - 12.0;
    let by_z =
        (0..size.element_product()).map(|nth| I64Vec3::new(nth / 990, nth / 33 % 30, nth % 33));
    let by_x =
        (0..size.element_product()).map(|nth| I64Vec3::new(nth % 70, nth / 70 % 30, nth / 2100));
    let singles =
        array("<f4", &[70, 30, 33], by_z.clone().map(|at| (distance(at) as f32).to_le_bytes()));
    let doubles: Vec<u8> = by_x.flat_map(|at| distance(at).to_be_bytes()).collect();
    let doubles = file_of_version(1, &dictionary(">f8", true, "(70, 30, 33)"), &doubles);

    let world = import("a.npz", &archive(&[("sdf", singles)]));
    assert_eq!(digest(&import("a.npz", &archive(&[("arr_0", doubles)]))), digest(&world));
    assert!(
        voxels(&world).into_keys().eq(by_z.filter(|&at| distance(at) < 0.0).map(<[i64; 3]>::from))
    );
    let found = crossings(&world);
    assert!(found.len() > 2600);
    for (edge, crossing) in found {
        let along = edge.axis.unit().as_dvec3() * f64::from(crossing.t());
        let from_center = edge.voxel.as_dvec3() + 0.5 + along - center;
        assert!((from_center.length() - 12.0).abs() < 0.015);
        assert!(from_center.normalize().dot(crossing.normal().into()) > 0.9999);
    }
}

#[test]
fn arrays_that_do_not_fit_together_are_named() {
    let refused = |nth: usize, bytes, words| {
        let mut arrays = arrays();
        arrays[nth].1 = bytes;
        assert_refused("a.npz", &archive(&arrays), words);
    };
    refused(
        0,
        array("<i2", &[1, 3, 1], [0, -4, 0].map(i16::to_le_bytes)),
        &["materials", "[0][1][0] is -4"],
    );
    refused(0, array("<u2", &[1000, 1000, 1000], [[0; 2]]), &["materials", "2000000000 bytes"]);
    refused(0, array("|u1", &[3], [[0]; 3]), &["materials", "3 dimensions"]);
    refused(1, array("<f4", &[3], [0.5_f32.to_le_bytes(); 3]), &["origin", "0.5"]);
    refused(2, array("|u1", &[1, 3], [[0], [3], [0]]), &["edge 0", "[0, 3, 0]", "outside"]);
    refused(3, array("|u1", &[1], [[3]]), &["edge 0", "axis is 3"]);
    refused(3, array("|u1", &[2], [[1]; 2]), &["edge_axis", "[2]", "[1]"]);
    refused(4, array("<f4", &[1], [f32::NAN.to_le_bytes()]), &["edge 0", "NaN"]);
    refused(5, array("|u1", &[1, 3], [[0]; 3]), &["edge 0", "normal"]);
    assert_refused("a.npz", &archive(&arrays()[..5]), &["edge_normal", "missing"]);
    assert_refused("a.npz", &archive(&arrays()[1..]), &["\"materials\" or \"sdf\"", "edge_t"]);
    let distances = array("<f4", &[1, 1, 2], [-1.0, f32::NAN].map(f32::to_le_bytes));
    assert_refused("a.npz", &archive(&[("sdf", distances)]), &["sdf", "[0][0][1] is NaN"]);
}

#[test]
fn damage_to_an_archive_is_found() {
    let mut bytes = archive(&arrays());
    for length in 0..bytes.len() {
        assert_refused("a.npz", &bytes[..length], &["truncated"]);
    }
    let voxel = bytes.windows(4).position(|data| data == b"\n\0\x05\0").unwrap();
    bytes[voxel + 2] = 6;
    assert_refused("a.npz", &bytes, &["materials", "checksum"]);
}
