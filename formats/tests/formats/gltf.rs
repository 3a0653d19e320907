//! glTF's skins, morphs, extensions and materials.

use std::collections::BTreeMap;

use budwood_formats::{Problem, read_mesh};
use budwood_octree::Axis;
use budwood_world::{Hint, Material, World};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::mesh_builder::{Gltf, Solid, floats, png};
use crate::warnings::with_warnings;
use crate::{
    assert_refused, crossings, digest, export, import_with, materials, try_import, voxels,
};

const FLOAT: u32 = 5126;
const BYTE: u32 = 5121;

fn cube() -> Solid {
    Solid::cuboid([0.0; 3], [1.0; 3])
}

fn singles(numbers: impl IntoIterator<Item = f64>) -> Vec<u8> {
    numbers.into_iter().flat_map(|number| (number as f32).to_le_bytes()).collect()
}

/// Checks that a document's triangles are those of `expected`, corner for corner.
#[track_caller]
fn assert_triangles(gltf: &Gltf, expected: &Solid) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.glb"), gltf.glb()).unwrap();
    let found = Vec::from_iter(read_mesh(folder.path().join("a.glb")).unwrap().corners().flatten());
    let expected =
        Vec::from_iter(expected.triangles().into_iter().flatten().map(|it| expected.points[it]));
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.into_iter().zip(expected) {
        assert!(found.distance(expected) < 1e-4, "{found} is not {expected}");
    }
}

/// A node with a random place, and that place.
fn placed(random: &mut SmallRng) -> (Value, DAffine3) {
    let mut vector = |low, high| DVec3::from([(); 3].map(|()| random.random_range(low..high)));
    let translation = vector(-3.0, 3.0);
    let scale = vector(0.5, 2.0);
    let rotation = DQuat::from_scaled_axis(vector(-0.4, 0.4));
    let node = json!({"translation": translation.to_array(), "rotation": rotation.to_array(), "scale": scale.to_array()});
    (node, DAffine3::from_scale_rotation_translation(scale, rotation, translation))
}

#[test]
fn a_mesh_is_morphed_and_then_skinned_and_its_own_node_does_not_move_it() {
    let mut random = SmallRng::seed_from_u64(4);
    for _ in 0..10 {
        // The second joint is a child of the first, which is hidden.
        let [(own, _), (hip, hip_place), (knee, knee_place), (_, first), (_, second)] =
            [(); 5].map(|()| placed(&mut random));
        let joints = [hip_place * first, hip_place * knee_place * second];
        let shares: [u8; 8] = random.random();
        let mut gltf = cube().gltf();
        let inverses = [first, second].map(|it| DMat4::from(it).to_cols_array());
        let inverses = gltf.accessor(singles(inverses.concat()), FLOAT, "MAT4", 2);
        let numbers =
            [[0, 9, 9, 9], [9, 9, 1, 9]].map(|it| gltf.accessor(it.repeat(8), BYTE, "VEC4", 8));
        let weights = [shares.map(|it| [it, 0, 0, 0]), shares.map(|it| [0, 0, 255 - it, 0])]
            .map(|it| gltf.accessor(it.concat(), BYTE, "VEC4", 8));
        let swell = gltf.accessor(floats(cube().points), FLOAT, "VEC3", 8);
        let attributes = json!({
            "POSITION": 0, "JOINTS_0": numbers[0], "JOINTS_1": numbers[1], "WEIGHTS_0": weights[0], "WEIGHTS_1": weights[1],
        });
        let gltf = weights
            .iter()
            .fold(gltf, |gltf, it| gltf.set(&format!("accessors/{it}/normalized"), true.into()));
        let gltf = gltf
            .set("nodes", json!([own, hip, knee]))
            .set("nodes/0/mesh", 0.into())
            .set("nodes/0/skin", 0.into())
            .set("nodes/1/children", json!([2]))
            .set("nodes/1/extensions/KHR_node_visibility/visible", false.into())
            .set("scenes/0/nodes", json!([0, 1]))
            .set("skins", json!([{"joints": [1, 2], "inverseBindMatrices": inverses}]))
            .set("meshes/0/primitives/0/attributes", attributes)
            .set("meshes/0/primitives/0/targets", json!([{"NORMAL": 0}, {"POSITION": swell}]))
            .set("meshes/0/weights", json!([1, 0.5]));

        let posed = |size: f64| {
            let mut solid = cube();
            for (point, share) in solid.points.iter_mut().zip(shares) {
                let [by_hip, by_knee] = joints.map(|joint| joint.transform_point3(*point * size));
                *point = by_knee.lerp(by_hip, f64::from(share) / 255.0);
            }
            solid
        };
        assert_triangles(&gltf, &posed(1.5));
        assert_triangles(&gltf.set("nodes/0/weights", json!([0, 2])), &posed(3.0));
    }
}

