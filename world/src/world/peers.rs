//! Materials that peers add at once, and that may so be given one slot.
//!
//! Whoever is told of such a material puts it in another slot. The commands that use it say what their
//! id stands for, until the host's order has confirmed the slot. See [`Command::WithMaterials`].

use budwood_octree::MaterialId;
use hashbrown::HashMap;

use super::Edit;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::palette::{Material, run};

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
        // A key that a peer has allocated at the same time keeps the run that it got first.
        if let Command::Allocate { key, .. } = &command
            && let Some(range) = self.palette().ranges().get(key)?
        {
            command.move_run(range.base);
            return self.apply(&command);
        }
        if materials.iter().all(|(id, material)| self.palette().get(*id) == Some(material)) {
            return self.apply(&command);
        }
        if let Some((base, count)) = self.content.catalog.run_of(&command)? {
            let given = |id| materials.iter().find(|it| it.0 == id).map(|it| it.1);
            let look = |id| {
                given(id).or(self.palette().get(id).copied()).ok_or(Error::UnknownMaterial(id))
            };
            let looks = run(base, count)?.map(look).collect::<Result<Vec<_>>>()?;
            // An instance or a range needs its materials in consecutive slots, so they move together.
            return self.with_layers(|this| {
                command.move_run(this.change_catalog(|catalog| catalog.palette.add_run(&looks))?);
                this.apply(&command)
            });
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
