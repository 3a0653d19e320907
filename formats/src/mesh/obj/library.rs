//! The colours in MTL files.

use std::collections::{HashMap, HashSet};

use glam::{Affine2, DVec3, Vec2};

use crate::error::Result;
use crate::folder::Folder;
use crate::mesh::model::{Rgb, from_srgb};
use crate::text::{Line, Lines, parse, without_mark};

/// A material's diffuse colour and texture.
#[derive(Clone, Default)]
pub(super) struct Definition {
    pub(super) color: Option<Rgb>,
    /// The name of the texture's file.
    pub(super) texture: Option<String>,
    pub(super) uv_transform: Affine2,
}

/// The materials of all the files that a model has named so far.
#[derive(Default)]
pub(super) struct Library {
    definitions: HashMap<String, Definition>,
    files: HashSet<String>,
}

impl Library {
    pub(super) fn get(&self, name: &str) -> Definition {
        self.definitions.get(name).cloned().unwrap_or_default()
    }

    /// Adds the files on an `mtllib` line, which is one name with spaces or else several names.
    pub(super) fn load(&mut self, line: Line, folder: &Folder) {
        let whole = line.name();
        if let Err(cause) = self.load_file(&whole, folder) {
            let names = whole.split_whitespace().filter(|&name| name != whole);
            if names.filter(|name| self.load_file(name, folder).is_ok()).count() == 0 {
                folder.do_without("material library", &whole, &cause);
            }
        }
    }

    fn load_file(&mut self, name: &str, folder: &Folder) -> Result<()> {
        if !self.files.insert(name.to_owned()) {
            return Ok(());
        }
        let bytes = folder.find(name)?;
        let mut current = &mut Definition::default();
        for mut line in Lines::new(&without_mark(&bytes)) {
            match line.next().unwrap_or_default().to_ascii_lowercase().as_slice() {
                b"newmtl" => current = self.definitions.entry(line.name()).or_default(),
                b"kd" => {
                    let red = line.number()?;
                    let color = if line.is_done() {
                        DVec3::splat(red)
                    } else {
                        DVec3::new(red, line.number()?, line.number()?)
                    };
                    current.color = Some(from_srgb(color));
                }
                b"map_kd" => {
                    current.uv_transform = read_map_options(&mut line);
                    current.texture = Some(line.name());
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Reads the options before a texture's name, and gives the scale and offset among them.
fn read_map_options(line: &mut Line) -> Affine2 {
    let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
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
