//! The lines that a world saves beside its voxels: ranges, entities, instances and sites. Whatever a
//! world accepts of them must come back from its file.
#![no_main]

use budwood_world::{Command, World, commands};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut world = World::new();
    let mut edit = world.edit().expect("a new world can be edited");
    edit.set_budget(5000);
    for (_, command) in commands(data).take(12).flatten() {
        if !matches!(command, Command::Patch(_)) {
            let _ = edit.apply(&command);
        }
    }
    edit.finish().expect("what was accepted can be finished");

    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("fuzzed.bud");
    world.save_as(&path).expect("room for the file");
    let mut copy = World::open_read_only(&path).expect("a world reads what it wrote");
    assert!(copy.entities().eq(world.entities()) && copy.instances().eq(world.instances()));
    assert!(copy.sites() == world.sites() && copy.palette().iter().eq(world.palette().iter()));
    budwood_fuzz::exercise(&mut copy);
});
