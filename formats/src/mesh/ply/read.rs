//! Making a model of a PLY file's vertices and faces.

use glam::{DVec3, Vec2};

use super::header::{Element, Header};
use super::rows::Rows;
use crate::error::{Problem, Result};
use crate::folder::Folder;
use crate::mesh::model::{Corner, Model, Rgb, from_srgb};
use crate::mesh::texture::Texture;
use crate::scalar::Scalar;
use crate::text::{Lines, without_mark};

const COLOR_NAMES: [&[&str]; 3] = [
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
];
const UV_NAMES: [&[&str]; 2] = [&["s", "u", "texture_u"], &["t", "v", "texture_v"]];

pub(in crate::mesh) fn read(bytes: &[u8], folder: &mut Folder) -> Result<Model> {
    let file = without_mark(bytes);
    let mut lines = Lines::new(&file);
    let header = Header::read(&mut lines)?;
    let mut rows = Rows::new(&file, lines, header.byte_order);

    let mut model = Model::default();
    let (mut vertices, mut faces) = (Vertices::default(), None);
    for element in &header.elements {
        match element.name.as_str() {
            "vertex" => vertices.read(element, &mut rows, &mut model)?,
            name => {
                // Faces may come before their vertices, so they are read again at the end.
                if name == "face" {
                    faces = Some((element, rows.clone()));
                }
                rows.each(element, |_| Ok(()))?;
            }
        }
    }
    if let Some((element, rows)) = faces {
        let image = header.texture.as_ref().and_then(|name| folder.image(name, |at| at.find(name)));
        let texture = image.map(|image| model.add_texture(Texture::repeating(image)));
        read_faces(element, rows, &vertices, texture, &mut model)?;
    }
    Ok(model)
}

/// What vertices have beside a position. Each list is empty, or has one entry a vertex.
#[derive(Default)]
struct Vertices {
    colors: Vec<Rgb>,
    uvs: Vec<Vec2>,
}

impl Vertices {
    fn read(&mut self, element: &Element, rows: &mut Rows, model: &mut Model) -> Result<()> {
        let position = columns(element, [&["x"], &["y"], &["z"]]);
        let position = position.ok_or_else(|| missing(element, "x, y and z"))?;
        let (color, uv) = (columns(element, COLOR_NAMES), columns(element, UV_NAMES));
        rows.each(element, |row| {
            let position = DVec3::from(position.map(|column| row.value(column)));
            if !position.is_finite() {
                let nth = model.positions.len();
                return Err(row.error(format!("vertex {nth} is {position}, which is not finite")));
            }
            self.colors.extend(color.map(|color| read_color(element, row, color)));
            self.uvs.extend(uv.map(|[u, v]| from_bottom(row.value(u), row.value(v))));
            model.add_vertex(position).map(drop)
        })
    }
}

fn read_faces(
    element: &Element,
    mut rows: Rows,
    vertices: &Vertices,
    texture: Option<u32>,
    model: &mut Model,
) -> Result<()> {
    let indices = element.column(&["vertex_indices", "vertex_index"], true);
    let indices = indices.ok_or_else(|| missing(element, "a list of vertex_indices"))?;
    let (color, uvs) = (columns(element, COLOR_NAMES), element.column(&["texcoord"], true));
    let texture = texture.filter(|_| uvs.is_some() || !vertices.uvs.is_empty());
    let (count, mut corners) = (model.positions.len(), Vec::new());
    rows.each(element, |row| {
        let color = color.map(|color| read_color(element, row, color));
        let uvs = uvs.map_or(&[][..], |uvs| row.list(uvs).as_chunks().0);
        corners.clear();
        for (nth, &index) in row.list(indices).iter().enumerate() {
            let vertex = index as usize;
            if vertex as f64 != index || vertex >= count {
                let problem = format!("a face names vertex {index}, but there are only {count}");
                return Err(row.error(problem));
            }
            let uv = uvs.get(nth).map(|&[u, v]| from_bottom(u, v));
            corners.push(Corner {
                vertex: vertex as u32,
                color: color.or(vertices.colors.get(vertex).copied()).filter(|_| texture.is_none()),
                uv: uv.or(vertices.uvs.get(vertex).copied()).unwrap_or_default(),
            });
        }
        model.add_face(&corners, texture)
    })
}

/// The columns with these names, if the element has them all.
fn columns<const N: usize>(element: &Element, names: [&[&str]; N]) -> Option<[usize; N]> {
    let found = names.map(|names| element.column(names, false));
    found.iter().all(Option::is_some).then(|| found.map(Option::unwrap_or_default))
}

fn read_color(element: &Element, row: &Rows, columns: [usize; 3]) -> Rgb {
    let channel = |column: usize| match element.properties[column].scalar {
        Scalar::F32 | Scalar::F64 => row.value(column),
        Scalar::U16 => row.value(column) / f64::from(u16::MAX),
        _ => row.value(column) / f64::from(u8::MAX),
    };
    from_srgb(columns.map(channel).into())
}

fn from_bottom(u: f64, v: f64) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

fn missing(element: &Element, wanted: &str) -> Problem {
    let names: Vec<_> = element.properties.iter().map(|property| &property.name).collect();
    Problem::Invalid(format!("a {} needs {wanted}, and the header gives {names:?}", element.name))
}
