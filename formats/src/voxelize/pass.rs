//! Writing solids and sheets together, chunk by chunk.
//!
//! Glass is written in a pass of its own, before all else, so that what it encloses keeps its
//! surface and its colours.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use budwood_world::Edit;

use super::bins::Bins;
use super::conservative::{self, Sheet};
use super::job::VoxelizeJob;
use super::repair::RepairedMesh;
use super::samples::{ChunkRaster, EdgeCrossing};
use super::shader::{TriangleIndex, VoxelShader};
use super::solid::{SolidFill, Winding};
use super::triangle::normal;
use crate::chunks::write_chunks;
use crate::error::Result;
use crate::progress::Progress;

/// About this many points of a shell are sampled for its fill, besides one on each face.
const FILL_SAMPLES: f64 = 4096.0;

/// Writes a repaired model with the `thin` parts of its solids, and tells whether that gave any voxel.
pub(super) fn write(
    job: &VoxelizeJob,
    repaired: &RepairedMesh,
    thin: &[Sheet],
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<bool> {
    let mesh = &repaired.solids;
    let fills = fills(job, repaired);
    let index = (!job.palette.is_plain()).then(|| TriangleIndex::new(job.model, mesh));
    let is_glass =
        |face: &u32| job.palette.is_glass(fills[mesh.faces[*face as usize].shell as usize]);
    let (glass, opaque): (Vec<_>, Vec<_>) = mesh.all_faces().partition(is_glass);

    // Progress runs once from 0 to 1, so it follows the last pass that has anything to write.
    let is_all_glass = opaque.is_empty() && repaired.sheets.is_empty() && thin.is_empty();
    let mut has_voxels = false;
    if !glass.is_empty() {
        let solid = SolidFill::new(job, mesh, glass, &fills);
        let pass = Pass { job, solid, sheets: &[], thin: &[], index: index.as_ref() };
        let unseen = &mut Progress::default();
        has_voxels = pass.write(edit, if is_all_glass { progress } else { unseen })?;
    }
    if !is_all_glass {
        let solid = SolidFill::new(job, mesh, opaque, &fills);
        let pass = Pass { job, solid, sheets: &repaired.sheets, thin, index: index.as_ref() };
        has_voxels |= pass.write(edit, progress)?;
    }
    Ok(has_voxels)
}

/// One pass over the chunks. Its triangles are numbered through the solid's faces, then the sheets,
/// then the thin parts.
struct Pass<'a> {
    job: &'a VoxelizeJob<'a>,
    solid: SolidFill<'a>,
    sheets: &'a [u32],
    thin: &'a [Sheet],
    /// The search structure for colours, unless the model has only one material.
    index: Option<&'a TriangleIndex>,
}

impl Pass<'_> {
    fn write(&self, edit: &mut Edit, progress: &mut Progress) -> Result<bool> {
        let at = self.job.region.min();
        let sheets = (0..self.sheets.len() + self.thin.len())
            .map(|nth| self.sheet(nth).corners_within(self.job));
        let bins = Bins::new(self.solid.triangles().chain(sheets), at)?;
        let starts: HashMap<_, _> = self.solid.fill_whole_chunks(&bins, edit)?;
        let has_ground = AtomicBool::new(false);
        write_chunks(edit, &self.job.chunks(&bins), progress, |chunk| {
            let mut raster = ChunkRaster::new(chunk, at);
            let corner = raster.samples.first + 1;
            self.draw(&mut raster, bins.triangles(corner), starts[&corner]);
            has_ground.fetch_or(raster.has_ground(), Relaxed);
        })?;
        Ok(has_ground.into_inner())
    }

    fn sheet(&self, nth: usize) -> Sheet {
        match self.sheets.get(nth) {
            Some(&triangle) => Sheet::of(triangle, self.job),
            None => self.thin[nth - self.sheets.len()],
        }
    }

    fn draw(
        &self,
        raster: &mut ChunkRaster,
        near: impl Iterator<Item = u32> + Clone,
        start: Winding,
    ) {
        let mut candidates = self.solid.draw(raster, near.clone(), start);
        let mut contacts = Vec::new();
        for (axis, found) in candidates.iter_mut().enumerate() {
            raster.keep_outermost(axis, found);
            if self.index.is_some() {
                contacts.extend(found.iter().map(|it: &EdgeCrossing| raster.contact(axis, it)));
            }
        }

        let mut sheets =
            near.filter_map(|nth| (nth as usize).checked_sub(self.solid.len())).peekable();
        if sheets.peek().is_some() {
            conservative::draw(
                self.job,
                sheets.map(|nth| self.sheet(nth)),
                raster,
                &mut candidates,
                &mut contacts,
            );
            candidates
                .iter_mut()
                .enumerate()
                .for_each(|(axis, found)| raster.keep_outermost(axis, found));
        }
        if let Some(index) = self.index {
            let mut shader = VoxelShader::new(self.job.model, &self.job.palette, index);
            raster.paint(contacts, |voxel, triangle| shader.material(voxel, triangle));
        }
        for (axis, found) in candidates.iter().enumerate().filter(|_| self.job.is_smooth) {
            raster.record_crossings(axis, found);
        }
    }
}

/// For each shell, the palette's number for the material that fills it: that with the greatest area
/// on its surface.
fn fills(job: &VoxelizeJob, repaired: &RepairedMesh) -> Vec<u8> {
    let mesh = &repaired.solids;
    let faces = || mesh.faces.iter().filter(|_| !job.palette.is_plain());
    let area_of = |face| normal(mesh.corners(face)).length() / 2.0;
    let mut totals = vec![0.0; repaired.is_simple.len()];
    faces().for_each(|face| totals[face.shell as usize] += area_of(face));

    let mut areas = BTreeMap::new();
    for face in faces() {
        let area = area_of(face);
        // One sample a voxel is enough, and bounds the work for a model of many small shells.
        let density = (FILL_SAMPLES / totals[face.shell as usize]).min(1.0);
        let count =
            if job.model.is_uniform(face.triangle) { 1 } else { (area * density) as u32 + 1 };
        for number in (0..count).filter_map(|nth| job.palette.sample(job.model, face.triangle, nth))
        {
            *areas.entry((face.shell, number)).or_insert(0.0) += area / f64::from(count);
        }
    }
    let mut greatest = vec![(0.0, 0); repaired.is_simple.len()];
    for ((shell, number), area) in areas {
        let best = &mut greatest[shell as usize];
        if area > best.0 {
            *best = (area, number);
        }
    }
    greatest.into_iter().map(|(_, number)| number).collect()
}
