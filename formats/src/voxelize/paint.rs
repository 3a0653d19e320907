//! Giving a model's colours a few materials.
//!
//! Noise in materials would keep subtrees from being shared, so a model of many colours is reduced
//! by splitting them into boxes (Heckbert, "Color Image Quantization for Frame Buffer Display",
//! 1982), and is never dithered.

use std::collections::HashMap;

use budwood_octree::MaterialId;
use budwood_world::{Color, Edit, Material};
use glam::{DVec3, IVec3, Vec3};

use crate::error::Result;
use crate::mesh::{Model, Rgb};

/// Up to this many colours are kept exactly. It is as many as a `.vox` file holds.
const MOST_EXACT: usize = 255;
/// More than that are reduced to this many.
const REDUCED: usize = 128;
/// About this many points of the surface are asked for their colour, beside one on each triangle.
const SURVEY: f64 = 262_144.0;

/// A colour, and the area that has it.
type Patch = (Rgb, f64);

pub(super) struct Paint<'a> {
    model: &'a Model,
    colors: Vec<IVec3>,
    materials: Vec<MaterialId>,
}

impl<'a> Paint<'a> {
    /// Chooses a model's colours, and adds their materials.
    pub(super) fn new(model: &'a Model, edit: &mut Edit) -> Result<Self> {
        let mut patches = survey(model);
        let colors = if patches.len() <= MOST_EXACT {
            patches.iter().map(|&(color, _)| color).collect()
        } else {
            reduce(&mut patches)
        };
        let add = |&color: &Rgb| edit.add_material(Material::new(Color::from_srgb(color)));
        let materials = colors.iter().map(add).collect::<budwood_world::Result<_>>()?;
        Ok(Self { model, colors: colors.into_iter().map(vector).collect(), materials })
    }

    /// Whether there is only one colour.
    pub(super) fn is_plain(&self) -> bool {
        self.colors.len() == 1
    }

    /// The material of a colour's number, or of the first if there is no such colour.
    #[inline]
    pub(super) fn material(&self, number: u8) -> MaterialId {
        *self.materials.get(usize::from(number)).unwrap_or(&self.materials[0])
    }

    pub(super) fn number_at_middle(&self, triangle: u32) -> u8 {
        self.nearest(self.model.color(triangle, Vec3::splat(1.0 / 3.0)))
    }

    /// A function that gives the material of a triangle, near a point.
    pub(super) fn brush(&self) -> impl FnMut(u32, DVec3) -> MaterialId {
        let mut latest = None;
        move |triangle, point| {
            let color = self.model.flat_color(triangle).unwrap_or_else(|| {
                self.model.color(triangle, weights(self.model.corners(triangle), point))
            });
            let known = latest.filter(|&(known, _)| known == color);
            latest.insert(known.unwrap_or_else(|| (color, self.material(self.nearest(color))))).1
        }
    }

    fn nearest(&self, color: Rgb) -> u8 {
        let distances = self.colors.iter().map(|known| known.distance_squared(vector(color)));
        distances.zip(0..=u8::MAX).min().map_or(0, |(_, number)| number)
    }
}

/// The colours on a model's surface, in order.
fn survey(model: &Model) -> Vec<Patch> {
    let triangles = 0..model.triangles.len() as u32;
    let density = SURVEY / triangles.clone().map(|triangle| model.area(triangle)).sum::<f64>();
    let mut areas = HashMap::new();
    for triangle in triangles {
        let area = model.area(triangle).max(f64::EPSILON);
        let points = match model.flat_color(triangle) {
            Some(_) => 1,
            None => (area * density).min(SURVEY) as u32 + 1,
        };
        for nth in 0..points {
            *areas.entry(model.color(triangle, scattered(nth))).or_default() +=
                area / f64::from(points);
        }
    }
    let mut patches = Vec::from_iter(areas);
    patches.sort_unstable_by_key(|&(color, _)| color);
    patches
}

/// The weights of the `nth` of a series of points that covers a triangle evenly, from its middle.
fn scattered(nth: u32) -> Vec3 {
    // The inverse of the plastic number and its square: the golden ratio's equal in the plane.
    let [u, v] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2]
        .map(|step: f64| (1.0 / 3.0 + step * f64::from(nth)).fract() as f32);
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    Vec3::new(1.0 - u - v, u, v)
}

/// A box of colours.
struct Group<'a> {
    patches: &'a mut [Patch],
    mean: DVec3,
    /// The squared error, by area, of each channel.
    error: DVec3,
}

impl<'a> Group<'a> {
    fn new(patches: &'a mut [Patch]) -> Self {
        let sum = |term: &dyn Fn(DVec3) -> DVec3| -> DVec3 {
            patches.iter().map(|&(color, area)| term(vector(color).into()) * area).sum()
        };
        let mean = sum(&|color| color) / sum(&|_| DVec3::ONE);
        Self { error: sum(&|color| (color - mean) * (color - mean)), mean, patches }
    }

    /// Cuts across the channel with most error, at its mean.
    fn split(self) -> [Self; 2] {
        let channel = self.error.max_position();
        self.patches.sort_by_key(|(color, _)| color[channel]);
        let cut = self
            .patches
            .partition_point(|(color, _)| f64::from(color[channel]) < self.mean[channel]);
        let (low, high) = self.patches.split_at_mut(cut.clamp(1, self.patches.len() - 1));
        [Self::new(low), Self::new(high)]
    }
}

/// Splits the box with most error until there are enough, and gives the boxes' means.
fn reduce(patches: &mut [Patch]) -> Vec<Rgb> {
    let mut groups = vec![Group::new(patches)];
    while groups.len() < REDUCED {
        let rank = |group: &Group| (group.patches.len() > 1, group.error.element_sum().to_bits());
        let worst = (0..groups.len()).max_by_key(|&nth| rank(&groups[nth])).unwrap_or_default();
        let halves = groups.swap_remove(worst).split();
        groups.extend(halves);
    }
    groups.iter().map(|group| (group.mean + 0.5).as_u8vec3().into()).collect()
}

/// The weights on a triangle's corners of a point in it that is near `point`.
fn weights([a, b, c]: [DVec3; 3], point: DVec3) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let facing = |from: DVec3, to: DVec3| (from - point).cross(to - point).dot(normal).max(0.0);
    let areas = DVec3::new(facing(b, c), facing(c, a), facing(a, b)) + f64::MIN_POSITIVE;
    (areas / areas.element_sum()).as_vec3()
}

fn vector(color: Rgb) -> IVec3 {
    color.map(i32::from).into()
}
