//! Materials that peers add at once, and that may so be given one slot.
//!
//! Whoever is told of such a material puts it in another slot. The commands that use it say what their
//! id stands for, until the host's order has confirmed the slot. See [`Command::WithMaterials`].

use budwood_octree::MaterialId;
use hashbrown::HashMap;

use super::Edit;
use crate::command::Command;
use crate::error::Result;
use crate::palette::Material;

impl Edit<'_> {
    /// Gives a peer's material the slot that it asks for, or another if that is taken.
    pub(super) fn admit_material(
        &mut self,
        id: MaterialId,
        material: Material,
    ) -> Result<MaterialId> {
        match self.palette().get(id) {
            Some(own) if *own != material => self.add_material(material),
            _ => self.perform(&Command::Material { id, material }).map(|()| id),
        }
    }

    pub(super) fn apply_with_materials(
        &mut self,
        materials: &[(MaterialId, Material)],
        command: &Command,
    ) -> Result<()> {
        let mut command = command.clone();
        if materials.iter().all(|(id, material)| self.palette().get(*id) == Some(material)) {
            return self.apply(&command);
        }
        self.with_layers(|this| {
            let mut places = HashMap::new();
            for &(id, material) in materials {
                places.insert(id, this.admit_material(id, material)?);
            }
            command.visit_materials(&mut |id| *id = places.get(id).copied().unwrap_or(*id));
            this.apply(&command).and_then(|()| this.settle())
        })
    }
}
