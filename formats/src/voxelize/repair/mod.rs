//! Sorting whatever triangles a file has into solids and sheets.
//!
//! The solids are faces with weights, such that the weights around every edge cancel. That is all
//! that winding numbers need, so shells may touch and overlap, and a point is inside wherever its
//! winding number is not zero.

mod cavities;
mod equations;
mod holes;
mod patches;
mod sets;
mod shells;
mod stitch;

use glam::DVec3;
use rayon::prelude::*;

use self::patches::Patches;
use self::shells::{Kind, Shell};
use super::triangle::{centroid, normal};
use super::welded::{Face, Role, Welded};
use crate::mesh::Model;

/// A shell with more than this share cut out of it can be seen into, and so has no inside.
const PEEPHOLE: f64 = 1e-3;
const DIAGONALS: [DVec3; 4] = [
    DVec3::new(1.0, 1.0, 1.0),
    DVec3::new(-1.0, 1.0, 1.0),
    DVec3::new(1.0, -1.0, 1.0),
    DVec3::new(1.0, 1.0, -1.0),
];

pub(super) struct Repaired {
    /// The faces of the solids. Those on a boundary face outward.
    pub(super) solids: Welded,
    /// For each shell, whether it is one closed surface, with no walls inside it.
    pub(super) is_simple: Vec<bool>,
    /// Whether the solids are one plain shell and its cavities, so that nothing buries any face.
    pub(super) is_one_shell: bool,
    /// The model's triangles that bound no solid, and do not lie on one.
    pub(super) sheets: Vec<u32>,
    /// How many edges lie on the rims of sheets that are not meant to be seen through.
    pub(super) open_edges: usize,
}

impl Repaired {
    /// Takes every triangle as a sheet.
    pub(super) fn sheets(model: &Model, extent: u32) -> Self {
        let sheets = (0..model.triangles.len() as u32).collect();
        Self {
            solids: Welded::empty(extent),
            is_simple: Vec::new(),
            is_one_shell: false,
            sheets,
            open_edges: 0,
        }
    }

    /// Repairs a model whose positions are in voxels, from 0 to `extent`. `cut_shares` has how much
    /// of each triangle its material cuts out. With `covers_holes`, all that can be solid is.
    pub(super) fn new(model: &Model, extent: u32, cut_shares: &[f32], covers_holes: bool) -> Self {
        let mut mesh = Welded::new(model, extent);
        let half_edges = stitch::stitch(&mut mesh);
        let (patches, equations) = Patches::new(&mut mesh, &half_edges);
        drop(half_edges);
        let mut shells = shells::find(&mut mesh, &patches, equations);
        if !shells.is_empty() {
            reassign(&mut mesh, |face| face.role == Role::Sheet, role_of_sheet);
        }
        let open_edges = holes::cover(&mut mesh, &patches, &mut shells, covers_holes);
        face_outward(&mut mesh, &shells);
        if shells.len() > 1 {
            shells::vote(&mesh, &mut shells);
            cavities::hollow_out(&mut mesh, &shells);
        }
        if !covers_holes && !cut_shares.is_empty() {
            open_cut_shells(&mut mesh, shells.len(), cut_shares);
        }

        let sheets = mesh.faces.iter().filter(|face| face.role == Role::Sheet);
        let mut sheets = Vec::from_iter(sheets.map(|face| face.triangle));
        sheets.dedup();
        mesh.faces.retain(|face| face.weight != 0);
        mesh.forget_bvh();
        let Some(first) = mesh.faces.first().map(|face| face.shell) else {
            // Triangles with no area show too, as lines.
            return Self { open_edges, ..Self::sheets(model, extent) };
        };
        let is_simple = Vec::from_iter(shells.iter().map(|shell| shell.kind == Kind::Simple));
        let is_one_shell =
            is_simple[first as usize] && mesh.faces.iter().all(|face| face.shell == first);
        Self { solids: mesh, is_simple, is_one_shell, sheets, open_edges }
    }
}

