//! Parts that touch, coincide or pass through each other.

use std::collections::BTreeMap;

use budwood_world::World;
use glam::{DVec3, I64Vec3};
use serde_json::{Value, json};

use crate::mesh_builder::{Solid, floats, png};
use crate::{crossings, import_with, materials};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

type Colors = BTreeMap<[i64; 3], [u8; 3]>;

fn paint(color: [u8; 3], alpha: f64, mode: &str) -> Value {
    let [red, green, blue] = color.map(|channel| channel / 255);
    let factor = json!([red, green, blue, alpha]);
    json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": factor, "metallicFactor": 0}})
}

fn opaque(color: [u8; 3]) -> Value {
    paint(color, 1.0, "OPAQUE")
}

/// Blue, with a hole where x and z are both between 2 and 6.
fn pierced() -> Value {
    let mut material = paint(BLUE, 1.0, "MASK");
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    material
}

/// A cube of side 8, at a place in a grid of such cubes.
fn block(place: [i64; 3]) -> Solid {
    let min = I64Vec3::from(place).as_dvec3() * 8.0;
    Solid::cuboid(min.into(), (min + 8.0).into())
}

/// The voxels of blocks.
fn filled(blocks: &[([i64; 3], [u8; 3])]) -> Colors {
    let voxels = |&(place, color): &([i64; 3], [u8; 3])| {
        let offsets = (0..512).map(|nth| I64Vec3::new(nth % 8, nth / 8 % 8, nth / 64));
        offsets.map(move |offset| ((I64Vec3::from(place) * 8 + offset).into(), color))
    };
    blocks.iter().flat_map(voxels).collect()
}

