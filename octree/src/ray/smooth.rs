//! One ray through a tree that has crossings.

use glam::{DVec3, IVec3};

use super::atlas::{Atlas, Edition, Form, Place};
use super::blocks::{self, empty_span};
use super::facet::{Sight, TOUCH};
use super::line::{Hit, Passage, Ray};
use super::march::{March, Outcome};
use super::slope::{LEAST_AGREEMENT, slope};
use super::tile::Tile;
use crate::error::Result;
use crate::node::Id;
use crate::space::{Address, Cube, Level};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// A ray hits triangles while it is at most this many voxels wide, and cubes from there on.
pub const FITTED_FOOTPRINT: f64 = 1.0;
/// The direction in which to look for the surface, to tell on which side of it a point lies. It
/// runs along no edge or diagonal of the grid.
const SOUNDING: [f64; 3] = [0.3173, 0.8239, 0.4696];

pub(super) fn cast(
    (tree, atlas): (&Tree, &Atlas),
    ray: &Ray,
    meet: &mut impl FnMut(&Hit) -> Passage,
) -> Result<Option<Hit>> {
    let mut edition = atlas.edition(tree);
    let Some(mut march) = March::enter(edition.top.cube, ray) else { return Ok(None) };
    let sight = Sight::new(ray);
    loop {
        match (Caster { tree, edition: &edition, ray, sight: &sight }).walk(&mut march, meet)? {
            Outcome::Left(level) if level <= edition.top.cube.level => {
                edition = atlas.edition(tree);
            }
            outcome => return Ok(outcome.hit().filter(|hit| hit.distance <= ray.range())),
        }
    }
}

struct Caster<'a> {
    tree: &'a Tree,
    edition: &'a Edition,
    ray: &'a Ray,
    sight: &'a Sight,
}

