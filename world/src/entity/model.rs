//! A box of roles with an anchor.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use budwood_octree::{MaterialId, Region, Snapshot, Store, Transaction, Voxel};
use glam::I64Vec3;

use crate::error::{Error, Result};
use crate::palette::{Palette, Role, RoleDef, run};

/// A sparse box of [`Role`]s, tight around them, with Y up. It is cheap to clone, and never changes.
///
/// Its *anchor* is the cell that placing it aligns: for a tree, the middle of the trunk's base.
///
/// ```
/// use budwood_octree::Shape;
/// use budwood_world::{Color, Material, Model, Role, RoleDef};
///
/// let role = |id, rgb| RoleDef::new(id, id, Material::new(Color::from_srgb(rgb)));
/// let roles = [role("bark", [90, 60, 40]), role("leaf", [60, 140, 50])];
/// let tree = Model::sketch(&roles, |sketch| {
///     sketch.fill(&Shape::sphere([0, 12, 0], 6.0), Role(2))?;
///     (0..12).try_for_each(|y| sketch.set([0, y, 0], Role(1)))
/// })?;
/// assert_eq!((tree.size().to_array(), tree.anchor().to_array()), ([12, 18, 12], [6, 0, 6]));
/// assert_eq!(tree.get(tree.anchor())?, tree.role("bark"));
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone)]
pub struct Model {
    voxels: Snapshot,
    size: I64Vec3,
    anchor: I64Vec3,
    roles: Arc<[RoleDef]>,
    key: u64,
}

impl Model {
    /// The most cells that a model has along any side, and the farthest that its anchor lies from it.
    pub const MAX_SIDE: i64 = 8192;

    /// The model of a dense array of roles, in `[x][y][z]` order, less its empty margins. The anchor is
    /// a cell of the array.
    pub fn from_dense(
        roles: &[RoleDef],
        size: impl Into<I64Vec3>,
        values: &[Role],
        anchor: impl Into<I64Vec3>,
    ) -> Result<Self> {
        let region = Region::new([0; 3], size)?;
        let palette = palette_of(roles)?;
        Self::build(roles.into(), anchor.into(), |edit| {
            edit.write_with(region, values, |role| voxel_of(&palette, role).map(Some))
        })
    }

    /// The model of a snapshot's visible voxels and their crossings, with a role for each material that
    /// they use, and its anchor at the bottom centre.
    pub fn from_snapshot(snapshot: &Snapshot, palette: &Palette) -> Result<Self> {
        let bounds = snapshot.bounds()?.unwrap_or(Region::clamped([0; 3], [0; 3]));
        require_size(bounds.size())?;
        let visible = snapshot.distinct_voxels()?.into_iter().filter(|voxel| voxel.is_visible());
        let mut ids: Vec<_> = visible.filter_map(Voxel::material).collect();
        ids.sort_unstable();
        let role =
            |&id| Ok(RoleDef::of_slot(id, *palette.get(id).ok_or(Error::UnknownMaterial(id))?));
        let roles = ids.iter().map(role).collect::<Result<Arc<[_]>>>()?;
        let own = palette_of(&roles)?;
        Self::build(roles, bounds.min() + (bounds.size() / 2).with_y(0), |edit| {
            edit.reset(snapshot)?;
            Ok(edit.remap(|voxel| {
                let place = voxel.material().and_then(|id| ids.binary_search(&id).ok());
                place
                    .and_then(|place| voxel_of(&own, Role(place as u16 + 1)).ok())
                    .unwrap_or_default()
            })?)
        })
    }

    /// The same voxels with another anchor, which may lie outside the box.
    pub fn with_anchor(&self, anchor: impl Into<I64Vec3>) -> Result<Self> {
        let anchor = anchor.into();
        require_size(
            anchor.saturating_sub(anchor.clamp(I64Vec3::ZERO, self.size)).max(-I64Vec3::MAX).abs(),
        )?;
        Ok(Self { anchor, ..self.clone() })
    }

    /// The cells along each axis. An empty model has none.
    pub fn size(&self) -> I64Vec3 {
        self.size
    }

    /// The cell that placing aligns.
    pub fn anchor(&self) -> I64Vec3 {
        self.anchor
    }

    /// What its roles stand for, from role 1.
    pub fn roles(&self) -> &[RoleDef] {
        &self.roles
    }

    /// The role with this id, or air if there is none.
    pub fn role(&self, id: &str) -> Role {
        Role(self.roles.iter().position(|role| role.id == id).map_or(0, |place| place as u16 + 1))
    }

