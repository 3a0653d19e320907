//! Imports at sizes that tests cannot afford: a whole elevation tile, sixteen such tiles, a mesh 8,192 voxels long,
//! and a Minecraft world of 64 regions.
//!
//! Name `heights`, `tiles`, `mesh` or `minecraft` to run only that. The inputs are `heights/N44W072.hgt` and
//! `meshes/spot_quadrangulated.obj` in the folder that `BUDWOOD_SAMPLES` names. Without that, they
//! are made up, and of about the same sizes.

mod regions;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use budwood_benches::heap;
use budwood_benches::stand_ins::{self, sample_or};
use budwood_benches::table::{self, judge, note};
use budwood_formats::{Import, read_mesh};
use budwood_mesh::measure;
use budwood_world::World;

const RESOLUTION: u32 = 8192;
const MEGABYTE: f64 = 1e6;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global()?;
    table::run(&[("heights", heights), ("tiles", tiles), ("mesh", mesh), ("minecraft", minecraft)])
}

fn heights(folder: &Path) -> Result<()> {
    let tile = sample_or(folder, "heights/N44W072.hgt", stand_ins::tile)?;
    let run = Run::measure(vec![Import::new(&tile).scale(1.0)], &folder.join("heights.bud"))?;
    let (voxels, cells) = stand_ins::measure_tile(&std::fs::read(&tile)?);
    ensure!(
        run.world.stored().census()?.voxels() == voxels.into(),
        "the ground has another volume"
    );

    note("heights: millions of surface cells", cells as f64 / 1e6);
    judge("heights: seconds to import and save, on two threads", run.seconds, 10.0);
    judge("heights: MB of heap", run.heap / MEGABYTE, 256.0);
    judge("heights: bytes of file a surface cell", run.file / cells as f64, 10.0);
    Ok(())
}

/// Four by four tiles. Each is the one tile in a mirror, so that its edges match its neighbours'.
fn tiles(folder: &Path) -> Result<()> {
    let tile = std::fs::read(sample_or(folder, "heights/N44W072.hgt", stand_ins::tile)?)?;
    let mut paths = Vec::new();
    for (south, east) in (0..4).flat_map(|south| (0..4).map(move |east| (south, east))) {
        let path = folder.join(format!("N{}W0{}.hgt", 44 - south, 72 - east));
        std::fs::write(&path, stand_ins::mirrored(&tile, [east % 2 == 1, south % 2 == 1]))?;
        paths.push(path);
    }
    let one = Run::measure(vec![Import::new(&paths[0])], &folder.join("one.bud"))?;
    let all = Run::measure(paths.iter().map(Import::new).collect(), &folder.join("all.bud"))?;
    let [single, whole] = [&one, &all].map(|run| measure(&run.world.stored(), [1.0; 3]));
    let share = whole?.volume / single?.volume / 16.0;
    ensure!((share - 1.0).abs() < 0.01, "the tiles have {share} of their volume");

    note("tiles: seconds for one", one.seconds);
    judge("tiles: time for sixteen, over that", all.seconds / one.seconds, 20.0);
    judge("tiles: MB of heap for sixteen", all.heap / MEGABYTE, 1000.0);
    Ok(())
}

fn mesh(folder: &Path) -> Result<()> {
    let model = sample_or(folder, "meshes/spot_quadrangulated.obj", stand_ins::model)?;
    let import = Import::new(&model).resolution(RESOLUTION).blocky(true);
    let run = Run::measure(vec![import], &folder.join("mesh.bud"))?;
    let voxel = run.world.source_units()?.map_or(0.0, |units| units.voxel_size().element_product());
    let voxels = run.world.stored().census()?.voxels() as f64;
    let share = voxels * voxel / read_mesh(&model)?.volume();
    ensure!((share - 1.0).abs() < 1e-4, "the voxels have {share} of the mesh's volume");

    note(format!("mesh: billions of voxels at resolution {RESOLUTION}"), voxels / 1e9);
    note("mesh: seconds to import and save, on two threads", run.seconds);
    note("mesh: MB of heap", run.heap / MEGABYTE);
    judge(
        "mesh: MB of heap and of the mapped file together",
        (run.heap + run.file) / MEGABYTE,
        4000.0,
    );
    Ok(())
}

fn minecraft(folder: &Path) -> Result<()> {
    let world = folder.join("world");
    let [bytes, blocks] = regions::write_world(&world.join("region"), 8)?;
    let import = |name: &str| Run::measure(vec![Import::new(&world)], &folder.join(name));
    let run = import("two.bud")?;
    ensure!(run.world.stored().census()?.voxels() == blocks.into(), "the world has other blocks");
    let alone =
        rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| import("one.bud"))?;
    ensure!(
        alone.world.stored().digest()? == run.world.stored().digest()?,
        "threads change the world"
    );

    note("minecraft: billions of blocks in 64 regions", blocks as f64 / 1e9);
    note("minecraft: seconds to import and save, on two threads", run.seconds);
    note("minecraft: seconds on one thread", alone.seconds);
    judge("minecraft: MB of heap", run.heap / MEGABYTE, 512.0);
    note("minecraft: MB of regions", bytes as f64 / MEGABYTE);
    note("minecraft: MB of file", run.file / MEGABYTE);
    if let Some(region) = stand_ins::sample("minecraft/r.0.0.mca") {
        let real = Run::measure(vec![Import::new(&region)], &folder.join("real.bud"))?;
        note("minecraft: MB of a real region", region.metadata()?.len() as f64 / MEGABYTE);
        note("minecraft: MB of file for its finished chunks", real.file / MEGABYTE);
    }
    Ok(())
}

/// What it took to import files into a new world, as the command does.
struct Run {
    seconds: f64,
    /// The most bytes that were held at once.
    heap: f64,
    file: f64,
    world: World,
}

impl Run {
    fn measure(imports: Vec<Import>, path: &Path) -> Result<Self> {
        let start = Instant::now();
        let (heap, _) = heap::retained(|| {
            heap::take_peak();
            Import::all_into_file(imports, path)?;
            Ok(heap::take_peak() as f64)
        })?;
        let seconds = start.elapsed().as_secs_f64();
        let file = path.metadata()?.len() as f64;
        Ok(Self { seconds, heap, file, world: World::open_read_only(path)? })
    }
}
