//! A world's place on a map, and strokes that are given in the map's coordinates.

use budwood_octree::{Point, Shape, Solid};
use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};

use super::{Edit, World};
use crate::command::{Command, Stroke};
use crate::error::{Error, Result};
use crate::extrusion::{Course, Extrusion};
use crate::item::MapFrame;

/// Voxels are cubes if their sides differ by less than this share.
const CUBE_TOLERANCE: f64 = 1e-4;

impl World {
    /// The world's place on a map, which the first import of a georeferenced file has set.
    pub fn map_frame(&self) -> Option<&MapFrame> {
        self.catalog().map.as_ref()
    }
}

impl Edit<'_> {
    /// The world's place on a map, as this edit has left it.
    pub fn map_frame(&self) -> Option<&MapFrame> {
        self.content.catalog.map.as_ref()
    }

    /// Sets the world's place on a map, or with `None` takes it away. No voxel moves.
    pub fn set_map_frame(&mut self, frame: Option<MapFrame>) -> Result<()> {
        self.perform(&Command::Map(frame))
    }

    /// The same stroke in voxels, for one whose positions count from `at` on the map.
    pub(super) fn off_map(&self, at: Point, command: &Command) -> Result<Command> {
        let frame = self.map_frame().ok_or_else(|| {
            invalid(
                "the world has no place on a map: import a georeferenced file, or give a \"map\"",
            )
        })?;
        let are_cubes = self.source_units().map(|it| it.voxel_size()).is_none_or(|size| {
            size.max_element() - size.min_element() <= CUBE_TOLERANCE * size.max_element()
        });
        let anchor = Anchor { frame, at: at - Point::default(), are_cubes };
        let mut command = command.clone();
        match &mut command {
            Command::Set { at, .. }
            | Command::Build { stroke: Stroke::Set(at) | Stroke::Merge(at), .. } => {
                *at = anchor.point((*at).into()).voxel();
            }
            Command::Fill { shape, .. }
            | Command::FillSmooth { shape, .. }
            | Command::Paint { shape, .. }
            | Command::Build {
                stroke: Stroke::Fill(shape) | Stroke::FillSmooth(shape) | Stroke::Paint(shape),
                ..
            } => *shape = anchor.shape(shape)?,
            Command::FillExtrusion { solid, .. } | Command::PaintExtrusion { solid, .. } => {
                *solid = anchor.extrusion(solid)?
            }
            Command::Smooth { center, radius, is_on_map: false } => {
                *center = anchor.point(*center);
                *radius = anchor.length(*radius)?;
            }
            _ => {
                return Err(invalid(
                    "only \"set\", \"fill\", \"paint\" and \"smooth\" can be given on the map",
                ));
            }
        }
        Ok(command)
    }
}

/// The position on a map from which a stroke's own positions count.
struct Anchor<'a> {
    frame: &'a MapFrame,
    at: DVec3,
    /// Whether a voxel is as high on the ground as it is wide.
    are_cubes: bool,
}

impl Anchor<'_> {
    fn point(&self, offset: Point) -> Point {
        self.frame.point_at(self.at + (offset - Point::default()))
    }

    /// A length in the map's unit of height, in voxels.
    fn length(&self, length: f64) -> Result<f64> {
        if !self.are_cubes {
            return Err(invalid(
                "the world's voxels are no cubes on the ground, so a round, swept or rotated shape cannot be \
                 given on the map: import without --scale, or give the shape in voxels",
            ));
        }
        Ok(length / self.frame.rise())
    }

    fn extrusion(&self, solid: &Extrusion) -> Result<Extrusion> {
        let point = |position: DVec3| self.point(Point::new(solid.origin, position));
        match solid.course {
            Course::Upright { bottom, top } => {
                let origin = point(solid.corners[0].extend(bottom)).voxel();
                let place =
                    |corner: DVec2, height| point(corner.extend(height)) - Point::from(origin);
                let heights = [bottom, top].map(|height| place(solid.corners[0], height).y);
                Extrusion::prism(
                    origin,
                    solid.corners.iter().map(|&it| place(it, bottom).xz()),
                    heights,
                )
            }
            Course::Along(ref path) => {
                let origin = point(path[0]).voxel();
                let scale = self.length(1.0)?;
                let path = path.iter().map(|&it| point(it) - Point::from(origin));
                Extrusion::sweep(origin, solid.corners.iter().map(|&it| it * scale), path)
            }
        }
    }

    fn shape(&self, shape: &Shape) -> Result<Shape> {
        let is_box = matches!(shape.solid(), Solid::Cuboid { .. });
        let is_turned = shape.rotation().is_some();
        if is_turned || !is_box {
            self.length(1.0)?;
        }
        if !self.frame.is_north_up() && (is_turned || is_box) {
            return Err(invalid(
                "the map's axes are not the world's, so a box or a rotation cannot be given on the map",
            ));
        }
        let length = |length: f64| length / self.frame.rise();
        let placed = match shape.solid() {
            Solid::Cuboid { min, max } => {
                // The northern side is the one with the lower z.
                let depth = (max - min) * DVec3::Y;
                Shape::cuboid_between(self.point(min + depth), self.point(max + -depth))
            }
            Solid::Sphere { center, radius } => Shape::sphere(self.point(center), length(radius)),
            Solid::Capsule { from, to, radius } => {
                Shape::capsule(self.point(from), self.point(to), length(radius))
            }
            Solid::Cone { from, to, radii } => {
                Shape::cone(self.point(from), self.point(to), radii.map(length))
            }
            _ => return Err(invalid("that shape cannot be given on the map")),
        };
        Ok(shape.rotation().into_iter().fold(placed, |placed, (pivot, turn)| {
            placed
                .with_rotation(self.point(pivot), DQuat::from_xyzw(turn.x, turn.z, -turn.y, turn.w))
        }))
    }
}

fn invalid(problem: &str) -> Error {
    Error::InvalidCommand(problem.into())
}
