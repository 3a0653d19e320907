//! A world's metre, and finding safe ground.

use budwood_generators::{Megastructure, Smooth, Terrain};
use budwood_octree::{Point, Region, Shape};
use budwood_world::render::View;
use budwood_world::{Blockset, Body, Command, Gait, Hint, Space, World};
use glam::DVec3;

use crate::{change, id};

fn cuboid(min: [i64; 3], max: [i64; 3]) -> Shape {
    Shape::cuboid(Region::new(min, max).unwrap())
}

#[test]
fn the_metre_has_a_default_and_travels_once_it_is_set() {
    let mut world = World::new();
    assert_eq!(world.voxels_per_metre(), 2.0);
    change(&mut world, |edit| edit.apply(&Command::Blockset(Blockset::basic())));
    assert_eq!(world.voxels_per_metre(), 1.0);
    assert_eq!(World::generated(Terrain::new(3)).unwrap().voxels_per_metre(), 5.0);

    let command: Command = r#"{"op": "metre", "voxels": 10}"#.parse().unwrap();
    change(&mut world, |edit| edit.apply(&command));
    let folder = tempfile::tempdir().unwrap();
    world.save_as(folder.path().join("w.bud")).unwrap();
    let mut merged = World::new();
    change(&mut merged, |edit| edit.merge(&world));
    let reopened = World::open_read_only(folder.path().join("w.bud")).unwrap();
    for copy in [reopened, World::from_json(&world.to_json().unwrap()).unwrap(), merged] {
        assert_eq!(copy.voxels_per_metre(), 10.0);
    }
    let refusal = world.edit().unwrap().set_voxels_per_metre(Some(0.0)).unwrap_err();
    assert!(refusal.to_string().contains("from 0.5 to 16"), "{refusal}");
    world.undo().unwrap();
    assert_eq!(world.voxels_per_metre(), 1.0);
}

#[test]
fn safe_ground_is_underfoot_if_it_can_be_and_never_in_a_pond_or_the_void() {
    let mut world = World::new();
    assert_eq!(world.safe_ground([0; 3], [1.0, 2.0, 1.0]).unwrap(), None);
    change(&mut world, |edit| {
        edit.fill(&cuboid([-99, -30, -99], [99, 0, 99]), id(1))?;
        edit.fill(&cuboid([-20, -5, -20], [20, 0, 20]), id(9))?;
        edit.fill(&cuboid([49, -20, 49], [52, -17, 52]), id(0))
    });
    let mut feet = |near: [f64; 3]| {
        let body = world.safe_ground(Point::new([0; 3], near), [1.0, 2.0, 1.0]).unwrap().unwrap();
        body.feet() - Point::default()
    };
    assert!(feet([50.5, -18.2, 50.5]).abs_diff_eq(DVec3::new(50.5, -20.0, 50.5), 0.01));
    for near in [[0.0, 40.0, 0.0], [300.0, 40.0, 0.0]] {
        let found = feet(near);
        assert!(
            found.y.abs() < 0.01 && (20.0..99.0).contains(&found.abs().max_element()),
            "{found}"
        );
    }
}

#[test]
fn from_each_spawn_a_walker_lands_dry_and_stays_up() {
    for world in [World::generated(Smooth::new(3)), World::generated(Megastructure::new(7))] {
        let mut world = world.unwrap();
        let eye = world.camera(&View::default(), [9, 9]).unwrap().eye();
        let body: Body = world.safe_ground(eye, [2.25, 9.0, 2.25]).unwrap().unwrap();
        let at_knee = world.get((body.feet() + DVec3::Y).voxel()).unwrap();
        assert!(!matches!(
            world.palette().get(at_knee).and_then(|it| it.hint()),
            Some(Hint::Water { .. })
        ));
        let mut collider = world.collider();
        assert_eq!(collider.overlap(body).unwrap(), Space::Clear);
        let fall = collider.move_and_slide(body, DVec3::NEG_Y * 3.0, Gait::default()).unwrap();
        assert!(fall.is_on_ground && (fall.body.feet() - body.feet()).length() < 0.1);
    }
}
