//! Colours and materials.

use budwood_octree::{MaterialId, Voxel};
use budwood_world::{Color, Error, Hint, World};

use crate::{at, change, color, cube, id};

#[test]
fn every_srgb_byte_survives_and_follows_the_standard_curve() {
    (0..=255).for_each(|byte| {
        assert_eq!(Color::from_srgb([byte, 0, 255 - byte]).to_srgb(), [byte, 0, 255 - byte])
    });
    assert!((Color::from_srgb([128; 3]).linear().x - 0.215_86).abs() < 1e-5);
    assert_eq!(Color::from_linear([f32::NAN, 7.0, -1.0]).to_string(), "#00ff00");
}

#[test]
fn fifteen_materials_are_predefined_and_the_first_eight_are_ground() {
    let world = World::new();
    assert_eq!(
        world.palette().iter().map(|(id, _)| id.get()).collect::<Vec<_>>(),
        (1..=15).collect::<Vec<_>>()
    );
    (1..=8).for_each(|number| {
        assert_eq!(world.palette().voxel(id(number)).unwrap(), Voxel::ground(id(number)))
    });
    assert_eq!(world.palette().voxel(id(9)).unwrap(), Voxel::open(id(9)));
    assert!(matches!(world.palette().voxel(id(16)), Err(Error::UnknownMaterial(_))));
}

#[test]
fn equal_materials_are_reused_and_a_dropped_edit_adds_none() {
    let mut world = World::new();
    let glass = color(1).with_hint(Hint::Glass { alpha: 9.0, ior: f32::NAN, attenuation: 0.0 });
    assert_eq!(glass.hint(), Some(Hint::Glass { alpha: 1.0, ior: 1.0, attenuation: 0.0 }));
    world.edit().unwrap().add_material(color(9)).unwrap();
    change(&mut world, |edit| {
        edit.ensure_material(id(17));
        let ids = [color(1), glass, color(1), glass]
            .map(|material| edit.add_material(material).unwrap().get());
        assert_eq!(ids, [16, 18, 16, 18]);
        Ok(())
    });
    assert!(!world.palette().voxel(id(18)).unwrap().is_ground());
}

#[test]
fn a_full_palette_and_an_unknown_material_are_errors_that_change_nothing() {
    let mut world = World::new();
    change(&mut world, |edit| {
        assert!(matches!(
            edit.write(cube(0, 2), &[1u8, 1, 1, 1, 1, 1, 1, 200]),
            Err(Error::UnknownMaterial(_))
        ));
        (1..=MaterialId::MAX.get()).for_each(|number| edit.ensure_material(id(number)));
        assert!(matches!(edit.add_material(color(3)), Err(Error::PaletteFull)));
        edit.set([5, 5, 5], MaterialId::MAX)
    });
    assert_eq!([at(&mut world, [0; 3]), at(&mut world, [5; 3])], [0, 32_766]);
}

#[test]
fn air_in_an_array_erases_unless_only_solids_are_written() {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.write(cube(0, 2), &[3u16; 8])?;
        edit.write_solid(cube(0, 2), &[0u8, 0, 0, 0, 0, 0, 0, 4])?;
        edit.write(cube(0, 1), &[0u8])
    });
    assert_eq!(
        [[0, 0, 0], [0, 0, 1], [1, 1, 1]].map(|position| at(&mut world, position)),
        [0, 3, 4]
    );
}
