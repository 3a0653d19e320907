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

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = match data {
        [0x89, ..] => "a.png",
        [b'I' | b'M', ..] if is_large_tiff(data) => return,
        [b'I' | b'M', ..] => "a.tif",
        _ => "N44W072.hgt",
    };
    import_with(&[(name, data)], |import| match data.len() % 4 {
        0 => import.scale(FLAT).encoding(Encoding::Terrarium),
        _ => import.scale(FLAT),
    });
});
