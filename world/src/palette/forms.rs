//! Colours, hints and roles as JSON.

use serde::{Deserialize, Serialize};

use super::color::Color;
use super::material::{Hint, Material};
use super::role::RoleDef;
use crate::error::{Error, Result};

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a colour is \"#rrggbb\", or three linear numbers from 0 to 1")]
pub(crate) enum ColorForm {
    Srgb(String),
    Linear([f32; 3]),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct HintLine(#[serde(with = "HintForm")] Hint);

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
    hint: Option<HintLine>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    passable: bool,
}

impl RoleForm {
    pub(crate) fn new(RoleDef { id, name, material }: &RoleDef) -> Self {
        let (color, hint, passable) = material.to_forms();
        Self { id: id.clone(), name: name.clone(), color, hint, passable }
    }

    pub(crate) fn role(self) -> Result<RoleDef> {
        Ok(RoleDef::new(
            self.id,
            self.name,
            Material::from_forms(self.color, self.hint, self.passable)?,
        ))
    }
}

impl Material {
    pub(crate) fn to_forms(self) -> (ColorForm, Option<HintLine>, bool) {
        (ColorForm::new(self.color()), self.hint().map(HintLine), self.is_passable)
    }

    pub(crate) fn from_forms(
        color: ColorForm,
        hint: Option<HintLine>,
        is_passable: bool,
    ) -> Result<Self> {
        let mut plain = Self::new(color.color()?);
        plain.is_passable = is_passable;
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
