//! Rays among shaped blocks, which the octree takes for open voxels.

use budwood_octree::internal::{Passage, cast_meeting};
use budwood_octree::{Hit, MaterialId, Point, Ray, Reader};
use glam::{DVec3, Vec4};

use crate::block::{Filling, Side};
use crate::error::Result;
use crate::palette::{Look, Palette};

/// The base of a tree that holds material ids, and not a model's roles.
pub(super) const FIRST_MATERIAL: MaterialId = MaterialId::from_u8(1);

/// What a ray is to find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    FirstVisible,
    /// The first that is neither water nor glass.
    FirstGround,
    /// Enough for a shadow.
    AnyGround,
}

/// Casts a ray in a tree whose voxel 1 is the material `base`. To a ray that is a cell wide, all
/// blocks are cubes.
pub(super) fn cast(
    reader: &Reader,
    materials: (&Palette, MaterialId),
    ray: &Ray,
    goal: Goal,
) -> Result<Option<Hit>> {
    let meet = |hit: &Hit| {
        let look = look_of(materials, hit);
        let is_opaque = look.is_some_and(|look| look.filling != Filling::Clear);
        match look.filter(|look| look.is_shaped() && ray.footprint(hit.distance) < 1.0) {
            _ if goal != Goal::FirstVisible && !is_opaque => Passage::Cube,
            Some(look) => enter(look, ray, hit).map_or(Passage::Cell, Passage::Stop),
            None => Passage::Stop(*hit),
        }
    };
    Ok(cast_meeting(reader, ray, meet)?.filter(|hit| hit.distance <= ray.range()))
}

/// The first visible surface along each ray, as [`cast`] finds it.
pub(super) fn cast_all(
    reader: &Reader,
    materials: (&Palette, MaterialId),
    rays: &[Ray],
) -> Result<Vec<Option<Hit>>> {
    let mut hits = reader.cast_all(rays)?;
    for (ray, hit) in rays.iter().zip(&mut hits) {
        hit.take_if(|hit| hit.distance > ray.range());
        // The ray may pass a shaped block.
        let open = hit.filter(|hit| !hit.voxel.is_ground());
        if open.and_then(|hit| look_of(materials, &hit)).is_some_and(Look::is_shaped) {
            *hit = cast(reader, materials, ray, Goal::FirstVisible)?;
        }
    }
    Ok(hits)
}

fn look_of<'a>((palette, base): (&'a Palette, MaterialId), hit: &Hit) -> Option<&'a Look> {
    palette.look(MaterialId::new(base.get() + hit.voxel.material()?.get() - 1).ok()?)
}

/// Where a ray that has entered a cell meets its shapes.
fn enter(look: &Look, ray: &Ray, cell: &Hit) -> Option<Hit> {
    let from = (ray.at(cell.distance) - Point::from(cell.position)).clamp(DVec3::ZERO, DVec3::ONE);
    let entry = look.geometry().entry(from, ray.direction())?;
    Some(entry.face.map_or(*cell, |(normal, side)| {
        Hit::new(cell.distance + entry.distance, cell.position, cell.voxel, side.step())
            .with_normal(normal.as_dvec3().normalize())
    }))
}

/// The colour and alpha of the tile at a point of what was hit, in the same grid as the hit's cell.
pub(super) fn texel(look: &Look, hit: &Hit, point: Point) -> Option<Vec4> {
    let within = point - Point::from(hit.position);
    let part = if look.is_shaped() { look.geometry().part_at(within) } else { 0 };
    look.parts[usize::from(part)].texel(Side::towards(hit.face), within.as_vec3())
}
