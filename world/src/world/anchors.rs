//! The figures that a scene shows of its sites.

use crate::document::Catalog;
use crate::error::Result;
use crate::id::InstanceId;
use crate::instance::Figures;
use crate::site::{Cell, OCTAHEDRON_KEY, Site, centred, model_key, octahedron};

/// The anchors that are in a scene.
pub(super) struct Anchors {
    /// From where they are seen, and how far.
    pub(super) sight: (Cell, f64),
    pub(super) shown: Vec<Site>,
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
