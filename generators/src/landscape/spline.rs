//! Quadratic B-splines, which turn sparse samples into a field whose slope has no jumps.

/// What can be interpolated.
pub(crate) trait Interpolate {
    fn blend(values: [&Self; 3], weights: [f32; 3]) -> Self;
}

impl Interpolate for f32 {
    #[inline]
    fn blend([a, b, c]: [&Self; 3], weights: [f32; 3]) -> Self {
        a * weights[0] + b * weights[1] + c * weights[2]
    }
}

impl<const N: usize> Interpolate for [f32; N] {
    #[inline]
    fn blend([a, b, c]: [&Self; 3], weights: [f32; 3]) -> Self {
        let mut blended = [0.0; N];
        for index in 0..N {
            blended[index] = f32::blend([&a[index], &b[index], &c[index]], weights);
        }
        blended
    }
}

/// The shares of three samples that are `stride` steps apart in the value at step `index`, counted
/// from half a stride before the middle one.
#[inline]
pub(crate) const fn weights(index: usize, stride: usize) -> [f32; 3] {
    let at = (index as f32 + 0.5) / stride as f32;
    let before = 0.5 * (1.0 - at) * (1.0 - at);
    let after = 0.5 * at * at;
    [before, 1.0 - before - after, after]
}

/// The value at step `index` along a row of samples.
#[inline]
fn along<'a, const STRIDE: usize, T: Interpolate + 'a>(
    index: usize,
    sample: impl Fn(usize) -> &'a T,
) -> T {
    let first = index / STRIDE;
    T::blend([sample(first), sample(first + 1), sample(first + 2)], weights(index % STRIDE, STRIDE))
}

/// A square of values, in `[x][z]` order.
pub(crate) struct Grid2<T> {
    side: usize,
    values: Vec<T>,
}

impl<T> Grid2<T> {
    pub(crate) fn new(side: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(side * side);
        for x in 0..side {
            values.extend((0..side).map(|z| value(x, z)));
        }
        Self { side, values }
    }

    #[inline]
    pub(crate) fn at(&self, x: usize, z: usize) -> &T {
        &self.values[x * self.side + z]
    }

    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }

    /// The spline through these samples, `side` steps wide from half a stride after the first.
    pub(crate) fn refined<const STRIDE: usize, U>(
        &self,
        side: usize,
        mut finish: impl FnMut(usize, usize, T) -> U,
    ) -> Grid2<U>
    where
        T: Interpolate,
    {
        let mut row = Vec::with_capacity(self.side);
        Grid2::new(side, |x, z| {
            if z == 0 {
                row.clear();
                row.extend((0..self.side).map(|z| along::<STRIDE, T>(x, |x| self.at(x, z))));
            }
            finish(x, z, along::<STRIDE, T>(z, |z| &row[z]))
        })
    }
}
