//! Making a model of a PLY file's vertices, faces and triangle strips.

use budwood_world::backend::decode_text_lossy;
use glam::{DVec3, Vec2, Vec3};

use super::header::{Element, PlyHeader, is_binary};
use super::rows::Rows;
use crate::error::{Problem, Result};
use crate::folder::Folder;
use crate::mesh::model::{FaceCorner, PointData, SourceModel, from_srgb, is_byte_channel};
use crate::mesh::shading::{Rgb, Shading};
use crate::mesh::texture::Texture;
use crate::scalar::Scalar;
use crate::text::Lines;

const COLOR_NAMES: [&[&str]; 3] = [
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
];
const UV_NAMES: [&[&str]; 2] = [&["s", "u", "texture_u"], &["t", "v", "texture_v"]];
/// As PDAL and CloudCompare write it.
const CLASS_NAMES: &[&str] = &["classification", "scalar_classification"];
const STRIPS: &str = "tristrips";
/// In a list of strips, this index ends one and starts the next.
const RESTART: f64 = -1.0;

pub(in crate::mesh) fn read(bytes: &[u8], folder: &mut Folder) -> Result<SourceModel> {
    let text = (!is_binary(bytes)).then(|| decode_text_lossy(bytes));
    let file = text.as_ref().map_or(bytes, |text| text.as_bytes());
    let mut lines = Lines::new(file);
    let header = PlyHeader::read(&mut lines)?;
    let mut rows = Rows::new(file, lines, header.byte_order);

    let mut reader = PlyReader::default();
    // Faces may come before their vertices, so they are read again at the end.
    let mut postponed = Vec::new();
    for element in &header.elements {
        match element.name.as_str() {
            "vertex" => reader.vertices(element, &mut rows)?,
            "face" | STRIPS if element.count > 0 => {
                let start = rows.clone();
                let mut colors = ColorColumns::of(element);
                rows.each(element, |row| {
                    colors.iter_mut().for_each(|colors| _ = colors.read(row));
                    Ok(())
                })?;
                postponed.push((element, start, colors));
            }
            _ => rows.each(element, |_| Ok(()))?,
        }
    }
    for name in &header.textures {
        let image = folder.image(name, |folder| folder.find(name));
        let shading = image.map(|image| Shading::textured(Texture::repeating(image)));
        reader.textures.push(shading.map(|shading| reader.model.add_shading(shading)));
    }
    if postponed.is_empty() && !reader.model.positions.is_empty() {
        reader.model.cloud = Some(PointData { colors: reader.colors, classes: reader.classes });
        return Ok(reader.model);
    }
    for (element, rows, colors) in postponed {
        reader.faces(element, rows, colors)?;
    }
    Ok(reader.model)
}

#[derive(Default)]
struct PlyReader {
    model: SourceModel,
    /// The colour of each vertex, or empty.
    colors: Vec<Option<Rgb>>,
    /// The class of each vertex, or empty.
    classes: Vec<u8>,
    /// The texture coordinates of each vertex, or empty.
    uvs: Vec<Vec2>,
    /// The model's shading for each of the header's textures that could be read.
    textures: Vec<Option<u32>>,
}

impl PlyReader {
    fn vertices(&mut self, element: &Element, rows: &mut Rows) -> Result<()> {
        let position = columns(element, [&["x"], &["y"], &["z"]]);
        let position = position.ok_or_else(|| missing(element, "x, y and z"))?;
        let uv = columns(element, UV_NAMES);
        let class = element.column(CLASS_NAMES, false);
        let mut colors = ColorColumns::of(element);
        let mut channels = Vec::new();
        rows.each(element, |row| {
            let position = DVec3::from(position.map(|column| row.value(column)));
            if !position.is_finite() {
                let nth = self.model.positions.len();
                return Err(row.error(format!("vertex {nth} is {position}, which is not finite")));
            }
            channels.extend(colors.as_mut().map(|colors| colors.read(row)));
            self.classes.extend(class.map(|column| row.value(column) as u8));
            self.uvs.extend(uv.map(|[u, v]| from_bottom(row.value(u), row.value(v))));
            self.model.add_vertex(position).map(drop)
        })?;
        if let Some(colors) = colors {
            self.colors.extend(channels.into_iter().map(|channels| colors.to_rgb(channels)));
        }
        Ok(())
    }

