//! Real files by other people, from the folder that `BUDWOOD_SAMPLES` names.
//!
//! Its `vox/expected.tsv` has a row for each scene in `vox/`: the columns of [`measure`], or `-`
//! in all of them for a file that may be refused.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;
use std::{env, fs, io};

use budwood::glam::I64Vec3;
use budwood::octree::{Region, Store, Voxel};
use budwood::world::{Material, World};

use crate::folder::Folder;

#[test]
fn scenes_import_exactly_round_trip_and_render() {
    let Some(samples) = env::var_os("BUDWOOD_SAMPLES") else {
        // Unlike `eprintln!`, this is not captured.
        writeln!(io::stderr(), "skipping the sample suite: BUDWOOD_SAMPLES is not set").unwrap();
        return;
    };
    let scenes = PathBuf::from(samples).join("vox");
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
        let (min, size) = (change.region.min(), change.region.size());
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
