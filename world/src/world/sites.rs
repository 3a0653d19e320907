//! A world's sites.

use budwood_octree::Point;

use super::{Edit, World};
use crate::command::Command;
use crate::entity::{Entity, Model};
use crate::error::Result;
use crate::site::{Site, Sites, model_key};

impl World {
    /// The world's sites.
    pub fn sites(&self) -> &Sites {
        &self.catalog().sites
    }

    /// The sites whose anchors are figures of [`World::scene`] now, in order of id.
    pub fn anchors(&self) -> impl ExactSizeIterator<Item = &Site> {
        self.state.anchors().iter()
    }

    /// Shows the anchors within `distance` of a point and hides the others, give or take a cell. Of more
    /// than 1,024, the nearest are shown.
    ///
    /// [`Streamer::step`](crate::Streamer::step) and [`World::generate_view`] see to this. Until then, those
    /// within 8,192 voxels of the origin show.
    pub fn show_anchors(&mut self, point: impl Into<Point>, distance: f64) {
        self.state.show_anchors(point.into(), distance);
    }
}

impl Edit<'_> {
    /// The sites, with what this edit has changed.
    pub fn sites(&self) -> &Sites {
        &self.content.catalog.sites
    }

    /// Adds a site, and has its cells generated again. Whatever is stored there stays. Fails if another
    /// site has its id.
    ///
    /// ```
    /// use budwood_generators::Megastructure;
    /// use budwood_world::{Site, World};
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
        self.content.catalog.sites.require_free(&site)?;
        self.perform(&Command::Site(site))
    }

    /// Removes a site, if it is there, and has its cells generated again.
    pub fn remove_site(&mut self, id: u64) -> Result<()> {
        self.perform(&Command::RemoveSite { id })
    }

    /// Keeps a model for anchors to show, and gives the name for [`Site::model`]: `name`, or `name~2` or
    /// so if another entity has that. It is drawn with its longest side as long as a cell's.
    pub fn add_site_model(&mut self, name: &str, model: Model) -> Result<String> {
        self.change(None, |this| {
            let catalog = &mut this.content.catalog;
            let name = catalog.adopt(&Entity::new(name, "site", model.clone()))?;
            catalog.palette.allocate(&model_key(&name), model.roles())?;
            Ok(name)
        })
    }
}
