//! The repair of meshes. Corners lie on a coarse grid, so that faces often meet, cross and coincide.
#![no_main]

use std::fmt::Write;

use budwood_formats::Fill;
use budwood_fuzz::import_with;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&mode, corners)) = data.split_first() else { return };
    let mut text = String::new();
    for triangle in corners.as_chunks::<3>().0.iter().take(200) {
        for corner in triangle {
            // The top bits give the thin gaps.
            let y = f64::from(corner >> 2 & 3) + f64::from(corner >> 6) / 16.0;
            let red = corner & mode & 1;
            _ = writeln!(text, "v {} {y} {} {red} 0 0", corner & 3, corner >> 4 & 3);
        }
        text += "f -3 -2 -1\n";
    }
    import_with(&[("a.obj", text.as_bytes())], |import| match mode >> 6 {
        0 => import.fill(Fill::Solid),
        _ => import,
    });
});
