//! The broad phase: all the triangles that a box can meet in one small part of the world.

use budwood_octree::backend::Patch;
use budwood_octree::{Level, MaterialId, Node, Point, Qef, Reader, Region, Voxel};
use glam::{DVec3, I64Vec3};

use super::body::Body;
use super::convex::{Cuboid, Impact, Triangle};
use crate::error::Result;
use crate::palette::{Look, Palette};

/// A face lies within two voxels of its voxel's centre.
pub(super) const FACE_REACH: i64 = 3;

/// A triangle of the surface, and the voxel that it wraps.
#[derive(Debug)]
pub(super) struct SurfaceTriangle {
    pub(super) triangle: Triangle,
    pub(super) position: I64Vec3,
    pub(super) voxel: Voxel,
}

/// The triangles and gaps in a region, in voxels from its corner.
#[derive(Debug)]
pub(super) struct Obstacles {
    /// For ground, and for glass.
    patches: [Patch; 2],
    palette: Palette,
    /// The shaped blocks that collide, in order.
    shaped: Vec<MaterialId>,
    origin: I64Vec3,
    pub(super) triangles: Vec<SurfaceTriangle>,
    /// What has not been generated.
    gaps: Vec<Cuboid>,
}

impl Obstacles {
    pub(super) fn new(palette: &Palette) -> Self {
        let collides = |id| palette.get(id).is_some_and(|material| material.is_collidable());
        let shaped = palette.looks().filter(|&(id, look)| look.is_shaped() && collides(id));
        let shaped: Vec<_> = shaped.map(|(id, _)| id).collect();
        let passable = palette.iter().map(|(id, _)| id).filter(|&id| !collides(id));
        let ground = Patch::new().without(passable.chain(shaped.iter().copied()));
        Self {
            patches: [ground.clone(), ground.of_open_materials()],
            palette: palette.clone(),
            shaped,
            origin: I64Vec3::ZERO,
            triangles: Vec::new(),
            gaps: Vec::new(),
        }
    }

    /// Whether a voxel collides at a point of its cell. Smooth ground may say otherwise.
    pub(super) fn fills(&self, voxel: Voxel, point: DVec3) -> bool {
        let material = voxel.material().and_then(|id| self.palette.get(id));
        voxel.is_visible()
            && material.is_none_or(|material| material.is_collidable())
            && self.shape_of(voxel).is_none_or(|look| look.geometry().contains(point))
    }

    /// Replaces them by all that reach into `region`.
    pub(super) fn gather(&mut self, reader: &Reader, region: Region) -> Result<()> {
        self.origin = region.min();
        self.triangles.clear();
        self.gaps.clear();
        self.add_gaps(reader.node_at([0; 3], Level::MAX)?, region)?;
        if !self.shaped.is_empty() {
            let touching = Region::clamped(region.min() - 1, region.max() + 1);
            self.add_shapes(reader.node_at([0; 3], Level::MAX)?, touching)?;
        }

        let owners = Region::clamped(region.min() - FACE_REACH, region.max() + FACE_REACH);
        let steps = |axis: usize| {
            (owners.min()[axis]..owners.max()[axis]).step_by(Patch::MAX_SIDE as usize)
        };
        for x in steps(0) {
            for (y, z) in steps(1).flat_map(|y| steps(2).map(move |z| (y, z))) {
                let min = I64Vec3::new(x, y, z);
                self.add_triangles(
                    reader,
                    Region::clamped(min, owners.max().min(min + Patch::MAX_SIDE)),
                )?;
            }
        }
        Ok(())
    }

    /// A body in their coordinates.
    pub(super) fn cuboid(&self, body: Body) -> Cuboid {
        let half = body.size() / 2.0;
        Cuboid { center: body.min() - Point::from(self.origin) + half, half }
    }

    /// What a moving box meets first: a facet, or else a gap. Its time is from 0 to 1.
    ///
    /// A facet stops only what comes at its outer side, so a box that is stuck can get out.
    pub(super) fn first(
        &self,
        cuboid: Cuboid,
        motion: DVec3,
    ) -> Option<(Impact, Option<&SurfaceTriangle>)> {
        let facing =
            self.triangles.iter().filter(|facet| facet.triangle.normal.dot(motion) < -1e-12);
        let triangles = facing.filter_map(|facet| {
            let meeting = cuboid.meets_triangle(motion, &facet.triangle)?;
            let stuck = Impact { time: 0.0, normal: facet.triangle.normal };
            Some((if meeting.time < 0.0 { stuck } else { meeting }, Some(facet)))
        });
        let gaps = self.gaps.iter().filter_map(|&gap| cuboid.meets_cuboid(motion, gap));
        let gaps = gaps.map(|meeting| (Impact { time: meeting.time.max(0.0), ..meeting }, None));
        triangles.chain(gaps).min_by(|(a, _), (b, _)| a.time.total_cmp(&b.time))
    }

