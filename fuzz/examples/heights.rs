//! Heightmaps: PNG, GeoTIFF and SRTM tiles.
#![no_main]

use budwood_fuzz::import;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let name = match data {
        [0x89, ..] => "a.png",
        [b'I' | b'M', ..] => "a.tif",
        _ => "N44W072.hgt",
    };
    import(&[name], data);
});
