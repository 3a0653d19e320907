//! Packs, merges and shards.

use budwood_generators::Terrain;
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{Command, Error, Pack, Shard, World};

use crate::{at, change, color, cube, digest, fill, id};

fn terrain() -> World {
    World::generated(Terrain::new(5)).unwrap()
}

fn area() -> Region {
    Region::new([-100, -900, -70], [60, 900, 50]).unwrap()
}

/// A pack, after a trip through its bytes.
fn sent(pack: budwood_world::Result<Pack>) -> Pack {
    Pack::from_bytes(pack.unwrap().as_bytes().to_vec()).unwrap()
}

#[test]
fn four_shards_merged_in_any_order_have_the_digest_of_one_bake() {
    let baked = |shard| {
        let mut world = terrain();
        assert!(world.bake(area(), shard).unwrap());
        world
    };
    let whole = baked(Shard::ALL);
    let mut shards = [0, 1, 2, 3].map(|index| baked(Shard::new(index, 4).unwrap()));
    let voxels = |world: &World| world.stored().census().unwrap().voxels();
    assert_eq!(shards.iter().map(voxels).sum::<u128>(), voxels(&whole));
    for order in [[0, 1, 2, 3], [3, 1, 0, 2]] {
        let mut merged = terrain();
        for index in order {
            let pack = sent(shards[index].pack(Region::ALL));
            change(&mut merged, |edit| {
                if index % 2 == 0 { edit.merge(&shards[index]) } else { edit.merge_pack(&pack) }
            });
        }
        assert_eq!(digest(&merged), digest(&whole));
    }
    assert!(matches!(Shard::new(4, 4), Err(Error::InvalidShard { .. })));
}

#[test]
fn a_difference_carries_a_tunnel_to_its_base_and_to_no_other_world() {
    let mut world = terrain();
    fill(&mut world, cube(900, 910), 3);
    world.bake(area(), Shard::ALL).unwrap();
    let revision = world.revision().unwrap();
    let whole = sent(world.pack(Region::ALL));
    let mut copy = World::from_pack(&whole).unwrap();
    assert_eq!((digest(&copy), copy.recipe()), (digest(&world), world.recipe()));

    change(&mut world, |edit| {
        edit.fill(&Shape::capsule([-90, -70, 0], [50, -80, 9], 4.0), MaterialId::AIR)
    });
    let tunnel = sent(world.pack_since(revision));
    assert!(tunnel.as_bytes().len() * 10 < whole.as_bytes().len());
    change(&mut copy, |edit| edit.merge_pack(&tunnel));
    assert_eq!(digest(&copy), digest(&world));
    assert!(matches!(copy.edit().unwrap().merge_pack(&tunnel), Err(Error::WrongBase { .. })));

    // Going back from an undone revision makes voxels unset again.
    let undone = world.undo().unwrap().unwrap().revision;
    world.undo().unwrap();
    let back = sent(world.pack_since(undone));
    change(&mut copy, |edit| edit.merge_pack(&back));
    assert_eq!(digest(&copy), digest(&world));
    assert!(matches!(world.pack_since(99), Err(Error::UnknownRevision(99))));
}

#[test]
fn a_merge_remaps_materials_and_its_air_erases_nothing() {
    let dyed = |reds: &[u8], offset: i64| {
        let mut world = World::new();
        change(&mut world, |edit| {
            (0..).zip(reds).try_for_each(|(x, &red)| {
                edit.add_material(color(red)).and_then(|dye| edit.set([x, offset, 0], dye))
            })
        });
        world
    };
    let mut world = dyed(&[1, 2], 0);
    let other = dyed(&[2, 7, 8], 1);
    change(&mut world, |edit| edit.merge(&other));
    let mut red = |position| {
        world.get(position).map(|id| world.palette().get(id).unwrap().color().to_srgb()[0]).unwrap()
    };
    assert_eq!(
        [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [2, 1, 0]].map(&mut red),
        [1, 2, 2, 7, 8]
    );
    assert_eq!((at(&mut world, [0, 1, 0]), world.palette().iter().count()), (17, 19));
}

#[test]
fn a_merges_air_replaces_only_what_is_unset() {
    let mut world = terrain();
    let mut other = terrain();
    fill(&mut world, cube(-500, -498), 1);
    fill(&mut other, cube(-499, -490), 0);
    change(&mut world, |edit| edit.merge(&other));
    assert_eq!([-499, -495].map(|place| at(&mut world, [place; 3])), [1, 0]);
    for stranger in [World::new(), World::generated(Terrain::new(6)).unwrap()] {
        let error = world.edit().unwrap().merge(&stranger).unwrap_err();
        assert!(
            matches!(error, Error::OtherGenerator { .. }) && error.to_string().contains("seed 5")
        );
    }
}

#[test]
fn a_region_is_packed_alone_and_stamps_anywhere() {
    let mut world = World::new();
    fill(&mut world, cube(-1 << 50, 1 << 50), 4);
    let part = World::from_pack(&sent(world.pack(cube(-3, 1 << 30)))).unwrap();
    assert_eq!(part.stored().bounds().unwrap(), Some(cube(-3, 1 << 30)));
    let mut target = terrain();
    change(&mut target, |edit| edit.paste(&part, [1001; 3]));
    let stamped = cube(998, (1 << 30) + 1001);
    assert_eq!(
        terrain().stored().diff(&target.stored(), Region::ALL).totals().unwrap().voxels,
        stamped.volume()
    );
    assert_eq!(
        (target.stored().bounds().unwrap(), target.get([998; 3]).unwrap()),
        (Some(stamped), id(4))
    );
}

#[test]
fn a_pack_that_is_cut_or_has_any_bit_flipped_is_refused() {
    let mut world = World::new();
    fill(&mut world, cube(0, 5), 1);
    let bytes = world.pack(Region::ALL).unwrap().as_bytes().to_vec();
    let cut = (0..bytes.len()).map(|length| bytes[..length].to_vec());
    let flipped = (0..8 * bytes.len()).map(|bit| {
        bytes
            .iter()
            .enumerate()
            .map(|(at, byte)| byte ^ u8::from(at == bit / 8) << (bit % 8))
            .collect()
    });
    assert!(
        cut.chain(flipped)
            .all(|damaged| matches!(Pack::from_bytes(damaged), Err(Error::InvalidPack(_))))
    );
}

#[test]
fn a_stamp_reuses_an_equal_material_where_a_merge_keeps_its_id() {
    let defined = |number| {
        let mut world = World::new();
        change(&mut world, |edit| {
            edit.apply(&Command::Material { id: id(number), material: color(1) })
                .and_then(|()| edit.set([0; 3], id(number)))
        });
        world
    };
    let mut world = defined(20);
    let other = defined(30);
    change(&mut world, |edit| edit.paste(&other, [1; 3]).and_then(|()| edit.merge(&other)));
    assert_eq!([at(&mut world, [1; 3]), at(&mut world, [0; 3])], [20, 30]);
}
