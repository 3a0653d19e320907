//! The scene graph, and its flattening at one frame into a list of visible instances.

use std::collections::{HashMap, HashSet};

use dot_vox::{Dict, Frame, SceneNode, ShapeModel};

use super::chunks::VoxChunk;
use super::keyframes;
use super::model::VoxModel;
use super::transform::VoxTransform;
use crate::error::{Problem, Result};

/// The most nodes from the root to a shape. It also keeps summed translations far from overflow.
const MAX_DEPTH: usize = 256;
/// The most nodes in a scene, each counted once for every path to it. Thirty groups that each
/// name the next twice are a tiny file, and a billion instances.
pub(super) const MAX_NODES: u64 = 1 << 22;

/// A model, placed.
pub(super) struct VoxInstance {
    pub(super) model: usize,
    /// From the model's cells to the scene's.
    pub(super) transform: VoxTransform,
}

/// The nodes and layers of a file, by their ids, which may come in any order.
#[derive(Default)]
pub(super) struct SceneGraph<'a> {
    nodes: HashMap<u32, GraphNode<'a>>,
    hidden_layers: HashSet<u32>,
    frame: u32,
}

/// Any of the three kinds of node, as it is at one frame.
struct GraphNode<'a> {
    chunk: VoxChunk<'a>,
    hidden: bool,
    layer: Option<u32>,
    transform: VoxTransform,
    children: Vec<u32>,
    model: Option<u32>,
    /// The frame of its last keyframe.
    last_frame: u32,
}

impl<'a> SceneGraph<'a> {
    /// A graph that takes its nodes as they are at `frame`.
    pub(super) fn at(frame: u32) -> Self {
        Self { frame, ..Self::default() }
    }

    pub(super) fn add_node(&mut self, chunk: VoxChunk<'a>) -> Result<()> {
        let id = chunk.number(0)?;
        match self.nodes.insert(id, GraphNode::parse(chunk, self.frame)?) {
            Some(_) => Err(chunk.fault(format!("has the id {id}, as an earlier node does"))),
            None => Ok(()),
        }
    }

    pub(super) fn add_layer(&mut self, chunk: VoxChunk<'a>) -> Result<()> {
        if chunk.parse(|data| data.layers)?.hidden() {
            self.hidden_layers.insert(chunk.number(0)?);
        }
        Ok(())
    }

    /// The visible instances, in the order of a depth-first walk from the node with the lowest
    /// id. In a file with no graph, each model is a frame.
    pub(super) fn instances(&self, models: &[VoxModel]) -> Result<Vec<VoxInstance>> {
        let last = self.nodes.values().map(|node| node.last_frame as usize).max();
        let last = last.unwrap_or(models.len().saturating_sub(1));
        let frame = self.frame as usize;
        if frame > last {
            return Err(Problem::Invalid(format!("it has no frame {frame}: its last is {last}")));
        }
        let mut walk =
            GraphWalk { scene: self, models, path: Vec::new(), visits: 0, found: Vec::new() };
        match self.nodes.iter().min_by_key(|&(id, _)| id) {
            Some((&id, root)) => walk.visit(id, root, &VoxTransform::IDENTITY)?,
            None => walk.found.extend(VoxInstance::new(models, frame, &VoxTransform::IDENTITY)),
        }
        Ok(walk.found)
    }
}

impl VoxInstance {
    /// An instance with its model's middle at the origin of `transform`, if there is such a model.
    fn new(models: &[VoxModel], model: usize, transform: &VoxTransform) -> Option<Self> {
        let centring = VoxTransform::translation(-(models.get(model)?.size / 2));
        Some(Self { model, transform: transform.after(&centring) })
    }
}

struct GraphWalk<'a> {
    scene: &'a SceneGraph<'a>,
    models: &'a [VoxModel<'a>],
    /// The ids of the ancestors of the node being visited.
    path: Vec<u32>,
    visits: u64,
    found: Vec<VoxInstance>,
}

