//! Arrays, in and out.

use std::collections::BTreeMap;

use budwood_generators::Terrain;
use budwood_octree::Region;
use budwood_world::World;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{assert_refused, edited, export, id, import, import_into, voxels};

pub(crate) fn file_of_version(version: u8, dictionary: &str, data: &[u8]) -> Vec<u8> {
    let length = (dictionary.len() as u32 + 1).to_le_bytes();
    let length = &length[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY".as_slice(), &[version, 0], length, dictionary.as_bytes(), b"\n", data].concat()
}

pub(crate) fn dictionary(dtype: &str, fortran_order: bool, shape: &str) -> String {
    let order = if fortran_order { "True" } else { "False" };
    format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}, }}")
}

fn file(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    file_of_version(1, &dictionary(dtype, false, shape), data)
}

/// A file of elements in C order, each given as its bytes.
pub(crate) fn array<const WIDTH: usize>(
    dtype: &str,
    shape: &[usize],
    elements: impl IntoIterator<Item = [u8; WIDTH]>,
) -> Vec<u8> {
    let shape: String = shape.iter().map(|side| format!("{side}, ")).collect();
    file(dtype, &format!("({shape})"), Vec::from_iter(elements).as_flattened())
}

/// Every index of an array, in C order.
fn indices([x, y, z]: [i64; 3]) -> impl Iterator<Item = [i64; 3]> {
    (0..x * y * z).map(move |nth| [nth / z / y, nth / z % y, nth % z])
}

/// An exported array's shape and elements.
fn read(bytes: &[u8]) -> (Vec<u64>, Vec<u16>) {
    let array = npyz::NpyFile::new(bytes).unwrap();
    assert_eq!((array.dtype().descr().as_str(), array.order()), ("'<u2'", npyz::Order::C));
    (array.shape().to_vec(), array.into_vec().unwrap())
}

#[test]
fn every_integer_type_byte_order_and_memory_order() {
    let mut random = SmallRng::seed_from_u64(4);
    let at = [-2, 61, -(1 << 60)];
    let types = "|b1 |u1 |i1 <u2 >u2 <i2 >i2 <u4 >u4 <i4 >i4 <u8 >u8 <i8 >i8".split(' ');
    for (dtype, fortran_order) in types.flat_map(|dtype| [(dtype, false), (dtype, true)]) {
        let most = match &dtype[1..] {
            "b1" => 1,
            "i1" => 127,
            "u1" => 255,
            _ => 32_766,
        };
        let mut elements: Vec<([i64; 3], u16)> =
            indices([3, 5, 7]).map(|index| (index, random.random_range(0..=most))).collect();
        elements[10].1 = most;
        elements[11].1 = 0;
        if fortran_order {
            elements.sort_by_key(|&([x, y, z], _)| [z, y, x]);
        }
        let width: usize = dtype[2..].parse().unwrap();
        let encode = |value: u64| match &dtype[..1] {
            ">" => value.to_be_bytes()[8 - width..].to_vec(),
            _ => value.to_le_bytes()[..width].to_vec(),
        };
        let data: Vec<u8> = elements.iter().flat_map(|&(_, value)| encode(value.into())).collect();
        let header = dictionary(dtype, fortran_order, "(3, 5, 7)");
        let bytes = file_of_version(random.random_range(1..=3), &header, &data);

        let mut world = World::new();
        import_into(&mut world, "ids.NPY", &bytes, at).unwrap();
        let solid = elements.iter().filter(|&&(_, value)| value != 0);
        let expected = solid.map(|&(index, value)| ([0, 1, 2].map(|a| at[a] + index[a]), value));
        assert_eq!(voxels(&world), expected.collect(), "{header}");
        assert!(world.palette().get(id(most)).is_some());
    }
}

#[test]
fn an_array_of_several_slabs_goes_in_and_out() {
    let at = [-70, -1, 9];
    let [x, y, z] = [130, 520, 515];
    let mut random = SmallRng::seed_from_u64(5);
    let mut marks: BTreeMap<[i64; 3], u8> = [([0; 3], 1), ([x - 1, y - 1, z - 1], 2)].into();
    for material in 1..=255 {
        marks.insert([x, y, z].map(|side| random.random_range(0..side)), material);
    }
    let dense = |strides: [i64; 3]| {
        let mut data = vec![0; (x * y * z) as usize];
        for (index, &material) in &marks {
            data[(0..3).map(|a| index[a] * strides[a]).sum::<i64>() as usize] = material;
        }
        data
    };

    let mut world = World::new();
    let header = dictionary("|u1", true, &format!("({x}, {y}, {z})"));
    import_into(&mut world, "f.npy", &file_of_version(1, &header, &dense([1, x, x * y])), at)
        .unwrap();
    let expected =
        marks.iter().map(|(index, &id)| ([0, 1, 2].map(|a| at[a] + index[a]), id.into()));
    assert_eq!(voxels(&world), expected.collect());

    let (shape, ids) = read(&export(&mut world, "c.npy", None).unwrap());
    assert_eq!(shape, [x, y, z].map(|side| side as u64));
    assert!(ids.into_iter().eq(dense([y * z, z, 1]).into_iter().map(u16::from)));
}

#[test]
fn zeros_erase_nothing() {
    let mut world = edited(World::new(), |edit| edit.set([0, 0, 0], id(3)).unwrap());
    import_into(&mut world, "ids.npy", &file("|u1", "(1, 1, 2)", &[0, 4]), [0; 3]).unwrap();
    assert_eq!(voxels(&world), [([0, 0, 0], 3), ([0, 0, 1], 4)].into());
}

