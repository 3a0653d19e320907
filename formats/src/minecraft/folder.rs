//! Finding the region files in a world's folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::region::position_in_name;
use crate::error::{Problem, Result};

/// Where regions may be. The overworld comes first, where it is from Minecraft 26.1 on and then where it
/// was before. A dimension's own folder is next, and a server gives each dimension a world of its own.
const PLACES: [&str; 5] =
    ["dimensions/minecraft/overworld/region", "region", "", "DIM-1/region", "DIM1/region"];

/// The region files of one dimension, from north-west to south-east.
pub(super) fn region_files(world: &Path) -> Result<Vec<PathBuf>> {
    for folder in PLACES.map(|place| world.join(place)).iter().filter(|it| it.is_dir()) {
        let mut regions = Vec::new();
        let mut has_older = false;
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            // The game reads no other names, such as those of backups.
            let Some(position) = position_in_name(&path) else { continue };
            match path
                .extension()
                .and_then(|it| it.to_str())
                .map(str::to_ascii_lowercase)
                .as_deref()
            {
                Some("mca") => regions.push(([position.y, position.x], path)),
                Some("mcr") => has_older = true,
                _ => {}
            }
        }
        if !regions.is_empty() {
            regions.sort_unstable();
            return Ok(regions.into_iter().map(|(_, path)| path).collect());
        } else if has_older {
            let problem =
                "it is a McRegion world, from before Minecraft 1.13, which is not supported";
            return Err(Problem::Unsupported(problem.into()));
        }
    }
    Err(match world.join("db").is_dir() {
        true => Problem::bedrock(),
        false => Problem::Invalid("the world has no region files, such as region/r.0.0.mca".into()),
    })
}
