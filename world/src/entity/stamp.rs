//! Writing a model somewhere, turning it on the way.

use budwood_octree::backend::brick_masks;
use budwood_octree::{
    Axis, Chunk, Crossing, Edge, Level, MaterialId, Node, Region, Snapshot, Store, Voxel,
};
use glam::I64Vec3;

use super::model::{Model, palette_of, role_of, voxel_of};
use super::piece::{BRICK_SIDE, ModelPart, cells_of, halves, mask_of, spanning};
use crate::error::{Error, Result};
use crate::palette::{Role, RoleDef, run};
use crate::place::Orientation;
use crate::storage::trees::{clipped, unsaved};

/// A model with a place to be written to. Its air erases nothing.
#[derive(Clone, Copy, Debug)]
pub struct Stamp<'a> {
    model: &'a Model,
    at: I64Vec3,
    base: u16,
    orientation: Orientation,
    clip: Option<Region>,
}

impl<'a> Stamp<'a> {
    /// Puts the model's anchor at `at`, and writes each role as its own number.
    pub fn new(model: &'a Model, at: impl Into<I64Vec3>) -> Self {
        Self { model, at: at.into(), base: 1, orientation: Orientation::default(), clip: None }
    }

    /// Writes role `r` as `base + r - 1`: a material id in a world, or a generator's role in a chunk.
    #[must_use]
    pub fn with_base(self, base: u16) -> Self {
        Self { base, ..self }
    }

    /// Turns the model about its anchor.
    #[must_use]
    pub fn turned(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Writes nothing outside `clip`.
    #[must_use]
    pub fn clipped(self, clip: Region) -> Self {
        let nothing = Region::clamped(clip.min(), clip.min());
        Self { clip: Some(self.clip.unwrap_or(clip).intersection(clip).unwrap_or(nothing)), ..self }
    }

    /// The part of the model's box that the clip leaves, in the world. This reads no voxel.
    #[inline]
    pub fn bounds(&self) -> Option<Region> {
        let whole = self.to_world(self.model.region());
        whole.intersection(self.clip.unwrap_or(whole))
    }

    /// Writes to a dense `[x][y][z]` array of `region`, and gives the tight box that it touched.
    ///
    /// A base with which the roles would pass the last material id is an error, before any write.
    pub fn write_dense(&self, region: Region, values: &mut [u16]) -> Result<Option<Region>> {
        if region.volume() != values.len() as u128 {
            let elements = values.len();
            let size = region.size();
            return Err(budwood_octree::Error::ArraySize { elements, size }.into());
        }
        self.clipped(region).write_array(region, values, |number| number)
    }

    pub(crate) fn model(&self) -> &'a Model {
        self.model
    }

    /// The id of role 1, if all the roles have ids and all of the model that is wanted is in range.
    pub(crate) fn checked_base(&self) -> Result<MaterialId> {
        let base = MaterialId::new(self.base)?;
        run(base, self.model.roles().len()).map(drop)?;
        let whole = self.to_world(self.model.region());
        if self.clip.is_none() && whole.volume() != self.model.region().volume() {
            return Err(budwood_octree::Error::OutOfRange(self.at).into());
        }
        Ok(base)
    }

    /// What it writes, as a tree that is air elsewhere. It costs the model's distinct nodes, where
    /// writing chunks costs its volume. `voxel` is given the number of each role.
    pub(crate) fn to_tree(
        self,
        store: &mut Store,
        voxel: impl Fn(u16) -> Voxel,
    ) -> Result<Snapshot> {
        self.checked_base()?;
        let Some(bounds) = self.bounds() else { return Ok(store.empty(Voxel::AIR)) };
        // It is clipped first, since the rest may lie beyond the range of coordinates.
        let cells = clipped(store, self.model.snapshot(), self.to_model(bounds))?;
        unsaved(store, &cells, |edit| {
            edit.remap(|own| {
                if own.is_visible() { voxel(role_of(own).number_from(self.base)) } else { own }
            })?;
            edit.turn(
                I64Vec3::AXES.map(|axis| self.orientation.step(axis)),
                self.place(I64Vec3::ZERO),
            )
        })
    }

