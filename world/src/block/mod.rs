//! The geometry of blocks: their shapes, the ways that they stand, and what two in one cell make.

mod geometry;
mod piece;
mod shape;
mod side;
mod stance;
mod state;

pub use geometry::{Cover, Geometry, Polygon};
pub use piece::{ConvexPiece, HalfSpace};
pub use shape::BlockShape;
pub use side::Side;
pub use stance::Stance;
pub use state::Filling;
pub(crate) use state::{BlockKey, BlockState, CellBlocks};
