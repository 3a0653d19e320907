//! Boxes, points, choices and arrays, as they pass between the languages.

use budwood::octree::{Point, Region, Voxel};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

use crate::failure::{Result, invalid};

/// A box's lowest voxel, and its highest corner.
pub(crate) type Corners = [[i64; 3]; 2];
/// A voxel, and how far across it a point lies.
pub(crate) type Place = ([i64; 3], [f64; 3]);
pub(crate) type Column<'py, T> = Bound<'py, PyArray1<T>>;
pub(crate) type Triples<'py, T> = Bound<'py, PyArray2<T>>;

/// Stands in an array of ids for a voxel that has not been generated.
const UNSET: u16 = u16::MAX;

pub(crate) fn region([min, max]: Corners) -> Result<Region> {
    Ok(Region::new(min, max)?)
}

pub(crate) fn corners(region: Region) -> Corners {
    [region.min().into(), region.max().into()]
}

pub(crate) fn point((voxel, fraction): Place) -> Point {
    Point::new(voxel, fraction)
}

#[inline]
pub(crate) fn id_of(voxel: Voxel) -> u16 {
    voxel.material().map_or(UNSET, |id| id.get())
}

/// The value that a keyword argument names.
pub(crate) fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|(known, _)| known));
        invalid(format!("{what} is {name:?}, but must be one of {names:?}"))
    })
}

/// An array of three columns, which takes over the vector's memory.
pub(crate) fn triples<T: Element>(py: Python<'_>, rows: Vec<[T; 3]>) -> Result<Triples<'_, T>> {
    let count = rows.len();
    Ok(rows.into_flattened().into_pyarray(py).reshape([count, 3])?)
}
