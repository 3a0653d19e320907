//! Naming undo steps.

use std::path::Path;

/// The label of an undo step. It is saved in the world, so it leaves out the files' folders.
pub(crate) fn label<'a>(verb: &str, files: impl IntoIterator<Item = &'a Path>) -> String {
    let names = files.into_iter().filter_map(Path::file_name);
    names.fold(verb.to_owned(), |label, name| format!("{label} {}", name.display()))
}
