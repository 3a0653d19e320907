//! Reading the values of arguments: coordinates, boxes, sizes and angles.
//!
//! A value of the wrong form is wrong usage. Whether it is in range is the library's to say.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use budwood::glam::{I64Vec3, UVec2};
use budwood::octree::{self, Region};
use budwood::world::Shard;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use serde::Serialize;

type Parsed<T> = Result<T, String>;

/// How help shows the value that [`bounds`] reads.
pub(crate) const BOX: &str = "X0,Y0,Z0,X1,Y1,Z1";

/// Keeps a list such as `-5,0,3` from being taken for a flag, by putting a space before it.
/// A file's name such as `-5,3.npy` is left as it is.
///
/// `clap` can be told to allow leading hyphens, but a list of values then swallows later flags.
pub(crate) fn shield_negative_list(argument: OsString) -> OsString {
    let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
    match argument.to_str() {
        Some(list)
            if list.starts_with('-') && list.contains(',') && list.split(',').all(is_number) =>
        {
            format!(" {list}").into()
        }
        _ => argument,
    }
}

/// `X,Y,Z` in whole numbers.
pub(crate) fn coordinate(text: &str) -> Parsed<I64Vec3> {
    list(text, whole).map(I64Vec3::from)
}

/// A half-open box, as `--box` reads it and as results show it.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct BoxArg {
    min: [i64; 3],
    max: [i64; 3],
}

impl BoxArg {
    pub(crate) fn region(self) -> octree::Result<Region> {
        Region::new(self.min, self.max)
    }
}

impl From<Region> for BoxArg {
    fn from(region: Region) -> Self {
        Self { min: region.min().into(), max: region.max().into() }
    }
}

impl fmt::Display for BoxArg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { min: [x0, y0, z0], max: [x1, y1, z1] } = self;
        write!(formatter, "{x0},{y0},{z0},{x1},{y1},{z1}")
    }
}

/// The lower corner of a box, and then the upper.
pub(crate) fn bounds(text: &str) -> Parsed<BoxArg> {
    let [x0, y0, z0, x1, y1, z1] = list(text, whole)?;
    let bounds = BoxArg { min: [x0, y0, z0], max: [x1, y1, z1] };
    match bounds.region() {
        Err(error @ octree::Error::InvertedRegion { .. }) => Err(error.to_string()),
        _ => Ok(bounds),
    }
}

/// `I/N`: one share of several.
pub(crate) fn shard(text: &str) -> Parsed<Shard> {
    let (index, count) = pair(text, &['/']).ok_or("expected a share and a count, as in 0/4")?;
    Shard::new(index, count).map_err(|error| error.to_string())
}

/// Two angles in degrees: one around the vertical, and one above the horizon.
pub(crate) fn direction(text: &str) -> Parsed<[f64; 2]> {
    let [around, above] = list(text, number)?;
    if above.abs() > 90.0 {
        return Err(format!("the second angle is {above}, and must be from -90 to 90"));
    }
    Ok([around, above])
}

/// `WxH`, in pixels.
pub(crate) fn size(text: &str) -> Parsed<UVec2> {
    let size = pair(text, &['x', 'X']).map(UVec2::from).filter(|size| size.min_element() > 0);
    size.ok_or("expected a width and a height from 1 up, as in 1280x720".into())
}

/// A finite number.
pub(crate) fn number(text: &str) -> Parsed<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("'{text}' is not a finite number"))
}

/// A number above `low` and below `high`.
pub(crate) fn between(low: f64, high: f64) -> impl Fn(&str) -> Parsed<f64> + Clone {
    move |text| match number(text)? {
        number if number <= low => Err(format!("it must be more than {low}")),
        number if number >= high => Err(format!("it must be less than {high}")),
        number => Ok(number),
    }
}

/// One of a few words, each of which stands for a value.
pub(crate) fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(word, _)| word)).try_map(|given| {
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
        chosen.map(|&(_, value)| value).ok_or("it is none of the choices")
    })
}

/// The path of a file with this extension, in any letter case.
pub(crate) fn file_ending(extension: &'static str) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| match path.extension() {
        Some(found) if found.eq_ignore_ascii_case(extension) => Ok(path),
        _ => Err(format!("the file's name must end in .{extension}")),
    })
}

fn pair(text: &str, separators: &[char]) -> Option<(u32, u32)> {
    let (first, second) = text.split_once(separators)?;
    first.parse().ok().zip(second.parse().ok())
}

/// `N` values with commas between.
pub(crate) fn list<T, const N: usize>(text: &str, item: fn(&str) -> Parsed<T>) -> Parsed<[T; N]> {
    let items = text.split(',').map(|text| item(text.trim())).collect::<Parsed<Vec<T>>>()?;
    let count = items.len();
    items.try_into().map_err(|_| format!("expected {N} numbers with commas between, not {count}"))
}

fn whole(text: &str) -> Parsed<i64> {
    text.parse().map_err(|_| format!("'{text}' is not a whole number from -2^60 to 2^60"))
}
