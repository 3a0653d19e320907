//! Blunting *knife edges*: those whose two triangles lie almost on each other.
//!
//! On rough ground, two slivers may each face nearly as their crossings do, and still lie back to back. No test of one
//! cell shows that, so they are looked for in the finished mesh. One of their corners then takes the shortest of a few
//! steps after which no triangle around it clashes.

use glam::{DVec2, DVec3, Vec3A, Vec3Swizzles};
use hashbrown::{HashMap, HashSet};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::adjacency::starting_at;
use crate::intersections::{FOLD_COSINE, clash};
use crate::mesh::Mesh;
use crate::triangle::{area_normal, bounds, columns_under, height_at};

/// The cosine of 168 degrees. A blunter edge may be the data's own, as on a narrow ridge.
const KNIFE_COSINE: f32 = -0.978;
/// The cosine of 83 degrees. One of two triangles at a knife edge is turned farther than this from any third.
const CREASE_COSINE: f32 = 0.122;
/// How far a corner may move, in voxels. Each is a multiple of the precision of vertices.
const STEPS: [f64; 8] =
    [1.0 / 512.0, 1.0 / 128.0, 1.0 / 64.0, 1.0 / 32.0, 1.0 / 16.0, 0.125, 0.25, 0.375];
const MAX_STEP: f64 = STEPS[STEPS.len() - 1];
/// How far the ground over a heightmap's sample may rise or sink, for each of a triangle's three corners.
const MAX_LIFT: f64 = 0.003;
/// How many voxels a triangle reaches from a corner, unless it is simplified and so no longer keeps to the samples.
const MAX_REACH: f64 = 3.0;

/// The corners of two triangles: the ends of their edge, and the third of each.
type Knife = [u32; 4];

/// With `clamp`, no corner leaves its cell.
pub(crate) fn unfolded(mut mesh: Mesh, clamp: bool) -> Mesh {
    let mut moved = HashSet::new();
    for (knife, near) in surrounded_knives(&mesh) {
        let [a, b, c, d] = knife;
        // An earlier step may have blunted this edge too.
        if clash(&mesh, [a, b, c], [b, a, d]) {
            // No corner moves twice, or it could leave its surroundings.
            let corners = Vec::from_iter(knife.into_iter().filter(|it| !moved.contains(it)));
            moved.extend(blunt(&mut mesh, &corners, &near, clamp));
        }
    }
    mesh
}

/// Each knife edge, with the triangles that decide how it is blunted.
pub(crate) fn surrounded_knives(mesh: &Mesh) -> Vec<(Knife, Vec<[u32; 3]>)> {
    let knives = knives(mesh);
    let surroundings = surroundings(mesh, &knives);
    knives.into_iter().zip(surroundings).collect()
}

/// The knife edges, in order. Only the few edges along creases are paired up.
fn knives(mesh: &Mesh) -> Vec<Knife> {
    let normal =
        |corners: [u32; 3]| area_normal(mesh.corners_of(corners)).as_vec3a().normalize_or_zero();
    let mut first_normals = vec![Vec3A::ZERO; mesh.positions.len()];
    let mut is_on_crease = vec![false; mesh.positions.len()];
    for &corners in &mesh.triangles {
        let own = normal(corners);
        for corner in corners.map(|it| it as usize) {
            let first = &mut first_normals[corner];
            *first = if *first == Vec3A::ZERO { own } else { *first };
            is_on_crease[corner] |= first.dot(own) < CREASE_COSINE;
        }
    }
    let mut thirds = HashMap::new();
    let mut knives = Vec::new();
    for &[a, b, c] in &mesh.triangles {
        for [from, to, third] in [[a, b, c], [b, c, a], [c, a, b]] {
            if !(is_on_crease[from as usize] && is_on_crease[to as usize]) {
                continue;
            }
            match thirds.remove(&[to, from]) {
                Some(other)
                    if normal([from, to, third]).dot(normal([to, from, other])) < KNIFE_COSINE =>
                {
                    knives.push([from, to, third, other]);
                }
                Some(_) => {}
                None => _ = thirds.insert([from, to], third),
            }
        }
    }
    knives
}

/// For each knife edge, all the triangles that those around its corners could meet, themselves included.
fn surroundings(mesh: &Mesh, knives: &[Knife]) -> Vec<Vec<[u32; 3]>> {
    let mut near = vec![Vec::new(); knives.len()];
    if knives.is_empty() {
        return near;
    }
    let mut reaches = vec![None; mesh.positions.len()];
    for &corner in knives.as_flattened() {
        reaches[corner as usize] = Some([mesh.positions[corner as usize]; 2]);
    }
    let widened = |[low, high]: [DVec3; 2], [from, to]: [DVec3; 2]| [low.min(from), high.max(to)];
    for &corners in &mesh.triangles {
        for corner in corners {
            if let Some(reach) = &mut reaches[corner as usize] {
                *reach = widened(*reach, bounds(mesh.corners_of(corners)));
            }
        }
    }
    // Both of two triangles may have corners that move.
    let entry = |(number, knife): (usize, &Knife)| {
        let [low, high] = knife.iter().filter_map(|&it| reaches[it as usize]).reduce(widened)?;
        let margin = 2.0 * MAX_STEP;
        Some(GeomWithData::new(
            Rectangle::from_corners((low - margin).to_array(), (high + margin).to_array()),
            number,
        ))
    };
    let tree = RTree::bulk_load(knives.iter().enumerate().filter_map(entry).collect());
    for &corners in &mesh.triangles {
        let [low, high] = bounds(mesh.corners_of(corners)).map(|it| it.to_array());
        tree.locate_in_envelope_intersecting(AABB::from_corners(low, high))
            .for_each(|it| near[it.data].push(corners));
    }
    near
}

