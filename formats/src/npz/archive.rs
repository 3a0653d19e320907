//! A ZIP file of `.npy` files.

use std::io::{Read, Seek, SeekFrom};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::arrays::MAX_ELEMENTS;
use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_DEFLATE_RATIO;
use crate::npy::ArrayHeader;

pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    length: u64,
}

impl<R: Read + Seek> Archive<R> {
    pub(super) fn open(mut file: R) -> Result<Self> {
        let length = file.seek(SeekFrom::End(0))?;
        Ok(Self { zip: ZipArchive::new(file).map_err(damaged)?, length })
    }

    /// The arrays' names.
    pub(super) fn names(&self) -> Vec<String> {
        let files = self.zip.file_names().flatten();
        files.filter_map(|file| file.strip_suffix(".npy").map(str::to_owned)).collect()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(&format!("{name}.npy")).is_some()
    }

    /// Reads an array of bytes that are JSON.
    pub(super) fn read_json<T: serde::de::DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.read(name, |_, data| {
            serde_json::from_reader(data).map_err(|error| Problem::Invalid(error.to_string()))
        })
    }

    /// Gives `read` an array's header and data. An error names the array.
    pub(super) fn read<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&ArrayHeader, &mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let entry = self.zip.by_name(&format!("{name}.npy")).map_err(damaged);
        let result = entry.and_then(|mut entry| {
            let is_stored = entry.compression() == CompressionMethod::Stored;
            let most = self.length.saturating_mul(if is_stored { 1 } else { MAX_DEFLATE_RATIO });
            let length = entry.size().min(most);
            let header = ArrayHeader::read(&mut entry, length)?;
            check_limit("elements", header.len().into(), MAX_ELEMENTS)?;
            read(&header, &mut entry)
        });
        result.map_err(|cause| match cause {
            Problem::Io(error) => {
                Problem::Invalid(format!("array {name:?} is truncated or damaged: {error}"))
            }
            cause => Problem::Invalid(format!("array {name:?}: {cause}")),
        })
    }
}

fn damaged(error: ZipError) -> Problem {
    match error {
        ZipError::FileNotFound => Problem::Invalid("it is missing".into()),
        error => {
            Problem::Invalid(format!("the file is truncated, or is no NumPy archive: {error}"))
        }
    }
}
