//! Worlds written as meshes, and read back.

use budwood_formats::{Export, Import, MeshReport, Offset, Units, Up, read_mesh};
use budwood_generators::Terrain;
use budwood_mesh::{Mesh, Options};
use budwood_octree::{Region, Shape};
use budwood_world::{SourceUnits, World};
use glam::{DQuat, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::mesh_builder::Solid;
use crate::{edited, export, id, import_with, materials, try_import};

const NAMES: [&str; 5] = ["a.glb", "a.gltf", "a.OBJ", "a.stl", "a.ply"];

/// What an export reports, and its file as a program that welds vertices sees it.
pub(crate) fn round_trip(
    world: &mut World,
    name: &str,
    configure: impl FnOnce(Export<'static>) -> Export<'static>,
) -> (MeshReport, Mesh) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let report = configure(Export::new(&path)).write(world).unwrap().mesh.unwrap();
    (report, read_mesh(path).unwrap().welded())
}

fn extent(mesh: &Mesh) -> [DVec3; 2] {
    [DVec3::min, DVec3::max].map(|pick| mesh.positions.iter().copied().reduce(pick).unwrap())
}

fn slab(min: [i64; 3]) -> World {
    let region = Region::new(min, I64Vec3::from(min) + I64Vec3::new(1, 2, 3)).unwrap();
    edited(World::new(), |edit| edit.fill(&Shape::cuboid(region), id(1)).unwrap())
}

#[test]
fn blocks_that_touch_along_edges_stay_watertight_when_welded() {
    let mut random = SmallRng::seed_from_u64(2);
    let ids: Vec<u8> =
        (0..1000).map(|_| random.random_range(0..3) * random.random_range(0..=1)).collect();
    let region = Region::new([-5, 60, 0], [5, 70, 10]).unwrap();
    let mut world = edited(World::new(), |edit| edit.write(region, &ids).unwrap());
    let volume = ids.iter().filter(|&&id| id != 0).count() as f64;
    for name in NAMES {
        let (report, mesh) = round_trip(&mut world, name, |export| export);
        assert!(mesh.topology().is_watertight(), "{name}: {:?}", mesh.topology());
        assert_eq!(
            (report.vertices, report.triangles),
            (mesh.positions.len(), mesh.triangles.len())
        );
        assert!((report.volume - volume).abs() < 1e-9 && report.boundary_edges == 0);
        assert!((mesh.volume() - volume).abs() < 1e-4, "{name}: {}", mesh.volume());
        assert!(mesh.positions.iter().all(|at| at.distance(at.round()) < 1e-4));
    }
}

#[test]
fn colours_come_back_from_every_format_that_has_them() {
    let mut world = edited(World::new(), |edit| {
        for (x, material) in [(0, 3), (1, 8), (2, 8), (4, 2)] {
            edit.set([x, 0, 0], id(material)).unwrap();
        }
    });
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.glb", "a.gltf", "a b.obj", "a.ply"] {
        let path = folder.path().join(name);
        Export::new(&path).write(&mut world).unwrap();
        let again = Import::new(&path).resolution(5).into_world().unwrap();
        assert_eq!(materials(&again), materials(&world), "{name}");
    }
}

#[test]
fn a_model_comes_back_in_its_own_units_with_its_corners_and_its_holes() {
    let turn = DQuat::from_xyzw(0.3, -0.1, 0.2, 0.9).normalize();
    let place = |point| turn * point * 0.01 + DVec3::new(0.5, -0.2, 0.1);
    let cuboid = Solid::cuboid([-2.0, -1.5, -1.0], [2.0, 1.5, 1.0]).mapped(place);
    let torus = Solid::torus(48, 24).mapped(place);
    for (solid, euler_number, up) in [(&cuboid, 2, Up::Z), (&torus, 0, Up::Y)] {
        let mut world = import_with("a.obj", solid.obj(), |import| {
            import.resolution(64).up(up).at([1 << 59, -77, 5])
        });
        let voxel = world.source_units().unwrap().unwrap().voxel_size().x;
        let (report, mesh) =
            round_trip(&mut world, "a.stl", |export| export.units(Units::Source).up(up));
        assert!(mesh.topology().is_watertight());
        assert_eq!(
            (mesh.topology().euler_number, report.offset),
            (euler_number, Offset::Source(DVec3::ZERO))
        );
        for volume in [report.volume, mesh.volume()] {
            assert!((volume / solid.volume() - 1.0).abs() < 0.002, "{volume}");
        }
        for corner in solid.points.iter().filter(|_| euler_number == 2) {
            let nearest =
                mesh.positions.iter().map(|at| at.distance(*corner)).fold(f64::MAX, f64::min);
            assert!(nearest < 0.02 * voxel, "{} voxels", nearest / voxel);
        }
    }
}

