//! An entity's bytes: one that parses must read back from its own, and be posed, stamped and drawn.
#![no_main]

use base64::prelude::{BASE64_STANDARD, Engine};
use budwood_world::{Command, Orientation, Placing, World};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let line = format!(r#"{{"op": "entity", "data": "{}"}}"#, BASE64_STANDARD.encode(data));
    let Ok(command @ Command::Entity(entity)) = &line.parse() else { return };
    assert_eq!(command.to_string().parse::<Command>().as_ref().ok(), Some(command));
    // A few bytes can hold 8,192 cubed voxels, and posing or stamping visits each.
    if entity.model.size().max_element() > 64 {
        return;
    }
    for clip in &entity.clips {
        let _ = entity.posed(&clip.name, 0.3);
    }
    let mut world = World::new();
    let mut edit = world.edit().expect("a new world can be edited");
    for placing in [Placing::Stamp, Placing::Instance] {
        let _ = edit.place(entity, &[([-990; 3].into(), Orientation::ALL[5])], placing);
    }
    edit.finish().expect("what was accepted can be finished");
    budwood_fuzz::exercise(&mut world);
});
