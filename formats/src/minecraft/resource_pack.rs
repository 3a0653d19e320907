//! Tiles from a resource pack: a folder, a `.zip` file, or the game's own `.jar`.
//!
//! Most packs hold only pictures, and leave the models that place them to the game. So a block's pictures
//! are found by their names, which follow the block's.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use glam::{UVec2, Vec3, Vec4};
use zip::ZipArchive;

use super::families::{Family, Finish};
use super::state::BlockState;
use super::textures::{Pattern, Texture, Tile, channels};
use crate::error::{Problem, Result, check_limit};
use crate::image::Image;
use crate::input;

/// An atlas holds 4,096 tiles of this size, which is more than the game has. Larger ones are scaled down.
const MAX_TILE_SIDE: u32 = 64;
const MAX_PICTURE_BYTES: u64 = 16 << 20;
const MAX_PICTURE_PIXELS: u64 = 1 << 24;
/// Endings of the blocks that are cut from another, and wear its pictures.
const CUT_FROM: [&str; 12] = [
    "_stairs",
    "_slab",
    "_wall_hanging_sign",
    "_hanging_sign",
    "_wall_sign",
    "_sign",
    "_wall",
    "_fence_gate",
    "_fence",
    "_pressure_plate",
    "_pane",
    "_carpet",
];
/// The endings of the pictures for a block's side, its top and its bottom, best first.
const ENDINGS: [[&str; 5]; 3] = [
    ["_side", "", "_still", "_front", "_top"],
    ["_top", "", "_still", "_side", "_front"],
    ["_bottom", "_top", "", "_still", "_side"],
];

pub(super) struct ResourcePack {
    path: PathBuf,
    /// Unless it is a folder: the archive, and what comes before `assets` in its names.
    archive: Option<(ZipArchive<BufReader<File>>, String)>,
    /// Each picture that has been asked for, by its name.
    tiles: HashMap<String, Option<Tile>>,
}

impl ResourcePack {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let lacks_assets = || Problem::Invalid("it has no folder `assets`".into());
        let open = || {
            if path.is_dir() {
                return path.join("assets").is_dir().then_some(None).ok_or_else(lacks_assets);
            }
            let archive = ZipArchive::new(BufReader::new(input::open(path)?)).map_err(|error| {
                Problem::Invalid(format!("it is no folder, nor a ZIP file: {error}"))
            })?;
            // Zipping a pack's folder, and not its content, is a common slip.
            let names = archive.file_names().flatten();
            let prefixes = names
                .filter_map(|name| name.split_once("assets/").map(|(before, _)| before.to_owned()));
            let prefix = prefixes.min_by_key(String::len).ok_or_else(lacks_assets)?;
            Ok(Some((archive, prefix)))
        };
        let archive = open()
            .map_err(|cause| cause.within(format_args!("resource pack {}", path.display())))?;
        Ok(Self { path: path.to_owned(), archive, tiles: HashMap::new() })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it has had a picture for any block so far.
    pub(super) fn is_used(&self) -> bool {
        self.tiles.values().any(Option::is_some)
    }

    /// A block's side, top and bottom, if the pack has its pictures. `is_known` says whether the colours
    /// of its family are its own.
    pub(super) fn tiles(
        &mut self,
        state: &BlockState,
        family: &Family,
        is_known: bool,
    ) -> Result<Option<[Tile; 3]>> {
        let stems =
            if family.finish == Finish::Water { vec!["water".into()] } else { stems(state) };
        for stem in stems {
            let mut tiles = Vec::new();
            for (endings, own) in ENDINGS.iter().zip([family.side, family.top, family.bottom]) {
                let Some(tile) = self.first(state.namespace(), &stem, endings)? else { break };
                tiles.push(match own.pattern {
                    // The family leaves this face bare, as it does the top of a flower's cell.
                    Pattern::Clear if family.top != family.side => own.draw(),
                    _ => adapt(tile, is_known.then_some(own), family.finish.is_clear()),
                });
            }
            if let Ok(tiles) = tiles.try_into() {
                return Ok(Some(tiles));
            }
        }
        Ok(None)
    }

    fn first(&mut self, namespace: &str, stem: &str, endings: &[&str]) -> Result<Option<Tile>> {
        // A name comes from a file that anyone may have made, and must not lead out of the pack.
        let is_plain = |word: &str| {
            word.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_' || it == b'-')
        };
        for ending in endings.iter().filter(|_| is_plain(namespace) && is_plain(stem)) {
            let name = format!("assets/{namespace}/textures/block/{stem}{ending}.png");
            if !self.tiles.contains_key(&name) {
                let tile =
                    self.read(&name).and_then(|bytes| bytes.as_deref().map(decode).transpose());
                let within = |it: Problem| {
                    Problem::Invalid(format!("resource pack {}: {name}: {it}", self.path.display()))
                };
                let tile = tile.map_err(within)?;
                self.tiles.insert(name.clone(), tile);
            }
            if let Some(tile) = &self.tiles[&name] {
                return Ok(Some(tile.clone()));
            }
        }
        Ok(None)
    }

    fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some((archive, prefix)) = &mut self.archive else {
            let path = self.path.join(name);
            return path.is_file().then(|| input::read_up_to(&path, MAX_PICTURE_BYTES)).transpose();
        };
        let Some(index) = archive.index_for_name(&format!("{prefix}{name}")) else {
            return Ok(None);
        };
        let entry = archive.by_index(index).map_err(std::io::Error::from)?;
        let mut bytes = Vec::new();
        entry.take(MAX_PICTURE_BYTES + 1).read_to_end(&mut bytes)?;
        check_limit("bytes", bytes.len() as u128, MAX_PICTURE_BYTES).map(|()| Some(bytes))
    }
}

/// What the names of a block's pictures may start with, best first.
fn stems(state: &BlockState) -> Vec<String> {
    let path = state.path().trim_start_matches("waxed_").trim_start_matches("infested_");
    if let Some(whole) = CUT_FROM.iter().find_map(|ending| path.strip_suffix(ending)) {
        let wool = if path.ends_with("_carpet") { "_wool" } else { "" };
        let stems = ["_planks", wool, "s", "_block"].map(|ending| format!("{whole}{ending}"));
        let rough = whole.trim_start_matches("smooth_");
        return stems
            .into_iter()
            .chain([format!("{rough}_top"), format!("{rough}_block_top")])
            .collect();
    }
    let name = path.replace("wall_", "").replace("_wood", "_log").replace("_hyphae", "_stem");
    let mut stems = Vec::new();
    match state.get("half") {
        Some("upper") => stems.push(format!("{name}_top")),
        Some("lower") => stems.push(format!("{name}_bottom")),
        _ => {}
    }
    stems.extend((state.get("lit") == Some("true")).then(|| format!("{name}_on")));
    // Some crops have fewer pictures than ages.
    let age = state.get("age").and_then(|age| age.parse::<u8>().ok());
    stems.extend(
        age.into_iter()
            .flat_map(|age| (0..=age.min(7)).rev())
            .map(|stage| format!("{name}_stage{stage}")),
    );
    let rough = name.trim_start_matches("smooth_");
    let others = [
        name.trim_end_matches("_block").into(),
        format!("{rough}_top"),
        format!("{rough}_block_top"),
    ];
    stems.into_iter().chain([name.clone()]).chain(others).collect()
}

/// The top square of a picture, since an animation is a strip of frames.
fn decode(png: &[u8]) -> Result<Tile> {
    // A PNG's width and height come after its signature and the start of its first chunk.
    let sides =
        png.get(16..24).unwrap_or_default().as_chunks().0.iter().map(|&it| u32::from_be_bytes(it));
    check_limit("pixels", sides.map(u128::from).product(), MAX_PICTURE_PIXELS)?;
    let image = Image::from_png(png)?;
    let source = image.width.min(image.height) as u32;
    let side = source.next_power_of_two().min(MAX_TILE_SIDE);
    Ok(Tile::paint(side, |at| {
        let low = at * source / side;
        let high = ((at + 1) * source / side).max(low + 1);
        let places = (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| UVec2::new(x, y)));
        let pixels = places.map(|at| image.pixel(at.y as usize * image.width + at.x as usize));
        let scale = 255.0 / f32::from(image.white());
        bytes(mean(pixels.map(|pixel| Vec4::from(pixel.map(f32::from)) * scale)))
    }))
}

/// Tints a grey picture of a coloured block, as the game does by biome, and colours the clear pixels.
fn adapt(mut tile: Tile, own: Option<Texture>, keeps_alpha: bool) -> Tile {
    let vector = |pixel: &[u8; 4]| Vec4::from(pixel.map(f32::from));
    let chroma = |color: Vec3| color.max_element() - color.min_element();
    let average = mean(tile.pixels.iter().map(vector)).truncate();
    // Leaves are tinted even with some fruit among them.
    let grey = if own.is_some_and(|own| own.pattern == Pattern::Leaves) { 25.0 } else { 10.0 };
    let wanted = own.map(|own| Vec3::from(channels(own.color).map(f32::from)));
    let wanted = wanted.filter(|&wanted| chroma(average) < grey && chroma(wanted) > 30.0);
    let tint = wanted.map_or(Vec3::ONE, |wanted| wanted / average.max(Vec3::ONE));
    for pixel in &mut tile.pixels {
        // A clear pixel's colour is arbitrary, yet it counts in the block's colour from afar. In an opaque
        // block it is a gap, as between leaves, and is shaded.
        let gap = average * if keeps_alpha { 1.0 } else { 0.6 };
        let color = if pixel[3] == 0 { gap } else { vector(pixel).truncate() };
        let alpha = if keeps_alpha { pixel[3] } else { u8::MAX };
        *pixel = bytes((color * tint).extend(alpha.into()));
    }
    tile
}

/// The mean alpha, and the mean colour weighted by alpha.
fn mean(pixels: impl Iterator<Item = Vec4>) -> Vec4 {
    let add = |(sum, count): (Vec4, f32), it: Vec4| {
        (sum + (it.truncate() * it.w).extend(it.w), count + 1.0)
    };
    let (sum, count) = pixels.fold((Vec4::ZERO, 0.0), add);
    (sum.truncate() / sum.w.max(f32::MIN_POSITIVE)).extend(sum.w / count)
}

fn bytes(pixel: Vec4) -> [u8; 4] {
    pixel.round().to_array().map(|channel| channel as u8)
}
