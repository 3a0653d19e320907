//! Turns nodes of the octree into entries, two levels at a time.
//!
//! A node that is needed at one level of detail throughout is built once, and found again by its
//! key. The few that are large against their distance depend on where the eye is: those are built
//! for every frame, and interned, so that they are uploaded only when they come out differently.

use budwood_octree::backend::{brick_masks, is_near_crossings, octant_mean_normals, pack_normal};
use budwood_octree::{Node, Reader, Voxel};
use budwood_shaders::layout::{ENTRY_BRICK, ENTRY_PLANES_SHIFT, ENTRY_SMOOTH, Entry, VOXEL_MASK};

use super::built::BuiltNode;
use super::filter::Filter;
use super::{
    bounds::{LocalBounds, cell_of},
    brick::{BrickEncoder, pack_voxel, unpack_voxel},
    cache::{CacheKey, NodeCache},
    entries::EntryBuffer,
    fillings::Fillings,
    lod::{LodChoice, LodSelector},
};
use crate::error::Result;

/// The level of a node whose cells are voxels.
const BRICK_LEVEL: u8 = 2;

/// The occupied cells of a node, gathered in the order of their bits.
pub(super) struct NodeCells {
    entries: [Entry; 64],
    mask: u64,
    side: i64,
    bounds: LocalBounds,
    weight: f32,
}

impl NodeCells {
    pub(super) fn new(side: i64) -> Self {
        Self { entries: [[0; 4]; 64], mask: 0, side, bounds: LocalBounds::NONE, weight: 1.0 }
    }

    pub(super) fn push(&mut self, bit: usize, cell: BuiltNode) {
        self.entries[self.mask.count_ones() as usize] = cell.entry;
        self.mask |= 1 << bit;
        self.bounds = self.bounds.with(cell.bounds, cell_of(bit) * self.side);
        self.weight += cell.weight;
    }

    /// A box around the cells' content, unless there is none.
    pub(super) fn bounds(&self) -> Option<LocalBounds> {
        (self.mask != 0).then_some(self.bounds)
    }

    pub(super) fn run(&self) -> &[Entry] {
        &self.entries[..self.mask.count_ones() as usize]
    }

    pub(super) fn into_node(self, pointer: u32, voxel: Voxel) -> BuiltNode {
        let smooth = self.run().iter().fold(0, |flags, cell| flags | cell[3]) & ENTRY_SMOOTH;
        let entry = entry(self.mask, pointer, pack_voxel(voxel) | smooth);
        BuiltNode { entry, bounds: self.bounds, weight: self.weight }
    }
}

pub(super) struct TreeBuilder<'a> {
    pub(super) reader: &'a Reader,
    pub(super) fillings: &'a Fillings,
    pub(super) entries: &'a mut EntryBuffer,
    pub(super) cache: &'a mut NodeCache,
    pub(super) brick: BrickEncoder,
}

impl<'a> TreeBuilder<'a> {
    pub(super) fn new(
        reader: &'a Reader,
        fillings: &'a Fillings,
        entries: &'a mut EntryBuffer,
        cache: &'a mut NodeCache,
    ) -> Self {
        Self { reader, fillings, entries, cache, brick: BrickEncoder::default() }
    }

    /// Stores the root of a window, and returns the index of its entry and its weight.
    pub(super) fn root(&mut self, cells: NodeCells) -> Result<(u32, f32)> {
        let pointer = self.intern(cells.run())?;
        let root = cells.into_node(pointer, Voxel::AIR);
        Ok((self.intern(&[root.entry])?, root.weight))
    }

    /// Builds a node of an even level, from 2, as finely as its place calls for.
    pub(super) fn placed(
        &mut self,
        node: Node<'_>,
        detail: &LodSelector<'_>,
        filter: Filter,
    ) -> Result<Option<BuiltNode>> {
        // Its neighbours' triangles may reach into a node, even if that is a bud.
        let may_be_cut = detail.is_smooth && is_near_crossings(&node)?;
        if node.bud().is_some() && !may_be_cut {
            return self.uniform(node, 0, filter);
        }
        match detail.need(&node) {
            LodChoice::Nothing => Ok(None),
            LodChoice::Level(finest) => self.uniform(node, finest, filter),
            LodChoice::Fitted if may_be_cut => Ok(self.fitted(node)?[filter as usize]),
            LodChoice::Fitted => self.uniform(node, 0, filter),
            LodChoice::Mixed => {
                let voxel = self.proxy_voxel(node, filter)?.or(may_be_cut.then_some(Voxel::AIR));
                self.branch(node, voxel, Self::intern, |builder, child| {
                    builder.placed(child, detail, filter)
                })
            }
        }
    }

    /// Builds a node with cells down to level `finest`.
    pub(super) fn uniform(
        &mut self,
        node: Node<'_>,
        finest: u8,
        mut filter: Filter,
    ) -> Result<Option<BuiltNode>> {
        if let Some(voxel) = node.bud() {
            return Ok(filter.keeps(voxel, self.fillings).then(|| solid(&node, voxel)));
        }
        if node.level().get() <= finest + 2 {
            // Bricks are too many to remember, and are built only when their parents are.
            return self.brick(node, filter);
        }
        if filter == Filter::Ground && !node.summary()?.has_open() {
            filter = Filter::Visible;
        }
        let child = |builder: &mut Self, child| builder.uniform(child, finest, filter);
        let Some(key) = node.key().map(|node| CacheKey { node, finest, filter }) else {
            return self.branch(node, self.proxy_voxel(node, filter)?, Self::intern, child);
        };
        if let Some(built) = self.cache.get(&key) {
            return Ok(built);
        }
        self.cache.require_allowance()?;
        let built = if has_only_buds(node)? {
            self.brick(node, filter)?
        } else {
            let voxel = self.proxy_voxel(node, filter)?;
            self.branch(node, voxel, |builder, run| builder.entries.push(run), child)?
        };
        self.cache.insert(key, built)?;
        Ok(built)
    }

