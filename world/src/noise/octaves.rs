//! Up to eight octaves of noise at one point, one in each SIMD lane.
//!
//! Each lane does the very operations of [`Noise::with_gradient`], in their order, so the bits are the same
//! with every instruction set.

use fearless_simd::{Level, dispatch, f32x8, i32x8, i64x8, prelude::*, u64x8};
use glam::Vec2;

use super::gradient::{Noise, NoisePoint};
use crate::noise::random::MULTIPLIERS;

const LANES: usize = 8;

/// Up to eight octaves, of one field or of several, which are sampled together with SIMD.
/// Their values are those that [`Noise`] gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Octaves {
    seeds: [u64; LANES],
    shifts: [[i64; LANES]; 2],
    scales: [i64; LANES],
    /// One over the width of a cell.
    densities: [f32; LANES],
}

/// The octaves at one point, by lane.
#[derive(Clone, Copy, Debug)]
pub struct OctaveValues {
    values: [f32; LANES],
    slopes: [[f32; LANES]; 2],
}

impl Octaves {
    /// For each `(noise, scale, count)`, `count` lanes from the octave of `scale` down.
    ///
    /// # Panics
    ///
    /// If that makes over eight lanes, or any would have a scale outside 0 to 30.
    pub fn new(fields: &[(Noise, u32, u32)]) -> Self {
        let lanes = fields.iter().flat_map(|&(noise, scale, count)| {
            (0..count).map(move |it| (noise, scale.wrapping_sub(it)))
        });
        let mut octaves = Self::default();
        for (lane, (noise, scale)) in lanes.enumerate() {
            assert!(lane < LANES && scale <= 30, "lane {lane} cannot have the scale {scale}");
            let (seed, shift) = noise.octave(scale);
            octaves.seeds[lane] = seed;
            octaves.scales[lane] = scale.into();
            octaves.shifts[0][lane] = shift.x;
            octaves.shifts[1][lane] = shift.y;
            octaves.densities[lane] = ((1u32 << scale) as f32).recip();
        }
        octaves
    }

    /// Samples every lane.
    pub fn at(&self, place: NoisePoint) -> OctaveValues {
        dispatch!(Level::new(), simd => self.with(simd, place))
    }

    #[inline(always)]
    fn with<S: Simd>(&self, simd: S, place: NoisePoint) -> OctaveValues {
        let (column, x) = self.locate(simd, place, 0);
        let (row, y) = self.locate(simd, place, 1);
        let seeds = u64x8::load_array_ref(simd, &self.seeds);
        let near = mix(seeds ^ row) + column;
        let far = mix(seeds ^ (row + 1)) + column;
        let a = corner(simd, near, x, y);
        let b = corner(simd, near + 1, x - 1.0, y);
        let c = corner(simd, far, x, y - 1.0);
        let d = corner(simd, far + 1, x - 1.0, y - 1.0);
        let [along_x, slope_x] = weight(x);
        let [along_y, slope_y] = weight(y);
        let mut blends = a;
        for (term, blend) in blends.iter_mut().enumerate() {
            let a = a[term];
            let b = b[term];
            let c = c[term];
            let d = d[term];
            *blend =
                a + along_x * (b - a) + along_y * (c - a) + along_x * along_y * (a - b - c + d);
        }
        let [a, b, c, d] = [a[0], b[0], c[0], d[0]];
        let [value, rise_x, rise_y] = blends;
        let twist = a - b - c + d;
        let slopes = [
            rise_x + slope_x * (b - a + along_y * twist),
            rise_y + slope_y * (c - a + along_x * twist),
        ];
        OctaveValues {
            values: value.to_array(),
            slopes: [slopes[0].to_array(), slopes[1].to_array()],
        }
    }

