//! Reducing many colours to a few by splitting them into boxes (Heckbert, "Color Image Quantization
//! for Frame Buffer Display", 1982).

use glam::DVec3;

/// Something of an sRGB colour, and how much it counts.
pub(crate) trait Weighted {
    fn color(&self) -> [u8; 3];
    fn weight(&self) -> f64;
}

/// Some members, whose colours one will stand for.
pub(crate) struct ColorBox<'a, T> {
    pub(crate) members: &'a mut [T],
    mean: DVec3,
    /// The weighted squared error of each channel.
    error: DVec3,
}

impl<'a, T: Weighted> ColorBox<'a, T> {
    /// The mean colour of its members.
    pub(crate) fn color(&self) -> [u8; 3] {
        (self.mean + 0.5).as_u8vec3().into()
    }

    fn new(members: &'a mut [T]) -> Self {
        let sum = |term: &dyn Fn(DVec3) -> DVec3| -> DVec3 {
            members.iter().map(|it| term(it.color().map(f64::from).into()) * it.weight()).sum()
        };
        let mean = sum(&|color| color) / sum(&|_| DVec3::ONE);
        Self { error: sum(&|color| (color - mean) * (color - mean)), mean, members }
    }

    /// Cuts across the channel with most error, at its mean.
    fn split(self) -> [Self; 2] {
        let channel = self.error.max_position();
        self.members.sort_by_key(|it| it.color()[channel]);
        let cut =
            self.members.partition_point(|it| f64::from(it.color()[channel]) < self.mean[channel]);
        let (low, high) = self.members.split_at_mut(cut.clamp(1, self.members.len() - 1));
        [Self::new(low), Self::new(high)]
    }
}

/// Splits the box with most error until there are `count`. No box has members of two `groups`, which
/// must have at least `count` members in all, each of a weight above zero.
pub(crate) fn split<'a, T: Weighted>(
    groups: impl Iterator<Item = &'a mut [T]>,
    count: usize,
) -> Vec<ColorBox<'a, T>> {
    let mut boxes = Vec::from_iter(groups.map(ColorBox::new));
    while boxes.len() < count {
        let rank = |it: &ColorBox<T>| (it.members.len() > 1, it.error.element_sum().to_bits());
        let worst = (0..boxes.len()).max_by_key(|&nth| rank(&boxes[nth])).unwrap_or_default();
        let halves = boxes.swap_remove(worst).split();
        boxes.extend(halves);
    }
    boxes
}
