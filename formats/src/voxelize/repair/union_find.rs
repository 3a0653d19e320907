//! Union-find, with path halving.

/// Disjoint sets of numbers, each known by its lowest.
pub(super) struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub(super) fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    pub(super) fn find(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            self.parents[item as usize] = self.parents[self.parents[item as usize] as usize];
            item = self.parents[item as usize];
        }
        item
    }

    /// Makes an item a set by itself. Others that were in its set must be isolated before they are used.
    pub(super) fn isolate(&mut self, item: u32) {
        self.parents[item as usize] = item;
    }

    pub(super) fn join(&mut self, a: u32, b: u32) {
        let [a, b] = [a, b].map(|item| self.find(item));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
