//! The broad phase: all the facets that a box can meet in one small part of the world, those of
//! instances too.

use budwood_octree::{MaterialId, Point, Reader, Region};
use glam::{DVec3, I64Vec3};

use super::body::Body;
use super::convex::{Bounds, Cuboid, Impact};
use super::source::Source;
use super::surface::{Facet, Surface};
use crate::error::Result;
use crate::id::InstanceId;
use crate::instance::{Bvh, BvhContent, Figures};
use crate::palette::Palette;

/// No face of a model lies more than this many cells outside its box.
const MODEL_MARGIN: f64 = 2.0;

/// One state of a world, and the part of its surface that was last gathered.
#[derive(Debug)]
pub(super) struct Obstacles {
    reader: Reader,
    palette: Palette,
    pub(super) figures: Option<Figures>,
    /// The instances that do not collide, in order.
    pub(super) ignored: Vec<InstanceId>,
    /// The world's facets, and then those of the figures.
    surface: Surface,
    /// The indices of the figures that reach into the box.
    near: Vec<usize>,
}

impl Obstacles {
    pub(super) fn new(reader: Reader, palette: Palette) -> Self {
        let surface = Surface::default();
        Self { reader, palette, figures: None, ignored: Vec::new(), surface, near: Vec::new() }
    }

    /// Gathers all that `body` can meet while its offset stays within `offsets`, and gives the body in
    /// their coordinates.
    pub(super) fn gather(&mut self, body: Body, offsets: Bounds) -> Result<Cuboid> {
        let origin = body.min().voxel();
        let half = body.size() / 2.0;
        let cuboid = Cuboid { center: body.min().fraction() + half, half };
        let Bounds { low, high } = cuboid.bounds();
        let bounds = Bounds { low: low + offsets.low, high: high + offsets.high };
        let world = Source { reader: &self.reader, palette: &self.palette, roles: None };
        self.surface.gather(world, origin, bounds)?;
        self.near.clear();
        if let Some(bvh) = self.figures.as_ref().map(Figures::bvh) {
            let [min, max] = self.surface.bounds.cells(origin);
            find_figures(bvh, 0, Region::clamped(min, max), &mut self.near);
            self.near.retain(|&index| {
                // An anchor shows only near the viewer, so peers would not agree on it.
                let id = bvh.figures[index].id;
                id.site().is_none() && self.ignored.binary_search(&id).is_err()
            });
            for &index in &self.near {
                add_figure(&mut self.surface, bvh, index, &self.palette)?;
            }
        }
        Ok(cuboid)
    }

    /// Whether all that a moving box can meet has been gathered.
    pub(super) fn covers(&self, cuboid: Cuboid, motion: DVec3) -> bool {
        let Bounds { low, high } = cuboid.swept(motion);
        self.surface.bounds.contains(low) && self.surface.bounds.contains(high)
    }

    pub(super) fn has_facets(&self) -> bool {
        !self.surface.facets.is_empty()
    }

    /// What a moving box meets first: a facet, or else a gap. Its time is from 0 to 1.
    ///
    /// A facet stops only what comes at its outer side, so a box that is stuck can get out.
    pub(super) fn first(&self, cuboid: Cuboid, motion: DVec3) -> Option<(Impact, Option<&Facet>)> {
        let swept = cuboid.swept(motion);
        let near = self.surface.facets.iter().filter(|facet| facet.bounds.touches(swept));
        let facets = near.filter(|facet| facet.normal.dot(motion) < -1e-12).filter_map(|facet| {
            let meeting = facet.met_by(cuboid, motion)?;
            let stuck = Impact { time: 0.0, normal: facet.normal };
            Some((if meeting.time < 0.0 { stuck } else { meeting }, Some(facet)))
        });
        let gaps = self.surface.gaps.iter().filter_map(|&gap| cuboid.meets_cuboid(motion, gap));
        let gaps = gaps.map(|meeting| (Impact { time: meeting.time.max(0.0), ..meeting }, None));
        facets.chain(gaps).min_by(|(a, _), (b, _)| a.time.total_cmp(&b.time))
    }

    /// Whether a box reaches into what has not been generated.
    pub(super) fn is_in_gap(&self, cuboid: Cuboid) -> bool {
        self.surface.gaps.iter().any(|&gap| cuboid.meets_cuboid(DVec3::ZERO, gap).is_some())
    }

