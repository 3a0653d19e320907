//! Instances in meshes and scenes, against the formula for where their cells lie.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI};

use budwood_formats::{Export, Import, Offset, Units, Up, read_mesh};
use budwood_mesh::Mesh;
use budwood_octree::{MaterialId, Point, Region, Shape};
use budwood_world::{
    Color, Entity, Instance, Material, Model, Orientation, Role, RoleDef, SourceUnits, Transform,
    World,
};
use glam::{DQuat, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::mesh_export::round_trip;
use crate::{edited, export, id, import, materials};

const NAMES: [&str; 5] = ["a.glb", "a.gltf", "a.obj", "a.stl", "a.ply"];

/// A world with one entity, whose two roles have two runs of materials.
struct Yard {
    world: World,
    model: Model,
    bases: [MaterialId; 2],
}

fn roles(red: u8) -> [RoleDef; 2] {
    [RoleDef::plain("a", [red, 0, 0]), RoleDef::plain("b", [red, 200, 0])]
}

/// A model with no symmetry, whose anchor is off its middle.
fn lump(random: &mut SmallRng) -> Model {
    let mut cells: Vec<_> = (0..24).map(|_| Role(random.random_range(0..3))).collect();
    cells[0] = Role(1);
    cells[23] = Role(2);
    Model::from_dense(&roles(10), [2, 3, 4], &cells, [1, 1, 0]).unwrap()
}

impl Yard {
    fn new(model: Model) -> Self {
        let mut bases = [MaterialId::AIR; 2];
        let world = edited(World::new(), |edit| {
            edit.add_entity(Entity::new("lump", "lump", model.clone())).unwrap();
            bases = [10, 250].map(|red| edit.allocate(&red.to_string(), &roles(red)).unwrap());
        });
        Self { world, model, bases }
    }

    /// Adds instances, which take the bases in turn.
    fn with(mut self, transforms: impl IntoIterator<Item = Transform>) -> Self {
        self.world = edited(self.world, |edit| {
            for (transform, &base) in transforms.into_iter().zip(self.bases.iter().cycle()) {
                edit.add_instance(Instance::new("lump", transform, base)).unwrap();
            }
        });
        self
    }

    fn with_floor(mut self) -> Self {
        let floor = Shape::cuboid(Region::new([-3, -1, -3], [3, 0, 3]).unwrap());
        self.world = edited(self.world, |edit| edit.fill(&floor, id(3)).unwrap());
        self
    }

    fn foot(&self) -> DVec3 {
        self.model.anchor().as_dvec3() + DVec3::new(0.5, 0.0, 0.5)
    }

    /// Where a point of the model lies.
    fn to_world(&self, transform: &Transform, point: DVec3) -> DVec3 {
        let step = transform.rotation * ((point - self.foot()) * stretch(transform));
        transform.position - Point::from([0; 3]) + step
    }

    fn to_model(&self, transform: &Transform, point: DVec3) -> DVec3 {
        let step = point - (transform.position - Point::from([0; 3]));
        self.foot() + transform.rotation.inverse() * step / stretch(transform)
    }

    /// The material of each instance's cell at a point, with the centre of that cell.
    fn cells_at(&self, point: DVec3) -> Vec<(MaterialId, DVec3)> {
        let cell_at = |(_, instance): (_, &Instance)| {
            let cell = self.to_model(&instance.transform, point).floor();
            let Role(role) = self.model.get(cell.as_i64vec3()).unwrap();
            let center = self.to_world(&instance.transform, cell + 0.5);
            (role > 0).then(|| (id(instance.base.get() + role - 1), center))
        };
        self.world.instances().filter_map(cell_at).collect()
    }

    fn is_near_a_face(&self, point: DVec3) -> bool {
        let inner = self.world.instances().map(|(_, it)| self.to_model(&it.transform, point));
        inner.chain([point]).any(|at| (at - at.round()).abs().min_element() < 0.01)
    }
}

fn stretch(transform: &Transform) -> DVec3 {
    DVec3::new(if transform.is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0) * transform.scale
}

fn vector(random: &mut SmallRng, reach: f64) -> DVec3 {
    [(); 3].map(|()| random.random_range(-reach..reach)).into()
}

/// On the grid one time in three, and otherwise anyhow.
fn any_transform(random: &mut SmallRng) -> Transform {
    let at = vector(random, 5.0);
    if random.random_ratio(1, 3) {
        return Transform::of_stamp(at.as_i64vec3(), Orientation::ALL[random.random_range(0..8)]);
    }
    let mut transform = Transform::at(Point::new([0; 3], at));
    transform.rotation = DQuat::from_scaled_axis(vector(random, PI));
    transform.is_mirrored = random.random();
    transform.scale = random.random_range(1.0..2.5);
    transform
}

fn any_yard(random: &mut SmallRng) -> Yard {
    Yard::new(lump(random)).with_floor().with([(); 5].map(|()| any_transform(random)))
}

/// How many times a mesh winds around a point: the sum of its triangles' solid angles.
fn winding_number(mesh: &Mesh, point: DVec3) -> f64 {
    let angle = |corners: [DVec3; 3]| {
        let [a, b, c] = corners.map(|corner| (corner - point).normalize());
        2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    mesh.corners().map(angle).sum::<f64>() / (4.0 * PI)
}

#[test]
fn every_mesh_encloses_each_instance_in_any_box_units_and_axes() {
    let mut enclosed = 0;
    for seed in 0..40 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut yard = any_yard(random);
        let name = NAMES[seed as usize % NAMES.len()];
        let up = if random.random() { Up::Z } else { Up::Y };
        let origin =
            if random.random() { DVec3::new(500_000.3, 30.0, -5_400_000.7) } else { DVec3::X };
        let size = if random.random() { DVec3::new(0.5, 0.125, 2.0) } else { DVec3::splat(0.25) };
        yard.world.set_source_units(SourceUnits::new([0; 3], origin, size).unwrap()).unwrap();
        let region = random.random::<bool>().then(|| Region::new([-2, -3, -4], [4, 3, 9]).unwrap());

        let (report, mesh) = round_trip(&mut yard.world, name, |export| {
            region.into_iter().fold(export.units(Units::Source).up(up), Export::region)
        });
        // The nodes of glTF are meshes apart, which welding joins where they touch.
        if !name.starts_with("a.gl") {
            assert!(mesh.topology().is_watertight(), "seed {seed}");
            assert_eq!(report.vertices, mesh.positions.len(), "seed {seed}");
        }
        assert_eq!((report.triangles, report.boundary_edges), (mesh.triangles.len(), 0));
        assert!((mesh.volume() / report.volume - 1.0).abs() < 1e-4, "seed {seed}");
        let Offset::Source(offset) = report.offset else { panic!("{report:?}") };
        assert_eq!(offset != DVec3::ZERO, name == "a.stl" && origin != DVec3::X);

        let is_in_box = |at: DVec3| region.is_none_or(|it| it.contains(at.floor().as_i64vec3()));
        let instances: Vec<_> = yard.world.instances().map(|(_, it)| it.transform).collect();
        for transform in instances.iter().cycle().take(150) {
            let point = yard.to_world(transform, vector(random, 2.5) + DVec3::new(1.0, 1.5, 2.0));
            if yard.is_near_a_face(point) {
                continue;
            }
            let is_ground = yard.world.get(point.floor().as_i64vec3()).unwrap() != MaterialId::AIR;
            let cells = yard.cells_at(point).into_iter().filter(|&(_, center)| is_in_box(center));
            let expected = cells.count() + usize::from(is_ground && is_in_box(point));
            let DVec3 { x, y, z } = origin + point * size;
            let in_file = if up == Up::Z { DVec3::new(x, -z, y) } else { DVec3::new(x, y, z) };
            let found = winding_number(&mesh, in_file - offset);
            assert!((found - expected as f64).abs() < 0.01, "seed {seed}: {found} at {point}");
            enclosed += expected;
        }
    }
    assert!(enclosed > 500, "{enclosed}");
}

#[test]
fn a_scene_has_the_voxels_whose_centres_each_instance_covers() {
    for seed in 0..30 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut yard = any_yard(random);
        let region = (seed % 2 == 1).then(|| Region::new([-2, -3, -4], [4, 3, 9]).unwrap());
        let mut expected = materials(&yard.world);
        for nth in 0..40 * 40 * 40 {
            let voxel = I64Vec3::new(nth % 40, nth / 40 % 40, nth / 1600) - 20;
            if let Some((material, _)) = yard.cells_at(voxel.as_dvec3() + 0.5).pop() {
                expected.insert(voxel.into(), *yard.world.palette().get(material).unwrap());
            }
        }
        expected.retain(|&voxel, _| region.is_none_or(|region| region.contains(voxel)));
        let file = export(&mut yard.world, "a.vox", region).unwrap();
        assert!(materials(&import("a.vox", &file)) == expected, "seed {seed}");
    }
}

