//! Fills, counts and compares a box 2^50 voxels wide, which takes about a thousand nodes.

use budwood::octree::{MaterialId, Region, Shape, Store, Voxel};

fn main() -> Result<(), budwood::octree::Error> {
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);

    let slab = Region::new([-3, 5, 7], [(1 << 50) - 3, 1_000_005, (1 << 50) + 7])?;
    let mut edit = store.edit(&empty)?;
    edit.fill(&Shape::cuboid(slab), Voxel::ground(MaterialId::new(1)?))?;
    let filled = edit.finish()?;

    let census = filled.census()?;
    println!("{} voxels in {} nodes", census.voxels(), census.distinct_nodes());
    for change in empty.diff(&filled, Region::ALL).changes() {
        let change = change?;
        println!("{} to {} became {:?}", change.region.min(), change.region.max(), change.after);
    }
    Ok(())
}
