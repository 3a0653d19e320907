//! The lamps and lights, as kernels see them. [`budwood_shaders::layout`] lists the parts of their buffer.

use std::sync::Arc;

use budwood_octree::Point;
use budwood_render::backend::{Lamp, Lamps, LightLink, LightNode, LightTree, luminance};
use budwood_shaders::{
    Binding,
    layout::{self, LINK_LAMP, LINK_LIGHT, Lighting, MAX_SHARP_LIGHTS, PointLight},
};
use budwood_world::Light;
use bytemuck::{Pod, cast_slice};
use glam::{I64Vec3, Vec3};

use super::bindings::Bindings;
use crate::{device::Transfers, error::Result};

/// The bytes of a *slot*, which holds a lamp, a light, or a pair of nodes.
const SLOT_BYTES: usize = size_of::<layout::Lamp>();
/// A light that is farther than this from the eye, in voxels, is left out.
const MAX_LIGHT_DISTANCE: f32 = 1e7;

/// What the device has.
#[derive(Default)]
pub(super) struct LampBuffer {
    lamps: Option<Arc<Lamps>>,
    lights: Vec<Light>,
    /// The slots of the lights that shine, the strongest near the eye first.
    light_slots: std::ops::Range<usize>,
}

impl LampBuffer {
    /// Sends what has changed, and tells how many bytes that is. Lights may move in each frame, so they lie last.
    pub(super) fn upload(
        &mut self,
        bindings: &mut Bindings,
        transfers: &mut Transfers,
        lamps: &Arc<Lamps>,
        lights: &[Light],
    ) -> Result<u64> {
        let has_lamps = self.lamps.take().is_some_and(|known| Arc::ptr_eq(&known, lamps));
        let first_light = 1 + slots_for(lamps.list.len());
        let mut sent = 0;
        if !has_lamps || self.lights != lights {
            let records = encode_lights(lights, lamps.origin);
            let tree = LightTree::new((0..).zip(&records).map(leaf_of).collect());
            let bytes = (first_light + slots_for(records.len())) * SLOT_BYTES;
            let is_kept = bindings.keep_or_grow(Binding::Lamps, bytes as u64)?;
            let [lamp_tree, light_tree] = [
                Section {
                    tree: lamps.tree.as_ref(),
                    first: 1,
                    count: lamps.list.len(),
                    flag: LINK_LAMP,
                },
                Section {
                    tree: tree.as_ref(),
                    first: first_light,
                    count: records.len(),
                    flag: LINK_LIGHT,
                },
            ];
            let mut parts = vec![(first_light, light_tree.bytes(&records))];
            if !(has_lamps && is_kept) {
                parts.push((
                    1,
                    lamp_tree.bytes(&Vec::from_iter(lamps.list.iter().map(encode_lamp))),
                ));
            }
            if lamps.tree.is_some() || !lights.is_empty() {
                parts.push((0, cast_slice(&[lamp_tree.root(), light_tree.root()]).to_vec()));
            }
            for (slot, bytes) in parts {
                transfers.write(
                    bindings.get(Binding::Lamps),
                    (slot * SLOT_BYTES) as u64,
                    &bytes,
                )?;
                sent += bytes.len() as u64;
            }
            self.light_slots = first_light..first_light + records.len();
            lights.clone_into(&mut self.lights);
        }
        self.lamps = Some(Arc::clone(lamps));
        Ok(sent)
    }

    pub(super) fn has_lights(&self) -> bool {
        !self.light_slots.is_empty()
    }

    /// Tells kernels that count from `anchor` where the lamps and lights are.
    pub(super) fn described(&self, lighting: Lighting, anchor: I64Vec3) -> Lighting {
        let Some(lamps) = &self.lamps else { return lighting };
        let from_origin = |voxel: I64Vec3| (voxel - lamps.origin).as_vec3().to_array();
        Lighting {
            lamp_anchor: (anchor - lamps.origin).as_ivec3().to_array(),
            lamps_low: from_origin(lamps.range.min()),
            lamps_high: from_origin(lamps.range.max()),
            first_light: self.light_slots.start as u32,
            sharp_lights: MAX_SHARP_LIGHTS.min(self.light_slots.len() as u32),
            ..lighting
        }
    }
}

/// The slots of some lamps or lights, and then those of their tree without its root.
#[derive(Clone, Copy)]
struct Section<'a> {
    tree: Option<&'a LightTree>,
    first: usize,
    count: usize,
    flag: u32,
}

impl Section<'_> {
    fn root(self) -> layout::LightNode {
        self.tree.map_or_else(Default::default, |tree| self.encode(&tree.nodes[0]))
    }

    fn bytes<T: Pod>(self, records: &[T]) -> Vec<u8> {
        let nodes = self.tree.iter().flat_map(|tree| &tree.nodes[1..]);
        let nodes = Vec::from_iter(nodes.map(|node| self.encode(node)));
        [cast_slice(records), cast_slice(&nodes)].concat()
    }

    fn encode(self, node: &LightNode) -> layout::LightNode {
        let link = match node.link {
            LightLink::Light(index) => self.flag | (self.first as u32 + index),
            LightLink::Pair(index) => 2 * (self.first + self.count) as u32 + index - 1,
        };
        let LightNode { center, radius, power, .. } = *node;
        layout::LightNode { center: center.to_array(), radius, power, link, padding: [0; 2] }
    }
}

/// A tree has one pair of nodes fewer than it has leaves.
fn slots_for(leaves: usize) -> usize {
    (2 * leaves).saturating_sub(1)
}

fn encode_lamp(lamp: &Lamp) -> layout::Lamp {
    let [x, y, z] = lamp.axes.map(|axis| axis.to_array());
    layout::Lamp {
        center: lamp.center.to_array(),
        material: lamp.material.get().into(),
        faces: lamp.faces.into(),
        lift: lamp.lift,
        x,
        y,
        z,
        padding: 0,
    }
}

fn encode_lights(lights: &[Light], origin: I64Vec3) -> Vec<PointLight> {
    let encode = |light: &Light| {
        // With no spot, even the opposite direction lies within the core.
        let (direction, [edge, core]) = light.spot.map_or((Vec3::X, [-3.0, -2.0]), |spot| {
            let [edge, core] =
                [1.0, 0.5].map(|part| (spot.degrees * part).to_radians().cos() as f32);
            (spot.direction.normalize().as_vec3(), [edge.min(core - 1e-6), core])
        });
        PointLight {
            position: (light.position - Point::from(origin)).as_vec3().to_array(),
            softness: light.radius.powi(2),
            color: (light.color.linear() * light.intensity).to_array(),
            direction: direction.to_array(),
            edge,
            core,
            padding: [0.0; 4],
        }
    };
    let mut records = Vec::from_iter(lights.iter().map(encode));
    records.retain(|it| {
        luminance(it.color.into()) > 0.0 && Vec3::from(it.position).length() < MAX_LIGHT_DISTANCE
    });
    // The origin is a corner of the eye's chunk.
    let strength = |it: &PointLight| {
        luminance(it.color.into())
            / ((Vec3::from(it.position) - 32.0).length_squared() + 32.0 * 32.0)
    };
    records.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    records
}

fn leaf_of(numbered: (u32, &PointLight)) -> LightNode {
    let (index, light) = numbered;
    LightNode {
        center: light.position.into(),
        radius: light.softness.sqrt(),
        power: luminance(light.color.into()),
        link: LightLink::Light(index),
    }
}
