//! Mesh repair: sorting a triangle soup into closed solids and open sheets.
//!
//! The solids are faces with weights, such that the weights around every edge cancel. That is all
//! that winding numbers need, so shells may touch and overlap, and a point is inside wherever its
//! winding number is not zero.

mod cavities;
mod coverage;
mod equations;
mod holes;
mod materials;
mod parts;
mod patches;
mod rooms;
mod shells;
mod stitch;
mod union_find;

use rayon::prelude::*;

use self::coverage::Coverage;
use self::materials::Materials;
use self::patches::Patches;
use self::shells::{Shell, ShellKind};
use super::triangle::{centroid, normal};
use super::welded::{Face, FaceRole, WeldedMesh};
use crate::mesh::SourceModel;

/// A shell with more than this share cut out of it can be seen into, and so has no inside.
const MAX_CUT_SHARE: f64 = 1e-3;

pub(super) struct RepairedMesh {
    /// The faces of the solids. Those on a boundary face outward.
    pub(super) solids: WeldedMesh,
    /// For each shell, whether it is one closed surface, with no walls inside it.
    pub(super) is_simple: Vec<bool>,
    /// Whether the solids are one plain shell and its cavities, so that nothing buries any face.
    pub(super) is_one_shell: bool,
    /// The model's triangles that bound no solid, and do not lie on one.
    pub(super) sheets: Vec<u32>,
    /// How many edges lie on the rims of sheets that are not meant to be seen through.
    pub(super) open_edges: usize,
    /// How many sealed spaces among touching parts were filled, though they may be rooms.
    pub(super) ambiguous_rooms: usize,
}

impl RepairedMesh {
    /// Takes every triangle as a sheet.
    pub(super) fn sheets(model: &SourceModel, extent: u32) -> Self {
        let sheets = (0..model.triangles.len() as u32).collect();
        Self {
            solids: WeldedMesh::empty(extent),
            is_simple: Vec::new(),
            is_one_shell: false,
            sheets,
            open_edges: 0,
            ambiguous_rooms: 0,
        }
    }

    /// Repairs a model whose positions are in voxels, from 0 to `extent`. `cut_shares` has how much
    /// of each triangle its material cuts out. With `covers_holes`, all that can be solid is.
    pub(super) fn new(
        model: &SourceModel,
        extent: u32,
        cut_shares: &[f32],
        covers_holes: bool,
    ) -> Self {
        let mut mesh = WeldedMesh::new(model, extent);
        let materials = Materials::new(model, cut_shares, covers_holes);
        let half_edges = stitch::stitch(&mut mesh, &materials);
        let (patches, equations) = Patches::new(&mut mesh, &half_edges);
        drop(half_edges);
        let mut shells = shells::find(&mut mesh, &patches, &equations, &[]);
        let rooms = rooms::find(&mesh, &patches, &shells);
        if !rooms.equations.is_empty() {
            shells = shells::find(&mut mesh, &patches, &equations, &rooms.equations);
        }
        drop(equations);
        let mut covered = choose(&mesh, |face| !shells.is_empty() && face.role == FaceRole::Sheet);
        hide_covered(&mut mesh, &materials, &covered);
        covered.retain(|&nth| mesh.faces[nth].role == FaceRole::Hidden);
        let open_edges = holes::cover(&mut mesh, &patches, &mut shells, covers_holes);
        face_outward(&mut mesh, &shells, &materials);
        if shells.len() > 1 {
            shells::vote(&mesh, &mut shells);
            cavities::hollow_out(&mut mesh, &shells, &materials);
        }
        let has_opened = !covers_holes
            && !cut_shares.is_empty()
            && open_cut_shells(&mut mesh, &shells, &materials);
        // A sheet that seemed buried may be in a cavity, or in a shell that has been opened.
        if has_opened || mesh.faces.iter().any(|face| face.is_cavity) {
            hide_covered(&mut mesh, &materials, &covered);
        }

        // An invisible sheet fills no voxel, but would move the crossings of a solid beside it.
        let sheets = mesh
            .faces
            .iter()
            .filter(|face| face.role == FaceRole::Sheet && !materials.is_invisible(face));
        let mut sheets = Vec::from_iter(sheets.map(|face| face.triangle));
        sheets.dedup();
        mesh.faces.retain(|face| face.weight != 0);
        mesh.invalidate_bvh();
        let Some(first) = mesh.faces.first().map(|face| face.shell) else {
            // Triangles with no area show too, as lines.
            return Self { open_edges, ..Self::sheets(model, extent) };
        };
        let is_simple = Vec::from_iter(shells.iter().map(|shell| shell.kind == ShellKind::Simple));
        let is_one_shell =
            is_simple[first as usize] && mesh.faces.iter().all(|face| face.shell == first);
        Self {
            solids: mesh,
            is_simple,
            is_one_shell,
            sheets,
            open_edges,
            ambiguous_rooms: rooms.ambiguous,
        }
    }
}

