//! Pictures, drawn as the command draws them.

use std::path::PathBuf;

use budwood::formats::{Problem, encode_png, save_picture};
use budwood::vk::{self, Renderer};
use budwood::world::render::{
    self, Background, Camera, DebugView, Lens, Lod, Options, Projection, Quality, Relief, Stage,
    Staging, Vantage, View,
};
use budwood::world::{self, Scene};
use numpy::PyArray1;
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::call::whole;
use crate::failure::{Result, invalid};
use crate::values::{Column, Corners, Place, choose, point, region};
use crate::world::World;

const QUALITIES: [(&str, Quality); 3] =
    [("low", Quality::Low), ("medium", Quality::Medium), ("high", Quality::High)];
const BACKGROUNDS: [(&str, Background); 2] =
    [("sky", Background::Sky), ("transparent", Background::Transparent)];
const DEBUG_VIEWS: [(&str, DebugView); 5] = [
    ("off", DebugView::Off),
    ("kind", DebugView::Kind),
    ("level", DebugView::Level),
    ("steps", DebugView::Steps),
    ("roots", DebugView::Roots),
];
const BACKENDS: [(&str, Backend); 3] =
    [("auto", Backend::Auto), ("vulkan", Backend::Vulkan), ("cpu", Backend::Cpu)];

/// It is kept, since a driver may take seconds to compile the shaders.
static RENDERER: Mutex<Option<Renderer>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq)]
enum Backend {
    Auto,
    Vulkan,
    Cpu,
}

/// The arguments of `World.render`.
#[derive(serde::Deserialize)]
struct Request {
    size: [u32; 2],
    sight: Option<[Place; 2]>,
    orbit: Option<[f64; 2]>,
    fov: Option<f64>,
    ortho: bool,
    span: Option<f64>,
    /// Which of how many frames of a turntable it is.
    turn: Option<[u32; 2]>,
    aperture: Option<f64>,
    focus: Option<f64>,
    time: f32,
    bloom: f32,
    cloud_shadows: Option<bool>,
    clip: Option<Corners>,
    sun: Option<[f64; 2]>,
    hour: Option<f64>,
    samples: u32,
    quality: String,
    exposure: f32,
    background: String,
    debug: String,
    relief: Option<[i64; 2]>,
    has_relief: bool,
    floor: bool,
    lod: bool,
    view_distance: Option<f64>,
    depth: bool,
    backend: String,
}

#[pyclass(frozen, module = "budwood._native")]
pub(crate) struct Picture(render::Picture);

#[pyfunction(name = "render")]
pub(crate) fn draw(py: Python<'_>, world: &World, settings: &str) -> Result<Picture> {
    let request: Request = serde_json::from_str(settings)?;
    let backend = choose("backend", &request.backend, &BACKENDS)?;
    world.long(py, "drawing", |world| {
        let mut options = request.options(world)?;
        let view = request.view(world)?;
        let (stage, camera) = request.stage(world, &view, &mut options)?;
        if let Some(aperture) = request.aperture {
            let focus = request.focus.map_or_else(|| stage.focus(&view, &camera), Ok)?;
            options.lens = Some(Lens::new(aperture, focus));
        }
        let mut renderer = RENDERER.lock();
        let mut renderer = backend.renderer(&mut renderer)?;
        let mut draw = |scene: &Scene, camera: &Camera, options: &Options| -> Result<_> {
            Ok(match &mut renderer {
                Some(renderer) => renderer.draw(scene, camera, options)?,
                None => render::draw(scene, camera, options)?,
            })
        };
        let Some((scene, above_floor)) = stage.on_floor(camera, &mut options)? else {
            return Ok(Picture(draw(&stage.subject, &camera, &options)?));
        };
        let picture = draw(scene, &above_floor, &options)?;
        if !request.depth {
            return Ok(Picture(picture));
        }
        // The floor has no depth.
        options.samples = 1;
        let depth = draw(&stage.subject, &camera, &options)?.depth().into();
        Ok(Picture(render::Picture::new(options.size, picture.rgba().into(), depth)))
    })
}

