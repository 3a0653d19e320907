//! What a PLY file says that it holds.

use budwood_world::backend::decode_text_lossy;

use crate::error::{Problem, Result};
use crate::scalar::{ByteOrder, Scalar};
use crate::text::{Line, Lines};

pub(super) struct PlyHeader {
    /// The byte order of the rows, or `None` if they are text.
    pub(super) byte_order: Option<ByteOrder>,
    pub(super) elements: Vec<Element>,
    /// The names in `TextureFile` comments, in the order that a face's `texnumber` counts.
    pub(super) textures: Vec<String>,
}

/// What PLY calls an element: a table of `count` rows.
pub(super) struct Element {
    pub(super) name: String,
    pub(super) count: u64,
    pub(super) properties: Vec<Property>,
}

/// What PLY calls a property: a column of an element.
pub(super) struct Property {
    pub(super) name: String,
    pub(super) scalar: Scalar,
    /// For a list, the type of the length that comes before its items.
    pub(super) length: Option<Scalar>,
}

/// Whether a file says that its rows are binary, so that it is no text as a whole.
pub(super) fn is_binary(file: &[u8]) -> bool {
    let format = Lines::new(file).find_map(|mut line| match line.next()? {
        b"format" => Some(line.next()),
        b"end_header" => Some(None),
        _ => None,
    });
    format.flatten().is_some_and(|name| name.starts_with(b"binary"))
}

impl PlyHeader {
    /// Reads up to the data, and makes sure that there is room for all the rows.
    pub(super) fn read(lines: &mut Lines) -> Result<Self> {
        let first = lines.find_map(|mut line| line.next());
        if !first.is_some_and(|word| decode_text_lossy(word).eq_ignore_ascii_case("ply")) {
            return Err(Problem::malformed(0, "not a PLY file: it does not start with \"ply\""));
        }
        let mut header = Self { byte_order: None, elements: Vec::new(), textures: Vec::new() };
        loop {
            let mut line = lines.next().ok_or_else(|| lines.truncated("\"end_header\""))?;
            match line.next().unwrap_or_default() {
                b"format" => header.byte_order = byte_order(line)?,
                b"element" => header.elements.push(Element {
                    name: line.parse("a name")?,
                    count: line.parse("a count")?,
                    properties: Vec::new(),
                }),
                b"property" => {
                    let orphan = || line.error("a property comes before any element");
                    let element = header.elements.last_mut().ok_or_else(orphan)?;
                    element.properties.push(Property::read(line)?);
                }
                b"comment"
                    if line.next().is_some_and(|it| it.eq_ignore_ascii_case(b"TextureFile")) =>
                {
                    header.textures.push(line.name());
                }
                b"end_header" => {
                    return header.check_room(lines.rest().len(), &line).map(|()| header);
                }
                // Some programs write comments without the keyword.
                _ => {}
            }
        }
    }

    fn check_room(&self, bytes: usize, end: &Line) -> Result<()> {
        let least = |property: &Property| match self.byte_order {
            Some(_) => property.length.unwrap_or(property.scalar).width() as u128,
            None => 1,
        };
        let mut needed = 0;
        for Element { name, count, properties } in &self.elements {
            needed += u128::from(*count) * properties.iter().map(least).sum::<u128>();
            if needed > bytes as u128 {
                return Err(end.error(format!(
                    "the file is truncated: its header claims {count} of {name:?}, \
                     and only {bytes} bytes follow"
                )));
            }
        }
        Ok(())
    }
}

impl Element {
    /// The place of the first column that has one of `names`, and is a list or is not.
    pub(super) fn column(&self, names: &[&str], is_list: bool) -> Option<usize> {
        self.properties.iter().position(|property| {
            property.length.is_some() == is_list
                && names.iter().any(|name| name.eq_ignore_ascii_case(&property.name))
        })
    }
}

impl Property {
    fn read(mut line: Line) -> Result<Self> {
        let is_list = line.clone().next() == Some(b"list");
        let length = is_list.then(|| line.next()).map(|_| scalar(&mut line)).transpose()?;
        Ok(Self { length, scalar: scalar(&mut line)?, name: line.parse("a name")? })
    }
}

fn byte_order(mut line: Line) -> Result<Option<ByteOrder>> {
    match line.next() {
        Some(b"ascii") => Ok(None),
        Some(b"binary_little_endian") => Ok(Some(ByteOrder::Little)),
        Some(b"binary_big_endian") => Ok(Some(ByteOrder::Big)),
        word => Err(line.unexpected(word, "ascii, binary_little_endian or binary_big_endian")),
    }
}

fn scalar(line: &mut Line) -> Result<Scalar> {
    let word = line.next();
    Ok(match word.unwrap_or_default() {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"int64" => Scalar::I64,
        b"uint64" => Scalar::U64,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        _ => return Err(line.unexpected(word, "a type, such as float or uchar")),
    })
}
