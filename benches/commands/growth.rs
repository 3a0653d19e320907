//! Every `op`, and merges, at one and ten times the size.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use budwood_benches::mix;
use budwood_benches::table::judge;
use budwood_octree::{MaterialId, Region};
use budwood_world::{
    Atlas, Block, BlockShape, Blockset, Command, Entity, Model, Role, RoleDef, World,
};
use serde_json::{Value, json};

/// The smaller number of commands, each of which is an edit of its own.
const COUNT: u32 = 600;
/// The smaller number of scattered voxels, for a command that has to go through them all.
const VOXELS: u32 = 4000;
const MAX_GROWTH: f64 = 15.0;
const ROUNDS: usize = 3;

/// What is applied to a new world before the clock starts, and what is timed.
struct Job {
    setup: Vec<Command>,
    timed: Vec<Command>,
}

pub fn every_op(_: &Path) -> Result<()> {
    // The parser's complaint lists them, so a new one cannot be forgotten here.
    let complaint =
        r#"{"op": "?"}"#.parse::<Command>().err().map(|it| it.to_string()).unwrap_or_default();
    let ops = BTreeSet::from_iter(complaint.split('`').skip(3).step_by(2));
    ensure!(ops.len() > 30, "the ops were not found in: {complaint}");
    for op in ops.into_iter().chain(["set, of new blocks", "layer, moved"]) {
        report(op, |scale| {
            let Job { setup, timed } = job(op, scale)?;
            let mut world = world_of(&setup)?;
            // An observer makes each edit work out its commands too.
            world.observe(|_, _| ());
            let start = Instant::now();
            for command in &timed {
                let mut edit = world.edit()?;
                edit.apply(command)?;
                ensure!(edit.finish()?, "{command} changes nothing");
            }
            Ok(start.elapsed().as_secs_f64())
        })?;
    }
    Ok(())
}

/// Two worlds in which every slot, range, entity's instance and name is taken by something else.
pub fn merges(_: &Path) -> Result<()> {
    report("merge, all clashing", |scale| {
        let made = |shade: u32| {
            let mut commands =
                vec![entity("e", 1)?, parse(json!({"op": "object_layer", "name": "l"}))?];
            for nth in 0..COUNT * scale {
                let id = 100 + nth;
                let role = json!({"id": format!("r{shade}"), "color": color(2 * nth + shade)});
                commands.push(parse(json!({"op": "allocate", "key": format!("k{nth}"), "base": id, "roles": [role]}))?);
                commands.push(parse(
                    json!({"op": "set", "at": spot(2 * nth + shade), "material": id}),
                )?);
                commands
                    .push(parse(json!({"op": "instance", "id": nth, "entity": "e", "base": id}))?);
                commands.push(parse(json!({"op": "object", "layer": "l", "name": format!("n{nth}"), "at": [shade, 0, 0]}))?);
            }
            world_of(&commands)
        };
        let mut world = made(0)?;
        let other = made(1)?;
        let start = Instant::now();
        let mut edit = world.edit()?;
        edit.merge(&other)?;
        edit.finish()?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(world.instances().len() == 2 * other.instances().len(), "instances are lost");
        Ok(seconds)
    })
}

/// Prints how much longer the best round takes at ten times the size.
fn report(name: &str, seconds_at: impl Fn(u32) -> Result<f64>) -> Result<()> {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (best, scale) in best.iter_mut().zip([1, 10]) {
            *best = best.min(seconds_at(scale)?);
        }
    }
    judge(
        format!("{name}: {:.1} ms, and tenfold over that", best[0] * 1e3),
        best[1] / best[0],
        MAX_GROWTH,
    );
    Ok(())
}

