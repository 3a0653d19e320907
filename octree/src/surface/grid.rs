//! A small box of a tree, unpacked for contouring: one bit for each voxel, and its crossings.

use glam::{DVec3, I64Vec3, IVec3, Vec3};

use super::quadric::Plane;
use super::sheets::{CHOICES, Choices, LOWER_ENDS, Sheets, joins, ring};
use super::sparse::SparseArray;
use crate::crossing::Crossing;
use crate::error::Result;
use crate::node::{Id, brick_mask, brick_offset, set_bits};
use crate::space::{Address, Axis, Cube, Direction, Level, Region};
use crate::tree::Tree;
use crate::voxel::{MaterialId, Voxel};

/// The voxels that are loaded beyond each side of the box. A face needs the cells around it, and
/// whether blocks in those are joined depends on the cells beyond.
pub(super) const MARGIN: i32 = 2;

/// Which voxels lie inside the surface.
#[derive(Clone, Debug)]
pub(super) struct InsideTest {
    pub(super) clip: Option<Region>,
    /// Whether the inside is the visible open materials, such as water and glass, and not ground.
    pub(super) is_open: bool,
    /// Whether stored crossings are passed over.
    pub(super) is_blocky: bool,
    /// Materials that count as air, in order.
    pub(super) left_out: Vec<MaterialId>,
}

/// A box of Hermite data. Places in it count from its own corner, which lies [`MARGIN`] below the
/// box that was asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct HermiteGrid {
    corner: I64Vec3,
    size: IVec3,
    /// For each y and z, a bit for each x that is inside.
    rows: Vec<u64>,
    /// Three entries for each voxel, one for each edge that starts there: an index into `cuts`, if
    /// a crossing is stored.
    numbers: SparseArray,
    /// The offsets from a cell's index in `numbers` to those of its twelve edges.
    edge_steps: [usize; 12],
    /// The faces of blocks, by direction, and then the stored crossings.
    cuts: Vec<DecodedCrossing>,
    /// The node of brick level around each voxel that is inside.
    bricks: Vec<Id>,
}

/// A crossing, decoded once for the four cells around it.
#[derive(Clone, Copy, Debug)]
pub(super) struct DecodedCrossing {
    pub(super) crossing: Crossing,
    pub(super) normal: Vec3,
}

impl From<Crossing> for DecodedCrossing {
    #[inline]
    fn from(crossing: Crossing) -> Self {
        Self { crossing, normal: crossing.normal() }
    }
}

impl InsideTest {
    pub(super) const GROUND: Self =
        Self { clip: None, is_open: false, is_blocky: false, left_out: Vec::new() };

    #[inline]
    fn holds(&self, voxel: Voxel) -> bool {
        voxel.is_visible()
            && voxel.is_ground() != self.is_open
            && voxel.material().is_none_or(|id| self.left_out.binary_search(&id).is_err())
    }
}

impl HermiteGrid {
    pub(super) fn load(&mut self, tree: &Tree, region: Region, inside: &InsideTest) -> Result<()> {
        let whole = Region::local(region.min() - MARGIN as i64, region.max() + MARGIN as i64);
        self.corner = whole.min();
        self.size = whole.size().as_ivec3();
        self.rows.clear();
        self.rows.resize((self.size.y * self.size.z) as usize, 0);
        self.numbers.reset(3 * self.volume());
        self.cuts.clear();
        self.cuts.extend(
            Direction::ALL.iter().map(|&way| DecodedCrossing::from(Crossing::of_block(way))),
        );
        for (edge, lower) in LOWER_ENDS.into_iter().enumerate() {
            self.edge_steps[edge] = 3 * self.index(lower) + edge / 4;
        }
        self.bricks.resize(self.bricks_across().element_product() as usize, Id::bud(Voxel::AIR));

        let Some(wanted) = whole.intersection(inside.clip.unwrap_or(whole)) else { return Ok(()) };
        let first = Address::of(wanted.min());
        let level = first.level_shared_with(Address::of(wanted.max() - 1)).max(Level::BRICK);
        let cube = Cube::around(first, level);
        self.add(tree, tree.id_of(cube)?, cube, wanted, inside)
    }

