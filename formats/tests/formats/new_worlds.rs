//! Importing straight into a new world's file, and the progress that long work reports.

use std::fs;

use budwood_formats::{Export, Import};
use budwood_world::World;

use crate::digest;
use crate::mesh_builder::Solid;

#[test]
fn a_new_file_appears_whole_and_replaces_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [model, new, raced] =
        ["a.obj", "new.bud", "raced.bud"].map(|name| folder.path().join(name));
    fs::write(&model, Solid::octahedron().obj()).unwrap();
    let import = || Import::new(&model).resolution(20);

    import().on_progress(|_| assert!(!new.exists())).into_file(&new).unwrap();
    let mut world = World::open(&new).unwrap();
    world.check().unwrap();
    assert_eq!(digest(&world), digest(&import().into_world().unwrap()));

    let refusal = import().on_progress(|_| panic!("no work is due")).into_file(&new).unwrap_err();
    assert!(refusal.to_string().contains("new.bud: it exists"), "{refusal}");
    import().on_progress(|_| fs::write(&raced, "kept").unwrap()).into_file(&raced).unwrap_err();
    assert_eq!(fs::read(raced).unwrap(), b"kept");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn progress_rises_in_steps_to_one() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("a.obj");
    fs::write(&model, Solid::cuboid([0.0; 3], [1.0, 1e-3, 1e-3]).obj()).unwrap();
    let mut imported = Vec::new();
    let mut exported = Vec::new();
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let import = Import::new(&model).resolution(13_000).blocky(true);
        let mut world = import.on_progress(|share| imported.push(share)).into_world().unwrap();
        let export = Export::new(folder.path().join("a.ply"));
        let export = export.region(budwood_octree::Region::new([0; 3], [200; 3]).unwrap());
        export.on_progress(|share| exported.push(share)).write(&mut world).unwrap();
    });
    for shares in [imported, exported] {
        assert!(
            shares.len() > 1 && shares.is_sorted() && shares.last() == Some(&1.0),
            "{shares:?}"
        );
    }
}
