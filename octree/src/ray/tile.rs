//! The triangles in a cube 16 voxels wide, binned by voxel for ray casting.
//!
//! A voxel's cube is *cut* if smooth ground passes through it, or has moved across it on its way
//! from the faces of the blocks. A ray looks for triangles in those cubes. Every other cube is
//! wholly ground or wholly open, as its voxel says, so blocks beside smooth ground stay blocks.

use std::cell::RefCell;
use std::ops::Range;

use glam::{I64Vec3, IVec3, Vec3, Vec4};

use super::facet::{Facet, SUBDIVISIONS, pack_normal};
use crate::cursor::Node;
use crate::error::Result;
use crate::node::Id;
use crate::space::{Cube, Level, Region};
use crate::surface::{Face, Patch, Qef};
use crate::tree::Tree;

/// A face lies within this many voxels of its ground voxel, on each axis.
pub const FACE_REACH: i64 = 2;
/// A face is listed in the cubes that it comes within 1/64 of, which is far more than the rounding
/// of any caster that is within 2^16 voxels.
const SLACK: i32 = SUBDIVISIONS / 64;
const SIDE: i32 = SurfaceTile::LEVEL.side() as i32;

/// The smooth ground in one node of level 4.
#[derive(Debug)]
pub struct SurfaceTile {
    facets: Vec<Facet>,
    groups: Vec<FacetGroup>,
    /// For each brick, in the order `x | y << 2 | z << 4`: its cut cubes, and its groups.
    bricks: [(u64, Range<u16>); 64],
    slab: Slab,
}

/// Two parallel planes between which lie all the faces that touch a tile, those of blocks too. They are the
/// *contours* of Laine and Karras, "Efficient Sparse Voxel Octrees", 2010.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab {
    /// A unit vector.
    pub(super) normal: Vec3,
    /// How far along that the planes lie from the tile's corner.
    pub(super) planes: [f32; 2],
}

impl Slab {
    /// The slab around some faces of a patch, whose corner is at `offset` from the tile's.
    fn around<'a>(
        patch: &Patch,
        offset: IVec3,
        faces: impl Iterator<Item = &'a Face> + Clone,
    ) -> Self {
        /// Far more than the rounding of `f32` in a tile.
        const MARGIN: f32 = 1.0 / 64.0;
        // The faces of a staircase add up to the normal of its slope.
        let normal =
            faces.clone().map(|face| face.outward).sum::<IVec3>().as_vec3().normalize_or(Vec3::Y);
        let height =
            |vertex: u32| normal.dot(patch.vertices()[vertex as usize].position + offset.as_vec3());
        let [mut low, mut high] = [Vec4::INFINITY, Vec4::NEG_INFINITY];
        for heights in faces.map(|face| Vec4::from(face.vertices.map(height))) {
            low = low.min(heights);
            high = high.max(heights);
        }
        Self { normal, planes: [low.min_element() - MARGIN, high.max_element() + MARGIN] }
    }
}

/// Up to 32 of the facets that touch one brick.
#[derive(Clone, Copy, Debug, Default)]
pub struct FacetGroup {
    /// For each axis and each of the brick's four layers along it, a bit for each facet that
    /// touches the layer. Those that touch a cube have a bit in all three of its layers.
    pub layers: [[u32; 4]; 3],
    /// The facets' indices in [`SurfaceTile::facets`].
    pub facets: [u16; 32],
}

impl SurfaceTile {
    /// The level of a tile's node.
    pub const LEVEL: Level = Level::new(4).expect("a level");

    /// The tile whose lowest corner is `corner`, unless none of its cubes is cut.
    pub(crate) fn fit(tree: &Tree, corner: I64Vec3) -> Result<Option<Self>> {
        thread_local!(static PATCH: RefCell<Patch> = RefCell::new(Patch::new()));
        let region = Region::clamped(corner - FACE_REACH, corner + Self::LEVEL.side() + FACE_REACH);
        PATCH.with_borrow_mut(|patch| {
            patch.fit_tree(tree, region, &Qef::default())?;
            Ok(Self::of_patch(patch, (region.min() - corner).as_ivec3()))
        })
    }

