//! What meshing needs to know of a palette.

use budwood_octree::{MaterialId, Voxel};
use budwood_world::backend::{Cover, Filling, Look, PaletteExt, tile_axes};
use budwood_world::{AtlasRegion, Palette, Redefinition, Side};
use glam::Vec3;

use super::arrays::FaceAttributes;

/// What a mesh is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// All that shows.
    #[default]
    Drawing,
    /// All that stops a body, glass included, as opaque triangles.
    Collision,
}

/// How a voxel is meshed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct VoxelStyle {
    pub(super) is_shown: bool,
    /// Whether it is transparent, and so hides only its own kind.
    pub(super) is_clear: bool,
    /// Whether it is a block of another shape than a cube.
    pub(super) is_shaped: bool,
    /// Its blend group, if it has one.
    pub(super) blend: Option<u32>,
}

pub(super) struct StyleTable {
    pub(super) palette: Palette,
    /// The style of each material id. The last is for every id beyond the palette.
    by_id: Vec<VoxelStyle>,
    /// The palette's atlas regions, or empty if nothing blends.
    regions: Vec<Option<AtlasRegion>>,
}

impl VoxelStyle {
    /// Whether it hides every face that touches it.
    #[inline]
    pub(super) fn is_solid(self) -> bool {
        self.is_shown & !self.is_clear & !self.is_shaped
    }
}

impl StyleTable {
    pub(super) fn new(palette: &Palette, purpose: Purpose) -> Self {
        let mut by_id = Vec::new();
        let is_drawn = purpose == Purpose::Drawing;
        for (id, material) in palette.iter() {
            let look = palette.look(id);
            let is_clear = look.map_or(!material.is_ground(), |it| it.filling == Filling::Clear);
            by_id.resize(usize::from(id.get()), VoxelStyle::default());
            by_id.push(VoxelStyle {
                is_shown: is_drawn || material.is_collidable(),
                is_clear: is_drawn && is_clear,
                is_shaped: look.is_some_and(Look::is_shaped),
                blend: look.filter(|_| is_drawn).and_then(Look::blend),
            });
        }
        by_id.push(VoxelStyle::default());
        let blends = by_id.iter().any(|style| style.blend.is_some());
        let regions = if blends { palette.atlas_regions() } else { Vec::new() };
        Self { palette: palette.clone(), by_id, regions }
    }

    /// The same styles for cells of many voxels, which are plain cubes whatever they stand for.
    pub(super) fn coarse(&self) -> Self {
        let cube = |style: &VoxelStyle| VoxelStyle { is_shaped: false, blend: None, ..*style };
        let by_id = self.by_id.iter().map(cube).collect();
        Self { palette: self.palette.clone(), by_id, regions: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn of(&self, voxel: Voxel) -> VoxelStyle {
        self.of_id(voxel.material().unwrap_or(MaterialId::AIR))
    }

    pub(super) fn blends(&self) -> bool {
        !self.regions.is_empty()
    }

    /// The ground that is left out.
    pub(super) fn hidden_ground(&self) -> impl Iterator<Item = MaterialId> {
        let ground = self.palette.iter().filter(|(_, material)| material.is_ground());
        ground.map(|(id, _)| id).filter(|&id| !self.of_id(id).is_shown)
    }

    pub(super) fn look(&self, voxel: Voxel) -> Option<&Look> {
        self.palette.look(voxel.material()?)
    }

    /// Whether `neighbour`, which lies on a `side` of `voxel`, hides a part of that side.
    #[inline]
    pub(super) fn hides(&self, neighbour: Voxel, voxel: Voxel, side: Side, part: Cover) -> bool {
        let style = self.of(neighbour);
        let covers =
            || self.look(neighbour).is_none_or(|it| it.cover(side.opposite()).includes(part));
        style.is_shown && (!style.is_clear || neighbour == voxel) && (!style.is_shaped || covers())
    }

    pub(super) fn attributes(&self, voxel: Voxel, part: u8, side: Side) -> FaceAttributes {
        let material = voxel.material().unwrap_or_default();
        let row = Palette::REGIONS_PER_MATERIAL * u32::from(material.get());
        let ways = match self.look(voxel) {
            Some(look) => look.parts[usize::from(part)].tile_axes(side),
            None => tile_axes(side),
        };
        let axes: [Vec3; 2] = ways.map(|way| way.step().as_vec3());
        FaceAttributes { material, region: row + 6 * u32::from(part) + side as u32, axes }
    }

    pub(super) fn is_same_tile(&self, a: u32, b: u32) -> bool {
        self.regions.get(a as usize) == self.regions.get(b as usize)
    }

    /// The materials whose meshes differ from those under `earlier` styles, and how far that reaches.
    pub(super) fn changes_since(&self, earlier: &Self) -> Vec<(MaterialId, Redefinition)> {
        let change = |id: MaterialId| {
            let both = [earlier, self];
            let [old, new] = both.map(|it| it.of_id(id));
            let looks = both.map(|it| it.palette.look(id));
            let covers =
                || looks.map(|it| Side::ALL.map(|side| it.map_or(Cover::ALL, |it| it.cover(side))));
            let tiles = || {
                both.map(|it| {
                    let rows = Palette::REGIONS_PER_MATERIAL as usize;
                    it.regions.chunks(rows).nth(id.get().into())
                })
            };
            let is_reshaped = differ(looks.map(|it| it.map(|look| Vec::from_iter(look.shapes()))));
            if old != new
                || new.blend.is_some() && differ(tiles())
                || is_reshaped && differ(covers())
            {
                Some((id, Redefinition::Occlusion))
            } else {
                is_reshaped.then_some((id, Redefinition::Shape))
            }
        };
        earlier.palette.iter().map(|(id, _)| id).filter_map(change).collect()
    }

    #[inline(always)]
    fn of_id(&self, id: MaterialId) -> VoxelStyle {
        self.by_id[usize::from(id.get()).min(self.by_id.len() - 1)]
    }
}

fn differ<T: PartialEq>([a, b]: [T; 2]) -> bool {
    a != b
}
