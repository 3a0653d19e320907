//! From the faces of one patch to triangles: splits, fans and arcs, or else marching cubes.

use budwood_octree::backend::{Face, Patch, PatchCrossing, Vertex};
use budwood_octree::{Reader, Region, Solver};
use glam::{IVec3, Vec3, Vec3A};
use hashbrown::HashSet;

use super::facing::{folded_sides, is_flawed, is_folded};
use super::piece::Piece;
use super::placement::{Placed, Sheet, Standing, arc_normal, is_wall, plain_place};
use super::polygons::SharpVertex;
use super::rules::{Rules, Style};
use super::samples::{MAX_HEIGHT_ERROR, is_cut_off};
use crate::error::Result;

/// More than the rounding of a triple product of vectors within a face.
const ROUNDING: f32 = 1e-5;
/// Opposite corners that are nearer than this have found the same tip. Only along an edge can they be merged.
const SAME_TIP: f32 = 0.05;

/// The buffers of one thread.
pub(super) struct Triangulator<'a> {
    patch: Patch,
    rules: &'a Rules,
    placed: Vec<Placed>,
    /// The sides of faces that give way to arcs, each with its lower vertex first.
    arcs: HashSet<[u32; 2]>,
    /// Whether each vertex is an end of such a side.
    has_arc: Vec<bool>,
}

impl<'a> Triangulator<'a> {
    pub(super) fn new(patch: Patch, rules: &'a Rules) -> Self {
        let patch = if rules.style == Style::Blocks { patch.blocky() } else { patch };
        Self { patch, rules, placed: Vec::new(), arcs: HashSet::new(), has_arc: Vec::new() }
    }

    /// A piece that has a sharp vertex gets no triangles if it `may_wait`.
    pub(super) fn fit(
        &mut self,
        reader: &Reader,
        region: Region,
        solver: &dyn Solver,
        may_wait: bool,
        piece: &mut Piece,
    ) -> Result<()> {
        self.patch.fit(reader, region, solver)?;
        piece.start(region, self.patch.faces().len(), self.rules);
        if self.rules.style == Style::MarchingCubes {
            self.march(piece);
            return Ok(());
        }
        self.place_vertices(piece);
        if may_wait && !piece.polygons.sharp.is_empty() {
            return Ok(());
        }
        self.find_arcs(piece);
        for (face, &normal) in self.patch.faces().iter().zip(self.patch.face_normals()) {
            self.add_face(face, normal, piece);
        }
        Ok(())
    }

    fn place_vertices(&mut self, piece: &mut Piece) {
        let Self { patch, rules, placed, .. } = self;
        let mut buffer = [PatchCrossing::default(); 12];
        placed.clear();
        for vertex in patch.vertices() {
            let cell = piece.locate(vertex.cell);
            let is_block =
                || vertex.position == (vertex.cell + 1).as_vec3() && patch.is_of_blocks(vertex);
            let as_fitted =
                |standing| Placed { position: vertex.position, standing, is_on_wall: false };
            let place = match rules.style {
                Style::Clean => plain_place(patch, vertex).unwrap_or_else(|| {
                    piece.polygons.is_rough = true;
                    Sheet::new(patch, vertex, &mut buffer)
                        .place(|| rules.freedom(cell, vertex.sheet))
                }),
                Style::Nets if !vertex.is_alone() => as_fitted(Standing::Crowded),
                _ if rules.style == Style::Blocks || is_block() => as_fitted(Standing::Block),
                _ => as_fitted(Standing::Inside),
            };
            let number = piece.add_vertex(vertex, place.position, rules);
            if !matches!(place.standing, Standing::Block | Standing::Inside | Standing::Crowded) {
                piece.polygons.sharp.push(SharpVertex { number, cell, standing: place.standing });
            }
            placed.push(place);
        }
    }

    fn find_arcs(&mut self, piece: &Piece) {
        let vertices = self.patch.vertices();
        self.arcs.clear();
        self.has_arc.clear();
        self.has_arc.resize(vertices.len(), false);
        let has_knots = self.has_knots();
        if self.rules.style != Style::Clean && !has_knots {
            return;
        }
        for (face, &normal) in self.patch.faces().iter().zip(self.patch.face_normals()) {
            let point = point_of(face);
            let spoke =
                |corner: usize| self.placed[face.vertices[corner] as usize].position - point;
            let is_inner = !piece.is_on_wall(face.at) && !piece.is_on_wall(face.at - 1);
            if is_inner
                && !has_knots
                && folded_sides([spoke(0), spoke(1), spoke(2), spoke(3)], normal) == 0
            {
                continue;
            }
            let crossing = self.patch.crossing_of(face);
            for corner in 0..4 {
                let [from, to] = [corner, (corner + 1) % 4].map(|it| face.vertices[it] as usize);
                // Beyond a wall of the patch, the face on the other side is not here to speak for itself.
                let folds_beyond =
                    || self.folds([to, from], &self.patch.crossing_after(&vertices[to], &crossing));
                let is_on_wall = |it: usize| piece.is_on_wall(vertices[it].cell);
                if self.is_knot(from, to)
                    || self.folds([from, to], &crossing)
                    || is_on_wall(from) && is_on_wall(to) && folds_beyond()
                {
                    self.arcs.insert([from.min(to) as u32, from.max(to) as u32]);
                    self.has_arc[from] = true;
                    self.has_arc[to] = true;
                }
            }
        }
    }

