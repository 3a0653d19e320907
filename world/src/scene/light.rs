//! Point and spot lights, which a scene has besides its glowing voxels.

use budwood_octree::Point;
use glam::DVec3;

use crate::error::{Error, Result};
use crate::palette::Color;

/// A light that may move in every frame, such as a torch or a headlamp. It is not saved, and cannot
/// itself be seen.
///
/// A surface that faces it from `d` voxels gets `intensity / (d² + radius²)`, where a clear noon gives 1.
///
/// ```
/// use budwood_world::{Color, Light, World};
///
/// let mut scene = World::new().scene();
/// let torch = Light::point([0, 5, 0], Color::from_srgb([255, 200, 140]), 100.0);
/// scene.lights.push(torch.aimed([0.0, -1.0, 0.0], 40.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "PointLight", alias = "SpotLight")]
pub struct Light {
    /// Where it is.
    pub position: Point,
    /// Its colour.
    pub color: Color,
    /// Its strength, from 0 to 1e12.
    pub intensity: f32,
    /// The distance in voxels within which it hardly gets any brighter: 0.25 by default.
    pub radius: f32,
    /// Its beam, if it is a spot light.
    pub spot: Option<Spot>,
}

/// The beam of a spot [`Light`]. It is even in the middle, and fades over the outer half of its angle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// The way that it points.
    pub direction: DVec3,
    /// The angle from its middle to its edge, above 0 and up to 180.
    pub degrees: f64,
}

impl Light {
    /// The most lights that a scene may have.
    pub const MAX_COUNT: usize = 16_384;

    /// A light that shines all around.
    pub fn point(position: impl Into<Point>, color: Color, intensity: f32) -> Self {
        Self { position: position.into(), color, intensity, radius: 0.25, spot: None }
    }

    /// The same light as a spot, which shines up to `degrees` from `direction`.
    #[must_use]
    pub fn aimed(self, direction: impl Into<DVec3>, degrees: f64) -> Self {
        Self { spot: Some(Spot { direction: direction.into(), degrees }), ..self }
    }

    /// Checks that some lights make sense. Renderers call this first.
    pub fn validate_all(lights: &[Self]) -> Result<()> {
        if lights.len() > Self::MAX_COUNT {
            return Err(Error::InvalidView(format!(
                "the scene has {} lights, but may have {}",
                lights.len(),
                Self::MAX_COUNT
            )));
        }
        let problem =
            lights.iter().enumerate().find_map(|(index, it)| Some((index, it.problem()?)));
        problem
            .map_or(Ok(()), |(index, it)| Err(Error::InvalidView(format!("light {index}: {it}"))))
    }

    fn problem(&self) -> Option<String> {
        let Self { intensity, radius, .. } = *self;
        let Spot { direction, degrees } =
            self.spot.unwrap_or(Spot { direction: DVec3::X, degrees: 180.0 });
        Some(if !(0.0..=1e12).contains(&intensity) {
            format!("its intensity is {intensity}, but must be from 0 to 1e12")
        } else if !(0.0..=1e6).contains(&radius) {
            format!("its radius is {radius}, but must be from 0 to 1e6")
        } else if direction.try_normalize().is_none() {
            format!("its direction is {direction}, but must be finite and not zero")
        } else if !(degrees > 0.0 && degrees <= 180.0) {
            format!("its angle is {degrees} degrees, but must be above 0 and at most 180")
        } else {
            return None;
        })
    }
}
