//! Budwood as a contender, through the public API of `budwood-octree`.

use anyhow::Result;
use budwood_benches::{Grid, ORIGIN, SIZE};
use budwood_octree::{Error, MaterialId, Reader, Region, Snapshot, Store, Transaction, Voxel};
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
        tree.edit(|edit| Ok(edit.write_with(grid_region(), grid.materials(), convert)?))?;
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

/// The box that a [`Grid`] fills.
pub fn grid_region() -> Region {
    Region::clamped(ORIGIN, ORIGIN + SIZE)
}

/// Adds up the materials at `points`.
pub fn sum(reader: &mut Reader, points: &[I64Vec3]) -> Result<u64> {
    let mut sum = 0;
    for &at in points {
        sum += u64::from(material(reader.get(at)?));
    }
    Ok(sum)
}

pub fn material(voxel: Voxel) -> u8 {
    voxel.material().map_or(0, |id| id.get() as u8)
}

fn voxel(material: u8) -> Voxel {
    Voxel::ground(MaterialId::from_u8(material))
}
