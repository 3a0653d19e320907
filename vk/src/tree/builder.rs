//! Turns nodes of the octree into entries, two levels at a time.
//!
//! A node that is needed at one level of detail throughout is built once, and found again by its
//! key. The few that are large against their distance depend on where the eye is: those are built
//! for every frame, and interned, so that they are uploaded only when they come out differently.

use budwood_octree::backend::{
    Shown, brick_masks, is_near_crossings, octant_mean_normals, pack_normal, side_voxel,
};
use budwood_octree::{Level, Node, Reader, Voxel};
use budwood_render::backend::is_solid;
use budwood_shaders::layout::{
    ENTRY_BRICK, ENTRY_COARSE, ENTRY_PLANES_SHIFT, ENTRY_SIDED, ENTRY_SMOOTH, ENTRY_UNPAINTED,
    Entry, FACE_TOP, VOXEL_MASK,
};
use glam::IVec3;

use super::built::{BuiltNode, NodeCells, entry, solid};
use super::filter::Filter;
use super::{
    bounds::LocalBounds,
    brick::{BrickEncoder, pack_voxel, unpack_voxel},
    cache::{CacheKey, NodeCache},
    cells::{for_each_cell, open_on},
    deferral::{DEFERRED_LEVEL, Deferral},
    entries::EntryBuffer,
    fillings::Fillings,
    lod::{LodChoice, LodSelector},
};
use crate::error::Result;

/// The level of a node whose cells are voxels.
const BRICK_LEVEL: u8 = 2;

pub(super) struct TreeBuilder<'a> {
    pub(super) reader: &'a Reader,
    pub(super) fillings: &'a Fillings,
    pub(super) entries: &'a mut EntryBuffer,
    pub(super) cache: &'a mut NodeCache,
    pub(super) brick: BrickEncoder,
    /// With none, every node is built.
    pub(super) deferral: Option<Deferral<'a>>,
    /// Whether the node that is being built stands for one that is out of sight.
    is_coarse: bool,
}

impl<'a> TreeBuilder<'a> {
    pub(super) fn new(
        reader: &'a Reader,
        fillings: &'a Fillings,
        entries: &'a mut EntryBuffer,
        cache: &'a mut NodeCache,
    ) -> Self {
        Self {
            reader,
            fillings,
            entries,
            cache,
            brick: BrickEncoder::default(),
            deferral: None,
            is_coarse: false,
        }
    }

    /// Stores the root of a window, and returns the index of its entry with it.
    pub(super) fn root(&mut self, cells: NodeCells) -> Result<(u32, BuiltNode)> {
        let pointer = self.intern(cells.run())?;
        let root = cells.into_node(pointer, Voxel::AIR);
        Ok((self.intern(&[root.entry])?, root))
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
        let need = detail.need(&node);
        let finest = match need {
            LodChoice::Nothing => return Ok(None),
            LodChoice::Level(finest) => Some(finest),
            LodChoice::Fitted => Some(0),
            LodChoice::Mixed => None,
        };
        let is_fitted = matches!(need, LodChoice::Fitted) && may_be_cut;
        // The part of a large node that is out of sight need not be built with the rest.
        let is_split = self.deferral.is_some_and(|it| {
            node.level() > Level::CHUNK && !detail.is_distant(&node) && !it.is_all_in_sight(&node)
        });
        let is_unseen = self.deferral.is_some_and(|it| it.is_out_of_sight(&node));
        if let Some(finest) = finest.filter(|_| is_split || is_unseen) {
            let known = match is_fitted {
                true => self.known_fitted(node)?.map(|both| both[filter as usize]),
                false => self.known(node, finest, filter)?,
            };
            if let Some(built) = known {
                return Ok(built);
            }
        }
        match finest {
            Some(finest) if is_unseen => self.coarse(node, finest, filter, is_fitted),
            Some(_) if is_fitted && !is_split => Ok(self.fitted(node)?[filter as usize]),
            Some(finest) if !is_split || node.level().get() <= finest + 2 => {
                self.uniform(node, finest, filter)
            }
            _ => {
                let voxel = self.proxy_voxel(node, filter)?.or(may_be_cut.then_some(Voxel::AIR));
                self.branch(node, voxel, Self::intern, |builder, _, child| {
                    builder.placed(child, detail, filter)
                })
            }
        }
    }

    /// Builds what stands for a node that is out of sight, and would have cells down to level `finest`.
    fn coarse(
        &mut self,
        node: Node<'_>,
        finest: u8,
        filter: Filter,
        is_fitted: bool,
    ) -> Result<Option<BuiltNode>> {
        let is_exact = self.deferral.is_some_and(|it| it.sight.is_exact);
        // Triangles and shaped blocks may lie outside the cells of a coarser brick.
        if is_exact && (is_fitted || self.fillings.has_partial) {
            let voxel = filter.representative(node, self.fillings)?.unwrap_or_default();
            return Ok(Some(solid(&node, voxel, ENTRY_COARSE)));
        }
        if node.level().get() <= finest + 2 {
            return self.uniform(node, finest, filter);
        }
        // A frame may show it for a moment. A still never does, and needs only its outline.
        let outline = if is_exact { node.level().get() - 4 } else { 0 };
        self.is_coarse = true;
        let built = self.uniform(node, outline.max(finest + 2), filter);
        self.is_coarse = false;
        built
    }

