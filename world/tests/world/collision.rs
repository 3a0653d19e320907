//! Sweeps, overlaps and walking, against closed formulas and a grid of boxes.

use budwood_generators::Terrain;
use budwood_octree::{Field, Point, Region, Shape};
use budwood_world::{Body, Error, Gait, Material, Random, Slide, Space, Sweep, World};
use glam::{DVec3, I64Vec3};

use crate::{change, color, cube, fill, id, places};

const PLAYER: DVec3 = DVec3::new(0.6, 1.8, 0.6);
const ORIGINS: [i64; 3] = [0, -67, 1 << 59];
const WATER: u16 = 9;
const GLASS: u16 = 10;

fn between(random: &mut Random, low: f64, high: f64) -> DVec3 {
    DVec3::from_array([0; 3].map(|_| low + (high - low) * random.unit()))
}

fn region(min: [i64; 3], max: [i64; 3]) -> Region {
    Region::new(min, max).unwrap()
}

fn floor() -> World {
    let mut world = World::new();
    fill(&mut world, region([-64, -4, -64], [64, 0, 64]), 1);
    world
}

/// Smooth ground that rises towards +X, through the origin, from a plain at -12.
fn hillside(degrees: f64) -> World {
    let (sin, cos) = degrees.to_radians().sin_cos();
    let hill = Field::new([0; 3], cube(-24, 24), |p| (p.y * cos - p.x * sin).min(p.y + 12.0));
    let mut world = World::new();
    change(&mut world, |edit| edit.fill_field(&hill, id(1)));
    world
}

fn player(feet: [f64; 3]) -> Body {
    Body::standing(Point::new([0; 3], feet), PLAYER).unwrap()
}

fn feet(slide: &Slide) -> DVec3 {
    slide.body.feet() - Point::default()
}

/// Each frame of a walk, under a steady pull downwards.
fn walk(world: &World, mut body: Body, stride: [f64; 2], frames: usize) -> Vec<Slide> {
    let mut collider = world.collider();
    let step = |_| {
        let motion = [stride[0], -0.3, stride[1]];
        let slide = collider.move_and_slide(body, motion, Gait::default()).unwrap();
        body = slide.body;
        assert_eq!(collider.overlap(body).unwrap(), Space::Clear, "{body:?}");
        slide
    };
    (0..frames).map(step).collect()
}

fn end_of_walk(world: &World, from: [f64; 3], stride: [f64; 2], frames: usize) -> DVec3 {
    feet(walk(world, player(from), stride, frames).last().unwrap())
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 0.011), "{found} is not {expected:?}");
}

/// When a box first overlaps a voxel, as a share of its motion: negative if it does already.
fn time_to(voxel: DVec3, min: DVec3, size: DVec3, motion: DVec3) -> Option<f64> {
    let a = (voxel - size - min) / motion;
    let b = (voxel + 1.0 - min) / motion;
    let enter = a.min(b).max_element();
    let leave = a.max(b).min_element();
    (enter < leave && leave > 0.0 && enter < 1.0).then_some(enter)
}

