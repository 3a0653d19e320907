//! A tree serialised as a stream of bytes, for packs and peers.
//!
//! Unlike the file, the stream is not read in place. So it needs no ids and no summaries, and it
//! compresses well. After the root's level (one byte) and the background (two), each node is a
//! LEB128 number, depth first:
//!
//! ```text
//! 0        a new node: its eight children follow, or at level 2 a length in words and a packed brick
//! 2v + 1   a bud of voxel v, whose ground bit has been moved to the bottom
//! 2n + 2   the same as the node of this level that ended n before the latest
//! ```

use std::io::{self, Read, Write};

use hashbrown::HashMap;

use crate::error::{Error, Result};
use crate::node::{Id, PackedBrick, Part};
use crate::query::stays_in_range;
use crate::snapshot::Snapshot;
use crate::space::Level;
use crate::store::Store;
use crate::tree::{Root, Tree};
use crate::voxel::Voxel;

/// A stream may define this many nodes: about 8 GB of tree.
const MAX_NODES: usize = 1 << 28;
/// An upper bound on the words of a packed brick.
const MAX_BRICK_WORDS: usize = 512;

/// Writes a snapshot as a stream that [`decode_tree`] reads, with each distinct node once.
pub fn encode_tree<E: From<Error> + From<io::Error>>(
    snapshot: &Snapshot,
    mut out: impl Write,
) -> Result<(), E> {
    let tree = snapshot.pin();
    out.write_all(&[tree.root.level.get()])?;
    out.write_all(&tree.root.background.bits().to_le_bytes())?;
    Encoder { tree: &tree, out, numbers: vec![HashMap::new(); 64] }
        .node(tree.root.id, tree.root.level)
}

struct Encoder<'a, W> {
    tree: &'a Tree,
    out: W,
    /// For each level, the nodes written so far, numbered.
    numbers: Vec<HashMap<Id, u32>>,
}

impl<W: Write> Encoder<'_, W> {
    fn node<E: From<Error> + From<io::Error>>(&mut self, id: Id, level: Level) -> Result<(), E> {
        if let Some(voxel) = id.as_bud() {
            return Ok(self.number(2 * u64::from(voxel.bits().rotate_left(1)) + 1)?);
        }
        let numbers = &self.numbers[usize::from(level.get())];
        let count = numbers.len() as u32;
        if let Some(&number) = numbers.get(&id) {
            return Ok(self.number(2 * u64::from(count - number))?);
        }
        self.number(0)?;
        if level == Level::BRICK {
            let words = self.tree.nodes().packed(id)?.words();
            self.number(words.len() as u64)?;
            self.out.write_all(bytemuck::cast_slice(words))?;
        } else {
            for child in self.tree.nodes().children(id)? {
                self.node::<E>(child, level.below())?;
            }
        }
        self.numbers[usize::from(level.get())].insert(id, count);
        Ok(())
    }

    fn number(&mut self, number: u64) -> io::Result<()> {
        leb128::write::unsigned(&mut self.out, number).map(drop)
    }
}

/// Reads what [`encode_tree`] wrote, and no further. Any bytes give a sound tree or an error.
pub fn decode_tree(store: &mut Store, mut input: impl Read) -> Result<Snapshot> {
    let mut header = [0; 3];
    input.read_exact(&mut header).map_err(unreadable)?;
    let level = Level::new(header[0]).filter(|&level| level >= Level::CHUNK);
    let level = level.ok_or(Error::InvalidEncoding("the root's level is not between 6 and 62"))?;
    let background = valid(Voxel::from_bits(u16::from_le_bytes([header[1], header[2]])))?;
    let id = Decoder { store, input, ids: vec![Vec::new(); 64], count: 0 }.node(level)?;
    let root = Root { id, level, background };
    if !stays_in_range(&store.tree(root))? {
        return Err(Error::InvalidEncoding("it has voxels beyond the range of coordinates"));
    }
    store.publish(root, false)
}

struct Decoder<'a, R> {
    store: &'a mut Store,
    input: R,
    /// For each level, the nodes read so far.
    ids: Vec<Vec<Id>>,
    count: usize,
}

impl<R: Read> Decoder<'_, R> {
    fn node(&mut self, level: Level) -> Result<Id> {
        let number = leb128::read::unsigned(&mut self.input).map_err(unreadable)?;
        if number % 2 == 1 {
            let bits = u16::try_from(number / 2)
                .map_err(|_| Error::InvalidEncoding("a voxel has more than 16 bits"))?;
            return valid(Voxel::from_bits(bits.rotate_right(1))).map(Id::bud);
        }
        if number > 0 {
            let ids = &self.ids[usize::from(level.get())];
            let id = (ids.len() as u64).checked_sub(number / 2).map(|index| ids[index as usize]);
            return id.ok_or(Error::InvalidEncoding("a node repeats one that has not come yet"));
        }
        self.count += 1;
        if self.count > MAX_NODES {
            return Err(Error::InvalidEncoding("it has more than 2^28 nodes"));
        }
        let id = if level == Level::BRICK { self.brick()? } else { self.branch(level)? };
        self.ids[usize::from(level.get())].push(id);
        Ok(id)
    }

    fn branch(&mut self, level: Level) -> Result<Id> {
        let mut children = [Part::Ready(Id::bud(Voxel::AIR)); 8];
        for child in &mut children {
            *child = Part::Ready(self.node(level.below())?);
        }
        self.store.build(|_, draft| Ok(draft.branch(children, level)))
    }

    /// Reads a brick, and packs it anew, so that it is canonical whatever the stream held.
    fn brick(&mut self) -> Result<Id> {
        let unknown = || Error::InvalidEncoding("a brick has an unknown form");
        let length = leb128::read::unsigned(&mut self.input).map_err(unreadable)?;
        let mut words = [0u32; MAX_BRICK_WORDS];
        let words = usize::try_from(length).ok().and_then(|length| words.get_mut(..length));
        let words = words.ok_or_else(unknown)?;
        self.input.read_exact(bytemuck::cast_slice_mut(words)).map_err(unreadable)?;
        let packed = PackedBrick::parse(words).ok_or_else(unknown)?;
        if !packed.crossings().ok_or_else(unknown)?.are_valid() {
            return Err(Error::InvalidEncoding("a crossing is out of range"));
        }
        let mut brick = packed.unpack().ok_or_else(unknown)?;
        brick.masks().iter().try_for_each(|&(voxel, _)| valid(voxel).map(drop))?;
        self.store.build(|_, draft| Ok(draft.brick(&mut brick)))
    }
}

fn valid(voxel: Voxel) -> Result<Voxel> {
    if voxel.is_valid() {
        Ok(voxel)
    } else {
        Err(Error::InvalidEncoding("air or unset is marked as ground"))
    }
}

fn unreadable<E>(_: E) -> Error {
    Error::InvalidEncoding("it ends early, or cannot be read")
}
