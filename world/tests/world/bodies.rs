//! Buried bodies, and bodies among instances, against closed formulas and the same voxels in a world.

use budwood_octree::{Field, Point, Region, Shape};
use budwood_world::{
    Body, Collider, Entity, Figures, Gait, Instance, InstanceId, Model, Orientation, Random, Role,
    Slide, Space, Stance, Stroke, Sweep, Transform, World,
};
use glam::{DQuat, DVec3, I64Vec3};

use crate::{change, color, cube, fill, id, places, roles};

const PLAYER: DVec3 = DVec3::new(0.6, 1.8, 0.6);
const FAR: I64Vec3 = I64Vec3::splat(1 << 59);
const THING: InstanceId = InstanceId(7);

fn between(random: &mut Random, low: f64, high: f64) -> DVec3 {
    DVec3::from_array([0; 3].map(|_| low + (high - low) * random.unit()))
}

fn player(feet: [f64; 3]) -> Body {
    Body::standing(Point::new([0; 3], feet), PLAYER).unwrap()
}

/// Where a body is after some frames under a steady pull downwards.
fn walk(collider: &mut Collider, body: Body, stride: f64, frames: usize) -> (DVec3, Slide) {
    let mut step =
        |body| collider.move_and_slide(body, [stride, -0.3, 0.0], Gait::default()).unwrap();
    let first = step(body);
    let last = (1..frames).fold(first, |slide, _| step(slide.body));
    (last.body.feet() - Point::default(), last)
}

fn solid_model(size: [i64; 3]) -> Model {
    let values = vec![Role(1); size.iter().product::<i64>() as usize];
    Model::from_dense(&roles(1), size, &values, [0; 3]).unwrap()
}

/// A collider for a world and one model in it.
fn with_model(world: &World, model: &Model, transform: Transform) -> Collider {
    let mut palette = world.palette().clone();
    let base = palette.allocate("thing", model.roles()).unwrap();
    let mut figures = Figures::default();
    figures.insert(THING, model.clone(), transform, base).unwrap();
    Collider::new(&world.snapshot(), &palette).with_figures(&figures)
}

#[test]
fn a_sunken_body_is_pushed_out_the_short_way_and_a_buried_one_stays() {
    let mut blocks = World::new();
    fill(&mut blocks, Region::new([-20, -30, -20], [20, 0, 20]).unwrap(), 1);
    let mut smooth = World::new();
    let slab = Field::new([0; 3], cube(-30, 30), |p| p.y - 0.3);
    change(&mut smooth, |edit| edit.fill_field(&slab, id(1)));
    for (world, top) in [(&blocks, 0.0), (&smooth, 0.3)] {
        let mut collider = world.collider();
        for depth in [0.01, 0.4, 1.0, 1.85, 2.9] {
            let (feet, slide) = walk(&mut collider, player([0.4, top - depth, 0.2]), 0.0, 1);
            assert!(feet.abs_diff_eq(DVec3::new(0.4, top, 0.2), 0.011), "{feet} from {depth}");
            assert!(slide.is_on_ground && !slide.is_buried);
        }
        for depth in [3.5, 15.0] {
            let body = player([0.4, top - depth, 0.2]);
            let (_, slide) = walk(&mut collider, body, 0.1, 20);
            assert!(slide.is_buried && slide.is_on_ground && slide.body == body);
        }
    }
    // Just inside a cliff, the short way is sideways.
    let slide =
        blocks.collider().move_and_slide(player([19.5, -9.0, 0.0]), [0.0; 3], Gait::default());
    let feet = slide.unwrap().body.feet() - Point::default();
    assert!(feet.abs_diff_eq(DVec3::new(20.3, -9.0, 0.0), 0.011), "{feet}");
}