fn job(op: &str, scale: u32) -> Result<Job> {
    let each = |op: &str| (0..COUNT * scale).map(|nth| item(op, nth)).collect::<Result<Vec<_>>>();
    let after = |setup: &[&[Command]]| Ok(Job { setup: setup.concat(), timed: each(op)? });
    let scattered = (0..VOXELS * scale).map(|nth| item("set", nth)).collect::<Result<Vec<_>>>()?;
    let layer =
        |offset: u32| parse(json!({"op": "layer", "id": 1, "name": "a", "offset": [offset, 0, 0]}));
    let on_layer = |command: &Command| Command::OnLayer {
        layer: budwood_world::LayerId(1),
        command: command.clone().into(),
    };
    let filled_layer = || {
        Ok::<_, anyhow::Error>(
            [layer(0)?].into_iter().chain(scattered.iter().map(on_layer)).collect::<Vec<_>>(),
        )
    };
    let once = |setup: Vec<Command>, line: Value| Ok(Job { setup, timed: vec![parse(line)?] });
    let blocks = [blockset(1)?];
    let logic = [parse(json!({"op": "object_layer", "name": "l"}))?];
    let model = [entity("e", 1)?];
    let floor = [parse(
        json!({"op": "fill", "shape": {"box": {"min": [-9, -9, -9], "max": [1024, 1024, 1024]}}, "material": 1}),
    )?];
    match op {
        "set" | "fill" | "material" | "allocate" | "entity" | "site" | "object_layer"
        | "template" | "units" | "map" | "metre" | "patch" | "data" | "with_materials" => {
            after(&[])
        }
        "remove_data" => after(&[&each("data")?]),
        "remove_entity" => after(&[&each("entity")?]),
        "smooth" => after(&[&each("fill")?]),
        "paint" | "save_template" => after(&[&floor]),
        "restyle" => after(&[&each("material")?]),
        "block" | "group" => after(&[&blocks]),
        "set, of new blocks" | "remove_block" => after(&[&blocks, &each("block")?]),
        "remove_group" => after(&[&blocks, &each("group")?]),
        "instance" => after(&[&model]),
        "remove_instance" => after(&[&model, &each("instance")?]),
        "remove_site" => after(&[&each("site")?]),
        "object" => after(&[&logic]),
        "remove_object" => after(&[&logic, &each("object")?]),
        "remove_object_layer" => after(&[&each("object_layer")?]),
        "place_template" | "remove_template" => after(&[&each("template")?]),
        "on_layer" => {
            Ok(Job { setup: vec![layer(1)?], timed: each("set")?.iter().map(on_layer).collect() })
        }
        // A world has few layers and blocksets, so these grow in what one of them holds.
        "layer" => after(&[&filled_layer()?]),
        "layer, moved" => Ok(Job { setup: filled_layer()?, timed: vec![layer(1)?] }),
        "remove_layer" => once(filled_layer()?, json!({"op": op, "id": 1})),
        "clone_layer" => once(filled_layer()?, json!({"op": op, "from": 1, "name": "b"})),
        "merge_layer" => once(filled_layer()?, json!({"op": op, "from": 1, "into": 0})),
        "replace" => once(scattered, json!({"op": op, "from": 1, "to": 2})),
        "blockset" => Ok(Job { setup: Vec::new(), timed: vec![blockset(COUNT * scale)?] }),
        "remove_blockset" => once(vec![blockset(COUNT * scale)?], json!({"op": op, "name": "s"})),
        "loaded" => {
            let text = world_of(&[&logic[..], &each("object")?, &each("material")?].concat())?
                .to_json()?;
            once(Vec::new(), json!({"op": op, "document": text}))
        }
        _ => bail!("the benchmark lacks the op {op:?}"),
    }
}

