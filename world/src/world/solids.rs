//! Edits with solids: blocks, smooth ground and paint.

use budwood_octree::Overlap;
use budwood_octree::backend::TransactionExt;
use budwood_octree::{Field, MaterialId, Region, Shape};

use super::edit::Edit;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::id::LayerId;

impl Edit<'_> {
    /// Sets the largest surface, in voxel faces, that a solid may have. The default is 2^28, and
    /// 2^24 for a smooth fill.
    pub fn set_budget(&mut self, surface: u64) {
        self.transaction.set_budget(surface);
    }

    /// Sets every voxel of a shape to a block. Air carves.
    pub fn fill(&mut self, shape: &Shape, material: MaterialId) -> Result<()> {
        let voxel = self.palette().voxel(material)?;
        self.change(Some(Command::Fill { shape: *shape, material }), |this| {
            Ok::<_, Error>(this.transaction.fill(shape, voxel)?)
        })
    }

    /// Joins a shape to the ground, with its true surface. Air and other open materials carve.
    ///
    /// In a generated world, the chunks along the surface are generated first.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Shape};
    /// use budwood_world::World;
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.fill_smooth(&Shape::sphere([0, 0, 0], 20.0), MaterialId::new(1)?)?;
    /// edit.fill_smooth(&Shape::capsule([-30, 0, 0], [30, 0, 0], 5.5), MaterialId::AIR)?;
    /// edit.paint(&Shape::sphere([0, 20, 0], 9.0), MaterialId::new(2)?)?;
    /// edit.finish()?;
    /// assert_eq!((world.get([0, 15, 0])?.get(), world.get([0, 25, 0])?.get()), (2, 0));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn fill_smooth(&mut self, shape: &Shape, material: MaterialId) -> Result<()> {
        let command = Command::FillSmooth { shape: *shape, material };
        self.fill_smooth_as(Some(command), &Field::of(shape)?, material)
    }

    /// Like [`Edit::fill_smooth`], for any solid, such as a distance function.
    pub fn fill_field(&mut self, field: &Field<'_>, material: MaterialId) -> Result<()> {
        self.fill_smooth_as(None, field, material)
    }

    /// Gives the ground in a shape another material, and leaves its surface as it is.
    ///
    /// In a generated world, all the chunks of the shape are generated first.
    pub fn paint(&mut self, shape: &Shape, material: MaterialId) -> Result<()> {
        self.paint_as(
            Some(Command::Paint { shape: *shape, material }),
            &Field::of(shape)?,
            material,
        )
    }

    /// Like [`Edit::paint`], for any solid.
    pub fn paint_field(&mut self, field: &Field<'_>, material: MaterialId) -> Result<()> {
        self.paint_as(None, field, material)
    }

    pub(super) fn fill_smooth_as(
        &mut self,
        command: Option<Command>,
        field: &Field<'_>,
        material: MaterialId,
    ) -> Result<()> {
        let voxel = self.palette().voxel(material)?;
        self.prepare_smooth_fill(field)?;
        self.change(command, |this| Ok(this.transaction.fill_smooth(field, voxel)?))
    }

    pub(super) fn paint_as(
        &mut self,
        command: Option<Command>,
        field: &Field<'_>,
        material: MaterialId,
    ) -> Result<()> {
        let voxel = self.palette().voxel(material)?;
        self.transaction.check_paint(field)?;
        self.generate_behind(&|region| field.overlap(region) != Overlap::Outside)?;
        self.change(command, |this| Ok(this.transaction.paint(field, voxel)?))
    }

    /// Refuses a solid that is over the budget, and generates the chunks along the surface of any other.
    pub(super) fn prepare_smooth_fill(&mut self, field: &Field<'_>) -> Result<()> {
        self.transaction.check_smooth(field)?;
        self.generate_behind(&|region| {
            field.overlap(Region::clamped(region.min() - 1, region.max() + 1)) == Overlap::Across
        })
    }

    /// Generates the wanted chunks, and lets the transaction see them through its unset voxels.
    pub(super) fn generate_behind(&mut self, is_wanted: &dyn Fn(Region) -> bool) -> Result<()> {
        if self.state.generation().is_some() && self.layer == LayerId::BASE {
            self.transaction
                .with_store(|store| self.state.generate(store, Region::ALL, 0, is_wanted))?;
            self.transaction.set_backdrop(self.state.lods().chunks(0));
        }
        Ok(())
    }
}
