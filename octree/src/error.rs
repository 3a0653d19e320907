//! What can go wrong, with the value and the limit.

use std::io;
use std::path::{Path, PathBuf};

use glam::I64Vec3;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused. A failed operation changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A coordinate lies outside the world.
    #[error(
        "coordinate {0} is out of range: each axis runs from -2^60 up to but not including 2^60"
    )]
    OutOfRange(I64Vec3),
    /// A box's corners are the wrong way round.
    #[error("the box's minimum {min} lies beyond its maximum {max}")]
    InvertedRegion {
        /// The corner given as the lowest.
        min: I64Vec3,
        /// The corner given as the highest.
        max: I64Vec3,
    },
    /// A material id is too large.
    #[error("material id {0} is out of range: ids run from 0 to 32766")]
    MaterialOutOfRange(u16),
    /// A number that describes a shape or a ray makes no sense.
    #[error("{what} is {value}, but must be {expected}")]
    InvalidNumber {
        /// The name of the quantity, such as "the radius".
        what: &'static str,
        /// The number given.
        value: f64,
        /// The values that would have been accepted.
        expected: &'static str,
    },
    /// Three steps do not turn or mirror a cube into itself.
    #[error("{0:?} is no turn: the steps must be one voxel long, and along three different axes")]
    NotASymmetry(Box<[I64Vec3; 3]>),
    /// Text does not spell a point.
    #[error(
        "{0:?} is not a point: expected three decimal numbers, X,Y,Z, each between -2^60 and 2^60"
    )]
    InvalidPoint(String),
    /// An encoded tree ends early, or breaks the encoding's rules.
    #[error("the encoded tree is malformed: {0}")]
    InvalidEncoding(&'static str),
    /// A dense array does not have one element for each voxel of its box.
    #[error("the array has {elements} elements, but its box measures {size}")]
    ArraySize {
        /// The array's length.
        elements: usize,
        /// The box's size.
        size: I64Vec3,
    },
    /// A fill would take too long.
    #[error("the shape's surface is about {surface:.3e} voxels, over the budget of {budget}")]
    OverBudget {
        /// The shape's surface, in voxel faces.
        surface: f64,
        /// The largest surface allowed, in voxel faces.
        budget: u64,
    },
    /// A ray skimmed along detail for too long.
    #[error("a ray took more than {0} steps: limit its range, or allow it a level of detail")]
    RayTooLong(u32),
    /// More nodes are unsaved than ids can name.
    #[error("unsaved nodes have reached their limit of 12 GiB: save the world to a file")]
    MemoryFull,
    /// A commit was asked of a store that lives only in memory.
    #[error("the world has no file yet: save it to a path first")]
    NoFile,
    /// The caller has had the work stopped.
    #[error("the work was interrupted")]
    Interrupted,
    /// A file could not be read or written.
    #[error(transparent)]
    File(Box<FileError>),
}

/// A problem with one file.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct FileError {
    path: PathBuf,
    problem: FileProblem,
}

impl FileError {
    /// The file, as it was named to the library.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What is wrong with it.
    pub fn problem(&self) -> &FileProblem {
        &self.problem
    }
}

/// What is wrong with a file. Offsets and lengths are in bytes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileProblem {
    /// The operating system refused.
    #[error("cannot {action}: {cause}")]
    Io {
        /// The operation that failed, such as "open".
        action: &'static str,
        /// The system's answer.
        cause: io::Error,
    },
    /// The file is of some other kind.
    #[error("not a Budwood world: it does not start with the world file's signature")]
    NotAWorld,
    /// The file comes from a later release.
    #[error("the file has format version {found}, and this release reads up to {supported}")]
    NewerVersion {
        /// The file's version.
        found: u32,
        /// The newest version that this release knows.
        supported: u32,
    },
    /// The file uses features of a later release, without which it cannot be read or written.
    #[error("{action} this file needs features (bits {bits:#x}) that this release lacks")]
    UnknownFeatures {
        /// The access that is refused: "reading" or "writing".
        action: &'static str,
        /// The feature bits that are not understood.
        bits: u64,
    },
    /// The file is shorter than its head says.
    #[error("the file is truncated: it has {length} bytes, and needs {needed}")]
    Truncated {
        /// The file's length.
        length: u64,
        /// The length of its last commit.
        needed: u64,
    },
    /// A block no longer holds what was written.
    #[error("the file is damaged: the block at byte {offset} fails its checksum")]
    Damaged {
        /// The offset at which the block starts.
        offset: u64,
    },
    /// Neither copy of the head holds what was written.
    #[error("the file is damaged: both head slots, at bytes 0 and 4096, fail their checksums")]
    DamagedHead,
    /// The checksums hold, but the content breaks the format's rules.
    #[error("the file is malformed at byte {offset}: {reason}")]
    Malformed {
        /// The offset at which the offending node or record starts.
        offset: u64,
        /// The rule that it breaks.
        reason: &'static str,
    },
    /// Creating the file would overwrite another.
    #[error("the file already exists, and will not be overwritten")]
    Exists,
    /// Somebody else has the file open for writing.
    #[error("the world is in use: another writer has it open")]
    InUse,
    /// The path no longer names the file that was opened, so what was saved to it would be lost.
    #[error(
        "the file has been moved, replaced or deleted since it was opened: save to another path"
    )]
    Moved,
    /// The file was opened for reading.
    #[error("the world is open for reading only")]
    ReadOnly,
    /// An earlier write or sync failed, and a retried sync could report a success that it lacks.
    #[error("an earlier write failed, so this file takes no more commits: save to another path")]
    Failed,
    /// The file holds as many nodes as ids can name.
    #[error("the file has reached its limit of 35 GiB: compact it")]
    Full,
}

impl FileProblem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error::File(Box::new(FileError { path: path.to_owned(), problem: self }))
    }
}

/// Names the file and the action in an error of the operating system.
pub(crate) trait IoContext<T> {
    fn context(self, action: &'static str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn context(self, action: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| FileProblem::Io { action, cause }.at(path))
    }
}

/// Fails unless a number `holds` to what is `expected` of it.
pub(crate) fn require(
    what: &'static str,
    value: f64,
    holds: bool,
    expected: &'static str,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::InvalidNumber { what, value, expected }) }
}
