//! The unstable interface on which renderers and meshers are built.
//!
//! **Any release may change or remove what is here.** It is for code that must agree with Budwood's
//! own renderers to the pixel. An application does not need it.
//!
//! Each crate adds its part to that of the crate below, so this module has all of it:
//!
//! | Part | Holds |
//! |---|---|
//! | [The octree's](budwood_octree::backend) | Bricks as bit masks, dual contouring, and rays with an any-hit test |
//! | [The world's](budwood_world::backend) | The geometry and tiles of blocks, the instances' [`Bvh`], and block light |
//! | This crate's | The [`Sky`], the [`Lamps`], where a pixel's samples go, and the light of distant stand-ins |

pub use budwood_world::backend::*;

pub use crate::lamps::{
    Lamp, LampFinder, Lamps, LightLink, LightNode, LightTree, MAX_LAMPS, is_solid,
};
pub use crate::relief::relief_ramp;
pub use crate::sampling::{jitter, lens_offset, luminance, smooth_fineness};
pub use crate::sky::{Sky, SkyColors, openness};
pub use crate::stand_in::{STAND_IN_PIXELS, STAND_IN_STEEPNESS, slopes_stand_ins};
