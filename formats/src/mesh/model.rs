//! A mesh as its file gives it: a triangle soup, with colours and texture coordinates.

use std::sync::LazyLock;

use budwood_mesh::Mesh;
use budwood_world::Color;
use earcut::Earcut;
use glam::{DVec3, Vec2, Vec3, Vec4};

use super::shading::{AlphaMode, Appearance, BASE_MAP, Finish, MAP_COUNT, Rgb, Shading};
use crate::error::{Problem, Result, check_limit};

/// The most triangles in a model.
pub(super) const MAX_TRIANGLES: u64 = 1 << 26;
/// The most vertices in a model: enough for triangles that share none.
pub(super) const MAX_VERTICES: u64 = 3 * MAX_TRIANGLES;
/// The most corners of one face. Cutting a face that is not convex costs up to their square.
const MAX_CORNERS: u64 = 1 << 16;

pub(super) const WHITE: Rgb = [u8::MAX; 3];
/// The colour of a triangle that has none, which is that of stone.
const GREY: Rgb = [0x7f; 3];

/// The linear value of each sRGB byte.
static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Color::from_srgb([byte as u8; 3]).linear().x));

/// A triangle's vertex attributes, which are interpolated and then shaded.
#[derive(Clone, Copy, PartialEq)]
struct TriangleAttributes {
    colors: [Rgb; 3],
    /// Each corner's opacity, from 0 to `u16::MAX`.
    alphas: [u16; 3],
    /// Each corner's texture coordinates in the base colour map.
    uvs: [Vec2; 3],
    /// An index into the model's shadings.
    shading: Option<u32>,
}

const UNCOLORED: TriangleAttributes = TriangleAttributes {
    colors: [GREY; 3],
    alphas: [u16::MAX; 3],
    uvs: [Vec2::ZERO; 3],
    shading: None,
};

/// What the triangles of one material have in common, in any format.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SourceMaterial {
    shading: Option<u32>,
    /// The colour of all three corners, unless they differ.
    color: Option<Rgb>,
}

/// A corner of a face.
#[derive(Clone, Copy)]
pub(super) struct FaceCorner {
    /// An index into the model's positions.
    pub(super) vertex: u32,
    pub(super) color: Option<Rgb>,
    pub(super) alpha: f32,
    /// Texture coordinates in each of the face's maps, from its top left corner.
    pub(super) uvs: [Vec2; MAP_COUNT],
}

impl FaceCorner {
    /// An opaque corner, with one place for every texture.
    pub(super) fn new(vertex: u32, color: Option<Rgb>, uv: Vec2) -> Self {
        Self { vertex, color, alpha: 1.0, uvs: [uv; MAP_COUNT] }
    }
}

/// Triangles in no particular order, which need not be closed or wound alike.
#[derive(Default)]
pub(crate) struct SourceModel {
    pub(crate) positions: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// One for each triangle, up to the last that is coloured.
    attributes: Vec<TriangleAttributes>,
    /// Texture coordinates in the maps after the first, up to the last triangle that has any.
    extra_uvs: Vec<[[Vec2; 3]; MAP_COUNT - 1]>,
    shadings: Vec<Shading>,
    /// Whether the corners' colours are interpolated in linear RGB, and not in sRGB.
    has_linear_colors: bool,
    /// What is known of the vertices, if the file is a cloud of points.
    pub(super) cloud: Option<PointData>,
}

/// For each point of a cloud, what its file has a column for.
pub(crate) struct PointData {
    pub(crate) colors: Vec<Option<Rgb>>,
    /// The classes of the ASPRS.
    pub(crate) classes: Vec<u8>,
}

impl SourceModel {
    /// An empty model whose colours are interpolated in linear RGB.
    pub(super) fn with_linear_colors() -> Self {
        Self { has_linear_colors: true, ..Self::default() }
    }

    pub(crate) fn of_triangles(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        check_limit("vertices", positions.len() as u128, MAX_VERTICES)?;
        check_limit("triangles", triangles.len() as u128, MAX_TRIANGLES)?;
        let Mesh { positions, triangles, .. } = Mesh::new(positions, triangles)?;
        Ok(Self { positions, triangles, ..Self::default() })
    }

