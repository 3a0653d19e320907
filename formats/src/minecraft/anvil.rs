//! Writing regions into a world, a strip of columns at a time, so that memory does not grow with the world.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use budwood_octree::Region;
use budwood_octree::backend::check_interrupt;
use budwood_world::Edit;
use glam::I64Vec3;
use rayon::prelude::*;

use super::array::BlockArray;
use super::column::{self, SECTION_SIDE};
use super::folder::region_files;
use super::library::BlockLibrary;
use super::region::{RegionFile, SLOTS};
use crate::chunks::{chunks_of, try_write_chunks};
use crate::error::{Problem, Result};
use crate::instances::counted;
use crate::pages::{Page, Pages};
use crate::progress::Progress;
use crate::settings::ImportSettings;

/// The columns that are held at once: eight rows of a region. It does not depend on the number of
/// threads, since the order in which blocks are met gives them their ids.
const STRIP: usize = 256;

/// Writes the region file at `path`, or those of the world's folder there, into `edit`.
pub(crate) fn import(
    path: &Path,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let files = if path.is_dir() { region_files(path)? } else { vec![path.to_owned()] };
    let mut importer =
        Importer { settings, library: BlockLibrary::new(settings)?, tally: Tally::default() };
    for (done, file) in files.iter().enumerate() {
        // An error names `path` already.
        let name = file.strip_prefix(path).ok().filter(|_| file != path);
        let locate = |cause: Problem| {
            name.into_iter().fold(cause, |cause, name| located(cause, name.display()))
        };
        match RegionFile::read(file) {
            Ok(region) => {
                for start in (0..SLOTS).step_by(STRIP) {
                    check_interrupt()?;
                    let sections = importer.read_strip(&region, start..start + STRIP, &locate)?;
                    importer.write(sections, edit)?;
                    progress.reach(
                        (done * SLOTS + start + STRIP) as f64 / (files.len() * SLOTS) as f64,
                    );
                }
            }
            Err(cause @ Problem::Malformed { .. }) => {
                importer.skip(locate(cause))?;
                importer.tally.damaged_regions += 1;
            }
            Err(cause) => return Err(locate(cause)),
        }
    }
    importer.tally.report(path)?;
    importer.library.report(path);
    Ok(())
}

/// A section's lowest block, and its blocks.
type Section = (I64Vec3, BlockArray);

/// What a region has in one of its places for a column.
enum Slot {
    Empty,
    Unfinished,
    Finished(Vec<Section>),
}

impl Slot {
    fn read(region: &RegionFile, slot: usize, nbt: &mut Vec<u8>) -> Result<Self> {
        if !region.decompress(slot, nbt)? {
            return Ok(Self::Empty);
        }
        let Some(column) = column::read(nbt)? else { return Ok(Self::Unfinished) };
        // As in the game, the place of a column's slot outranks the one that it gives itself.
        let position = region.position_of(slot).or(column.position).ok_or_else(|| {
            Problem::Invalid("neither it nor the file's name says where it is".into())
        })?;
        let corner = |y: i8| I64Vec3::new(position.x, y.into(), position.y) * SECTION_SIDE;
        Ok(Self::Finished(column.sections.into_iter().map(|(y, it)| (corner(y), it)).collect()))
    }
}

struct Importer<'a> {
    settings: &'a ImportSettings,
    library: BlockLibrary,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    imported: usize,
    unfinished: usize,
    damaged: usize,
    damaged_regions: usize,
    first_damage: Option<Problem>,
}

impl Importer<'_> {
    fn read_strip(
        &mut self,
        region: &RegionFile,
        slots: Range<usize>,
        locate: &dyn Fn(Problem) -> Problem,
    ) -> Result<Vec<Section>> {
        let read = |nbt: &mut Vec<u8>, slot| Slot::read(region, slot, nbt);
        let found: Vec<_> = slots.clone().into_par_iter().map_init(Vec::new, read).collect();
        let mut sections = Vec::new();
        for (slot, found) in slots.zip(found) {
            match found {
                Ok(Slot::Empty) => {}
                Ok(Slot::Unfinished) => self.tally.unfinished += 1,
                Ok(Slot::Finished(own)) => {
                    self.tally.imported += 1;
                    sections.extend(own);
                }
                Err(cause) => {
                    self.skip(locate(located(cause, region.describe(slot))))?;
                    self.tally.damaged += 1;
                }
            }
        }
        Ok(sections)
    }

    fn write(&mut self, sections: Vec<Section>, edit: &mut Edit) -> Result<()> {
        self.library.define(sections.iter().map(|(_, blocks)| blocks), edit)?;
        let library = &self.library;
        let to_page = |(corner, blocks): Section| (corner, library.material_ids(blocks));
        let pages: HashMap<_, _> = sections.into_par_iter().map(to_page).collect();

        let at = self.settings.at;
        let mut chunks = BTreeSet::new();
        for &corner in pages.keys() {
            let min = at.saturating_add(corner);
            let section = Region::new(min, min.saturating_add(I64Vec3::splat(SECTION_SIDE)))?;
            chunks.extend(chunks_of(section).map(<[i64; 3]>::from));
        }
        let chunks = Vec::from_iter(chunks.into_iter().map(I64Vec3::from));
        try_write_chunks(edit, &chunks, &mut Progress::default(), |chunk| {
            let page_at = |corner| {
                Ok(match pages.get(&corner).map_or(&[0][..], Vec::as_slice) {
                    &[id] => Page::Uniform(id),
                    ids => Page::Ids(ids),
                })
            };
            Pages::<_, { SECTION_SIDE as u32 }>::gather(chunk.region().min() - at, page_at)?
                .fill(chunk);
            Ok(())
        })
    }

    /// Fails with the damage, unless that is to be skipped.
    fn skip(&mut self, cause: Problem) -> Result<()> {
        match cause {
            _ if self.settings.skips_damaged => _ = self.tally.first_damage.get_or_insert(cause),
            Problem::Invalid(problem) => {
                return Err(Problem::Invalid(format!("{problem}; --skip-damaged leaves it out")));
            }
            _ => return Err(cause),
        }
        Ok(())
    }
}

impl Tally {
    /// Fails if nothing but damage was found.
    fn report(self, path: &Path) -> Result<()> {
        let path = path.display();
        if let Some(first) = self.first_damage {
            if self.imported == 0 {
                return Err(first);
            }
            let counts = [(self.damaged, "chunk"), (self.damaged_regions, "whole region")];
            let counts = counts.into_iter().filter(|&(count, _)| count > 0);
            let skipped =
                Vec::from_iter(counts.map(|(count, noun)| counted(count, noun))).join(" and ");
            log::warn!("{path}: skipped {skipped} that could not be read, starting with {first}");
        }
        if self.unfinished > 0 {
            log::warn!(
                "{path}: skipped {} whose generation is unfinished",
                counted(self.unfinished, "chunk")
            );
        }
        Ok(())
    }
}

/// Unlike [`Problem::within`], this gives a limit its place too, since the rest of the world may be fine.
fn located(cause: Problem, place: impl std::fmt::Display) -> Problem {
    match cause {
        Problem::TooMany { .. } => Problem::Unsupported(format!("{place}: {cause}")),
        _ => cause.within(place),
    }
}
