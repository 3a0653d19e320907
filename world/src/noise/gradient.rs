//! Gradient noise at one point.

use glam::{I64Vec2, I64Vec3, IVec2, IVec3, IVec4, Vec2, Vec3, Vec4};

use crate::noise::random::{hash, mix};

/// A number from 0 up to 1, made of byte `byte` of a hash.
#[inline]
fn unit(hash: u64, byte: u32) -> f32 {
    f32::from((hash >> (8 * byte)) as u8) / 256.0
}

/// 0 below `low`, 1 above `high`, and a smooth ramp between.
#[inline]
pub fn smoothstep(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Where two-dimensional noise is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NoisePoint {
    /// The x and z of a column of voxels.
    pub column: I64Vec2,
    /// A small displacement from that, in voxels, as for domain warping.
    pub offset: Vec2,
}

impl From<I64Vec2> for NoisePoint {
    fn from(column: I64Vec2) -> Self {
        Self { column, offset: Vec2::ZERO }
    }
}

/// One field of gradient noise, in octaves of any power of two.
///
/// An octave is named by its *scale*, from 0 to 30: its lattice has cells of `2^scale` voxels.
#[derive(Clone, Copy, Debug)]
pub struct Noise(u64);

impl Noise {
    /// The field with this number, of those that a seed has. They are independent of each other.
    pub fn new(seed: u64, field: i64) -> Self {
        Self(hash(seed, field, 0))
    }

    /// The octave whose cells are `2^scale` voxels wide: its value, within ±1, and its slope per cell.
    #[inline(always)]
    pub fn with_gradient(self, place: NoisePoint, scale: u32) -> (f32, Vec2) {
        let (seed, cell, at) = self.locate(place, scale);
        let rows = [mix(seed ^ cell.y.cast_unsigned()), mix(seed ^ (cell.y + 1).cast_unsigned())];
        let corner = |x: i64, y: usize| {
            let bits = mix(rows[y].wrapping_add_signed(cell.x + x));
            let gradient = Vec2::new(unit(bits, 0), unit(bits, 1)) * 2.0 - 1.0;
            (gradient.dot(at - Vec2::new(x as f32, y as f32)), gradient)
        };
        let [(a, slope_a), (b, slope_b), (c, slope_c), (d, slope_d)] =
            [corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)];
        let weight = at * at * at * (at * (at * 6.0 - 15.0) + 10.0);
        let weight_slope = 30.0 * at * at * (at * (at - 2.0) + 1.0);
        let twist = a - b - c + d;
        let value = a + weight.x * (b - a) + weight.y * (c - a) + weight.x * weight.y * twist;
        let slope = slope_a
            + weight.x * (slope_b - slope_a)
            + weight.y * (slope_c - slope_a)
            + weight.x * weight.y * (slope_a - slope_b - slope_c + slope_d)
            + weight_slope * Vec2::new(b - a + weight.y * twist, c - a + weight.x * twist);
        (value, slope)
    }

    /// Waves, within ±1, that make `across` periods in each cell: their value, and its slope per cell.
    /// Each corner of the lattice has its own, so `across` may change from place to place.
    #[inline]
    pub fn ripples(self, place: NoisePoint, scale: u32, across: Vec2) -> (f32, Vec2) {
        let (seed, cell, at) = self.locate(place, scale);
        let weight = at * at * (3.0 - 2.0 * at);
        // A lane for each corner.
        let x = Vec4::new(0.0, 1.0, 0.0, 1.0);
        let y = Vec4::new(0.0, 0.0, 1.0, 1.0);
        let bits = |x: i64, y: i64| hash(seed, cell.x + x, cell.y + y) as u16 as i32;
        let bits = IVec4::new(bits(0, 0), bits(1, 0), bits(0, 1), bits(1, 1));
        let jitter = |bytes: IVec4| (bytes.as_vec4() / 256.0 - 0.5) * 0.7;
        let from_x = at.x - (x + jitter(bits & 255));
        let from_y = at.y - (y + jitter(bits >> 8));
        let phase = from_x * across.x + from_y * across.y + 8.0;
        // From -1 to 1 between crests. Those are sharp, and the troughs are round.
        let along = 2.0 * (phase - phase.trunc()) - 1.0;
        let share = (1.0 - x - weight.x).abs() * (1.0 - y - weight.y).abs();
        let value = share * (along * along * (2.6 - 0.6 * along * along) - 0.8);
        // The slope of a wave with round crests, since whatever follows it must not jump.
        let rise = share * 20.0 * along * (1.0 - along.abs());
        // The order of `element_sum` depends on the processor.
        let sum = |lanes: Vec4| lanes.x + lanes.y + lanes.z + lanes.w;
        (sum(value) / 1.2, across * sum(rise))
    }

    /// An octave's seed, and how far its lattice is moved, or all of them would be zero at the same points.
    #[inline(always)]
    pub(super) fn octave(self, scale: u32) -> (u64, I64Vec2) {
        let seed = mix(self.0 ^ u64::from(scale));
        (seed, I64Vec2::new((seed & 0xFFFF).cast_signed(), (seed >> 48).cast_signed()))
    }

    /// An octave's seed, the cell of its lattice that holds a place, and where in that the place is.
    #[inline(always)]
    fn locate(self, place: NoisePoint, scale: u32) -> (u64, I64Vec2, Vec2) {
        let (seed, shift) = self.octave(scale);
        let column = place.column + shift;
        let inside = ((column & ((1 << scale) - 1)).as_vec2() + place.offset)
            * ((1u32 << scale) as f32).recip();
        // Rounds down without `floor`, which is a library call on the baseline x86-64.
        let cells = inside.as_ivec2() - IVec2::from(inside.cmplt(inside.as_ivec2().as_vec2()));
        (seed, (column >> scale) + cells.as_i64vec2(), inside - cells.as_vec2())
    }

    /// The value of one octave, within ±1.
    #[inline]
    pub fn at(self, place: NoisePoint, scale: u32) -> f32 {
        self.with_gradient(place, scale).0
    }

    /// Fractional Brownian motion: a sum of `octaves` octaves from `scale` down, each half as strong as
    /// the last. It lies within ±2. There are none below scale 0.
    #[inline]
    pub fn fbm(self, place: NoisePoint, scale: u32, octaves: u32) -> f32 {
        (0..octaves.min(scale + 1))
            .map(|octave| self.at(place, scale - octave) / (1 << octave) as f32)
            .sum()
    }

    /// One octave in three dimensions, within ±1.5, whose cells are `2^scales` voxels wide.
    #[inline]
    pub fn at_3d(self, voxel: I64Vec3, scales: IVec3) -> f32 {
        let seed = mix(self.0 ^ scales.element_sum() as u64);
        let voxel = voxel + I64Vec3::from([0, 16, 32].map(|bits| (seed >> bits & 0xFFFF) as i64));
        let cell = voxel >> scales;
        let at = (voxel - (cell << scales)).as_vec3() / (IVec3::ONE << scales).as_vec3();
        let weight = at * at * (3.0 - 2.0 * at);
        let blend = |[low, high]: [f32; 2], weight: f32| low + weight * (high - low);
        let along_y = |x: i64, z: i64| {
            let column = hash(seed, cell.x + x, cell.z + z);
            let corners = [0, 1].map(|y| {
                let bits = mix(column.wrapping_add_signed(cell.y + y));
                let gradient = Vec3::new(unit(bits, 0), unit(bits, 1), unit(bits, 2)) * 2.0 - 1.0;
                gradient.dot(at - I64Vec3::new(x, y, z).as_vec3())
            });
            blend(corners, weight.y)
        };
        blend([0, 1].map(|z| blend([0, 1].map(|x| along_y(x, z)), weight.x)), weight.z)
    }
}
