//! Commands in few bytes, for the wire. `docs/format.md` has the layout.
//!
//! The commands that a game sends by the thousand have forms of their own, and the rest go as their lines.

use std::io::Read;

use budwood_octree::{MaterialId, Point, Shape, Solid};
use glam::{DVec3, I64Vec3};
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::claim::{ClaimForm, Claims};
use super::stored::from_line;
use super::stroke::Stroke;
use super::table::Command;
use crate::block::Stance;
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::pack::Pack;

/// The first byte of a message whose body is as it was written, and of one whose body is an LZ4 block.
const PLAIN: u8 = 0xB0;
const COMPRESSED: u8 = 0xB1;
/// No LZ4 block grows by more than this.
const MAX_EXPANSION: u64 = 255;
/// A longer name of a block goes in a line, so that a few bytes cannot stand for very many.
const MAX_NAME_BYTES: usize = 512;

/// The first byte of each command.
mod tag {
    pub(super) const LINE: u8 = 0;
    pub(super) const SET: u8 = 1;
    pub(super) const BUILD: u8 = 2;
    pub(super) const FILL_BALL: u8 = 3;
    pub(super) const SMOOTH_BALL: u8 = 4;
    pub(super) const PAINT_BALL: u8 = 5;
    pub(super) const PATCH: u8 = 6;
    pub(super) const ON_LAYER: u8 = 7;
    pub(super) const WITH_MATERIALS: u8 = 8;
}

/// Writes commands as one message, with a checksum. A voxel near the one before it takes five bytes
/// before compression.
///
/// ```
/// use budwood_octree::MaterialId;
/// use budwood_world::{Command, decode_commands, encode_commands};
///
/// let commands = [Command::Set { at: [1, -2, 3].into(), material: MaterialId::new(4)? }];
/// let message = encode_commands(&commands)?;
/// assert_eq!(message.len(), 10);
/// assert_eq!(decode_commands(&message)?, commands);
/// # Ok::<(), budwood_world::Error>(())
/// ```
pub fn encode_commands<'a>(commands: impl IntoIterator<Item = &'a Command>) -> Result<Vec<u8>> {
    let mut encoder = Encoder::default();
    commands.into_iter().try_for_each(|command| encoder.command(command))?;
    let mut message = vec![COMPRESSED];
    leb128::write::unsigned(&mut message, encoder.body.len() as u64)?;
    message.extend(lz4_flex::block::compress(&encoder.body));
    if message.len() > encoder.body.len() {
        message = [&[PLAIN], &encoder.body[..]].concat();
    }
    message.extend(checksum(&message));
    Ok(message)
}

/// Reads a message of [`encode_commands`]. If any of it is damaged, it gives none of the commands.
pub fn decode_commands(message: &[u8]) -> Result<Vec<Command>> {
    let checked = message.split_last_chunk().filter(|(rest, sum)| checksum(rest) == **sum);
    let Some((&form, mut rest)) = checked.and_then(|(rest, _)| rest.split_first()) else {
        let length = message.len();
        return Err(invalid(format!(
            "it is truncated or damaged: its {length} bytes fail their checksum"
        )));
    };
    let expanded;
    let body = match form {
        PLAIN => rest,
        COMPRESSED => {
            let length = leb128::read::unsigned(&mut rest).map_err(invalid)?;
            if length > rest.len() as u64 * MAX_EXPANSION {
                return Err(invalid(format!("it claims {length} bytes, which it cannot hold")));
            }
            expanded = lz4_flex::block::decompress(rest, length as usize).map_err(invalid)?;
            &expanded
        }
        _ => return Err(invalid(format!("its first byte is {form}, which this release lacks"))),
    };
    let mut decoder = Decoder { body, ..Decoder::default() };
    let mut commands = Vec::new();
    while !decoder.body.is_empty() {
        commands.push(decoder.command(u8::MAX)?);
    }
    Ok(commands)
}

#[derive(Default)]
struct Encoder {
    body: Vec<u8>,
    /// The latest position, from which the next one counts.
    cursor: I64Vec3,
    /// The number of each block name, and of each list of claims, that has been written.
    names: HashMap<Vec<u8>, u64>,
    claims: HashMap<Vec<u8>, u64>,
}

impl Encoder {
    fn command(&mut self, command: &Command) -> Result<()> {
        match command {
            &Command::Set { at, material } => {
                self.body.push(tag::SET);
                self.position(at)?;
                self.number(material.get().into())
            }
            Command::Build { block, stance, stroke: Stroke::Set(at) }
                if block.len() <= MAX_NAME_BYTES =>
            {
                self.body.extend([tag::BUILD, stance.number()]);
                self.position(*at)?;
                self.interned(|this| &mut this.names, block.as_bytes())
            }
            Command::Fill { shape, material }
            | Command::FillSmooth { shape, material }
            | Command::Paint { shape, material }
                if shape.rotation().is_none() =>
            {
                let Solid::Sphere { center, radius } = shape.solid() else {
                    return self.line(command);
                };
                self.body.push(match command {
                    Command::Fill { .. } => tag::FILL_BALL,
                    Command::FillSmooth { .. } => tag::SMOOTH_BALL,
                    _ => tag::PAINT_BALL,
                });
                self.position(center.voxel())?;
                // Round numbers end in zeros, which cost nothing once they come first.
                for real in center.fraction().extend(radius).to_array() {
                    self.number(real.to_bits().swap_bytes())?;
                }
                self.number(material.get().into())
            }
            Command::Patch(pack) => {
                self.body.push(tag::PATCH);
                self.bytes(pack.as_bytes())
            }
            Command::OnLayer { layer, command } => {
                self.body.push(tag::ON_LAYER);
                self.number(layer.0)?;
                self.command(command)
            }
            Command::WithMaterials { claims, command } => {
                self.body.push(tag::WITH_MATERIALS);
                let text = serde_json::to_vec(&ClaimForm::list(claims)).map_err(invalid)?;
                self.interned(|this| &mut this.claims, &text)?;
                self.command(command)
            }
            _ => self.line(command),
        }
    }

