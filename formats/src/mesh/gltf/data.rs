//! A document's buffers, and the arrays of numbers in them.

use std::borrow::Cow;
use std::cell::OnceCell;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf_json::accessor::sparse::Sparse;
use gltf_json::accessor::{Accessor, ComponentType};
use gltf_json::buffer::{Buffer, View};
use gltf_json::{Index, Root};

use super::{get, known};
use crate::error::{Problem, Result, check_limit};
use crate::folder::Folder;
use crate::mesh::model::MAX_VERTICES;
use crate::scalar::{ByteOrder, Scalar};
use crate::text::quote;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The buffers, each read when it is first needed.
pub(super) struct Data<'a> {
    root: &'a Root,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Cow<'a, [u8]>>>,
}

/// How an accessor's elements lie in a view.
#[derive(Clone, Copy)]
struct Layout {
    scalar: Scalar,
    components: usize,
    /// What each number is divided by, if it is normalised.
    full: Option<f64>,
}

impl<'a> Data<'a> {
    pub(super) fn new(root: &'a Root, binary: Option<&'a [u8]>) -> Self {
        Self { root, binary, buffers: vec![OnceCell::new(); root.buffers.len()] }
    }

    /// The first `N` components of each element of an accessor.
    pub(super) fn read<const N: usize>(
        &self,
        index: Index<Accessor>,
        folder: &Folder,
    ) -> Result<Vec<[f64; N]>> {
        let accessor = get(self.root, index, "accessor")?;
        self.read_accessor(accessor, folder)
            .map_err(|cause| Problem::Invalid(format!("accessor {index}: {cause}")))
    }

    /// Whether an accessor has no data, which the format allows, and defines as zeros.
    pub(super) fn is_blank(&self, index: Index<Accessor>) -> bool {
        self.root.get(index).is_some_and(|it| it.buffer_view.is_none() && it.sparse.is_none())
    }

    /// The bytes of a buffer view.
    pub(super) fn view(&self, index: Index<View>, folder: &Folder) -> Result<&[u8]> {
        let view = get(self.root, index, "buffer view")?;
        let buffer = self.buffer(view.buffer, folder)?;
        let (offset, length) = (view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        slice(buffer, offset, length.into()).ok_or_else(|| {
            Problem::Invalid(format!(
                "buffer view {index} claims {length} bytes from offset {offset}, \
                 but buffer {} is truncated at {}",
                view.buffer,
                buffer.len()
            ))
        })
    }

    fn buffer(&self, index: Index<Buffer>, folder: &Folder) -> Result<&[u8]> {
        let (buffer, slot) = (get(self.root, index, "buffer")?, &self.buffers[index.value()]);
        if let Some(bytes) = slot.get() {
            return Ok(bytes);
        }
        let bytes = match (&buffer.uri, self.binary) {
            (Some(uri), _) => Cow::Owned(load(uri, |name| folder.read(name)).map_err(|cause| {
                Problem::Invalid(format!("buffer {index}, {}: {cause}", quote(uri.as_bytes())))
            })?),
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
        folder: &Folder,
    ) -> Result<Vec<[f64; N]>> {
        let (scalar, full) = scalar(known(accessor.component_type, "its component type")?.0);
        let components = known(accessor.type_, "its type")?.multiplicity();
        if components < N {
            return Err(Problem::Invalid(format!("it has {components} components, and needs {N}")));
        }
        let layout = Layout { scalar, components, full: full.filter(|_| accessor.normalized) };
        let (offset, count) = (accessor.byte_offset.unwrap_or_default().0, accessor.count.0);
        let mut elements = match (accessor.buffer_view, &accessor.sparse) {
            (Some(view), _) => self.elements(view, offset, count, layout, folder)?,
            // Zeros take no room in the file, so only its size can show that a count is absurd.
            (None, Some(sparse)) => {
                let buffer = get(self.root, sparse.values.buffer_view, "buffer view")?.buffer;
                let bytes = self.buffer(buffer, folder)?.len() as u64;
                check_limit(
                    "elements that no buffer holds",
                    count.into(),
                    bytes.min(MAX_VERTICES),
                )?;
                vec![[0.0; N]; count as usize]
            }
            (None, None) => return Err(Problem::Invalid("it has no buffer view".into())),
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, layout, &mut elements, folder)?;
        }
        Ok(elements)
    }

    fn substitute<const N: usize>(
        &self,
        Sparse { count, indices, values, .. }: &Sparse,
        layout: Layout,
        elements: &mut [[f64; N]],
        folder: &Folder,
    ) -> Result<()> {
        let (scalar, _) = scalar(known(indices.component_type, "its sparse indices' type")?.0);
        let plain = Layout { scalar, components: 1, full: None };
        let places =
            self.elements(indices.buffer_view, indices.byte_offset.0, count.0, plain, folder)?;
        let values =
            self.elements(values.buffer_view, values.byte_offset.0, count.0, layout, folder)?;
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
        view: Index<View>,
        offset: u64,
        count: u64,
        Layout { scalar, components, full }: Layout,
        folder: &Folder,
    ) -> Result<Vec<[f64; N]>> {
        let (bytes, size) = (self.view(view, folder)?, scalar.width() * components);
        let stride = get(self.root, view, "buffer view")?.byte_stride.map_or(0, |stride| stride.0);
        let stride = stride.max(size);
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
            let number = scalar.decode(&element[nth * scalar.width()..], ByteOrder::Little);
            full.map_or(number, |full| (number / full).max(-1.0))
        };
        Ok(bytes
            .chunks(stride)
            .map(|element| std::array::from_fn(|nth| component(element, nth)))
            .collect())
    }
}

/// The bytes in a data URI, or else those that `read` gives for the file that the URI names.
pub(super) fn load(uri: &str, read: impl FnOnce(&str) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        Some((_, text)) => {
            BASE64.decode(text).map_err(|error| Problem::Invalid(format!("bad Base64: {error}")))
        }
        None => read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

/// A component's type, with the number that stands for 1 if it can be normalised.
fn scalar(component: ComponentType) -> (Scalar, Option<f64>) {
    match component {
        ComponentType::I8 => (Scalar::I8, Some(i8::MAX.into())),
        ComponentType::U8 => (Scalar::U8, Some(u8::MAX.into())),
        ComponentType::I16 => (Scalar::I16, Some(i16::MAX.into())),
        ComponentType::U16 => (Scalar::U16, Some(u16::MAX.into())),
        ComponentType::U32 => (Scalar::U32, None),
        ComponentType::F32 => (Scalar::F32, None),
    }
}

fn slice(bytes: &[u8], offset: u64, length: u128) -> Option<&[u8]> {
    bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
}
