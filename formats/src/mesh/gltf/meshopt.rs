//! Buffer views that are compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use meshoptimizer_rs::{Error, Limits, Workspace, codec};

use super::document::Meshopt;
use crate::error::{Problem, Result};
use crate::input::MAX_BULK_BYTES;

/// The most bytes that one byte can expand to, in any mode. A block of 256 equal bytes takes two
/// bits.
const MAX_COMPRESSION_RATIO: u128 = 1024;

/// The bytes of a view, from those that its extension points to.
pub(super) fn decode(view: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>> {
    let count = view.count.get();
    let stride = view.byte_stride.get();
    if count as u128 * stride as u128 > bytes.len() as u128 * MAX_COMPRESSION_RATIO {
        return Err(Problem::Invalid(format!(
            "it claims {count} elements of {stride} bytes, which {} bytes of meshopt cannot hold",
            bytes.len()
        )));
    }
    let unsupported =
        |what: String| Problem::Unsupported(format!("meshopt's {what} is not supported"));
    let damaged = |error| match error {
        Error::UnsupportedVersion => unsupported("version in this file".into()),
        error => Problem::Invalid(format!("its meshopt data is damaged: {error}")),
    };
    let max_bytes = MAX_BULK_BYTES.try_into().unwrap_or(usize::MAX);
    let workspace = &mut Workspace::new(Limits { max_bytes, ..Limits::default() });

    let decode = match view.mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer,
        "TRIANGLES" => codec::decode_index_buffer,
        "INDICES" => codec::decode_index_sequence,
        mode => return Err(unsupported(format!("mode {mode:?}"))),
    };
    let mut decoded = decode(count, stride, bytes, workspace).map_err(damaged)?;
    let filter = match view.filter.as_deref() {
        None | Some("NONE") => return Ok(decoded),
        Some("OCTAHEDRAL") => codec::decode_filter_oct,
        Some("QUATERNION") => codec::decode_filter_quat,
        Some("EXPONENTIAL") => codec::decode_filter_exp,
        Some("COLOR") => codec::decode_filter_color,
        Some(filter) => return Err(unsupported(format!("filter {filter:?}"))),
    };
    filter(&mut decoded, count, stride, workspace).map_err(damaged)?;
    Ok(decoded)
}