#[test]
fn instances_are_placed_within_their_node_and_hidden_nodes_hide_their_children() {
    let mut random = SmallRng::seed_from_u64(5);
    let (node, place) = placed(&mut random);
    let instances = [(); 3].map(|()| placed(&mut random));
    let mut gltf = cube().gltf();
    let [translation, rotation, scale] =
        [("translation", "VEC3"), ("rotation", "VEC4"), ("scale", "VEC3")].map(|(key, kind)| {
            let numbers = instances.iter().flat_map(|(node, _)| node[key].as_array().unwrap());
            gltf.accessor(singles(numbers.filter_map(Value::as_f64)), FLOAT, kind, 3)
        });
    let hidden = json!({"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}});
    let child = json!({"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": true}}});
    let attributes = json!({"TRANSLATION": translation, "ROTATION": rotation, "SCALE": scale});
    let gltf = gltf
        .set("nodes", json!([node, hidden, child]))
        .set("nodes/0/mesh", 0.into())
        .set("nodes/0/children", json!([1]))
        .set("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes", attributes)
        .set("extensionsRequired", json!(["EXT_mesh_gpu_instancing", "KHR_node_visibility"]));
    let copies = instances
        .iter()
        .map(|(_, own)| cube().mapped(|point| (place * *own).transform_point3(point)));
    assert_triangles(&gltf, &copies.fold(Solid::default(), Solid::with));

    let endless = gltf.set(&format!("accessors/{rotation}/count"), json!(1 << 30));
    assert_refused("a.glb", &endless.glb(), &["triangles that the scene claims"]);
}

#[test]
fn a_scale_of_zero_hides_a_node_its_children_and_what_a_joint_carries() {
    let with_scale = |scale: [f64; 3]| {
        let parent =
            json!({"mesh": 0, "scale": scale, "translation": [100, 0, 0], "children": [2]});
        let child = json!({"mesh": 0, "rotation": [0.1, 0.2, 0.3, 0.9]});
        let nodes = json!([{"mesh": 0}, parent, child]);
        cube().gltf().set("nodes", nodes).set("scenes/0/nodes", json!([0, 1]))
    };
    assert_triangles(&with_scale([0.0; 3]), &cube());
    assert_triangles(&with_scale([0.0, 2.0, 0.0]), &cube());

    let flat = cube().mapped(|point| point.with_y(0.0) + DVec3::X * 100.0);
    let flattened = with_scale([1.0, 0.0, 1.0]).set("nodes/1/children", json!([]));
    assert_triangles(&flattened, &cube().with(flat));

    let mut skinned = with_scale([0.0; 3]);
    let numbers = skinned.accessor(vec![0; 32], BYTE, "VEC4", 8);
    let weights = skinned.accessor(singles([1.0, 0.0, 0.0, 0.0].repeat(8)), FLOAT, "VEC4", 8);
    let skinned = skinned
        .set("meshes/0/primitives/0/attributes/JOINTS_0", numbers.into())
        .set("meshes/0/primitives/0/attributes/WEIGHTS_0", weights.into())
        .set("skins", json!([{"joints": [1]}]))
        .set("nodes/2/skin", 0.into());
    assert_triangles(&skinned, &cube());
}

