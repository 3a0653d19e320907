//! The keys of `set`, `fill` and `paint`, which write a material or a block, and those of `smooth`.

use budwood_octree::{MaterialId, Point, Shape, Solid};
use glam::{DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

use crate::block::{Side, Stance};
use crate::command::keys::{MaterialNumber, Position};
use crate::command::stroke::Stroke;
use crate::error::{Error, Result};
use crate::extrusion::{Course, Extrusion};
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

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct StrokeForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    units: Option<UnitsForm>,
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

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum UnitsForm {
    Voxels,
    Map,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::command) struct SmoothForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    units: Option<UnitsForm>,
    at: Position,
    radius: f64,
}

#[derive(Serialize, Deserialize)]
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
    Cylinder {
        from: Position,
        to: Position,
        radius: f64,
    },
    Cone {
        from: Position,
        to: Position,
        radius: f64,
        #[serde(default)]
        end_radius: f64,
    },
    Prism {
        polygon: Vec<[f64; 2]>,
        bottom: f64,
        top: f64,
    },
    Sweep {
        profile: Vec<[f64; 2]>,
        path: Vec<[f64; 3]>,
    },
}

impl SmoothForm {
    pub(in crate::command) fn of(&center: &Point, &radius: &f64, &is_on_map: &bool) -> Self {
        Self { units: is_on_map.then_some(UnitsForm::Map), at: Position(center), radius }
    }

    pub(in crate::command) fn fields(self) -> Result<(Point, f64, bool)> {
        Ok((self.at.0, self.radius, self.units == Some(UnitsForm::Map)))
    }
}

impl StrokeForm {
    pub(in crate::command) fn of_extrusion(
        solid: &Extrusion,
        material: MaterialId,
        is_smooth: bool,
    ) -> Self {
        let corners = solid.corners.iter().map(DVec2::to_array).collect();
        let shape = match solid.course {
            Course::Upright { bottom, top } => ShapeForm::Prism { polygon: corners, bottom, top },
            Course::Along(ref path) => ShapeForm::Sweep {
                profile: corners,
                path: path.iter().map(DVec3::to_array).collect(),
            },
        };
        Self {
            at: Some(Position::of(solid.origin)),
            shape: Some(shape),
            smooth: is_smooth.then_some(true),
            material: Some(MaterialNumber(material)),
            ..Self::default()
        }
    }

    /// The solid, its material and whether it is smooth, if the shape is a prism or a sweep.
    pub(in crate::command) fn extrusion(
        &self,
        tool: Tool,
    ) -> Result<Option<(Extrusion, MaterialId, bool)>> {
        let at = || self.at.unwrap_or_default().whole("at");
        let solid = match self.shape.as_ref().filter(|_| tool != Tool::Set) {
            Some(&ShapeForm::Prism { ref polygon, bottom, top }) => {
                Extrusion::prism(at()?, polygon.iter().copied(), [bottom, top])?
            }
            Some(ShapeForm::Sweep { profile, path }) => {
                Extrusion::sweep(at()?, profile.iter().copied(), path.iter().copied())?
            }
            _ => return Ok(None),
        };
        self.check_keys(tool)?;
        match *self {
            Self {
                material: Some(MaterialNumber(material)),
                block: None,
                rotation: None,
                pivot: None,
                turn: None,
                top: None,
                ..
            } => Ok(Some((solid, material, self.smooth == Some(true)))),
            _ => Err(invalid(
                "a prism or a sweep takes a \"material\", and no \"block\" or \"rotation\"",
            )),
        }
    }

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
            units: None,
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

    /// The same keys, for a stroke whose positions count from `at` on the map.
    pub(in crate::command) fn on_map(self, at: Point) -> Self {
        let offset = self.at.unwrap_or_default().0.voxel();
        let at = Point::new(at.voxel().saturating_add(offset), at.fraction());
        Self { units: Some(UnitsForm::Map), at: Some(Position(at)), ..self }
    }

    /// Takes out the `at` of a stroke on the map, which need not be whole.
    pub(in crate::command) fn take_place_on_map(&mut self) -> Option<Point> {
        (self.units == Some(UnitsForm::Map)).then(|| self.at.take().unwrap_or_default().0)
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
        let mut shape =
            match *self.shape.as_ref().ok_or_else(|| invalid("missing field `shape`"))? {
                ShapeForm::Box { min, max } => Shape::cuboid_between(place(min), place(max)),
                ShapeForm::Sphere { center, radius } => Shape::sphere(place(center), radius),
                ShapeForm::Capsule { from, to, radius } => {
                    Shape::capsule(place(from), place(to), radius)
                }
                ShapeForm::Cylinder { from, to, radius } => {
                    Shape::cylinder(place(from), place(to), radius)
                }
                ShapeForm::Cone { from, to, radius, end_radius } => {
                    Shape::cone(place(from), place(to), [radius, end_radius])
                }
                ShapeForm::Prism { .. } | ShapeForm::Sweep { .. } => {
                    unreachable!("an extrusion is read first")
                }
            };
        if let Some(rotation) = self.rotation {
            shape = shape
                .with_rotation(place(self.pivot.unwrap_or_default()), DQuat::from_array(rotation));
        }
        self.check_keys(tool)?;
        Ok(match (tool, self.smooth) {
            (Tool::Paint, _) => Stroke::Paint(shape),
            (_, Some(true)) => Stroke::FillSmooth(shape),
            _ => Stroke::Fill(shape),
        })
    }

    /// Refuses the keys that `fill` or `paint` has no use for.
    fn check_keys(&self, tool: Tool) -> Result<()> {
        if self.merge.is_some() {
            Err(invalid("only \"set\" takes \"merge\""))
        } else if tool == Tool::Paint && self.smooth.is_some() {
            Err(invalid("\"paint\" takes no \"smooth\": it leaves the surface as it is"))
        } else {
            Ok(())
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
            Solid::Cone { from, to, radii: [radius, end_radius] } if radius == end_radius => {
                Self::Cylinder { from: Position(from), to: Position(to), radius }
            }
            Solid::Cone { from, to, radii: [radius, end_radius] } => {
                Self::Cone { from: Position(from), to: Position(to), radius, end_radius }
            }
            _ => return Err(invalid("that shape has no JSON form")),
        })
    }
}

fn invalid(problem: &str) -> Error {
    Error::InvalidCommand(problem.into())
}
