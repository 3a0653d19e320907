//! The figures of a world's scene: its instances in their live poses, and the anchors of nearby sites.

use std::sync::{Arc, OnceLock};

use budwood_octree::Point;

use crate::document::Catalog;
use crate::error::Result;
use crate::id::InstanceId;
use crate::instance::{Figure, Figures, Instance};
use crate::site::{Cell, DefaultAnchor, Lattice, Site, centred, model_key};
use crate::storage::lazy::try_init;

/// Of more anchors than this, the nearest are shown.
const MAX_ANCHORS: usize = 1024;

/// The figures that a world shows now. It is cheap to clone.
#[derive(Clone)]
pub(super) struct LiveScene {
    /// Built when first needed, so that opening and editing a world read no instance.
    figures: OnceLock<Figures>,
    range: AnchorRange,
    /// The sites whose anchors show, in order of id.
    anchors: Arc<[Site]>,
}

/// The ball within which anchors are shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct AnchorRange {
    /// The cell at its centre, so that the range changes only when the eye enters another.
    cell: Cell,
    /// Its radius, in voxels.
    distance: f64,
}

impl AnchorRange {
    pub(super) fn new(eye: Point, distance: f64) -> Self {
        Self { cell: Cell::of(eye.voxel()), distance }
    }
}

impl Default for AnchorRange {
    fn default() -> Self {
        Self { cell: Cell::default(), distance: 8192.0 }
    }
}

impl LiveScene {
    /// With every instance as it is saved.
    pub(super) fn new(catalog: &Catalog, range: AnchorRange) -> Self {
        Self { figures: OnceLock::new(), range, anchors: anchors_in_range(catalog, range).into() }
    }

    pub(super) fn anchor_range(&self) -> AnchorRange {
        self.range
    }

    pub(super) fn anchors(&self) -> &[Site] {
        &self.anchors
    }

    pub(super) fn figures(&self, catalog: &Catalog) -> Result<&Figures> {
        try_init(&self.figures, || {
            let mut figures = Figures::default();
            for row in catalog.instances.iter() {
                row.and_then(|(id, instance)| show_instance(&mut figures, catalog, *id, instance))?;
            }
            self.anchors.iter().for_each(|site| show_anchor(&mut figures, catalog, site));
            Ok(figures)
        })
    }

    pub(super) fn figures_mut(&mut self, catalog: &Catalog) -> Result<&mut Figures> {
        self.figures(catalog)?;
        Ok(self.figures.get_mut().expect("they have just been built"))
    }

    /// Shows each instance and anchor that has changed as it now is. The others keep their live poses.
    pub(super) fn follow(&mut self, [before, after]: [&Catalog; 2]) -> Result<()> {
        if let Some(figures) = self.figures.get_mut() {
            for [old, new] in after.instances.changes_since(&before.instances)? {
                old.into_iter().for_each(|&(id, _)| figures.remove(id));
                new.map_or(Ok(()), |(id, instance)| show_instance(figures, after, *id, instance))?;
            }
        }
        let changes = after.entities.changes_since(&before.entities)?;
        if let Some(figures) = self.figures.get_mut() {
            // An entity may have gone, and another come under its id, with the same instances.
            for entity in changes.iter().filter_map(|[old, new]| old.and(*new)) {
                for row in after.instances.iter() {
                    let (id, instance) = row?;
                    if instance.entity == entity.id {
                        figures.remove(*id);
                        show_instance(figures, after, *id, instance)?;
                    }
                }
            }
        }
        // A model may come after its site.
        let ranges = |catalog: &Catalog| catalog.palette.ranges().len();
        let has_same_models = changes.is_empty() && ranges(before) == ranges(after);
        if !has_same_models || before.sites != after.sites {
            self.update_anchors(after, has_same_models);
        }
        Ok(())
    }

    pub(super) fn look_from(&mut self, catalog: &Catalog, range: AnchorRange) {
        if std::mem::replace(&mut self.range, range) != range {
            self.update_anchors(catalog, true);
        }
    }

    fn update_anchors(&mut self, catalog: &Catalog, has_same_models: bool) {
        let old =
            std::mem::replace(&mut self.anchors, anchors_in_range(catalog, self.range).into());
        let Some(figures) = self.figures.get_mut() else { return };
        let stays = |site: &Site, others: &[Site]| {
            let place = others.binary_search_by_key(&site.id, |other| other.id);
            has_same_models && place.is_ok_and(|place| others[place] == *site)
        };
        for site in old.iter().filter(|site| !stays(site, &self.anchors)) {
            figures.remove(InstanceId::of_site(site.id));
        }
        for site in self.anchors.iter().filter(|site| !stays(site, &old)) {
            show_anchor(figures, catalog, site);
        }
    }
}

fn anchors_in_range(catalog: &Catalog, AnchorRange { cell, distance }: AnchorRange) -> Vec<Site> {
    // Without its lattice, a site has no known place.
    if !Lattice::is_registered() {
        return Vec::new();
    }
    let mut near = catalog.sites.near_cell(cell, distance);
    if near.len() > MAX_ANCHORS {
        near.sort_by_key(|site| site.cell.0.manhattan_distance(cell.0));
        near.truncate(MAX_ANCHORS);
        near.sort_unstable_by_key(|site| site.id);
    }
    near.into_iter().cloned().collect()
}

fn show_instance(
    figures: &mut Figures,
    catalog: &Catalog,
    id: InstanceId,
    instance: &Instance,
) -> Result<()> {
    let model = catalog.entity(&instance.entity)?.model.clone();
    catalog.palette.require_roles(instance.base, model.roles())?;
    figures.insert(id, model, instance.transform, instance.base)
}

fn show_anchor(figures: &mut Figures, catalog: &Catalog, site: &Site) {
    let id = InstanceId::of_site(site.id);
    let own = site.model.as_ref().and_then(|name| {
        let model = &catalog.entity(name).ok()?.model;
        let base = catalog.palette.ranges().get(model_key(name)).ok()??.base;
        catalog.palette.require_roles(base, model.roles()).ok()?;
        Some((model, base))
    });
    let shown = match (own, DefaultAnchor::registered()) {
        (Some((model, base)), _) => figures.insert(id, model.clone(), centred(site, model), base),
        (None, Some(anchor)) => {
            if let Some(name) = &site.model {
                log::warn!(
                    "{:?} shows {}: the world has no model {name:?}",
                    site.name(),
                    anchor.name
                );
            }
            anchor.figure(site, &catalog.palette).and_then(|Figure { model, transform, base }| {
                figures.insert(id, model, transform, base)
            })
        }
        (None, None) => Ok(()),
    };
    if let Err(error) = shown {
        log::warn!("the anchor of {:?} cannot be shown: {error}", site.name());
    }
}