    /// Writes to a chunk, with the model's crossings. A coarse chunk gets what its cells would show.
    pub(crate) fn write_chunk<T: Copy>(
        &self,
        chunk: &mut Chunk<T>,
        value: impl Fn(u16) -> T,
    ) -> Result<Option<Region>> {
        let stamp = self.clipped(chunk.region());
        if chunk.lod() > 0 {
            return stamp.for_each_piece(chunk.lod(), |piece, number| {
                piece.boxes().for_each(|part| chunk.fill(part, value(number)));
            });
        }
        if stamp.bounds().is_none() {
            return stamp.checked_base().map(|_| None);
        }
        let touched = stamp.write_array(chunk.region(), chunk.values_mut(), value)?;
        if let Some(part) = touched {
            let mut result = Ok(());
            self.model.snapshot().reader().crossings(self.to_model(part), |edge, crossing| {
                match self.turn_crossing(edge, crossing) {
                    Ok((edge, crossing)) => chunk.set_crossing(edge, crossing),
                    Err(error) => result = Err(error),
                }
            })?;
            result?;
        }
        Ok(touched)
    }

    /// Calls `write` with pieces of one role, and its number; and gives the box around them all.
    ///
    /// With a `lod`, a node of that level is a box of its chief role if a quarter of it is filled.
    pub(super) fn for_each_piece(
        &self,
        lod: u8,
        mut write: impl FnMut(ModelPart, u16),
    ) -> Result<Option<Region>> {
        self.checked_base()?;
        let Some(wanted) = self.bounds().map(|bounds| self.to_model(bounds)) else {
            return Ok(None);
        };
        let steps = I64Vec3::AXES.map(|axis| self.orientation.step(axis));
        let reader = self.model.snapshot().reader();
        let mut touched = Region::clamped([0; 3], [0; 3]);
        let mut pending: Vec<Node<'_>> = vec![reader.root()];
        while let Some(node) = pending.pop() {
            let Some(part) = node.region().intersection(wanted) else { continue };
            let mut voxel = node.bud();
            if voxel.is_none() && node.level().get() <= lod {
                let summary = node.summary()?;
                voxel = Some(if summary.coverage() >= 64 { summary.voxel() } else { Voxel::AIR });
            }
            if let Some(voxel) = voxel {
                if voxel.is_visible() {
                    write(
                        ModelPart::Box(self.to_world(part)),
                        role_of(voxel).number_from(self.base),
                    );
                    touched = touched.union(part);
                }
            } else if lod == 1 && node.level().side() == BRICK_SIDE {
                // The nodes below a brick are not stored, and are slow to walk.
                for (cells, voxel) in halves(node.origin(), brick_masks(&node)?) {
                    if let Some(part) = cells.intersection(wanted) {
                        write(
                            ModelPart::Box(self.to_world(part)),
                            role_of(voxel).number_from(self.base),
                        );
                        touched = touched.union(part);
                    }
                }
            } else if lod == 0 && node.level().side() == BRICK_SIDE {
                let corner = node.origin();
                let mut all = 0;
                let first = self.place(corner);
                let inside = mask_of(part, corner);
                for (voxel, mask) in brick_masks(&node)?.filter(|(voxel, _)| voxel.is_visible()) {
                    write(
                        ModelPart::Cells { first, steps, mask: mask & inside },
                        role_of(voxel).number_from(self.base),
                    );
                    all |= mask & inside;
                }
                if touched.union(part) != touched {
                    touched = cells_of(all)
                        .map(|cell| spanning(corner + cell, corner + cell))
                        .fold(touched, Region::union);
                }
            } else {
                pending.extend(
                    node.children()?.into_iter().filter(|child| child.bud() != Some(Voxel::AIR)),
                );
            }
        }
        Ok((!touched.is_empty()).then(|| self.to_world(touched)))
    }