    fn faces(
        &mut self,
        element: &Element,
        mut rows: Rows,
        mut colors: Option<ColorColumns>,
    ) -> Result<()> {
        let indices = element.column(&["vertex_indices", "vertex_index"], true);
        let indices = indices.ok_or_else(|| missing(element, "a list of vertex_indices"))?;
        let uvs = element.column(&["texcoord"], true);
        let texture_number = element.column(&["texnumber"], false);
        let has_strips = element.name == STRIPS;
        let count = self.model.positions.len();
        let mut corners = Vec::new();
        rows.each(element, |row| {
            let color = colors.as_mut().and_then(|colors| {
                let channels = colors.read(row);
                colors.to_rgb(channels)
            });
            let uvs = uvs.map_or(&[][..], |uvs| row.list(uvs).as_chunks().0);
            // MeshLab gives a face with no texture the number -1.
            let number = texture_number.map_or(0.0, |column| row.value(column));
            let is_mapped = number >= 0.0 && !(uvs.is_empty() && self.uvs.is_empty());
            let texture =
                self.textures.get(number as usize).copied().flatten().filter(|_| is_mapped);

            for run in row.list(indices).split(|&index| has_strips && index == RESTART) {
                corners.clear();
                for (nth, &index) in run.iter().enumerate() {
                    let vertex = index as usize;
                    if vertex as f64 != index || vertex >= count {
                        let problem =
                            format!("a face names vertex {index}, but there are only {count}");
                        return Err(row.error(problem));
                    }
                    let color = color.or(self.colors.get(vertex).copied().flatten());
                    let uv = uvs.get(nth).map(|&[u, v]| from_bottom(u, v));
                    let uv = uv.or(self.uvs.get(vertex).copied()).unwrap_or_default();
                    corners.push(FaceCorner::new(
                        vertex as u32,
                        color.filter(|_| texture.is_none()),
                        uv,
                    ));
                }
                if has_strips {
                    add_strip(&corners, texture, &mut self.model)?;
                } else {
                    self.model.add_face(&corners, texture)?;
                }
            }
            Ok(())
        })
    }
}

fn add_strip(corners: &[FaceCorner], texture: Option<u32>, model: &mut SourceModel) -> Result<()> {
    for (nth, three) in corners.windows(3).enumerate() {
        let [a, b, c] = [nth % 2, 1 - nth % 2, 2].map(|place| three[place]);
        // A repeated vertex only joins two strips.
        if a.vertex != b.vertex && b.vertex != c.vertex && c.vertex != a.vertex {
            model.add_face(&[a, b, c], texture)?;
        }
    }
    Ok(())
}

/// The colours of one element. Floats run to 1 or to 255, which only all of them together can tell.
struct ColorColumns {
    columns: [usize; 3],
    scalar: Scalar,
    has_byte_channel: bool,
}

impl ColorColumns {
    fn of(element: &Element) -> Option<Self> {
        let columns = columns(element, COLOR_NAMES)?;
        Some(Self {
            columns,
            scalar: element.properties[columns[0]].scalar,
            has_byte_channel: false,
        })
    }

    /// A row's channels, whose range is noted.
    fn read(&mut self, row: &Rows) -> Vec3 {
        let channels = self.columns.map(|column| row.value(column));
        self.has_byte_channel |= channels.into_iter().any(is_byte_channel);
        DVec3::from(channels).as_vec3()
    }

    /// The colour of some channels, once every row has been read. NaN is no colour.
    fn to_rgb(&self, channels: Vec3) -> Option<Rgb> {
        let white = match self.scalar {
            Scalar::F32 | Scalar::F64 if !self.has_byte_channel => 1.0,
            Scalar::U16 => f64::from(u16::MAX),
            _ => f64::from(u8::MAX),
        };
        channels.is_finite().then(|| from_srgb(channels.as_dvec3() / white))
    }
}

/// The columns with these names, if the element has them all.
fn columns<const N: usize>(element: &Element, names: [&[&str]; N]) -> Option<[usize; N]> {
    let found = names.map(|names| element.column(names, false));
    found.iter().all(Option::is_some).then(|| found.map(Option::unwrap_or_default))
}

fn from_bottom(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

fn missing(element: &Element, wanted: &str) -> Problem {
    let names: Vec<_> = element.properties.iter().map(|property| &property.name).collect();
    Problem::Invalid(format!("a {} needs {wanted}, and the header gives {names:?}", element.name))
}
