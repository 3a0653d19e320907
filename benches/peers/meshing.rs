//! The rows on smooth surfaces: from a shape to a mesh, and from stored data to a mesh.

use std::f64::consts::PI;

use anyhow::{Context, Result, ensure};
use budwood_mesh::{Mesh, Options, extract};
use budwood_octree::{Field, Region, Shape};
use fast_surface_nets::ndshape::{ConstShape3u32, Shape as _};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use fidget::context::Tree as Expression;
use fidget::jit::JitShape;
use fidget::mesh::{Octree, Settings};
use glam::{DMat3, DQuat, DVec3, UVec3, Vec3};

use crate::report::{Case, Row};
use crate::sampled::{self, mesh_of};
use crate::timing::{race, timed};
use crate::tree::Tree;
use crate::workload::{Input, Workload};

const ROUNDS: u32 = 5;
/// The side of the grid that the solids fill, and of that for ten times their volume.
const SIDES: [u32; 2] = [256, 512];

pub const CONTOUR: Row =
    Row { peer: "fidget", target: 3.0, shown: &[Input::Tenfold], ..Row::new("contour", contour) };
pub const REMESH: Row = Row {
    peer: "surface nets",
    ..Row::new("remesh", |it| match it.input {
        Input::Terrain => remesh::<{ SIDES[0] }>(it),
        Input::Tenfold => remesh::<{ SIDES[1] }>(it),
        Input::Ore | Input::File => sampled::cases(&it.grid),
    })
};

/// A solid about the origin, in the middle of a grid.
#[derive(Clone, Copy)]
struct Solid {
    form: Form,
    side: u32,
}

#[derive(Clone, Copy)]
enum Form {
    Sphere { radius: f64 },
    Box { half_size: DVec3 },
}

fn solids(workload: &Workload) -> [(&'static str, Solid); 2] {
    let scale = f64::from(workload.scale()).cbrt();
    let side = SIDES[usize::from(workload.input == Input::Tenfold)];
    let radius = 100.3 * scale;
    let half_size = (DVec3::new(70.0, 55.0, 45.0) * scale).round();
    [("sphere", Form::Sphere { radius }), ("box", Form::Box { half_size })]
        .map(|(label, form)| (label, Solid { form, side }))
}

/// Budwood is timed on its own shapes, and beside that on a plain function, as fidget is.
fn contour(workload: &Workload) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (label, solid) in solids(workload) {
        let shape =
            JitShape::from(solid.expression()).try_into().ok().context("a free variable")?;
        let depth = solid.side.ilog2() as u8;
        let half_side = solid.half_side();
        let settings = Settings { depth, threads: None, ..Settings::default() };
        let peer = || {
            let (mesh, seconds) = timed(|| Some(Octree::build(&shape, &settings)?.walk_dual()));
            let mesh = mesh.context("fidget was cancelled")?;
            let positions =
                mesh.vertices.iter().map(|at| Vec3::new(at.x, at.y, at.z).as_dvec3() * half_side);
            let triangles =
                mesh.triangles.iter().map(|t| [t.x, t.y, t.z].map(|vertex| vertex as u32));
            solid.check("fidget", &Mesh::new(positions.collect(), triangles.collect())?)?;
            Ok(seconds)
        };
        let to_local = DMat3::from_quat(turn().inverse());
        let function =
            Field::new([0; 3], solid.grid(), move |point| solid.distance(point, &to_local));
        for (label, field) in
            [(label.to_owned(), Field::of(&solid.shape())?), (format!("{label}, as fn"), function)]
        {
            let ours = || {
                let (mesh, seconds) = timed(|| solid.meshed(&Tree::smooth(&field)?));
                solid.check("Budwood", &mesh?).map(|()| seconds)
            };
            cases.push(Case::new(label, race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e3)));
        }
    }
    Ok(cases)
}

/// The peer starts from a dense array of distances, and reuses its buffers.
fn remesh<const SIDE: u32>(workload: &Workload) -> Result<Vec<Case>> {
    let samples = ConstShape3u32::<SIDE, SIDE, SIDE>;
    let to_local = DMat3::from_quat(turn().inverse());
    let case = |(label, solid): (&str, Solid)| {
        let tree = Tree::smooth(&Field::of(&solid.shape())?)?;
        let ours = || {
            let (mesh, seconds) = timed(|| solid.meshed(&tree));
            solid.check("Budwood", &mesh?).map(|()| seconds)
        };
        let center =
            |index| UVec3::from(samples.delinearize(index)).as_dvec3() + 0.5 - solid.half_side();
        let distances: Vec<_> = (0..samples.size())
            .map(|index| solid.distance(center(index), &to_local) as f32)
            .collect();
        let mut buffer = SurfaceNetsBuffer::default();
        let peer = || {
            let ((), seconds) =
                timed(|| surface_nets(&distances, &samples, [0; 3], [SIDE - 1; 3], &mut buffer));
            solid.check("fast-surface-nets", &mesh_of(&buffer)?).map(|()| seconds)
        };
        Ok(Case::new(label, race(2 * ROUNDS, ours, peer)?.map(|seconds| seconds * 1e3)))
    };
    solids(workload).into_iter().map(case).collect()
}

fn turn() -> DQuat {
    DQuat::from_rotation_z(0.3) * DQuat::from_rotation_y(0.5) * DQuat::from_rotation_x(0.7)
}

impl Solid {
    fn half_side(self) -> f64 {
        f64::from(self.side / 2)
    }

    fn grid(self) -> Region {
        let reach = i64::from(self.side / 2);
        Region::clamped([-reach; 3], [reach; 3])
    }

    fn meshed(self, tree: &Tree) -> Result<Mesh> {
        Ok(extract(tree.snapshot(), self.grid(), &Options::default())?)
    }

    fn shape(self) -> Shape {
        match self.form {
            Form::Sphere { radius } => Shape::sphere([0; 3], radius),
            Form::Box { half_size } => {
                let corner = half_size.as_i64vec3();
                Shape::cuboid_between(-corner, corner).with_rotation([0; 3], turn())
            }
        }
    }

    fn distance(self, point: DVec3, to_local: &DMat3) -> f64 {
        match self.form {
            Form::Sphere { radius } => point.length() - radius,
            Form::Box { half_size } => ((*to_local * point).abs() - half_size).max_element(),
        }
    }

    /// The same function over fidget's cube, which runs from -1 to 1.
    fn expression(self) -> Expression {
        let (x, y, z) = Expression::axes();
        match self.form {
            Form::Sphere { radius } => {
                (x.square() + y.square() + z.square()).sqrt() - (radius / self.half_side()) as f32
            }
            Form::Box { half_size } => {
                let [a, b, c] = [0, 1, 2].map(|axis| {
                    let normal = (turn() * DVec3::AXES[axis]).as_vec3();
                    let height = x.clone() * normal.x + y.clone() * normal.y + z.clone() * normal.z;
                    height.abs() - (half_size[axis] / self.half_side()) as f32
                });
                a.max(b).max(c)
            }
        }
    }

    fn check(self, contender: &str, mesh: &Mesh) -> Result<()> {
        let exact = match self.form {
            Form::Sphere { radius } => 4.0 / 3.0 * PI * radius.powi(3),
            Form::Box { half_size } => 8.0 * half_size.element_product(),
        };
        let volume = mesh.volume();
        ensure!(
            (volume / exact - 1.0).abs() < 0.005,
            "{contender} gives the volume {volume}, not {exact}"
        );
        Ok(())
    }
}
