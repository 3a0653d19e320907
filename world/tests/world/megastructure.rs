//! The megastructure, and the pockets that sites carve in it.

use std::collections::{HashMap, HashSet};

use budwood_generators::{Biome, District, Megastructure};
use budwood_octree::{Axis, Ray, Region, Voxel};
use budwood_world::render::{Camera, Options};
use budwood_world::{Cell, Generator, Shard, Sites, World};
use glam::{DVec3, I64Vec3};

use crate::sites::{THREE, add};
use crate::{at, change, cube, digest, places};

/// The cell of voxel 2^59.
const FAR: i64 = (1 << 59) / Megastructure::LATTICE.stride();

fn with_sites(megastructure: Megastructure) -> World {
    let mut world = World::generated(megastructure).unwrap();
    let sites = Sites::from_json(THREE.as_bytes()).unwrap();
    sites.iter().for_each(|site| add(&mut world, site.clone()));
    world
}

fn ids_in(world: &mut World, region: Region) -> Vec<u16> {
    world.generate(region).unwrap();
    let mut ids = vec![0; region.volume() as usize];
    let id = |voxel: Voxel| voxel.material().unwrap().get();
    world.snapshot().reader().read_with(region, &mut ids, id).unwrap();
    ids
}

/// The voxels of a cell in one plane, this far from its centre.
fn slice(world: &mut World, cell: I64Vec3, axis: Axis, offset: i64) -> Vec<u16> {
    let region = Cell(cell).region();
    let center = Cell(cell).center();
    let mut min = region.min();
    let mut max = region.max();
    min[axis.index()] = center[axis.index()] + offset;
    max[axis.index()] = min[axis.index()] + 1;
    ids_in(world, Region::new(min, max).unwrap())
}

/// The first cell of a long, slanting line that is wanted.
fn find(start: i64, is_wanted: impl Fn(I64Vec3) -> bool) -> I64Vec3 {
    let line = (0..100_000).map(|step| start + I64Vec3::new(step % 211, step / 50, step % 199));
    { line }.find(|&cell| is_wanted(cell)).unwrap()
}

#[test]
fn every_district_and_biome_has_its_share_at_any_distance_with_no_repeat() {
    let megastructure = Megastructure::new(1);
    let mut patches = HashSet::new();
    for start in [0, FAR, -2 * FAR + 1] {
        let mut districts = HashMap::new();
        let mut biomes = HashMap::new();
        let mut changes = 0;
        for cell in places(cube(0, 24)).map(|step| start + step * 29) {
            *districts.entry(megastructure.district(cell)).or_insert(0) += 1;
            *biomes.entry(megastructure.biome(cell)).or_insert(0) += 1;
            let is_open = |cell| !megastructure.district(cell).is_built();
            changes += i32::from(is_open(cell) != is_open(cell + I64Vec3::Y));
        }
        assert!(biomes.len() == 5 && biomes.values().all(|&count| count > 1800), "{biomes:?}");
        assert!(districts.len() == 5 && districts[&District::Cavern] > 4500, "{districts:?}");
        // Caverns are many cells tall.
        assert!((700..2500).contains(&changes), "{changes}");
    }
    for start in (5..51).map(|power| 1 << power) {
        for corner in I64Vec3::AXES.map(|axis| axis * start) {
            let patch = places(cube(0, 8)).map(|step| megastructure.district(corner + step));
            assert!(patches.insert(Vec::from_iter(patch)), "a repeat at {corner}");
        }
    }
}

#[test]
fn each_biome_has_its_own_roles_and_lit_windows_and_its_cells_differ_near_and_far() {
    let megastructure = Megastructure::new(2);
    let mut world = World::generated(megastructure).unwrap();
    let roles = megastructure.roles();
    let mut seen = HashSet::new();
    for (biome, start) in Biome::ALL.iter().copied().flat_map(|biome| [(biome, 0), (biome, FAR)]) {
        let cell = find(start, |cell| {
            megastructure.district(cell) == District::Tower
                && places(cube(-1, 2)).all(|step| megastructure.biome(cell + step * 7) == biome)
        });
        let corner = Cell(cell).center();
        let ids = ids_in(
            &mut world,
            Region::clamped(corner - I64Vec3::Y * 128, corner + I64Vec3::new(256, 128, 192)),
        );
        let used = HashSet::<u16>::from_iter(ids.chunk_by(|a, b| a == b).map(|run| run[0]));
        let names = used.iter().filter(|&&id| id > 0).map(|&id| &roles[usize::from(id) - 16].id);
        let names = Vec::from_iter(names.map(|id| id.strip_prefix(&format!("{biome}.")).unwrap()));
        assert!(
            ["wall", "pane", "light"].iter().all(|it| names.contains(it)),
            "{biome}: {names:?}"
        );
        assert!(seen.insert(xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&ids))));
    }
}

