//! The chunks that were generated on demand, which a streamer drops in time.

use budwood_octree::{Region, Shape, Voxel};

use super::World;
use crate::error::Result;

impl World {
    /// Boxes around the chunks of full detail that reads and edits have generated since the last call.
    pub(crate) fn take_loose_chunks(&mut self) -> impl Iterator<Item = Region> + use<> {
        self.state.generated().take_loose().into_iter()
    }

    /// Drops what was generated at full detail in some boxes of whole chunks.
    pub(crate) fn drop_chunks(&mut self, regions: &[Region]) -> Result<()> {
        self.state.edit_chunks(&mut self.store, 0, |edit| {
            regions.iter().try_for_each(|&region| edit.fill(&Shape::cuboid(region), Voxel::UNSET))
        })
    }
}
