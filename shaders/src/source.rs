//! The GLSL sources: the files of a folder, and the one that is generated from Rust.

use std::{collections::BTreeMap, fs, io, path::Path};

use xxhash_rust::xxh3::Xxh3;

use crate::{Binding, Switch, layout};
#[cfg(feature = "shaderc")]
use crate::{Kernel, Module};

/// The name under which kernels include the declarations of [`layout`].
const GENERATED: &str = "layout.glsl";

/// The folder of the GLSL, in the checkout that this crate was built from.
pub const HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/glsl");

/// All the GLSL, by file name.
#[derive(Debug)]
pub struct Sources(BTreeMap<String, String>);

impl Sources {
    /// Reads the `.comp` and `.glsl` files of `folder`.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut files = BTreeMap::from([(GENERATED.to_owned(), generate())]);
        for file in fs::read_dir(folder)? {
            let file = file?;
            let name = file.file_name().to_string_lossy().into_owned();
            if name.ends_with(".comp") || name.ends_with(".glsl") {
                // A checkout's line endings must not change the hash.
                files.insert(name, fs::read_to_string(file.path())?.replace("\r\n", "\n"));
            }
        }
        Ok(Self(files))
    }

    /// A hash of every name and text, in hexadecimal.
    ///
    /// It is kept beside the SPIR-V to tell when that is stale, since compilers differ in the
    /// bytes that they make of the same sources.
    pub fn hash(&self) -> String {
        let mut hasher = Xxh3::new();
        for part in self.0.iter().flat_map(|(name, text)| [name, text]) {
            hasher.update(part.as_bytes());
            hasher.update(&[0]);
        }
        format!("{:032x}", hasher.digest128())
    }

    /// Compiles one kernel, quickly and for any [`Switch`]es.
    #[cfg(feature = "shaderc")]
    pub fn compile(&self, kernel: Kernel, module: Module) -> shaderc::Result<Vec<u32>> {
        self.compile_with(kernel, module, |_| {})
    }

    /// Makes one of [`Kernel::modules`]. It is optimised, which takes seconds, and
    /// saves a driver a third or more of its time to compile it. Names are kept, for debuggers and for the test of the layouts.
    #[cfg(feature = "shaderc")]
    pub fn build(&self, kernel: Kernel, module: Module) -> shaderc::Result<Vec<u32>> {
        let spirv = self.compile_with(kernel, module, |options| {
            options.set_optimization_level(shaderc::OptimizationLevel::Performance);
            options.set_generate_debug_info();
        })?;
        Ok(without_source_text(&spirv))
    }

    #[cfg(feature = "shaderc")]
    fn compile_with(
        &self,
        kernel: Kernel,
        module: Module,
        choose: impl FnOnce(&mut shaderc::CompileOptions<'_>),
    ) -> shaderc::Result<Vec<u32>> {
        use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind};

        let text = |name: &str| self.0.get(name).ok_or_else(|| format!("there is no file {name}"));
        let mut options = CompileOptions::new()?;
        options.set_target_env(shaderc::TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
        options.set_warnings_as_errors();
        match module {
            Module::Usual => {}
            Module::WithoutFigures => options.add_macro_definition(&without(Switch::Figures), None),
            Module::StorageArrays => options.add_macro_definition("STORAGE_ARRAYS", None),
        }
        choose(&mut options);
        options.set_include_callback(|name, _, _, _| {
            Ok(ResolvedInclude { resolved_name: name.to_owned(), content: text(name)?.clone() })
        });
        let name = format!("{}.comp", kernel.name());
        let source = text(&name).map_err(|cause| shaderc::Error::CompilationError(1, cause))?;
        Compiler::new()?
            .compile_into_spirv(source, ShaderKind::Compute, &name, "main", Some(&options))
            .map(|artifact| artifact.as_binary().to_vec())
    }
}

/// Notices when the GLSL changes.
#[cfg(feature = "shaderc")]
#[derive(Debug)]
pub struct Watcher {
    /// The hash of the sources that were last seen, or why they could not be read.
    seen: Result<String, String>,
}

#[cfg(feature = "shaderc")]
impl Default for Watcher {
    /// One that has seen the sources of the committed SPIR-V.
    fn default() -> Self {
        Self { seen: Ok(include_str!("../spirv/sources.xxh3").trim().to_owned()) }
    }
}

#[cfg(feature = "shaderc")]
impl Watcher {
    /// The SPIR-V of every kernel, or what is wrong, if `folder` differs from what was last seen.
    pub fn poll(&mut self, folder: &Path, module: Module) -> Result<Option<Compiled>, String> {
        let sources =
            Sources::read(folder).map_err(|cause| format!("{}: {cause}", folder.display()));
        let seen = sources.as_ref().map(Sources::hash).map_err(String::clone);
        if seen == self.seen {
            return Ok(None);
        }
        self.seen = seen;
        let sources = sources?;
        let compile =
            |&kernel| Ok((kernel, sources.compile(kernel, module).map_err(|it| it.to_string())?));
        Kernel::ALL.iter().map(compile).collect::<Result<_, _>>().map(Some)
    }
}

/// Kernels with their SPIR-V.
#[cfg(feature = "shaderc")]
pub type Compiled = Vec<(Kernel, Vec<u32>)>;

fn generate() -> String {
    let bindings = Binding::ALL.iter().map(|&binding| {
        format!("const int BINDING_{} = {};\n", screaming_case(binding), binding as u32)
    });
    let switches = Switch::ALL.map(|switch| {
        let id = switch as u32;
        let name = screaming_case(switch);
        let without = without(switch);
        format!(
            "#ifndef {without}\nlayout(constant_id = {id})\n#endif\nconst bool {name} = false;\n"
        )
    });
    let structures: String = layout::STRUCTURES.iter().map(|s| s.to_glsl()).collect();
    [layout::constants_to_glsl(), bindings.collect(), switches.concat(), structures].concat()
        + "#include \"loops.glsl\"\n"
}

/// The macro that turns a switch off for good.
fn without(switch: Switch) -> String {
    format!("WITHOUT_{}", screaming_case(switch))
}

/// An optimised module keeps its names only along with its text and line numbers.
#[cfg(feature = "shaderc")]
fn without_source_text(spirv: &[u32]) -> Vec<u32> {
    /// `OpSourceContinued`, `OpSource`, `OpString`, `OpLine`, `OpNoLine` and `OpModuleProcessed`.
    const DROPPED: [u16; 6] = [2, 3, 7, 8, 317, 330];
    let (header, mut rest) = spirv.split_at(5);
    let mut kept = header.to_vec();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at(first as usize >> 16);
        if !DROPPED.contains(&(first as u16)) {
            kept.extend(instruction);
        }
    }
    kept
}

/// `DepthOnly` becomes `DEPTH_ONLY`.
fn screaming_case(variant: impl std::fmt::Debug) -> String {
    let mut name = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}
