//! The colours in MTL files.

use std::collections::{HashMap, HashSet};

use budwood_world::backend::decode_text_lossy;
use glam::{Affine2, DVec3, Vec2};

use crate::error::{Problem, Result};
use crate::folder::Folder;
use crate::mesh::model::{from_srgb, is_byte_channel};
use crate::mesh::shading::Rgb;
use crate::text::{Line, Lines, parse};

/// A material's diffuse colour and texture.
#[derive(Clone, Default)]
pub(super) struct MtlMaterial {
    pub(super) color: Option<Rgb>,
    /// The name of the texture's file.
    pub(super) texture: Option<String>,
    pub(super) uv_transform: Affine2,
}

/// The materials of all the files that a model has named so far.
#[derive(Default)]
pub(super) struct MaterialLibrary {
    definitions: HashMap<String, MtlMaterial>,
    files: HashSet<String>,
    /// Whether a file has been warned of, which explains every material that is missing.
    has_unread_file: bool,
}

impl MaterialLibrary {
    /// The material of this name. One that no file defines has no colour, and is warned of once.
    pub(super) fn get(&mut self, name: &str, folder: &Folder) -> MtlMaterial {
        // Blender writes this name, or none, for faces that have no material.
        let is_no_name = name.is_empty() || name == "(null)";
        let undefined = || {
            if !is_no_name && !self.has_unread_file {
                let cause = Problem::Invalid("no material library defines it".into());
                folder.warn_skipped("material", name, &cause);
            }
            MtlMaterial::default()
        };
        self.definitions.entry(name.to_owned()).or_insert_with(undefined).clone()
    }

    /// Adds the files on an `mtllib` line, which is one name with spaces or else several names.
    pub(super) fn load(&mut self, line: Line, folder: &Folder) {
        let whole = line.name();
        if let Err(cause) = self.load_file(&whole, folder) {
            let names = whole.split_whitespace().filter(|&name| name != whole);
            if names.filter(|name| self.load_file(name, folder).is_ok()).count() == 0 {
                folder.warn_skipped("material library", &whole, &cause);
                self.has_unread_file = true;
            }
        }
    }

    fn load_file(&mut self, name: &str, folder: &Folder) -> Result<()> {
        if !self.files.insert(name.to_owned()) {
            return Ok(());
        }
        let bytes = folder.find(name)?;
        let mut current = &mut MtlMaterial::default();
        for mut line in Lines::new(decode_text_lossy(&bytes).as_bytes()) {
            match line.next().unwrap_or_default().to_ascii_lowercase().as_slice() {
                b"newmtl" => current = self.definitions.entry(line.name()).or_default(),
                b"kd" => current.color = read_color(line)?,
                b"map_kd" => {
                    current.uv_transform = read_map_options(&mut line);
                    let file = line.name();
                    // A name counts from its library's folder, but some exporters count from the model's.
                    let beside =
                        name.rsplit_once(['/', '\\']).map(|(start, _)| format!("{start}/{file}"));
                    current.texture = beside.filter(|path| folder.has(path)).or(Some(file));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Reads one channel or three. NaN is no colour, and nor is a spectrum or CIE XYZ.
fn read_color(mut line: Line) -> Result<Option<Rgb>> {
    if matches!(line.clone().next(), Some(b"spectral" | b"xyz")) {
        return Ok(None);
    }
    let mut color = DVec3::splat(line.any_number()?);
    if !line.is_done() {
        color.y = line.any_number()?;
        color.z = line.any_number()?;
    }
    let white = if is_byte_channel(color.max_element()) { 255.0 } else { 1.0 };
    Ok(color.is_finite().then(|| from_srgb(color / white)))
}

/// Reads the options before a texture's name, and gives the scale and offset among them.
fn read_map_options(line: &mut Line) -> Affine2 {
    let mut scale = Vec2::ONE;
    let mut offset = Vec2::ZERO;
    while let Some(option) = take_if(line, |word| word.strip_prefix(b"-")) {
        let numbers: Vec<f32> = std::iter::from_fn(|| take_if(line, parse)).collect();
        let pair = |default| Vec2::from([0, 1].map(|nth| *numbers.get(nth).unwrap_or(&default)));
        match option {
            b"s" => scale = pair(1.0),
            b"o" => offset = pair(0.0),
            // The others that take no number take one word, such as `on`.
            _ if numbers.is_empty() => _ = line.next(),
            _ => {}
        }
    }
    Affine2::from_scale_angle_translation(scale, 0.0, offset)
}

/// Takes the next word only if `read` makes something of it.
fn take_if<'a, T>(line: &mut Line<'a>, read: impl Fn(&'a [u8]) -> Option<T>) -> Option<T> {
    line.clone().next().and_then(read).inspect(|_| _ = line.next())
}
