//! Hole filling: covering each boundary loop of an open surface with a triangle fan.

use std::collections::BTreeMap;

use glam::DVec3;

use super::patches::Patches;
use super::shells::{Shell, ShellKind};
use super::union_find::DisjointSets;
use crate::voxelize::triangle::normal;
use crate::voxelize::welded::{Face, FaceRole, HalfEdge, WeldedMesh, by_edge};

/// Holes are only cracks if their area is less than this share of their surface's.
const MAX_CRACK_SHARE: f64 = 1e-6;

/// Sheets that are connected.
#[derive(Default)]
struct OpenSurface {
    faces: Vec<u32>,
    /// The uses of edges that no use in the other direction cancels.
    rims: Vec<HalfEdge>,
}

/// Makes a shell of each open surface whose holes are cracks, or of every one with `covers_all`. Gives
/// the number of edges on the rims that are left.
pub(super) fn cover(
    mesh: &mut WeldedMesh,
    patches: &Patches,
    shells: &mut Vec<Shell>,
    covers_all: bool,
) -> usize {
    let mut open_edges = 0;
    let mut sets = DisjointSets::new(mesh.points.len());
    for OpenSurface { faces, rims } in surfaces(mesh) {
        let own_points = mesh.points.len();
        let covers = fans(mesh, &rims, &mut sets);
        let Measures { area: own_area, volume: own_volume } =
            measure(mesh, faces.iter().map(|&nth| &mesh.faces[nth as usize]));
        let Measures { area: cover_area, volume: cover_volume } = measure(mesh, covers.iter());
        let volume = own_volume + cover_volume;
        let has_thickness = 2.0 * volume.abs() > mesh.epsilon() * (own_area + cover_area);
        if !(has_thickness && (covers_all || cover_area <= MAX_CRACK_SHARE * own_area)) {
            mesh.points.truncate(own_points);
            open_edges += rims.len();
            continue;
        }

        let patch = |&face: &u32| patches.of_face[face as usize];
        let is_one_patch = faces.iter().all(|face| patch(face) == patch(&faces[0]));
        let kind = if is_one_patch { ShellKind::Simple } else { ShellKind::Unoriented };
        let shell = shells.len() as u32;
        let weight = volume.signum() as i64;
        let outline = weight as i32;
        shells.push(Shell { kind, volume: volume.abs(), facing: weight as i8, is_mixed: false });
        for nth in faces {
            let face = &mut mesh.faces[nth as usize];
            *face = Face { shell, weight, outline, role: FaceRole::Boundary, ..*face };
        }
        mesh.faces.extend(covers.into_iter().map(|face| Face { shell, weight, outline, ..face }));
        mesh.invalidate_bvh();
    }
    open_edges
}

fn surfaces(mesh: &WeldedMesh) -> impl Iterator<Item = OpenSurface> + use<> {
    let sheets =
        || mesh.all_faces().filter(|&nth| mesh.faces[nth as usize].role == FaceRole::Sheet);
    let half_edges = mesh.half_edges(sheets());
    let mut sets = DisjointSets::new(mesh.faces.len());
    for uses in by_edge(&half_edges) {
        uses.iter().for_each(|edge| sets.join(uses[0].face, edge.face));
    }
    let mut surfaces = BTreeMap::<u32, OpenSurface>::new();
    sheets().for_each(|face| surfaces.entry(sets.find(face)).or_default().faces.push(face));
    for uses in by_edge(&half_edges) {
        let excess: i64 = uses.iter().map(HalfEdge::sign).sum();
        let rims = uses
            .iter()
            .filter(|edge| edge.is_rising == (excess > 0))
            .take(excess.unsigned_abs() as usize);
        rims.for_each(|&edge| surfaces.entry(sets.find(edge.face)).or_default().rims.push(edge));
    }
    surfaces.into_values()
}

/// A fan for each hole, from a new vertex at the mean of its rim. `sets` is of the mesh's own vertices.
fn fans(mesh: &mut WeldedMesh, rims: &[HalfEdge], sets: &mut DisjointSets) -> Vec<Face> {
    // Another surface may have joined these vertices along its own rims.
    rims.iter().flat_map(|edge| edge.ends).for_each(|vertex| sets.isolate(vertex));
    rims.iter().for_each(|edge| sets.join(edge.ends[0], edge.ends[1]));
    let mut holes = BTreeMap::<_, Vec<&HalfEdge>>::new();
    for edge in rims {
        holes.entry(sets.find(edge.ends[0])).or_default().push(edge);
    }

    let mut covers = Vec::new();
    for rim in holes.values() {
        let ends = rim.iter().flat_map(|edge| edge.ends);
        let sum: DVec3 = ends.map(|end| mesh.points[end as usize].as_dvec3()).sum();
        let middle = mesh.points.len() as u32;
        mesh.points.push((sum / (2 * rim.len()) as f64).round().as_ivec3());
        for &&HalfEdge { ends: [low, high], face, is_rising } in rim {
            let vertices = if is_rising { [high, low, middle] } else { [low, high, middle] };
            covers.push(Face { vertices, role: FaceRole::Hidden, ..mesh.faces[face as usize] });
        }
    }
    covers
}

#[derive(Default)]
struct Measures {
    /// The area of some faces, in square voxels.
    area: f64,
    /// The signed volume of their cone from the origin, in cubic voxels.
    volume: f64,
}

fn measure<'a>(mesh: &WeldedMesh, faces: impl Iterator<Item = &'a Face>) -> Measures {
    faces.map(|face| mesh.corners(face)).fold(
        Measures::default(),
        |Measures { area, volume }, corners| {
            let normal = normal(corners);
            Measures {
                area: area + normal.length() / 2.0,
                volume: volume + normal.dot(corners[0]) / 6.0,
            }
        },
    )
}