    /// There is a colour for each point, or for none.
    pub(crate) fn of_points(positions: Vec<DVec3>, colors: Vec<Rgb>) -> Result<Self> {
        if positions.is_empty() || ![0, positions.len()].contains(&colors.len()) {
            return Err(Problem::Invalid(format!(
                "there are {} points, and {} colours",
                positions.len(),
                colors.len()
            )));
        }
        let cloud =
            PointData { colors: colors.into_iter().map(Some).collect(), classes: Vec::new() };
        Ok(Self { cloud: Some(cloud), ..Self::of_triangles(positions, Vec::new())? })
    }

    pub(crate) fn cloud(&self) -> Option<&PointData> {
        self.cloud.as_ref()
    }

    /// Adds a vertex, which must be finite, and gives its index.
    pub(super) fn add_vertex(&mut self, position: DVec3) -> Result<u32> {
        check_limit("vertices", self.positions.len() as u128 + 1, MAX_VERTICES)?;
        self.positions.push(position);
        Ok(self.positions.len() as u32 - 1)
    }

    pub(super) fn add_shading(&mut self, shading: Shading) -> u32 {
        self.shadings.push(shading);
        self.shadings.len() as u32 - 1
    }

    /// Adds a polygon over vertices that the model has. One of under three corners adds nothing.
    pub(super) fn add_face(&mut self, corners: &[FaceCorner], shading: Option<u32>) -> Result<()> {
        check_limit("corners of one face", corners.len() as u128, MAX_CORNERS)?;
        let total = (self.triangles.len() + corners.len()).saturating_sub(2);
        check_limit("triangles", total as u128, MAX_TRIANGLES)?;
        if let &[a, b, c] = corners {
            self.add_triangle([a, b, c], shading);
        } else if corners.len() > 3 {
            let outline = corners.iter().map(|corner| self.positions[corner.vertex as usize]);
            for triangle in triangulate(&outline.collect::<Vec<_>>()) {
                self.add_triangle(triangle.map(|nth| corners[nth]), shading);
            }
        }
        Ok(())
    }

    fn add_triangle(&mut self, corners: [FaceCorner; 3], shading: Option<u32>) {
        let has_map =
            |map: usize| shading.is_some_and(|nth| self.shadings[nth as usize].maps[map].is_some());
        let uvs = |map: usize| corners.map(|corner| corner.uvs[map]);
        let fallback = if shading.is_some() { WHITE } else { GREY };
        let attributes = TriangleAttributes {
            colors: corners.map(|corner| corner.color.unwrap_or(fallback)),
            alphas: corners.map(|corner| (corner.alpha * f32::from(u16::MAX) + 0.5) as u16),
            uvs: if has_map(BASE_MAP) { uvs(BASE_MAP) } else { UNCOLORED.uvs },
            shading,
        };
        if (1..MAP_COUNT).any(has_map) {
            self.extra_uvs.resize(self.triangles.len(), Default::default());
            self.extra_uvs.push(std::array::from_fn(|nth| uvs(nth + 1)));
        }
        if attributes != UNCOLORED {
            self.attributes.resize(self.triangles.len(), UNCOLORED);
            self.attributes.push(attributes);
        }
        self.triangles.push(corners.map(|corner| corner.vertex));
    }

    /// Refuses a model with nothing in it.
    pub(crate) fn require_triangles(self) -> Result<Self> {
        match (self.triangles.len(), self.positions.len()) {
            (0, 0) => Err(Problem::Invalid("the mesh is empty: it has no triangles".into())),
            (0, points) => Err(Problem::Invalid(format!(
                "the mesh is empty: it has {points} vertices, but no triangles"
            ))),
            _ => Ok(self),
        }
    }

