//! The axes of wires, traced through the centroids of their cross-sections.
//!
//! The voxels that a line touches are joined face to face, and their centres lie up to √3/2 of a
//! voxel from it. A tilted wire under √3 voxels thick can therefore miss some of those centres, and
//! come out in pieces. Filling the voxels along its axis keeps it whole, and adds nothing to a wire
//! that was whole already.
//!
//! The mesh is cut at right angles to each of its creases, about once a voxel. Where the cut is a
//! small loop around solid, the loop's centroid lies on an axis. That holds for a slanting cut too,
//! so a crease need only run roughly along its wire. In a dense mesh, creases that nearly coincide
//! make a *bundle*, of which only one is cut.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use super::bvh::{Aabb, TriangleBvh};
use super::conservative::{Sheet, SheetKind};
use super::triangle::{Triangle, normal};
use super::welded::{Face, FaceRole, HalfEdge, WeldedMesh};

/// A cross-section that reaches this far from its centroid all round holds the centre of every voxel
/// that the axis touches. It is half a voxel's diagonal.
const SAFE_RADIUS: f64 = 0.867;
/// The widest cross-section of a wire, in voxels: that of a triangle around the safe radius. What is
/// wider is a wall or a body.
const MAX_WIDTH: f64 = 3.01;
/// A wire that reaches less than this many voxels from its axis is drawn as that alone. A wider one
/// may be a ribbon, and keeps its medial surface too.
const MAX_BARE_RADIUS: f64 = 1.0;
/// Sides that slope by more than this, which is 7 degrees, make the tip of a body and not a wire.
const MAX_TAPER: f64 = 0.125;
/// The most faces around a wire. It bounds the work for a dense mesh at a low resolution.
const MAX_SIDES: usize = 512;
/// The creases of a bundle have their ends in the same cells of a grid with this many steps to a
/// voxel, and their unit directions in the same cell too.
const BUNDLE_STEPS: f64 = 4.0;
/// Fewer creases than this are not a bundle, and each is cut.
const MIN_BUNDLE_SIZE: usize = 5;
/// Two faces whose normals have a greater cosine than this lie flat, with no crease between them.
const FLAT_COSINE: f64 = 0.99999;
/// Faces across a wire have normals whose cosine is under this, even if the wire has three sides.
const OPPOSED_COSINE: f32 = -0.45;
/// An axis that steps sideways by more voxels than this has reached another part.
const MAX_SIDESTEP: f64 = 0.45;
/// A loose end runs on for up to this many voxels, to reach the body or the wire that it meets.
const MAX_EXTENSION: f64 = 3.0;
/// Loose ends at one vertex that come within this many voxels of each other are a sharp bend.
const MAX_BEND_GAP: f64 = 0.75;
/// A gap of less than this many voxels is none.
const MIN_GAP: f64 = 0.05;
/// A point within this many voxels of a line is on it.
const COLLINEAR: f64 = 1e-4;
/// Moves an axis that runs exactly between voxels into one of them. Its parts differ, so that a
/// diagonal does not run through the voxels' edges either.
const NUDGE: DVec3 = DVec3::new(4.0 / 4096.0, 6.0 / 4096.0, 9.0 / 4096.0);

/// The axes of a mesh's wires.
pub(super) struct Wires {
    segments: Vec<Segment>,
    bvh: TriangleBvh,
}

impl Wires {
    pub(super) fn find(mesh: &WeldedMesh, is_one_shell: bool) -> Self {
        let half_edges = mesh.half_edges(narrow_faces(mesh).into_iter());
        let tracer = WireTracer { mesh, half_edges: &half_edges, is_one_shell };
        let edges = half_edges.par_chunk_by(|a, b| a.ends == b.ends);
        let creases: Vec<HalfEdge> =
            edges.map(|uses| uses[0]).filter(|&edge| tracer.is_crease(edge)).collect();
        let leaders = bundle_leaders(mesh, &creases);
        let trace = |nth: usize| (leaders[nth] == nth).then(|| tracer.trace(creases[nth]))?;
        let mut traces: Vec<Option<Trace>> =
            (0..creases.len()).into_par_iter().map(trace).collect();

        let mut segments = Vec::new();
        let mut ends_by_vertex = BTreeMap::<u32, Vec<AxisEnd>>::new();
        for (crease, &leader) in creases.iter().zip(&leaders) {
            let Some(trace) = &mut traces[leader] else { continue };
            segments.append(&mut trace.segments);
            // Every crease of a bundle has its ends, since the next leader may adjoin any of them.
            for &(side, end) in &trace.ends {
                ends_by_vertex.entry(crease.ends[side]).or_default().push(end);
            }
        }
        segments.par_extend(ends_by_vertex.par_iter().flat_map_iter(|(_, ends)| tracer.join(ends)));
        let bvh = TriangleBvh::new(segments.len(), |nth| segments[nth as usize].corners());
        Self { segments, bvh }
    }

