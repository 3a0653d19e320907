//! Keyframe animations, and the poses that they pass through.

use glam::{DQuat, DVec3};

use crate::error::{Error, Result};

/// How a rig moves over time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Animation")]
pub struct Clip {
    /// Names it among an entity's clips.
    pub name: String,
    /// Its length in seconds, above zero.
    pub duration: f64,
    /// Whether it starts again at its end, going from its last keys back to its first. Otherwise it
    /// holds its last pose.
    pub is_looped: bool,
    /// How bones turn. A bone with no track stays at rest.
    pub tracks: Vec<Track>,
    /// How the whole body is moved, in cells, at times in seconds that rise.
    pub root_offsets: Vec<(f64, DVec3)>,
}

/// How one bone turns about its head, relative to its parent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The bone's number.
    pub bone: usize,
    /// Its rotations, at times in seconds that rise.
    pub keys: Vec<(f64, DQuat)>,
}

/// One moment of a movement.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// The bones that are not at rest, by number, each with its turn relative to its parent.
    pub rotations: Vec<(usize, DQuat)>,
    /// How far the whole body is moved.
    pub root_offset: DVec3,
}

impl Track {
    /// The track of one bone.
    pub fn new(bone: usize, keys: impl IntoIterator<Item = (f64, DQuat)>) -> Self {
        Self { bone, keys: keys.into_iter().collect() }
    }
}

impl Clip {
    /// A clip in which nothing moves yet.
    pub fn new(name: impl Into<String>, duration: f64, is_looped: bool) -> Self {
        Self {
            name: name.into(),
            duration,
            is_looped,
            tracks: Vec::new(),
            root_offsets: Vec::new(),
        }
    }

    /// The pose after `time` seconds. Fails if the clip's numbers make no sense.
    pub fn pose(&self, time: f64) -> Result<Pose> {
        self.validate()?;
        if !time.is_finite() {
            return Err(Error::InvalidRig(format!("the time is {time}, but must be finite")));
        }
        let time = if self.is_looped { time.rem_euclid(self.duration) } else { time };
        let turn = |a: DQuat, b: DQuat, share| a.normalize().slerp(b.normalize(), share);
        let rotation = |track: &Track| Some((track.bone, self.sample(&track.keys, time, turn)?));
        Ok(Pose {
            rotations: self.tracks.iter().filter_map(rotation).collect(),
            root_offset: self.sample(&self.root_offsets, time, DVec3::lerp).unwrap_or_default(),
        })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        fn is_sound<T>(keys: &[(f64, T)], duration: f64, is_valid: impl Fn(&T) -> bool) -> bool {
            keys.is_sorted_by(|a, b| a.0 < b.0)
                && keys
                    .iter()
                    .all(|(time, value)| (0.0..=duration).contains(time) && is_valid(value))
        }
        let Self { name, duration, .. } = self;
        let turns =
            |track: &Track| is_sound(&track.keys, *duration, |turn| turn.length().is_normal());
        let problem = if !(duration.is_finite() && *duration > 0.0) {
            format!("the clip {name:?} lasts {duration} seconds, but must last above zero")
        } else if !self.tracks.iter().all(turns)
            || !is_sound(&self.root_offsets, *duration, |offset| offset.is_finite())
        {
            format!(
                "the keys of the clip {name:?} must be finite, and their times rise from 0 to {duration}"
            )
        } else {
            return Ok(());
        };
        Err(Error::InvalidRig(problem))
    }

    fn sample<T: Copy>(
        &self,
        keys: &[(f64, T)],
        time: f64,
        blend: impl Fn(T, T, f64) -> T,
    ) -> Option<T> {
        let first = *keys.first()?;
        let last = *keys.last()?;
        let (before, after) = match keys.partition_point(|key| key.0 <= time) {
            0 if self.is_looped => ((last.0 - self.duration, last.1), first),
            0 => return Some(first.1),
            next if next < keys.len() => (keys[next - 1], keys[next]),
            _ if self.is_looped && time < first.0 + self.duration => {
                (last, (first.0 + self.duration, first.1))
            }
            _ => return Some(last.1),
        };
        Some(blend(before.1, after.1, (time - before.0) / (after.0 - before.0)))
    }
}
