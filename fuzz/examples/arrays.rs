//! NumPy arrays and archives.
#![no_main]

use budwood_fuzz::import;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    import(&[if data.starts_with(b"PK") { "a.npz" } else { "a.npy" }], data);
});
