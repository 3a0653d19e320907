//! A player who walks by Budwood's own collision, which needs no meshes and no physics engine.

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use budwood::glam::DVec3;
use budwood::world::{self, Body, Gait, World};
use budwood_bevy::prelude::*;

// In metres and seconds.
const SIZE: DVec3 = DVec3::new(0.5, 1.75, 0.5);
const EYE_HEIGHT: f64 = 1.6;
const STEP_HEIGHT: f64 = 0.6;
const WALKING_SPEED: f64 = 4.5;
const FLYING_SPEED: f64 = 25.0;
const JUMP_SPEED: f64 = 6.0;
const GRAVITY: f64 = 18.0;
const MAX_FALLING_SPEED: f64 = 60.0;

/// The player's body is at a `Point`, which is exact anywhere. So a shift of the origin changes nothing here.
#[derive(Component)]
pub(crate) struct Player {
    pub(crate) body: Body,
    /// The voxels to a metre.
    pub(crate) metre: f64,
    yaw: f32,
    pitch: f32,
    /// The speed upward, in metres a second.
    rise: f64,
    is_flying: bool,
}

impl Player {
    /// A player who flies with the eye at `start`, or else stands on dry ground near it.
    pub(crate) fn new(
        world: &mut World,
        start: Point,
        ahead: DVec3,
        metre: f64,
        is_flying: bool,
    ) -> world::Result<Self> {
        let ground = if is_flying { None } else { world.safe_ground(start, SIZE * metre)? };
        let in_the_air = Body::standing(start + DVec3::NEG_Y * EYE_HEIGHT * metre, SIZE * metre)?;
        Ok(Self {
            body: ground.unwrap_or(in_the_air),
            metre,
            yaw: (-ahead.x).atan2(-ahead.z) as f32,
            pitch: ahead.normalize().y.asin() as f32,
            rise: 0.0,
            is_flying: ground.is_none(),
        })
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, (look, walk).chain());
}

fn look(
    mut player: Single<&mut Player>,
    mut cursor: Single<&mut CursorOptions>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mouse: Res<AccumulatedMouseMotion>,
    time: Res<Time>,
) {
    // The click that takes the mouse must not dig too, so it counts when it ends.
    let takes = buttons.just_released(MouseButton::Left);
    if takes || keys.just_pressed(KeyCode::Escape) {
        cursor.grab_mode = if takes { CursorGrabMode::Locked } else { CursorGrabMode::None };
        cursor.visible = !takes;
    }
    let arrows = Vec2::new(
        axis(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight),
        axis(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown),
    );
    let by_mouse = if cursor.visible { Vec2::ZERO } else { 0.002 * mouse.delta };
    let turn = by_mouse + 1.5 * time.delta_secs() * arrows;
    player.yaw -= turn.x;
    player.pitch = (player.pitch - turn.y).clamp(-1.55, 1.55);
}

fn walk(
    camera: Single<(&mut Player, &mut Transform)>,
    world: Single<&VoxelWorld>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) -> Result {
    let (mut player, mut transform) = camera.into_inner();
    let seconds = time.delta_secs_f64();
    player.is_flying ^= keys.just_pressed(KeyCode::KeyF);
    transform.rotation = Quat::from_euler(EulerRot::YXZ, player.yaw, player.pitch, 0.0);

    let wish = Vec3::new(
        axis(&keys, KeyCode::KeyA, KeyCode::KeyD),
        0.0,
        axis(&keys, KeyCode::KeyW, KeyCode::KeyS),
    );
    let heading =
        if player.is_flying { transform.rotation } else { Quat::from_rotation_y(player.yaw) };
    let way = DVec3::from((heading * wish.normalize_or_zero()).as_dvec3().to_array());
    let haste = if keys.pressed(KeyCode::ShiftLeft) { 2.5 } else { 1.0 };
    let speed = haste * if player.is_flying { FLYING_SPEED } else { WALKING_SPEED };
    let wants_up = keys.pressed(KeyCode::Space);
    player.rise = match player.is_flying {
        true => speed * f64::from(wants_up),
        false => (player.rise - GRAVITY * seconds).max(-MAX_FALLING_SPEED),
    };

    let mut gait = Gait::default();
    gait.step_height = STEP_HEIGHT * player.metre;
    let motion = (way * speed + DVec3::Y * player.rise) * seconds * player.metre;
    // Where the ground has not been generated yet, the body waits.
    let slide = world.collider().move_and_slide(player.body, motion, gait)?;
    player.body = slide.body;
    if slide.is_on_ground || slide.hit_ceiling || slide.is_waiting {
        player.rise = if slide.is_on_ground && wants_up { JUMP_SPEED } else { 0.0 };
    }
    transform.translation =
        world.to_translation(player.body.feet() + DVec3::Y * EYE_HEIGHT * player.metre);
    Ok(())
}

fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}
