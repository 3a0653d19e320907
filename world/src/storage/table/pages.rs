//! A table in the world file: a copy-on-write B+ tree whose pages are records.
//!
//! ```text
//! page   = height, then entries in rising order of key
//! entry  = length of key, key, length of value, value        (lengths are u32)
//! ```
//!
//! A page of height 0 is a leaf, whose values are rows. Any other has no values, and links to a page
//! for each entry, whose first key is the entry's. An update writes the pages on the paths to its
//! keys, and shares the rest. Pages are split but never joined, since a page that has shrunk costs
//! no more than it did.

use std::ops::Range;

use budwood_octree::{Contents, Record};
use smallvec::SmallVec;

use crate::error::{Error, Result};

/// A page is split when it is longer than this many bytes, its links included. A change to one row
/// among a million then appends about four pages.
const MAX_PAGE_BYTES: usize = 3072;
/// What a link takes in the file.
const LINK_BYTES: usize = 8;

/// Rows are in the order of these bytes.
pub(crate) type Key = SmallVec<[u8; 24]>;

/// A key, and the bytes of its row, or `None` to remove it.
pub(crate) type Update = (Key, Option<Vec<u8>>);

/// A page whose entries have been located and checked.
pub(super) struct Page {
    pub(super) height: u8,
    bytes: Vec<u8>,
    /// Where each entry's key and value lie in the bytes.
    spans: Vec<[Range<usize>; 2]>,
    pub(super) links: Vec<Record>,
}

/// What a parent knows of a page. Checking it rules out cycles and pages that are reached twice.
#[derive(Clone)]
pub(super) struct PageBounds {
    height: u8,
    first: Key,
    /// The first key of the next page.
    end: Option<Key>,
}

/// A row on its way into a leaf, or a page on its way into its parent.
struct PageEntry {
    key: Key,
    value: Vec<u8>,
    link: Option<Record>,
}

impl Page {
    /// Reads a page. The root has no `place`.
    pub(super) fn read(record: &Record, place: Option<&PageBounds>) -> Result<Self> {
        let Contents { bytes, links, .. } = record.load()?;
        let page = Self::parse(bytes, links).filter(|page| page.fits(place));
        page.ok_or_else(|| Error::malformed("catalog", "a page is cut short or out of order"))
    }

    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    pub(super) fn key(&self, index: usize) -> &[u8] {
        &self.bytes[self.spans[index][0].clone()]
    }

    pub(super) fn value(&self, index: usize) -> &[u8] {
        &self.bytes[self.spans[index][1].clone()]
    }

    /// The entry under which a key lies: the last that is not above it, or else the first.
    pub(super) fn find(&self, key: &[u8]) -> usize {
        let after = self.spans.partition_point(|[own, _]| &self.bytes[own.clone()] <= key);
        after.saturating_sub(1)
    }

    /// The place of a child, given this page's own.
    pub(super) fn bounds_of(&self, index: usize, own: Option<&PageBounds>) -> PageBounds {
        let next = (index + 1 < self.len()).then(|| self.key(index + 1).into());
        let end = next.or_else(|| own?.end.clone());
        PageBounds { height: self.height - 1, first: self.key(index).into(), end }
    }

    fn parse(bytes: Vec<u8>, links: Vec<Record>) -> Option<Self> {
        let height = *bytes.first()?;
        let span_at = |at: usize| {
            let length = u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize;
            Some(at + 4..at + 4 + length).filter(|span| span.end <= bytes.len())
        };
        let mut spans = Vec::new();
        let mut at = 1;
        while at < bytes.len() {
            let key = span_at(at)?;
            let value = span_at(key.end)?;
            at = value.end;
            spans.push([key, value]);
        }
        Some(Self { height, bytes, spans, links })
    }

    fn fits(&self, place: Option<&PageBounds>) -> bool {
        let Some(last) = self.len().checked_sub(1) else { return false };
        let is_in_place = |PageBounds { height, first, end }: &PageBounds| {
            (self.height, self.key(0)) == (*height, first.as_slice())
                && end.as_ref().is_none_or(|end| self.key(last) < end.as_slice())
        };
        self.links.len() == if self.height == 0 { 0 } else { self.len() }
            && (0..last).all(|index| self.key(index) < self.key(index + 1))
            && place.is_none_or(is_in_place)
    }

    fn entry(&self, index: usize) -> PageEntry {
        let link = self.links.get(index).cloned();
        PageEntry { key: self.key(index).into(), value: self.value(index).into(), link }
    }
}

impl PageEntry {
    fn size(&self) -> usize {
        8 + self.key.len() + self.value.len() + LINK_BYTES * usize::from(self.link.is_some())
    }

