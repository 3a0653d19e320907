//! A forest of 1,120 trees, grown in two pools of twelve and stamped on level ground.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use budwood_benches::table::{judge, note};
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{Entity, Scatter, Species, Stamp, VariantPool, World};
use rayon::prelude::*;

const CELLS: [i64; 2] = [40, 28];
const VARIANTS: usize = 12;

/// At about the size of `terrain`'s trees, and at four times that.
pub fn run(folder: &Path) -> Result<()> {
    for height in [40, 160] {
        let start = Instant::now();
        let mut world = forest(height)?;
        let name = format!("forest of {height}");
        judge(format!("{name}: seconds to grow and place"), start.elapsed().as_secs_f64(), 1.0);

        world.save_as(folder.join(format!("{height}.bud")))?;
        let (stored, bytes) = (world.stored(), world.file_bytes()?.context("there is no file")?);
        let grid = stored.bounds()?.context("there is no forest")?.volume() as f64;
        note(format!("{name}: millions of voxels"), stored.census()?.voxels() as f64 / 1e6);
        judge(format!("{name}: file, as a share of a byte grid"), bytes as f64 / grid, 0.02);
    }
    Ok(())
}

/// The tallest trees have this height, and stand half as far apart.
fn forest(height: u32) -> Result<World> {
    let pools = [Species::Broadleaf, Species::Conifer].map(|species| {
        VariantPool::new(VARIANTS, move |index| {
            species
                .grow(index as u64, height - height * index as u32 / 36)
                .expect("the height is valid")
        })
    });
    let cell = i64::from(height / 2);
    let [width, depth] = CELLS.map(|cells| cells * cell);
    let candidates: Vec<_> = Scatter::new(cell, 7)?.candidates([0, 0], [width, depth]).collect();
    let trees: Vec<(&Entity, Stamp<'_>)> = candidates
        .into_par_iter()
        .map(|mut candidate| {
            let tree = pools[candidate.random.below(2)].pick(&mut candidate.random);
            let at = [candidate.position.x, 0, candidate.position.y];
            (tree.value, Stamp::new(&tree.value.model, at).turned(tree.orientation))
        })
        .collect();
    ensure!(trees.len() == 1120 && pools.iter().all(|pool| pool.generated() == VARIANTS));

    let mut world = World::new();
    let mut edit = world.edit()?;
    edit.fill(&Shape::cuboid(Region::new([0, -4, 0], [width, 0, depth])?), MaterialId::new(3)?)?;
    let based =
        trees.iter().map(|(tree, stamp)| Ok(stamp.with_base(edit.allocate_for(tree)?.get())));
    let stamps = based.collect::<Result<Vec<_>>>()?;
    edit.stamp_all(&stamps)?;
    edit.finish()?;
    Ok(world)
}