#[test]
fn all_48_turns_and_mirrors_refer_to_one_model_for_each_base() {
    let yard = Yard::new(lump(&mut SmallRng::seed_from_u64(1)));
    let tilts = [0.0, 1.0, 2.0, 3.0].map(|turns| DQuat::from_rotation_x(turns * FRAC_PI_2));
    let tilts = tilts.into_iter().chain([-FRAC_PI_2, FRAC_PI_2].map(DQuat::from_rotation_z));
    let turns = tilts.flat_map(|tilt| Orientation::ALL.map(|orientation| (tilt, orientation)));
    let transforms = turns.zip(0..).map(|((tilt, orientation), nth)| {
        let mut transform = Transform::of_stamp([0; 3], orientation);
        transform.rotation = tilt * transform.rotation;
        let to_foot = (tilt * DVec3::NEG_Y).round() / 2.0;
        transform.position = Point::center_of([10 * nth - 200, -7, 3]) + to_foot;
        transform
    });
    let mut yard = yard.with(transforms);

    let mut expected = BTreeMap::new();
    for (_, instance) in yard.world.instances() {
        for nth in 0..24 {
            let cell = I64Vec3::new(nth / 12, nth / 4 % 3, nth % 4);
            let center = yard.to_world(&instance.transform, cell.as_dvec3() + 0.5);
            for (material, _) in yard.cells_at(center) {
                let material = *yard.world.palette().get(material).unwrap();
                expected.insert(center.floor().as_i64vec3().to_array(), material);
            }
        }
    }
    let file = export(&mut yard.world, "a.vox", None).unwrap();
    assert!(materials(&import("a.vox", &file)) == expected);
    assert_eq!(dot_vox::load_bytes(&file).unwrap().models.len(), 2);
}

