//! Cavities that overlap, or whose shells touch other parts.

use glam::DQuat;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::mesh_builder::Solid;
use crate::repairing::{assert_cells, centres, convex, turn};
use crate::{import_with, voxels};

fn cube(low: f64, high: f64) -> Solid {
    Solid::cuboid([low; 3], [high; 3])
}

#[test]
fn a_cavity_stays_hollow_however_a_larger_part_against_its_shell_is_wound() {
    let mut random = SmallRng::seed_from_u64(1);
    for turn in [DQuat::IDENTITY, turn(&mut random), turn(&mut random)] {
        let annex = Solid::cuboid([-4.0, -10.0, -10.0], [14.0, -4.0, -4.0]);
        let parts = [cube(-10.0, -4.0), cube(-8.0, -6.0), annex];
        let parts = parts.map(|part| part.mapped(|point| turn * point));
        let [in_outer, in_cavity, in_annex] = parts.each_ref().map(convex);
        let expected = centres(|at| in_outer(at) && !in_cavity(at) || in_annex(at));
        let [outer, cavity, annex] = parts;
        let hollow = outer.with(cavity.inside_out());
        for annex in [annex.clone(), annex.inside_out()] {
            let whole = hollow.clone().with(annex);
            assert_cells(&whole, &expected, turn);
            assert_cells(&whole.inside_out(), &expected, turn);
        }
    }
}

#[test]
fn cavities_that_overlap_are_united_and_an_island_in_both_is_solid() {
    let mut random = SmallRng::seed_from_u64(2);
    for nth in 0..8 {
        let turn = if nth < 2 { DQuat::IDENTITY } else { turn(&mut random) };
        // Mirrored, the smaller cavity has other faces within the larger.
        let place = |solid: Solid| match nth % 2 {
            0 => solid.mapped(|point| turn * point),
            _ => solid.mapped(|point| turn * -point).inside_out(),
        };
        let third = Solid::cuboid([-4.0, -6.0, -4.0], [5.0, 4.0, 5.0]);
        let cavities = [cube(-9.0, 3.0), cube(-3.0, 8.0), third].map(place);
        let in_cavities = cavities.each_ref().map(convex);
        let [outer, island] = [cube(-12.0, 12.0), cube(-1.0, 1.0)].map(place);
        let [in_outer, in_island] = [&outer, &island].map(convex);
        let expected = centres(|at| {
            in_outer(at) && !in_cavities.iter().any(|is_inside| is_inside(at)) || in_island(at)
        });
        let whole =
            cavities.map(Solid::inside_out).into_iter().fold(outer.with(island), Solid::with);
        assert_cells(&whole, &expected, nth);
    }
}

#[test]
fn cavities_overlap_through_chunks_that_no_triangle_touches() {
    let solid =
        cube(0.0, 20.0).with(cube(1.0, 17.0).inside_out()).with(cube(4.0, 19.0).inside_out());
    let expected = 20_u128.pow(3) - 16_u128.pow(3) - 15_u128.pow(3) + 13_u128.pow(3);
    let small = import_with("a.obj", solid.obj(), |import| import.resolution(20));
    assert_eq!(voxels(&small).len() as u128, expected);
    let large = import_with("a.obj", solid.obj(), |import| import.resolution(300));
    assert_eq!(large.stored().census().unwrap().voxels(), expected * 15_u128.pow(3));
}
