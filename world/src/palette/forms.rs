//! Colours, hints, placed blocks and roles as JSON.

use serde::{Deserialize, Serialize};

use super::color::Color;
use super::detail::Detail;
use super::material::{Hint, Material};
use super::role::RoleDef;
use super::slots::Palette;
use crate::block::{BlockKey, BlockState, CellBlocks, Filling, Side, Stance};
use crate::error::{Error, Result};
use crate::place::Orientation;
use crate::text::whole;

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a colour is \"#rrggbb\", or three linear numbers from 0 to 1")]
pub(crate) enum ColorForm {
    Srgb(String),
    Linear([f32; 3]),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct HintJson(#[serde(with = "HintForm")] pub(super) Hint);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Hint", deny_unknown_fields, rename_all = "snake_case")]
enum HintForm {
    Diffuse { roughness: f32, specular: f32 },
    Metal { metalness: f32, roughness: f32 },
    Glass { alpha: f32, ior: f32, attenuation: f32 },
    Emissive { strength: f32 },
    Water { alpha: f32, attenuation: f32 },
    Pulsing { strength: f32, period: f32 },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RoleForm {
    id: String,
    #[serde(default)]
    name: String,
    color: ColorForm,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<HintJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<Detail>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    passable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<BlocksForm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlocksForm {
    filling: Filling,
    states: Vec<StateForm>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StateForm {
    #[serde(deserialize_with = "whole")]
    block: KeyForm,
    #[serde(deserialize_with = "whole")]
    turn: u8,
    top: Side,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a block is a name such as \"basic:brick\", or that name's hash")]
enum KeyForm {
    Name(String),
    Hash(u64),
}

impl BlocksForm {
    /// With a palette, the blocks that it knows are given by name.
    pub(crate) fn new(material: Material, names: Option<&Palette>) -> Option<Self> {
        let state = |BlockState { key, stance }| {
            let name = names.and_then(|palette| palette.name_of(key));
            let block = name.map_or(KeyForm::Hash(key.get()), |name| KeyForm::Name(name.into()));
            StateForm { block, turn: stance.turn().get(), top: stance.top() }
        };
        material
            .blocks
            .map(|it| Self { filling: it.filling, states: it.states().map(state).collect() })
    }

    fn contents(self) -> Result<CellBlocks> {
        let invalid = |problem: &str| Error::InvalidCommand(problem.into());
        let state = |StateForm { block, turn, top }| {
            let key = match block {
                KeyForm::Name(name) => Some(BlockKey::of(&name)),
                KeyForm::Hash(number) => BlockKey::new(number),
            };
            let key = key.ok_or_else(|| invalid("a block's hash is from 1 and below 2^53"))?;
            Ok(BlockState { key, stance: Stance::new(Orientation::new(turn)?, top) })
        };
        let states = self.states.into_iter().map(state).collect::<Result<Vec<_>>>()?;
        CellBlocks::new(states, self.filling).ok_or_else(|| invalid("a cell has one block or two"))
    }
}

impl RoleForm {
    pub(crate) fn new(RoleDef { id, name, material }: &RoleDef) -> Self {
        let (color, hint, passable) = material.to_forms();
        Self {
            id: id.clone(),
            name: name.clone(),
            color,
            hint,
            detail: material.detail(),
            passable,
            blocks: BlocksForm::new(*material, None),
        }
    }

    pub(crate) fn role(self) -> Result<RoleDef> {
        Ok(RoleDef::new(
            self.id,
            self.name,
            Material::from_forms(self.color, self.hint, self.detail, self.passable, self.blocks)?,
        ))
    }
}

impl Material {
    pub(crate) fn to_forms(self) -> (ColorForm, Option<HintJson>, bool) {
        (ColorForm::new(self.color()), self.hint().map(HintJson), self.is_passable)
    }

    pub(crate) fn from_forms(
        color: ColorForm,
        hint: Option<HintJson>,
        detail: Option<Detail>,
        is_passable: bool,
        blocks: Option<BlocksForm>,
    ) -> Result<Self> {
        let mut plain = Self::new(color.color()?);
        plain.detail = detail;
        plain.is_passable = is_passable;
        plain.blocks = blocks.map(BlocksForm::contents).transpose()?;
        Ok(hint.map_or(plain, |hint| plain.with_hint(hint.0)))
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
