//! What every fuzz target does with a world that it has managed to read.

use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::render::{Options, Pose, View, draw};
use budwood_world::{Pack, World};

/// Reads, draws, edits and packs a world. Errors are fine; a panic or a hang is not.
pub fn exercise(world: &mut World) {
    let stored = world.stored();
    let _ = (stored.census(), stored.bounds(), world.history());

    let (mut options, mut view) = (Options::default(), View::default());
    (options.size, view.pose) = ([3, 2].into(), Pose::Orbit { yaw: 30.0, pitch: 20.0 });
    if let Ok(camera) = world.camera(&view, options.size) {
        let _ = draw(&stored, world.palette(), &camera, &options);
    }

    let _ = (world.redo(), world.undo(), world.undo(), world.pack_since(0));
    if let Ok(mut edit) = world.edit() {
        let _ = edit.fill(&Shape::sphere([-990; 3], 3.0), MaterialId::AIR);
        let _ = edit.finish();
    }
    let _ = world.get([-1000, -5000, 0]);

    if let Ok(pack) = world.pack(Region::ALL) {
        let pack =
            Pack::from_bytes(pack.as_bytes().to_vec()).expect("a pack passes its own checksum");
        let _ = World::from_pack(&pack);
    }
}
