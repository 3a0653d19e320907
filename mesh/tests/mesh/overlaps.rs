//! An exact count of the triangles that pass through each other, by a method that the mesher does not use.
//!
//! Each triangle shrinks by a thousandth, in whole numbers, so that neighbours no longer touch. Two then
//! overlap unless some axis parts their shadows.

use std::collections::HashMap;

type Vector = [i128; 3];

fn minus(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

fn cross(a: Vector, b: Vector) -> Vector {
    [[1, 2], [2, 0], [0, 1]].map(|[u, v]| a[u] * b[v] - a[v] * b[u])
}

fn overlap(one: [Vector; 3], other: [Vector; 3]) -> bool {
    let parts = |axis: Vector| {
        let [first, second] = [one, other].map(|corners| {
            corners
                .map(|corner| (0..3).map(|it| axis[it] * (corner[it] - one[0][it])).sum::<i128>())
        });
        first.iter().max() < second.iter().min() || second.iter().max() < first.iter().min()
    };
    let sides = |[a, b, c]: [Vector; 3]| [minus(b, a), minus(c, b), minus(a, c)];
    // Crossed with the coordinate axes, the sides part triangles that lie in one plane.
    let ways = [sides(one), sides(other), [[1, 0, 0], [0, 1, 0], [0, 0, 1]]];
    let ways = ways.as_flattened();
    !(0..6).any(|first| ways[first + 1..].iter().any(|&way| parts(cross(ways[first], way))))
}

/// The number of pairs that overlap. Corners are in voxels, and a triangle is at most 512 wide.
pub(crate) fn overlaps(triangles: impl Iterator<Item = [[f64; 3]; 3]>) -> usize {
    const CELL_BITS: u32 = 32;
    let shrunk = |corners: [[f64; 3]; 3]| {
        let whole =
            corners.map(|corner| corner.map(|it| (it * f64::from(1 << 20)).round() as i128));
        whole.map(|corner| {
            [0, 1, 2]
                .map(|axis| 2045 * corner[axis] + whole.iter().map(|it| it[axis]).sum::<i128>())
        })
    };
    let triangles = Vec::from_iter(triangles.map(shrunk));
    let bounds = |corners: &[Vector; 3]| {
        [Ord::min, Ord::max].map(|pick| {
            [0, 1, 2].map(|axis| corners.iter().map(|it| it[axis]).reduce(pick).unwrap())
        })
    };
    let boxes = Vec::from_iter(triangles.iter().map(bounds));
    let mut cells = HashMap::<Vector, Vec<usize>>::new();
    for (number, corners) in boxes.iter().enumerate() {
        let [low, high] = corners.map(|corner| corner.map(|it| it >> CELL_BITS));
        for (x, y) in (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| (x, y))) {
            (low[2]..=high[2]).for_each(|z| cells.entry([x, y, z]).or_default().push(number));
        }
    }
    let mut count = 0;
    for (cell, numbers) in cells {
        for (place, &one) in numbers.iter().enumerate() {
            // A pair counts in the cell that has the lowest corner of what their boxes share.
            let is_here = |&&other: &&usize| {
                (0..3).all(|axis| {
                    let low = boxes[one][0][axis].max(boxes[other][0][axis]);
                    low <= boxes[one][1][axis].min(boxes[other][1][axis])
                        && low >> CELL_BITS == cell[axis]
                })
            };
            count += numbers[..place]
                .iter()
                .filter(is_here)
                .filter(|&&other| overlap(triangles[one], triangles[other]))
                .count();
        }
    }
    count
}
