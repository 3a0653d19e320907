//! Times Budwood on a mesh of one's own, at three resolutions.
//!
//! `cargo run --release --example own_mesh -- statue.glb`

use std::time::Instant;

use budwood::bench::Sample;
use budwood::formats::Import;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mesh = std::env::args_os().nth(1).ok_or("name a mesh")?;
    for resolution in [64, 256, 1024] {
        let start = Instant::now();
        let mut world = Import::new(&mesh).resolution(resolution).blocky(true).into_world()?;
        println!("At {resolution}, voxelised in {:.2?}", start.elapsed());

        let census = world.stored().census()?;
        let bytes: u64 = census.levels().iter().map(|level| level.bytes).sum();
        println!(
            "{} voxels in {} nodes of {bytes} bytes",
            census.voxels(),
            census.distinct_nodes()
        );
        println!("{}", Sample::choose(&mut world)?.measure()?);
    }
    Ok(())
}
