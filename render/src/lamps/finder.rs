//! Finding the lamps around an eye, at the cost of what has changed since the last time.

use std::f32::consts::PI;
use std::mem;
use std::sync::Arc;

use budwood_octree::{Level, MaterialId, Node, NodeKey, Point, Reader, Region, Snapshot, Voxel};
use budwood_world::backend::{BvhInstance, PaletteExt, are_clones, bvh, glow, model_key};
use budwood_world::{Model, Palette, Result, Scene};
use glam::{DMat3, DVec3, I64Vec3, IVec3, Vec3};
use hashbrown::HashMap;

use super::boxes::{LampBox, SIDE, lamp_boxes};
use super::{Lamp, Lamps, LightLink, LightNode, LightTree, MAX_LAMPS};
use crate::sampling::luminance;

/// The cube of lamps reaches at most this many chunks beyond the eye's.
const MAX_RINGS: i64 = 16;
/// With more chunks and models remembered than this, all are forgotten.
const MAX_REMEMBERED: usize = 1 << 18;
/// The [`Lamp::lift`] of blocks and of smooth ground, in cells.
const LIFTS: [f32; 2] = [0.02, 0.9];

/// Keeps the list of lamps around an eye up to date.
#[derive(Default)]
pub struct LampFinder {
    /// The luminance that each material gives off, if rays are aimed at it, and otherwise 0.
    luminances: Vec<f32>,
    palette_revision: Option<u64>,
    chunks: HashMap<NodeKey, Arc<[LampBox]>>,
    /// By a model's key and the material of its first role.
    models: HashMap<(u64, MaterialId), Arc<[LampBox]>>,
    /// The voxels and the revision of the figures that the last list was for.
    last: Option<(Snapshot, u64, Arc<Lamps>)>,
}

/// Something that may hold lamps.
#[derive(Clone, Copy)]
enum Holder<'a> {
    Chunk(Node<'a>),
    Figure(&'a BvhInstance, &'a Model, bool),
}

impl LampFinder {
    /// Whether rays are aimed at a material. Blocks give off light of another kind, and are left out.
    pub fn aims_at(palette: &Palette, id: MaterialId) -> bool {
        palette.get(id).is_some_and(|it| glow(it, 0.0) > 0.0) && palette.look(id).is_none()
    }

    /// The lamps around `eye`. While they stay the same, so does the `Arc`.
    pub fn update(&mut self, scene: &Scene, eye: I64Vec3) -> Result<Arc<Lamps>> {
        let reader = scene.voxels.reader();
        let origin = eye & !i64::from(SIDE - 1);
        let last = self.last.take();
        let is_restyled = self.follow_palette(&scene.palette);
        match &last {
            Some((voxels, figures, lamps))
                if !is_restyled
                    && are_clones(voxels, &scene.voxels)
                    && (*figures, lamps.origin) == (scene.figures.revision(), origin) =>
            {
                let lamps = Arc::clone(lamps);
                self.last = last;
                return Ok(lamps);
            }
            Some((voxels, ..)) => self.follow_keys(&voxels.reader(), &reader),
            None => self.chunks.clear(),
        }
        let (list, range) = self.list(scene, &reader, origin)?;
        let is_same = |it: &Arc<Lamps>| (it.origin, it.range, &it.list) == (origin, range, &list);
        let lamps = match last.map(|(.., it)| it).filter(|it| !is_restyled && is_same(it)) {
            Some(lamps) => lamps,
            None => {
                let leaves = (0..).zip(&list).map(|(index, lamp)| self.leaf(index, lamp)).collect();
                Arc::new(Lamps { origin, range, list, tree: LightTree::new(leaves) })
            }
        };
        self.last = Some((scene.voxels.clone(), scene.figures.revision(), Arc::clone(&lamps)));
        Ok(lamps)
    }

    /// Tells whether any material gives off other light than before.
    fn follow_palette(&mut self, palette: &Palette) -> bool {
        if self.palette_revision.replace(palette.revision()) == Some(palette.revision()) {
            return false;
        }
        let mut luminances = Vec::new();
        for (id, material) in palette.iter().filter(|&(id, _)| Self::aims_at(palette, id)) {
            luminances.resize(usize::from(id.get()), 0.0);
            luminances.push((luminance(material.color().linear()) * glow(material, 0.0)).max(1e-9));
        }
        let is_restyled = luminances != self.luminances;
        if is_restyled {
            *self = Self { luminances, palette_revision: self.palette_revision, ..Self::default() };
        }
        is_restyled
    }

