//! Commands as text.

use budwood_octree::{Point, Region, Shape};
use budwood_world::{Color, Command, Error, Hint, Material, World, commands};
use glam::DQuat;

use crate::{at, change, color, cube, fill, id};

fn applied(text: &str) -> World {
    let mut world = World::new();
    change(&mut world, |edit| commands(text.as_bytes()).try_for_each(|line| edit.apply(&line?.1)));
    world
}

#[test]
fn shapes_are_relative_to_at_and_turn_about_it() {
    let text = r#"{"op": "fill", "at": [100, 0, 0], "shape": {"box": {"min": [0, 0, 0], "max": [10, 1, 2]}}, "rotation": [0, 0, 5, 5], "smooth": false, "material": 2}"#;
    assert_eq!(
        applied(text).stored().bounds().unwrap(),
        Some(Region::new([99, 0, 0], [100, 10, 2]).unwrap())
    );
    let text = r#"{"op": "fill", "at": [5, 4, 5], "shape": {"sphere": {"radius": 1, "center": [0.5, 0.5, 0.5]}}, "material": 1}"#;
    assert_eq!(applied(text).stored().census().unwrap().voxels(), 7);
}

#[test]
fn whole_numbers_stay_exact_at_any_size() {
    let far = (1i64 << 59) + 1;
    let mut world = applied(&format!(
        r#"{{"op": "set", "at": [{far}, -{far}.0, 3e0], "material": 4.0}}
           {{"op": "fill", "at": [1, 0, 0], "shape": {{"box": {{"min": [{far}, 0, 0], "max": [{far}.6, 1, 1]}}}}, "material": 5}}"#
    ));
    assert_eq!([at(&mut world, [far, -far, 3]), at(&mut world, [far + 1, 0, 0])], [4, 5]);
    assert_eq!(world.stored().census().unwrap().voxels(), 2);
}

#[test]
fn marks_line_ends_blank_lines_and_key_order_do_not_matter() {
    let text = "\u{FEFF}{\"material\":1,\"at\":[ 1 ,\t2,3 ],\"op\":\"set\"}\r\n \r\n\n{\"op\":\"set\",\"material\":2}";
    let lines: Vec<_> = commands(text.as_bytes()).map(Result::unwrap).collect();
    let set = |at: [i64; 3], material| Command::Set { at: at.into(), material: id(material) };
    assert_eq!(lines, [(1, set([1, 2, 3], 1)), (4, set([0; 3], 2))]);
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let cases: [(&[u8], &str); 13] = [
        (br#"{"op": "set", "at": [1, 2, 3], "materiel": 1}"#, "unknown field `materiel`"),
        (br#"{"op": "smear"}"#, "unknown variant `smear`"),
        (br#"{"op": "paint", "shape": {"sphere": {"radius": 1}}, "smooth": true, "material": 1}"#, "takes no"),
        (br#"{"op": "set", "at": [1, 2], "material": 1}"#, "three decimal numbers"),
        (br#"{"op": "set", "at": [1, 2, 3.5], "material": 1}"#, "[1,2,3.5], but must be whole"),
        (br#"{"op": "set", "at": [1, 2, 3], "material": 32767}"#, "from 0 to 32766"),
        (br#"{"op": "set", "at": [1, 2, 3], "material": 1, "material": 2}"#, "duplicate field"),
        (br#"{"op": "fill", "shape": {"sphere": {"radius": 1, "middle": [0, 0, 0]}}, "material": 1}"#, "`middle`"),
        (br##"{"op": "material", "id": 20, "color": "#12345"}"##, "#rrggbb"),
        (br#"{"op": "patch", "pack": "AAAA"}"#, "signature"),
        (br#"["set", [1, 2, 3], 1]"#, "JSON object"),
        (b"{\0}\0", "column 2"),
        (b"{\"op\": \"s\xE9t\"}", "not UTF-8 at byte 10"),
    ];
    for (line, cause) in cases {
        let text = [b"\n", line, b"\n{\"op\": \"set\", \"material\": 1}"].concat();
        let results: Vec<_> = commands(&text[..]).collect();
        let [Err(error @ Error::AtLine { line: 2, .. })] = &results[..] else {
            panic!("{results:?}")
        };
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn every_command_reads_back_exactly_from_its_text() {
    let point = Point::new([-(1 << 59), 3, -1], [0.1, 1e-30, 1.0 / 3.0]);
    let shapes = [
        Shape::cuboid(cube(-3, 9)),
        Shape::sphere(point, 0.1),
        Shape::capsule(point, [1, 2, 3], 7.0).with_rotation(point, DQuat::from_rotation_y(0.3)),
    ];
    let hints = [
        Hint::Diffuse { roughness: 0.1, specular: 0.2 },
        Hint::Metal { metalness: 0.3, roughness: 0.4 },
        Hint::Glass { alpha: 0.5, ior: 1.6, attenuation: 0.7 },
        Hint::Emissive { strength: 8.1 },
        Hint::Pulsing { strength: 2.5, period: 4.1 },
        Hint::Water { alpha: 0.9, attenuation: 1.1 },
    ];
    let materials = hints
        .map(|hint| color(7).with_hint(hint))
        .into_iter()
        .chain([Material::new(Color::from_linear([0.1, 0.2, 0.3]))]);
    let mut world = World::new();
    fill(&mut world, cube(0, 5), 1);
    let mut all = vec![
        Command::Set { at: point.voxel(), material: id(3) },
        Command::Patch(world.pack(Region::ALL).unwrap()),
    ];
    all.extend(shapes.map(|shape| Command::Fill { shape, material: id(0) }));
    all.extend(shapes.map(|shape| Command::FillSmooth { shape, material: id(1) }));
    all.extend(shapes.map(|shape| Command::Paint { shape, material: id(2) }));
    all.extend(materials.map(|material| Command::Material { id: id(99), material }));
    for command in all {
        assert_eq!(command.to_string().parse::<Command>().unwrap(), command);
    }
}
