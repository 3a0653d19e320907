//! One material.

use std::f32::consts::TAU;

use super::color::{Color, clamp};
use super::detail::Detail;
use crate::block::{CellBlocks, Filling};
use crate::place::Orientation;

/// The most that an unbounded parameter, such as a lamp's strength, can be.
const MAX_PARAMETER: f32 = 1e6;

/// How a surface answers light, beyond its colour. Parameters run from 0 to 1 unless stated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "SurfaceType", alias = "Bsdf")]
pub enum Hint {
    /// A matt surface with a highlight.
    Diffuse {
        /// The highlight's width, from 0 to 1.
        roughness: f32,
        /// The highlight's strength, from 0 to 1.
        specular: f32,
    },
    /// A surface that tints what it reflects.
    Metal {
        /// How much of the light is reflected rather than scattered.
        metalness: f32,
        /// How blurred the reflection is.
        roughness: f32,
    },
    /// A solid that light goes through. It is open, not ground.
    Glass {
        /// How opaque the surface is.
        alpha: f32,
        /// The index of refraction, from 1 to 4.
        ior: f32,
        /// How fast light fades inside, for each voxel; 0 or more.
        attenuation: f32,
    },
    /// A surface that glows.
    Emissive {
        /// The glow as a multiple of the colour; 0 or more.
        strength: f32,
    },
    /// A liquid that light goes through. It is open, not ground.
    Water {
        /// How opaque the surface is.
        alpha: f32,
        /// How fast light fades with depth, for each voxel; 0 or more.
        attenuation: f32,
    },
    /// A surface whose glow swells and fades, between its full strength and a quarter of that.
    Pulsing {
        /// The full glow as a multiple of the colour; 0 or more.
        strength: f32,
        /// The seconds from one peak to the next; 0.1 or more.
        period: f32,
    },
}

/// A colour, and optionally how the surface answers light.
///
/// One that stands for [blocks](crate::Block) takes both from them, and equals any other that stands
/// for the same.
#[derive(Clone, Copy, Debug)]
pub struct Material {
    color: Color,
    hint: Option<Hint>,
    pub(super) detail: Option<Detail>,
    pub(super) is_passable: bool,
    pub(super) blocks: Option<CellBlocks>,
}

impl PartialEq for Material {
    fn eq(&self, other: &Self) -> bool {
        let look = |it: &Self| (it.color, it.hint, it.detail, it.is_passable);
        self.blocks == other.blocks && (self.blocks.is_some() || look(self) == look(other))
    }
}

impl Material {
    /// Plain, opaque ground.
    pub fn new(color: Color) -> Self {
        Self { color, hint: None, detail: None, is_passable: false, blocks: None }
    }

    /// The same colour with a hint, whose parameters are clamped to their ranges.
    #[must_use]
    pub fn with_hint(self, hint: Hint) -> Self {
        let unit = |value| clamp(value, 0.0, 1.0);
        let open = |value| clamp(value, 0.0, MAX_PARAMETER);
        let hint = match hint {
            Hint::Diffuse { roughness, specular } => {
                Hint::Diffuse { roughness: unit(roughness), specular: unit(specular) }
            }
            Hint::Metal { metalness, roughness } => {
                Hint::Metal { metalness: unit(metalness), roughness: unit(roughness) }
            }
            Hint::Glass { alpha, ior, attenuation } => Hint::Glass {
                alpha: unit(alpha),
                ior: clamp(ior, 1.0, 4.0),
                attenuation: open(attenuation),
            },
            Hint::Emissive { strength } => Hint::Emissive { strength: open(strength) },
            Hint::Pulsing { strength, period } => Hint::Pulsing {
                strength: open(strength),
                period: clamp(period, 0.1, MAX_PARAMETER),
            },
            Hint::Water { alpha, attenuation } => {
                Hint::Water { alpha: unit(alpha), attenuation: open(attenuation) }
            }
        };
        Self { hint: Some(hint), ..self }
    }

    /// The same colour with a procedural texture.
    #[must_use]
    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    /// The same look, for something that bodies go through, such as tall grass.
    #[must_use]
    pub fn passable(self) -> Self {
        Self { is_passable: true, ..self }
    }

    /// Whether it stops a [`Body`](crate::Body): all but water and what is [passable](Self::passable) does.
    pub fn is_collidable(&self) -> bool {
        !(self.is_passable || matches!(self.hint, Some(Hint::Water { .. })))
    }

    /// The colour.
    pub fn color(&self) -> Color {
        self.color
    }

    /// The hint, if there is one.
    pub fn hint(&self) -> Option<Hint> {
        self.hint
    }

    /// The procedural texture, if there is one.
    pub fn detail(&self) -> Option<Detail> {
        self.detail
    }

    /// The light that it gives off at a time in seconds, as a multiple of its colour.
    pub(crate) fn glow_at(&self, time: f32) -> f32 {
        match self.hint {
            Some(Hint::Emissive { strength }) => strength,
            Some(Hint::Pulsing { strength, period }) => {
                strength * (0.625 + 0.375 * (TAU * (time / period).fract()).cos())
            }
            _ => 0.0,
        }
    }

    /// Whether it fills its cell and stops rays: all but glass, water and shaped blocks does.
    pub fn is_ground(&self) -> bool {
        match self.blocks {
            Some(blocks) => blocks.filling == Filling::Ground,
            None => !matches!(self.hint, Some(Hint::Glass { .. } | Hint::Water { .. })),
        }
    }

    /// Whether a slot that holds this can be restyled as `other`.
    pub(crate) fn can_become(&self, other: Self) -> bool {
        self.blocks == other.blocks && self.is_ground() == other.is_ground()
    }

    pub(crate) fn blocks(&self) -> Option<CellBlocks> {
        self.blocks
    }

    /// What it becomes when its cell is turned.
    pub(crate) fn turned(self, turn: Orientation) -> Self {
        Self { blocks: self.blocks.map(|it| it.with_stances(|stance| stance.turned(turn))), ..self }
    }
}
