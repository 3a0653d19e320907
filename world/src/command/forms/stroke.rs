//! The keys of `set`, `fill` and `paint`, which write a material or a block.

use budwood_octree::{MaterialId, Point, Shape, Solid};
use glam::DQuat;
use serde::{Deserialize, Serialize};

use crate::block::{Side, Stance};
use crate::command::keys::{MaterialNumber, Position};
use crate::command::stroke::Stroke;
use crate::error::{Error, Result};
use crate::place::Orientation;
use crate::text::whole;

/// The op of a stroke.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::command) enum Tool {
    Set,
    Fill,
    Paint,
}

/// What a stroke writes.
pub(in crate::command) enum Ink {
    Material(MaterialId),
    Block { name: String, stance: Stance },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct StrokeForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<ShapeForm>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pivot: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    smooth: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    material: Option<MaterialNumber>,
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none", default, deserialize_with = "whole")]
    turn: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    top: Option<Side>,
    #[serde(skip_serializing_if = "Option::is_none")]
    merge: Option<bool>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
enum ShapeForm {
    Box {
        min: Position,
        max: Position,
    },
    Sphere {
        #[serde(default)]
        center: Position,
        radius: f64,
    },
    Capsule {
        from: Position,
        to: Position,
        radius: f64,
    },
}

impl StrokeForm {
    pub(in crate::command) fn of(stroke: &Stroke, ink: Ink) -> Result<Self> {
        let (at, shape) = match stroke {
            &Stroke::Set(at) | &Stroke::Merge(at) => (Some(Position::of(at)), None),
            Stroke::Fill(shape) | Stroke::FillSmooth(shape) | Stroke::Paint(shape) => {
                (None, Some(shape))
            }
        };
        let (material, block, stance) = match ink {
            Ink::Material(material) => (Some(MaterialNumber(material)), None, None),
            Ink::Block { name, stance } => (None, Some(name), Some(stance)),
        };
        let rotation = shape.and_then(Shape::rotation);
        Ok(Self {
            at,
            shape: shape.map(ShapeForm::new).transpose()?,
            rotation: rotation.map(|(_, rotation)| rotation.to_array()),
            pivot: rotation.map(|(pivot, _)| Position(pivot)),
            smooth: matches!(stroke, Stroke::FillSmooth(_)).then_some(true),
            material,
            block,
            turn: stance.map(|it| it.turn().get()).filter(|&turn| turn != 0),
            top: stance.map(Stance::top).filter(|&top| top != Side::Top),
            merge: matches!(stroke, Stroke::Merge(_)).then_some(true),
        })
    }

    /// A material never comes with [`Stroke::Merge`].
    pub(in crate::command) fn fields(self, tool: Tool) -> Result<(Stroke, Ink)> {
        let stroke = self.stroke(tool)?;
        let has_block_keys =
            self.turn.is_some() || self.top.is_some() || matches!(stroke, Stroke::Merge(_));
        let ink = match (self.material, self.block) {
            (Some(_), None) if has_block_keys => {
                return Err(invalid("\"turn\", \"top\" and \"merge\" are for a \"block\""));
            }
            (Some(MaterialNumber(material)), None) => Ink::Material(material),
            (None, Some(name)) => {
                let turn = Orientation::new(self.turn.unwrap_or(0))?;
                Ink::Block { name, stance: Stance::new(turn, self.top.unwrap_or(Side::Top)) }
            }
            _ => return Err(invalid("the line must have either a \"material\" or a \"block\"")),
        };
        Ok((stroke, ink))
    }

    fn stroke(&self, tool: Tool) -> Result<Stroke> {
        let at = self.at.unwrap_or_default().whole("at")?;
        if tool == Tool::Set {
            let has_shape = self.shape.is_some() || self.rotation.is_some() || self.pivot.is_some();
            return match self.merge {
                _ if has_shape || self.smooth.is_some() => Err(invalid(
                    "\"set\" takes no \"shape\", \"rotation\", \"pivot\" or \"smooth\": use \"fill\"",
                )),
                Some(true) => Ok(Stroke::Merge(at)),
                _ => Ok(Stroke::Set(at)),
            };
        }
        let place =
            |Position(point)| Point::new(at.saturating_add(point.voxel()), point.fraction());
        let mut shape = match self.shape.ok_or_else(|| invalid("missing field `shape`"))? {
            ShapeForm::Box { min, max } => Shape::cuboid_between(place(min), place(max)),
            ShapeForm::Sphere { center, radius } => Shape::sphere(place(center), radius),
            ShapeForm::Capsule { from, to, radius } => {
                Shape::capsule(place(from), place(to), radius)
            }
        };
        if let Some(rotation) = self.rotation {
            shape = shape
                .with_rotation(place(self.pivot.unwrap_or_default()), DQuat::from_array(rotation));
        }
        match (tool, self.smooth) {
            _ if self.merge.is_some() => Err(invalid("only \"set\" takes \"merge\"")),
            (Tool::Paint, None) => Ok(Stroke::Paint(shape)),
            (Tool::Paint, Some(_)) => {
                Err(invalid("\"paint\" takes no \"smooth\": it leaves the surface as it is"))
            }
            (_, Some(true)) => Ok(Stroke::FillSmooth(shape)),
            _ => Ok(Stroke::Fill(shape)),
        }
    }
}

impl ShapeForm {
    fn new(shape: &Shape) -> Result<Self> {
        Ok(match shape.solid() {
            Solid::Cuboid { min, max } => Self::Box { min: Position(min), max: Position(max) },
            Solid::Sphere { center, radius } => Self::Sphere { center: Position(center), radius },
            Solid::Capsule { from, to, radius } => {
                Self::Capsule { from: Position(from), to: Position(to), radius }
            }
            _ => return Err(invalid("that shape has no JSON form")),
        })
    }
}

fn invalid(problem: &str) -> Error {
    Error::InvalidCommand(problem.into())
}