    /// The axes, as triangles with no area.
    pub(super) fn sheets(&self) -> impl Iterator<Item = Sheet> {
        self.segments.iter().map(|segment| Sheet {
            corners: segment.corners().map(|point| point + NUDGE),
            triangle: segment.section.triangle,
            kind: SheetKind::Axis,
        })
    }

    /// Whether axes stand in for all of a piece of medial surface, which lies behind a face of `shell`
    /// that has this unit `normal`.
    pub(super) fn replaces(&self, piece: Triangle, shell: u32, normal: DVec3) -> bool {
        let is_covered = |point: DVec3| {
            let reach = Aabb::around([point]).grown(2.0 * MAX_BARE_RADIUS);
            self.bvh.search_around(point, |node| node.corners.intersects(&reach)).any(|(_, nth)| {
                let Segment { from, to, section } = self.segments[nth as usize];
                // An axis stops up to a radius short of its wire's end.
                let reach = section.outer_radius.hypot(section.inner_radius) + MIN_GAP;
                section.is_bare()
                    && section.shell == shell
                    // A wall that the wire stands on is not replaced.
                    && section.direction.dot(normal).abs() < 0.5
                    && distance_to_segment(point, from, to) <= reach
            })
        };
        (0..3).all(|nth| {
            let from = piece[nth];
            let to = piece[(nth + 1) % 3];
            let steps = from.distance(to) as usize + 1;
            (0..steps).all(|step| is_covered(from.lerp(to, step as f64 / steps as f64)))
        })
    }
}

/// The boundary faces that may have an opposed face within a wire's width.
fn narrow_faces(mesh: &WeldedMesh) -> Vec<u32> {
    let bvh = mesh.bvh();
    let in_leaf = |leaf| {
        let (own, faces) = bvh.leaf(leaf);
        let reach = own.corners.grown(MAX_WIDTH);
        let mut opposed = bvh.search(|node| {
            node.corners.intersects(&reach)
                && node.normals.dot_range(&own.normals)[0] < OPPOSED_COSINE
        });
        let faces = if opposed.next().is_some() { faces } else { &[] };
        faces.iter().copied().filter(|&face| mesh.faces[face as usize].role == FaceRole::Boundary)
    };
    (0..bvh.leaf_count()).into_par_iter().flat_map_iter(in_leaf).collect()
}

/// For each crease, the number of the one that is cut for it: the first of its bundle, or itself.
fn bundle_leaders(mesh: &WeldedMesh, creases: &[HalfEdge]) -> Vec<usize> {
    let key = |(nth, crease): (usize, &HalfEdge)| {
        let [from, to] = crease.ends.map(|vertex| mesh.position(vertex));
        let cells = [from, to, (to - from).normalize_or_zero()]
            .map(|point| (point * BUNDLE_STEPS).round().as_ivec3().to_array());
        ((mesh.faces[crease.face as usize].shell, cells), nth)
    };
    let mut keys = Vec::from_iter(creases.iter().enumerate().map(key));
    keys.par_sort_unstable();
    let mut leaders = Vec::from_iter(0..creases.len());
    for bundle in keys.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() >= MIN_BUNDLE_SIZE) {
        bundle.iter().for_each(|&(_, nth)| leaders[nth] = bundle[0].1);
    }
    leaders
}

/// A cross-section of a wire. Lengths are in voxels.
#[derive(Clone, Copy)]
struct Section {
    centroid: DVec3,
    /// The unit normal of its plane, which runs along the crease.
    direction: DVec3,
    /// The distance from the centroid to the nearest side.
    inner_radius: f64,
    /// The distance from the centroid to the farthest corner.
    outer_radius: f64,
    shell: u32,
    /// A triangle of the model that lies beside it.
    triangle: u32,
}

impl Section {
    fn is_bare(&self) -> bool {
        self.outer_radius < MAX_BARE_RADIUS
    }

    fn is_in_line_with(&self, other: &Self) -> bool {
        (other.centroid - self.centroid).reject_from_normalized(self.direction).length()
            < MAX_SIDESTEP
    }

    fn segment_to(self, to: DVec3) -> Segment {
        Segment { from: self.centroid, to, section: self }
    }
}

/// A straight stretch of an axis.
#[derive(Clone, Copy)]
struct Segment {
    from: DVec3,
    to: DVec3,
    /// The widest cross-section along it.
    section: Section,
}

impl Segment {
    fn corners(&self) -> Triangle {
        [self.from, self.to, self.to]
    }
}
/// The last cross-section of a stretch of axis.
#[derive(Clone, Copy)]
struct AxisEnd {
    section: Section,
    /// The unit vector along the crease that points away from the stretch.
    outward: DVec3,
}