    fn follow_keys(&mut self, older: &Reader, newer: &Reader) {
        if self.chunks.len() + self.models.len() > MAX_REMEMBERED {
            self.chunks.clear();
            self.models.clear();
        } else if !older.same_keys(newer) {
            let renamed = |(key, boxes)| Some((older.follow(key, newer)?, boxes));
            self.chunks = mem::take(&mut self.chunks).into_iter().filter_map(renamed).collect();
        }
    }

    /// The lamps of as many whole rings of chunks around `origin` as there is room for, and their cube.
    fn list(
        &mut self,
        scene: &Scene,
        reader: &Reader,
        origin: I64Vec3,
    ) -> Result<(Vec<Lamp>, Region)> {
        let side = i64::from(SIDE);
        let cube = |rings: i64| {
            let reach = I64Vec3::splat(rings * side);
            Region::clamped(origin.saturating_sub(reach), origin.saturating_add(reach + side))
        };
        let mut range = cube(MAX_RINGS);
        let mut holders = Vec::new();
        if !self.luminances.is_empty() {
            self.find_chunks(reader, reader.root(), range, &mut holders)?;
            self.find_figures(scene, range, &mut holders);
        }
        let place = |holder: &Holder<'_>| {
            let bounds = match holder {
                Holder::Chunk(node) => node.region(),
                Holder::Figure(figure, ..) => figure.bounds,
            };
            let nearest = origin.clamp(bounds.min(), bounds.max() - 1) - origin;
            let chunk = nearest.div_euclid(I64Vec3::splat(side));
            (chunk.abs().max_element(), chunk.to_array())
        };
        holders.sort_by_cached_key(place);

        let mut list = Vec::new();
        for holder in holders {
            self.add(reader, holder, origin, &mut list)?;
            if list.len() > MAX_LAMPS {
                range = cube(place(&holder).0 - 1);
                break;
            }
        }
        list.retain(|lamp| range.contains(origin + lamp.center.floor().as_i64vec3()));
        Ok((list, range))
    }

    fn find_chunks<'a>(
        &self,
        reader: &Reader,
        node: Node<'a>,
        range: Region,
        holders: &mut Vec<Holder<'a>>,
    ) -> Result<()> {
        let is_dark = match node.bud() {
            Some(voxel) => !glows(&self.luminances, voxel, 0),
            None if node.level() == Level::CHUNK => {
                node.key().and_then(|key| self.chunks.get(&key)).is_some_and(|it| it.is_empty())
            }
            None => false,
        };
        if is_dark || node.region().intersection(range).is_none() || is_buried(reader, &node)? {
            return Ok(());
        }
        if node.level() == Level::CHUNK {
            holders.push(Holder::Chunk(node));
            return Ok(());
        }
        node.children()?.into_iter().try_for_each(|it| self.find_chunks(reader, it, range, holders))
    }

    fn find_figures<'a>(&self, scene: &'a Scene, range: Region, holders: &mut Vec<Holder<'a>>) {
        let hierarchy = bvh(&scene.figures);
        for figure in hierarchy.figures.iter().filter(|it| it.bounds.intersection(range).is_some())
        {
            let shared = &hierarchy.models[figure.model];
            let roles = self.luminances.iter().skip(figure.base.get().into());
            if roles.take(shared.model.roles().len()).any(|&it| it > 0.0) {
                holders.push(Holder::Figure(figure, &shared.model, shared.is_smooth));
            }
        }
    }

    fn add(
        &mut self,
        reader: &Reader,
        holder: Holder<'_>,
        origin: I64Vec3,
        list: &mut Vec<Lamp>,
    ) -> Result<()> {
        match holder {
            Holder::Chunk(node) => {
                let boxes = self.chunk_boxes(reader, node)?;
                if boxes.is_empty() {
                    return Ok(());
                }
                let covered = covered_faces(reader, &node)?;
                let corner = (node.origin() - origin).as_dvec3();
                let lift = LIFTS[usize::from(node.summary()?.has_crossings())];
                let open = boxes
                    .iter()
                    .map(|it| LampBox { faces: it.faces & !(covered & outer_faces(it)), ..*it });
                list.extend(
                    open.filter(|it| it.faces != 0)
                        .map(|it| lamp(&it, corner, DMat3::IDENTITY, lift)),
                );
            }
            Holder::Figure(figure, model, is_smooth) => {
                let corner = figure.corner - Point::from(origin);
                let lift = LIFTS[usize::from(is_smooth)] * figure.scale as f32;
                let boxes = self.model_boxes(model, figure.base)?;
                list.extend(boxes.iter().map(|it| lamp(it, corner, figure.to_world, lift)));
            }
        }
        Ok(())
    }

    fn chunk_boxes(&mut self, reader: &Reader, chunk: Node<'_>) -> Result<Arc<[LampBox]>> {
        if let Some(known) = chunk.key().and_then(|key| self.chunks.get(&key)) {
            return Ok(Arc::clone(known));
        }
        let boxes: Arc<[_]> =
            lamp_boxes(reader, chunk, &|it| glows(&self.luminances, it, 0))?.into();
        self.chunks.extend(chunk.key().map(|key| (key, Arc::clone(&boxes))));
        Ok(boxes)
    }

    /// The boxes of a whole model, in its cells.
    fn model_boxes(&mut self, model: &Model, base: MaterialId) -> Result<Arc<[LampBox]>> {
        let key = (model_key(model), base);
        if let Some(known) = self.models.get(&key) {
            return Ok(Arc::clone(known));
        }
        let offset = base.get() - 1;
        let glows = |voxel| glows(&self.luminances, voxel, offset);
        let reader = model.snapshot().reader();
        let mut boxes = Vec::new();
        let mut pending = vec![reader.root()];
        while let Some(node) = pending.pop().filter(|_| boxes.len() <= MAX_LAMPS) {
            if node.bud().is_some_and(|voxel| !glows(voxel)) {
                continue;
            } else if node.level() > Level::CHUNK {
                pending.extend(node.children()?);
                continue;
            }
            for found in lamp_boxes(&reader, node, &glows)? {
                let material = MaterialId::new(found.material.get() + offset)?;
                boxes.push(LampBox {
                    low: found.low + node.origin().as_ivec3(),
                    material,
                    ..found
                });
            }
        }
        Ok(Arc::clone(self.models.entry(key).or_insert(boxes.into())))
    }

    fn leaf(&self, index: u32, lamp: &Lamp) -> LightNode {
        let area: f32 = lamp.open_faces().map(|(.., area)| area).sum();
        LightNode {
            center: lamp.center,
            radius: lamp.axes.iter().sum::<Vec3>().length(),
            // From a random side, a surface shows a quarter of its area.
            power: self.luminances[usize::from(lamp.material.get())] * area / (4.0 * PI),
            link: LightLink::Light(index),
        }
    }
}

