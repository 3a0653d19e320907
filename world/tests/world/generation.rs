//! Generated worlds.

use budwood_generators::Terrain;
use budwood_octree::{Region, Voxel};
use budwood_world::{Chunk, Error, Generator, Recipe, Result, Role, RoleDef, Shard, World};
use glam::I64Vec3;

use crate::{at, color, cube, digest, fill};

/// Role `self.0` wherever the coordinates' sum is a multiple of three.
pub(crate) struct Stripes(pub(crate) u16);

impl Generator for Stripes {
    fn recipe(&self) -> Recipe {
        Recipe::new("stripes", 2, self.0.into())
    }

    fn roles(&self) -> Vec<RoleDef> {
        vec![RoleDef::new("one", "", color(1)), RoleDef::new("two", "", color(2))]
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let corner = chunk.region().min();
        chunk.fill_with(|offset| {
            Role(if (corner + offset.as_i64vec3()).element_sum() % 3 == 0 { self.0 } else { 0 })
        });
        Ok(())
    }
}

/// A generator without its short cut.
pub(crate) struct Laborious<G>(pub(crate) G);

impl<G: Generator> Generator for Laborious<G> {
    fn recipe(&self) -> Recipe {
        self.0.recipe()
    }

    fn roles(&self) -> Vec<RoleDef> {
        self.0.roles()
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        self.0.fill(chunk)
    }
}

pub(crate) fn column(corner: I64Vec3, width: i64) -> Region {
    Region::new(corner.with_y(-256), (corner + width).with_y(1792)).unwrap()
}

#[test]
fn reading_generates_but_stores_nothing_and_never_overwrites_an_edit() {
    let mut world = World::generated(Stripes(2)).unwrap();
    fill(&mut world, cube(0, 2), 0);
    let edited = digest(&world);
    assert_eq!(world.snapshot().get([3, 0, 0]).unwrap(), Voxel::UNSET);
    assert_eq!(
        [[3, 0, 0], [4, 0, 0], [0, 0, 0], [-1 << 59, 1 << 59, 6]]
            .map(|position| at(&mut world, position)),
        [17, 0, 0, 17]
    );
    assert_eq!((digest(&world), world.history().unwrap().len()), (edited, 1));

    assert!(
        world.bake(cube(1, 2), Shard::ALL).unwrap()
            && !world.bake(cube(5, 64), Shard::ALL).unwrap()
    );
    assert_eq!(world.stored().census().unwrap().voxels(), 64u128.pow(3).div_ceil(3) - 2);
}

#[test]
fn without_its_generator_a_world_reads_what_is_stored_and_names_what_it_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = World::generated(Stripes(1)).unwrap();
    fill(&mut world, cube(0, 2), 3);
    world.save_as(folder.path().join("own.bud")).unwrap();

    let mut opened = World::open_read_only(folder.path().join("own.bud")).unwrap();
    assert_eq!(at(&mut opened, [1; 3]), 3);
    assert!(
        opened.get([9; 3]).unwrap_err().to_string().contains(r#""stripes" (version 2, seed 1)"#)
    );
    assert!(matches!(opened.attach_generator(Stripes(2)), Err(Error::OtherGenerator { .. })));
    opened.attach_generator(Stripes(1)).unwrap();
    assert_eq!(at(&mut opened, [9; 3]), 16);
}

#[test]
fn an_undeclared_role_and_too_much_work_are_errors() {
    assert!(matches!(
        World::generated(Stripes(3)).unwrap().get([0; 3]),
        Err(Error::UndeclaredRole { role: 3, declared: 2 })
    ));
    let mut world = World::generated(Terrain::new(0)).unwrap();
    assert!(matches!(
        world.generate(cube(-1 << 40, 1 << 40)),
        Err(Error::TooMuchToGenerate { .. })
    ));
    // Any amount of sky costs nothing, and neither does reading inside a huge box.
    assert!(world.bake(cube(1 << 20, 1 << 50), Shard::ALL).unwrap());
    fill(&mut world, cube(-1 << 40, 1 << 40), 2);
    assert_eq!(at(&mut world, [0; 3]), 2);
}