    /// The role of a cell, which is air outside the box.
    pub fn get(&self, cell: impl Into<I64Vec3>) -> Result<Role> {
        let cell = cell.into();
        Ok(if self.region().contains(cell) { role_of(self.voxels.get(cell)?) } else { Role::AIR })
    }

    /// The number of cells that are not air.
    pub fn voxel_count(&self) -> Result<u64> {
        Ok(self.histogram()?[1..].iter().sum())
    }

    /// How many cells of the box have each role. Element 0 counts air.
    pub fn histogram(&self) -> Result<Vec<u64>> {
        let census = self.voxels.census()?;
        let mut counts = vec![0; self.roles.len() + 1];
        census.materials().for_each(|(id, count)| counts[usize::from(id.get())] = count as u64);
        counts[0] = (self.region().volume() - census.voxels()) as u64;
        Ok(counts)
    }

    /// Every cell's role, in `[x][y][z]` order. Fails above 2^30 cells.
    pub fn to_dense(&self) -> Result<Vec<Role>> {
        let cells = self.region().volume();
        if cells > 1 << 30 {
            let problem = format!("it has {cells} cells, and a dense array may have 2^30");
            return Err(Error::InvalidModel(problem));
        }
        let mut values = vec![Role::AIR; cells as usize];
        self.voxels.reader().read_with(self.region(), &mut values, role_of)?;
        Ok(values)
    }

    /// Its cells as a tree, from the origin up, in which each role is the material with its number.
    pub fn snapshot(&self) -> &Snapshot {
        &self.voxels
    }

    /// The palette of that tree: its roles alone.
    pub fn palette(&self) -> Palette {
        palette_of(&self.roles).unwrap_or_default()
    }

    /// Names its voxels, for caches. Within one process, models with equal keys have equal trees.
    pub(crate) fn key(&self) -> u64 {
        self.key
    }

    /// The model of what `draw` writes, anywhere, in voxels of the roles' own palette.
    pub(crate) fn build(
        roles: Arc<[RoleDef]>,
        anchor: I64Vec3,
        draw: impl FnOnce(&mut Transaction<'_>) -> Result<()>,
    ) -> Result<Self> {
        static KEYS: AtomicU64 = AtomicU64::new(0);
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let mut edit = store.edit(&empty)?;
        draw(&mut edit)?;
        let bounds = edit.snapshot()?.bounds()?.unwrap_or(Region::clamped(anchor, anchor));
        require_size(bounds.size())?;
        edit.translate(-bounds.min())?;
        // A store of its own holds nothing of the drafts.
        let voxels = Store::new().adopt(&edit.finish()?)?;
        let key = KEYS.fetch_add(1, Ordering::Relaxed);
        let model = Self { voxels, size: bounds.size(), anchor: I64Vec3::ZERO, roles, key };
        model.with_anchor(anchor.saturating_sub(bounds.min()))
    }

    /// The same cells under other roles, each of which must be ground just if the old one is.
    pub(crate) fn with_roles(&self, change: impl FnMut(&RoleDef) -> RoleDef) -> Self {
        Self { roles: self.roles.iter().map(change).collect(), ..self.clone() }
    }

    pub(super) fn region(&self) -> Region {
        Region::clamped([0; 3], self.size)
    }
}

pub(super) fn palette_of(roles: &[RoleDef]) -> Result<Palette> {
    let ids = run(MaterialId::from_u8(1), roles.len())?;
    Ok(Palette::from_materials(ids.zip(roles.iter().map(|role| role.material))))
}

#[inline]
pub(super) fn voxel_of(palette: &Palette, Role(role): Role) -> Result<Voxel> {
    let voxel = MaterialId::new(role).ok().and_then(|id| palette.voxel(id).ok());
    voxel.ok_or_else(|| Error::UndeclaredRole { role, declared: palette.used() })
}

#[inline]
pub(super) fn role_of(voxel: Voxel) -> Role {
    Role(voxel.material().map_or(0, MaterialId::get))
}

pub(crate) fn require_size(size: I64Vec3) -> Result<()> {
    if size.max_element() <= Model::MAX_SIDE {
        return Ok(());
    }
    let limit = Model::MAX_SIDE;
    Err(Error::InvalidModel(format!("it reaches {size} cells, over the limit of {limit} a side")))
}

impl PartialEq for Model {
    /// Compares the anchors, the roles and every cell.
    fn eq(&self, other: &Self) -> bool {
        let has_same_cells =
            || self.voxels.diff(&other.voxels, Region::ALL).is_empty().unwrap_or(false);
        (self.anchor, &self.roles) == (other.anchor, &other.roles)
            && (self.key == other.key || has_same_cells())
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut model = f.debug_struct("Model");
        model.field("size", &self.size).field("anchor", &self.anchor).finish_non_exhaustive()
    }
}