#[test]
fn a_node_at_survey_coordinates_keeps_its_digits() {
    let far = DVec3::new(500_000.123, 300.0, 5_400_000.456);
    let gltf = cube().gltf().set("nodes/0/translation", json!(far.to_array()));
    assert_triangles(&gltf, &cube().mapped(|point| point + far));
}

#[test]
fn all_that_is_valid_is_accepted_and_what_is_not_supported_is_named() {
    let pointer = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/scale"}}});
    for (path, value) in [
        (
            "animations",
            json!([{"channels": [{"sampler": 0, "target": pointer}], "samplers": [{"input": 0, "output": 0}]}]),
        ),
        ("scenes", json!([{"name": "empty"}, {"nodes": [0]}])),
        ("accessors/0/count", json!(8.0)),
        ("accessors/0/componentType", json!(5126.0)),
        ("meshes/0/primitives/0/mode", json!(4.0)),
        ("meshes/0/primitives/0/attributes/_BATCHID", json!(0)),
        ("cameras", json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}])),
        (
            "extensionsRequired",
            json!(["KHR_lights_punctual", "KHR_materials_sheen", "KHR_texture_basisu"]),
        ),
        ("extensionsUsed", json!(["ACME_bend"])),
        ("asset/version", json!("2.1")),
    ] {
        assert_triangles(&cube().gltf().set(path, value), &cube());
    }
    let twice =
        String::from_utf8(cube().gltf().embedded()).unwrap().replacen('{', "{\"nodes\":[],", 1);
    assert_eq!(voxels(&import_with("a.gltf", twice, |import| import.resolution(2))).len(), 8);

    let mut old_container = cube().gltf().glb();
    old_container[4] = 1;
    for (bytes, name) in [
        (
            cube().gltf().set("extensionsRequired", json!(["KHR_gaussian_splatting"])).glb(),
            "KHR_gaussian_splatting",
        ),
        (
            cube().gltf().set("extensionsRequired", json!(["ACME_materials_displacement"])).glb(),
            "ACME_materials_displacement",
        ),
        (json!({"asset": {"version": "1.0"}, "nodes": {"a": {}}}).to_string().into(), "1.0"),
        (old_container, "glTF 1"),
    ] {
        let error =
            try_import(&mut World::new(), &[("a.glb", &bytes)], |import| import).unwrap_err();
        assert!(
            matches!(error.problem(), Problem::Unsupported(text) if text.contains(name)),
            "{error}"
        );
    }
    assert_refused("a.glb", &cube().gltf().set("accessors/0/count", json!(7.5)).glb(), &["7.5"]);
}

#[test]
fn draco_and_meshopt_give_the_model_that_their_own_encoders_took() {
    let files: [&[u8]; 4] = [
        include_bytes!("../files/draco-edgebreaker.glb"),
        include_bytes!("../files/draco-sequential.glb"),
        include_bytes!("../files/meshopt.glb"),
        include_bytes!("../files/meshopt-khr.glb"),
    ];
    let cells = (0..256).map(|nth| [nth % 8, nth / 8 % 8, nth / 64]);
    let expected = BTreeMap::from_iter(cells.filter_map(|at| match at {
        [0..=3, _, _] => Some((at, [255, 0, 0])),
        [5..=7, 0..=1, _] => Some((at, [0, 0, 255])),
        _ => None,
    }));
    for bytes in files {
        let found = materials(&import_with("a.glb", bytes, |import| import.resolution(8)));
        assert!(found.keys().eq(expected.keys()));
        for (material, wanted) in found.values().zip(expected.values()) {
            // The filter for colours is lossy, which sRGB magnifies near black.
            let color = material.color().to_srgb();
            assert!(color.iter().zip(wanted).all(|(a, b)| a.abs_diff(*b) < 25), "{color:?}");
        }
        for offset in bytes.len() - 100..bytes.len() {
            let mut damaged = bytes.to_vec();
            damaged[offset] ^= 0x55;
            _ = try_import(&mut World::new(), &[("a.glb", &damaged)], |import| {
                import.resolution(2)
            });
        }
    }
}

