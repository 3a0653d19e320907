//! The manual's snippets of shell, Python and JSON. Those of a page run in order, in one folder.
//!
//! Its snippets of Rust are doctests, but for excerpts of the examples, which `scripts/examples` runs.
//! Those marked `py` need the Python package, whose own tests run them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use assert_cmd::Command;

use crate::desktop::start_server;
use crate::folder::{Folder, PROGRAM, fill_box};

/// Stands in for the command. It keeps every flag, but makes the work small, and lets windows close.
/// Where either backend will do it takes the CPU's, since lavapipe compiles for seconds in each process.
const SHRINKER: &str = r#"#!/bin/bash
[ $# -gt 0 ] || set -- explore
declare -A small=([--size]=48x27 [--view-distance]=96 [--samples]=2 [--resolution]=16
  [--voxel-size]=4000 [--benchmark]=0.1)
declare -A needs=([render]="--size --view-distance" [explore]="--size --view-distance --benchmark")
for flag in ${needs[$1]}; do
  [[ " $* " = *" $flag "* ]] || set -- "$@" "$flag" 0
done
[[ -z ${needs[$1]} || " $* " =~ " --"(backend|debug)" " ]] || set -- "$@" --backend cpu
last=none
for word; do
  words+=("${small[$last]:-$word}")
  last=$word
done
exec "$PROGRAM" "${words[@]}"
"#;

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = fs::read_dir(checkout().join("docs")).unwrap().map(|it| it.unwrap().path());
    docs.filter(|path| path.is_file()).chain([checkout().join("README.md")])
}

/// What follows the fence of each snippet, and its text.
fn snippets(page: &Path) -> Vec<(String, String)> {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).map(|it| it.split_once('\n').unwrap());
    blocks.map(|(kind, text)| (kind.to_owned(), text.to_owned())).collect()
}

/// A folder with the files that the manual supposes its reader to have.
fn readers_folder() -> Folder {
    let folder = Folder::with_world(&[fill_box([0; 3], [5, 9, 4], 8)]);
    for name in "castle.vox tower.vox oak.vox fir.vox part.stl statue.glb gate.glb".split(' ') {
        folder.run(&format!("export w.bud {name}"));
    }
    folder.write("N44W072.hgt", vec![7; 2 * 1201 * 1201]);
    for (name, width) in [("castle.png", 32), ("brazier.png", 16)] {
        let encoder = png::Encoder::new(fs::File::create(folder.path(name)).unwrap(), width, 16);
        encoder.write_header().unwrap().write_image_data(&vec![99; 16 * width as usize]).unwrap();
    }
    symlink(checkout().join("examples"), folder.path("examples")).unwrap();
    folder.write("budwood", SHRINKER);
    fs::set_permissions(folder.path("budwood"), fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

/// Whether a line builds or tests the project, as CI does. If so, all that it names must exist.
fn is_of_the_project(line: &str) -> bool {
    let words = Vec::from_iter(line.split_whitespace().skip_while(|word| word.contains('=')));
    let exists = |path: String| {
        [format!("{path}.rs"), path].iter().any(|path| checkout().join(path).exists())
    };
    for pair in words.windows(2) {
        let is_there = match *pair {
            ["--example", name] => {
                ["", "shaders/"].iter().any(|it| exists(format!("{it}examples/{name}")))
            }
            ["--bench", name] => exists(format!("benches/{name}")),
            _ => true,
        };
        assert!(is_there, "{line}");
    }
    words.first().is_some_and(|&first| {
        matches!(first, "cargo" | "pip" | "sudo") || first.contains('/') && exists(first.into())
    })
}

#[test]
fn every_snippet_runs() {
    let (_server, display) = start_server();
    for page in pages() {
        let folder = readers_folder();
        let run = |program: &str, flag: &str, script: &str| {
            let mut command = Command::new(program);
            command.args([flag, script]).current_dir(folder.path("")).env("PROGRAM", PROGRAM);
            command.env("PATH", format!("{}:/usr/bin:/bin", folder.path("").display()));
            command.env("HOME", folder.path("")).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
            command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
            command.assert().append_context("page", page.display().to_string()).success();
        };
        for (kind, text) in snippets(&page) {
            match kind.split_once(' ').unwrap_or((&kind, "")) {
                ("sh", "") => {
                    // In a list that `&&` joins, a failure would not end the script.
                    let lines = text.lines().filter(|line| !is_of_the_project(line));
                    run("bash", "-ec", &Vec::from_iter(lines).join("\n").replace(" && ", "; "));
                }
                ("python", "") => run("/usr/bin/python3", "-c", &text),
                ("json", "") => {
                    folder.write("lines.jsonl", &text);
                    folder.run("apply w.bud lines.jsonl");
                }
                ("json", name) => folder.write(name, text),
                ("rust" | "rust,no_run" | "rust,ignore" | "py" | "text" | "toml", "") => {}
                _ => panic!("nothing runs the {kind:?} of {page:?}"),
            }
        }
    }
}

#[test]
fn every_snippet_of_rust_is_a_doctest_or_part_of_an_example() {
    let read = |path: &str| fs::read_to_string(checkout().join(path)).unwrap();
    let libraries = read("src/lib.rs") + &read("bevy/src/lib.rs").replace("../../", "../");
    let examples = ["landscape.rs", "embed/main.rs"];
    let examples = examples.map(|name| read(&format!("examples/{name}")));
    for page in pages() {
        let path = page.strip_prefix(checkout()).unwrap().display();
        for (kind, text) in snippets(&page).iter().filter(|(kind, _)| kind.starts_with("rust")) {
            let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
            let is_run = match kind.as_str() {
                "rust" => libraries.contains(&format!("include_str!(\"../{path}\")")),
                _ => lines.all(|line| examples.iter().any(|example| example.contains(line))),
            };
            assert!(is_run, "nothing runs this, of {path}:\n{text}");
        }
    }
}
