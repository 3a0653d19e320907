//! The dispatches that trace and light one sample of a band.

use budwood_shaders::{
    Binding, Kernel,
    layout::{Batch, GROUP_SIDE, Queue, TILE_SIDE},
};
use budwood_world::render::Options;
use glam::{UVec2, Vec2Swizzles};

use super::{
    Dispatch, Passes,
    band::Band,
    bindings::element_bytes,
    features::{Course, Domain, Stage},
    view::ViewSetup,
};
use crate::{device::Workgroups, error::Result};

/// The buffers that hold something for each pixel of a band, whatever becomes of its samples.
const BAND_BUFFERS: [Binding; 5] =
    [Binding::Surfaces, Binding::Queues, Binding::Rays, Binding::Hits, Binding::Passages];

impl Passes {
    /// The pixels in a band that is lit: `wanted`, unless their buffers would be too large for the device.
    pub(super) fn band_pixels(&self, wanted: u32) -> u32 {
        let pixel_bytes: u64 = BAND_BUFFERS.into_iter().map(element_bytes).sum();
        let by_memory = self.device.max_allocation_bytes() / 2 / pixel_bytes;
        let margins = u64::from(2 * TILE_SIDE * Options::MAX_SIDE);
        let by_range = self.bindings.max_elements(Binding::Rays) - margins;
        u64::from(wanted).min(by_memory).min(by_range) as u32
    }

    /// The dispatches that give each pixel of a band its radiance and its probe, with room made for them.
    pub(super) fn wavefront(
        &mut self,
        setup: &ViewSetup<'_>,
        band: &Band,
        batch: Batch,
    ) -> Result<Vec<Dispatch>> {
        let pixels = band.size().element_product() as usize;
        let course = Course {
            is_moving: batch.probe_stride > self.features.probe_stride(),
            has_lights: self.uploads.lamps.has_lights(),
            is_submerged: self.uploads.is_submerged,
            has_open_voxels: self.uploads.plan.iter().any(|plan| plan.windows.has_open_voxels()),
        };
        self.bindings.reserve(&BAND_BUFFERS, pixels)?;
        if course.is_submerged || self.features.inspects {
            self.bindings.reserve(&[Binding::Distances], pixels)?;
        }
        let dispatch = |Stage { variant, domain, is_last }| {
            let batch = Batch { is_last: u32::from(is_last), ..batch };
            match domain {
                Domain::Pixels => Dispatch { variant, batch, groups: groups_over(band.size()) },
                Domain::Quads => {
                    Dispatch { variant, batch, groups: groups_over(div_ceil(band.size(), 2)) }
                }
                Domain::Cells => {
                    let groups = groups_over(div_ceil(band.size(), batch.probe_stride));
                    Dispatch { variant, batch, groups }
                }
                Domain::Queue(queue) => {
                    let cone_angle = setup.cone_angle();
                    let head = u64::from(queue) * size_of::<Queue>() as u64;
                    let groups = Workgroups::Indirect(Binding::Queues, head);
                    Dispatch { variant, batch: Batch { queue, cone_angle, ..batch }, groups }
                }
            }
        };
        let beams = self.beams(setup, band, batch)?;
        Ok(beams
            .into_iter()
            .chain(self.features.stages(course).into_iter().map(dispatch))
            .collect())
    }

    /// The same, and the dispatches that add the sample to the film.
    pub(super) fn film_sample(
        &mut self,
        setup: &ViewSetup<'_>,
        band: &Band,
        batch: Batch,
    ) -> Result<Vec<Dispatch>> {
        let pixels = band.size().element_product() as usize;
        self.bindings.reserve(&[Binding::Radiances, Binding::Probes, Binding::Pools], pixels)?;
        let batch =
            Batch { probe_stride: self.features.probe_stride(), ..setup.through_lens(batch) };
        let mut dispatches = self.wavefront(setup, band, batch)?;
        let cells = div_ceil(band.size(), batch.probe_stride);
        dispatches.extend([(Kernel::Pool, cells), (Kernel::Resolve, band.size())].map(
            |(kernel, size)| Dispatch {
                variant: self.features.variant(kernel),
                batch,
                groups: groups_over(size),
            },
        ));
        Ok(dispatches)
    }

    pub(super) fn reserve_film(&mut self, pixels: usize) -> Result<()> {
        self.bindings.reserve(&[Binding::Film, Binding::Depths, Binding::Colors], pixels)
    }

    pub(super) fn beams(
        &mut self,
        setup: &ViewSetup<'_>,
        band: &Band,
        batch: Batch,
    ) -> Result<Option<Dispatch>> {
        if !setup.has_beams {
            return Ok(None);
        }
        let corners = 2 * div_ceil(band.size(), TILE_SIDE);
        self.bindings.reserve(&[Binding::Beams], corners.element_product() as usize)?;
        let groups = groups_over(corners);
        Ok(Some(Dispatch { variant: self.features.variant(Kernel::Beam), batch, groups }))
    }
}

/// The workgroups that have an invocation for each element of a rectangle. Kernels take x for the row.
pub(super) fn groups_over(size: UVec2) -> Workgroups {
    Workgroups::Direct(div_ceil(size, GROUP_SIDE).yx())
}

pub(super) fn div_ceil(size: UVec2, side: u32) -> UVec2 {
    size.map(|length| length.div_ceil(side))
}