/// A solid with a material, over whose x and y each of `images` lies upright as a texture.
fn with_material(solid: &Solid, material: Value, images: &[Vec<u8>]) -> Gltf {
    let mut gltf = solid.gltf();
    let uvs = singles(solid.points.iter().flat_map(|at| [at.x, 1.0 - at.y]));
    let uvs = gltf.accessor(uvs, FLOAT, "VEC2", solid.points.len());
    let images =
        Vec::from_iter(images.iter().map(|image| json!({"bufferView": gltf.view(image.clone())})));
    gltf.set("textures", (0..images.len()).map(|nth| json!({"source": nth})).collect())
        .set("images", images.into())
        .set("materials", json!([material]))
        .set("meshes/0/primitives/0/material", 0.into())
        .set("meshes/0/primitives/0/attributes/TEXCOORD_0", uvs.into())
}

fn looks(gltf: &Gltf, resolution: u32) -> BTreeMap<[i64; 3], Material> {
    materials(&import_with("a.glb", gltf.glb(), |import| import.resolution(resolution)))
}

fn card() -> Solid {
    Solid { faces: vec![vec![0, 1, 3, 2]], ..cube() }
}

#[test]
fn materials_become_their_hints_and_come_back_from_an_export() {
    let grey = |more: Value| {
        let mut material = json!({"pbrMetallicRoughness": {"baseColorFactor": [0.25, 0.25, 0.25, 0.5], "metallicFactor": 0}});
        material.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        material
    };
    let clear = json!({"KHR_materials_transmission": {"transmissionFactor": 0.75}, "KHR_materials_ior": {"ior": 1.33}});
    let bright = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 5}});
    for (material, hint, color) in [
        (grey(json!({})), None, [137; 3]),
        (grey(json!({"alphaMode": "MASK"})), None, [137; 3]),
        (
            grey(json!({"alphaMode": "BLEND"})),
            Some(Hint::Glass { alpha: 0.5, ior: 1.0, attenuation: 0.0 }),
            [137; 3],
        ),
        (
            grey(json!({"extensions": clear})),
            Some(Hint::Glass { alpha: 0.25, ior: 1.33, attenuation: 0.0 }),
            [137; 3],
        ),
        (
            json!({"pbrMetallicRoughness": {"roughnessFactor": 0.3}}),
            Some(Hint::Metal { metalness: 1.0, roughness: 0.3 }),
            [255; 3],
        ),
        (json!({"extensions": {"KHR_materials_unlit": {}}}), None, [255; 3]),
        (
            json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [1, 0.25, 0], "extensions": bright}),
            Some(Hint::Emissive { strength: 5.0 }),
            [255, 137, 0],
        ),
    ] {
        let found = looks(&with_material(&cube(), material, &[]), 4);
        assert_eq!(found.len(), 64);
        assert!(
            found.values().all(|it| (it.hint(), it.color().to_srgb()) == (hint, color)),
            "{:?}",
            found[&[0; 3]]
        );
    }

    let glow = grey(json!({"emissiveFactor": [0.125, 0.125, 0.125]}));
    let mut world =
        import_with("a.glb", with_material(&cube(), glow, &[]).glb(), |it| it.resolution(4));
    let again =
        import_with("a.glb", export(&mut world, "a.glb", None).unwrap(), |it| it.resolution(4));
    assert_eq!(materials(&again), materials(&world));
}

