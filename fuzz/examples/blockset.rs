//! Files of blocks, beside a picture `a.png`: a set that is read must be linked, or refused.
#![no_main]

use budwood_formats::read_blockset;
use budwood_world::{Command, Stance, Stroke, World};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("a.json");
    std::fs::write(&path, data).expect("room for the file");
    std::fs::write(folder.path().join("a.png"), include_bytes!("../tiles.png")).expect("room");
    let Ok(set) = read_blockset(path) else { return };
    let command = Command::Blockset(set.clone().into());
    assert_eq!(command.to_string().parse::<Command>().as_ref().ok(), Some(&command));

    let mut world = World::new();
    let mut edit = world.edit().expect("a new world can be edited");
    let _ = edit.apply(&command);
    for (id, _) in set.blocks().take(4) {
        let name = format!("{}:{id}", set.name());
        let cell = [-990; 3].into();
        let _ = edit.build(&name, Stance::UPRIGHT, Stroke::Merge(cell));
    }
    edit.finish().expect("what was accepted can be finished");
    budwood_fuzz::exercise(&mut world);
});
