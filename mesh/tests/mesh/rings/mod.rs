//! The ring view: that its surface is closed, where that lies, and what its vertices say.

mod following;
mod instances;
mod screen;
mod surface;
mod vertices;

use budwood_mesh::{RingOptions, RingView};
use budwood_octree::MaterialId;
use budwood_world::{Edit, StreamOptions, Streamer, World};

const STONE: MaterialId = MaterialId::from_u8(1);

fn change(world: &mut World, change: impl FnOnce(&mut Edit<'_>) -> budwood_world::Result<()>) {
    let mut edit = world.edit().unwrap();
    change(&mut edit).and_then(|()| edit.finish()).unwrap();
}

fn view(horizon: f64, workers: usize) -> RingView {
    let mut options = RingOptions::default();
    options.horizon = horizon;
    options.workers = workers;
    options.batch = 6;
    RingView::new(options).unwrap()
}

fn streamer(world: &World, horizon: f64) -> Streamer {
    let mut options = StreamOptions::default();
    options.horizon = horizon;
    Streamer::new(world, options).unwrap()
}
