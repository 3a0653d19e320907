//! The lines that write voxels: `set`, `fill` and `paint`, with a material or a block.

use std::fmt;

use budwood_octree::{MaterialId, Point, Shape, Solid};
use glam::DQuat;
use serde::{Deserialize, Serialize};

use super::kinds::{Command, Stroke};
use super::op::Op;
use super::values::{Id, Position};
use crate::block::{Side, Stance};
use crate::error::{Error, Result};
use crate::place::Orientation;
use crate::whole::whole;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StrokeLine {
    op: Op,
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
    material: Option<Id>,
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

impl StrokeLine {
    pub(super) fn of_material(stroke: &Stroke, material: MaterialId) -> Result<Self, fmt::Error> {
        Ok(Self { material: Some(Id(material)), ..Self::new(stroke)? })
    }

    pub(super) fn of_block(
        stroke: &Stroke,
        block: &str,
        stance: Stance,
    ) -> Result<Self, fmt::Error> {
        Ok(Self {
            block: Some(block.into()),
            turn: Some(stance.turn().get()).filter(|&turn| turn != 0),
            top: Some(stance.top()).filter(|&top| top != Side::Top),
            ..Self::new(stroke)?
        })
    }

    pub(super) fn command(self) -> Result<Command> {
        let stroke = self.stroke()?;
        let material = match (self.material, self.block) {
            (Some(Id(material)), None) => material,
            (None, Some(block)) => {
                let turn = Orientation::new(self.turn.unwrap_or(0))?;
                let stance = Stance::new(turn, self.top.unwrap_or(Side::Top));
                return Ok(Command::Build { block, stance, stroke });
            }
            _ => return Err(invalid("the line must have either a \"material\" or a \"block\"")),
        };
        let is_plain = self.turn.is_none() && self.top.is_none();
        match stroke {
            Stroke::Set(at) if is_plain => Ok(Command::Set { at, material }),
            Stroke::Fill(shape) if is_plain => Ok(Command::Fill { shape, material }),
            Stroke::FillSmooth(shape) if is_plain => Ok(Command::FillSmooth { shape, material }),
            Stroke::Paint(shape) if is_plain => Ok(Command::Paint { shape, material }),
            _ => Err(invalid("\"turn\", \"top\" and \"merge\" are for a \"block\"")),
        }
    }

    fn new(stroke: &Stroke) -> Result<Self, fmt::Error> {
        let (op, at, shape) = match stroke {
            &Stroke::Set(at) | &Stroke::Merge(at) => (Op::Set, Some(Position(at.into())), None),
            Stroke::Fill(shape) | Stroke::FillSmooth(shape) => (Op::Fill, None, Some(shape)),
            Stroke::Paint(shape) => (Op::Paint, None, Some(shape)),
        };
        let turn = shape.and_then(Shape::rotation);
        Ok(Self {
            op,
            at,
            shape: shape.map(ShapeForm::new).transpose()?,
            rotation: turn.map(|(_, rotation)| rotation.to_array()),
            pivot: turn.map(|(pivot, _)| Position(pivot)),
            smooth: matches!(stroke, Stroke::FillSmooth(_)).then_some(true),
            merge: matches!(stroke, Stroke::Merge(_)).then_some(true),
            material: None,
            block: None,
            turn: None,
            top: None,
        })
    }

    fn stroke(&self) -> Result<Stroke> {
        let at = self.at.unwrap_or_default().whole("at")?;
        if self.op == Op::Set {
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
        match (&self.op, self.smooth) {
            _ if self.merge.is_some() => Err(invalid("only \"set\" takes \"merge\"")),
            (Op::Paint, None) => Ok(Stroke::Paint(shape)),
            (Op::Paint, Some(_)) => {
                Err(invalid("\"paint\" takes no \"smooth\": it leaves the surface as it is"))
            }
            (_, Some(true)) => Ok(Stroke::FillSmooth(shape)),
            _ => Ok(Stroke::Fill(shape)),
        }
    }
}

impl ShapeForm {
    fn new(shape: &Shape) -> Result<Self, fmt::Error> {
        Ok(match shape.solid() {
            Solid::Cuboid { min, max } => Self::Box { min: Position(min), max: Position(max) },
            Solid::Sphere { center, radius } => Self::Sphere { center: Position(center), radius },
            Solid::Capsule { from, to, radius } => {
                Self::Capsule { from: Position(from), to: Position(to), radius }
            }
            _ => return Err(fmt::Error),
        })
    }
}

fn invalid(problem: &str) -> Error {
    Error::InvalidCommand(problem.into())
}
