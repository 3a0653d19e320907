//! The materials that travel beside an array of ids, as JSON Lines of `material` commands.

use std::io::BufRead;

use budwood_world::{Command, Edit, Palette, commands};

use crate::error::{Problem, Result};

/// A line for each material that a new world lacks. Without it, a reader could not tell water from
/// ground, and would lose the crossings between them.
pub(crate) fn write(palette: &Palette) -> String {
    let predefined = Palette::default();
    let added = palette.iter().filter(|&(id, _)| predefined.get(id).is_none());
    added.map(|(id, &material)| format!("{}\n", Command::Material { id, material })).collect()
}

/// Defines the materials whose ids are free.
pub(crate) fn read(lines: impl BufRead, edit: &mut Edit) -> Result<()> {
    for line in commands(lines) {
        match line? {
            (_, Command::Material { id, .. }) if edit.palette().get(id).is_some() => {}
            (_, command @ Command::Material { .. }) => edit.apply(&command)?,
            (line, _) => return Err(Problem::AtLine { line, problem: "it is no material".into() }),
        }
    }
    Ok(())
}