#[test]
fn gltf_has_a_node_for_each_instance_and_a_mesh_for_each_base() {
    let random = &mut SmallRng::seed_from_u64(3);
    let mut yard = Yard::new(lump(random)).with((0..50).map(|_| any_transform(random)));
    let file: Value =
        serde_json::from_slice(&export(&mut yard.world, "a.gltf", None).unwrap()).unwrap();
    let nodes = file["nodes"].as_array().unwrap().iter().filter(|node| node["name"] == "lump");
    assert_eq!(nodes.filter(|node| node["mesh"].is_u64()).count(), 50);
    let vertices = |mesh: usize| &file["meshes"][mesh]["primitives"][0]["attributes"]["POSITION"];
    assert_eq!(file["meshes"].as_array().unwrap().len(), 2);
    assert!(vertices(0).is_u64() && vertices(0) == vertices(1));
}

#[test]
fn a_transient_instance_is_in_no_export() {
    let random = &mut SmallRng::seed_from_u64(3);
    let mut yard = Yard::new(lump(random)).with([any_transform(random)]).with_floor();
    let exports = |world: &mut World| {
        ["a.glb", "a.stl", "a.ply", "a.vox"].map(|name| export(world, name, None).unwrap())
    };
    let before = exports(&mut yard.world);
    yard.world.put_transient(yard.model, Transform::at([9, 30, 0]), yard.bases[1]).unwrap();
    assert!(exports(&mut yard.world) == before);
}