#[test]
fn among_blocks_sweeps_and_overlaps_match_a_test_of_every_voxel() {
    let mut random = Random::new(1);
    let mut seen = [0; 3];
    for origin in ORIGINS.map(I64Vec3::splat) {
        let mut world = World::new();
        let mut solid = Vec::new();
        change(&mut world, |edit| {
            let reeds = edit.add_material(color(1).passable())?;
            let kinds = [(id(1), true), (id(GLASS), true), (id(WATER), false), (reeds, false)];
            for at in places(cube(0, 14)) {
                // A core that boxes fit inside, in a scatter of single voxels.
                let is_core = cube(5, 9).contains(at);
                let kind = if is_core { 0 } else { (random.unit() * 60.0) as usize };
                if let Some(&(material, collides)) = kinds.get(kind) {
                    edit.set(origin + at, material)?;
                    solid.extend(collides.then_some(at.as_dvec3()));
                }
            }
            Ok(())
        });
        let mut collider = world.collider();
        for _ in 0..300 {
            let min = between(&mut random, 0.0, 13.0);
            let size = between(&mut random, 0.1, 1.5);
            let motion = between(&mut random, -15.0, 15.0);
            let body = Body::new(Point::new(origin, min), size).unwrap();
            let times = solid.iter().filter_map(|&voxel| time_to(voxel, min, size, motion));
            let first = times.min_by(f64::total_cmp);
            let is_blocked = first.is_some_and(|time| time < 0.0);
            let space = if is_blocked { Space::Blocked } else { Space::Clear };
            assert_eq!(collider.overlap(body).unwrap(), space, "{body:?}");
            match (first, collider.sweep(body, motion).unwrap()) {
                _ if is_blocked => seen[0] += 1,
                (None, Sweep::Clear) => seen[1] += 1,
                (Some(time), Sweep::Hit(contact)) => {
                    assert!((contact.distance - time * motion.length()).abs() < 1e-6);
                    assert_eq!(contact.normal.abs().max_element(), 1.0);
                    assert!(contact.normal.dot(motion) < 0.0);
                    assert_eq!(world.get(contact.position).unwrap(), contact.material);
                    let voxel = (contact.position - origin).as_dvec3();
                    assert!((time_to(voxel, min, size, motion).unwrap() - time).abs() < 1e-6);
                    seen[2] += 1;
                }
                other => panic!("{other:?} for {body:?} by {motion}"),
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 50), "{seen:?}");
}

#[test]
fn a_box_meets_a_smooth_ball_on_its_true_surface() {
    let mut random = Random::new(2);
    for origin in ORIGINS.map(I64Vec3::splat) {
        let mut world = World::new();
        change(&mut world, |edit| edit.fill_smooth(&Shape::sphere(origin, 20.0), id(1)));
        let mut collider = world.collider();
        let clearance = |body: Body| {
            let min = body.min() - Point::from(origin);
            DVec3::ZERO.clamp(min, min + body.size()).length() - 20.0
        };
        for _ in 0..40 {
            let way = between(&mut random, -1.0, 1.0).normalize();
            let size = between(&mut random, 0.05, 3.0);
            let body = Body::new(Point::new(origin, way * 40.0), size).unwrap();
            let Sweep::Hit(contact) = collider.sweep(body, way * -40.0).unwrap() else { panic!() };
            let after = |more: f64| body.moved(way * -(contact.distance + more));
            assert!(clearance(after(0.0)).abs() < 0.03, "{}", clearance(after(0.0)));
            assert!(contact.normal.dot(way) > 0.97);
            for (more, space) in [(-0.01, Space::Clear), (0.01, Space::Blocked)] {
                assert_eq!(collider.overlap(after(more)).unwrap(), space);
            }
            // A speck just under the surface or just over it, whatever its voxel holds.
            for (radius, space) in
                [(20.1, Space::Clear), (19.9, Space::Blocked), (9.0, Space::Blocked)]
            {
                let speck = Body::new(Point::new(origin, way * radius), [0.02; 3]).unwrap();
                assert_eq!(collider.overlap(speck).unwrap(), space);
            }
        }
    }
}

#[test]
fn touching_is_not_overlapping_and_what_is_stuck_can_only_get_out() {
    let mut collider = floor().collider();
    let resting = player([0.0; 3]);
    let sunk = player([0.0, -0.5, 0.0]);
    assert_eq!(collider.overlap(resting).unwrap(), Space::Clear);
    assert_eq!(collider.sweep(resting, [30.0, 0.0, 7.0]).unwrap(), Sweep::Clear);
    assert_eq!(collider.sweep(sunk, [0.0, 3.0, 0.0]).unwrap(), Sweep::Clear);
    for body in [resting, sunk] {
        let Sweep::Hit(contact) = collider.sweep(body, [1.0, -1.0, 0.0]).unwrap() else { panic!() };
        assert_eq!((contact.distance, contact.normal), (0.0, DVec3::Y));
    }
}

#[test]
fn the_largest_body_finds_one_voxel_in_any_corner() {
    let body = Body::new([0; 3], [Body::MAX_SIDE; 3]).unwrap();
    for (at, space) in
        [([63, 0, 63], Space::Blocked), ([0, 63, 31], Space::Blocked), ([64, 5, 5], Space::Clear)]
    {
        let mut world = World::new();
        change(&mut world, |edit| edit.set(at, id(1)));
        assert_eq!(world.collider().overlap(body).unwrap(), space);
    }
}

#[test]
fn what_is_not_generated_is_an_answer_of_its_own() {
    let mut world = World::generated(Terrain::new(1)).unwrap();
    world.generate(region([0, 6400, 0], [64, 6464, 64])).unwrap();
    let mut collider = world.collider();
    let body = player([32.0, 6420.0, 32.0]);
    assert_eq!(collider.overlap(body).unwrap(), Space::Clear);
    assert_eq!(collider.overlap(body.moved([32.0, 0.0, 0.0])).unwrap(), Space::NotGenerated);
    assert_eq!(
        collider.sweep(body, [0.0, -99.0, 0.0]).unwrap(),
        Sweep::NotGenerated { distance: 20.0 }
    );

    let slide = collider.move_and_slide(body, [0.0, -99.0, 0.0], Gait::default()).unwrap();
    assert!(slide.is_waiting && !slide.is_on_ground);
    assert_near(feet(&slide), [32.0, 6400.0, 32.0]);
}

#[test]
fn a_walker_slides_along_a_wall_and_stops_in_a_corner() {
    let mut world = floor();
    fill(&mut world, region([3, 0, -64], [4, 2, 64]), GLASS);
    fill(&mut world, region([-64, 0, 10], [64, 2, 11]), 1);
    assert_near(end_of_walk(&world, [0.0; 3], [0.25, 0.125], 40), [2.7, 0.0, 5.0]);
    assert_near(end_of_walk(&world, [0.0; 3], [0.25, 0.125], 100), [2.7, 0.0, 9.7]);
}

#[test]
fn a_walker_takes_stairs_both_ways_without_leaving_the_ground() {
    let mut world = floor();
    for step in 0..6 {
        fill(&mut world, region([2 + 2 * step, step, -4], [30, step + 1, 4]), 1);
    }
    for (from, stride, to) in
        [([0.0; 3], 0.2, [16.0, 6.0, 0.0]), ([16.0, 6.0, 0.0], -0.2, [0.0; 3])]
    {
        let frames = walk(&world, player(from), [stride, 0.0], 80);
        assert!(frames.iter().all(|slide| slide.is_on_ground));
        assert_near(feet(&frames[79]), to);
    }
    // Under a low ceiling there is no room to step up.
    fill(&mut world, region([-4, 2, -4], [4, 3, 4]), 1);
    assert_near(end_of_walk(&world, [0.0; 3], [0.2, 0.0], 20), [1.7, 0.0, 0.0]);
    let jump = world.collider().move_and_slide(player([0.0; 3]), [0.0, 1.0, 0.0], Gait::default());
    assert!(jump.as_ref().is_ok_and(|slide| slide.hit_ceiling && !slide.is_on_ground));
    assert_near(feet(&jump.unwrap()), [0.0, 0.2, 0.0]);
}

#[test]
fn a_walker_stands_on_a_gentle_slope_and_climbs_it_but_slips_off_a_steep_one() {
    let gentle = hillside(35.0);
    let rise = 35f64.to_radians().tan();
    assert_near(end_of_walk(&gentle, [0.0, 2.0, 0.0], [0.0; 2], 40), [0.0, 0.3 * rise, 0.0]);
    for stride in [0.2, -0.2] {
        let frames = walk(&gentle, player([0.0, 0.3 * rise + 0.005, 0.0]), [stride, 0.05], 50);
        for (slide, at) in frames.iter().map(|slide| (slide, feet(slide))) {
            assert!(slide.is_on_ground && (at.y - (at.x + 0.3) * rise).abs() < 0.02, "{at}");
        }
        assert!(feet(&frames[49]).x / stride > 40.0);
    }
    let steep = hillside(65.0);
    assert!((end_of_walk(&steep, [0.0, 2.0, 0.0], [0.0; 2], 80).y + 12.0).abs() < 0.02);
    assert!(end_of_walk(&steep, [-10.0, -11.9, 0.0], [0.2, 0.0], 80).y < -11.0);
}

#[test]
fn passable_plants_on_smooth_ground_leave_no_hole() {
    let mut world = hillside(10.0);
    change(&mut world, |edit| {
        let reeds = edit.add_material(color(1).passable())?;
        edit.fill(&Shape::cuboid(region([-2, 0, -2], [2, 5, 2])), reeds)
    });
    let frames = walk(&world, player([-8.0, 0.0, 0.0]), [0.1, 0.0], 160);
    assert!(frames[10..].iter().all(|slide| slide.is_on_ground) && feet(&frames[159]).x > 7.0);
}

#[test]
fn no_walk_over_rough_smooth_ground_ends_inside_it() {
    let height = |p: DVec3| 2.0 * (p.x * 0.7).sin() * (p.z * 0.9).cos() + (p.x * 0.3 + p.z).sin();
    let ground = Field::new([0; 3], region([-30, -9, -30], [30, 9, 30]), |p| p.y - height(p));
    let mut world = World::new();
    change(&mut world, |edit| edit.fill_field(&ground.with_slope(4.0), id(1)));
    let mut random = Random::new(3);
    for _ in 0..12 {
        let from = between(&mut random, -5.0, 5.0);
        let stride = between(&mut random, -0.4, 0.4);
        let end = end_of_walk(&world, [from.x, 4.0, from.z], [stride.x, stride.z], 50);
        assert!((-3.2..3.2).contains(&end.y), "{end}");
    }
}

#[test]
fn whether_a_material_collides_is_saved_and_water_never_does() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = World::new();
    change(&mut world, |edit| edit.add_material(color(1).passable()).map(drop));
    world.save_as(folder.path().join("w.bud")).unwrap();
    let copy = World::open_read_only(folder.path().join("w.bud")).unwrap();
    let collides = |number| copy.palette().get(id(number)).is_some_and(Material::is_collidable);
    assert_eq!([1, GLASS, WATER, 16].map(collides), [true, true, false, false]);
}

#[test]
fn numbers_that_make_no_sense_are_refused() {
    let mut collider = floor().collider();
    let body = player([0.0; 3]);
    let mut gait = Gait::default();
    gait.slope_degrees = 90.0;
    let results = [
        Body::new([0; 3], [1.0, 0.0, 1.0]).map(drop),
        Body::new([0; 3], [65.0, 1.0, f64::NAN]).map(drop),
        Body::new(Point::new([0; 3], [f64::NAN; 3]), PLAYER).map(drop),
        collider.sweep(body, [f64::NAN, 0.0, 0.0]).map(drop),
        collider.sweep(body, [1e9, 0.0, 0.0]).map(drop),
        collider.move_and_slide(body, DVec3::X, gait).map(drop),
    ];
    assert!(
        results.iter().all(|result| matches!(result, Err(Error::InvalidMotion(_)))),
        "{results:?}"
    );
    assert!(Body::new([1 << 61, 0, 0], PLAYER).is_err());
}