#[test]
fn an_empty_world_is_an_empty_array_and_back() {
    let bytes = export(&mut World::new(), "ids.npy", None).unwrap();
    assert_eq!(read(&bytes), (vec![0, 0, 0], vec![]));
    assert_eq!(voxels(&import("ids.npy", &bytes)), [].into());
    assert_eq!(voxels(&import("ids.npy", &file("|u1", "(1000000000000, 0, 4)", &[]))), [].into());
}

#[test]
fn an_export_generates_what_it_needs_and_stores_nothing() {
    let terrain = || World::generated(Terrain::new(7)).unwrap();
    let mut world = terrain();
    let mut oracle = terrain();
    let region = Region::new([-1, -300, 63], [1, 300, 65]).unwrap();
    let (_, ids) = read(&export(&mut world, "ids.npy", Some(region)).unwrap());
    let get = |[x, y, z]: [i64; 3]| oracle.get([x - 1, y - 300, z + 63]).unwrap().get();
    assert_eq!(ids, indices([2, 600, 2]).map(get).collect::<Vec<_>>());
    assert!(ids.contains(&0) && ids.iter().any(|&id| id != 0));
    assert_eq!(voxels(&world), [].into());
}

#[test]
fn an_export_past_the_limit_is_refused() {
    let region = Region::new([0; 3], [2000; 3]).unwrap();
    let message = export(&mut World::new(), "ids.npy", Some(region)).unwrap_err().to_string();
    assert!(message.contains("8000000000") && message.contains("4294967296"), "{message}");
}

#[test]
fn every_truncation_is_named() {
    for version in 1..=3 {
        let bytes = file_of_version(version, &dictionary("<u2", false, "(1, 2, 2)"), &[1; 8]);
        assert_eq!(voxels(&import("whole.npy", &bytes)).len(), 4);
        for length in 0..bytes.len() {
            assert_refused("cut.npy", &bytes[..length], &["truncated", "offset"]);
        }
    }
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let bytes = file("<u2", "(1, 2, 2)", &[1; 8]);
    for offset in 0..bytes.len() {
        for &byte in b"\x00\xff'\\(,-9xU" {
            let mut damaged = bytes.clone();
            damaged[offset] = byte;
            if let Err(error) = import_into(&mut World::new(), "bad.npy", &damaged, [0; 3]) {
                assert_eq!(error.to_string().lines().count(), 1, "{error}");
            }
        }
    }
}

#[test]
fn an_element_that_is_no_id_is_named() {
    assert_refused("ids.npy", &file("|i1", "(1, 2, 2)", &[20, 0, 0xFF, 0]), &["[0][1][0] is -1"]);
    assert_refused("ids.npy", &file("<u2", "(1, 1, 1)", &[0xFF, 0x7F]), &["32767", "32766"]);
    assert_refused(
        "ids.npy",
        &file(">u8", "(1, 1, 1)", &[1, 0, 0, 0, 0, 0, 0, 1]),
        &["72057594037927937"],
    );
    let fortran = file_of_version(1, &dictionary("|i1", true, "(2, 1, 2)"), &[0, 0xFE, 0, 0]);
    assert_refused("ids.npy", &fortran, &["[1][0][0] is -2"]);
}

#[test]
fn another_kind_of_array_or_file_is_named() {
    assert_refused("ids.npy", b"PK\x03\x04 and more", &["not a NumPy array"]);
    assert_refused("ids.npy", &file("<f4", "(1, 1, 1)", &[0; 4]), &["<f4", "integers"]);
    assert_refused("ids.npy", &file("|O", "(1, 1, 1)", &[0; 8]), &["|O", "integers"]);
    assert_refused("ids.npy", &file("|u1", "(4,)", &[0; 4]), &["[4]", "3 dimensions"]);
    assert_refused("ids.npy", &file_of_version(9, "{}", &[]), &["version is 9"]);
}

#[test]
fn a_header_is_not_trusted_with_memory_or_the_stack() {
    let claim = |shape: &str| file("<u8", shape, &[0; 8]);
    assert_refused("ids.npy", &claim("(100000, 100000, 100000)"), &["8000000000000000 bytes"]);
    assert_refused("ids.npy", &claim("(4294967296, 4294967296, 1)"), &["2^63"]);
    assert_refused("ids.npy", &claim("(0xFFFFFFFFFF, 0xFFFFFFFFFF, 1)"), &["not decimal"]);
    assert_refused("ids.npy", &claim("(4_294_967_296, 4_294_967_296, 1)"), &["not decimal"]);
    assert_refused("ids.npy", &claim(&"(".repeat(9000)), &["compound"]);
    assert_refused("ids.npy", &claim(&format!("({}1, 1, 1)", "- ".repeat(4001))), &["header"]);
    assert_refused("ids.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", &["4294967295", "10000"]);
}

#[test]
fn a_shape_may_have_the_long_integers_of_python_2() {
    let [old, new] = ["(1L, 2L, 1L)", "(1, 2, 1)"].map(|shape| file("|u1", shape, &[3, 4]));
    assert_eq!(voxels(&import("a.npy", &old)), [([0, 0, 0], 3), ([0, 1, 0], 4)].into());
    assert_eq!(voxels(&import("a.npy", &old)), voxels(&import("a.npy", &new)));
}