#[test]
fn instances_have_the_colours_of_their_bases_and_set_the_default_box() {
    let model = Model::from_dense(&roles(10), [2, 1, 1], &[Role(1), Role(2)], [0; 3]).unwrap();
    let far = 1 << 20;
    let places = [far, far + 3].map(|x| Transform::of_stamp([x, 5, 7], Orientation::default()));
    let mut yard = Yard::new(model).with(places);
    let colors = [(0, [10, 0, 0]), (1, [10, 200, 0]), (3, [250, 0, 0]), (4, [250, 200, 0])];
    let colors = colors.map(|(x, rgb)| ([x, 0, 0], Material::new(Color::from_srgb(rgb))));
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.glb", "a.obj", "a.ply"] {
        let path = folder.path().join(name);
        let bounds = Export::new(&path).write(&mut yard.world).unwrap().bounds;
        assert_eq!(bounds, Region::new([far, 5, 7], [far + 5, 6, 8]).ok());
        let lowest = read_mesh(&path).unwrap().positions.into_iter().reduce(DVec3::min);
        assert_eq!(lowest, Some(DVec3::new(far as f64, 5.0, 7.0)), "{name}");
        let again = Import::new(&path).resolution(5).into_world().unwrap();
        assert_eq!(materials(&again), colors.into(), "{name}");
    }
}

#[test]
fn a_smooth_model_stays_smooth_and_a_live_pose_is_what_is_written() {
    let ball = edited(World::new(), |edit| {
        edit.fill_smooth(&Shape::sphere([0, 0, 0], 8.3), id(1)).unwrap();
    });
    let model = Model::from_snapshot(&ball.stored(), ball.palette()).unwrap();
    let mut yard = Yard::new(model).with([Transform::at([0; 3])]);
    let mut transform = any_transform(&mut SmallRng::seed_from_u64(2));
    transform.scale = 3.0;
    let (instance, _) = yard.world.instances().next().unwrap();
    yard.world.move_instance(instance, transform).unwrap();

    let corner = ball.stored().bounds().unwrap().unwrap().min();
    let center = yard.to_world(&transform, -corner.as_dvec3());
    for name in NAMES {
        let (_, mesh) = round_trip(&mut yard.world, name, |export| export);
        let error = mesh.positions.iter().map(|at| (at.distance(center) - 3.0 * 8.3).abs());
        assert!(error.fold(0.0, f64::max) < 0.3, "{name}");
    }
}

#[test]
fn an_instance_smaller_than_a_voxel_still_gets_one() {
    let mut transform = Transform::at(Point::new([4, 5, 6], [0.2; 3]));
    transform.scale = 0.01;
    let mut yard = Yard::new(lump(&mut SmallRng::seed_from_u64(1))).with([transform]);
    let file = export(&mut yard.world, "a.vox", None).unwrap();
    assert_eq!(Vec::from_iter(materials(&import("a.vox", &file)).into_keys()), [[4, 5, 6]]);
}

#[test]
fn too_much_is_refused_before_it_is_built_and_gltf_takes_it() {
    let random = &mut SmallRng::seed_from_u64(1);
    let cells: Vec<_> = (0..27_000).map(|_| Role(random.random_range(0..3))).collect();
    let model = Model::from_dense(&roles(10), [30; 3], &cells, [0; 3]).unwrap();
    let mut yard = Yard::new(model).with((0..2000).map(|nth| {
        let mut transform = Transform::at([nth, 0, 0]);
        transform.scale = 4.0;
        transform
    }));
    for (name, limit) in [("a.stl", 1_u64 << 26), ("a.vox", 1 << 30)] {
        let refusal = export(&mut yard.world, name, None).unwrap_err().to_string();
        assert!(refusal.contains(&format!("limit of {limit}")), "{refusal}");
    }
    assert!(export(&mut yard.world, "a.glb", None).unwrap().len() < 4 << 20);
}
