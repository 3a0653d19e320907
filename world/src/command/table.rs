//! The table of commands. [`declare_commands`] explains its rows.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use budwood_octree::{MaterialId, Point, Region, Shape};
use glam::I64Vec3;
use serde_json::value::RawValue;

use super::claim::{Claim, ClaimForm, Claims};
use super::declaration::declare_commands;
use super::forms::{
    Ink, InstanceForm, LayerForm, LinkedBlockForm, LinkedSetForm, MaterialForm, ObjectForm,
    ObjectLayerForm, PlaceTemplateForm, SaveTemplateForm, SiteForm, SmoothForm, StrokeForm, Tool,
};
use super::json::{Framing, ObjectText, op_of};
use super::keys::JsonValue;
use super::stroke::Stroke;
use crate::block::Stance;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::extrusion::Extrusion;
use crate::id::{InstanceId, LayerId};
use crate::instance::Instance;
use crate::item::{Json, Layer};
use crate::item::{MapFrame, SourceUnits};
use crate::item::{Object, ObjectLayer};
use crate::pack::Pack;
use crate::palette::{Block, Blockset, Material, MaterialGroup, RoleDef};
use crate::place::Orientation;
use crate::site::Site;

declare_commands! {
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
        strokes {
            /// Sets one voxel.
            Set {
                /// The voxel's coordinates.
                at: I64Vec3,
                /// Its new material.
                material: MaterialId,
            },
            /// Sets every voxel of a shape to a block.
            Fill {
                /// The shape, in the world's coordinates.
                shape: Shape,
                /// The material to write. Air carves.
                material: MaterialId,
            },
            /// Joins a shape to the ground, with its true surface.
            FillSmooth {
                /// The shape, in the world's coordinates.
                shape: Shape,
                /// The material to write. Air and other open materials carve.
                material: MaterialId,
            },
            /// Gives the ground in a shape another material.
            Paint {
                /// The shape, in the world's coordinates.
                shape: Shape,
                /// The ground's new material.
                material: MaterialId,
            },
            /// Fills a prism or a sweep.
            FillExtrusion {
                /// The solid.
                solid: Extrusion,
                /// The material to write. Air carves.
                material: MaterialId,
                /// Whether its true surface is recorded.
                is_smooth: bool,
            },
            /// Gives the ground in a prism or a sweep another material.
            PaintExtrusion {
                /// The solid.
                solid: Extrusion,
                /// The ground's new material.
                material: MaterialId,
            },
            /// Writes a block.
            Build {
                /// The block's name, as `blockset:block`.
                block: String,
                /// The block's orientation.
                stance: Stance,
                /// The cells that it is written to.
                stroke: Stroke,
            },
            /// Makes one of the strokes above in the coordinates of the world's [map](MapFrame).
            OnMap {
                /// The easting, the northing and the height from which the stroke's positions count.
                at: Point,
                /// The stroke. Its axes are the map's, and its radii are in the map's unit of height.
                command: Box<Command>,
            },
        }

        /// Evens out the ground in a ball.
        Smooth {
            /// The ball's centre.
            center: Point,
            /// Its radius.
            radius: f64,
            /// Whether those are on the world's map, and not in voxels.
            is_on_map: bool,
        } = "smooth", form = SmoothForm;
        /// Defines a material in a free slot.
        Material {
            /// The slot's id.
            id: MaterialId,
            /// The material's definition.
            material: Material,
        } = "material", list = "materials", form = MaterialForm;
        /// Gives a material another look.
        Restyle {
            /// The slot's id.
            id: MaterialId,
            /// The new definition, which is ground if the old one was.
            material: Material,
        } = "restyle", form = MaterialForm;
        /// Rewrites every stored voxel of one material as another, in every layer.
        Replace {
            /// The material to look for.
            from: MaterialId,
            /// The material that takes its place.
            to: MaterialId,
        } = "replace";
        /// Names a run of slots, and defines those that are free.
        Allocate {
            /// The run's name, such as an entity's kind.
            key: String,
            /// The slot of role 1.
            base: MaterialId,
            /// The role of each slot, from the base.
            roles: Arc<[RoleDef]>,
        } = "allocate", list = "ranges";
        /// Links a blockset, in place of any of its name.
        Blockset(set: Arc<Blockset>) = "blockset", list = "blocksets", form = LinkedSetForm;
        /// Unlinks a blockset, if it is there.
        RemoveBlockset {
            /// The set's name.
            name: String,
        } = "remove_blockset";
        /// Adds or redefines a block.
        Block {
            /// The name of the linked set that has it.
            blockset: String,
            /// The block's id in that set.
            id: String,
            /// The block's new definition.
            block: Block,
        } = "block", form = LinkedBlockForm;
        /// Removes a block from its set, if it is there.
        RemoveBlock {
            /// The name of the linked set that has it.
            blockset: String,
            /// The block's id in that set.
            id: String,
        } = "remove_block";
        /// Adds or redefines a material group.
        Group {
            /// The name of the linked set that has it.
            blockset: String,
            /// The group's name.
            name: String,
            /// The group's new definition.
            group: MaterialGroup,
        } = "group";
        /// Removes a material group that has no blocks, if it is there.
        RemoveGroup {
            /// The name of the linked set that has it.
            blockset: String,
            /// The group's name.
            name: String,
        } = "remove_group";
        /// Keeps an entity in the world.
        Entity(data: Arc<Entity>) = "entity", list = "entities";
        /// Removes an entity that no instance or site shows, if it is there.
        RemoveEntity {
            /// The entity's id.
            id: String,
        } = "remove_entity";
        /// Adds or replaces an instance.
        Instance {
            /// The instance's id.
            id: InstanceId,
            /// Its entity, transform and materials.
            instance: Instance,
        } = "instance", list = "instances", form = InstanceForm;
        /// Removes an instance, if it is there.
        RemoveInstance {
            /// The instance's id.
            id: InstanceId,
        } = "remove_instance";
        /// Adds or replaces a site.
        Site(site: Site) = "site", list = "sites", form = SiteForm;
        /// Removes a site, if it is there.
        RemoveSite {
            /// The site's id.
            id: u64,
        } = "remove_site";
        /// Adds a layer, or changes one. Its voxels go with it.
        Layer {
            /// The layer's id.
            id: LayerId,
            /// Its name, order, visibility, offset and properties.
            layer: Layer,
        } = "layer", form = LayerForm;
        /// Removes a layer with its voxels, if it is there.
        RemoveLayer {
            /// The layer's id.
            id: LayerId,
        } = "remove_layer";
        /// Adds a copy of a layer over all the others.
        CloneLayer {
            /// The layer to copy.
            from: LayerId,
            /// The copy's name.
            name: String,
        } = "clone_layer";
        /// Puts one layer's voxels into another, and removes the first.
        MergeLayer {
            /// The layer that is removed.
            from: LayerId,
            /// The layer that gets its voxels.
            into: LayerId,
        } = "merge_layer";
        /// Has a command write to another layer than the base.
        OnLayer {
            /// The layer to write to.
            layer: LayerId,
            /// Any command but another `OnLayer`.
            command: Box<Command>,
        } = "on_layer";
        /// Adds an object layer, or changes one.
        ObjectLayer {
            /// The object layer's name.
            name: String,
            /// Its visibility and properties.
            layer: ObjectLayer,
        } = "object_layer", list = "object_layers", form = ObjectLayerForm;
        /// Removes an object layer with its objects, if it is there.
        RemoveObjectLayer {
            /// The object layer's name.
            name: String,
        } = "remove_object_layer";
        /// Adds or replaces an object.
        Object {
            /// The name of its object layer.
            layer: String,
            /// The object's name in that layer.
            name: String,
            /// Its kind, box and properties.
            object: Object,
        } = "object", list = "objects", form = ObjectForm;
        /// Removes an object, if it is there.
        RemoveObject {
            /// The name of its object layer.
            layer: String,
            /// The object's name in that layer.
            name: String,
        } = "remove_object";
        /// Adds or replaces the template that has the entity's id for its name.
        Template(data: Arc<Entity>) = "template", list = "templates";
        /// Keeps what the world shows in a box as a template.
        SaveTemplate {
            /// The template's name.
            name: String,
            /// The box, in the world's coordinates.
            region: Region,
            /// The voxel that placing aligns, if not the bottom centre.
            pivot: Option<I64Vec3>,
        } = "save_template", form = SaveTemplateForm;
        /// Writes a copy of a template.
        PlaceTemplate {
            /// The template's name.
            name: String,
            /// The voxel that its pivot goes to.
            at: I64Vec3,
            /// Its rotation or mirror about the pivot.
            turn: Orientation,
        } = "place_template", form = PlaceTemplateForm;
        /// Removes a template, if it is there.
        RemoveTemplate {
            /// The template's name.
            name: String,
        } = "remove_template";
        /// Keeps a value on a voxel, in place of any with its key.
        Data {
            /// The voxel.
            at: I64Vec3,
            /// The value's name among those of its voxel.
            key: String,
            /// The value.
            value: Json,
        } = "data", list = "data";
        /// Removes a value from a voxel, if it is there.
        RemoveData {
            /// The voxel.
            at: I64Vec3,
            /// The value's name.
            key: String,
        } = "remove_data";
        /// Says what some material ids in a command stand for, since a peer may have taken their slots.
        WithMaterials {
            /// The slots that the sender has filled, and that the host has not yet confirmed.
            claims: Arc<[Claim]>,
            /// Any command but another `WithMaterials`.
            command: Box<Command>,
        } = "with_materials", form = WithMaterialsForm;
        /// Sets the world's frame, or with `None` takes it away.
        Units(units: Option<SourceUnits>) = "units";
        /// Sets the world's place on a map, or with `None` takes it away.
        Map(frame: Option<MapFrame>) = "map";
        /// Says how many voxels make a metre, or with `None` leaves that to the world.
        Metre(voxels: Option<f64>) = "metre";
        /// Merges a pack. Bulk writes, stamps, bakes, undo and redo all travel as this.
        Patch(pack: Pack) = "patch";
        /// Replaces all by a world in its [JSON form](crate::World::to_json), and ends the history.
        Loaded(document: Arc<str>) = "loaded";
    }
}

