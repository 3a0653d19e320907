//! The row on turning a mesh into voxels and their surface.

use std::ffi::c_void;

use anyhow::{Context, Result, ensure};
use budwood_benches::stand_ins::{self, sample_or};
use budwood_formats::{Import, read_mesh};
use budwood_mesh::Mesh;
use budwood_octree::Region;
use budwood_world::World;
use glam::{DVec3, Vec3};

use crate::report::{Case, Row};
use crate::timing::{race, timed};
use crate::workload::{Input, Workload};

const ROUNDS: u32 = 3;
const RESOLUTION: u32 = 1024;
/// The middle of one triangle in this many is checked.
const STRIDE: usize = 16;

pub const ROW: Row =
    Row { targets: [12.0; 2], inputs: &[Input::Terrain], ..Row::new("voxelize", measure) };

type Handle = *mut c_void;

unsafe extern "C" {
    fn level_set_new(at: *const Vec3, count: usize, faces: *const [u32; 3], more: usize) -> Handle;
    fn level_set_free(grid: Handle);
    fn level_set_distance(grid: Handle, position: &Vec3) -> f32;
}

/// Budwood's time includes reading the file, and the peer's does not. Both surfaces must pass by the triangles.
fn measure(_: &Workload) -> Result<Vec<Case>> {
    let folder = tempfile::tempdir()?;
    let path = sample_or(folder.path(), "meshes/bun_zipper.ply", stand_ins::model)?;
    let mesh = read_mesh(&path)?;
    let middles = mesh.corners().step_by(STRIDE).map(|[a, b, c]| (a + b + c) / 3.0);
    let middles = Vec::from_iter(middles);
    let ours = || {
        let (world, seconds) = timed(|| Import::new(&path).resolution(RESOLUTION).into_world());
        check("Budwood", count_near(&world?, &middles)?, middles.len()).map(|()| seconds)
    };

    let scale = f64::from(RESOLUTION) / longest_side(&mesh);
    let in_voxels = |at: &DVec3| (at * scale).as_vec3();
    let positions = Vec::from_iter(mesh.positions.iter().map(in_voxels));
    let faces = &mesh.triangles;
    let peer = || {
        // SAFETY: both arrays have the lengths that are passed, and a valid mesh's indices are in range.
        let (grid, seconds) = timed(|| unsafe {
            level_set_new(positions.as_ptr(), positions.len(), faces.as_ptr(), faces.len())
        });
        // SAFETY: the handle is live.
        let is_near = |at: &Vec3| unsafe { level_set_distance(grid, at) }.abs() < 0.9;
        let near = middles.iter().map(in_voxels).filter(is_near).count();
        // SAFETY: the handle is live, and is not used again.
        unsafe { level_set_free(grid) };
        check("OpenVDB", near, middles.len()).map(|()| seconds)
    };
    Ok(vec![Case::new("a mesh of its own", race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e3))])
}

/// How many of the mesh's points have a crossing within a voxel.
fn count_near(world: &World, points: &[DVec3]) -> Result<usize> {
    let units = world.source_units()?.context("an import records its units")?;
    let reader = world.stored().reader();
    let mut count = 0;
    for &point in points {
        let at = units.point_at(point).voxel();
        let mut is_near = false;
        reader.crossings(Region::new(at - 1, at + 2)?, |_, _| is_near = true)?;
        count += usize::from(is_near);
    }
    Ok(count)
}

fn check(contender: &str, near: usize, all: usize) -> Result<()> {
    ensure!(100 * near >= 99 * all, "{contender}'s surface passes {near} of {all} triangles");
    Ok(())
}

fn longest_side(mesh: &Mesh) -> f64 {
    let corner = |pick: fn(DVec3, DVec3) -> DVec3| mesh.positions.iter().copied().reduce(pick);
    corner(DVec3::max).zip(corner(DVec3::min)).map_or(1.0, |(high, low)| (high - low).max_element())
}
