//! The rows on smooth surfaces: from a shape to a mesh, and from stored data to a mesh.

use std::f64::consts::PI;

use anyhow::{Context, Result, ensure};
use budwood_mesh::{Mesh, Options, extract};
use budwood_octree::{Field, MaterialId, Region, Shape, Voxel};
use fast_surface_nets::ndshape::{ConstShape, ConstShape3u32};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use fidget::context::Tree as Expression;
use fidget::jit::JitShape;
use fidget::mesh::{Octree, Settings};
use glam::{DMat3, DQuat, DVec3, UVec3, Vec3};

use crate::Inputs;
use crate::report::{Case, Row, Unit};
use crate::timing::{race, timed};
use crate::tree::Tree;

const ROUNDS: u32 = 5;
const DEPTH: u8 = 8;
const SIDE: u32 = 1 << DEPTH;
const HALF_SIDE: f64 = SIDE as f64 / 2.0;
const RADIUS: f64 = 100.3;
const HALF_SIZE: DVec3 = DVec3::new(70.0, 55.0, 45.0);

type Samples = ConstShape3u32<SIDE, SIDE, SIDE>;

pub const CONTOUR: Row =
    Row { name: "contour", peer: "fidget", unit: Unit::Cost("ms"), target: 3.0, measure: contour };
pub const REMESH: Row = Row {
    name: "remesh",
    peer: "surface nets",
    unit: Unit::Cost("ms"),
    target: 1.0,
    measure: remesh,
};

/// Each lies about the origin.
#[derive(Clone, Copy)]
enum Solid {
    Sphere,
    Box,
}

const SOLIDS: [(&str, Solid); 2] = [("sphere", Solid::Sphere), ("box", Solid::Box)];

/// Budwood is timed on its own shapes, and beside that on a plain function, as fidget is.
fn contour(_: &Inputs) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (label, solid) in SOLIDS {
        let shape =
            JitShape::from(solid.expression()).try_into().ok().context("a free variable")?;
        let settings = Settings { depth: DEPTH, threads: None, ..Settings::default() };
        let peer = || {
            let (mesh, seconds) = timed(|| Some(Octree::build(&shape, &settings)?.walk_dual()));
            let mesh = mesh.context("fidget was cancelled")?;
            let positions =
                mesh.vertices.iter().map(|at| Vec3::new(at.x, at.y, at.z).as_dvec3() * HALF_SIDE);
            let triangles =
                mesh.triangles.iter().map(|t| [t.x, t.y, t.z].map(|vertex| vertex as u32));
            solid.check("fidget", &Mesh::new(positions.collect(), triangles.collect())?)?;
            Ok(seconds)
        };
        let to_local = DMat3::from_quat(turn().inverse());
        let function = Field::new([0; 3], grid(), move |point| solid.distance(point, &to_local));
        for (label, field) in
            [(label.to_owned(), Field::of(&solid.shape())?), (format!("{label}, as fn"), function)]
        {
            let ours = || {
                let (mesh, seconds) = timed(|| meshed(&filled(&field)?));
                solid.check("Budwood", &mesh?).map(|()| seconds)
            };
            let [ours, peer] = race(ROUNDS, ours, peer)?;
            cases.push(Case::new(label, ours * 1e3, peer * 1e3));
        }
    }
    Ok(cases)
}

/// The peer starts from a dense array of distances, and reuses its buffers.
fn remesh(_: &Inputs) -> Result<Vec<Case>> {
    let to_local = DMat3::from_quat(turn().inverse());
    let case = |(label, solid): (&str, Solid)| {
        let tree = filled(&Field::of(&solid.shape())?)?;
        let ours = || {
            let (mesh, seconds) = timed(|| meshed(&tree));
            solid.check("Budwood", &mesh?).map(|()| seconds)
        };
        let center = |index| UVec3::from(Samples::delinearize(index)).as_dvec3() + 0.5 - HALF_SIDE;
        let distances: Vec<_> = (0..Samples::SIZE)
            .map(|index| solid.distance(center(index), &to_local) as f32)
            .collect();
        let mut buffer = SurfaceNetsBuffer::default();
        let peer = || {
            let ((), seconds) =
                timed(|| surface_nets(&distances, &Samples {}, [0; 3], [SIDE - 1; 3], &mut buffer));
            let positions = buffer.positions.iter().map(|&at| Vec3::from(at).as_dvec3()).collect();
            let mesh = Mesh::new(positions, buffer.indices.as_chunks().0.to_vec())?;
            solid.check("fast-surface-nets", &mesh).map(|()| seconds)
        };
        let [ours, peer] = race(2 * ROUNDS, ours, peer)?;
        Ok(Case::new(label, ours * 1e3, peer * 1e3))
    };
    SOLIDS.into_iter().map(case).collect()
}

fn filled(field: &Field<'_>) -> Result<Tree> {
    let mut tree = Tree::new();
    tree.edit(|edit| Ok(edit.fill_smooth(field, Voxel::ground(MaterialId::from_u8(1)))?))?;
    Ok(tree)
}

fn meshed(tree: &Tree) -> Result<Mesh> {
    Ok(extract(tree.snapshot(), grid(), &Options::default())?)
}

fn grid() -> Region {
    Region::clamped([-HALF_SIDE as i64; 3], [HALF_SIDE as i64; 3])
}

fn turn() -> DQuat {
    DQuat::from_rotation_z(0.3) * DQuat::from_rotation_y(0.5) * DQuat::from_rotation_x(0.7)
}

impl Solid {
    fn shape(self) -> Shape {
        match self {
            Self::Sphere => Shape::sphere([0; 3], RADIUS),
            Self::Box => {
                let corner = HALF_SIZE.as_i64vec3();
                Shape::cuboid_between(-corner, corner).with_rotation([0; 3], turn())
            }
        }
    }

    fn distance(self, point: DVec3, to_local: &DMat3) -> f64 {
        match self {
            Self::Sphere => point.length() - RADIUS,
            Self::Box => ((*to_local * point).abs() - HALF_SIZE).max_element(),
        }
    }

    /// The same function over fidget's cube, which runs from -1 to 1.
    fn expression(self) -> Expression {
        let (x, y, z) = Expression::axes();
        match self {
            Self::Sphere => {
                (x.square() + y.square() + z.square()).sqrt() - (RADIUS / HALF_SIDE) as f32
            }
            Self::Box => {
                let [a, b, c] = [0, 1, 2].map(|axis| {
                    let normal = (turn() * DVec3::AXES[axis]).as_vec3();
                    let height = x.clone() * normal.x + y.clone() * normal.y + z.clone() * normal.z;
                    height.abs() - (HALF_SIZE[axis] / HALF_SIDE) as f32
                });
                a.max(b).max(c)
            }
        }
    }

    fn check(self, contender: &str, mesh: &Mesh) -> Result<()> {
        let exact = match self {
            Self::Sphere => 4.0 / 3.0 * PI * RADIUS.powi(3),
            Self::Box => 8.0 * HALF_SIZE.element_product(),
        };
        let volume = mesh.volume();
        ensure!(
            (volume / exact - 1.0).abs() < 0.005,
            "{contender} gives the volume {volume}, not {exact}"
        );
        Ok(())
    }
}
