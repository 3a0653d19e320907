//! The facets of one tree that reach into a box.

use budwood_octree::backend::{Patch, brick_masks, set_bits};
use budwood_octree::{Level, Point, Qef, Region, Voxel};
use glam::{DVec3, I64Vec3, Vec3};

use super::convex::{Bounds, Cuboid, Impact, Triangle};
use super::cubes::{self, CubeGrid};
use super::source::{Solidity, Source};
use crate::error::Result;

/// A smooth face lies within this many voxels of its voxel's centre.
const FACE_REACH: f64 = 2.0;
/// Where no smooth face is this near a point, the point is as its voxel is.
const DOUBT: f64 = 3.0;
/// What only touches a box is gathered too. This is far above rounding.
const SLACK: f64 = 1e-6;
/// Nearly straight down, but along no edge of the grid.
const PLUMB: DVec3 = DVec3::new(0.013_717, -1.0, 0.021_341);
/// A ray that grazes a triangle more closely than this is not trusted to tell its sides apart.
const MIN_COSINE: f64 = 0.1;
const BRICK: Level = Level::new(2).expect("a level");

/// A flat piece of the surface.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub(super) bounds: Bounds,
    /// The outward unit normal.
    pub(super) normal: DVec3,
    /// `None` for the face of a cube, which is all of `bounds`.
    pub(super) triangle: Option<Triangle>,
    /// The voxel that it wraps.
    pub(super) position: I64Vec3,
    /// The index of its figure, if it is an instance's.
    pub(super) figure: Option<usize>,
    /// Whether it is part of the closed surface that a patch fits around the ground.
    is_fitted: bool,
}

/// The facets and gaps of a box, in voxels from `origin`.
#[derive(Debug, Default)]
pub(super) struct Surface {
    pub(super) origin: I64Vec3,
    pub(super) bounds: Bounds,
    pub(super) facets: Vec<Facet>,
    /// What has not been generated.
    pub(super) gaps: Vec<Cuboid>,
    /// Whether smooth faces were met, in the box or just outside it.
    is_near_smooth: bool,
    cubes: CubeGrid,
    /// Made when smooth ground is first met. It suits only the source that it was made for.
    patch: Option<Box<Patch>>,
}

impl Facet {
    pub(super) fn of_triangle(corners: [DVec3; 3], position: I64Vec3) -> Option<Self> {
        let triangle = Triangle::new(corners)?;
        Some(Self {
            bounds: Bounds::around(corners),
            normal: triangle.normal,
            triangle: Some(triangle),
            position,
            figure: None,
            is_fitted: false,
        })
    }

    /// The corners of its one or two triangles.
    pub(super) fn triangles(&self) -> [Option<[DVec3; 3]>; 2] {
        if let Some(triangle) = &self.triangle {
            return [Some(triangle.corners), None];
        }
        let Bounds { low, high } = self.bounds;
        let axis = self.normal.abs().max_position();
        let [left, right] = [1, 2].map(|turn| low + DVec3::AXES[(axis + turn) % 3]);
        let [left, right] = if self.normal[axis] > 0.0 { [left, right] } else { [right, left] };
        [Some([low, left, high]), Some([low, high, right])]
    }

    /// When a moving box meets it, from either side.
    pub(super) fn met_by(&self, cuboid: Cuboid, motion: DVec3) -> Option<Impact> {
        match &self.triangle {
            Some(triangle) => cuboid.meets_triangle(motion, triangle),
            None => cuboid.meets_square(motion, self.bounds, self.normal),
        }
    }
}

