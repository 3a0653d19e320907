//! Persistent ordered maps that are saved by their change, and read when they are needed.
//!
//! A [`Table`] is the rows that its file had when it was opened, under an `imbl` map of the changes
//! since. So a clone costs nothing, an edit copies one path, and two revisions are compared by
//! skipping what they share. A save hands that difference to [`pages::update`].

pub(crate) mod pages;
mod row;
mod saved;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use budwood_octree::Record;
use imbl::OrdMap;
use imbl::ordmap::DiffItem;

pub(crate) use self::pages::{Key, Update};
pub(crate) use self::row::{Row, nested_key, number_key};
use self::saved::{PageNode, RowCursor};
use crate::error::{Error, Result};
use crate::storage::lazy::or_log;

/// A persistent ordered map of rows. Any read can fail on damage in the file.
#[derive(Clone)]
pub(crate) struct Table<R> {
    saved: Option<Arc<PageNode<R>>>,
    /// `None` hides a saved row. Rows are boxed, so that copying a path copies none of them.
    changes: OrdMap<Key, Option<AnyRow>>,
    len: usize,
}

/// A row with its type erased, so that all tables share one compiled copy of the map, which is large.
#[derive(Clone)]
struct AnyRow(Arc<dyn Any + Send + Sync>);

impl AnyRow {
    fn get<R: Row>(&self) -> &R {
        self.0.downcast_ref().expect("a table holds only rows of its own type")
    }
}

/// By identity, which is enough to skip what two revisions share. The rows left over are compared.
impl PartialEq for AnyRow {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// One key's row in an earlier table and in a later one. At least one has it.
pub(crate) type RowChange<'a, R> = [Option<&'a R>; 2];

impl<R> Default for Table<R> {
    fn default() -> Self {
        Self { saved: None, changes: OrdMap::new(), len: 0 }
    }
}

impl<R: Row> Table<R> {
    /// The table of `len` rows whose pages start at `root`. This reads nothing.
    pub(crate) fn open(root: Record, len: usize) -> Self {
        Self { saved: Some(PageNode::root(root).into()), changes: OrdMap::new(), len }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, key: impl AsRef<[u8]>) -> Result<Option<&R>> {
        match self.changes.get(key.as_ref()) {
            Some(row) => Ok(row.as_ref().map(AnyRow::get)),
            None => self.get_saved(key.as_ref()),
        }
    }

    /// Adds a row, in place of any with its key.
    pub(crate) fn insert(&mut self, row: R) -> Result<()> {
        let key = row.key();
        self.len = self.len.saturating_add(self.get(&key)?.is_none().into());
        self.changes.insert(key, Some(AnyRow(Arc::new(row))));
        Ok(())
    }

    /// Removes a row, if it is there.
    pub(crate) fn remove(&mut self, key: impl AsRef<[u8]>) -> Result<()> {
        let key = key.as_ref();
        if self.get(key)?.is_some() {
            if self.get_saved(key)?.is_some() {
                self.changes.insert(key.into(), None);
            } else {
                self.changes.remove(key);
            }
            self.len = self.len.saturating_sub(1);
        }
        Ok(())
    }

