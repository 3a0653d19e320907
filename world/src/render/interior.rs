//! The light of a place that has no sky.

use crate::palette::Color;

/// An endless interior. There is no sky: glowing haze is the background and the ambient light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interior {
    /// The colour of the haze straight above.
    pub above: Color,
    /// Its colour on the level.
    pub level: Color,
    /// Its colour straight below.
    pub below: Color,
    /// A soft light from the direction of [`Options::sun`](super::Options::sun), which only what is near can hide.
    pub light: Color,
}

impl Default for Interior {
    /// Pale and cold above, and dark below.
    fn default() -> Self {
        Self {
            above: Color::from_linear([0.50, 0.62, 0.72]),
            level: Color::from_linear([0.085, 0.135, 0.19]),
            below: Color::from_linear([0.008, 0.018, 0.04]),
            light: Color::from_linear([0.62, 0.66, 0.68]),
        }
    }
}
