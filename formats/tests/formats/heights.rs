//! Heightmaps, in every format.

use std::collections::BTreeMap;
use std::io::Cursor;

use budwood_formats::{Import, Units};
use budwood_octree::{Axis, Region};
use budwood_world::World;
use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use tiff::encoder::colortype::{ColorType, Gray16, Gray32Float, GrayI16};
use tiff::encoder::{Compression, TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::mesh_builder::png;
use crate::mesh_export::round_trip;
use crate::npy::{array, dictionary, file_of_version};
use crate::{assert_refused, crossings, digest, import, import_with, try_import, voxels};

/// The size of a cell, the place of the top left corner, and GeoTIFF's keys.
type Geography<'a> = ([f64; 2], [f64; 2], &'a [[u16; 2]]);

pub(crate) fn tiff<C: ColorType>(
    width: usize,
    values: &[C::Inner],
    geography: Option<Geography>,
) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression(Compression::Lzw);
    let mut image = encoder
        .new_image::<C>(width as u32, (values.len() / width / C::BITS_PER_SAMPLE.len()) as u32)
        .unwrap();
    image.encoder().write_tag(Tag::GdalNodata, "-9999").unwrap();
    if let Some(([x, y], [east, north], keys)) = geography {
        let keys = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let directory: Vec<u16> =
            [1, 1, 0, keys.clone().count() as u16 / 4].into_iter().chain(keys).collect();
        let tags = image.encoder();
        tags.write_tag(Tag::ModelPixelScaleTag, &[x, y, 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, east, north, 0.0][..]).unwrap();
        tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
    }
    image.write_data(values).unwrap();
    bytes.into_inner()
}