    /// Every row, in order of key. It ends after an error.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Result<&R>> {
        self.starting_with(Key::new())
    }

    /// The rows whose keys start with `prefix`.
    pub(crate) fn starting_with(&self, prefix: Key) -> impl Iterator<Item = Result<&R>> {
        self.rows(prefix.clone(), prefix)
    }

    /// The rows whose keys are not below `start`.
    pub(crate) fn starting_at(&self, start: Key) -> impl Iterator<Item = Result<&R>> {
        self.rows(start, Key::new())
    }

    fn rows(&self, start: Key, prefix: Key) -> impl Iterator<Item = Result<&R>> {
        let mut changes = self.changes.range(start.clone()..).peekable();
        let mut cursor = None;
        let mut next = move || {
            let cursor = match (&mut cursor, &self.saved) {
                (Some(cursor), _) => cursor,
                (cursor, Some(saved)) => cursor.insert(saved.seek(&start)?),
                (cursor, None) => cursor.insert(RowCursor::empty()),
            };
            loop {
                let saved = cursor.peek()?.filter(|key| key.starts_with(&prefix));
                let comes_first = |(key, _): &(&Key, _)| {
                    key.starts_with(&prefix) && saved.is_none_or(|saved| &key[..] <= saved)
                };
                let Some((key, row)) = changes.next_if(comes_first) else {
                    return saved.map(|_| cursor.advance()()).transpose();
                };
                if saved == Some(key) {
                    let _hidden = cursor.advance();
                }
                if row.is_some() {
                    return Ok(row.as_ref().map(AnyRow::get));
                }
            }
        };
        let mut has_failed = false;
        std::iter::from_fn(move || {
            let row = if has_failed { None } else { next().transpose() };
            has_failed = !matches!(row, Some(Ok(_)));
            row
        })
    }

    /// Every row, for a caller who cannot fail. Damage is logged, and ends it early.
    pub(crate) fn readable(&self) -> impl ExactSizeIterator<Item = &R> {
        Counted { rows: self.iter().map_while(|row| or_log(row.map(Some))), left: self.len }
    }

    /// The table of the rows that pass a test.
    pub(crate) fn filtered(&self, passes: impl Fn(&R) -> bool) -> Result<Self> {
        let mut table = Self::default();
        for row in self.iter() {
            row.and_then(|row| if passes(row) { table.insert(row.clone()) } else { Ok(()) })?;
        }
        Ok(table)
    }

    /// Reads every row, and has `check` say what is wrong with it.
    pub(crate) fn validate(&self, check: impl Fn(&R) -> Result<()>) -> Result<()> {
        let mut count = 0;
        for row in self.iter() {
            check(row?).map_err(|error| Error::malformed("catalog", error))?;
            count += 1;
        }
        if count == self.len {
            Ok(())
        } else {
            Err(Error::malformed("catalog", "a table's count does not fit its rows"))
        }
    }

    /// The rows that differ from an `earlier` table's, in order of key.
    ///
    /// It costs the change if one table was made from the other, and otherwise both tables.
    pub(crate) fn changes_since<'a>(&'a self, earlier: &'a Self) -> Result<Vec<RowChange<'a, R>>> {
        let address = |table: &Self| table.saved.as_ref().map(Arc::as_ptr);
        let mut keys: Vec<Key> = Vec::new();
        if address(self) == address(earlier) {
            keys.extend(earlier.changes.diff(&self.changes).map(|item| changed_key(item).clone()));
        } else {
            for row in earlier.iter().chain(self.iter()) {
                keys.push(row?.key());
            }
            keys.sort();
            keys.dedup();
        }
        let mut changes = Vec::new();
        for key in keys {
            let rows = [earlier.get(&key)?, self.get(&key)?];
            changes.extend((rows[0] != rows[1]).then_some(rows));
        }
        Ok(changes)
    }

    /// What makes the pages of an `earlier` table those of this one.
    pub(crate) fn updates_since(&self, earlier: &Self) -> Result<Vec<Update>> {
        let update = |[old, new]: RowChange<'_, R>| {
            let key = old.or(new).map(R::key).unwrap_or_default();
            Ok((key, new.map(R::encode).transpose()?))
        };
        self.changes_since(earlier)?.into_iter().map(update).collect()
    }

    fn get_saved(&self, key: &[u8]) -> Result<Option<&R>> {
        self.saved.as_ref().map_or(Ok(None), |saved| saved.get(key))
    }
}

/// The key that an item of the difference of two persistent maps is about.
pub(crate) fn changed_key<'a, K, V>(item: DiffItem<'a, 'a, K, V>) -> &'a K {
    match item {
        DiffItem::Add(key, _)
        | DiffItem::Remove(key, _)
        | DiffItem::Update { new: (key, _), .. } => key,
    }
}

impl<R> fmt::Debug for Table<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table({} rows)", self.len)
    }
}

/// Rows whose number is known without reading them.
struct Counted<I> {
    rows: I,
    left: usize,
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let row = self.rows.next();
        self.left = if row.is_some() { self.left.saturating_sub(1) } else { 0 };
        row
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}