    pub(super) fn volume(&self) -> usize {
        self.size.element_product() as usize
    }

    #[inline]
    pub(super) fn index(&self, at: IVec3) -> usize {
        ((at.z * self.size.y + at.y) * self.size.x + at.x) as usize
    }

    #[inline]
    pub(super) fn row(&self, y: i32, z: i32) -> u64 {
        self.rows[(z * self.size.y + y) as usize]
    }

    /// The voxel at a place that is inside.
    #[inline]
    pub(super) fn voxel(&self, tree: &Tree, at: IVec3) -> Result<Voxel> {
        let address = Address::of(self.corner + at.as_i64vec3());
        tree.nodes().voxel(self.bricks[self.brick_index(at)], Level::BRICK, address)
    }

    #[inline]
    pub(super) fn is_inside(&self, at: IVec3) -> bool {
        self.row(at.y, at.z) >> at.x & 1 == 1
    }

    /// The crossing on an edge of `cell` that has one end inside.
    #[inline]
    pub(super) fn cut(&self, cell: IVec3, edge: usize) -> &DecodedCrossing {
        let block =
            || Direction::new(Axis::ALL[edge / 4], self.is_inside(cell + LOWER_ENDS[edge])).index();
        &self.cuts[self.stored(cell, edge).map_or_else(block, |number| number as usize)]
    }

    /// The place in `cuts` of an edge's crossing, unless that is the face of a block.
    #[inline]
    pub(super) fn stored(&self, cell: IVec3, edge: usize) -> Option<u32> {
        self.numbers.get(3 * self.index(cell) + self.edge_steps[edge])
    }

