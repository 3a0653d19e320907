//! `bench`: what it measures on, and what it counts. Its times are only checked to be times.

use serde_json::{Value, json};

use crate::folder::{Folder, fill_box, set};

fn voxels_in(bounds: &Value) -> i64 {
    (0..3)
        .map(|axis| bounds["max"][axis].as_i64().unwrap() - bounds["min"][axis].as_i64().unwrap())
        .product()
}

#[test]
fn it_times_every_kind_of_work_and_counts_nodes_by_level() {
    // One voxel at the same place in three bricks, of which two have the same place in their parents.
    let folder = Folder::with_world(&[set([1, 1, 1], 1), set([9, 1, 1], 1), set([21, 1, 1], 1)]);
    let before = folder.read("w.bud");
    let report = folder.json("bench w.bud --threads 2");
    assert!(folder.read("w.bud") == before);
    assert_eq!(
        (&report["box"], &report["threads"]),
        (&json!({"min": [1, 1, 1], "max": [22, 2, 2]}), &json!(2))
    );

    let level = |level, distinct: u64, unshared, size: u64| json!({"level": level, "distinct": distinct, "unshared": unshared, "bytes": distinct * size});
    let levels = [
        level(6, 1, 1, 36),
        level(5, 1, 1, 36),
        level(4, 2, 2, 36),
        level(3, 2, 3, 36),
        level(2, 1, 3, 12),
    ];
    assert_eq!(report["levels"], json!(levels));
    assert_eq!(
        (&report["memory"]["node_bytes"], &report["memory"]["file_bytes"]),
        (&json!(228), &json!(before.len()))
    );

    let timings = report["timings"].as_object().unwrap();
    assert_eq!(timings.len(), 11);
    assert!(
        timings
            .values()
            .all(|it| it["seconds"].as_f64() > Some(0.0) && it["count"].as_u64() > Some(0)),
        "{report}"
    );
    for (name, count) in
        [("build", 21), ("scan", 21), ("mesh", 36), ("chunk_mesh", 1), ("gpu_rays", 1280 * 720)]
    {
        assert_eq!(timings[name]["count"], count, "{name}");
    }
    assert!(report["gpu"]["loads_per_ray"].as_f64() > Some(0.0));
}

#[test]
fn of_a_huge_world_it_takes_a_box_at_the_surface() {
    let folder =
        Folder::with_world(&[fill_box([-1 << 50, -1 << 50, -1 << 50], [1 << 50, 77, 1 << 50], 1)]);
    let report = folder.json("bench w.bud --backend cpu");
    assert!((1 << 24..=1 << 25).contains(&voxels_in(&report["box"])), "{report}");
    assert_eq!((&report["box"]["max"][1], &report["gpu"]), (&json!(77), &Value::Null));
    assert!(report["levels"].as_array().unwrap().last().unwrap()["unshared"].as_f64() > Some(1e29));
}

#[test]
fn it_generates_its_box_and_prints_a_table() {
    let folder = Folder::new();
    folder.run("new w.bud --generator smooth");
    let text = folder.run("bench w.bud --backend cpu --box 0,-512,0,4,512,4");
    assert!(text.contains("cpu_bounce_rays") && text.contains("a voxel    of 16384\n"), "{text}");
}

#[test]
fn it_refuses_a_box_that_is_empty_or_too_large() {
    let folder = Folder::with_world(&[]);
    folder.refuses("bench w.bud", 1, &["w.bud", "no voxels"]);
    folder.refuses("bench w.bud --box 0,0,0,0,9,9", 1, &["no voxels"]);
    folder.refuses("bench w.bud --box 0,0,0,1024,1024,1024", 1, &["1073741824", "268435456"]);
}
