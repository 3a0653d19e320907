//! Pictures, and how any output replaces a file.

use std::fs;
use std::io::Cursor;

use budwood_formats::{save_picture, save_picture_and_depth};
use budwood_world::render::Picture;
use glam::UVec2;

const DEPTHS: [f32; 6] = [0.0, 1.5, f32::INFINITY, 3.0, 4.0, 1e18];

fn picture() -> Picture {
    Picture::new(UVec2::new(3, 2), (0..24).collect(), DEPTHS.into())
}

#[test]
fn colours_and_depths_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let [png, npy] = ["a.png", "a.npy"].map(|name| folder.path().join(name));
    save_picture_and_depth(&picture(), &png, &npy).unwrap();

    let mut reader = png::Decoder::new(Cursor::new(fs::read(png).unwrap())).read_info().unwrap();
    let mut rgba = [0; 24];
    let frame = reader.next_frame(&mut rgba).unwrap();
    assert_eq!((frame.width, frame.height, frame.color_type), (3, 2, png::ColorType::Rgba));
    assert_eq!(rgba, picture().rgba());

    let depths = npyz::NpyFile::new(fs::File::open(npy).unwrap()).unwrap();
    assert_eq!(depths.shape(), [2, 3]);
    assert_eq!(depths.into_vec::<f32>().unwrap(), DEPTHS);
}

#[test]
fn if_either_file_fails_neither_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [png, taken] = ["a.png", "folder.npy"].map(|name| folder.path().join(name));
    fs::write(&png, "kept").unwrap();
    fs::create_dir(&taken).unwrap();
    for npy in [folder.path().join("missing/a.npy"), taken] {
        assert_eq!(save_picture_and_depth(&picture(), &png, &npy).unwrap_err().path(), npy);
        assert_eq!(fs::read(&png).unwrap(), b"kept");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_permissions_and_links_to_it() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["a.png", "link.png"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();

    save_picture(&picture(), &link).unwrap();
    assert!(link.is_symlink());
    assert!(fs::read(&file).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}
