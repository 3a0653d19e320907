//! The rows on camera rays and bounced rays on the Vulkan device: depths only, with no level of detail.
//!
//! Both contenders are timed by the device's clock, and Budwood's time includes its beams.

mod host;

use std::io::Cursor;

use anyhow::Result;
use ash::vk;
use budwood_octree::Hit;
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{Camera, Lod, Options};
use budwood_world::{Palette, Scene};
use glam::{DVec3, I64Vec3};

use self::host::Host;
use crate::cameras::{PIXELS, SIZE, views};
use crate::cpu_rays::RayList;
use crate::nanovdb::Nano;
use crate::oracle::Oracle;
use crate::report::{Case, Row, Unit};
use crate::timing::race;
use crate::tree::{Tree, material};
use crate::workload::Workload;

pub const ROW: Row = Row {
    peer: "PNanoVDB",
    unit: Unit::Rate("Mrays/s"),
    targets: [6.0, 3.0],
    ..Row::new("gpu_rays", measure)
};

pub const BOUNCE: Row =
    Row { name: "gpu_bounce_rays", targets: [3.0, 2.0], measure: bounce, ..ROW };

const ROUNDS: u32 = 5;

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
        let oracle = Oracle::of_grid(grid, view.rays());
        let check = |name, depths: &[f32]| oracle.check_depths(name, depths);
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
    let list = RayList::bounced(workload, &tree.snapshot().reader())?;
    let oracle = list.oracle(grid);
    let RayList { plain: bounced, rays } = list;
    let mut renderer = Renderer::new()?;
    let host = Host::new(renderer.device_name(), Nano::of(grid).bytes(), SIZE, &bounced)?;
    let kernels = pipelines(&host, LIST_KERNELS)?;
    let ours = || {
        kernels.iter().try_fold(f64::INFINITY, |best, _| {
            let picks = renderer.cast(&scene, &rays)?;
            let found = |hit: Hit| (hit.distance as f32, Some(material(hit.voxel)));
            oracle.check("Budwood", |it| {
                picks[it].map_or((f32::INFINITY, None), |it| found(it.hit))
            })?;
            Ok(best.min(renderer.stats().frame_ms / 1e3))
        })
    };
    let peer = || {
        kernels.iter().try_fold(f64::INFINITY, |best, &kernel| {
            let (depths, seconds) = host.trace(kernel, Default::default())?;
            oracle.check_depths("PNanoVDB", depths).map(|()| best.min(seconds))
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
