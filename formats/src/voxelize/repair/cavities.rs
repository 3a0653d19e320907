//! Telling cavities from parts that are merely inside out.
//!
//! A cavity lies wholly within a solid shell, and is wound the other way. Every other shell is solid,
//! however it is wound. Cavities may overlap each other.

use std::collections::BTreeMap;

use glam::DVec3;

use super::materials::{Materials, Opacity};
use super::shells::Shell;
use crate::voxelize::triangle::{centroid, normal};
use crate::voxelize::welded::{Face, FaceRole, WeldedMesh};

/// About this many faces of a shell are tested for having the outer shell's solid beside them.
const PROBE_COUNT: usize = 256;
/// This many rays vote on how a shell is wound around a point, of which two thirds must agree.
const RAY_COUNT: usize = 18;

/// Weights each cavity so that it cancels the shell around it, and makes it a part of that shell.
pub(super) fn hollow_out(mesh: &mut WeldedMesh, shells: &[Shell], materials: &Materials) {
    if shells.iter().all(|it| it.facing != 0 && it.facing == shells[0].facing && !it.is_mixed) {
        return;
    }
    let mut outlines = vec![Vec::new(); shells.len()];
    for face in mesh.faces.iter().filter(|face| face.outline != 0) {
        outlines[face.shell as usize].push(face);
    }
    let opacity = |outline: &Vec<&Face>| outline.first().map(|face| materials.opacity(face));
    let opacities = Vec::from_iter(outlines.iter().map(opacity));
    // Whether a shell is an island depends on whether those around it are cavities.
    let mut order = Vec::from_iter(0..shells.len());
    order.sort_by(|&a, &b| shells[b].volume.total_cmp(&shells[a].volume));
    let mut hosts = vec![None; shells.len()];
    for inner in order {
        hosts[inner] = host(mesh, shells, &outlines[inner], &hosts, &opacities);
    }

    for face in mesh.faces.iter_mut().filter(|face| face.weight != 0) {
        let Some(Host { shell, winding }) = hosts[face.shell as usize] else { continue };
        face.flip();
        face.shell = shell;
        face.is_cavity = true;
        face.weight = i64::from(face.outline).wrapping_mul(winding).wrapping_neg();
        if face.outline == 0 && face.role == FaceRole::Boundary {
            face.role = FaceRole::Hidden;
        }
    }
}

/// The shell around a cavity, and its winding number there.
#[derive(Clone, Copy)]
struct Host {
    shell: u32,
    winding: i64,
}

/// The host of the shell with this outline, if it is a cavity. `hosts` has those of all larger shells.
fn host(
    mesh: &WeldedMesh,
    shells: &[Shell],
    outline: &[&Face],
    hosts: &[Option<Host>],
    opacities: &[Option<Opacity>],
) -> Option<Host> {
    let number = outline.first()?.shell as usize;
    let inner = shells[number];
    let probes = |side: f64| {
        let faces = outline.iter().step_by(outline.len().div_ceil(PROBE_COUNT));
        faces.filter_map(move |face| beside(mesh, face, side))
    };
    let start = probes(1.0).next()?;
    let mut windings = BTreeMap::<u32, i64>::new();
    for (face, step) in mesh.faces_before(start) {
        let winding = windings.entry(face.shell).or_default();
        *winding = winding.wrapping_add(step);
    }
    let volume = |host: &Host| shells[host.shell as usize].volume;
    let around = windings.into_iter().map(|(shell, winding)| Host { shell, winding });
    let mut around =
        Vec::from_iter(around.filter(|it| it.winding != 0 && volume(it) > inner.volume));
    around.sort_by(|a, b| volume(a).total_cmp(&volume(b)));

    let encloses = |&Host { shell, winding }: &Host, side: f64| {
        probes(side).all(|point| mesh.winding(point, |face| face.shell == shell) == winding)
            && !outline.iter().any(|face| mesh.is_intersected(face, |other| other.shell == shell))
    };
    let is_cavity = |it: &Host| hosts[it.shell as usize].is_some();
    // What lies in a cavity is an island, even if it rests on the floor. What only overlaps a cavity
    // may be another, if its winding says so.
    let has_island = |it: &Host| is_cavity(it) && (inner.facing == 0 || encloses(it, -1.0));
    let solids = around.into_iter().take_while(|it| !has_island(it)).filter(|it| !is_cavity(it));
    let mut solids = Vec::from_iter(solids);
    // A clear coat over a hollow part must not take the part's cavity.
    solids.sort_by_key(|it| opacities[it.shell as usize] != opacities[number]);
    solids.into_iter().find(|host| {
        let outer = shells[host.shell as usize];
        let local = outer.is_mixed.then(|| facing_around(mesh, host.shell, start)).flatten();
        is_opposite(inner.facing, local.unwrap_or(outer.facing)) && encloses(host, 1.0)
    })
}

/// Which way the file winds a shell around a point, if that is clear. Parts that touch are one shell,
/// and each may be wound its own way.
///
/// Each ray gives the file's own winding number, to which the parts that it only passes through add
/// nothing. A flipped face misleads only the rays that meet it.
fn facing_around(mesh: &WeldedMesh, shell: u32, point: DVec3) -> Option<i8> {
    let facings: [i8; RAY_COUNT] = std::array::from_fn(|nth| {
        let direction = fibonacci_direction(nth);
        let hits = mesh.hits(point, direction, 0.0..2.0 * mesh.extent, |_| true);
        let faces =
            hits.map(|(face, _)| face).filter(|face| face.shell == shell && face.weight != 0);
        let step = |face: &Face| {
            face.net_copies * normal(mesh.corners(face)).dot(direction).signum() as i32
        };
        faces.map(step).sum::<i32>().signum() as i8
    });
    (-1..=1).find(|facing| 3 * facings.iter().filter(|&it| it == facing).count() >= 2 * RAY_COUNT)
}

/// The `nth` of [`RAY_COUNT`] directions that spread evenly over the sphere.
fn fibonacci_direction(nth: usize) -> DVec3 {
    let golden_angle = std::f64::consts::PI * (3.0 - 5.0_f64.sqrt());
    let z = 1.0 - (2 * nth + 1) as f64 / RAY_COUNT as f64;
    let (sine, cosine) = libm::sincos(golden_angle * (nth + 1) as f64);
    let radius = (1.0 - z * z).sqrt();
    DVec3::new(radius * cosine, radius * sine, z)
}

/// Compares two facings. Where both shells have two sides, they alternate between solid and hollow.
/// A one-sided shell in a two-sided one is a cavity if it faces inward.
fn is_opposite(inner: i8, outer: i8) -> bool {
    if outer == 0 { inner <= 0 } else { inner == -outer }
}

/// A point just outside (1) or inside (-1) a face of a shell's outline, unless it has no area.
fn beside(mesh: &WeldedMesh, face: &Face, side: f64) -> Option<DVec3> {
    let corners = mesh.corners(face);
    let outward = normal(corners).try_normalize()? * f64::from(face.outline.signum());
    Some(centroid(corners) + outward * mesh.epsilon() * side)
}
