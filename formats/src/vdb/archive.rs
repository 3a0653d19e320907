//! A file's header, and what it says of each grid before its tree.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use glam::DAffine3;
use serde::Serialize;

use super::codec::{Codec, ValueType};
use super::cursor::Cursor;
use super::transform::{self, Orientation};
use super::tree::Tree;
use crate::error::{Problem, Result, check_limit};
use crate::format::Format;
use crate::input;
use crate::instances::counted;

pub(super) const MAGIC: [u8; 8] = *b" BDV\0\0\0\0";
const VERSIONS: std::ops::RangeInclusive<u32> = 222..=225;
const UUID_BYTES: usize = 36;
const MAX_GRIDS: u64 = 1 << 16;
/// The most bytes in a grid's name, its type or its class.
const MAX_NAME_BYTES: u64 = 1024;

/// The keys of a grid's metadata, and the class of a signed distance field.
pub(super) const CLASS: &str = "class";
pub(super) const VOXEL_COUNT: &str = "file_voxel_count";
pub(super) const PALETTE: &str = "budwood_palette";
pub(super) const LEVEL_SET: &str = "level set";
/// The name of the grid that gives a level set its materials.
pub(super) const MATERIALS: &str = "materials";

/// What an OpenVDB file says of one of its grids. It displays as a line for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Grid {
    /// The name that [`Import::grid`](crate::Import::grid) takes. Grids that share a name, or have
    /// none, are numbered as in `density[1]`.
    pub name: String,
    /// OpenVDB's name for the type of its values, such as `float`, `int32` or `vec3s`.
    pub value_type: String,
    /// Its class, such as `level set` or `fog volume`, if it has one.
    pub class: Option<String>,
    /// The number of its active voxels, if the file gives that.
    pub active_voxels: Option<u64>,
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.name, self.value_type.escape_debug())?;
        self.class.iter().try_for_each(|class| write!(f, ", {}", class.escape_debug()))?;
        let active = self.active_voxels.map(|count| counted(count as usize, "active voxel"));
        active.iter().try_for_each(|active| write!(f, ", {active}"))
    }
}

/// Lists the grids of an OpenVDB file, those that cannot be imported too.
///
/// ```
/// use budwood_formats::{Export, read_grids};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("empty.vdb");
/// Export::new(&path).write(&mut budwood_world::World::new())?;
/// let names = Vec::from_iter(read_grids(&path)?.into_iter().map(|grid| grid.name));
/// assert_eq!(names, ["surface", "materials"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_grids(path: impl AsRef<Path>) -> crate::Result<Vec<Grid>> {
    let path = path.as_ref();
    let list =
        || Ok(read(&input::read(path, Format::Vdb)?)?.into_iter().map(|it| it.grid).collect());
    list().map_err(|cause: Problem| cause.in_file(path))
}

/// A grid in a file's bytes.
pub(super) struct StoredGrid<'a> {
    pub(super) grid: Grid,
    /// `None` for a frustum.
    pub(super) transform: Option<DAffine3>,
    /// The definitions of its materials, if Budwood wrote it.
    pub(super) palette: &'a [u8],
    /// The widths of its tree's levels, as in `5_4_3`.
    shape: String,
    is_saved_as_half: bool,
    compression: u32,
    tree: Cursor<'a>,
}

/// Reads all of a file but its trees.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<StoredGrid<'_>>> {
    let mut cursor = Cursor::new(bytes);
    if bytes.starts_with(b"NanoVDB") {
        return Err(Problem::Unsupported("it is a NanoVDB file, which is not supported".into()));
    } else if !bytes.starts_with(&MAGIC) {
        return Err(cursor.fault("not an OpenVDB file: it does not start with \" BDV\""));
    }
    cursor.take(MAGIC.len())?;
    let version = cursor.u32()?;
    if !VERSIONS.contains(&version) {
        return Err(Problem::Unsupported(format!(
            "file version {version} is not supported, only {} to {}",
            VERSIONS.start(),
            VERSIONS.end()
        )));
    }
    let _library_version = [cursor.u32()?, cursor.u32()?];
    let has_offsets = cursor.u8()? != 0;
    cursor.take(UUID_BYTES)?;
    read_metadata(&mut cursor, |_, _| Ok(()))?;

    let count = cursor.u32()?;
    check_limit("grids", count.into(), MAX_GRIDS)?;
    let mut grids = Vec::<StoredGrid>::new();
    let mut numbers = HashMap::<_, usize>::new();
    for _ in 0..count {
        let name = cursor.string()?;
        let tree_type = cursor.string()?;
        let parent = cursor.string()?;
        let [_start, _leaves, end] = [cursor.i64()?, cursor.i64()?, cursor.i64()?];
        let mut grid = StoredGrid::read(&mut cursor, &text(name)?, &text(tree_type)?)?;
        if !parent.is_empty() {
            // An instance has a transform of its own, and an earlier grid's tree.
            let missing = || cursor.fault("a grid is an instance of one that is not there");
            let parent = &grids[*numbers.get(parent).ok_or_else(missing)?];
            grid.tree = parent.tree;
            grid.compression = parent.compression;
            grid.grid.active_voxels = parent.grid.active_voxels;
        } else if has_offsets {
            let length = usize::try_from(end).ok().and_then(|end| end.checked_sub(cursor.offset()));
            cursor
                .take(length.ok_or_else(|| cursor.fault("a grid ends before its tree starts"))?)?;
        } else {
            // A file that was written to a stream says nowhere where the next grid starts.
            Tree::read(&mut cursor, grid.codec(false)?, Orientation::IDENTITY)?;
        }
        numbers.insert(name, grids.len());
        grids.push(grid);
    }
    Ok(grids)
}

