//! Importing a file as a solid that is added to the ground, or carved out of it.

use std::collections::HashMap;

use budwood_octree::{Snapshot, Store};
use budwood_world::{Boolean, Edit, SourceUnits, World};

use crate::Format;
use crate::chunks::MAX_SURFACE;
use crate::error::Result;
use crate::import::Import;

impl Import<'_> {
    /// Imports the file into a world of its own, and combines that with `edit`. Gives its units.
    pub(crate) fn combine(
        &mut self,
        operation: Boolean,
        format: Format,
        edit: &mut Edit,
    ) -> Result<Option<SourceUnits>> {
        let mut alone = World::new();
        let mut own = alone.edit()?;
        let units = self.write(format, &mut own)?.or(own.source_units());
        let map = edit.map_frame().or(own.map_frame()).cloned();
        own.finish()?;
        let solid =
            if operation == Boolean::Add { in_materials_of(edit, &alone)? } else { alone.stored() };
        edit.set_budget(MAX_SURFACE);
        edit.combine(operation, &solid)?;
        edit.set_map_frame(map)?;
        Ok(units)
    }
}

/// The voxels of `other`, whose materials are added to the palette of `edit`.
fn in_materials_of(edit: &mut Edit, other: &World) -> Result<Snapshot> {
    let voxels = other.stored();
    let mut renamed = HashMap::new();
    for voxel in voxels.distinct_voxels()?.into_iter().filter(|voxel| voxel.is_visible()) {
        if let Some(&material) = voxel.material().and_then(|id| other.palette().get(id)) {
            let id = edit.add_material(material)?;
            renamed.insert(voxel, edit.palette().voxel(id)?);
        }
    }
    if renamed.iter().all(|(old, new)| old == new) {
        return Ok(voxels);
    }
    let mut store = Store::new();
    let mut copy = store.edit(&voxels)?;
    copy.remap(|voxel| renamed.get(&voxel).copied().unwrap_or(voxel))?;
    Ok(copy.finish()?)
}
