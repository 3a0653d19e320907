//! Writing and grafting whole nodes.

use glam::I64Vec3;

use super::Transaction;
use crate::chunk::Chunk;
use crate::edit::{Dense, Grafts, repaint};
use crate::error::{Error, Result};
use crate::node::{Draft, Id, Part};
use crate::snapshot::Snapshot;
use crate::space::{Address, Cube, Level};
use crate::voxel::Voxel;

impl Transaction<'_> {
    /// Writes the chunks that hold `positions`, with their crossings, in parallel.
    ///
    /// `produce` fills each [`Chunk`], and `convert` is as for [`Transaction::write_with`].
    pub fn write_chunks<T, E>(
        &mut self,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(&mut Chunk<T>) -> Result<(), E> + Sync,
        convert: impl Fn(T) -> Result<Option<Voxel>, E> + Sync,
    ) -> Result<(), E>
    where
        T: Copy + Default + PartialEq,
        E: From<Error> + Send,
    {
        self.write_coarse_chunks(0, positions, produce, convert)
    }

    /// The same for chunks whose cells are `2^lod` voxels wide, up to [`COARSEST_LOD`]. A coarse chunk
    /// replaces its whole node, and is unset where `convert` gives `None`.
    ///
    /// [`COARSEST_LOD`]: crate::COARSEST_LOD
    #[doc(hidden)]
    pub fn write_coarse_chunks<T, E>(
        &mut self,
        lod: u8,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(&mut Chunk<T>) -> Result<(), E> + Sync,
        convert: impl Fn(T) -> Result<Option<Voxel>, E> + Sync,
    ) -> Result<(), E>
    where
        T: Copy + Default + PartialEq,
        E: From<Error> + Send,
    {
        let level = Level::of_chunk(lod)?;
        let cube = |position| Ok(Cube::around(Address::checked(position)?, level));
        let mut cubes = positions.into_iter().map(cube).collect::<Result<Vec<_>>>()?;
        // The chunks of a column usually share work, so they stay together.
        let column = |cube: &Cube| Address::of(cube.min().with_y(0));
        cubes.sort_unstable_by(|a, b| {
            column(a).walk_order(column(b)).then(a.min().y.cmp(&b.min().y))
        });
        cubes.dedup();
        self.flush()?;
        self.state.edit_cubes(cubes.into_iter(), f64::INFINITY, |nodes, draft, old, cube| {
            let mut chunk = Chunk::new(cube, T::default());
            produce(&mut chunk)?;
            let old = if lod == 0 { old } else { Id::bud(Voxel::UNSET) };
            if let ([value], []) = (&chunk.values[..], &chunk.crossings[..]) {
                return Ok(Part::Ready(convert(*value)?.map_or(old, Id::bud)));
            }
            let cells = Cube { level: Level::CHUNK, ..cube };
            let mut brush = Dense::of_chunk(cells, &chunk, &convert)?;
            if lod == 0 {
                return Ok(repaint(nodes, draft, old, cells, &mut brush)?);
            }
            let mut small = Draft::default();
            let top = repaint(nodes, &mut small, old, cells, &mut brush)?;
            Ok(draft.enlarged(&small, top, lod))
        })
    }

    /// Replaces the node of `level` around each position by the node that a snapshot, of any store, has
    /// there. Of two for one node, the first is taken. Nodes are chunks at the least.
    #[doc(hidden)]
    pub fn graft<'a>(
        &mut self,
        level: Level,
        pieces: impl IntoIterator<Item = (I64Vec3, &'a Snapshot)>,
    ) -> Result<()> {
        self.flush()?;
        let (mut grafts, mut highest) = (Vec::new(), Level::CHUNK);
        for (position, piece) in pieces {
            let cube = Cube::around(Address::checked(position)?, level.max(Level::CHUNK));
            let [root] = self.state.roots([piece], cube.level)?;
            grafts.push((cube, self.state.store.tree(root).id_of(cube)?));
            highest = highest.max(cube.root_level());
        }
        grafts.sort_by(|a, b| a.0.corner.walk_order(b.0.corner));
        grafts.dedup_by_key(|graft| graft.0);
        self.state.edit_root(highest, |nodes, draft, root| {
            repaint(nodes, draft, root.id, root.cube(), &mut Grafts(&grafts))
        })
    }
}
