//! Dual contouring of one small box of voxels.

use glam::{IVec3, Vec3};

use super::batch::{LANES, PlaneBatch};
use super::grid::{DecodedCrossing, HermiteGrid, InsideTest, MARGIN};
use super::sheets::{LOWER_ENDS, Sheets};
use super::solver::{FLAT_VARIANCE, Solver, quantize};
use super::sparse::SparseArray;
use crate::crossing::Crossing;
use crate::error::{Error, Result};
use crate::node::set_bits;
use crate::space::{Direction, Region};
use crate::tree::Tree;
use crate::voxel::{MaterialId, Voxel};

/// Marks the number of a vertex whose cell has no other.
const ONLY_SHEET: u32 = 1 << 31;
/// The cosine of 35 degrees. Normals that are farther apart lie on two sides of a crease.
const CREASE_COSINE: f32 = 0.82;

/// The surface of the ground in a box of up to 32 voxels a side: a [`Face`] for each side of a
/// ground voxel that is open. Unset counts as open.
///
/// The patches of boxes that do not overlap join exactly, into a closed whole. That is manifold, except where
/// two vertices [cross their wall twice](Vertex::crosses_twice). One patch can be fitted again and again, and
/// keeps its buffers.
///
/// ```
/// use budwood_octree::backend::Patch;
/// use budwood_octree::{MaterialId, Qef, Region, Store, Voxel};
///
/// let mut store = Store::new();
/// let empty = store.empty(Voxel::AIR);
/// let mut edit = store.edit(&empty)?;
/// edit.set([1, 2, 3], Voxel::ground(MaterialId::new(1)?))?;
///
/// let mut patch = Patch::new();
/// patch.fit(&edit.finish()?.reader(), Region::new([0; 3], [8; 3])?, &Qef::default())?;
/// assert_eq!((patch.faces().len(), patch.vertices().len()), (6, 8));
/// assert!(patch.vertices().iter().any(|vertex| vertex.position == [2.0, 3.0, 4.0].into()));
/// # Ok::<(), budwood_octree::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Patch {
    inside: InsideTest,
    pub(super) grid: HermiteGrid,
    /// For each sheet of each cell, one more than its vertex's number.
    numbers: SparseArray,
    vertices: Vec<Vertex>,
    /// The sheets of the last vertices, which still lie at the corners of their voxels.
    unfitted: Box<PlaneBatch>,
    faces: Vec<Face>,
    /// The normal of each face's crossing.
    face_normals: Vec<Vec3>,
}

/// Where one sheet of the surface passes through one cell. Places count from the box's minimum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// A multiple of 1/4096, on which every patch that has this vertex agrees.
    pub position: Vec3,
    /// The voxel whose cell it belongs to.
    pub cell: IVec3,
    /// The index that tells it from the cell's other vertices: 0 to 3.
    pub sheet: u8,
    /// Whether the normals of its crossings are so alike that [`Qef`](crate::Qef) leaves it over their mean.
    pub is_flat: bool,
    pub(super) sheets: &'static Sheets,
}

/// The four-sided piece of surface around one crossing. It lies within two voxels of the centre of
/// its ground voxel on each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// Indices into [`Patch::vertices`], anticlockwise as seen from the open side.
    pub vertices: [u32; 4],
    /// The content of the ground voxel.
    pub voxel: Voxel,
    /// The position of the ground voxel, from the box's minimum.
    pub at: IVec3,
    /// The step from the ground voxel to the open one.
    pub outward: IVec3,
    /// The crossing between the ground voxel and the open one.
    pub crossing: Crossing,
}

impl Vertex {
    /// Whether its cell has no other.
    #[inline]
    pub fn is_alone(&self) -> bool {
        self.sheets.edges[1] == 0
    }

    /// Whether its sheet crosses any wall of its cell in two arcs.
    #[inline]
    pub fn is_doubled(&self) -> bool {
        self.sheets.doubled[usize::from(self.sheet)] != 0
    }

    /// Whether its sheet crosses the wall between its cell and the next in two arcs.
    #[inline]
    pub fn crosses_twice(&self, next: IVec3) -> bool {
        let doubled = self.sheets.doubled[usize::from(self.sheet)];
        let step = |face: u32| Direction::ALL[face as usize].step().as_ivec3();
        set_bits(doubled.into()).any(|face| self.cell + step(face) == next)
    }

