//! Writing a box as Hermite data.

use std::io::{self, BufWriter, Seek, Write};

use budwood_octree::{Crossing, Edge, Region};
use budwood_world::{Command, Palette, World};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::arrays::{
    EDGE_AXIS, EDGE_NORMAL, EDGE_T, EDGE_VOXEL, MATERIALS, MAX_ELEMENTS, ORIGIN, PALETTE, UNITS,
};
use crate::error::{Result, check_limit};
use crate::npy::{self, write_header};
use crate::progress::Progress;

/// Writes `region` of `world`, inside a layer of air that holds the open ends of its crossings.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    out: &mut (impl Write + Seek),
    progress: &mut Progress,
) -> Result<()> {
    let margin = i64::from(!region.is_empty());
    let padded = Region::clamped(region.min() - margin, region.max() + margin);
    check_limit("array elements", padded.volume(), MAX_ELEMENTS)?;
    // Slabs are written out of order, which a compressed stream cannot take.
    let mut materials = BufWriter::new(tempfile::tempfile()?);
    npy::export(world, padded, region, &mut materials, progress)?;
    materials.rewind()?;

    let mut crossings: Vec<(Edge, Crossing)> = Vec::new();
    world
        .snapshot()
        .reader()
        .crossings(region, |edge, crossing| crossings.push((edge, crossing)))?;
    check_limit("crossings", crossings.len() as u128, MAX_ELEMENTS / 3)?;
    crossings.sort_unstable_by_key(|(edge, _)| (edge.voxel.to_array(), edge.axis.index()));

    let mut archive = ArchiveWriter(ZipWriter::new(out));
    archive.array(ORIGIN, "<i8", &[3], padded.min().to_array().map(i64::to_le_bytes))?;
    archive.start(MATERIALS)?;
    io::copy(materials.get_mut(), &mut archive.0)?;

    let count = crossings.len() as u64;
    let edges = || crossings.iter().map(|&(edge, _)| edge);
    let voxels = edges().flat_map(|edge| (edge.voxel - padded.min()).to_array());
    archive.array(EDGE_VOXEL, "<i8", &[count, 3], voxels.map(i64::to_le_bytes))?;
    archive.array(EDGE_AXIS, "|u1", &[count], edges().map(|edge| [edge.axis.index() as u8]))?;
    let crossings = || crossings.iter().map(|&(_, crossing)| crossing);
    archive.array(
        EDGE_T,
        "<f4",
        &[count],
        crossings().map(|crossing| crossing.t().to_le_bytes()),
    )?;
    let normals = crossings().flat_map(|crossing| crossing.normal().to_array());
    archive.array(EDGE_NORMAL, "<f4", &[count, 3], normals.map(f32::to_le_bytes))?;

    let palette = definitions(world.palette());
    if !palette.is_empty() {
        archive.text(PALETTE, &palette)?;
    }
    if let Some(units) = world.source_units()? {
        archive.text(UNITS, &serde_json::to_string(&units).map_err(io::Error::from)?)?;
    }
    archive.0.finish().map_err(io::Error::from)?;
    Ok(())
}

/// A line for each material that a new world lacks. Without it, a reader could not tell water from
/// ground, and would lose the crossings between them.
fn definitions(palette: &Palette) -> String {
    let predefined = Palette::default();
    let added = palette.iter().filter(|&(id, _)| predefined.get(id).is_none());
    added.map(|(id, &material)| format!("{}\n", Command::Material { id, material })).collect()
}

struct ArchiveWriter<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> ArchiveWriter<W> {
    fn start(&mut self, name: &str) -> io::Result<()> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(1))
            .large_file(true);
        Ok(self.0.start_file(format!("{name}.npy"), options)?)
    }

    fn text(&mut self, name: &str, text: &str) -> io::Result<()> {
        self.array(name, "|u1", &[text.len() as u64], text.bytes().map(|byte| [byte]))
    }

    fn array<const WIDTH: usize>(
        &mut self,
        name: &str,
        element: &str,
        shape: &[u64],
        elements: impl IntoIterator<Item = [u8; WIDTH]>,
    ) -> io::Result<()> {
        self.start(name)?;
        let mut out = BufWriter::new(&mut self.0);
        write_header(&mut out, element, shape)?;
        elements.into_iter().try_for_each(|bytes| out.write_all(&bytes))?;
        out.flush()
    }
}
