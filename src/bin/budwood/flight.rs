//! The camera path of `render --path`, and the names of its frames.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use budwood::backend::decode_text;
use budwood::octree::Point;
use budwood::world::render::{Camera, Vantage};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::failure::{Failure, FileContext, Result};

/// The largest file, which holds hours of frames.
const MAX_BYTES: u64 = 64 << 20;
/// The most digits that a frame's number is padded to.
const MAX_WIDTH: usize = 20;

/// Where the camera is in one frame.
pub(crate) struct Pose {
    pub(crate) vantage: Vantage,
    /// The seconds that move ripples and clouds, if the line gives them.
    pub(crate) time: Option<f32>,
}

/// Numbers are kept as text, since a float cannot hold a position far from the origin.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line<'a> {
    #[serde(borrow)]
    eye: [&'a RawValue; 3],
    #[serde(borrow)]
    target: [&'a RawValue; 3],
    time: Option<f32>,
}

/// Reads a pose from each line of JSON.
pub(crate) fn read(path: &Path) -> Result<Vec<Pose>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .in_file(path)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(format!("a path may have {} MiB", MAX_BYTES >> 20)).in_file(path);
    }
    let text = decode_text(&bytes).in_file(path)?;
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let pose = |(number, line)| parse(line).map_err(|error| format!("line {number}: {error}"));
    let poses = lines.map(pose).collect::<Result<Vec<_>, _>>().in_file(path)?;
    if poses.is_empty() {
        return Err(r#"it has no line like {"eye": [0, 9, 40], "target": [0, 0, 0]}"#)
            .in_file(path);
    }
    Ok(poses)
}

fn parse(line: &str) -> Result<Pose> {
    let Line { eye, target, time } = serde_json::from_str(line).map_err(|error| {
        // The line's own number stands before this.
        Failure::new(error.to_string().replace(" at line 1 column ", " at column "))
    })?;
    let point = |numbers: [&RawValue; 3]| numbers.map(RawValue::get).join(",").parse::<Point>();
    let eye = point(eye)?;
    let target = point(target)?;
    Camera::look_at(eye, target)?;
    if let Some(time) = time.filter(|time| !(0.0..=1e8).contains(time)) {
        return Err(Failure::new(format!("the time is {time} seconds, but must be from 0 to 1e8")));
    }
    Ok(Pose { vantage: Vantage::LookAt { eye, target }, time })
}

/// A file's name with `%d` or `%04d` in it, as in `printf`.
pub(crate) struct FrameNames {
    folder: PathBuf,
    before: String,
    width: usize,
    after: String,
}

impl FrameNames {
    pub(crate) fn new(pattern: &Path) -> Result<Self> {
        let name = pattern.file_name().unwrap_or_default().to_string_lossy();
        let mut fields = name.match_indices('%').filter_map(|(start, _)| {
            let (digits, after) = name[start + 1..].split_once('d')?;
            let width =
                if digits.is_empty() { 0 } else { digits.strip_prefix('0')?.parse().ok()? };
            (width <= MAX_WIDTH).then_some((&name[..start], width, after))
        });
        let (Some((before, width, after)), None) = (fields.next(), fields.next()) else {
            return Err(Failure::usage(
                "for many frames, the output's name needs one place for the frame's number, as in frame%04d.png",
            ));
        };
        let folder = pattern.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { folder, before: before.into(), width, after: after.into() })
    }

    pub(crate) fn of(&self, frame: usize) -> PathBuf {
        let Self { folder, before, width, after } = self;
        folder.join(format!("{before}{frame:0width$}{after}"))
    }
}