impl Surface {
    /// Replaces the content by what `source` has in `bounds`. One surface must keep to one source.
    pub(super) fn gather(
        &mut self,
        source: Source<'_>,
        origin: I64Vec3,
        bounds: Bounds,
    ) -> Result<()> {
        self.origin = origin;
        self.bounds = bounds.widened(SLACK);
        self.facets.clear();
        self.gaps.clear();
        self.is_near_smooth = false;
        // These are the voxels whose centres lie within reach.
        let [low, high] = self.bounds.widened(FACE_REACH - 0.5).cells(origin);
        // A crossing moves the faces of the voxels beside its own too.
        let is_smooth = source.may_be_smooth(low - 1, high + 1)?;
        if is_smooth {
            self.add_ground(source, Region::clamped(low, high))?;
        }
        let [min, max] = self.bounds.cells(origin);
        self.add_blocks(source, min, max, !is_smooth)
    }

    /// Whether a point of the box is inside something of `source` that collides.
    pub(super) fn contains(&self, source: Source<'_>, point: DVec3) -> Result<bool> {
        let place = Point::new(self.origin, point);
        let voxel = source.voxel(place.voxel())?;
        let is_filled = match source.solidity(voxel) {
            Solidity::Cube => true,
            Solidity::Shaped(geometry) => geometry.contains(place.fraction()),
            Solidity::Passable | Solidity::NotGenerated => false,
        };
        if !self.is_near_smooth || is_filled && !voxel.is_ground() {
            return Ok(is_filled);
        } else if let Some(is_underground) = self.is_underground(point) {
            return Ok(is_underground);
        }
        let mut wider = Self::default();
        wider.gather(source, self.origin, Bounds::around([point]).widened(DOUBT))?;
        Ok(wider.is_underground(point).unwrap_or(is_filled))
    }

