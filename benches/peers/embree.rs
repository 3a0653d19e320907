//! A safe face on `embree.cpp`.

use std::ffi::c_void;

use budwood_benches::Grid;
use budwood_mesh::Mesh;
use glam::{DVec3, I64Vec3, Vec3};

use crate::cameras::{PIXELS, SIZE, View};

type Handle = *mut c_void;

unsafe extern "C" {
    pub safe fn embree_version() -> u32;
    fn embree_of_voxels(origin: &I64Vec3, size: &I64Vec3, materials: *const u8) -> Handle;
    fn embree_of_triangles(
        at: *const Vec3,
        count: usize,
        faces: *const [u32; 3],
        more: usize,
    ) -> Handle;
    fn embree_free(scene: Handle);
    fn embree_material(scene: Handle, primitive: u32) -> u8;
    fn embree_trace_list(
        scene: Handle,
        rays: *const [Vec3; 2],
        count: usize,
        is_coherent: bool,
        found: *mut Found,
    );
    fn embree_trace_camera(
        scene: Handle,
        camera: &[f32; 16],
        x: u32,
        y: u32,
        lanes: u32,
        found: *mut Found,
    );
}

/// What a ray has hit.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Found {
    /// In lengths of the ray's direction. It is infinite for a miss.
    pub depth: f32,
    primitive: u32,
}

/// An Embree scene. Its handle is live until it is dropped.
pub struct Embree(Handle);

impl Embree {
    /// The exposed faces of a grid.
    pub fn of(grid: &Grid) -> Self {
        // SAFETY: a grid has a material for each voxel of its size.
        Self(unsafe { embree_of_voxels(&grid.origin(), &grid.size(), grid.materials().as_ptr()) })
    }

    pub fn of_mesh(mesh: &Mesh) -> Self {
        let place = |at: &DVec3| (mesh.origin.as_dvec3() + at).as_vec3();
        let positions = Vec::from_iter(mesh.positions.iter().map(place));
        let faces = &mesh.triangles;
        // SAFETY: both arrays have the lengths that are passed, and a valid mesh's indices are in range.
        Self(unsafe {
            embree_of_triangles(positions.as_ptr(), positions.len(), faces.as_ptr(), faces.len())
        })
    }

    /// The material of a face of the grid.
    pub fn material(&self, found: Found) -> u8 {
        // SAFETY: the handle is live.
        unsafe { embree_material(self.0, found.primitive) }
    }

    /// Traces a view in packets of 8 or 16 rays.
    pub fn trace_view(&self, view: &View, lanes: u32, found: &mut [Found]) {
        assert_eq!(found.len(), PIXELS);
        let camera = bytemuck::cast(view.vectors().map(|it| it.to_array()));
        // SAFETY: the handle is live, and there is room for each pixel.
        unsafe { embree_trace_camera(self.0, &camera, SIZE.x, SIZE.y, lanes, found.as_mut_ptr()) }
    }

    /// Traces rays one by one. Each is an origin and a direction.
    pub fn trace(&self, rays: &[[Vec3; 2]], is_coherent: bool, found: &mut [Found]) {
        assert_eq!(rays.len(), found.len());
        // SAFETY: the handle is live, and both arrays have the length that is passed.
        unsafe {
            embree_trace_list(self.0, rays.as_ptr(), rays.len(), is_coherent, found.as_mut_ptr())
        }
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { embree_free(self.0) }
    }
}
