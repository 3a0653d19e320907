//! Observers, replay, and worlds that follow each other.

use std::collections::VecDeque;
use std::sync::Arc;

use budwood_generators::Terrain;
use budwood_octree::{Field, Region, Shape};
use budwood_world::{Checkpoint, Command, Origin, Shard, World};
use parking_lot::Mutex;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{at, change, color, cube, digest, fill, id};

pub(crate) type Log = Arc<Mutex<Vec<(Command, Origin)>>>;

pub(crate) fn observed(world: &mut World) -> Log {
    let log = Log::default();
    let shared = log.clone();
    world.observe(move |command, origin| shared.lock().push((command.clone(), origin)));
    log
}

/// Applies commands by way of their text, as a network would.
pub(crate) fn receive<'a>(
    world: &mut World,
    origin: Origin,
    commands: impl IntoIterator<Item = &'a Command>,
) {
    let mut edit = world.edit_as(origin).unwrap();
    commands
        .into_iter()
        .for_each(|command| edit.apply(&command.to_string().parse().unwrap()).unwrap());
    edit.finish().unwrap();
}

fn box_of(min: i64, max: i64, material: u16) -> Command {
    Command::Fill { shape: Shape::cuboid(cube(min, max)), material: id(material) }
}

#[test]
fn observers_get_each_applied_command_once_with_its_origin() {
    let mut world = World::new();
    let log = observed(&mut world);
    let dropped = world.observe(|_, _| panic!("it was told to stop"));
    world.stop_observing(dropped);
    world.edit().unwrap().apply(&box_of(0, 3, 5)).unwrap();
    change(&mut world, |edit| {
        [box_of(0, 9, 1), box_of(2, 4, 1)].iter().try_for_each(|command| edit.apply(command))?;
        assert!(
            edit.apply(&box_of(0, 9, 500)).is_err() && edit.set([1 << 60, 0, 0], id(1)).is_err()
        );
        edit.set([1; 3], id(1))?;
        edit.set([1; 3], id(2))
    });
    receive(&mut world, Origin::Remote, [&box_of(20, 21, 3)]);
    let set = Command::Set { at: [1; 3].into(), material: id(2) };
    assert_eq!(
        *log.lock(),
        [
            (box_of(0, 9, 1), Origin::Local),
            (set, Origin::Local),
            (box_of(20, 21, 3), Origin::Remote)
        ]
    );
    assert_eq!(world.history().unwrap().len(), 1);
}

#[test]
fn replaying_a_log_of_every_kind_of_change_gives_the_same_world() {
    let [mut world, mut copy, mut other] =
        [(); 3].map(|()| World::generated(Terrain::new(3)).unwrap());
    let log = observed(&mut world);
    change(&mut other, |edit| {
        edit.add_material(color(2)).and_then(|dye| edit.fill(&Shape::sphere([9; 3], 6.0), dye))
    });
    change(&mut world, |edit| {
        let dye = edit.add_material(color(1))?;
        edit.ensure_material(id(900));
        edit.write(cube(0, 2), &[dye.get(), 900, 0, 1, 2, 3, 4, 9])?;
        edit.merge(&other)?;
        edit.fill_smooth(&Shape::capsule([0; 3], [30, -40, 5], 4.4), id(0))?;
        edit.fill_field(&Field::new([0; 3], cube(-9, 9), |p| p.length() - 7.7), dye)?;
        edit.paint(&Shape::sphere([0, -30, 0], 25.0), id(3))?;
        edit.paste(&other, [-77, 5, 1 << 40])
    });
    let checkpoint = world.checkpoint();
    world.bake(cube(-10, 0), Shard::ALL).unwrap();
    fill(&mut world, cube(-20, 5), 0);
    world.undo().and_then(|_| world.undo()).and_then(|_| world.redo()).unwrap();
    receive(
        &mut copy,
        Origin::Replay,
        log.lock().drain(..).map(|(command, _)| command).collect::<Vec<_>>().iter(),
    );
    assert_eq!(digest(&copy), digest(&world));

    world.roll_back(&checkpoint).unwrap();
    receive(&mut copy, Origin::Replay, log.lock().iter().map(|(command, _)| command));
    assert_eq!(digest(&copy), digest(&world));
    assert!(copy.palette().iter().eq(world.palette().iter()));
    assert_eq!(copy.undo().unwrap(), None);
}

