//! Solids from meshes that are split, flipped, doubled or overlapping.

use std::collections::BTreeSet;

use budwood_formats::{Fill, Import};
use budwood_world::World;
use glam::{DQuat, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

use crate::mesh_builder::Solid;
use crate::warnings::with_warnings;
use crate::{import_with, try_import, voxels};

pub(crate) type Cells = BTreeSet<[i64; 3]>;

/// The voxels of a mesh in its own coordinates, and the warnings.
pub(crate) fn cells(solid: &Solid) -> (Cells, Vec<String>) {
    with_warnings(|| {
        voxels(&import_with("a.obj", solid.obj(), |it| it.voxel_size(1.0))).into_keys().collect()
    })
}

/// The voxels within 24 of the origin whose centres are inside.
pub(crate) fn centres(is_inside: impl Fn(DVec3) -> bool) -> Cells {
    let all = (0..48 * 48 * 48).map(|nth| I64Vec3::new(nth % 48, nth / 48 % 48, nth / 2304) - 24);
    all.filter(|voxel| is_inside(voxel.as_dvec3() + 0.5)).map(Into::into).collect()
}

/// Whether a point is behind every face of a convex solid.
pub(crate) fn convex(solid: &Solid) -> impl Fn(DVec3) -> bool + use<> {
    let planes = Vec::from_iter(solid.faces.iter().map(|face| {
        let [a, b, c] = [0, 1, 2].map(|nth| solid.points[face[nth]]);
        (a, (b - a).cross(c - a))
    }));
    move |point| planes.iter().all(|(corner, normal)| (point - *corner).dot(*normal) < 0.0)
}

pub(crate) fn vector(random: &mut SmallRng, low: f64, high: f64) -> DVec3 {
    [(); 3].map(|()| random.random_range(low..high)).into()
}

pub(crate) fn turn(random: &mut SmallRng) -> DQuat {
    DQuat::from_scaled_axis(vector(random, -2.0, 2.0))
}

/// A prism about the y axis, from -1 to 1, whose corners are 1 from the axis.
pub(crate) fn prism(sides: usize) -> Solid {
    let corner = |nth: usize| {
        let angle = std::f64::consts::TAU * (nth / 2) as f64 / sides as f64;
        DVec3::new(angle.sin(), [-1.0, 1.0][nth % 2], angle.cos())
    };
    let side = |nth: usize| [0, 2, 3, 1].map(|step| (2 * nth + step) % (2 * sides)).into();
    let caps = [
        (0..sides).rev().map(|nth| 2 * nth).collect(),
        (0..sides).map(|nth| 2 * nth + 1).collect(),
    ];
    Solid {
        points: (0..2 * sides).map(corner).collect(),
        faces: (0..sides).map(side).chain(caps).collect(),
    }
}

/// A convex solid with no thin part, about the origin.
fn random_solid(random: &mut SmallRng, size: f64) -> Solid {
    let shape = match random.random_range(0..3) {
        0 => Solid::cuboid([-1.0; 3], [1.0; 3]),
        1 => Solid::octahedron().mapped(|point| point * 1.5),
        _ => prism(random.random_range(5..12)),
    };
    let scale = vector(random, 0.8, 1.0) * size;
    let turn = if random.random_bool(0.7) { turn(random) } else { DQuat::IDENTITY };
    shape.mapped(|point| turn * (point * scale))
}

/// The chance that a face has each flaw.
struct Flaws {
    splits: f64,
    flips: f64,
    doubles: f64,
}

/// Gives a solid a random choice of flaws, and at times two sides.
pub(crate) fn mangled(mut solid: Solid, random: &mut SmallRng) -> Solid {
    let [splits, flips, doubles] =
        [0.5, 0.15, 0.4].map(|most| most * f64::from(random.random_bool(0.7)));
    let is_two_sided = random.random_bool(0.2);
    if is_two_sided {
        // A reversed polygon is cut along other diagonals.
        solid = solid.clone().with(solid.inside_out());
    }
    flawed(solid, Flaws { splits, flips, doubles }, random)
}

/// Splits, flips and doubles faces, each by itself, which leaves T-junctions all over.
fn flawed(
    mut solid: Solid,
    Flaws { splits, flips, doubles }: Flaws,
    random: &mut SmallRng,
) -> Solid {
    let mut faces = solid.triangles();
    for _ in 0..2 {
        for mut face in std::mem::take(&mut faces) {
            face.rotate_left(random.random_range(0..3));
            let [a, b, c] = face;
            if random.random_bool(doubles / 2.0) {
                faces.push(if random.random_bool(0.3) { [a, c, b] } else { face });
            }
            if random.random_bool(splits) {
                solid
                    .points
                    .push(solid.points[a].lerp(solid.points[b], random.random_range(0.2..0.8)));
                faces.extend([[a, solid.points.len() - 1, c], [solid.points.len() - 1, b, c]]);
            } else {
                faces.push(face);
            }
        }
    }
    faces.iter_mut().filter(|_| random.random_bool(flips)).for_each(|face| face.reverse());
    faces.shuffle(random);
    Solid { faces: faces.into_iter().map(Vec::from).collect(), ..solid }
}

#[track_caller]
pub(crate) fn assert_cells(solid: &Solid, expected: &Cells, case: impl std::fmt::Display) {
    let (found, warnings) = cells(solid);
    let wrong = Vec::from_iter(found.symmetric_difference(expected));
    assert!(
        wrong.is_empty() && warnings.is_empty(),
        "{case}: {} wrong, from {:?}; {warnings:?}",
        wrong.len(),
        wrong.first()
    );
}

/// `BUDWOOD_FORMS` asks for more, for a longer search.
pub(crate) fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("BUDWOOD_FORMS").map_or(150, |count| count.parse().unwrap())
}

