//! What a scene and its options need of the kernels. Each combination is a set of
//! specialisation constants, so that none pays for what it does not use.

use budwood_shaders::{
    Binding, Kernel, Switch,
    layout::{TILE_LAYERED, TILE_MATT, TILE_SKY},
};
use budwood_world::render::Quality;

use super::pipelines::PipelineKey;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Features {
    pub(super) counts_work: bool,
    pub(super) has_one_window: bool,
    pub(super) is_smooth: bool,
    pub(super) has_figures: bool,
    pub(super) has_hints: bool,
    pub(super) has_blocks: bool,
    pub(super) quality: Quality,
    /// Whether a debug view takes the place of light.
    pub(super) inspects: bool,
}

/// What a kernel has an invocation for.
#[derive(Clone, Copy)]
pub(super) enum DispatchDomain {
    Pixels,
    Tiles,
    /// The pixels of the tiles of one kind.
    Listed(u32),
}

impl Features {
    /// The variant of a kernel for this tree.
    pub(super) fn variant(self, kernel: Kernel) -> PipelineKey {
        let binds = |binding| kernel.bindings().contains(&binding);
        let sees_surfaces = binds(Binding::Distances);
        PipelineKey::new(kernel)
            .with(Switch::Count, self.counts_work && binds(Binding::Counters))
            .with(Switch::OneWindow, self.has_one_window && binds(Binding::Windows))
            .with(Switch::Smooth, self.is_smooth && sees_surfaces)
            .with(Switch::Figures, self.has_figures && sees_surfaces)
            .with(Switch::Blocks, self.has_blocks && sees_surfaces)
            .with(Switch::Hints, self.has_hints && binds(Binding::Materials))
    }

    /// What follows the beams in each sample of a picture.
    pub(super) fn steps(self) -> Vec<(PipelineKey, DispatchDomain)> {
        let low_quality =
            |variant: PipelineKey| variant.with(Switch::LowQuality, self.quality == Quality::Low);
        let resolve = (low_quality(self.variant(Kernel::Resolve)), DispatchDomain::Pixels);
        if self.inspects {
            return vec![(self.variant(Kernel::Inspect), DispatchDomain::Pixels), resolve];
        }
        let sky = low_quality(
            Self { has_hints: self.has_hints, ..Self::default() }.variant(Kernel::Light),
        );
        let matt = low_quality(self.variant(Kernel::Light))
            .with(Switch::Surfaces, true)
            .with(Switch::Bounces, self.quality == Quality::High);
        let mut steps = vec![
            (self.variant(Kernel::Trace), DispatchDomain::Pixels),
            (self.variant(Kernel::Sort), DispatchDomain::Tiles),
            (sky, DispatchDomain::Listed(TILE_SKY)),
            (matt, DispatchDomain::Listed(TILE_MATT)),
        ];
        steps.extend(
            self.has_hints
                .then_some((matt.with(Switch::Layers, true), DispatchDomain::Listed(TILE_LAYERED))),
        );
        steps.push(resolve);
        steps
    }

    /// All that a frame may dispatch.
    pub(super) fn frame_variants(self) -> impl Iterator<Item = PipelineKey> {
        let others = [Kernel::Beam, Kernel::Scale, Kernel::Project].map(|it| self.variant(it));
        self.steps().into_iter().map(|(variant, _)| variant).chain(others)
    }
}
