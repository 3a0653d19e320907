//! OBJ files. The input is its own material library, under the name `a.mtl`.
#![no_main]

use budwood_fuzz::import;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    import(&["a.obj", "a.mtl"], data);
});
