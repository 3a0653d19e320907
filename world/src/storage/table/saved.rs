//! The rows that a table had when its file was opened. Each page is read, and each row decoded, when
//! it is first needed.

use std::sync::OnceLock;

use budwood_octree::Record;

use super::pages::{Page, PageBounds};
use super::row::Row;
use crate::error::{Error, Result};
use crate::storage::lazy::try_init;

/// A page that may not have been read yet.
pub(super) struct PageNode<R> {
    record: Record,
    place: Option<PageBounds>,
    loaded: OnceLock<Loaded<R>>,
}

/// A page that has been read.
struct Loaded<R> {
    page: Page,
    /// The pages below it. A leaf has none.
    children: Vec<PageNode<R>>,
    /// A leaf's rows, each decoded at its first use.
    rows: Vec<OnceLock<R>>,
}

/// Goes through the rows in order.
pub(super) struct RowCursor<'a, R> {
    /// The pages from the root down, each with the index of its next entry.
    path: Vec<(&'a Loaded<R>, usize)>,
}

impl<R: Row> PageNode<R> {
    pub(super) fn root(record: Record) -> Self {
        Self { record, place: None, loaded: OnceLock::new() }
    }

    pub(super) fn get(&self, key: &[u8]) -> Result<Option<&R>> {
        let mut loaded = self.load()?;
        loop {
            let index = loaded.page.find(key);
            match loaded.children.get(index) {
                Some(child) => loaded = child.load()?,
                None => {
                    return (loaded.page.key(index) == key).then(|| loaded.row(index)).transpose();
                }
            }
        }
    }

    /// A cursor at the first row whose key is not below `start`.
    pub(super) fn seek(&self, start: &[u8]) -> Result<RowCursor<'_, R>> {
        let mut path = Vec::new();
        let mut next = Some(self);
        while let Some(node) = next {
            let loaded = node.load()?;
            let index = loaded.page.find(start);
            next = loaded.children.get(index);
            path.push((
                loaded,
                index + usize::from(next.is_some() || loaded.page.key(index) < start),
            ));
        }
        Ok(RowCursor { path })
    }

    fn load(&self) -> Result<&Loaded<R>> {
        try_init(&self.loaded, || {
            let page = Page::read(&self.record, self.place.as_ref())?;
            let child = |(index, link): (usize, &Record)| Self {
                place: Some(page.bounds_of(index, self.place.as_ref())),
                ..Self::root(link.clone())
            };
            let children: Vec<_> = page.links.iter().enumerate().map(child).collect();
            let rows = (children.len()..page.len()).map(|_| OnceLock::new()).collect();
            Ok(Loaded { page, children, rows })
        })
    }
}

impl<R: Row> Loaded<R> {
    fn row(&self, index: usize) -> Result<&R> {
        try_init(&self.rows[index], || match R::decode(self.page.value(index)) {
            Ok(row) if &row.key()[..] == self.page.key(index) => Ok(row),
            Ok(_) => Err(Error::malformed("catalog", "a row is not under its own key")),
            Err(error) => Err(Error::malformed("catalog", error)),
        })
    }
}

impl<'a, R: Row> RowCursor<'a, R> {
    pub(super) fn empty() -> Self {
        Self { path: Vec::new() }
    }

    /// The key of the next row.
    pub(super) fn peek(&mut self) -> Result<Option<&'a [u8]>> {
        while let Some((loaded, index)) = self.path.last_mut() {
            let loaded = *loaded;
            if *index == loaded.page.len() {
                self.path.pop();
            } else if let Some(child) = loaded.children.get(*index) {
                *index += 1;
                self.path.push((child.load()?, 0));
            } else {
                return Ok(Some(loaded.page.key(*index)));
            }
        }
        Ok(None)
    }

    /// Passes the row whose key [`RowCursor::peek`] has just given, and gives the means to decode it.
    pub(super) fn advance(&mut self) -> impl FnOnce() -> Result<&'a R> + use<'a, R> {
        let (loaded, next) = self.path.last_mut().expect("a key has been peeked");
        let loaded = *loaded;
        let index = std::mem::replace(next, *next + 1);
        move || loaded.row(index)
    }
}
