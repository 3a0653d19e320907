//! Generated worlds.

use budwood_octree::{Region, Voxel};
use budwood_world::{
    Chunk, Error, Generator, Recipe, Result, Role, RoleDef, Shard, Terrain, World,
};
use glam::I64Vec3;

use crate::{at, color, cube, digest, fill};

/// Role `self.0` wherever the coordinates' sum is a multiple of three.
struct Stripes(u16);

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
    Region::new(corner.with_y(-1000), (corner + width).with_y(1000)).unwrap()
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

#[test]
fn terrain_is_the_same_in_any_order_on_any_threads_with_or_without_short_cuts() {
    let corner = Terrain::new(2).spawn().0.voxel() & -64;
    let mut whole = World::generated(Terrain::new(2)).unwrap();
    whole.bake(column(corner, 128), Shard::ALL).unwrap();
    let mut pieces = World::generated(Laborious(Terrain::new(2))).unwrap();
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        for offset in [[64, 0, 64], [0, 0, 64], [64, 0, 0], [0, 0, 0]] {
            pieces.bake(column(corner + I64Vec3::from(offset), 64), Shard::ALL).unwrap();
        }
    });
    assert_eq!(digest(&pieces), digest(&whole));
}

#[test]
fn terrain_has_water_land_and_trees_at_any_distance_and_spawns_in_the_open() {
    for start in [0, 1 << 59, -1 << 60] {
        let mut world = World::generated(Terrain::new(0)).unwrap();
        for step in 0..24 {
            world.bake(column(I64Vec3::new(start + step * 640, 0, start), 1), Shard::ALL).unwrap();
        }
        assert!(world.stored().census().unwrap().materials().count() >= 15);
    }
    for seed in 0..4 {
        assert_eq!(
            at(
                &mut World::generated(Terrain::new(seed)).unwrap(),
                Terrain::new(seed).spawn().0.voxel().into()
            ),
            0
        );
    }
}

/// Saved worlds hold only edits, so any change to this output would put seams in them.
#[test]
fn terrain_version_1_is_frozen() {
    let mut world = World::generated(Terrain::new(0)).unwrap();
    for corner in
        (0..24).flat_map(|step| [[step * 640, 0, 0], [1 << 59, 0, step * 640 - (1 << 59)]])
    {
        world.bake(column(corner.into(), 1), Shard::ALL).unwrap();
    }
    assert_eq!(
        world.stored().census().unwrap().materials().count(),
        20,
        "every material is covered"
    );
    assert_eq!(
        (world.recipe().unwrap().version, digest(&world).to_string().as_str()),
        (1, "e75f7c4bbd5b80260244914a774663520d75f6ce49ca2333c2689d7c67e83b8c")
    );
}