    #[inline]
    pub(crate) fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|vertex| self.positions[vertex as usize])
    }

    pub(crate) fn area(&self, triangle: u32) -> f64 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a).length() / 2.0
    }

    /// Whether a triangle looks the same all over.
    #[inline]
    pub(crate) fn is_uniform(&self, triangle: u32) -> bool {
        let TriangleAttributes { colors: [a, b, c], alphas, .. } = *self.attributes(triangle);
        let is_shaded_evenly = |shading: &Shading| !shading.has_maps() && alphas == [alphas[0]; 3];
        a == b && a == c && self.shading(triangle).is_none_or(is_shaded_evenly)
    }

    pub(crate) fn material(&self, triangle: u32) -> SourceMaterial {
        let TriangleAttributes { colors, shading, .. } = *self.attributes(triangle);
        SourceMaterial { shading, color: (colors == [colors[0]; 3]).then_some(colors[0]) }
    }

    /// Whether a triangle is glass at its centroid.
    pub(crate) fn is_glass(&self, triangle: u32) -> bool {
        let is_clear = |it: &Shading| it.alpha_mode == AlphaMode::Blend || it.transmission > 0.0;
        self.shading(triangle).is_some_and(is_clear)
            && self
                .appearance(triangle, Vec3::splat(1.0 / 3.0))
                .is_some_and(|it| it.finish.is_glass())
    }

    /// Whether a triangle's material can cut holes in it.
    #[inline]
    pub(crate) fn may_have_holes(&self, triangle: u32) -> bool {
        self.shading(triangle).is_some_and(|shading| shading.alpha_mode != AlphaMode::Opaque)
    }

    /// The appearance at these barycentric coordinates of a triangle, unless there is a hole.
    pub(crate) fn appearance(&self, triangle: u32, weights: Vec3) -> Option<Appearance> {
        let TriangleAttributes { colors, alphas, uvs, .. } = self.attributes(triangle);
        let [a, b, c] = [0, 1, 2].map(|corner| {
            let alpha = f32::from(alphas[corner]) / f32::from(u16::MAX);
            Vec3::from(colors[corner].map(f32::from)).extend(alpha)
        });
        // In this form, what the corners agree on stays exact.
        let mut tint: Vec4 = a + (b - a) * weights.y + (c - a) * weights.z;
        if self.has_linear_colors && *colors != [colors[0]; 3] {
            let [a, b, c] =
                colors.map(|color| Vec3::from(color.map(|byte| LINEAR[usize::from(byte)])));
            let color = from_linear(a + (b - a) * weights.y + (c - a) * weights.z);
            tint = Vec3::from(color.map(f32::from)).extend(tint.w);
        }
        let Some(shading) = self.shading(triangle) else {
            return Some(Appearance {
                finish: Finish::Matt,
                color: (tint.truncate() + 0.5).as_u8vec3().into(),
            });
        };
        shading.appearance(tint, *alphas == [alphas[0]; 3], |map| {
            let [a, b, c] =
                if map == BASE_MAP { *uvs } else { self.extra_uvs[triangle as usize][map - 1] };
            a + (b - a) * weights.y + (c - a) * weights.z
        })
    }

    #[inline]
    fn shading(&self, triangle: u32) -> Option<&Shading> {
        self.attributes(triangle).shading.map(|nth| &self.shadings[nth as usize])
    }

    #[inline]
    fn attributes(&self, triangle: u32) -> &TriangleAttributes {
        self.attributes.get(triangle as usize).unwrap_or(&UNCOLORED)
    }
}

/// From sRGB channels that run from 0 to 1.
pub(super) fn from_srgb(channels: DVec3) -> Rgb {
    (channels * 255.0 + 0.5).as_u8vec3().into()
}

/// Whether a channel shows that its file's colours run to 255, and not to 1 or a little over.
pub(super) fn is_byte_channel(channel: f64) -> bool {
    channel.is_finite() && channel >= 2.0
}

pub(super) fn from_linear(channels: Vec3) -> Rgb {
    Color::from_linear(channels).to_srgb()
}

/// Triangulates a polygon, keeping its winding: as a fan, or by ear clipping if that would fold
/// over.
fn triangulate(outline: &[DVec3]) -> Vec<[usize; 3]> {
    let normal_of =
        |&[a, b, c]: &[usize; 3]| (outline[b] - outline[a]).cross(outline[c] - outline[a]);
    let fan: Vec<_> = (2..outline.len()).map(|last| [0, last - 1, last]).collect();
    let Some(normal) = fan.iter().map(normal_of).sum::<DVec3>().try_normalize() else { return fan };
    let is_forward = |triangle: &[usize; 3]| normal_of(triangle).dot(normal) >= 0.0;
    if fan.iter().all(is_forward) {
        return fan;
    }

    let (right, up) = normal.any_orthonormal_pair();
    let flat = outline.iter().map(|&point| [right, up].map(|axis| axis.dot(point - outline[0])));
    let mut indices = Vec::new();
    Earcut::new().earcut(flat, &[], &mut indices);
    let forward =
        |&[a, b, c]: &[usize; 3]| if is_forward(&[a, b, c]) { [a, b, c] } else { [a, c, b] };
    indices.as_chunks().0.iter().map(forward).collect()
}
