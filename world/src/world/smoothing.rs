//! The smoothing brush.
//!
//! The ground in a box becomes signed distances, by the plane of each voxel's nearest crossing. Those are blurred,
//! which leaves a plane as it is, and the surface is read off them again.

use budwood_octree::{Axis, Chunk, Crossing, Edge, Point, Reader, Region, Voxel};
use glam::{I64Vec3, Vec3};

use super::edit::Edit;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::palette::Hint;

/// The largest radius. The box around such a ball takes about 300 MB.
const MAX_RADIUS: f64 = 100.0;
/// Distances are known this far from the surface.
const BAND: i64 = 4;
/// A Gaussian whose deviation is one voxel.
const KERNEL: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
/// The effect grows from nothing over this outer share of the radius.
const FADE: f64 = 0.4;
/// No voxel's centre lies on the surface.
const MIN_DISTANCE: f32 = 1e-3;
/// No point of a surface is farther than this from its nearest crossing.
const CROSSING_SPACING: f32 = 0.9;

impl Edit<'_> {
    /// Evens out the ground in a ball of radius up to 100. Bumps and creases are rounded over about a voxel, and blocks
    /// become smooth ground. The effect fades towards the ball's edge, and grows each time that it is repeated.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Region, Shape};
    /// use budwood_world::World;
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.fill(&Shape::cuboid(Region::new([-20, -9, -20], [20, 0, 20])?), MaterialId::new(1)?)?;
    /// edit.set([0, 0, 0], MaterialId::new(1)?)?;
    /// edit.smooth([0, 0, 0], 8.0)?;
    /// edit.finish()?;
    /// assert_eq!((world.get([0, 0, 0])?.get(), world.get([0, -1, 0])?.get()), (0, 1));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn smooth(&mut self, center: impl Into<Point>, radius: f64) -> Result<()> {
        let center = center.into();
        if !(radius > 0.0 && radius <= MAX_RADIUS && center.fraction().is_finite()) {
            let problem = format!(
                "the radius to smooth is {radius} voxels, but must be above 0 and at most {MAX_RADIUS}, around a finite point"
            );
            return Err(Error::InvalidCommand(problem));
        }
        let reach = I64Vec3::splat(radius.ceil() as i64 + BAND + 2);
        let region = Region::new(
            center.voxel().saturating_sub(reach),
            center.voxel().saturating_add(reach + 1),
        )?;
        self.generate_behind(&|chunk| chunk.intersection(region).is_some())?;
        let mut trees = vec![self.transaction.snapshot()?.reader()];
        if self.state.generation().is_some() && self.layer == LayerId::BASE {
            trees.push(self.state.lods().chunks(0).reader());
        }
        let mut ground = Ground::read(region, &trees)?;
        let weight = |voxel| {
            ((radius - (Point::center_of(voxel) - center).length()) / (FADE * radius))
                .clamp(0.0, 1.0) as f32
        };
        let is_water = |voxel: Voxel| {
            let material = voxel.material().and_then(|id| self.palette().get(id));
            material.is_some_and(|it| matches!(it.hint(), Some(Hint::Water { .. })))
        };
        ground.blur(weight);
        let Changes { voxels, crossings } =
            ground.changes(|voxel| weight(voxel) > 0.0, is_water)?;

        self.change(Some(Command::Smooth { center, radius, is_on_map: false }), |this| {
            let produce = |chunk: &mut Chunk<Option<Voxel>>| {
                voxels.iter().for_each(|&(at, voxel)| chunk.set(at, Some(voxel)));
                let region = chunk.region();
                let near = crossings
                    .iter()
                    .filter(|(edge, _)| edge.ends().iter().any(|&end| region.contains(end)));
                near.for_each(|&(edge, crossing)| chunk.set_crossing(edge, crossing));
                Ok::<_, Error>(())
            };
            this.transaction.write_chunks(voxels.iter().map(|&(at, _)| at), produce, Ok)
        })
    }
}

/// The voxels of a box, in `[x][y][z]` order.
struct Ground {
    region: Region,
    voxels: Vec<Voxel>,
    distances: Vec<f32>,
    /// For each voxel near the surface, the place in `crossings` of the nearest.
    nearest: Vec<u32>,
    crossings: Vec<(Edge, Crossing)>,
}

struct Changes {
    voxels: Vec<(I64Vec3, Voxel)>,
    /// All that lead out of those voxels.
    crossings: Vec<(Edge, Crossing)>,
}

impl Ground {
    /// Reads trees, of which each shows through the unset voxels of those before it.
    fn read(region: Region, trees: &[Reader]) -> Result<Self> {
        let count = region.volume() as usize;
        let mut voxels = vec![Voxel::UNSET; count];
        let mut owners = vec![0_u8; count];
        let mut behind = voxels.clone();
        for (number, tree) in (0..).zip(trees) {
            tree.read(region, &mut behind)?;
            for index in 0..count {
                if voxels[index] == Voxel::UNSET {
                    voxels[index] = behind[index];
                    owners[index] = number;
                }
            }
        }
        let mut ground = Self {
            region,
            voxels,
            distances: Vec::new(),
            nearest: vec![0; count],
            crossings: Vec::new(),
        };
        for edge in edges_in(region) {
            let [lower, upper] = edge.ends().map(|end| ground.index(end));
            let faces_up = ground.voxels[lower].is_ground();
            if faces_up != ground.voxels[upper].is_ground() {
                let stored = trees[usize::from(owners[if faces_up { lower } else { upper }])]
                    .crossing(edge)?;
                let normal = edge.axis.unit().as_vec3() * if faces_up { 1.0 } else { -1.0 };
                ground
                    .crossings
                    .push((edge, stored.map_or_else(|| Crossing::new(0.5, normal), Ok)?));
            }
        }
        ground.measure();
        Ok(ground)
    }