#[test]
fn solids_keep_their_voxels_however_their_faces_are_split_flipped_doubled_and_overlapped() {
    for seed in seeds() {
        let mut random = SmallRng::seed_from_u64(seed);
        // Each part reaches further along its own axis than any other, so none lies within another.
        let count = random.random_range(1..=3);
        let parts = Vec::from_iter(DVec3::AXES[..count].iter().map(|&axis| {
            let middle = axis * 8.0 + vector(&mut random, -0.5, 0.5);
            random_solid(&mut random, 7.0).mapped(|point| point + middle)
        }));
        let tests = Vec::from_iter(parts.iter().map(convex));
        let expected = centres(|point| tests.iter().any(|is_inside| is_inside(point)));
        let whole = parts.into_iter().fold(Solid::default(), |whole, part| {
            let part = if random.random_bool(0.4) { part.inside_out() } else { part };
            whole.with(mangled(part, &mut random))
        });
        assert_cells(&whole, &expected, seed);
    }
}

#[test]
fn boxes_that_share_corners_edges_and_faces_are_united() {
    for seed in seeds() {
        let mut random = SmallRng::seed_from_u64(seed);
        // Two boxes cannot seal a room.
        let parts = [(); 2].map(|()| {
            let min = DVec3::from([(); 3].map(|()| f64::from(random.random_range(0..2)) * 4.0));
            let size = DVec3::from([(); 3].map(|()| f64::from(random.random_range(1..3)) * 4.0));
            Solid::cuboid(min.into(), (min + size).into())
        });
        let tests = parts.each_ref().map(convex);
        let expected = centres(|point| tests.iter().any(|is_inside| is_inside(point)));
        let [first, second] = parts.map(|part| {
            let part = if random.random_bool(0.4) { part.inside_out() } else { part };
            if seed % 2 == 0 { mangled(part, &mut random) } else { part }
        });
        assert_cells(&first.with(second), &expected, seed);
    }
}

