//! Opening the files that are read. One that is too long is refused before any of it is read.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::Format;
use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;

/// The most bytes in a mesh's file, in a file that it names, and in a pack.
pub(crate) const MAX_BULK_BYTES: u64 = 8 << 30;
/// The most bytes in a blockset, or in a list of sites.
pub(crate) const MAX_LIST_BYTES: u64 = 256 << 20;

/// Reads a file whole, within the limit of its format.
pub(crate) fn read(path: &Path, format: Format) -> Result<Vec<u8>> {
    let limit = match format {
        Format::Hgt | Format::Raw => MAX_PIXELS * size_of::<u16>() as u64,
        Format::Anvil | Format::Asc | Format::Binvox | Format::Json | Format::Png | Format::Vox => {
            2 << 30
        }
        _ => MAX_BULK_BYTES,
    };
    read_up_to(path, limit)
}

pub(crate) fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = open(path)?;
    let length = file.metadata()?.len();
    let mut bytes = Vec::new();
    check_limit("bytes", length.into(), limit)?;
    bytes.try_reserve_exact(length as usize).map_err(std::io::Error::from)?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Opens a regular file. A named pipe would be waited on for ever, and a device may have no end.
pub(crate) fn open(path: &Path) -> Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(Problem::Unsupported("it is not a regular file".into()));
    }
    crate::sources::record(path);
    Ok(File::open(path)?)
}
