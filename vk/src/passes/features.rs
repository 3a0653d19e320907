//! What a scene and its options need of the kernels. Each combination is a set of
//! specialisation constants, so that none pays for what it does not use.

use budwood_shaders::{
    Kernel, Switch,
    layout::{
        QUEUE_BOUNCE_SHADOWS, QUEUE_BOUNCES, QUEUE_FOLLOWERS, QUEUE_LAYERED, QUEUE_LAYERS,
        QUEUE_MATT, QUEUE_PENUMBRAS, QUEUE_PROBES, QUEUE_SHADOWS, QUEUE_SKY,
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
    pub(crate) quality: Quality,
    /// Whether a debug view takes the place of light.
    pub(crate) inspects: bool,
}

/// What a kernel has an invocation for.
#[derive(Clone, Copy)]
pub(super) enum Domain {
    Pixels,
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
            .with(Switch::LowQuality, self.quality == Quality::Low)
            .with(Switch::Bounces, self.quality == Quality::High)
    }

    /// The wavefront: all that lies between the beams and each pixel's radiance and probe.
    pub(super) fn stages(self, is_moving: bool) -> Vec<(Variant, Domain)> {
        use {Domain::*, Kernel::*};
        let stage = |kernel, domain| (self.variant(kernel), domain);
        if self.inspects {
            return vec![
                (self.variant(Trace).with(Switch::Steps, true), Pixels),
                stage(Inspect, Pixels),
            ];
        }
        let mut stages = vec![stage(Trace, Pixels)];
        stages.extend(self.has_stand_ins.then(|| stage(Slope, Pixels)));
        stages.push(stage(Launch, Pixels));
        if self.has_hints {
            stages.extend([stage(Extend, Queue(QUEUE_LAYERS)), stage(Layer, Queue(QUEUE_LAYERS))]);
        }
        let quality = if self.quality == Quality::Low { Quality::Low } else { Quality::Medium };
        let sky = Self { has_hints: self.has_hints, quality, ..Self::default() }.variant(Shade);
        let matt = self.variant(Shade).with(Switch::Surfaces, true);
        stages.push(stage(Occlude, Queue(QUEUE_SHADOWS)));
        if is_moving {
            stages.extend([
                stage(Follow, Queue(QUEUE_FOLLOWERS)),
                stage(Occlude, Queue(QUEUE_PENUMBRAS)),
            ]);
        }
        stages.extend([(sky, Queue(QUEUE_SKY)), (matt, Queue(QUEUE_MATT))]);
        stages.extend(
            self.has_hints.then(|| (matt.with(Switch::Layers, true), Queue(QUEUE_LAYERED))),
        );
        if self.quality == Quality::Low {
            return stages;
        }
        stages.extend([stage(Scatter, Cells), stage(Extend, Queue(QUEUE_PROBES))]);
        if self.quality == Quality::High {
            stages.extend([
                stage(Bounce, Queue(QUEUE_PROBES)),
                stage(Extend, Queue(QUEUE_BOUNCES)),
                stage(Bounce, Queue(QUEUE_BOUNCES)),
                stage(Occlude, Queue(QUEUE_BOUNCE_SHADOWS)),
            ]);
        }
        stages.push(stage(Gather, Cells));
        stages
    }

    /// Whether a frame in motion can draw on those before it.
    pub(super) fn allows_history(self) -> bool {
        self.quality != Quality::Low && !self.inspects
    }

    /// All that a frame may dispatch.
    pub(crate) fn frame_variants(self, has_history: bool) -> Vec<Variant> {
        use Kernel::*;
        let mut variants: Vec<_> =
            self.stages(false).into_iter().map(|(variant, _)| variant).collect();
        variants.extend([Beam, Resolve, Scale, Project].map(|it| self.variant(it)));
        if has_history && self.allows_history() {
            variants
                .extend([Seed, Follow, Reproject, Denoise, Antialias].map(|it| self.variant(it)));
            variants.push(self.variant(Scale).with(Switch::Fades, true));
        }
        variants
    }
}
