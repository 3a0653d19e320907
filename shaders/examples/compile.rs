//! Compiles `glsl/` into `spirv/`, and records the hash of the sources there.
//!
//! With the names of kernels as arguments it compiles only those, which leaves the hash stale.

use std::{env, error::Error, fs, path::Path, process::ExitCode};

use budwood_shaders::{Kernel, source::Sources};

fn main() -> ExitCode {
    let names: Vec<_> = env::args().skip(1).collect();
    match compile(Path::new(env!("CARGO_MANIFEST_DIR")), &names) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn compile(package: &Path, names: &[String]) -> Result<(), Box<dyn Error>> {
    let sources = Sources::read(&package.join("glsl"))?;
    let named = |name: &String| {
        let kernel = Kernel::ALL.iter().copied().find(|kernel| kernel.name() == name);
        kernel.ok_or_else(|| format!("there is no kernel {name}"))
    };
    let chosen = names.iter().map(named).collect::<Result<Vec<_>, _>>()?;
    for &kernel in if chosen.is_empty() { Kernel::ALL } else { &chosen } {
        for &module in kernel.modules() {
            let words = sources.build(kernel, module)?;
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            let name = format!("spirv/{}{}.spv", kernel.name(), module.suffix());
            fs::write(package.join(name), bytes)?;
        }
    }
    if chosen.is_empty() {
        fs::write(package.join("spirv/sources.xxh3"), sources.hash() + "\n")?;
    }
    Ok(())
}
