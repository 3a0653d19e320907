//! World files. Checksums are made valid first, or the fuzzer would never get past them.
#![no_main]

use budwood_world::World;
use xxhash_rust::xxh3::xxh3_64_with_seed;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut bytes = data.to_vec();
    for (number, block) in (0u64..).zip(bytes.chunks_exact_mut(4096)) {
        let (payload, checksum) = block.split_at_mut(4088);
        checksum
            .copy_from_slice(&xxh3_64_with_seed(payload, number.saturating_sub(2)).to_le_bytes());
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("fuzzed.bud");
    std::fs::write(&path, bytes).expect("room for the file");
    if let Ok(mut world) = World::open(&path) {
        let is_sound = world.check().is_ok();
        budwood_fuzz::exercise(&mut world);
        let compacted = world.compact().and_then(|()| world.check());
        assert!(compacted.is_ok() || !is_sound, "a sound world did not stay so: {compacted:?}");
    }
});
