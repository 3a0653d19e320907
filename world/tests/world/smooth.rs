//! Smooth edits, and their crossings on every way in and out of a world.

use budwood_generators::Terrain;
use budwood_octree::{Axis, Blend, Edge, Field, Point, Region, Shape, Snapshot, Store, Voxel};
use budwood_world::{Edit, Error, Pack, Shard, World};

use crate::{change, color, cube, digest, fill, id, places};

fn sculpt(edit: &mut Edit<'_>) -> budwood_world::Result<()> {
    let dye = edit.add_material(color(9))?;
    edit.fill_smooth(&Shape::sphere(Point::new([3, -9, 0], [0.3; 3]), 21.4), dye)?;
    edit.fill_smooth(&Shape::capsule([-40, -50, 0], [40, 30, 9], 6.2), id(0))?;
    edit.fill_field(&Field::new([0; 3], cube(-30, -12), |p| p.y + 20.3), id(3))?;
    edit.paint(&Shape::sphere([20, -20, 0], 17.0), id(4))
}

fn sculpted(mut world: World) -> World {
    change(&mut world, sculpt);
    assert!(world.stored().census().unwrap().crossings() > 1000);
    world
}

fn is_same(a: &Snapshot, b: &Snapshot, region: Region) -> bool {
    a.diff(b, region).is_empty().unwrap()
}

#[test]
fn undo_merging_packs_stamping_and_the_file_keep_the_digest() {
    for new in [World::new, || World::generated(Terrain::new(3)).unwrap()] {
        let mut world = sculpted(new());
        let smooth = digest(&world);
        let revision = world.revision().unwrap();
        let mut merged = new();
        change(&mut merged, |edit| edit.merge(&world));
        let pack = Pack::from_bytes(world.pack(Region::ALL).unwrap().as_bytes().to_vec()).unwrap();
        let mut unpacked = World::from_pack(&pack).unwrap();
        assert_eq!([digest(&merged), digest(&unpacked)], [smooth; 2]);

        // These blocks bury crossings whose ground ends they do not touch.
        assert!(fill(&mut world, Region::new([-9, 10, -9], [9, 15, 9]).unwrap(), 2));
        let difference = world.pack_since(revision).unwrap();
        change(&mut unpacked, |edit| edit.merge_pack(&difference));
        assert_eq!(digest(&unpacked), digest(&world));

        let folder = tempfile::tempdir().unwrap();
        world.save_as(folder.path().join("smooth.bud")).unwrap();
        drop(world);
        let mut world = World::open(folder.path().join("smooth.bud")).unwrap();
        world.check().and_then(|_| world.undo()).unwrap();
        assert_eq!(digest(&world), smooth);
    }
    let model = sculpted(World::new());
    let mut there = World::new();
    let mut back = World::new();
    change(&mut there, |edit| edit.paste(&model, [1 << 59, -7, 2]));
    change(&mut back, |edit| edit.paste(&there, [-1 << 59, 7, -2]));
    assert_eq!(digest(&back), digest(&model));
}

#[test]
fn an_edit_of_generated_ground_looks_the_same_whether_that_was_baked_seen_or_never_made() {
    let area = cube(-64, 64);
    let [mut baked, mut seen, unseen] =
        [(); 3].map(|()| World::generated(Terrain::new(3)).unwrap());
    baked.bake(area, Shard::ALL).unwrap();
    seen.generate(area).unwrap();
    let before = seen.snapshot();
    let mut worlds = [baked, seen, unseen].map(sculpted);
    for world in &mut worlds {
        world.generate(area).unwrap();
    }
    let [baked, seen, unseen] = &mut worlds;
    assert!(is_same(&baked.snapshot(), &seen.snapshot(), area));
    assert!(is_same(&baked.snapshot(), &unseen.snapshot(), area));
    assert_eq!(digest(seen), digest(unseen));

    // Both ends of each crossing are stored, so the edit does not hang on its generator.
    let stored = seen.stored();
    let has_both_ends = |edge: Edge, _| {
        assert!(edge.ends().iter().all(|&end| stored.get(end).unwrap() != Voxel::UNSET));
    };
    stored.reader().crossings(Region::ALL, has_both_ends).unwrap();
    let mut store = Store::new();
    let mut anew = store.edit(&stored).unwrap();
    anew.overlay(&before, Blend::Under).unwrap();
    assert!(is_same(&anew.finish().unwrap(), &seen.snapshot(), area));

    seen.undo().unwrap();
    assert!(is_same(&seen.snapshot(), &before, area));
}

#[test]
fn setting_a_voxel_to_its_own_material_makes_it_a_block_and_is_told_to_observers() {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.fill_smooth(&Shape::sphere(Point::center_of([0; 3]), 0.8), id(1))
    });
    let (sender, commands) = std::sync::mpsc::channel();
    world.observe(move |command, _| sender.send(command.clone()).unwrap());
    let changed = [(); 2].map(|()| change(&mut world, |edit| edit.set([0; 3], id(1))));
    assert_eq!((changed, commands.try_iter().count()), ([true, false], 1));
    let crossing = world.snapshot().reader().crossing(Edge::new([0; 3], Axis::X)).unwrap();
    assert_eq!(crossing.unwrap().t(), 0.5);
}

#[test]
fn a_solid_over_its_budget_is_refused_before_anything_is_generated() {
    let mut world = World::generated(Terrain::new(3)).unwrap();
    let mut edit = world.edit().unwrap();
    let smooth = edit.fill_smooth(&Shape::sphere([0; 3], 1200.0), id(1));
    for refused in [smooth, edit.paint(&Shape::sphere([0; 3], 5000.0), id(1))] {
        assert!(matches!(refused, Err(Error::Octree(budwood_octree::Error::OverBudget { .. }))));
    }
    drop(edit);
    assert_eq!(world.snapshot().get([0; 3]).unwrap(), Voxel::UNSET);
}

#[test]
fn a_callers_function_paints_just_the_ground_inside_it_and_moves_no_surface() {
    let mut world = sculpted(World::new());
    let before = world.stored();
    let slope = Field::new([0; 3], cube(-16, 16), |p| (p.x + p.y + 0.25) / 2f64.sqrt());
    change(&mut world, |edit| edit.paint_field(&slope, id(5)));
    let after = world.stored();
    let mut painted = 0;
    for at in places(cube(-18, 18)) {
        let old = before.get(at).unwrap();
        let is_hit = cube(-16, 16).contains(at) && at.x + at.y < -1 && old.is_ground();
        let wanted = if is_hit { Some(id(5)) } else { old.material() };
        assert_eq!(after.get(at).unwrap().material(), wanted, "{at}");
        painted += usize::from(is_hit);
    }
    assert!(painted > 1000);
    assert_eq!(after.census().unwrap().crossings(), before.census().unwrap().crossings());
}