impl Caster<'_> {
    /// Goes on until the ray ends or leaves the atlas, or the edition is full.
    fn walk(&self, march: &mut March, meet: &mut impl FnMut(&Hit) -> Passage) -> Result<Outcome> {
        let Self { tree, edition, ray, .. } = *self;
        let mut ancestors = [&edition.top; 64];
        let mut place = &edition.top;
        while march.distance <= ray.range() {
            let is_far = ray.footprint(march.distance) > FITTED_FOOTPRINT;
            while (!is_far || place.id == Id::ABOVE_ROOT)
                && let Some(half) = edition.below(tree, place, march.address())?
            {
                place = half;
                ancestors[usize::from(place.cube.level.get())] = place;
            }
            let nodes = tree.nodes();
            let outcome = match &place.form {
                Form::Tile(tile) if !is_far => self.walk_tile(place, tile, march, meet)?,
                _ => blocks::walk(nodes, place.id, place.cube.level, ray, march, meet)?,
            };
            match outcome {
                Outcome::Left(level) if level <= edition.top.cube.level && !edition.is_full() => {
                    place = ancestors[usize::from(level.get())];
                }
                Outcome::Hit(hit) if is_far => return self.sloped(hit).map(Outcome::Hit),
                outcome => return Ok(outcome),
            }
        }
        Ok(Outcome::Spent)
    }

    fn walk_tile(
        &self,
        place: &Place,
        tile: &Tile,
        march: &mut March,
        meet: &mut impl FnMut(&Hit) -> Passage,
    ) -> Result<Outcome> {
        let nodes = self.tree.nodes();
        let (mut level, mut id, mut visible) = (Tile::LEVEL, place.id, 0);
        while march.distance <= self.ray.range() {
            let address = march.address();
            if level > Level::BRICK {
                id = nodes.descend(place.id, Tile::LEVEL, address, Level::BRICK)?;
                visible = match id.as_bud() {
                    Some(voxel) => u64::MAX * u64::from(voxel.is_visible()),
                    None => nodes.packed(id)?.visible(),
                };
            }
            let (brick, index) = (brick_in_tile(address), address.brick_index());
            let (is_cut, occupied) = (tile.cut(brick) >> index & 1 == 1, tile.cut(brick) | visible);
            let voxel = match visible >> index & 1 {
                1 => nodes.voxel(id, Level::BRICK, address)?,
                _ => Voxel::AIR,
            };

            let mut meeting = None;
            if is_cut {
                if march.is_at_origin()
                    && let Some(ground) = self.ground_around_origin()?
                {
                    let inside = Hit::new(0.0, ground.position, ground.voxel, IVec3::ZERO);
                    return Ok(Outcome::Hit(inside));
                }
                let (facets, exit) = (tile.facets_in(brick, index), march.cell_exit() + TOUCH);
                meeting = self.sight.first(facets, place.cube.min(), exit);
            } else if voxel.is_ground() {
                return Ok(Outcome::Hit(march.hit(voxel)));
            }
            // Water fills as much of its cube as the ground leaves.
            if voxel.is_visible()
                && !voxel.is_ground()
                && meeting.is_none_or(|meeting| meeting.distance > march.distance)
                && let Passage::Stop(hit) = meet(&march.hit(voxel))
                && meeting.is_none_or(|meeting| meeting.distance > hit.distance)
            {
                return Ok(Outcome::Hit(hit));
            }
            if let Some(meeting) = meeting {
                return Ok(Outcome::Hit(meeting.hit()));
            }

            let span = if occupied == 0 { Level::BRICK.get() } else { empty_span(occupied, index) };
            level = march.leave(span)?;
            if level > Tile::LEVEL {
                return Ok(Outcome::Left(level));
            }
        }
        Ok(Outcome::Spent)
    }

    /// Some of the ground that the ray starts in, if it does. A second ray tells: it meets the back
    /// of a triangle, or else a cube that is not cut and is ground.
    fn ground_around_origin(&self) -> Result<Option<Hit>> {
        let Self { tree, edition, .. } = *self;
        let ray = Ray::new(self.ray.origin(), SOUNDING)?;
        let Some(mut march) = March::enter(edition.top.cube, &ray) else { return Ok(None) };
        let sight = Sight::new(&ray);
        loop {
            let (address, mut place) = (march.address(), &edition.top);
            while let Some(half) = edition.below(tree, place, address)? {
                place = half;
            }
            let (brick, index) = (brick_in_tile(address), address.brick_index());
            let facets = match &place.form {
                Form::Tile(tile) if tile.cut(brick) >> index & 1 == 1 => {
                    tile.facets_in(brick, index)
                }
                _ => {
                    let voxel = tree.nodes().voxel(place.id, place.cube.level, address)?;
                    return Ok(voxel.is_ground().then(|| march.hit(voxel)));
                }
            };
            if let Some(meeting) = sight.first(facets, place.cube.min(), march.cell_exit() + TOUCH)
            {
                return Ok(meeting.is_from_behind.then(|| meeting.hit()));
            }
            march.leave(0)?;
        }
    }

    /// Gives a hit on a cube the normal of the smooth ground that the ray's width covers.
    fn sloped(&self, hit: Hit) -> Result<Hit> {
        let tree = self.tree;
        if !hit.voxel.is_ground() || hit.face == IVec3::ZERO {
            return Ok(hit);
        }
        let level = (self.ray.footprint(hit.distance) as u64).max(2).ilog2() as u8;
        let level = Level::new(level).unwrap_or(Level::MAX).min(tree.root.level);
        let slope = slope(tree, Cube::around(Address::of(hit.position), level))?.as_dvec3();
        let agrees = slope != DVec3::ZERO && slope.dot(hit.normal) > LEAST_AGREEMENT.into();
        Ok(if agrees { hit.with_normal(slope) } else { hit })
    }
}

#[inline]
fn brick_in_tile(address: Address) -> usize {
    let brick = address.bits() >> Level::BRICK.get() & 3;
    (brick.x | brick.y << 2 | brick.z << 4) as usize
}
