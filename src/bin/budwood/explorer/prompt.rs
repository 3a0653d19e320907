//! Questions that take over the keyboard. They need no HUD, so they work in a title bar too.

use budwood::glam::{DVec3, I64Vec3};
use budwood::octree::{Point, Region};
use budwood::world::World;
use winit::keyboard::{Key, NamedKey};

use super::recovery::RecoveryOffer;
use crate::failure::{Failure, Result};

const MAX_LINE_BYTES: usize = 200;
/// How far above the ground a traveller arrives: clear of the trees.
const ARRIVAL_HEIGHT: f64 = 60.0;

pub(super) enum Prompt {
    /// With what has been typed, and what was wrong with it.
    GoTo {
        line: String,
        problem: Option<String>,
    },
    Unsaved,
    Recover(RecoveryOffer),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    /// Go there, save and quit, or restore.
    Yes,
    Discard,
    Cancel,
}

impl Prompt {
    /// Takes a key press, with the text that it types.
    pub(super) fn key(&mut self, key: &Key, text: Option<&str>) -> Option<Answer> {
        match (self, key) {
            (_, Key::Named(NamedKey::Escape)) => return Some(Answer::Cancel),
            (_, Key::Named(NamedKey::Enter)) => return Some(Answer::Yes),
            // No letter discards, since a hand may still be on the keys that move.
            (Self::Unsaved | Self::Recover(_), Key::Named(NamedKey::Delete)) => {
                return Some(Answer::Discard);
            }
            (Self::Unsaved | Self::Recover(_), _) => {}
            (Self::GoTo { line, .. }, Key::Named(NamedKey::Backspace)) => _ = line.pop(),
            (Self::GoTo { line, .. }, _) => {
                let typed = text.unwrap_or("").chars().filter(|letter| !letter.is_control());
                line.extend(typed.take(MAX_LINE_BYTES.saturating_sub(line.len())));
            }
        }
        None
    }

    /// The question in one line.
    pub(super) fn line(&self) -> String {
        match self {
            Self::GoTo { line, problem: None } => format!("Go to X,Y,Z or X,Z: {line}_"),
            Self::GoTo { line, problem: Some(problem) } => format!("Go to: {line}_ ({problem})"),
            Self::Unsaved => "Unsaved edits: Enter saves, Delete discards, Esc stays".into(),
            Self::Recover(offer) => format!(
                "Edits were left unsaved {} ago{}: Enter restores, Delete discards, Esc keeps for later",
                offer.age(),
                if offer.has_world_changed { ", and the world has changed since" } else { "" }
            ),
        }
    }
}

/// The point that a line names: `X,Y,Z`, or `X,Z` for somewhere above the ground there.
pub(super) fn destination(line: &str, world: &mut World, from: Point) -> Result<Point> {
    let words: Vec<_> = line.split([',', ' ']).filter(|word| !word.is_empty()).collect();
    let point: Point = match words[..] {
        [x, y, z] => format!("{x},{y},{z}").parse()?,
        [x, z] => format!("{x},0,{z}").parse()?,
        _ => return Err(Failure::new("give three numbers, or two for a place above the ground")),
    };
    Region::voxel(point.voxel())?;
    if words.len() == 3 {
        return Ok(point);
    }
    let at = |y: i64| Point::new(I64Vec3 { y, ..point.voxel() }, point.fraction());
    Ok(match world.ground_at(point.voxel().with_y(2048))? {
        Some(ground) => at(ground.y) + DVec3::Y * ARRIVAL_HEIGHT,
        None => at(from.voxel().y),
    })
}

#[cfg(test)]
mod tests {
    use budwood::octree::MaterialId;

    use super::*;

    #[test]
    fn a_destination_keeps_every_digit_and_must_be_in_range() {
        let mut world = World::new();
        let mut edit = world.edit().unwrap();
        edit.set([4, 9, 5], MaterialId::from_u8(1)).unwrap();
        edit.finish().unwrap();
        let mut go = |line| destination(line, &mut world, [0, -3, 0].into()).ok();
        let far = Point::new([(1 << 60) - 1, -1 << 60, 2], [0.25, 0.0, 0.0]);
        assert_eq!(go("1152921504606846975.25, -1152921504606846976 2"), Some(far));
        assert_eq!([go("4,5"), go("4 6")], [[4, 70, 5], [4, -3, 6]].map(|it| Some(it.into())));
        assert_eq!(["", "1", "1,2,3,4", "1,x,3", "1152921504606846976,0,0"].map(go), [None; 5]);
    }
}
