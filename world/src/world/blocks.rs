//! Edits with blocks: linking their sets, redefining them, and placing them.

use std::sync::Arc;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{MaterialId, Voxel};
use glam::I64Vec3;
use hashbrown::HashMap;

use super::Edit;
use crate::block::Stance;
use crate::command::{Command, Stroke};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::palette::{Block, Blockset, Material, MaterialGroup, Palette, Redefinition, Remapping};

impl Edit<'_> {
    /// Links a blockset, in place of any of its name. The world keeps all of it.
    pub fn link_blockset(&mut self, blockset: impl Into<Arc<Blockset>>) -> Result<()> {
        self.redefine(&Command::Blockset(blockset.into()))
    }

    /// Links the blocksets of another world's palette, each united with any of its name. Gives one of
    /// that world's entities as it is to be placed here: a block whose name was taken has another.
    pub fn adopt_blocks(&mut self, palette: &Palette, entity: &Entity) -> Result<Entity> {
        self.change(None, |this| {
            let remapping = Remapping::begin(&mut this.content.catalog.palette, palette)?;
            Ok(entity.with_roles(|role| remapping.role(role)))
        })
    }

    /// Unlinks a blockset, if it is there. Its blocks stay as plain cubes, until it is linked again.
    pub fn unlink_blockset(&mut self, name: &str) -> Result<()> {
        self.redefine(&Command::RemoveBlockset { name: name.into() })
    }

    /// Adds or redefines a block of a linked set, and tells what that changes for views.
    pub fn set_block(&mut self, blockset: &str, id: &str, block: Block) -> Result<Redefinition> {
        let change =
            self.palette().require_blockset(blockset)?.clone().set_block(id, block.clone())?;
        self.redefine(&Command::Block { blockset: blockset.into(), id: id.into(), block })?;
        Ok(change)
    }

    /// Removes a block from a linked set, if it is there. Its cells stay as plain cubes.
    pub fn remove_block(&mut self, blockset: &str, id: &str) -> Result<()> {
        self.redefine(&Command::RemoveBlock { blockset: blockset.into(), id: id.into() })
    }

    /// Adds or redefines a material group of a linked set.
    pub fn set_group(&mut self, blockset: &str, name: &str, group: MaterialGroup) -> Result<()> {
        self.redefine(&Command::Group { blockset: blockset.into(), name: name.into(), group })
    }

    /// Removes a material group from a linked set, if it is there. Fails if a block is in it.
    pub fn remove_group(&mut self, blockset: &str, name: &str) -> Result<()> {
        self.redefine(&Command::RemoveGroup { blockset: blockset.into(), name: name.into() })
    }

    /// The material id of a block, named as `blockset:block`, in a stance. It is added if it is new.
    pub fn add_block(&mut self, block: &str, stance: Stance) -> Result<MaterialId> {
        let id = self.change_catalog(|catalog| {
            let mut palette = catalog.palette.clone();
            let id = block_material(&mut palette, block, stance).and_then(|it| palette.add(it))?;
            catalog.palette = palette;
            Ok(id)
        })?;
        self.keep([id.into()]).map(|()| id)
    }

    /// Writes a block, named as `blockset:block`. Peers are sent its name and not its id, so those who
    /// place new blocks at once do not clash over a slot.
    ///
    /// ```
    /// use budwood_octree::Axis;
    /// use budwood_world::{Stance, Stroke, World};
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// let at = [4, 0, 2].into();
    /// edit.build("basic:stone_slab", Stance::UPRIGHT, Stroke::Set(at))?;
    /// edit.build("basic:planks_slab", Stance::UPRIGHT.flipped(Axis::Y), Stroke::Merge(at))?;
    /// edit.finish()?;
    /// let material = world.get(at)?;
    /// assert_eq!(world.palette().blocks(material).count(), 2);
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn build(&mut self, block: &str, stance: Stance, stroke: Stroke) -> Result<()> {
        let before = self.content.catalog.clone();
        let told = self.commands.len();
        if let Err(error) = self.draw_block(block, stance, &stroke) {
            self.content.catalog = before;
            return Err(error);
        }
        let is_revised = self.palette().revision() != before.palette.revision();
        if is_revised {
            self.make_reclaimable_since(&before)?;
        }
        if self.commands.len() > told || is_revised && self.state.is_observed() {
            self.commands.truncate(told);
            let command = Command::Build { block: block.into(), stance, stroke };
            self.commands.push(command.on_layer(self.layer));
        }
        Ok(())
    }

    /// Carries out a command on the blocksets. A slot's filling never changes, so where a block's has,
    /// its cells get other slots.
    pub(super) fn redefine(&mut self, command: &Command) -> Result<()> {
        self.with_layers(|this| {
            let before = this.palette().clone();
            this.perform(command)?;
            let now = this.palette();
            let moved = |id| {
                let old = *now.get(id)?;
                let new = now.current(old);
                (new != old && new != before.current(old)).then_some((before.voxel(id).ok()?, new))
            };
            let moved: HashMap<_, _> = now.redrawn_since(&before).filter_map(moved).collect();
            if moved.is_empty() { Ok(()) } else { this.refill(&moved) }
        })
    }

    fn refill(&mut self, moved: &HashMap<Voxel, Material>) -> Result<()> {
        let palette = &mut self.content.catalog.palette;
        for tree in self.content.trees.values_mut() {
            let mut new = HashMap::new();
            for voxel in tree.distinct_voxels()? {
                if let Some(&material) = moved.get(&voxel) {
                    new.insert(voxel, palette.add(material).and_then(|id| palette.voxel(id))?);
                }
            }
            *tree = self.transaction.with_store(|store| {
                let mut edit = store.edit(tree)?;
                edit.remap(|voxel| new.get(&voxel).copied().unwrap_or(voxel))?;
                edit.finish()
            })?;
        }
        Ok(())
    }

    fn draw_block(&mut self, block: &str, stance: Stance, stroke: &Stroke) -> Result<()> {
        let mut material = block_material(&mut self.content.catalog.palette, block, stance)?;
        if let &Stroke::Merge(at) = stroke {
            material = self.merged(at, material)?;
        }
        let id = self.content.catalog.palette.add(material)?;
        match stroke {
            &Stroke::Set(at) | &Stroke::Merge(at) => self.set(at, id),
            Stroke::Fill(shape) => self.fill(shape, id),
            Stroke::FillSmooth(shape) => self.fill_smooth(shape, id),
            Stroke::Paint(shape) => self.paint(shape, id),
        }
    }

    /// What a cell of the selected layer becomes if `added` joins what it holds.
    fn merged(&mut self, at: I64Vec3, added: Material) -> Result<Material> {
        let held = self.transaction.get(at)?.material();
        let Some(&held) = held.and_then(|id| self.palette().get(id)) else { return Ok(added) };
        let refuse = |problem| Error::CannotMerge { at, problem };
        let (Some(old), Some(new)) = (held.blocks(), added.blocks()) else {
            return Err(refuse("it holds a material that is no block"));
        };
        if new.states().all(|state| old.states().any(|known| known == state)) {
            Ok(held)
        } else if held.is_ground() || added.is_ground() {
            Err(refuse("an opaque cube fills it alone"))
        } else if old.states().count() == 2 {
            Err(refuse("it holds two blocks already"))
        } else {
            let pair = self.palette().material_of(old.states().chain(new.states()));
            pair.ok_or_else(|| refuse("no linked set has the block that it holds"))
        }
    }
}

/// Links the basic set, if that is named and missing.
fn block_material(palette: &mut Palette, name: &str, stance: Stance) -> Result<Material> {
    let is_basic = name.split_once(':').is_some_and(|(set, _)| set == Blockset::BASIC);
    if is_basic && !palette.sets()?.contains_key(Blockset::BASIC) {
        palette.link(Blockset::BASIC, Some(Blockset::basic()))?;
    }
    palette.block_material(name, stance)
}
