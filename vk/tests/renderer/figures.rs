//! Instances, in both casters: against stamps, against a search of every cell, and in their light.

use budwood_octree::{Field, MaterialId, Point, Ray, Shape};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{self, Camera, Lod, Options, Pick, Picture, Projection};
use budwood_world::{
    Color, Entity, Hint, InstanceId, Material, Model, Orientation, Palette, Placing, Role, RoleDef,
    Scene, Transform, World,
};
use glam::{DQuat, DVec3, I64Vec3};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::{scenes::*, validated, validated_with};

const FAR: I64Vec3 = I64Vec3::new(1 << 59, -(1 << 59), (1 << 59) + 5);
const FIRST: MaterialId = MaterialId::from_u8(1);

/// Two roles of ground, and one of glass.
fn roles() -> [RoleDef; 3] {
    let plain = |srgb| Material::new(Color::from_srgb(srgb));
    let glass = Hint::Glass { alpha: 0.3, ior: 1.5, attenuation: 0.0 };
    [
        RoleDef::new("red", "Red", plain([200, 40, 30])),
        RoleDef::new("green", "Green", plain([30, 160, 60])),
        RoleDef::new("glass", "Glass", plain([40, 70, 210]).with_hint(glass)),
    ]
}

/// A box of random cells, with an anchor off its middle.
fn jumble(size: [i64; 3]) -> Model {
    let mut random = SmallRng::seed_from_u64(size[0] as u64);
    let mut role = || Role([0, 0, 0, 0, 0, 1, 1, 2, 2, 3][random.random_range(0..10)]);
    let cells: Vec<_> = (0..size.iter().product()).map(|_| role()).collect();
    Model::from_dense(&roles(), size, &cells, [1, 1, 2]).unwrap()
}

fn ball(radius: f64) -> Model {
    Model::sketch(&roles(), |sketch| sketch.fill(&Shape::sphere([0; 3], radius), Role(1))).unwrap()
}

fn with_figures(mut scene: Scene, figures: &[(Model, Transform)]) -> Scene {
    for (id, (model, transform)) in (0..).zip(figures) {
        let base = scene.palette.allocate(&(id % 3).to_string(), model.roles()).unwrap();
        scene.figures.insert(InstanceId(id), model.clone(), *transform, base).unwrap();
    }
    scene
}

fn alone(figures: &[(Model, Transform)]) -> Scene {
    with_figures(World::new().scene(), figures)
}

fn on_a_floor(figures: &[(Model, Transform)]) -> Scene {
    let floor = build(|edit| edit.fill(&cuboid([-90, -1, -90], [90, 0, 90]), STONE).unwrap());
    with_figures(scene(&floor), figures)
}

fn scaled(position: Point, scale: f64) -> Transform {
    let mut transform = Transform::at(position);
    transform.scale = scale;
    transform
}

fn vector(random: &mut SmallRng, reach: f64) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.random_range(-reach..reach)))
}

/// A heap of figures around `at`, turned every way, whose cells are about `size` wide.
fn tumbled(random: &mut SmallRng, at: I64Vec3, size: f64) -> Scene {
    let models = [jumble([5, 4, 7]), jumble([6, 3, 4])];
    let figure = |n: usize| {
        let position = Point::new(at, vector(random, 20.0 * size));
        let mut transform = scaled(position, size * random.random_range(0.4..3.0));
        transform.rotation = DQuat::from_scaled_axis(vector(random, 3.0));
        transform.is_mirrored = random.random();
        (models[n % 2].clone(), transform)
    };
    alone(&Vec::from_iter((0..37).map(figure)))
}

/// The picks of the CPU, and of the device.
fn both_picks(renderer: &mut Renderer, scene: &Scene, rays: &[Ray]) -> [Vec<Option<Pick>>; 2] {
    [rays.iter().map(|ray| scene.pick(ray).unwrap()).collect(), renderer.cast(scene, rays).unwrap()]
}

fn both_pictures(
    renderer: &mut Renderer,
    scene: &Scene,
    camera: &Camera,
    options: &Options,
) -> [Picture; 2] {
    [
        budwood_render::draw(scene, camera, options).unwrap(),
        renderer.draw(scene, camera, options).unwrap(),
    ]
}

fn widened(depths: &[f32]) -> Vec<f64> {
    depths.iter().copied().map(f64::from).collect()
}