/// Moves one of some corners, and gives it; or none, if no step helps.
fn blunt(mesh: &mut Mesh, corners: &[u32], near: &[[u32; 3]], clamp: bool) -> Option<u32> {
    let stars = Vec::from_iter(corners.iter().filter_map(|&corner| Star::of(mesh, corner, near)));
    let ways = (0..27)
        .filter(|&it| it != 13)
        .map(|it| DVec3::from([it / 9, it / 3 % 3, it % 3].map(|it| f64::from(it - 1))));
    let mut steps = Vec::from_iter(
        STEPS.into_iter().flat_map(|length| ways.clone().map(move |way| way * length)),
    );
    steps.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    for step in steps {
        for star in stars.iter().filter(|it| it.allows(step) && (!clamp || it.stays_in_cell(step)))
        {
            mesh.positions[star.center as usize] = star.place + step;
            if star.is_sound(mesh, near) {
                return Some(star.center);
            }
            mesh.positions[star.center as usize] = star.place;
        }
    }
    None
}

/// The triangles around a corner, as they were before it moved.
struct Star {
    center: u32,
    place: DVec3,
    /// Each starts at the centre.
    triangles: Vec<[u32; 3]>,
    normals: Vec<DVec3>,
}

impl Star {
    /// `None` on the rim of an open mesh, where another mesh has the same corner.
    fn of(mesh: &Mesh, center: u32, near: &[[u32; 3]]) -> Option<Self> {
        let around = near.iter().filter(|it| it.contains(&center));
        let triangles = Vec::from_iter(around.map(|&it| starting_at(it, center)));
        let normals = triangles.iter().map(|&it| area_normal(mesh.corners_of(it))).collect();
        let is_surrounded =
            triangles.iter().all(|it| triangles.iter().any(|next| next[1] == it[2]));
        is_surrounded.then(|| Self {
            center,
            place: mesh.positions[center as usize],
            triangles,
            normals,
        })
    }

    fn is_on_heightmap(&self) -> bool {
        self.normals.iter().all(|it| it.y >= 0.0)
    }

    /// A sample of a heightmap stays where it is, and a corner stays in the plane of a block's face.
    fn allows(&self, step: DVec3) -> bool {
        let is_sample = self.is_on_heightmap() && self.place.xz().fract_gl() == DVec2::splat(0.5);
        !is_sample && !(self.place.fract().cmpeq(DVec3::ZERO) & step.cmpne(DVec3::ZERO)).any()
    }

    fn stays_in_cell(&self, step: DVec3) -> bool {
        let [from, to] = [self.place - 0.5, self.place + step - 0.5];
        to.cmpge(from.ceil() - 1.0).all() && to.cmple(from.floor() + 1.0).all()
    }

    /// Whether the triangles are without fault, now that the centre has moved.
    fn is_sound(&self, mesh: &Mesh, near: &[[u32; 3]]) -> bool {
        let is_on_heightmap = self.is_on_heightmap();
        let keeps_shape = |(&corners, &old): (&[u32; 3], &DVec3)| {
            let new = area_normal(mesh.corners_of(corners));
            new.dot(old) > FOLD_COSINE * new.length() * old.length()
                && (!is_on_heightmap || new.y >= 0.0)
        };
        let meets = |own: [u32; 3], other: [u32; 3]| {
            let [low, high] = bounds(mesh.corners_of(own));
            let [from, to] = bounds(mesh.corners_of(other));
            low.cmple(to).all()
                && from.cmple(high).all()
                && starting_at(other, self.center) != own
                && clash(mesh, own, other)
        };
        // Most steps fail among the triangles themselves.
        self.triangles.iter().zip(&self.normals).all(keeps_shape)
            && [&self.triangles, near].iter().all(|others| {
                self.triangles.iter().all(|&own| !others.iter().any(|&other| meets(own, other)))
            })
            && (!is_on_heightmap || self.keeps_heights(mesh))
    }

    /// Whether the triangles pass over the centres of columns at the heights that they had there.
    fn keeps_heights(&self, mesh: &Mesh) -> bool {
        let height = |center: DVec3, column: DVec2| {
            self.triangles.iter().find_map(|&corners| {
                let [_, b, c] = mesh.corners_of(corners);
                height_at([center, b, c], column)
            })
        };
        let moved = mesh.positions[self.center as usize];
        let columns = columns_under([self.place - MAX_REACH, self.place, self.place + MAX_REACH]);
        columns.map(|it| it.as_dvec2() + 0.5).all(|column| {
            height(self.place, column)
                .zip(height(moved, column))
                .is_none_or(|(old, new)| (new - old).abs() <= MAX_LIFT)
        })
    }
}
