//! A model on the device: a small window of its own, built once for all its figures.

use budwood_octree::backend::FACE_REACH;
use budwood_octree::{Region, Voxel};
use budwood_render::backend::{SharedModel, model_key};
use glam::I64Vec3;

use super::built::BuiltModel;
use super::filter::Filter;
use super::grid::RootGrid;
use super::{
    builder::TreeBuilder,
    built::NodeCells,
    fillings::Fillings,
    lod::{LodSelector, PixelFootprint, RayBundle},
};
use crate::error::Result;

impl TreeBuilder<'_> {
    /// Builds a model with cells down to the even level `finest`, unless it is built or shows nothing.
    pub(super) fn model(
        &mut self,
        shared: &SharedModel,
        finest: u8,
        may_fit: bool,
    ) -> Result<Option<BuiltModel>> {
        let is_smooth = shared.is_smooth && may_fit;
        let key = (model_key(&shared.model), finest, is_smooth);
        if let Some(&built) = self.cache.models.get(&key) {
            return Ok(built);
        }
        let reader = shared.model.snapshot().reader();
        let mut cache = self.cache.for_another_store();
        let fillings = Fillings::of(&shared.model.palette());
        let built = TreeBuilder::new(&reader, &fillings, self.entries, &mut cache)
            .whole(shared, finest, is_smooth)?;
        self.cache.models.insert(key, built);
        Ok(built)
    }

    fn whole(
        &mut self,
        shared: &SharedModel,
        finest: u8,
        is_smooth: bool,
    ) -> Result<Option<BuiltModel>> {
        let viewpoint = &RayBundle {
            footprint: Some(PixelFootprint { width: f64::from(1 << finest), angle: 0.0 }),
            ..RayBundle::around(I64Vec3::ZERO.into())
        };
        let detail = LodSelector { viewpoint, unit_level: 0, halvings: 0, is_smooth };
        let reader = self.reader;
        let bulge = if shared.is_smooth { FACE_REACH + 1 } else { 0 };
        let region = Region::clamped([-bulge; 3], shared.model.size() + bulge);
        let Some((grid, visible)) = RootGrid::fit(self, reader, &detail, region)? else {
            return Ok(None);
        };
        let ground = grid.cells(self, reader, &detail, Filter::Ground)?;
        let mut root = |cells: NodeCells| -> Result<_> {
            let pointer = self.intern(cells.run())?;
            Ok(cells.into_node(pointer, Voxel::AIR))
        };
        let visible = root(visible)?;
        let ground = root(ground)?;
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
