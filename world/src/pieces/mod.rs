//! Pieces: sets of voxels that are joined face to face.
//!
//! All of it works on bricks of 4 x 4 x 4 voxels as bit masks, and none of it knows of a world.
//!
//! | File | Job |
//! |---|---|
//! | `count` | Counts the pieces of a whole tree |
//! | `removed`, `flood`, `loose` | Find what an edit has taken away, and what that has cut loose |
//! | `piece` | A piece that has been lifted out of the grid |
//! | `landing`, `surface` | Put its voxels, and its smooth surface, back on the grid |

mod count;
mod flood;
mod landing;
mod loose;
mod mask;
mod piece;
mod removed;
mod surface;
mod union_find;

pub use self::count::count_pieces;
pub(crate) use self::flood::{Solids, piece_at};
pub(crate) use self::landing::Landing;
pub use self::loose::Support;
pub(crate) use self::loose::loose_parts;
pub(crate) use self::mask::{BRICK, BrickPart, solid_and_unset};
pub use self::piece::Piece;
pub(crate) use self::piece::stencil_of;
pub(crate) use self::removed::emptied_bricks;
pub(crate) use self::surface::landed_crossings;
