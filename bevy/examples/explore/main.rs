//! Walk, dig, build and save in an endless landscape.
//!
//! `cargo run --release --example explore -- [--smooth] [--world FILE] [--at X,Y,Z] [--horizon VOXELS] [--screenshot FILE]`
//!
//! | Input | Does |
//! |---|---|
//! | Mouse, or arrow keys | Looks around. A click takes the mouse, and Escape gives it back |
//! | W, A, S, D; Shift | Walks; runs |
//! | Space | Jumps, or rises in flight |
//! | F | Flies, or lands |
//! | Left button or Q; right button or E | Digs; builds |
//! | 1 to 6 | Chooses a block |
//! | Z; Y | Undoes; redoes |
//! | F5 | Saves. So does closing the window |

mod building;
mod player;
mod sky;

use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use budwood::octree::Point;
use budwood::world::{Generator, Smooth, Terrain, World};
use budwood_bevy::VoxelBudget;
use budwood_bevy::prelude::*;

use crate::player::Player;

const USAGE: &str =
    "usage: explore [--smooth] [--world FILE] [--at X,Y,Z] [--horizon VOXELS] [--screenshot FILE]";
/// Meshes and pipelines take a few frames to reach the screen.
const FRAMES_BEFORE_SCREENSHOT: u32 = 3;

/// The command line.
#[derive(Clone, Default, Resource)]
struct Arguments {
    is_smooth: bool,
    world: Option<PathBuf>,
    at: Option<[i64; 3]>,
    horizon: Option<f64>,
    screenshot: Option<PathBuf>,
}

fn main() -> AppExit {
    let started = Arguments::parse().and_then(|it| Ok((open(&it)?, it)));
    let ((world, player), arguments) = match started {
        Ok(started) => started,
        Err(error) => {
            eprintln!("error: {error}");
            return AppExit::error();
        }
    };
    let is_screenshot = arguments.screenshot.is_some();
    let window = Window { title: "Budwood".into(), ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: is_screenshot, ..default() });

    let mut app = App::new();
    app.add_plugins((plugins, BudwoodPlugin, building::plugin, player::plugin, sky::plugin))
        .insert_resource(arguments)
        // There are no frames to keep smooth until the camera is on.
        .insert_resource(VoxelBudget(Duration::from_millis(50)))
        .add_systems(Update, (wait_for_horizon, take_screenshot.run_if(move || is_screenshot)));
    app.world_mut().spawn(world);
    let camera = (Camera3d::default(), Camera { is_active: false, ..default() }, sky::fog());
    let lens = Projection::from(PerspectiveProjection { fov: 60f32.to_radians(), ..default() });
    app.world_mut().spawn((camera, lens, player, VoxelFocus::default()));
    app.run()
}

impl Arguments {
    fn parse() -> Result<Self, Box<dyn std::error::Error>> {
        let mut arguments = Self::default();
        let mut words = std::env::args().skip(1);
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or(USAGE);
            match word.as_str() {
                "--smooth" => arguments.is_smooth = true,
                "--world" => arguments.world = Some(value()?.into()),
                "--screenshot" => arguments.screenshot = Some(value()?.into()),
                "--horizon" => arguments.horizon = Some(value()?.parse()?),
                "--at" => {
                    let numbers: Result<Vec<i64>, _> =
                        value()?.split(',').map(str::parse).collect();
                    arguments.at = Some(numbers?.try_into().map_err(|_| USAGE)?);
                }
                _ => return Err(USAGE.into()),
            }
        }
        Ok(arguments)
    }
}

/// Opens the world or starts one, and finds the player a place in it.
fn open(arguments: &Arguments) -> Result<(VoxelWorld, Player), Box<dyn std::error::Error>> {
    let (generator, name): (Box<dyn Generator>, _) = match arguments.is_smooth {
        true => (Box::new(Smooth::new(7)), "explore-smooth.bud"),
        false => (Box::new(Terrain::new(7)), "explore.bud"),
    };
    let (eye, target) = generator.spawn();
    let metre = generator.voxels_per_metre().unwrap_or(1.0);
    let path = arguments.world.clone().unwrap_or(name.into());
    // A picture leaves no new file behind but itself.
    let mut world = match arguments.screenshot.is_some() && !path.exists() {
        true => World::generated(generator)?,
        false => World::open_or_create(path, generator)?,
    };
    let keeps_view = arguments.screenshot.is_some() && arguments.at.is_none();
    // The generator's viewpoint is in the air, and looks out over open ground.
    let ahead = (target - eye).with_y(0.0).normalize() * if keeps_view { 0.0 } else { 380.0 };
    let start = arguments.at.map_or(eye + ahead, Point::from);
    let player = Player::new(&mut world, start, target - eye, metre, keeps_view)?;
    let mut options = VoxelOptions::default();
    options.horizon = arguments.horizon.unwrap_or(options.horizon);
    Ok((VoxelWorld::new(world).with_options(options).with_origin(start.voxel()), player))
}

/// Turns the camera on once the world has first reached the horizon.
fn wait_for_horizon(
    world: Single<&VoxelWorld>,
    mut camera: Single<&mut Camera>,
    mut budget: ResMut<VoxelBudget>,
    mut is_done: Local<bool>,
) {
    if !*is_done && world.is_settled() {
        *is_done = true;
        info!("the view has {} triangles", world.triangles());
        camera.is_active = true;
        *budget = default();
    }
}

fn take_screenshot(
    mut camera: Single<&mut Camera>,
    mut frames: Local<u32>,
    mut commands: Commands,
) {
    *frames += u32::from(camera.is_active);
    if *frames == FRAMES_BEFORE_SCREENSHOT {
        commands.spawn(Screenshot::primary_window()).observe(save_and_quit);
    }
    // The picture takes some frames to come back, and with no GPU each would take seconds to draw.
    camera.is_active &= *frames <= FRAMES_BEFORE_SCREENSHOT;
}

fn save_and_quit(
    captured: On<ScreenshotCaptured>,
    arguments: Res<Arguments>,
    mut exit: MessageWriter<AppExit>,
) {
    let Some(path) = &arguments.screenshot else { return };
    let save = || -> Result<(), Box<dyn std::error::Error>> {
        Ok(captured.image.clone().try_into_dynamic()?.to_rgb8().save(path)?)
    };
    let saved = save().inspect_err(|error| error!("cannot write {}: {error}", path.display()));
    exit.write(if saved.is_ok() { AppExit::Success } else { AppExit::error() });
}
