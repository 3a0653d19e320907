//! Lamps: the glowing voxels around the eye, as a list that rays can be aimed at.
//!
//! The list holds all the lamps in a cube around the eye, which is as large as [`MAX_LAMPS`] allows. A ray
//! that meets one by chance must not count it again. Beyond the cube, chance is the only way.

mod boxes;
mod finder;
mod tree;

use budwood_octree::{MaterialId, Region};
use glam::{I64Vec3, Vec3};

pub use self::finder::{LampFinder, is_solid};
pub use self::tree::{LightLink, LightNode, LightTree};

/// The most lamps in a list.
pub const MAX_LAMPS: usize = 16_384;

/// A box of glowing voxels of one material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// Its centre, from the list's [origin](Lamps::origin).
    pub center: Vec3,
    /// The steps from there to the middles of three of its faces.
    pub axes: [Vec3; 3],
    /// A bit for each face that no ground covers: twice the axis, plus one for the positive end.
    pub faces: u8,
    /// Its material.
    pub material: MaterialId,
    /// How far in front of a face a shadow ray ends, to clear smooth ground that bulges out of the box.
    pub lift: f32,
}

/// The lamps around an eye.
#[derive(Debug)]
pub struct Lamps {
    /// The voxel that their positions count from.
    pub origin: I64Vec3,
    /// The cube in which every lamp is listed. It may be empty.
    pub range: Region,
    /// The lamps.
    pub list: Vec<Lamp>,
    /// Their hierarchy, unless there are none.
    pub tree: Option<LightTree>,
}

impl Lamp {
    /// The middle, the normal and the area of each face that is not covered.
    pub fn open_faces(&self) -> impl Iterator<Item = (Vec3, Vec3, f32)> {
        (0..6).filter(|face| self.faces >> face & 1 == 1).map(|face| {
            let [out, across, along] = [0, 1, 2].map(|turn| self.axes[(face / 2 + turn) % 3]);
            let out = if face % 2 == 1 { out } else { -out };
            (self.center + out, out.normalize(), 4.0 * across.length() * along.length())
        })
    }
}
