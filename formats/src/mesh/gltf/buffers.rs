//! A document's buffers, and the arrays of numbers in them.

use std::borrow::Cow;
use std::cell::OnceCell;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::document::{Accessor, Document, JsonUint, Sparse};
use super::meshopt;
use crate::error::{Problem, Result, check_limit};
use crate::folder::Folder;
use crate::mesh::model::MAX_VERTICES;
use crate::scalar::{ByteOrder, Scalar};
use crate::text::quote;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// Zeros take no room in a file. An accessor of more than these must have as many bytes behind it.
const MAX_UNBACKED_ELEMENTS: u64 = 1 << 16;

/// The buffers and the compressed views, each read when it is first needed.
pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    binary: Option<&'a [u8]>,
    folder: Folder,
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
    decoded_views: Vec<OnceCell<Vec<u8>>>,
}

/// How an accessor's elements are stored.
#[derive(Clone, Copy)]
pub(super) struct AccessorLayout {
    scalar: Scalar,
    pub(super) components: usize,
    /// What each number is divided by, if it is normalised.
    normalizer: Option<f64>,
}

impl AccessorLayout {
    fn of(accessor: &Accessor) -> Result<Self> {
        let (scalar, normalizer) = scalar(accessor.component_type)?;
        let components = match accessor.kind.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" | "MAT2" => 4,
            "MAT3" => 9,
            "MAT4" => 16,
            kind => {
                return Err(Problem::Invalid(format!(
                    "its type {kind:?} is not one that glTF defines"
                )));
            }
        };
        Ok(Self { scalar, components, normalizer: normalizer.filter(|_| accessor.normalized) })
    }

    /// The value of a stored number.
    #[inline]
    pub(super) fn value(self, number: f64) -> f64 {
        self.normalizer.map_or(number, |normalizer| (number / normalizer).max(-1.0))
    }
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document, binary: Option<&'a [u8]>, folder: Folder) -> Self {
        let buffers = vec![OnceCell::new(); document.buffers.len()];
        let decoded_views = vec![OnceCell::new(); document.buffer_views.len()];
        Self { document, binary, folder, buffers, decoded_views }
    }

    pub(super) fn accessor(&self, index: JsonUint) -> Result<&'a Accessor> {
        index.of(&self.document.accessors, "accessor")
    }

    pub(super) fn layout(&self, index: JsonUint) -> Result<AccessorLayout> {
        AccessorLayout::of(self.accessor(index)?)
            .map_err(|cause| cause.within(format_args!("accessor {index}")))
    }

    /// Whether an accessor has no data, which the format allows, and defines as zeros.
    pub(super) fn is_blank(&self, index: JsonUint) -> bool {
        self.accessor(index).is_ok_and(|it| it.buffer_view.is_none() && it.sparse.is_none())
    }

    /// The first `N` components of each element of an accessor. Other data has shown that there may
    /// well be `plausible` elements.
    pub(super) fn read<const N: usize>(
        &self,
        index: JsonUint,
        plausible: usize,
    ) -> Result<Vec<[f64; N]>> {
        self.read_accessor(self.accessor(index)?, plausible as u64)
            .map_err(|cause| cause.within(format_args!("accessor {index}")))
    }

    /// The bytes of a buffer view.
    pub(super) fn view(&self, index: JsonUint) -> Result<&[u8]> {
        let view = index.of(&self.document.buffer_views, "buffer view")?;
        let span = |buffer: JsonUint, offset: JsonUint, length: JsonUint| {
            let bytes = self.buffer(buffer)?;
            slice(bytes, offset.0, length.0.into()).ok_or_else(|| {
                Problem::Invalid(format!(
                    "buffer view {index} claims {length} bytes from offset {offset}, \
                     but buffer {buffer} is truncated at {}",
                    bytes.len()
                ))
            })
        };
        let Some(packed) = &view.extensions.meshopt else {
            return span(view.buffer, view.byte_offset, view.byte_length);
        };
        let slot = &self.decoded_views[index.get()];
        if let Some(bytes) = slot.get() {
            return Ok(bytes);
        }
        let bytes =
            meshopt::decode(packed, span(packed.buffer, packed.byte_offset, packed.byte_length)?)
                .map_err(|cause| cause.within(format_args!("buffer view {index}")))?;
        Ok(slot.get_or_init(|| bytes))
    }

    fn buffer(&self, index: JsonUint) -> Result<&[u8]> {
        let buffer = index.of(&self.document.buffers, "buffer")?;
        let slot = &self.buffers[index.get()];
        if let Some(bytes) = slot.get() {
            return Ok(bytes);
        }
        let bytes = match (&buffer.uri, self.binary) {
            (Some(uri), _) => {
                Cow::Owned(load(uri, |name| self.folder.read(name)).map_err(|cause| {
                    cause.within(format_args!("buffer {index}, {}", quote(uri.as_bytes())))
                })?)
            }
            (None, Some(binary)) => Cow::Borrowed(binary),
            (None, None) => {
                let problem =
                    format!("buffer {index} is missing: it has no URI and no binary chunk");
                return Err(Problem::Invalid(problem));
            }
        };
        Ok(slot.get_or_init(|| bytes))
    }

    fn read_accessor<const N: usize>(
        &self,
        accessor: &Accessor,
        plausible: u64,
    ) -> Result<Vec<[f64; N]>> {
        let layout = AccessorLayout::of(accessor)?;
        if layout.components < N {
            return Err(Problem::Invalid(format!(
                "it has {} components, and needs {N}",
                layout.components
            )));
        }
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset, accessor.count, layout)?,
            None => {
                let values = accessor.sparse.as_ref().map(|it| self.view(it.values.buffer_view));
                let bytes = values.transpose()?.map_or(0, <[u8]>::len) as u64;
                let limit = plausible.max(bytes).clamp(MAX_UNBACKED_ELEMENTS, MAX_VERTICES);
                check_limit("elements that no buffer holds", accessor.count.0.into(), limit)?;
                vec![[0.0; N]; accessor.count.get()]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, layout, &mut elements)?;
        }
        Ok(elements)
    }

    fn substitute<const N: usize>(
        &self,
        Sparse { count, indices, values }: &Sparse,
        layout: AccessorLayout,
        elements: &mut [[f64; N]],
    ) -> Result<()> {
        let (scalar, _) = scalar(indices.component_type)?;
        let plain = AccessorLayout { scalar, components: 1, normalizer: None };
        let places = self.elements(indices.buffer_view, indices.byte_offset, *count, plain)?;
        let values = self.elements(values.buffer_view, values.byte_offset, *count, layout)?;
        let length = elements.len();
        for ([place], value) in places.into_iter().zip(values) {
            *elements.get_mut(place as usize).ok_or_else(|| {
                Problem::Invalid(format!("a sparse index is {place}, and it has {length} elements"))
            })? = value;
        }
        Ok(())
    }

    fn elements<const N: usize>(
        &self,
        view: JsonUint,
        JsonUint(offset): JsonUint,
        JsonUint(count): JsonUint,
        layout @ AccessorLayout { scalar, components, .. }: AccessorLayout,
    ) -> Result<Vec<[f64; N]>> {
        let bytes = self.view(view)?;
        let size = scalar.width() * components;
        let stride = self.document.buffer_views[view.get()].byte_stride.get().max(size);
        let needed =
            count.checked_sub(1).map_or(0, |last| u128::from(last) * stride as u128 + size as u128);
        let bytes = slice(bytes, offset, needed).ok_or_else(|| {
            Problem::Invalid(format!(
                "it claims {count} elements, which need {needed} bytes from offset {offset}, \
                 but buffer view {view} has only {}",
                bytes.len()
            ))
        })?;
        check_limit("elements", count.into(), MAX_VERTICES)?;
        let component = |element: &[u8], nth: usize| {
            layout.value(scalar.decode(&element[nth * scalar.width()..], ByteOrder::Little))
        };
        Ok(bytes
            .chunks(stride)
            .map(|element| std::array::from_fn(|nth| component(element, nth)))
            .collect())
    }
}

