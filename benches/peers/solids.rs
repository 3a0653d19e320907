//! The two shapes that the rows on smooth surfaces use.

use std::f64::consts::PI;

use budwood_octree::{Field, Region, Shape};
use glam::{DMat3, DQuat, DVec3};

use crate::rust_peers::Formula;
use crate::workload::{Input, Workload};

/// The side of the grid that the solids fill, and of that for ten times their volume.
const SIDES: [u32; 2] = [256, 512];

/// A solid about the origin, in the middle of a grid.
#[derive(Clone, Copy)]
pub struct Solid {
    form: Form,
    pub side: u32,
}

#[derive(Clone, Copy)]
enum Form {
    Sphere { radius: f64 },
    Box { half_size: DVec3 },
}

pub fn solids(workload: &Workload) -> [(&'static str, Solid); 2] {
    let scale = f64::from(workload.scale()).cbrt();
    let side = SIDES[usize::from(workload.input == Input::Tenfold)];
    let radius = 100.3 * scale;
    let half_size = (DVec3::new(70.0, 55.0, 45.0) * scale).round();
    [("sphere", Form::Sphere { radius }), ("box", Form::Box { half_size })]
        .map(|(label, form)| (label, Solid { form, side }))
}

impl Solid {
    pub fn half_side(self) -> f64 {
        f64::from(self.side / 2)
    }

    pub fn grid(self) -> Region {
        let reach = i64::from(self.side / 2);
        Region::clamped([-reach; 3], [reach; 3])
    }

    pub fn shape(self) -> Shape {
        match self.form {
            Form::Sphere { radius } => Shape::sphere([0; 3], radius),
            Form::Box { half_size } => {
                let corner = half_size.as_i64vec3();
                Shape::cuboid_between(-corner, corner).with_rotation([0; 3], turn())
            }
        }
    }

    pub fn distance(self) -> impl Fn(DVec3) -> f64 + Sync {
        let to_local = DMat3::from_quat(turn().inverse());
        move |point| match self.form {
            Form::Sphere { radius } => point.length() - radius,
            Form::Box { half_size } => ((to_local * point).abs() - half_size).max_element(),
        }
    }

    /// The solid as a plain function, of which Budwood knows nothing else.
    pub fn function(self) -> Field<'static> {
        Field::new([0; 3], self.grid(), self.distance())
    }

    /// The same function over fidget's cube.
    pub fn formula(self) -> Formula {
        let (is_sphere, half_size) = match self.form {
            Form::Sphere { radius } => (true, DVec3::splat(radius)),
            Form::Box { half_size } => (false, half_size),
        };
        let half_size = (half_size / self.half_side()).as_vec3().into();
        Formula { is_sphere, half_size, axes: DVec3::AXES.map(|it| (turn() * it).as_vec3().into()) }
    }

    pub fn volume(self) -> f64 {
        match self.form {
            Form::Sphere { radius } => 4.0 / 3.0 * PI * radius.powi(3),
            Form::Box { half_size } => 8.0 * half_size.element_product(),
        }
    }
}

fn turn() -> DQuat {
    DQuat::from_rotation_z(0.3) * DQuat::from_rotation_y(0.5) * DQuat::from_rotation_x(0.7)
}
