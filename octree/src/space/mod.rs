//! Places: coordinates, the addresses behind them, boxes and points.

mod address;
mod decimal;
mod edge;
mod point;
mod region;
mod run;

pub(crate) use address::{Address, Cube, octant_offset};
pub use address::{CHUNK_SIDE, COARSEST_LOD, Level};
pub(crate) use edge::Direction;
pub use edge::{Axis, Edge};
pub use point::Point;
pub use region::Region;
pub(crate) use run::Run;
