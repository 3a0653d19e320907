//! Which of a layout's chunks an edit leaves with the wrong mesh.

use budwood_octree::backend::are_clones;
use budwood_octree::{Region, Snapshot};
use hashbrown::HashSet;

use super::chunk_id::ChunkId;
use super::layout::Layout;
use super::light::LIGHT_REACH;
use super::sources::Sources;
use crate::error::Result;
use crate::view::chunk::SMOOTH_REACH;

/// The chunks that a change touches.
#[derive(Default)]
pub(super) struct Touched {
    /// Those whose faces may have changed. They must be replaced together, or the surface would tear.
    pub(super) reshaped: HashSet<ChunkId>,
    /// Those whose light may have. They can follow one by one.
    pub(super) relit: HashSet<ChunkId>,
}

/// What is wrong with meshes of `before`, once the world is as `after`.
pub(super) fn touched(layout: &Layout, [before, after]: [&Sources; 2]) -> Result<Touched> {
    let mut touched = Touched::default();
    if after.is_restyled_since(before) {
        touched.reshaped.clone_from(&layout.chunks);
        return Ok(touched);
    }
    if after.generates_smooth_ground != before.generates_smooth_ground {
        touched.reshaped.extend(layout.chunks.iter().filter(|chunk| chunk.lod > 0));
    }
    let mut by_lod = vec![Vec::new(); usize::from(layout.top) + 1];
    find_edits(layout, [&before.stored, &after.stored], &mut by_lod)?;
    find_regenerated(layout, [before, after], &mut by_lod)?;
    for (lod, regions) in (0..).zip(&by_lod) {
        // A coarser chunk does not look at the cells of a finer one.
        let near = layout.near(regions, SMOOTH_REACH).into_iter();
        touched.reshaped.extend(near.filter(|chunk| chunk.lod <= lod));
    }
    touched.relit.extend(shaded_by(layout, &by_lod.concat()));
    Ok(touched)
}

/// The chunks of full detail whose light depends on some regions: those near them, or anywhere below.
pub(super) fn shaded_by(
    layout: &Layout,
    regions: &[Region],
) -> impl Iterator<Item = ChunkId> + use<> {
    let shaft = |it: &Region| Region::clamped(it.min().with_y(Region::ALL.min().y), it.max());
    let shafts: Vec<Region> = regions.iter().map(shaft).collect();
    layout.near(&shafts, LIGHT_REACH).into_iter().filter(|chunk| chunk.lod == 0)
}

/// Adds the bounds of what was written, under the level of detail at which that is shown.
///
/// The layout guides the walk, so an edit of any size costs no more than the chunks that are shown.
fn find_edits(
    layout: &Layout,
    [before, after]: [&Snapshot; 2],
    by_lod: &mut [Vec<Region>],
) -> Result<()> {
    let mut pending = if are_clones(before, after) { Vec::new() } else { layout.roots() };
    while let Some(chunk) = pending.pop() {
        let regions = &mut by_lod[usize::from(chunk.lod)];
        if chunk.lod == 0 {
            regions.extend(before.diff(after, chunk.region()).totals()?.bounds);
        } else if !before.diff(after, chunk.region()).is_empty()? {
            for octant in chunk.children() {
                if layout.has(octant) {
                    pending.push(octant);
                } else if let Some(bounds) = before.diff(after, octant.region()).totals()?.bounds {
                    regions.push(whole_bricks(bounds, chunk));
                }
            }
        }
    }
    Ok(())
}

/// Adds the bounds of what is generated differently in chunks that are shown, as after a site has moved.
fn find_regenerated(
    layout: &Layout,
    [before, after]: [&Sources; 2],
    by_lod: &mut [Vec<Region>],
) -> Result<()> {
    let stock = after.stock();
    for (lod, regions) in by_lod.iter_mut().enumerate() {
        let trees = [&before.generated[lod], &after.generated[lod]];
        if are_clones(trees[0], trees[1]) {
            continue;
        }
        let [old, new] = trees.map(Snapshot::reader);
        for &chunk in layout.chunks.iter().filter(|chunk| usize::from(chunk.lod) == lod) {
            let old_key = old.node_at(chunk.origin, chunk.level())?.key();
            let new_key = new.node_at(chunk.origin, chunk.level())?.key();
            let is_same = old.same_keys(&new) && old_key.is_some() && old_key == new_key;
            // A freed chunk's mesh is still right, and stays until the next plan drops it.
            if !is_same && !stock.is_lost(chunk)? {
                let bounds = trees[0].diff(trees[1], chunk.region()).totals()?.bounds;
                regions.extend(bounds.map(|bounds| whole_bricks(bounds, chunk)));
            }
        }
    }
    Ok(())
}

/// Rounds a part of a chunk out to bricks of its cells, since a whole brick is smooth or not.
fn whole_bricks(part: Region, chunk: ChunkId) -> Region {
    let side = 4 * chunk.cell_side();
    let min = (part.min() - chunk.origin) & -side;
    let max = (part.max() - chunk.origin + side - 1) & -side;
    Region::clamped(chunk.origin + min, chunk.origin + max)
}
