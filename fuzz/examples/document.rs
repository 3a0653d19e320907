//! The JSON form: a document that is read must give a text that reads back as itself.
#![no_main]

use budwood_world::World;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut world) = World::from_json(text) else { return };
    if let Ok(written) = world.to_json() {
        let mut copy = World::from_json(&written).expect("a world reads what it wrote");
        assert_eq!(copy.to_json().ok(), Some(written));
    }
});
