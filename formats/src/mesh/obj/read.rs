//! Reading the faces of an OBJ file. Normals, groups, lines and curves are passed over.

use std::borrow::Cow;
use std::collections::HashMap;

use budwood_world::backend::decode_text_lossy;
use glam::{Affine2, DVec3, Vec2};

use super::library::MaterialLibrary;
use crate::error::Result;
use crate::folder::Folder;
use crate::mesh::model::{FaceCorner, SourceModel, from_srgb, is_byte_channel};
use crate::mesh::shading::{Rgb, Shading};
use crate::mesh::texture::Texture;
use crate::text::{Line, Lines, parse};

pub(in crate::mesh) fn read(bytes: &[u8], folder: &mut Folder) -> Result<SourceModel> {
    let text = decode_text_lossy(bytes);
    let text = join_continued_lines(text.as_bytes());
    let mut reader = ObjReader::default();
    // A library may be named after its materials are used, and colours may run to 1 or to 255.
    for mut line in Lines::new(&text) {
        match line.next().unwrap_or_default() {
            b"mtllib" => reader.library.load(line, folder),
            b"v" if !reader.has_byte_colors && line.clone().nth(5).is_some() => {
                let mut channels = line.skip(3).filter_map(parse::<f64>);
                reader.has_byte_colors = channels.any(is_byte_channel);
            }
            _ => {}
        }
    }
    for mut line in Lines::new(&text) {
        match line.next().unwrap_or_default() {
            b"v" => reader.vertex(line)?,
            b"vt" => reader.uv(line),
            b"f" => reader.face(line)?,
            b"usemtl" => reader.use_material(&line.name(), folder),
            _ => {}
        }
    }
    Ok(reader.model)
}

#[derive(Default)]
struct ObjReader {
    model: SourceModel,
    library: MaterialLibrary,
    has_byte_colors: bool,
    /// The colour of each vertex.
    colors: Vec<Option<Rgb>>,
    uvs: Vec<Vec2>,
    /// The model's shading for each file's name.
    textures: HashMap<String, Option<u32>>,
    material: ActiveMaterial,
    corners: Vec<FaceCorner>,
}

/// What colours the faces that follow.
#[derive(Default)]
struct ActiveMaterial {
    color: Option<Rgb>,
    texture: Option<u32>,
    uv_transform: Affine2,
}

impl ObjReader {
    fn vertex(&mut self, mut line: Line) -> Result<()> {
        self.model.add_vertex(line.vector()?)?;
        // One more number is a weight, for curves. Three are a colour.
        let has_color = line.clone().nth(2).is_some();
        let mut channel = || line.any_number();
        let color =
            if has_color { DVec3::new(channel()?, channel()?, channel()?) } else { DVec3::NAN };
        let white = if self.has_byte_colors { 255.0 } else { 1.0 };
        self.colors.push(color.is_finite().then(|| from_srgb(color / white)));
        Ok(())
    }

    /// Exporters write NaN for a corner that is not mapped, which must not cost the whole mesh.
    fn uv(&mut self, mut line: Line) {
        self.uvs.push([(); 2].map(|()| line.number().unwrap_or_default() as f32).into());
    }

    fn face(&mut self, line: Line) -> Result<()> {
        self.corners.clear();
        let mut texture = self.material.texture;
        for word in line.clone() {
            let mut indices = word.split(|&byte| byte == b'/');
            let vertex = indices.next().unwrap_or_default();
            let vertex = resolve(vertex, self.colors.len(), "vertices", &line)?;
            let uv = match indices.next().filter(|uv| !uv.is_empty() && texture.is_some()) {
                Some(uv) => self.uvs[resolve(uv, self.uvs.len(), "texture vertices", &line)?],
                None => {
                    texture = None;
                    Vec2::ZERO
                }
            };
            let uv = self.material.uv_transform.transform_point2(uv);
            self.corners.push(FaceCorner::new(
                vertex as u32,
                self.colors[vertex],
                Vec2::new(uv.x, 1.0 - uv.y),
            ));
        }
        if let count @ ..3 = self.corners.len() {
            return Err(line.error(format!("a face has {count} vertices, and needs at least 3")));
        }
        // A texture stands in place of the material's colour, as it does in Blender. Vertex colours
        // beside a texture are what it was baked from, so multiplying would apply them twice.
        for corner in &mut self.corners {
            corner.color = corner.color.or(self.material.color).filter(|_| texture.is_none());
        }
        self.model.add_face(&self.corners, texture)
    }

    fn use_material(&mut self, name: &str, folder: &mut Folder) {
        let definition = self.library.get(name, folder);
        let texture = definition.texture.and_then(|file| {
            *self.textures.entry(file).or_insert_with_key(|file| {
                let image = folder.image(file, |folder| folder.find(file))?;
                Some(self.model.add_shading(Shading::textured(Texture::repeating(image))))
            })
        });
        self.material = ActiveMaterial {
            color: definition.color,
            texture,
            uv_transform: definition.uv_transform,
        };
    }
}

/// An index from 0, for one that counts from 1, or back from the latest of `count` if negative.
fn resolve(word: &[u8], count: usize, what: &str, line: &Line) -> Result<usize> {
    let index: i64 = parse(word).ok_or_else(|| line.unexpected(Some(word), "an index"))?;
    let resolved = if index < 0 { index + count as i64 } else { index - 1 };
    usize::try_from(resolved).ok().filter(|&resolved| resolved < count).ok_or_else(|| {
        line.error(format!("the index is {index}, but the {what} so far run from 1 to {count}"))
    })
}

/// Joins each line that ends in a backslash to the next, and keeps later lines' numbers.
fn join_continued_lines(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return Cow::Borrowed(text);
    }
    let mut joined = Vec::with_capacity(text.len());
    let mut owed = 0;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        match line.trim_ascii_end().strip_suffix(b"\\").filter(|start| !start.contains(&b'#')) {
            Some(start) => {
                joined.extend(start.iter().chain(b" "));
                owed += 1;
            }
            None => {
                joined.extend(line);
                joined.extend(std::iter::repeat_n(b'\n', std::mem::take(&mut owed)));
            }
        }
    }
    Cow::Owned(joined)
}
