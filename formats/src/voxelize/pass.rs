//! Writing solids and sheets together, chunk by chunk.
//!
//! Glass is written in a pass of its own, before all else, so that what it encloses keeps its
//! surface and its colours.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use budwood_world::Edit;

use super::bins::Bins;
use super::brush::{Brush, Finder};
use super::job::Job;
use super::repair::Repaired;
use super::samples::{Candidate, Canvas};
use super::skin::{self, Sheet};
use super::solid::{Solid, Winding};
use super::triangle::normal;
use crate::chunks::write_chunks;
use crate::error::Result;
use crate::progress::Progress;

/// Writes a repaired model with the `thin` parts of its solids, and tells whether that gave any voxel.
pub(super) fn write(
    job: &Job,
    repaired: &Repaired,
    thin: &[Sheet],
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<bool> {
    let mesh = &repaired.solids;
    let cores = cores(job, repaired);
    let finder = (!job.paint.is_plain()).then(|| Finder::new(job.model, mesh));
    let is_glass =
        |face: &u32| job.paint.is_glass(cores[mesh.faces[*face as usize].shell as usize]);
    let (glass, opaque): (Vec<_>, Vec<_>) = mesh.all_faces().partition(is_glass);

    // Progress runs once from 0 to 1, so it follows the last pass that has anything to write.
    let is_all_glass = opaque.is_empty() && repaired.sheets.is_empty() && thin.is_empty();
    let mut has_voxels = false;
    if !glass.is_empty() {
        let solid = Solid::new(job, mesh, glass, &cores);
        let pass = Pass { job, solid, sheets: &[], thin: &[], finder: finder.as_ref() };
        let unseen = &mut Progress::default();
        has_voxels = pass.write(edit, if is_all_glass { progress } else { unseen })?;
    }
    if !is_all_glass {
        let solid = Solid::new(job, mesh, opaque, &cores);
        let pass = Pass { job, solid, sheets: &repaired.sheets, thin, finder: finder.as_ref() };
        has_voxels |= pass.write(edit, progress)?;
    }
    Ok(has_voxels)
}

/// Its triangles are numbered through the solid's faces, the sheets and the thin parts.
struct Pass<'a> {
    job: &'a Job<'a>,
    solid: Solid<'a>,
    sheets: &'a [u32],
    thin: &'a [Sheet],
    /// Unless the model has only one material.
    finder: Option<&'a Finder>,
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
            let mut canvas = Canvas::new(chunk, at);
            let corner = canvas.samples.first + 1;
            self.draw(&mut canvas, bins.triangles(corner), starts[&corner]);
            has_ground.fetch_or(canvas.has_ground(), Relaxed);
        })?;
        Ok(has_ground.into_inner())
    }

    fn sheet(&self, nth: usize) -> Sheet {
        match self.sheets.get(nth) {
            Some(&triangle) => Sheet::of(triangle, self.job),
            None => self.thin[nth - self.sheets.len()],
        }
    }

    fn draw(&self, canvas: &mut Canvas, near: impl Iterator<Item = u32> + Clone, start: Winding) {
        let mut candidates = self.solid.draw(canvas, near.clone(), start);
        let mut contacts = Vec::new();
        for (axis, found) in candidates.iter_mut().enumerate() {
            canvas.keep_outermost(axis, found);
            if self.finder.is_some() {
                contacts.extend(found.iter().map(|it: &Candidate| canvas.contact(axis, it)));
            }
        }

        let mut sheets =
            near.filter_map(|nth| (nth as usize).checked_sub(self.solid.len())).peekable();
        if sheets.peek().is_some() {
            skin::draw(
                self.job,
                sheets.map(|nth| self.sheet(nth)),
                canvas,
                &mut candidates,
                &mut contacts,
            );
            candidates
                .iter_mut()
                .enumerate()
                .for_each(|(axis, found)| canvas.keep_outermost(axis, found));
        }
        if let Some(finder) = self.finder {
            let mut brush = Brush::new(self.job.model, &self.job.paint, finder);
            canvas.paint(contacts, |voxel, triangle| brush.material(voxel, triangle));
        }
        for (axis, found) in candidates.iter().enumerate().filter(|_| self.job.is_smooth) {
            canvas.record_crossings(axis, found);
        }
    }
}

/// For each shell, the palette's number for the material that has the greatest area on it.
fn cores(job: &Job, repaired: &Repaired) -> Vec<u8> {
    let mesh = &repaired.solids;
    let mut areas = BTreeMap::new();
    for face in mesh.faces.iter().filter(|_| !job.paint.is_plain()) {
        let Some(number) = job.paint.number_at_middle(job.model, face.triangle) else { continue };
        *areas.entry((face.shell, number)).or_insert(0.0) += normal(mesh.corners(face)).length();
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
