//! Places that are kept free for landmarks, and the mask that they lay over a lattice of cells.

mod anchor;
mod cell;
mod grid;
mod json;
mod lattice;
mod registry;
mod scattered;

use std::borrow::Cow;

use budwood_octree::Region;
use glam::{I64Vec3, UVec3};

pub use self::anchor::DefaultAnchor;
pub(crate) use self::anchor::{DEFAULT_ANCHOR_KEY, centred, model_key};
pub use self::cell::Cell;
pub(crate) use self::json::SiteJson;
pub use self::lattice::Lattice;
pub use self::registry::Sites;
use crate::error::{Error, Result};
use crate::id::InstanceId;

/// A pocket in a world of [`Cell`]s, with an *anchor* at its middle for a landmark.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// Tells it from the other sites of its world. It is below 2^53, so that JSON holds it exactly.
    pub id: u64,
    /// The cell of its anchor.
    pub cell: Cell,
    /// How many cells its mask reaches beyond that, along each axis: up to [`Site::MAX_RADIUS`].
    pub radius: UVec3,
    /// Its name for people: any text of up to 1,024 bytes.
    pub label: String,
    /// What its anchor shows, by the name that [`Edit::add_site_model`](crate::Edit::add_site_model)
    /// gave. With none, or with a name that the world lacks, that is the [`DefaultAnchor`]: an octahedron.
    pub model: Option<String>,
}

/// What a [`Site`] does to one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mask<'a> {
    /// The site.
    pub site: &'a Site,
    /// Rises from 0 at the anchor to nearly 1 at the edge. It scales the relief of a cell that stays.
    pub blend: f64,
    /// Whether it is the cell of the anchor.
    pub is_anchor: bool,
}

impl Mask<'_> {
    /// The usual blend below which a cell is empty.
    pub const THRESHOLD: f64 = 0.85;

    /// Whether the cell holds no structure. That of an anchor never does.
    pub fn is_empty(&self, threshold: f64) -> bool {
        self.is_anchor || self.blend < threshold
    }
}

impl Site {
    /// The largest radius, in cells.
    pub const MAX_RADIUS: u32 = 1_000_000;
    const LONGEST_TEXT: usize = 1024;

    /// A site with the radii (2, 1, 2), no label and no model.
    pub fn new(id: u64, cell: impl Into<Cell>) -> Self {
        let radius = UVec3::new(2, 1, 2);
        Self { id, cell: cell.into(), radius, label: String::new(), model: None }
    }

    /// Its label, or `site 3` or so if that is empty.
    pub fn name(&self) -> Cow<'_, str> {
        if self.label.is_empty() {
            format!("site {}", self.id).into()
        } else {
            (&self.label).into()
        }
    }

    /// The voxels of the cells that it masks.
    pub fn region(&self) -> Region {
        let [first, last] = self.reach().map(|cell| Cell(cell).region());
        Region::clamped(first.min(), last.max())
    }

    /// What it alone does to a cell, if that is within its radius on every axis.
    #[inline]
    pub fn mask(&self, cell: Cell) -> Option<Mask<'_>> {
        // Sites lie far from the ends of the integers, so a way that wraps is still long.
        let way = cell.0.wrapping_sub(self.cell.0);
        let radius = self.radius.as_u64vec3();
        let is_within = way.as_u64vec3().wrapping_add(radius).cmple(2 * radius);
        (is_within.x & is_within.y & is_within.z).then(|| {
            // The half keeps a radius of 0 finite, and softens the outer shell.
            let share = (way.as_dvec3().abs() / (self.radius.as_dvec3() + 0.5)).max_element();
            let blend = share * share * (3.0 - 2.0 * share);
            Mask { site: self, blend, is_anchor: way == I64Vec3::ZERO }
        })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { id, cell, radius, .. } = *self;
        let longest = self.label.len().max(self.model.as_ref().map_or(0, String::len));
        let limit = Lattice::current().limit();
        let problem = if id >= InstanceId::LIMIT {
            "its id must be below 2^53".into()
        } else if cell.0.to_array().iter().any(|at| at.unsigned_abs() > limit as u64) {
            format!("its cell is {cell}, but cells reach only {limit} each way")
        } else if radius.max_element() > Self::MAX_RADIUS {
            format!("its radius is {radius}, but each must be from 0 to {}", Self::MAX_RADIUS)
        } else if longest > Self::LONGEST_TEXT {
            format!("its label or model has {longest} bytes, and may have {}", Self::LONGEST_TEXT)
        } else {
            return Ok(());
        };
        Err(self.invalid(problem))
    }

    pub(crate) fn invalid(&self, problem: impl Into<String>) -> Error {
        Error::InvalidSite { site: describe(self.id, &self.label), problem: problem.into() }
    }

    /// The lowest and the highest cell that it masks.
    fn reach(&self) -> [I64Vec3; 2] {
        let radius = self.radius.as_i64vec3();
        [self.cell.0.saturating_sub(radius), self.cell.0.saturating_add(radius)]
    }
}

/// Names a site in an error.
fn describe(id: u64, label: &str) -> String {
    match label.chars().take(64).collect::<String>() {
        start if start.is_empty() => format!("site {id}"),
        start => format!("site {id} ({start:?})"),
    }
}
