//! Rays among shaped blocks, which the octree takes for open voxels.

use budwood_octree::backend::{AnyHit, cast_with_any_hit};
use budwood_octree::{Hit, MaterialId, Point, Ray, Reader};
use glam::{DVec3, Vec4};

use crate::block::{Filling, Side};
use crate::error::Result;
use crate::palette::{Look, Palette};

/// What the voxels of a tree stand for.
#[derive(Clone, Copy, Debug)]
pub struct Materials<'a> {
    palette: &'a Palette,
    /// The material that the tree holds as number 1: in a model, that of its first role.
    base: MaterialId,
}

impl<'a> Materials<'a> {
    /// For a tree that holds the palette's own ids.
    pub fn of_world(palette: &'a Palette) -> Self {
        Self { palette, base: MaterialId::from_u8(1) }
    }

    pub(super) fn of_model(palette: &'a Palette, base: MaterialId) -> Self {
        Self { palette, base }
    }

    pub(super) fn look_of(self, hit: &Hit) -> Option<&'a Look> {
        self.palette.look(MaterialId::new(self.base.get() + hit.voxel.material()?.get() - 1).ok()?)
    }
}

/// What a ray is to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayGoal {
    /// The closest surface of any kind.
    FirstVisible,
    /// The closest surface that is neither water nor glass.
    FirstGround,
    /// Any such surface, which is enough for a shadow.
    AnyGround,
}

/// Casts a ray in one tree. To a ray that is a cell wide, all
/// blocks are cubes.
pub fn cast_among_blocks(
    reader: &Reader,
    materials: Materials<'_>,
    ray: &Ray,
    goal: RayGoal,
) -> Result<Option<Hit>> {
    let meet = |hit: &Hit| {
        let look = materials.look_of(hit);
        let is_opaque = look.is_some_and(|look| look.filling != Filling::Clear);
        match look.filter(|look| look.is_shaped() && ray.footprint(hit.distance) < 1.0) {
            _ if goal != RayGoal::FirstVisible && !is_opaque => AnyHit::SkipBud,
            Some(look) => enter(look, ray, hit).map_or(AnyHit::SkipVoxel, AnyHit::Accept),
            None => AnyHit::Accept(*hit),
        }
    };
    Ok(cast_with_any_hit(reader, ray, meet)?.filter(|hit| hit.distance <= ray.range()))
}

/// The first visible surface along each ray, as [`cast_among_blocks`] finds it.
pub fn cast_all_among_blocks(
    reader: &Reader,
    materials: Materials<'_>,
    rays: &[Ray],
) -> Result<Vec<Option<Hit>>> {
    let mut hits = reader.cast_all(rays)?;
    for (ray, hit) in rays.iter().zip(&mut hits) {
        hit.take_if(|hit| hit.distance > ray.range());
        // The ray may pass a shaped block.
        let open = hit.filter(|hit| !hit.voxel.is_ground());
        if open.and_then(|hit| materials.look_of(&hit)).is_some_and(Look::is_shaped) {
            *hit = cast_among_blocks(reader, materials, ray, RayGoal::FirstVisible)?;
        }
    }
    Ok(hits)
}

/// Where a ray that has entered a cell meets its shapes.
pub(super) fn enter(look: &Look, ray: &Ray, cell: &Hit) -> Option<Hit> {
    let from = (ray.at(cell.distance) - Point::from(cell.position)).clamp(DVec3::ZERO, DVec3::ONE);
    let entry = look.geometry().entry(from, ray.direction())?;
    Some(entry.face.map_or(*cell, |(normal, side)| {
        Hit::new(cell.distance + entry.distance, cell.position, cell.voxel, side.step())
            .with_normal(normal.as_dvec3().normalize())
    }))
}

/// The colour and alpha of the tile at a point of what was hit, in the same grid as the hit's cell.
pub fn texel(look: &Look, hit: &Hit, point: Point) -> Option<Vec4> {
    let within = point - Point::from(hit.position);
    let part = if look.is_shaped() { look.geometry().part_at(within) } else { 0 };
    look.parts[usize::from(part)].texel(Side::towards(hit.face), within.as_vec3())
}
