//! The row on camera rays on the Vulkan device: depths only, with no level of detail.
//!
//! Both contenders are timed by the device's clock, and Budwood's time includes its beams.

mod host;
mod nanovdb;

use anyhow::{Result, ensure};
use budwood_octree::Point;
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{Camera, Lod, Options};
use budwood_world::{Palette, Scene};
use glam::{DVec3, I64Vec3};

use self::host::{Constants, Host};
use crate::Inputs;
use crate::report::{Case, Row, Unit};
use crate::timing::race;
use crate::tree::Tree;

pub const ROW: Row =
    Row { name: "gpu_rays", peer: "PNanoVDB", unit: Unit::Rate("Mrays/s"), target: 6.0, measure };

const ROUNDS: u32 = 5;
/// Each camera's name, eye, direction, and the pixels that hit.
const CAMERAS: [(&str, [f64; 3], [f64; 3], usize); 2] = [
    ("camera A", [-400.3, 120.7, -400.1], [1.0, -0.5, 1.0], 641_952),
    ("camera B", [0.3, 9.7, 0.1], [1.0, -0.1, 0.7], 630_065),
];
/// A depth beyond this is a miss.
const FARTHEST: f32 = 1e9;

fn measure(inputs: &Inputs) -> Result<Vec<Case>> {
    let mut tree = Tree::of(inputs.terrain())?;
    let scene_of = |tree: &Tree| Scene::new(tree.snapshot().clone(), Palette::default());
    let scene = scene_of(&tree);
    let mut options = Options::default();
    options.lod = Lod::Off;
    let million_rays = f64::from(options.size.element_product()) / 1e6;

    let mut renderer = Renderer::new()?;
    let mut counter = Renderer::with_options(RendererOptions::default().count_work(true))?;
    let host = Host::new(renderer.device_name(), &nanovdb::grid(inputs.terrain()), options.size)?;
    // The peer reads its grid in whichever way is faster on this device.
    let kernels =
        [host.pipeline(&nanovdb::kernel(&[])?)?, host.pipeline(&nanovdb::kernel(&["TEXELS"])?)?];
    eprintln!("gpu_rays: on {}", renderer.device_name());

    let mut cases = Vec::new();
    for (name, eye, direction, hits) in CAMERAS {
        let camera = Camera::new(Point::new(I64Vec3::ZERO, eye), direction)?;
        // As many tries a round as the peer has.
        let ours = || {
            kernels.iter().try_fold(f64::INFINITY, |best, _| {
                check("Budwood", &renderer.depths(&scene, &camera, &options)?, hits)?;
                Ok(best.min(renderer.stats().frame_ms / 1e3))
            })
        };
        let peer = || {
            kernels.iter().try_fold(f64::INFINITY, |best, &kernel| {
                let (depths, seconds) = host.trace(kernel, constants(&camera, &options))?;
                check("PNanoVDB", depths, hits).map(|()| best.min(seconds))
            })
        };
        let [ours, peer] = race(ROUNDS, ours, peer)?;
        cases.push(Case::new(name, million_rays / ours, million_rays / peer));

        counter.depths(&scene, &camera, &options)?;
        let work = counter.stats();
        let [steps, loads] = [work.steps, work.loads].map(|count| count as f64 / work.rays as f64);
        eprintln!("gpu_rays: {name} takes {steps:.1} steps and {loads:.1} loads a ray");
    }

    let camera = Camera::new([0, 100, 0], DVec3::NEG_Y)?;
    tree.set(&[I64Vec3::new(0, budwood_benches::height(0, 0), 0)], &[4])?;
    renderer.depths(&scene_of(&tree), &camera, &options)?;
    let stats = renderer.stats();
    eprintln!(
        "gpu_rays: changing one voxel uploads {} bytes of {}",
        stats.uploaded_bytes, stats.gpu_bytes
    );
    Ok(cases)
}

fn check(contender: &str, depths: &[f32], expected: usize) -> Result<()> {
    let hits = depths.iter().filter(|&&depth| depth < FARTHEST).count();
    ensure!(
        hits.abs_diff(expected) * 10_000 <= expected,
        "{contender} has {hits} hits, not {expected}"
    );
    Ok(())
}

/// The peer's form of a camera with the default field of view.
fn constants(camera: &Camera, options: &Options) -> Constants {
    let pixel = 2.0 * 30f64.to_radians().tan() / f64::from(options.size.y);
    [
        camera.eye() - Point::default(),
        camera.forward(),
        camera.right() * pixel,
        camera.up() * -pixel,
    ]
    .map(|vector| vector.as_vec3().extend(0.0))
}
