//! Placing a raster by its ground control points.

use glam::{DAffine2, DMat3, DVec2, DVec3};

/// One place, both in a raster and on the map.
#[derive(Clone, Copy)]
pub(super) struct ControlPoint {
    /// The column and the row, from the raster's corner.
    pub(super) pixel: DVec2,
    /// The map's coordinates.
    pub(super) place: DVec2,
}

/// The affine transform that comes nearest to some points, by least squares. As in GDAL, two points
/// give a grid that is not rotated.
pub(super) fn fit(points: &[ControlPoint]) -> Option<DAffine2> {
    if let [first, second] = points {
        let cell = (second.place - first.place) / (second.pixel - first.pixel);
        let corner = first.place - first.pixel * cell;
        let transform = DAffine2::from_cols(cell.with_y(0.0), cell.with_x(0.0), corner);
        return cell.element_product().is_normal().then_some(transform);
    }
    let mut products = DMat3::ZERO;
    let mut sums = [DVec3::ZERO; 2];
    for point in points {
        let pixel = point.pixel.extend(1.0);
        products += DMat3::from_cols(pixel * pixel.x, pixel * pixel.y, pixel);
        sums[0] += pixel * point.place.x;
        sums[1] += pixel * point.place.y;
    }
    let inverse =
        (points.len() >= 3 && products.determinant().is_normal()).then(|| products.inverse())?;
    let [x, y] = sums.map(|sum| inverse * sum);
    Some(DAffine2::from_cols_array(&[x.x, y.x, x.y, y.y, x.z, y.z]))
}
