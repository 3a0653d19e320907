//! A world's sites, and the anchors that its scene shows of them.

use budwood_octree::Point;

use super::{Edit, World};
use crate::command::Command;
use crate::document::Catalog;
use crate::entity::{Entity, Model};
use crate::error::Result;
use crate::instance::{Figures, InstanceId};
use crate::site::{Cell, OCTAHEDRON_KEY, Site, Sites, centred, model_key, octahedron};

impl World {
    /// The world's sites.
    pub fn sites(&self) -> &Sites {
        &self.ledger.document.catalog.sites
    }

    /// The sites whose anchors are figures of [`World::scene`] now, in order of id.
    pub fn anchors(&self) -> impl ExactSizeIterator<Item = &Site> {
        self.ledger.anchors.shown.iter()
    }

    /// Shows the anchors within `distance` of a point and hides the others, give or take a cell. Of more
    /// than 1,024, the nearest are shown.
    ///
    /// [`Streamer::step`](crate::Streamer::step) and [`World::generate_view`] see to this. Until then, those
    /// within 8,192 voxels of the origin show.
    pub fn show_anchors(&mut self, point: impl Into<Point>, distance: f64) {
        let (ledger, sight) = (&mut self.ledger, (Cell::of(point.into().voxel()), distance));
        if std::mem::replace(&mut ledger.anchors.sight, sight) != sight {
            let catalog = &ledger.document.catalog;
            ledger.anchors.follow(&mut ledger.figures, catalog, catalog);
        }
    }
}

impl Edit<'_> {
    /// The sites, with what this edit has changed.
    pub fn sites(&self) -> &Sites {
        &self.catalog.sites
    }

    /// Adds a site, and has its cells generated again. Whatever is stored there stays. Fails if another
    /// site has its id.
    ///
    /// ```
    /// use budwood_world::{Megastructure, Site, World};
    ///
    /// let mut world = World::generated(Megastructure::new(1))?;
    /// let site = Site::new(world.sites().next_id(), [4, 0, 4]);
    /// let middle = site.cell.center();
    /// let mut edit = world.edit()?;
    /// edit.add_site(site)?;
    /// edit.finish()?;
    /// assert_eq!((world.get(middle)?.get(), world.anchors().len()), (0, 1));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn add_site(&mut self, site: Site) -> Result<()> {
        self.catalog.sites.require_free(&site)?;
        self.perform(&Command::Site(site))
    }

    /// Removes a site, if it is there, and has its cells generated again.
    pub fn remove_site(&mut self, id: u64) -> Result<()> {
        self.perform(&Command::RemoveSite { id })
    }

    /// Keeps a model for anchors to show, and gives the name for [`Site::model`]: `name`, or `name~2` or
    /// so if another entity has that. It is drawn with its longest side as long as a cell's.
    pub fn add_site_model(&mut self, name: &str, model: Model) -> Result<String> {
        self.change(None, |Self { catalog, .. }| {
            let name = catalog.adopt(Entity::new(name, "site", model.clone()))?;
            catalog.palette.allocate(&model_key(&name), model.roles())?;
            Ok(name)
        })
    }
}

/// The anchors that are in a scene.
pub(super) struct Anchors {
    /// From where they are seen, and how far.
    sight: (Cell, f64),
    shown: Vec<Site>,
}

impl Anchors {
    const MOST: usize = 1024;

    pub(super) fn new() -> Self {
        Self { sight: (Cell::default(), 8192.0), shown: Vec::new() }
    }

    /// Makes the figures those of the sites that are in sight. Those that stay are left alone.
    pub(super) fn follow(&mut self, figures: &mut Figures, before: &Catalog, after: &Catalog) {
        let (Cell(home), distance) = self.sight;
        let mut near = after.sites.within(Cell(home).center(), distance + Cell::STRIDE as f64);
        if near.len() > Self::MOST {
            near.sort_by_key(|site| site.cell.0.manhattan_distance(home));
            near.truncate(Self::MOST);
            near.sort_unstable_by_key(|site| site.id);
        }
        // A model may come after its site.
        let has_same_models = before.entities.len() == after.entities.len()
            && before.palette.ranges().len() == after.palette.ranges().len();
        let old = std::mem::replace(&mut self.shown, near.into_iter().cloned().collect());
        let stays = |site: &Site, others: &[Site]| {
            let place = others.binary_search_by_key(&site.id, |other| other.id);
            has_same_models && place.is_ok_and(|place| others[place] == *site)
        };
        for site in old.iter().filter(|site| !stays(site, &self.shown)) {
            figures.remove(InstanceId::of_site(site.id));
        }
        for site in self.shown.iter().filter(|site| !stays(site, &old)) {
            if let Err(error) = show(figures, after, site) {
                log::warn!("the anchor of {:?} cannot be shown: {error}", site.name());
            }
        }
    }
}

fn show(figures: &mut Figures, catalog: &Catalog, site: &Site) -> Result<()> {
    let own = site.model.as_ref().and_then(|name| {
        let model = &catalog.entity(name).ok()?.model;
        let base = catalog.palette.ranges().get(&model_key(name))?.base;
        catalog.palette.require_roles(base, model.roles()).ok()?;
        Some(((model.clone(), centred(site, model)), base))
    });
    if let (None, Some(name)) = (&own, &site.model) {
        log::warn!("{:?} shows an octahedron: the world has no model {name:?}", site.name());
    }
    let ((model, transform), base) = match own {
        Some(own) => own,
        None => (octahedron(site)?, catalog.palette.slot_of(OCTAHEDRON_KEY, "body")?),
    };
    figures.insert(InstanceId::of_site(site.id), model, transform, base)
}
