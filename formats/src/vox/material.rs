//! MagicaVoxel's materials as hints, and back.
//!
//! The arithmetic is in `f64`, so a hint that is written and read again has the same `f32` bits.

use budwood_world::Hint;
use dot_vox::Dict;

use super::chunks::VoxChunk;
use crate::error::Result;

/// A key of Budwood's own, which names a hint that MagicaVoxel has no type for.
const OWN_TYPE: &str = "_budwood";
/// The top of the editor's scale for `_flux`, the power of an emitter.
const MAX_FLUX: f64 = 4.0;
/// The top of the editor's scale for `_d`, the density of a cloud.
const MAX_DENSITY: f64 = 0.1;

/// The hint in a MATL chunk. Plain diffuse has none: the editor ignores its other settings.
pub(super) fn read(chunk: &VoxChunk) -> Result<Option<Hint>> {
    let settings = MatlProperties { chunk, values: chunk.parse(|data| data.materials)?.properties };
    // Each type has its own keys. The others may hold anything, so they are not parsed.
    Ok(match (settings.text("_type"), settings.text(OWN_TYPE)) {
        ("_metal", _) => Some(settings.metal()?),
        ("_glass", "water") => {
            Some(Hint::Water { alpha: settings.alpha()?, attenuation: settings.attenuation()? })
        }
        ("_glass", _) => Some(settings.glass()?),
        ("_emit", _) => Some(Hint::Emissive { strength: settings.strength()? }),
        // A blend mixes all three, and a hint is one: take what shows most.
        ("_blend", _) if settings.alpha()? < 1.0 => Some(settings.glass()?),
        ("_blend", _) if settings.strength()? > 0.0 => {
            Some(Hint::Emissive { strength: settings.strength()? })
        }
        ("_blend", _) if settings.metalness()? > 0.0 => Some(settings.metal()?),
        ("_media", _) => {
            let alpha = (settings.number(&["_d"], MAX_DENSITY / 2.0)? / MAX_DENSITY) as f32;
            Some(Hint::Glass { alpha, ior: 1.0, attenuation: settings.attenuation()? })
        }
        (_, "diffuse") => {
            let specular = settings.number(&["_spec"], 0.0)? as f32;
            Some(Hint::Diffuse { roughness: settings.roughness()?, specular })
        }
        _ => None,
    })
}

/// The settings of the MATL chunk for a hint.
pub(super) fn write(hint: Hint) -> Vec<(&'static str, String)> {
    let text = |key, value: &str| (key, value.to_owned());
    let exact = |key, value: f32| (key, value.to_string());
    let derived = |key, value: f64| (key, value.to_string());
    // Versions of the editor differ in which of these keys they read.
    let glass = |alpha: f32, attenuation| {
        let clear = ["_trans", "_alpha", "_weight"].map(|key| derived(key, 1.0 - f64::from(alpha)));
        [text("_type", "_glass"), exact("_att", attenuation)].into_iter().chain(clear)
    };
    match hint {
        Hint::Diffuse { roughness, specular } => vec![
            text("_type", "_diffuse"),
            text(OWN_TYPE, "diffuse"),
            exact("_rough", roughness),
            exact("_spec", specular),
        ],
        Hint::Metal { metalness, roughness } => vec![
            text("_type", "_metal"),
            exact("_metal", metalness),
            exact("_weight", metalness),
            exact("_rough", roughness),
        ],
        Hint::Glass { alpha, ior, attenuation } => {
            glass(alpha, attenuation).chain([exact("_ri", ior), exact("_ior", ior - 1.0)]).collect()
        }
        Hint::Water { alpha, attenuation } => {
            glass(alpha, attenuation).chain([text(OWN_TYPE, "water")]).collect()
        }
        Hint::Emissive { strength } | Hint::Pulsing { strength, .. } => {
            let flux = (f64::from(strength).ceil() - 1.0).clamp(0.0, MAX_FLUX);
            let emission = f64::from(strength) / (1.0 + flux);
            vec![
                text("_type", "_emit"),
                derived("_emit", emission),
                derived("_weight", emission),
                derived("_flux", flux),
            ]
        }
        _ => vec![text("_type", "_diffuse")],
    }
}

struct MatlProperties<'a> {
    chunk: &'a VoxChunk<'a>,
    values: Dict,
}

// Older files keep the main setting of every type in `_weight`.
impl MatlProperties<'_> {
    fn metal(&self) -> Result<Hint> {
        Ok(Hint::Metal { metalness: self.metalness()?, roughness: self.roughness()? })
    }

    fn glass(&self) -> Result<Hint> {
        let ior = self.number(&["_ri"], 1.0 + self.number(&["_ior"], 0.3)?)? as f32;
        Ok(Hint::Glass { alpha: self.alpha()?, ior, attenuation: self.attenuation()? })
    }

    fn metalness(&self) -> Result<f32> {
        Ok(self.number(&["_metal", "_weight"], 0.0)? as f32)
    }

    fn roughness(&self) -> Result<f32> {
        Ok(self.number(&["_rough"], 0.1)? as f32)
    }

    fn alpha(&self) -> Result<f32> {
        Ok((1.0 - self.number(&["_trans", "_alpha", "_weight"], 0.0)?) as f32)
    }

    fn attenuation(&self) -> Result<f32> {
        Ok(self.number(&["_att"], 0.0)? as f32)
    }

    fn strength(&self) -> Result<f32> {
        let emission = self.number(&["_emit", "_weight"], 0.0)?;
        Ok((emission * (1.0 + self.number(&["_flux"], 0.0)?)) as f32)
    }

    fn text(&self, key: &str) -> &str {
        self.values.get(key).map_or("", String::as_str)
    }

    /// The value of the first of `keys` that is there, or else `default`.
    fn number(&self, keys: &[&str], default: f64) -> Result<f64> {
        let Some((key, text)) = keys.iter().find_map(|&key| self.values.get_key_value(key)) else {
            return Ok(default);
        };
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.chunk.fault(format!("has {key} = {text:?}, which is no number")))
    }
}
