//! Choosing a grid, and writing it into a world: its wide tiles as boxes, and the rest by chunks.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use budwood_octree::backend::check_interrupt;
use budwood_octree::{CHUNK_SIDE, MaterialId, Region, Shape};
use budwood_world::{Edit, SourceUnits};
use glam::I64Vec3;

use super::archive::{self, MATERIALS, StoredGrid};
use super::codec::ValueType;
use super::topology::{LOWER, UPPER};
use super::transform::Placement;
use super::volume::{Kinds, Slots, Values, Volume};
use crate::chunks::{chunks_of, try_write_chunks};
use crate::definitions;
use crate::error::{Problem, Result, check_limit};
use crate::progress::Progress;
use crate::settings::ImportSettings;

/// The most rows of equal tiles that are 128 voxels wide or more.
const MAX_BOXES: u64 = 1 << 22;
/// The most chunks that hold leaves or narrower tiles.
const MAX_CHUNKS: u64 = 1 << 24;
/// The most names that a message lists.
const MAX_LISTED: usize = 12;

/// Writes a grid of the file in `bytes` into `edit`, and gives its frame.
pub(crate) fn import(
    bytes: &[u8],
    path: &Path,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<SourceUnits> {
    let grids = archive::read(bytes)?;
    let chosen = choose(&grids, settings.grid.as_deref())?;
    let is_paint = |it: &&StoredGrid| {
        it.grid.name == MATERIALS
            && it.transform == chosen.transform
            && it.scalar_type().is_ok_and(ValueType::is_integer)
    };
    let paint =
        grids.iter().find(is_paint).filter(|_| chosen.is_level_set() && settings.grid.is_none());

    let name = &chosen.grid.name;
    let note = |note: &str| log::warn!("{}: the grid {name:?} {note}", path.display());
    let mut write = || {
        let placement =
            Placement::new(chosen.transform.unwrap_or_default(), settings.up, settings.at)?;
        let volume = open(chosen, paint, &placement, settings)?;
        definitions::read(paint.unwrap_or(chosen).palette, edit)?;
        if let Some(bounds) =
            volume.trees().into_iter().flatten().filter_map(|it| it.bounds()).reduce(Region::union)
        {
            settings.make_room(moved(bounds.min(), bounds.size(), settings.at)?, edit)?;
        }
        write_volume(&volume, edit, progress)?;

        if placement.orientation.oblique.is_some() {
            note("is turned or sheared off the axes, so it is resampled");
        }
        let is_wide = |values: &Values| values.tree.background() > 0.0 && !values.are_ids;
        if chosen.grid.class.is_none() && volume.values.as_ref().is_some_and(is_wide) {
            note(
                "has no class, so it is not read as a level set, though its background is like one's",
            );
        }
        Ok(placement.units)
    };
    let units = write().map_err(|cause: Problem| cause.within(format_args!("grid {name:?}")))?;
    if settings.grid.is_none() && grids.len() > 1 + usize::from(paint.is_some()) {
        note(&format!("is imported, and --grid chooses another of {}", listed(&grids)));
    }
    Ok(units)
}

/// The grid of that name; or else the first level set, the density, or the first that can be imported.
fn choose<'g, 'a>(grids: &'g [StoredGrid<'a>], name: Option<&str>) -> Result<&'g StoredGrid<'a>> {
    let rank = |it: &&StoredGrid| {
        (it.scalar_type().is_err(), !it.is_level_set(), it.grid.name != "density")
    };
    let chosen = match name {
        _ if grids.is_empty() => Err("it has no grids".into()),
        None => grids.iter().min_by_key(rank).ok_or_else(String::new),
        Some(name) => (grids.iter().find(|it| it.grid.name == name))
            .ok_or_else(|| format!("it has no grid {name:?}, only {}", listed(grids))),
    };
    let chosen = chosen.map_err(Problem::Invalid)?;
    chosen.scalar_type().map(|_| chosen)
}

fn listed(grids: &[StoredGrid]) -> String {
    let names = grids.iter().take(MAX_LISTED).map(|it| format!("{:?}", it.grid.name));
    Vec::from_iter(names.chain((grids.len() > MAX_LISTED).then(|| "more".into()))).join(", ")
}

fn open<'a>(
    chosen: &StoredGrid<'a>,
    paint: Option<&StoredGrid<'a>>,
    placement: &Placement,
    settings: &ImportSettings,
) -> Result<Volume<'a>> {
    let invalid = |problem: &str| Err(Problem::Invalid(problem.into()));
    let values = |grid: &StoredGrid<'a>| {
        Ok::<_, Problem>(Values {
            tree: grid.tree(placement.orientation)?,
            // As a float, so that a value of 0.1 is not above a threshold of 0.1.
            threshold: settings.threshold.unwrap_or(0.0) as f32,
            are_ids: grid.scalar_type()?.is_integer(),
        })
    };
    let mut volume =
        Volume { level_set: None, values: None, is_smooth: !settings.is_blocky, at: settings.at };
    if settings.threshold.is_some_and(f64::is_nan) {
        return invalid("the threshold is NaN");
    } else if !chosen.is_level_set() {
        volume.values = Some(values(chosen)?);
        return Ok(volume);
    } else if settings.threshold.is_some() {
        return invalid("it is a level set, which is solid below zero and takes no threshold");
    }
    let tree = chosen.tree(placement.orientation)?;
    if tree.background() < 0.0 {
        return invalid(
            "it is a level set whose background is below zero, so its solid has no end",
        );
    }
    volume.level_set = Some(tree);
    volume.values = paint.map(values).transpose()?;
    Ok(volume)
}

