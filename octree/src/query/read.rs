//! Reading a box into a dense array.
//!
//! The array is written in long rows, so that the hardware prefetcher can follow. The tree is
//! therefore walked by rows too: all the nodes of one level in a line along z. Each row splits into
//! four rows of twice as many nodes.

use fearless_simd::{Simd, dispatch};
use glam::I64Vec3;

use crate::error::Result;
use crate::node::{Id, Nodes};
use crate::space::{CHUNK_SIDE, Level, Region, Run};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// The most voxels along a row of nodes, and the most nodes in it.
const MAX_ROW_VOXELS: usize = (Run::MAX_LENGTH * CHUNK_SIDE) as usize;
const MAX_ROW_NODES: usize = MAX_ROW_VOXELS / 4;

pub(crate) fn read_region<T: Copy>(
    tree: &Tree,
    region: Region,
    values: &mut [T],
    convert: impl FnMut(Voxel) -> T,
) -> Result<()> {
    region.check_array(values.len())?;
    let mut array = ArrayWriter { nodes: tree.nodes(), region, values, convert, line: Vec::new() };
    for run in Run::all_in(region) {
        let mut ids = [Id::ABOVE_ROOT; Run::MAX_LENGTH as usize];
        let mut count = 0;
        for (id, chunk) in ids.iter_mut().zip(run.cubes()) {
            *id = tree.id_of(chunk)?;
            count += 1;
        }
        array.read(NodeRow { corner: run.first.min(), level: Level::CHUNK, ids: &ids[..count] })?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct NodeRow<'a> {
    corner: I64Vec3,
    level: Level,
    ids: &'a [Id],
}

struct ArrayWriter<'a, T, F> {
    nodes: Nodes<'a>,
    region: Region,
    values: &'a mut [T],
    convert: F,
    /// One line of voxels along a row's buds, which is copied to each line of the array.
    line: Vec<[T; 4]>,
}

impl<T: Copy, F: FnMut(Voxel) -> T> ArrayWriter<'_, T, F> {
    fn read(&mut self, NodeRow { corner, level, ids }: NodeRow<'_>) -> Result<()> {
        let size = I64Vec3::new(1, 1, ids.len() as i64) * level.side();
        let Some(part) = self.region.intersection(Region::local(corner, corner + size)) else {
            return Ok(());
        };
        let [first, last] = [part.min().z, part.max().z - 1].map(|z| (z - corner.z) >> level.get());
        let corner = corner + I64Vec3::Z * first * level.side();
        let ids = &ids[first as usize..=last as usize];
        if level == Level::BRICK || ids.iter().fold(true, |all, id| all & id.is_bud()) {
            let row = NodeRow { corner, level, ids };
            return dispatch!(crate::simd::level(), simd => self.write(simd, row, part));
        }
        let mut quarters = [[[Id::ABOVE_ROOT; 2]; MAX_ROW_NODES / 2]; 4];
        for (place, &id) in ids.iter().enumerate() {
            let children = if id.is_bud() { &[id; 8] } else { self.nodes.stored_children(id)? };
            for (octant, quarter) in quarters.iter_mut().enumerate() {
                quarter[place] = [children[octant], children[octant + 4]];
            }
        }
        for octant in [0, 2, 1, 3] {
            let step =
                I64Vec3::new(octant as i64 & 1, octant as i64 >> 1, 0) * level.below().side();
            let ids = quarters[octant][..ids.len()].as_flattened();
            self.read(NodeRow { corner: corner + step, level: level.below(), ids })?;
        }
        Ok(())
    }

    /// Writes `part` of a row of buds and bricks: first the buds, in whole lines, and then the
    /// bricks over them.
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, row: NodeRow<'_>, part: Region) -> Result<()> {
        let mut bricks = [0; MAX_ROW_NODES];
        let mut count = 0;
        for (place, &id) in row.ids.iter().enumerate() {
            bricks[count] = place as u8;
            count += usize::from(!id.is_bud());
        }
        let bricks = &bricks[..count];
        bricks.iter().for_each(|&place| self.nodes.prefetch(row.ids[usize::from(place)]));
        if let Some(first) = row.ids.iter().find_map(|id| id.as_bud()) {
            self.write_buds(row, first, part);
        }
        for &place in bricks {
            let brick = self.nodes.packed(row.ids[usize::from(place)])?;
            let corner = row.corner + I64Vec3::Z * 4 * i64::from(place);
            let values = brick.to_array(simd, &mut self.convert);
            self.write_brick(&values, corner, part);
        }
        Ok(())
    }

    #[inline(always)]
    fn write_buds(&mut self, row: NodeRow<'_>, first: Voxel, part: Region) {
        let mut last = (first, (self.convert)(first));
        let width = row.level.side() as usize / 4;
        self.line.resize(row.ids.len() * width, [last.1; 4]);
        for (place, id) in row.ids.iter().enumerate() {
            if id.is_bud() & (*id != Id::bud(last.0)) {
                last.0 = Voxel::from_bits(id.0 as u16);
                last.1 = (self.convert)(last.0);
            }
            match width {
                1 => self.line[place] = [last.1; 4],
                _ => self.line[place * width..][..width].fill([last.1; 4]),
            }
        }
        let line = &self.line.as_flattened()[(part.min().z - row.corner.z) as usize..];
        let length = part.size().z as usize;
        let stride = self.region.size().z as usize;
        for x in part.min().x..part.max().x {
            let start = self.region.array_index(part.min().with_x(x));
            for y in 0..part.size().y as usize {
                self.values[start + y * stride..][..length].copy_from_slice(&line[..length]);
            }
        }
    }

    #[inline(always)]
    fn write_brick(&mut self, brick: &[T; 64], corner: I64Vec3, part: Region) {
        let min = part.min().max(corner);
        let max = part.max().min(corner + 4);
        let start = self.region.array_index(min);
        let size = self.region.size();
        let strides = [(size.y * size.z) as usize, size.z as usize];
        let from = (min - corner).as_usizevec3();
        let extent = (max - min).as_usizevec3();
        // With constant bounds, the loops of a whole brick become sixteen moves.
        if extent.element_sum() == 12 {
            copy_rows(brick, [4; 3], &mut self.values[start..], strides);
        } else {
            let brick = &brick[16 * from.x + 4 * from.y + from.z..];
            copy_rows(brick, extent.into(), &mut self.values[start..], strides);
        }
    }
}

#[inline(always)]
fn copy_rows<T: Copy>(brick: &[T], extent: [usize; 3], values: &mut [T], strides: [usize; 2]) {
    for x in 0..extent[0] {
        for y in 0..extent[1] {
            let row = &brick[16 * x + 4 * y..][..extent[2]];
            values[x * strides[0] + y * strides[1]..][..extent[2]].copy_from_slice(row);
        }
    }
}
