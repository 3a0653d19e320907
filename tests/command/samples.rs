//! Real files by other people, from the folder that `BUDWOOD_SAMPLES` names.
//!
//! The facts of its `meshes/` and `heights/` stand in the tests. Its `vox/expected.tsv` has a row for each scene in `vox/`: the columns of [`measure`], or `-`
//! in all of them for a file that may be refused.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use budwood::formats::{Encoding, Import, Points, read_mesh};
use budwood::glam::{DVec3, I64Vec3};
use budwood::mesh::{Options, extract};
use budwood::octree::{Axis, Edge, Point, Region, Store, Voxel};
use budwood::world::{Material, World};
use serde_json::json;

use crate::folder::{Folder, fill_box, set};
use crate::overlaps::overlaps;

/// The path of a sample, unless there are none.
fn sample(name: &str) -> Option<PathBuf> {
    let samples = env::var_os("BUDWOOD_SAMPLES");
    if samples.is_none() {
        // Unlike `eprintln!`, this is not captured.
        writeln!(io::stderr(), "skipping the samples in {name}: BUDWOOD_SAMPLES is not set")
            .unwrap();
    }
    samples.map(|samples| PathBuf::from(samples).join(name))
}

/// A folder with a copy of the sample `name`.
fn with_copy(samples: &Path, name: &str) -> Folder {
    println!("{name}");
    let folder = Folder::new();
    folder.write(name, fs::read(samples.join(name)).unwrap());
    folder
}

#[test]
fn meshes_come_back_watertight_with_their_holes_and_their_volume() {
    let Some(samples) = sample("meshes") else { return };
    for (name, volume, euler_number, copy) in [
        ("featuretype.STL", 11.6277, -16, "a.stl"),
        ("20mm-xyz-cube.stl", 7938.68, 2, "a.glb"),
        ("octagonal_pocket.ply", 0.000_250_353, 0, "a.obj"),
        ("BoxInterleaved.glb", 1.0, 2, "a.ply"),
        ("spot_quadrangulated.obj", 0.717_887, 2, "a.gltf"),
    ] {
        let folder = with_copy(&samples, name);
        folder.run(&format!("export {name} {copy} --units source"));
        let mesh = read_mesh(folder.path(copy)).unwrap().welded();
        let topology = mesh.topology();
        assert!(topology.is_watertight() && topology.euler_number == euler_number, "{topology:?}");
        assert!((mesh.volume() / volume - 1.0).abs() < 0.005, "{}", mesh.volume());
    }
}

#[test]
fn a_machined_part_keeps_its_sharp_edges() {
    let Some(samples) = sample("meshes") else { return };
    let folder = with_copy(&samples, "featuretype.STL");
    folder.run("export featuretype.STL a.ply --units source");
    // Rounding an edge takes a strip from the flat faces on both sides: a tenth of them in all.
    let [copy, original] = ["a.ply", "featuretype.STL"].map(|name| {
        let mesh = read_mesh(folder.path(name)).unwrap();
        let normals = mesh.corners().map(|[a, b, c]| (b - a).cross(c - a).abs());
        let flat = normals.filter(|normal| normal.max_element() > 0.9999 * normal.length());
        flat.map(DVec3::length).sum::<f64>()
    });
    assert!((copy / original - 1.0).abs() < 0.001, "{copy} is not {original}");
}