/// What the cross-sections along one crease give.
#[derive(Default)]
struct Trace {
    segments: Vec<Segment>,
    /// The ends that lie at the crease's first vertex (0) or its second (1), where other creases may
    /// carry the axis on.
    ends: Vec<(usize, AxisEnd)>,
}

struct WireTracer<'a> {
    mesh: &'a WeldedMesh,
    /// The half-edges of the narrow faces, in order.
    half_edges: &'a [HalfEdge],
    is_one_shell: bool,
}

impl WireTracer<'_> {
    fn is_crease(&self, edge: HalfEdge) -> bool {
        self.twin(edge.ends, edge.is_rising).is_some_and(|twin| {
            let [first, second] = [edge, twin].map(|half| {
                normal(self.mesh.corners(&self.mesh.faces[half.face as usize])).normalize_or_zero()
            });
            first.dot(second) <= FLAT_COSINE
        })
    }

    /// Follows the axis along a crease, if that is on a wire.
    fn trace(&self, edge: HalfEdge) -> Option<Trace> {
        let [from, to] = edge.ends.map(|vertex| self.mesh.position(vertex));
        let (direction, length) = (to - from).normalize_and_length();
        // Cuts stay half a voxel from the vertices, so a bar on the grid grows no longer.
        let count = (length as usize).max(1);
        let sections = Vec::from_iter((0..count).filter_map(|nth| {
            let start = from.lerp(to, (nth as f64 + 0.5) / count as f64);
            Some((nth, self.cut(edge, start, direction)?))
        }));

        let mut trace = Trace::default();
        let stretches = sections.chunk_by(|(nth, section), (next_nth, next)| {
            nth + 1 == *next_nth && section.is_in_line_with(next)
        });
        for stretch in stretches {
            add_polyline(stretch.iter().map(|&(_, section)| section), &mut trace.segments);
            let (first_nth, first) = stretch[0];
            let (last_nth, last) = stretch[stretch.len() - 1];
            let ends = [(first, -direction, first_nth), (last, direction, count - 1 - last_nth)];
            for (side, (section, outward, cuts_beyond)) in ends.into_iter().enumerate() {
                let end = AxisEnd { section, outward };
                // At a sharp bend the last cut fails, since it runs down the next leg of the wire.
                if cuts_beyond <= 1 {
                    trace.ends.push((side, end));
                } else {
                    trace.segments.push(section.segment_to(self.tip(&end)));
                }
            }
        }
        (!sections.is_empty()).then_some(trace)
    }

    /// A half-edge that runs against the given direction between `ends`. Boundary faces all face
    /// outward, so this is the way on even where faces are doubled.
    fn twin(&self, ends: [u32; 2], is_rising: bool) -> Option<HalfEdge> {
        let uses = &self.half_edges[self.half_edges.partition_point(|half| half.ends < ends)..];
        let mut uses = uses.iter().take_while(|half| half.ends == ends);
        uses.find(|half| half.is_rising != is_rising).copied()
    }

    /// The cross-section through a point of an edge, if it is one of a wire that needs its axis.
    fn cut(&self, edge: HalfEdge, start: DVec3, direction: DVec3) -> Option<Section> {
        let sides = self.walk_around(edge, start, direction)?;
        let mut area = 0.0;
        let mut moment = DVec3::ZERO;
        let mut perimeter = 0.0;
        // How fast the area grows along the crease. It is zero for any cut through a prism.
        let mut growth = 0.0;
        for side in &sides {
            let fan = normal([start, side.from, side.to]).dot(direction);
            area += fan;
            moment += (side.from + side.to - 2.0 * start) * fan / 3.0;
            let length = side.from.distance(side.to);
            let slope = side.normal.dot(direction) / side.normal.cross(direction).length();
            perimeter += length;
            growth -= slope * length;
        }
        let centroid = start + moment / area;
        let distances = sides.iter().map(|side| distance_to_segment(centroid, side.from, side.to));
        let inner_radius = distances.fold(f64::MAX, f64::min);
        let outer_radius = sides.iter().map(|side| side.to.distance(centroid)).fold(0.0, f64::max);
        let Face { shell, triangle, .. } = self.mesh.faces[edge.face as usize];
        let is_wire = centroid.is_finite()
            && inner_radius < SAFE_RADIUS
            && growth.abs() < MAX_TAPER * perimeter
            // A narrow hole or a pipe has such a loop too.
            && self.mesh.is_inside(centroid)
            && !self.is_attached(&sides, shell);
        is_wire.then_some(Section {
            centroid,
            direction,
            inner_radius,
            outer_radius,
            shell,
            triangle,
        })
    }

    /// Follows the plane through `start` from face to face. Gives the loop, if it is narrow.
    fn walk_around(
        &self,
        edge: HalfEdge,
        start: DVec3,
        direction: DVec3,
    ) -> Option<Vec<SectionSide>> {
        let height = |vertex: u32| (self.mesh.position(vertex) - start).dot(direction);
        let mut sides = Vec::new();
        let mut entry = edge;
        let mut from = start;
        while sides.len() < MAX_SIDES {
            let face = &self.mesh.faces[entry.face as usize];
            let apex = face.vertices.into_iter().find(|vertex| !entry.ends.contains(vertex))?;
            let is_across = |&end: &u32| (height(end) < 0.0) != (height(apex) < 0.0);
            let base = entry.ends.into_iter().find(is_across)?;
            let share = height(base) / (height(base) - height(apex));
            let to = self.mesh.position(base).lerp(self.mesh.position(apex), share);
            if to.distance(start) > MAX_WIDTH {
                return None;
            }
            let normal = normal(self.mesh.corners(face)).normalize_or_zero();
            sides.push(SectionSide { from, to, normal });

            let exit = [base.min(apex), base.max(apex)];
            if exit == edge.ends {
                sides.retain(|side| side.normal != DVec3::ZERO && side.from != side.to);
                return Some(sides);
            }
            let [a, b, c] = face.vertices;
            entry = self.twin(exit, [[a, b], [b, c], [c, a]].contains(&exit))?;
            from = to;
        }
        None
    }

    /// Whether another shell, a voxel or more thick, adjoins some side of a cross-section. The wire
    /// then only roughens that shell, and is left to the centres like the rest of it.
    fn is_attached(&self, sides: &[SectionSide], shell: u32) -> bool {
        // Eight directions find any shell that is much wider than the wire.
        let mut probed = sides.iter().step_by(sides.len().div_ceil(8));
        !self.is_one_shell
            && probed.any(|side| {
                [MIN_GAP, 1.0].into_iter().all(|distance| {
                    let point = side.from.midpoint(side.to) + side.normal * distance;
                    self.mesh.winding(point, |face| face.shell != shell) != 0
                })
            })
    }

    /// Links the ends that meet at one vertex, and extends those that nothing carries on.
    fn join(&self, ends: &[AxisEnd]) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut tips = Vec::<DVec3>::new();
        for end @ AxisEnd { section, outward } in ends {
            let carries_on = |other: &&AxisEnd| {
                other.outward.dot(*outward) < -0.5
                    && (section.is_in_line_with(&other.section)
                        || other.section.is_in_line_with(section))
            };
            if let Some(next) = ends.iter().find(carries_on) {
                segments.push(section.segment_to(next.section.centroid));
                continue;
            }
            let tip = self.tip(end);
            segments.push(section.segment_to(tip));
            if let Some(&other) = tips.iter().find(|other| other.distance(tip) < MAX_BEND_GAP) {
                segments.push(Segment { from: tip, to: other, section: *section });
            }
            tips.push(tip);
        }
        segments
    }

    /// Where a loose end stops: one radius short of the surface, which at a sharp bend or a junction
    /// is on the axis of the wire that it meets. If another shell lies beyond, it runs on into that.
    fn tip(&self, &AxisEnd { section, outward }: &AxisEnd) -> DVec3 {
        let at = |distance: f64| section.centroid + outward * distance;
        let reach = MAX_EXTENSION + section.inner_radius;
        let exit = self
            .mesh
            .hits(section.centroid, outward, 0.0..reach, |_| true)
            .filter(|(face, _)| face.shell == section.shell && face.role == FaceRole::Boundary)
            .map(|(_, distance)| distance)
            .filter(|&distance| distance > 0.0)
            .fold(reach, f64::min);
        let beyond = [MIN_GAP, SAFE_RADIUS].map(|depth| at(exit + depth));
        let in_solid = beyond.into_iter().take_while(|&point| self.mesh.is_inside(point));
        in_solid.last().unwrap_or(at((exit - section.inner_radius).max(0.0)))
    }
}

/// Where one face crosses the plane of a cross-section.
struct SectionSide {
    from: DVec3,
    to: DVec3,
    /// The face's unit normal.
    normal: DVec3,
}

fn distance_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    point.distance(from + along * share.clamp(0.0, 1.0))
}

/// Adds a segment for each straight run of centroids, so that a long wire takes little memory.
fn add_polyline(mut sections: impl Iterator<Item = Section>, segments: &mut Vec<Segment>) {
    let Some(first) = sections.next() else { return };
    let mut run = first.segment_to(first.centroid);
    for section in sections {
        let is_straight = distance_to_segment(run.to, run.from, section.centroid) <= COLLINEAR;
        if !is_straight || section.is_bare() != run.section.is_bare() {
            segments.push(run);
            run = Segment { from: run.to, to: run.to, section };
        }
        run.to = section.centroid;
        if section.outer_radius > run.section.outer_radius {
            run.section = section;
        }
    }
    segments.push(run);
}
