//! Compiles `glsl/` into `spirv/`, and records the hash of the sources there.

use std::{error::Error, fs, path::Path, process::ExitCode};

use budwood_shaders::{Kernel, source::Sources};

fn main() -> ExitCode {
    match compile(Path::new(env!("CARGO_MANIFEST_DIR"))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn compile(package: &Path) -> Result<(), Box<dyn Error>> {
    let sources = Sources::read(&package.join("glsl"))?;
    for (kernel, has_figures) in Kernel::modules() {
        let bytes: Vec<u8> =
            sources.build(kernel, has_figures)?.iter().flat_map(|w| w.to_le_bytes()).collect();
        let suffix = if has_figures { "-figures" } else { "" };
        fs::write(package.join(format!("spirv/{}{suffix}.spv", kernel.name())), bytes)?;
    }
    Ok(fs::write(package.join("spirv/sources.xxh3"), sources.hash() + "\n")?)
}
