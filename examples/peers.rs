//! Two editors make conflicting edits at once, and converge on the order that a host gives them. A third
//! joins late, from a pack.
//!
//! `cargo run --example peers`

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};

use budwood::octree::{Digest, Region};
use budwood::world::{Checkpoint, Command, Origin, Result, World};

/// A command's line, and the number of the peer that sent it.
type Message = (usize, String);

struct Peer {
    number: usize,
    world: World,
    /// The world as the host's order has it so far, and how much of that order this is.
    confirmed: (Checkpoint, usize),
    /// What it has sent, and not yet seen come back.
    unconfirmed: VecDeque<String>,
    outbox: Receiver<String>,
}

impl Peer {
    fn new(number: usize, mut world: World, received: usize) -> Self {
        let (sender, outbox) = channel();
        world.observe(move |command, origin| {
            if origin.is_outgoing() {
                _ = sender.send(command.to_string());
            }
        });
        let confirmed = (world.checkpoint(), received);
        Self { number, world, confirmed, unconfirmed: VecDeque::new(), outbox }
    }

    fn send(&mut self, order: &mut Vec<Message>) {
        for line in self.outbox.try_iter() {
            order.push((self.number, line.clone()));
            self.unconfirmed.push_back(line);
        }
    }

    /// Takes back what is unconfirmed, follows the host, and then does the rest again.
    fn receive(&mut self, order: &[Message]) -> Result<()> {
        self.world.roll_back(&self.confirmed.0)?;
        for (sender, line) in &order[self.confirmed.1..] {
            self.unconfirmed.drain(..usize::from(*sender == self.number));
            apply(&mut self.world, Origin::Remote, line)?;
        }
        self.confirmed = (self.world.checkpoint(), order.len());
        self.unconfirmed.iter().try_for_each(|line| apply(&mut self.world, Origin::Replay, line))
    }

    fn digest(&self) -> Result<Digest> {
        Ok(self.world.stored().digest()?)
    }
}

/// A command that the order has made impossible fails alike for everyone, and is passed over.
fn apply(world: &mut World, origin: Origin, line: &str) -> Result<()> {
    let mut edit = world.edit_as(origin)?;
    if let Err(error) = edit.apply(&line.parse::<Command>()?) {
        println!("passed over: {error}");
    }
    edit.finish().map(drop)
}

fn main() -> Result<()> {
    let mut order = Vec::new();
    let mut peers = Vec::from([0, 1].map(|it| Peer::new(it, World::new(), 0)));
    let ball = |x: i32, block: &str| {
        format!(
            r#"{{"op": "fill", "at": [{x}, 0, 0], "shape": {{"sphere": {{"radius": 6}}}}, "block": "basic:{block}"}}"#
        )
    };
    apply(&mut peers[0].world, Origin::Local, &ball(0, "brick"))?;
    apply(&mut peers[1].world, Origin::Local, &ball(4, "planks"))?;
    peers.iter_mut().for_each(|peer| peer.send(&mut order));
    assert_ne!(peers[0].digest()?, peers[1].digest()?);
    peers.iter_mut().try_for_each(|peer| peer.receive(&order))?;

    let pack = peers[0].world.pack(Region::ALL)?;
    println!("a third joins, from a pack of {} bytes", pack.as_bytes().len());
    peers.push(Peer::new(2, World::from_pack(&pack)?, order.len()));
    apply(&mut peers[2].world, Origin::Local, &ball(-3, "cobble"))?;
    // An undo goes out as an ordinary command, and spares what others have built since.
    peers[0].world.undo()?;
    peers.iter_mut().for_each(|peer| peer.send(&mut order));

    for peer in &mut peers {
        peer.receive(&order)?;
        println!("peer {} has {}", peer.number, peer.digest()?);
    }
    assert!(peers.iter().all(|peer| peer.digest().ok() == peers[0].digest().ok()));
    Ok(())
}

#[test]
fn the_peers_converge() -> Result<()> {
    main()
}