/// The bytes in a data URI, or else those that `read` gives for the file that the URI names.
pub(super) fn load(uri: &str, read: impl FnOnce(&str) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let Some((kind, text)) = uri.strip_prefix("data:").and_then(|data| data.split_once(',')) else {
        return read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    };
    let bytes = Cow::from(percent_encoding::percent_decode_str(text));
    if kind.ends_with(";base64") {
        BASE64.decode(bytes).map_err(|error| Problem::Invalid(format!("bad Base64: {error}")))
    } else {
        Ok(bytes.into_owned())
    }
}

/// A component's type by its code in OpenGL, with the number that stands for 1 if it can be normalised.
fn scalar(code: JsonUint) -> Result<(Scalar, Option<f64>)> {
    Ok(match code.0 {
        5120 => (Scalar::I8, Some(i8::MAX.into())),
        5121 => (Scalar::U8, Some(u8::MAX.into())),
        5122 => (Scalar::I16, Some(i16::MAX.into())),
        5123 => (Scalar::U16, Some(u16::MAX.into())),
        5125 => (Scalar::U32, None),
        5126 => (Scalar::F32, None),
        _ => {
            return Err(Problem::Invalid(format!(
                "its component type {code} is not one that glTF defines"
            )));
        }
    })
}

fn slice(bytes: &[u8], offset: u64, length: u128) -> Option<&[u8]> {
    bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
}
