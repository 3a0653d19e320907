//! The rows on camera rays and bounced rays on the Vulkan device: depths only, with no level of detail.
//!
//! Both contenders are timed by the device's clock, and Budwood's time includes its beams.

mod host;

use std::io::Cursor;

use anyhow::{Result, ensure};
use ash::vk;
use budwood_octree::Ray;
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{Camera, Lod, Options};
use budwood_world::{Palette, Scene};
use glam::{DVec3, I64Vec3, UVec2};

use self::host::Host;
use crate::cameras::{PIXELS, SIZE, views};
use crate::cpu_rays::bounced_rays;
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

pub const BOUNCE: Row = Row { name: "gpu_bounce_rays", target: 3.0, measure: bounce, ..ROW };

const ROUNDS: u32 = 5;
/// One ray in this many may differ in depth from the CPU's by more than `DEPTH_ERROR` voxels.
const RAYS_AN_OUTLIER: usize = 2000;
const DEPTH_ERROR: f32 = 0.05;

macro_rules! kernels {
    ($($form:literal)*) => {
        [$(include_bytes!(concat!(env!("OUT_DIR"), "/hdda-", $form, ".spv"))),*]
    };
}

/// The peer's kernels. It reads its grid as a storage buffer or as texels, and steps inside a leaf or
/// does not, whichever is fastest on the device.
const CAMERA_KERNELS: [&[u8]; 4] = kernels!(0 1 2 3);
const LIST_KERNELS: [&[u8]; 4] = kernels!(4 5 6 7);

fn measure(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let mut tree = Tree::of(grid)?;
    let scene_of = |tree: &Tree| Scene::new(tree.snapshot().clone(), Palette::default());
    let scene = scene_of(&tree);
    let mut options = Options::default();
    options.size = SIZE;
    options.lod = Lod::Off;

    let mut renderer = Renderer::new()?;
    let mut counter = Renderer::with_options(RendererOptions::default().with_count_work(true))?;
    let host = Host::new(renderer.device_name(), Nano::of(grid).bytes(), SIZE, &[])?;
    let kernels = pipelines(&host, CAMERA_KERNELS)?;
    eprintln!("gpu_rays: on {}", renderer.device_name());

    let mut cases = Vec::new();
    for view in views(workload)? {
        let referee = view.referee();
        let center = |pixel: u32| UVec2::new(pixel % SIZE.x, pixel / SIZE.x).as_dvec2() + 0.5;
        let rays = Vec::from_iter((0..PIXELS as u32).map(|it| view.camera.ray(center(it), SIZE)));
        let oracle = Oracle::of(&tree, &rays)?;
        let check = |name, depths: &[f32]| {
            referee.check(name, depths).and_then(|()| oracle.check(name, depths))
        };
        // As many tries a round as the peer has.
        let ours = || {
            kernels.iter().try_fold(f64::INFINITY, |best, _| {
                check("Budwood", &renderer.depths(&scene, &view.camera, &options)?)?;
                Ok(best.min(renderer.stats().frame_ms / 1e3))
            })
        };
        let peer = || {
            kernels.iter().try_fold(f64::INFINITY, |best, &kernel| {
                let (depths, seconds) = host.trace(kernel, view.vectors())?;
                check("PNanoVDB", depths).map(|()| best.min(seconds))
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

/// Both contenders are given the same list, in the order of the pixels that its rays come from.
fn bounce(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let tree = Tree::of(grid)?;
    let scene = Scene::new(tree.snapshot().clone(), Palette::default());
    let (bounced, rays) = bounced_rays(workload, &tree.snapshot().reader())?;
    let oracle = Oracle::of(&tree, &rays)?;
    let mut renderer = Renderer::new()?;
    let host = Host::new(renderer.device_name(), Nano::of(grid).bytes(), SIZE, &bounced)?;
    let kernels = pipelines(&host, LIST_KERNELS)?;
    let ours = || {
        kernels.iter().try_fold(f64::INFINITY, |best, _| {
            let picks = renderer.cast(&scene, &rays)?.into_iter();
            let depths = picks.map(|pick| pick.map_or(f32::INFINITY, |it| it.hit.distance as f32));
            oracle.check("Budwood", &Vec::from_iter(depths))?;
            Ok(best.min(renderer.stats().frame_ms / 1e3))
        })
    };
    let peer = || {
        kernels.iter().try_fold(f64::INFINITY, |best, &kernel| {
            let (depths, seconds) = host.trace(kernel, Default::default())?;
            oracle.check("PNanoVDB", depths).map(|()| best.min(seconds))
        })
    };
    let rates = race(ROUNDS, ours, peer)?.map(|seconds| rays.len() as f64 / 1e6 / seconds);

    let mut counter = Renderer::with_options(RendererOptions::default().with_count_work(true))?;
    counter.cast(&scene, &rays)?;
    let work = counter.stats();
    let [steps, loads] = [work.steps, work.loads].map(|count| count as f64 / work.rays as f64);
    eprintln!("gpu_bounce_rays: {steps:.1} steps and {loads:.1} loads a ray");
    Ok(Case::only(rates))
}

fn pipelines(host: &Host, kernels: [&[u8]; 4]) -> Result<Vec<vk::Pipeline>> {
    kernels
        .into_iter()
        .map(|it| host.pipeline(&ash::util::read_spv(&mut Cursor::new(it))?))
        .collect()
}

/// The depths that the CPU finds in `f64`, by code that neither contender shares.
struct Oracle(Vec<f32>);

impl Oracle {
    /// Stands for a miss.
    const FAR: f32 = 1e9;

    fn of(tree: &Tree, rays: &[Ray]) -> Result<Self> {
        let hits = tree.snapshot().reader().cast_all(rays)?.into_iter();
        Ok(Self(hits.map(|hit| hit.map_or(Self::FAR, |it| it.distance as f32)).collect()))
    }

    fn check(&self, contender: &str, depths: &[f32]) -> Result<()> {
        let is_wrong = |(found, expected): &(&f32, &f32)| {
            (found.min(Self::FAR) - *expected).abs() > DEPTH_ERROR
        };
        let wrong = depths.iter().zip(&self.0).filter(is_wrong).count();
        ensure!(
            depths.len() == self.0.len() && wrong * RAYS_AN_OUTLIER <= depths.len(),
            "{contender} has {wrong} wrong depths of {}",
            depths.len()
        );
        Ok(())
    }
}
