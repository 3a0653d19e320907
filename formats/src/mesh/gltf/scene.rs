//! Flattening a document's scene into one model, as it stands before any animation plays.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec4};

use super::buffers::Buffers;
use super::container;
use super::document::{Document, JsonUint, Node, Primitive};
use super::extensions::check_required;
use super::materials::{MaterialBinding, MaterialCache};
use super::nodes::{Hierarchy, instance_count, instances};
use super::primitive::{DeclaredCounts, PrimitiveGeometry};
use crate::error::{Problem, Result, check_limit};
use crate::folder::Folder;
use crate::mesh::model::{FaceCorner, MAX_TRIANGLES, SourceModel, from_linear};
use crate::mesh::shading::MAP_COUNT;

/// The most vertices read for a scene. Each primitive reads all of its list, however few of them it
/// uses.
const MAX_VERTICES_READ: u64 = 1 << 32;
/// What rounding can leave of a length that should be zero, as a share of the numbers that gave it.
const ROUNDING: f64 = 1e-14;

/// Reads a `.gltf` or a `.glb`, whichever the bytes are.
pub(in crate::mesh) fn read(bytes: &[u8], folder: &mut Folder) -> Result<SourceModel> {
    let (text, binary) = container::split(bytes)?;
    let mut document = Document::parse(text)?;
    check_required(&document.extensions_required)?;
    if document.nodes.is_empty() {
        // A library of meshes has no scene, and shows each of them once.
        let node = |nth| Node { mesh: Some(JsonUint(nth)), ..Node::default() };
        document.nodes = (0..document.meshes.len() as u64).map(node).collect();
        document.scene = None;
    }
    let hierarchy = Hierarchy::new(&document)?;
    let data = Buffers::new(&document, binary, folder.clone());
    check_declared_counts(&hierarchy, &data)?;

    let mut builder = SceneBuilder {
        data: &data,
        materials: MaterialCache::new(&data, folder),
        model: SourceModel::with_linear_colors(),
    };
    for &(node, place) in &hierarchy.shown {
        let Some(index) = node.mesh else { continue };
        let mesh = index.of(&document.meshes, "mesh")?;
        let pose = NodePose {
            weights: node.weights.as_ref().unwrap_or(&mesh.weights),
            joints: node.skin.map(|skin| hierarchy.joints(skin, &data)).transpose()?,
            places: instances(node, &data)?.into_iter().map(|instance| place * instance).collect(),
        };
        for primitive in &mesh.primitives {
            builder
                .add(primitive, &pose)
                .map_err(|cause| cause.within(format_args!("mesh {index}")))?;
        }
    }
    Ok(builder.model)
}

/// Nodes and instances multiply what the file holds, so they are counted before any is made.
fn check_declared_counts(hierarchy: &Hierarchy, data: &Buffers) -> Result<()> {
    let mut triangles = 0_u128;
    let mut vertices = 0_u128;
    for (node, _) in &hierarchy.shown {
        let Some(mesh) = node.mesh else { continue };
        let copies = u128::from(instance_count(node, data)?.max(1));
        for primitive in &mesh.of(&data.document.meshes, "mesh")?.primitives {
            let claim = DeclaredCounts::of(primitive, data)?;
            triangles += copies * u128::from(claim.triangles.max(1));
            vertices += u128::from(claim.vertices);
            check_limit("triangles that the scene claims", triangles, MAX_TRIANGLES)?;
            check_limit("vertices that its primitives claim", vertices, MAX_VERTICES_READ)?;
        }
    }
    Ok(())
}

/// What a node does to its mesh.
struct NodePose<'a> {
    /// The weight of each morph target.
    weights: &'a [f64],
    /// The skinning matrix of each joint, if the node has a skin.
    joints: Option<Vec<DAffine3>>,
    /// The transform from the mesh to the scene, for each instance.
    places: Vec<DAffine3>,
}

struct SceneBuilder<'a> {
    data: &'a Buffers<'a>,
    materials: MaterialCache<'a>,
    model: SourceModel,
}