/// One row of the table, as the parser needs it.
pub(crate) struct Op {
    /// The value of a line's `op`.
    name: &'static str,
    /// The key under which a JSON document lists such commands, if it does.
    pub(crate) list: Option<&'static str>,
    decode: fn(ObjectText<'_>) -> Result<Command>,
}

impl Op {
    /// Reads an item of this op's list.
    pub(crate) fn read_item(&self, text: &str) -> Result<Command> {
        (self.decode)(ObjectText { text, framing: Framing::Item })
    }
}

impl Command {
    /// The command that does this on `layer`.
    pub(crate) fn on_layer(self, layer: LayerId) -> Self {
        if layer == LayerId::BASE { self } else { Self::OnLayer { layer, command: self.into() } }
    }

    /// The command that does this with `claims`, of which there may be none.
    pub(crate) fn with_claims(self, claims: Vec<Claim>) -> Self {
        if claims.is_empty() {
            return self;
        }
        Self::WithMaterials { claims: claims.into(), command: self.into() }
    }

    /// Hands `visit` each material id that it writes, looks for, restyles or keeps in a template.
    pub(crate) fn visit_materials(&mut self, visit: &mut dyn FnMut(&mut MaterialId)) {
        match self {
            Self::Set { material, .. }
            | Self::Fill { material, .. }
            | Self::FillSmooth { material, .. }
            | Self::Paint { material, .. }
            | Self::FillExtrusion { material, .. }
            | Self::PaintExtrusion { material, .. }
            | Self::Restyle { id: material, .. } => visit(material),
            Self::Replace { from, to } => [from, to].into_iter().for_each(visit),
            Self::OnMap { command, .. } | Self::OnLayer { command, .. } => {
                command.visit_materials(visit);
            }
            Self::Template(template) => {
                let visited = |role: &RoleDef| {
                    let Some(old) = role.slot() else { return role.clone() };
                    let mut new = old;
                    visit(&mut new);
                    if new == old { role.clone() } else { RoleDef::of_slot(new, role.material) }
                };
                *template = template.with_roles(visited).into();
            }
            _ => {}
        }
    }

