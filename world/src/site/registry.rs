//! The sites of a world.

use std::fmt;
use std::sync::Arc;

use budwood_octree::Point;
use glam::I64Vec3;
use imbl::OrdMap;

use super::grid::SpatialHash;
use super::{Cell, Lattice, Mask, Site};
use crate::error::Result;
use crate::storage::table::changed_key;

/// Any number of [`Site`]s with distinct ids. It is cheap to clone.
///
/// ```
/// use budwood_world::{Mask, Sites};
///
/// let sites = Sites::from_json(br#"[{"id": 0, "cell": [4, 0, 4], "radius": [2, 1, 2]}]"#)?;
/// let is_empty = |x| sites.mask([x, 0, 4]).map(|mask| mask.is_empty(Mask::THRESHOLD));
/// assert_eq!([5, 6, 7].map(is_empty), [Some(true), Some(false), None]);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Sites(Arc<Registry>);

#[derive(Clone, Default)]
struct Registry {
    by_id: OrdMap<u64, Arc<Site>>,
    grid: SpatialHash,
}

impl Sites {
    /// Adds a site. Fails if another has its id, or its numbers are out of range.
    pub fn add(&mut self, site: Site) -> Result<()> {
        self.require_free(&site)?;
        self.put(site)
    }

    /// Removes a site, if it is there.
    pub fn remove(&mut self, id: u64) {
        if let Some(site) = self.0.by_id.get(&id).cloned() {
            let registry = Arc::make_mut(&mut self.0);
            registry.by_id.remove(&id);
            registry.grid.remove(&site);
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.by_id.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The site with this id.
    pub fn get(&self, id: u64) -> Option<&Site> {
        self.0.by_id.get(&id).map(Arc::as_ref)
    }

    /// All of them, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Site> {
        self.0.by_id.values().map(Arc::as_ref)
    }

    /// The lowest id that no site has.
    pub fn next_id(&self) -> u64 {
        (0..).zip(self.0.by_id.keys()).take_while(|&(place, &id)| place == id).count() as u64
    }

    /// What the sites do to a cell. Where they overlap the lowest blend wins, and then the lowest id.
    ///
    /// Its time does not depend on the sites elsewhere.
    #[inline]
    pub fn mask(&self, cell: impl Into<Cell>) -> Option<Mask<'_>> {
        let cell = cell.into();
        let masks = self.0.grid.at(cell).filter_map(|site| site.mask(cell));
        masks.min_by(|a, b| a.blend.total_cmp(&b.blend).then(a.site.id.cmp(&b.site.id)))
    }

    /// The site whose anchor is in this cell; of several, that with the lowest id.
    pub fn anchored_at(&self, cell: impl Into<Cell>) -> Option<&Site> {
        self.mask(cell).filter(|mask| mask.is_anchor).map(|mask| mask.site)
    }

    /// The sites whose anchors are centred within `distance` voxels of a point, in order of id.
    pub fn within(&self, point: impl Into<Point>, distance: f64) -> Vec<&Site> {
        let point = point.into();
        let is_near = |site: &&Site| distance_to(site, point) <= distance;
        let stride = Lattice::current().stride() as f64;
        let reach = I64Vec3::splat(((distance / stride) as i64).clamp(0, 1 << 60) + 1);
        let home = Cell::of(point.voxel()).0;
        let grid = &self.0.grid;
        let cells = [home - reach, home + reach];
        if grid.cost(cells) > self.len() as f64 {
            return self.iter().filter(is_near).collect();
        }
        let mut sites: Vec<_> = grid.among(cells).filter(is_near).collect();
        sites.sort_unstable_by_key(|site| site.id);
        sites.dedup_by_key(|site| site.id);
        sites
    }

    /// The site whose anchor is centred nearest to a point; of several, that with the lowest id.
    pub fn nearest(&self, point: impl Into<Point>) -> Option<&Site> {
        let point = point.into();
        // From a few cells to the whole world.
        let mut balls =
            (12..=64).step_by(2).map(|power| self.within(point, (1u128 << power) as f64));
        let sites = balls.find(|sites| !sites.is_empty())?;
        sites.into_iter().min_by(|a, b| distance_to(a, point).total_cmp(&distance_to(b, point)))
    }

    /// The sites whose anchors may lie within `distance` voxels of a point in `cell`.
    pub(crate) fn near_cell(&self, cell: Cell, distance: f64) -> Vec<&Site> {
        self.within(cell.center(), distance + Lattice::current().stride() as f64)
    }

    pub(crate) fn require_free(&self, site: &Site) -> Result<()> {
        let taken = |other: &Site| format!("its id is taken by the site at cell {}", other.cell);
        self.get(site.id).map_or(Ok(()), |other| Err(site.invalid(taken(other))))
    }

    /// Adds or replaces a site.
    pub(crate) fn put(&mut self, site: Site) -> Result<()> {
        site.validate()?;
        self.remove(site.id);
        let registry = Arc::make_mut(&mut self.0);
        let site = Arc::new(site);
        registry.grid.insert(&site);
        registry.by_id.insert(site.id, site);
        Ok(())
    }

    /// The ids of the sites that are new, gone or different, at the cost of the change.
    pub(crate) fn changed_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = u64> {
        earlier.0.by_id.diff(&self.0.by_id).map(|item| *changed_key(item))
    }
}

fn distance_to(site: &Site, point: Point) -> f64 {
    (Point::from(site.cell.center()) - point).length()
}

impl PartialEq for Sites {
    fn eq(&self, other: &Self) -> bool {
        self.changed_since(other).next().is_none()
    }
}

impl fmt::Debug for Sites {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
