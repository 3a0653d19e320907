//! PLY files, as text and in binary.
#![no_main]

use budwood_fuzz::import;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    import(&["a.ply"], data);
});