    /// Bins the faces of a patch, whose corner is at `offset` from the tile's.
    fn of_patch(patch: &Patch, offset: IVec3) -> Option<Self> {
        let mut cut = [0; 64];
        let mut touching = Vec::with_capacity(patch.faces().len());
        for face in patch.faces() {
            let at = face.at + offset;
            let corners = corners_of(patch, face);
            let [low, high] =
                [IVec3::min, IVec3::max].map(|pick| corners.into_iter().fold(corners[0], pick));
            let cube_of = |place: IVec3| at + (place >> SUBDIVISIONS.ilog2());
            let touched = CubeRange { first: cube_of(low - SLACK), last: cube_of(high + SLACK) };
            if !is_block_face(corners, face.outward) {
                let beyond = at + face.outward.max(IVec3::ZERO);
                let before = at + face.outward.min(IVec3::ZERO);
                let swept =
                    CubeRange { first: touched.first.min(beyond), last: touched.last.max(before) };
                swept.for_each_brick(|brick, layers| cut[brick] |= mask_of(layers));
            }
            touching.push(touched);
        }
        if cut == [0; 64] {
            return None;
        }

        let inside = patch.faces().iter().zip(&touching).filter(|(_, it)| it.meets_tile());
        let slab = Slab::around(patch, offset, inside.map(|(face, _)| face));

        // Only the facets that touch a cut cube are kept.
        let mut facets = Vec::new();
        let mut listings = Vec::new();
        for (face, touched) in patch.faces().iter().zip(touching) {
            let listed = listings.len();
            touched.for_each_brick(|brick, layers| {
                if cut[brick] & mask_of(layers) != 0 {
                    listings.push((brick, facets.len() as u16, layers));
                }
            });
            if listings.len() > listed {
                facets.push(Facet {
                    corners: corners_of(patch, face).map(|corner| corner.as_i16vec3()),
                    normals: patch.normals(face).map(pack_normal),
                    at: (face.at + offset).as_i8vec3(),
                    outward: face.outward.as_i8vec3(),
                    voxel: face.voxel,
                });
            }
        }
        facets.shrink_to_fit();
        Some(Self::grouped(facets, cut, &listings, slab))
    }

    /// Every facet that touches a cut cube.
    pub fn facets(&self) -> &[Facet] {
        &self.facets
    }

    /// The cut cubes of brick `x | y << 2 | z << 4`, in bits of the same order.
    #[inline]
    pub fn cut(&self, brick: usize) -> u64 {
        self.bricks[brick].0
    }

    /// The facets that touch a brick's cut cubes.
    #[inline]
    pub fn groups(&self, brick: usize) -> &[FacetGroup] {
        let Range { start, end } = self.bricks[brick].1;
        &self.groups[start.into()..end.into()]
    }

    /// The facets that touch one cut cube of a brick.
    #[inline]
    pub(super) fn facets_in(&self, brick: usize, cube: usize) -> impl Iterator<Item = &Facet> {
        self.groups(brick).iter().flat_map(move |FacetGroup { layers: [x, y, z], facets }| {
            let bits = x[cube & 3] & y[cube >> 2 & 3] & z[cube >> 4];
            crate::node::set_bits(bits.into())
                .map(|bit| &self.facets[usize::from(facets[bit as usize])])
        })
    }

    #[inline]
    pub(super) fn slab(&self) -> Slab {
        self.slab
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.facets) + size_of_val(&*self.groups)
    }

    /// Packs facets into groups. Each listing is a brick, a facet, and the layers of the brick that
    /// the facet touches.
    fn grouped(
        facets: Vec<Facet>,
        cut: [u64; 64],
        listings: &[(usize, u16, Layers)],
        slab: Slab,
    ) -> Self {
        let mut counts = [0u16; 64];
        listings.iter().for_each(|&(brick, ..)| counts[brick] += 1);
        let mut end = 0;
        let bricks: [_; 64] = std::array::from_fn(|brick| {
            let start = end;
            end += counts[brick].div_ceil(32);
            (cut[brick], start..end)
        });
        let mut groups = vec![FacetGroup::default(); end.into()];
        let mut placed = [0; 64];
        for &(brick, facet, layers) in listings {
            let first = usize::from(bricks[brick].1.start);
            let bit = placed[brick] % 32;
            let group = &mut groups[first + placed[brick] / 32];
            group.facets[bit] = facet;
            for (masks, touched) in group.layers.iter_mut().zip(layers) {
                (0..4).for_each(|layer| masks[layer] |= u32::from(touched >> layer & 1) << bit);
            }
            placed[brick] += 1;
        }
        Self { facets, groups, bricks, slab }
    }
}

