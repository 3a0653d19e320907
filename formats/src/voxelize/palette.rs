//! Colour quantisation: giving a model's colours and finishes a few materials.
//!
//! Noise in materials would keep subtrees from being shared, so a model of many colours is reduced
//! by median cut, and is never dithered.

use std::collections::HashMap;
use std::mem::discriminant;

use budwood_octree::MaterialId;
use budwood_world::Edit;
use glam::{IVec3, Vec3};

use crate::error::{Problem, Result};
use crate::median_cut::{self, Weighted};
use crate::mesh::{Appearance, Finish, Rgb, SourceModel};

/// Up to this many colours are kept exactly. It is as many as a `.vox` file holds.
const MAX_EXACT_COLORS: usize = 255;
/// The number of colours to which a model with more than `MAX_EXACT_COLORS` is reduced.
const QUANTIZED_COLORS: usize = 128;
/// With more finishes than this, those that are alike become one.
const MAX_FINISHES: usize = 32;
/// About this many points of the surface are sampled, besides one on each triangle.
const SAMPLE_COUNT: f64 = 262_144.0;

/// An appearance, and the area that has it, in square voxels.
type WeightedColor = (Appearance, f64);

impl Weighted for WeightedColor {
    fn color(&self) -> Rgb {
        self.0.color
    }

    fn weight(&self) -> f64 {
        self.1
    }
}

pub(super) struct QuantizedPalette {
    /// The entries, sorted by finish, so that glass comes last. An index here is an entry's
    /// *number*.
    appearances: Vec<Appearance>,
    /// The world's material for each entry.
    materials: Vec<MaterialId>,
    /// How much of each triangle is cut out, up to the last of which any is.
    pub(super) cut_shares: Vec<f32>,
}

impl QuantizedPalette {
    /// Chooses a model's colours, and adds their materials.
    pub(super) fn new(model: &SourceModel, edit: &mut Edit) -> Result<Self> {
        let (colors, cut_shares) = sample_surface(model);
        Self::of_colors(colors, cut_shares, edit)
    }

    /// `colors` must be sorted.
    fn of_colors(
        mut colors: Vec<WeightedColor>,
        cut_shares: Vec<f32>,
        edit: &mut Edit,
    ) -> Result<Self> {
        let mut appearances = match colors.len() {
            0 => {
                return Err(Problem::Invalid("the mesh is empty: all of it is transparent".into()));
            }
            1..=MAX_EXACT_COLORS => colors.iter().map(|&(appearance, _)| appearance).collect(),
            _ => quantize(&mut colors),
        };
        appearances.sort_by_key(|appearance: &Appearance| appearance.finish);
        let add = |appearance: &Appearance| edit.add_material(appearance.material());
        let materials = appearances.iter().map(add).collect::<budwood_world::Result<_>>()?;
        Ok(Self { appearances, materials, cut_shares })
    }

    /// Whether there is only one material, and no hole.
    pub(super) fn is_plain(&self) -> bool {
        self.appearances.len() == 1 && self.cut_shares.is_empty()
    }

    #[inline]
    pub(super) fn material(&self, number: u8) -> MaterialId {
        self.materials[usize::from(number)]
    }

    pub(super) fn is_glass(&self, number: u8) -> bool {
        self.appearances[usize::from(number)].finish.is_glass()
    }

    /// The entry at the `nth` of a sequence of points that spread evenly over a triangle, unless there
    /// is a hole.
    pub(super) fn sample(&self, model: &SourceModel, triangle: u32, nth: u32) -> Option<u8> {
        model.appearance(triangle, r2_sample(nth)).map(|appearance| self.nearest(appearance))
    }

