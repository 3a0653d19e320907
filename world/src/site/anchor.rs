//! What stands at the middle of a site.

use budwood_octree::Point;

use super::{Lattice, Site};
use crate::entity::Model;
use crate::error::Result;
use crate::instance::Figure;
use crate::palette::{Palette, RoleDef};
use crate::place::Transform;

/// The palette's key for the roles of the [`DefaultAnchor`].
pub(crate) const DEFAULT_ANCHOR_KEY: &str = "site.anchor";

/// The landmark that a site shows if it has no model of its own. `budwood-generators`
/// [registers](crate::register) an octahedron, and a program has at most one.
#[derive(Debug)]
pub struct DefaultAnchor {
    pub(crate) name: &'static str,
    roles: fn() -> Vec<RoleDef>,
    model: fn() -> Result<Model>,
    scale: f64,
}

inventory::collect!(DefaultAnchor);

impl DefaultAnchor {
    /// `name` is what a warning calls it, with its article. `roles` gives those of the model, and is
    /// apart so that adding a site need not make that. `scale` is the width of its cells in voxels.
    pub const fn new(
        name: &'static str,
        roles: fn() -> Vec<RoleDef>,
        model: fn() -> Result<Model>,
        scale: f64,
    ) -> Self {
        Self { name, roles, model, scale }
    }

    pub(crate) fn registered() -> Option<&'static Self> {
        // The order of registration is the linker's, and peers must agree on the palette.
        inventory::iter::<Self>().min_by_key(|anchor| anchor.name)
    }

    /// Gives the registered anchor its slots, unless it has them.
    pub(crate) fn allocate(palette: &mut Palette) -> Result<()> {
        if let Some(anchor) = Self::registered()
            && palette.ranges().get(DEFAULT_ANCHOR_KEY)?.is_none()
        {
            palette.allocate(DEFAULT_ANCHOR_KEY, &(anchor.roles)())?;
        }
        Ok(())
    }

    /// The anchor as it stands at a site.
    pub(crate) fn figure(&self, site: &Site, palette: &Palette) -> Result<Figure> {
        let model = (self.model)()?;
        let first_role = model.roles().first().map_or("", |role| &role.id);
        let base = palette.slot_of(DEFAULT_ANCHOR_KEY, first_role)?;
        Ok(Figure { transform: at_scale(site, &model, self.scale), model, base })
    }
}

/// The palette's key for the roles of a site's model.
pub(crate) fn model_key(name: &str) -> String {
    format!("site.model.{name}")
}

/// Stands a model in the middle of a site, with its longest side as long as a cell's.
pub(crate) fn centred(site: &Site, model: &Model) -> Transform {
    let side = Lattice::current().side() as f64;
    at_scale(site, model, side / model.size().max_element().max(1) as f64)
}

fn at_scale(site: &Site, model: &Model, scale: f64) -> Transform {
    let foot = model.anchor().as_dvec3() + Transform::FOOT - model.size().as_dvec3() / 2.0;
    Transform { scale, ..Transform::at(Point::new(site.cell.center(), foot * scale)) }
}
