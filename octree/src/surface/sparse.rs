//! An array that is mostly zero, and is cleared at the cost of what was set.

#[derive(Clone, Debug, Default)]
pub(super) struct SparseArray {
    values: Vec<u32>,
    used: Vec<u32>,
}

impl SparseArray {
    /// Makes it all zero, and at least `length` long.
    pub(super) fn reset(&mut self, length: usize) {
        self.used.drain(..).for_each(|index| self.values[index as usize] = 0);
        if self.values.len() < length {
            self.values = vec![0; length];
        }
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<u32> {
        Some(self.values[index]).filter(|&value| value != 0)
    }

    #[inline]
    pub(super) fn set(&mut self, index: usize, value: u32) {
        self.values[index] = value;
        self.used.push(index as u32);
    }
}
