//! Sponge's and Litematica's schematics, which are read gzipped or bare, and their way out again.
#![no_main]

use budwood_formats::{Export, Import};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let is_litematic = data.windows(7).any(|word| word == b"Regions");
    let path = folder.path().join(if is_litematic { "a.litematic" } else { "a.schem" });
    std::fs::write(&path, data).expect("the folder takes a small file");
    let Ok(mut world) = Import::new(path).into_world() else { return };

    let count = |world: &budwood_world::World| world.stored().census().map(|it| it.voxels()).ok();
    let copy = folder.path().join("copy.schem");
    let is_small =
        world.stored().bounds().is_ok_and(|it| it.is_none_or(|it| it.volume() < 1 << 20));
    if is_small && Export::new(&copy).write(&mut world).is_ok() {
        let again = Import::new(copy).into_world().expect("what is written can be read");
        assert_eq!(count(&again), count(&world));
    }
});
