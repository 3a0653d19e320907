//! The address space: how the root grows, and where it ends.

use budwood_octree::backend::{decode_tree, encode_tree};
use budwood_octree::{Error, Level, Ray, Region, Shape, Store, Voxel};
use glam::I64Vec3;

use crate::{LIMIT, built, edited, ground};

#[test]
fn the_root_grows_forwards_and_backwards_in_turn() {
    let table = [
        (6, 0, 64),
        (7, 0, 128),
        (8, -128, 128),
        (9, -128, 384),
        (10, -640, 384),
        (11, -640, 1408),
    ];
    for (level, low, high) in table {
        for axis in I64Vec3::AXES {
            let with = |ends: [i64; 2]| {
                built(|edit| {
                    ends.into_iter().for_each(|end| edit.set(axis * end, ground(1)).unwrap())
                })
            };
            let reader = with([low, high - 1]).reader();
            assert_eq!(
                (reader.root().level().get(), reader.root().origin()),
                (level, I64Vec3::splat(low))
            );
            assert!(with([low - 1, 0]).root_level().get() > level);
            assert!(with([0, high]).root_level().get() > level);
        }
    }
}

#[test]
fn each_growth_costs_one_node_and_is_undone_when_the_voxel_goes() {
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let near = edited(&mut store, &empty, |edit| edit.set([3, 3, 3], ground(1)).unwrap());
    let far = edited(&mut store, &near, |edit| edit.set([-LIMIT; 3], ground(2)).unwrap());
    assert_eq!(far.root_level(), Level::MAX);
    // One path of levels 2 to 61 to each voxel, under one root.
    assert_eq!(far.census().unwrap().distinct_nodes(), 2 * 60 + 1);
    let chunk = |snapshot: &budwood_octree::Snapshot| {
        snapshot.reader().node_at([0; 3], Level::CHUNK).unwrap().key()
    };
    assert_eq!(chunk(&far), chunk(&near));

    let again = edited(&mut store, &far, |edit| edit.set([-LIMIT; 3], Voxel::AIR).unwrap());
    assert_eq!(
        (again.root_level(), again.digest().unwrap()),
        (Level::CHUNK, near.digest().unwrap())
    );
}

#[test]
fn a_walk_from_above_the_root_reaches_the_same_voxels() {
    let reader = built(|edit| edit.set([-5, 70, 2], ground(1)).unwrap()).reader();
    let mut node = reader.node_at([0; 3], Level::MAX).unwrap();
    assert_eq!(node.region(), Region::ALL);
    while node.bud().is_none() {
        assert_eq!(node.summary().unwrap().voxel(), ground(1));
        node = node
            .children()
            .unwrap()
            .into_iter()
            .find(|child| child.bud() != Some(Voxel::AIR))
            .unwrap();
    }
    assert_eq!((node.origin(), node.level()), (I64Vec3::new(-5, 70, 2), Level::VOXEL));
    assert_eq!(reader.node_at([-5, 70, 2], Level::VOXEL).unwrap().bud(), Some(ground(1)));
}

#[test]
fn a_coordinate_out_of_range_is_an_error() {
    let is_refused = |result: Result<(), Error>| matches!(result, Err(Error::OutOfRange(_)));
    let full = built(|edit| edit.fill(&Shape::cuboid(Region::ALL), ground(1)).unwrap());
    let mut reader = full.reader();
    for axis in I64Vec3::AXES {
        for edge in [-LIMIT, LIMIT - 1] {
            assert_eq!(reader.get(axis * edge).unwrap(), ground(1));
            built(|edit| {
                assert!(is_refused(edit.fill(&Shape::sphere(axis * edge, 3.0), ground(1))))
            });
        }
        for beyond in [LIMIT, -LIMIT - 1, i64::MAX, i64::MIN].map(|end| axis * end) {
            assert!(
                is_refused(full.get(beyond).map(drop)) && is_refused(reader.get(beyond).map(drop))
            );
            assert_eq!(
                reader
                    .node_at(beyond, Level::CHUNK)
                    .map(|node| (node.bud(), node.region().volume()))
                    .unwrap(),
                (Some(Voxel::AIR), 0)
            );
            assert!(is_refused(Region::voxel(beyond).map(drop)));
            built(|edit| {
                assert!(
                    is_refused(edit.set(beyond, ground(1)))
                        && is_refused(edit.get(beyond).map(drop))
                )
            });
        }
        assert!(is_refused(Region::new([0; 3], axis * (LIMIT + 1)).map(drop)));
        assert!(is_refused(Ray::new(axis * i64::MIN, [1.0, 0.0, 0.0]).map(drop)));
    }
    assert_eq!(
        (full.census().unwrap().voxels(), full.bounds().unwrap()),
        (u128::MAX, Some(Region::ALL))
    );
}

#[test]
fn an_encoded_tree_may_fill_the_range_but_not_reach_beyond_it() {
    let mut bytes = Vec::new();
    let full = built(|edit| edit.fill(&Shape::cuboid(Region::ALL), ground(1)).unwrap());
    encode_tree::<Box<dyn std::error::Error>>(&full, &mut bytes).unwrap();
    assert!(decode_tree(&mut Store::new(), &bytes[..]).is_ok());
    // A root that is one bud of ground, in air.
    let decode = |level: u8| {
        decode_tree(&mut Store::new(), &[level, 0, 0, 7][..]).map(|tree| tree.get([0; 3]).unwrap())
    };
    assert_eq!(decode(60).unwrap(), ground(1));
    assert!(
        [61, 62].into_iter().all(|level| matches!(decode(level), Err(Error::InvalidEncoding(_))))
    );
}
