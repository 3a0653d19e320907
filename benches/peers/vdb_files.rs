//! The row on reading OpenVDB's files.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;

use anyhow::Result;
use budwood_benches::Grid;
use budwood_formats::{Export, Import};

use crate::report::{Case, Row};
use crate::timing::{check, race, timed};
use crate::tree;
use crate::workload::{Input, Workload};

const ROUNDS: u32 = 7;
const SPHERE_RADIUS: f32 = 400.3;
const FOG_RADIUS: f32 = 150.3;
/// OpenVDB's flags. Its default is Blosc.
const BLOSC: (&str, u32) = ("Blosc", 4);
const ZIP: (&str, u32) = ("zip", 1);
const NONE: (&str, u32) = ("uncompressed", 0);
const NAME: &CStr = c"materials";

pub const ROW: Row =
    Row { targets: [0.5; 2], inputs: &[Input::Terrain], ..Row::new("vdb_read", measure) };

type Handle = *mut c_void;

unsafe extern "C" {
    safe fn grid_sphere(radius: f32) -> Handle;
    safe fn grid_fog(radius: f32) -> Handle;
    fn grid_read(path: *const c_char, name: *const c_char) -> Handle;
    fn grid_write(grid: Handle, path: *const c_char, name: *const c_char, compression: u32);
    fn grid_solid(grid: Handle) -> u64;
    fn grid_free(grid: Handle);
}

/// A grid of OpenVDB's, of any type.
struct PeerGrid(Handle);

impl PeerGrid {
    fn read(path: &Path) -> Result<Self> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: both strings end in a zero.
        Ok(Self(unsafe { grid_read(path.as_ptr(), NAME.as_ptr()) }))
    }

    fn write(&self, path: &Path, compression: u32) -> Result<()> {
        let path = CString::new(path.as_os_str().as_encoded_bytes())?;
        // SAFETY: the handle is live, and both strings end in a zero.
        unsafe { grid_write(self.0, path.as_ptr(), NAME.as_ptr(), compression) };
        Ok(())
    }

    fn solid(&self) -> u64 {
        // SAFETY: the handle is live.
        unsafe { grid_solid(self.0) }
    }
}

impl Drop for PeerGrid {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { grid_free(self.0) }
    }
}

/// From a file in the page cache to a whole tree in memory. For a level set, Budwood also finds the crossings.
fn measure(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("grid.vdb");
    let ids = exported(grid, &path)?;
    let sphere = PeerGrid(grid_sphere(SPHERE_RADIUS));
    let fog = PeerGrid(grid_fog(FOG_RADIUS));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let mut cases = Vec::new();
    // OpenVDB never zips a level set or a fog volume, even if it is asked to.
    for (input, source, solid, compressions) in [
        ("its ids", &ids, grid.solid(), &[BLOSC, ZIP, NONE][..]),
        ("fog", &fog, voxels_within(FOG_RADIUS), &[BLOSC, NONE]),
        ("a level set", &sphere, voxels_within(SPHERE_RADIUS), &[BLOSC, NONE]),
    ] {
        for &(compression, flags) in compressions {
            source.write(&path, flags)?;
            let ours = |is_blocky| {
                let (world, seconds) = timed(|| Import::new(&path).blocky(is_blocky).into_world());
                check("Budwood", world?.stored().census()?.voxels().try_into()?, solid)
                    .map(|()| seconds)
            };
            let peer = || {
                let (grid, seconds) = timed(|| PeerGrid::read(&path));
                check("OpenVDB", grid?.solid(), solid).map(|()| seconds)
            };
            let case = |suffix: &str, ours: &dyn Fn() -> Result<f64>| {
                let times = race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e3);
                anyhow::Ok(Case::new(format!("{input}, {compression}{suffix}"), times))
            };
            cases.push(case("", &|| ours(false))?);
            if std::ptr::eq(source, &sphere) && compression == BLOSC.0 {
                cases.push(case(", blocky", &|| ours(true))?.aside());
                cases.push(case(", two threads", &|| pool.install(|| ours(false)))?.aside());
            }
        }
    }
    Ok(cases)
}

/// The workload's materials, as OpenVDB reads them from Budwood's export.
fn exported(grid: &Grid, path: &Path) -> Result<PeerGrid> {
    let mut world = tree::world_for(grid)?;
    let mut edit = world.edit()?;
    edit.write(tree::region_of(grid), grid.materials())?;
    edit.finish()?;
    Export::new(path).write(&mut world)?;
    PeerGrid::read(path)
}

/// The points of the integer lattice that are nearer than `radius` to the origin.
fn voxels_within(radius: f32) -> u64 {
    let square = f64::from(radius).powi(2) as i64;
    let steps = || -(radius as i64)..=radius as i64;
    let left = steps().flat_map(|x| steps().map(move |y| square - x * x - y * y));
    left.filter(|&left| left >= 0).map(|left| 2 * left.isqrt() as u64 + 1).sum()
}
