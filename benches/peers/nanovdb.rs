//! A safe face on `nanovdb.cpp`.

use std::ffi::c_void;

use budwood_benches::Grid;
use glam::{IVec3, Vec3};

type Handle = *mut c_void;

unsafe extern "C" {
    fn nanovdb_new(min: &IVec3, max: &IVec3, materials: *const u8) -> Handle;
    pub safe fn nanovdb_version() -> u32;
    fn nanovdb_free(grid: Handle);
    fn nanovdb_bytes(grid: Handle, count: &mut usize) -> *const u8;
    fn nanovdb_trace(grid: Handle, rays: *const [Vec3; 2], count: usize, depths: *mut f32);
}

/// A NanoVDB grid of the solid voxels. Its handle is live until it is dropped.
pub struct Nano(Handle);

impl Nano {
    pub fn of(grid: &Grid) -> Self {
        let [min, max] = [grid.origin(), grid.origin() + grid.size()].map(|it| it.as_ivec3());
        // SAFETY: a grid has a material for each voxel of that box.
        Self(unsafe { nanovdb_new(&min, &max, grid.materials().as_ptr()) })
    }

    pub fn bytes(&self) -> &[u8] {
        let mut count = 0;
        // SAFETY: the handle is live, and owns that many bytes.
        unsafe { std::slice::from_raw_parts(nanovdb_bytes(self.0, &mut count), count) }
    }

    /// The depth of each ray, which is an origin and a direction.
    pub fn trace(&self, rays: &[[Vec3; 2]], depths: &mut [f32]) {
        assert_eq!(rays.len(), depths.len());
        // SAFETY: the handle is live, and both arrays have the length that is passed.
        unsafe { nanovdb_trace(self.0, rays.as_ptr(), rays.len(), depths.as_mut_ptr()) }
    }
}

impl Drop for Nano {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { nanovdb_free(self.0) }
    }
}
