//! Lists of rays. Those that start near each other share their windows.

use budwood_octree::{Hit, Point, Ray};
use budwood_render::backend::bvh;
use budwood_shaders::{
    Binding, Kernel,
    layout::{
        Batch, FACE_INSIDE, FACE_UNFINISHED, FORM_BLOCK, FORM_FACET, FORM_FIGURE_SHIFT, FORM_MASK,
        FORM_SHAPED, GROUP_SIDE, MAX_DISTANCE, MAX_SHIFT, Query, STOP_AT_VISIBLE,
        SURFACE_FACE_SHIFT, SURFACE_FIELD_MASK, SURFACE_WINDOW_SHIFT, Surface,
    },
};
use budwood_world::{Scene, render::Pick};
use glam::{I64Vec3, IVec3, UVec2};

use super::{Dispatch, Features, Passes, view::fraction_as_f32};
use crate::{
    device::Workgroups,
    error::Result,
    tree::{Pacing, RayBundle, WindowPlan, unpack_voxel},
};

/// Rays are grouped by cubes of this level, which are small enough for the base unit to be a voxel.
const GROUP_LEVEL: u32 = MAX_SHIFT - 3;
/// A ray's range is stretched by more than the device's rounding, and applied again afterwards.
const RANGE_MARGIN: f64 = 1.0 + 1e-5;

impl Passes {
    pub(crate) fn cast(&mut self, scene: &Scene, rays: &[Ray]) -> Result<Vec<Option<Pick>>> {
        // The cubes are centred on round coordinates, where scenes tend to be.
        let group_of = |&index: &usize| {
            ((rays[index].origin().voxel() + (1 << (GROUP_LEVEL - 1))) >> GROUP_LEVEL).to_array()
        };
        let mut order: Vec<usize> = (0..rays.len()).filter(|&i| rays[i].range() >= 0.0).collect();
        order.sort_by_key(group_of);

        let mut hits = vec![None; rays.len()];
        for group in order.chunk_by(|a, b| group_of(a) == group_of(b)) {
            let viewpoint = viewpoint_of(group.iter().map(|&index| &rays[index]));
            let plan = self.plan(scene, &viewpoint, Pacing::Immediate)?;
            for batch in group.chunks(self.options.batch_rays as usize) {
                self.cast_batch(scene, &plan.windows, plan.anchor(), rays, batch, &mut hits)?;
            }
        }
        Ok(hits)
    }

    /// Casts the rays with the given indices, again and again for those that run out of steps.
    fn cast_batch(
        &mut self,
        scene: &Scene,
        plan: &WindowPlan,
        anchor: I64Vec3,
        rays: &[Ray],
        batch: &[usize],
        hits: &mut [Option<Pick>],
    ) -> Result<()> {
        let mut pending: Vec<_> = batch.iter().map(|&index| (index, 0.0)).collect();
        while !pending.is_empty() {
            let queries: Vec<_> =
                pending.iter().map(|&(index, near)| query(&rays[index], anchor, near)).collect();
            self.write(Binding::Queries, &queries)?;
            let count = queries.len();
            let batch = Batch { count: count as u32, ..Batch::default() };
            let groups =
                Workgroups::Direct(UVec2::new(batch.count.div_ceil(GROUP_SIDE * GROUP_SIDE), 1));
            self.bindings.reserve(&[Binding::Surfaces], count)?;
            let variant = self.features.variant(Kernel::Cast);
            self.run(&[Dispatch { variant, batch, groups }], count, &[(Binding::Surfaces, count)])?;

            let surfaces: &[Surface] = self.bindings.read(Binding::Surfaces, count);
            let Features { is_smooth, has_figures, has_blocks, .. } = self.features;
            let as_written = |&surface: &Surface| match is_smooth || has_figures || has_blocks {
                true => surface,
                false => Surface { form: FORM_BLOCK, ..surface },
            };
            let mut unfinished = Vec::new();
            for ((index, near), ref surface) in
                pending.into_iter().zip(surfaces.iter().map(as_written))
            {
                match field(surface, SURFACE_FACE_SHIFT) {
                    ..=FACE_INSIDE => hits[index] = pick(scene, plan, &rays[index], surface)?,
                    // A search among the figures cannot be resumed, so the host takes those few rays.
                    FACE_UNFINISHED if self.features.has_figures => {
                        hits[index] = scene.pick(&rays[index])?
                    }
                    FACE_UNFINISHED => unfinished.push((index, surface.t.max(f32::next_up(near)))),
                    _ => {}
                }
            }
            pending = unfinished;
        }
        Ok(())
    }
}

