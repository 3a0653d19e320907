//! The files that a result was made from, which writing it must not replace.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use crate::error::Problem;
use crate::references::pictures;

thread_local! {
    /// The files that this thread has opened, while [`Sources::read_by`] runs. Readers open the files
    /// that a model names deep inside their parsers, and all through one function.
    static OPENED: RefCell<Option<Vec<PathBuf>>> = const { RefCell::new(None) };
}

/// Files that an output may not replace, under any name or link.
///
/// A world does not remember what was imported into it, so an [`Export`](crate::Export) knows only
/// the world's own file unless it is given these.
///
/// ```no_run
/// # use budwood_formats::{Export, Import, Sources};
/// let (world, sources) = Sources::read_by(|| Import::new("house.obj").into_world());
/// // This fails if `house.obj` has its colours in `copy.mtl`.
/// Export::new("copy.obj").sparing(sources).write(&mut world?)?;
/// # Ok::<(), budwood_formats::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<PathBuf>);

impl Sources {
    /// Runs `job`, and gives its result with every file that this crate read for it on this thread:
    /// those that were imported, and the buffers, materials and textures that they name.
    pub fn read_by<T>(job: impl FnOnce() -> T) -> (T, Self) {
        let outer = OPENED.replace(Some(Vec::new()));
        let result = job();
        let opened = OPENED.replace(outer).unwrap_or_default();
        opened.iter().for_each(|path| record(path));
        (result, Self(opened))
    }

    /// Adds a file.
    pub fn add(&mut self, path: impl Into<PathBuf>) {
        self.0.push(path.into());
    }

    /// The files that were read or added.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(PathBuf::as_path)
    }

    /// Fails if `output` is one of the files, or a picture that one of them names.
    pub fn check(&self, output: impl AsRef<Path>) -> crate::Result<()> {
        let output = output.as_ref();
        if !output.is_file() {
            return Ok(());
        }
        let mut all = self.0.iter().cloned().chain(self.0.iter().flat_map(|file| pictures(file)));
        let Some(source) = all.find(|source| is_same_file(source, output)) else {
            return Ok(());
        };
        let source = source.display();
        let problem = format!("writing it would replace the source {source}: choose another name");
        Err(Problem::Invalid(problem).in_file(output))
    }
}

/// Notes that a file is being read.
pub(crate) fn record(path: &Path) {
    OPENED.with_borrow_mut(|opened| opened.iter_mut().for_each(|all| all.push(path.to_owned())));
}

/// Fails if two files that are written together are one.
pub(crate) fn require_distinct(first: &Path, second: &Path) -> crate::Result<()> {
    if first != second && !is_same_file(first, second) {
        return Ok(());
    }
    let problem = format!("it is the same file as {}, which is written too", first.display());
    Err(Problem::Invalid(problem).in_file(second))
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    // Comparing opens both, and opening a named pipe would wait for ever.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}
