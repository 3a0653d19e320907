//! Heightmaps: PNG, GeoTIFF and SRTM tiles.
#![no_main]

use budwood_formats::Encoding;
use budwood_fuzz::{FLAT, import_with};
use tiff_reader::TiffFile;

/// A sparse TIFF of a few bytes may be as large as the limits allow, which is valid, and slow.
fn is_large_tiff(data: &[u8]) -> bool {
    TiffFile::from_bytes(data.to_vec()).is_ok_and(|file| {
        let pixels = |ifd: &tiff_reader::Ifd| u64::from(ifd.width()) * u64::from(ifd.height());
        file.ifds().iter().any(|ifd| (1 << 20..=1 << 28).contains(&pixels(ifd)))
    })
}

/// Whether resampling is quick. Cells that are kilometres wide would become millions, which is valid.
fn has_small_cells(data: &[u8]) -> bool {
    const PIXEL_SCALE: u16 = 33550;
    // A coordinate system could give the cells any unit.
    const KEY_DIRECTORY: u16 = 34735;
    let is_small = |ifd: &tiff_reader::Ifd| {
        let scale = ifd.tag(PIXEL_SCALE).and_then(|tag| tag.value.as_f64_vec());
        ifd.tag(KEY_DIRECTORY).is_none()
            && matches!(scale.as_deref(), Some([x, y, ..]) if [x, y].iter().all(|side| (0.01..200.0).contains(*side)))
    };
    TiffFile::from_bytes(data.to_vec()).is_ok_and(|file| file.ifds().iter().all(is_small))
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = match data {
        [0x89, ..] => "a.png",
        [b'I' | b'M', ..] if is_large_tiff(data) => return,
        [b'I' | b'M', ..] => "a.tif",
        _ => "N44W072.hgt",
    };
    import_with(&[(name, data)], |import| match data.len() % 4 {
        0 => import.scale(FLAT).encoding(Encoding::Terrarium),
        // A voxel size has even an upright grid resampled.
        1 if has_small_cells(data) => import.scale(FLAT).voxel_size(70.0),
        _ => import.scale(FLAT),
    });
});