    /// Has a command that names a run of slots name another.
    pub(crate) fn move_run(&mut self, to: MaterialId) {
        if let Self::Allocate { base, .. }
        | Self::Instance { instance: Instance { base, .. }, .. } = self
        {
            *base = to;
        }
    }

    /// Its line, or why it has none.
    pub(super) fn to_line(&self) -> Result<String> {
        self.encode(Framing::Line)
    }

    /// The command's keys without its `op`, as a JSON document lists them.
    pub(crate) fn to_item(&self) -> Result<String> {
        self.encode(Framing::Item)
    }
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = op_of(text)?;
        let op = OPS.iter().find(|op| op.name == name).ok_or_else(|| {
            let known = Vec::from_iter(OPS.iter().map(|op| format!("`{}`", op.name))).join(", ");
            Error::InvalidCommand(format!("unknown variant `{name}`, expected one of {known}"))
        })?;
        (op.decode)(ObjectText { text, framing: Framing::Line })
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.encode(Framing::Line).map_err(|_| fmt::Error)?)
    }
}

impl JsonValue for Box<Command> {
    type Json = Box<RawValue>;

    fn to_json(&self) -> Result<Self::Json> {
        RawValue::from_string(self.encode(Framing::Line)?)
            .map_err(|error| Error::InvalidCommand(error.to_string()))
    }

