//! Instances in the document: their history, their file, and their travels.

use std::sync::mpsc;

use budwood_octree::{Point, Region};
use budwood_world::{
    Command, Entity, Error, Instance, InstanceId, Orientation, Origin, Placing, Transform, World,
};
use glam::DQuat;

use crate::models::arm;
use crate::placing::speckled;
use crate::{change, color, cube, digest, id};

fn with_arm() -> (World, InstanceId) {
    let mut world = World::new();
    let mut transform = Transform::at(Point::new([1 << 59, -3, 0], [0.1, 0.2, 0.3]));
    transform.rotation = DQuat::from_rotation_x(0.7);
    transform.is_mirrored = true;
    transform.scale = 0.25;
    let mut edit = world.edit().unwrap();
    let base = edit.allocate_for(&arm()).unwrap();
    edit.add_entity(arm()).unwrap();
    let id = edit.add_instance(Instance::new("arm", transform, base)).unwrap();
    edit.finish().unwrap();
    (world, id)
}

fn assert_same(a: &World, b: &World) {
    assert!(a.instances().eq(b.instances()) && a.entities().eq(b.entities()));
    assert!(a.palette().iter().eq(b.palette().iter()) && digest(a) == digest(b));
    assert_eq!(
        a.palette().slot_of("limb", "role.2").unwrap(),
        b.palette().slot_of("limb", "role.2").unwrap()
    );
    assert_eq!(a.scene().figures.iter().len(), b.instances().len());
}

#[test]
fn a_live_pose_shows_at_once_touches_no_tree_and_is_saved_only_by_a_command() {
    let (mut world, arm_id) = with_arm();
    let saved = world.instance(arm_id).unwrap().clone();
    let folder = tempfile::tempdir().unwrap();
    let elsewhere = Transform::at([5; 3]);
    let bent = arm().posed("wave", 0.6).unwrap();
    let revision = world.scene().figures.revision();
    world
        .move_instance(arm_id, elsewhere)
        .and_then(|()| world.pose_instance(arm_id, bent.clone()))
        .unwrap();
    let figures = world.scene().figures;
    assert_eq!(
        (figures.get(arm_id).unwrap().transform, &figures.get(arm_id).unwrap().model),
        (elsewhere, &bent)
    );
    assert!(figures.revision() != revision && world.history().unwrap().len() == 1);
    assert_eq!(world.snapshot().bounds().unwrap(), None);

    let path = folder.path().join("arm.bud");
    world.save_as(&path).unwrap();
    assert_same(&World::open_read_only(&path).unwrap(), &with_arm().0);
    change(&mut world, |edit| {
        edit.set_instance(arm_id, Instance::new("arm", elsewhere, saved.base))
    });
    world.close().unwrap();
    let mut world = World::open(&path).unwrap();
    assert_eq!(world.instance(arm_id).unwrap().transform, elsewhere);
    world.check().and_then(|()| world.undo()).unwrap();
    assert_eq!(world.scene().figures.get(arm_id).unwrap().transform, saved.transform);
    world.undo().unwrap();
    assert_eq!((world.instances().len(), world.scene().figures.iter().len()), (0, 0));
    world.redo().unwrap();
    assert_eq!(world.instance(arm_id), Some(&saved));
}

#[test]
fn what_makes_no_sense_is_refused_and_changes_nothing() {
    let (mut world, arm_id) = with_arm();
    let good = world.instance(arm_id).unwrap().clone();
    let mut edit = world.edit().unwrap();
    let mut refusal = |spoil: fn(&mut Instance)| {
        let mut instance = good.clone();
        spoil(&mut instance);
        edit.add_instance(instance).unwrap_err().to_string()
    };
    assert!(refusal(|it| it.entity = "leg".into()).contains("\"leg\""));
    assert!(refusal(|it| it.transform.scale = f64::NAN).contains("scale"));
    assert!(refusal(|it| it.transform.rotation = DQuat::from_array([0.0; 4])).contains("rotation"));
    assert!(refusal(|it| it.base = id(17)).contains("material 18"));
    assert!(refusal(|it| it.base = id(8)).contains("ground and open"));
    let other = Entity::new("arm", "limb", speckled([2; 3]));
    assert!(matches!(edit.add_entity(other), Err(Error::EntityTaken(_))));
    assert!(!edit.finish().unwrap() && world.move_instance(InstanceId(1), good.transform).is_err());
}

#[test]
fn peers_follow_every_change_and_undo_spares_what_a_peer_has_moved() {
    let (mut world, arm_id) = with_arm();
    let (mut copy, _) = with_arm();
    let (sender, wire) = mpsc::channel();
    world.observe(move |command, _| sender.send(command.to_string()).unwrap());
    let mut follow = |world: &World| {
        let mut edit = copy.edit_as(Origin::Remote).unwrap();
        wire.try_iter().for_each(|line| edit.apply(&line.parse().unwrap()).unwrap());
        edit.finish().unwrap();
        assert_same(&copy, world);
    };
    let rock = Entity::new("arm", "rock", speckled([3; 3]));
    let sites = [0, 9].map(|x| ([x, 0, 0].into(), Orientation::ALL[5]));
    change(&mut world, |edit| {
        edit.place(&rock, &sites, Placing::Instance)
            .and_then(|()| edit.place(&rock, &sites, Placing::Stamp))?;
        edit.allocate("rock", rock.model.roles()).and_then(|base| edit.restyle(base, color(50)))?;
        edit.restyle(id(16), color(60)).and_then(|()| edit.replace(id(17), id(2)))?;
        edit.remove_instance(arm_id)
    });
    assert!(world.entity("arm~2").is_some());
    follow(&world);

    let checkpoint = world.checkpoint();
    let (moved, instance) = world.instances().next().map(|(id, it)| (id, it.clone())).unwrap();
    let instance = Instance::new(instance.entity, Transform::at([70; 3]), instance.base);
    let mut edit = world.edit_as(Origin::Remote).unwrap();
    edit.apply(&Command::Instance { id: moved, instance }).and_then(|()| edit.finish()).unwrap();
    world.undo().unwrap();
    assert!(
        world.instances().len() == 2
            && [arm_id, moved].iter().all(|&id| world.instance(id).is_some())
    );
    follow(&world);
    world.roll_back(&checkpoint).unwrap();
    follow(&world);
}

#[test]
fn packs_merges_and_pastes_carry_instances_and_their_looks() {
    let (mut world, arm_id) = with_arm();
    let mut copy = World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
    let revision = world.revision().unwrap();
    assert_same(&copy, &world);
    assert!(!change(&mut copy, |edit| edit.merge(&world)), "nothing is added twice");
    assert_eq!(World::from_pack(&world.pack(cube(0, 9)).unwrap()).unwrap().instances().len(), 0);

    change(&mut world, |edit| {
        edit.restyle(id(16), color(60)).and_then(|()| edit.set([0; 3], id(16)))?;
        edit.remove_instance(arm_id)?;
        edit.add_instance(Instance::new("arm", Transform::at([0; 3]), id(16))).map(drop)
    });
    let difference = world.pack_since(revision).unwrap();
    change(&mut copy, |edit| edit.merge_pack(&difference));
    assert_same(&copy, &world);

    let mut crowded = World::new();
    change(&mut crowded, |edit| {
        edit.add_material(color(99)).and_then(|_| edit.paste(&world, [7, 0, 0]))
    });
    let (_, pasted) = crowded.instances().next().unwrap();
    assert_eq!(
        (pasted.transform.position, crowded.palette().get(pasted.base)),
        ([7, 0, 0].into(), Some(&color(60)))
    );
}
