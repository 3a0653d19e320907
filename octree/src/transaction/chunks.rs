//! Writing whole chunks, in parallel.

use glam::I64Vec3;

use super::Transaction;
use crate::chunk::Chunk;
use crate::edit::{DenseBrush, repaint};
use crate::error::{Error, Result};
use crate::node::{Draft, Id, Nodes, Part};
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
        self.write_chunks_at(0, &mut positions.into_iter(), &produce, convert)
    }

    /// Writes chunks whose cells are `2^lod` voxels wide. Only `convert` is called often enough to be
    /// worth a copy of this for each caller.
    pub(super) fn write_chunks_at<T, E>(
        &mut self,
        lod: u8,
        positions: &mut dyn Iterator<Item = I64Vec3>,
        produce: &(dyn Fn(&mut Chunk<T>) -> Result<(), E> + Sync),
        convert: impl Fn(T) -> Result<Option<Voxel>, E> + Sync,
    ) -> Result<(), E>
    where
        T: Copy + Default + PartialEq,
        E: From<Error> + Send,
    {
        let cubes = chunks_around(lod, positions)?;
        self.flush()?;
        self.state.edit_cubes(cubes.into_iter(), f64::INFINITY, |nodes, draft, old, cube| {
            let mut chunk = Chunk::new(cube, T::default());
            produce(&mut chunk)?;
            let old = if lod == 0 { old } else { Id::bud(Voxel::UNSET) };
            if let ([value], [], []) = (&chunk.values[..], &chunk.crossings[..], &chunk.exits[..]) {
                return Ok(Part::Ready(convert(*value)?.map_or(old, Id::bud)));
            }
            let cells = Cube { level: Level::CHUNK, ..cube };
            let brush = DenseBrush::of_chunk(cells, &chunk, &convert)?;
            Ok(draft_chunk(nodes, draft, old, cells, brush, lod)?)
        })
    }
}

/// The distinct chunks that hold `positions`. Those of a column usually share work, so they stay together.
fn chunks_around(lod: u8, positions: &mut dyn Iterator<Item = I64Vec3>) -> Result<Vec<Cube>> {
    let level = Level::of_chunk(lod)?;
    let cube = |position| Ok(Cube::around(Address::checked(position)?, level));
    let mut cubes = positions.map(cube).collect::<Result<Vec<_>>>()?;
    let column = |cube: &Cube| Address::of(cube.min().with_y(0));
    cubes.sort_unstable_by(|a, b| column(a).walk_order(column(b)).then(a.min().y.cmp(&b.min().y)));
    cubes.dedup();
    Ok(cubes)
}

/// Paints a chunk's `cells` over `old`, and makes each `2^lod` voxels wide.
fn draft_chunk(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    cells: Cube,
    mut brush: DenseBrush,
    lod: u8,
) -> Result<Part> {
    if lod == 0 {
        return repaint(nodes, draft, old, cells, &mut brush);
    }
    let mut small = Draft::default();
    let top = repaint(nodes, &mut small, old, cells, &mut brush)?;
    Ok(draft.enlarged(&small, top, lod))
}
