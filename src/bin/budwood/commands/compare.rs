//! `budwood compare`.

use std::path::PathBuf;

use budwood::formats::read_mesh;
use budwood::mesh::{self, Distances};
use serde_json::{Value, json};

use crate::failure::Result;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood export part.stl copy.ply --resolution 128 --units source
  budwood compare copy.ply part.stl --json";

/// Measure how far a mesh is from a reference
///
/// Distances are in the files' own units, and are taken both ways: from the mesh to the reference
/// (forward), and from the reference to the mesh (backward).
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CompareArgs {
    /// A mesh (.glb .gltf .obj .stl .ply)
    mesh: PathBuf,
    /// The mesh that it should be like
    reference: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl CompareArgs {
    pub(crate) fn run(self) -> Result {
        let found = terminal::while_busy("comparing", || -> Result<_> {
            Ok(mesh::compare(&read_mesh(&self.mesh)?, &read_mesh(&self.reference)?)?)
        })?;
        if self.json {
            let describe = |Distances { mean, rms, max, .. }| -> Value {
                json!({"mean": mean, "rms": rms, "max": max})
            };
            return terminal::print_json(&json!({
                "forward": describe(found.forward),
                "backward": describe(found.backward),
                "volume": found.volume,
                "reference_volume": found.reference_volume,
                "volume_error": found.volume_error,
            }));
        }
        let row = |name, Distances { mean, rms, max, .. }| {
            format!("{name:<9} {mean:>11.4e} {rms:>11.4e} {max:>11.4e}")
        };
        terminal::print_lines([
            format!("{:<9} {:>11} {:>11} {:>11}", "distance", "mean", "rms", "max"),
            row("forward", found.forward),
            row("backward", found.backward),
            format!(
                "volume    {:.6e}, against {:.6e}: {:+.4}%",
                found.volume,
                found.reference_volume,
                100.0 * found.volume_error
            ),
        ])
    }
}
