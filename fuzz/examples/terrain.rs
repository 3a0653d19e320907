//! ESRI's ASCII grids, and lidar in LAS and LAZ.
#![no_main]

use budwood_fuzz::{FLAT, import, import_with};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if data.starts_with(b"LASF") {
        import(&["a.las"], data);
    } else {
        import_with(&[("a.asc", data)], |import| import.scale(FLAT));
    }
});