    /// Whether a point is under the fitted surface, if some of that lies in the box.
    fn is_underground(&self, point: DVec3) -> Option<bool> {
        let ground = || self.facets.iter().filter(|it| it.is_fitted).flat_map(|it| &it.triangle);
        let first_hit = |aim: DVec3| {
            let hits = ground().filter_map(|it| Some((it.pierced(point, aim)?, it.normal)));
            hits.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        // The first triangle on a ray is met from one side or the other. The ray must stay in the box,
        // where every triangle is known. A walker's box is narrow, but has ground at its bottom.
        if let Some((time, normal)) = first_hit(PLUMB)
            && self.bounds.contains(point + PLUMB * time)
            && normal.dot(PLUMB).abs() > MIN_COSINE
        {
            return Some(normal.dot(PLUMB) > 0.0);
        }
        let aims = ground().filter(|it| self.bounds.contains(it.inner_point())).map(|it| {
            let aim = it.inner_point() - point;
            (aim, aim.normalize_or_zero().dot(it.normal).abs())
        });
        let (squarest, _) = aims.max_by(|a, b| a.1.total_cmp(&b.1))?;
        first_hit(squarest).map(|(_, normal)| normal.dot(squarest) > 0.0)
    }

    /// Adds the fitted faces of the ground voxels in `owners`.
    fn add_ground(&mut self, source: Source<'_>, owners: Region) -> Result<()> {
        let min = owners.min();
        let max = owners.max();
        if owners.is_empty() {
            return Ok(());
        } else if owners.size().max_element() > Patch::MAX_SIDE {
            if !source.is_featureless(min - 1, max + 1)? {
                let [lower_max, upper_min] = halves(min, max);
                self.add_ground(source, Region::clamped(min, lower_max))?;
                self.add_ground(source, Region::clamped(upper_min, max))?;
            }
            return Ok(());
        }
        let patch = self.patch.get_or_insert_with(|| source.patch().into());
        patch.fit(source.reader, owners, &Qef::default())?;
        self.is_near_smooth |= !patch.faces().is_empty();
        let corner = (min - self.origin).as_dvec3();
        let place = |number: u32| corner + patch.vertices()[number as usize].position.as_dvec3();
        for face in patch.faces() {
            if self.bounds.touches(Bounds::around(face.vertices.map(place))) {
                let position = min + face.at.as_i64vec3();
                let facets = face.triangles().map(|it| Facet::of_triangle(it.map(place), position));
                self.facets
                    .extend(facets.iter().flatten().map(|&it| Facet { is_fitted: true, ..it }));
            }
        }
        Ok(())
    }

    /// Adds the gaps and the shaped blocks of a box, and the faces of cubes between any two of its cells.
    fn add_blocks(
        &mut self,
        source: Source<'_>,
        min: I64Vec3,
        max: I64Vec3,
        has_ground: bool,
    ) -> Result<()> {
        if (max - min).max_element() > cubes::MAX_SIDE {
            if !source.is_featureless(min, max)? {
                // The halves share a layer of cells, or the faces between them would be lost.
                let [lower_max, upper_min] = halves(min, max);
                self.add_blocks(source, min, (lower_max + 1).min(max), has_ground)?;
                self.add_blocks(source, upper_min, max, has_ground)?;
            }
            return Ok(());
        }
        self.cubes.reset(min, max);
        for z in (min.z & -4..max.z).step_by(4) {
            for y in (min.y & -4..max.y).step_by(4) {
                for x in (min.x & -4..max.x).step_by(4) {
                    let corner = I64Vec3::new(x, y, z);
                    let brick = source.reader.node_at(corner, BRICK)?;
                    let mut add = |(voxel, mask): (Voxel, u64)| {
                        if has_ground || !voxel.is_ground() {
                            self.add_cells(source.solidity(voxel), corner, mask);
                        }
                    };
                    match brick.bud() {
                        Some(voxel) => add((voxel, u64::MAX)),
                        None => brick_masks(&brick)?.for_each(add),
                    }
                }
            }
        }
        self.cubes.for_each_face(|position, outward| {
            let corner = position - self.origin;
            let low = (corner + outward.max(I64Vec3::ZERO)).as_dvec3();
            let high = (corner + 1 + outward.min(I64Vec3::ZERO)).as_dvec3();
            self.facets.push(Facet {
                bounds: Bounds { low, high },
                normal: outward.as_dvec3(),
                triangle: None,
                position,
                figure: None,
                is_fitted: false,
            });
        });
        Ok(())
    }

    /// Adds the cells of a brick that are in `mask`.
    #[inline]
    fn add_cells(&mut self, solidity: Solidity<'_>, brick: I64Vec3, mask: u64) {
        let origin = self.origin;
        let bounds = self.bounds;
        let cube = |position: I64Vec3, side: f64| {
            let half = DVec3::splat(side / 2.0);
            Cuboid { center: (position - origin).as_dvec3() + half, half }
        };
        let cells = set_bits(mask)
            .map(i64::from)
            .map(|bit| brick + I64Vec3::new(bit & 3, bit >> 2 & 3, bit >> 4))
            .filter(|&position| bounds.touches(cube(position, 1.0).bounds()));
        match solidity {
            Solidity::Passable => {}
            Solidity::Cube => self.cubes.add_brick(brick, mask),
            Solidity::NotGenerated if mask == u64::MAX => self.gaps.push(cube(brick, 4.0)),
            Solidity::NotGenerated => self.gaps.extend(cells.map(|position| cube(position, 1.0))),
            Solidity::Shaped(geometry) => cells.for_each(|position| {
                let place = |corner: Vec3| (position - origin).as_dvec3() + corner.as_dvec3();
                for corners in geometry.polygons.iter().map(|polygon| &polygon.corners) {
                    let fan =
                        corners[1..].windows(2).map(|it| [corners[0], it[0], it[1]].map(place));
                    self.facets.extend(fan.filter_map(|it| Facet::of_triangle(it, position)));
                }
            }),
        }
    }
}

/// Cuts a box across its longest side. Gives the maximum of the lower half and the minimum of the upper.
fn halves(min: I64Vec3, max: I64Vec3) -> [I64Vec3; 2] {
    let axis = (max - min).max_position();
    [max, min].map(|mut corner| {
        corner[axis] = min[axis].midpoint(max[axis]);
        corner
    })
}
