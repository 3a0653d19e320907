//! Writing a box as Hermite data, or as distances.

use std::io::{self, BufWriter, Seek, Write};

use budwood_mesh::signed_distances;
use budwood_octree::{Crossing, Edge, Region};
use budwood_world::World;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::arrays::{
    DISTANCES, EDGE_AXIS, EDGE_NORMAL, EDGE_T, EDGE_VOXEL, MAP, MATERIALS, MAX_ELEMENTS, ORIGIN,
    PALETTE, UNITS,
};
use crate::definitions;
use crate::error::{Result, check_limit};
use crate::npy::{self, write_header};
use crate::progress::Progress;

/// How many voxels beyond their box distances depend on.
const SURFACE_MARGIN: i64 = 4;

/// Writes `region` of `world`, inside a layer of air that holds the open ends of its crossings.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    out: &mut (impl Write + Seek),
    progress: &mut Progress,
) -> Result<()> {
    let margin = i64::from(!region.is_empty());
    let padded = Region::clamped(region.min() - margin, region.max() + margin);
    let mut archive = ArchiveWriter::with_materials(world, [padded, region], out, progress)?;
    let mut crossings: Vec<(Edge, Crossing)> = Vec::new();
    world
        .snapshot()
        .reader()
        .crossings(region, |edge, crossing| crossings.push((edge, crossing)))?;
    check_limit("crossings", crossings.len() as u128, MAX_ELEMENTS / 3)?;
    crossings.sort_unstable_by_key(|(edge, _)| (edge.voxel.to_array(), edge.axis.index()));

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
    archive.finish(world)
}

/// Writes the signed distances of `region`, with its materials.
pub(crate) fn export_distances(
    world: &mut World,
    region: Region,
    out: &mut (impl Write + Seek),
    progress: &mut Progress,
) -> Result<()> {
    let mut archive = ArchiveWriter::with_materials(world, [region; 2], out, progress)?;
    if !region.is_empty() {
        world.generate(Region::clamped(
            region.min() - SURFACE_MARGIN,
            region.max() + SURFACE_MARGIN,
        ))?;
    }
    let distances = signed_distances(&world.snapshot(), region)?;
    let shape = region.size().as_u64vec3().to_array();
    archive.array(DISTANCES, "<f4", &shape, distances.into_iter().map(f32::to_le_bytes))?;
    archive.finish(world)
}

struct ArchiveWriter<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> ArchiveWriter<W> {
    /// Starts an archive of the first box, in which all but the second is air.
    fn with_materials(
        world: &mut World,
        [padded, region]: [Region; 2],
        out: W,
        progress: &mut Progress,
    ) -> Result<Self> {
        check_limit("array elements", padded.volume(), MAX_ELEMENTS)?;
        // Slabs are written out of order, which a compressed stream cannot take.
        let mut materials = BufWriter::new(tempfile::tempfile()?);
        npy::export(world, padded, region, &mut materials, progress)?;
        materials.rewind()?;

        let mut archive = Self(ZipWriter::new(out));
        archive.array(ORIGIN, "<i8", &[3], padded.min().to_array().map(i64::to_le_bytes))?;
        archive.start(MATERIALS)?;
        io::copy(materials.get_mut(), &mut archive.0)?;
        Ok(archive)
    }

    /// Adds what the materials and the coordinates mean.
    fn finish(mut self, world: &World) -> Result<()> {
        let palette = definitions::write(world.palette());
        if !palette.is_empty() {
            self.text(PALETTE, &palette)?;
        }
        if let Some(units) = world.source_units()? {
            self.text(UNITS, &serde_json::to_string(&units).map_err(io::Error::from)?)?;
        }
        if let Some(frame) = world.map_frame() {
            self.text(MAP, &serde_json::to_string(frame).map_err(io::Error::from)?)?;
        }
        self.0.finish().map_err(io::Error::from)?;
        Ok(())
    }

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