impl SceneBuilder<'_> {
    fn add(&mut self, primitive: &Primitive, pose: &NodePose) -> Result<()> {
        let Some(mut geometry) = PrimitiveGeometry::read(primitive, pose.weights, self.data)?
        else {
            return Ok(());
        };
        // Joints place a skinned mesh, and its own node does not.
        let joints = pose.joints.as_ref().filter(|_| geometry.is_skinned());
        let (places, is_mirrored) = match joints {
            Some(joints) => (&[DAffine3::IDENTITY][..], geometry.skin(joints)?),
            None => (&pose.places[..], false),
        };

        let mut triangles = geometry.triangles()?;
        if joints.is_some() {
            // A joint with a scale of zero hides what it carries.
            triangles
                .retain(|triangle| !is_point(triangle.map(|it| geometry.positions[it].into())));
        }

        // Primitives may share one list of vertices, so only those in use are added.
        let mut used = Vec::new();
        let mut new_index = vec![None; geometry.positions.len()];
        for vertex in triangles.as_flattened_mut() {
            *vertex = *new_index[*vertex].get_or_insert_with(|| {
                used.push(*vertex);
                used.len() - 1
            });
        }

        let has_set = |set| geometry.has(&format!("TEXCOORD_{set}"));
        let binding =
            primitive.material.map(|it| self.materials.bind(it, has_set, &mut self.model));
        let binding = binding.transpose()?;
        let mut corners = corners(&geometry, binding, &used)?;
        for place in places.iter().filter(|place| !is_collapsed(place.matrix3)) {
            for (corner, &vertex) in corners.iter_mut().zip(&used) {
                let stored = DVec3::from(geometry.positions[vertex]);
                let position = place.transform_point3(stored);
                if !position.is_finite() {
                    return Err(Problem::Invalid(format!(
                        "vertex {vertex} is {stored}, which its node makes {position}: that is not finite"
                    )));
                }
                corner.vertex = self.model.add_vertex(position)?;
            }
            let is_mirrored = is_mirrored != (place.matrix3.determinant() < 0.0);
            for &[a, b, c] in &triangles {
                let face = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|nth| corners[nth]);
                self.model.add_face(&face, binding.map(|binding| binding.shading))?;
            }
        }
        Ok(())
    }
}

/// Whether a transform leaves no triangle any area. A scale of zero is the usual way to hide a node.
fn is_collapsed(matrix: DMat3) -> bool {
    (0..3).all(|nth| {
        let first = matrix.col(nth);
        let second = matrix.col((nth + 1) % 3);
        let limit = ROUNDING * first.length() * second.length();
        limit.is_finite() && first.cross(second).length() <= limit
    })
}

fn is_point([a, b, c]: [DVec3; 3]) -> bool {
    let limit = ROUNDING * a.length();
    limit.is_finite() && a.distance(b) <= limit && a.distance(c) <= limit
}

/// The colour and the places in textures of each vertex that is `used`.
fn corners(
    geometry: &PrimitiveGeometry,
    binding: Option<MaterialBinding>,
    used: &[usize],
) -> Result<Vec<FaceCorner>> {
    let factor = binding.map(|binding| binding.factor);
    let plain = factor.map(|factor| from_linear(factor.truncate()));
    let colors = geometry.colors()?;
    let corner = |&vertex: &usize| {
        let own = colors.get(vertex).filter(|color| color.is_finite());
        let tint = own.map(|color| color.as_vec4() * factor.unwrap_or(Vec4::ONE));
        FaceCorner {
            vertex: 0,
            color: tint.map(|tint| from_linear(tint.truncate())).or(plain),
            alpha: tint.or(factor).map_or(1.0, |tint| tint.w),
            uvs: Default::default(),
        }
    };
    let mut corners = Vec::from_iter(used.iter().map(corner));
    for (map, mapping) in
        binding.map_or([None; MAP_COUNT], |it| it.mappings).into_iter().enumerate()
    {
        let Some(mapping) = mapping else { continue };
        let uvs = geometry.morphed::<2>(&format!("TEXCOORD_{}", mapping.set))?;
        for (corner, &vertex) in corners.iter_mut().zip(used) {
            let uv = uvs.get(vertex).map_or(DVec2::ZERO, |&uv| uv.into());
            corner.uvs[map] = mapping.transform.transform_point2(uv.as_vec2());
        }
    }
    Ok(corners)
}