    /// On one axis: the cell of each lattice that holds a place, and where in that the place is.
    #[inline(always)]
    fn locate<S: Simd>(&self, simd: S, place: NoisePoint, axis: usize) -> (u64x8<S>, f32x8<S>) {
        let scales = i64x8::load_array_ref(simd, &self.scales);
        let column = i64x8::load_array_ref(simd, &self.shifts[axis]) + place.column[axis];
        let cell = column >> scales;
        let inside: f32x8<S> = low_halves(simd, (column - (cell << scales)).bitcast()).to_float();
        let inside = (inside + place.offset[axis]) * f32x8::load_array_ref(simd, &self.densities);
        let cells: i32x8<S> = inside.floor().to_int();
        let (low, high) = simd.widen_i32x8(cells);
        ((cell + low.combine(high)).bitcast(), inside - cells.to_float::<f32x8<S>>())
    }
}

impl OctaveValues {
    /// What [`Noise::at`] gives for one lane, from 0 to 7.
    #[inline]
    pub fn at(&self, lane: usize) -> f32 {
        self.values[lane]
    }

    /// What [`Noise::with_gradient`] gives for one lane.
    #[inline]
    pub fn with_gradient(&self, lane: usize) -> (f32, Vec2) {
        (self.values[lane], Vec2::new(self.slopes[0][lane], self.slopes[1][lane]))
    }

    /// What [`Noise::fbm`] gives for `count` lanes from `first`.
    #[inline]
    pub fn fbm(&self, first: usize, count: usize) -> f32 {
        (0..count).map(|octave| self.values[first + octave] / (1 << octave) as f32).sum()
    }
}

/// A corner's plane at `(x, y)` from it, and its gradient.
#[inline(always)]
fn corner<S: Simd>(simd: S, key: u64x8<S>, x: f32x8<S>, y: f32x8<S>) -> [f32x8<S>; 3] {
    let bits = low_halves(simd, mix(key));
    let along_x = (bits & 255).to_float::<f32x8<S>>() * (1.0 / 128.0) - 1.0;
    let along_y = (bits >> 8 & 255).to_float::<f32x8<S>>() * (1.0 / 128.0) - 1.0;
    [along_x * x + along_y * y, along_x, along_y]
}

/// The share of the farther corners, and its slope.
#[inline(always)]
fn weight<S: Simd>(at: f32x8<S>) -> [f32x8<S>; 2] {
    [at * at * at * (at * (at * 6.0 - 15.0) + 10.0), at * 30.0 * at * (at * (at - 2.0) + 1.0)]
}

#[inline(always)]
fn mix<S: Simd>(mut bits: u64x8<S>) -> u64x8<S> {
    bits = (bits ^ bits >> 30) * MULTIPLIERS[0];
    bits = (bits ^ bits >> 27) * MULTIPLIERS[1];
    bits ^ bits >> 31
}

#[inline(always)]
fn low_halves<S: Simd>(simd: S, bits: u64x8<S>) -> i32x8<S> {
    let (low, high) = bits.split();
    simd.narrow_u64x4(low, high).bitcast()
}

#[cfg(test)]
mod tests {
    use glam::I64Vec2;

    use super::*;
    use crate::Random;

    #[test]
    fn every_instruction_set_gives_the_bits_of_plain_noise() {
        let best = Level::new();
        let noise = Noise::new(7, 3);
        let mut random = Random::new(1);
        let mut levels = vec![best, Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            best.as_avx2().map(Simd::level).into_iter().chain(best.as_sse4_2().map(Simd::level)),
        );
        let octaves = Octaves::new(&[(noise, 13, 3), (noise, 7, 5)]);
        for number in 0..20_000 {
            let column =
                I64Vec2::new(random.bits() as i64, random.bits() as i64) >> (4 + number % 60);
            let mut offset = || random.within(-200.0..200.0) as f32 * (number % 2) as f32;
            let place = NoisePoint { column, offset: Vec2::new(offset(), offset()) };
            let bits = |(value, slope): (f32, Vec2)| [value, slope.x, slope.y].map(f32::to_bits);
            for &level in &levels {
                let values = dispatch!(level, simd => octaves.with(simd, place));
                for (lane, scale) in [13, 12, 11, 7, 6, 5, 4, 3].into_iter().enumerate() {
                    assert_eq!(
                        bits(values.with_gradient(lane)),
                        bits(noise.with_gradient(place, scale)),
                        "{level:?}"
                    );
                }
            }
        }
    }
}