#[test]
fn textures_say_where_a_material_is_metal_glass_or_a_lamp() {
    let row = |pixels: [[u8; 4]; 4]| png(4, 1, png::ColorType::Rgba, pixels.as_flattened());
    let [black, white] = [[0, 0, 0, 255], [255; 4]];
    let images = [
        row([white, white, white, [255, 255, 255, 128]]),
        row([black, [0, 64, 255, 255], black, black]),
        row([black, black, white, black]),
    ];
    let material = json!({
        "alphaMode": "BLEND", "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 2},
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}},
    });
    let gltf = with_material(&card(), material, &images);
    let found = looks(&gltf, 4);
    let hints = [
        None,
        Some(Hint::Metal { metalness: 1.0, roughness: 0.25 }),
        Some(Hint::Emissive { strength: 1.0 }),
        Some(Hint::Glass { alpha: 0.5, ior: 1.0, attenuation: 0.0 }),
    ];
    assert_eq!([0, 1, 2, 3].map(|x| found[&[x, 1, 0]].hint()), hints);

    let (found, warnings) =
        with_warnings(|| looks(&gltf.set("images", json!([{"uri": "a.ktx2"}])), 4));
    assert!(found.values().all(|it| it.hint().is_none()) && warnings[0].contains("a.ktx2"));
}

#[test]
fn each_voxel_of_a_card_has_its_own_texel_and_a_mask_cuts_it_out() {
    let mut random = SmallRng::seed_from_u64(6);
    let pixels: [[u8; 4]; 144] = std::array::from_fn(|_| random.random());
    let mut webp = Vec::new();
    image_webp::WebPEncoder::new(&mut webp)
        .encode(pixels.as_flattened(), 12, 12, image_webp::ColorType::Rgba8)
        .unwrap();
    let material = json!({"alphaMode": "MASK", "alphaCutoff": 0.3, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let shown = (0..).zip(pixels).filter(|(_, pixel)| f64::from(pixel[3]) / 255.0 >= 0.3);
    let expected = BTreeMap::from_iter(
        shown.map(|(nth, [r, g, b, _])| ([nth % 12, 11 - nth / 12, 0], [r, g, b])),
    );

    let image = png(12, 12, png::ColorType::Rgba, pixels.as_flattened());
    let in_webp = with_material(&card(), material.clone(), &[webp])
        .set("textures", json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]));
    let two_sided = with_material(
        &card().with(card().inside_out()),
        material.clone(),
        std::slice::from_ref(&image),
    );
    for gltf in [in_webp, two_sided] {
        let found = looks(&gltf, 12).into_iter().map(|(at, it)| (at, it.color().to_srgb()));
        assert_eq!(BTreeMap::from_iter(found), expected);
    }

    // A cage can be seen into, so it has no inside.
    let cage = looks(&with_material(&cube(), material, &[image]), 12);
    let is_inner = |at: &i64| (1..11).contains(at);
    assert!(cage.len() > 300 && !cage.keys().any(|at| at.iter().all(is_inner)));
}

#[test]
fn what_lies_in_glass_keeps_its_shape_and_its_colour() {
    let gem = Solid::octahedron().mapped(|point| point * 0.31 + 0.5);
    let mut gltf = with_material(
        &cube(),
        json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.2]}}),
        &[],
    );
    let corners = Vec::from_iter(gem.triangles().into_iter().flatten().map(|it| gem.points[it]));
    let positions = gltf.accessor(floats(corners), FLOAT, "VEC3", 24);
    let globe = gltf.document["meshes"][0]["primitives"][0].clone();
    let gltf =
        gltf.set("meshes/0/primitives", json!([globe, {"attributes": {"POSITION": positions}}]));

    let world = import_with("a.glb", gltf.glb(), |import| import.resolution(20));
    let found = materials(&world);
    assert_eq!(found.len(), 8000);
    for (at, material) in found {
        let is_gem = at.iter().map(|&it| (it as f64 - 9.5).abs()).sum::<f64>() < 6.2;
        assert_eq!(material.is_ground(), is_gem, "{at:?}");
    }
    assert!(crossings(&world).iter().any(|(edge, _)| edge.axis == Axis::X));
    assert_eq!(
        digest(&world),
        digest(&import_with("a.gltf", gltf.embedded(), |it| it.resolution(20)))
    );
}