    pub(super) fn intern(&mut self, run: &[Entry]) -> Result<u32> {
        self.cache.unkeyed.intern(run, || self.entries.push(run))
    }

    /// A node's representative; or unset, if it has none but may have shaped blocks under water or glass.
    fn proxy_voxel(&self, node: Node<'_>, filter: Filter) -> Result<Option<Voxel>> {
        match filter.representative(node, self.fillings)? {
            None if self.fillings.has_partial && node.summary()?.has_open() => {
                Ok(Some(Voxel::UNSET))
            }
            found => Ok(found),
        }
    }

    /// Builds a node from its cells, unless it has no voxel to represent it. For unset, its first cell does.
    fn branch<'n>(
        &mut self,
        node: Node<'n>,
        voxel: Option<Voxel>,
        store: fn(&mut Self, &[Entry]) -> Result<u32>,
        mut build: impl FnMut(&mut Self, Node<'n>) -> Result<Option<BuiltNode>>,
    ) -> Result<Option<BuiltNode>> {
        let Some(voxel) = voxel else { return Ok(None) };
        let mut cells = NodeCells::new(node.level().side() / 4);
        for_each_cell(node, |bit, child| {
            if let Some(built) = build(self, child)? {
                cells.push(bit, built);
            }
            Ok(())
        })?;
        if cells.mask == 0 {
            return Ok(None);
        }
        let pointer = store(self, cells.run())?;
        let voxel = if voxel == Voxel::UNSET {
            unpack_voxel(cells.run()[0][3] & VOXEL_MASK)?
        } else {
            voxel
        };
        Ok(Some(cells.into_node(pointer, voxel)))
    }

    /// Builds a node whose cells are solid: voxels, or the representatives of larger nodes.
    fn brick(&mut self, node: Node<'_>, filter: Filter) -> Result<Option<BuiltNode>> {
        self.gather(node, filter)?;
        let mask = self.brick.mask();
        if mask == 0 {
            return Ok(None);
        }
        if let Some(slopes) = octant_mean_normals(&node)? {
            let slopes = slopes.map(pack_normal);
            return self
                .store_brick(node, filter, mask, slopes.as_chunks().0, ENTRY_SMOOTH)
                .map(Some);
        }
        self.store_brick(node, filter, mask, &[], 0).map(Some)
    }

    /// Puts the cells of a node in [`Self::brick`].
    pub(super) fn gather(&mut self, node: Node<'_>, filter: Filter) -> Result<()> {
        let may_hold_any =
            node.level().get() == BRICK_LEVEL || self.proxy_voxel(node, filter)?.is_some();
        let brick = &mut self.brick;
        brick.clear();
        if node.level().get() == BRICK_LEVEL {
            let kept = brick_masks(&node)?.filter(|&(voxel, _)| filter.keeps(voxel, self.fillings));
            kept.for_each(|(voxel, cells)| brick.add(voxel, cells));
        } else if may_hold_any {
            for_each_cell(node, |bit, child| {
                if let Some(voxel) = filter.representative(child, self.fillings)? {
                    brick.add(voxel, 1 << bit);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Stores what was gathered of `node`, with the entries `front` before its pointer.
    pub(super) fn store_brick(
        &mut self,
        node: Node<'_>,
        filter: Filter,
        mask: u64,
        front: &[Entry],
        flags: u32,
    ) -> Result<BuiltNode> {
        let voxel = match self.brick.only_voxel() {
            Some(voxel) => voxel,
            None => filter.representative(node, self.fillings)?.unwrap_or_default(),
        };
        let (planes, run) = self.brick.encode(front);
        let pointer = match run {
            [] => 0,
            _ => self.cache.bricks.intern(run, || self.entries.push(run))? + front.len() as u32,
        };
        let flags = flags | ENTRY_BRICK | planes << ENTRY_PLANES_SHIFT;
        Ok(BuiltNode {
            entry: entry(mask, pointer, pack_voxel(voxel) | flags),
            bounds: LocalBounds::of_mask(mask, node.level().side() / 4),
            weight: 1.0 + run.len() as f32,
        })
    }
}

fn entry(mask: u64, pointer: u32, voxel_and_flags: u32) -> Entry {
    [mask as u32, (mask >> 32) as u32, pointer, voxel_and_flags]
}

/// A bud is a brick whose cells are all occupied.
fn solid(node: &Node<'_>, voxel: Voxel) -> BuiltNode {
    BuiltNode {
        entry: entry(u64::MAX, 0, pack_voxel(voxel) | ENTRY_BRICK),
        bounds: LocalBounds::of_mask(u64::MAX, node.level().side() / 4),
        weight: 1.0,
    }
}

/// Whether all 64 cells of a node are buds, as a coarse chunk's are. A brick holds those in a bit or
/// a few each, where a branch would take an entry.
fn has_only_buds(node: Node<'_>) -> Result<bool> {
    for child in node.children()? {
        if child.children()?.iter().any(|cell| cell.bud().is_none()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Visits a node's 64 grandchildren in the order of their bits.
pub(super) fn for_each_cell<'n>(
    node: Node<'n>,
    mut visit: impl FnMut(usize, Node<'n>) -> Result<()>,
) -> Result<()> {
    let mut grandchildren = [[node; 8]; 8];
    for (slot, child) in grandchildren.iter_mut().zip(node.children()?) {
        *slot = child.children()?;
    }
    let octant = |bits: usize| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
    (0..64).try_for_each(|bit| visit(bit, grandchildren[octant(bit >> 1)][octant(bit)]))
}
