//! [`Renderer`]: the crate's entry point.

use std::{fmt, sync::Arc};

use ash::vk;
use budwood_octree::Ray;
use budwood_world::{
    Scene,
    render::{Camera, Options, Pick, Picture},
};
use glam::UVec2;

use crate::{
    HostDevice, PassTime, RendererOptions, Result, Stats, Target, ValidationLog,
    device::Device,
    passes::{FrameRequest, Passes, Work},
};

/// Draws scenes and casts rays on a Vulkan device.
///
/// It keeps a copy of what it last needed, so keep one renderer for many frames: each uploads only
/// what has changed. It also keeps the last snapshot's nodes from being freed.
pub struct Renderer(Passes);

impl Renderer {
    /// Opens the best device that there is, with the default options.
    ///
    /// Fails with [`Error::NoDriver`](crate::Error::NoDriver) where there is none.
    pub fn new() -> Result<Self> {
        Self::with_options(RendererOptions::default())
    }

    /// Opens the best device that there is: a discrete GPU, an integrated one, or the CPU.
    pub fn with_options(options: RendererOptions) -> Result<Self> {
        Self::on(Device::new(options.validation)?, options)
    }

    /// Works on the device of a program that has its own. [Validation](RendererOptions::with_validation)
    /// is then that program's affair.
    ///
    /// Fails with [`Error::NoDriver`](crate::Error::NoDriver) if the device or its queue will not do.
    ///
    /// # Safety
    ///
    /// The handles must be valid and belong together, the instance must have been made for Vulkan
    /// 1.1 or later, and the device with the named queue. They must outlive the renderer. The
    /// renderer submits to that queue, so no other thread may use it during a call to the renderer.
    #[expect(unsafe_code, reason = "only the host can vouch for its handles")]
    pub unsafe fn with_device(host: &HostDevice, options: RendererOptions) -> Result<Self> {
        // SAFETY: the caller's.
        Self::on(unsafe { Device::borrow(host) }?, options)
    }

    pub(crate) fn on(device: Arc<Device>, options: RendererOptions) -> Result<Self> {
        Passes::new(device, options).map(Self)
    }

    /// The name that the driver gives the device.
    pub fn device_name(&self) -> &str {
        self.0.device.name()
    }

    /// Draws a lit picture, with its depths.
    ///
    /// Fails if the options make no sense, if the snapshot's file is damaged, or if level of detail
    /// is off and the scene exceeds the memory budget. The renderer stays usable.
    pub fn draw(&mut self, scene: &Scene, camera: &Camera, options: &Options) -> Result<Picture> {
        self.begin().draw(scene, camera, options)
    }

