//! STL: a list of triangles that share no vertices, as text or in binary.
//!
//! A binary file is 80 bytes of header, a count, and 50 bytes a triangle: a normal, three corners,
//! and two spare bytes in which some programs keep a colour.

use budwood_world::backend::decode_text_lossy;
use glam::{Vec2, Vec3};

use super::model::{FaceCorner, MAX_TRIANGLES, SourceModel};
use super::shading::Rgb;
use crate::error::{Problem, Result, check_limit};
use crate::text::{Line, Lines};

const HEADER: usize = 80;
const START: usize = HEADER + size_of::<u32>();
const RECORD: usize = 50;
/// A text says "solid" within this many bytes, after any blank lines and comments.
const MAX_PREAMBLE_BYTES: usize = 1 << 16;
/// In a header, this comes before the colour of the whole, and selects Materialise's colours.
const COLOR_TAG: &[u8] = b"COLOR=";

pub(super) fn read(bytes: &[u8]) -> Result<SourceModel> {
    // Many a binary header starts with "solid" too. But the count after it, being under 2^27, ends
    // in a byte that no text has.
    let start = |length: usize| decode_text_lossy(&bytes[..bytes.len().min(length)]);
    let has_count = bytes.len() >= START && start(START).ends_with(|highest| highest < '\t');
    let text = start(MAX_PREAMBLE_BYTES);
    let says_solid =
        Lines::new(text.as_bytes()).find_map(|mut line| line.next()).is_some_and(|word| {
            word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"solid"))
        });
    if says_solid && !has_count {
        read_text(decode_text_lossy(bytes).as_bytes())
    } else {
        read_binary(bytes)
    }
}

fn read_text(text: &[u8]) -> Result<SourceModel> {
    let mut model = SourceModel::default();
    let mut corners = Vec::new();
    let mut is_ended = false;
    let mut lines = Lines::new(text);
    for mut line in lines.by_ref() {
        // DOS ends a text with this character.
        while let Some(word) = line.next().filter(|word| word != b"\x1a") {
            is_ended = false;
            match word.to_ascii_lowercase().as_slice() {
                b"vertex" => {
                    // The numbers are single, so that a text gives the same mesh as its binary.
                    let position = line.vector()?.as_vec3().clamp(Vec3::MIN, Vec3::MAX);
                    corners.push(corner(model.add_vertex(position.into())?, None));
                }
                b"endloop" if corners.len() < 3 => {
                    let count = corners.len();
                    return Err(line.error(format!("a facet has {count} vertices, and needs 3")));
                }
                b"endloop" => {
                    model.add_face(&corners, None)?;
                    corners.clear();
                }
                b"facet" | b"endfacet" if !corners.is_empty() => {
                    return Err(line.unexpected(Some(word), "\"endloop\""));
                }
                // The normal is not needed, and for a sliver is often no number.
                b"normal" => _ = line.nth(2),
                b"facet" | b"endfacet" | b"outer" | b"loop" => {}
                b"endsolid" => {
                    is_ended = true;
                    skip_name(&mut line);
                }
                word if word.starts_with(b"solid") || word == b"color" => skip_name(&mut line),
                _ => return Err(line.unexpected(Some(word), "a keyword of STL")),
            }
        }
    }
    if is_ended { Ok(model) } else { Err(lines.truncated("\"endsolid\"")) }
}

/// Passes a name, which runs to the end of its line unless the facets follow on the same one.
fn skip_name(line: &mut Line<'_>) {
    let is_at_facet = |line: &Line<'_>| {
        let mut words = line.clone();
        [b"facet".as_slice(), b"normal"]
            .iter()
            .all(|wanted| words.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted)))
    };
    while !is_at_facet(line) && line.next().is_some() {}
}

fn read_binary(bytes: &[u8]) -> Result<SourceModel> {
    let Some((&[ref header @ .., a, b, c, d], records)) = bytes.split_first_chunk::<START>() else {
        return Err(Problem::malformed(bytes.len(), "the file is truncated, inside its header"));
    };
    let count = u32::from_le_bytes([a, b, c, d]) as usize;
    let records = records.as_chunks().0;
    // A program that streams its output may never come back to fill in the count.
    let records: &[[u8; RECORD]] =
        records.get(..if count == 0 { records.len() } else { count }).ok_or_else(|| {
            let present = records.len();
            let problem = format!(
                "the file is truncated: its header claims {count} triangles, and it holds {present}"
            );
            Problem::malformed(HEADER, problem)
        })?;
    check_limit("triangles", records.len() as u128, MAX_TRIANGLES)?;

    let tagged = header.windows(COLOR_TAG.len() + 3).find_map(|part| part.strip_prefix(COLOR_TAG));
    let overall = tagged.and_then(|rgb| rgb.try_into().ok());
    let mut model = SourceModel::default();
    for (nth, record) in records.iter().enumerate() {
        let color = color(u16::from_le_bytes([record[48], record[49]]), overall);
        let numbers = record.as_chunks().0;
        let mut corners = [corner(0, color); 3];
        for (corner, first) in corners.iter_mut().zip([3, 6, 9]) {
            let position = Vec3::from([0, 1, 2].map(|at| f32::from_le_bytes(numbers[first + at])));
            if !position.is_finite() {
                let problem =
                    format!("triangle {nth} has the vertex {position}, which is not finite");
                return Err(Problem::malformed(START + nth * RECORD + first * 4, problem));
            }
            corner.vertex = model.add_vertex(position.into())?;
        }
        model.add_face(&corners, None)?;
    }
    Ok(model)
}

/// The colour in a triangle's spare bytes. Materialise keeps red lowest and sets the top bit for
/// no colour; VisCAM keeps blue lowest and clears it.
fn color(bits: u16, overall: Option<Rgb>) -> Option<Rgb> {
    let [low, middle, high] = [0, 5, 10].map(|shift| ((bits >> shift & 31) * 255 / 31) as u8);
    match (overall, bits >> 15) {
        (Some(_), 0) if bits != 0 => Some([low, middle, high]),
        (None, 1) => Some([high, middle, low]),
        _ => overall,
    }
}

fn corner(vertex: u32, color: Option<Rgb>) -> FaceCorner {
    FaceCorner::new(vertex, color, Vec2::ZERO)
}
