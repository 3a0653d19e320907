//! The explorer's real window, on an X server of its own, with a keyboard and a mouse.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use crate::folder::{Folder, PROGRAM};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A process that ends with the test.
pub(crate) struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// An X server, and the name of its display.
pub(crate) fn start_server() -> (Process, String) {
    let mut server = Command::new("Xvfb");
    server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24".split(' '));
    let mut server =
        Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb"));
    let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
    (server, format!(":{}", number.unwrap().unwrap()))
}

pub(crate) struct Desktop {
    explorer: Process,
    _server: Process,
    display: String,
    window: String,
    /// From both of the explorer's outputs.
    lines: Receiver<String>,
    /// Lines that start with this are passed over.
    tolerated: Option<&'static str>,
}

impl Desktop {
    /// Starts the command with validation, and waits until it has the ground nearby. It must
    /// warn of nothing but `warnings`.
    pub(crate) fn open(
        folder: &Folder,
        arguments: &str,
        environment: &[(&str, &str)],
        warnings: &[&str],
    ) -> Self {
        let (server, display) = start_server();
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(folder.path(""));
        command.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("BUDWOOD_VALIDATE", "1");
        command.env("XDG_STATE_HOME", folder.path("state"));
        command.envs(environment.iter().copied()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut explorer = Process(command.spawn().unwrap());
        let (sender, lines) = channel();
        forward(explorer.0.stdout.take().unwrap(), sender.clone());
        forward(explorer.0.stderr.take().unwrap(), sender);

        let mut desktop = Self {
            explorer,
            _server: server,
            display,
            window: String::new(),
            lines,
            tolerated: None,
        };
        desktop.says(&[warnings, &["exploring at"]].concat());
        desktop.window = desktop.xdotool("search --sync --onlyvisible --name Budwood");
        desktop.on_window("windowfocus --sync", "");
        desktop
    }

    pub(crate) fn xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");
        let output = command
            .args(arguments.split_whitespace())
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool");
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub(crate) fn on_window(&self, command: &str, arguments: &str) -> String {
        self.xdotool(&format!("{command} {} {arguments}", self.window))
    }

    /// Presses keys, such as `q ctrl+s`, one after another.
    pub(crate) fn press(&self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
    }

    /// Waits for the next lines, which must have these words in any order, and gives the last.
    #[track_caller]
    pub(crate) fn says(&self, words: &[&str]) -> String {
        let mut lines: Vec<_> = self.lines().take(words.len()).collect();
        assert!(
            words.iter().all(|word| lines.iter().any(|line| line.contains(word))),
            "{words:?}: {lines:#?}"
        );
        lines.pop().unwrap_or_default()
    }

    /// Waits for the title to have `words`.
    #[track_caller]
    pub(crate) fn title_has(&self, words: &str) {
        until(words, || self.on_window("getwindowname", "").contains(words));
    }

    /// Takes a screenshot, and gives its name and the eye that it was taken from.
    #[track_caller]
    pub(crate) fn screenshot(&self) -> (String, [f64; 3]) {
        self.press("F2");
        let line = self.says(&["Wrote screenshot"]);
        let words: Vec<_> = line.split([' ', ',']).collect();
        (words[1].into(), [4, 5, 6].map(|place| words[place].parse().unwrap()))
    }

    pub(crate) fn tolerate(&mut self, start: &'static str) {
        self.tolerated = Some(start);
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        let all = std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok());
        all.filter(|line| self.tolerated.is_none_or(|start| !line.starts_with(start)))
    }

    pub(crate) fn process_id(&self) -> u32 {
        self.explorer.0.id()
    }

    /// Waits for it to say `words` and nothing more, and to exit with `status`.
    #[track_caller]
    pub(crate) fn ends(mut self, status: i32, words: &[&str]) {
        self.says(words);
        until("the end", || self.explorer.0.try_wait().unwrap().is_some());
        assert_eq!(self.lines().collect::<Vec<_>>(), [""; 0]);
        assert_eq!(self.explorer.0.wait().unwrap().code(), Some(status));
    }
}

#[track_caller]
pub(crate) fn until(what: &str, mut has_come: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_come() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

fn forward(output: impl Read + Send + 'static, lines: Sender<String>) {
    thread::spawn(move || {
        BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| lines.send(line))
    });
}

/// Puts a Vulkan loader in the folder that fails on request, for `LD_LIBRARY_PATH=.` to find.
pub(crate) fn install_faulty_vulkan(folder: &Folder) {
    let real = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap().stdout;
    folder.write("faulty.c", include_str!("faulty_vulkan.c"));
    let mut compile = Command::new("cc");
    compile.args("-shared -fPIC -D_GNU_SOURCE faulty.c -o libvulkan.so.1 -ldl".split(' '));
    // Once unloaded, its name would find the real one.
    compile.arg("-Wl,-z,nodelete,-soname,libvulkan.so.1");
    compile.arg(format!("-DLOADER={:?}", String::from_utf8(real).unwrap().trim()));
    assert!(compile.current_dir(folder.path("")).status().unwrap().success());
}
