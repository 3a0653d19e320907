//! Budwood as a contender, through the public API of `budwood-octree`.

use anyhow::Result;
use budwood_benches::Grid;
use budwood_octree::{
    Error, Field, MaterialId, Reader, Region, Snapshot, Store, Transaction, Voxel,
};
use budwood_world::{Color, Material, World};
use glam::I64Vec3;

/// A store in memory, and its latest snapshot.
pub struct Tree {
    store: Store,
    snapshot: Snapshot,
}

impl Tree {
    pub fn new() -> Self {
        let mut store = Store::new();
        let snapshot = store.empty(Voxel::AIR);
        Self { store, snapshot }
    }

    pub fn of(grid: &Grid) -> Result<Self> {
        let mut tree = Self::new();
        let convert = |material| Ok::<_, Error>(Some(voxel(material)));
        tree.edit(|edit| Ok(edit.write_with(region_of(grid), grid.materials(), convert)?))?;
        Ok(tree)
    }

    /// A solid of material 1, with its crossings.
    pub fn smooth(field: &Field<'_>) -> Result<Self> {
        let mut tree = Self::new();
        tree.edit(|edit| Ok(edit.fill_smooth(field, voxel(1))?))?;
        Ok(tree)
    }

    /// The same from an array of distances.
    pub fn of_distances(region: Region, distances: &[f32]) -> Result<Self> {
        let mut tree = Self::new();
        tree.edit(|edit| Ok(edit.write_distances(region, distances, voxel(1))?))?;
        Ok(tree)
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Runs one transaction, to its end.
    pub fn edit(&mut self, change: impl FnOnce(&mut Transaction) -> Result<()>) -> Result<()> {
        let mut edit = self.store.edit(&self.snapshot)?;
        change(&mut edit)?;
        self.snapshot = edit.finish()?;
        Ok(())
    }

    /// Writes each point's material, in one transaction.
    pub fn set(&mut self, points: &[I64Vec3], materials: &[u8]) -> Result<()> {
        self.edit(|edit| {
            for (&at, &material) in points.iter().zip(materials) {
                edit.set(at, voxel(material))?;
            }
            Ok(())
        })
    }

    pub fn solid(&self) -> Result<u64> {
        Ok(self.snapshot.census()?.voxels().try_into()?)
    }
}

/// The materials that are opaque in [`world_for`] any grid.
pub fn opaque_materials() -> impl Iterator<Item = u8> {
    (1..=8).chain(16..=u8::MAX)
}

/// An empty world that has a grid's materials.
pub fn world_for(grid: &Grid) -> Result<World> {
    let mut world = World::new();
    let highest = grid.materials().iter().copied().max().unwrap_or(0);
    let mut edit = world.edit()?;
    for number in 16..=highest {
        edit.add_material(Material::new(Color::from_srgb([number, 0, 255])))?;
    }
    edit.finish()?;
    Ok(world)
}

/// The box that a [`Grid`] fills.
pub fn region_of(grid: &Grid) -> Region {
    Region::clamped(grid.origin(), grid.origin() + grid.size())
}

/// Adds up the materials at `points`.
pub fn sum(reader: &mut Reader, points: &[I64Vec3]) -> Result<u64> {
    let mut sum = 0;
    for &at in points {
        sum += u64::from(material(reader.get(at)?));
    }
    Ok(sum)
}

/// Adds up the materials at each of `steps` from each of `points`.
pub fn sum_around(reader: &mut Reader, points: &[I64Vec3], steps: &[I64Vec3]) -> Result<u64> {
    let mut sum = 0;
    for &at in points {
        for &step in steps {
            sum += u64::from(material(reader.get(at + step)?));
        }
    }
    Ok(sum)
}

#[inline]
pub fn material(voxel: Voxel) -> u8 {
    voxel.material().map_or(0, |id| id.get() as u8)
}

#[inline]
pub fn voxel(material: u8) -> Voxel {
    Voxel::ground(MaterialId::from_u8(material))
}
