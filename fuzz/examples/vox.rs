//! MagicaVoxel scenes.
#![no_main]

use budwood_fuzz::import_with;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // Half of all inputs are read at the first frame, which every scene has.
    let frame = data.last().map_or(0, |byte| byte.saturating_sub(128) / 16);
    import_with(&[("a.vox", data)], |import| import.frame(frame.into()));
});
