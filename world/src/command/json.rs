//! A command as one line of JSON.
//!
//! Positions are read from their text and never pass through a float, so they are exact at any size.

use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use budwood_octree::{MaterialId, Point, Shape, Solid};
use glam::{DQuat, DVec3, I64Vec3};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::kinds::Command;
use crate::error::{Error, Result};
use crate::pack::Pack;
use crate::palette::{Color, Hint, Material};

#[derive(Deserialize)]
#[serde(expecting = "a JSON object with an \"op\"")]
struct Tagged {
    op: Op,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Op {
    Set,
    Fill,
    Paint,
    Material,
    Patch,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SetLine {
    op: Op,
    #[serde(default)]
    at: Position,
    material: Id,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FillLine {
    op: Op,
    #[serde(default, skip_serializing)]
    at: Position,
    shape: ShapeForm,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pivot: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    smooth: Option<bool>,
    material: Id,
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
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MaterialLine {
    op: Op,
    id: Id,
    color: ColorForm,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<HintLine>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a colour is \"#rrggbb\", or three linear numbers from 0 to 1")]
enum ColorForm {
    Srgb(String),
    Linear([f32; 3]),
}

#[derive(Serialize, Deserialize)]
struct HintLine(#[serde(with = "HintForm")] Hint);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Hint", deny_unknown_fields, rename_all = "snake_case")]
enum HintForm {
    Diffuse { roughness: f32, specular: f32 },
    Metal { metalness: f32, roughness: f32 },
    Glass { alpha: f32, ior: f32, attenuation: f32 },
    Emissive { strength: f32 },
    Water { alpha: f32, attenuation: f32 },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PatchLine {
    op: Op,
    pack: String,
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if !text.trim_start().starts_with('{') {
            let problem = r#"each line must be one whole JSON object, such as {"op": "set", ...}"#;
            return Err(Error::InvalidCommand(problem.into()));
        }
        match parse::<Tagged>(text)?.op {
            Op::Set => {
                let line: SetLine = parse(text)?;
                Ok(Self::Set { at: line.at.whole()?, material: line.material.0 })
            }
            Op::Fill | Op::Paint => parse::<FillLine>(text)?.command(),
            Op::Material => {
                let line: MaterialLine = parse(text)?;
                let plain = Material::new(line.color.color()?);
                Ok(Self::Material {
                    id: line.id.0,
                    material: line.hint.map_or(plain, |hint| plain.with_hint(hint.0)),
                })
            }
            Op::Patch => {
                let bytes = BASE64_STANDARD.decode(parse::<PatchLine>(text)?.pack);
                let bytes = bytes.map_err(|error| {
                    Error::InvalidCommand(format!("\"pack\" is not Base64: {error}"))
                })?;
                Pack::from_bytes(bytes).map(Self::Patch)
            }
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match *self {
            Self::Set { at, material } => serde_json::to_string(&SetLine {
                op: Op::Set,
                at: Position(at.into()),
                material: Id(material),
            }),
            Self::Fill { ref shape, material } => {
                serde_json::to_string(&FillLine::new(Op::Fill, shape, material)?)
            }
            Self::FillSmooth { ref shape, material } => {
                let line = FillLine::new(Op::Fill, shape, material)?;
                serde_json::to_string(&FillLine { smooth: Some(true), ..line })
            }
            Self::Paint { ref shape, material } => {
                serde_json::to_string(&FillLine::new(Op::Paint, shape, material)?)
            }
            Self::Material { id, material } => {
                let (color, hint) =
                    (ColorForm::new(material.color()), material.hint().map(HintLine));
                serde_json::to_string(&MaterialLine { op: Op::Material, id: Id(id), color, hint })
            }
            Self::Patch(ref pack) => serde_json::to_string(&PatchLine {
                op: Op::Patch,
                pack: BASE64_STANDARD.encode(pack.as_bytes()),
            }),
        };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    // The text is one line, whose number only the caller knows.
    let invalid = |error: serde_json::Error| {
        Error::InvalidCommand(error.to_string().replace(" at line 1 column ", " at column "))
    };
    serde_json::from_str(text.trim_end()).map_err(invalid)
}

impl FillLine {
    fn new(op: Op, shape: &Shape, material: MaterialId) -> Result<Self, fmt::Error> {
        let form = match shape.solid() {
            Solid::Cuboid { min, max } => ShapeForm::Box { min: Position(min), max: Position(max) },
            Solid::Sphere { center, radius } => {
                ShapeForm::Sphere { center: Position(center), radius }
            }
            Solid::Capsule { from, to, radius } => {
                ShapeForm::Capsule { from: Position(from), to: Position(to), radius }
            }
            _ => return Err(fmt::Error),
        };
        let (pivot, rotation) = shape
            .rotation()
            .map(|(pivot, rotation)| (Position(pivot), rotation.to_array()))
            .unzip();
        Ok(Self {
            op,
            at: Position::default(),
            shape: form,
            rotation,
            pivot,
            smooth: None,
            material: Id(material),
        })
    }

    fn command(self) -> Result<Command> {
        let at = self.at.whole()?;
        let place =
            |Position(point)| Point::new(at.saturating_add(point.voxel()), point.fraction());
        let mut shape = match self.shape {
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
        let material = self.material.0;
        match (self.op, self.smooth) {
            (Op::Paint, None) => Ok(Command::Paint { shape, material }),
            (Op::Paint, Some(_)) => Err(Error::InvalidCommand(
                "\"paint\" takes no \"smooth\": it leaves the surface as it is".into(),
            )),
            (_, Some(true)) => Ok(Command::FillSmooth { shape, material }),
            _ => Ok(Command::Fill { shape, material }),
        }
    }
}

impl ColorForm {
    fn new(color: Color) -> Self {
        if Color::from_srgb(color.to_srgb()) == color {
            Self::Srgb(color.to_string())
        } else {
            Self::Linear(color.linear().to_array())
        }
    }

    fn color(self) -> Result<Color> {
        let text = match self {
            Self::Linear(channels) => return Ok(Color::from_linear(channels)),
            Self::Srgb(text) => text,
        };
        let digits = text.strip_prefix('#').filter(|digits| {
            digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
        });
        let bytes =
            digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes);
        let [_, rgb @ ..] = bytes.ok_or_else(|| {
            Error::InvalidCommand(format!("the colour {text:?} is not of the form \"#rrggbb\""))
        })?;
        Ok(Color::from_srgb(rgb))
    }
}

#[derive(Clone, Copy, Default)]
struct Position(Point);

impl Position {
    fn whole(self) -> Result<I64Vec3> {
        if self.0.fraction() == DVec3::ZERO {
            Ok(self.0.voxel())
        } else {
            Err(Error::InvalidCommand(format!("\"at\" is [{}], but must be whole numbers", self.0)))
        }
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get();
        let numbers = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let numbers =
            numbers.ok_or_else(|| D::Error::custom("a position is an array of three numbers"))?;
        numbers.parse().map(Self).map_err(D::Error::custom)
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(format!("[{}]", self.0))
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

struct Id(MaterialId);

impl<'de> Deserialize<'de> for Id {
    /// Takes `4.0` too, which is how programs that have only floats write 4.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        let id = MaterialId::new(number as u16).ok().filter(|id| f64::from(id.get()) == number);
        id.map(Self).ok_or_else(|| {
            D::Error::custom(format!("material {number} is not a whole number from 0 to 32766"))
        })
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u16(self.0.get())
    }
}
