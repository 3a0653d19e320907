//! Writing the little-endian binary form, with a colour for each face.

use std::io::Write;

use budwood_world::Palette;

use crate::error::Result;
use crate::mesh::export_mesh::{ExportMesh, material, vector_bytes};

/// Positions are floats if that changes none of them, and else doubles.
pub(in crate::mesh) fn write(
    surface: &ExportMesh,
    palette: &Palette,
    out: &mut impl Write,
) -> Result<()> {
    let vertices = surface.positions.len();
    let faces = surface.triangle_count();
    let fits_floats = surface.positions.iter().all(|&at| at.as_vec3().as_dvec3() == at);
    let number = if fits_floats { "float" } else { "double" };
    write!(
        out,
        "ply\nformat binary_little_endian 1.0\ncomment Written by Budwood\n\
         element vertex {vertices}\nproperty {number} x\nproperty {number} y\nproperty {number} z\n\
         element face {faces}\nproperty list uchar uint vertex_indices\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
    )?;
    for position in &surface.positions {
        if fits_floats {
            out.write_all(&vector_bytes(position.as_vec3()))?;
        } else {
            out.write_all(position.to_array().map(f64::to_le_bytes).as_flattened())?;
        }
    }
    for part in &surface.parts {
        let color = material(palette, part.id)?.color().to_srgb();
        for triangle in &part.triangles {
            out.write_all(&[3])?;
            out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
            out.write_all(&color)?;
        }
    }
    Ok(())
}
