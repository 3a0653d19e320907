//! Digging, building, undoing and saving.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::window::CursorOptions;
use budwood::octree::Region;
use budwood::world::{Stance, Stroke};
use budwood_bevy::VoxelHit;
use budwood_bevy::prelude::*;

use crate::Arguments;
use crate::player::Player;

/// In metres.
const REACH: f64 = 12.0;
const BLOCKS: [(KeyCode, &str); 6] = [
    (KeyCode::Digit1, "basic:brick"),
    (KeyCode::Digit2, "basic:stone"),
    (KeyCode::Digit3, "basic:log"),
    (KeyCode::Digit4, "basic:window"),
    (KeyCode::Digit5, "basic:lantern"),
    (KeyCode::Digit6, "basic:copper"),
];

/// The place in [`BLOCKS`] of the block that is built with.
#[derive(Default, Resource)]
struct Chosen(usize);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Chosen>()
        .add_systems(Startup, add_sight.run_if(|it: Res<Arguments>| it.screenshot.is_none()))
        .add_systems(Update, (choose, dig_and_build, undo_and_save));
}

/// A dot in the middle of the view.
fn add_sight(
    camera: Single<Entity, With<Player>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let white = MeshMaterial3d(materials.add(StandardMaterial { unlit: true, ..default() }));
    let dot = (Mesh3d(meshes.add(Circle::new(0.003))), white, NotShadowCaster);
    commands.spawn((dot, Transform::from_xyz(0.0, 0.0, -0.8), ChildOf(*camera)));
}

fn choose(
    keys: Res<ButtonInput<KeyCode>>,
    mut chosen: ResMut<Chosen>,
    mut window: Single<&mut Window>,
) {
    if let Some(place) = BLOCKS.iter().position(|&(key, _)| keys.just_pressed(key)) {
        chosen.0 = place;
        window.title = format!("Budwood: {}", BLOCKS[place].1);
    }
}

fn dig_and_build(
    camera: Single<(&Player, &Transform)>,
    cursor: Single<&CursorOptions>,
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    chosen: Res<Chosen>,
    arguments: Res<Arguments>,
    mut voxels: Voxels,
) -> Result {
    let asks =
        |key, button| keys.just_pressed(key) || !cursor.visible && buttons.just_pressed(button);
    let digs = asks(KeyCode::KeyQ, MouseButton::Left);
    if !digs && !asks(KeyCode::KeyE, MouseButton::Right) {
        return Ok(());
    }
    let (player, transform) = *camera;
    let aim = Ray3d::new(transform.translation, transform.forward());
    // The aim goes through water and tall grass.
    let hit = voxels.pick_with(aim, (REACH * player.metre) as f32, |world, pick| {
        let material = pick.hit.voxel.material().and_then(|id| world.palette().get(id));
        pick.instance.is_none() && material.is_some_and(|it| it.is_collidable())
    })?;
    let Some(hit) = hit else { return Ok(()) };
    if digs {
        let ball = Shape::sphere(Point::center_of(hit.voxel), 0.7 * player.metre);
        voxels.edit(|edit| match arguments.is_smooth {
            true => edit.fill_smooth(&ball, MaterialId::AIR),
            false => edit.fill(&ball, MaterialId::AIR),
        })?;
    } else if let Some(cube) = room_for_cube(&hit, player) {
        let stroke = Stroke::Fill(Shape::cuboid(cube));
        voxels.edit(|edit| edit.build(BLOCKS[chosen.0].1, Stance::UPRIGHT, stroke))?;
    }
    Ok(())
}

/// The cube of a grid of about half a metre that lies before a hit, unless the player is in it.
fn room_for_cube(hit: &VoxelHit, player: &Player) -> Option<Region> {
    let side = (player.metre / 2.0).ceil() as i64;
    let min = hit.in_front.map(|it| it - it.rem_euclid(side));
    let cube = Region::clamped(min, min.map(|it| it + side));
    let body = player.body;
    let own = Region::clamped(body.min().voxel(), (body.min() + body.size()).voxel() + 1);
    cube.intersection(own).is_none().then_some(cube)
}

fn undo_and_save(
    keys: Res<ButtonInput<KeyCode>>,
    mut edits: MessageWriter<EditVoxels>,
    mut saves: MessageWriter<SaveWorld>,
    mut saved: MessageReader<WorldSaved>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyZ => _ = edits.write(VoxelEdit::Undo.into()),
            KeyCode::KeyY => _ = edits.write(VoxelEdit::Redo.into()),
            KeyCode::F5 => _ = saves.write_default(),
            _ => {}
        }
    }
    saved.read().for_each(|_| info!("the world is saved"));
}
