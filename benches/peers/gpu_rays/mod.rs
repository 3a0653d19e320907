//! The row on camera rays on the Vulkan device: depths only, with no level of detail.
//!
//! Both contenders are timed by the device's clock, and Budwood's time includes its beams.

mod host;

use std::io::Cursor;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{Camera, Lod, Options};
use budwood_world::{Palette, Scene};
use glam::{DVec3, I64Vec3};

use self::host::Host;
use crate::cameras::{PIXELS, SIZE, views};
use crate::nanovdb::Nano;
use crate::report::{Case, Row, Unit};
use crate::timing::race;
use crate::tree::Tree;
use crate::workload::Workload;

pub const ROW: Row = Row {
    peer: "PNanoVDB",
    unit: Unit::Rate("Mrays/s"),
    target: 6.0,
    ..Row::new("gpu_rays", measure)
};

const ROUNDS: u32 = 5;

fn measure(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let mut tree = Tree::of(grid)?;
    let scene_of = |tree: &Tree| Scene::new(tree.snapshot().clone(), Palette::default());
    let scene = scene_of(&tree);
    let mut options = Options::default();
    options.size = SIZE;
    options.lod = Lod::Off;

    let mut renderer = Renderer::new()?;
    let mut counter = Renderer::with_options(RendererOptions::default().with_count_work(true))?;
    let host = Host::new(renderer.device_name(), Nano::of(grid).bytes(), SIZE)?;
    // The peer reads its grid in whichever way is faster on this device.
    let kernels = [host.pipeline(&kernel(&[])?)?, host.pipeline(&kernel(&["TEXELS"])?)?];
    eprintln!("gpu_rays: on {}", renderer.device_name());

    let mut cases = Vec::new();
    for view in views(workload)? {
        let referee = view.referee();
        // As many tries a round as the peer has.
        let ours = || {
            kernels.iter().try_fold(f64::INFINITY, |best, _| {
                referee.check("Budwood", &renderer.depths(&scene, &view.camera, &options)?)?;
                Ok(best.min(renderer.stats().frame_ms / 1e3))
            })
        };
        let peer = || {
            kernels.iter().try_fold(f64::INFINITY, |best, &kernel| {
                let (depths, seconds) = host.trace(kernel, view.vectors())?;
                referee.check("PNanoVDB", depths).map(|()| best.min(seconds))
            })
        };
        let rates = race(ROUNDS, ours, peer)?.map(|seconds| PIXELS as f64 / 1e6 / seconds);
        cases.push(Case::new(view.name, rates));

        counter.depths(&scene, &view.camera, &options)?;
        let work = counter.stats();
        let [steps, loads] = [work.steps, work.loads].map(|count| count as f64 / work.rays as f64);
        eprintln!("gpu_rays: from the {}, {steps:.1} steps and {loads:.1} loads a ray", view.name);
    }

    let camera = Camera::new([0, 100, 0], DVec3::NEG_Y)?;
    tree.set(&[I64Vec3::Y * grid.height(0, 0)], &[4])?;
    renderer.depths(&scene_of(&tree), &camera, &options)?;
    let stats = renderer.stats();
    eprintln!(
        "gpu_rays: changing one voxel uploads {} bytes of {}",
        stats.uploaded_bytes, stats.gpu_bytes
    );
    Ok(cases)
}

/// The SPIR-V of the peer's kernel, optimised, with these macros defined.
fn kernel(macros: &[&str]) -> Result<Vec<u32>> {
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
