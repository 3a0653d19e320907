//! Bones, and which of them carries each voxel.

use budwood_octree::{MaterialId, Snapshot, Store, Voxel};
use glam::{DVec3, I64Vec3};

use super::model::{Model, role_of};
use super::stamp::Stamp;
use crate::error::{Error, Result};

/// A rigged model may have this many voxels, since each pose visits them all.
const MAX_VOXELS: u64 = 1 << 24;

/// One rigid part of a body. Its ends are given from the corner of the model's anchor cell, as the
/// cells of a [`Sketch`](super::Sketch) are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bone {
    /// A name for people and programs.
    pub name: String,
    /// The number of the bone that carries it, which comes earlier.
    pub parent: Option<usize>,
    /// The joint that it turns about.
    pub head: DVec3,
    /// Its other end.
    pub tail: DVec3,
}

impl Bone {
    /// A bone from `head` to `tail`.
    pub fn new(
        name: impl Into<String>,
        parent: Option<usize>,
        head: impl Into<DVec3>,
        tail: impl Into<DVec3>,
    ) -> Self {
        Self { name: name.into(), parent, head: head.into(), tail: tail.into() }
    }

    fn squared_distance(&self, point: DVec3) -> f64 {
        let length = self.tail - self.head;
        let offset = point - self.head;
        let along = offset.dot(length);
        let share = if along <= 0.0 { 0.0 } else { (along / length.length_squared()).min(1.0) };
        offset.distance_squared(length * share)
    }
}

/// Bones, parents first, with a bone for each voxel of a model.
#[derive(Clone, Debug)]
#[doc(alias = "Skeleton")]
pub struct Rig {
    bones: Vec<Bone>,
    /// For each cell from the anchor, one more than its bone's number.
    pub(super) skin: Snapshot,
}

impl Rig {
    /// Gives each voxel of `model` to the nearest bone.
    pub fn new(model: &Model, bones: Vec<Bone>) -> Result<Self> {
        let nearest = |cell: I64Vec3| {
            let away = |bone: &usize| bones[*bone].squared_distance(cell.as_dvec3() + 0.5);
            (0..bones.len()).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0)
        };
        Self::with_skin(model, bones.clone(), nearest)
    }

    /// Gives each voxel to the bone that `bone_of` names for its cell, counted from the anchor.
    pub fn with_skin(
        model: &Model,
        bones: Vec<Bone>,
        mut bone_of: impl FnMut(I64Vec3) -> usize,
    ) -> Result<Self> {
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let mut edit = store.edit(&empty)?;
        for (cell, _) in cells_of(model)? {
            let number = u16::try_from(bone_of(cell).saturating_add(1)).unwrap_or(u16::MAX);
            edit.set(cell, Voxel::ground(MaterialId::new(number).unwrap_or(MaterialId::MAX)))?;
        }
        Self::from_parts(bones, edit.finish()?)
    }

    /// The bones.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The number of the bone that carries a cell, counted from the anchor.
    pub fn bone_of(&self, cell: impl Into<I64Vec3>) -> Result<Option<usize>> {
        Ok(usize::from(role_of(self.skin.get(cell)?).0).checked_sub(1))
    }

    pub(super) fn from_parts(bones: Vec<Bone>, skin: Snapshot) -> Result<Self> {
        let invalid = |problem: String| Err(Error::InvalidRig(problem));
        if !(1..usize::from(MaterialId::MAX.get())).contains(&bones.len()) {
            return invalid(format!(
                "it has {} bones, but must have from 1 to 32,765",
                bones.len()
            ));
        }
        for (number, Bone { name, parent, head, tail }) in bones.iter().enumerate() {
            if parent.is_some_and(|parent| parent >= number) {
                return invalid(format!("the bone {name:?} does not come after its parent"));
            }
            if !(head.is_finite() && tail.is_finite()) {
                return invalid(format!(
                    "the bone {name:?} runs from {head} to {tail}, but must be finite"
                ));
            }
        }
        if skin
            .distinct_voxels()?
            .into_iter()
            .any(|voxel| usize::from(role_of(voxel).0) > bones.len())
        {
            return invalid(format!(
                "a voxel is given to a bone beyond the {} that there are",
                bones.len()
            ));
        }
        Ok(Self { bones, skin })
    }
}

impl PartialEq for Rig {
    fn eq(&self, other: &Self) -> bool {
        let diff = self.skin.diff(&other.skin, budwood_octree::Region::ALL);
        self.bones == other.bones && diff.is_empty().unwrap_or(false)
    }
}

/// Each cell that is not air, counted from the anchor, with its role's number.
pub(super) fn cells_of(model: &Model) -> Result<Vec<(I64Vec3, u16)>> {
    let count = model.voxel_count()?;
    if count > MAX_VOXELS {
        return Err(Error::InvalidRig(format!(
            "its model has {count} voxels, over the limit of 2^24"
        )));
    }
    let mut cells = Vec::with_capacity(count as usize);
    Stamp::new(model, [0; 3]).for_each_piece(0, |piece, role| {
        for (min, max) in piece.boxes().map(|part| (part.min(), part.max())) {
            for (x, y) in (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |y| (x, y))) {
                cells.extend((min.z..max.z).map(|z| (I64Vec3::new(x, y, z), role)));
            }
        }
    })?;
    Ok(cells)
}
