//! The mesh view: what it makes, and what makes it work again.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use budwood_generators::Terrain;
use budwood_mesh::{ChunkChange, ChunkMesh, ChunkMesher, MeshView, Purpose, ViewOptions};
use budwood_octree::{Axis, MaterialId, Region, Shape};
use budwood_world::{Block, BlockShape, Blockset, Edit, Side, Stance, Stroke, World};
use glam::{I64Vec3, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const UP: Stance = Stance::UPRIGHT;
const STONE: MaterialId = MaterialId::from_u8(1);

fn change(world: &mut World, change: impl FnOnce(&mut Edit<'_>) -> budwood_world::Result<()>) {
    let mut edit = world.edit().unwrap();
    change(&mut edit).and_then(|()| edit.finish()).unwrap();
}

fn put(world: &mut World, block: &str, stance: Stance, at: [i64; 3]) {
    change(world, |edit| edit.build(&format!("basic:{block}"), stance, Stroke::Merge(at.into())));
}

fn view(range: u32, workers: usize) -> MeshView {
    let mut options = ViewOptions::default();
    options.range = range;
    options.workers = workers;
    MeshView::new(options).unwrap()
}

fn meshed(world: &World) -> ChunkMesh {
    let mesher = ChunkMesher::new(world.palette(), Purpose::Drawing);
    mesher.mesh(&world.snapshot().reader(), [0; 3]).unwrap().unwrap()
}

fn area(triangles: impl Iterator<Item = [Vec3; 3]>) -> f32 {
    triangles.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

/// The chunks that a flush meshes, counted in chunks.
fn remeshed(view: &mut MeshView, world: &World) -> BTreeSet<[i64; 3]> {
    let before = view.chunks_meshed();
    let origin = |change| match change {
        ChunkChange::Meshed(mesh) => (mesh.origin / 64).to_array(),
        ChunkChange::Removed(origin) => (origin / 64).to_array(),
    };
    let chunks: BTreeSet<_> = view.flush(world, [0; 3]).unwrap().into_iter().map(origin).collect();
    assert_eq!(view.chunks_meshed() - before, chunks.len() as u64);
    chunks
}

/// A floor at y = 8 in the chunks from -1 to 1 along x and z, and a view of it.
fn floor() -> (World, MeshView) {
    let mut world = World::new();
    let mut view = view(256, 2);
    let slab = Shape::cuboid(Region::new([-64, 4, -64], [128, 8, 128]).unwrap());
    change(&mut world, |edit| {
        edit.link_blockset(Blockset::basic()).and_then(|()| edit.fill(&slab, STONE))
    });
    assert_eq!(remeshed(&mut view, &world).len(), 9);
    (world, view)
}

#[test]
fn the_rectangles_cover_each_face_that_shows_once_and_no_other() {
    let random = &mut SmallRng::seed_from_u64(1);
    let mut world = World::new();
    change(&mut world, |edit| {
        (0..300).try_for_each(|_| {
            let min = I64Vec3::ZERO.map(|_| random.random_range(-6..66));
            let size = I64Vec3::ZERO
                .map(|_| [1, 2, 5, 9, 70][random.random_range(0..5)])
                .with_y(random.random_range(1..7));
            let material = MaterialId::from_u8([0, 1, 2, 9, 10][random.random_range(0..5)]);
            edit.fill(&Shape::cuboid(Region::new(min, min + size)?), material)
        })
    });
    let mut reader = world.snapshot().reader();
    let mut expected = BTreeSet::new();
    for (at, side) in (0..1 << 18)
        .flat_map(|it| Side::ALL.map(|side| (I64Vec3::new(it & 63, it >> 6 & 63, it >> 12), side)))
    {
        let [own, next] = [at, at + side.step().as_i64vec3()].map(|it| reader.get(it).unwrap());
        if own.is_visible() && !next.is_ground() && next != own {
            expected.insert((at.to_array(), side, own.material().unwrap(), own.is_ground()));
        }
    }
    let mesh = meshed(&world);
    assert!(mesh.opaque.indices.len() / 6 < expected.len() / 8);
    for (arrays, is_ground) in [(&mesh.opaque, true), (&mesh.transparent, false)] {
        for (quad, [a, b, c]) in arrays.triangles().step_by(2).enumerate() {
            let normal = Vec3::from(arrays.normals[4 * quad]);
            assert_eq!((b - a).cross(c - a).clamp(Vec3::NEG_ONE, Vec3::ONE), normal);
            let min = (a.min(c) - normal.max(Vec3::ZERO)).as_i64vec3();
            let size = (c - a).abs().max(Vec3::ONE).as_i64vec3();
            for index in 0..size.element_product() {
                let at = min + I64Vec3::new(index, index / size.x, index / size.x / size.y) % size;
                assert!(expected.remove(&(
                    at.to_array(),
                    Side::towards(normal.as_ivec3()),
                    arrays.materials[4 * quad],
                    is_ground
                )));
            }
        }
    }
    assert_eq!(expected.len(), 0);
}

#[test]
fn shapes_hide_what_they_cover_and_a_pair_occludes_as_one() {
    let area_of = |blocks: &[(&str, Stance, i64)]| {
        let mut world = World::new();
        blocks.iter().for_each(|&(block, stance, x)| put(&mut world, block, stance, [x, 5, 5]));
        area(meshed(&world).opaque.triangles())
    };
    let [lower, upper] = [("stone_slab", UP, 5), ("brick_slab", UP.flipped(Axis::Y), 5)];
    assert_eq!(area_of(&[lower, ("stone_slab", UP, 6)]), 7.0);
    assert_eq!(area_of(&[lower, ("stone", UP, 6)]), 9.5);
    assert_eq!(area_of(&[lower, upper]), 6.0);
    assert_eq!(area_of(&[lower, upper, ("stone", UP, 6)]), 10.0);
    let [one, two] =
        [1, 2].map(|count| area_of(&[("roof_ramp", UP, 5), ("roof_ramp", UP, 6)][..count]));
    assert!((2.0 * one - two - 1.0).abs() < 1e-5);
}

#[test]
fn smooth_chunks_have_the_triangles_that_are_exported_before_repair() {
    let mut world = World::new();
    change(&mut world, |edit| edit.fill_smooth(&Shape::sphere([60, 3, 0], 11.4), STONE));
    let mut volume = 0.0;
    for change in view(128, 0).flush(&world, [0; 3]).unwrap() {
        let ChunkChange::Meshed(mesh) = change else { panic!() };
        let placed = mesh
            .opaque
            .triangles()
            .map(|it| it.map(|corner| corner.as_dvec3() + mesh.origin.as_dvec3()));
        volume += placed.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>();
    }
    let unrepaired = crate::meshed(&world.stored(), |options| options.unrepaired = true);
    assert!((volume - unrepaired.volume()).abs() < 1e-6);
}

#[test]
fn uvs_and_rows_lead_to_the_upright_tile_and_blending_faces_meet_half_way() {
    let mut world = World::new();
    put(&mut world, "log", Stance::new(Default::default(), Side::Right), [1, 1, 1]);
    put(&mut world, "sand", UP, [8, 1, 1]);
    put(&mut world, "grass", UP, [9, 1, 1]);
    let arrays = meshed(&world).opaque;
    let regions = world.palette().atlas_regions();
    let set = Blockset::basic();
    let corner =
        |block, side: Side| set.atlas().corner_of(set.block(block).unwrap().tiles[side as usize]);
    let mut blended = 0;
    for vertex in 0..arrays.positions.len() {
        let [x, y, _] = arrays.positions[vertex];
        let normal = arrays.normals[vertex];
        let (row, weight) = arrays.blends[vertex];
        if x < 3.0 {
            let side = if normal[0] == 0.0 { Side::Front } else { Side::Top };
            assert_eq!(
                (regions[arrays.regions[vertex] as usize].unwrap().corner, weight),
                (corner("log", side), 0.0)
            );
        } else if normal[1] == 0.0 {
            assert_eq!(arrays.uvs[vertex][1], -y);
        } else if normal[1] == 1.0 {
            let other = if regions[arrays.regions[vertex] as usize].unwrap().corner
                == corner("sand", Side::Top)
            {
                "grass"
            } else {
                "sand"
            };
            assert_eq!(
                (regions[row as usize].unwrap().corner, weight),
                (corner(other, Side::Top), if x == 9.0 { 0.25 } else { 0.0 })
            );
            blended += 1;
        }
    }
    assert_eq!(blended, 8);
}

#[test]
fn a_write_remeshes_only_its_chunk_and_those_that_it_borders() {
    let (mut world, mut view) = floor();
    for (at, expected) in [
        ([30, 7, 30], vec![[0, 0, 0]]),
        ([62, 7, 1], vec![[0, 0, 0]]),
        ([63, 7, 30], vec![[0, 0, 0], [1, 0, 0]]),
        ([0, 7, 63], vec![[-1, 0, 0], [0, 0, 0], [0, 0, 1]]),
    ] {
        change(&mut world, |edit| edit.set(at, MaterialId::AIR));
        assert_eq!(Vec::from_iter(remeshed(&mut view, &world)), expected);
    }
}

#[test]
fn a_redefinition_remeshes_no_more_than_it_must() {
    let (mut world, mut view) = floor();
    put(&mut world, "stone_slab", UP, [63, 8, 30]);
    put(&mut world, "sand", UP, [-30, 8, -30]);
    remeshed(&mut view, &world);
    let mut redefine = |id, alter: fn(&mut Block)| {
        let mut block = world.palette().blockset("basic").unwrap().block(id).unwrap().clone();
        alter(&mut block);
        let regions = world.palette().atlas_regions();
        change(&mut world, |edit| edit.set_block("basic", id, block).map(drop));
        (Vec::from_iter(remeshed(&mut view, &world)), world.palette().atlas_regions() != regions)
    };
    assert_eq!(redefine("stone_slab", |it| it.label = "Flag".into()), (vec![], false));
    assert_eq!(redefine("stone_slab", |it| it.tiles[3] = 0), (vec![], true));
    assert_eq!(
        redefine("stone_slab", |it| it.shape = BlockShape::Pole),
        (vec![[0, 0, 0], [1, 0, 0]], false)
    );
    assert_eq!(redefine("brick_slab", |it| it.shape = BlockShape::Pole), (vec![], false));
    assert_eq!(redefine("sand", |it| it.tiles[3] = 0), (vec![[-1, 0, -1]], true));

    let other = Blockset::new("other", Blockset::basic().atlas().clone()).unwrap();
    change(&mut world, |edit| edit.link_blockset(other));
    assert_eq!(remeshed(&mut view, &world).len(), 9);
    let text = world.to_json().unwrap();
    change(&mut world, |edit| edit.load_json(&text));
    assert_eq!(remeshed(&mut view, &world).len(), 9);
}

#[test]
fn a_chunk_waits_for_all_its_neighbours_to_be_generated() {
    let mut world = World::generated(Terrain::new(3)).unwrap();
    let mut view = view(128, 1);
    let origin = (world.ground_at([0; 3]).unwrap().unwrap() - I64Vec3::Y) & -64;
    let mut world = World::generated(Terrain::new(3)).unwrap();
    let mut generate = |min: I64Vec3, max: I64Vec3| {
        world.generate(Region::new(origin + min, origin + max).unwrap()).unwrap();
        view.flush(&world, origin).unwrap()
    };
    assert_eq!(generate([-64; 3].into(), [128, 128, 64].into()), []);
    assert_eq!(generate([-64, -64, 64].into(), [64, 128, 128].into()), []);
    let changes = generate([-64; 3].into(), [128; 3].into());
    assert!(matches!(&changes[..], [ChunkChange::Meshed(mesh)] if mesh.origin == origin));
}

#[test]
fn ticks_go_nearest_first_within_the_range_and_drop_stale_results() {
    let (mut world, _) = floor();
    let mut slow = view(64, 0);
    let origins =
        (0..4).map(|_| match &slow.tick(&world, [120, 5, 70], Duration::ZERO).unwrap()[..] {
            [ChunkChange::Meshed(mesh)] => [mesh.origin.x, mesh.origin.z],
            other => panic!("{other:?}"),
        });
    assert_eq!(Vec::from_iter(origins), [[64, 64], [64, 0], [0, 64], [0, 0]]);
    assert_eq!((slow.pending(), slow.flush(&world, [9999, 0, 0]).unwrap().len()), (0, 4));

    // Each edit comes while the workers still have the state before it.
    let mut busy = view(128, 2);
    let mut shown = BTreeMap::new();
    for x in 0..40 {
        change(&mut world, |edit| edit.set([x, 9 + x, 9], STONE));
        let changes = if x < 39 {
            busy.tick(&world, [0; 3], Duration::MAX)
        } else {
            busy.flush(&world, [0; 3])
        };
        for change in changes.unwrap() {
            let ChunkChange::Meshed(mesh) = change else { panic!() };
            assert!(mesh.origin != I64Vec3::ZERO || *mesh == meshed(&world));
            shown.insert(mesh.origin.to_array(), mesh);
        }
    }
    assert_eq!((shown.len(), busy.pending()), (9, 0));
}
