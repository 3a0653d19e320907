//! The committed SPIR-V agrees with its sources and with the host.

use std::{collections::HashSet, path::Path};

use budwood_shaders::{
    Binding, Descriptor, Kernel, Module as Build, Switch,
    layout::{Batch, MAX_WINDOWS, STRUCTURES},
    source::Sources,
};
use rspirv::{
    dr::{Module, Operand, load_words},
    spirv::{Capability, Decoration, Op},
};

fn modules() -> impl Iterator<Item = (Kernel, Build)> {
    Kernel::ALL
        .iter()
        .flat_map(|&kernel| kernel.modules().iter().map(move |&build| (kernel, build)))
}

fn sources() -> Sources {
    Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("glsl")).expect("the sources")
}

/// The operands before and after `wanted`, wherever it decorates something with a number.
fn decorated(module: &Module, wanted: Decoration) -> impl Iterator<Item = (&[Operand], u32)> {
    module.annotations.iter().filter_map(move |note| match note.operands.as_slice() {
        [target @ .., Operand::Decoration(found), Operand::LiteralBit32(n)] if *found == wanted => {
            Some((target, *n))
        }
        _ => None,
    })
}

/// The name of an id, or of the member of a structure.
fn name_of<'a>(module: &'a Module, target: &[Operand]) -> Option<&'a str> {
    module.debug_names.iter().find_map(|note| match note.operands.as_slice() {
        [named @ .., Operand::LiteralString(name)] if named == target => Some(name.as_str()),
        _ => None,
    })
}

fn bindings_of(module: &Module) -> HashSet<u32> {
    decorated(module, Decoration::Binding).map(|(_, number)| number).collect()
}

fn bindings_given(kernel: Kernel) -> HashSet<u32> {
    kernel.descriptors().map(|(number, ..)| number).collect()
}

/// Checks a kernel's bindings, offsets and strides, and returns the structures that it uses.
fn check_against_host(kernel: Kernel, build: Build, spirv: Vec<u32>) -> HashSet<&'static str> {
    let module = load_words(spirv).expect("valid SPIR-V");
    // The optimiser drops those that a kernel declares but never reads.
    let bound = bindings_of(&module);
    assert!(bound.is_subset(&bindings_given(kernel)), "{kernel:?}");
    let heeds = decorated(&module, Decoration::SpecId).any(|(_, id)| id == Switch::Figures as u32);
    let reads = bound.contains(&(Binding::Figures as u32));
    assert!(build != Build::WithoutFigures || !heeds && !reads, "{kernel:?}");
    let has_texels = module.types_global_values.iter().any(|it| it.class.opcode == Op::TypeImage);
    let is_storage = build == Build::StorageArrays;
    assert!(if is_storage {
        !has_texels
    } else {
        !has_texels || kernel.modules().contains(&Build::StorageArrays)
    });

    let shared = |id| STRUCTURES.iter().find(|s| Some(s.name) == name_of(&module, id));
    let mut used = HashSet::new();
    for (member, offset) in decorated(&module, Decoration::Offset) {
        if let Some(structure) = shared(&member[..1]) {
            let field = &structure.fields[member[1].unwrap_literal_bit32() as usize];
            let found = (name_of(&module, member), offset as usize);
            assert_eq!(found, (Some(field.name), field.offset), "{}", structure.name);
            used.insert(structure.name);
        }
    }
    for (array, stride) in decorated(&module, Decoration::ArrayStride) {
        let id = Some(array[0].unwrap_id_ref());
        let array = module.types_global_values.iter().find(|t| t.result_id == id).expect("a type");
        assert!(matches!(array.class.opcode, Op::TypeArray | Op::TypeRuntimeArray));
        if let Some(structure) = shared(&array.operands[..1]) {
            assert_eq!(stride as usize, structure.size, "{}", structure.name);
        }
    }
    used
}

#[test]
fn spirv_was_compiled_from_these_sources() {
    assert_eq!(
        include_str!("../spirv/sources.xxh3").trim(),
        sources().hash(),
        "the SPIR-V is stale: run `cargo run -p budwood-shaders --features shaderc --example compile`"
    );
}

#[test]
fn every_structure_has_one_layout_on_the_host_and_in_the_kernels() {
    let used: HashSet<_> = modules()
        .flat_map(|(kernel, build)| check_against_host(kernel, build, kernel.spirv(build)))
        .collect();
    // No kernel writes these, and they are read by functions that are generated from the host's layout.
    let only_read = ["Lamp", "LightNode", "Material", "PointLight", "Query"];
    let all = STRUCTURES.iter().map(|structure| structure.name);
    assert_eq!(used, all.filter(|name| !only_read.contains(name)).collect());
}

/// The limits are those of the Vulkan specification's table "Required Limits". Storage buffers, of
/// which it requires only four, are held to the number in `docs/limits.md`.
#[test]
fn kernels_need_no_more_than_every_device_has() {
    assert!(size_of::<Batch>() <= 128);
    assert!(STRUCTURES.iter().all(|it| it.size * MAX_WINDOWS as usize <= 16_384));
    for (kernel, build) in modules() {
        let count = |kind| kernel.descriptors().filter(|it| it.2 == kind).count();
        assert!(count(Descriptor::Uniform) <= 12 && count(Descriptor::Array) <= 16, "{kernel:?}");
        assert!(count(Descriptor::Storage) <= 8, "{kernel:?}");

        let module = load_words(kernel.spirv(build)).expect("valid SPIR-V");
        assert!(module.header.as_ref().unwrap().version() <= (1, 3), "{kernel:?}");
        assert!(module.extensions.is_empty(), "{kernel:?}");
        for capability in module.capabilities.iter().map(|it| it.operands[0].unwrap_capability()) {
            let given = [Capability::Shader, Capability::SampledBuffer, Capability::ImageQuery];
            assert!(given.contains(&capability), "{kernel:?} needs {capability:?}");
        }
        let [mode] = &module.execution_modes[..] else { panic!("{kernel:?} has no one size") };
        let invocations: u32 =
            mode.operands[2..].iter().map(Operand::unwrap_literal_bit32).product();
        assert!((2..=128).contains(&invocations), "{kernel:?}");
    }
}

#[cfg(feature = "shaderc")]
#[test]
fn every_kernel_compiles() {
    for &kernel in Kernel::ALL {
        let spirv = sources().compile(kernel, Build::Usual).unwrap();
        assert_eq!(bindings_of(&load_words(&spirv).unwrap()), bindings_given(kernel), "{kernel:?}");
        check_against_host(kernel, Build::Usual, spirv);
    }
    for &build in Kernel::Trace.modules() {
        check_against_host(Kernel::Trace, build, sources().build(Kernel::Trace, build).unwrap());
    }
}
