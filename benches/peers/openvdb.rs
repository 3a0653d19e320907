//! A safe face on `openvdb.cpp`.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;

use anyhow::Result;
use budwood_benches::Grid;
use budwood_octree::Region;
use glam::I64Vec3;

type Handle = *mut c_void;

unsafe extern "C" {
    safe fn vdb_new() -> Handle;
    pub safe fn vdb_version() -> u32;
    fn vdb_free(grid: Handle);
    fn vdb_write_dense(grid: Handle, min: &I64Vec3, max: &I64Vec3, materials: *const u8);
    fn vdb_read_dense(grid: Handle, min: &I64Vec3, max: &I64Vec3, materials: *mut u8);
    fn vdb_prune(grid: Handle);
    fn vdb_sum(grid: Handle, points: *const I64Vec3, count: usize) -> u64;
    fn vdb_sum_around(
        grid: Handle,
        points: *const I64Vec3,
        count: usize,
        steps: *const I64Vec3,
        step_count: usize,
    ) -> u64;
    fn vdb_walk(grid: Handle, points: *const I64Vec3, count: usize) -> u64;
    fn vdb_set(grid: Handle, points: *const I64Vec3, materials: *const u8, count: usize);
    fn vdb_carve(grid: Handle, centre: &I64Vec3, radius: i32);
    fn vdb_solid(grid: Handle) -> u64;
    fn vdb_memory(grid: Handle) -> u64;
    fn vdb_save(grid: Handle, path: *const c_char);
    fn vdb_open(path: *const c_char) -> Handle;
}

/// An OpenVDB grid of bytes. Its handle is live until it is dropped.
pub struct Vdb(Handle);

impl Vdb {
    pub fn new() -> Self {
        Self(vdb_new())
    }

    /// A pruned grid of a dense workload.
    pub fn of(grid: &Grid) -> Self {
        let mut vdb = Self::new();
        let min = grid.origin();
        let max = grid.origin() + grid.size();
        // SAFETY: the handle is live, and a workload's array has the size of this box.
        unsafe { vdb_write_dense(vdb.0, &min, &max, grid.materials().as_ptr()) };
        vdb.prune();
        vdb
    }

    /// Opens a file that [`Vdb::save`] wrote, leaving its values on disk until they are read.
    pub fn open(path: &Path) -> Result<Self> {
        let path = c_path(path)?;
        // SAFETY: the path is a C string.
        Ok(Self(unsafe { vdb_open(path.as_ptr()) }))
    }

    /// Saves the grid, with zip compression.
    pub fn save(&self, path: &Path) -> Result<()> {
        let path = c_path(path)?;
        // SAFETY: the handle is live, and the path is a C string.
        unsafe { vdb_save(self.0, path.as_ptr()) };
        Ok(())
    }

    pub fn read(&self, region: Region, materials: &mut [u8]) {
        assert_eq!(materials.len() as u128, region.volume());
        // SAFETY: the handle is live, and the array has the box's size.
        unsafe { vdb_read_dense(self.0, &region.min(), &region.max(), materials.as_mut_ptr()) }
    }

    /// Turns nodes of one value into tiles.
    pub fn prune(&mut self) {
        // SAFETY: the handle is live.
        unsafe { vdb_prune(self.0) }
    }

    /// Adds up the materials at `points`, through one accessor.
    pub fn sum(&self, points: &[I64Vec3]) -> u64 {
        // SAFETY: the handle is live, and a point is three `i64` in C's layout.
        unsafe { vdb_sum(self.0, points.as_ptr(), points.len()) }
    }

    /// Adds up the materials at each of `steps` from each of `points`, through one accessor.
    pub fn sum_around(&self, points: &[I64Vec3], steps: &[I64Vec3]) -> u64 {
        // SAFETY: the handle is live, and both arrays have the lengths that are passed.
        unsafe {
            vdb_sum_around(self.0, points.as_ptr(), points.len(), steps.as_ptr(), steps.len())
        }
    }

    /// Reads each point and writes the next material there, through one accessor. Adds up what it read.
    pub fn walk(&mut self, points: &[I64Vec3]) -> u64 {
        // SAFETY: the handle is live, and the array has the length that is passed.
        unsafe { vdb_walk(self.0, points.as_ptr(), points.len()) }
    }

    /// Writes each point's material, through one accessor.
    pub fn set(&mut self, points: &[I64Vec3], materials: &[u8]) {
        assert_eq!(points.len(), materials.len());
        // SAFETY: the handle is live, and both arrays have the length that is passed.
        unsafe { vdb_set(self.0, points.as_ptr(), materials.as_ptr(), points.len()) }
    }

    /// Empties a ball, leaf by leaf.
    pub fn carve(&mut self, centre: I64Vec3, radius: i32) {
        // SAFETY: the handle is live.
        unsafe { vdb_carve(self.0, &centre, radius) }
    }

    pub fn solid(&self) -> u64 {
        // SAFETY: the handle is live.
        unsafe { vdb_solid(self.0) }
    }

    /// The bytes in its nodes and their buffers.
    pub fn memory(&self) -> u64 {
        // SAFETY: the handle is live.
        unsafe { vdb_memory(self.0) }
    }
}

impl Drop for Vdb {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { vdb_free(self.0) }
    }
}

fn c_path(path: &Path) -> Result<CString> {
    Ok(CString::new(path.as_os_str().as_encoded_bytes())?)
}
