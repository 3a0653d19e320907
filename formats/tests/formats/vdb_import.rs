//! Reading the files that OpenVDB 10 and 13 have written, from the formulas of `openvdb_files.cpp`.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use budwood_formats::{Import, Mode, Up, read_grids};
use budwood_octree::{Region, Shape, Store, Voxel};
use budwood_world::World;
use glam::{DMat3, DMat4, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::warnings::with_warnings;
use crate::{
    assert_refused, crossings, digest, edited, id, import, import_with, try_import, voxels,
};

type Voxels = BTreeMap<[i64; 3], u16>;

fn file(name: &str) -> Vec<u8> {
    let archive = zip::ZipArchive::new(Cursor::new(include_bytes!("../files/openvdb.zip")));
    let mut bytes = Vec::new();
    archive.unwrap().by_name(&format!("{name}.vdb")).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

/// The same grids from each release, in each compression.
fn all_files() -> impl Iterator<Item = (String, Vec<u8>)> {
    let kinds = ["none", "mask", "zip", "blosc", "blosc-unmasked", "stream"];
    let names =
        [10, 13].into_iter().flat_map(move |release| kinds.map(|kind| format!("{release}-{kind}")));
    names.map(|name| (name.clone(), file(&name)))
}

fn grid(bytes: &[u8], name: &str) -> World {
    import_with("a.vdb", bytes, |import| import.grid(name))
}

fn refusal(bytes: &[u8], configure: impl FnOnce(Import<'static>) -> Import<'static>) -> String {
    try_import(&mut World::new(), &[("a.vdb", bytes)], configure).unwrap_err().to_string()
}

/// The voxels of a box, with both corners, to which `id_at` gives an id.
fn expected(min: [i64; 3], max: [i64; 3], id_at: impl Fn([i64; 3]) -> u16) -> Voxels {
    let columns = (min[0]..=max[0]).flat_map(|x| (min[1]..=max[1]).map(move |y| (x, y)));
    let places = columns.flat_map(|(x, y)| (min[2]..=max[2]).map(move |z| [x, y, z]));
    places.map(|at| (at, id_at(at))).filter(|&(_, id)| id != 0).collect()
}

/// The active values of the grids that are no level sets, as `id_of` makes them ids.
fn pattern(id_of: impl Fn(u16) -> u16) -> Voxels {
    let value =
        |[x, y, z]: [i64; 3]| if y == 4 { 0 } else { id_of(((x + 5 + 3 * y + 7 * z) % 20) as u16) };
    let mut voxels = expected([-5, 1, 2], [9, 6, 13], value);
    voxels.extend(expected([16, 0, 0], [23, 7, 7], |_| id_of(7)));
    voxels
}

fn octahedron(at: DVec3) -> f64 {
    (at - 40.0).abs().element_sum() - 27.25
}

#[test]
fn every_type_of_value_reads_in_every_compression() {
    let solid =
        expected([0; 3], [79; 3], |at| (octahedron(I64Vec3::from(at).as_dvec3()) < 0.0).into());
    let reference = grid(&file("13-none"), "float");
    assert_eq!(voxels(&reference), solid);
    let inactive: [&[i32]; 7] = [&[3], &[-3], &[-1], &[3, -3], &[3, -1], &[-1, 2], &[-1, 2, -4]];
    let layouts = expected([0; 3], [55, 7, 7], |[x, y, z]| {
        let nth = (x % 8 * 64 + y * 8 + z) as usize;
        let values = inactive[x as usize / 8];
        (if nth.is_multiple_of(3) { nth % 5 < 3 } else { values[nth / 3 % values.len()] < 0 })
            .into()
    });

    for (name, bytes) in all_files() {
        println!("{name}");
        let half = name.starts_with("13").then_some("half");
        for level_set in ["float", "as_half"].into_iter().chain(half) {
            assert_eq!(digest(&grid(&bytes, level_set)), digest(&reference), "{level_set}");
        }
        assert_eq!(voxels(&grid(&bytes, "layouts")), layouts);
        for name in ["density", "double", "bool"] {
            assert_eq!(voxels(&grid(&bytes, name)), pattern(|value| value.min(1)), "{name}");
        }
        for name in ["int32", "int64"] {
            assert_eq!(voxels(&grid(&bytes, name)), pattern(|value| value), "{name}");
        }
        assert_eq!(voxels(&grid(&bytes, "mask")), pattern(|_| 1));
    }
}

#[test]
fn crossings_lie_on_the_surface_and_blocky_has_none() {
    let bytes = file("13-blosc");
    let found = crossings(&grid(&bytes, "float"));
    // Each of six directions leaves each of the columns that meet the solid.
    assert_eq!(found.len(), 6 * (2 * 27 * 28 + 1));
    for (edge, crossing) in found {
        let point = edge.voxel.as_dvec3() + edge.axis.unit().as_dvec3() * f64::from(crossing.t());
        assert!(octahedron(point).abs() < 1e-3, "{edge:?}");
        if (point - 40.0).abs().min_element() > 2.0 {
            let normal = (point - 40.0).signum().normalize();
            assert!(crossing.normal().as_dvec3().distance(normal) < 3e-3, "{edge:?}");
        }
    }
    let blocky = import_with("a.vdb", &bytes, |import| import.grid("float").blocky(true));
    assert_eq!(crossings(&blocky), []);
    assert_eq!(voxels(&blocky), voxels(&grid(&bytes, "float")));
}

#[test]
fn any_offset_gives_the_same_world_moved() {
    let bytes = file("10-zip");
    let mut random = SmallRng::seed_from_u64(1);
    for name in ["float", "layouts", "int32", "density"] {
        let original = grid(&bytes, name).stored();
        for step in [1, 1, 1, 4, 8] {
            let at = [0; 3].map(|_| random.random_range(-99..99) * step + (1 << 50));
            let mut store = Store::new();
            let mut moved = store.edit(&original).unwrap();
            moved.translate(at).unwrap();
            let placed = import_with("a.vdb", &bytes, |import| import.grid(name).at(at)).stored();
            assert!(
                placed.diff(&moved.finish().unwrap(), Region::ALL).is_empty().unwrap(),
                "{name} at {at:?}"
            );
        }
    }
}

#[test]
fn wide_tiles_are_buds() {
    for (name, bytes) in all_files() {
        let stored = grid(&bytes, "tiles").stored();
        let census = stored.census().unwrap();
        assert_eq!(
            Vec::from_iter(census.materials()),
            [(id(2), 1 << 36), (id(300), 2 << 21)],
            "{name}"
        );
        assert!(census.distinct_nodes() < 200);
        assert_eq!(stored.get([255, 127, 255]).unwrap(), Voxel::ground(id(300)));
        assert_eq!(stored.bounds().unwrap(), Region::new([-4096, 0, 0], [256, 4096, 4096]).ok());
    }
}

#[test]
fn a_threshold_keeps_the_active_values_above_it() {
    let bytes = file("13-zip");
    let above = |name: &str, threshold| {
        voxels(&import_with("a.vdb", &bytes, |it| it.grid(name).threshold(threshold)))
    };
    assert_eq!(above("density", 7.0), pattern(|value| (value > 7).into()));
    assert_eq!(above("density", -1.0), pattern(|_| 1));
    assert_eq!(above("int32", 6.5), pattern(|value| if value > 6 { value } else { 0 }));
    assert!(refusal(&bytes, |it| it.grid("float").threshold(0.5)).contains("takes no threshold"));
}

/// Each voxel's id, by the position of its centre in the world's frame.
fn by_position(world: &World) -> BTreeMap<[i64; 3], u16> {
    let units = world.source_units().unwrap().unwrap();
    let center = |at: [i64; 3]| units.position_of(at) + units.voxel_size() / 2.0;
    voxels(world)
        .into_iter()
        .map(|(at, id)| ((center(at) * 8.0).round().as_i64vec3().into(), id))
        .collect()
}

#[test]
fn the_transform_becomes_the_frame() {
    let bytes = file("10-blosc");
    let mapped = |voxels: Voxels, map: fn([i64; 3]) -> [i64; 3]| -> Voxels {
        voxels.into_iter().map(|(at, id)| (map(at), id)).collect()
    };
    // All in eighths.
    let scaled = |[x, y, z]: [i64; 3]| [80 + 4 * x, 160 + 2 * y, 240 + 16 * z];
    assert_eq!(by_position(&grid(&bytes, "density")), mapped(pattern(|it| it.min(1)), scaled));
    let turned = mapped(pattern(|it| it), |[x, y, z]| [80 + 24 * y, 160 + 32 * z, 240 - 16 * x]);
    assert_eq!(by_position(&grid(&bytes, "turned")), turned);
    let upright =
        import_with("a.vdb", &bytes, |import| import.grid("turned").up(Up::Z).at([5, 6, 7]));
    assert_eq!(by_position(&upright), mapped(turned, |[x, y, z]| [x, z, -y]));
}

#[test]
fn each_voxel_of_an_oblique_grid_has_the_value_at_its_place() {
    let bytes = file("10-blosc");
    let source = pattern(|it| it);
    for up in [Up::Y, Up::Z] {
        let (world, warnings) = with_warnings(|| {
            import_with("a.vdb", &bytes, |import| import.grid("oblique").up(up).at([5, 6, 7]))
        });
        assert!(matches!(&warnings[..], [it] if it.contains("resampled")), "{warnings:?}");
        let units = world.source_units().unwrap().unwrap();
        let id_at = |at: [i64; 3]| {
            let center = units.position_of(at) + units.voxel_size() / 2.0;
            let center =
                if up == Up::Y { center } else { DVec3::new(center.x, -center.z, center.y) };
            let index = (DMat3::from_rotation_y(-0.3) * center).round().as_i64vec3();
            source.get(&index.to_array()).copied().unwrap_or(0)
        };
        assert_eq!(voxels(&world), expected([-25; 3], [40; 3], id_at));
        assert!(voxels(&world).len().abs_diff(source.len()) < source.len() / 30);
    }
}

#[test]
fn a_sheared_tile_with_too_much_surface_is_refused() {
    // A file that was written to a stream has no offsets, so a transform can grow.
    let bytes = file("13-stream");
    let find = |from: usize, word: &[u8]| {
        from + bytes[from..].windows(word.len()).position(|it| it == word).unwrap()
    };
    let name = b"UniformScaleMap";
    let start = find(find(0, b"\x05\0\0\0tiles"), name);
    let flat = DMat3::from_cols(DVec3::new(1.0, 1.0, 0.0), DVec3::new(1.0, 1.05, 0.0), DVec3::Z);
    let matrix = DMat4::from_mat3(flat).to_cols_array().map(f64::to_le_bytes);
    let end = start + name.len() + 5 * size_of::<DVec3>();
    let sheared =
        [&bytes[..start - 4], b"\x09\0\0\0AffineMap", matrix.as_flattened(), &bytes[end..]]
            .concat();
    let message = refusal(&sheared, |it| it.grid("tiles"));
    assert!(message.contains("cubes of 128 voxels to resample"), "{message}");
}

#[test]
fn the_grids_are_listed_and_the_first_level_set_is_the_default() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.vdb");
    std::fs::write(&path, file("13-blosc")).unwrap();
    let grids = read_grids(&path).unwrap();
    assert_eq!(grids.len(), 15);
    assert_eq!(grids[0].to_string(), "\"velocity\": vec3s, 1 active voxel");
    assert_eq!(grids[1].to_string(), "\"density\": float, fog volume, 1412 active voxels");

    let (world, warnings) = with_warnings(|| Import::new(&path).into_world().unwrap());
    assert_eq!(digest(&world), digest(&grid(&file("13-blosc"), "float")));
    assert!(
        matches!(&warnings[..], [it] if it.contains("\"float\" is imported") && it.contains("\"density\""))
    );
}

#[test]
fn a_level_set_carves() {
    let block = Region::new([0; 3], [80; 3]).unwrap();
    let mut world = edited(World::new(), |edit| edit.fill(&Shape::cuboid(block), id(2)).unwrap());
    let bytes = file("13-blosc");
    try_import(&mut world, &[("a.vdb", &bytes)], |it| it.mode(Mode::Subtract)).unwrap();
    let solid = grid(&bytes, "float").stored().census().unwrap().voxels();
    assert_eq!(world.stored().census().unwrap().voxels(), block.volume() - solid);

    // The band reaches two voxels beyond the tips, which are 27 from the middle.
    try_import(&mut world, &[("a.vdb", &bytes)], |it| it.mode(Mode::Replace)).unwrap();
    assert_eq!(world.stored().census().unwrap().voxels(), block.volume() - 61_u128.pow(3) + solid);
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = bytes.windows(old.len()).position(|it| it == old).unwrap();
    [&bytes[..start], new, &bytes[start + old.len()..]].concat()
}

#[test]
fn unsigned_values_and_version_223_are_read() {
    // A stream has no offsets for a longer name to upset.
    let unsigned = replaced(
        &file("13-stream"),
        b"int32\x10\0\0\0Tree_int32_5_4_3",
        b"int32\x11\0\0\0Tree_uint32_5_4_3",
    );
    assert_eq!(voxels(&grid(&unsigned, "int32")), pattern(|value| value));

    // Version 223 brought Blosc, and 224 changed only point grids.
    let older = replaced(&file("10-blosc"), &[224, 0, 0, 0], &[223, 0, 0, 0]);
    assert_eq!(voxels(&grid(&older, "int32")), pattern(|value| value));
}

#[test]
fn what_is_not_supported_is_named() {
    let bytes = file("13-blosc");
    assert_refused("a.vdb", &file("10-points"), &["\"particles\" is a point grid"]);
    assert_refused(
        "a.vdb",
        &replaced(&bytes, &[225, 0, 0, 0], &[221, 0, 0, 0]),
        &["version 221", "222 to 225"],
    );
    assert_refused("a.vdb", b"NanoVDB0 and so on", &["NanoVDB"]);
    assert_refused("a.vdb", b"", &["not an OpenVDB file"]);
    for (name, words) in [
        ("velocity", "a grid of vectors"),
        ("frustum", "a grid in a frustum"),
        ("smoke", "no grid \"smoke\", only \"velocity\", \"density\""),
    ] {
        let message = refusal(&bytes, |import| import.grid(name));
        assert!(message.contains(words), "{message}");
    }
    let large =
        replaced(&file("13-mask"), &[44, 1, 0, 0, 44, 1, 0, 0], &[44, 1, 1, 0, 44, 1, 0, 0]);
    assert!(
        refusal(&large, |it| it.grid("tiles"))
            .contains("the value 65836, and material ids run from 0 to 32766")
    );
    let floats = |values: [f32; 2]| values.map(f32::to_le_bytes).concat();
    let nan = replaced(&file("13-mask"), &floats([2.75, 1.75]), &floats([2.75, f32::NAN]));
    assert_refused("a.vdb", &nan, &["grid \"float\"", "is NaN"]);
}

#[test]
fn a_truncated_file_is_refused_and_a_damaged_one_never_panics() {
    let mut random = SmallRng::seed_from_u64(2);
    for name in ["13-blosc", "10-zip", "10-stream"] {
        let bytes = file(name);
        for _ in 0..30 {
            assert_refused("a.vdb", &bytes[..random.random_range(8..bytes.len())], &["truncated"]);
            let mut damaged = bytes.clone();
            // Most of a file is empty masks.
            let places = Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at] != 0));
            for _ in 0..8 {
                damaged[places[random.random_range(0..places.len())]] = random.random();
            }
            _ = try_import(&mut World::new(), &[("a.vdb", &damaged)], |import| import);
        }
    }
    assert_eq!(
        digest(&import("a.vdb", &file("10-stream"))),
        digest(&import("a.vdb", &file("13-blosc")))
    );
}
