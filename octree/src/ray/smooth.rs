//! One ray through a tree that has crossings, by the march.

use glam::{DVec3, IVec3};

use super::blocks::{self, empty_span};
use super::facet::{DISTANCE_EPSILON, RaySpace};
use super::hit::{AnyHit, Hit, Ray};
use super::march::{March, Outcome};
use super::mean_normal::{MIN_NORMAL_COSINE, mean_normal};
use super::tile::SurfaceTile;
use super::tile_cache::{CacheContent, CacheNode, CachedTile, Generation, TileCache, cell_index};
use crate::error::Result;
use crate::node::Id;
use crate::space::{Address, Cube, Level};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// A ray hits triangles while it is at most this many voxels wide, and cubes from there on.
pub const MAX_SMOOTH_FOOTPRINT: f64 = 1.0;
/// The direction in which to look for the surface, to tell on which side of it a point lies. It
/// runs along no edge or diagonal of the grid.
const PROBE_DIRECTION: [f64; 3] = [0.3173, 0.8239, 0.4696];

pub(super) fn cast(
    tree: &Tree,
    tile_cache: &TileCache,
    ray: &Ray,
    any_hit: &mut impl FnMut(&Hit) -> AnyHit,
) -> Result<Option<Hit>> {
    let mut generation = tile_cache.generation(tree);
    let Some(mut march) = March::enter(generation.top.cube, ray) else { return Ok(None) };
    let space = RaySpace::new(ray);
    loop {
        match (Caster { tree, generation: &generation, ray, space: &space })
            .walk(&mut march, any_hit)?
        {
            Outcome::Left(level) if level <= generation.top.cube.level => {
                generation = tile_cache.generation(tree);
            }
            outcome => return Ok(outcome.hit().filter(|hit| hit.distance <= ray.range())),
        }
    }
}

struct Caster<'a> {
    tree: &'a Tree,
    generation: &'a Generation,
    ray: &'a Ray,
    space: &'a RaySpace,
}

