//! Flattening a document's scene into one model, at rest: no skin, morph or animation is applied.

use glam::{DAffine3, DMat4, DVec2, DVec3, Mat4, Quat, Vec3};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use gltf_json::{Accessor, Index, Node, Root};

use super::data::Data;
use super::materials::Materials;
use super::{container, get, known};
use crate::error::{Problem, Result, check_limit};
use crate::folder::Folder;
use crate::mesh::model::{Corner, MAX_TRIANGLES, Model, from_linear};
use crate::text::without_mark;

/// Extensions under which the triangles cannot be read.
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Each primitive reads all of its list of vertices, however few of them it uses.
const MAX_VERTICES_READ: u64 = 1 << 32;

/// Reads a `.gltf` or a `.glb`, whichever the bytes are.
pub(in crate::mesh) fn read(bytes: &[u8], folder: &mut Folder) -> Result<Model> {
    let (document, binary) = container::split(bytes)?;
    let root = Root::from_slice(&without_mark(document)).map_err(|error| {
        Problem::Invalid(format!("the document is truncated, or is not glTF 2.0: {error}"))
    })?;
    if let Some(name) =
        root.extensions_required.iter().find(|name| COMPRESSIONS.contains(&name.as_str()))
    {
        return Err(Problem::Unsupported(format!(
            "the triangles are compressed with {name}: export the model without compression"
        )));
    }

    if root.extensions_required.iter().any(|name| name == INSTANCING) {
        return Err(Problem::Unsupported(format!(
            "its meshes are placed by {INSTANCING}: export the model with a node for each"
        )));
    } else if root.extensions_used.iter().any(|name| name == INSTANCING) {
        log::warn!("{INSTANCING} is not read, so each node shows its mesh once");
    }

    let instances = instances(&root)?;
    let data = Data::new(&root, binary);
    let materials = Materials::new(&root, &data);
    let mut builder = Builder { data: &data, materials, folder, model: Model::default() };
    for (primitive, transform) in instances {
        builder.add(primitive, transform)?;
    }
    Ok(builder.model)
}

/// Each primitive that the scene shows, with its place.
fn instances(root: &Root) -> Result<Vec<(&Primitive, DAffine3)>> {
    let scene = root.scene.map(|index| get(root, index, "scene")).transpose()?;
    let tops =
        scene.or(root.scenes.first()).map_or_else(|| orphans(root), |scene| scene.nodes.clone());
    let mut waiting: Vec<_> = tops.iter().rev().map(|&node| (node, DAffine3::IDENTITY)).collect();
    let (mut is_seen, mut meshes) = (vec![false; root.nodes.len()], Vec::new());
    while let Some((index, parent)) = waiting.pop() {
        let node = get(root, index, "node")?;
        if std::mem::replace(&mut is_seen[index.value()], true) {
            return Err(Problem::Invalid(format!(
                "node {index} has two parents, or is in a cycle"
            )));
        }
        let transform = parent * local_transform(node);
        waiting.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
        if let Some(mesh) = node.mesh {
            meshes.push((get(root, mesh, "mesh")?, transform));
        }
    }
    if root.nodes.is_empty() {
        meshes.extend(root.meshes.iter().map(|mesh| (mesh, DAffine3::IDENTITY)));
    }

    // Instances multiply what the file holds, so they are counted before any is made.
    let all =
        || meshes.iter().flat_map(|&(mesh, at)| mesh.primitives.iter().map(move |part| (part, at)));
    let count = |list: Option<Index<Accessor>>| {
        list.and_then(|index| root.get(index)).map_or(0, |list| u128::from(list.count.0))
    };
    let (mut triangles, mut vertices) = (0, 0);
    for (primitive, _) in all() {
        let positions = attribute(primitive, Semantic::Positions);
        triangles += (count(primitive.indices.or(positions)) / 3).max(1);
        vertices += count(positions);
        check_limit("triangles that the scene claims", triangles, MAX_TRIANGLES)?;
        check_limit("vertices that its primitives claim", vertices, MAX_VERTICES_READ)?;
    }
    Ok(all().collect())
}

/// The nodes that are no other's child, which stand in for a missing scene.
fn orphans(root: &Root) -> Vec<Index<Node>> {
    let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
    let children: std::collections::HashSet<_> = children.collect();
    (0..root.nodes.len() as u32).map(Index::new).filter(|node| !children.contains(node)).collect()
}

