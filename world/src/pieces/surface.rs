//! The smooth surface of a piece that has landed.

use budwood_octree::{Axis, Crossing, Edge, Point, Ray, Reader, Region};
use glam::{DVec3, I64Vec3};

use super::landing::{Landing, bricks_of, holds};
use super::piece::Piece;
use crate::error::Result;

/// A crossing, with the voxel at its ground end.
pub(crate) struct LandedCrossing {
    pub(crate) ground: I64Vec3,
    pub(crate) edge: Edge,
    pub(crate) crossing: Crossing,
}

/// The piece's crossings on the grid: its own if it has landed square, and else new ones where its
/// surface cuts the edges that lead out of its voxels.
pub(crate) fn landed_crossings(piece: &Piece, landing: &Landing) -> Result<Vec<LandedCrossing>> {
    if !piece.is_smooth()? {
        return Ok(Vec::new());
    }
    let mut model = piece.model().snapshot().reader();
    if landing.placement.is_square {
        turned(&mut model, landing)
    } else {
        resampled(&mut model, landing)
    }
}

fn turned(
    model: &mut Reader,
    Landing { moves, placement }: &Landing,
) -> Result<Vec<LandedCrossing>> {
    let in_place = moves.iter().filter(|&&[cell, voxel]| placement.voxel_of(cell) == voxel);
    let in_place = bricks_of(in_place.map(|&[cell, _]| cell));
    let mut stored = Vec::new();
    model.crossings(Region::ALL, |edge, crossing| stored.push((edge, crossing)))?;
    let mut found = Vec::new();
    for (edge, crossing) in stored {
        let is_forward = model.get(edge.voxel)?.is_ground();
        let [lower, upper] = edge.ends();
        let [inner, outer] = if is_forward { [lower, upper] } else { [upper, lower] };
        if holds(&in_place, inner) {
            let ground = placement.voxel_of(inner);
            let depth = if is_forward { crossing.t() } else { 1.0 - crossing.t() };
            let normal = placement.turn * crossing.normal().as_dvec3();
            found.push(leaving(ground, placement.voxel_of(outer) - ground, depth, normal)?);
        }
    }
    Ok(found)
}

fn resampled(
    model: &mut Reader,
    Landing { moves, placement }: &Landing,
) -> Result<Vec<LandedCrossing>> {
    let mut grounds = Vec::new();
    for &[cell, voxel] in moves {
        grounds.extend(model.get(cell)?.is_ground().then_some(voxel));
    }
    let landed = bricks_of(grounds.iter().copied());
    let mut found = Vec::new();
    for ground in grounds {
        let steps = I64Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        for step in steps.filter(|&step| !holds(&landed, ground + step)) {
            // Resampling may put either end on the wrong side of the surface, so the ray starts one
            // voxel early and ends one late. The crossing then goes to the nearer end.
            let from = Point::new([0; 3], placement.center_in_model(ground + 2 * step));
            let ray = Ray::new(from, placement.turn.transpose() * -step.as_dvec3())?.within(3.0);
            let hit = model.cast_with(&ray, |hit| hit.voxel.is_ground())?;
            let Some(hit) = hit.filter(|hit| hit.distance > 0.0) else { continue };
            let normal = placement.turn * hit.normal;
            if normal.dot(step.as_dvec3()) > 0.0 {
                let depth = (2.0 - hit.distance).clamp(0.0, 1.0) as f32;
                found.push(leaving(ground, step, depth, normal)?);
            }
        }
    }
    Ok(found)
}

/// The crossing at `depth` along a step from a ground voxel's centre.
fn leaving(ground: I64Vec3, step: I64Vec3, depth: f32, normal: DVec3) -> Result<LandedCrossing> {
    let edge = Edge::new(ground.min(ground + step), Axis::ALL[step.abs().max_position()]);
    let t = if edge.voxel == ground { depth } else { 1.0 - depth };
    Ok(LandedCrossing { ground, edge, crossing: Crossing::new(t, normal.as_vec3())? })
}
