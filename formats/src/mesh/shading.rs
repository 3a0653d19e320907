//! Evaluating a file's PBR material at a point: a colour and a finish, or a hole.

use budwood_world::{Color, Hint, Material};
use glam::{Vec2, Vec3, Vec4};

use super::texture::Texture;

/// A colour in sRGB.
pub(crate) type Rgb = [u8; 3];

/// How many textures a material can have, and their places in its list.
pub(super) const MAP_COUNT: usize = 4;
pub(super) const BASE_MAP: usize = 0;
/// The map with roughness in green, and metalness in blue.
pub(super) const METAL_MAP: usize = 1;
pub(super) const EMISSION_MAP: usize = 2;
/// The map with transmission in red.
pub(super) const TRANSMISSION_MAP: usize = 3;

/// What varies from point to point is rounded to this many steps, so that it needs few materials.
const ALPHA_STEPS: f32 = 8.0;
const METAL_STEPS: f32 = 2.0;
const ROUGHNESS_STEPS: f32 = 4.0;
/// An emissive texture that is darker than this is noise.
const MIN_EMISSION: f32 = 0.04;
/// Glass that lets all light through still shows this much of its colour.
const MIN_GLASS_ALPHA: f32 = 0.125;

/// How a point of a mesh looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Appearance {
    pub(crate) finish: Finish,
    pub(crate) color: Rgb,
}

/// A [`Hint`] in whole numbers, which can be sorted and hashed. Glass sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Finish {
    Matt,
    Metal { metalness: Thousandths, roughness: Thousandths },
    Emissive { strength: Thousandths },
    Glass { alpha: Thousandths, ior: Thousandths },
}

/// A fixed-point number, in units of 0.001.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Thousandths(u32);

impl Thousandths {
    fn new(value: f32) -> Self {
        Self((value * 1000.0).round() as u32)
    }

    fn get(self) -> f32 {
        self.0 as f32 / 1000.0
    }

    fn quantize(self, steps: f32) -> Self {
        Self::new(quantize(self.get(), steps))
    }
}

impl Appearance {
    pub(crate) fn material(self) -> Material {
        let plain = Material::new(Color::from_srgb(self.color));
        plain.with_hint(match self.finish {
            Finish::Matt => return plain,
            Finish::Metal { metalness, roughness } => {
                Hint::Metal { metalness: metalness.get(), roughness: roughness.get() }
            }
            Finish::Emissive { strength } => Hint::Emissive { strength: strength.get() },
            Finish::Glass { alpha, ior } => {
                Hint::Glass { alpha: alpha.get(), ior: ior.get(), attenuation: 0.0 }
            }
        })
    }
}

impl Finish {
    pub(crate) fn is_glass(self) -> bool {
        matches!(self, Self::Glass { .. })
    }

    /// A like finish, out of fewer than a hundred.
    pub(crate) fn coarse(self) -> Self {
        match self {
            Self::Matt => self,
            Self::Metal { metalness, roughness } => Self::Metal {
                metalness: metalness.quantize(METAL_STEPS),
                roughness: roughness.quantize(ROUGHNESS_STEPS),
            },
            Self::Emissive { strength } => {
                Self::Emissive { strength: Thousandths::new(power_of_two(strength.get())) }
            }
            Self::Glass { alpha, ior } => Self::Glass {
                alpha: alpha.quantize(ALPHA_STEPS),
                ior: ior.clamp(Thousandths(1000), Thousandths(2500)).quantize(2.0),
            },
        }
    }
}

/// What alpha means.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum AlphaMode {
    #[default]
    Opaque,
    /// There is a hole wherever alpha is under this.
    Mask(f32),
    Blend,
}

/// All of a material but its colour, which its triangles' corners have. Each factor is multiplied
/// by its texture's channel.
#[derive(Default)]
pub(super) struct Shading {
    pub(super) maps: [Option<Texture>; MAP_COUNT],
    pub(super) alpha_mode: AlphaMode,
    pub(super) metalness: f32,
    pub(super) roughness: f32,
    /// The emitted colour in linear RGB, which may exceed 1.
    pub(super) emission: Vec3,
    /// The share of light that passes through, from 0 to 1.
    pub(super) transmission: f32,
    /// The index of refraction of what transmits.
    pub(super) ior: f32,
}