    /// Writes to an array of `region`, which holds all of the clip.
    fn write_array<T: Copy>(
        &self,
        region: Region,
        values: &mut [T],
        value: impl Fn(u16) -> T,
    ) -> Result<Option<Region>> {
        let strides = I64Vec3::new(region.size().y * region.size().z, region.size().z, 1);
        let index = |at: I64Vec3| (at - region.min()).dot(strides);
        self.for_each_piece(0, |piece, number| match (piece, value(number)) {
            (ModelPart::Cells { first, steps, mask }, value) => {
                let start = index(first);
                let steps = I64Vec3::from(steps.map(|step| step.dot(strides)));
                cells_of(mask).for_each(|cell| values[(start + cell.dot(steps)) as usize] = value);
            }
            (ModelPart::Box(part), value) => {
                let min = part.min();
                let max = part.max();
                for (x, y) in (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |y| (x, y))) {
                    values[index(I64Vec3::new(x, y, min.z)) as usize..][..part.size().z as usize]
                        .fill(value);
                }
            }
        })
    }

    #[inline]
    fn place(&self, cell: I64Vec3) -> I64Vec3 {
        self.at.saturating_add(self.orientation.step(cell - self.model.anchor()))
    }

    #[inline]
    fn to_world(self, cells: Region) -> Region {
        if cells.is_empty() {
            return Region::clamped(self.at, self.at);
        }
        spanning(self.place(cells.min()), self.place(cells.max() - 1))
    }

    fn to_model(self, voxels: Region) -> Region {
        let back =
            |voxel: I64Vec3| self.orientation.inverse().step(voxel - self.at) + self.model.anchor();
        spanning(back(voxels.min()), back(voxels.max() - 1))
    }

    fn turn_crossing(&self, edge: Edge, crossing: Crossing) -> Result<(Edge, Crossing)> {
        let [from, to] = edge.ends().map(|end| self.place(end));
        let t = if to.cmpge(from).all() { crossing.t() } else { 1.0 - crossing.t() };
        let turned = |axis: Axis| {
            self.orientation.step(axis.unit()).as_vec3() * crossing.normal()[axis.index()]
        };
        let edge = Edge::new(from.min(to), Axis::ALL[(to - from).abs().max_position()]);
        Ok((edge, Crossing::new(t, Axis::ALL.into_iter().map(turned).sum::<glam::Vec3>())?))
    }

    /// The corners of the chunks that it may write to.
    pub(crate) fn chunks(&self) -> Result<Vec<I64Vec3>> {
        let reader = self.model.snapshot().reader();
        let mut corners = Vec::new();
        let mut pending = vec![reader.root()];
        while let Some(node) = pending.pop() {
            let cells = node.region().intersection(self.model.region());
            let part = cells
                .zip(self.bounds())
                .and_then(|(cells, bounds)| self.to_world(cells).intersection(bounds));
            let Some(part) = part.map(Region::rounded_to_chunks) else { continue };
            if node.summary()?.coverage() == 0 {
                continue;
            }
            if node.level() > Level::CHUNK {
                pending.extend(node.children()?);
                continue;
            }
            let steps = |axis: usize| {
                (part.min()[axis]..part.max()[axis]).step_by(Level::CHUNK.side() as usize)
            };
            for (x, y) in steps(0).flat_map(|x| steps(1).map(move |y| (x, y))) {
                corners.extend(steps(2).map(|z| I64Vec3::new(x, y, z)));
            }
        }
        corners.sort_unstable_by_key(I64Vec3::to_array);
        corners.dedup();
        Ok(corners)
    }
}

impl Model {
    /// A turned copy, with its anchor and its blocks turned too. Placing it never needs one.
    pub fn turned(&self, orientation: Orientation) -> Result<Self> {
        let stamp = Stamp::new(self, [0; 3]).turned(orientation);
        let palette = palette_of(self.roles())?;
        let turned = |role: &RoleDef| RoleDef {
            material: role.material.turned(orientation),
            ..role.clone()
        };
        Self::build(self.roles().iter().map(turned).collect(), I64Vec3::ZERO, |edit| {
            let produce = |chunk: &mut Chunk<Role>| stamp.write_chunk(chunk, Role).map(drop);
            edit.write_chunks::<_, Error>(stamp.chunks()?, produce, |role| {
                voxel_of(&palette, role).map(Some)
            })
        })
    }
}
