//! Features and leaves in the public walk.

use std::collections::{HashMap, HashSet};

use budwood_octree::{Axis, Edge, Field, Kind, Level, Node, Point, Region, Shape};
use glam::{DQuat, I64Vec3};

use crate::{built, ground, positions, region};

fn collect(node: Node<'_>, found: &mut HashMap<I64Vec3, Kind>) {
    match node.kind().unwrap() {
        Kind::Bud(_) => {}
        Kind::Branch(_) => {
            let kinds = node.children().unwrap().map(|child| child.kind().unwrap());
            assert!(!matches!(kinds[0], Kind::Bud(_)) || kinds != [kinds[0]; 8], "{node:?}");
            node.children().unwrap().into_iter().for_each(|child| collect(child, found));
        }
        kind => drop(found.insert(node.origin(), kind)),
    }
}

#[test]
fn the_walk_finds_every_cell_with_a_crossing_and_its_vertex_lies_on_the_surface() {
    // The ground fills whole bricks, and some of its cells belong to voxels outside the root.
    let center = Point::new([8, 8, 8], [0.1, 0.2, 0.3]);
    let ball = Field::of(&Shape::sphere(center, 8.4)).unwrap();
    let reader = built(|edit| edit.fill_smooth(&ball, ground(1)).unwrap()).reader();
    let mut found = HashMap::new();
    collect(reader.node_at([0; 3], Level::MAX).unwrap(), &mut found);

    let is_inside = |at: I64Vec3| (Point::center_of(at) - center).length() <= 8.4;
    let corners = |at: I64Vec3| positions(region(at, at + 2)).filter(|&at| is_inside(at)).count();
    let cells = positions(region([-3; 3], [20; 3])).filter(|&at| (1..8).contains(&corners(at)));
    assert_eq!(found.keys().copied().collect::<HashSet<_>>(), cells.collect());
    for (at, kind) in found {
        let own = Axis::ALL.map(|axis| reader.crossing(Edge::new(at, axis)).unwrap());
        let feature = match kind {
            Kind::Leaf(leaf) if Axis::ALL.map(|axis| leaf.crossing(axis)) == own => *leaf.feature(),
            Kind::Feature(feature) if own == [None; 3] => feature,
            _ => panic!("{kind:?} has not the crossings {own:?}"),
        };
        let [vertex] = feature.vertices()[..] else { panic!("{feature:?}") };
        assert!(((Point::new(at, vertex.as_dvec3()) - center).length() - 8.4).abs() < 0.05);
        assert_eq!(feature.voxel().is_ground(), is_inside(at));
    }
}

#[test]
fn ground_whose_crossings_all_lie_below_it_is_still_a_bud() {
    let corner = Point::new([0; 3], [-0.2; 3]);
    let slab = Field::of(&Shape::cuboid_between(corner, [8, 8, 8])).unwrap();
    let reader = built(|edit| edit.fill_smooth(&slab, ground(1)).unwrap()).reader();
    let node = reader.node_at([0; 3], Level::new(3).unwrap()).unwrap();
    assert_eq!((node.kind().unwrap(), node.bud()), (Kind::Bud(ground(1)), None));
}

#[test]
fn a_smooth_fill_has_the_voxels_of_the_same_fill_with_blocks() {
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9);
    let shapes = [
        Shape::sphere(Point::center_of([3, -9, 64]), 13.0),
        Shape::capsule([-9, 0, 0], [40, 3, 9], 4.0),
        Shape::cuboid_between(Point::center_of([-9; 3]), Point::new([1; 3], [9.3, 0.5, 0.1])),
        Shape::cuboid(region([-9, -5, -7], [9, 5, 7])).with_rotation([0; 3], turn),
    ];
    for shape in shapes {
        let blocks = built(|edit| edit.fill(&shape, ground(1)).unwrap());
        let smooth =
            built(|edit| edit.fill_smooth(&Field::of(&shape).unwrap(), ground(1)).unwrap());
        let diff = blocks.diff(&smooth, Region::ALL);
        assert!(!diff.is_empty().unwrap());
        assert!(diff.changes().map(Result::unwrap).all(|change| change.before == change.after));
    }
}
