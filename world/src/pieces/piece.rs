//! A piece that is off the grid, and free to move.

use std::fmt;
use std::sync::Arc;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Field, MaterialId, Point, Region, Shape, Snapshot, Store, Voxel};
use glam::{DQuat, DVec3, I64Vec3};

use super::flood::split;
use super::mask::{BRICK, BrickPart, solid_and_unset};
use crate::entity::Model;
use crate::error::{Error, Result};
use crate::item::Datum;
use crate::palette::{Color, Material, Palette, RoleDef, run};
use crate::place::Transform;
use crate::storage::trees::{restricted, unsaved};

/// Voxels that are joined face to face and have been lifted out of a world, with their materials, their
/// data and their smooth surface. It is cheap to clone.
///
/// [`Edit::cut_loose`](crate::Edit::cut_loose) makes pieces, and [`Edit::land`](crate::Edit::land) puts
/// one back. In between, [`World::put_transient`](crate::World::put_transient) shows it, given its
/// [model](Piece::model), [transform](Piece::transform) and [base](Piece::base).
#[derive(Clone)]
pub struct Piece {
    model: Model,
    base: MaterialId,
    /// The model's cells that are not air.
    cells: Arc<[BrickPart]>,
    voxel_count: u64,
    data: Arc<[Datum]>,
    corner: Point,
    rotation: DQuat,
}

impl Piece {
    /// Its voxels, as cells from the origin up. Role `r` stands for the material `base + r - 1` of the
    /// world that it came from, so that showing it takes no new slot. Some roles may have no cell.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The material of its role 1.
    pub fn base(&self) -> MaterialId {
        self.base
    }

    /// How many voxels it has.
    pub fn voxel_count(&self) -> u64 {
        self.voxel_count
    }

    /// The cells of its model that are not air.
    pub fn cells(&self) -> impl Iterator<Item = I64Vec3> {
        self.cells.iter().flat_map(|part| part.voxels())
    }

    /// The data on its voxels, at the cells of its model. It lands with them.
    pub fn data(&self) -> &[Datum] {
        &self.data
    }

    /// Where the origin of its model is. At first that is the lowest corner of the box that it filled.
    pub fn corner(&self) -> Point {
        self.corner
    }

    /// How it is turned about its corner.
    pub fn rotation(&self) -> DQuat {
        self.rotation
    }

    /// Moves and turns it. Fails if the corner is out of range, or the rotation is zero or not finite.
    pub fn set_pose(&mut self, corner: impl Into<Point>, rotation: DQuat) -> Result<()> {
        let corner = corner.into();
        Transform { rotation, ..Transform::at(corner) }.validate()?;
        self.corner = corner;
        self.rotation = rotation.normalize();
        Ok(())
    }

    /// The transform that draws its model where it is.
    pub fn transform(&self) -> Transform {
        Transform { rotation: self.rotation, ..Transform::at(self.to_world(Transform::FOOT)) }
    }

    /// Where a point of its model is in the world.
    pub fn to_world(&self, point: DVec3) -> Point {
        self.corner + self.rotation * point
    }

    /// Where a point of the world is in its model.
    pub fn to_model(&self, point: impl Into<Point>) -> DVec3 {
        self.rotation.inverse() * (point.into() - self.corner)
    }

    /// The pieces that are left, each where it was, once a shape is dug out of this one. The shape is in
    /// the model's coordinates. The cut is smooth if the piece has any smooth surface.
    pub fn carved(&self, shape: &Shape) -> Result<Vec<Self>> {
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let is_smooth = self.is_smooth()?;
        let left = unsaved(&mut store, &empty, |edit| {
            edit.reset(self.model.snapshot())?;
            if is_smooth {
                edit.fill_smooth(&Field::of(shape)?, Voxel::AIR)
            } else {
                edit.fill(shape, Voxel::AIR)
            }
        })?;
        let mut pieces = Vec::new();
        for parts in split(&visible_parts(&left)?)? {
            let stencil = stencil_of(&mut store, &parts)?;
            let cells = restricted(&mut store, &left, &stencil)?;
            let roles = self.model.roles().into();
            let mut piece = Self::build(&cells, roles, self.base, |voxel| voxel)?;
            piece.take_data(self.data.iter().map(Ok))?;
            piece.corner = self.to_world(piece.corner.voxel().as_dvec3());
            piece.rotation = self.rotation;
            pieces.push(piece);
        }
        Ok(pieces)
    }

