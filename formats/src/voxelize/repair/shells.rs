//! Finding the closed surfaces among patches, and giving their faces weights.
//!
//! A patch with no edge is a shell by itself. Patches that meet at edges of three faces or more make
//! a *complex*, in which the file's own winding is kept if it is sound. Otherwise the complex is
//! solid wherever any closed surface of its patches has an inside. Those surfaces are the solutions
//! of the edges' equations, and one solution with random weights stands for all of them: its winding
//! number is zero only where all of theirs are, but for a chance of 2^-32.

use std::collections::HashMap;

use rayon::prelude::*;

use super::equations::{Equations, Term};
use super::patches::Patches;
use super::union_find::DisjointSets;
use crate::voxelize::triangle::{centroid, normal};
use crate::voxelize::welded::{FaceRole, WeldedMesh};

/// The file says which way a shell faces if it agrees with itself by this share.
const MIN_AGREEMENT: f64 = 0.05;

/// How a shell's faces are weighted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ShellKind {
    /// One closed surface, of weight 1.
    Simple,
    /// A complex, with the file's winding.
    Oriented,
    /// A complex whose weights tell only inside from outside, and not which way a face looks.
    Unoriented,
}

#[derive(Clone, Copy)]
pub(super) struct Shell {
    pub(super) kind: ShellKind,
    /// The enclosed volume, in cubic voxels.
    pub(super) volume: f64,
    /// 1 if the file winds it outward, -1 if inward, and 0 if both ways.
    pub(super) facing: i8,
    /// Whether some of it is wound otherwise than `facing` says.
    pub(super) is_mixed: bool,
}

/// The patches of one shell or complex.
#[derive(Clone, Copy, Default)]
struct Complex {
    area: f64,
    /// The volume within the file's own winding.
    volume: f64,
    patches: usize,
    /// Whether the file's own winding is not sound: see [`OrientationCheck::mark_misoriented`].
    is_misoriented: bool,
    /// How many independent closed surfaces it has.
    surfaces: usize,
    /// The free patch of the closed surface with most volume.
    largest_patch: u32,
    /// The signed volume of that surface, in cubic voxels.
    largest_volume: f64,
}

/// Sets the weight, the shell and the role of each face that is on a closed surface with a volume.
///
/// `edges` has the equation of each edge where patches meet, and `rooms` that of each sealed room.
pub(super) fn find(
    mesh: &mut WeldedMesh,
    patches: &Patches,
    edges: &[Vec<Term>],
    rooms: &[Vec<Term>],
) -> Vec<Shell> {
    let mut equations = Equations::new(patches.list.len(), edges.to_vec());
    // A patch that is alone at an edge is on no closed surface, which may leave others alone in turn.
    equations.eliminate(1);
    let is_closed = Vec::from_iter((0..patches.list.len() as u32).map(|it| equations.is_free(it)));
    let mut sets = DisjointSets::new(patches.list.len());
    equations.rows().for_each(|row| row.iter().for_each(|term| sets.join(row[0].0, term.0)));
    // A complex has the number of its first patch.
    let complex_of =
        Vec::from_iter((0..patches.list.len() as u32).map(|it| sets.find(it) as usize));
    let closed = || (0..patches.list.len()).filter(|&patch| is_closed[patch]);

    let mut complexes = vec![Complex::default(); patches.list.len()];
    let mut weights = vec![0; patches.list.len()];
    for nth in closed() {
        let patch = patches.list[nth];
        let complex = &mut complexes[complex_of[nth]];
        weights[nth] = (patch.support / patch.area).round() as i64;
        complex.area += patch.area;
        complex.volume += patch.volume * weights[nth] as f64;
        complex.patches += 1;
    }
    for (face, &patch) in mesh.faces.iter_mut().zip(&patches.of_face) {
        face.shell = complex_of[patch as usize] as u32;
        face.weight = weights[patch as usize];
    }
    let check = OrientationCheck {
        mesh,
        patches,
        equations: &equations,
        complex_of: &complex_of,
        weights: &weights,
    };
    check.mark_misoriented(&mut complexes, &Vec::from_iter(closed()));
    equations.forget(|patch| !complexes[complex_of[patch as usize]].is_misoriented);

    rooms.iter().for_each(|room| equations.push(room.clone()));
    equations.eliminate(usize::MAX);
    let mut volumes = Vec::from_iter(patches.list.iter().map(|patch| patch.volume));
    equations.gather(&mut volumes);
    let mut mixture = vec![0; patches.list.len()];
    for nth in closed().filter(|&nth| equations.is_free(nth as u32)) {
        let complex = &mut complexes[complex_of[nth]];
        complex.surfaces += 1;
        if volumes[nth].abs() > complex.largest_volume.abs() {
            complex.largest_patch = nth as u32;
            complex.largest_volume = volumes[nth];
        }
        mixture[nth] = 1 + (hash(nth as u64) >> 32) as i64;
    }
    let mut outline = vec![0; patches.list.len()];
    for Complex { largest_patch: patch, largest_volume: volume, .. } in
        complexes.iter().filter(|it| it.largest_volume != 0.0)
    {
        outline[*patch as usize] = volume.signum() as i64;
    }
    equations.complete(&mut mixture);
    equations.complete(&mut outline);

    let mut shells = Vec::new();
    let mut add = |complex: &Complex| {
        let shell = complex.shell();
        // Both sides of one sheet make a closed surface too.
        let has_thickness = 2.0 * shell.volume > mesh.epsilon() * complex.area;
        shells.extend(has_thickness.then_some(shell));
        has_thickness.then(|| shells.len() as u32 - 1)
    };
    let shell_of = Vec::from_iter(complexes.iter().map(&mut add));
    for (face, &patch) in mesh.faces.iter_mut().zip(&patches.of_face) {
        let patch = patch as usize;
        face.weight = 0;
        face.outline = 0;
        face.role = FaceRole::Sheet;
        let Some(number) = shell_of[complex_of[patch]].filter(|_| is_closed[patch]) else {
            continue;
        };
        let Shell { kind, facing, .. } = shells[number as usize];
        face.shell = number;
        let (weight, outline) = match kind {
            ShellKind::Simple => (outline[patch], outline[patch]),
            ShellKind::Oriented => [weights[patch] * i64::from(facing); 2].into(),
            ShellKind::Unoriented => (mixture[patch], outline[patch]),
        };
        face.weight = weight;
        face.outline = outline as i32;
        if face.weight != 0 {
            face.role = FaceRole::Boundary;
        } else if kind == ShellKind::Oriented {
            face.role = FaceRole::Hidden;
        }
    }
    shells
}

