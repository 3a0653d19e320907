//! NumPy archives of Hermite data, or of distances.
//!
//! | Array | Type | Holds |
//! |---|---|---|
//! | `origin` | `i64[3]` | The voxel of element `[0][0][0]` |
//! | `materials` | `u16[x][y][z]` | Material ids |
//! | `edge_voxel` | `i64[n][3]` | The lower end of each crossing's edge, from `origin` |
//! | `edge_axis` | `u8[n]` | Its axis |
//! | `edge_t` | `f32[n]` | The crossing's place on it, from the lower centre |
//! | `edge_normal` | `f32[n][3]` | Its normal, out of the ground |
//! | `palette` | `u8[]` | JSON Lines that define the materials which are not predefined |
//! | `units` | `u8[]` | The world's frame as JSON, if it has one |
//! | `map` | `u8[]` | Its place on a map as JSON, if it has one |
//! | `sdf` | `f32[x][y][z]` | In place of the edges: distances at centres, negative inside |

mod archive;
mod arrays;
mod distances;
mod export;
mod hermite;

use std::io::{Read, Seek};

use budwood_octree::Region;
use budwood_world::{Edit, MapFrame, SourceUnits};
use glam::I64Vec3;

use self::archive::Archive;
use self::arrays::{DISTANCES, EDGE_T, MAP, MATERIALS, ORIGIN, UNITS};
pub(crate) use self::export::{export, export_distances};
use crate::error::{Problem, Result};
use crate::progress::Progress;
use crate::settings::ImportSettings;

/// Writes the archive in `file` into `edit`.
pub(crate) fn import(
    file: impl Read + Seek,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let mut archive = Archive::open(file)?;
    let mut min = settings.at;
    if archive.has(ORIGIN) {
        let origin = archive.read(ORIGIN, |header, data| match header.shape[..] {
            [3] => header.read_integers(data),
            _ => Err(header.wrong_shape("a voxel has 3 coordinates")),
        })?;
        min = min.saturating_add(I64Vec3::from_slice(&origin));
    }

    if archive.has(UNITS) {
        let units: SourceUnits = archive.read_json(UNITS)?;
        edit.set_source_units(edit.source_units().or(Some(units.moved(settings.at))))?;
    }
    if archive.has(MAP) && edit.map_frame().is_none() {
        let frame: MapFrame = archive.read_json(MAP)?;
        edit.set_map_frame(Some(frame.moved(settings.at)))?;
    }

    let names = archive.names();
    let (name, is_distances) = match &names[..] {
        // Crossings are more exact than what distances would give.
        _ if archive.has(DISTANCES) && !(archive.has(MATERIALS) && archive.has(EDGE_T)) => {
            (DISTANCES, true)
        }
        _ if archive.has(MATERIALS) => (MATERIALS, false),
        [only] => (only.as_str(), archive.read(only, |header, _| Ok(header.element.is_float()))?),
        _ => {
            let problem = format!("it has no array {MATERIALS:?} or {DISTANCES:?}, only {names:?}");
            return Err(Problem::Unsupported(problem));
        }
    };
    let size = archive.read(name, |header, _| header.size())?;
    let region = Region::new(min, min.saturating_add(size))?;
    settings.make_room(region, edit)?;
    let import = if is_distances { distances::import } else { hermite::import };
    import(&mut archive, name, region, !settings.is_blocky, edit, progress)
}
