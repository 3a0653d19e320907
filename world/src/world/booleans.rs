//! Constructive solid geometry between the ground and a solid that is itself made of voxels.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Field, MaterialId, Overlap, Region, Shape, Snapshot, Voxel};
use glam::I64Vec3;

use super::edit::Edit;
use crate::error::{Error, Result};

/// What [`Edit::combine`] does with a solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "CSG")]
pub enum Boolean {
    /// Joins it to the ground, in its own materials. Where both surfaces cut an edge, the outer one stays.
    Add,
    /// Carves it away.
    Subtract,
    /// Carves away all else.
    Intersect,
    /// Gives the ground in it its materials, and leaves the surface as it is.
    Paint,
}

impl Edit<'_> {
    /// Combines what is here with the visible voxels of `solid`, which may be of any world. Both smooth
    /// surfaces are kept as exactly as they are stored.
    ///
    /// To add or paint, the solid's material ids must be in this world's palette.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Shape};
    /// use budwood_world::{Boolean, World};
    ///
    /// let ball = |x: i64| {
    ///     let mut world = World::new();
    ///     let mut edit = world.edit()?;
    ///     edit.fill_smooth(&Shape::sphere([x, 0, 0], 9.5), MaterialId::new(1)?)?;
    ///     edit.finish().map(|_| world)
    /// };
    /// let mut lens = ball(-5)?;
    /// let mut edit = lens.edit()?;
    /// edit.combine(Boolean::Intersect, &ball(5)?.stored())?;
    /// edit.finish()?;
    /// assert_eq!((lens.get([0, 0, 0])?.get(), lens.get([-8, 0, 0])?.get()), (1, 0));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn combine(&mut self, operation: Boolean, solid: &Snapshot) -> Result<()> {
        if matches!(operation, Boolean::Add | Boolean::Paint) {
            self.require_materials_of(solid)?;
        }
        let mut field = Field::of_voxels(solid)?;
        if operation == Boolean::Intersect {
            // The margin keeps the walls of this box clear of the ground that stays.
            let bounds = field.bounds();
            field =
                Field::around_voxels(solid, Region::clamped(bounds.min() - 2, bounds.max() + 2));
        }
        if operation == Boolean::Paint {
            self.transaction.check_paint(&field)?;
            self.generate_behind(&|region| field.overlap(region) != Overlap::Outside)?;
        } else {
            self.prepare_smooth_fill(&field)?;
        }
        self.change(None, |Self { transaction, .. }| {
            match operation {
                Boolean::Add => {
                    transaction.fill_smooth(&field, Voxel::ground(MaterialId::from_u8(1)))?;
                    transaction.paint_from(solid)?;
                }
                Boolean::Subtract => transaction.fill_smooth(&field, Voxel::AIR)?,
                Boolean::Intersect => {
                    for slab in beyond(field.bounds()) {
                        transaction.fill(&Shape::cuboid(slab), Voxel::AIR)?;
                    }
                    transaction.fill_smooth(&field, Voxel::AIR)?;
                }
                Boolean::Paint => transaction.paint_from(solid)?,
            }
            Ok(())
        })
    }

    fn require_materials_of(&self, solid: &Snapshot) -> Result<()> {
        for voxel in solid.distinct_voxels()? {
            if let Some(id) = voxel.material()
                && self.palette().voxel(id)? != voxel
            {
                let problem =
                    format!("material {id} is ground in only one of the solid and the world");
                return Err(Error::InvalidCommand(problem));
            }
        }
        Ok(())
    }
}

/// Six boxes that cover all that is outside `region`.
fn beyond(region: Region) -> impl Iterator<Item = Region> {
    (0..3).flat_map(move |axis| {
        let mut below = I64Vec3::MAX;
        let mut above = I64Vec3::MIN;
        below[axis] = region.min()[axis];
        above[axis] = region.max()[axis];
        [Region::clamped(I64Vec3::MIN, below), Region::clamped(above, I64Vec3::MAX)]
    })
}
