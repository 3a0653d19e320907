//! `render --path`, and `gpu-report`.

use std::fs;

use serde_json::json;

use crate::folder::{Folder, fill_box};

fn psnr(found: &[[u8; 4]], expected: &[[u8; 4]]) -> f64 {
    let channels = found.as_flattened().iter().zip(expected.as_flattened());
    let squares: f64 = channels.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * 3.0 * found.len() as f64 / squares).log10()
}

#[test]
fn a_slow_flight_over_the_courtyard_ends_near_its_still_with_few_rays() {
    let folder = Folder::new();
    folder.write("yard.jsonl", include_str!("../../examples/courtyard.jsonl"));
    folder.run("new w.bud");
    folder.run("apply w.bud yard.jsonl");
    let pose = |steps: u32| {
        let back = 0.15 * f64::from(steps);
        json!({"eye": [30.0 - back, 22.0 + 0.1 * back, 78.0 - 0.5 * back], "target": [-2, 16, -20]})
    };
    folder
        .write("path.jsonl", String::from_iter((0..40).rev().map(|it| format!("{}\n", pose(it)))));
    let flags = "--size 320x180 --hour 17.5 --backend vulkan";
    let report = folder.json(&format!("render w.bud --path path.jsonl -o f%04d.png {flags}"));
    folder.run(&format!(
        "render w.bud -o still.png --eye 30,22,78 --target -2,16,-20 --samples 128 {flags}"
    ));

    let found = psnr(&folder.picture("f0039.png").1, &folder.picture("still.png").1);
    assert!(found >= 32.0, "{found} dB");
    assert!(
        report["frames"] == 40 && report["rays_per_pixel"].as_f64().unwrap() <= 2.5,
        "{report}"
    );
    assert!(folder.path("f0000.png").exists() && !folder.path("f0040.png").exists());
}

#[test]
fn a_path_keeps_every_digit_and_may_be_saved_by_any_editor() {
    const FAR: i64 = 1 << 59;
    let frames = |home: i64, backend: &str, save: fn(String) -> Vec<u8>| {
        let folder = Folder::with_world(&[fill_box([home - 4, -2, -4], [home + 4, 0, 4], 8)]);
        let line = |step| {
            format!(r#"{{"eye": [{}.{step}5, 9.5, 12], "target": [{home}, 0, 0]}}"#, home + 3)
        };
        folder.write("path.jsonl", save((0..3).map(line).collect::<Vec<_>>().join("\n")));
        folder.run(&format!(
            "render w.bud --path path.jsonl -o %d.png --size 48x27 --backend {backend}"
        ));
        [0, 1, 2].map(|frame| folder.picture(&format!("{frame}.png")))
    };
    let as_on_windows = |text: String| {
        let text = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    for backend in ["vulkan", "cpu"] {
        let near = frames(0, backend, String::into_bytes);
        assert!(near[0] != near[2] && near == frames(FAR, backend, as_on_windows), "{backend}");
    }
}

#[test]
fn a_bad_path_or_name_is_refused_before_any_frame_is_written() {
    let folder = Folder::with_world(&[fill_box([0; 3], [4; 3], 1)]);
    let good = r#"{"eye": [9, 9, 9], "target": [0, 0, 0]}"#;
    for (line, words) in [
        (r#"{"eye": [9, 9, 9]}"#, "target"),
        (r#"{"eye": [9, 9], "target": [0, 0, 0]}"#, "length 2"),
        (r#"{"eye": [9, "9", 9], "target": [0, 0, 0]}"#, "9"),
        (r#"{"eye": [1, 2, 3], "target": [1, 2, 3.0]}"#, "same point"),
        (r#"{"eye": [9, 9, 9], "target": [0, 0, 0], "fov": 9}"#, "fov"),
        (r#"{"eye": [9, 9, 9], "target": [0, 0, 0], "time": -1}"#, "time"),
    ] {
        folder.write("path.jsonl", format!("{good}\n\n{line}\n"));
        folder.refuses(
            "render w.bud --path path.jsonl -o f%d.png",
            1,
            &["path.jsonl: line 3", words],
        );
    }
    folder.write("path.jsonl", "\n");
    folder.refuses("render w.bud --path path.jsonl -o f%d.png", 1, &["no line"]);
    folder.write("path.jsonl", good);
    for name in ["f.png", "f%d-%d.png", "f%4d.png"] {
        folder.refuses(&format!("render w.bud --path path.jsonl -o {name}"), 2, &["%04d"]);
    }
    assert!(
        fs::read_dir(folder.path(""))
            .unwrap()
            .all(|it| it.unwrap().path().extension().unwrap() != "png")
    );
}

#[test]
fn the_report_checks_the_device_and_accounts_for_a_frames_time() {
    let report = Folder::new().json("gpu-report --size 64x36 --seconds 1e-9");
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.len() == 6 && checks.iter().all(|it| it["passed"] == true), "{report}");
    let flights = report["flights"].as_array().unwrap();
    assert_eq!(flights.len(), 3);
    for flight in flights {
        let figure = |key: &str| flight[key].as_f64().unwrap();
        let passes = flight["passes"].as_array().unwrap();
        let sum: f64 = passes.iter().map(|it| it["ms"].as_f64().unwrap()).sum();
        assert!((sum / figure("frame_ms") - 1.0).abs() < 1e-6, "{flight}");
        assert!(
            passes.iter().any(|it| it["name"] == "antialias")
                && figure("camera_rays_per_second") > 0.0
        );
        assert!((1.0..3.0).contains(&figure("rays_per_pixel")), "{flight}");
    }
}