fn local_transform(node: &Node) -> DAffine3 {
    let matrix = node.matrix.map(|matrix| Mat4::from_cols_array(&matrix).as_dmat4());
    DAffine3::from_mat4(matrix.unwrap_or_else(|| {
        let rotation =
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0));
        DMat4::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from).into(),
            rotation.as_dquat().normalize(),
            node.translation.map_or(Vec3::ZERO, Vec3::from).into(),
        )
    }))
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

struct Builder<'a> {
    data: &'a Data<'a>,
    materials: Materials<'a>,
    folder: &'a mut Folder,
    model: Model,
}

impl Builder<'_> {
    fn add(&mut self, primitive: &Primitive, transform: DAffine3) -> Result<()> {
        let mode = known(primitive.mode, "a primitive's mode")?;
        let is_surface = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let Some(accessor) = attribute(primitive, Semantic::Positions).filter(|_| is_surface)
        else {
            return Ok(());
        };
        let positions = self.data.read::<3>(accessor, self.folder)?;
        let indices: Vec<usize> = match primitive.indices {
            Some(indices) => {
                let indices = self.data.read(indices, self.folder)?;
                indices.into_iter().map(|[index]| index as usize).collect()
            }
            None => (0..positions.len()).collect(),
        };

        let base = primitive
            .material
            .map(|index| self.materials.base_color(index, &mut self.model, self.folder))
            .transpose()?;
        let factor = base.as_ref().map(|base| base.factor);
        let mapping = base.and_then(|base| base.mapping);
        let colors = self.optional::<3>(primitive, Some(Semantic::Colors(0)))?;
        let set = mapping.as_ref().map(|mapping| Semantic::TexCoords(mapping.set));
        let uvs = self.optional::<2>(primitive, set)?;
        let mapping = mapping.filter(|_| !uvs.is_empty());
        let plain = factor.map(from_linear);

        // Primitives may share one list of vertices, so only those in use are added.
        let mut added = vec![None; positions.len()];
        let mut corner = |model: &mut Model, index: usize| {
            let count = positions.len();
            let slot: &mut Option<Corner> = added.get_mut(index).ok_or_else(|| {
                Problem::Invalid(format!(
                    "an index is {index}, but accessor {accessor} has {count} vertices"
                ))
            })?;
            if let Some(corner) = *slot {
                return Ok(corner);
            }
            let position = transform.transform_point3(positions[index].into());
            if !position.is_finite() {
                let stored = DVec3::from(positions[index]);
                return Err(Problem::Invalid(format!(
                    "vertex {index} of accessor {accessor} is {stored}, \
                     which its node makes {position}: that is not finite"
                )));
            }
            let color = colors.get(index).map(|&color| DVec3::from(color).as_vec3());
            let uv = uvs.get(index).map_or(DVec2::ZERO, |&uv| uv.into()).as_vec2();
            Ok(*slot.insert(Corner {
                vertex: model.add_vertex(position)?,
                color: color
                    .map(|color| from_linear(color * factor.unwrap_or(Vec3::ONE)))
                    .or(plain),
                uv: mapping.as_ref().map_or(uv, |mapping| mapping.transform.transform_point2(uv)),
            }))
        };

        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let texture = mapping.as_ref().map(|mapping| mapping.texture);
        for [a, b, c] in triangles(mode, indices.len()) {
            let [a, b, c] = if is_mirrored { [a, c, b] } else { [a, b, c] }
                .map(|nth| corner(&mut self.model, indices[nth]));
            self.model.add_face(&[a?, b?, c?], texture)?;
        }
        Ok(())
    }

    /// An attribute's values, or none if the primitive lacks it.
    fn optional<const N: usize>(
        &self,
        primitive: &Primitive,
        semantic: Option<Semantic>,
    ) -> Result<Vec<[f64; N]>> {
        let accessor = semantic.and_then(|semantic| attribute(primitive, semantic));
        let accessor = accessor.filter(|&accessor| !self.data.is_blank(accessor));
        accessor.map_or(Ok(Vec::new()), |accessor| self.data.read(accessor, self.folder))
    }
}

/// Each triangle of a primitive, as places in its list of `corners`.
fn triangles(mode: Mode, corners: usize) -> impl Iterator<Item = [usize; 3]> {
    let count = if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) };
    (0..count).map(move |nth| match mode {
        Mode::TriangleStrip => [nth, nth + 1 + nth % 2, nth + 2 - nth % 2],
        Mode::TriangleFan => [0, nth + 1, nth + 2],
        _ => [3 * nth, 3 * nth + 1, 3 * nth + 2],
    })
}