    /// Whether a box reaches into what has not been generated.
    pub(super) fn is_in_gap(&self, cuboid: Cuboid) -> bool {
        self.gaps.iter().any(|&gap| cuboid.meets_cuboid(DVec3::ZERO, gap).is_some())
    }

    /// Whether the surface passes through a box.
    pub(super) fn cuts(&self, cuboid: Cuboid) -> bool {
        self.triangles
            .iter()
            .any(|facet| cuboid.meets_triangle(DVec3::ZERO, &facet.triangle).is_some())
    }

    /// Whether the centre of a box is under the surface of the ground, if some of that lies in the box.
    pub(super) fn is_underground(&self, cuboid: Cuboid) -> Option<bool> {
        let ground =
            || self.triangles.iter().filter(|facet| facet.voxel.is_ground()).map(|it| &it.triangle);
        // A ray that meets some triangle squarely meets the first one on its way from one side or the other.
        let aims =
            ground().map(|triangle| (triangle.inner_point() - cuboid.center, triangle.normal));
        let squareness =
            |&(aim, normal): &(DVec3, DVec3)| aim.normalize_or_zero().dot(normal).abs();
        let (aim, _) = aims
            .filter(|(aim, _)| aim.abs().cmple(cuboid.half).all())
            .max_by(|a, b| squareness(a).total_cmp(&squareness(b)))?;
        let hits = ground().filter_map(|it| Some((it.pierced(cuboid.center, aim)?, it.normal)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, normal)| normal.dot(aim) > 0.0)
    }

    fn add_gaps(&mut self, node: Node<'_>, region: Region) -> Result<()> {
        let Some(part) = node.region().intersection(region) else { return Ok(()) };
        if node.bud() == Some(Voxel::UNSET) {
            let half = part.size().as_dvec3() / 2.0;
            self.gaps.push(Cuboid { center: (part.min() - self.origin).as_dvec3() + half, half });
        } else if node.summary()?.has_unset() {
            node.children()?.into_iter().try_for_each(|child| self.add_gaps(child, region))?;
        }
        Ok(())
    }

    fn shape_of(&self, voxel: Voxel) -> Option<&Look> {
        self.palette.look(voxel.material().filter(|id| self.shaped.binary_search(id).is_ok())?)
    }

    fn add_shapes(&mut self, node: Node<'_>, region: Region) -> Result<()> {
        let is_plain = node.bud().is_some_and(|voxel| self.shape_of(voxel).is_none());
        if is_plain || node.region().intersection(region).is_none() || !node.summary()?.has_open() {
            return Ok(());
        }
        let Some(voxel) = node.bud().filter(|_| node.level() == Level::VOXEL) else {
            return node
                .children()?
                .into_iter()
                .try_for_each(|child| self.add_shapes(child, region));
        };
        let position = node.origin();
        let mut triangles = std::mem::take(&mut self.triangles);
        let place = |corner: glam::Vec3| (position - self.origin).as_dvec3() + corner.as_dvec3();
        for polygon in self.shape_of(voxel).iter().flat_map(|look| &look.geometry().polygons) {
            let fan = polygon.corners[1..].windows(2).map(|it| [polygon.corners[0], it[0], it[1]]);
            let fan = fan.filter_map(|corners| Triangle::new(corners.map(place)));
            triangles.extend(fan.map(|triangle| SurfaceTriangle { triangle, position, voxel }));
        }
        self.triangles = triangles;
        Ok(())
    }

    fn add_triangles(&mut self, reader: &Reader, owners: Region) -> Result<()> {
        let corner = (owners.min() - self.origin).as_dvec3();
        for patch in &mut self.patches {
            patch.fit(reader, owners, &Qef::default())?;
            let place =
                |number: u32| corner + patch.vertices()[number as usize].position.as_dvec3();
            for face in patch.faces() {
                let position = owners.min() + face.at.as_i64vec3();
                let voxel = face.voxel;
                let triangles = face.triangles().map(|numbers| Triangle::new(numbers.map(place)));
                let facet = |triangle| SurfaceTriangle { triangle, position, voxel };
                self.triangles.extend(triangles.into_iter().flatten().map(facet));
            }
        }
        Ok(())
    }
}
