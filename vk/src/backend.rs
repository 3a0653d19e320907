//! The unstable interface for those who work on the kernels.
//!
//! **Any release may change or remove what is here.** An application does not need it.

use std::collections::{BTreeMap, BTreeSet};

use budwood_shaders::{Kernel, Switch};
use budwood_world::render::Quality;
use rayon::prelude::*;

use crate::{
    Result,
    device::Compiler,
    passes::{Features, Variant},
};

/// What a driver's compiler says of one variant of a kernel.
#[derive(Clone, Debug)]
pub struct KernelStatistics {
    /// The kernel's name, and then each switch that is on after a `+`.
    pub name: String,
    /// Whether it sends rays through the tree, and knows nothing there but cubes.
    pub traces_only_cubes: bool,
    /// The driver's figures, by its own names for them.
    pub figures: BTreeMap<String, u64>,
}

/// Compiles every variant that a renderer can ask for and whose name has `pattern`, but for those that
/// count their work. Gives the device's name too.
///
/// The driver needs `VK_KHR_pipeline_executable_properties`. Nothing is run.
pub fn kernel_statistics(pattern: &str) -> Result<(String, Vec<KernelStatistics>)> {
    let compiler = Compiler::new()?;
    let mut variants = BTreeSet::new();
    for (bits, &quality) in
        (0..1 << 7).flat_map(|bits| Quality::ALL.iter().map(move |it| (bits, it)))
    {
        let has = |bit: u32| bits >> bit & 1 == 1;
        let features = Features {
            has_one_window: has(0),
            is_smooth: has(1),
            has_stand_ins: has(1),
            has_figures: has(2),
            has_blocks: has(3),
            has_hints: has(3) || has(4),
            inspects: has(5),
            has_lamps: has(6),
            quality,
            ..Features::default()
        };
        variants.extend(features.frame_variants(true));
        variants.insert(features.variant(Kernel::Cast));
        variants.insert(features.variant(Kernel::Trace).with(Switch::DepthOnly, true));
    }
    let variants: Vec<_> =
        variants.into_iter().filter(|&it| name_of(it).contains(pattern)).collect();
    let examine = |variant: Variant| {
        let figures = compiler.statistics(variant.source(&variant.spirv(compiler.device())))?;
        let walks = variant.kernel.switches().contains(&Switch::Imprecise);
        let knows_more =
            [Switch::Smooth, Switch::Figures, Switch::Blocks].map(|it| variant.is_on(it));
        let traces_only_cubes = walks && knows_more == [false; 3];
        Ok(KernelStatistics { name: name_of(variant), traces_only_cubes, figures })
    };
    let all = variants.into_par_iter().map(examine).collect::<Result<_>>()?;
    Ok((compiler.device().name().into(), all))
}

fn name_of(variant: Variant) -> String {
    let on = Switch::ALL.into_iter().filter(|&it| variant.is_on(it));
    on.fold(variant.kernel.name().into(), |name, switch| format!("{name}+{switch:?}"))
}
