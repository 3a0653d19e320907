//! Levels of detail, by vertex clustering up the octree (Schaefer et al., "Manifold Dual Contouring", 2007),
//! with quadric error metrics (Garland and Heckbert, 1997).
//!
//! Level by level, each connected group of vertices in one node may become a single vertex, placed
//! by the sum of its members' quadrics. The triangles around it stay and those inside it go, so
//! neighbours of any sizes meet without cracks. A group merges only if its triangles form a disc,
//! which keeps the mesh manifold and its topology as it was.
//!
//! No triangle reaches farther than the next node. So the nodes are taken in eight turns, like the
//! squares of a chessboard, and those of one turn are judged in parallel. At the end of each level, the merges
//! that made triangles clash are taken back.

mod options;
mod star;
mod state;

use glam::I64Vec3;
use rayon::prelude::*;

pub(crate) use self::options::ClusterOptions;
use self::star::{ClusterCell, Collapse, Star};
use self::state::Clustering;
use crate::history::History;
use crate::mesh::Mesh;

/// This many nodes are judged at a time, which bounds the memory of their verdicts.
const NODES_PER_BATCH: usize = 1 << 14;

/// `cells` has a voxel for each vertex, and those of one triangle are at most two apart.
pub(crate) fn cluster(source: Mesh, cells: Vec<I64Vec3>, options: &ClusterOptions<'_>) -> Mesh {
    let widest = cells.iter().fold(1, |widest, cell| cell.max_element().max(widest));
    let mut state = Clustering::new(&source);
    let mut vertices: Vec<u32> = (0..cells.len() as u32).filter(|&v| state.is_inner(v)).collect();
    for level in 1..=widest.ilog2() as u8 + 1 {
        let place = |vertex: &u32| (source.origin + cells[*vertex as usize]) >> level;
        vertices.par_sort_unstable_by_key(|vertex| {
            let place = place(vertex);
            (turn_of(place), place.to_array(), *vertex)
        });
        let mut is_any_merged = false;
        let mut history = History::new(state.mesh.triangles.len());
        let mut made = Vec::new();
        for turn in vertices.chunk_by(|a, b| turn_of(place(a)) == turn_of(place(b))) {
            let nodes: Vec<_> = turn.chunk_by(|a, b| place(a) == place(b)).collect();
            for batch in nodes.chunks(NODES_PER_BATCH) {
                let judge = |&members: &&[u32]| {
                    let node = ClusterCell::new(
                        place(&members[0]) << level,
                        level,
                        source.origin,
                        options,
                    );
                    (node.is_merged, merges(&state, members, &node, options))
                };
                for (is_merged, merges) in batch.par_iter().map(judge).collect::<Vec<_>>() {
                    is_any_merged |= is_merged;
                    made.extend(
                        merges.into_iter().map(|it| it.apply(&mut state.mesh, &mut history)),
                    );
                }
            }
        }
        if options.untangles {
            history.untangle(
                &mut state.mesh,
                |_, _| false,
                |mesh, step| made[step].take_back(mesh),
            );
        }
        made.into_iter().for_each(|merge| merge.confirm(&mut state));
        state.sweep();
        vertices.retain(|&vertex| !state.around(vertex).is_empty());
        if !is_any_merged {
            break;
        }
    }
    state.finish()
}

fn turn_of(place: I64Vec3) -> i64 {
    (place & 1i64).dot(I64Vec3::new(1, 2, 4))
}

/// What becomes of the vertices of one node, which are in order.
fn merges(
    state: &Clustering<'_>,
    members: &[u32],
    node: &ClusterCell,
    options: &ClusterOptions<'_>,
) -> Vec<Collapse> {
    if members.len() < 2 || !node.is_merged {
        return Vec::new();
    }
    let mut is_taken = vec![false; members.len()];
    let mut merges = Vec::<Collapse>::new();
    for first in 0..members.len() {
        let star = Star::grow(state, members, first, &mut is_taken);
        merges.extend(star.and_then(|star| star.merge(state, node, options)));
    }
    merges
}
