//! What can go wrong, with the value and the limit.

use std::io;
use std::sync::Arc;

use budwood_octree::{Digest, MaterialId, Region};

use crate::id::{InstanceId, LayerId};

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused. A failed operation changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A problem with coordinates, shapes or the world's file.
    #[error(transparent)]
    Octree(#[from] budwood_octree::Error),
    /// A stream could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A voxel was given a material that the palette lacks.
    #[error("material {0} is not defined in this world")]
    UnknownMaterial(MaterialId),
    /// A material was defined for a slot that has another.
    #[error("material {0} is already defined differently")]
    MaterialTaken(MaterialId),
    /// Every slot of the palette is in use.
    #[error("the palette is full: a world has room for 32,766 materials")]
    PaletteFull,
    /// A run of roles would pass the last material id, or start at air.
    #[error("{roles} roles do not fit from base {base}: ids run from 1 to 32766")]
    InvalidBase {
        /// The id of role 1.
        base: MaterialId,
        /// How many roles there are.
        roles: usize,
    },
    /// A key of the palette was given other roles than those that it has.
    #[error("the key {0:?} already has other roles or slots")]
    OtherRoles(String),
    /// The palette has no such key, or the key no such role.
    #[error("there is no role {role:?} under the key {key:?}")]
    UnknownRole {
        /// The key.
        key: String,
        /// The role's id.
        role: String,
    },
    /// Ground was to stand for water or glass, or they for ground.
    #[error("material {0} cannot change between ground and open: replace it by another")]
    OtherKind(MaterialId),
    /// A model is too large, or its bytes make no sense.
    #[error("the model is invalid: {0}")]
    InvalidModel(String),
    /// Bones, a clip or a pose make no sense.
    #[error("the rig is invalid: {0}")]
    InvalidRig(String),
    /// An instance's numbers make no sense.
    #[error("the instance is invalid: {0}")]
    InvalidInstance(String),
    /// A scatter's numbers make no sense.
    #[error("{0}")]
    InvalidScatter(String),
    /// A body, or the way that it is to move, makes no sense.
    #[error("{0}")]
    InvalidMotion(String),
    /// A name is empty or too long.
    #[error("the name of {of} has {length} characters, but must have from 1 to 200")]
    InvalidName {
        /// What it is the name of.
        of: &'static str,
        /// The name's length, in bytes.
        length: usize,
    },
    /// No layer has this id.
    #[error("the world has no layer {0}")]
    UnknownLayer(LayerId),
    /// A layer cannot be as it was asked to be.
    #[error("the layer is invalid: {0}")]
    InvalidLayer(String),
    /// An object's numbers make no sense, or it has no layer.
    #[error("the object is invalid: {0}")]
    InvalidObject(String),
    /// A value on a voxel is not JSON, or not of the type that was asked for.
    #[error("the data is invalid: {0}")]
    InvalidData(String),
    /// A value on a voxel is longer than [`Json::MAX_BYTES`](crate::Json::MAX_BYTES).
    #[error("the value has {bytes} bytes of JSON, over the limit of 65,536: split it among keys")]
    DataTooLarge {
        /// The length of its text.
        bytes: usize,
    },
    /// Bytes are not a whole, undamaged message of commands.
    #[error("cannot read the message: {0}")]
    InvalidMessage(String),
    /// An entity was to be removed while something shows it.
    #[error("the entity {id:?} cannot be removed: {user} shows it")]
    EntityInUse {
        /// The entity's id.
        id: String,
        /// An instance or a site that shows it.
        user: String,
    },
    /// No template has this name.
    #[error("the world has no template {0:?}")]
    UnknownTemplate(String),
    /// A blockset, or its atlas or one of its blocks, makes no sense.
    #[error("the blockset is invalid: {0}")]
    InvalidBlockset(String),
    /// No linked blockset has this name.
    #[error("the world has no blockset {0:?}")]
    UnknownBlockset(String),
    /// No linked blockset has this block.
    #[error("no linked blockset has the block {0:?}: a name is of the form \"basic:brick\"")]
    UnknownBlock(String),
    /// A block cannot join what a cell holds.
    #[error("a block cannot share the cell at {at}: {problem}")]
    CannotMerge {
        /// The cell.
        at: glam::I64Vec3,
        /// The reason why it cannot.
        problem: &'static str,
    },
    /// A material of blocks was to be restyled, or another was to become one.
    #[error(
        "material {0} cannot be restyled to or from a block: redefine the block, or replace it"
    )]
    RestyledBlock(MaterialId),
    /// A text is not the JSON form of a world, or a world is too large for that.
    #[error("{place}: {problem}")]
    InvalidDocument {
        /// Where in the document.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// There are only eight orientations.
    #[error("the orientation is {0}, but must be from 0 to 7")]
    InvalidOrientation(u8),
    /// An entity was given an id that another has.
    #[error("the world already has another entity with the id {0:?}")]
    EntityTaken(String),
    /// The world has no entity with this id.
    #[error("the world has no entity {0:?}")]
    UnknownEntity(String),
    /// The world has no instance with this id.
    #[error("the world has no instance {0}")]
    UnknownInstance(InstanceId),
    /// A site's numbers make no sense, or its id is taken.
    #[error("{site}: {problem}")]
    InvalidSite {
        /// Its id and label, as far as they are known.
        site: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A text is not a list of sites.
    #[error("cannot read the sites, which must be a JSON array of objects: {0}")]
    InvalidSites(String),
    /// A generator's own error.
    #[error("the generator failed: {0}")]
    Generator(Box<dyn std::error::Error + Send + Sync>),
    /// A chunk could not be streamed in.
    #[error("the chunk at {} stays unbuilt: {cause}", region.min())]
    Chunk {
        /// The chunk's box, in voxels.
        region: Region,
        /// The error that generating it gave.
        cause: Arc<Error>,
    },
    /// A wait was cancelled, or its streamer dropped.
    #[error("the wait was cancelled")]
    Cancelled,
    /// A streamer was stepped with another world than its own.
    #[error("the streamer is of another world")]
    ForeignStreamer,
    /// A command's text is wrong.
    #[error("{0}")]
    InvalidCommand(String),
    /// Something is wrong with one line of commands.
    #[error("line {line}: {cause}")]
    AtLine {
        /// The line's number, from 1.
        line: u64,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A camera or a picture's settings make no sense.
    #[error("{0}")]
    InvalidView(String),
    /// A section of the world's file has valid checksums but cannot be understood.
    #[error("the world's {section} section is malformed: {reason}")]
    Malformed {
        /// The section's name.
        section: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// Bytes are not a whole, undamaged pack.
    #[error("cannot read the pack: {0}")]
    InvalidPack(String),
    /// A difference was offered to another world than the one that it was taken from.
    #[error(
        "the pack is a difference from the world with digest {base}, but this world has {found}"
    )]
    WrongBase {
        /// The digest that the difference applies to.
        base: Digest,
        /// This world's digest.
        found: Digest,
    },
    /// A difference fits the world's digest, but not what else the world has gained since.
    #[error("the difference cannot be repeated in this world: {0}; merge the whole world instead")]
    Diverged(String),
    /// Voxels are needed from a generator that this program does not have.
    #[error("the world needs the generator {0}, which this program does not have")]
    MissingGenerator(String),
    /// Two things that must come from the same generator do not.
    #[error("this world is generated by {this}, and the other by {other}")]
    OtherGenerator {
        /// This world's generator.
        this: String,
        /// The other's.
        other: String,
    },
    /// A generator or a model has a role that it did not declare.
    #[error("role {role} was written, but only {declared} are declared")]
    UndeclaredRole {
        /// The role written.
        role: u16,
        /// The number of roles that are declared.
        declared: usize,
    },
    /// Generating would take too long.
    #[error(
        "that would generate more than the limit of {limit} chunks: ask for a smaller box or view distance"
    )]
    TooMuchToGenerate {
        /// The most chunks that one call may generate.
        limit: usize,
    },
    /// Telling a merge's edits from its baked ground would take too long.
    #[error(
        "telling edits from baked ground would generate more than the limit of {limit} chunks: \
         export the other world in smaller boxes, and merge those"
    )]
    TooMuchToMerge {
        /// The most chunks that one merge may generate.
        limit: usize,
    },
    /// A piece was asked for that is over the caller's limit.
    #[error("the piece at {at} has more voxels than the limit of {limit}")]
    PieceTooLarge {
        /// A voxel of the piece.
        at: glam::I64Vec3,
        /// The most voxels that it was to have.
        limit: u64,
    },
    /// The limit for a piece is too high.
    #[error("the limit for a piece is {0} voxels, but must be at most 2^24")]
    InvalidPieceLimit(u64),
    /// Looking for loose pieces would take too long.
    #[error("the edit has dug into more than the limit of {limit} bricks: dig in smaller steps")]
    TooMuchRemoved {
        /// The most bricks, of 4 x 4 x 4 voxels, that are searched.
        limit: usize,
    },
    /// Counting pieces would take too much memory.
    #[error("more than the limit of {limit} pieces meet in one node, so they cannot be counted")]
    TooManyPieces {
        /// The most pieces that may reach the faces of one node's children.
        limit: usize,
    },
    /// A piece is buried too deep to land.
    #[error("the piece has no room to land at {at}, nor in the {limit} voxels above")]
    NoRoomToLand {
        /// Where one of its voxels was to go.
        at: glam::I64Vec3,
        /// How far up a free voxel is looked for.
        limit: i64,
    },
    /// A shard's number is not below the number of shards.
    #[error("there is no shard {index} of {count}: shards are numbered from 0")]
    InvalidShard {
        /// The shard asked for.
        index: u32,
        /// How many there are.
        count: u32,
    },
    /// A checkpoint was offered to a world that it was not taken from.
    #[error("the checkpoint is of another world")]
    ForeignCheckpoint,
    /// The history does not reach a revision.
    #[error("revision {0} is not in the world's history")]
    UnknownRevision(u64),
    /// A file's units cannot be those of a world.
    #[error("a voxel of size {voxel_size} from {origin} is not finite, or has no volume")]
    InvalidUnits {
        /// The file's coordinates for the corner of the import.
        origin: glam::DVec3,
        /// The size of a voxel in the file's units.
        voxel_size: glam::DVec3,
    },
}

impl Error {
    pub(crate) fn malformed(section: &'static str, reason: impl ToString) -> Self {
        Self::Malformed { section, reason: reason.to_string() }
    }
}