#[test]
fn heightmaps_have_their_ranges() {
    let Some(samples) = sample("heights") else { return };
    for (name, [columns, rows], no_data, scale, expected) in [
        ("N44W072.hgt", [1201, 1201], 0, 1.0 / 16.0, [115.0, 1908.0, 530.2667]),
        ("N44W072_crop_513x513.r16", [513, 513], 0, 1.0 / 16.0, [145.0, 1908.0, 660.1274]),
        ("N44W072_crop_nodata.tif", [300, 200], 150, 1.0, [235.0, 1908.0, 755.7472]),
        ("heightmap_16bit.png", [253, 253], 0, 1.0 / 256.0, [0.0, 65535.0, 16690.7282]),
    ] {
        let folder = with_copy(&samples, name);
        folder.run(&format!("import w.bud {name} --scale {scale}"));
        let stored = World::open_read_only(folder.path("w.bud")).unwrap().stored();
        let bounds = stored.bounds().unwrap().unwrap();
        let mut reader = stored.reader();
        assert_eq!([bounds.size().x, bounds.size().z], [columns, rows]);

        let mut heights = Vec::new();
        for (x, z) in (0..columns).flat_map(|x| (0..rows).map(move |z| (x, z))) {
            let mut ground = bounds.min().y - 1;
            let mut air = bounds.max().y;
            while air - ground > 1 {
                let middle = ground.midpoint(air);
                *if reader.get([x, middle, z]).unwrap().is_ground() {
                    &mut ground
                } else {
                    &mut air
                } = middle;
            }
            let top = reader.crossing(Edge::new([x, ground, z], Axis::Y)).unwrap();
            heights.extend(top.map(|top| (ground as f64 + 0.5 + f64::from(top.t())) / scale));
        }
        assert_eq!(heights.len() as i64, columns * rows - no_data);
        let [min, max] =
            [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap());
        let found = [min, max, heights.iter().sum::<f64>() / heights.len() as f64];
        assert!(DVec3::from(found).abs_diff_eq(expected.into(), 0.002 / scale), "{found:?}");
    }
}

#[test]
fn a_binvox_grid_has_its_voxels() {
    let Some(samples) = sample(".") else { return };
    let folder = with_copy(&samples, "chair_model.binvox");
    assert_eq!(folder.json("info chair_model.binvox")["voxels"], 1932);
}

#[test]
fn scenes_import_exactly_round_trip_and_render() {
    let Some(scenes) = sample("vox") else { return };
    let table = fs::read_to_string(scenes.join("expected.tsv")).unwrap();
    let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    assert_eq!(
        rows.next().unwrap()[..7],
        ["file", "voxels", "min", "max", "colours", "sum_xyz", "sum_rgb"]
    );
    let expected: BTreeMap<_, _> = rows.map(|row| (row[0], row[1..7].to_vec())).collect();

    let names = fs::read_dir(&scenes).unwrap().map(|entry| entry.unwrap().file_name());
    let names: BTreeSet<_> = names.map(|name| name.into_string().unwrap()).collect();
    assert!(names.iter().filter(|name| name.ends_with(".vox")).eq(expected.keys()));

    for (name, row) in expected {
        println!("{name}");
        let folder = Folder::new();
        folder.write("scene.vox", fs::read(scenes.join(name)).unwrap());
        if row[0] == "-" {
            folder.refuses("import w.bud scene.vox", 1, &["scene.vox", "TDCZ"]);
        } else {
            check_scene(&folder, &row);
        }
    }
}

fn check_scene(folder: &Folder, expected: &[&str]) {
    folder.run("import w.bud scene.vox");
    let imported = voxels(folder, "w.bud");
    assert_eq!(measure(&imported), expected);

    folder.run("export w.bud again.vox");
    folder.run("import again.bud again.vox");
    assert!(voxels(folder, "again.bud") == imported, "the round trip changed the scene");

    // A validation message, or a leak, would be on standard error, which `run` holds to be empty.
    folder.run("render w.bud -o a.png --depth a.npy --size 320x180 --backend vulkan");
    let (_, depths) = folder.array::<f32>("a.npy");
    assert_eq!(depths.iter().any(|depth| depth.is_finite()), !imported.is_empty());
}

/// Every visible voxel of a world.
fn voxels(folder: &Folder, world: &str) -> BTreeMap<[i64; 3], Material> {
    let world = World::open_read_only(folder.path(world)).unwrap();
    let mut voxels = BTreeMap::new();
    for change in Store::new().empty(Voxel::AIR).diff(&world.stored(), Region::ALL).changes() {
        let change = change.unwrap();
        let material = world.palette().get(change.after.material().unwrap()).unwrap();
        let min = change.region.min();
        let size = change.region.size();
        for n in 0..size.element_product() {
            let at = min + I64Vec3::new(n, n / size.x, n / size.x / size.y) % size;
            voxels.insert(at.into(), *material);
        }
    }
    voxels
}

