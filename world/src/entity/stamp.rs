//! Writing a model somewhere, turning it on the way.

use budwood_octree::{Axis, Chunk, Crossing, Edge, Level, MaterialId, Node, Region};
use glam::I64Vec3;

use super::model::{Model, palette_of, role_of, voxel_of};
use crate::error::{Error, Result};
use crate::palette::{Role, run};
use crate::place::Orientation;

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
            let (elements, size) = (values.len(), region.size());
            return Err(budwood_octree::Error::ArraySize { elements, size }.into());
        }
        self.clipped(region).for_each_box(0, |part, number| {
            let (min, size) = (part.min() - region.min(), part.size());
            for (x, y) in (0..size.x).flat_map(|x| (0..size.y).map(move |y| (x, y))) {
                let start = ((min.x + x) * region.size().y + min.y + y) * region.size().z + min.z;
                values[start as usize..][..size.z as usize].fill(number);
            }
        })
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

    /// Writes to a chunk, with the model's crossings. A coarse chunk gets what its cells would show.
    pub(crate) fn write_chunk<T: Copy>(
        &self,
        chunk: &mut Chunk<T>,
        value: impl Fn(u16) -> T,
    ) -> Result<Option<Region>> {
        let stamp = self.clipped(chunk.region());
        let touched = stamp.for_each_box(chunk.lod(), |part, number| match part.volume() {
            1 => chunk.set(part.min(), value(number)),
            _ => chunk.fill(part, value(number)),
        })?;
        if let Some(part) = touched.filter(|_| chunk.lod() == 0) {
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

    /// Calls `write` with boxes of one role, and its number; and gives the box around them all.
    ///
    /// With a `lod`, a node of that level is a box of its summary's role if a quarter of it is filled.
    pub(super) fn for_each_box(
        &self,
        lod: u8,
        mut write: impl FnMut(Region, u16),
    ) -> Result<Option<Region>> {
        self.checked_base()?;
        let Some(wanted) = self.bounds().map(|bounds| self.to_model(bounds)) else {
            return Ok(None);
        };
        let (mut low, mut high) = (I64Vec3::MAX, I64Vec3::MIN);
        let mut add = |part: Region, role: Role| {
            if let Some(part) = part.intersection(wanted).filter(|_| role != Role::AIR) {
                let part = self.to_world(part);
                (low, high) = (low.min(part.min()), high.max(part.max()));
                write(part, role.number_from(self.base));
            }
        };
        let reader = self.model.snapshot().reader();
        let mut pending: Vec<Node<'_>> = vec![reader.root()];
        while let Some(node) = pending.pop() {
            let region = node.region();
            if let Some(voxel) = node.bud() {
                add(region, role_of(voxel));
            } else if node.level().get() <= lod {
                let summary = node.summary()?;
                add(
                    region,
                    if summary.coverage() >= 64 { role_of(summary.voxel()) } else { Role::AIR },
                );
            } else if lod == 0 && Some(node.level()) == Level::new(2) {
                for (voxel, mut mask) in node.masks()?.filter(|(voxel, _)| voxel.is_visible()) {
                    while mask != 0 {
                        let bit = i64::from(mask.trailing_zeros());
                        let cell = region.min() + (I64Vec3::new(bit, bit >> 2, bit >> 4) & 3i64);
                        add(Region::clamped(cell, cell + 1), role_of(voxel));
                        mask &= mask - 1;
                    }
                }
            } else {
                let is_wanted = |child: &Node<'_>| child.region().intersection(wanted).is_some();
                pending.extend(node.children()?.into_iter().filter(is_wanted));
            }
        }
        Ok(low.cmplt(high).all().then(|| Region::clamped(low, high)))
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
        let (reader, mut corners) = (self.model.snapshot().reader(), Vec::new());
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
    /// A turned copy, with its anchor turned too. Placing it never needs one.
    pub fn turned(&self, orientation: Orientation) -> Result<Self> {
        let (stamp, palette) =
            (Stamp::new(self, [0; 3]).turned(orientation), palette_of(self.roles())?);
        Self::build(self.roles().into(), I64Vec3::ZERO, |edit| {
            let produce = |chunk: &mut Chunk<Role>| stamp.write_chunk(chunk, Role).map(drop);
            edit.write_chunks::<_, Error>(stamp.chunks()?, produce, |role| {
                voxel_of(&palette, role).map(Some)
            })
        })
    }
}

/// The box with these two cells at opposite corners.
#[inline]
fn spanning(a: I64Vec3, b: I64Vec3) -> Region {
    Region::clamped(a.min(b), a.max(b).saturating_add(I64Vec3::ONE))
}