impl Backend {
    /// `None` stands for the CPU.
    fn renderer(self, kept: &mut Option<Renderer>) -> Result<Option<&mut Renderer>> {
        if self != Self::Cpu && kept.is_none() {
            match Renderer::new() {
                Ok(renderer) => *kept = Some(renderer),
                Err(error @ (vk::Error::NoDriver(_) | vk::Error::Driver { .. }))
                    if self == Self::Auto =>
                {
                    log::warn!(target: "budwood", "{error}; drawing on the CPU, without bounced light, reflections or clouds");
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(kept.as_mut().filter(|_| self != Self::Cpu))
    }
}

impl Request {
    fn options(&self, world: &world::World) -> Result<Options> {
        let mut options = Options::default();
        options.size = self.size.into();
        options.lod = if self.lod { Lod::Auto } else { Lod::Off };
        options.view_distance = self.view_distance;
        self.sun.into_iter().for_each(|[azimuth, elevation]| options.set_sun(azimuth, elevation));
        self.hour.into_iter().for_each(|hour| options.set_time_of_day(hour));
        options.samples = self.samples;
        options.quality = choose("quality", &self.quality, &QUALITIES)?;
        options.exposure = self.exposure;
        options.time = self.time;
        options.bloom = self.bloom;
        options.cloud_shadows = self.cloud_shadows;
        options.background = choose("background", &self.background, &BACKGROUNDS)?;
        options.debug = choose("debug", &self.debug, &DEBUG_VIEWS)?;
        options.relief = match self.relief {
            Some([low, high]) => Some(Relief::new(low, high)),
            None if self.has_relief => Relief::of(&world.stored())?,
            None => None,
        };
        options.validate()?;
        Ok(options)
    }

    /// Whatever has an end is framed, unless the camera has been placed.
    fn is_framed(&self, world: &world::World) -> bool {
        self.sight.is_none() && (world.recipe().is_none() || self.clip.is_some())
    }

    fn view(&self, world: &world::World) -> Result<View> {
        let is_framed = self.is_framed(world);
        if self.turn.is_some() && !is_framed {
            return Err(invalid("a turntable takes no eye, and in a generated world needs a clip"));
        }
        let mut view = View::default();
        view.vantage = match (self.sight, self.orbit) {
            (Some(_), Some(_)) => {
                return Err(invalid("give an eye and a target, or an orbit, and not both"));
            }
            (Some([eye, target]), None) => {
                Vantage::LookAt { eye: point(eye), target: point(target) }
            }
            (None, Some([yaw, pitch])) => Vantage::Orbit { yaw, pitch },
            (None, None) => Vantage::Default,
        };
        view.fov_degrees =
            self.fov.unwrap_or(if is_framed { View::PORTRAIT_DEGREES } else { view.fov_degrees });
        view.orthographic = self.ortho;
        Ok(view)
    }

    fn stage(
        &self,
        world: &mut world::World,
        view: &View,
        options: &mut Options,
    ) -> Result<(Stage, Camera)> {
        let clip = self.clip.map(region).transpose()?;
        let spanned = |camera: Camera| {
            self.span.map_or(Ok(camera), |height| {
                camera.with_projection(Projection::Orthographic { height })
            })
        };
        if !self.is_framed(world) {
            let camera = spanned(world.camera(view, options.size)?)?;
            world.generate_view(&camera, options)?;
            return Ok((Staging { clip, ..Staging::default() }.stage(world)?, camera));
        }
        world.read_catalog()?;
        if let Some(clip) = clip {
            world.generate(clip)?;
            options.cloud_shadows.get_or_insert(false);
        }
        let has_floor =
            self.floor && options.debug == DebugView::Off && options.background == Background::Sky;
        let stage = Staging { clip, has_floor, relief: options.relief }
            .without_base(world)?
            .stage(world)?;
        let turned = self.turn.map(|[frame, frames]| {
            view.turntable(&stage.subject, options.size, frames)?.nth(frame as usize).transpose()
        });
        let camera = match turned.transpose()?.flatten() {
            Some(camera) => spanned(camera)?,
            None => spanned(view.camera_for(&stage.subject, options.size)?)?,
        };
        if self.sun.is_none() && self.hour.is_none() {
            options.set_sun_beside(&camera);
        }
        Ok((stage, camera))
    }
}

#[pymethods]
impl Picture {
    #[new]
    fn new(size: [u32; 2], rgba: &[u8]) -> Result<Self> {
        let pixels = size[0] as usize * size[1] as usize;
        if rgba.len() / 4 != pixels || pixels == 0 {
            return Err(invalid("the pixels are not those of a picture of that size"));
        }
        Ok(Self(render::Picture::new(size, rgba[..4 * pixels].into(), vec![f32::INFINITY; pixels])))
    }

    fn rgba<'py>(&self, py: Python<'py>) -> Column<'py, u8> {
        PyArray1::from_slice(py, self.0.rgba())
    }

    fn depth<'py>(&self, py: Python<'py>) -> Column<'py, f32> {
        PyArray1::from_slice(py, self.0.depth())
    }

    fn png<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        whole(py, || Ok(encode_png(&self.0, &mut bytes).map_err(Problem::from)?))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        whole(py, || Ok(save_picture(&self.0, path)?))
    }
}