impl std::fmt::Debug for LampFinder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LampFinder").finish_non_exhaustive()
    }
}

/// Whether a node is all ground, and has the shape of its cube.
pub fn is_solid(node: &Node<'_>) -> Result<bool> {
    let summary = node.summary()?;
    let has_gaps = summary.has_air() || summary.has_unset() || summary.has_open();
    Ok(summary.has_ground() && !has_gaps && !summary.has_crossings())
}

fn is_buried(reader: &Reader, node: &Node<'_>) -> Result<bool> {
    Ok(is_solid(node)? && covered_faces(reader, node)?.count_ones() == 6)
}

/// The faces of a node that a solid neighbour covers.
fn covered_faces(reader: &Reader, node: &Node<'_>) -> Result<u8> {
    let mut faces = 0;
    for face in 0..6 {
        let step = I64Vec3::AXES[face / 2] * if face % 2 == 1 { 1 } else { -1 };
        let beside = node.origin().saturating_add(step * node.level().side());
        let is_covered =
            Region::ALL.contains(beside) && is_solid(&reader.node_at(beside, node.level())?)?;
        faces |= u8::from(is_covered) << face;
    }
    Ok(faces)
}

/// The faces of a box that lie on those of its chunk.
fn outer_faces(lamp: &LampBox) -> u8 {
    let lows = lamp.low.cmpeq(IVec3::ZERO);
    let highs = (lamp.low + lamp.size).cmpeq(IVec3::splat(SIDE));
    (0..3)
        .map(|axis| (u8::from(lows.test(axis)) | u8::from(highs.test(axis)) << 1) << (2 * axis))
        .sum()
}

/// A voxel's material is its own number plus `offset`.
fn glows(luminances: &[f32], voxel: Voxel, offset: u16) -> bool {
    let id =
        voxel.material().filter(|_| voxel.is_ground()).map(|it| usize::from(it.get() + offset));
    id.and_then(|id| luminances.get(id)).is_some_and(|&it| it > 0.0)
}

fn lamp(found: &LampBox, corner: DVec3, to_world: DMat3, lift: f32) -> Lamp {
    let half = found.size.as_dvec3() / 2.0;
    Lamp {
        center: (corner + to_world * (found.low.as_dvec3() + half)).as_vec3(),
        axes: [0, 1, 2].map(|axis| (to_world.col(axis) * half[axis]).as_vec3()),
        faces: found.faces,
        material: found.material,
        lift,
    }
}