    fn line(&mut self, command: &Command) -> Result<()> {
        self.body.push(tag::LINE);
        self.bytes(command.to_line()?.as_bytes())
    }

    /// Writes a text's number, and the text itself the first time.
    fn interned(
        &mut self,
        table: fn(&mut Self) -> &mut HashMap<Vec<u8>, u64>,
        text: &[u8],
    ) -> Result<()> {
        let next = table(self).len() as u64;
        let number = *table(self).entry_ref(text).or_insert(next);
        self.number(number)?;
        if number == next { self.bytes(text) } else { Ok(()) }
    }

    fn position(&mut self, at: I64Vec3) -> Result<()> {
        for step in at.wrapping_sub(std::mem::replace(&mut self.cursor, at)).to_array() {
            leb128::write::signed(&mut self.body, step)?;
        }
        Ok(())
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.number(bytes.len() as u64).map(|()| self.body.extend(bytes))
    }

    fn number(&mut self, number: u64) -> Result<()> {
        Ok(leb128::write::unsigned(&mut self.body, number).map(drop)?)
    }
}

#[derive(Default)]
struct Decoder<'a> {
    /// What has not been read yet.
    body: &'a [u8],
    cursor: I64Vec3,
    names: Vec<String>,
    claims: Vec<Claims>,
}

impl<'a> Decoder<'a> {
    /// A command holds only one with a lower tag, which bounds the nesting.
    fn command(&mut self, outer_tag: u8) -> Result<Command> {
        let tag = self.byte()?;
        Ok(match tag {
            _ if tag >= outer_tag => return Err(invalid("a command is nested in the wrong one")),
            tag::LINE => from_line(self.bytes()?).map_err(invalid)?,
            tag::SET => Command::Set { at: self.position()?, material: self.material()? },
            tag::BUILD => {
                let number = self.byte()?;
                let stance = Stance::all().find(|it| it.number() == number);
                let stance = stance.ok_or_else(|| invalid("a block has no such stance"))?;
                let stroke = Stroke::Set(self.position()?);
                Command::Build { block: self.interned(|it| &mut it.names, name)?, stance, stroke }
            }
            tag::FILL_BALL => Command::Fill { shape: self.ball()?, material: self.material()? },
            tag::SMOOTH_BALL => {
                Command::FillSmooth { shape: self.ball()?, material: self.material()? }
            }
            tag::PAINT_BALL => Command::Paint { shape: self.ball()?, material: self.material()? },
            tag::PATCH => Command::Patch(Pack::from_bytes(self.bytes()?.into()).map_err(invalid)?),
            tag::ON_LAYER => Command::OnLayer {
                layer: LayerId(self.number()?),
                command: self.command(tag)?.into(),
            },
            tag::WITH_MATERIALS => Command::WithMaterials {
                claims: self.interned(|it| &mut it.claims, claims)?,
                command: self.command(tag)?.into(),
            },
            _ => return Err(invalid(format!("it has a command of the unknown kind {tag}"))),
        })
    }

    fn interned<T: Clone>(
        &mut self,
        table: fn(&mut Self) -> &mut Vec<T>,
        read: fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        let number = usize::try_from(self.number()?).map_err(invalid)?;
        if number == table(self).len() {
            let item = read(self.bytes()?)?;
            table(self).push(item);
        }
        table(self).get(number).cloned().ok_or_else(|| invalid("it refers to a text that it lacks"))
    }

    fn ball(&mut self) -> Result<Shape> {
        let voxel = self.position()?;
        let fraction = DVec3::new(self.real()?, self.real()?, self.real()?);
        if fraction.min_element() < 0.0 || fraction.max_element() >= 1.0 {
            return Err(invalid("a centre's fraction is not from 0 to 1"));
        }
        Ok(Shape::sphere(Point::new(voxel, fraction), self.real()?))
    }

    fn real(&mut self) -> Result<f64> {
        let real = f64::from_bits(self.number()?.swap_bytes());
        if real.is_finite() { Ok(real) } else { Err(invalid("a number is not finite")) }
    }

    fn material(&mut self) -> Result<MaterialId> {
        MaterialId::new(self.number()?.try_into().map_err(invalid)?).map_err(invalid)
    }

    fn position(&mut self) -> Result<I64Vec3> {
        let mut step = || leb128::read::signed(&mut self.body).map_err(invalid);
        self.cursor = self.cursor.wrapping_add(I64Vec3::new(step()?, step()?, step()?));
        Ok(self.cursor)
    }

    fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = usize::try_from(self.number()?).map_err(invalid)?;
        self.body.split_off(..length).ok_or_else(|| invalid("a command runs past its end"))
    }

    fn byte(&mut self) -> Result<u8> {
        let mut byte = [0];
        self.body.read_exact(&mut byte).map(|()| byte[0]).map_err(invalid)
    }

    fn number(&mut self) -> Result<u64> {
        leb128::read::unsigned(&mut self.body).map_err(invalid)
    }
}

fn name(bytes: &[u8]) -> Result<String> {
    if bytes.len() > MAX_NAME_BYTES {
        return Err(invalid("a block's name is too long"));
    }
    String::from_utf8(bytes.into()).map_err(invalid)
}

fn claims(text: &[u8]) -> Result<Claims> {
    ClaimForm::claims(serde_json::from_slice(text).map_err(invalid)?).map_err(invalid)
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

fn invalid(reason: impl ToString) -> Error {
    Error::InvalidMessage(reason.to_string())
}