#[test]
fn a_cavity_stays_hollow_and_an_island_in_it_solid() {
    let mut random = SmallRng::seed_from_u64(7);
    for nth in 0..40 {
        let [outer, cavity, island] = [14.0, 5.0, 1.6].map(|size| random_solid(&mut random, size));
        let [in_outer, in_cavity, in_island] = [&outer, &cavity, &island].map(convex);
        let expected = centres(|point| in_outer(point) && !in_cavity(point) || in_island(point));
        // With two sides to its faces alone, a cavity could as well be a part.
        let one_sided = |solid: Solid, random: &mut SmallRng| loop {
            let flawed = mangled(solid.clone(), random);
            if flawed.volume() / solid.volume() > 0.6 {
                break flawed;
            }
        };
        let hollow = one_sided(outer, &mut random)
            .with(one_sided(cavity.inside_out(), &mut random))
            .with(island);
        assert_cells(&hollow, &expected, nth);
        assert_cells(&hollow.inside_out(), &expected, format!("{nth}, inside out"));
    }

    let cube = |low: f64, high: f64| Solid::cuboid([low; 3], [high; 3]);
    let two_sided = |solid: Solid| solid.clone().with(solid.inside_out());
    let count = |solid: Solid| cells(&solid).0.len();
    assert_eq!(count(two_sided(cube(0.0, 10.0).with(cube(3.0, 7.0).inside_out()))), 936);
    assert_eq!(count(cube(0.0, 10.0).with(cube(3.0, 7.0))), 1000, "a part in another");
    assert_eq!(count(cube(0.0, 10.0).with(two_sided(cube(3.0, 7.0)))), 1000);
    // Both ends of this bar are inside a ring, but its middle is not.
    let ring = Solid::torus(24, 12).mapped(|point| point * 6.0);
    let bar = Solid::cuboid([-12.0, -1.0, -1.0], [12.0, 1.0, 1.0]);
    assert_eq!(cells(&ring.clone().with(bar.clone().inside_out())), cells(&ring.with(bar)));
}

#[test]
fn a_room_that_is_sealed_among_blocks_stays_empty() {
    let places = (0..216).map(|nth| I64Vec3::new(nth % 6, nth / 6 % 6, nth / 36));
    let walls = places.filter(|at| !at.to_array().iter().all(|it| (2..4).contains(it)));
    let blocks =
        walls.map(|at| Solid::cuboid((at * 2).as_dvec3().into(), (at * 2 + 2).as_dvec3().into()));
    let house = blocks.fold(Solid::default(), Solid::with);
    let is_wall = |point: DVec3| (2.0..6.0).contains(&(point - 6.0).abs().max_element());
    assert_cells(&house, &centres(is_wall), "a house");
}

/// Blocks of side 3 at each of `places`, around the origin.
fn blocks(places: &[I64Vec3]) -> impl Iterator<Item = Solid> {
    let corner = |at: I64Vec3| (at * 3 - 8).as_dvec3().into();
    places.iter().map(move |&at| Solid::cuboid(corner(at), corner(at + 1)))
}

pub(crate) fn places(side: i64) -> impl Iterator<Item = I64Vec3> {
    (0..side.pow(3)).map(move |nth| I64Vec3::new(nth % side, nth / side % side, nth / side / side))
}

#[test]
fn rooms_among_blocks_stay_empty_however_the_blocks_are_flipped_split_and_doubled() {
    for seed in seeds().take(seeds().count() / 5) {
        let mut random = SmallRng::seed_from_u64(seed);
        let side = random.random_range(3..=5);
        let is_inner = |at: I64Vec3| at.min_element() > 0 && at.max_element() < side - 1;
        let walls = match seed % 5 {
            // Six blocks, which touch only along the edges of their room.
            0 => Vec::from_iter(places(3).filter(|at| (at - 1).length_squared() == 1)),
            1 => Vec::from_iter(places(side).filter(|&at| at != I64Vec3::splat(side / 2))),
            _ => {
                Vec::from_iter(places(side).filter(|&at| !is_inner(at) || random.random_bool(0.4)))
            }
        };
        let turn = if random.random_bool(0.5) { turn(&mut random) } else { DQuat::IDENTITY };
        let place_of = |point: DVec3| ((turn.inverse() * point + 8.0) / 3.0).floor().as_i64vec3();
        let expected = centres(|point| walls.contains(&place_of(point)));

        let is_two_sided = random.random_bool(0.2);
        let house = blocks(&walls).fold(Solid::default(), |house, block| {
            let block = if random.random_bool(0.3) { block.inside_out() } else { block };
            house.with(if is_two_sided { block.clone().with(block.inside_out()) } else { block })
        });
        let flaws = Flaws { splits: 0.05, flips: 0.15, doubles: [0.0, 0.1][seed as usize % 2] };
        let house = flawed(house.mapped(|point| turn * point), flaws, &mut random);
        assert_cells(&house, &expected, seed);
    }
}