/// The number of voxels, their half-open bounds, their number of colours, and the sums of their
/// coordinates and of their sRGB bytes.
fn measure(voxels: &BTreeMap<[i64; 3], Material>) -> [String; 6] {
    let positions = || voxels.keys().copied().map(I64Vec3::from);
    let colors = || voxels.values().map(|material| material.color().to_srgb());
    let text = |v: Option<I64Vec3>| v.map_or("-".into(), |v| format!("{},{},{}", v.x, v.y, v.z));
    [
        voxels.len().to_string(),
        text(positions().reduce(I64Vec3::min)),
        text(positions().reduce(I64Vec3::max).map(|highest| highest + 1)),
        colors().collect::<BTreeSet<_>>().len().to_string(),
        text(Some(positions().sum())),
        text(Some(colors().map(|color| I64Vec3::from(color.map(i64::from))).sum())),
    ]
}

#[test]
fn a_terrarium_tile_and_compressed_models_are_read() {
    let Some(samples) = sample(".") else { return };
    let folder = with_copy(&samples.join("heights"), "terrarium-13-4092-2724.png");
    let info = folder.json("info terrarium-13-4092-2724.png --encoding terrarium --scale 10");
    // Its heights run from -2.27 to 26.27 m, with a mean of 7.9645.
    let [low, high] = ["min", "max"].map(|end| info["bounds"][end][1].as_f64().unwrap());
    assert_eq!([low, high], [-23.0, 263.0]);
    assert!((info["voxels"].as_f64().unwrap() / 65_536.0 + low - 79.645).abs() < 0.1);

    let cube = read_mesh(samples.join("meshes/Box_Draco.glb")).unwrap().welded();
    assert!(cube.topology().is_watertight() && (cube.volume() - 1.0).abs() < 1e-3);
    // Its accessor gives the quantised bounds, and its node the size of a step.
    let pirate = read_mesh(samples.join("meshes/pirate.glb")).unwrap();
    let [min, max] =
        [DVec3::min, DVec3::max].map(|pick| pirate.positions.iter().copied().reduce(pick).unwrap());
    assert!(
        ((max - min) / 0.000_116_282_179).abs_diff_eq(DVec3::new(13081.0, 16383.0, 3915.0), 0.01)
    );
    assert_eq!(pirate.triangles.len(), 5010);
}

#[test]
fn no_sample_gives_a_mesh_that_intersects_itself() {
    let Some(samples) = sample(".") else { return };
    let files = ["meshes", "heights", "points"]
        .into_iter()
        .flat_map(|it| fs::read_dir(samples.join(it)).unwrap());
    for path in files.map(|entry| entry.unwrap().path()) {
        let import = Import::new(&path).resolution(96);
        let import = match path.file_name().unwrap().to_str().unwrap() {
            "N44W072.hgt" => import.voxel_size(400.0),
            "N44W072_crop_513x513.r16" => import.scale(1.0 / 32.0),
            "N44W072_crop_nodata.tif" => import.scale(1.0 / 8.0),
            "autzen_trim.laz" => import.points(Points::Ground),
            name if name.starts_with("terrarium") => import.encoding(Encoding::Terrarium),
            _ => import,
        };
        let stored = import.into_world().unwrap().stored();
        for error in [None, Some(0.25)] {
            let mut options = Options::default();
            options.error = error;
            let mesh = extract(&stored, Region::ALL, &options).unwrap();
            assert!(mesh.triangles.len() >= 12);
            assert_eq!(
                overlaps(mesh.corners().map(|it| it.map(DVec3::into))),
                0,
                "{path:?} at {error:?}"
            );
        }
    }
}