impl<'a> StoredGrid<'a> {
    fn read(cursor: &mut Cursor<'a>, name: &str, tree_type: &str) -> Result<Self> {
        // A name that is not unique has a record separator and a number after it.
        let name =
            name.split_once('\x1e').map_or(name.into(), |(name, nth)| format!("{name}[{nth}]"));
        let full_type = tree_type.strip_suffix("_HalfFloat");
        let parts = full_type.unwrap_or(tree_type).strip_prefix("Tree_");
        let (value_type, shape) =
            parts.and_then(|it| it.split_once('_')).unwrap_or((tree_type, ""));
        let mut grid =
            Grid { name, value_type: value_type.into(), class: None, active_voxels: None };

        let compression = cursor.u32()?;
        let mut palette = &[][..];
        read_metadata(cursor, |key, value| {
            match str::from_utf8(key) {
                Ok(CLASS) => grid.class = Some(text(value)?).filter(|class| class != "unknown"),
                Ok(VOXEL_COUNT) => {
                    grid.active_voxels = value.try_into().ok().map(u64::from_le_bytes)
                }
                Ok(PALETTE) => palette = value,
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self {
            grid,
            transform: transform::read(cursor)?,
            palette,
            shape: shape.into(),
            is_saved_as_half: full_type.is_some(),
            compression,
            tree: *cursor,
        })
    }

    /// The type of its values, if it is a grid that can be imported.
    pub(super) fn scalar_type(&self) -> Result<ValueType> {
        match self.codec(false)?.value_type {
            ValueType::Vector { .. } => Err(self.unsupported("a grid of vectors")),
            _ if self.transform.is_none() => Err(self.unsupported("a grid in a frustum")),
            value_type => Ok(value_type),
        }
    }

    pub(super) fn is_level_set(&self) -> bool {
        self.grid.class.as_deref() == Some(LEVEL_SET)
            && self.scalar_type().is_ok_and(ValueType::is_real)
    }

    pub(super) fn tree(&self, orientation: Orientation) -> Result<Tree<'a>> {
        Tree::read(&mut { self.tree }, self.codec(self.is_level_set())?, orientation)
    }

    fn codec(&self, keeps_inactive: bool) -> Result<Codec> {
        let name = &self.grid.value_type;
        let value_type = match ValueType::named(name) {
            None if name.starts_with("pt") => return Err(self.unsupported("a point grid")),
            None => return Err(self.unsupported(&format!("a grid of type {name:?}"))),
            Some(_) if self.shape != "5_4_3" => {
                return Err(self.unsupported(&format!("a tree of shape {:?}", self.shape)));
            }
            Some(value_type) => value_type,
        };
        let &Self { is_saved_as_half, compression, .. } = self;
        Ok(Codec { value_type, is_saved_as_half, compression, background: 0.0, keeps_inactive })
    }

    fn unsupported(&self, kind: &str) -> Problem {
        Problem::Unsupported(format!("{:?} is {kind}, which is not supported", self.grid.name))
    }
}

/// Shows `visit` the key and the value of each entry.
fn read_metadata<'a>(
    cursor: &mut Cursor<'a>,
    mut visit: impl FnMut(&'a [u8], &'a [u8]) -> Result<()>,
) -> Result<()> {
    for _ in 0..cursor.u32()? {
        let key = cursor.string()?;
        let _type_name = cursor.string()?;
        visit(key, cursor.string()?)?;
    }
    Ok(())
}

fn text(bytes: &[u8]) -> Result<String> {
    check_limit("bytes in a grid's name", bytes.len() as u128, MAX_NAME_BYTES)?;
    Ok(String::from_utf8_lossy(bytes).into_owned())
}