/// What a face turns out to be.
struct Verdict {
    role: FaceRole,
    /// Whether the face must be flipped.
    is_backward: bool,
}

impl From<FaceRole> for Verdict {
    fn from(role: FaceRole) -> Self {
        Self { role, is_backward: false }
    }
}

/// The numbers of the faces that are chosen.
fn choose(mesh: &WeldedMesh, is_chosen: impl Fn(&Face) -> bool) -> Vec<usize> {
    (0..mesh.faces.len()).filter(|&nth| is_chosen(&mesh.faces[nth])).collect()
}

/// Applies `judge`'s verdict to each face that is `chosen`.
fn reassign(
    mesh: &mut WeldedMesh,
    materials: &Materials,
    chosen: &[usize],
    judge: impl Fn(&Coverage, &Face) -> Verdict + Sync,
) {
    if chosen.is_empty() {
        return;
    }
    // The BVH is built now, since that takes the same threads that would wait for it.
    mesh.bvh();
    let coverage = Coverage::new(mesh, materials);
    let verdicts: Vec<_> =
        chosen.par_iter().map(|&nth| judge(&coverage, &mesh.faces[nth])).collect();
    for (&nth, Verdict { role, is_backward }) in chosen.iter().zip(verdicts) {
        mesh.faces[nth].role = role;
        if is_backward {
            mesh.faces[nth].flip();
        }
    }
}

/// Hides those of some `sheets` that solids cover, and shows the others.
fn hide_covered(mesh: &mut WeldedMesh, materials: &Materials, sheets: &[usize]) {
    reassign(mesh, materials, sheets, |coverage, face| coverage.role(face).into());
}

/// Makes sheets of the shells in which materials cut holes. Tells whether there were any.
fn open_cut_shells(mesh: &mut WeldedMesh, shells: &[Shell], materials: &Materials) -> bool {
    // A decal that shares its rim with a face is in that face's complex, but opens nothing.
    let is_backed = |face: &Face| {
        let corners = mesh.corners(face);
        let across = normal(corners).normalize_or_zero();
        let range = -mesh.tolerance()..mesh.tolerance();
        shells[face.shell as usize].kind != ShellKind::Simple
            && mesh
                .hits(centroid(corners), across, range, |_| true)
                .any(|(other, _)| materials.cut_share(other) == 0.0)
    };
    let mut excess = vec![0.0; shells.len()];
    for face in mesh.faces.iter().filter(|face| face.weight != 0) {
        let share = materials.cut_share(face);
        let share = if share > 0.0 && is_backed(face) { 0.0 } else { share };
        excess[face.shell as usize] +=
            normal(mesh.corners(face)).length() * (f64::from(share) - MAX_CUT_SHARE);
    }
    for face in
        mesh.faces.iter_mut().filter(|face| face.weight != 0 && excess[face.shell as usize] > 0.0)
    {
        face.weight = 0;
        if face.role == FaceRole::Boundary {
            face.role = FaceRole::Sheet;
        }
    }
    excess.iter().any(|&excess| excess > 0.0)
}

/// Winds each boundary face so that its own shell's solid is behind it.
fn face_outward(mesh: &mut WeldedMesh, shells: &[Shell], materials: &Materials) {
    let is_unoriented = |face: &Face| {
        face.role == FaceRole::Boundary && shells[face.shell as usize].kind == ShellKind::Unoriented
    };
    mesh.faces.iter_mut().filter(|face| face.weight < 0).for_each(Face::flip);
    let unoriented = choose(mesh, is_unoriented);
    reassign(mesh, materials, &unoriented, |coverage, face| {
        let mesh = coverage.mesh;
        let corners = mesh.corners(face);
        let Some(normal) = normal(corners).try_normalize() else { return FaceRole::Hidden.into() };
        let is_solid = |side: f64| {
            let point = centroid(corners) + normal * mesh.epsilon() * side;
            mesh.winding(point, |other| other.shell == face.shell) != 0
        };
        match [is_solid(-1.0), is_solid(1.0)] {
            [true, true] => FaceRole::Hidden.into(),
            [false, false] => coverage.role(face).into(),
            [_, is_backward] => Verdict { role: FaceRole::Boundary, is_backward },
        }
    });
}
