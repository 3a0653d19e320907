//! OpenVDB's files. The first byte chooses a grid, by the names in the seeds.
#![no_main]

use std::cell::Cell;
use std::time::{Duration, Instant};

use budwood_fuzz::import_with;
use budwood_octree::backend::interruptible;

const GRIDS: [&str; 3] = ["a", "b", "c"];
/// A wide tile under an oblique transform is valid, and takes minutes. So an import is interrupted after this long, and
/// only one that does not stop counts as a hang.
const PATIENCE: Duration = Duration::from_millis(200);

thread_local! {
    static START: Cell<Instant> = Cell::new(Instant::now());
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, data)) = data.split_first() else { return };
    let grid = GRIDS.get(usize::from(choice % 4));
    let import = || {
        import_with(&[("a.vdb", &expand(data))], |import| {
            // The grid's origin lies far enough from the end of the range for any index.
            let import = import.at([i64::from(choice / 128), 0, 0]);
            grid.into_iter().copied().fold(import, |it, name| it.grid(name))
        });
    };
    START.set(Instant::now());
    interruptible(|| START.get().elapsed() > PATIENCE, import);
});

/// Most of a file is masks of zeros, where a mutation finds nothing new. So in the input a zero is
/// followed by how many more there are.
fn expand(data: &[u8]) -> Vec<u8> {
    const MAX_BYTES: usize = 1 << 18;
    let mut bytes = Vec::new();
    let mut data = data.iter().copied();
    while let Some(byte) = data.next().filter(|_| bytes.len() < MAX_BYTES) {
        let more = if byte == 0 { data.next().unwrap_or(0) } else { 0 };
        bytes.extend(std::iter::repeat_n(byte, 1 + usize::from(more)));
    }
    bytes
}