fn write_volume(volume: &Volume, edit: &mut Edit, progress: &mut Progress) -> Result<()> {
    let kinds = Kinds::of(edit.palette());
    let Plan { boxes, chunks, .. } = Plan::of(volume, &kinds)?;
    for (region, id) in boxes {
        check_interrupt()?;
        edit.ensure_material(id);
        edit.fill(&Shape::cuboid(region), id)?;
    }

    // Only decoding tells which ids a grid has. A chunk that needs new materials waits for a second
    // pass, so a grid that needs none is decoded once.
    let waiting = Mutex::new((Vec::new(), BTreeSet::new()));
    try_write_chunks(edit, &chunks, progress, |chunk| {
        let missing = volume.fill(chunk, &kinds)?;
        if !missing.is_empty() {
            let (chunks, ids) = &mut *waiting.lock().unwrap_or_else(PoisonError::into_inner);
            chunks.push(chunk.region().min());
            ids.extend(missing);
        }
        Ok(())
    })?;
    let (chunks, ids) = waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
    for id in ids {
        edit.ensure_material(MaterialId::new(id)?);
    }
    let kinds = Kinds::of(edit.palette());
    try_write_chunks(edit, &chunks, &mut Progress::default(), |chunk| {
        volume.fill(chunk, &kinds).map(drop)
    })
}

/// What there is to write, in the world's coordinates.
struct Plan<'v> {
    volume: &'v Volume<'v>,
    kinds: &'v Kinds,
    boxes: Vec<(Region, MaterialId)>,
    chunks: Vec<I64Vec3>,
}

impl<'v> Plan<'v> {
    fn of(volume: &'v Volume, kinds: &'v Kinds) -> Result<Self> {
        let mut plan = Self { volume, kinds, boxes: Vec::new(), chunks: Vec::new() };
        let corners =
            volume.trees().into_iter().flatten().flat_map(|tree| tree.topology.root.keys());
        for corner in BTreeSet::from_iter(corners.map(I64Vec3::to_array)) {
            check_interrupt()?;
            plan.add_upper(corner.into())?;
        }
        // Off the chunks' grid, neighbouring nodes share chunks.
        plan.chunks.sort_unstable_by_key(|chunk| chunk.to_array());
        plan.chunks.dedup();
        Ok(plan)
    }

    fn add_upper(&mut self, corner: I64Vec3) -> Result<()> {
        let node = self.volume.root_slots(corner);
        if let Some(id) = self.volume.tile(node, corner, self.kinds)? {
            return self.add_box(corner, UPPER.side(), id);
        }
        for index in 0..UPPER.slot_count() {
            let corner = corner + UPPER.offset_of(index);
            let slots = self.volume.within(node, index);
            match self.volume.tile(slots, corner, self.kinds)? {
                Some(0) => {}
                Some(id) => self.add_box(corner, UPPER.slot_side, id)?,
                None => self.add_lower(corner, slots)?,
            }
        }
        Ok(())
    }

    fn add_lower(&mut self, corner: I64Vec3, node: Slots) -> Result<()> {
        let mut is_used = [false; 8];
        for index in 0..LOWER.slot_count() {
            let half = LOWER.offset_of(index) / CHUNK_SIDE;
            let is_used = &mut is_used[(4 * half.x + 2 * half.y + half.z) as usize];
            *is_used = *is_used
                || self.volume.tile(self.volume.within(node, index), corner, self.kinds)?
                    != Some(0);
        }
        for octant in (0..8).filter(|&octant| is_used[octant as usize]) {
            let corner = corner + (I64Vec3::new(octant >> 2, octant >> 1, octant) & 1) * CHUNK_SIDE;
            self.chunks.extend(chunks_of(moved(
                corner,
                I64Vec3::splat(CHUNK_SIDE),
                self.volume.at,
            )?));
        }
        check_limit("chunks", self.chunks.len() as u128, MAX_CHUNKS)
    }

    /// Adds a tile, as part of the last box if it carries that on along z.
    fn add_box(&mut self, corner: I64Vec3, side: i64, id: u16) -> Result<()> {
        let id = MaterialId::new(id)?;
        if id == MaterialId::AIR {
            return Ok(());
        }
        let region = moved(corner, I64Vec3::splat(side), self.volume.at)?;
        let is_continued =
            |last: Region| last.min().with_z(last.max().z) == region.min() && last.size().x == side;
        match self.boxes.last_mut() {
            Some((last, known)) if *known == id && is_continued(*last) => {
                *last = last.union(region)
            }
            _ => self.boxes.push((region, id)),
        }
        check_limit("rows of wide tiles", self.boxes.len() as u128, MAX_BOXES)
    }
}

/// A box of the grid, in the world. Fails if that is out of range.
fn moved(corner: I64Vec3, size: I64Vec3, at: I64Vec3) -> Result<Region> {
    let min = at.saturating_add(corner);
    Ok(Region::new(min, min.saturating_add(size))?)
}
