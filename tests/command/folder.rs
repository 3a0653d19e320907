//! A temporary folder to run the command in.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_budwood");

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with `w.bud`, a world to which these lines were applied.
    pub(crate) fn with_world(lines: &[Value]) -> Self {
        let folder = Self::new();
        folder.run("new w.bud");
        folder.apply(lines);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes a PNG of tiles of 4 x 4 in a row, each of one colour.
    pub(crate) fn write_tiles(&self, name: &str, colors: &[[u8; 3]]) {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 4 * colors.len() as u32, 4);
        encoder.set_color(png::ColorType::Rgb);
        let row: Vec<u8> = colors.iter().flat_map(|color| color.repeat(4)).collect();
        encoder.write_header().unwrap().write_image_data(&row.repeat(4)).unwrap();
        self.write(name, bytes);
    }

    /// Writes `edits.jsonl`.
    pub(crate) fn write_edits(&self, lines: &[Value]) {
        self.write("edits.jsonl", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    pub(crate) fn apply(&self, lines: &[Value]) {
        self.write_edits(lines);
        self.run("apply w.bud edits.jsonl");
    }

    /// The command with these arguments, which single spaces separate. Vulkan is validated, and
    /// there is no display.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(&self.0).env("BUDWOOD_VALIDATE", "1");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.args(arguments.split(' ').filter(|word| !word.is_empty()));
        command
    }

    /// Runs a command that must succeed with nothing on standard error, and returns its output.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &str) -> String {
        let done = self.command(arguments).assert().success().stderr("");
        String::from_utf8(done.get_output().stdout.clone()).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).parse().unwrap()
    }

    #[track_caller]
    pub(crate) fn digest(&self, source: &str) -> String {
        self.json(&format!("info {source}"))["digest"].as_str().unwrap().to_owned()
    }

    /// Starts the command with pipes for its input and output.
    pub(crate) fn spawn(&self, arguments: &str) -> Child {
        let mut command = std::process::Command::new(PROGRAM);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a command that must succeed with one warning, which says all of `words`.
    #[track_caller]
    pub(crate) fn warns(&self, arguments: &str, words: &[&str]) {
        let done = self.command(arguments).assert().success();
        let message = String::from_utf8_lossy(&done.get_output().stderr);
        assert!(message.starts_with("warning: ") && message.lines().count() == 1, "{message}");
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }

    /// Runs a command that must exit with `status`, say all of `words`, and change no file.
    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &str, status: i32, words: &[&str]) -> String {
        let before = self.files();
        let failed = self.command(arguments).assert().code(status).stdout("");
        let message = String::from_utf8(failed.get_output().stderr.clone()).unwrap();
        for word in words {
            assert!(message.contains(word), "`{arguments}` does not say {word:?}: {message}");
        }
        assert!(self.files() == before, "`{arguments}` changed a file");
        message
    }

    /// A PNG's width and height, and its pixels.
    pub(crate) fn picture(&self, name: &str) -> ([u32; 2], Vec<[u8; 4]>) {
        let mut reader = png::Decoder::new(Cursor::new(self.read(name))).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(frame.color_type, png::ColorType::Rgba);
        ([frame.width, frame.height], bytes.as_chunks().0.to_vec())
    }

    /// A NumPy array's shape and elements.
    pub(crate) fn array<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let array = npyz::NpyFile::new(Cursor::new(self.read(name))).unwrap();
        (array.shape().to_vec(), array.into_vec().unwrap())
    }

    fn files(&self) -> BTreeMap<OsString, Vec<u8>> {
        let entries = fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
    }
}

/// An `apply` line that sets a voxel.
pub(crate) fn set(at: [i64; 3], material: u16) -> Value {
    serde_json::json!({"op": "set", "at": at, "material": material})
}

/// An `apply` line that fills a box.
pub(crate) fn fill_box(min: [i64; 3], max: [i64; 3], material: u16) -> Value {
    serde_json::json!({"op": "fill", "shape": {"box": {"min": min, "max": max}}, "material": material})
}