    /// A node with no open voxel is the same under both filters.
    fn cache_key(&self, node: Node<'_>, finest: u8, filter: Filter) -> Result<Option<CacheKey>> {
        let filter = if node.summary()?.has_open() { filter } else { Filter::Visible };
        Ok(node.key().map(|node| CacheKey { node, finest, filter, is_coarse: self.is_coarse }))
    }

    /// What [`Self::uniform`] has given for a node before, if that will do.
    fn known(
        &self,
        node: Node<'_>,
        finest: u8,
        filter: Filter,
    ) -> Result<Option<Option<BuiltNode>>> {
        let built = self.cache_key(node, finest, filter)?.and_then(|key| self.cache.get(&key));
        Ok(built.filter(|it| self.deferral.is_some() || !it.is_some_and(|it| it.has_deferred)))
    }

    /// The mask of a node's cells that need their materials now. Those of solid ground may be able to wait.
    fn painted_cells(&self, node: Node<'_>, may_split: bool) -> Result<u64> {
        // Blending reads the materials beside a hit, and makes no requests.
        match self.deferral.filter(|_| !self.fillings.has_blends) {
            Some(deferral) if node.level().get() >= DEFERRED_LEVEL && is_solid(&node)? => {
                if self.is_coarse {
                    Ok(0)
                } else {
                    deferral.exposed_cells(self.reader, &node, may_split)
                }
            }
            _ => Ok(u64::MAX),
        }
    }

    /// Builds a node with cells down to level `finest`.
    pub(super) fn uniform(
        &mut self,
        node: Node<'_>,
        finest: u8,
        filter: Filter,
    ) -> Result<Option<BuiltNode>> {
        if let Some(voxel) = node.bud() {
            return Ok(filter.keeps(voxel, self.fillings).then(|| solid(&node, voxel, 0)));
        }
        if node.level().get() == BRICK_LEVEL {
            return self.brick(node, filter, 0);
        }
        let is_brick = node.level().get() <= finest + 2;
        if !is_brick && let Some(built) = self.known(node, finest, filter)? {
            return Ok(built);
        }
        // Larger cells are asked one by one. Bricks of voxels are too many for that.
        let painted =
            self.painted_cells(node, !is_brick && node.level().get() == DEFERRED_LEVEL)?;
        if painted == 0 {
            return Ok(Some(solid(&node, node.summary()?.voxel(), ENTRY_UNPAINTED)));
        }
        if is_brick {
            // Bricks are too many to remember, and are built only when their parents are.
            return self.brick(node, filter, if self.is_coarse { ENTRY_COARSE } else { 0 });
        }
        let key = self.cache_key(node, finest, filter)?;
        let filter = key.map_or(filter, |key| key.filter);
        let top = node.summary()?.voxel();
        let child = |builder: &mut Self, bit: usize, child: Node<'_>| {
            if painted >> bit & 1 == 1 || child.bud().is_some() {
                builder.uniform(child, finest, filter)
            } else {
                Ok(Some(solid(&child, top, ENTRY_UNPAINTED)))
            }
        };
        let Some(key) = key else {
            return self.branch(node, self.proxy_voxel(node, filter)?, Self::intern, child);
        };
        self.cache.require_allowance()?;
        let built = if has_only_buds(node)? {
            self.brick(node, filter, 0)?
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
        mut build: impl FnMut(&mut Self, usize, Node<'n>) -> Result<Option<BuiltNode>>,
    ) -> Result<Option<BuiltNode>> {
        let Some(voxel) = voxel else { return Ok(None) };
        let mut cells = NodeCells::new(node.level().side() / 4);
        for_each_cell(node, |bit, child| {
            if let Some(built) = build(self, bit, child)? {
                cells.push(bit, built);
            }
            Ok(())
        })?;
        if cells.run().is_empty() {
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
    fn brick(&mut self, node: Node<'_>, filter: Filter, flags: u32) -> Result<Option<BuiltNode>> {
        self.gather(node, filter)?;
        let mask = self.brick.mask();
        if mask == 0 {
            return Ok(None);
        }
        if node.level().get() > BRICK_LEVEL && flags & ENTRY_COARSE == 0 {
            self.gather_sides(node, filter, mask)?;
        }
        if let Some(slopes) = octant_mean_normals(&node)? {
            let slopes = slopes.map(pack_normal);
            return self
                .store_brick(node, filter, mask, slopes.as_chunks().0, flags | ENTRY_SMOOTH)
                .map(Some);
        }
        self.store_brick(node, filter, mask, &[], flags).map(Some)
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

    /// Adds what coarse cells show on those of their faces that no other cell of the brick covers.
    fn gather_sides(&mut self, node: Node<'_>, filter: Filter, mask: u64) -> Result<()> {
        let shown = if filter == Filter::Ground { Shown::Ground } else { Shown::Visible };
        let open: [u64; 6] = std::array::from_fn(|face| open_on(face, mask));
        for_each_cell(node, |bit, cell| {
            let Some(top) = self.brick.voxel_at(bit).filter(|_| cell.bud().is_none()) else {
                return Ok(());
            };
            for face in
                (0..6).filter(|&face| face != FACE_TOP as usize && open[face] >> bit & 1 == 1)
            {
                let normal = IVec3::AXES[face / 2] * if face % 2 == 1 { 1 } else { -1 };
                if let Some(voxel) = side_voxel(&cell, normal, shown)?.filter(|&it| it != top) {
                    self.brick.add_side(face, voxel, 1 << bit);
                }
            }
            Ok(())
        })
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
        let flags = if self.brick.is_sided() { flags | ENTRY_SIDED } else { flags };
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
            has_deferred: flags & ENTRY_COARSE != 0,
        })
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