fn world(parts: &[(Solid, Value)]) -> World {
    let mut gltf = block([0; 3]).gltf();
    let alpha = |nth: usize| if [5, 6, 9, 10].contains(&nth) { 0 } else { 255 };
    let pixels = Vec::from_iter((0..16).flat_map(|nth| [255, 255, 255, alpha(nth)]));
    let image = gltf.view(png(4, 4, png::ColorType::Rgba, &pixels));
    let primitives = Value::from_iter(parts.iter().enumerate().map(|(nth, (solid, _))| {
        let corners = Vec::from_iter(solid.triangles().concat().iter().map(|&it| solid.points[it]));
        let uvs = floats(corners.iter().map(|at| DVec3::new(at.x, at.z, 0.0) / 8.0));
        let uvs = gltf.accessor(uvs, 5126, "VEC3", corners.len());
        let positions = gltf.accessor(floats(corners.clone()), 5126, "VEC3", corners.len());
        json!({"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "material": nth})
    }));
    let gltf = gltf
        .set("meshes/0/primitives", primitives)
        .set("materials", parts.iter().map(|(_, material)| material.clone()).collect())
        .set("textures", json!([{"source": 0}]))
        .set("images", json!([{"bufferView": image}]));
    import_with("a.glb", gltf.glb(), |import| import.voxel_size(1.0))
}

/// The colour of each voxel, which must not depend on the order of the parts.
#[track_caller]
fn colors(parts: &[(Solid, Value)]) -> Colors {
    let reversed = Vec::from_iter(parts.iter().rev().cloned());
    let [first, second] = [parts, &reversed].map(|parts| {
        let found = materials(&world(parts)).into_iter();
        Colors::from_iter(found.map(|(at, material)| (at, material.color().to_srgb())))
    });
    assert!(first == second, "the order matters");
    first
}

/// The same faces, cut along their other diagonals.
fn recut(mut solid: Solid) -> Solid {
    solid.faces.iter_mut().for_each(|face| face.rotate_left(1));
    solid
}

#[test]
fn parts_that_touch_keep_their_own_fills() {
    let expected = filled(&[([0; 3], RED), ([1, 0, 0], BLUE)]);
    let second = block([1, 0, 0]);
    for material in [opaque(BLUE), paint(BLUE, 0.3, "BLEND")] {
        for second in [second.clone(), recut(second.clone()), second.clone().inside_out()] {
            assert!(
                colors(&[(block([0; 3]), opaque(RED)), (second, material.clone())]) == expected
            );
        }
    }

    let row = [0, 1, 2, 3].map(|x| ([x, 0, 0], [RED, GREEN, BLUE][x as usize % 3]));
    assert!(colors(&row.map(|(place, color)| (block(place), opaque(color)))) == filled(&row));
}

#[test]
fn a_part_that_lacks_the_wall_that_it_shares_is_still_solid() {
    let mut second = block([1, 0, 0]);
    second.faces.remove(0);
    let found = world(&[(block([0; 3]), opaque(RED)), (second, opaque(BLUE))]);
    assert_eq!(materials(&found).len(), 1024);
}

#[test]
fn a_solid_with_a_material_for_each_side_shows_the_outer_one() {
    let parts = [(block([0; 3]), opaque(RED)), (block([0; 3]).inside_out(), opaque(BLUE))];
    let found = materials(&world(&parts));
    assert_eq!(found.len(), 512);
    assert_eq!(found[&[0, 3, 3]].color().to_srgb(), RED);
}

#[test]
fn a_mask_opens_only_its_own_part() {
    let found = colors(&[(block([0; 3]), opaque(RED)), (block([0, 1, 0]), pierced())]);
    let below = found.iter().filter(|(at, _)| at[1] < 8).map(|(&at, &color)| (at, color));
    assert!(Colors::from_iter(below) == filled(&[([0; 3], RED)]));
    assert!(found.contains_key(&[0, 12, 4]) && !found.contains_key(&[4, 12, 4]));
}

#[test]
fn a_transparent_copy_of_a_part_or_of_a_face_changes_nothing() {
    let cube = block([0; 3]);
    let face = Solid { faces: cube.faces[..1].into(), ..cube.clone() };
    let clear = paint(BLUE, 0.0, "MASK");
    for copy in [cube.clone(), recut(cube.clone()), face.clone(), recut(face)] {
        let parts = [(copy, clear.clone()), (cube.clone(), opaque(RED))];
        assert!(colors(&parts) == filled(&[([0; 3], RED)]));
        assert_eq!(crossings(&world(&parts)), [], "faces on the grid are those of blocks");
    }
    let hollow = cube.clone().with(Solid::cuboid([2.0; 3], [6.0; 3]).inside_out());
    assert_eq!(colors(&[(cube, clear), (hollow, opaque(RED))]).len(), 512 - 64);
}

/// A rectangle across z.
fn panel(min: [f64; 2], max: [f64; 2], z: f64) -> Solid {
    let corners = Solid::cuboid([min[0], min[1], z], [max[0], max[1], z]);
    Solid { faces: vec![vec![0, 1, 3, 2]], ..corners }
}

#[test]
fn a_sheet_shows_between_the_solids_that_it_passes_through_or_lies_on() {
    let post = |x: f64| Solid::cuboid([x, 0.0, 0.0], [x + 4.0, 20.0, 4.0]);
    let posts = [0.0, 9.0, 18.0, 27.0].map(post).into_iter().fold(Solid::default(), Solid::with);
    for z in [2.5, 0.0] {
        let found =
            colors(&[(posts.clone().with(panel([1.0, 1.0], [29.9, 18.9], z)), opaque(RED))]);
        let mut spanned = (1..30).flat_map(|x| (1..19).map(move |y| [x, y, z as i64]));
        assert!(spanned.all(|at| found.contains_key(&at)), "{z}");
        assert_eq!(found.len(), 4 * 4 * 20 * 4 + 15 * 18, "{z}");
    }
}

#[test]
fn a_sheet_shows_in_glass_in_a_cavity_and_in_a_cage_but_adds_nothing_to_a_face() {
    let card = (panel([3.0, 3.0], [4.9, 4.9], 4.5), opaque(GREEN));
    let hollow = block([0; 3]).with(Solid::cuboid([2.0; 3], [6.0; 3]).inside_out());
    let other = (block([2, 0, 0]), opaque(RED));
    let glass = (block([0; 3]), paint(BLUE, 0.3, "BLEND"));
    for around in [glass.clone(), (hollow, opaque(RED)), (block([0; 3]), pierced())] {
        let found = colors(&[around, card.clone(), other.clone()]);
        assert_eq!(found.values().filter(|&&color| color == GREEN).count(), 4);
    }

    let label = (panel([1.0, 1.0], [7.0, 7.0], 8.0), opaque(GREEN));
    for body in [glass, (block([0; 3]), opaque(RED))] {
        assert_eq!(materials(&world(&[body, label.clone()])).len(), 512);
    }
}