/// The boxes that a curve meets grow as their side to the power of its dimension. That is 1 for any
/// outline that is smooth at that scale, and log 4 / log 3 = 1.26 for Koch's.
#[test]
fn a_towers_outline_is_a_koch_curve_from_four_voxels_to_a_hundred() {
    let megastructure = Megastructure::new(3);
    let mut world = World::generated(megastructure).unwrap();
    let cell = find(0, |cell| {
        (megastructure.district(cell), megastructure.biome(cell))
            == (District::Tower, Biome::Crystal)
    });
    // Below any gallery, and between floors.
    let ids = slice(&mut world, cell, Axis::Y, -303);
    let is_edge =
        |&index: &usize| [1, 608].iter().any(|by| (ids[index] == 0) != (ids[index + by] == 0));
    let edge = Vec::from_iter((0..607 * 608).filter(is_edge));
    let boxes = |side| {
        HashSet::<_>::from_iter(edge.iter().map(|it| (it / 608 / side, it % 608 / side))).len()
    };
    let dimension = (boxes(4) as f64 / boxes(108) as f64).ln() / 27f64.ln();
    assert!((1.15..1.4).contains(&dimension), "{dimension}");
}

#[test]
fn whatever_reaches_the_side_of_a_cell_is_met_from_the_other() {
    let megastructure = Megastructure::new(4);
    let mut world = World::generated(megastructure).unwrap();
    let mut sections = HashSet::new();
    for (number, start) in (0..24).zip([0, FAR].into_iter().cycle()) {
        let axis = [Axis::X, Axis::Z][number as usize / 2 % 2];
        let mut cell =
            find(start + 40 * number, |it| megastructure.district(it) == District::Tower);
        // A link is followed to its other end, which must be a building.
        loop {
            let section = slice(&mut world, cell, axis, 303);
            cell += axis.unit();
            assert!(section == slice(&mut world, cell, axis, -304), "{cell} {axis:?}");
            if section.iter().all(|&id| id == 0) {
                break;
            }
            sections.insert(section);
            if megastructure.district(cell).is_built() {
                break;
            }
            assert!(
                slice(&mut world, cell, axis, 303).iter().any(|&id| id > 0),
                "it ends at {cell}"
            );
        }
    }
    assert!(sections.len() >= 5, "{}", sections.len());
}

#[test]
fn any_order_threads_or_shards_give_the_same_world() {
    // Eight cells meet in it, at the edge of a pocket.
    let corner = Cell::from([6, 1, 5]).region().max() & -64i64;
    let around = |min: I64Vec3, side: i64| Region::clamped(corner + min, corner + min + side);
    let whole = around(I64Vec3::splat(-192), 384);
    let new = || with_sites(Megastructure::new(5));
    let baked = |regions: &[Region], shard| {
        let mut world = new();
        regions.iter().for_each(|&region| _ = world.bake(region, shard).unwrap());
        world
    };
    let expected = baked(&[whole], Shard::ALL);
    assert!(expected.stored().census().unwrap().voxels() > 100_000);
    let mut eighths = Vec::from_iter(places(cube(-1, 1)).map(|step| around(step * 192, 192)));
    for threads in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        eighths.reverse();
        assert_eq!(pool.install(|| digest(&baked(&eighths, Shard::ALL))), digest(&expected));
    }
    let mut merged = new();
    for index in [2, 0, 1] {
        change(&mut merged, |edit| edit.merge(&baked(&[whole], Shard::new(index, 3)?)));
    }
    assert_eq!(digest(&merged), digest(&expected));
}

#[test]
fn sites_empty_their_pockets_soften_the_boundary_and_change_no_other_voxel() {
    let is_solid = |seed: &u64| {
        let district = |cell| Megastructure::new(*seed).district(cell);
        [4, 5, 6, 7].iter().all(|&x| district([x, 0, 4]) == District::Solid)
    };
    let megastructure = Megastructure::new((0..).find(is_solid).unwrap());
    let mut plain = World::generated(megastructure).unwrap();
    let mut carved = with_sites(megastructure);
    let solid = |world: &mut World, cell: [i64; 3]| {
        slice(world, cell.into(), Axis::Y, 1).iter().filter(|&&id| id > 0).count()
    };
    for cell in [[4, 0, 4], [5, 1, 3], [-6, 1, 2], [-7, 0, 3], [0, -1, -8], [2, 0, -10]] {
        assert!(solid(&mut carved, cell) == 0 && !megastructure.is_built(cell, carved.sites()));
    }
    let [full, soft] = [&mut plain, &mut carved].map(|world| solid(world, [6, 0, 4]));
    assert!(full != soft && full.abs_diff(soft) < full / 10, "{full} {soft}");
    assert!(megastructure.is_built([6, 0, 4], carved.sites()));
    for (cell, axis, offset) in
        [([7, 0, 4], Axis::X, -304), ([7, 0, 4], Axis::Z, 0), ([4, 2, 4], Axis::Y, -304)]
    {
        let [a, b] = [&mut plain, &mut carved].map(|world| slice(world, cell.into(), axis, offset));
        assert!(a == b, "{cell:?}");
    }

    // Another threshold is part of the recipe.
    let folder = tempfile::tempdir().unwrap();
    with_sites(megastructure.with_threshold(0.0)).save_as(folder.path().join("w.bud")).unwrap();
    let mut narrow = World::open_read_only(folder.path().join("w.bud")).unwrap();
    assert!(solid(&mut narrow, [4, 0, 4]) == 0 && solid(&mut narrow, [5, 0, 4]) > full / 2);
    assert!(
        Megastructure::from_recipe(&narrow.recipe().unwrap())
            .unwrap()
            .is_built([5, 0, 4], narrow.sites())
    );
    assert!(Megastructure::from_recipe(&budwood_generators::Terrain::new(1).recipe()).is_none());
}

