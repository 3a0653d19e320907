//! Markers: things that a game places in the world and that have no voxels, such as spawn points.

use std::collections::BTreeMap;

use budwood_octree::{Point, Region};
use glam::{DQuat, DVec3};

use crate::error::{Error, Result};

/// A named set of [`Object`]s.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectLayer {
    /// Whether an editor is to show its objects: `true` by default.
    pub is_visible: bool,
    /// Whatever a program wants to keep with it.
    pub properties: BTreeMap<String, String>,
}

impl Default for ObjectLayer {
    fn default() -> Self {
        Self { is_visible: true, properties: BTreeMap::new() }
    }
}

/// A marker. Budwood keeps it, and gives it no meaning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its type, such as `spawn` or `trigger`.
    pub kind: String,
    /// Its centre.
    pub position: Point,
    /// Its extent along its own axes, in voxels: zero for a point.
    pub size: DVec3,
    /// How it is turned about its centre.
    pub rotation: DQuat,
    /// Whatever a program wants to keep with it.
    pub properties: BTreeMap<String, String>,
}

impl Object {
    /// A point that is not turned.
    pub fn new(kind: impl Into<String>, position: impl Into<Point>) -> Self {
        let kind = kind.into();
        let position = position.into();
        Self {
            kind,
            position,
            size: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            properties: BTreeMap::new(),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        Region::voxel(self.position.voxel())?;
        let problem = if self.position.fraction().is_nan() {
            "its position is not finite".into()
        } else if !self.size.is_finite() || self.size.min_element() < 0.0 {
            format!("its size is {}, but must be finite and not negative", self.size)
        } else if !self.rotation.length_recip().is_normal() {
            format!("its rotation is {}, but must be finite and not zero", self.rotation)
        } else {
            return Ok(());
        };
        Err(Error::InvalidObject(problem))
    }
}