    /// The number of the nearest colour among those with the most similar finish.
    pub(super) fn nearest(&self, wanted: Appearance) -> u8 {
        let start =
            self.appearances.partition_point(|appearance| appearance.finish < wanted.finish);
        let end = self.appearances.partition_point(|appearance| appearance.finish <= wanted.finish);
        let distance = |nth: &usize| {
            vector(self.appearances[*nth].color).distance_squared(vector(wanted.color))
        };
        let best = (start..end).min_by_key(distance).or_else(|| {
            let coarse = wanted.finish.coarse();
            let unlike = |it: Finish| (discriminant(&it) != discriminant(&coarse), it != coarse);
            (0..self.appearances.len())
                .min_by_key(|nth| (unlike(self.appearances[*nth].finish), distance(nth)))
        });
        best.unwrap_or_default() as u8
    }
}

/// Adds a few plain materials that stand for some colours, and gives the nearest for each of those.
pub(crate) fn materials_for(
    colors: impl Iterator<Item = Rgb>,
    edit: &mut Edit,
) -> Result<HashMap<Rgb, MaterialId>> {
    let plain = |color| Appearance { finish: Finish::Matt, color };
    let mut counts = HashMap::new();
    colors.for_each(|color| *counts.entry(color).or_insert(0.0) += 1.0);
    if counts.is_empty() {
        return Ok(HashMap::new());
    }
    let mut weighted = Vec::from_iter(counts.iter().map(|(&color, &count)| (plain(color), count)));
    weighted.sort_unstable_by_key(|&(appearance, _)| appearance);
    let palette = QuantizedPalette::of_colors(weighted, Vec::new(), edit)?;
    Ok(counts
        .into_keys()
        .map(|color| (color, palette.material(palette.nearest(plain(color)))))
        .collect())
}

/// The appearances on a model's surface, sorted, and how much of each triangle is cut out.
fn sample_surface(model: &SourceModel) -> (Vec<WeightedColor>, Vec<f32>) {
    let triangles = 0..model.triangles.len() as u32;
    let density =
        SAMPLE_COUNT / triangles.clone().map(|triangle| model.area(triangle)).sum::<f64>();
    let mut areas = HashMap::new();
    let mut cut_shares = Vec::new();
    for triangle in triangles {
        let area = model.area(triangle).max(f64::EPSILON);
        let points = if model.is_uniform(triangle) {
            1
        } else {
            (area * density).min(SAMPLE_COUNT) as u32 + 1
        };
        for nth in 0..points {
            match model.appearance(triangle, r2_sample(nth)) {
                Some(appearance) => {
                    *areas.entry(appearance).or_default() += area / f64::from(points)
                }
                None => {
                    cut_shares.resize(triangle as usize + 1, 0.0);
                    cut_shares[triangle as usize] += 1.0 / points as f32;
                }
            }
        }
    }
    let mut colors = Vec::from_iter(areas);
    colors.sort_unstable_by_key(|&(appearance, _)| appearance);
    (colors, cut_shares)
}

/// The barycentric coordinates of the `nth` point of the R2 low-discrepancy sequence, folded into a
/// triangle. Point 0 is the centroid.
fn r2_sample(nth: u32) -> Vec3 {
    // The inverse of the plastic number and its square: the golden ratio's equal in the plane.
    let [u, v] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2]
        .map(|step: f64| (1.0 / 3.0 + step * f64::from(nth)).fract() as f32);
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    Vec3::new(1.0 - u - v, u, v)
}

/// Gives the means of boxes that each have one finish.
fn quantize(colors: &mut [WeightedColor]) -> Vec<Appearance> {
    let is_same_finish = |a: &WeightedColor, b: &WeightedColor| a.0.finish == b.0.finish;
    if colors.chunk_by(is_same_finish).count() > MAX_FINISHES {
        colors
            .iter_mut()
            .for_each(|(appearance, _)| appearance.finish = appearance.finish.coarse());
        colors.sort_by_key(|&(appearance, _)| appearance);
    }
    let boxes = median_cut::split(colors.chunk_by_mut(is_same_finish), QUANTIZED_COLORS);
    boxes.iter().map(|it| Appearance { color: it.color(), ..it.members[0].0 }).collect()
}

fn vector(color: Rgb) -> IVec3 {
    color.map(i32::from).into()
}