#[test]
fn the_spawn_point_is_in_the_open_and_looks_at_things_near_and_far() {
    for seed in [0, 1, 8, u64::MAX] {
        let (eye, target) = Megastructure::new(seed).spawn();
        let mut world = World::generated(Megastructure::new(seed)).unwrap();
        let around = Region::clamped(eye.voxel() - 12, eye.voxel() + 12);
        assert!(ids_in(&mut world, around).iter().all(|&id| id == 0));

        let camera = Camera::look_at(eye, target).unwrap();
        let mut options = Options::default();
        options.size = [16, 9].into();
        world.generate_view(&camera, &mut options).unwrap();
        assert!(options.interior.is_some() && options.view_distance == Some(8192.0));
        let reader = world.scene().voxels.reader();
        let depth = |ray: Ray| Some(reader.cast(&ray).unwrap()?.distance);
        let rays =
            (0..144).map(|it| camera.ray([f64::from(it % 16), f64::from(it / 16)], options.size));
        let depths = Vec::from_iter(rays.filter_map(depth));
        let count =
            |range: std::ops::Range<f64>| depths.iter().filter(|it| range.contains(it)).count();
        assert!(count(0.0..2000.0) > 8 && count(2000.0..8192.0) > 24, "{seed}: {depths:?}");
    }
}

#[test]
fn from_afar_it_has_about_the_same_voxels_and_reaches_the_end_of_the_range() {
    let megastructure = Megastructure::new(6);
    let mut world = World::generated(megastructure).unwrap();
    let cell = Cell(find(0, |cell| megastructure.district(cell) == District::Shell));
    let camera = Camera::new(cell.center() - I64Vec3::Z * 1800, DVec3::Z).unwrap();
    let mut options = Options::default();
    options.size = [8, 8].into();
    options.view_distance = Some(2200.0);
    world.generate_view(&camera, &mut options).unwrap();
    let mut coarse = world.scene().voxels.reader();
    let places =
        Vec::from_iter(places(cube(0, 8)).map(|step| cell.region().min() + step * 75 + 40));
    let agrees = |&&place: &&I64Vec3| {
        coarse.get(place).unwrap().is_visible() == (at(&mut world, place.into()) > 0)
    };
    assert!((470..512).contains(&places.iter().filter(agrees).count()));
    for end in [Region::ALL.min(), Region::ALL.max() - 1] {
        world.get(end).unwrap();
    }
}

/// Saved worlds hold only edits, so any change to this output would put seams in them.
#[test]
fn version_1_is_frozen() {
    let megastructure = Megastructure::new(0);
    assert_eq!(megastructure.recipe().version, 1);
    let digests = Biome::ALL.iter().copied().zip([0, FAR, -FAR, 0, FAR]).map(|(biome, start)| {
        let mut world = with_sites(megastructure);
        let district = |cell| megastructure.district(cell);
        for wanted in
            [District::Shaft, District::Tower, District::Shell, District::Solid, District::Cavern]
        {
            // A cavern on a shell has a crown.
            let is_worthy =
                |cell| wanted.is_built() || district(cell - I64Vec3::Y) == District::Shell;
            let cell = Cell(find(start, |it| {
                (district(it), megastructure.biome(it)) == (wanted, biome) && is_worthy(it)
            }));
            world
                .bake(
                    Region::clamped(cell.region().min(), cell.center() + I64Vec3::Y * 304),
                    Shard::ALL,
                )
                .unwrap();
        }
        world
            .bake(
                Region::clamped(
                    Cell::from([6, 0, 4]).center(),
                    Cell::from([6, 0, 4]).region().max(),
                ),
                Shard::ALL,
            )
            .unwrap();
        digest(&world).to_string()[..16].to_owned()
    });
    assert_eq!(
        Vec::from_iter(digests).join(" "),
        "9046e377db03067e 88881e4df566171e 75119c0688b0e901 1380f8660b792861 79a657df6d28b8dc"
    );
}
