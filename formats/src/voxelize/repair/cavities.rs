//! Telling cavities from parts that are merely inside out.
//!
//! A cavity lies wholly within a solid shell, and is wound the other way. Every other shell is solid,
//! however it is wound.

use std::collections::BTreeMap;

use glam::{DVec3, I64Vec3, IVec3};

use super::shells::Shell;
use crate::voxelize::bvh::Aabb;
use crate::voxelize::triangle::{centroid, normal};
use crate::voxelize::welded::{Face, Role, Welded};

/// About this many faces of a shell are tested for having the outer shell's solid beside them.
const PROBES: usize = 256;

/// Weights each cavity so that it cancels the shell around it, and makes it a part of that shell.
pub(super) fn hollow_out(mesh: &mut Welded, shells: &[Shell]) {
    if shells.iter().all(|it| it.facing != 0 && it.facing == shells[0].facing) {
        return;
    }
    let mut outlines = vec![Vec::new(); shells.len()];
    for face in mesh.faces.iter().filter(|face| face.outline != 0) {
        outlines[face.shell as usize].push(face);
    }
    // Whether a shell is an island depends on whether those around it are cavities.
    let mut order = Vec::from_iter(0..shells.len());
    order.sort_by(|&a, &b| shells[b].volume.total_cmp(&shells[a].volume));
    let mut hosts = vec![None; shells.len()];
    for inner in order {
        hosts[inner] = host(mesh, shells, &outlines[inner], &hosts);
    }

    for face in mesh.faces.iter_mut().filter(|face| face.weight != 0) {
        let Some(Host { shell, winding }) = hosts[face.shell as usize] else { continue };
        face.turn_over();
        face.shell = shell;
        face.weight = i64::from(face.outline).wrapping_mul(winding).wrapping_neg();
        if face.outline == 0 && face.role == Role::Boundary {
            face.role = Role::Hidden;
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
    mesh: &Welded,
    shells: &[Shell],
    outline: &[&Face],
    hosts: &[Option<Host>],
) -> Option<Host> {
    let inner = shells[outline.first()?.shell as usize];
    let probes = || {
        outline.iter().step_by(outline.len().div_ceil(PROBES)).filter_map(|face| beside(mesh, face))
    };
    let mut windings = BTreeMap::<u32, i64>::new();
    for (face, step) in mesh.faces_before(probes().next()?) {
        let winding = windings.entry(face.shell).or_default();
        *winding = winding.wrapping_add(step);
    }
    let volume = |host: &Host| shells[host.shell as usize].volume;
    let around = windings.into_iter().map(|(shell, winding)| Host { shell, winding });
    let mut around =
        Vec::from_iter(around.filter(|it| it.winding != 0 && volume(it) > inner.volume));
    around.sort_by(|a, b| volume(a).total_cmp(&volume(b)));

    // What lies in a cavity is an island.
    let mut solids = around.into_iter().take_while(|it| hosts[it.shell as usize].is_none());
    solids.find(|&Host { shell, winding }| {
        is_opposite(inner, shells[shell as usize])
            && probes().all(|point| mesh.winding(point, |face| face.shell == shell) == winding)
            && !outline.iter().any(|face| crosses(mesh, face, shell))
    })
}

/// Where both shells have two sides, they alternate between solid and hollow. A one-sided shell
/// in a two-sided one is a cavity if it faces inward.
fn is_opposite(inner: Shell, outer: Shell) -> bool {
    match outer.facing {
        0 => inner.facing <= 0,
        facing => inner.facing == -facing,
    }
}

/// A point just outside a face of a shell's outline, unless it has no area.
fn beside(mesh: &Welded, face: &Face) -> Option<DVec3> {
    let corners = mesh.corners(face);
    Some(
        centroid(corners)
            + normal(corners).try_normalize()? * mesh.epsilon() * f64::from(face.outline.signum()),
    )
}

/// Whether a face passes through any of a shell's. To touch one is not enough.
fn crosses(mesh: &Welded, face: &Face, shell: u32) -> bool {
    let bounds = Aabb::around(mesh.corners(face));
    let own = mesh.lattice_corners(face);
    let near =
        mesh.bvh().search(|node| node.corners.meets(&bounds)).map(|nth| &mesh.faces[nth as usize]);
    near.filter(|other| other.shell == shell && other.weight != 0).any(|other| {
        let other = mesh.lattice_corners(other);
        pierces(own, other) || pierces(other, own)
    })
}

/// Whether a side of one triangle passes through the inside of another. The test is exact.
fn pierces(sides: [IVec3; 3], [a, b, c]: [IVec3; 3]) -> bool {
    let orientation = |[p, q, r, s]: [IVec3; 4]| {
        let [q, r, s] = [q, r, s].map(|point| I64Vec3::from(point) - I64Vec3::from(p));
        let normal = q.cross(r);
        (0..3).map(|axis| i128::from(normal[axis]) * i128::from(s[axis])).sum::<i128>().signum()
    };
    (0..3).map(|nth| (sides[nth], sides[(nth + 1) % 3])).any(|(from, to)| {
        let turns = [[a, b], [b, c], [c, a]].map(|[p, q]| orientation([from, to, p, q]));
        orientation([a, b, c, from]) * orientation([a, b, c, to]) < 0
            && turns[0] != 0
            && turns == [turns[0]; 3]
    })
}
