//! Hermite data: where the surface cuts an edge, and its normal there, in 32 bits.
//!
//! ```text
//! bits  0 ..  9   position, in 1024ths of the edge from its lower end: 1 to 1023
//! bits 10 .. 20   u, signed ┐ the normal, as whole numbers with |x| + |y| + |z| = 1023:
//! bits 21 .. 31   v, signed ┘ a point on an octahedron, unfolded to a square
//! ```
//!
//! For `z >= 0`, `(u, v)` is `(x, y)`. Otherwise it is `(1023 - |y|, 1023 - |x|)`, negated where
//! `x` and `y` are negative. See Meyer et al., "On Floating-Point Normal Vectors", 2010.

use std::fmt;

use glam::{DVec3, IVec3, Vec3};

use crate::error::{Error, Result};
use crate::space::Direction;

/// The steps along an edge to which a position is rounded.
const STEPS: u32 = 1024;
/// The L1 length of an encoded normal.
const RADIUS: i32 = 1023;

/// The place on an [`Edge`](crate::Edge) where ground ends, and the surface's normal there.
///
/// The position is kept to 1/1024 of a voxel, and the normal to a tenth of a degree. The midpoint
/// and the axes are exact, and so is making a crossing again from its own position and normal.
///
/// ```
/// use budwood_octree::Crossing;
///
/// let crossing = Crossing::new(0.25, [0.0, 3.0, 4.0])?;
/// assert_eq!(crossing.t(), 0.25);
/// assert!(crossing.normal().abs_diff_eq([0.0, 0.6, 0.8].into(), 0.002));
/// assert_eq!(Crossing::new(crossing.t(), crossing.normal())?, crossing);
/// # Ok::<(), budwood_octree::Error>(())
/// ```
#[doc(alias = "Hermite")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Crossing(u32);

impl Crossing {
    /// The crossing at `t`, which runs from 0 at the edge's lower end to 1 at its upper end.
    ///
    /// The normal points out of the ground, and may have any length but zero. The ends themselves
    /// belong to their voxels, so 0 and 1 move inwards by one step.
    #[inline]
    pub fn new(t: f32, normal: impl Into<Vec3>) -> Result<Self> {
        let normal = normal.into().as_dvec3();
        let invalid = |what, value, expected| Err(Error::InvalidNumber { what, value, expected });
        if !(0.0..=1.0).contains(&t) {
            return invalid("the position of a crossing", t.into(), "from 0 to 1");
        }
        if !normal.length_squared().is_normal() {
            let length = normal.length();
            return invalid("the length of a crossing's normal", length, "finite and above zero");
        }
        Ok(Self::rounded(t.into(), normal))
    }

    /// How far along its edge the crossing lies, from the lower end.
    #[inline]
    pub fn t(self) -> f32 {
        (self.0 % STEPS) as f32 / STEPS as f32
    }

    /// The unit normal, out of the ground.
    #[inline]
    pub fn normal(self) -> Vec3 {
        let normal = self.on_octahedron().as_vec3();
        normal / normal.length()
    }

    /// The crossing at `depth` from a ground voxel's centre. The normal is finite and not zero.
    #[inline]
    pub(crate) fn leaving(direction: Direction, depth: f64, normal: DVec3) -> Self {
        Self::rounded(if direction.is_forward() { depth } else { 1.0 - depth }, normal)
    }

    /// The face of a block, which is never stored.
    #[inline]
    pub(crate) fn of_block(direction: Direction) -> Self {
        Self::from_parts(STEPS / 2, direction.step().as_ivec3() * RADIUS)
    }

    /// A key by which crossings that leave a voxel in `direction` sort from near to far.
    #[inline]
    pub(crate) fn depth_order(self, direction: Direction) -> (u32, u32) {
        let step = self.0 % STEPS;
        (if direction.is_forward() { step } else { STEPS - step }, self.0)
    }

    /// Whether a constructor could have made this; only a malformed file holds any other.
    pub(crate) fn is_valid(self) -> bool {
        Self::new(self.t(), self.normal()).is_ok_and(|again| again == self)
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) const fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    fn rounded(t: f64, normal: DVec3) -> Self {
        // Rounding the sizes alone makes mirrored normals mirror images of each other.
        let exact = normal.abs() * (f64::from(RADIUS) / normal.abs().element_sum());
        let mut sizes = (exact + 0.5).as_ivec3();
        let excess = sizes.element_sum() - RADIUS;
        if excess != 0 {
            let worst = ((sizes.as_dvec3() - exact) * f64::from(excess)).max_position();
            sizes[worst] -= excess;
        }
        let step = ((t * f64::from(STEPS) + 0.5) as u32).clamp(1, STEPS - 1);
        Self::from_parts(step, IVec3::select(normal.cmplt(DVec3::ZERO), -sizes, sizes))
    }

    #[inline]
    fn from_parts(step: u32, normal: IVec3) -> Self {
        let (u, v) = if normal.z < 0 { unfold(normal.x, normal.y) } else { (normal.x, normal.y) };
        Self(step | (u as u32 & 0x7FF) << 10 | (v as u32) << 21)
    }

    #[inline]
    fn on_octahedron(self) -> IVec3 {
        let u = (self.0 as i32) << 11 >> 21;
        let v = self.0 as i32 >> 21;
        let z = RADIUS - u.abs() - v.abs();
        let (x, y) = if z < 0 { unfold(u, v) } else { (u, v) };
        IVec3::new(x, y, z)
    }
}

/// Moves the octahedron's lower half to the corners of the square, or back.
#[inline]
fn unfold(a: i32, b: i32) -> (i32, i32) {
    let signed = |size: i32, like: i32| if like < 0 { -size } else { size };
    (signed(RADIUS - b.abs(), a), signed(RADIUS - a.abs(), b))
}

impl fmt::Debug for Crossing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crossing").field("t", &self.t()).field("normal", &self.normal()).finish()
    }
}
