//! What the fuzz targets do with their input, and with a world that they have managed to read.

use budwood_formats::Import;
use budwood_octree::{MaterialId, Region, Shape};
use budwood_render::draw;
use budwood_world::render::{Camera, Options};
// Worlds and packs name the generators, which must be linked to be found.
use budwood_generators as _;
use budwood_world::{Pack, World};

/// A scale at which no heightmap is deep. A pit of a million voxels is valid, and takes minutes.
pub const FLAT: f64 = 1e-37;

/// Saves `data` under each of `names`, and imports the first. Errors are fine; a panic is not.
///
/// It lands at the end of the range, so that a huge result is refused and costs no time.
pub fn import(names: &[&str], data: &[u8]) {
    import_with(&Vec::from_iter(names.iter().map(|&name| (name, data))), |import| import);
}

/// Like [`import`], for files with names and contents of their own, and with more settings.
pub fn import_with(files: &[(&str, &[u8])], configure: impl FnOnce(Import) -> Import) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for (name, data) in files {
        std::fs::write(folder.path().join(name), data).expect("the folder takes a small file");
    }
    let import = Import::new(folder.path().join(files[0].0)).at(Region::ALL.max() - 40);
    let _ = configure(import.resolution(5)).into_world();
}

/// Reads, draws, edits and packs a world. Errors are fine; a panic or a hang is not.
pub fn exercise(world: &mut World) {
    let stored = world.stored();
    let _ = (stored.census(), stored.bounds(), world.history());

    // Asking the world for a camera would spend nearly all the time in the search for a spawn point.
    let camera = Camera::look_at([-900, -800, -950], [-990; 3]).expect("two distinct points");
    let mut options = Options::default();
    options.size = [3, 2].into();
    let _ = draw(&world.scene(), &camera, &options);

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
