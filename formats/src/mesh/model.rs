//! A mesh as its file gives it: triangles, and how each is coloured.

use budwood_world::Color;
use earcut::Earcut;
use glam::{DVec3, Vec2, Vec3};

use super::texture::Texture;
use crate::error::{Problem, Result, check_limit};

/// The most triangles in a model.
pub(super) const MAX_TRIANGLES: u64 = 1 << 26;
/// The most vertices in a model: enough for triangles that share none.
pub(super) const MAX_VERTICES: u64 = 3 * MAX_TRIANGLES;
/// The most corners of one face. Cutting a face that is not convex costs up to their square.
const MAX_CORNERS: u64 = 1 << 16;

/// A colour in sRGB.
pub(crate) type Rgb = [u8; 3];

pub(super) const WHITE: Rgb = [u8::MAX; 3];
/// The colour of a triangle that has none, which is that of stone.
const GREY: Rgb = [0x7f; 3];

/// A triangle's colours: those of its corners, blended, times its texture's.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    colors: [Rgb; 3],
    uvs: [Vec2; 3],
    texture: Option<u32>,
}

const UNCOLORED: Look = Look { colors: [GREY; 3], uvs: [Vec2::ZERO; 3], texture: None };

/// A corner of a face.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// An index into the model's positions.
    pub(super) vertex: u32,
    pub(super) color: Option<Rgb>,
    /// The place in the face's texture, from its top left corner.
    pub(super) uv: Vec2,
}

/// Triangles in no particular order, which need not be closed or wound alike.
#[derive(Default)]
pub(crate) struct Model {
    pub(crate) positions: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// One for each triangle, up to the last that is coloured.
    looks: Vec<Look>,
    textures: Vec<Texture>,
}

impl Model {
    /// Adds a vertex, which must be finite, and gives its index.
    pub(super) fn add_vertex(&mut self, position: DVec3) -> Result<u32> {
        check_limit("vertices", self.positions.len() as u128 + 1, MAX_VERTICES)?;
        self.positions.push(position);
        Ok(self.positions.len() as u32 - 1)
    }

    pub(super) fn add_texture(&mut self, texture: Texture) -> u32 {
        self.textures.push(texture);
        self.textures.len() as u32 - 1
    }

    /// Adds a polygon over vertices that the model has. One of under three corners adds nothing.
    pub(super) fn add_face(&mut self, corners: &[Corner], texture: Option<u32>) -> Result<()> {
        check_limit("corners of one face", corners.len() as u128, MAX_CORNERS)?;
        let total = (self.triangles.len() + corners.len()).saturating_sub(2);
        check_limit("triangles", total as u128, MAX_TRIANGLES)?;
        if let &[a, b, c] = corners {
            self.add_triangle([a, b, c], texture);
        } else if corners.len() > 3 {
            let outline = corners.iter().map(|corner| self.positions[corner.vertex as usize]);
            for triangle in triangulate(&outline.collect::<Vec<_>>()) {
                self.add_triangle(triangle.map(|nth| corners[nth]), texture);
            }
        }
        Ok(())
    }

    fn add_triangle(&mut self, corners: [Corner; 3], texture: Option<u32>) {
        let fallback = if texture.is_some() { WHITE } else { GREY };
        let look = Look {
            colors: corners.map(|corner| corner.color.unwrap_or(fallback)),
            uvs: corners.map(|corner| if texture.is_some() { corner.uv } else { Vec2::ZERO }),
            texture,
        };
        if look != UNCOLORED {
            self.looks.resize(self.triangles.len(), UNCOLORED);
            self.looks.push(look);
        }
        self.triangles.push(corners.map(|corner| corner.vertex));
    }

    /// Refuses a model with nothing in it.
    pub(super) fn require_triangles(self) -> Result<Self> {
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

    /// The colour of a triangle that has only one.
    #[inline]
    pub(crate) fn flat_color(&self, triangle: u32) -> Option<Rgb> {
        let Look { colors: [a, b, c], texture, .. } = *self.look(triangle);
        (texture.is_none() && a == b && a == c).then_some(a)
    }

    /// The colour of the point that has these weights on a triangle's corners.
    pub(crate) fn color(&self, triangle: u32, weights: Vec3) -> Rgb {
        let Look { colors, uvs, texture } = self.look(triangle);
        let blended = |corner: usize| Vec3::from(colors[corner].map(f32::from)) * weights[corner];
        let mut color = blended(0) + blended(1) + blended(2);
        if let Some(texture) = texture {
            let uv = uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z;
            color *= self.textures[*texture as usize].sample(uv);
        }
        (color + 0.5).as_u8vec3().into()
    }

    #[inline]
    fn look(&self, triangle: u32) -> &Look {
        self.looks.get(triangle as usize).unwrap_or(&UNCOLORED)
    }
}

/// From sRGB channels that run from 0 to 1.
pub(super) fn from_srgb(channels: DVec3) -> Rgb {
    (channels * 255.0 + 0.5).as_u8vec3().into()
}

pub(super) fn from_linear(channels: Vec3) -> Rgb {
    Color::from_linear(channels).to_srgb()
}

/// Cuts a polygon into triangles that are wound as it is: a fan, unless that would fold over.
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