#[test]
fn among_random_blocks_a_move_ends_clear_of_every_voxel_or_says_that_it_is_buried() {
    let mut random = Random::new(4);
    let mut world = World::new();
    let solid: Vec<_> = places(cube(0, 12)).filter(|_| random.unit() < 0.3).collect();
    change(&mut world, |edit| solid.iter().try_for_each(|&at| edit.set(FAR + at, id(1))));
    let overlaps = |body: Body| {
        let min = body.min() - Point::from(FAR);
        let depth = |at: DVec3| (min + body.size() - at).min(at + 1.0 - min).min_element();
        solid.iter().any(|at| depth(at.as_dvec3()) > 1e-6)
    };
    let mut collider = world.collider();
    let mut freed = 0;
    for _ in 0..400 {
        let min = Point::new(FAR, between(&mut random, 1.0, 10.0));
        let body = Body::new(min, between(&mut random, 0.2, 1.4)).unwrap();
        let motion = between(&mut random, -2.0, 2.0);
        let slide = collider.move_and_slide(body, motion, Gait::default()).unwrap();
        assert!(if slide.is_buried { overlaps(body) } else { !overlaps(slide.body) }, "{body:?}");
        freed += usize::from(overlaps(body) && !slide.is_buried);
    }
    assert!(freed > 200, "{freed}");
}

#[test]
fn an_instance_collides_as_its_voxels_would_in_any_quarter_turn_mirror_and_scale() {
    let mut random = Random::new(5);
    let mut blocks = World::new();
    change(&mut blocks, |edit| {
        let kinds = [id(1), id(10), id(9), edit.add_material(color(1).passable())?];
        for at in places(cube(-4, 4)) {
            let kind = if cube(-2, 2).contains(at) { 0 } else { random.below(20) };
            kinds.get(kind).map_or(Ok(()), |&material| edit.set(at, material))?;
        }
        Ok(())
    });
    let mut smooth = World::new();
    change(&mut smooth, |edit| edit.fill_smooth(&Shape::sphere([0; 3], 4.3), id(1)));
    for world in [blocks, smooth] {
        let model = Model::from_snapshot(&world.snapshot(), world.palette()).unwrap();
        let corner = world.snapshot().bounds().unwrap().unwrap().min();
        let foot = (corner + model.anchor()).as_dvec3() + Transform::FOOT;
        let mut plain = world.collider();
        let mut seen = [0; 2];
        for (number, scale) in (0..8).zip([1.0, 0.25, 4.0].into_iter().cycle()) {
            let mut transform = Transform::of_stamp(FAR, Orientation::new(number).unwrap());
            transform.scale = scale;
            let matrix = transform.matrix();
            let mut placed = with_model(&World::new(), &model, transform);
            for _ in 0..60 {
                let center = between(&mut random, -6.0, 6.0);
                let size = between(&mut random, 0.1, 1.5);
                let motion = between(&mut random, -4.0, 4.0) - center;
                let body = Body::new(Point::new([0; 3], center - size / 2.0), size).unwrap();
                let size = matrix.abs() * size;
                let min = transform.position + (matrix * (center - foot) - size / 2.0);
                let twin = Body::new(min, size).unwrap();
                let space = plain.overlap(body).unwrap();
                assert_eq!(placed.overlap(twin).unwrap(), space);
                match (
                    plain.sweep(body, motion).unwrap(),
                    placed.sweep(twin, matrix * motion).unwrap(),
                ) {
                    _ if space == Space::Blocked => seen[0] += 1,
                    (Sweep::Clear, Sweep::Clear) => {}
                    (Sweep::Hit(expected), Sweep::Hit(found)) => {
                        assert!((found.distance - scale * expected.distance).abs() < 1e-6);
                        assert!(found.normal.dot(matrix * expected.normal) > 0.9 * scale);
                        assert_eq!((expected.instance, found.instance), (None, Some(THING)));
                        let role = model.get(found.position).unwrap();
                        assert_eq!(found.material.get(), world_base() + role.0 - 1);
                        seen[1] += 1;
                    }
                    other => panic!("{other:?}"),
                }
            }
        }
        assert!(seen.iter().all(|&count| count > 50), "{seen:?}");
    }
}

/// The first slot after the predefined materials.
fn world_base() -> u16 {
    World::new().palette().used() as u16 + 1
}

