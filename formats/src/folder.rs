//! The files that a model or a blockset names: buffers, material libraries and pictures.
//!
//! A model may come from anyone, so it can name only what lies in or below its own folder.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::error::{Problem, Result, check_limit};
use crate::image::{Image, MAX_PIXELS};
use crate::input;
use crate::text::quote;

/// The most pixels in all of a model's textures together.
const MAX_TEXTURE_PIXELS: u64 = 4 * MAX_PIXELS;

/// Resolves and reads the names in one model's file, and caches its images.
#[derive(Clone)]
pub(crate) struct Folder {
    /// The path of the model's own file.
    model: PathBuf,
    /// Each image that has been asked for, by name.
    images: HashMap<String, Option<Arc<Image>>>,
    /// The pixels in all the images that have been decoded.
    pixels: u64,
}

impl Folder {
    /// The folder of the model at `path`.
    pub(crate) fn of(path: &Path) -> Self {
        Self { model: path.to_owned(), images: HashMap::new(), pixels: 0 }
    }

    /// Reads the file with this relative name, in which either slash separates folders.
    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>> {
        input::read_up_to(&self.locate(name)?, input::MAX_BULK_BYTES)
    }

    /// Whether [`Folder::read`] would find anything under this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.locate(name).is_ok()
    }

    fn locate(&self, name: &str) -> Result<PathBuf> {
        let outside =
            || Problem::Unsupported("only files in or below its own folder are read".into());
        let relative = PathBuf::from(name.replace('\\', "/"));
        let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        // A colon follows a URL's scheme, or a drive's letter.
        if name.contains(':') || !relative.components().all(goes_down) {
            return Err(outside());
        }
        let folder = fs::canonicalize(std::path::absolute(&self.model)?.with_file_name("."))?;
        let path = fs::canonicalize(folder.join(relative))?;
        if !path.starts_with(folder) {
            return Err(outside());
        }
        Ok(path)
    }

    /// Like [`Folder::read`], but a name that fails is tried again without its folders, since
    /// exporters often write paths that hold only on the author's machine.
    pub(crate) fn find(&self, name: &str) -> Result<Vec<u8>> {
        self.read(name).or_else(|cause| match name.rsplit_once(['/', '\\']) {
            Some((_, file)) => self.read(file).map_err(|_| cause),
            None => Err(cause),
        })
    }

    /// The image called `name`, whose bytes `load` gives. One that cannot be had costs only
    /// colours, and so is a warning.
    pub(crate) fn image(
        &mut self,
        name: &str,
        load: impl FnOnce(&Self) -> Result<Vec<u8>>,
    ) -> Option<Arc<Image>> {
        if let Some(known) = self.images.get(name) {
            return known.clone();
        }
        let image = check_limit("pixels of texture", self.pixels.into(), MAX_TEXTURE_PIXELS)
            .and_then(|()| Image::decode(&load(self)?));
        let image = image.inspect_err(|cause| self.warn_skipped("texture", name, cause)).ok();
        self.pixels += image.as_ref().map_or(0, |image| (image.width * image.height) as u64);
        self.images.entry(name.to_owned()).or_insert(image.map(Arc::new)).clone()
    }

    /// Warns that a file of colours could not be read.
    pub(crate) fn warn_skipped(&self, kind: &str, name: &str, cause: &Problem) {
        let model = self.model.display();
        let name = quote(name.as_bytes());
        log::warn!("{model}: the colours of the {kind} {name} are left out: {cause}");
    }
}
