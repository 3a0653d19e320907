//! Models, their slots in the palette, and their rigs.

use std::collections::HashSet;

use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{
    Bone, Clip, Command, Entity, Error, Hint, Model, Palette, Pose, Rig, Role, RoleDef, Track,
    World,
};
use glam::{DQuat, DVec3, I64Vec3};

use crate::{change, color, cube, digest, id, places, roles};

const WATER: Hint = Hint::Water { alpha: 0.3, attenuation: 0.1 };

/// An arm along +x, five cells thick, with an elbow and a finger one cell thick.
pub(crate) fn arm() -> Entity {
    let model = Model::sketch(&roles(2), |sketch| {
        sketch.fill(&Shape::cuboid(Region::new([0, -2, -2], [24, 3, 3])?), Role(1))?;
        (24..34).try_for_each(|x| sketch.set([x, 0, 0], Role(2)))
    })
    .unwrap();
    let bones = vec![
        Bone::new("upper", None, [0.0, 0.5, 0.5], [12.0, 0.5, 0.5]),
        Bone::new("lower", Some(0), [12.0, 0.5, 0.5], [34.0, 0.5, 0.5]),
    ];
    let mut entity = Entity::new("arm", "limb", model);
    entity.rig = Some(Rig::new(&entity.model, bones).unwrap());
    let mut wave = Clip::new("wave", 2.0, true);
    let bent = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
    wave.tracks.push(Track::new(1, [(0.0, DQuat::IDENTITY), (1.0, bent)]));
    wave.root_offsets = vec![(0.0, DVec3::ZERO), (1.0, DVec3::Z * 4.0)];
    entity.clips.push(wave);
    entity.metadata.insert("née".into(), "line\nbreak".into());
    entity
}

fn cells(model: &Model) -> HashSet<I64Vec3> {
    let all = places(Region::new([0; 3], model.size()).unwrap()).zip(model.to_dense().unwrap());
    all.filter(|&(_, role)| role != Role::AIR).map(|(cell, _)| cell - model.anchor()).collect()
}

/// The cells that can be reached from `start` through faces, staying where `is_open` holds.
fn flood(start: I64Vec3, is_open: impl Fn(I64Vec3) -> bool) -> usize {
    let mut seen = HashSet::from([start]);
    let mut pending = vec![start];
    while let Some(cell) = pending.pop() {
        let next = I64Vec3::AXES.into_iter().flat_map(|axis| [cell + axis, cell - axis]);
        pending.extend(next.filter(|&next| is_open(next) && seen.insert(next)));
    }
    seen.len()
}

#[test]
fn a_model_is_tight_and_converts_to_and_from_a_dense_array() {
    let inner = Region::new([2, 1, 3], [7, 4, 9]).unwrap();
    let role =
        |at: I64Vec3| Role(if inner.contains(at) { (at.element_sum() % 3) as u16 } else { 0 });
    let dense: Vec<_> = places(cube(0, 10)).map(role).collect();
    let model = Model::from_dense(&roles(3), [10; 3], &dense, [4, 0, 4]).unwrap();
    assert_eq!((model.size(), model.anchor()), (inner.size(), [2, -1, 1].into()));
    assert_eq!(model.to_dense().unwrap(), places(inner).map(role).collect::<Vec<_>>());
    assert_eq!(
        (model.histogram().unwrap(), model.voxel_count().unwrap()),
        (vec![30, 30, 30, 0], 60)
    );
    assert_eq!(
        [[0, 0, 1], [-1, 0, 0], [i64::MAX; 3]].map(|at| model.get(at).unwrap().0),
        [1, 0, 0]
    );
    assert_eq!(["role.2", "absent"].map(|name| model.role(name).0), [2, 0]);
    let undeclared = Model::from_dense(&roles(1), [10; 3], &dense, [0; 3]);
    assert!(matches!(undeclared, Err(Error::UndeclaredRole { role: 2, declared: 1 })));
}

#[test]
fn a_huge_model_needs_no_dense_form_and_a_larger_one_is_refused() {
    let pillar = |height| {
        Model::sketch(&roles(1), |sketch| {
            sketch.fill(&Shape::cuboid(Region::new([0; 3], [3001, height, 3001])?), Role(1))
        })
    };
    let model = pillar(3001).unwrap();
    assert_eq!(model.histogram().unwrap(), [0, 3001u64.pow(3)]);
    assert!(model.to_dense().is_err() && matches!(pillar(8193), Err(Error::InvalidModel(_))));
}

#[test]
fn a_worlds_voxels_give_the_same_model_as_a_sketch() {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.fill(&Shape::cuboid(Region::new([-9, 5, 70], [-4, 7, 74])?), id(9))
    });
    let loaded = Model::from_snapshot(&world.stored(), world.palette()).unwrap();
    let block = Shape::cuboid(Region::new([-2, 0, -2], [3, 2, 2]).unwrap());
    assert_eq!(
        loaded,
        Model::sketch(loaded.roles(), |sketch| sketch.fill(&block, Role(1))).unwrap()
    );
    assert_eq!(Some(&loaded.roles()[0].material), world.palette().get(id(9)));
}