fn little(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn big(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

pub(crate) fn floats(width: usize, values: &[f32]) -> Vec<u8> {
    array("<f4", &[values.len() / width, width], values.iter().map(|value| value.to_le_bytes()))
}

pub(crate) fn bounds(world: &World) -> [[i64; 3]; 2] {
    let bounds = world.stored().bounds().unwrap().unwrap();
    [bounds.min().into(), bounds.max().into()]
}

#[test]
fn columns_fill_from_the_floor_and_no_data_is_walled() {
    let mut random = SmallRng::seed_from_u64(3);
    let mut values: Vec<f32> = (0..70 * 9).map(|_| random.random_range(-20.0..70.0)).collect();
    values[0] = -20.0;
    values[100] = f32::NAN;
    values[101] = f32::NAN;
    let at = I64Vec3::new(-3, (1 << 59) - 1, 60);
    let mut expected = BTreeMap::new();
    for (nth, &value) in (0..).zip(&values) {
        for y in (-41..200).filter(|&y| (y as f32 + 0.5) < value * 2.0) {
            expected.insert((at + I64Vec3::new(nth % 70, y, nth / 70)).into(), 1);
        }
    }
    let [smooth, blocky] = [false, true].map(|blocky| {
        import_with("a.npy", floats(70, &values), |import| import.scale(2.0).at(at).blocky(blocky))
    });
    assert!(voxels(&smooth) == expected && voxels(&blocky) == expected);
    assert_eq!(crossings(&blocky), []);

    // Each crossing is on the straight line between two samples, so none is on a wall.
    let found = crossings(&smooth);
    for &(edge, crossing) in &found {
        let voxel = edge.voxel - at;
        let t = crossing.t();
        let [from, to] = [voxel, voxel + edge.axis.unit()]
            .map(|end| values[(end.z * 70 + end.x) as usize] * 2.0);
        let y = voxel.y as f32 + 0.5 + if edge.axis == Axis::Y { t } else { 0.0 };
        assert!((from + (to - from) * t - y).abs() < 0.002 * (1.0 + (to - from).abs()), "{edge:?}");
    }
    assert_eq!(found.iter().filter(|(edge, _)| edge.axis == Axis::Y).count(), 70 * 9 - 2);
}

#[test]
fn the_lowest_column_always_has_a_voxel() {
    let world = import("a.npy", &floats(2, &[0.2, 3.0]));
    assert_eq!((voxels(&world).len(), bounds(&world)), (4, [[0; 3], [2, 3, 1]]));
}

#[test]
fn a_tilted_plane_has_no_terraces_anywhere() {
    let slopes =
        [([9, 2], [0; 3]), ([217, 130], [-40, -64, -7]), ([700, 45], [1 << 59, -(1 << 59), 63])];
    for ([across, down], at) in slopes {
        let values: Vec<u16> =
            (0..80 * 70).map(|nth| 1000 + nth % 80 * across + nth / 80 * down).collect();
        let image = png(80, 70, png::ColorType::Grayscale, &big(&values));
        let mut world = import_with("a.png", image, |import| import.scale(1.0 / 256.0).at(at));
        let (_, mesh) = round_trip(&mut world, "a.ply", |export| export.units(Units::Source));
        assert!(mesh.topology().is_watertight());

        let is_inner =
            |at: &&DVec3| (2.0..78.0).contains(&at.x) && (2.0..68.0).contains(&at.z) && at.y > 0.0;
        let inner: Vec<_> = mesh.positions.iter().filter(is_inner).collect();
        assert!(inner.len() > 75 * 65);
        for vertex in inner {
            let plane =
                1000.0 + (vertex.x - 0.5) * f64::from(across) + (vertex.z - 0.5) * f64::from(down);
            assert!((vertex.y - plane).abs() / 256.0 < 0.01, "{vertex} is off {plane}");
        }
    }
}

#[test]
fn every_format_byte_order_and_memory_order_gives_the_same_world() {
    let values: Vec<u16> = (0..36).map(|nth| 3 + nth * nth % 97).collect();
    let transposed: Vec<u16> = (0..36).map(|nth| values[nth % 6 * 6 + nth / 6]).collect();
    let bytes: Vec<u8> = values.iter().map(|&value| value as u8).collect();
    let singles: Vec<f32> = values.iter().map(|&value| value.into()).collect();
    let grey: Vec<u8> = bytes.iter().flat_map(|&byte| [byte, byte, byte, 9]).collect();
    let files = [
        ("a.R16", little(&values)),
        ("a.raw", little(&values)),
        ("N44W072.HGT", big(&values)),
        ("a.png", png(6, 6, png::ColorType::Grayscale, &big(&values))),
        ("a.PNG", png(6, 6, png::ColorType::Grayscale, &bytes)),
        ("a.png", png(6, 6, png::ColorType::Rgba, &grey)),
        ("a.tif", tiff::<Gray16>(6, &values, None)),
        ("a.TIFF", tiff::<Gray32Float>(6, &singles, Some(([30.0, 20.0], [0.0; 2], &[])))),
        (
            "a.npy",
            array(">f8", &[6, 6], values.iter().map(|&value| f64::from(value).to_be_bytes())),
        ),
        ("a.npy", file_of_version(1, &dictionary("<i2", true, "(6, 6)"), &little(&transposed))),
    ];
    let expected = digest(&import_with("a.npy", floats(6, &singles), |import| import.scale(0.37)));
    for (nth, (name, bytes)) in files.into_iter().enumerate() {
        assert_eq!(
            digest(&import_with(name, bytes, |import| import.scale(0.37))),
            expected,
            "{nth}"
        );
    }
}

#[test]
fn each_format_marks_no_data_in_its_own_way() {
    let files = [
        ("a.hgt", big(&[5, 5, 0x8000, 5])),
        ("a.tif", tiff::<GrayI16>(2, &[5, 5, -9999, 5], None)),
        ("a.png", png(2, 2, png::ColorType::GrayscaleAlpha, &[5, 1, 5, 255, 80, 0, 5, 255])),
    ];
    let expected = voxels(&import("a.npy", &floats(2, &[5.0, 5.0, f32::NAN, 5.0])));
    assert_eq!(expected.len(), 15);
    for (name, bytes) in files {
        assert_eq!(
            voxels(&import_with(name, bytes, |import| import.scale(1.0))),
            expected,
            "{name}"
        );
    }
}

#[test]
fn without_a_scale_sixteen_bits_reach_256_and_the_rest_are_voxels() {
    let values = [0, 100, 4000, 7, 8, 9];
    let top = |world: World| bounds(&world)[1];
    assert_eq!(
        top(import("a.png", &png(3, 2, png::ColorType::Grayscale, &big(&values)))),
        [3, 256, 2]
    );
    assert_eq!(top(import("a.tif", &tiff::<Gray16>(3, &values, None))), [3, 256, 2]);
    assert_eq!(top(import_with("a.r16", little(&values), |import| import.width(2))), [2, 256, 3]);
    assert_eq!(top(import("a.png", &png(2, 1, png::ColorType::Grayscale, &[3, 99]))), [2, 99, 1]);
    assert_eq!(
        top(import("a.npy", &array("<u2", &[2, 3], values.map(u16::to_le_bytes)))),
        [3, 4000, 2]
    );
}

#[test]
fn a_file_that_gives_its_cells_keeps_true_proportions() {
    let level = |geography| tiff::<Gray32Float>(40, &[600.0; 1200], Some(geography));
    let size = |name, bytes| bounds(&import_with(name, bytes, |import| import))[1];
    assert_eq!(size("a.tif", level(([10.0, 30.0], [5e5, 4e6], &[[1024, 1]]))), [40, 60, 90]);
    let feet_over_metres: &[_] = &[[1024, 1], [3076, 9002], [4099, 9001]];
    assert_eq!(size("a.tif", level(([100.0; 2], [0.0; 2], feet_over_metres))), [40, 20, 30]);
    // At 60 degrees, one of longitude is 55,800 m and one of latitude 111,412 m.
    assert_eq!(size("a.tif", level(([0.001; 2], [8.0, 60.015], &[[1024, 2]]))), [40, 11, 60]);
    assert_eq!(
        size("a.tif", level(([20.0; 2], [0.0, 8_399_738.0], &[[3072, 3857]]))),
        [40, 60, 30]
    );
    assert_eq!(size("tile_s61e010.hgt", big(&[5500; 101 * 101])), [101, 10, 205]);

    // Any resampling keeps a slope straight, and the way back gives metres.
    let slope: Vec<f32> = (0..1200).map(|nth| (nth % 40 * 3 + nth / 40 * 6 + 100) as f32).collect();
    let slope = tiff::<Gray32Float>(40, &slope, Some(([10.0, 30.0], [0.0; 2], &[])));
    for metres in [4.0, 25.0] {
        let mut world = import_with("a.tif", &slope, |import| import.voxel_size(metres));
        let (_, mesh) = round_trip(&mut world, "a.glb", |export| export.units(Units::Source));
        let is_inner = |at: &&DVec3| {
            (70.0..330.0).contains(&at.x) && (70.0..830.0).contains(&at.z) && at.y > 1.0
        };
        let off = |at: &DVec3| (100.0 + 0.3 * (at.x - 5.0) + 0.2 * (at.z - 15.0) - at.y).abs();
        let worst = mesh.positions.iter().filter(is_inner).map(off).reduce(f64::max).unwrap();
        assert!(worst < 0.01 * metres, "{worst}");
    }
}

#[test]
fn a_high_plateau_costs_only_its_top() {
    let world = import("a.npy", &floats(100, &[8_000_000.0; 10_000]));
    assert_eq!(world.stored().bounds().unwrap(), Region::new([0; 3], [100, 8_000_000, 100]).ok());
    assert_eq!(world.stored().census().unwrap().voxels(), 80_000_000_000);
}

#[test]
fn a_heightmap_that_makes_no_sense_is_refused() {
    assert_refused(
        "a.npy",
        &floats(2, &[1.0, 2.0, f32::INFINITY, 4.0]),
        &["row 1, column 0 is inf"],
    );
    assert_refused("a.npy", &floats(1, &[f32::NAN]), &["empty", "NaN"]);
    assert_refused("a.npy", &floats(2, &[1.0, -3e38]), &["-3", "e38", "16777216", "no-data"]);
    assert_refused("a.r16", &[], &["empty"]);
    assert_refused("a.r16", &[0; 12], &["12 bytes", "width"]);
    assert_refused("a.hgt", &[0; 7], &["7 bytes", "truncated"]);
    let oblong = tiff::<Gray16>(2, &[1; 4], Some(([1.0, 3e7], [0.0; 2], &[])));
    assert_refused("a.tif", &oblong, &["3.000e7 metres", "256 to 1"]);
    let spikes: Vec<f32> = (0..900).map(|nth| (nth % 2) as f32 * 1e7).collect();
    assert_refused("a.npy", &floats(30, &spikes), &["voxels of surface", "4294967296"]);

    let refusal = |name, configure: fn(Import) -> Import| {
        try_import(&mut World::new(), &[(name, &[1; 18])], configure).unwrap_err().to_string()
    };
    assert!(refusal("a.raw", |import| import.width(4)).contains("rows of 4"));
    assert!(refusal("a.raw", |import| import.scale(f64::NAN)).contains("the scale is NaN"));
    assert!(refusal("a.raw", |import| import.voxel_size(3.0)).contains("size of its cells"));
    assert!(refusal("a.hgt", |import| import.voxel_size(0.01)).contains("limit of 268435456"));
}

#[test]
fn an_image_is_not_trusted_with_memory_and_damage_is_no_panic() {
    let mut claim = Vec::new();
    let mut writer = png::Encoder::new(&mut claim, 16_000, 16_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    drop(writer);
    assert_refused("a.png", &claim, &["claims 16000 x 16000 pixels"]);

    let whole = tiff::<Gray16>(3, &[1, 2, 3, 4, 5, 6], Some(([2.0; 2], [0.0; 2], &[[1024, 1]])));
    let width = whole.windows(12).position(|entry| entry == [0, 1, 4, 0, 1, 0, 0, 0, 3, 0, 0, 0]);
    let mut claim = whole.clone();
    claim[width.unwrap() + 11] = 5;
    assert_refused("a.tif", &claim, &["claims 83886083 x 2 pixels"]);

    let image = png(3, 2, png::ColorType::Grayscale, &[1, 2, 3, 4, 5, 6]);
    for (name, bytes, spare) in [("a.tif", whole, 4), ("a.png", image, 12)] {
        for offset in 0..bytes.len() {
            if offset < bytes.len() - spare {
                assert_refused(name, &bytes[..offset], &["truncated"]);
            }
            let mut damaged = bytes.clone();
            damaged[offset] ^= 0x41;
            _ = try_import(&mut World::new(), &[(name, &damaged)], |import| import.scale(1e-3));
        }
    }
}
