//! Giving a model's colours and finishes a few materials.
//!
//! Noise in materials would keep subtrees from being shared, so a model of many colours is reduced
//! by splitting them into boxes (Heckbert, "Color Image Quantization for Frame Buffer Display",
//! 1982), and is never dithered.

use std::collections::HashMap;
use std::mem::discriminant;

use budwood_octree::MaterialId;
use budwood_world::Edit;
use glam::{DVec3, IVec3, Vec3};

use crate::error::{Problem, Result};
use crate::mesh::{Appearance, Finish, Model, Rgb};

/// Up to this many colours are kept exactly. It is as many as a `.vox` file holds.
const MOST_EXACT: usize = 255;
/// More than that are reduced to this many.
const REDUCED: usize = 128;
/// With more finishes than this, those that are alike become one.
const MAX_FINISHES: usize = 32;
/// About this many points of the surface are asked for their look, beside one on each triangle.
const SURVEY: f64 = 262_144.0;

/// A look, and the area that has it.
type Patch = (Appearance, f64);

pub(super) struct Paint {
    /// In order, so that glass comes last.
    looks: Vec<Appearance>,
    materials: Vec<MaterialId>,
    /// How much of each triangle is cut out, up to the last of which any is.
    pub(super) cut_shares: Vec<f32>,
}

impl Paint {
    /// Chooses a model's looks, and adds their materials.
    pub(super) fn new(model: &Model, edit: &mut Edit) -> Result<Self> {
        let (mut patches, cut_shares) = survey(model);
        let mut looks = match patches.len() {
            0 => {
                return Err(Problem::Invalid("the mesh is empty: all of it is transparent".into()));
            }
            1..=MOST_EXACT => patches.iter().map(|&(look, _)| look).collect(),
            _ => reduce(&mut patches),
        };
        looks.sort_by_key(|look: &Appearance| look.finish);
        let add = |look: &Appearance| edit.add_material(look.material());
        let materials = looks.iter().map(add).collect::<budwood_world::Result<_>>()?;
        Ok(Self { looks, materials, cut_shares })
    }

    /// Whether there is only one material, and no hole.
    pub(super) fn is_plain(&self) -> bool {
        self.looks.len() == 1 && self.cut_shares.is_empty()
    }

    #[inline]
    pub(super) fn material(&self, number: u8) -> MaterialId {
        self.materials[usize::from(number)]
    }

    pub(super) fn is_glass(&self, number: u8) -> bool {
        self.looks[usize::from(number)].finish.is_glass()
    }

    pub(super) fn number_at_middle(&self, model: &Model, triangle: u32) -> Option<u8> {
        model.appearance(triangle, scattered(0)).map(|look| self.nearest(look))
    }

    /// The number of the nearest colour among those with the most similar finish.
    pub(super) fn nearest(&self, wanted: Appearance) -> u8 {
        let start = self.looks.partition_point(|look| look.finish < wanted.finish);
        let end = self.looks.partition_point(|look| look.finish <= wanted.finish);
        let distance =
            |nth: &usize| vector(self.looks[*nth].color).distance_squared(vector(wanted.color));
        let best = (start..end).min_by_key(distance).or_else(|| {
            let coarse = wanted.finish.coarse();
            let unlike = |it: Finish| (discriminant(&it) != discriminant(&coarse), it != coarse);
            (0..self.looks.len()).min_by_key(|nth| (unlike(self.looks[*nth].finish), distance(nth)))
        });
        best.unwrap_or_default() as u8
    }
}

/// The looks on a model's surface, in order, and how much of each triangle is cut out.
fn survey(model: &Model) -> (Vec<Patch>, Vec<f32>) {
    let triangles = 0..model.triangles.len() as u32;
    let density = SURVEY / triangles.clone().map(|triangle| model.area(triangle)).sum::<f64>();
    let mut areas = HashMap::new();
    let mut cut_shares = Vec::new();
    for triangle in triangles {
        let area = model.area(triangle).max(f64::EPSILON);
        let points =
            if model.is_even(triangle) { 1 } else { (area * density).min(SURVEY) as u32 + 1 };
        for nth in 0..points {
            match model.appearance(triangle, scattered(nth)) {
                Some(look) => *areas.entry(look).or_default() += area / f64::from(points),
                None => {
                    cut_shares.resize(triangle as usize + 1, 0.0);
                    cut_shares[triangle as usize] += 1.0 / points as f32;
                }
            }
        }
    }
    let mut patches = Vec::from_iter(areas);
    patches.sort_unstable_by_key(|&(look, _)| look);
    (patches, cut_shares)
}

/// The weights of the `nth` of a series of points that covers a triangle evenly, from its middle.
fn scattered(nth: u32) -> Vec3 {
    // The inverse of the plastic number and its square: the golden ratio's equal in the plane.
    let [u, v] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2]
        .map(|step: f64| (1.0 / 3.0 + step * f64::from(nth)).fract() as f32);
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    Vec3::new(1.0 - u - v, u, v)
}

/// A box of colours that have one finish.
struct Group<'a> {
    patches: &'a mut [Patch],
    mean: DVec3,
    /// The squared error, by area, of each channel.
    error: DVec3,
}

impl<'a> Group<'a> {
    fn new(patches: &'a mut [Patch]) -> Self {
        let sum = |term: &dyn Fn(DVec3) -> DVec3| -> DVec3 {
            patches.iter().map(|&(look, area)| term(vector(look.color).into()) * area).sum()
        };
        let mean = sum(&|color| color) / sum(&|_| DVec3::ONE);
        Self { error: sum(&|color| (color - mean) * (color - mean)), mean, patches }
    }

    /// Cuts across the channel with most error, at its mean.
    fn split(self) -> [Self; 2] {
        let channel = self.error.max_position();
        self.patches.sort_by_key(|(look, _)| look.color[channel]);
        let cut = self
            .patches
            .partition_point(|(look, _)| f64::from(look.color[channel]) < self.mean[channel]);
        let (low, high) = self.patches.split_at_mut(cut.clamp(1, self.patches.len() - 1));
        [Self::new(low), Self::new(high)]
    }
}

/// Splits the box with most error until there are enough, and gives the boxes' means.
fn reduce(patches: &mut [Patch]) -> Vec<Appearance> {
    let is_same_finish = |a: &Patch, b: &Patch| a.0.finish == b.0.finish;
    if patches.chunk_by(is_same_finish).count() > MAX_FINISHES {
        patches.iter_mut().for_each(|(look, _)| look.finish = look.finish.coarse());
        patches.sort_by_key(|&(look, _)| look);
    }
    let mut groups = Vec::from_iter(patches.chunk_by_mut(is_same_finish).map(Group::new));
    while groups.len() < REDUCED {
        let rank = |group: &Group| (group.patches.len() > 1, group.error.element_sum().to_bits());
        let worst = (0..groups.len()).max_by_key(|&nth| rank(&groups[nth])).unwrap_or_default();
        let halves = groups.swap_remove(worst).split();
        groups.extend(halves);
    }
    let look = |group: &Group| Appearance {
        color: (group.mean + 0.5).as_u8vec3().into(),
        ..group.patches[0].0
    };
    groups.iter().map(look).collect()
}

fn vector(color: Rgb) -> IVec3 {
    color.map(i32::from).into()
}