#[test]
fn the_first_import_sets_the_units_which_are_saved_and_follow_undo() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = slab([0; 3]);
    let refusal = Export::new(folder.path().join("a.stl")).units(Units::Source).write(&mut world);
    assert!(refusal.unwrap_err().to_string().contains("nothing was imported"));

    world.save_as(folder.path().join("w.bud")).unwrap();
    for side in [8.0, 2.0] {
        let cube = Solid::cuboid([0.0; 3], [side; 3]).obj();
        let configure = |import: Import<'static>| import.resolution(4).at([side as i64 * 9; 3]);
        try_import(&mut world, &[("a.obj", cube.as_bytes())], configure).unwrap();
    }
    world.close().unwrap();
    let mut world = World::open(folder.path().join("w.bud")).unwrap();
    let voxel = |world: &mut World| world.source_units().unwrap().map(|units| units.voxel_size().x);
    assert_eq!(voxel(&mut world), Some(2.0));
    world.undo().unwrap();
    assert_eq!(voxel(&mut world), Some(2.0));
    world.undo().unwrap();
    assert_eq!(voxel(&mut world), None);
    world.redo().unwrap();
    let mut world = edited(world, |edit| edit.set([-1; 3], id(2)).unwrap());
    assert_eq!(voxel(&mut world), Some(2.0));
}

#[test]
fn positions_are_the_worlds_until_the_formats_floats_would_lose_detail() {
    for name in NAMES {
        for x in [-9000, 5_400_001, (1 << 40) + 1, (1 << 59) + 1] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(name);
            let written = Export::new(&path).up(Up::Z).write(&mut slab([x, 4, 7])).unwrap();
            let is_shifted = x > if name == "a.stl" { 1 << 15 } else { 1 << 44 };
            let corner = I64Vec3::new(x, -7, 4);
            let offset = corner * i64::from(is_shifted);
            assert_eq!(written.mesh.unwrap().offset, Offset::Voxels(offset), "{name} at {x}");
            let ends = [[0, -3, 0], [1, 0, 2]].map(|end| corner - offset + I64Vec3::from(end));
            let mesh = read_mesh(path).unwrap();
            assert_eq!(extent(&mesh), ends.map(|end| end.as_dvec3()), "{name} at {x}");
        }
    }
}

#[test]
fn obj_and_ply_keep_every_digit_and_keep_touching_blocks_apart() {
    let mut world = edited(World::new(), |edit| {
        for at in [[0, 0, 0], [1, 1, 0], [3_000_001, 5, 5]] {
            edit.set(at, id(1)).unwrap();
        }
    });
    let origin = DVec3::new(500_000.123_456, 300.7, 5_400_000.654_321);
    world.set_source_units(SourceUnits::new([0; 3], origin, DVec3::splat(0.001)).unwrap()).unwrap();
    for name in ["a.obj", "a.ply"] {
        let (report, mesh) = round_trip(&mut world, name, |export| export.units(Units::Source));
        assert!(mesh.topology().is_watertight() && mesh.positions.len() == 24, "{name}");
        assert_eq!(report.offset, Offset::Source(DVec3::ZERO));
        let voxels = mesh.positions.iter().map(|at| (at - origin) / 0.001);
        let errors = Vec::from_iter(voxels.map(|at| at.distance(at.round())));
        // Two pairs of vertices coincide, and one of each has moved.
        assert_eq!(errors.iter().filter(|&&error| error > 1e-5).count(), 2, "{errors:?}");
        assert!(errors.iter().all(|&error| error < 1e-3), "{errors:?}");
    }
}

#[test]
fn the_worlds_own_file_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.stl");
    let mut world = slab([0; 3]);
    world.save_as(&path).unwrap();
    let refusal = Export::new(folder.path().join("./world.stl")).write(&mut world).unwrap_err();
    assert!(refusal.to_string().contains("would replace the source"), "{refusal}");
    World::open_read_only(path).unwrap();
}

#[test]
fn a_generated_box_is_capped_unless_it_is_to_be_open() {
    let mut world = World::generated(Terrain::new(7)).unwrap();
    let region = Region::new([56, -200, -8], [72, 300, 8]).unwrap();
    let (report, mesh) = round_trip(&mut world, "a.glb", |export| export.region(region));
    assert!(report.boundary_edges == 0 && report.volume > 0.0 && mesh.topology().is_watertight());

    let mut options = Options::default();
    options.open = true;
    options.ground_only = true;
    let (report, mesh) =
        round_trip(&mut world, "a.glb", |export| export.region(region).meshing(options));
    assert!(report.boundary_edges >= 64 && report.boundary_edges == mesh.topology().boundary_edges);
}

#[test]
fn an_empty_world_is_a_sound_file_with_no_triangles() {
    for name in NAMES {
        crate::assert_refused(
            name,
            &export(&mut World::new(), name, None).unwrap(),
            &["no triangles"],
        );
    }
}

#[test]
fn a_callers_solver_places_the_vertices_of_a_file() {
    struct Middle;
    impl budwood_octree::Solver for Middle {
        fn fit(&self, _: &[budwood_octree::Plane]) -> DVec3 {
            DVec3::splat(0.5)
        }
    }
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let ball = budwood_octree::Shape::sphere([0, 0, 0], 9.3);
    edit.fill_smooth(&ball, budwood_octree::MaterialId::from_u8(1)).unwrap();
    edit.finish().unwrap();

    // The middle of each cell is a corner of the voxels, so the mesh is that of the blocks.
    let folder = tempfile::tempdir().unwrap();
    let mesher = budwood_mesh::Mesher::default().with_solver(&Middle);
    let written = Export::new(folder.path().join("a.ply")).meshing(mesher).write(&mut world);
    let voxels = world.stored().census().unwrap().voxels() as f64;
    assert!((written.unwrap().mesh.unwrap().volume - voxels).abs() < 1e-6);
}
