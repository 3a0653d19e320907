//! A game's loop, with no window: a player walks over the hills and fells the towers by the road, while
//! a creature wanders far away and a client follows it all. `docs/game.md` walks through it.
//!
//! `cargo run --release --example game` keeps the world in `game.bud`, and writes a look back over the
//! walk to `game.png`. For a window, draw with `vk::Presenter` in place of `Renderer`.

mod hills;

use std::sync::mpsc::{Receiver, channel};

use budwood::glam::{DVec3, I64Vec3};
use budwood::mesh::{Debris, DebrisOptions};
use budwood::octree::{MaterialId, Point, Ray, Region, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{Camera, Quality};
use budwood::world::{
    Body, Color, Command, Focus, Gait, Instance, InstanceId, Material, OldGround, Origin, SkyLight,
    Species, StreamOptions, Streamer, Support, Transform, World, decode_commands, encode_commands,
};

use self::hills::Hills;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut world = open("game.bud")?;
    let mut streamer = Streamer::new(&world, StreamOptions::default())?;
    let mut debris = Debris::new(DebrisOptions::default())?;
    let mut sky = SkyLight::new();
    let mut renderer = Renderer::new()?;
    let start = Point::from([0, 200, 0]);
    let mut options = world.render_options(start);
    options.size = [320, 180].into();
    options.quality = Quality::Low;
    options.haze = 2000.0;

    // A client joins from a pack, and is then sent what changes.
    let mut client = World::from_pack(&world.pack(Region::ALL)?)?;
    client.attach_generator(Hills)?;
    let outbox = outbox_of(&mut world);

    let mut player = standing(&mut world, [0, 200, 0])?;
    let mut creature = standing(&mut world, [1 << 40, 200, 0])?;
    let bush = Species::Bush.grow(1, 2)?;
    let mut edit = world.edit_as(Origin::Simulation)?;
    let base = edit.allocate_for(&bush)?;
    edit.finish()?;
    let figure = world.put_transient(bush.model, Transform::at(creature.feet()), base)?;

    let marker = mark_start(&mut world, player.feet())?;

    // The client adds a material too, and chooses the bush's id. The host's order gives it another.
    let confirmed = client.checkpoint();
    let request = leave_gem(&mut client, player.feet().voxel() - 3 * I64Vec3::X)?;
    receive(&mut world, &request)?;
    client.roll_back(&confirmed)?;
    receive(&mut client, &message_from(&outbox)?)?;
    receive(&mut client, &request)?;

    for frame in 0..300 {
        streamer.focus_all([Focus::new(player.feet(), 256.0), Focus::new(creature.feet(), 96.0)]);
        streamer.step(&mut world, Streamer::BUDGET)?;

        // Where the ground is not there yet, a body waits.
        let mut collider = world.collider();
        collider.ignore([figure]);
        for body in [&mut player, &mut creature] {
            *body = collider.move_and_slide(*body, [0.3, -0.5, 0.0], Gait::default())?.body;
        }
        world.move_instance(figure, Transform::at(creature.feet()))?;
        if frame % 30 == 0 {
            leave_footprint(&mut world, creature.feet().voxel())?;
        }

        let eye = player.feet() + DVec3::Y * 1.6;
        fell_tower(&mut world, &mut debris, &Ray::new(eye, DVec3::Z)?.within(16.0))?;
        debris.step(&mut world, 1.0 / 30.0)?;
        if frame % 60 == 0 && debris.is_empty() && !world.is_saving() {
            world.save_in_background()?;
        }
        let camera = Camera::new(eye, DVec3::X)?;
        let _rgba = renderer.draw_frame(&world.scene(), &camera, &options, options.size)?;
        receive(&mut client, &message_from(&outbox)?)?;
    }
    remove_marker(&mut world, marker)?;
    // A game that quits at once would call `settle`, which lands the pieces as they are.
    while !debris.is_empty() {
        debris.step(&mut world, 1.0 / 30.0)?;
    }
    receive(&mut client, &message_from(&outbox)?)?;
    assert_eq!(client.stored().digest()?, world.stored().digest()?);

    streamer.flush(&mut world)?;
    sky.update(&world.snapshot(), world.palette())?;
    let light = sky.get(player.feet().voxel())?;
    let felled = client.data_in(Region::ALL).count();
    println!("walked to {}, in sky light {light}; {felled} towers are down", player.feet().voxel());

    options.size = [960, 540].into();
    options.quality = Quality::Medium;
    options.samples = 4;
    let behind = player.feet() + DVec3::new(-26.0, 0.0, 10.0);
    let camera = Camera::look_at(player.feet() + DVec3::new(14.0, 18.0, -20.0), behind)?;
    let picture = renderer.draw(&world.scene(), &camera, &options)?;
    budwood::formats::save_picture(&picture, "game.png")?;
    Ok(world.close()?)
}