#[test]
fn the_allocator_gives_shared_runs_and_fails_without_a_trace() {
    let mut palette = Palette::default();
    assert_eq!(palette.allocate_from(id(18), "lamp", &roles(1)).unwrap(), id(18));
    assert_eq!([3, 3].map(|count| palette.allocate("oak", &roles(count)).unwrap()), [id(19); 2]);
    assert_eq!(palette.allocate("pair", &roles(2)).unwrap(), id(16));
    assert_eq!(palette.get(palette.slot_of("oak", "role.3").unwrap()), Some(&color(3)));
    assert_eq!((palette.used(), palette.free()), (21, 32_745));

    let revision = palette.revision();
    assert!(matches!(palette.allocate("oak", &roles(2)), Err(Error::OtherRoles(_))));
    assert!(matches!(
        palette.allocate_from(MaterialId::MAX, "late", &roles(2)),
        Err(Error::PaletteFull)
    ));
    assert!(palette.slot_of("oak", "role.4").is_err() && palette.revision() == revision);
}

#[test]
fn restyling_changes_no_voxel_is_undone_and_cannot_open_ground() {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.allocate_for(&arm()).and_then(|base| edit.fill(&Shape::cuboid(cube(0, 9)), base))
    });
    let before = world.snapshot().reader();
    let slot = world.palette().slot_of("limb", "role.1").unwrap();
    assert!(change(&mut world, |edit| edit.restyle(slot, color(77))));
    assert_eq!(world.palette().get(slot), Some(&color(77)));
    assert_eq!(world.snapshot().reader().root().key(), before.root().key());
    assert!(
        !change(&mut world, |edit| edit.allocate_for(&arm()).map(drop)),
        "the key still shares"
    );
    world.undo().unwrap();
    assert_eq!(world.palette().get(slot), Some(&color(1)));

    let solid = digest(&world);
    let wet = color(1).with_hint(WATER);
    assert!(matches!(world.edit().unwrap().restyle(slot, wet), Err(Error::OtherKind(_))));
    change(&mut world, |edit| edit.add_material(wet).and_then(|wet| edit.replace(slot, wet)));
    assert!(digest(&world) != solid && !world.snapshot().get([3; 3]).unwrap().is_ground());
}

#[test]
fn a_palette_has_hints_only_if_a_role_does() {
    let mut roles = roles(2);
    let alone = |roles: &[RoleDef]| Model::sketch(roles, |_| Ok(())).unwrap().palette();
    assert_eq!(alone(&roles).colors()[1..], [color(1).color(), color(2).color()]);
    assert_eq!(alone(&roles).hints(), None);
    roles[1].material = color(2).with_hint(WATER);
    assert_eq!(alone(&roles).hints(), Some(vec![None, None, Some(WATER)]));
}

#[test]
fn a_clip_blends_loops_and_holds() {
    let mut clip = arm().clips.remove(0);
    let bend = |clip: &Clip, time| {
        let pose = clip.pose(time).unwrap();
        [pose.rotations[0].1.to_axis_angle().1.to_degrees().round(), pose.root_offset.z]
    };
    assert_eq!(
        [0.5, 1.5, -1.0].map(|time| bend(&clip, time)),
        [[45.0, 2.0], [45.0, 2.0], [90.0, 4.0]]
    );
    clip.is_looped = false;
    assert_eq!([-3.0, 9.0].map(|time| bend(&clip, time)), [[0.0; 2], [90.0, 4.0]]);
    clip.root_offsets.reverse();
    assert!(matches!(clip.pose(0.0), Err(Error::InvalidRig(_))));
}

#[test]
fn a_pose_puts_the_bones_in_place_and_leaves_no_crack() {
    let arm = arm();
    assert_eq!(arm.posed("wave", 0.0).unwrap(), arm.model);
    assert!(
        cells(&arm.posed("wave", 1.0).unwrap()).contains(&I64Vec3::new(12, 21, 4)),
        "the finger's tip"
    );

    for step in 0..24 {
        let angle = f64::from(step) * 0.11;
        let mut pose = Pose::default();
        let axis = DVec3::new(0.3, angle.sin(), angle.cos()).normalize();
        pose.rotations = vec![
            (0, DQuat::from_axis_angle(axis, 3.0 * angle)),
            (1, DQuat::from_axis_angle(axis, angle)),
        ];
        let cells = cells(&arm.rig.as_ref().unwrap().bake(&arm.model, &pose).unwrap());
        let any = *cells.iter().next().unwrap();
        assert_eq!(flood(any, |cell| cells.contains(&cell)), cells.len(), "it is in one piece");
        let (low, high) =
            cells.iter().fold((any, any), |(low, high), &at| (low.min(at), high.max(at)));
        let around = Region::new(low - 1, high + 2).unwrap();
        let outside = flood(around.min(), |cell| around.contains(cell) && !cells.contains(&cell));
        assert_eq!((outside + cells.len()) as u128, around.volume(), "it has no hollow");
        assert!((550..1000).contains(&cells.len()), "{}", cells.len());
    }
}

#[test]
fn a_rig_that_makes_no_sense_is_refused_and_an_entity_reads_back_from_its_line() {
    let arm = arm();
    let bone = |parent| Bone::new("bone", parent, DVec3::ZERO, DVec3::X);
    for rig in [
        Rig::new(&arm.model, vec![]),
        Rig::new(&arm.model, vec![bone(Some(0))]),
        Rig::with_skin(&arm.model, vec![bone(None)], |_| 1),
    ] {
        assert!(matches!(rig, Err(Error::InvalidRig(_))));
    }
    assert_eq!(
        [[3, 0, 0], [30, 0, 0], [30, 1, 0]].map(|at| arm
            .rig
            .as_ref()
            .unwrap()
            .bone_of(at)
            .unwrap()),
        [Some(0), Some(1), None]
    );
    let command = Command::Entity(arm.into());
    assert_eq!(command.to_string().parse::<Command>().unwrap(), command);
}
