//! Binary messages of commands. The input gets its checksum, and is also tried as lines to be encoded.
#![no_main]

use budwood_world::{commands, decode_commands, encode_commands};
use xxhash_rust::xxh3::xxh3_64;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let message = [data, &(xxh3_64(data) as u32).to_le_bytes()].concat();
    let lines = || commands(data).take(4).flatten().map(|(_, command)| command).collect();
    let commands = decode_commands(&message).unwrap_or_else(|_| lines());
    let message = encode_commands(&commands).expect("what was read can be written");
    assert_eq!(decode_commands(&message).expect("what was written can be read"), commands);
});