    fn of_update((key, value): &Update) -> Option<Self> {
        Some(Self { key: key.clone(), value: value.clone()?, link: None })
    }
}

/// The root of a tree once some of its rows have changed, or `None` if it has none left.
pub(crate) fn update(root: Option<Record>, mut updates: Vec<Update>) -> Result<Option<Record>> {
    updates.sort_by(|a, b| a.0.cmp(&b.0));
    let (mut height, mut pages) = match root {
        _ if updates.is_empty() => return Ok(root),
        Some(root) => {
            let page = Page::read(&root, None)?;
            (page.height, rewrite(&root, &page, None, &updates)?)
        }
        None => (0, split(0, updates.iter().filter_map(PageEntry::of_update).collect())),
    };
    while pages.len() > 1 {
        height =
            height.checked_add(1).ok_or_else(|| Error::malformed("catalog", "it is too deep"))?;
        pages = split(height, pages);
    }
    Ok(pages.pop().and_then(|root| root.link))
}

/// The pages that take the place of one.
fn rewrite(
    record: &Record,
    page: &Page,
    place: Option<&PageBounds>,
    mut updates: &[Update],
) -> Result<Vec<PageEntry>> {
    let mut entries = Vec::new();
    for index in 0..page.len() {
        let is_before_next =
            |(key, _): &Update| index + 1 == page.len() || &key[..] < page.key(index + 1);
        let (own, later) = updates.split_at(updates.partition_point(is_before_next));
        updates = later;
        if own.is_empty() {
            entries.push(page.entry(index));
        } else if let Some(link) = page.links.get(index) {
            let place = page.bounds_of(index, place);
            entries.extend(rewrite(link, &Page::read(link, Some(&place))?, Some(&place), own)?);
        } else {
            let (before, after) =
                own.split_at(own.partition_point(|(key, _)| &key[..] < page.key(index)));
            let is_replaced = after.first().is_some_and(|(key, _)| &key[..] == page.key(index));
            entries.extend(before.iter().filter_map(PageEntry::of_update));
            entries.extend((!is_replaced).then(|| page.entry(index)));
            entries.extend(after.iter().filter_map(PageEntry::of_update));
        }
    }
    let mut pages = split(page.height, entries);
    // A large row has a leaf to itself, which is not written again for a new neighbour's sake.
    if page.height == 0 && page.bytes.len() > MAX_PAGE_BYTES {
        for entry in pages.iter_mut().filter(|entry| &entry.key[..] == page.key(0)) {
            if entry
                .link
                .as_ref()
                .map(Record::load)
                .transpose()?
                .is_some_and(|it| it.bytes == page.bytes)
            {
                entry.link = Some(record.clone());
            }
        }
    }
    Ok(pages)
}

/// Deals entries out to as few pages as hold them, about evenly.
fn split(height: u8, entries: Vec<PageEntry>) -> Vec<PageEntry> {
    let total: usize = entries.iter().map(PageEntry::size).sum();
    let share = total.div_ceil(total.div_ceil(MAX_PAGE_BYTES).max(1));
    // With two links or more in each page, every level is smaller than the one below it.
    let least_links = if height == 0 { 0 } else { 2 };
    let mut pages: Vec<(Key, Contents)> = Vec::new();
    let mut filled = 0;
    for entry in entries {
        let is_full = filled >= share || filled + entry.size() > MAX_PAGE_BYTES;
        if pages.last().is_none_or(|(_, page)| is_full && page.links.len() >= least_links) {
            pages
                .push((entry.key.clone(), Contents { bytes: vec![height], ..Contents::default() }));
            filled = 0;
        }
        filled += entry.size();
        let (_, page) = pages.last_mut().expect("one has just been added if there was none");
        for part in [&entry.key[..], &entry.value] {
            // A longer part would make a record of 4 GiB, which a commit refuses.
            page.bytes.extend((part.len() as u32).to_le_bytes());
            page.bytes.extend(part);
        }
        page.links.extend(entry.link);
    }
    let entry = |(key, page)| PageEntry { key, value: Vec::new(), link: Some(Record::new(page)) };
    pages.into_iter().map(entry).collect()
}

/// Calls `visit` with the bytes of every row, in order.
pub(crate) fn scan(root: &Record, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut pending = vec![(root.clone(), None)];
    while let Some((record, place)) = pending.pop() {
        let page = Page::read(&record, place.as_ref())?;
        if page.height == 0 {
            (0..page.len()).try_for_each(|index| visit(page.value(index)))?;
        }
        for (index, link) in page.links.iter().enumerate().rev() {
            pending.push((link.clone(), Some(page.bounds_of(index, place.as_ref()))));
        }
    }
    Ok(())
}
