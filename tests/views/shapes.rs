//! Both ray casters hit the mesh view's triangles.

use budwood::glam::{DVec3, I64Vec3, UVec2};
use budwood::mesh::{ChunkChange, MeshView, ViewOptions};
use budwood::octree::{MaterialId, Point, Ray, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{self, Camera, Lod, Options};
use budwood::world::{Entity, Model, Orientation, Placing, Stance, Stroke, World};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{change, validated};

const SHAPES: [&str; 9] = [
    "",
    "_slab",
    "_pole",
    "_ramp",
    "_ramp_inner",
    "_ramp_outer",
    "_stair",
    "_stair_inner",
    "_stair_outer",
];
/// Cells lie around a corner of chunks, far from the origin.
const MIDDLE: I64Vec3 = I64Vec3::splat(1 << 50);

fn triangles(world: &World) -> Vec<[DVec3; 3]> {
    let mut all = Vec::new();
    for change in MeshView::new(ViewOptions::default()).unwrap().flush(world, MIDDLE).unwrap() {
        let ChunkChange::Meshed(mesh) = change else { panic!() };
        let own = mesh.opaque.triangles().chain(mesh.transparent.triangles());
        all.extend(
            own.map(|it| it.map(|corner| corner.as_dvec3() + (mesh.origin - MIDDLE).as_dvec3())),
        );
    }
    all
}

/// The distance to the nearest front of a triangle, after Möller and Trumbore.
fn depth(triangles: &[[DVec3; 3]], ray: &Ray) -> f64 {
    let from = ray.origin() - Point::from(MIDDLE);
    let way = ray.direction();
    let meet = |&[a, b, c]: &[DVec3; 3]| {
        let across = way.cross(c - a);
        let turned = (from - a).cross(b - a);
        let area = across.dot(b - a);
        let u = across.dot(from - a);
        let v = turned.dot(way);
        (area > 0.0 && u >= 0.0 && v >= 0.0 && u + v <= area).then(|| turned.dot(c - a) / area)
    };
    triangles.iter().filter_map(meet).filter(|&t| t >= 0.0).fold(f64::INFINITY, f64::min)
}

/// Draws `world` from four sides, and compares each pixel with the triangles.
fn compare(renderer: &mut Renderer, world: &World, triangles: &[[DVec3; 3]], distance: f64) {
    let mut options = Options::default();
    options.size = UVec2::splat(72);
    options.lod = Lod::Off;
    for way in
        [[0.3, 0.9, 0.4], [-0.8, 0.2, 0.5], [0.5, -0.6, -0.7], [0.9, -0.3, 0.3]].map(DVec3::from)
    {
        let camera =
            Camera::look_at(Point::new(MIDDLE, way.normalize() * distance), MIDDLE).unwrap();
        let gpu = renderer.depths(&world.scene(), &camera, &options).unwrap();
        let cpu = render::draw(&world.scene(), &camera, &options).unwrap();
        let mut hits = 0;
        let mut wrong = [0; 2];
        for (pixel, (&gpu, &cpu)) in gpu.iter().zip(cpu.depth()).enumerate() {
            let ray =
                camera.ray([(pixel % 72) as f64 + 0.5, (pixel / 72) as f64 + 0.5], options.size);
            let expected = depth(triangles, &ray);
            hits += usize::from(expected.is_finite());
            for (wrong, found) in wrong.iter_mut().zip([gpu, cpu].map(f64::from)) {
                *wrong += usize::from(found != expected && (found - expected).abs() > 2e-3);
            }
        }
        // A ray that grazes an edge may fall on either side of it in 32 bits.
        assert!(hits > 600 && wrong[0] <= 1 && wrong[1] == 0, "{wrong:?} of {hits} from {way}");
    }
}

fn any_block(random: &mut SmallRng) -> (String, Stance) {
    let name = match random.random_range(1..10) {
        9 => "basic:window_slab".into(),
        shape => format!("basic:stone{}", SHAPES[shape]),
    };
    (name, Stance::all().nth(random.random_range(0..48)).unwrap())
}

/// Blocks and pairs that touch each other, among cubes.
fn jumble() -> World {
    let random = &mut SmallRng::seed_from_u64(1);
    let mut world = World::new();
    change(&mut world, |edit| {
        for index in 0..216 {
            let at = MIDDLE + I64Vec3::new(index % 6, index / 6 % 6, index / 36) - 3;
            match random.random_range(0..9) {
                0 => edit.set(at, MaterialId::from_u8(1))?,
                count @ 1..4 => (0..count.min(2)).try_for_each(|_| {
                    let (name, stance) = any_block(random);
                    edit.build(&name, stance, Stroke::Merge(at))
                })?,
                _ => {}
            }
        }
        Ok(())
    });
    world
}

#[test]
fn every_shape_in_every_stance_has_the_depth_of_its_triangles() {
    validated(|renderer| {
        for shape in SHAPES {
            let mut world = World::new();
            change(&mut world, |edit| {
                (0..).zip(Stance::all()).try_for_each(|(index, stance)| {
                    let at = MIDDLE + 2 * I64Vec3::new(index % 4, index / 4 % 4, index / 16) - 3;
                    edit.build(&format!("basic:brick{shape}"), stance, Stroke::Set(at))
                })
            });
            compare(
                renderer,
                &world,
                &triangles(&world),
                if shape == "_pole" { 6.5 } else { 10.0 },
            );
        }
    });
}

#[test]
fn so_do_pairs_and_shapes_that_touch_even_in_smooth_ground_or_as_an_instance() {
    validated(|renderer| {
        let mut world = jumble();
        compare(renderer, &world, &triangles(&world), 8.0);

        let model = Model::from_snapshot(&world.stored(), world.palette()).unwrap();
        let [stamped, instanced] = [Placing::Stamp, Placing::Instance].map(|placing| {
            let mut copy = World::new();
            let site = (MIDDLE - 3 * I64Vec3::Y, Orientation::ALL[5]);
            change(&mut copy, |edit| {
                edit.link_blockset(budwood::world::Blockset::basic())?;
                edit.place(&Entity::new("jumble", "jumble", model.clone()), &[site], placing)
            });
            copy
        });
        compare(renderer, &instanced, &triangles(&stamped), 8.0);

        let ball = Shape::sphere(Point::new(MIDDLE, [1.2, -0.4, 0.3]), 2.6);
        change(&mut world, |edit| edit.fill_smooth(&ball, MaterialId::from_u8(2)));
        // Where unrepaired faces pass through each other, a ray meets the back of one first.
        let both_sides = triangles(&world).into_iter().flat_map(|[a, b, c]| [[a, b, c], [c, b, a]]);
        compare(renderer, &world, &Vec::from_iter(both_sides), 8.0);
    });
}
