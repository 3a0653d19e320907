//! Instances that are only in the scene.

use budwood_octree::{MaterialId, Ray};
use budwood_world::{Entity, Error, Model, Orientation, Placing, Role, Transform, World};
use glam::I64Vec3;

use crate::{change, cube, fill, id, roles};

fn crumb() -> Model {
    Model::sketch(&roles(1), |sketch| sketch.set([0; 3], Role(1))).unwrap()
}

#[test]
fn a_transient_instance_is_picked_through_edits_and_is_never_saved_or_sent() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.bud");
    let mut world = World::new();
    let observer = world.observe(|command, _| panic!("it heard {command}"));
    let shown = world.put_transient(crumb(), Transform::at([0; 3]), id(1)).unwrap();
    world.move_instance(shown, Transform::at([1 << 59, 0, 0])).unwrap();
    assert!(shown.is_transient() && shown.site().is_none());
    assert_eq!((world.revision().unwrap(), world.instances().len()), (0, 0));
    world.stop_observing(observer);

    fill(&mut world, cube(0, 4), 1);
    world.undo().unwrap();
    world.save_as(&path).unwrap();
    world.compact().unwrap();
    let ray = Ray::new([1 << 59, 9, 0], [0.0, -1.0, 0.0]).unwrap();
    assert_eq!(world.pick(&ray).unwrap().unwrap().instance, Some(shown));
    assert_eq!([world.remove_transient(shown), world.remove_transient(shown)], [true, false]);
    assert!(world.pick(&ray).unwrap().is_none());

    world.put_transient(crumb(), Transform::at([0; 3]), id(1)).unwrap();
    world.save().unwrap();
    drop(world);
    assert_eq!(World::open(&path).unwrap().scene().figures.iter().len(), 0);
}

#[test]
fn its_materials_must_fit_and_are_not_reclaimed() {
    let mut world = World::new();
    let mut put = |base| world.put_transient(crumb(), Transform::at([0; 3]), id(base));
    assert!(matches!(put(9), Err(Error::OtherKind(_))));
    assert!(matches!(put(500), Err(Error::UnknownMaterial(_))));

    let entity = Entity::new("crumb", "crumb", crumb());
    let site = (I64Vec3::ZERO, Orientation::default());
    change(&mut world, |edit| edit.place(&entity, &[site], Placing::Stamp));
    let material = world.get([0; 3]).unwrap();
    let shown = world.put_transient(crumb(), Transform::at([0; 3]), material).unwrap();
    change(&mut world, |edit| edit.set([0; 3], MaterialId::AIR));
    world.clear_history();
    assert_eq!(world.reclaim().unwrap(), 0);
    world.remove_transient(shown);
    assert_eq!(world.reclaim().unwrap(), 1);
}
