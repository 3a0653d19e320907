//! Telling formats apart.

use std::path::Path;

/// A kind of file that can be imported and exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A MagicaVoxel scene.
    Vox,
    /// A 3-D NumPy array of material ids.
    Npy,
    /// A compressed world, region or difference.
    Pack,
}

const EXTENSIONS: [(&str, Format); 3] =
    [("vox", Format::Vox), ("npy", Format::Npy), ("budpack", Format::Pack)];

impl Format {
    /// The format that a path's extension names, in any letter case.
    ///
    /// ```
    /// # use budwood_formats::Format;
    /// assert_eq!(Format::of("castle.VOX"), Some(Format::Vox));
    /// assert_eq!(Format::of("castle.bud"), None);
    /// ```
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        let (_, format) =
            EXTENSIONS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name))?;
        Some(*format)
    }

    /// Every known extension, for messages.
    pub(crate) fn extensions() -> String {
        EXTENSIONS.map(|(name, _)| format!(".{name}")).join(", ")
    }
}
