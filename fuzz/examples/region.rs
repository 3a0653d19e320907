//! Minecraft's regions, and the chunks in them.
#![no_main]

use budwood_fuzz::import_with;

const HEADER_BYTES: usize = 8192;

// The input is the first eight bytes of the header, and what follows the header. Its second chunk may lie anywhere.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((entries, sectors)) = data.split_first_chunk::<8>() else { return };
    let mut bytes = Vec::from(entries);
    bytes.resize(HEADER_BYTES, 0);
    // A length that is too long would hide all else, so the first chunk's is put right.
    bytes.extend((sectors.len() as u32).to_be_bytes());
    bytes.extend(sectors);
    let name = if entries[3] % 2 == 0 { "copy.mca" } else { "r.-1.-1.mca" };
    let files = [(name, &bytes[..]), ("c.-32.-32.mcc", sectors.get(1..).unwrap_or_default())];
    import_with(&files, |import| import.at([0, 3, 0]).skip_damaged(entries[3] > 127));
});