impl Shading {
    /// A matt material with a texture of colours.
    pub(super) fn textured(texture: Texture) -> Self {
        let mut shading = Self::default();
        shading.maps[BASE_MAP] = Some(texture);
        shading
    }

    pub(super) fn has_maps(&self) -> bool {
        self.maps.iter().any(Option::is_some)
    }

    /// The look of a point, unless it is a hole. `tint` is its corners' sRGB, up to 255, and their
    /// alpha, up to 1. `uv` gives its place in each texture.
    pub(super) fn appearance(
        &self,
        tint: Vec4,
        is_alpha_even: bool,
        uv: impl Fn(usize) -> Vec2,
    ) -> Option<Appearance> {
        let sample = |map: usize| self.maps[map].as_ref().map(|texture| texture.sample(uv(map)));
        let texel = sample(BASE_MAP);
        let base = tint * texel.unwrap_or(Vec4::ONE);
        let color: Rgb = (base.truncate() + 0.5).as_u8vec3().into();
        let alpha = match self.alpha_mode {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask(cutoff) => f32::from(base.w >= cutoff),
            AlphaMode::Blend if is_alpha_even && texel.is_none_or(|texel| texel.w == 1.0) => base.w,
            AlphaMode::Blend => quantize(base.w, ALPHA_STEPS),
        };
        if alpha <= 0.0 {
            return None;
        }

        let (metalness, roughness) = match sample(METAL_MAP) {
            Some(texel) => (
                quantize(self.metalness * texel.z, METAL_STEPS),
                quantize(self.roughness * texel.y, ROUGHNESS_STEPS),
            ),
            None => (self.metalness, self.roughness),
        };
        // Metal lets nothing through.
        let transmission = (1.0 - metalness)
            * sample(TRANSMISSION_MAP).map_or(self.transmission, |texel| {
                quantize(self.transmission * texel.x, ALPHA_STEPS)
            });

        // A material mixes all of these, and a hint is one: take what shows most.
        let finish = if transmission > 0.0 {
            let alpha = Thousandths::new(alpha * (1.0 - transmission).max(MIN_GLASS_ALPHA));
            Finish::Glass { alpha, ior: Thousandths::new(self.ior) }
        } else if alpha < 0.999 {
            Finish::Glass { alpha: Thousandths::new(alpha), ior: Thousandths::new(1.0) }
        } else if let Some(emissive) = self.emissive(color, sample(EMISSION_MAP)) {
            return Some(emissive);
        } else if metalness > 0.0 {
            Finish::Metal {
                metalness: Thousandths::new(metalness),
                roughness: Thousandths::new(roughness),
            }
        } else {
            Finish::Matt
        };
        Some(Appearance { finish, color })
    }

    /// A voxel glows in its own colour, so that takes on the hue of the emission.
    fn emissive(&self, color: Rgb, texel: Option<Vec4>) -> Option<Appearance> {
        let linear = |texel: Vec4| {
            Color::from_srgb((texel.truncate() * 255.0 + 0.5).as_u8vec3().into()).linear()
        };
        let share = texel.map_or(Vec3::ONE, linear);
        let emission = self.emission * share;
        let brightest = emission.max_element();
        if share.max_element() < MIN_EMISSION || brightest < 0.001 {
            return None;
        }
        let base = Color::from_srgb(color).linear();
        let level = base.max_element().max(brightest.min(1.0));
        let sum = base + emission;
        let strength =
            if texel.is_some() { power_of_two(brightest / level) } else { brightest / level };
        Some(Appearance {
            finish: Finish::Emissive { strength: Thousandths::new(strength) },
            color: Color::from_linear(sum / sum.max_element() * level).to_srgb(),
        })
    }
}

fn quantize(value: f32, steps: f32) -> f32 {
    (value * steps).round() / steps
}

fn power_of_two(value: f32) -> f32 {
    libm::exp2f(libm::log2f(value).round())
}
