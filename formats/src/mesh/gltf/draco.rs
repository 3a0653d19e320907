//! Primitives that are compressed with Draco, in `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, FaceIndex, Mesh, MeshDecoder};

use super::document::JsonUint;
use crate::error::{Problem, Result};

/// Room for every attribute that a vertex is likely to have.
const MAX_BYTES_PER_VERTEX: u64 = 512;

pub(super) struct DracoMesh(Mesh);

impl DracoMesh {
    /// Decodes a stream for which the document claims this many triangles. A few bytes can hold any
    /// number of them, so the claim is what bounds the memory.
    pub(super) fn decode(bytes: &[u8], triangles: u64) -> Result<Self> {
        // Encoders split vertices along seams, so only the corners bound their number.
        let vertices = 3 * triangles;
        let limits = DecodeLimits::default()
            .with_max_faces(triangles)
            .with_max_points(vertices)
            .with_max_decoded_bytes(vertices * MAX_BYTES_PER_VERTEX);
        let mut mesh = Mesh::new();
        let mut buffer = DecoderBuffer::new(bytes).with_limits(limits);
        MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(|error| match error.kind() {
            ErrorKind::BitstreamVersionUnsupported
            | ErrorKind::UnsupportedVersion
            | ErrorKind::UnknownVersion
            | ErrorKind::UnsupportedFeature => {
                Problem::Unsupported(format!("this form of Draco is not supported: {error}"))
            }
            ErrorKind::LimitExceeded => Problem::Invalid(format!(
                "its Draco data is larger than its accessors say: {error}"
            )),
            _ => Problem::Invalid(format!("its Draco data is damaged: {error}")),
        })?;
        if mesh.num_points() as u64 > vertices {
            return Err(Problem::Invalid("its Draco data has more vertices than corners".into()));
        }
        Ok(Self(mesh))
    }

    /// Three vertices for each triangle.
    pub(super) fn indices(&self) -> Vec<usize> {
        let faces = (0..self.0.num_faces() as u32).map(|nth| self.0.face(FaceIndex(nth)));
        faces.flatten().map(|point| point.0 as usize).collect()
    }

    /// The first `N` components of the attribute with this id, for each vertex.
    pub(super) fn attribute<const N: usize>(&self, id: JsonUint) -> Result<Vec<[f64; N]>> {
        let attribute = u32::try_from(id.0).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let attribute = attribute
            .ok_or_else(|| Problem::Invalid(format!("its Draco data has no attribute {id}")))?;
        let numbers = attribute.read_f32s(self.0.num_points(), N);
        Ok(numbers.as_chunks().0.iter().map(|element| element.map(f64::from)).collect())
    }
}
