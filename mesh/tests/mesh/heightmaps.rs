//! Heightmaps that are as rough as a survey of treetops.

use budwood_octree::{Axis, Chunk, Crossing, Edge, Error, Snapshot, Voxel};
use glam::{DVec2, DVec3, I64Vec2, I64Vec3, Vec3Swizzles};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::clean::{folds, overlaps};
use crate::{assert_manifold, built, ground, meshed};

/// A square of samples within one chunk, in `[x][z]` order.
struct Heights(Vec<Option<f64>>);

impl Heights {
    /// White noise, in which one sample in twenty has no data.
    fn noise(seed: u64, side: usize, amplitude: f64) -> Self {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut sample = || {
            let height = 30.0 + random.random_range(-amplitude..amplitude);
            (random.random_range(0..20) > 0).then_some(height)
        };
        Self((0..side * side).map(|_| sample()).collect())
    }

    fn side(&self) -> i64 {
        self.0.len().isqrt() as i64
    }

    fn get(&self, column: I64Vec2) -> Option<f64> {
        let is_inside = column.min_element() >= 0 && column.max_element() < self.side();
        is_inside.then(|| self.0[(column.x * self.side() + column.y) as usize])?
    }

    fn samples(&self) -> impl Iterator<Item = (I64Vec2, f64)> {
        let columns =
            (0..self.0.len() as i64).map(|it| I64Vec2::new(it / self.side(), it % self.side()));
        columns.filter_map(|column| Some((column, self.get(column)?)))
    }

    fn slope(&self, column: I64Vec2, height: f64) -> DVec2 {
        DVec2::from(I64Vec2::AXES.map(|step| {
            match [self.get(column - step), self.get(column + step)] {
                [Some(before), Some(after)] => (after - before) / 2.0,
                [before, after] => after.unwrap_or(height) - before.unwrap_or(height),
            }
        }))
    }

    fn write(&self, chunk: &mut Chunk<Voxel>) {
        let top = |height: f64| (height - 0.5).ceil() as i64;
        let crossing = |t: f64, slope: DVec2| {
            Crossing::new(t.clamp(0.0, 1.0) as f32, [-slope.x as f32, 1.0, -slope.y as f32])
                .unwrap()
        };
        for (column, height) in self.samples() {
            (0..top(height)).for_each(|y| chunk.set([column.x, y, column.y], ground(1)));
            let edge = Edge::new([column.x, top(height) - 1, column.y], Axis::Y);
            chunk.set_crossing(
                edge,
                crossing(height - (top(height) as f64 - 0.5), self.slope(column, height)),
            );
        }
        for (column, start) in self.samples() {
            for (along, axis) in [(0, Axis::X), (1, Axis::Z)] {
                let next = column + I64Vec2::AXES[along];
                let Some(end) = self.get(next) else { continue };
                for y in top(start.min(end))..top(start.max(end)) {
                    let t = (y as f64 + 0.5 - start) / (end - start);
                    let mut slope = self.slope(column, start).lerp(self.slope(next, end), t);
                    slope[along] = end - start;
                    chunk
                        .set_crossing(Edge::new([column.x, y, column.y], axis), crossing(t, slope));
                }
            }
        }
    }

    fn solid(&self) -> Snapshot {
        let produce = |chunk: &mut Chunk<Voxel>| {
            self.write(chunk);
            Ok::<_, Error>(())
        };
        built(|edit| edit.write_chunks([I64Vec3::ZERO], produce, |voxel| Ok(Some(voxel))).unwrap())
    }

    fn assert_is_meshed_cleanly(&self) {
        let mesh = meshed(&self.solid(), |_| ());
        assert_manifold(&mesh);
        assert_eq!((overlaps(&mesh), folds(&mesh)), (0, 0));
        let triangles = mesh.corners().map(|it| it.map(|at| at + mesh.origin.as_dvec3()));
        let above_base = Vec::from_iter(triangles.filter(|it| it.iter().any(|at| at.y > 0.0)));
        assert!(above_base.iter().all(|[a, b, c]| (b - a).cross(c - a).y >= 0.0));
        for (column, height) in self.samples() {
            let place = column.as_dvec2() + 0.5;
            let height_of = |[a, b, c]: &[DVec3; 3]| {
                let areas = [[b, c], [c, a], [a, b]]
                    .map(|[p, q]| (p.xz() - place).perp_dot(q.xz() - place));
                let weights = DVec3::from(areas) / areas.iter().sum::<f64>();
                weights.cmpge(DVec3::ZERO).all().then(|| weights.dot(DVec3::new(a.y, b.y, c.y)))
            };
            let found = above_base.iter().find_map(height_of).unwrap();
            assert!((found - height).abs() < 0.05, "{column}: {found} for {height}");
        }
    }
}

#[test]
fn white_noise_has_a_clean_mesh_through_its_samples() {
    // In the last two, merging a sample away would mend a fold.
    for seed in (0..8).chain([307, 521]) {
        Heights::noise(seed, 12, 5.0).assert_is_meshed_cleanly();
    }
    // Here one vertex that settles faults the next, many times over.
    Heights::noise(8, 30, 8.0).assert_is_meshed_cleanly();
}

#[test]
fn the_tip_of_a_spike_is_no_knife_edge() {
    let heights = [
        [32.14745, 30.17153, 23.79438, 24.30223, 26.33471],
        [26.76636, 26.09886, 26.16890, 30.18470, 28.86707],
        [25.61480, 28.50643, 32.81017, 25.70720, 28.81988],
        [33.24910, 32.18214, 24.37135, 32.06024, 28.64008],
        [31.07988, 31.13480, 25.19437, 26.70145, 28.71585],
    ];
    Heights(heights.as_flattened().iter().copied().map(Some).collect()).assert_is_meshed_cleanly();
}