    fn from_json(line: Self::Json, _: &str) -> Result<Self> {
        // Checked before parsing, so that a line nested without end cannot exhaust the stack.
        match &*op_of(line.get())? {
            "on_layer" => Err(Error::InvalidCommand("one \"on_layer\" cannot hold another".into())),
            _ => inner_command(&line),
        }
    }
}

/// The keys of `with_materials`. It is here, and not among the forms, since it holds a command.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct WithMaterialsForm {
    claims: Vec<ClaimForm>,
    command: Option<Box<RawValue>>,
}

impl WithMaterialsForm {
    fn of(claims: &[Claim], command: &Command) -> Self {
        let line = command.encode(Framing::Line).ok();
        let command = line.and_then(|it| RawValue::from_string(it).ok());
        Self { claims: ClaimForm::list(claims), command }
    }

    fn fields(self) -> Result<(Claims, Box<Command>)> {
        let missing = || Error::InvalidCommand("missing field `command`".into());
        Ok((ClaimForm::claims(self.claims)?, inner_command(&self.command.ok_or_else(missing)?)?))
    }
}

fn inner_command(line: &RawValue) -> Result<Box<Command>> {
    if op_of(line.get())? == "with_materials" {
        return Err(Error::InvalidCommand("no command can hold a \"with_materials\"".into()));
    }
    line.get().parse().map(Box::new)
}

fn decode_stroke(source: ObjectText<'_>, tool: Tool) -> Result<Command> {
    let mut form: StrokeForm = source.decode()?;
    let on_map = form.take_place_on_map();
    let command = match form.extrusion(tool)? {
        Some((solid, material, _)) if tool == Tool::Paint => {
            Command::PaintExtrusion { solid, material }
        }
        Some((solid, material, is_smooth)) => Command::FillExtrusion { solid, material, is_smooth },
        None => match form.fields(tool)? {
            (stroke, Ink::Block { name, stance }) => Command::Build { block: name, stance, stroke },
            (Stroke::Set(at) | Stroke::Merge(at), Ink::Material(material)) => {
                Command::Set { at, material }
            }
            (Stroke::Fill(shape), Ink::Material(material)) => Command::Fill { shape, material },
            (Stroke::FillSmooth(shape), Ink::Material(material)) => {
                Command::FillSmooth { shape, material }
            }
            (Stroke::Paint(shape), Ink::Material(material)) => Command::Paint { shape, material },
        },
    };
    Ok(match on_map {
        Some(at) => Command::OnMap { at, command: command.into() },
        None => command,
    })
}

fn encode_stroke(command: &Command, framing: Framing) -> Result<String> {
    let (on_map, command) = match command {
        Command::OnMap { at, command } => (Some(*at), &**command),
        _ => (None, command),
    };
    let encode = |op, form| framing.encode(op, &on_map.into_iter().fold(form, StrokeForm::on_map));
    let (stroke, ink) = match command.clone() {
        Command::FillExtrusion { solid, material, is_smooth } => {
            return encode("fill", StrokeForm::of_extrusion(&solid, material, is_smooth));
        }
        Command::PaintExtrusion { solid, material } => {
            return encode("paint", StrokeForm::of_extrusion(&solid, material, false));
        }
        Command::Set { at, material } => (Stroke::Set(at), Ink::Material(material)),
        Command::Fill { shape, material } => (Stroke::Fill(shape), Ink::Material(material)),
        Command::FillSmooth { shape, material } => {
            (Stroke::FillSmooth(shape), Ink::Material(material))
        }
        Command::Paint { shape, material } => (Stroke::Paint(shape), Ink::Material(material)),
        Command::Build { block, stance, stroke } => (stroke, Ink::Block { name: block, stance }),
        _ => return Err(Error::InvalidCommand("only a stroke can be given on the map".into())),
    };
    let op = match stroke {
        Stroke::Set(_) | Stroke::Merge(_) => "set",
        Stroke::Fill(_) | Stroke::FillSmooth(_) => "fill",
        Stroke::Paint(_) => "paint",
    };
    encode(op, StrokeForm::of(&stroke, ink)?)
}
