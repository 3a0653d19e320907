//! Builds the nodes near smooth ground, with its triangles.
//!
//! Those depend on what surrounds a node, so it is remembered by its surroundings' keys. Fitting
//! costs far more than all the rest, so the tiles of a node are fitted in parallel, and once for
//! both filters.

use std::sync::LazyLock;

use budwood_octree::backend::{self, Facet, FacetGroup, SurfaceTile, fit_tile, is_near_crossings};
use budwood_octree::{Level, Node, Reader, Voxel};
use budwood_render::backend::{STAND_IN_PIXELS, STAND_IN_STEEPNESS};
use budwood_shaders::layout::{
    self, ENTRY_CUT, ENTRY_GROUPS_SHIFT, ENTRY_SMOOTH, Entry, FACET_ENTRIES, GROUP_ENTRIES,
};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use super::built::BuiltPair;
use super::filter::Filter;
use super::{
    bounds::cell_of, brick::pack_voxel, builder::TreeBuilder, built::NodeCells,
    cache::NeighbourKeys, cells::for_each_cell,
};
use crate::error::Result;

const _: () = assert!(
    layout::FITTED_SIDE as i64 == SurfaceTile::LEVEL.side()
        && layout::SUBDIVISIONS == backend::SUBDIVISIONS
        && layout::MIN_AGREEMENT == backend::MIN_NORMAL_COSINE
        && layout::STAND_IN_PIXELS == STAND_IN_PIXELS
        && layout::STAND_IN_STEEPNESS == STAND_IN_STEEPNESS,
    "the kernels must see smooth ground as the CPU does"
);

/// The thread that waits for a plan may be one of the global pool's, and does none of that pool's work
/// meanwhile. So fitting has a pool of its own, of the same size.
static FITTING_POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().thread_name(|_| "budwood fitting".into());
    builder.num_threads(rayon::current_num_threads()).build().ok()
});

/// A node that is yet to be built.
struct UnbuiltNode<'n> {
    node: Node<'n>,
    surroundings: Option<NeighbourKeys>,
}

