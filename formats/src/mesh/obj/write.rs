//! Writing an OBJ file and its materials.

use std::io::{self, Write};

use budwood_world::Hint;
use glam::Vec3;

use crate::mesh::surface::Surface;

/// Writes the faces, whose materials are in the file called `library`.
pub(in crate::mesh) fn write(
    surface: &Surface,
    library: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "# Written by Budwood\nmtllib {library}")?;
    for Vec3 { x, y, z } in &surface.positions {
        writeln!(out, "v {x} {y} {z}")?;
    }
    for part in &surface.parts {
        writeln!(out, "usemtl {}", part.name())?;
        for [a, b, c] in &part.triangles {
            writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
        }
    }
    Ok(())
}

/// Writes the MTL file, with colours in sRGB.
pub(in crate::mesh) fn write_library(surface: &Surface, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "# Written by Budwood")?;
    for part in &surface.parts {
        let [red, green, blue] =
            part.material.color().to_srgb().map(|byte| f32::from(byte) / 255.0);
        writeln!(out, "\nnewmtl {}\nKd {red} {green} {blue}", part.name())?;
        match part.material.hint() {
            Some(Hint::Glass { alpha, .. } | Hint::Water { alpha, .. }) => {
                writeln!(out, "d {alpha}")?
            }
            Some(Hint::Emissive { .. } | Hint::Pulsing { .. }) => {
                writeln!(out, "Ke {red} {green} {blue}")?
            }
            _ => {}
        }
    }
    Ok(())
}
