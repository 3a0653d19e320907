//! Writing an OBJ file and its materials.

use std::io::{self, Write};

use budwood_world::{Hint, Palette};
use glam::DVec3;

use crate::error::Result;
use crate::mesh::export_mesh::{ExportMesh, material, material_name};

/// Writes the faces, whose materials are in the file called `library`.
pub(in crate::mesh) fn write(
    surface: &ExportMesh,
    library: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "# Written by Budwood\nmtllib {library}")?;
    // These are the fewest digits that read back as the same doubles.
    for DVec3 { x, y, z } in &surface.positions {
        writeln!(out, "v {x} {y} {z}")?;
    }
    for part in &surface.parts {
        writeln!(out, "usemtl {}", material_name(part.id))?;
        for [a, b, c] in &part.triangles {
            writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
        }
    }
    Ok(())
}

/// Writes the MTL file, with colours in sRGB.
pub(in crate::mesh) fn write_library(
    surface: &ExportMesh,
    palette: &Palette,
    out: &mut impl Write,
) -> Result<()> {
    writeln!(out, "# Written by Budwood")?;
    for part in &surface.parts {
        let material = material(palette, part.id)?;
        let [red, green, blue] = material.color().to_srgb().map(|byte| f32::from(byte) / 255.0);
        writeln!(out, "\nnewmtl {}\nKd {red} {green} {blue}", material_name(part.id))?;
        match material.hint() {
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