    /// Records a frame into a host's command buffer.
    ///
    /// The picture is traced at [`Options::size`] and scaled to the target. A frame in which anything
    /// has changed draws on the [history](RendererOptions::with_history) of those before it. While
    /// the scene, the camera and the options stay the same, each frame adds a sample, until
    /// [`Stats::samples`] has reached [`Options::samples`]; further frames only copy the picture. The
    /// target's images are overwritten after all earlier commands on the queue, and are ready for
    /// all later ones.
    ///
    /// The host need not wait for its frames. Two may be in flight, and this call waits only for the
    /// one before those. The time and the work in [`stats`](Self::stats) are then those of the latest
    /// frame that has finished; [`wait`](Self::wait) gives this one's.
    ///
    /// Another thread builds the device's copy of the tree. An edit, a moved instance and a jump of
    /// the camera show in this frame. Chunks that were just generated, and the detail for a camera
    /// that has moved a little, may come a few frames later, and until then `samples` is 0.
    ///
    /// It fails as [`draw`](Self::draw) does, or if the picture has more pixels than the device can
    /// bind, which is at least 2^23. Then nothing has been recorded.
    ///
    /// # Safety
    ///
    /// The command buffer and the images must be of the renderer's device and queue family, and as
    /// the target describes them. The command buffer must be recording, outside a render pass. It
    /// must be submitted to the renderer's queue once, before the renderer is used again or dropped.
    /// Its compute pipeline, descriptor sets and push constants are left changed.
    #[expect(unsafe_code, reason = "only the host can vouch for its handles")]
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
        target: &Target,
    ) -> Result<()> {
        let request = FrameRequest { scene, camera, options };
        // SAFETY: the caller's.
        unsafe { self.begin().record(Some(commands), request, target) }
    }

    /// As [`record`](Self::record), but into a command buffer of the renderer's own, which it submits.
    ///
    /// It is for a host that does not hand out its command buffers, such as `wgpu`. The frame runs
    /// after all that the host has submitted to the queue, and before all that it submits next.
    ///
    /// # Safety
    ///
    /// The images must be of the renderer's device and queue family, and as the target describes them.
    /// They must live until the frame has run, which it has after [`wait`](Self::wait), or once any
    /// later submission to the queue has.
    #[expect(unsafe_code, reason = "only the host can vouch for its handles")]
    pub unsafe fn submit(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
        target: &Target,
    ) -> Result<()> {
        // SAFETY: the caller's.
        unsafe { self.begin().record(None, FrameRequest { scene, camera, options }, target) }
    }

    /// Waits for every frame that was [recorded](Self::record), and puts the last one's time and work in
    /// [`stats`](Self::stats).
    pub fn wait(&mut self) -> Result<()> {
        self.0.report_frames(true)
    }

    /// Draws the frame that [`record`](Self::record) would for a target of `size`, and reads it
    /// back: four bytes a pixel, sRGB and then alpha, in rows from the top. It waits for new chunks
    /// too, so the same calls always give the same frames.
    pub fn draw_frame(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
        size: impl Into<UVec2>,
    ) -> Result<&[u8]> {
        self.begin().draw_frame(FrameRequest { scene, camera, options }, size.into())
    }

    /// Recompiles the shaders if their GLSL has changed in the checkout that this crate was built
    /// from, and tells whether it has. It is cheap enough to call for every frame.
    ///
    /// A change that does not compile fails once, and leaves the shaders as they were. A change of
    /// bindings or layouts needs a new build.
    #[cfg(feature = "shaderc")]
    pub fn reload_shaders(&mut self) -> Result<bool> {
        self.reload_shaders_from(budwood_shaders::source::HOME)
    }

    /// As [`reload_shaders`](Self::reload_shaders), from a copy of the GLSL in `folder`.
    #[cfg(feature = "shaderc")]
    pub fn reload_shaders_from(&mut self, folder: impl AsRef<std::path::Path>) -> Result<bool> {
        self.0.reload_shaders(folder.as_ref())
    }

    /// The depths that [`draw`](Self::draw) would give, without the cost of lighting.
    ///
    /// Each is the distance along a pixel's ray to the first visible surface, in rows from the top:
    /// infinite for none, and 0 inside ground. From inside water or glass only ground is seen.
    pub fn depths(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<Vec<f32>> {
        self.begin().depths(scene, camera, options)
    }

    /// The first visible surface along each ray, as [`Scene::pick`] finds it.
    ///
    /// Directions are rounded to `f32`, and beyond 2^22 voxels from its origin a ray meets cells
    /// of up to 2^-14 of its distance in place of voxels. All that is within range of the rays is
    /// copied to the device in full detail, so give them [ranges](Ray::within) in a large world.
    /// Smooth ground is hit on its triangles, whatever a ray's footprint.
    pub fn cast(&mut self, scene: &Scene, rays: &[Ray]) -> Result<Vec<Option<Pick>>> {
        self.begin().cast(scene, rays)
    }

    /// What the last call cost.
    pub fn stats(&self) -> Stats {
        let gpu_bytes = self.0.tree.bytes();
        let allocated_bytes = self.0.device.allocated_bytes();
        let Work { ref passes, rays, secondary_rays, steps, loads, .. } = self.0.work;
        let frame_ms = passes.iter().fold(0.0, |ms, pass| ms + pass.ms);
        Stats {
            frame_ms,
            gpu_bytes,
            allocated_bytes,
            rays,
            secondary_rays,
            steps,
            loads,
            brightness: self.0.work.brightness(),
            ..self.0.stats
        }
    }

    /// The parts of [`Stats::frame_ms`], in the order in which they first ran.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.0.work.passes
    }

    /// Has [`Self::stats`] give the latest frame that has finished.
    #[cfg(feature = "window")]
    pub(crate) fn poll(&mut self) -> Result<()> {
        self.0.report_frames(false)
    }

    /// What [validation](RendererOptions::with_validation) has found, and will find.
    pub fn validation_log(&self) -> ValidationLog {
        self.0.device.log().clone()
    }

    pub(crate) fn begin(&mut self) -> &mut Passes {
        self.0.stats = Stats::default();
        self.0.work = Work::default();
        &mut self.0
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("device", &self.device_name()).finish_non_exhaustive()
    }
}
