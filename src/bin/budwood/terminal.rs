//! All that reaches the user: results on standard output, and the rest on standard error.
//!
//! Text is escaped here, so no file's name or content can drive a terminal. Nothing here panics
//! when a stream is closed, as `println!` would.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use log::{Level, LevelFilter, Log, Metadata, Record};
use serde::Serialize;

use crate::failure::{Failure, Result};

/// Draws on standard error, and only if that is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
const BAR_STEPS: u64 = 1000;

/// Replaces each control character with its escape sequence in Rust.
pub(crate) fn escape(text: &str) -> String {
    replace_controls(text, |control| control.escape_default().collect())
}

fn replace_controls(text: &str, replacement: fn(char) -> String) -> String {
    let mut replaced = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            replaced += &replacement(character);
        } else {
            replaced.push(character);
        }
    }
    replaced
}

/// Prints results, one to a line.
pub(crate) fn print_lines(lines: impl IntoIterator<Item = impl Display>) -> Result {
    let text: String = lines.into_iter().map(|line| escape(&line.to_string()) + "\n").collect();
    print_verbatim(text.as_bytes())
}

/// Prints text that is escaped already, or has nothing of a user's in it.
pub(crate) fn print_verbatim(text: &[u8]) -> Result {
    let mut out = io::stdout().lock();
    match BARS.suspend(|| out.write_all(text).and_then(|()| out.flush())) {
        // A reader that has left, as `head` does, has had all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a result as one JSON object.
pub(crate) fn print_json(result: &impl Serialize) -> Result {
    // JSON may leave the control characters from U+007F up as they are, but need not.
    let json = serde_json::to_string(result)?;
    print_lines([replace_controls(&json, |control| format!("\\u{:04x}", u32::from(control)))])
}

/// A count that saturates, in words that say so if it has.
pub(crate) fn count(count: u128) -> String {
    if count == u128::MAX { "2^128 - 1 or more".to_owned() } else { count.to_string() }
}

/// Prints one line on standard error, as in `warning: ...`.
pub(crate) fn report(severity: &str, message: impl Display) {
    let message = escape(&message.to_string());
    // With standard error gone, there is nowhere to say so.
    BARS.suspend(|| _ = writeln!(io::stderr(), "{severity}: {message}"));
}

/// Sends the libraries' warnings and errors to standard error.
pub(crate) fn start_logging() {
    log::set_logger(&Logger).expect("nothing else sets a logger");
    log::set_max_level(LevelFilter::Warn);
}

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record) {
        report(if record.level() == Level::Error { "error" } else { "warning" }, record.args());
    }

    fn flush(&self) {}
}

/// A bar that follows the share of a job that is done, until it is dropped.
pub(crate) fn progress_bar(doing: &'static str) -> impl FnMut(f64) {
    let bar = start_bar("{msg} [{bar:40}] {percent}% {elapsed}", doing);
    move |share| bar.set_position((share * BAR_STEPS as f64) as u64)
}

/// Runs a job of unknown length under a spinner.
pub(crate) fn while_busy<T>(doing: &'static str, job: impl FnOnce() -> T) -> T {
    let _spinner = start_bar("{msg} {spinner} {elapsed}", doing);
    job()
}

fn start_bar(template: &str, doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    let bar = BARS.add(ProgressBar::new(BAR_STEPS).with_finish(ProgressFinish::AndClear));
    bar.set_style(style.progress_chars("=> "));
    bar.set_message(doing);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// A measured amount, to about six digits.
pub(crate) fn amount(amount: f64) -> String {
    let decimals = if amount > 0.0 { (5.0 - amount.log10().floor()).clamp(0.0, 30.0) } else { 0.0 };
    format!("{amount:.*}", decimals as usize)
}