/// Gives each face that is chosen the role that `judge` says, and turns it over if that says so.
fn reassign(
    mesh: &mut Welded,
    is_chosen: impl Fn(&Face) -> bool,
    judge: impl Fn(&Welded, &Face) -> (Role, bool) + Sync,
) {
    let chosen = Vec::from_iter((0..mesh.faces.len()).filter(|&nth| is_chosen(&mesh.faces[nth])));
    if chosen.is_empty() {
        return;
    }
    // Building it takes the same threads that would wait for it.
    mesh.bvh();
    let verdicts: Vec<_> = chosen.par_iter().map(|&nth| judge(mesh, &mesh.faces[nth])).collect();
    for (nth, (role, is_backward)) in chosen.into_iter().zip(verdicts) {
        mesh.faces[nth].role = role;
        if is_backward {
            mesh.faces[nth].turn_over();
        }
    }
}

/// A sheet that lies on a solid or in one, such as a face's second copy, must not add to it.
fn role_of_sheet(mesh: &Welded, face: &Face) -> (Role, bool) {
    let corners = mesh.corners(face);
    let middle = centroid(corners);
    let longest =
        (0..3).map(|nth| corners[nth].distance(corners[(nth + 1) % 3])).fold(0.0, f64::max);
    // Splitting leaves slivers, whose normals are all rounding.
    if normal(corners).length() <= mesh.epsilon() * longest {
        return (Role::Hidden, false);
    }
    let across = normal(corners).normalize();
    let is_near = |point: DVec3, way: DVec3| {
        [1.0, -1.0].iter().any(|side| mesh.is_inside(point + way * mesh.tolerance() * *side))
    };
    // Near a corner, straight behind the face may be beyond the solid's next face.
    let is_corner_near = |corner: DVec3| {
        let point = corner.lerp(middle, 0.05);
        [across].into_iter().chain(DIAGONALS).chain(DVec3::AXES).any(|way| is_near(point, way))
    };
    let is_covered = is_near(middle, across) && corners.into_iter().all(is_corner_near);
    (if is_covered { Role::Hidden } else { Role::Sheet }, false)
}

/// Makes sheets of the shells in which materials cut holes.
fn open_cut_shells(mesh: &mut Welded, shell_count: usize, cut_shares: &[f32]) {
    let mut excess = vec![0.0; shell_count];
    for face in mesh.faces.iter().filter(|face| face.weight != 0) {
        let share = cut_shares.get(face.triangle as usize).copied().unwrap_or_default();
        excess[face.shell as usize] +=
            normal(mesh.corners(face)).length() * (f64::from(share) - PEEPHOLE);
    }
    for face in
        mesh.faces.iter_mut().filter(|face| face.weight != 0 && excess[face.shell as usize] > 0.0)
    {
        face.weight = 0;
        if face.role == Role::Boundary {
            face.role = Role::Sheet;
        }
    }
}

/// Winds each boundary face so that its own shell's solid is behind it.
fn face_outward(mesh: &mut Welded, shells: &[Shell]) {
    let is_tangled = |face: &Face| {
        face.role == Role::Boundary && shells[face.shell as usize].kind == Kind::Tangled
    };
    mesh.faces.iter_mut().filter(|face| face.weight < 0).for_each(Face::turn_over);
    reassign(mesh, is_tangled, |mesh, face| {
        let corners = mesh.corners(face);
        let Some(normal) = normal(corners).try_normalize() else { return (Role::Hidden, false) };
        let is_solid = |side: f64| {
            let point = centroid(corners) + normal * mesh.epsilon() * side;
            mesh.winding(point, |other| other.shell == face.shell) != 0
        };
        match [is_solid(-1.0), is_solid(1.0)] {
            [true, true] => (Role::Hidden, false),
            [false, false] => role_of_sheet(mesh, face),
            [_, is_backward] => (Role::Boundary, is_backward),
        }
    });
}