    fn has_knots(&self) -> bool {
        let mut vertices = self.patch.vertices().iter().zip(&self.placed);
        vertices.any(|(vertex, placed)| placed.standing == Standing::Crowded || vertex.is_doubled())
    }

    /// Whether a side leads to a cell with several sheets, or four faces would share it.
    #[inline]
    fn is_knot(&self, from: usize, to: usize) -> bool {
        let [a, b]: [&Vertex; 2] = [from, to].map(|it| &self.patch.vertices()[it]);
        [from, to].iter().any(|&it| self.placed[it].standing == Standing::Crowded)
            || a.is_doubled() && a.crosses_twice(b.cell) && b.crosses_twice(a.cell)
    }

    /// Whether the triangle between a side and a crossing would fold, where an arc can mend that.
    #[inline(always)]
    fn folds(&self, side: [usize; 2], crossing: &PatchCrossing) -> bool {
        let &PatchCrossing { point, normal, .. } = crossing;
        let [a, b] = side.map(|it| &self.placed[it]);
        let cuts_wall = || {
            let [from, to] = side.map(|it| &self.patch.vertices()[it]);
            from.cell.y != to.cell.y
                || is_wall(crossing)
                || is_wall(&self.patch.crossing_after(to, crossing))
        };
        self.rules.style == Style::Clean
            && is_folded((a.position - point).into(), (b.position - point).into(), normal.into())
            && !(a.is_on_wall && b.is_on_wall && cuts_wall())
            && a.standing != Standing::Loose
            && b.standing != Standing::Loose
    }

    #[inline]
    fn add_face(&self, face: &Face, normal: Vec3, piece: &mut Piece) {
        let placed = |corner: usize| &self.placed[face.vertices[corner] as usize];
        let corners = [placed(0), placed(1), placed(2), placed(3)];
        let is_arc = |corner: usize| {
            let [from, to] = [corner, (corner + 1) % 4].map(|it| face.vertices[it]);
            self.has_arc[from as usize] && self.arcs.contains(&[from.min(to), from.max(to)])
        };
        let arcs = [is_arc(0), is_arc(1), is_arc(2), is_arc(3)];
        let is_block =
            arcs == [false; 4] && corners.iter().all(|it| it.standing == Standing::Block);
        piece.polygons.block_faces += usize::from(is_block);
        if is_block && self.rules.keeps_quads {
            return piece
                .polygons
                .quads
                .push((face.vertices, face.voxel.material().unwrap_or_default()));
        }
        let diagonal = match self.rules.style {
            _ if arcs != [false; 4] => None,
            Style::Clean | Style::Nets if !is_block => self.diagonal(face, normal, corners),
            _ => Some(0),
        };
        let Some(first) = diagonal else { return self.add_fan(face, arcs, piece) };
        let [a, b, c, d] = [0, 1, 2, 3].map(|corner| face.vertices[(first + corner) % 4]);
        let plane = [point_of(face), normal];
        piece.add_triangle([a, b, c], face, plane, self.rules);
        piece.add_triangle([a, c, d], face, plane, self.rules);
    }

    /// The corner from which a face can be split, if it can.
    #[inline]
    fn diagonal(&self, face: &Face, normal: Vec3, corners: [&Placed; 4]) -> Option<usize> {
        let ground = face.at.as_vec3() + 0.5;
        let at = |corner: usize| Vec3A::from(corners[corner % 4].position - ground);
        let from = |first: usize| [at(first), at(first + 1), at(first + 2), at(first + 3)];
        let is_sound = |[a, b, c, d]: [Vec3A; 4]| {
            !(is_flawed(b - a, c - a, normal.into()) | is_flawed(c - a, d - a, normal.into()))
        };
        let is_level = |split: &Split| {
            let depth = (point_of(face) - ground).y.abs();
            face.outward.y == 0
                || split.depth().is_none_or(|it| (it - depth).abs() <= MAX_HEIGHT_ERROR)
                || is_cut_off(&self.patch, face, normal)
        };
        if corners.iter().any(|it| it.standing == Standing::Loose) {
            let is_tip = |&first: &usize| {
                corners[first].position.distance(corners[first + 2].position) < SAME_TIP
            };
            let first = (0..2)
                .find(is_tip)
                .or_else(|| (0..2).find(|&first| is_sound(from(first))))
                .unwrap_or(0);
            return (!is_sound(from(first)) || is_level(&Split::new(from(first), face.outward)))
                .then_some(first);
        }
        // The triangles of a sharp vertex get an exact test, and so need not keep to their tetrahedra.
        let is_reviewed = |first: usize| {
            [first, first + 2].iter().any(|&it| corners[it].standing == Standing::Sharp)
        };
        (0..2).find(|&first| {
            let split = Split::new(from(first), face.outward);
            (split.is_enveloped() || is_reviewed(first))
                && (self.rules.style == Style::Nets || is_sound(from(first)) && is_level(&split))
        })
    }

