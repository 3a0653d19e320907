//! One moment of a world, as renderers see it.

use std::sync::Arc;

use budwood_octree::backend::are_clones;
use budwood_octree::{MaterialId, Region, Snapshot};

use super::light::Light;
use crate::error::Result;
use crate::instance::Figures;
use crate::palette::{Detail, Palette};

/// Voxels, what they look like, and the instances among them. It is cheap to clone, and any thread
/// can draw it while the world goes on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The voxels. In a generated world, those far away may be coarse stand-ins.
    pub voxels: Snapshot,
    /// The materials of the voxels and of the figures.
    pub palette: Palette,
    /// The instances.
    pub figures: Figures,
    /// Point and spot lights. A world gives its scene none.
    pub lights: Vec<Light>,
    /// The generator's textures, for materials that have none of their own.
    details: Arc<[(MaterialId, Detail)]>,
    provenance: Option<Provenance>,
}

/// Tells a world's edits from the chunks that it has generated.
#[derive(Clone, Debug)]
struct Provenance {
    /// The scene's voxels as the world gave them. A program may put others in their place.
    drawn: Snapshot,
    stored: Snapshot,
}

impl Scene {
    /// A scene with no figures.
    pub fn new(voxels: Snapshot, palette: Palette) -> Self {
        Self {
            voxels,
            palette,
            figures: Figures::default(),
            lights: Vec::new(),
            details: Arc::default(),
            provenance: None,
        }
    }

    /// A box around the visible voxels and the figures, unless there are none.
    pub fn bounds(&self) -> Result<Option<Region>> {
        let figures = self.figures.bvh().bounds();
        Ok(self.voxels.bounds()?.into_iter().chain(figures).reduce(Region::union))
    }

    pub(crate) fn with_details(self, details: Arc<[(MaterialId, Detail)]>) -> Self {
        Self { details, ..self }
    }

    pub(crate) fn generated_details(&self) -> &Arc<[(MaterialId, Detail)]> {
        &self.details
    }

    pub(crate) fn with_figures(self, figures: Figures) -> Self {
        Self { figures, ..self }
    }

    /// Says that all of the voxels are generated, but for these.
    pub(crate) fn with_stored(self, stored: Snapshot) -> Self {
        Self { provenance: Some(Provenance { drawn: self.voxels.clone(), stored }), ..self }
    }

    pub(crate) fn edited_voxels(&self) -> &Snapshot {
        let provenance = self.provenance.as_ref().filter(|it| are_clones(&it.drawn, &self.voxels));
        provenance.map_or(&self.voxels, |it| &it.stored)
    }
}