    fn measure(&mut self) {
        let mut squares = vec![f32::INFINITY; self.voxels.len()];
        self.distances = vec![BAND as f32; self.voxels.len()];
        for (number, &(edge, crossing)) in (0..).zip(&self.crossings) {
            let normal = crossing.normal();
            let point = edge.axis.unit().as_vec3() * crossing.t();
            let around =
                Region::clamped(edge.voxel - BAND, edge.voxel + BAND + 2).intersection(self.region);
            for voxel in around.into_iter().flat_map(voxels_in) {
                let index = self.index(voxel);
                let offset = (voxel - edge.voxel).as_vec3() - point;
                if offset.length_squared() < squares[index] {
                    squares[index] = offset.length_squared();
                    // Beyond a corner, a plane runs on where the surface does not.
                    let distance = normal.dot(offset).abs().max(offset.length() - CROSSING_SPACING);
                    self.distances[index] = distance.clamp(MIN_DISTANCE, BAND as f32);
                    self.nearest[index] = number;
                }
            }
        }
        self.distances
            .iter_mut()
            .zip(&self.voxels)
            .filter(|(_, voxel)| voxel.is_ground())
            .for_each(|(it, _)| *it = -*it);
    }

    /// Moves each distance towards the mean around it. The weight must be zero near the box's walls.
    fn blur(&mut self, weight: impl Fn(I64Vec3) -> f32) {
        let mut blurred = self.distances.clone();
        for stride in I64Vec3::AXES.map(|axis| self.index(self.region.min() + axis)) {
            let source = blurred.clone();
            for (mean, window) in
                blurred[2 * stride..].iter_mut().zip(source.windows(4 * stride + 1))
            {
                *mean = KERNEL
                    .iter()
                    .zip(window.iter().step_by(stride))
                    .map(|(share, it)| share * it)
                    .sum();
            }
        }
        for ((distance, mean), voxel) in
            self.distances.iter_mut().zip(blurred).zip(voxels_in(self.region))
        {
            *distance += (mean - *distance) * weight(voxel);
        }
    }

    /// What must be written to give the ground in the brush the surface of the distances.
    fn changes(
        &self,
        is_in_brush: impl Fn(I64Vec3) -> bool,
        is_water: impl Fn(Voxel) -> bool,
    ) -> Result<Changes> {
        let distance = |voxel| self.distances[self.index(voxel)];
        let is_ground = |voxel| distance(voxel) < 0.0;
        let is_cut = |edge: &Edge| is_ground(edge.ends()[0]) != is_ground(edge.ends()[1]);
        let mut is_written = Vec::from_iter(
            self.voxels.iter().zip(&self.distances).map(|(it, &far)| it.is_ground() != (far < 0.0)),
        );
        let mut crossings = Vec::new();
        for edge in edges_in(self.region).filter(is_cut) {
            let [lower, upper] = edge.ends();
            if is_in_brush(lower) || is_in_brush(upper) {
                let slope = |at: I64Vec3| {
                    Vec3::from(I64Vec3::AXES.map(|axis| distance(at + axis) - distance(at - axis)))
                        / 2.0
                };
                let rise = distance(upper) - distance(lower);
                let t = -distance(lower) / rise;
                let mut normal = slope(lower).lerp(slope(upper), t);
                // Across a thin wall, differences about the ends straddle both of its sides.
                if normal[edge.axis.index()] * rise <= 0.0 {
                    normal[edge.axis.index()] = rise;
                }
                crossings.push((edge, Crossing::new(t, normal)?));
                edge.ends().iter().for_each(|&end| is_written[self.index(end)] = true);
            }
        }
        // Writing a voxel just outside the brush must not cost it its other crossings.
        let is_kept =
            |(edge, _): &&(Edge, Crossing)| !edge.ends().iter().any(|&end| is_in_brush(end));
        crossings.extend(self.crossings.iter().filter(is_kept));

        let content = |at: I64Vec3| {
            let own = self.voxels[self.index(at)];
            if own.is_ground() == is_ground(at) {
                return if own == Voxel::UNSET { Voxel::AIR } else { own };
            }
            let ends = self.crossings[self.nearest[self.index(at)] as usize]
                .0
                .ends()
                .map(|end| self.voxels[self.index(end)]);
            ends.into_iter()
                .find(|&it| if is_ground(at) { it.is_ground() } else { is_water(it) })
                .unwrap_or(Voxel::AIR)
        };
        let written = voxels_in(self.region).filter(|&at| is_written[self.index(at)]);
        Ok(Changes { voxels: written.map(|at| (at, content(at))).collect(), crossings })
    }

    #[inline]
    fn index(&self, voxel: I64Vec3) -> usize {
        let offset = voxel - self.region.min();
        let size = self.region.size();
        ((offset.x * size.y + offset.y) * size.z + offset.z) as usize
    }
}

fn voxels_in(region: Region) -> impl Iterator<Item = I64Vec3> {
    let steps = move |axis: usize| region.min()[axis]..region.max()[axis];
    let rows = steps(0).flat_map(move |x| steps(1).map(move |y| (x, y)));
    rows.flat_map(move |(x, y)| steps(2).map(move |z| I64Vec3::new(x, y, z)))
}

/// The edges of all the voxels of a box but its last layers.
fn edges_in(region: Region) -> impl Iterator<Item = Edge> {
    voxels_in(Region::clamped(region.min(), region.max() - 1))
        .flat_map(|voxel| Axis::ALL.map(|axis| Edge::new(voxel, axis)))
}
