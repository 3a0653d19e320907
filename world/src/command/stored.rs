//! Commands as Budwood itself stores them. They are in memory already, so a line may be of any length.

use super::table::Command;
use crate::error::{Error, Result};

pub(crate) fn to_lines(commands: &[Command]) -> Vec<u8> {
    commands.iter().flat_map(|command| format!("{command}\n").into_bytes()).collect()
}

pub(crate) fn from_lines(lines: &[u8]) -> Result<Vec<Command>> {
    text(lines)?.lines().map(str::parse).collect()
}

pub(crate) fn from_line(line: &[u8]) -> Result<Command> {
    text(line)?.parse()
}

fn text(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| Error::InvalidCommand(error.to_string()))
}