/// A face's vertices, from the corner of its ground voxel, in subdivisions.
#[inline]
fn corners_of(patch: &Patch, face: &Face) -> [IVec3; 4] {
    face.vertices.map(|vertex| {
        let position = patch.vertices()[vertex as usize].position;
        (position * SUBDIVISIONS as f32).as_ivec3() - face.at * SUBDIVISIONS
    })
}

/// Whether these are the four corners of the cube's own face.
#[inline]
fn is_block_face(corners: [IVec3; 4], outward: IVec3) -> bool {
    let twice_middle = (IVec3::ONE + outward) * SUBDIVISIONS;
    let across = (IVec3::ONE - outward.abs()) * SUBDIVISIONS;
    corners.iter().all(|&corner| (2 * corner - twice_middle).abs() == across)
        && corners[0] + corners[2] == twice_middle
        && corners[1] + corners[3] == twice_middle
}

/// For each axis, a bit for each of a brick's four layers.
type Layers = [u8; 3];

/// The cubes of a brick that lie in one of the layers on every axis.
#[inline]
fn mask_of([x, y, z]: Layers) -> u64 {
    let spread =
        |bits: u8, step: u32| (0..4).fold(0, |all, i| all | u64::from(bits >> i & 1) << (i * step));
    u64::from(x) * spread(y, 4) * spread(z, 16)
}

/// A box of cubes, counted from the tile's corner.
#[derive(Clone, Copy)]
struct CubeRange {
    first: IVec3,
    last: IVec3,
}

impl CubeRange {
    fn meets_tile(self) -> bool {
        self.first.max_element() < SIDE && self.last.min_element() >= 0
    }

    /// Visits the box's part of each brick of the tile.
    #[inline]
    fn for_each_brick(self, mut visit: impl FnMut(usize, Layers)) {
        let first = self.first.max(IVec3::ZERO);
        let last = self.last.min(IVec3::splat(SIDE - 1));
        if first.cmpgt(last).any() {
            return;
        }
        let rows = (IVec3::splat(2) << last) - (IVec3::ONE << first);
        for z in first.z / 4..last.z / 4 + 1 {
            for y in first.y / 4..last.y / 4 + 1 {
                for x in first.x / 4..last.x / 4 + 1 {
                    let layers = rows >> (4 * IVec3::new(x, y, z)) & 15;
                    visit((x | y << 2 | z << 4) as usize, layers.as_u8vec3().to_array());
                }
            }
        }
    }
}

/// False if no cube of `node` can be cut. True if a crossing is stored within four voxels of it,
/// and perhaps if one is within a quarter of its side.
pub fn is_near_crossings(node: &Node<'_>) -> Result<bool> {
    is_near(node.tree(), Cube::around(crate::space::Address::of(node.origin()), node.level()))
}

pub(super) fn is_near(tree: &Tree, cube: Cube) -> Result<bool> {
    fn search(tree: &Tree, id: Id, cube: Cube, around: Region, finest: Level) -> Result<bool> {
        let Some(part) = around.within(cube) else { return Ok(false) };
        if !tree.nodes().has_crossings(id, cube.level)? {
            return Ok(false);
        }
        if cube.level <= finest || part.fills(cube.level) {
            return Ok(true);
        }
        for (octant, child) in tree.nodes().children(id)?.into_iter().enumerate() {
            if !child.is_bud() && search(tree, child, cube.child(octant), around, finest)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
    // A crossing moves the faces within reach of it, and those cut the cubes within reach of them.
    let around = Region::clamped(
        cube.min() - 2 * FACE_REACH,
        cube.min() + cube.level.side() + 2 * FACE_REACH,
    );
    let finest = Level::new(cube.level.get().saturating_sub(2)).unwrap_or(cube.level);
    search(tree, tree.root.id, tree.root.cube(), around, finest.max(Level::BRICK))
}
