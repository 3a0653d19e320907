//! PNanoVDB as a peer: its grid, and a kernel compiled against the system's header.

use std::ffi::c_void;
use std::io::Cursor;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use budwood_benches::{Grid, ORIGIN, SIZE};

type Take = unsafe extern "C" fn(*mut c_void, *const u8, usize);

unsafe extern "C" {
    fn nanovdb_build(
        min: &[i32; 3],
        max: &[i32; 3],
        materials: *const u8,
        take: Take,
        context: *mut c_void,
    );
}

/// The bytes of a NanoVDB grid of the solid voxels.
pub fn grid(dense: &Grid) -> Vec<u8> {
    unsafe extern "C" fn take(context: *mut c_void, bytes: *const u8, count: usize) {
        // SAFETY: the context is the vector below, and the bytes live through this call.
        unsafe { *context.cast::<Vec<u8>>() = std::slice::from_raw_parts(bytes, count).to_vec() };
    }
    let [min, max] = [ORIGIN, ORIGIN + SIZE].map(|corner| corner.as_ivec3().to_array());
    let mut bytes = Vec::new();
    // SAFETY: a grid has a material for each voxel of that box.
    unsafe { nanovdb_build(&min, &max, dense.materials().as_ptr(), take, (&raw mut bytes).cast()) };
    bytes
}

/// The kernel's SPIR-V, optimised, with these macros defined.
pub fn kernel(macros: &[&str]) -> Result<Vec<u32>> {
    let output = Command::new("glslc")
        .args(["-O", "--target-env=vulkan1.1", "-I/usr/include", "-I/usr/local/include", "-o", "-"])
        .args(macros.iter().map(|name| format!("-D{name}")))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/gpu_rays/hdda.comp"))
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run glslc")?;
    ensure!(output.status.success(), "glslc cannot compile the PNanoVDB kernel");
    Ok(ash::util::read_spv(&mut Cursor::new(output.stdout))?)
}
