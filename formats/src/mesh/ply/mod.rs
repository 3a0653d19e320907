//! PLY: a header that declares tables of elements, and then their rows, as text or in binary.

mod header;
mod read;
mod rows;

use std::io::{self, Write};

pub(super) use self::read::read;
use super::surface::{Surface, vector_bytes};

/// Writes the little-endian binary form, with a colour for each face.
pub(super) fn write(surface: &Surface, out: &mut impl Write) -> io::Result<()> {
    let (vertices, faces) = (surface.positions.len(), surface.triangle_count());
    write!(
        out,
        "ply\nformat binary_little_endian 1.0\ncomment Written by Budwood\n\
         element vertex {vertices}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {faces}\nproperty list uchar uint vertex_indices\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
    )?;
    for &position in &surface.positions {
        out.write_all(&vector_bytes(position))?;
    }
    for part in &surface.parts {
        let color = part.material.color().to_srgb();
        for triangle in &part.triangles {
            out.write_all(&[3])?;
            out.write_all(triangle.map(u32::to_le_bytes).as_flattened())?;
            out.write_all(&color)?;
        }
    }
    Ok(())
}