impl TreeBuilder<'_> {
    /// Builds a node of an even level, from that of a tile.
    pub(super) fn fitted(&mut self, node: Node<'_>) -> Result<BuiltPair> {
        // A request could not find such a node again by its key, so nothing in it is deferred.
        let deferral = self.deferral.take();
        let both = self.look_up(node).and_then(|found| match found {
            Ok(both) => Ok(both),
            Err(missing) => Ok(self.build_all(vec![missing])?[0]),
        });
        self.deferral = deferral;
        both
    }

    /// What [`Self::fitted`] has given before for a node that is near crossings.
    pub(super) fn known_fitted(&self, node: Node<'_>) -> Result<Option<BuiltPair>> {
        Ok(surroundings(self.reader, &node)?.and_then(|keys| self.cache.get_fitted(&keys)))
    }

    fn look_up<'n>(&mut self, node: Node<'n>) -> Result<Result<BuiltPair, UnbuiltNode<'n>>> {
        if !is_near_crossings(&node)? {
            let visible = self.uniform(node, 0, Filter::Visible)?;
            return Ok(Ok([visible, self.uniform(node, 0, Filter::Ground)?]));
        }
        let surroundings = surroundings(self.reader, &node)?;
        let known = surroundings.as_ref().and_then(|keys| self.cache.get_fitted(keys));
        Ok(known.ok_or(UnbuiltNode { node, surroundings }))
    }

    fn build_all(&mut self, nodes: Vec<UnbuiltNode<'_>>) -> Result<Vec<BuiltPair>> {
        if nodes.iter().any(|missing| missing.surroundings.is_some()) {
            self.cache.require_allowance()?;
        }
        let reader = self.reader;
        let fit = |UnbuiltNode { node, .. }: &UnbuiltNode<'_>| match node.level() {
            SurfaceTile::LEVEL => fit_tile(reader, node.origin()),
            _ => Ok(None),
        };
        let tiles: budwood_octree::Result<Vec<_>> = match &*FITTING_POOL {
            Some(pool) => pool.install(|| nodes.par_iter().map(fit).collect()),
            None => nodes.iter().map(fit).collect(),
        };
        let build =
            |(UnbuiltNode { node, surroundings }, tile): (UnbuiltNode<'_>, Option<SurfaceTile>)| {
                let cells = match node.level() {
                    SurfaceTile::LEVEL => self.bricks(node, tile.as_ref())?,
                    _ => self.cells(node)?,
                };
                let both = self.join(node, &cells, surroundings.is_some())?;
                if let Some(surroundings) = surroundings {
                    self.cache.insert_fitted(surroundings, both)?;
                }
                Ok(both)
            };
        nodes.into_iter().zip(tiles?).map(build).collect()
    }

    /// The cells of a node above the tiles.
    fn cells(&mut self, node: Node<'_>) -> Result<Box<[BuiltPair; 64]>> {
        let mut cells = Box::new([[None; 2]; 64]);
        let mut bits = Vec::new();
        let mut missing = Vec::new();
        for_each_cell(node, |bit, child| {
            match self.look_up(child)? {
                Ok(both) => cells[bit] = both,
                Err(child) => {
                    bits.push(bit);
                    missing.push(child);
                }
            }
            Ok(())
        })?;
        bits.into_iter().zip(self.build_all(missing)?).for_each(|(bit, both)| cells[bit] = both);
        Ok(cells)
    }

    /// The cells of a tile's node.
    fn bricks(
        &mut self,
        node: Node<'_>,
        tile: Option<&SurfaceTile>,
    ) -> Result<Box<[BuiltPair; 64]>> {
        let facets = tile.map_or(&[][..], SurfaceTile::facets);
        let run: Vec<_> = facets.iter().flat_map(encode_facet).collect();
        let first_facet = self.entries.push(&run)?;
        let listings: usize = (0..64).map(|bit| tile.map_or(0, |it| it.groups(bit).len())).sum();
        let weight_per_group = GROUP_ENTRIES as f32 + run.len() as f32 / listings.max(1) as f32;

        let mut bricks = Box::new([[None; 2]; 64]);
        for_each_cell(node, |bit, brick| {
            let (cut, groups) = tile.map_or((0, &[][..]), |tile| (tile.cut(bit), tile.groups(bit)));
            let run: Vec<_> = groups.iter().flat_map(encode_group).collect();
            let first_group = self.entries.push(&run)?;

            let mut ground = 0;
            for filter in [Filter::Ground, Filter::Visible] {
                self.gather(brick, filter)?;
                let solid = self.brick.mask();
                if filter == Filter::Ground {
                    ground = solid;
                } else if solid == ground {
                    bricks[bit][Filter::Visible as usize] = bricks[bit][Filter::Ground as usize];
                    break;
                }
                // A ray that stops at water stops where it enters the water's cube.
                let blocks = self.brick.mask_of(|voxel| self.fillings.get(voxel).is_some());
                let searched = cut & (ground | blocks | !solid);
                if blocks != 0 {
                    // Or the cells that only facets reach into would read as one of the blocks.
                    self.brick.add(Voxel::AIR, cut & !solid);
                }
                let header = [[searched as u32, (searched >> 32) as u32, first_group, first_facet]];
                let flags = ENTRY_SMOOTH | ENTRY_CUT | (groups.len() as u32) << ENTRY_GROUPS_SHIFT;
                let (front, flags) =
                    if searched == 0 { (&[][..], 0) } else { (&header[..], flags) };
                if solid | cut != 0 {
                    let mut built = self.store_brick(brick, filter, solid | cut, front, flags)?;
                    built.weight += weight_per_group * groups.len() as f32;
                    bricks[bit][filter as usize] = Some(built);
                }
            }
            Ok(())
        })?;
        Ok(bricks)
    }

    /// Makes a node of its cells. One that has no key is made for every frame, and so is interned.
    fn join(
        &mut self,
        node: Node<'_>,
        cells: &[BuiltPair; 64],
        is_keyed: bool,
    ) -> Result<BuiltPair> {
        let [visible, ground] = [Filter::Visible, Filter::Ground].map(|filter| {
            let mut kept = NodeCells::new(node.level().side() / 4);
            for (bit, cell) in cells.iter().enumerate() {
                cell[filter as usize].inspect(|&built| kept.push(bit, built));
            }
            kept
        });
        let are_equal = !node.summary()?.has_open();
        let mut store = |cells: NodeCells, filter: Filter| -> Result<_> {
            let pointer = match cells.run() {
                [] => return Ok(None),
                run if is_keyed => self.entries.push(run)?,
                run => self.intern(run)?,
            };
            Ok(Some(cells.into_node(
                pointer,
                filter.representative(node, self.fillings)?.unwrap_or_default(),
            )))
        };
        let visible = store(visible, Filter::Visible)?;
        Ok([visible, if are_equal { visible } else { store(ground, Filter::Ground)? }])
    }
}

/// `None` for the few nodes that are next to a branch above the root, which has no key.
fn surroundings(reader: &Reader, node: &Node<'_>) -> Result<Option<NeighbourKeys>> {
    let level = Level::new(node.level().get() - 1).expect("a lower level");
    let key = |bit| {
        let corner = node.origin() + (cell_of(bit) - 1) * level.side();
        Ok(reader.node_at(corner, level)?.key())
    };
    (0..64).map(key).collect()
}

fn encode_facet(facet: &Facet) -> [Entry; FACET_ENTRIES as usize] {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let [a, b, c, d] = facet.corners.map(|corner| u32::from(corner[axis].cast_unsigned()));
        [a | b << 16, c | d << 16]
    });
    let axis = facet.outward.abs().max_position();
    let face = 2 * axis as u8 + u8::from(facet.outward[axis] > 0);
    let place = u32::from_le_bytes(facet.at.as_u8vec3().extend(face).to_array());
    [[x[0], x[1], y[0], y[1]], [z[0], z[1], place, pack_voxel(facet.voxel)], facet.normals]
}

fn encode_group(group: &FacetGroup) -> [Entry; GROUP_ENTRIES as usize] {
    let pair =
        |first: usize| u32::from(group.facets[first]) | u32::from(group.facets[first + 1]) << 16;
    std::array::from_fn(|entry| match group.layers.get(entry) {
        Some(&layers) => layers,
        None => std::array::from_fn(|word| pair(8 * (entry - 3) + 2 * word)),
    })
}
