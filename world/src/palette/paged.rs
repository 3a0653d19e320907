//! A persistent array with a place for each material id.
//!
//! Every voxel that is written or meshed looks its material up, so this has two levels and no search,
//! where a general persistent vector would have several. A change copies one page.

use std::sync::Arc;

use budwood_octree::MaterialId;

const PAGE: usize = 128;

/// A copy-on-write array of optional values, by material id.
#[derive(Clone, Debug)]
pub(super) struct Paged<T> {
    pages: Arc<Vec<Option<Arc<Page<T>>>>>,
    len: usize,
}

#[derive(Clone, Debug)]
struct Page<T> {
    values: [Option<T>; PAGE],
    len: usize,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Arc::default(), len: 0 }
    }
}

impl<T: Clone> Paged<T> {
    /// How many ids have a value.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self, id: MaterialId) -> Option<&T> {
        let index = usize::from(id.get());
        self.page(index / PAGE)?.values[index % PAGE].as_ref()
    }

    pub(super) fn set(&mut self, id: MaterialId, value: Option<T>) {
        let index = usize::from(id.get());
        let pages = Arc::make_mut(&mut self.pages);
        pages.resize(pages.len().max(index / PAGE + 1), None);
        let blank = || Arc::new(Page { values: [const { None }; PAGE], len: 0 });
        let page = Arc::make_mut(pages[index / PAGE].get_or_insert_with(blank));
        let added = usize::from(value.is_some());
        let removed =
            usize::from(std::mem::replace(&mut page.values[index % PAGE], value).is_some());
        page.len = page.len + added - removed;
        self.len = self.len + added - removed;
    }

    /// In order of id.
    pub(super) fn iter(&self) -> impl Iterator<Item = (MaterialId, &T)> {
        let numbers = (0..self.pages.len()).filter(|&number| self.page(number).is_some());
        numbers.flat_map(ids_of).filter_map(|id| Some((id, self.get(id)?)))
    }

    /// The ids that have no value, from `first` on. Air's is not among them.
    pub(super) fn vacant(&self, first: MaterialId) -> impl Iterator<Item = MaterialId> {
        let has_room = |&number: &usize| {
            self.page(number).is_none_or(|page| page.len + usize::from(number == 0) < PAGE)
        };
        let numbers = usize::from(first.get()) / PAGE..=usize::from(MaterialId::MAX.get()) / PAGE;
        let ids = numbers.filter(has_room).flat_map(ids_of);
        ids.filter(move |&id| id >= first && id != MaterialId::AIR && self.get(id).is_none())
    }

    /// Every id whose value may differ from an `earlier` array's: those of the pages that are not shared.
    pub(super) fn touched_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = MaterialId> {
        let is_clone = Arc::ptr_eq(&self.pages, &earlier.pages);
        let count = if is_clone { 0 } else { self.pages.len().max(earlier.pages.len()) };
        let address = |paged: &Self, number| paged.page(number).map(std::ptr::from_ref);
        (0..count).filter(move |&it| address(self, it) != address(earlier, it)).flat_map(ids_of)
    }

    #[inline]
    fn page(&self, number: usize) -> Option<&Page<T>> {
        self.pages.get(number)?.as_deref()
    }
}

fn ids_of(page: usize) -> impl Iterator<Item = MaterialId> {
    (page * PAGE..(page + 1) * PAGE).map_while(|number| MaterialId::new(number as u16).ok())
}
