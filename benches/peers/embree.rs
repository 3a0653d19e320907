//! A safe face on `embree.cpp`.

use std::ffi::c_void;

use budwood_benches::Grid;
use glam::I64Vec3;

use crate::cameras::{PIXELS, SIZE, View};

type Handle = *mut c_void;

unsafe extern "C" {
    fn embree_new(origin: &I64Vec3, size: &I64Vec3, materials: *const u8) -> Handle;
    fn embree_free(scene: Handle);
    fn embree_trace_single(scene: Handle, camera: &[f32; 16], x: u32, y: u32, depths: *mut f32);
    fn embree_trace_packets(scene: Handle, camera: &[f32; 16], x: u32, y: u32, depths: *mut f32);
}

/// How rays are handed to Embree.
#[derive(Clone, Copy)]
pub enum Rays {
    Single,
    InSixteens,
}

/// An Embree scene of the exposed faces. Its handle is live until it is dropped.
pub struct Embree(Handle);

impl Embree {
    pub fn of(grid: &Grid) -> Self {
        // SAFETY: a grid has a material for each voxel of its size.
        Self(unsafe { embree_new(&grid.origin(), &grid.size(), grid.materials().as_ptr()) })
    }

    pub fn trace(&self, view: &View, rays: Rays, depths: &mut [f32]) {
        assert_eq!(depths.len(), PIXELS);
        let trace = match rays {
            Rays::Single => embree_trace_single,
            Rays::InSixteens => embree_trace_packets,
        };
        // SAFETY: the handle is live, and there is a depth for each pixel.
        unsafe {
            trace(
                self.0,
                &bytemuck::cast(view.vectors().map(|it| it.to_array())),
                SIZE.x,
                SIZE.y,
                depths.as_mut_ptr(),
            )
        }
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { embree_free(self.0) }
    }
}
