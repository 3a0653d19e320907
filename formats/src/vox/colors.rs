//! Fitting the materials of an export into the format's 255 colours.

use std::collections::BTreeMap;

use budwood_octree::MaterialId;
use budwood_world::{Color, Hint, Material, Palette};

use super::tiles::ColorIndices;
use crate::error::{Problem, Result};
use crate::median_cut::{self, Weighted};

const MAX_COLORS: usize = 255;

/// A file's colours, from number 1, and the number of each of the world's materials.
pub(super) struct Colors {
    pub(super) materials: Vec<Material>,
    pub(super) indices: ColorIndices,
}

struct Used {
    id: MaterialId,
    material: Material,
    voxels: u64,
}

impl Weighted for Used {
    fn color(&self) -> [u8; 3] {
        self.material.color().to_srgb()
    }

    fn weight(&self) -> f64 {
        self.voxels as f64
    }
}

impl Colors {
    /// Keeps the materials as they are if they fit. `counts` has how many voxels each has, from 1 up.
    pub(super) fn new(counts: &BTreeMap<MaterialId, u64>, palette: &Palette) -> Result<Self> {
        let defined = |(&id, &voxels): (&MaterialId, &u64)| {
            let missing =
                || Problem::Unsupported(format!("material {} has no definition", id.get()));
            Ok(Used { id, material: *palette.get(id).ok_or_else(missing)?, voxels })
        };
        let mut used = counts.iter().map(defined).collect::<Result<Vec<_>>>()?;
        if used.len() <= MAX_COLORS {
            let indices = used.iter().map(|it| it.id).zip(1..=u8::MAX).collect();
            return Ok(Self { materials: used.iter().map(|it| it.material).collect(), indices });
        }

        used.sort_by_key(kind);
        let mut colors = Self { materials: Vec::new(), indices: ColorIndices::new() };
        let boxes = median_cut::split(used.chunk_by_mut(|a, b| kind(a) == kind(b)), MAX_COLORS);
        for (group, number) in boxes.iter().zip(1..=u8::MAX) {
            let commonest = group.members.iter().max_by_key(|it| it.voxels);
            let hint = commonest.and_then(|it| it.material.hint());
            let plain = Material::new(Color::from_srgb(group.color()));
            colors.materials.push(hint.into_iter().fold(plain, Material::with_hint));
            colors.indices.extend(group.members.iter().map(|it| (it.id, number)));
        }
        Ok(colors)
    }
}

/// Materials of different kinds are never merged, so that no wall turns to glass.
fn kind(used: &Used) -> u8 {
    match used.material.hint() {
        Some(Hint::Metal { .. }) => 1,
        Some(Hint::Glass { .. }) => 2,
        Some(Hint::Water { .. }) => 3,
        Some(Hint::Emissive { .. } | Hint::Pulsing { .. }) => 4,
        _ => 0,
    }
}
