//! A grid's transform, as its orientation in a world and that world's frame.

use budwood_octree::Region;
use budwood_world::SourceUnits;
use glam::{DAffine3, DMat3, DMat4, DVec3, I64Vec3, USizeVec3};

use super::cursor::Cursor;
use crate::error::{Problem, Result};
use crate::text::quote;
use crate::up::Up;

/// An axis that leans by less than this many radians counts as upright. Programs that hold their
/// matrices in floats leave about a tenth of it.
const MAX_LEAN: f64 = 1e-6;
/// The most voxels of a world that one of an oblique grid may become.
const MAX_GROWTH: f64 = 64.0;
const PERMUTATIONS: [[usize; 3]; 6] =
    [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
/// A map that scales also stores its voxel size and three inverses, which follow from the scale.
const DERIVED_BYTES: usize = 4 * size_of::<DVec3>();

/// Reads the map from a grid's indices to its own space. A frustum, which is not affine, is `None`.
pub(super) fn read(cursor: &mut Cursor) -> Result<Option<DAffine3>> {
    let name = cursor.string()?;
    if name != b"NonlinearFrustumMap" {
        return read_affine(name, cursor).map(Some);
    }
    // Its box, its taper and its depth come before a map of its own.
    cursor.take(8 * size_of::<f64>())?;
    read_affine(cursor.string()?, cursor).map(|_| None)
}

fn read_affine(name: &[u8], cursor: &mut Cursor) -> Result<DAffine3> {
    let scale = |cursor: &mut Cursor| {
        let scale = cursor.vector()?;
        cursor.take(DERIVED_BYTES).map(|_| DAffine3::from_scale(scale))
    };
    match name {
        b"ScaleMap" | b"UniformScaleMap" => scale(cursor),
        b"TranslationMap" => cursor.vector().map(DAffine3::from_translation),
        b"ScaleTranslateMap" | b"UniformScaleTranslateMap" => {
            let translation = cursor.vector()?;
            Ok(DAffine3 { translation, ..scale(cursor)? })
        }
        b"AffineMap" | b"UnitaryMap" => {
            // OpenVDB multiplies row vectors, so its rows are these columns.
            let mut numbers = [0.0; 16];
            for number in &mut numbers {
                *number = cursor.f64()?;
            }
            Ok(DAffine3::from_mat4(DMat4::from_cols_array(&numbers)))
        }
        _ => Err(cursor.fault(format!("the transform is of the unknown kind {}", quote(name)))),
    }
}

/// The name and the numbers of the map under which voxel `v` of a world with this frame is index `v`.
pub(super) fn write(units: &SourceUnits, up: Up) -> (&'static str, Vec<f64>) {
    let scale = units.voxel_size();
    // A grid's index names a voxel's centre.
    let translation = units.position_of([0; 3]) + scale / 2.0;
    if up != Up::Y {
        let turn = |vector: DVec3| DVec3::from(up.to_file(vector.into()));
        let [x, y, z] = DVec3::AXES.map(|axis| turn(axis * scale));
        let matrix = DMat4::from(DAffine3::from_cols(x, y, z, turn(translation)));
        return ("AffineMap", matrix.to_cols_array().into());
    }
    let is_uniform = scale.min_element() == scale.max_element();
    let name = if is_uniform { "UniformScaleTranslateMap" } else { "ScaleTranslateMap" };
    let inverse = scale.recip();
    let vectors = [translation, scale, scale, inverse, inverse * inverse, inverse / 2.0];
    (name, vectors.into_iter().flat_map(<[f64; 3]>::from).collect())
}

/// One of the 48 turns and mirrors that take a grid's voxels to a world's, none of which resamples.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Axes {
    /// For each of the world's axes: the grid's axis that it is, and whether that runs backwards.
    sources: [usize; 3],
    is_flipped: [bool; 3],
}

impl Axes {
    const IDENTITY: Self = Self { sources: [0, 1, 2], is_flipped: [false; 3] };

    /// The lowest voxel of a cube once it is turned. Index `i` flips to `-1 - i`, so nodes stay aligned.
    pub(super) fn corner(self, corner: I64Vec3, side: i64) -> I64Vec3 {
        I64Vec3::from([0, 1, 2].map(|axis| match corner[self.sources[axis]] {
            from if self.is_flipped[axis] => -from - side,
            from => from,
        }))
    }

