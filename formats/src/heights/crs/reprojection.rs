//! From the coordinates of one system to those of another, by `proj4rs`.

use glam::DVec2;
use proj4rs::Proj;
use proj4rs::adaptors::transform_xyz;

use super::name::{Definition, title_of};
use super::{CrsResult, Ellipsoid};

/// The parameters that say where a datum lies, and those that give its ellipsoid.
const DATUM_WORDS: [&str; 3] = ["+datum=", "+towgs84=", "+nadgrids="];
const ELLIPSOID_WORDS: [&str; 7] = ["+ellps=", "+a=", "+b=", "+rf=", "+f=", "+es=", "+R="];
/// Ellipsoids are the same if their axes differ by less than this many metres.
const SAME_AXIS: f64 = 0.5;

/// The way between a file's system and a world's. Heights are left as they are.
pub(in crate::heights) struct Reprojection {
    /// The file's and the world's, unless they are the same.
    systems: Option<[System; 2]>,
    /// For each of the two that has longitudes, a whole turn in its unit.
    turns: [Option<f64>; 2],
}

struct System {
    proj: Proj,
    /// What one of its units is in PROJ's, whose angles are radians.
    unit: f64,
}

impl Reprojection {
    /// Fails if only one of the two has a name, or they cannot be related.
    pub(in crate::heights) fn between(file: Option<&str>, world: Option<&str>) -> CrsResult<Self> {
        let names = match (file, world) {
            (Some(file), Some(world)) => [file, world],
            (None, None) => return Ok(Self { systems: None, turns: [None; 2] }),
            (None, Some(world)) => {
                return Err(format!(
                    "it names no coordinate system, and the world is in {}",
                    title_of(world)
                ));
            }
            (Some(file), None) => {
                return Err(format!(
                    "it is in {}, and the world's map names no coordinate system",
                    title_of(file)
                ));
            }
        };
        let definitions = names.map(Definition::of);
        let turns = definitions.each_ref().map(|it| Some(360.0 / it.as_ref().ok()?.degrees?));
        if names[0] == names[1] {
            return Ok(Self { systems: None, turns });
        }
        let [file, world] = definitions;
        let systems = file.and_then(|file| related([file, world?])).map_err(|cause| {
            let [file, world] = names.map(title_of);
            format!("its system, {file}, cannot be related to the world's, {world}, since {cause}")
        })?;
        Ok(Self { systems: Some(systems), turns })
    }

    /// A position of the file in the world's system, or NaN if it has none there. Of all that a longitude
    /// could be called, it gives the nearest to `near`.
    pub(in crate::heights) fn to_world(&self, position: DVec2, near: f64) -> DVec2 {
        self.convert(position, [0, 1], near)
    }

    /// The same, the other way.
    pub(in crate::heights) fn to_file(&self, position: DVec2, near: f64) -> DVec2 {
        self.convert(position, [1, 0], near)
    }

    fn convert(&self, mut position: DVec2, [from, to]: [usize; 2], near: f64) -> DVec2 {
        if let Some(systems) = &self.systems {
            let DVec2 { x, y } = position * systems[from].unit;
            let moved = transform_xyz(&systems[from].proj, &systems[to].proj, x, y, 0.0);
            position = moved.map_or(DVec2::NAN, |(x, y, _)| DVec2::new(x, y) / systems[to].unit);
        }
        if let Some(turn) = self.turns[to] {
            position.x -= turn * ((position.x - near) / turn).round();
        }
        position
    }
}

/// Two systems, ready to be converted between.
///
/// Many a `.prj` file names its datum and does not say where that lies. Passing over that would misplace a
/// map by up to hundreds of metres, unless both systems have the one datum.
fn related(definitions: [Definition; 2]) -> CrsResult<[System; 2]> {
    let parse = |text: &str| {
        Proj::from_proj_string(text).map_err(|error| format!("{text:?} is not supported ({error})"))
    };
    let [first, second] = definitions.each_ref().map(|it| parse(&it.proj));
    let axes = [first?, second?].map(|proj| DVec2::from(proj.ellipse_parameters()));
    let is_located = |nth: usize| is_global(axes[nth]) || has_shift(&definitions[nth].proj);
    let shifts = is_located(0) && is_located(1);
    if !shifts && !axes[0].abs_diff_eq(axes[1], SAME_AXIS) {
        return Err("their datums differ, and the shift between those is not given".into());
    }
    let [file, world] = [0, 1].map(|nth| {
        let Definition { proj, degrees } = &definitions[nth];
        let text = if !shifts {
            with_datum(proj, &format!("+a={} +b={}", axes[nth].x, axes[nth].y))
        } else if proj.split_whitespace().any(|word| starts_with_any(word, &DATUM_WORDS)) {
            proj.clone()
        } else {
            // With no datum at all on one side, PROJ would leave out the other side's shift too.
            format!("{proj} +towgs84=0,0,0")
        };
        parse(&text).map(|proj| System { proj, unit: degrees.map_or(1.0, f64::to_radians) })
    });
    Ok([file?, world?])
}

/// Whether an ellipsoid is that of the datums which lie within a metre or two of WGS 84.
fn is_global(axes: DVec2) -> bool {
    let Ellipsoid { radius, eccentricity_squared } = Ellipsoid::WGS_84;
    axes.abs_diff_eq(DVec2::new(radius, radius * (1.0 - eccentricity_squared).sqrt()), SAME_AXIS)
}

/// Whether a PROJ string says where its datum lies. Zeros are what is written where that is not known.
fn has_shift(definition: &str) -> bool {
    definition.split_whitespace().any(|word| match word.strip_prefix("+towgs84=") {
        Some(numbers) => numbers.split(',').any(|number| number.parse() != Ok(0.0)),
        None => starts_with_any(word, &DATUM_WORDS),
    })
}

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.starts_with(start))
}

/// A PROJ string with the datum and the ellipsoid of another.
pub(super) fn with_datum(definition: &str, other: &str) -> String {
    let is_of_datum = |word: &&str| {
        starts_with_any(word, &DATUM_WORDS) || starts_with_any(word, &ELLIPSOID_WORDS)
    };
    let own = definition.split_whitespace().filter(|word| !is_of_datum(word));
    Vec::from_iter(own.chain(other.split_whitespace().filter(is_of_datum))).join(" ")
}