    #[inline]
    pub(super) fn edges(&self) -> u16 {
        self.sheets.edges[usize::from(self.sheet)]
    }
}

impl Face {
    /// The two triangles that are drawn and exported.
    #[inline]
    pub fn triangles(&self) -> [[u32; 3]; 2] {
        let [a, b, c, d] = self.vertices;
        [[a, b, c], [a, c, d]]
    }
}

impl Patch {
    /// The widest box that a patch can hold.
    pub const MAX_SIDE: i64 = 32;

    /// An empty patch, for ground.
    pub fn new() -> Self {
        Self {
            inside: InsideTest::GROUND,
            grid: HermiteGrid::default(),
            numbers: SparseArray::default(),
            vertices: Vec::new(),
            unfitted: Box::default(),
            faces: Vec::new(),
            face_normals: Vec::new(),
        }
    }

    /// Takes all that lies outside `clip` for air, so that the surface is closed at its walls.
    #[must_use]
    pub fn clipped(mut self, clip: Region) -> Self {
        self.inside.clip = Some(clip);
        self
    }

    /// Wraps water, glass and other visible open materials instead of ground. They are always blocks.
    #[must_use]
    pub fn of_open_materials(mut self) -> Self {
        self.inside.is_open = true;
        self
    }

    /// Ignores crossings, so that every face is that of a block.
    #[must_use]
    pub fn blocky(mut self) -> Self {
        self.inside.is_blocky = true;
        self
    }

    /// Takes these materials for air. What they covered gets the faces of blocks.
    #[must_use]
    pub fn without(mut self, materials: impl IntoIterator<Item = MaterialId>) -> Self {
        self.inside.left_out.extend(materials);
        self.inside.left_out.sort_unstable();
        self
    }

    /// The vertices that the faces use.
    #[inline]
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The faces.
    #[inline]
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    /// The normal of each face's crossing.
    #[inline]
    pub fn face_normals(&self) -> &[Vec3] {
        &self.face_normals
    }

    /// The normals to shade the corners of one of its faces with. Faces agree on them where the
    /// surface curves, and differ across a crease of more than 35 degrees.
    pub fn normals(&self, face: &Face) -> [Vec3; 4] {
        let own = face.crossing.normal();
        let mut normals = [Vec3::ZERO; 4];
        for (sum, number) in normals.iter_mut().zip(face.vertices) {
            let vertex = &self.vertices[number as usize];
            for edge in set_bits(vertex.edges().into()) {
                let normal = self.grid.cut(vertex.cell + MARGIN, edge as usize).normal;
                *sum += if normal.dot(own) > CREASE_COSINE { normal } else { Vec3::ZERO };
            }
            *sum = sum.normalize();
        }
        normals
    }

    pub(crate) fn fit_tree(
        &mut self,
        tree: &Tree,
        region: Region,
        solver: &(impl Solver + ?Sized),
    ) -> Result<()> {
        let widest = region.size().max_element();
        if widest > Self::MAX_SIDE {
            let what = "the side of a patch";
            let expected = "at most 32";
            return Err(Error::InvalidNumber { what, value: widest as f64, expected });
        }
        self.vertices.clear();
        self.unfitted.clear();
        self.faces.clear();
        self.face_normals.clear();
        self.grid.load(tree, region, &self.inside)?;
        self.numbers.reset(4 * self.grid.volume());
        let end = region.size().as_ivec3() + MARGIN;
        let owned = (1 << end.x) - (1 << MARGIN);
        for z in MARGIN..end.z {
            for y in MARGIN..end.y {
                let row = self.grid.row(y, z);
                if row & owned != 0 {
                    self.add_row(tree, row & owned, [y, z], solver)?;
                }
            }
        }
        self.fit_waiting(solver);
        for (face, &normal) in self.faces.iter_mut().zip(&self.face_normals) {
            let [a, b, c, d] = face.vertices;
            let corner = |number: u32| self.vertices[number as usize].position;
            if prefers_other_diagonal([corner(a), corner(b), corner(c), corner(d)], normal) {
                face.vertices = [b, c, d, a];
            }
        }
        Ok(())
    }

