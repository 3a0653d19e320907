//! A model on the device: a small window of its own, built once for all its figures.

use budwood_octree::internal::REACH;
use budwood_octree::{Region, Voxel};
use budwood_world::internal::Shared;
use glam::I64Vec3;

use super::built::BuiltModel;
use super::filter::Filter;
use super::grid::Grid;
use super::{
    builder::{Builder, Cells},
    detail::{Detail, Footprint, Viewpoint},
    fillings::Fillings,
};
use crate::error::Result;

impl Builder<'_> {
    /// Builds a model with cells down to the even level `finest`, unless it is built or shows nothing.
    pub(super) fn model(&mut self, shared: &Shared, finest: u8) -> Result<Option<BuiltModel>> {
        let key = (shared.model.key(), finest);
        if let Some(&built) = self.cache.models.get(&key) {
            return Ok(built);
        }
        let (reader, mut cache) =
            (shared.model.snapshot().reader(), self.cache.for_another_store());
        let fillings = Fillings::of(&shared.model.palette());
        let built =
            Builder::new(&reader, &fillings, self.entries, &mut cache).whole(shared, finest)?;
        self.cache.models.insert(key, built);
        Ok(built)
    }

    fn whole(&mut self, shared: &Shared, finest: u8) -> Result<Option<BuiltModel>> {
        let viewpoint = &Viewpoint {
            eye: I64Vec3::ZERO.into(),
            heading: None,
            spread: 0.0,
            reach: f64::INFINITY,
            footprint: Some(Footprint { width: f64::from(1 << finest), angle: 0.0 }),
            smooth_fineness: 1.0,
            needs_ground: true,
        };
        let detail = Detail { viewpoint, unit_level: 0, halvings: 0, is_smooth: shared.is_smooth };
        let (reader, bulge) = (self.reader, if shared.is_smooth { REACH + 1 } else { 0 });
        let region = Region::clamped([-bulge; 3], shared.model.size() + bulge);
        let Some((grid, visible)) = Grid::fit(self, reader, &detail, region)? else {
            return Ok(None);
        };
        let ground = grid.cells(self, reader, &detail, Filter::Ground)?;
        let mut root = |cells: Cells| -> Result<_> {
            let pointer = self.intern(cells.run())?;
            Ok(cells.into_node(pointer, Voxel::AIR))
        };
        let (visible, ground) = (root(visible)?, root(ground)?);
        Ok(Some(BuiltModel {
            root: self.entries.push(&[visible.entry, ground.entry])?,
            shift: grid.level.get(),
            origin: grid.origin,
            bounds: [grid.region.min(), grid.region.max()].map(|it| (it - grid.origin).as_uvec3()),
            weight: visible.weight
                + if ground.entry == visible.entry { 0.0 } else { ground.weight },
        }))
    }
}