    /// Whether the surface passes through a box.
    pub(super) fn cuts(&self, cuboid: Cuboid) -> bool {
        let bounds = cuboid.bounds();
        let mut near = self.surface.facets.iter().filter(|facet| facet.bounds.touches(bounds));
        near.any(|facet| facet.met_by(cuboid, DVec3::ZERO).is_some())
    }

    /// Whether a box overlaps anything that collides.
    pub(super) fn blocks(&self, cuboid: Cuboid) -> Result<bool> {
        // With no surface in the box, all of it is as its centre is.
        if self.cuts(cuboid) || self.surface.contains(self.world(), cuboid.center)? {
            return Ok(true);
        }
        // Solids may overlap, so the nearest facet does not tell: each is asked for itself.
        let Some(bvh) = self.figures.as_ref().map(Figures::bvh) else { return Ok(false) };
        let center = Point::new(self.surface.origin, cuboid.center);
        for &index in &self.near {
            let figure = &bvh.figures[index];
            if figure.bounds.contains(center.voxel()) {
                let source = model_source(bvh, index, &self.palette);
                let point = figure.to_model() * (center - figure.corner);
                let mut model = Surface::default();
                model.gather(source, I64Vec3::ZERO, Bounds::around([point]))?;
                if model.contains(source, point)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The material of a facet, and its instance if it has one.
    pub(super) fn owner(&self, facet: &Facet) -> Result<(MaterialId, Option<InstanceId>)> {
        let figure = self.figures.as_ref().map(Figures::bvh).zip(facet.figure);
        let source = figure.map_or(self.world(), |(bvh, it)| model_source(bvh, it, &self.palette));
        let material = source.voxel(facet.position)?.material().map(|id| source.material(id));
        Ok((material.unwrap_or_default(), figure.map(|(bvh, index)| bvh.figures[index].id)))
    }

    fn world(&self) -> Source<'_> {
        Source { reader: &self.reader, palette: &self.palette, roles: None }
    }
}

fn model_source<'a>(bvh: &'a Bvh, index: usize, palette: &'a Palette) -> Source<'a> {
    let figure = &bvh.figures[index];
    let shared = &bvh.models[figure.model];
    Source {
        reader: &shared.reader,
        palette,
        roles: Some((figure.base, shared.model.roles().len())),
    }
}

/// Lists the figures below a node whose boxes reach into `region`.
fn find_figures(bvh: &Bvh, node: usize, region: Region, found: &mut Vec<usize>) {
    let reached = bvh.nodes.get(node).filter(|it| it.bounds.intersection(region).is_some());
    match reached.map(|it| it.content) {
        Some(BvhContent::Figure(index)) => found.push(index),
        Some(BvhContent::Pair { upper, .. }) => {
            find_figures(bvh, node + 1, region, found);
            find_figures(bvh, upper, region, found);
        }
        None => {}
    }
}

/// Gathers a figure's facets in its model's cells, and adds them to the world's as triangles.
fn add_figure(surface: &mut Surface, bvh: &Bvh, index: usize, palette: &Palette) -> Result<()> {
    let figure = &bvh.figures[index];
    let corner = figure.corner - Point::from(surface.origin);
    let to_model = figure.to_model();
    let Bounds { low, high } = surface.bounds;
    let center = to_model * (low.midpoint(high) - corner);
    let half = to_model.abs() * (high - low) / 2.0;
    let size = bvh.models[figure.model].model.size().as_dvec3();
    let low = (center - half).max(DVec3::splat(-MODEL_MARGIN));
    let high = (center + half).min(size + MODEL_MARGIN);
    if low.cmpgt(high).any() {
        return Ok(());
    }
    let mut model = Surface::default();
    model.gather(model_source(bvh, index, palette), I64Vec3::ZERO, Bounds { low, high })?;
    let is_mirrored = figure.to_world.determinant() < 0.0;
    for facet in &model.facets {
        for corners in facet.triangles().into_iter().flatten() {
            let [a, b, c] = corners.map(|it| corner + figure.to_world * it);
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            if surface.bounds.touches(Bounds::around(corners))
                && let Some(mut placed) = Facet::of_triangle(corners, facet.position)
            {
                placed.figure = Some(index);
                surface.facets.push(placed);
            }
        }
    }
    Ok(())
}
