//! The commands.

use std::sync::Arc;

use budwood_octree::{MaterialId, Region, Shape};
use glam::I64Vec3;

use crate::block::Stance;
use crate::entity::Entity;
use crate::id::{InstanceId, LayerId};
use crate::instance::Instance;
use crate::layer::Layer;
use crate::object::{Object, ObjectLayer};
use crate::pack::Pack;
use crate::palette::{Block, Blockset, Material, MaterialGroup, RoleDef};
use crate::place::Orientation;
use crate::site::Site;
use crate::units::SourceUnits;

/// One change to a world.
///
/// It displays as one line of JSON, from which [`str::parse`] gives back exactly the same command.
///
/// ```
/// use budwood_world::{Command, World};
///
/// let command: Command = r#"{"op": "set", "at": [1, -2, 3], "material": 4}"#.parse()?;
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.apply(&command)?;
/// edit.finish()?;
/// assert_eq!(world.get([1, -2, 3])?.get(), 4);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Sets one voxel.
    Set {
        /// Where.
        at: I64Vec3,
        /// To what.
        material: MaterialId,
    },
    /// Sets every voxel of a shape to a block.
    Fill {
        /// Where.
        shape: Shape,
        /// To what; air carves.
        material: MaterialId,
    },
    /// Joins a shape to the ground, with its true surface.
    FillSmooth {
        /// Where.
        shape: Shape,
        /// Of what; air and other open materials carve.
        material: MaterialId,
    },
    /// Gives the ground in a shape another material.
    Paint {
        /// Where.
        shape: Shape,
        /// With what.
        material: MaterialId,
    },
    /// Writes a block.
    Build {
        /// Its name, as `blockset:block`.
        block: String,
        /// How it lies.
        stance: Stance,
        /// Where.
        stroke: Stroke,
    },
    /// Links a blockset, in place of any of its name.
    Blockset(Arc<Blockset>),
    /// Unlinks a blockset, if it is there.
    RemoveBlockset {
        /// Which.
        name: String,
    },
    /// Adds or redefines a block.
    Block {
        /// The linked set that has it.
        blockset: String,
        /// Which.
        id: String,
        /// What it is from now on.
        block: Block,
    },
    /// Removes a block from its set, if it is there.
    RemoveBlock {
        /// The linked set that has it.
        blockset: String,
        /// Which.
        id: String,
    },
    /// Adds or redefines a material group.
    Group {
        /// The linked set that has it.
        blockset: String,
        /// Which.
        name: String,
        /// What it is from now on.
        group: MaterialGroup,
    },
    /// Removes a material group that has no blocks, if it is there.
    RemoveGroup {
        /// The name of the linked set that has it.
        blockset: String,
        /// The group's name.
        name: String,
    },
    /// Defines a material in a free slot.
    Material {
        /// The slot.
        id: MaterialId,
        /// Its definition.
        material: Material,
    },
    /// Gives a material another look.
    Restyle {
        /// The slot.
        id: MaterialId,
        /// Its new definition, which is ground if the old one was.
        material: Material,
    },
    /// Rewrites every stored voxel of one material as another, in every layer.
    Replace {
        /// The one that goes.
        from: MaterialId,
        /// The one that takes its place.
        to: MaterialId,
    },
    /// Names a run of slots, and defines those that are free.
    Allocate {
        /// The name, such as an entity's kind.
        key: String,
        /// The slot of role 1.
        base: MaterialId,
        /// The roles.
        roles: Arc<[RoleDef]>,
    },
    /// Keeps an entity in the world.
    Entity(Arc<Entity>),
    /// Adds or replaces an instance.
    Instance {
        /// Which.
        id: InstanceId,
        /// What it is from now on.
        instance: Instance,
    },
    /// Removes an instance, if it is there.
    RemoveInstance {
        /// Which.
        id: InstanceId,
    },
    /// Adds or replaces a site.
    Site(Site),
    /// Removes a site, if it is there.
    RemoveSite {
        /// Which.
        id: u64,
    },
    /// Adds a layer, or changes one. Its voxels go with it.
    Layer {
        /// Which.
        id: LayerId,
        /// What it is from now on.
        layer: Layer,
    },
    /// Removes a layer with its voxels, if it is there.
    RemoveLayer {
        /// Which.
        id: LayerId,
    },
    /// Adds a copy of a layer over all the others.
    CloneLayer {
        /// The original.
        from: LayerId,
        /// The copy's name.
        name: String,
    },
    /// Puts one layer's voxels into another, and removes the first.
    MergeLayer {
        /// The one that goes.
        from: LayerId,
        /// The one that stays.
        into: LayerId,
    },
    /// Has a command write to another layer than the base.
    OnLayer {
        /// Which.
        layer: LayerId,
        /// Any but another of these.
        command: Box<Command>,
    },
    /// Adds an object layer, or changes one.
    ObjectLayer {
        /// Which.
        name: String,
        /// What it is from now on.
        layer: ObjectLayer,
    },
    /// Removes an object layer with its objects, if it is there.
    RemoveObjectLayer {
        /// Which.
        name: String,
    },
    /// Adds or replaces an object.
    Object {
        /// Its object layer.
        layer: String,
        /// Which.
        name: String,
        /// What it is from now on.
        object: Object,
    },
    /// Removes an object, if it is there.
    RemoveObject {
        /// Its object layer.
        layer: String,
        /// Which.
        name: String,
    },
    /// Adds or replaces the template that has the entity's id for its name.
    Template(Arc<Entity>),
    /// Keeps what the world shows in a box as a template.
    SaveTemplate {
        /// Its name.
        name: String,
        /// The box.
        region: Region,
        /// The voxel that placing aligns, if not the bottom centre.
        pivot: Option<I64Vec3>,
    },
    /// Writes a copy of a template.
    PlaceTemplate {
        /// Which.
        name: String,
        /// Where its pivot goes.
        at: I64Vec3,
        /// How it is turned.
        turn: Orientation,
    },
    /// Removes a template, if it is there.
    RemoveTemplate {
        /// Which.
        name: String,
    },
    /// Sets the world's frame, or with `None` takes it away.
    Units(Option<SourceUnits>),
    /// Merges a pack. Bulk writes, stamps, bakes, undo and redo all travel as this.
    Patch(Pack),
    /// Replaces all by a world in its [JSON form](crate::World::to_json), and ends the history.
    Loaded(Arc<str>),
}

/// Where a block is written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stroke {
    /// In one cell, in place of all that is there.
    Set(I64Vec3),
    /// In one cell, beside the shaped block that it holds, if it holds any.
    Merge(I64Vec3),
    /// In every cell of a shape.
    Fill(Shape),
    /// As smooth ground, if it is an opaque cube. Any other block carves, as water does.
    FillSmooth(Shape),
    /// Over the ground in a shape.
    Paint(Shape),
}

impl Command {
    /// The command that does this on `layer`.
    pub(crate) fn on_layer(self, layer: LayerId) -> Self {
        if layer == LayerId::BASE { self } else { Self::OnLayer { layer, command: self.into() } }
    }
}

/// Where an edit comes from. Only local edits enter the history, and only they should be sent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// This program's user.
    Local,
    /// A peer.
    Remote,
    /// A log, or local commands that are applied again after a rollback.
    Replay,
}
