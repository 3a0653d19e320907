//! The hierarchy of nodes: where each is, and which of them the scene shows.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::buffers::Buffers;
use super::document::{Document, JsonUint, Node};
use crate::error::{Problem, Result};

const INSTANCE_ATTRIBUTES: [&str; 3] = ["TRANSLATION", "ROTATION", "SCALE"];

pub(super) struct Hierarchy<'a> {
    /// The visible nodes of the scene, depth first, each with its global transform.
    pub(super) shown: Vec<(&'a Node, DAffine3)>,
    /// The global transform of every node, since a joint need be neither visible nor in the scene.
    transforms: Vec<DAffine3>,
}

impl<'a> Hierarchy<'a> {
    pub(super) fn new(document: &'a Document) -> Result<Self> {
        let mut is_child = vec![false; document.nodes.len()];
        for child in document.nodes.iter().flat_map(|node| &node.children) {
            is_child.get_mut(child.get()).into_iter().for_each(|is_child| *is_child = true);
        }
        let roots = (0..is_child.len()).filter(|&nth| !is_child[nth]);
        let roots = Vec::from_iter(roots.map(|nth| JsonUint(nth as u64)));

        let scene = match document.scene {
            Some(index) => Some(index.of(&document.scenes, "scene")?),
            None => document.scenes.iter().find(|scene| !scene.nodes.is_empty()),
        };
        let mut shown = Vec::new();
        walk(document, scene.map_or(&roots, |scene| &scene.nodes), |_, node, transform| {
            let is_visible = node.extensions.visibility.visible != Some(false);
            shown.extend(is_visible.then_some((node, transform)));
            is_visible
        })?;

        let mut transforms = vec![DAffine3::IDENTITY; document.nodes.len()];
        if shown.iter().any(|(node, _)| node.skin.is_some()) {
            walk(document, &roots, |index, _, transform| {
                transforms[index] = transform;
                true
            })?;
        }
        Ok(Self { shown, transforms })
    }

    /// For each joint of a skin, what takes a vertex from the mesh to the scene.
    pub(super) fn joints(&self, skin: JsonUint, data: &Buffers) -> Result<Vec<DAffine3>> {
        let skin = skin.of(&data.document.skins, "skin")?;
        let inverses = skin.inverse_bind_matrices.map(|it| data.read::<16>(it, skin.joints.len()));
        let inverses = inverses.transpose()?.unwrap_or_default();
        let joint = |(nth, node): (usize, &JsonUint)| {
            Ok(*node.of(&self.transforms, "node")?
                * inverses.get(nth).map_or(DAffine3::IDENTITY, affine))
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }
}

/// How many times a node shows its mesh, by what its accessors claim.
pub(super) fn instance_count(node: &Node, data: &Buffers) -> Result<u64> {
    let first = node.extensions.instancing.attributes.values().next();
    first.map_or(Ok(1), |&accessor| Ok(data.accessor(accessor)?.count.0))
}

/// The transform of each instance of a node's mesh, within the node.
pub(super) fn instances(node: &Node, data: &Buffers) -> Result<Vec<DAffine3>> {
    let attributes = &node.extensions.instancing.attributes;
    let [translations, rotations, scales] = INSTANCE_ATTRIBUTES.map(|name| attributes.get(name));
    let translations = translations.map_or(Ok(Vec::new()), |&it| data.read(it, 0))?;
    let rotations = rotations.map_or(Ok(Vec::new()), |&it| data.read(it, translations.len()))?;
    let scales = scales.map_or(Ok(Vec::new()), |&it| data.read(it, translations.len()))?;
    let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
    if count as u64 > instance_count(node, data)?.max(1) {
        return Err(Problem::Invalid(
            "the attributes of a node's instances differ in their counts".into(),
        ));
    }
    let transform = |nth| {
        compose(
            translations.get(nth).copied(),
            rotations.get(nth).copied(),
            scales.get(nth).copied(),
        )
    };
    Ok((0..count).map(transform).collect())
}

/// Visits `tops` and their descendants with their transforms, but none below a node that `visit` refuses.
fn walk<'a>(
    document: &'a Document,
    tops: &[JsonUint],
    mut visit: impl FnMut(usize, &'a Node, DAffine3) -> bool,
) -> Result<()> {
    let mut waiting = Vec::from_iter(tops.iter().rev().map(|&node| (node, DAffine3::IDENTITY)));
    let mut is_seen = vec![false; document.nodes.len()];
    while let Some((index, parent)) = waiting.pop() {
        let node = index.of(&document.nodes, "node")?;
        if std::mem::replace(&mut is_seen[index.get()], true) {
            return Err(Problem::Invalid(format!(
                "node {index} has two parents, or is in a cycle"
            )));
        }
        let own = node.matrix.as_ref().map(affine);
        let transform =
            parent * own.unwrap_or_else(|| compose(node.translation, node.rotation, node.scale));
        if visit(index.get(), node, transform) {
            waiting.extend(node.children.iter().rev().map(|&child| (child, transform)));
        }
    }
    Ok(())
}

fn affine(matrix: &[f64; 16]) -> DAffine3 {
    let matrix = DMat4::from_cols_array(matrix);
    let [x, y, z, translation] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate());
    DAffine3::from_cols(x, y, z, translation)
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    let rotation = rotation.map(DQuat::from_array).filter(|rotation| rotation.length().is_normal());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::normalize),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}