    fn add_fan(&self, face: &Face, arcs: [bool; 4], piece: &mut Piece) {
        let crossing = self.patch.crossing_of(face);
        let middle = piece.vertex_on(&crossing, self.rules);
        for (corner, is_arc) in arcs.into_iter().enumerate() {
            let [from, to] = [corner, (corner + 1) % 4].map(|it| face.vertices[it]);
            if is_arc {
                // The face on the other side adds the triangle between the arc and `from`.
                let other =
                    self.patch.crossing_after(&self.patch.vertices()[to as usize], &crossing);
                let corners = [to, middle, piece.vertex_on(&other, self.rules)];
                let plane = [crossing.point.midpoint(other.point), arc_normal(&crossing, &other)];
                piece.add_triangle(corners, face, plane, self.rules);
            } else {
                piece.add_triangle(
                    [middle, from, to],
                    face,
                    [crossing.point, crossing.normal],
                    self.rules,
                );
            }
        }
    }

    /// Marching cubes (Lorensen and Cline, 1987): a polygon for each sheet, which the face of its first crossing adds.
    fn march(&self, piece: &mut Piece) {
        let mut polygon = Vec::new();
        for face in self.patch.faces() {
            let crossing = self.patch.crossing_of(face);
            let sheets = face.vertices.map(|it| &self.patch.vertices()[it as usize]);
            piece.polygons.block_faces +=
                usize::from(sheets.iter().all(|it| self.patch.is_of_blocks(it)));
            for sheet in
                sheets.into_iter().filter(|it| self.patch.outline(it).next() == Some(crossing))
            {
                polygon.clear();
                // Without a vertex in the middle, such a sheet would have a triangle in the wall of its cell.
                polygon.extend(
                    sheet.is_doubled().then(|| piece.add_vertex(sheet, sheet.position, self.rules)),
                );
                polygon
                    .extend(self.patch.outline(sheet).map(|it| piece.vertex_on(&it, self.rules)));
                polygon.extend(sheet.is_doubled().then_some(polygon[1]));
                for side in polygon[1..].windows(2) {
                    piece.add_triangle(
                        [polygon[0], side[0], side[1]],
                        face,
                        [Vec3::ZERO; 2],
                        self.rules,
                    );
                }
            }
        }
    }
}

/// The two triangles of a face, as they lie along its edge.
struct Split {
    /// For each triangle, the depth along the edge at which its plane lies, as a numerator and a denominator.
    depths: [[f32; 2]; 2],
    /// Whether the edge passes the diagonal on the side of the second triangle.
    is_second_hit: bool,
}

impl Split {
    /// The corners count from the ground end, and the diagonal starts at the first.
    #[inline(always)]
    fn new([a, b, c, d]: [Vec3A; 4], outward: IVec3) -> Self {
        let outward = outward.as_vec3a();
        let depth = |normal: Vec3A| [normal.dot(a), normal.dot(outward)];
        Self {
            depths: [depth((b - a).cross(c - a)), depth((c - a).cross(d - a))],
            is_second_hit: a.cross(c).dot(outward) > 0.0,
        }
    }

    /// Whether both planes part the ends of the edge. The triangles then lie in its tetrahedra.
    #[inline(always)]
    fn is_enveloped(&self) -> bool {
        self.depths.iter().all(|&[depth, whole]| ROUNDING < depth && depth < whole - ROUNDING)
    }

    #[inline(always)]
    fn depth(&self) -> Option<f32> {
        let [depth, whole] = self.depths[usize::from(self.is_second_hit)];
        (whole > 0.0).then(|| depth / whole)
    }
}

/// Where a face's crossing lies.
#[inline(always)]
fn point_of(face: &Face) -> Vec3 {
    (face.at + face.outward.min(IVec3::ZERO)).as_vec3()
        + 0.5
        + face.outward.abs().as_vec3() * face.crossing.t()
}
