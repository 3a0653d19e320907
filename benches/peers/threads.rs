//! The row on what a second thread gains, beside what it gains for arithmetic alone.

use std::hint::black_box;

use anyhow::{Result, ensure};
use budwood_benches::mix;
use budwood_generators::Terrain;
use budwood_mesh::{Options, extract};
use budwood_octree::{PixelHit, Region};
use budwood_world::World;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::cameras::{PIXELS, views};
use crate::report::{Case, Row, Unit};
use crate::timing::{race_all, timed};
use crate::tree::{self, Tree};
use crate::workload::{Input, Workload};

/// Work is repeated for about this long, within the least and the most rounds.
const SECONDS: f64 = 2.0;
const ROUNDS: (u32, u32) = (3, 21);

pub const ROW: Row = Row {
    peer: "arithmetic",
    unit: Unit::Rate("times"),
    targets: [0.9, 0.85],
    ..Row::new("threads", measure)
};

fn measure(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let tree = Tree::of(grid)?;
    let [view, _] = views(workload)?;
    let rays = view.grid()?;
    let pixels = || Ok(vec![PixelHit::MISS; PIXELS]);
    let trace = |mut hits: Vec<_>| {
        tree.snapshot().reader().cast_grid(&rays, &mut hits)?;
        Ok(hits)
    };
    let reach = (256.0 * f64::from(workload.scale()).sqrt()) as i64;
    let middle = Region::new([-reach, -128, -reach], [reach, 128, reach])?;
    let new_world = || Ok(World::generated(Terrain::new(1))?);
    let generate = |mut world: World| Ok(world.generate(middle).map(|()| world)?);
    let meshed = middle.intersection(tree::region_of(grid)).unwrap_or(middle);
    let mesh = || Ok(extract(tree.snapshot(), meshed, &Options::default())?);

    let mut cases = vec![
        case("build", || Tree::of(grid), |tree| Ok(tree.snapshot().digest()?))?,
        case_from("camera rays", pixels, trace, Ok)?,
        case("meshing", mesh, |mesh| Ok(mesh.volume()))?,
    ];
    if matches!(workload.input, Input::Terrain | Input::Tenfold) {
        cases.push(case_from("generate", new_world, generate, |world| {
            Ok(world.snapshot().digest()?)
        })?);
    }
    Ok(cases)
}

/// Shares nothing and touches no memory, so it shows the most that the machine gives.
fn arithmetic() -> u32 {
    let job = |seed: u32| (0..1 << 20).fold(0, |all, step| all ^ black_box(mix(seed + step)));
    (0..64).into_par_iter().with_max_len(1).map(job).reduce(|| 0, |a, b| a ^ b)
}

/// Times `work` on two threads and on one, whose results must have the same `checksum`.
fn case<T: Send, C: PartialEq>(
    label: &str,
    work: impl Fn() -> Result<T> + Sync,
    checksum: impl Fn(T) -> Result<C>,
) -> Result<Case> {
    case_from(label, || Ok(()), |()| work(), checksum)
}

/// The same for work on something that `prepare` makes off the clock.
fn case_from<P: Send, T: Send, C: PartialEq>(
    label: &str,
    prepare: impl Fn() -> Result<P>,
    work: impl Fn(P) -> Result<T> + Sync,
    checksum: impl Fn(T) -> Result<C>,
) -> Result<Case> {
    let pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
    let two = pool(2)?;
    let one = pool(1)?;
    let prepared = prepare()?;
    let (first, seconds) = timed(|| work(prepared));
    let expected = checksum(first?)?;
    let rounds = ((SECONDS / seconds) as u32).clamp(ROUNDS.0, ROUNDS.1);
    let time = |pool: &rayon::ThreadPool| {
        let prepared = prepare()?;
        let (result, seconds) = timed(|| pool.install(|| work(prepared)));
        ensure!(checksum(result?)? == expected, "the result of {label} depends on the threads");
        Ok(seconds)
    };
    let alone = |pool: &rayon::ThreadPool| Ok(timed(|| pool.install(arithmetic)).1);
    let [ours_two, ours_one, alone_two, alone_one] = race_all(
        rounds,
        [&mut || time(&two), &mut || time(&one), &mut || alone(&two), &mut || alone(&one)],
    )?;
    Ok(Case::new(label, [ours_one / ours_two, alone_one / alone_two]))
}
