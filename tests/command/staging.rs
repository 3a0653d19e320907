//! How `render` shows a file with no flags, and cutaways, turntables and depth of field.

use serde_json::json;

use crate::folder::{Folder, fill_box};

const SIZE: &str = "--size 96x64";

/// The columns and rows that the subject spans in a picture with a transparent background.
fn span(folder: &Folder, name: &str) -> [[u32; 2]; 2] {
    let ([width, _], pixels) = folder.picture(name);
    let shown = || {
        (0..)
            .zip(&pixels)
            .filter(|(_, it)| it[3] > 127)
            .map(|(index, _)| [index % width, index / width])
    };
    [0, 1].map(|axis| {
        [shown().map(|it| it[axis]).min().unwrap(), shown().map(|it| it[axis]).max().unwrap() + 1]
    })
}

/// A cross, which fills little of its box.
fn cross() -> Folder {
    Folder::with_world(&[
        fill_box([-20, 3, -1], [20, 5, 1], 8),
        fill_box([-1, -7, -30], [1, 9, 30], 8),
    ])
}

#[test]
fn a_subject_fills_the_middle_of_its_picture_from_any_side() {
    let folder = cross();
    for flags in ["", "--orbit 0,5", "--orbit 200,70 --fov 80", "--orbit 100,-30 --ortho"] {
        folder.run(&format!(
            "render w.bud -o a.png {SIZE} --background transparent --backend cpu {flags}"
        ));
        let [[left, right], [top, bottom]] = span(&folder, "a.png");
        let fill = f64::max(f64::from(right - left) / 96.0, f64::from(bottom - top) / 64.0);
        assert!((0.86..0.96).contains(&fill), "{fill} with {flags}");
        assert!(
            (left + right).abs_diff(96) <= 4 && (top + bottom).abs_diff(64) <= 4,
            "{flags}: {:?}",
            span(&folder, "a.png")
        );
    }
}

#[test]
fn the_floor_takes_a_shadow_and_is_in_no_depth_and_no_other_view() {
    let folder = cross();
    let info = folder.json("info w.bud");
    for backend in ["vulkan", "cpu"] {
        let render = |flags: &str| {
            folder.run(&format!(
                "render w.bud -o a.png --depth a.npy {SIZE} --backend {backend} {flags}"
            ));
            (folder.picture("a.png").1, folder.array::<f32>("a.npy").1)
        };
        let (on_floor, depths) = render("");
        let (alone, own_depths) = render("--background transparent");
        assert_eq!(depths, own_depths, "{backend}");
        assert!(alone.iter().any(|it| (40..215).contains(&it[3])), "edges are smoothed");
        let mut floor =
            Vec::from_iter(on_floor.iter().zip(&alone).filter(|it| it.1[3] == 0).map(|it| it.0));
        floor.sort_by_key(|it| it[0]);
        let [shadow, usual] = [floor[100], floor[floor.len() / 2]];
        assert!(
            usual[0].abs_diff(usual[2]) < 15 && shadow[0] < usual[0] - 40,
            "{shadow:?}, {usual:?}"
        );
        for flags in ["--no-floor", "--eye 60,60,90 --target 0,0,0", "--orbit 35,-20"] {
            let corner = render(flags).0[96 * 63];
            assert!(corner[2] > corner[0] + 15, "{corner:?} is no sky, with {flags}");
        }
    }
    assert_eq!(folder.json("info w.bud"), info);
}

#[test]
fn a_heightmap_is_coloured_by_height_and_loses_its_deep_base() {
    let folder = Folder::new();
    let heights = (0..48 * 48).flat_map(|it: u16| (900 + it % 48 / 3).to_le_bytes());
    folder.write("ramp.r16", Vec::from_iter(heights));
    for backend in ["vulkan", "cpu"] {
        let render = format!(
            "render ramp.r16 --scale 1 -o a.png {SIZE} --background transparent --backend {backend}"
        );
        folder.run(&format!("{render} --orbit 0,89"));
        let (_, pixels) = folder.picture("a.png");
        let [low, high] = [24, 73].map(|column| pixels[32 * 96 + column]);
        assert!(
            low[1] > low[0] + 15 && high[0] > low[0] + 60 && high[0] >= high[1],
            "{low:?}, {high:?}"
        );
        folder.run(&render);
        let [[left, right], _] = span(&folder, "a.png");
        assert!(right - left > 70, "the base would make a column of it");
    }
}

#[test]
fn a_cutaway_shows_the_inside_and_changes_nothing() {
    let red = json!({"op": "material", "id": 100, "color": "#ff0000", "detail": "flat"});
    let folder =
        Folder::with_world(&[red, fill_box([-9; 3], [9; 3], 5), fill_box([-5; 3], [5; 3], 100)]);
    let before = folder.read("w.bud");
    let reds = |flags: &str| {
        folder.run(&format!("render w.bud -o a.png {SIZE} --samples 1 {flags}"));
        folder.picture("a.png").1.iter().filter(|it| it[0] > 150 && it[1] < 60).count()
    };
    assert_eq!(reds(""), 0);
    assert!(
        reds("--clip -9,-9,-9,9,9,0") > 200
            && reds("--clip -9,-9,-9,9,9,0 --eye 0,0,30 --target 0,0,0") > 200
    );
    assert!(folder.read("w.bud") == before);
    folder.refuses("render w.bud -o a.png --clip 5,0,0,1,1,1", 2, &["--clip"]);
}

#[test]
fn a_turntable_keeps_its_distance_and_all_of_its_subject() {
    let folder = cross();
    folder.run(&format!("render w.bud -o t%d.png {SIZE} --turntable 4 --orbit 0,20 --background transparent --backend cpu"));
    let spans = [0, 1, 2, 3].map(|frame| span(&folder, &format!("t{frame}.png")));
    let widths = spans.map(|[[left, right], _]| right - left);
    assert!(spans.iter().all(|[[left, right], [top, bottom]]| *left > 0
        && *right < 96
        && *top > 0
        && *bottom < 64));
    assert!(
        widths[0] == widths[2] && widths[1] == widths[3] && 2 * widths[1] > 3 * widths[0] - 8,
        "{widths:?}"
    );
    folder.refuses("render w.bud -o t.png --turntable 4", 2, &["%04d"]);
    folder.run("new isle.bud --generator terrain");
    folder.refuses("render isle.bud -o t%d.png --turntable 4", 2, &["--clip"]);
}

#[test]
fn an_aperture_blurs_all_but_what_is_in_the_middle() {
    let folder = Folder::with_world(&[
        fill_box([-2, -2, -21], [2, 2, -20], 8),
        fill_box([2, -9, -8], [9, 9, -7], 8),
    ]);
    let soft_pixels = |flags: &str| {
        let view = "--eye 0,0,0 --target 0,0,-1 --background transparent --backend cpu";
        folder.run(&format!("render w.bud -o a.png {SIZE} {view} {flags}"));
        let (_, pixels) = folder.picture("a.png");
        [34..48, 59..76].map(|columns| {
            pixels[32 * 96..][columns].iter().filter(|it| (20..235).contains(&it[3])).count()
        })
    };
    let [far, near] = soft_pixels("--aperture 2");
    assert!(far <= 1 && near >= 5, "{far}, {near}");
    let [far, near] = soft_pixels("--aperture 2 --focus 8");
    assert!(far >= 5 && near <= 1, "{far}, {near}");
    folder.refuses("render w.bud -o a.png --aperture 50 --focus 7", 1, &["aperture", "50"]);
}
