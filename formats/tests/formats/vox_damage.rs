//! Scenes that are truncated, damaged, or built to exhaust their reader.

use budwood_world::World;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::import_into;
use crate::vox_builder::{Vox, words};

#[track_caller]
fn assert_refused(vox: Vox, words: &[&str]) {
    crate::assert_refused("bad.vox", &vox.bytes(), words);
}

fn dot() -> Vox {
    Vox::default().dot(1)
}

/// A file with every kind of chunk that is read.
fn sound_file() -> Vec<u8> {
    (Vox::default().model([2, 3, 4], &[[1, 2, 3, 1], [0, 0, 0, 2]]))
        .transform(0, 1, &[])
        .group(1, &[2])
        .full_transform([2, 3, 0], &[("_name", "cube")], &[&[("_r", "17"), ("_t", "1 -2 3")]])
        .shape(3, 0)
        .layer(0, &[("_hidden", "0")])
        .chunk(b"RGBA", &[vec![9; 8]])
        .material(1, &[("_type", "_glass"), ("_alpha", "0.5"), ("_ior", "0.3")])
        .bytes()
}

#[test]
fn every_truncation_is_named() {
    let file = sound_file();
    assert_eq!(crate::voxels(&crate::import("sound.vox", &file)).len(), 2);
    for length in 0..file.len() {
        crate::assert_refused("cut.vox", &file[..length], &["truncated", "offset"]);
    }
}

#[test]
fn no_changed_byte_causes_a_panic() {
    let file = sound_file();
    let mut random = SmallRng::seed_from_u64(1);
    for offset in 0..file.len() {
        for byte in [0, 1, 0xFF, random.random()] {
            let mut damaged = file.clone();
            damaged[offset] = byte;
            if let Err(error) = import_into(&mut World::new(), "bad.vox", &damaged, [0; 3]) {
                assert!(error.to_string().contains("offset"), "{error}");
            }
        }
    }
}

#[test]
fn another_kind_of_file_is_named() {
    crate::assert_refused("photo.vox", b"\x89PNG\r\n\x1a\n", &["not a MagicaVoxel file"]);
    crate::assert_refused("scene.fbx", &sound_file(), &["extension", ".vox", ".npy"]);
}

#[test]
fn compressed_voxels_are_not_taken_for_an_empty_scene() {
    let vox = Vox::default().chunk(b"SIZE", &[words(&[1, 1, 1])]).chunk(b"TDCZ", &[vec![0; 20]]);
    assert_refused(vox, &["TDCZ", "offset 44"]);
}

#[test]
fn models_are_checked() {
    let size = || Vox::default().chunk(b"SIZE", &[words(&[2, 2, 2])]);
    assert_refused(size(), &["no XYZI"]);
    assert_refused(Vox::default().chunk(b"XYZI", &[words(&[0])]), &["no SIZE"]);
    assert_refused(size().chunk(b"XYZI", &[words(&[-1, 7])]), &["4294967295", "holds 1"]);
    assert_refused(Vox::default().model([2, 2, 2], &[[0, 2, 0, 1]]), &["[0, 2, 0]", "[2, 2, 2]"]);
    assert_refused(Vox::default().dot(3).chunk(b"RGBA", &[vec![0; 8]]), &["RGBA", "colour 3"]);
}

#[test]
fn references_are_checked() {
    assert_refused(dot().shape(0, 5), &["model 5"]);
    assert_refused(dot().transform(0, 8, &[]), &["node 8"]);
    assert_refused(dot().group(0, &[1, -1]).shape(1, 0), &["node 4294967295"]);
    assert_refused(dot().shape(4, 0).shape(4, 0), &["id 4"]);
    assert_refused(dot().chunk(b"nGRP", &[words(&[0, 0, i32::MAX])]), &["nGRP", "cut short"]);
}

#[test]
fn settings_are_checked() {
    for rotation in ["0", "3", "5", "12", "132", "256", "-4", "four"] {
        assert_refused(dot().transform(0, 1, &[("_r", rotation)]).shape(1, 0), &["_r", rotation]);
    }
    for translation in ["1 2", "1 2 3 4", "1 2 3.5", "2147483648 0 0"] {
        let vox = dot().transform(0, 1, &[("_t", translation)]).shape(1, 0);
        assert_refused(vox, &["_t", translation]);
    }
    assert_refused(dot().material(1, &[("_type", "_emit"), ("_emit", "NaN")]), &["_emit", "NaN"]);
}

#[test]
fn cycles_and_endless_depth_are_refused() {
    assert_refused(dot().transform(0, 0, &[]), &["cycle"]);
    assert_refused(dot().group(0, &[1, 2]).shape(1, 0).transform(2, 0, &[]), &["cycle"]);
    let chain = (0..20_000).fold(dot(), |vox, id| vox.group(id, &[id + 1]));
    assert_refused(chain.shape(20_000, 0), &["deeper", "256"]);
}

#[test]
fn exponential_instancing_is_refused() {
    let doubling = |vox: Vox, times| {
        (0..times).fold(vox, |vox, id| vox.group(id, &[id + 1, id + 1])).shape(times, 0)
    };
    assert_refused(doubling(dot(), 60), &["nodes", "4194304"]);
    let crowded = Vox::default().model([1, 1, 1], &[[0, 0, 0, 1]; 1 << 16]);
    assert_refused(doubling(crowded, 15), &["2147483648 voxels", "1073741824"]);
}

#[test]
fn nested_chunks_are_passed_over_at_any_depth() {
    let depth = 100_000;
    let nest =
        (0..depth).rev().flat_map(|inner| [b"NEST".to_vec(), words(&[0, 12 * inner])].concat());
    let file: Vec<u8> = dot().bytes().into_iter().chain(nest).collect();
    assert_eq!(crate::voxels(&crate::import("deep.vox", &file)).len(), 1);
}
