//! What a scene and its options need of the kernels. Each combination is a set of
//! specialisation constants, so that none pays for what it does not use.

use budwood_shaders::{
    Kernel, Switch,
    layout::{
        MAX_BOUNCES, MAX_REFRACTIONS, PROBE_PERIOD, QUEUE_FOLLOWERS, QUEUE_IMMERSED, QUEUE_LAYERED,
        QUEUE_LAYERS, QUEUE_MATT, QUEUE_PATH_SHADOWS, QUEUE_PATHS, QUEUE_PENUMBRAS, QUEUE_SHADOWS,
        QUEUE_SKY, QUEUE_TINTED,
    },
};
use budwood_world::render::Quality;

use super::pipelines::Variant;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Features {
    pub(crate) counts_work: bool,
    pub(crate) is_on_metal: bool,
    pub(crate) has_one_window: bool,
    pub(crate) is_smooth: bool,
    /// Whether wide cubes may be stand-ins for smooth ground.
    pub(crate) has_stand_ins: bool,
    pub(crate) has_figures: bool,
    pub(crate) has_hints: bool,
    pub(crate) has_blocks: bool,
    /// Whether there are lamps or lights to aim at.
    pub(crate) has_lamps: bool,
    pub(crate) quality: Quality,
    /// Whether a debug view takes the place of light.
    pub(crate) inspects: bool,
}

/// What chooses a sample's stages, and changes no kernel.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub(super) is_moving: bool,
    /// Whether the eye is in water or glass.
    pub(super) is_submerged: bool,
    pub(super) has_open_voxels: bool,
    /// Whether the scene has point or spot lights.
    pub(super) has_lights: bool,
}

/// One dispatch of the wavefront.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub(super) variant: Variant,
    pub(super) domain: Domain,
    /// Whether no rays follow from its own.
    pub(super) is_last: bool,
}

/// What a kernel has an invocation for.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    Pixels,
    /// The squares of 2 x 2 pixels.
    Quads,
    /// The squares of pixels that share a probe.
    Cells,
    /// The jobs in a queue.
    Queue(u32),
}

impl Features {
    pub(crate) fn variant(self, kernel: Kernel) -> Variant {
        Variant::new(kernel)
            .with(Switch::Count, self.counts_work)
            .with(Switch::Imprecise, self.is_on_metal)
            .with(Switch::OneWindow, self.has_one_window)
            .with(Switch::Smooth, self.is_smooth)
            .with(Switch::Figures, self.has_figures)
            .with(Switch::Blocks, self.has_blocks)
            .with(Switch::Hints, self.has_hints)
            .with(Switch::Lamps, self.has_lamps)
            .with(Switch::LowQuality, self.quality == Quality::Low)
            .with(Switch::HighQuality, self.quality == Quality::High)
    }

    /// At rest, the side of the square of pixels that share a probe.
    pub(super) fn probe_stride(self) -> u32 {
        if self.quality == Quality::Low { 4 } else { 1 }
    }

    /// The rows on either side of a band whose probes reach its pixels.
    pub(super) fn margin(self) -> u32 {
        if self.quality == Quality::Low {
            4 * PROBE_PERIOD
        } else {
            PROBE_PERIOD + PROBE_PERIOD / 2
        }
    }

    /// The wavefront: all that lies between the beams and each pixel's radiance and probe.
    pub(super) fn stages(self, course: Course) -> Vec<Stage> {
        use {Domain::*, Kernel::*};
        let trace = self.stage(Trace, Pixels);
        if self.inspects {
            let variant = trace.variant.with(Switch::Steps, true);
            return vec![Stage { variant, ..trace }, self.stage(Inspect, Pixels)];
        }
        let has_media = course.has_open_voxels && self.has_hints;
        let mut stages = vec![trace];
        stages.extend(self.has_stand_ins.then(|| self.stage(Slope, Pixels)));
        stages.extend(course.is_submerged.then(|| self.stage(Emerge, Pixels)));
        stages.push(self.stage(Launch, Quads));
        stages.extend(course.has_lights.then(|| self.stage(Aim, Queue(QUEUE_MATT))));
        if self.has_hints {
            stages.extend(self.layers(has_media));
        }
        stages.extend(self.shadows(QUEUE_SHADOWS, has_media));
        if course.is_moving {
            stages.push(self.stage(Follow, Queue(QUEUE_FOLLOWERS)));
            stages.extend(self.shadows(QUEUE_PENUMBRAS, has_media));
        }
        stages.extend(self.shading());
        stages.extend(self.paths());
        stages.extend(self.shadows(QUEUE_PATH_SHADOWS, has_media));
        stages.push(self.stage(Gather, Cells));
        stages
    }

