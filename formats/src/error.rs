//! What can go wrong with a file.

use std::path::{Path, PathBuf};

use budwood_world::backend::NotText;

use crate::Format;

/// A failure to read or write a file. It displays as the file's name and the problem.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    path: PathBuf,
    problem: Problem,
}

impl Error {
    /// The file that was being read or written.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What went wrong.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }
}

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The name ends in no extension that has a [`Format`].
    #[error("the extension names no known format ({})", Format::extensions(|it| !it.is_section()))]
    UnknownExtension,
    /// The file is cut short, damaged, or not what its extension says.
    #[error("at offset {offset}: {problem}")]
    Malformed {
        /// Where the fault is, in bytes from the file's start.
        offset: u64,
        /// What is wrong there.
        problem: String,
    },
    /// A line of a text is not what its format allows.
    #[error("line {line}: {problem}")]
    AtLine {
        /// The line's number, from 1.
        line: u64,
        /// What is wrong there.
        problem: String,
    },
    /// What the file holds, or a setting for it, makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// One side holds something that the other has no way to express.
    #[error("{0}")]
    Unsupported(String),
    /// There is more of something than the format, or Budwood, allows.
    #[error("{} {what} are more than the limit of {limit}", saturated(*count))]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// How many there are, saturating.
        count: u128,
        /// How many there may be.
        limit: u64,
    },
    /// The world refused the change, or could not generate its part.
    #[error(transparent)]
    World(#[from] budwood_world::Error),
    /// The tree could not be read, or the voxels lie outside its range.
    #[error(transparent)]
    Octree(#[from] budwood_octree::Error),
    /// No mesh could be made.
    #[error(transparent)]
    Mesh(#[from] budwood_mesh::Error),
}

impl Problem {
    pub(crate) fn malformed(offset: usize, problem: impl Into<String>) -> Self {
        Self::Malformed { offset: offset as u64, problem: problem.into() }
    }

    /// Only a malformed world has a voxel that is still unset once its box has been generated.
    pub(crate) fn unset_voxel() -> Self {
        Self::Unsupported(
            "the world is malformed: the box has unset voxels that nothing generates".into(),
        )
    }

    pub(crate) fn no_solid() -> Self {
        let kinds = "a mesh, a heightmap, a .vdb or an .npz file";
        Self::Unsupported(format!("only {kinds} is imported in a mode"))
    }

    pub(crate) fn bedrock() -> Self {
        Self::Unsupported(
            "it is of Minecraft's Bedrock Edition, and only Java Edition is supported".into(),
        )
    }

    #[cfg(not(all(feature = "minecraft", feature = "openvdb")))]
    pub(crate) fn needs_feature(feature: &str) -> Self {
        Self::Unsupported(format!(
            "the format needs Budwood to be built with the feature `{feature}`"
        ))
    }

    pub(crate) fn no_map() -> Self {
        Self::Unsupported(
            "the world has no place on a map: no georeferenced file was imported into it".into(),
        )
    }

    pub(crate) fn not_a_mesh() -> Self {
        let known = Format::extensions(Format::is_mesh);
        Self::Unsupported(format!("the extension names no format of mesh ({known})"))
    }

    /// Says in which part of a file the problem lies. What is not supported, or too many, stays that.
    pub(crate) fn within(self, part: impl std::fmt::Display) -> Self {
        match self {
            Self::Unsupported(_) => Self::Unsupported(format!("{part}: {self}")),
            Self::TooMany { .. } => self,
            _ => Self::Invalid(format!("{part}: {self}")),
        }
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }
}

impl From<NotText> for Problem {
    fn from(error: NotText) -> Self {
        Self::Invalid(error.to_string())
    }
}

fn saturated(count: u128) -> String {
    if count == u128::MAX { "at least 2^128 - 1".to_owned() } else { count.to_string() }
}

/// The result of a step that does not know its file's name.
pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// Fails if `count` is over `limit`.
pub(crate) fn check_limit(what: &'static str, count: u128, limit: u64) -> Result<()> {
    if count > limit.into() { Err(Problem::TooMany { what, count, limit }) } else { Ok(()) }
}