/// One of a row of commands, each of which changes something.
fn item(op: &str, nth: u32) -> Result<Command> {
    let name = format!("n{nth}");
    let at = spot(nth);
    let ball = json!({"sphere": {"center": at, "radius": 2}});
    let mut line = match op {
        "set" => json!({"at": at, "material": 1}),
        "set, of new blocks" => {
            return parse(json!({"op": "set", "at": at, "block": format!("s:{name}")}));
        }
        "fill" | "paint" => json!({"shape": ball, "material": 2}),
        "material" => json!({"id": 100 + nth, "color": color(nth)}),
        "restyle" => json!({"id": 100 + nth, "color": color(nth + 1)}),
        "allocate" => {
            json!({"key": name, "base": 100 + nth, "roles": [{"id": "a", "color": color(nth)}]})
        }
        "block" => json!({"blockset": "s", "block": {"id": name, "tiles": 0, "label": "new"}}),
        "remove_block" => json!({"blockset": "s", "id": name}),
        "group" => json!({"blockset": "s", "name": name, "group": {}}),
        "remove_group" => json!({"blockset": "s", "name": name}),
        "entity" => return entity(&name, nth),
        "template" => return Ok(Command::Template(model_entity(&name, nth)?.into())),
        "instance" => json!({"id": nth, "entity": "e", "base": 1, "at": at}),
        "site" => json!({"id": nth, "cell": at}),
        "remove_instance" | "remove_site" => json!({"id": nth}),
        "layer" => json!({"id": 1, "name": name}),
        "object_layer" | "remove_object_layer" | "remove_template" => json!({"name": name}),
        "object" | "remove_object" => json!({"layer": "l", "name": name}),
        "save_template" => json!({"name": name, "min": at, "max": at.map(|it| it + 2)}),
        "place_template" => json!({"name": name, "at": at}),
        "data" => json!({"at": at, "key": "chest", "value": nth}),
        "remove_data" => json!({"at": at, "key": "chest"}),
        "remove_entity" => json!({"id": name}),
        "with_materials" => {
            let set = json!({"op": "set", "at": at, "material": 1});
            let material = json!({"id": 1, "color": color(nth)});
            json!({"claims": [{"material": material, "ticket": nth}], "command": set})
        }
        "metre" => json!({"voxels": 1 + nth % 16}),
        "units" => json!({"units": {"voxel_size": [1, 1, 1 + nth]}}),
        "map" => json!({"frame": {"origin": [0, 0, nth], "steps": [[1, 0], [0, -1]], "rise": 1}}),
        "smooth" => json!({"at": at, "radius": 4}),
        "patch" => {
            let part =
                &mut world_of(&[Command::Set { at: at.into(), material: MaterialId::from_u8(1) }])?;
            return Ok(Command::Patch(part.pack(Region::ALL)?));
        }
        _ => bail!("there is no row of {op:?}"),
    };
    line["op"] = op.into();
    parse(line)
}

fn world_of(commands: &[Command]) -> Result<World> {
    let mut world = World::new();
    let mut edit = world.edit()?;
    commands.iter().try_for_each(|command| edit.apply(command))?;
    edit.finish()?;
    Ok(world)
}

fn blockset(blocks: u32) -> Result<Command> {
    let mut set = Blockset::new("s", Atlas::paint(4, 1, |_, _| [200; 4])?)?;
    for nth in 0..blocks {
        set.set_block(&format!("n{nth}"), Block::new(BlockShape::Cube, 0))?;
    }
    Ok(Command::Blockset(set.into()))
}

pub fn model_entity(id: &str, shade: u32) -> Result<Entity> {
    let roles = [RoleDef::plain("a", [shade as u8, (shade >> 8) as u8, 7])];
    Ok(Entity::new(id, "pebble", Model::from_dense(&roles, [1; 3], &[Role(1)], [0; 3])?))
}

fn entity(id: &str, shade: u32) -> Result<Command> {
    Ok(Command::Entity(model_entity(id, shade)?.into()))
}

/// A place in a cube of 1,024 voxels, well away from that of any other number below 65,536.
fn spot(nth: u32) -> [i64; 3] {
    [4 * (nth % 256), mix(nth) % 1024, 4 * (nth / 256 % 256)].map(i64::from)
}

fn color(nth: u32) -> String {
    format!("#{nth:06x}")
}

fn parse(line: Value) -> Result<Command> {
    Ok(line.to_string().parse()?)
}
