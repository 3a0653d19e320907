//! Writing binary STL: 80 bytes of header, a count, and for each triangle a normal, three corners
//! and two spare bytes.

use std::io::{self, Write};

use super::export_mesh::{ExportMesh, vector_bytes};

/// Writes single floats, and no colours.
pub(super) fn write(surface: &ExportMesh, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{:80}", "Binary STL from Budwood")?;
    out.write_all(&(surface.triangle_count() as u32).to_le_bytes())?;
    for triangle in surface.parts.iter().flat_map(|part| &part.triangles) {
        let [a, b, c] = triangle.map(|vertex| surface.positions[vertex as usize].as_vec3());
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        out.write_all([normal, a, b, c].map(vector_bytes).as_flattened())?;
        out.write_all(&[0; 2])?;
    }
    Ok(())
}