#[test]
fn an_instance_draws_the_voxels_that_its_stamp_writes() {
    let cases = [([5, 4, 7], I64Vec3::ZERO), ([6, 5, 8], FAR), ([19, 6, 4], -FAR)];
    validated(|renderer| {
        for ((size, at), turn) in
            cases.into_iter().flat_map(|case| Orientation::ALL.map(|turn| (case, turn)))
        {
            let [stamped, instanced] = [Placing::Stamp, Placing::Instance].map(|placing| {
                let mut world = World::new();
                let entity = Entity::new("it", "it", jumble(size));
                let mut edit = world.edit().unwrap();
                edit.place(&entity, &[(at, turn)], placing).unwrap();
                edit.finish().unwrap();
                world.scene()
            });
            assert_eq!(instanced.voxels.bounds().unwrap(), None);

            // A ray that starts in a cell hits it at once, so these read every cell. Those that start
            // on its corner also show that each plane belongs to the same side.
            let around = stamped.voxels.bounds().unwrap().unwrap();
            let low = around.min() - 1;
            let sides = around.size() + 2;
            let cells = (0..sides.element_product())
                .map(|n| low + I64Vec3::new(n, n / sides.x, n / sides.x / sides.y) % sides);
            let origins = cells.flat_map(|cell| [Point::center_of(cell), cell.into()]);
            let rays: Vec<_> =
                origins.map(|origin| Ray::new(origin, DVec3::Y).unwrap().within(0.25)).collect();
            let look = |scene: &Scene, id: Option<MaterialId>| scene.palette.get(id?).copied();
            for picks in both_picks(renderer, &instanced, &rays) {
                for (ray, pick) in rays.iter().zip(picks) {
                    let written = stamped.voxels.get(ray.origin().voxel()).unwrap();
                    assert_eq!(
                        look(&instanced, pick.and_then(|pick| pick.hit.voxel.material())),
                        look(&stamped, written.material().filter(|_| written.is_visible())),
                        "{size:?} at {turn:?}: {ray:?}"
                    );
                }
            }

            let camera = Camera::look_at(Point::new(at, [13.3, 11.1, 9.7]), at).unwrap();
            let [expected, found] = [&stamped, &instanced]
                .map(|scene| both_pictures(renderer, scene, &camera, &options(48, 48, Lod::Auto)));
            for (expected, found) in expected.iter().zip(&found) {
                assert!(share_finite(found.depth()) > 0.04);
                assert_eq!(share_wrong(found.depth(), &widened(expected.depth()), exact), 0.0);
                let gaps = expected.rgba().iter().zip(found.rgba()).map(|(a, b)| a.abs_diff(*b));
                // The grain of a figure is its own, so that it moves along.
                assert!(gaps.filter(|&gap| gap > 12).count() < 30, "{size:?} at {turn:?}");
            }
        }
    });
}

/// The distance, instance, cell and normal of the nearest of all the figures' cubes.
fn search_every_cell(scene: &Scene, ray: &Ray) -> Option<(f64, InstanceId, I64Vec3, DVec3)> {
    let mut hits = Vec::new();
    for (id, figure) in scene.figures.iter() {
        let Transform { position, rotation, is_mirrored, scale, .. } = figure.transform;
        let flip = DVec3::ONE.with_x(if is_mirrored { -1.0 } else { 1.0 });
        let into_model = |step: DVec3| rotation.inverse() * step * flip / scale;
        let origin = into_model(ray.origin() - position)
            + figure.model.anchor().as_dvec3()
            + Transform::FOOT;
        let direction = into_model(ray.direction());
        let size = figure.model.size();
        for n in 0..size.element_product() {
            let cell = I64Vec3::new(n, n / size.x, n / size.x / size.y) % size;
            let [a, b] = [0.0, 1.0].map(|side| (cell.as_dvec3() + side - origin) / direction);
            let entry = a.min(b).max_element();
            let axis = a.min(b).max_position();
            if entry.max(0.0) < a.max(b).min_element()
                && figure.model.get(cell).unwrap() != Role::AIR
            {
                let normal = rotation * (DVec3::AXES[axis] * -direction[axis].signum() * flip);
                hits.push((entry.max(0.0), id, cell, normal * f64::from(entry > 0.0)));
            }
        }
    }
    hits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
}

