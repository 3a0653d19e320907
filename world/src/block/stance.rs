//! The 48 ways that a block can lie in its cell.

use budwood_octree::Axis;
use glam::{DMat3, IVec3};

use super::side::Side;
use crate::place::Orientation;

/// How a block lies: first it is mirrored and turned about its own upright, and then tipped so that
/// its top faces one of the six sides.
///
/// ```
/// use budwood_octree::Axis;
/// use budwood_world::{Orientation, Side, Stance};
///
/// let hanging = Stance::UPRIGHT.flipped(Axis::Y);
/// assert_eq!(hanging, Stance::new(Orientation::new(0)?, Side::Bottom));
/// assert_eq!(hanging.turned(Orientation::new(1)?).carry(Side::Front), Side::Left);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "BlockOrientation", alias = "BlockRotation")]
pub struct Stance(u8);

/// Where the top is, eight stances at a time.
const TOPS: [Side; 6] = [Side::Top, Side::Bottom, Side::Left, Side::Right, Side::Back, Side::Front];

impl Stance {
    /// As the block is defined.
    pub const UPRIGHT: Self = Self(0);

    /// All 48: the upright ones first, and then those that hang.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..48).map(Self)
    }

    /// The stance with this turn, whose top faces `top`.
    pub fn new(turn: Orientation, top: Side) -> Self {
        let place = TOPS.iter().position(|&side| side == top).unwrap_or(0);
        Self(8 * place as u8 + turn.get())
    }

    /// Its turn about its own upright.
    pub fn turn(self) -> Orientation {
        Orientation::ALL[usize::from(self.0 % 8)]
    }

    /// The side that its top faces.
    pub fn top(self) -> Side {
        TOPS[usize::from(self.0 / 8)]
    }

    /// The stance once the whole cell is turned about the world's upright.
    #[must_use]
    pub fn turned(self, turn: Orientation) -> Self {
        self.then(|step| turn.step(step.as_i64vec3()).as_ivec3())
    }

    /// The stance once the whole cell is mirrored along one of the world's axes.
    #[must_use]
    pub fn flipped(self, axis: Axis) -> Self {
        self.then(|step| step * (1 - 2 * axis.unit().as_ivec3()))
    }

    /// The stance once the whole cell has the square rotation that is nearest to this one.
    pub(crate) fn rotated(self, rotation: DMat3) -> Self {
        let agreement = |it: &Self| -> f64 {
            let along = |axis: IVec3| it.step(axis).as_dvec3().dot(rotation * axis.as_dvec3());
            IVec3::AXES.map(along).iter().sum()
        };
        // One rotation for all stances keeps the blocks of a piece together where two are as near.
        let nearest = Self::all().max_by(|a, b| agreement(a).total_cmp(&agreement(b)));
        self.then(|step| nearest.unwrap_or_default().step(step))
    }

    /// The side of the cell that one of the block's own sides comes to.
    pub fn carry(self, side: Side) -> Side {
        Side::towards(self.step(side.step()))
    }

    /// What becomes of a step in the block.
    pub(crate) fn step(self, step: IVec3) -> IVec3 {
        let IVec3 { x, y, z } = self.turn().step(step.as_i64vec3()).as_ivec3();
        match self.top() {
            Side::Top => IVec3::new(x, y, z),
            Side::Bottom => IVec3::new(x, -y, z),
            Side::Left => IVec3::new(-y, x, z),
            Side::Right => IVec3::new(y, -x, z),
            Side::Back => IVec3::new(x, z, -y),
            Side::Front => IVec3::new(x, -z, y),
        }
    }

    pub(crate) fn number(self) -> u8 {
        self.0
    }

    fn then(self, change: impl Fn(IVec3) -> IVec3) -> Self {
        let wanted = IVec3::AXES.map(|axis| change(self.step(axis)));
        let is_it = |other: &Self| IVec3::AXES.map(|axis| other.step(axis)) == wanted;
        Self::all().find(is_it).expect("the stances are all the symmetries of a cube")
    }
}
