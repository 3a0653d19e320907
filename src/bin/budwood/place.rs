//! Positions and boxes in arguments, which `--units map` puts on the world's map.

use budwood::glam::{DVec3, I64Vec3, Vec3Swizzles};
use budwood::octree::{Point, Region};
use budwood::world::{MapFrame, World};

use crate::failure::{Failure, Result};
use crate::values::{self, BoxArg};

/// What the positions in other arguments measure.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum PlaceUnits {
    /// The world's own coordinates
    #[default]
    Voxels,
    /// Easting, northing and height
    Map,
}

/// Numbers that must be whole, unless they are on a map. Which of the two is not known while they are parsed.
#[derive(Clone)]
pub(crate) struct Place<T, const N: usize> {
    in_voxels: std::result::Result<T, String>,
    numbers: [f64; N],
}

pub(crate) type VoxelPlace = Place<I64Vec3, 3>;
pub(crate) type BoxPlace = Place<BoxArg, 6>;

/// Points seen from above, each with its two numbers as x and y.
#[derive(Clone)]
pub(crate) struct LinePlace(Vec<Point>);

impl LinePlace {
    pub(crate) fn of(text: &str) -> std::result::Result<Self, String> {
        let numbers = Vec::from_iter(text.split(','));
        let (pairs @ [_, _, ..], []) = numbers.as_chunks() else {
            return Err(format!(
                "expected two numbers for each of two points or more, not {}",
                numbers.len()
            ));
        };
        let point = |[x, y]: &[&str; 2]| {
            format!("{x},{y},0").parse::<Point>().map_err(|error| error.to_string())
        };
        pairs.iter().map(point).collect::<std::result::Result<_, _>>().map(Self)
    }

    pub(crate) fn points(&self, map: Option<&MapFrame>) -> impl Iterator<Item = Point> {
        self.0.iter().map(move |&point| match map {
            Some(_) => off_map(point, map),
            None => Point::new(point.voxel().xzy(), point.fraction().xzy()),
        })
    }
}

impl PlaceUnits {
    /// The map that the positions are on, if they are on any.
    pub(crate) fn map_of(self, world: &World) -> Result<Option<MapFrame>> {
        match (self, world.map_frame()) {
            (Self::Voxels, _) => Ok(None),
            (Self::Map, Some(map)) => Ok(Some(map.clone())),
            (Self::Map, None) => Err(Failure::new(
                "--units map needs a world on a map, and no georeferenced file was imported into this one",
            )),
        }
    }
}

impl<T: Copy, const N: usize> Place<T, N> {
    fn parse(
        text: &str,
        whole: fn(&str) -> std::result::Result<T, String>,
    ) -> std::result::Result<Self, String> {
        let in_voxels = whole(text);
        match values::list(text, values::number) {
            Ok(numbers) => Ok(Self { in_voxels, numbers }),
            Err(problem) => Err(in_voxels.err().unwrap_or(problem)),
        }
    }

    /// Fails as wrong usage if the numbers do not suit their units. That can be told before a world is opened.
    pub(crate) fn check(&self, units: PlaceUnits, argument: &str) -> Result {
        if units == PlaceUnits::Map { Ok(()) } else { self.whole(argument).map(drop) }
    }

    fn whole(&self, argument: &str) -> Result<T> {
        self.in_voxels
            .clone()
            .map_err(|problem| Failure::usage(format!("invalid value for {argument}: {problem}")))
    }
}

impl VoxelPlace {
    pub(crate) fn of(text: &str) -> std::result::Result<Self, String> {
        Self::parse(text, values::coordinate)
    }

    pub(crate) fn voxel(&self, map: Option<&MapFrame>) -> Result<I64Vec3> {
        map.map_or_else(|| self.whole("a voxel"), |map| Ok(map.point_at(self.numbers).voxel()))
    }
}

impl BoxPlace {
    pub(crate) fn of(text: &str) -> std::result::Result<Self, String> {
        Self::parse(text, values::bounds)
    }

    pub(crate) fn region(&self, map: Option<&MapFrame>) -> Result<Region> {
        let Some(map) = map else { return Ok(self.whole("the box")?.region()?) };
        let [a, b] = [0, 3].map(|first| DVec3::from_slice(&self.numbers[first..]));
        Ok(map.region_between(a, b)?)
    }
}

/// A point of the world, for one whose coordinates are those of `map` if there is any.
pub(crate) fn off_map(point: Point, map: Option<&MapFrame>) -> Point {
    map.map_or(point, |map| map.point_at(point - Point::default()))
}
