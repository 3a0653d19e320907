//! `render`, and the bare command.

use std::collections::BTreeSet;

use assert_cmd::Command;

use crate::folder::{Folder, fill_box, set};

const BACKENDS: [&str; 2] = ["vulkan", "cpu"];
const WIDTH: usize = 41;
const HEIGHT: usize = 31;
const CENTRE: usize = WIDTH * HEIGHT / 2;

/// A floor whose top is at y = 0, with a pillar towards -Z and +X, all moved by `offset`.
fn scene(offset: i64) -> Folder {
    let moved = |corner: [i64; 3]| corner.map(|axis| axis + offset);
    let floor = fill_box(moved([-20, -2, -20]), moved([20, 0, 20]), 1);
    Folder::with_world(&[floor, fill_box(moved([2, 0, -5]), moved([5, 4, -2]), 2)])
}

/// Renders `w.bud`, and returns the pixels and their depths.
#[track_caller]
fn render(folder: &Folder, backend: &str, flags: &str) -> (Vec<[u8; 4]>, Vec<f32>) {
    let outputs = format!("-o a.png --depth a.npy --size {WIDTH}x{HEIGHT}");
    let report = folder.json(&format!("render w.bud {outputs} --backend {backend} {flags}"));
    assert_eq!(report["backend"], backend);
    assert!(report["device"].is_string() && report["frame_ms"].as_f64().unwrap() > 0.0);
    assert_eq!(report["gpu_bytes"].as_u64().unwrap() > 0, backend == "vulkan");

    let (size, pixels) = folder.picture("a.png");
    let (shape, depths) = folder.array("a.npy");
    assert_eq!((size, shape), ([WIDTH as u32, HEIGHT as u32], vec![HEIGHT as u64, WIDTH as u64]));
    (pixels, depths)
}

fn brightness(pixel: [u8; 4]) -> u32 {
    pixel[..3].iter().map(|&channel| u32::from(channel)).sum()
}

fn without_driver(mut command: Command) -> Command {
    command.env("VK_ICD_FILENAMES", "none.json").env("VK_DRIVER_FILES", "none.json");
    command
}

#[test]
fn depth_is_the_distance_along_each_pixels_ray() {
    let folder = scene(0);
    for backend in BACKENDS {
        // Looking straight down, -Z is up, so the pillar is in the top right.
        let (_, depths) = render(&folder, backend, "--eye 0,10.5,0 --target 0,0,0 --fov 90");
        let expected = |column: usize, row: usize, drop: f32| {
            let slope = |pixel, side| (2.0 * pixel as f32 + 1.0 - side as f32) / HEIGHT as f32;
            drop * (1.0 + slope(column, WIDTH).powi(2) + slope(row, HEIGHT).powi(2)).sqrt()
        };
        for (column, row, drop) in [(20, 15, 10.5), (0, 0, 10.5), (28, 23, 10.5), (28, 7, 6.5)] {
            let found = depths[row * WIDTH + column];
            let expected = expected(column, row, drop);
            assert!((found - expected).abs() < 1e-3, "{backend}: {found}, not {expected}");
        }

        let (_, parallel) = render(&folder, backend, "--eye 0,10.5,0 --target 0,0,0 --ortho");
        let steps: BTreeSet<_> =
            parallel.iter().map(|depth| (depth * 100.0).round() as i32).collect();
        assert_eq!(steps, [650, 1050].into(), "{backend}");

        let (_, buried) = render(&folder, backend, "--eye 0.5,-1,0.5 --target 9,9,9");
        assert!(buried.iter().all(|&depth| depth == 0.0), "{backend}");

        let near = "--eye 0,10.5,0 --target 0,0,0 --lod off --view-distance 11";
        let (_, near) = render(&folder, backend, near);
        assert!(near[CENTRE].is_finite() && near[0].is_infinite(), "{backend}");
    }
}

#[test]
fn a_scene_far_away_has_the_depths_that_it_has_at_the_origin() {
    let depths = |offset: i64, backend| {
        // In eighths, so that the sum is exact whatever its sign.
        let decimal = |eighths: i128| {
            let sum = i128::from(offset) * 8 + eighths;
            let sign = if sum < 0 { "-" } else { "" };
            format!("{sign}{}.{:03}", sum.abs() / 8, sum.abs() % 8 * 125)
        };
        let [eye, target] = [[-99, 75, 141], [3, 1, -5]].map(|point| point.map(decimal).join(","));
        render(&scene(offset), backend, &format!("--eye {eye} --target {target}")).1
    };
    for backend in BACKENDS {
        let near = depths(0, backend);
        assert!(near[CENTRE].is_finite() && near[0].is_infinite());
        for offset in [1 << 59, 100 - (1 << 60)] {
            let same = |(a, b): (&f32, f32)| *a == b || (a - b).abs() < 1e-3;
            assert!(near.iter().zip(depths(offset, backend)).all(same), "{backend} at {offset}");
        }
    }
}

#[test]
fn the_default_view_and_any_orbit_frame_the_content() {
    let folder = scene(-1000);
    for backend in BACKENDS {
        let mut views = Vec::new();
        for view in ["", "--orbit -120,40", "--orbit 0,90", "--ortho", "--fov 20"] {
            let (pixels, depths) =
                render(&folder, backend, &format!("--background transparent --samples 1 {view}"));
            for (index, (pixel, depth)) in pixels.iter().zip(&depths).enumerate() {
                assert_eq!(pixel[3], if depth.is_finite() { 255 } else { 0 }, "{backend} {view}");
                let on_edge = [0, WIDTH - 1].contains(&(index % WIDTH)) || index < WIDTH;
                assert!(!on_edge || depth.is_infinite(), "{backend} {view}");
            }
            let covered = depths.iter().filter(|depth| depth.is_finite()).count();
            assert!(covered > depths.len() / 10 && !views.contains(&depths), "{backend} {view}");
            views.push(depths);
        }
    }
}