#[test]
fn a_walker_climbs_a_tilted_plank_and_a_fine_model_is_solid_inside() {
    let mut transform = Transform::at([0; 3]);
    transform.rotation = DQuat::from_rotation_z(0.4);
    let mut collider = with_model(&World::new(), &solid_model([30, 1, 4]), transform);
    let (feet, slide) = walk(&mut collider, player([2.0, 3.0, 1.0]), 0.2, 60);
    let top = (feet.x + 0.3) * 0.4f64.tan() + 1.0 / 0.4f64.cos();
    assert!(slide.is_on_ground && feet.x > 12.0 && (feet.y - top).abs() < 0.011, "{feet}");

    let mut transform = Transform::at([0; 3]);
    transform.scale = 1.0 / 32.0;
    let mut collider = with_model(&World::new(), &solid_model([96, 96, 96]), transform);
    assert_eq!(collider.overlap(player([1.5, 0.5, 1.5])).unwrap(), Space::Blocked);
    let (feet, _) = walk(&mut collider, player([1.5, 3.5, 1.5]), 0.0, 3);
    assert!((feet.y - 3.0).abs() < 0.011, "{feet}");
}

#[test]
fn a_speck_in_two_solids_is_inside_though_the_nearest_face_turns_to_it() {
    let mut world = World::new();
    change(&mut world, |edit| edit.fill_smooth(&Shape::sphere([0; 3], 9.0), id(1)));
    let mut collider = with_model(&world, &solid_model([1, 1, 9]), Transform::at([0, 6, 0]));
    for (at, space) in [
        ([0.0, 7.1, 0.0], Space::Blocked),
        ([0.0, 6.5, 8.0], Space::Blocked),
        ([0.0, 7.1, 8.0], Space::Clear),
    ] {
        let speck = Body::new(Point::new([0; 3], at), [0.02; 3]).unwrap();
        assert_eq!(collider.overlap(speck).unwrap(), space, "{at:?}");
    }
}

#[test]
fn a_worlds_instances_collide_where_they_now_are_unless_they_are_ignored() {
    let mut world = World::new();
    let entity = Entity::new("crate", "prop", solid_model([4, 2, 4]));
    let mut edit = world.edit().unwrap();
    let base = edit.allocate_for(&entity).unwrap();
    edit.add_entity(entity).unwrap();
    let lift = edit.add_instance(Instance::new("crate", Transform::at([0; 3]), base)).unwrap();
    edit.finish().unwrap();
    let mut body = player([1.0, 2.0, 1.0]);
    for frame in 0..20 {
        let height = 0.1 * f64::from(frame);
        world.move_instance(lift, Transform::at(Point::new([0; 3], DVec3::Y * height))).unwrap();
        let (feet, slide) = walk(&mut world.collider(), body, 0.0, 1);
        assert!(slide.is_on_ground && (feet.y - 2.0 - height).abs() < 0.011, "{feet}");
        body = slide.body;
    }
    let mut collider = world.collider();
    collider.ignore([lift]);
    assert_eq!(collider.sweep(body, [0.0, -9.0, 0.0]).unwrap(), Sweep::Clear);
    collider.ignore([]);
    assert_ne!(collider.sweep(body, [0.0, -9.0, 0.0]).unwrap(), Sweep::Clear);
}

#[test]
fn a_wide_body_lands_on_one_voxel_or_slab_wherever_that_is() {
    let body = Body::new([0, 5, 0], [Body::MAX_SIDE; 3]).unwrap();
    for x in 0..64 {
        let mut world = World::new();
        let at = I64Vec3::new(x, 0, 63 - x);
        let is_slab = x % 3 == 0;
        change(&mut world, |edit| match is_slab {
            true => edit.build("basic:stone_slab", Stance::UPRIGHT, Stroke::Set(at)),
            false => edit.set(at, id(1)),
        });
        let Sweep::Hit(floor) = world.collider().sweep(body, [0.0, -8.0, 0.0]).unwrap() else {
            panic!()
        };
        assert_eq!((floor.position, floor.distance), (at, if is_slab { 4.5 } else { 4.0 }));
    }
}