#[test]
fn any_rotation_mirror_and_scale_is_hit_where_its_cubes_are() {
    let mut random = SmallRng::seed_from_u64(3);
    validated(|renderer| {
        for (at, size) in [(I64Vec3::ZERO, 1.0), (FAR, 1.0), (FAR, 1.0 / 300.0), (-FAR, 300.0)] {
            let scene = tumbled(&mut random, at, size);
            let ray = |_| {
                let [from, to] = [40.0, 15.0].map(|reach| vector(&mut random, reach * size));
                Ray::new(Point::new(at, from), to - from).unwrap()
            };
            let rays: Vec<_> = (0..600).map(ray).collect();
            let expected: Vec<_> = rays.iter().map(|ray| search_every_cell(&scene, ray)).collect();
            assert!((200..590).contains(&expected.iter().flatten().count()));
            for picks in both_picks(renderer, &scene, &rays) {
                for (pick, expected) in picks.into_iter().zip(&expected) {
                    assert_eq!(pick.is_some(), expected.is_some());
                    let Some((Pick { hit, instance, .. }, (distance, id, cell, normal))) =
                        pick.zip(*expected)
                    else {
                        continue;
                    };
                    assert!(
                        (hit.distance - distance).abs() < 2e-3 * size,
                        "{hit:?} for {distance}"
                    );
                    if distance > 0.0 {
                        let figure = scene.figures.get(id).unwrap();
                        let material = figure.base.get() + figure.model.get(cell).unwrap().0 - 1;
                        assert_eq!((instance, hit.position), (Some(id), cell));
                        assert_eq!(
                            hit.voxel,
                            scene.palette.voxel(MaterialId::new(material).unwrap()).unwrap()
                        );
                        assert!(hit.normal.abs_diff_eq(normal, 1e-6));
                    }
                }
            }
        }
    });
}

#[test]
fn the_rays_of_a_cpu_picture_meet_together_what_each_meets_alone() {
    let mut random = SmallRng::seed_from_u64(5);
    let options = options(100, 76, Lod::Off);
    for (at, size) in [(I64Vec3::ZERO, 1.0), (FAR, 1.0 / 300.0), (-FAR, 300.0)] {
        let scene = tumbled(&mut random, at, size);
        for (eye, projection) in [
            ([31.3, 22.1, -37.7], Projection::Perspective { fov_degrees: 70.0 }),
            // Tiles in the middle of this view span several octants.
            ([0.0, 0.0, 50.3], Projection::Perspective { fov_degrees: 70.0 }),
            ([190.1, -80.3, 120.7], Projection::Perspective { fov_degrees: 14.0 }),
            ([41.3, 32.1, 37.7], Projection::Orthographic { height: 60.0 * size }),
        ] {
            let camera = Camera::look_at(Point::new(at, DVec3::from(eye) * size), at).unwrap();
            let camera = camera.with_projection(projection).unwrap();
            let picture = budwood_render::draw(&scene, &camera, &options).unwrap();
            assert!(picture.depth().iter().filter(|depth| depth.is_finite()).count() > 1000);
            for (ray, &depth) in pixel_rays(&camera, options.size).zip(picture.depth()) {
                let pick = scene.pick(&ray).unwrap();
                assert_eq!(depth, pick.map_or(f32::INFINITY, |pick| pick.hit.distance as f32));
            }
        }
    }
}

#[test]
fn a_smooth_model_is_hit_on_its_triangles_and_known_from_inside() {
    let round = build(|edit| {
        edit.fill_smooth(&Field::of(&Shape::sphere([0; 3], 9.3)).unwrap(), STONE).unwrap()
    });
    let model = Model::from_snapshot(&round, &Palette::default()).unwrap();
    let mut transform = scaled(FAR.into(), 2.5);
    transform.rotation = DQuat::from_rotation_z(0.7);
    let foot = model.anchor().as_dvec3() + Transform::FOOT;
    let center = transform.position + transform.matrix() * (model.size().as_dvec3() / 2.0 - foot);
    let scene = alone(&[(model, transform)]);
    let mut random = SmallRng::seed_from_u64(4);
    let outwards: Vec<_> = (0..200).map(|_| vector(&mut random, 1.0).normalize()).collect();
    validated(|renderer| {
        for height in [30.0, 0.4, -0.4] {
            let ray = |&out: &DVec3| Ray::new(center + out * (2.5 * 9.3 + height), -out).unwrap();
            for picks in both_picks(renderer, &scene, &Vec::from_iter(outwards.iter().map(ray))) {
                for (pick, &out) in picks.into_iter().zip(&outwards) {
                    let hit = pick.unwrap().hit;
                    assert!((hit.distance - height.max(0.0)).abs() < 0.15, "{hit:?}");
                    assert!(height < 0.0 || hit.normal.dot(out) > 0.99);
                }
            }
        }
    });
}

