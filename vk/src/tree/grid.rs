//! The roots of windows and of models.

use budwood_octree::backend::SurfaceTile;
use budwood_octree::{Level, Reader, Region};
use glam::I64Vec3;

use super::{
    bounds::cell_of, builder::TreeBuilder, built::NodeCells, filter::Filter, lod::LodSelector,
};
use crate::error::Result;

/// 4 x 4 x 4 nodes that cover a region.
#[derive(Clone, Copy)]
pub(super) struct RootGrid {
    pub(super) region: Region,
    pub(super) origin: I64Vec3,
    pub(super) level: Level,
}

impl RootGrid {
    /// The smallest grid around the content of `region`, with its visible cells.
    ///
    /// Building the cells is what finds the content, and it is cheap the second time.
    pub(super) fn fit(
        builder: &mut TreeBuilder<'_>,
        reader: &Reader,
        detail: &LodSelector<'_>,
        region: Region,
    ) -> Result<Option<(Self, NodeCells)>> {
        let mut grid = Self::around(reader, region, detail)?;
        loop {
            let cells = grid.cells(builder, reader, detail, Filter::Visible)?;
            let content = cells.bounds().and_then(|b| b.at(grid.origin).intersection(grid.region));
            let Some(region) = content else { return Ok(None) };
            let tighter = Self::around(reader, region, detail)?;
            if tighter.level == grid.level {
                return Ok(Some((Self { region, ..grid }, cells)));
            }
            grid = tighter;
        }
    }

    fn around(reader: &Reader, region: Region, detail: &LodSelector<'_>) -> Result<Self> {
        let mut grid = Self { region, origin: region.min(), level: Level::MAX };
        let lowest = (detail.unit_level + 2).max(if detail.is_smooth {
            SurfaceTile::LEVEL.get()
        } else {
            0
        });
        for level in (lowest..Level::MAX.get()).step_by(2).filter_map(Level::new) {
            grid.origin = reader.node_at(region.min(), level)?.origin();
            grid.level = level;
            if (region.max() - grid.origin).max_element() <= 4 * level.side() {
                break;
            }
        }
        Ok(grid)
    }

    pub(super) fn cells(
        &self,
        builder: &mut TreeBuilder<'_>,
        reader: &Reader,
        detail: &LodSelector<'_>,
        filter: Filter,
    ) -> Result<NodeCells> {
        let mut cells = NodeCells::new(self.level.side());
        for bit in 0..64 {
            let corner = self.origin + cell_of(bit) * self.level.side();
            if corner.cmplt(self.region.max()).all()
                && let Some(built) =
                    builder.placed(reader.node_at(corner, self.level)?, detail, filter)?
            {
                cells.push(bit, built);
            }
        }
        Ok(cells)
    }
}