    /// The piece that is all the visible voxels of a tree, where they are.
    pub(crate) fn of_voxels(voxels: &Snapshot, palette: &Palette) -> Result<Self> {
        let visible = voxels.distinct_voxels()?.into_iter().filter(|voxel| voxel.is_visible());
        let ids = Vec::from_iter(visible.filter_map(Voxel::material));
        if let Some(&id) = ids.iter().find(|&&id| palette.get(id).is_none()) {
            return Err(Error::UnknownMaterial(id));
        }
        let base = *ids.iter().min().expect("a piece has a voxel");
        let last = *ids.iter().max().expect("a piece has a voxel");
        let unused = Material::new(Color::from_srgb([0; 3]));
        let role = |id| RoleDef::of_slot(id, palette.get(id).copied().unwrap_or(unused));
        let roles = run(base, usize::from(last.get() - base.get()) + 1)?.map(role).collect();
        Self::build(voxels, roles, base, |voxel| {
            let number = voxel.material().map_or(0, |id| id.get() - base.get() + 1);
            let role = MaterialId::new(number).unwrap_or_default();
            if voxel.is_ground() { Voxel::ground(role) } else { Voxel::open(role) }
        })
    }

    /// Keeps the data that is on its voxels. It must still lie where it was made.
    pub(crate) fn take_data<'a>(
        &mut self,
        data: impl Iterator<Item = Result<&'a Datum>>,
    ) -> Result<()> {
        let mut own = Vec::new();
        for datum in data {
            let datum = datum?;
            let at = datum.at - self.corner.voxel();
            if self.model.snapshot().get(at)?.is_visible() {
                own.push(Datum { at, ..datum.clone() });
            }
        }
        self.data = own.into();
        Ok(())
    }

    pub(super) fn is_smooth(&self) -> Result<bool> {
        Ok(self.model.snapshot().reader().root().summary()?.has_crossings())
    }

    /// `to_role` gives the model's voxel for each visible one.
    fn build(
        voxels: &Snapshot,
        roles: Arc<[RoleDef]>,
        base: MaterialId,
        to_role: impl Fn(Voxel) -> Voxel,
    ) -> Result<Self> {
        let corner = voxels.bounds()?.map_or(I64Vec3::ZERO, Region::min);
        let model = Model::build(roles, corner, |edit| {
            edit.keep_in_memory();
            edit.reset(voxels)?;
            Ok(edit.remap(|voxel| if voxel.is_visible() { to_role(voxel) } else { Voxel::AIR })?)
        })?;
        let cells: Arc<[_]> = visible_parts(model.snapshot())?.into();
        Ok(Self {
            voxel_count: cells.iter().map(|part| u64::from(part.mask.count_ones())).sum(),
            model,
            base,
            cells,
            data: Arc::default(),
            corner: corner.into(),
            rotation: DQuat::IDENTITY,
        })
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Piece")
            .field("voxel_count", &self.voxel_count)
            .field("corner", &self.corner)
            .field("rotation", &self.rotation)
            .finish_non_exhaustive()
    }
}

/// A tree that is air at some voxels, and unset elsewhere.
pub(crate) fn stencil_of(store: &mut Store, parts: &[BrickPart]) -> Result<Snapshot> {
    let unset = store.empty(Voxel::UNSET);
    unsaved(store, &unset, |edit| {
        parts.iter().flat_map(|part| part.voxels()).try_for_each(|at| edit.set(at, Voxel::AIR))
    })
}

/// The visible voxels of each brick that has any. It costs their volume.
fn visible_parts(tree: &Snapshot) -> Result<Vec<BrickPart>> {
    let reader = tree.reader();
    let mut parts = Vec::new();
    let mut pending = vec![reader.root()];
    while let Some(node) = pending.pop() {
        if node.bud().is_some_and(|voxel| !voxel.is_visible()) {
            continue;
        }
        if node.level() == BRICK {
            let [mask, _] = solid_and_unset(&node, Voxel::is_visible)?;
            parts.push(BrickPart { corner: node.origin(), mask });
        } else {
            pending.extend(node.children()?);
        }
    }
    Ok(parts)
}
