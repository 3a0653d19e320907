//! The files beside a GeoTIFF: GDAL's XML, well-known text and world files.
#![no_main]

use budwood_fuzz::{FLAT, import_with};

const RASTER: &[u8] = include_bytes!("../plain.tif");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = match data {
        [b'<', ..] => "a.tif.aux.xml",
        [b'A'..=b'Z', ..] => "a.prj",
        _ => "a.tfw",
    };
    let files = [("a.tif", RASTER), ("a.wld", b"2 0 0 -2 10 50"), (name, data)];
    import_with(&files, |import| import.scale(FLAT));
});