#[test]
fn figures_show_at_any_distance_and_only_within_the_view_distance() {
    validated(|renderer| {
        for (distance, scale) in [(2e3, 4.0), (3e6, 1e3), (2e7, 1e3)] {
            let scene = alone(&[(ball(40.0), scaled(Point::new(FAR, DVec3::X * distance), scale))]);
            let lens = render::Projection::Perspective {
                fov_degrees: (160.0 * scale / distance).to_degrees(),
            };
            let cameras = [
                looking(FAR.into(), DVec3::X, lens),
                orthographic(FAR.into(), DVec3::X, 160.0 * scale),
            ];
            for (camera, side) in
                cameras.into_iter().flat_map(|camera| [(camera, 96), (camera, 24)])
            {
                let mut options = options(side, side, Lod::Auto);
                for picture in both_pictures(renderer, &scene, &camera, &options) {
                    let nearest = picture.depth().iter().copied().fold(f32::INFINITY, f32::min);
                    assert!((f64::from(nearest) - (distance - 40.0 * scale)).abs() < 9.0 * scale);
                    // The ball covers a fifth, and level of detail adds up to a pixel around it.
                    assert!((0.18..0.32).contains(&share_finite(picture.depth())), "{distance}");
                }
                options.view_distance = Some(distance - 60.0 * scale);
                for picture in both_pictures(renderer, &scene, &camera, &options) {
                    assert_eq!(share_finite(picture.depth()), 0.0);
                }
            }
        }
    });
}

#[test]
fn figures_cast_and_receive_shadows() {
    let slab =
        Model::sketch(&roles(), |sketch| sketch.fill(&cuboid([-9, 0, -9], [9, 1, 9]), Role(2)))
            .unwrap();
    let mut tilted = Transform::at([0, 3, 0]);
    tilted.rotation = DQuat::from_scaled_axis(DVec3::new(0.1, 0.5, 0.2));
    let low = (slab.clone(), tilted);
    let high = (slab, scaled(point(0.0, 70.0, 0.0), 2.0));
    let roof = build(|edit| edit.fill(&cuboid([-20, 70, -20], [20, 71, 20]), STONE).unwrap());
    let pairs = [
        [on_a_floor(&[]), on_a_floor(std::slice::from_ref(&high))],
        [alone(std::slice::from_ref(&low)), alone(&[low.clone(), high])],
        [alone(std::slice::from_ref(&low)), with_figures(scene(&roof), &[low])],
    ];
    let camera = perspective(point(0.0, 10.0, 0.0), DVec3::NEG_Y);
    let mut options = options(24, 24, Lod::Auto);
    options.set_sun(0.0, 90.0);
    validated(|renderer| {
        for pair in pairs {
            let [lit, shaded] =
                pair.map(|scene| both_pictures(renderer, &scene, &camera, &options));
            for (lit, shaded) in lit.iter().zip(&shaded) {
                assert!(lit.depth() == shaded.depth() && share_finite(lit.depth()) == 1.0);
                // Every pixel is darker, so no lit one had a speck of its own shadow either.
                let greens = lit.rgba().iter().zip(shaded.rgba()).skip(1).step_by(4);
                assert!(greens.into_iter().all(|(&lit, &shaded)| lit > shaded + 25));
            }
        }
    });
}