impl GraphWalk<'_> {
    fn visit(&mut self, id: u32, node: &GraphNode, parent: &VoxTransform) -> Result<()> {
        self.visits += 1;
        if self.visits > MAX_NODES {
            return Err(Problem::Unsupported(format!(
                "the scene graph unfolds to more than the limit of {MAX_NODES} nodes"
            )));
        }
        if node.hidden || node.layer.is_some_and(|layer| self.scene.hidden_layers.contains(&layer))
        {
            return Ok(());
        }
        if self.path.len() == MAX_DEPTH {
            return Err(self.too_deep(id, node));
        }

        let transform = parent.after(&node.transform);
        if let Some(model) = node.model {
            let instance = VoxInstance::new(self.models, model as usize, &transform);
            self.found.push(instance.ok_or_else(|| {
                let count = self.models.len();
                node.chunk.fault(format!("names model {model}, and the file has {count}, from 0"))
            })?);
        }
        self.path.push(id);
        for child in &node.children {
            let missing = || node.chunk.fault(format!("names node {child}, which is not there"));
            self.visit(*child, self.scene.nodes.get(child).ok_or_else(missing)?, &transform)?;
        }
        self.path.pop();
        Ok(())
    }

    /// A cycle shows as endless depth, so no walk that succeeds need look for one.
    fn too_deep(&self, id: u32, node: &GraphNode) -> Problem {
        node.chunk.fault(if self.path.contains(&id) {
            format!("is part of a cycle: node {id} is its own ancestor")
        } else {
            format!("is deeper in the scene graph than the limit of {MAX_DEPTH} nodes")
        })
    }
}

impl<'a> GraphNode<'a> {
    fn parse(chunk: VoxChunk<'a>, frame: u32) -> Result<Self> {
        let bare = |attributes: &Dict| Self {
            chunk,
            hidden: attributes.get("_hidden").is_some_and(|value| value == "1"),
            layer: None,
            transform: VoxTransform::IDENTITY,
            children: Vec::new(),
            model: None,
            last_frame: 0,
        };
        Ok(match chunk.parse(|data| data.scenes)? {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let sample = keyframes::sample(&frames, Frame::frame_index, &attributes, frame);
                let transform = match &sample {
                    Some(it) => parse_keyframe(&chunk, &it.from.attributes)?
                        .towards(&parse_keyframe(&chunk, &it.to.attributes)?, it.progress),
                    None => VoxTransform::IDENTITY,
                };
                Self {
                    transform,
                    layer: Some(layer_id),
                    children: vec![child],
                    last_frame: sample.map_or(0, |it| it.last),
                    ..bare(&attributes)
                }
            }
            SceneNode::Group { attributes, children } => Self { children, ..bare(&attributes) },
            SceneNode::Shape { attributes, models } => {
                let sample =
                    keyframes::sample(&models, ShapeModel::frame_index, &attributes, frame);
                Self {
                    model: sample.as_ref().map(|it| it.from.model_id),
                    last_frame: sample.map_or(0, |it| it.last),
                    ..bare(&attributes)
                }
            }
        })
    }
}

/// `dot_vox` panics on a bad rotation, and takes a bad translation for none.
fn parse_keyframe(chunk: &VoxChunk, keyframe: &Dict) -> Result<VoxTransform> {
    let read = |key, parse: fn(&str) -> Option<VoxTransform>, wanted| match keyframe.get(key) {
        None => Ok(VoxTransform::IDENTITY),
        Some(text) => parse(text)
            .ok_or_else(|| chunk.fault(format!("has {key} = {text:?}, which is not {wanted}"))),
    };
    let rotation = read("_r", VoxTransform::parse_rotation, "one of the 48 rotations")?;
    let translation = read("_t", VoxTransform::parse_translation, "three 32-bit integers")?;
    Ok(translation.after(&rotation))
}
