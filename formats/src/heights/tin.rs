//! Heights from scattered points, by a triangulated irregular network (TIN) over the mean of each column's points.

use budwood_octree::Point;
use glam::{DVec3, I64Vec2, I64Vec3, Vec3Swizzles};
use hashbrown::HashMap;
use spade::{
    DelaunayTriangulation, FloatTriangulation, HasPosition, Point2, Triangulation,
    mitigate_underflow,
};

use super::grid::HeightGrid;
use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;

/// The most columns that may have a point. The network takes about 200 bytes for each.
const MAX_COLUMNS: u64 = 1 << 25;

/// For each column, the sum of its points' places and their number. All count from `origin`.
pub(super) struct Columns {
    origin: I64Vec3,
    sums: HashMap<I64Vec2, (DVec3, f64)>,
}

struct Node(DVec3);

impl HasPosition for Node {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        mitigate_underflow(Point2::new(self.0.x, self.0.z))
    }
}

impl Columns {
    pub(super) fn new(origin: I64Vec3) -> Self {
        Self { origin, sums: HashMap::new() }
    }

    pub(super) fn add(&mut self, point: Point) -> Result<()> {
        let (sum, count) =
            self.sums.entry(point.voxel().saturating_sub(self.origin).xz()).or_default();
        *sum += point - Point::from(self.origin);
        *count += 1.0;
        check_limit("columns with points", self.sums.len() as u128, MAX_COLUMNS)
    }

    /// The heights in voxels over the origin, and the voxel of the first column at that level. Columns outside the
    /// network have no data, unless they have a point themselves.
    pub(super) fn into_grid(self) -> Result<(HeightGrid, I64Vec3)> {
        let corner = |pick| self.sums.keys().copied().reduce(pick).unwrap_or_default();
        let [first, last] = [I64Vec2::min, I64Vec2::max].map(corner);
        let size = last.saturating_sub(first).saturating_add(I64Vec2::ONE);
        check_limit("samples", size.x as u128 * size.y as u128, MAX_PIXELS)?;
        let columns =
            || (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| I64Vec2::new(x, z)));
        let mean = |column: I64Vec2| self.sums.get(&column).map(|&(sum, count)| sum / count);

        let network = DelaunayTriangulation::<Node>::bulk_load(
            columns().filter_map(mean).map(Node).collect(),
        );
        let network = network
            .map_err(|error| Problem::Invalid(format!("its points make no surface: {error}")))?;
        let linear = network.barycentric();
        let height = |column: I64Vec2| {
            let middle = Point2::new(column.x as f64 + 0.5, column.y as f64 + 0.5);
            let height = linear
                .interpolate(|node| node.data().0.y, middle)
                .or_else(|| Some(mean(column)?.y));
            height.map_or(f32::NAN, |height| height as f32)
        };
        let grid = HeightGrid::new(size.x as usize, columns().map(height).collect());
        Ok((grid, self.origin.saturating_add(I64Vec3::new(first.x, 0, first.y))))
    }
}