#[test]
fn a_space_that_could_be_a_room_or_a_block_is_filled_with_a_warning() {
    // With each wall only once, 26 blocks and 27 have the very same faces.
    let mut solid = blocks(&Vec::from_iter(places(3))).fold(Solid::default(), Solid::with);
    let mut seen = BTreeSet::new();
    solid.faces.retain(|face| {
        let sum: DVec3 = face.iter().map(|&vertex| solid.points[vertex]).sum();
        seen.insert(sum.as_i64vec3().to_array())
    });
    let (found, warnings) = cells(&solid);
    assert_eq!(found.len(), 27 * 27);
    assert!(
        matches!(&warnings[..], [only] if only.contains("(1 of them)") && only.contains("rooms or parts")),
        "{warnings:?}"
    );
}

#[test]
fn t_junctions_close_through_the_rounding_of_text_and_curved_faces_may_have_two_sides() {
    let mut random = SmallRng::seed_from_u64(8);
    let turn = turn(&mut random);
    let ring = Solid::torus(20, 10)
        .mapped(|point| turn * (point + DVec3::Y * (point.x * point.z).sin() * 0.2) * 7.0);
    let (expected, _) = cells(&ring);
    let rounded = (0..5).map(|_| {
        mangled(
            Solid { faces: ring.triangles().into_iter().map(Vec::from).collect(), ..ring.clone() },
            &mut random,
        )
    });
    let rounded = Vec::from_iter(rounded.map(|it| it.mapped(|point| (point * 1e4).round() / 1e4)));
    for flawed in rounded {
        let (found, warnings) = cells(&flawed);
        assert!(
            found.symmetric_difference(&expected).count() < 5 && warnings.is_empty(),
            "{warnings:?}"
        );
    }
    let (found, _) = cells(&ring.clone().with(ring.inside_out()));
    assert!(found.is_superset(&expected) && found.len() < expected.len() * 11 / 10);
}

#[test]
fn closed_parts_are_solid_beside_open_ones() {
    let mut solid = Solid::cuboid([0.0; 3], [6.0; 3]);
    // A flag with no thickness, on an edge of the box.
    solid.points.extend([DVec3::new(0.0, 10.0, 0.0), DVec3::new(6.0, 10.0, 0.0)]);
    solid.faces.push(vec![2, 3, 9, 8]);
    let (found, warnings) = cells(&solid);
    assert_eq!(found.len(), 216 + 24);
    assert!(
        matches!(&warnings[..], [only] if only.contains("parts of the mesh are open along 4 edges")),
        "{warnings:?}"
    );
}

#[test]
fn parts_with_a_voxel_size_line_up_on_the_worlds_grid() {
    type Configure = fn(Import<'static>) -> Import<'static>;
    let add = |world: &mut World, min: [f64; 3], max: [f64; 3], configure: Configure| {
        try_import(world, &[("a.obj", Solid::cuboid(min, max).obj().as_bytes())], configure)
    };
    let corners = |world: &World| crate::heights::bounds(world);
    for fill in [
        |it: Import<'static>| it.voxel_size(0.1),
        |it: Import<'static>| it.voxel_size(0.1).fill(Fill::Surface),
    ] as [Configure; 2]
    {
        let mut world = World::new();
        add(&mut world, [0.3, -0.7, 500_000.1], [0.9, -0.2, 500_000.6], fill).unwrap();
        assert_eq!(corners(&world), [[3, -7, 5_000_001], [9, -2, 5_000_006]]);
    }

    // The first import sets the grid: voxels of 0.5, with the file's 10,10,10 at 100,0,0.
    let mut world = World::new();
    add(&mut world, [10.0; 3], [12.0; 3], |it| it.resolution(4).at([100, 0, 0])).unwrap();
    add(&mut world, [12.0, 10.0, 10.0], [13.1, 11.0, 11.0], |it| it.voxel_size(0.5)).unwrap();
    assert_eq!((voxels(&world).len(), corners(&world)), (72, [[100, 0, 0], [106, 4, 4]]));

    let refusal =
        add(&mut world, [0.0; 3], [1.0; 3], |it| it.voxel_size(0.25)).unwrap_err().to_string();
    assert!(refusal.contains("measure 0.5") && refusal.contains("--at"), "{refusal}");
    add(&mut world, [1.0; 3], [2.0; 3], |it| it.voxel_size(0.25).at([0, 0, -20])).unwrap();
    assert_eq!(corners(&world)[0], [4, 0, -16]);
    let refusal = add(&mut World::new(), [0.0; 3], [1.0; 3], |it| it.voxel_size(1e-6)).unwrap_err();
    assert!(refusal.to_string().contains("1000000 voxels"), "{refusal}");
}
