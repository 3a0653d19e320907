//! Files of sites: one that parses must read back from its own text, and mask its anchors.
#![no_main]

use budwood_world::Sites;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(sites) = Sites::from_json(data) else { return };
    assert_eq!(Sites::from_json(sites.to_json().as_bytes()).ok().as_ref(), Some(&sites));
    for site in sites.iter() {
        assert!(sites.anchored_at(site.cell).is_some() && !site.region().is_empty());
        assert_eq!(sites.nearest(site.cell.center()).map(|it| it.cell), Some(site.cell));
    }
});
