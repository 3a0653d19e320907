//! Hashes and noise for generators, which give the same bits on every platform and in every release.
//!
//! The noise is Perlin's gradient noise with a quintic fade ("Improving Noise", SIGGRAPH 2002). Its
//! lattice cells are found by shifting integers, so no absolute position passes through a float, and it
//! is as good at 2^59 as at the origin. The floats that remain meet only operations that IEEE 754 defines
//! exactly.
//!
//! ```
//! use budwood_octree::glam::I64Vec2;
//! use budwood_world::noise::Noise;
//!
//! // Four octaves, of which the broadest has cells of 2^8 voxels.
//! let hills = Noise::new(7, 0);
//! let height = |x, z| 40.0 * hills.fbm(I64Vec2::new(x, z).into(), 8, 4);
//! assert!((height(1 << 59, 0) - height((1 << 59) + 1, 0)).abs() < 2.0);
//! assert_ne!(height(1 << 59, 0), height((1 << 59) + 100, 0));
//! ```

// Saved worlds depend on every bit here: changing any is a new version of each generator that uses it.

mod gradient;
mod octaves;
pub(crate) mod random;

pub use self::gradient::{Noise, NoisePoint, smoothstep};
pub use self::octaves::{OctaveValues, Octaves};
pub use self::random::hash;