#[test]
fn undo_spares_what_a_peer_has_changed_since_or_in_between() {
    let mut world = World::new();
    world.begin_group("two boxes");
    fill(&mut world, cube(0, 10), 1);
    receive(&mut world, Origin::Remote, [&box_of(8, 12, 2)]);
    fill(&mut world, cube(11, 20), 3);
    world.end_group();
    receive(&mut world, Origin::Remote, [&box_of(3, 4, 4)]);
    let diagonal = |world: &mut World| [0, 3, 9, 11, 15].map(|place| at(world, [place; 3]));
    world.undo().unwrap();
    assert_eq!(diagonal(&mut world), [0, 4, 2, 2, 0]);
    world.redo().unwrap();
    assert_eq!(diagonal(&mut world), [1, 4, 2, 3, 3]);
}

/// A world that follows a host's order, in which each command has the number of its sender.
pub(crate) struct Peer {
    pub(crate) world: World,
    number: usize,
    log: Log,
    confirmed: Checkpoint,
    unconfirmed: VecDeque<Command>,
    pub(crate) received: usize,
}

impl Peer {
    pub(crate) fn new(number: usize, mut world: World) -> Self {
        let log = observed(&mut world);
        Self {
            number,
            log,
            confirmed: world.checkpoint(),
            world,
            unconfirmed: VecDeque::new(),
            received: 0,
        }
    }

    pub(crate) fn send(&mut self, order: &mut Vec<(usize, Command)>) {
        for (command, _) in self.log.lock().drain(..).filter(|(_, origin)| origin.is_outgoing()) {
            self.unconfirmed.push_back(command.clone());
            order.push((self.number, command));
        }
    }

    /// `between` gets the confirmed state, before the unconfirmed commands are repeated.
    pub(crate) fn follow(&mut self, order: &[(usize, Command)], between: impl FnOnce(&mut World)) {
        self.world.roll_back(&self.confirmed).unwrap();
        for (sender, command) in &order[std::mem::replace(&mut self.received, order.len())..] {
            self.unconfirmed.drain(..usize::from(*sender == self.number));
            receive(&mut self.world, Origin::Remote, [command]);
        }
        self.confirmed = self.world.checkpoint();
        between(&mut self.world);
        receive(&mut self.world, Origin::Replay, &self.unconfirmed);
    }
}

#[test]
fn peers_with_conflicting_edits_converge_on_the_hosts_order() {
    let random = &mut SmallRng::seed_from_u64(8);
    let mut peers = [0, 1].map(|number| Peer::new(number, World::new()));
    let mut order: Vec<(usize, Command)> = Vec::new();
    for round in 0..120 {
        let number = if round < 118 { random.random_range(0..2) } else { round % 2 };
        let peer = &mut peers[number];
        let corner = random.random_range(0..12);
        match if round < 118 { random.random_range(0..5) } else { 0 } {
            0 => peer.follow(&order, |_| ()),
            1 => drop(peer.world.undo().unwrap()),
            _ => drop(fill(&mut peer.world, cube(corner, corner + 6), random.random_range(0..5))),
        }
        peer.send(&mut order);
    }
    let mut host = World::new();
    receive(&mut host, Origin::Remote, order.iter().map(|(_, command)| command));
    assert!(
        order.iter().any(|(_, command)| matches!(command, Command::Patch(_))),
        "an undo travels as a command"
    );
    assert_eq!(peers.each_ref().map(|peer| digest(&peer.world)), [digest(&host); 2]);
    assert!(!World::new().stored().diff(&host.stored(), Region::ALL).is_empty().unwrap());
}