fn viewpoint_of<'a>(rays: impl Iterator<Item = &'a Ray>) -> RayBundle {
    let mut low = I64Vec3::MAX;
    let mut high = I64Vec3::MIN;
    let mut reach = 0f64;
    for ray in rays {
        low = low.min(ray.origin().voxel());
        high = high.max(ray.origin().voxel() + 1);
        reach = reach.max(ray.range() * RANGE_MARGIN);
    }
    let half = (high - low + 1) / 2;
    let spread = half.as_dvec3().length();
    RayBundle { spread, reach, needs_ground: false, ..RayBundle::around((low + half).into()) }
}

fn query(ray: &Ray, anchor: I64Vec3, near: f32) -> Query {
    Query {
        cell: (ray.origin().voxel() - anchor).as_ivec3().to_array(),
        fraction: fraction_as_f32(ray.origin().fraction()),
        direction: ray.direction().as_vec3().to_array(),
        near,
        far: ((ray.range() * RANGE_MARGIN) as f32).min(MAX_DISTANCE),
        width: ray.footprint(0.0) as f32,
        angle: (ray.footprint(1.0) - ray.footprint(0.0)) as f32,
        stop: STOP_AT_VISIBLE,
        after_fraction: 0,
        after_direction: 0,
    }
}

fn field(surface: &Surface, shift: u32) -> u32 {
    surface.details >> shift & SURFACE_FIELD_MASK
}

/// The device finds the voxel and its face; the distance to a cube is worked out again in `f64`.
fn pick(scene: &Scene, plan: &WindowPlan, ray: &Ray, surface: &Surface) -> Result<Option<Pick>> {
    let figure = plan.figures.find(surface.form >> FORM_FIGURE_SHIFT);
    let form = surface.form & FORM_MASK;
    let (position, is_exact) = match figure {
        Some(listed) => (listed.origin + IVec3::from(surface.cell).as_i64vec3(), false),
        None => plan.locate(field(surface, SURFACE_WINDOW_SHIFT) as usize, surface.cell.into()),
    };
    let mut distance = f64::from(surface.t);
    let mut outward = IVec3::ZERO;
    let face = field(surface, SURFACE_FACE_SHIFT);
    if face < FACE_INSIDE {
        let axis = face as usize / 2;
        outward[axis] = if face % 2 == 1 { 1 } else { -1 };
        if is_exact && !matches!(form, FORM_FACET | FORM_SHAPED) && ray.direction()[axis] != 0.0 {
            let plane = Point::from(position + outward.max(IVec3::ZERO).as_i64vec3());
            distance = ((plane - ray.origin())[axis] / ray.direction()[axis]).abs();
        }
    }
    let mut hit = Hit::new(distance, position, unpack_voxel(surface.details)?, outward);
    if form != FORM_BLOCK {
        let [x, y, z, _]: [i16; 4] = bytemuck::cast(surface.normal);
        hit.normal = IVec3::from([x, y, z].map(i32::from)).as_dvec3().normalize();
    }
    let pick = match figure {
        Some(listed) => bvh(&scene.figures).figures[listed.figure].pick(hit),
        None => hit.into(),
    };
    Ok((distance <= ray.range()).then_some(pick))
}