impl Caster<'_> {
    /// Goes on until the ray ends or leaves the cached cube, or the generation is full.
    fn walk(&self, march: &mut March, any_hit: &mut impl FnMut(&Hit) -> AnyHit) -> Result<Outcome> {
        let Self { tree, generation, ray, .. } = *self;
        // By half their level, which is even.
        let mut ancestors = [&generation.top; 32];
        let mut place = &generation.top;
        while march.distance <= ray.range() {
            let is_far = ray.footprint(march.distance) > MAX_SMOOTH_FOOTPRINT;
            while (!is_far || place.id == Id::ABOVE_ROOT)
                && let Some(child) = generation.below(tree, place, march.address())?
            {
                place = child;
                ancestors[usize::from(place.cube.level.get() / 2)] = place;
            }
            let nodes = tree.nodes();
            let outcome = match &place.content {
                CacheContent::Tile(tile) if !is_far => {
                    self.walk_tile(place, tile, march, any_hit)?
                }
                _ => blocks::walk(nodes, place.id, place.cube.level, ray, march, any_hit)?,
            };
            match outcome {
                Outcome::Left(level)
                    if level <= generation.top.cube.level && !generation.is_full() =>
                {
                    place = ancestors[usize::from(level.get().div_ceil(2))];
                }
                Outcome::Hit(hit) if is_far => return self.with_mean_normal(hit).map(Outcome::Hit),
                outcome => return Ok(outcome),
            }
        }
        Ok(Outcome::OutOfRange)
    }

    fn walk_tile(
        &self,
        place: &CacheNode,
        CachedTile { surface: tile, bricks, .. }: &CachedTile,
        march: &mut March,
        any_hit: &mut impl FnMut(&Hit) -> AnyHit,
    ) -> Result<Outcome> {
        let nodes = self.tree.nodes();
        while march.distance <= self.ray.range() {
            let address = march.address();
            let brick = cell_index(address, SurfaceTile::LEVEL);
            let (id, visible) = bricks[brick];
            let index = address.brick_index();
            let is_cut = tile.cut(brick) >> index & 1 == 1;
            let occupied = tile.cut(brick) | visible;
            let voxel = match visible >> index & 1 {
                1 => nodes.voxel(id, Level::BRICK, address)?,
                _ => Voxel::AIR,
            };

            let mut intersection = None;
            if is_cut {
                if march.is_at_origin()
                    && let Some(ground) = self.ground_around_origin()?
                {
                    let inside = Hit::new(0.0, ground.position, ground.voxel, IVec3::ZERO);
                    return Ok(Outcome::Hit(inside));
                }
                let facets = tile.facets_in(brick, index);
                let exit = march.cell_exit() + DISTANCE_EPSILON;
                intersection = self.space.first(facets, place.cube.min(), exit, None);
            } else if voxel.is_ground() {
                return Ok(Outcome::Hit(march.hit(voxel)));
            }
            // Water fills as much of its cube as the ground leaves.
            if voxel.is_visible()
                && !voxel.is_ground()
                && intersection.is_none_or(|intersection| intersection.distance > march.distance)
                && let AnyHit::Accept(hit) = any_hit(&march.hit(voxel))
                && intersection.is_none_or(|intersection| intersection.distance > hit.distance)
            {
                return Ok(Outcome::Hit(hit));
            }
            if let Some(intersection) = intersection {
                return Ok(Outcome::Hit(intersection.hit()));
            }

            let span = if occupied == 0 { Level::BRICK.get() } else { empty_span(occupied, index) };
            let level = march.leave(span)?;
            if level > SurfaceTile::LEVEL {
                return Ok(Outcome::Left(level));
            }
        }
        Ok(Outcome::OutOfRange)
    }

    /// A hit on the ground that the ray starts in, if it does. A probe ray decides: it meets the
    /// back of a triangle, or else a cube that is not cut and is ground.
    fn ground_around_origin(&self) -> Result<Option<Hit>> {
        let Self { tree, generation, .. } = *self;
        let ray = Ray::new(self.ray.origin(), PROBE_DIRECTION)?;
        let Some(mut march) = March::enter(generation.top.cube, &ray) else { return Ok(None) };
        let space = RaySpace::new(&ray);
        loop {
            let address = march.address();
            let mut place = &generation.top;
            while let Some(child) = generation.below(tree, place, address)? {
                place = child;
            }
            let brick = cell_index(address, SurfaceTile::LEVEL);
            let index = address.brick_index();
            let facets = match &place.content {
                CacheContent::Tile(tile) if tile.surface.cut(brick) >> index & 1 == 1 => {
                    tile.surface.facets_in(brick, index)
                }
                _ => {
                    let voxel = tree.nodes().voxel(place.id, place.cube.level, address)?;
                    return Ok(voxel.is_ground().then(|| march.hit(voxel)));
                }
            };
            if let Some(intersection) =
                space.first(facets, place.cube.min(), march.cell_exit() + DISTANCE_EPSILON, None)
            {
                return Ok(intersection.is_from_behind.then(|| intersection.hit()));
            }
            march.leave(0)?;
        }
    }

    /// Gives a hit on a cube the normal of the smooth ground that the ray's width covers.
    fn with_mean_normal(&self, hit: Hit) -> Result<Hit> {
        let tree = self.tree;
        if !hit.voxel.is_ground() || hit.face == IVec3::ZERO {
            return Ok(hit);
        }
        let level = (self.ray.footprint(hit.distance) as u64).max(2).ilog2() as u8;
        let level = Level::new(level).unwrap_or(Level::MAX).min(tree.root.level);
        let mean_normal =
            mean_normal(tree, Cube::around(Address::of(hit.position), level))?.as_dvec3();
        let agrees =
            mean_normal != DVec3::ZERO && mean_normal.dot(hit.normal) > MIN_NORMAL_COSINE.into();
        Ok(if agrees { hit.with_normal(mean_normal) } else { hit })
    }
}
