//! Work on a map, from tiles to volumes and sections.

use std::f64::consts::PI;

use budwood::formats::read_mesh;
use budwood::glam::DVec3;
use serde_json::{Value, json};

use crate::folder::Folder;

/// A folder with `w.bud`: a plane of 160 x 60 m in two tiles, which is 100 m high at its western edge and rises by a tenth.
fn site() -> Folder {
    let folder = Folder::new();
    for (name, west) in [("west.asc", 0), ("east.asc", 80)] {
        let row = String::from_iter(
            (0..40).map(|nth| format!("{} ", 100.0 + f64::from(west + 2 * nth + 1) / 10.0)),
        );
        let header =
            format!("ncols 40\nnrows 30\nxllcorner {}\nyllcorner 9000\ncellsize 2\n", 5000 + west);
        folder.write(name, header + &format!("{row}\n").repeat(30));
    }
    folder.run("import w.bud west.asc east.asc");
    folder
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn assert_near(found: &Value, exact: f64) {
    assert!((number(found) / exact - 1.0).abs() < 0.01, "{found} is not {exact}");
}

#[test]
fn places_boxes_and_meshes_are_in_eastings_northings_and_heights() {
    let folder = site();
    assert_near(&folder.json("info w.bud")["volume"], 160.0 * 60.0 * 108.0);
    let materials = folder.run("get w.bud 5151,9001,113 5151,9001,117 5151,8999,50 --units map");
    assert_eq!(Vec::from_iter(materials.lines().map(|line| line != "0")), [true, false, false]);

    folder.run("export w.bud part.ply --units map --box 5020,9010,90,5100,9040,200");
    let mesh = read_mesh(folder.path("part.ply")).unwrap();
    let places = || mesh.positions.iter().map(|&it| it + mesh.origin.as_dvec3());
    let [min, max] = [DVec3::min, DVec3::max].map(|pick| places().reduce(pick).unwrap());
    assert!(min.abs_diff_eq([5020.0, 9010.0, 90.0].into(), 0.2), "{min}");
    assert!(max.abs_diff_eq([5100.0, 9040.0, 110.0].into(), 0.2), "{max}");

    let camera = "--eye 5050,9030,300 --target 5050,9030.001,0 --units map";
    folder.run(&format!(
        "render w.bud -o a.png --depth a.npy --size 9x9 --backend cpu --lod off {camera}"
    ));
    assert!((folder.array::<f32>("a.npy").1[40] - 195.0 / 2.0).abs() < 0.1);
}

#[test]
fn a_tunnel_and_a_bank_have_their_volumes_and_show_in_a_section() {
    let folder = site();
    folder.write("before.bud", folder.read("w.bud"));
    let tunnel =
        json!({"cylinder": {"from": [5060.3, 8990, 60], "to": [5060.3, 9070, 60], "radius": 12}});
    let bank = json!({"prism": {"polygon": [[5100, 9010], [5140, 9010], [5140, 9050], [5100, 9050]], "bottom": 90, "top": 120.5}});
    folder.apply(&[(tunnel, 0), (bank, 2)].map(|(shape, material)| {
        json!({"op": "fill", "units": "map", "shape": shape, "material": material, "smooth": true})
    }));
    let change = folder.json("diff before.bud w.bud");
    assert_near(&change["cut"], PI * 144.0 * 60.0);
    assert_near(&change["fill"], 1600.0 * 8.5);

    let line = "--units map --line 4990,9030.5,5170,9030.5";
    folder.run(&format!("export w.bud a.geojson {line}"));
    let section: Value = serde_json::from_slice(&folder.read("a.geojson")).unwrap();
    assert_near(&section["area"], 160.0 * 108.0 - PI * 144.0 + 40.0 * 8.5);
    let outlines = section["features"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["geometry"]["coordinates"].as_array().unwrap());
    let is_bore =
        |it: &Value| ((number(&it[0]) - 5060.3).hypot(number(&it[2]) - 60.0) - 12.0).abs() < 0.1;
    assert_eq!(outlines.filter(|points| points.iter().all(is_bore)).count(), 1);

    folder.run(&format!("export w.bud a.svg {line}"));
    assert!(String::from_utf8(folder.read("a.svg")).unwrap().contains("Height (m)"));
}

#[test]
fn a_mesh_on_the_map_is_taken_out_where_it_came_from() {
    let folder = site();
    let whole = number(&folder.json("info w.bud")["volume"]);
    folder.run("export w.bud part.obj --units map --box 5020,9010,40,5100,9040,80");
    folder.run("import w.bud part.obj --units map --mode subtract");
    assert_near(&(whole - number(&folder.json("info w.bud")["volume"])).into(), 80.0 * 30.0 * 40.0);
    assert_eq!(folder.run("get w.bud 5021,9039,41 --units map"), "0\n");
}

#[test]
fn a_tile_takes_a_base_and_a_draped_picture() {
    let folder = site();
    assert_near(&folder.json("info west.asc --base 90")["volume"], 80.0 * 60.0 * 14.0);

    folder.write_tiles("halves.png", &[[255, 0, 0], [0, 0, 255]]);
    folder.run("import draped.bud west.asc --drape halves.png");
    let color_at = |easting: u32| {
        let camera = format!("--eye {easting},9030,130 --target {easting},9030.001,0 --units map");
        folder.run(&format!("render draped.bud -o a.png --size 9x9 --backend cpu {camera}"));
        folder.picture("a.png").1[40]
    };
    let [west, east] = [5005, 5075].map(color_at);
    assert!(west[0] / 2 > west[2] && east[2] / 2 > east[0], "{west:?}, {east:?}");
}

#[test]
fn what_has_no_place_on_the_map_is_refused_and_changes_nothing() {
    let folder = site();
    folder.write("plain.r16", [1; 32]);
    folder.refuses("import new.bud west.asc plain.r16", 1, &["plain.r16", "--at"]);
    folder
        .write("higher.asc", "ncols 1\nnrows 1\nxllcorner 5000\nyllcorner 9000\ncellsize 2\n300\n");
    folder.command("import w.bud higher.asc plain.r16").assert().code(1);
    assert_eq!(folder.run("get w.bud 5001,9001,200 --units map"), "0\n");
    folder.refuses("get plain.r16 1,2,3 --units map", 1, &["needs a world on a map"]);
    folder.refuses("export w.bud a.svg", 2, &["--line"]);
    folder.refuses("import new.bud west.asc --mode subtract", 1, &["no such world"]);
}