#[test]
fn lidar_and_an_ascii_grid_have_their_extents_on_the_map() {
    let Some(samples) = sample(".") else { return };
    let world =
        Import::new(samples.join("points/autzen_trim.laz")).voxel_size(1.0).into_world().unwrap();
    let map = world.map_frame().unwrap();
    let bounds = world.stored().bounds().unwrap().unwrap();
    let [first, last] =
        [bounds.min(), bounds.max() - 1].map(|it| map.position_of(Point::center_of(it)));
    // The file is in feet, and a voxel's centre is within half a metre of its points.
    assert!(first.abs_diff_eq([636_001.76, 849_497.90, 406.26].into(), 1.65), "{first}");
    assert!(last.abs_diff_eq([637_179.22, 848_935.20, 520.51].into(), 1.65), "{last}");

    let folder = with_copy(&samples.join("points"), "autzen_trim.laz");
    let whole = folder.read("autzen_trim.laz");
    for length in [500, whole.len() / 2, whole.len() - 5000] {
        folder.write("cut.laz", &whole[..length]);
        folder.refuses("import w.bud cut.laz", 1, &["cut.laz", "truncated or damaged"]);
    }

    let folder = with_copy(&samples.join("heights"), "west_bijou_gully.asc");
    folder.run("export west_bijou_gully.asc out.tif");
    let script = "
import rasterio
old, new = (rasterio.open(name) for name in ['west_bijou_gully.asc', 'out.tif'])
before, after = old.read(1, masked=True, window=old.window(*new.bounds)), new.read(1, masked=True)
assert after.count() == 1088 and abs(before - after).max() < 0.01 * old.res[0]
assert abs(after.min() - 1680.78) < 0.04 and abs(after.max() - 1725.43) < 0.04";
    let mut python = assert_cmd::Command::new("/usr/bin/python3");
    python.args(["-c", script]).current_dir(folder.path("")).assert().success();
}

#[test]
fn volumes_have_their_counts_and_their_frames() {
    let Some(samples) = sample("volumes") else { return };
    let folder = with_copy(&samples, "sphere.vdb");
    let sphere = folder.json("info sphere.vdb");
    assert_eq!(sphere["voxels"], 903_939);
    assert_eq!(sphere["bounds"], json!({"min": [-59, -59, -59], "max": [60, 60, 60]}));
    let volume = sphere["volume"].as_f64().unwrap() / (4.0 / 3.0 * std::f64::consts::PI * 27.0);
    assert!((volume - 1.0).abs() < 1e-3, "{volume}");
    // Replacing digs out the box of the active voxels, so it leaves nothing of a cube from -62 to 63.
    folder.run("new w.bud");
    folder.apply(&[fill_box([-62; 3], [63; 3], 2), set([63, 0, 0], 2), set([0, -63, 0], 2)]);
    folder.run("import w.bud sphere.vdb --mode replace");
    assert_eq!(folder.json("info w.bud")["voxels"], 903_939 + 2);

    let smoke = with_copy(&samples, "smoke_000003.vdb").json("info smoke_000003.vdb");
    assert_eq!([&smoke["voxels"], &smoke["grids"][0]["active_voxels"]], [90_197; 2]);
    assert_eq!(smoke["bounds"], json!({"min": [1, 1, 3], "max": [52, 50, 99]}));
    assert_ne!(smoke["units"]["voxel_size"][0], smoke["units"]["voxel_size"][1]);
}

#[test]
fn minecraft_files_have_their_counts_and_no_unknown_block() {
    let Some(samples) = sample("minecraft") else { return };
    for (name, voxels, size) in
        [("uss-texas.schem", 54_273, [175, 53, 31]), ("test.litematic", 11_722, [79, 29, 70])]
    {
        let folder = with_copy(&samples, name);
        let info = folder.json(&format!("info {name}"));
        assert_eq!(
            (&info["voxels"], &info["bounds"]),
            (&json!(voxels), &json!({"min": [0, 0, 0], "max": size}))
        );
        folder.run(&format!("export {name} copy.schem"));
        assert_eq!(folder.digest("copy.schem"), folder.digest(name));
    }
    let ship = Import::new(samples.join("uss-texas.schem")).into_world().unwrap();
    let is_water = |id| ship.palette().blocks(id).any(|it| it.name.starts_with("minecraft:water["));
    let census = ship.stored().census().unwrap();
    assert_eq!(
        census.materials().filter(|&(id, _)| is_water(id)).map(|(_, count)| count).sum::<u128>(),
        24_490
    );

    let folder = with_copy(&samples, "r.0.0.mca");
    folder.warns("import w.bud r.0.0.mca", &["skipped 418 chunks whose generation is unfinished"]);
    assert_eq!(folder.json("info w.bud")["voxels"], 4_328_954);
}