#[test]
fn a_model_is_uploaded_once_and_moving_or_restyling_uploads_no_node() {
    let camera = perspective(point(0.0, 60.0, 90.0), [0.0, -0.6, -1.0]);
    let options = options(48, 32, Lod::Auto);
    let model = jumble([30, 20, 30]);
    let herd = |count: i32, time: f64| {
        let place = |n| {
            scaled(point(f64::from(n % 10) * 9.0, 1.0, f64::from(n / 10) * 9.0 - time.powi(4)), 0.3)
        };
        on_a_floor(&Vec::from_iter((0..count).map(|n| (model.clone(), place(n)))))
    };
    validated(|renderer| {
        let mut scene = herd(3, 0.0);
        let mut before = renderer.draw(&scene, &camera, &options).unwrap();
        let bytes = renderer.stats().gpu_bytes;
        assert!(bytes > 10_000);
        for time in 1..6 {
            scene.figures = herd(100, time.into()).figures;
            let after = renderer.draw(&scene, &camera, &options).unwrap();
            let stats = renderer.stats();
            assert_eq!((stats.uploaded_bytes, stats.gpu_bytes), (0, bytes));
            assert_eq!(stats.figure_bytes, 100 * 112 - 16);
            assert!(after.depth() != before.depth());
            before = after;
        }

        scene.palette.restyle(FIRST, Material::new(Color::from_srgb([250, 0, 250]))).unwrap();
        let after = renderer.draw(&scene, &camera, &options).unwrap();
        assert!(after.depth() == before.depth() && after.rgba() != before.rgba());
        let palette_bytes = 48 * (scene.palette.used() as u64 + 2);
        assert_eq!(
            (renderer.stats().uploaded_bytes, renderer.stats().gpu_bytes),
            (palette_bytes, bytes)
        );
    });
}

#[test]
fn a_palette_with_no_hints_sends_only_colours_and_draws_the_same() {
    let plain =
        Model::sketch(&roles()[..2], |sketch| sketch.fill(&Shape::sphere([0; 3], 9.0), Role(2)))
            .unwrap();
    let mut scene = Scene::new(plain.snapshot().clone(), plain.palette());
    assert!(scene.palette.hints().is_none());
    let camera = Camera::look_at([30, 30, 30], [9; 3]).unwrap();
    let options = options(32, 32, Lod::Auto);
    validated(|renderer| {
        renderer.depths(&scene, &camera, &options).unwrap();
        let cheap = renderer.draw(&scene, &camera, &options).unwrap();
        assert_eq!(renderer.stats().uploaded_bytes, 4 * 16);
        scene.palette.allocate("unused", &roles()[2..]).unwrap();
        let full = renderer.draw(&scene, &camera, &options).unwrap();
        assert_eq!(renderer.stats().uploaded_bytes, 5 * 48);
        assert!(cheap.rgba().iter().zip(full.rgba()).all(|(a, b)| a.abs_diff(*b) <= 1));
    });
}

#[test]
fn models_keep_inside_the_budget_by_losing_detail() {
    const BUDGET: u64 = 60_000;
    let scene = alone(&[(jumble([64, 64, 64]), Transform::at([0; 3]))]);
    let camera = perspective(point(30.0, 30.0, 200.0), DVec3::NEG_Z);
    validated_with(RendererOptions::default().with_memory_budget(BUDGET), |renderer| {
        assert!(renderer.depths(&scene, &camera, &options(64, 64, Lod::Off)).is_err());
        let depths = renderer.depths(&scene, &camera, &options(64, 64, Lod::Auto)).unwrap();
        assert!(renderer.stats().detail_halvings > 0 && renderer.stats().gpu_bytes <= BUDGET);
        assert!((130.0..145.0).contains(&depths[32 * 64 + 32]));
    });
}

#[test]
fn a_ray_through_more_figures_than_it_has_steps_for_is_still_answered() {
    let ends = |sketch: &mut budwood_world::Sketch<'_, '_>| {
        [-3, 3].into_iter().try_for_each(|z| sketch.set([0, 0, z], Role(1)))
    };
    let gate = Model::sketch(&roles(), ends).unwrap();
    let mut figures: Vec<_> =
        (0..6000).map(|x| (gate.clone(), Transform::at([2 * x, 0, 0]))).collect();
    figures.push((ball(2.0), Transform::at([13_000, 0, 0])));
    let ray = Ray::new(point(-5.0, 0.5, 0.1), DVec3::X).unwrap();
    for picks in validated(|renderer| both_picks(renderer, &alone(&figures), &[ray])) {
        assert_eq!(picks[0].unwrap().instance, Some(InstanceId(6000)));
    }
}

#[test]
fn the_default_camera_frames_instances() {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let sites = [(FAR, Orientation::ALL[0])];
    edit.place(&Entity::new("ball", "ball", ball(20.0)), &sites, Placing::Instance).unwrap();
    edit.finish().unwrap();
    let camera = world.camera(&render::View::default(), [32, 32]).unwrap();
    let picture =
        budwood_render::draw(&world.scene(), &camera, &options(32, 32, Lod::Auto)).unwrap();
    assert!((0.1..0.8).contains(&share_finite(picture.depth())));
}
