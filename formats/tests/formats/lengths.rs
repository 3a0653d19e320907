//! What is no file, or is too long, is refused unread.

use std::fs::{self, File};

use budwood_formats::{Import, Problem, read_blockset, read_sites};

#[test]
fn a_file_one_byte_past_its_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let sparse = |name: &str, length: u64| {
        let path = folder.path().join(name);
        File::create(&path).unwrap().set_len(length).unwrap();
        path
    };
    let limit_of = |problem: &Problem| match *problem {
        Problem::TooMany { what: "bytes", limit, .. } => limit,
        _ => panic!("{problem}"),
    };
    for (kinds, limit) in [
        ("hgt r16", 512 << 20),
        ("binvox json png vox", 2 << 30),
        ("budpack glb gltf obj ply stl", 8 << 30),
    ] {
        for kind in kinds.split(' ') {
            let error = Import::new(sparse(&format!("a.{kind}"), limit + 1)).into_world();
            assert_eq!(limit_of(error.unwrap_err().problem()), limit, "{kind}");
        }
    }
    let list = sparse("list.json", (256 << 20) + 1);
    for error in [read_sites(&list).unwrap_err(), read_blockset(&list).unwrap_err()] {
        assert_eq!(limit_of(error.problem()), 256 << 20);
    }
}

#[cfg(unix)]
#[test]
fn an_endless_device_or_a_folder_is_refused_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    for kind in "binvox budpack glb hgt json npy npz obj ply png raw stl tif vox".split(' ') {
        let [device, inner] =
            ["device", "inner"].map(|it| folder.path().join(format!("{it}.{kind}")));
        std::os::unix::fs::symlink("/dev/zero", &device).unwrap();
        fs::create_dir(&inner).unwrap();
        for path in [device, inner] {
            let message = Import::new(path).into_world().unwrap_err().to_string();
            assert!(message.ends_with("not a regular file"), "{message}");
        }
    }
}
