//! Blockset files: JSON that names PNG tiles.

use std::path::Path;

use budwood_world::backend::decode_text;
use budwood_world::{Atlas, Blockset};
use glam::UVec2;
use serde_json::{Map, Value};

use crate::error::{Problem, Result, check_limit};
use crate::folder::Folder;
use crate::image::Image;
use crate::input;

const DEFAULT_TILE_SIZE: u64 = 16;

/// Reads what [`Blockset::from_json`] does, with two more keys: `tile_size` (16), and an `atlas`, which
/// is the name of a PNG. A tile is a number in that, or the name of a PNG of its own.
///
/// Those files must lie in or below the folder of the one at `path`.
pub fn read_blockset(path: impl AsRef<Path>) -> crate::Result<Blockset> {
    read(path.as_ref()).map_err(|cause| cause.in_file(path.as_ref()))
}

/// The pictures that a file names, whose tiles are numbered one picture after another.
struct TileImages {
    folder: Folder,
    /// The side of a tile, in pixels.
    tile_size: u32,
    /// The images, in order of their first tiles.
    images: Vec<TileImage>,
    /// The number of tiles in all the images.
    tiles: u32,
}

struct TileImage {
    name: String,
    image: Image,
    /// The number of its top left tile.
    first: u32,
}

fn read(path: &Path) -> Result<Blockset> {
    let mut fields: Map<String, Value> =
        serde_json::from_str(&decode_text(&input::read_up_to(path, input::MAX_LIST_BYTES)?)?)
            .map_err(|error| Problem::Invalid(error.to_string()))?;
    let size = fields.remove("tile_size").map_or(Some(DEFAULT_TILE_SIZE), |it| it.as_u64());
    let size = size.filter(|it| it.is_power_of_two() && *it <= Atlas::MAX_TILE_SIZE.into());
    let size = size
        .ok_or_else(|| Problem::Invalid("\"tile_size\" must be a power of two up to 512".into()))?;
    let mut images = TileImages {
        folder: Folder::of(path),
        tile_size: size as u32,
        images: Vec::new(),
        tiles: 0,
    };
    match fields.remove("atlas") {
        Some(Value::String(name)) => drop(images.add(&name, false)?),
        Some(_) => return Err(Problem::Invalid("\"atlas\" must be the name of a PNG".into())),
        None => {}
    }
    let in_atlas = u64::from(images.tiles);
    for block in fields.get_mut("blocks").and_then(Value::as_array_mut).into_iter().flatten() {
        let id = block.get("id").cloned().unwrap_or_default();
        let tiles = match block.get_mut("tiles") {
            Some(Value::Object(sides)) => sides.values_mut().collect(),
            tile => Vec::from_iter(tile),
        };
        for tile in tiles {
            if let Some(name) = tile.as_str() {
                *tile = images.add(name, true)?.into();
            } else if tile.as_u64().is_some_and(|number| number >= in_atlas) {
                let problem =
                    format!("the block {id} has tile {tile}, but the atlas has only {in_atlas}");
                return Err(Problem::Invalid(problem));
            }
        }
    }
    let atlas = Atlas::paint(images.tile_size, images.tiles, |tile, at| images.pixel(tile, at))?;
    Ok(Blockset::from_json(&Value::Object(fields).to_string(), atlas)?)
}

impl TileImages {
    /// Reads a picture unless it has been, and gives the number of its first tile.
    fn add(&mut self, name: &str, is_one_tile: bool) -> Result<u32> {
        let side = self.tile_size as usize;
        let is_same_tile = |TileImage { name: known, image, .. }: &&TileImage| {
            known == name && image.width * image.height == side * side
        };
        if let Some(&TileImage { first, .. }) = self.images.iter().find(is_same_tile) {
            return Ok(first);
        }
        let image = self.folder.read(name).and_then(|bytes| Image::from_png(&bytes));
        let image =
            image.map_err(|cause| Problem::Invalid(format!("the picture {name:?}: {cause}")))?;
        let width = image.width;
        let height = image.height;
        let first = self.tiles;
        if width % side != 0 || height % side != 0 || is_one_tile && width * height != side * side {
            let problem =
                format!("the picture {name:?} is {width} x {height}, and \"tile_size\" is {side}");
            return Err(Problem::Invalid(problem));
        }
        let pixels = first as usize * side * side + width * height;
        check_limit("pixels of tiles", pixels as u128, Atlas::MAX_SIDE.pow(2).into())?;
        self.tiles = (pixels / (side * side)) as u32;
        self.images.push(TileImage { name: name.into(), image, first });
        Ok(first)
    }

    fn pixel(&self, tile: u32, at: UVec2) -> [u8; 4] {
        let TileImage { image, first, .. } =
            &self.images[self.images.partition_point(|it| it.first <= tile) - 1];
        let columns = image.width as u32 / self.tile_size;
        let tile = tile - first;
        let at = UVec2::new(tile % columns, tile / columns) * self.tile_size + at;
        let channels = image.pixel(at.y as usize * image.width + at.x as usize);
        channels.map(|channel| if image.is_16_bit { channel >> 8 } else { channel } as u8)
    }
}
