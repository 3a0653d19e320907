//! The plain renderer, for a machine with no Vulkan driver.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use budwood::glam::{UVec2, Vec2};
use budwood::world::render::{self, Picture};
use softbuffer::{Context, Surface};
use winit::window::Window;

use crate::explorer::outline::Projector;
use crate::explorer::pacer::{FrameCost, FramePlan};
use crate::explorer::session::Session;
use crate::failure::Result;

const WHITE: u32 = 0xff_ffff;
const CROSSHAIR: f32 = 6.0;

pub(in crate::explorer) struct CpuScreen {
    surface: Surface<Arc<Window>, Arc<Window>>,
    /// The last picture, and the serial of its plan.
    last: Option<(Picture, u64)>,
}

impl CpuScreen {
    pub(super) fn new(window: &Arc<Window>) -> Result<Self> {
        let surface = Surface::new(&Context::new(Arc::clone(window))?, Arc::clone(window))?;
        Ok(Self { surface, last: None })
    }

    pub(super) fn show(
        &mut self,
        size: UVec2,
        plan: &FramePlan,
        session: &Session,
    ) -> Result<Option<FrameCost>> {
        let Some((width, height)) = NonZeroU32::new(size.x).zip(NonZeroU32::new(size.y)) else {
            return Ok(None);
        };
        // Its one sample is all that a picture gets.
        let mut cost = FrameCost { samples: plan.options.samples, ..FrameCost::default() };
        let (picture, _) = match self.last.take().filter(|&(_, serial)| serial == plan.serial) {
            Some(last) => self.last.insert(last),
            None => {
                let start = Instant::now();
                let picture = draw(plan);
                cost.trace_ms = start.elapsed().as_secs_f64() * 1e3;
                cost.rays = plan.options.size.element_product().into();
                self.last.insert((picture?, plan.serial))
            }
        };
        self.surface.resize(width, height)?;
        let mut pixels = self.surface.buffer_mut()?;
        enlarge(picture, &mut pixels, size);
        if session.has_hud {
            let aim = size.as_vec2() / 2.0 + session.pointer.as_vec2() * size.y as f32;
            let crosshair = Vec2::AXES.map(|axis| [aim - axis * CROSSHAIR, aim + axis * CROSSHAIR]);
            let outline = Projector::new(session, size.as_vec2())?.outline(session)?;
            outline.into_iter().chain(crosshair).for_each(|line| stroke(&mut pixels, size, line));
        }
        pixels.present()?;
        Ok(Some(cost))
    }
}

pub(super) fn draw(plan: &FramePlan) -> Result<Picture> {
    let mut options = plan.options.clone();
    options.samples = 1;
    Ok(render::draw(&plan.scene, &plan.camera, &options)?)
}

/// Gives each pixel of the window the nearest of the picture's, as `0x00RRGGBB`.
fn enlarge(picture: &Picture, pixels: &mut [u32], size: UVec2) {
    let from = picture.size();
    let colors = picture.rgba().as_chunks::<4>().0;
    let columns: Vec<_> = (0..size.x).map(|x| (x * from.x / size.x) as usize).collect();
    for (y, row) in (0..size.y).zip(pixels.chunks_exact_mut(size.x as usize)) {
        let colors = &colors[(y * from.y / size.y * from.x) as usize..];
        for (pixel, &x) in row.iter_mut().zip(&columns) {
            *pixel = u32::from_be_bytes(colors[x]) >> 8;
        }
    }
}

fn stroke(pixels: &mut [u32], size: UVec2, [from, to]: [Vec2; 2]) {
    let steps = (to - from).abs().max_element().ceil().max(1.0);
    for step in 0..=steps as u32 {
        let at = from.lerp(to, step as f32 / steps).as_uvec2().min(size - 1);
        pixels[(at.y * size.x + at.x) as usize] = WHITE;
    }
}
