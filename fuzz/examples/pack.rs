//! Packs. The input is tried both as a pack's bytes and as what its frame decompresses to.
#![no_main]

use std::io::{Read, Write};

use budwood_world::{Pack, World};
use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use xxhash_rust::xxh3::xxh3_64;

const SIGNATURE: &[u8] = b"\x89BUDPACK";
/// The length of the signature and the version.
const START: usize = 12;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let packs = match data.starts_with(SIGNATURE) {
        true => vec![data.to_vec()],
        false => vec![compressed(1, data), compressed(2, data)],
    };
    for mut bytes in packs {
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        if let Ok(mut world) = Pack::from_bytes(bytes).and_then(|pack| World::from_pack(&pack)) {
            budwood_fuzz::exercise(&mut world);
        }
    }
});

// Mutating compressed bytes seldom reaches the tree, so a pack is now and then swapped for its content.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut content = Vec::new();
    if let Some(frame) =
        data[..size].get(START..).filter(|_| data.starts_with(SIGNATURE) && seed.is_multiple_of(4))
    {
        let _ = FrameDecoder::new(frame).take(max_size as u64).read_to_end(&mut content);
    }
    data[..content.len()].copy_from_slice(&content);
    libfuzzer_sys::fuzzer_mutate(
        data,
        if content.is_empty() { size } else { content.len() },
        max_size,
    )
});

fn compressed(version: u32, content: &[u8]) -> Vec<u8> {
    let mut frame = FrameEncoder::new([SIGNATURE, &version.to_le_bytes()].concat());
    frame.write_all(content).expect("a vector takes any bytes");
    frame.finish().expect("a vector takes any bytes")
}