#[test]
fn the_sun_and_the_exposure_change_the_light() {
    let folder = scene(0);
    for backend in BACKENDS {
        let floor = |flags: &str| {
            let flags = format!("--eye -9,9,9 --target -9,0,9 {flags}");
            brightness(render(&folder, backend, &flags).0[CENTRE])
        };
        let noon = floor("--sun 0,90");
        assert!(floor("--sun -30,5") < noon, "{backend}");
        assert!(floor("--sun 0,90 --exposure -1.5") < noon, "{backend}");
    }
}

#[test]
fn an_empty_world_is_all_sky() {
    let folder = Folder::with_world(&[]);
    for backend in BACKENDS {
        let (pixels, depths) = render(&folder, backend, "");
        assert!(depths.iter().all(|&depth| depth == f32::INFINITY));
        assert!(pixels.iter().all(|&pixel| pixel[3] == 255 && brightness(pixel) > 0));
    }
}

#[test]
fn a_failed_render_leaves_the_old_picture() {
    let folder = scene(0);
    folder.write("a.png", "kept");
    folder.refuses("render w.bud -o a.png --size 8x8 --depth missing/a.npy", 1, &["missing/a.npy"]);
    folder.refuses("render w.bud -o a.png --size 4000000000x4000000000", 1, &["4000000000"]);
    folder.refuses("render w.bud -o a.png --eye 1,2,3 --target 1,2,3", 1, &["target"]);
}

#[test]
fn with_no_driver_auto_falls_back_and_vulkan_fails() {
    let folder = Folder::with_world(&[set([0, 0, 0], 1)]);
    let run = |flags: &str| {
        let command = folder.command(&format!("render w.bud -o a.png --size 9x9 --json {flags}"));
        let output = without_driver(command).output().unwrap();
        let [out, errors] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        (output.status.code(), out, errors)
    };

    let (status, _, errors) = run("--backend vulkan");
    assert_eq!(status, Some(1));
    assert!(errors.contains("Vulkan") && !folder.path("a.png").exists(), "{errors}");

    let (status, out, errors) = run("");
    assert_eq!((status, errors.lines().count()), (Some(0), 1), "{errors}");
    assert!(["Vulkan", "CPU", "install"].iter().all(|word| errors.contains(word)), "{errors}");
    assert!(out.contains(r#""backend":"cpu""#));
    assert_eq!(folder.picture("a.png").0, [9, 9]);

    assert_eq!(folder.json("render w.bud -o a.png --size 9x9")["backend"], "vulkan");
}

#[test]
fn a_generated_world_is_drawn_from_its_spawn_point_and_not_written() {
    let folder = Folder::new();
    folder.run("new w.bud --generator terrain --seed 3");
    let before = folder.read("w.bud");
    for backend in BACKENDS {
        let (_, depths) = render(&folder, backend, "");
        let ground = &depths[WIDTH * (HEIGHT - 1)..];
        assert!(ground.iter().all(|&depth| depth > 0.0 && depth.is_finite()), "{backend}");
        assert!(depths.contains(&f32::INFINITY), "{backend}");
    }
    assert!(folder.read("w.bud") == before);
}

#[test]
fn the_bare_command_draws_a_landscape_and_says_so() {
    let folder = Folder::new();
    assert!(folder.run("").contains("budwood.png"));
    let (size, pixels) = folder.picture("budwood.png");
    assert_eq!(size, [1280, 720]);
    assert!(pixels.into_iter().collect::<BTreeSet<_>>().len() > 1000);
}

#[test]
fn samples_smooth_edges_and_leave_depths_and_the_hour_moves_the_sun() {
    let folder = scene(0);
    for backend in BACKENDS {
        let [(single, depths), (many, same)] = [1, 8].map(|samples| {
            render(&folder, backend, &format!("--background transparent --samples {samples}"))
        });
        let edges =
            |pixels: &[[u8; 4]]| pixels.iter().filter(|it| !matches!(it[3], 0 | 255)).count();
        assert!(edges(&single) == 0 && edges(&many) > 20 && depths == same, "{backend}");

        let [noon, midnight] =
            [12, 24].map(|hour| render(&folder, backend, &format!("--hour {hour}")).0[CENTRE]);
        assert!(brightness(midnight) < brightness(noon) / 2, "{backend}: {midnight:?}, {noon:?}");
    }
}

#[test]
fn each_quality_and_debug_view_is_a_picture_of_its_own() {
    // Light takes many bounces to come far in under a low roof.
    let folder = Folder::with_world(&[
        fill_box([-20, -2, -20], [20, 0, 20], 1),
        fill_box([-20, 9, -20], [20, 10, 20], 1),
    ]);
    let qualities = ["low", "medium", "high"].map(|quality| format!("--quality {quality}"));
    let views = ["kind", "level", "steps", "roots"].map(|view| format!("--debug {view}"));
    let pictures = qualities.iter().chain(&views).map(|flags| render(&folder, "vulkan", flags).0);
    assert_eq!(pictures.collect::<BTreeSet<_>>().len(), 7);
    let [implied, asked] = ["", "--quality high"]
        .map(|flags| render(&folder, "vulkan", &format!("--samples 8 {flags}")));
    assert_eq!(implied, asked);
}