    fn stage(self, kernel: Kernel, domain: Domain) -> Stage {
        Stage { variant: self.variant(kernel), domain, is_last: false }
    }

    /// Follows the rays that mirrors, water and glass send, and shades where they end.
    fn layers(self, has_media: bool) -> Vec<Stage> {
        let refractions = if has_media { MAX_REFRACTIONS } else { 0 };
        let mut stages = vec![self.stage(Kernel::Split, Domain::Queue(QUEUE_LAYERED))];
        for round in 0..=refractions {
            let is_last = round == refractions;
            let domain = Domain::Queue(QUEUE_LAYERS + round);
            let crossing = if round == 0 { Domain::Queue(QUEUE_IMMERSED) } else { domain };
            stages.extend(
                has_media.then(|| Stage { is_last, ..self.stage(Kernel::Refract, crossing) }),
            );
            let variant = self.variant(Kernel::Extend).with(Switch::Layers, true);
            stages.push(Stage { variant, domain, is_last });
        }
        stages.push(self.stage(Kernel::Layer, Domain::Queue(QUEUE_LAYERS)));
        stages
    }

    /// Traces a queue of shadow rays. Those that meet water or glass are tinted, and go on among the ground.
    fn shadows(self, queue: u32, has_media: bool) -> Vec<Stage> {
        let last = |domain| Stage { is_last: true, ..self.stage(Kernel::Occlude, domain) };
        let all = Domain::Queue(queue);
        let tinted = Domain::Queue(QUEUE_TINTED + queue - QUEUE_SHADOWS);
        match has_media {
            true => vec![
                self.stage(Kernel::Occlude, all),
                self.stage(Kernel::Tint, tinted),
                last(tinted),
            ],
            false => vec![last(all)],
        }
    }

    fn shading(self) -> impl Iterator<Item = Stage> {
        let quality = if self.quality == Quality::Low { Quality::Low } else { Quality::Medium };
        let sky =
            Self { has_hints: self.has_hints, quality, ..Self::default() }.variant(Kernel::Shade);
        let matt = self.variant(Kernel::Shade).with(Switch::Surfaces, true);
        let kinds = [
            (sky, QUEUE_SKY),
            (matt, QUEUE_MATT),
            (matt.with(Switch::Layers, true), QUEUE_LAYERED),
        ];
        let stage =
            |(variant, queue)| Stage { variant, domain: Domain::Queue(queue), is_last: false };
        kinds.into_iter().take(2 + usize::from(self.has_hints)).map(stage)
    }

    /// Follows the paths of the probes.
    fn paths(self) -> impl Iterator<Item = Stage> {
        let bounces = match self.quality {
            Quality::Low => 3,
            Quality::Medium => 4,
            _ => MAX_BOUNCES,
        };
        let bounce = move |number: u32| {
            let domain = Domain::Queue(QUEUE_PATHS + number);
            let is_last = number + 1 == bounces;
            [
                self.stage(Kernel::Extend, domain),
                Stage { is_last, ..self.stage(Kernel::Bounce, domain) },
            ]
        };
        [self.stage(Kernel::Scatter, Domain::Cells)]
            .into_iter()
            .chain((0..bounces).flat_map(bounce))
    }

    /// Whether a frame in motion can draw on those before it.
    pub(super) fn allows_history(self) -> bool {
        self.quality != Quality::Low && !self.inspects
    }

    /// All that a frame may dispatch.
    pub(crate) fn frame_variants(self, has_history: bool) -> Vec<Variant> {
        use Kernel::*;
        let course = Course {
            is_moving: false,
            is_submerged: self.has_hints,
            has_open_voxels: true,
            has_lights: true,
        };
        let mut variants =
            Vec::from_iter(self.stages(course).into_iter().map(|stage| stage.variant));
        variants.extend([Beam, Pool, Resolve, Scale, Project].map(|it| self.variant(it)));
        if self.has_lamps || self.has_blocks {
            variants.extend([Glare, Blur, Bloom].map(|it| self.variant(it)));
        }
        if has_history && self.allows_history() {
            variants
                .extend([Seed, Follow, Reproject, Denoise, Antialias].map(|it| self.variant(it)));
            variants.push(self.variant(Scale).with(Switch::Fades, true));
        }
        variants
    }
}