    /// Turns the slots of a node that is `side` of them wide.
    pub(super) fn turn<T: Copy>(self, slots: &mut [T], side: usize) {
        if self == Self::IDENTITY {
            return;
        }
        let unturned = slots.to_vec();
        for (index, slot) in unturned.into_iter().enumerate() {
            let from = USizeVec3::new(index / side / side, index / side, index) % side;
            let to = self.corner(from.as_i64vec3(), 1).as_usizevec3() & (side - 1);
            slots[(to.x * side + to.y) * side + to.z] = slot;
        }
    }
}

/// The linear maps between the centres of a world's voxels and the indices of a grid that is off its axes.
#[derive(Clone, Copy)]
pub(super) struct Oblique {
    /// Its columns have unit length: a step of one voxel along any of the world's axes is one in the grid.
    pub(super) to_grid: DMat3,
    to_world: DMat3,
}

impl Oblique {
    /// The box around the world's voxels whose centres lie in a box of the grid's.
    pub(super) fn box_around(self, corner: I64Vec3, size: I64Vec3) -> Region {
        let center = self.to_world * (corner.as_dvec3() + (size - 1).as_dvec3() / 2.0);
        let reach = self.to_world.abs() * size.as_dvec3() / 2.0;
        Region::clamped(
            (center - reach).ceil().as_i64vec3(),
            (center + reach + 1.0).floor().as_i64vec3(),
        )
    }
}

/// How a grid's voxels lie among a world's. An oblique grid keeps its own axes until it is resampled.
#[derive(Clone, Copy)]
pub(super) struct Orientation {
    pub(super) axes: Axes,
    pub(super) oblique: Option<Oblique>,
}

impl Orientation {
    pub(super) const IDENTITY: Self = Self { axes: Axes::IDENTITY, oblique: None };

    /// The box around the world's voxels that a box of the grid's covers.
    pub(super) fn box_around(&self, corner: I64Vec3, size: I64Vec3) -> Region {
        if let Some(oblique) = self.oblique {
            return oblique.box_around(corner, size);
        }
        let [a, b] = [corner, corner + size].map(|point| self.axes.corner(point, 0));
        Region::clamped(a.min(b), a.max(b))
    }
}

/// How a grid lies in a world.
pub(super) struct Placement {
    pub(super) orientation: Orientation,
    pub(super) units: SourceUnits,
}

impl Placement {
    /// Puts the grid's origin at the voxel `at`.
    pub(super) fn new(transform: DAffine3, up: Up, at: I64Vec3) -> Result<Self> {
        let steps = [0, 1, 2].map(|axis| up.to_world(transform.matrix3.col(axis)));
        let matrix = DMat3::from_cols(steps[0], steps[1], steps[2]);
        if !transform.is_finite() || !matrix.determinant().is_normal() {
            return Err(Problem::Invalid("its transform gives voxels no finite volume".into()));
        }
        let cosines = |sources: [usize; 3]| {
            DVec3::from([0, 1, 2].map(|axis| steps[sources[axis]].normalize_or_zero()[axis]))
        };
        let misfit = |sources: &[usize; 3]| -cosines(*sources).abs().element_sum();
        let sources = PERMUTATIONS.into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b)));
        let sources = sources.unwrap_or(PERMUTATIONS[0]);
        let cosines = cosines(sources);
        let translation = up.to_world(transform.translation);
        if cosines.abs().min_element() < MAX_LEAN.cos() {
            return Self::oblique(matrix, translation, at);
        }

        let size = DVec3::from(sources.map(|source| steps[source].length()));
        let axes = Axes { sources, is_flipped: cosines.to_array().map(f64::is_sign_negative) };
        Ok(Self {
            orientation: Orientation { axes, oblique: None },
            units: SourceUnits::new(at, translation - cosines.signum() * size / 2.0, size)?,
        })
    }

    /// A frame holds no rotation and no shear, so this one has the axes of the grid's space, and voxels as fine as the grid's.
    fn oblique(matrix: DMat3, translation: DVec3, at: I64Vec3) -> Result<Self> {
        let inverse = matrix.inverse();
        let size = DVec3::from([0, 1, 2].map(|axis| inverse.col(axis).length_recip()));
        let units = SourceUnits::new(at, translation - size / 2.0, size)?;
        let to_grid = inverse * DMat3::from_diagonal(size);
        if to_grid.determinant().abs() * MAX_GROWTH < 1.0 {
            return Err(Problem::Unsupported(format!(
                "it is turned or sheared so that each voxel would become more than {MAX_GROWTH}"
            )));
        }
        let oblique = Some(Oblique { to_grid, to_world: to_grid.inverse() });
        Ok(Self { orientation: Orientation { oblique, ..Orientation::IDENTITY }, units })
    }
}