/// Opens the save, whichever version of the generator made it, or starts one.
fn open(path: &str) -> Result<World> {
    if !std::fs::exists(path)? {
        return Ok(World::open_or_create(path, Hills)?);
    }
    let mut world = World::open(path)?;
    world.update_generator(Hills, OldGround::Replace)?;
    Ok(world)
}

fn standing(world: &mut World, above: [i64; 3]) -> Result<Body> {
    let ground = world.ground_at(above)?.ok_or("there is no ground")?;
    Ok(Body::standing(ground + I64Vec3::Y, [0.6, 1.8, 0.6])?)
}

/// Plants a bush behind the player. As an instance of an entity, it is saved and sent.
fn mark_start(world: &mut World, feet: Point) -> Result<InstanceId> {
    let mut marker = Species::Bush.grow(2, 2)?;
    marker.id = "marker".into();
    let mut edit = world.edit_as(Origin::Simulation)?;
    let base = edit.allocate_for(&marker)?;
    edit.add_entity(marker)?;
    let id =
        edit.add_instance(Instance::new("marker", Transform::at(feet + DVec3::X * -8.0), base))?;
    edit.finish()?;
    Ok(id)
}

fn remove_marker(world: &mut World, marker: InstanceId) -> Result {
    let mut edit = world.edit_as(Origin::Simulation)?;
    edit.remove_instance(marker)?;
    edit.remove_entity("marker")?;
    edit.finish()?;
    Ok(())
}

/// Wears the turf down to clay. The player's undo has nothing to do with that.
fn leave_footprint(world: &mut World, feet: I64Vec3) -> Result {
    let mut edit = world.edit_as(Origin::Simulation)?;
    let turf = edit.palette().slot_of("generator", "turf")?;
    let clay = edit.palette().slot_of("generator", "clay")?;
    if edit.get(feet - I64Vec3::Y)? == turf {
        edit.set(feet - I64Vec3::Y, clay)?;
    }
    edit.finish()?;
    Ok(())
}

/// Blasts the foot of a tower that the player aims at, through any grass, and marks the place.
fn fell_tower(world: &mut World, debris: &mut Debris, aim: &Ray) -> Result {
    let grass = world.palette().slot_of("generator", "grass")?;
    let brick = world.palette().slot_of("generator", "basic:brick")?;
    let pick = world.pick_with(aim, |it| it.hit.voxel.material() != Some(grass))?;
    let pick = pick.filter(|it| it.instance.is_none() && it.hit.voxel.material() == Some(brick));
    let Some(at) = pick.map(|it| it.hit.position) else { return Ok(()) };
    if world.data_in(Region::new(at - 12, at + 12)?).next().is_some() {
        return Ok(());
    }

    let mut edit = world.edit()?;
    edit.fill(&Shape::sphere(at + I64Vec3::new(1, 1, 0), 4.0), MaterialId::AIR)?;
    edit.set_data(at - 6 * I64Vec3::Y, "plaque", "A tower stood here")?;
    let pieces = edit.cut_loose(Support::default())?;
    edit.finish()?;
    for piece in pieces {
        debris.add(world, piece)?;
    }
    Ok(())
}

/// Sets a voxel of a new colour, and gives the message that asks the host for the same.
fn leave_gem(client: &mut World, at: I64Vec3) -> Result<Vec<u8>> {
    let outbox = outbox_of(client);
    let mut edit = client.edit()?;
    let jade = edit.add_material(Material::new(Color::from_srgb([60, 160, 120])))?;
    edit.set(at, jade)?;
    edit.finish()?;
    message_from(&outbox)
}

fn outbox_of(world: &mut World) -> Receiver<Command> {
    let (sender, outbox) = channel();
    world.observe(move |command, origin| {
        if origin.is_outgoing() {
            _ = sender.send(command.clone());
        }
    });
    outbox
}

fn message_from(outbox: &Receiver<Command>) -> Result<Vec<u8>> {
    Ok(encode_commands(&Vec::from_iter(outbox.try_iter()))?)
}

fn receive(world: &mut World, message: &[u8]) -> Result {
    let mut edit = world.edit_as(Origin::Remote)?;
    decode_commands(message)?.iter().try_for_each(|command| edit.apply(command))?;
    edit.finish()?;
    Ok(())
}
