//! The material, on a real device and into an image.

use bevy::camera::RenderTarget;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::window::ExitCondition;
use budwood::octree::Region;
use budwood::world::{self, Blockset, Detail, Hint, Material, Side, Stance, Stroke, World};
use budwood_bevy::prelude::*;

use crate::{Game, shown};

/// The picture looks straight down on 8 x 8 voxels, and has a pixel for each of a tile's.
const SIDE: u32 = 128;

#[derive(Resource)]
struct Captured(Image);

/// A white floor with a log in it, a pane of red glass on it, and a roof that is too high to be seen.
fn courtyard() -> (World, MaterialId) {
    let plain = |rgb| Material::new(world::Color::from_srgb(rgb)).with_detail(Detail::Flat);
    let cuboid = |min, max| Shape::cuboid(Region::new(min, max).unwrap());
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let white = edit.add_material(plain([255; 3])).unwrap();
    let glass = Hint::Glass { alpha: 0.5, ior: 1.0, attenuation: 0.0 };
    let glass = edit.add_material(plain([255, 0, 0]).with_hint(glass)).unwrap();
    edit.fill(&cuboid([-20, -1, -20], [20, 0, 20]), white).unwrap();
    edit.fill(&cuboid([6, 12, -20], [20, 13, 20]), white).unwrap();
    edit.set([3, 0, 1], glass).unwrap();
    edit.build("basic:log", Stance::UPRIGHT, Stroke::Set([1, -1, 1].into())).unwrap();
    edit.finish().unwrap();
    (world, white)
}

fn game(world: World) -> (Game, Handle<Image>) {
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<PipelinedRenderingPlugin>();
    #[cfg(feature = "window")]
    let plugins = plugins.disable::<bevy::winit::WinitPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, BudwoodPlugin)).insert_resource(GlobalAmbientLight::NONE);
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        std::thread::yield_now();
    }
    let mut game = Game::in_app(app, shown(world));

    let image = Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None);
    let image = game.app.world_mut().resource_mut::<Assets<Image>>().add(image);
    let projection =
        OrthographicProjection { scale: 8.0 / SIDE as f32, ..OrthographicProjection::default_3d() };
    game.app.world_mut().entity_mut(game.focus).insert((
        (Camera3d::default(), RenderTarget::from(image.clone()), Projection::from(projection)),
        (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
        (DepthPrepass, NormalPrepass, MotionVectorPrepass),
        Transform::from_xyz(4.0, 10.0, 4.0).looking_to(Vec3::NEG_Y, Vec3::NEG_Z),
    ));
    // At the default exposure, this lights a white floor to about a half.
    let sun = DirectionalLight { illuminance: 1600.0, shadow_maps_enabled: true, ..default() };
    game.app.world_mut().spawn((sun, Transform::default().looking_to(Vec3::NEG_Y, Vec3::Z)));
    (game, image)
}

/// Gives the linear colour of each pixel.
fn picture(game: &mut Game, image: &Handle<Image>) -> impl Fn(u32, u32) -> Vec3 + use<> {
    game.settle();
    // Shaders are assets, and load on another thread. Until they have, nothing covers the background.
    loop {
        let keep = |it: On<ScreenshotCaptured>, mut commands: Commands| {
            commands.insert_resource(Captured(it.image.clone()))
        };
        (0..3).for_each(|_| game.app.update());
        game.app.world_mut().spawn(Screenshot::image(image.clone())).observe(keep);
        game.run_until(|game| game.app.world().contains_resource::<Captured>());
        let Captured(captured) = game.app.world_mut().remove_resource().unwrap();
        let pixel = move |x, y| captured.get_color_at(x, y).unwrap().to_linear().to_vec3();
        assert!(
            game.app.world().resource::<Time<Real>>().elapsed_secs() < 300.0,
            "nothing is drawn"
        );
        if pixel(8, 100).max_element() > 0.1 {
            return pixel;
        }
    }
}

#[test]
fn colours_tiles_glass_shadows_and_fog_are_drawn_as_the_palette_and_bevy_say() {
    let (world, white) = courtyard();
    let (mut game, image) = game(world);
    let pixel = picture(&mut game, &image);
    let lit = pixel(8, 100).x;
    assert!((0.3..0.7).contains(&lit), "{lit}");

    let set = Blockset::basic();
    let tile = set.block("log").unwrap().tiles[Side::Top as usize];
    for (x, y) in (0..256).map(|it| (it % 16, it / 16)) {
        let [red, green, blue, _] = set.atlas().pixel(tile, [x, y]);
        let expected = Color::srgb_u8(red, green, blue).to_linear().to_vec3();
        assert!((pixel(16 + x, 16 + y) / lit).abs_diff_eq(expected, 0.03), "at {x}, {y}");
    }
    assert!((pixel(56, 24) / lit).abs_diff_eq(Vec3::new(1.0, 0.5, 0.5), 0.03));
    assert!(pixel(120, 100).max_element() < 0.01);

    let meshed = game.voxels().chunks_meshed();
    let green = Material::new(world::Color::from_srgb([0, 255, 0])).with_detail(Detail::Flat);
    let mut world = game.voxels_mut();
    let mut edit = world.edit().unwrap();
    edit.restyle(white, green).and_then(|()| edit.finish()).unwrap();
    let falloff = FogFalloff::Linear { start: 0.0, end: 20.0 };
    let fog = DistanceFog { color: Color::linear_rgb(0.0, 0.0, 1.0), falloff, ..default() };
    game.app.world_mut().entity_mut(game.focus).insert(fog);
    let middle = picture(&mut game, &image)(64, 64);
    assert!(middle.abs_diff_eq(Vec3::new(0.0, lit / 2.0, 0.5), 0.02), "{middle}");
    assert_eq!(game.voxels().chunks_meshed(), meshed);
}