impl Complex {
    fn shell(&self) -> Shell {
        if !self.is_misoriented {
            return Shell {
                kind: ShellKind::Oriented,
                volume: self.volume.abs(),
                facing: self.volume.signum() as i8,
                is_mixed: false,
            };
        }
        let kind = if self.surfaces == 1 { ShellKind::Simple } else { ShellKind::Unoriented };
        Shell { kind, volume: self.largest_volume.abs(), facing: 0, is_mixed: false }
    }
}

/// Sets which way the file winds each shell, from boundary faces that all face outward.
pub(super) fn vote(mesh: &WeldedMesh, shells: &mut [Shell]) {
    let mut tallies = vec![(0.0, 0.0); shells.len()];
    for face in mesh.faces.iter().filter(|face| face.role == FaceRole::Boundary) {
        let area = normal(mesh.corners(face)).length();
        let (outward, total) = &mut tallies[face.shell as usize];
        *outward += area * f64::from(face.net_copies);
        *total += area;
    }
    for (shell, (outward, total)) in shells.iter_mut().zip(tallies) {
        shell.facing =
            if f64::abs(outward) > MIN_AGREEMENT * total { f64::signum(outward) as i8 } else { 0 };
    }
    for face in mesh.faces.iter().filter(|face| face.role == FaceRole::Boundary) {
        let shell = &mut shells[face.shell as usize];
        shell.is_mixed |= face.net_copies.signum() != i32::from(shell.facing);
    }
}

/// What is needed to judge the file's own winding. The mesh's faces have that as their weights, and
/// their complexes as their shells.
struct OrientationCheck<'a> {
    mesh: &'a WeldedMesh,
    patches: &'a Patches,
    equations: &'a Equations,
    complex_of: &'a [usize],
    weights: &'a [i64],
}

impl OrientationCheck<'_> {
    /// A winding is sound if it is closed and has solid behind every face. It then tells a sealed
    /// room among touching blocks from one more block, with no need to count walls.
    fn mark_misoriented(&self, complexes: &mut [Complex], closed: &[usize]) {
        let mut rims = vec![0_u64; self.patches.list.len()];
        for (row, nth) in self.equations.rows().zip(0..) {
            let sum: i64 =
                row.iter().map(|&(patch, factor)| factor * self.weights[patch as usize]).sum();
            complexes[self.complex_of[row[0].0 as usize]].is_misoriented |= sum != 0;
            row.iter().for_each(|term| rims[term.0 as usize] ^= hash(nth));
        }
        // Where every patch has a twin with the same rim, they are two sides, with slivers between.
        let mut twins = HashMap::<u64, u32>::new();
        closed.iter().for_each(|&patch| *twins.entry(rims[patch]).or_default() += 1);
        let mut has_single = vec![false; complexes.len()];
        for &patch in closed {
            has_single[self.complex_of[patch]] |= twins[&rims[patch]] == 1;
        }
        for (complex, has_single) in complexes.iter_mut().zip(has_single) {
            complex.is_misoriented |= complex.patches < 2 || !has_single;
        }

        let in_doubt = Vec::from_iter(
            closed.iter().filter(|&&it| !complexes[self.complex_of[it]].is_misoriented),
        );
        if in_doubt.is_empty() {
            return;
        }
        // The BVH is built now, since that takes the same threads that would wait for it.
        self.mesh.bvh();
        let is_hollow = |&&&patch: &&&usize| {
            let face = &self.mesh.faces[self.patches.list[patch].largest_face as usize];
            let corners = self.mesh.corners(face);
            let sign = complexes[self.complex_of[patch]].volume.signum();
            let behind = centroid(corners)
                - normal(corners).normalize_or_zero() * self.mesh.epsilon() * sign;
            self.mesh.winding(behind, |other| other.shell == face.shell) * sign as i64 <= 0
        };
        for &patch in in_doubt.par_iter().filter(is_hollow).copied().collect::<Vec<_>>() {
            complexes[self.complex_of[patch]].is_misoriented = true;
        }
    }
}

/// Bits that look random, and are the same on every machine.
fn hash(number: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&number.to_le_bytes())
}