    #[inline]
    fn add_row(
        &mut self,
        tree: &Tree,
        owners: u64,
        [y, z]: [i32; 2],
        solver: &(impl Solver + ?Sized),
    ) -> Result<()> {
        let row = |dy, dz| self.grid.row(y + dy, z + dz);
        let beside = [row(0, 0) << 1, row(0, 0) >> 1, row(-1, 0), row(1, 0), row(0, -1), row(0, 1)];
        let enclosed = beside.iter().fold(u64::MAX, |all, inside| all & inside);
        for x in set_bits(owners & !enclosed) {
            let at = IVec3::new(x as i32, y, z);
            let voxel = self.grid.voxel(tree, at)?;
            for (direction, inside) in Direction::ALL.into_iter().zip(beside) {
                if inside >> x & 1 == 0 {
                    self.add_face(at, direction, voxel, solver);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn add_face(
        &mut self,
        at: IVec3,
        direction: Direction,
        voxel: Voxel,
        solver: &(impl Solver + ?Sized),
    ) {
        let axis = direction.axis();
        let outward = direction.step().as_ivec3();
        let lower = at + outward.min(IVec3::ZERO);
        let mut vertices = if direction.is_forward() { [3, 2, 0, 1] } else { [3, 1, 0, 2] };
        for vertex in &mut vertices {
            let edge = 4 * axis.index() + *vertex as usize;
            *vertex = self.vertex(lower - LOWER_ENDS[edge], edge, solver);
        }
        let DecodedCrossing { crossing, normal } = *self.grid.cut(lower, 4 * axis.index());
        self.face_normals.push(normal);
        self.faces.push(Face { vertices, voxel, at: at - MARGIN, outward, crossing });
    }

    /// The number of the vertex whose sheet crosses an edge of `cell`.
    #[inline]
    fn vertex(&mut self, cell: IVec3, edge: usize, solver: &(impl Solver + ?Sized)) -> u32 {
        // Nearly every cell has one sheet, and three of its four faces find that already there.
        let first = self.numbers.get(self.grid.index(cell));
        if let Some(next) = first.and_then(|it| it.checked_sub(ONLY_SHEET)) {
            return next - 1;
        }
        let sheets = self.grid.sheets(cell);
        let sheet = sheets.of_edge[edge];
        let place = usize::from(sheet) * self.grid.volume() + self.grid.index(cell);
        if let Some(next) = self.numbers.get(place) {
            return next - 1;
        }
        let edges = sheets.edges[usize::from(sheet)];
        if self.unfitted.len() == LANES {
            self.fit_waiting(solver);
        }
        self.unfitted.push(self.grid.planes(cell, edges));
        let cell = cell - MARGIN;
        self.vertices.push(Vertex {
            position: cell.as_vec3(),
            cell,
            sheet,
            is_flat: false,
            sheets,
        });
        let flag = if sheets.edges[1] == 0 { ONLY_SHEET } else { 0 };
        self.numbers.set(place, self.vertices.len() as u32 | flag);
        self.vertices.len() as u32 - 1
    }

    fn fit_waiting(&mut self, solver: &(impl Solver + ?Sized)) {
        let first = self.vertices.len() - self.unfitted.len();
        let fits = solver.fit_batch(&self.unfitted).into_iter().zip(self.unfitted.agreements());
        for (vertex, (fit, agreement)) in self.vertices[first..].iter_mut().zip(fits) {
            vertex.position += quantize(fit);
            vertex.is_flat = agreement > 1.0 - FLAT_VARIANCE;
        }
        self.unfitted.clear();
    }
}

/// Whether the other diagonal makes the smaller triangle larger, as seen along the normal. That
/// keeps a face with a reflex corner from folding over.
#[inline]
fn prefers_other_diagonal([a, b, c, d]: [Vec3; 4], normal: Vec3) -> bool {
    let area = |from: Vec3, at: Vec3, to: Vec3| (at - from).cross(to - at).dot(normal);
    area(b, c, d).min(area(d, a, b)) > area(a, b, c).min(area(c, d, a))
}

impl Default for Patch {
    fn default() -> Self {
        Self::new()
    }
}
