//! One moment of a world, as the ring mesher reads it.

use std::sync::Arc;

use budwood_octree::backend::are_clones;
use budwood_octree::{COARSEST_LOD, Reader, Snapshot, Store, Voxel};
use budwood_world::backend::{PaletteExt, generated_chunks, incarnation, light_optics};
use budwood_world::{Palette, Scene, World};

use super::chunk_id::ChunkId;
use crate::error::Result;
use crate::view::styles::{Purpose, StyleTable};

const LODS: usize = COARSEST_LOD as usize + 1;

/// All that meshes are made from. No thread can change it.
#[derive(Clone)]
pub(super) struct Sources {
    pub(super) incarnation: [u64; 2],
    /// What was written.
    pub(super) stored: Snapshot,
    /// What was generated, by level of detail. A coarse mesh reads its own level and not the finer
    /// ones, so it does not change as those come and go.
    pub(super) generated: [Snapshot; LODS],
    /// The stored voxels over the generated ones of full detail.
    pub(super) visible: Snapshot,
    /// The same over all coarse chunks, which cast the shade of ground that is far above.
    pub(super) drawn: Snapshot,
    /// Whether the generator has been seen to make smooth ground. Coarse chunks do not tell.
    pub(super) generates_smooth_ground: bool,
    pub(super) styles: Arc<Styles>,
}

/// What meshing needs to know of a palette.
pub(super) struct Styles {
    pub(super) purpose: Purpose,
    pub(super) fine: StyleTable,
    pub(super) coarse: StyleTable,
    /// For each material id: the light that it gives off, and whether it stops light.
    optics: Vec<([u8; 3], bool)>,
    pub(super) has_lamps: bool,
}

/// Tells which chunks have all their voxels.
pub(super) struct Stock {
    stored: Reader,
    visible: Reader,
    generated: [Reader; LODS],
}

impl Sources {
    /// The world as it is now. What has not changed is shared with the `earlier` moment.
    pub(super) fn of(
        world: &World,
        scene: &Scene,
        purpose: Purpose,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let incarnation = incarnation(world);
        let earlier = earlier.filter(|it| it.incarnation == incarnation);
        let generated = generated_chunks(world);
        let generates_smooth_ground = earlier.is_some_and(|it| it.generates_smooth_ground)
            || generated[0].reader().root().summary()?.has_crossings();
        let styles = earlier
            .map(|it| it.styles.clone())
            .filter(|it| it.fine.palette.revision() == world.palette().revision())
            .unwrap_or_else(|| Arc::new(Styles::new(world.palette(), purpose)));
        Ok(Self {
            incarnation,
            stored: world.stored(),
            generated,
            visible: world.snapshot(),
            drawn: scene.voxels.clone(),
            generates_smooth_ground,
            styles,
        })
    }

    /// A world of these voxels alone.
    pub(super) fn of_voxels(voxels: Snapshot, styles: Arc<Styles>) -> Self {
        let unset = Store::new().empty(Voxel::UNSET);
        Self {
            incarnation: [0; 2],
            stored: voxels.clone(),
            generated: std::array::from_fn(|_| unset.clone()),
            visible: voxels.clone(),
            drawn: voxels,
            generates_smooth_ground: false,
            styles,
        }
    }

    /// Whether nothing at all has happened since `earlier`.
    pub(super) fn is_clone_of(&self, earlier: &Self) -> bool {
        Arc::ptr_eq(&self.styles, &earlier.styles)
            && are_clones(&self.stored, &earlier.stored)
            && self.generated.iter().zip(&earlier.generated).all(|(a, b)| are_clones(a, b))
    }

    /// Whether the same voxels may have other meshes than they had `earlier`.
    pub(super) fn is_restyled_since(&self, earlier: &Self) -> bool {
        self.incarnation != earlier.incarnation
            || !Arc::ptr_eq(&self.styles, &earlier.styles) && self.styles.differs(&earlier.styles)
    }

    /// The coarsest level of detail up to `wanted` that the world has any chunks of.
    pub(super) fn coarsest_lod(&self, wanted: u8) -> u8 {
        if self.stored.background() != Voxel::UNSET {
            return wanted;
        }
        let has_any = |&lod: &u8| {
            self.generated[usize::from(lod)].reader().root().bud() != Some(Voxel::UNSET)
        };
        (0..=wanted).rfind(has_any).unwrap_or(0)
    }

    pub(super) fn stock(&self) -> Stock {
        Stock {
            stored: self.stored.reader(),
            visible: self.visible.reader(),
            generated: self.generated.each_ref().map(Snapshot::reader),
        }
    }
}

impl Styles {
    fn new(palette: &Palette, purpose: Purpose) -> Self {
        let fine = StyleTable::new(palette, purpose);
        let optics = light_optics(palette);
        let has_lamps = optics.iter().any(|(emits, _)| *emits != [0; 3]);
        Self { purpose, coarse: fine.coarse(), fine, optics, has_lamps }
    }

    /// The light that a voxel gives off, and whether it stops light.
    #[inline]
    pub(super) fn optics(&self, voxel: Voxel) -> ([u8; 3], bool) {
        let known = voxel.material().and_then(|id| self.optics.get(usize::from(id.get())));
        let (emits, is_opaque) = known.copied().unwrap_or_default();
        (emits, is_opaque || voxel.is_ground())
    }

    /// A new material changes no mesh, since no voxel had it.
    fn differs(&self, earlier: &Self) -> bool {
        let optics_of = |styles: &Self, id| styles.optics(Voxel::open(id));
        let mut known = earlier.fine.palette.iter().map(|(id, _)| id);
        !self.fine.changes_since(&earlier.fine).is_empty()
            || self.fine.blends() && earlier.fine.blends() && !self.has_atlases_of(earlier)
            || known.any(|id| optics_of(self, id) != optics_of(earlier, id))
    }

    fn has_atlases_of(&self, other: &Self) -> bool {
        self.fine.palette.has_same_atlases(&other.fine.palette)
    }
}

impl Stock {
    /// Whether every cell of a chunk is known.
    pub(super) fn is_ready(&self, chunk: ChunkId) -> Result<bool> {
        let is_whole = |reader: &Reader| -> Result<bool> {
            Ok(!reader.node_at(chunk.origin, chunk.level())?.summary()?.has_unset())
        };
        match chunk.lod {
            0 => is_whole(&self.visible),
            lod => Ok(is_whole(&self.generated[usize::from(lod)])? || is_whole(&self.stored)?),
        }
    }

    /// Whether a chunk has been freed. One that lacks only the cells of a changed site has not, and
    /// shows air there until they are generated again.
    pub(super) fn is_lost(&self, chunk: ChunkId) -> Result<bool> {
        let generated = &self.generated[usize::from(chunk.lod)];
        let is_freed = generated.node_at(chunk.origin, chunk.level())?.bud() == Some(Voxel::UNSET);
        Ok(is_freed && !self.is_ready(chunk)?)
    }

    /// Whether a chunk is one voxel throughout, and so costs next to nothing.
    pub(super) fn is_uniform(&self, chunk: ChunkId) -> Result<bool> {
        let bud_of =
            |reader: &Reader| reader.node_at(chunk.origin, chunk.level()).map(|it| it.bud());
        Ok(match bud_of(&self.stored)? {
            Some(Voxel::UNSET) => bud_of(&self.generated[usize::from(chunk.lod)])?.is_some(),
            stored => stored.is_some(),
        })
    }
}
