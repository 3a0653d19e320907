//! JSON Lines commands: each that parses must read back from its own text, and apply or be refused.
#![no_main]

use budwood_world::{Command, World, commands};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut world = World::new();
    let mut edit = world.edit().expect("a new world can be edited");
    edit.set_budget(5000);
    for (_, command) in commands(data).take(4).flatten() {
        assert_eq!(command.to_string().parse::<Command>().as_ref().ok(), Some(&command));
        let _ = edit.apply(&command);
    }
    if edit.finish().expect("what was accepted can be finished") {
        world.stored().bounds().expect("a tree in memory can be read");
        assert!(world.undo().expect("a step can be undone").is_some());
        assert_eq!(world.stored().bounds().expect("a tree in memory can be read"), None);
    }
});
