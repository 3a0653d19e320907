//! What repair needs to know of materials: which are alike, and which can be seen through.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::mesh::{SourceMaterial, SourceModel};
use crate::voxelize::welded::Face;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Opacity {
    Opaque,
    Glass,
    /// It has holes that let one see into its shell.
    Cut,
}

pub(super) struct Materials<'a> {
    model: &'a SourceModel,
    /// How much of each triangle is cut out, up to the last of which any is.
    cut_shares: &'a [f32],
    /// Whether a shell is solid in spite of its holes.
    covers_holes: bool,
    /// The materials that are not opaque everywhere.
    clear: OnceLock<HashMap<SourceMaterial, Opacity>>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(model: &'a SourceModel, cut_shares: &'a [f32], covers_holes: bool) -> Self {
        Self { model, cut_shares, covers_holes, clear: OnceLock::new() }
    }

    pub(super) fn cut_share(&self, face: &Face) -> f32 {
        self.cut_shares.get(face.triangle as usize).copied().unwrap_or_default()
    }

    /// Whether nothing at all shows of a face.
    pub(super) fn is_invisible(&self, face: &Face) -> bool {
        self.cut_share(face) >= 1.0 && self.model.is_uniform(face.triangle)
    }

    /// Is equal for faces that look alike. One texture atlas may hold both opaque and cut blocks.
    pub(super) fn key(&self, face: &Face) -> (SourceMaterial, Opacity) {
        (self.model.material(face.triangle), self.own_opacity(face.triangle))
    }

    /// The opacity of a face's material as a whole, since a hole need not reach every face of a part.
    pub(super) fn opacity(&self, face: &Face) -> Opacity {
        let clear = self.clear.get_or_init(|| {
            let mut clear = HashMap::new();
            for triangle in 0..self.model.triangles.len() as u32 {
                let own = self.own_opacity(triangle);
                if own != Opacity::Opaque {
                    let opacity = clear.entry(self.model.material(triangle)).or_insert(own);
                    *opacity = own.max(*opacity);
                }
            }
            clear
        });
        clear.get(&self.model.material(face.triangle)).copied().unwrap_or(Opacity::Opaque)
    }

    fn own_opacity(&self, triangle: u32) -> Opacity {
        if !self.covers_holes && self.cut_shares.get(triangle as usize).is_some_and(|&it| it > 0.0)
        {
            Opacity::Cut
        } else if self.model.is_glass(triangle) {
            Opacity::Glass
        } else {
            Opacity::Opaque
        }
    }
}
