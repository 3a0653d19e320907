//! Timing Budwood on your own voxels.
//!
//! A [`Sample`] is a copy of one box of a world, so the world is not changed, and one of any size is
//! measured in seconds. How well the whole of it shares is told by
//! [`Census::levels`](crate::octree::Census::levels).
//!
//! ```
//! use budwood::bench::Sample;
//! use budwood::octree::{MaterialId, Shape};
//! use budwood::world::World;
//!
//! let mut world = World::new();
//! let mut edit = world.edit()?;
//! edit.fill(&Shape::sphere([0, 0, 0], 20.0), MaterialId::new(1)?)?;
//! edit.finish()?;
//!
//! let timings = Sample::choose(&mut world)?.measure()?;
//! println!("a read takes {:.0} ns", 1e9 * timings.get_surface.seconds_each());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod sample;
mod timings;
mod workloads;

pub use self::error::{Error, Result};
pub use self::sample::Sample;
pub use self::timings::{Timing, Timings};
