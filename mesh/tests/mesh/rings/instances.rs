//! Instances and the meshes of their models.

use std::time::Duration;

use budwood_mesh::ViewChange;
use budwood_octree::{Point, Ray, Region, Shape};
use budwood_world::{Entity, Focus, Instance, Model, Role, RoleDef, Transform, World};
use glam::{DQuat, DVec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::screen::{Screen, meet};
use super::{change, view};

/// A hook that is longer than a chunk, and unlike its mirror image.
fn hook(length: i64) -> Model {
    let roles = [RoleDef::plain("shaft", [200, 0, 0]), RoleDef::plain("barb", [0, 200, 0])];
    let cuboid = |min, max| Shape::cuboid(Region::new(min, max).unwrap());
    let model = Model::sketch(&roles, |sketch| {
        sketch.fill(&cuboid([-5, 0, 0], [length, 12, 9]), Role(1))?;
        sketch.fill(&cuboid([40, 12, 0], [length, 40, 30]), Role(2))
    });
    model.unwrap()
}

fn world_with(transforms: &[Transform]) -> World {
    let entity = Entity::new("hook", "thing.hook", hook(70));
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.add_entity(entity.clone())?;
        let base = edit.allocate_for(&entity)?;
        transforms
            .iter()
            .try_for_each(|&it| edit.add_instance(Instance::new("hook", it, base)).map(drop))
    });
    world
}

#[test]
fn rays_meet_the_placed_meshes_where_they_meet_the_instances() {
    let random = &mut SmallRng::seed_from_u64(7);
    let mut any = || DVec3::ZERO.map(|_| random.random_range(-1.0..1.0));
    let middle = Point::from([1 << 59, 0, 0]);
    let transforms = Vec::from_iter((0..12).map(|number| {
        let mut transform = Transform::at(middle + 90.0 * any());
        transform.rotation = DQuat::from_scaled_axis(3.0 * any());
        transform.scale = 1.0 + any().x / 2.0;
        transform.is_mirrored = number % 2 == 0;
        transform
    }));
    let world = world_with(&transforms);
    let mut screen = Screen::default();
    screen.apply(view(0.0, 1).flush(&world, &[Focus::new(middle, 200.0)]).unwrap());
    assert_eq!((screen.instances.len(), screen.models.len()), (12, 2));

    let mut hits = 0;
    for _ in 0..300 {
        let direction = any().normalize();
        let ray = Ray::new(middle + 70.0 * any() + direction * -500.0, direction).unwrap();
        let mut met = Vec::new();
        for (&id, placement) in &screen.instances {
            for mesh in &screen.models[&placement.model] {
                for (corners, indices) in mesh.opaque.corners().zip(mesh.opaque.indices.chunks(3)) {
                    let corners = corners.map(|it| {
                        placement.rotation
                            * (mesh.origin.as_dvec3() + it.as_dvec3())
                            * placement.scale
                    });
                    let vertex = mesh.opaque.vertices[indices[0] as usize];
                    let normal = placement.rotation * vertex.normal().as_dvec3();
                    let crossing = meet(ray.origin() - placement.origin, direction, corners);
                    met.extend(crossing.map(|it| (it, id, vertex.material(), normal)));
                }
            }
        }
        let first = met.into_iter().min_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
        let pick = world.pick(&ray).unwrap();
        assert_eq!(first.is_some(), pick.is_some());
        if let Some(((crossing, id, material, normal), pick)) = first.zip(pick) {
            assert!(crossing.enters && (crossing.distance - pick.hit.distance).abs() < 1e-3);
            assert_eq!((Some(id), Some(material)), (pick.instance, pick.hit.voxel.material()));
            assert!(normal.abs_diff_eq(pick.hit.normal, 1e-3));
            hits += 1;
        }
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn a_move_meshes_nothing_a_pose_replaces_its_model_and_far_instances_come_and_go() {
    let mut world = world_with(&[Transform::at([0; 3]), Transform::at([5000, 0, 0])]);
    let near = [Focus::new([0; 3], 100.0)];
    let mut view = view(1000.0, 0);
    let mut screen = Screen::default();
    screen.apply(view.flush(&world, &near).unwrap());
    let [id] = Vec::from_iter(screen.instances.keys().copied())[..] else { panic!() };

    world.move_instance(id, Transform::at([3, 0, 0])).unwrap();
    let changes = view.tick(&world, &near, Duration::ZERO).unwrap();
    assert!(matches!(changes[..], [ViewChange::Placed(moved, _)] if moved == id));

    // A new pose in every frame must not keep the last from ever showing.
    let mut poses = 0;
    for length in 50..60 {
        world.pose_instance(id, hook(length)).unwrap();
        poses += usize::from(screen.apply(view.tick(&world, &near, Duration::MAX).unwrap()) > 0);
        assert_eq!((screen.instances.len(), screen.models.len()), (1, 1));
    }
    assert!(poses >= 8, "{poses}");

    screen.apply(view.flush(&world, &[Focus::new([4500, 0, 0], 100.0)]).unwrap());
    assert!(screen.instances.len() == 1 && !screen.instances.contains_key(&id));
    screen.apply(view.flush(&World::new(), &near).unwrap());
    assert_eq!((screen.instances.len(), screen.models.len()), (0, 0));
}
