//! ESRI's ASCII grids, and lidar in LAS and LAZ.
#![no_main]

use budwood_fuzz::{FLAT, import, import_with};

libfuzzer_sys::fuzz_target!(init: allow_decoder_panics(), |data: &[u8]| {
    if data.starts_with(b"LASF") {
        import(&["a.las"], data);
    } else {
        import_with(&[("a.asc", data)], |import| import.scale(FLAT));
    }
});

/// The import turns the LAZ decoder's panics into errors, so a panic must not abort at once. One that is not caught
/// still ends the run.
fn allow_decoder_panics() {
    drop(std::panic::take_hook());
}