    #[inline]
    pub(super) fn sheets(&self, cell: IVec3) -> &'static Sheets {
        let choices = &CHOICES[self.pattern(cell)];
        let bits = choices.ambiguous.iter().enumerate();
        let bits = bits.map(|(bit, &face)| usize::from(self.is_joined(cell, choices, face)) << bit);
        &choices.sheets[bits.sum::<usize>()]
    }

    /// Whether the ground is joined across an ambiguous face. Both of the face's cells get the same answer.
    fn is_joined(&self, cell: IVec3, choices: &Choices, face: Direction) -> bool {
        let next = cell + face.step().as_ivec3();
        let upper = cell.max(next);
        let edges = ring(face.axis().index());
        if edges.iter().any(|&edge| self.stored(upper, edge).is_some()) {
            return joins(edges.map(|edge| self.plane(upper, edge)), self.is_inside(upper));
        }
        choices.doubles(face) && CHOICES[self.pattern(next)].doubles(face.reversed())
    }

    /// The crossings on these edges, from the centre of the cell's voxel.
    #[inline]
    pub(super) fn planes(&self, cell: IVec3, edges: u16) -> impl Iterator<Item = Plane> {
        set_bits(edges.into()).map(move |edge| self.plane(cell, edge as usize))
    }

    #[inline]
    fn plane(&self, cell: IVec3, edge: usize) -> Plane {
        let DecodedCrossing { crossing, normal } = self.cut(cell, edge);
        let point = LOWER_ENDS[edge].as_dvec3() + DVec3::AXES[edge / 4] * f64::from(crossing.t());
        Plane { point, normal: normal.as_dvec3() }
    }

    #[inline]
    fn pattern(&self, cell: IVec3) -> usize {
        let pair = |y, z| (self.row(cell.y + y, cell.z + z) >> cell.x & 3) as usize;
        pair(0, 0) | pair(1, 0) << 2 | pair(0, 1) << 4 | pair(1, 1) << 6
    }

    fn bricks_across(&self) -> IVec3 {
        (self.size >> 2) + 2
    }

    #[inline]
    fn brick_index(&self, at: IVec3) -> usize {
        let brick = (at + (self.corner & 3i64).as_ivec3()) >> 2i32;
        let across = self.bricks_across();
        ((brick.z * across.y + brick.y) * across.x + brick.x) as usize
    }

    /// Unpacks the part of a node that lies in `wanted`.
    fn add(
        &mut self,
        tree: &Tree,
        id: Id,
        cube: Cube,
        wanted: Region,
        inside: &InsideTest,
    ) -> Result<()> {
        if id.as_bud().is_some_and(|voxel| !inside.holds(voxel)) {
            return Ok(());
        }
        let Some(part) = wanted.within(cube) else { return Ok(()) };
        if id.is_bud() {
            self.add_bud(id, part.moved(cube.min() - self.corner));
        } else if cube.level == Level::BRICK {
            self.add_brick(tree, id, cube, part, inside)?;
        } else {
            for (octant, child) in tree.children(id, cube.level)?.into_iter().enumerate() {
                self.add(tree, child, cube.child(octant), wanted, inside)?;
            }
        }
        Ok(())
    }

    fn add_bud(&mut self, id: Id, part: Region) {
        let min = part.min().as_ivec3();
        let max = part.max().as_ivec3();
        let span = (1 << max.x) - (1 << min.x);
        for z in min.z..max.z {
            let layer = &mut self.rows[(z * self.size.y) as usize..];
            layer[min.y as usize..max.y as usize].iter_mut().for_each(|row| *row |= span);
        }
        // Steps of four miss no brick but the last, which the clamp then reaches.
        let steps = |from: i32, to: i32| (from..to + 3).step_by(4).map(move |at| at.min(to - 1));
        for (y, z) in steps(min.z, max.z).flat_map(|z| steps(min.y, max.y).map(move |y| (y, z))) {
            let [first, last] = [min.x, max.x - 1].map(|x| self.brick_index(IVec3::new(x, y, z)));
            self.bricks[first..=last].fill(id);
        }
    }

    fn add_brick(
        &mut self,
        tree: &Tree,
        id: Id,
        cube: Cube,
        part: Region,
        inside: &InsideTest,
    ) -> Result<()> {
        let brick = tree.nodes().packed(id)?;
        let corner = (cube.min() - self.corner).as_ivec3();
        let mut mask =
            if inside.is_open { brick.visible() & !brick.ground() } else { brick.ground() };
        if mask != 0 && !inside.left_out.is_empty() {
            let masks = tree.nodes().voxels(id)?.into_masks();
            mask = masks.filter(|&(voxel, _)| inside.holds(voxel)).fold(0, |all, (_, it)| all | it);
        }
        let mask = mask & brick_mask(part);
        let min = part.min();
        let max = part.max();
        for z in min.z as i32..max.z as i32 {
            for y in min.y as i32..max.y as i32 {
                let four = mask >> (4 * y + 16 * z) & 15;
                let row = ((corner.z + z) * self.size.y + corner.y + y) as usize;
                self.rows[row] |= four << (corner.x + 4) >> 4;
            }
        }
        let place = self.brick_index(corner + min.as_ivec3());
        self.bricks[place] = id;
        if brick.has_crossings() && !inside.is_open && !inside.is_blocky {
            tree.nodes().crossings(id)?.for_each(|index, direction, crossing| {
                let step = direction.step().min(I64Vec3::ZERO);
                let lower = corner + (brick_offset(index) + step).as_ivec3();
                if mask >> index & 1 == 1 && lower.min_element() >= 0 {
                    let place = 3 * self.index(lower) + direction.axis().index();
                    self.numbers.set(place, self.cuts.len() as u32);
                    self.cuts.push(crossing.into());
                }
            });
        }
        Ok(())
    }
}
