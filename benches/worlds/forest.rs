//! A forest of 1,120 trees, grown in two pools of twelve and placed on level ground.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use budwood_benches::table::judge;
use budwood_generators::Species;
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{Candidate, Placing, Scatter, Stamp, VariantPool, World};
use glam::I64Vec3;
use rayon::prelude::*;

const CELLS: [i64; 2] = [40, 28];
const DEPTH: i64 = 4;
const VARIANTS: usize = 12;

/// Stamps as they fall, stamps that line up, and instances.
const WAYS: [(&str, Placing, i64); 3] = [
    ("stamped", Placing::Stamp, 1),
    ("aligned", Placing::Stamp, 16),
    ("instances", Placing::Instance, 1),
];

/// The tallest tree and the scatter's cell: a dense wood of large trees, an open one, and one of `terrain`'s.
const SIZES: [(u32, i64); 3] = [(160, 48), (160, 96), (40, 20)];

pub fn run(folder: &Path) -> Result<()> {
    for ((height, cell), (way, placing, step)) in
        SIZES.into_iter().flat_map(|it| WAYS.map(|way| (it, way)))
    {
        let name = format!("trees of {height} every {cell}, {way}");
        let start = Instant::now();
        let mut world = forest(height, cell, step.min(1 << cell.trailing_zeros()), placing)?;
        judge(format!("{name}: seconds"), start.elapsed().as_secs_f64(), 1.0);

        world.save_as(folder.join(format!("{name}.bud")))?;
        let bytes = world.file_bytes()?.context("there is no file")? as f64;
        let ground = world.stored().bounds()?.context("there is no ground")?.size();
        let grid = (ground.x * ground.z * (i64::from(height) + DEPTH)) as f64;
        judge(format!("{name}: share of a grid"), bytes / grid, 0.02);
    }
    Ok(())
}

fn forest(height: u32, cell: i64, step: i64, placing: Placing) -> Result<World> {
    let pools = [Species::Broadleaf, Species::Conifer].map(|species| {
        VariantPool::new(VARIANTS, move |index| {
            species
                .grow(index as u64, height - height * index as u32 / 36)
                .expect("the height is valid")
        })
    });
    let scatter = Scatter::new(cell, 7)?.with_alignment(step)?;
    let [width, depth] = CELLS.map(|cells| cells * cell);
    let candidates: Vec<_> = scatter.candidates([0, 0], [width, depth]).collect();
    let pick = |mut candidate: Candidate| {
        let tree = pools[candidate.random.below(2)].pick(&mut candidate.random);
        (tree.value, I64Vec3::new(candidate.position.x, 0, candidate.position.y), tree.orientation)
    };
    let trees: Vec<_> = candidates.into_par_iter().map(pick).collect();
    ensure!(trees.len() == 1120 && pools.iter().all(|pool| pool.generated() == VARIANTS));

    let mut world = World::new();
    let mut stamps = Vec::new();
    let mut edit = world.edit()?;
    edit.fill(
        &Shape::cuboid(Region::new([0, -DEPTH, 0], [width, 0, depth])?),
        MaterialId::new(3)?,
    )?;
    for (tree, at, turn) in trees {
        match placing {
            Placing::Instance => edit.place(tree, &[(at, turn)], placing)?,
            _ => {
                let base = edit.allocate_for(tree)?.get();
                stamps.push(Stamp::new(&tree.model, at).turned(turn).with_base(base));
            }
        }
    }
    edit.stamp_all(&stamps)?;
    edit.finish()?;
    Ok(world)
}
