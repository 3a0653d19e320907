//! Disjoint sets of numbers, with path halving.

/// Sets of the numbers from 0 up. Each is named by one of its members, its root.
#[derive(Default)]
pub(super) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub(super) fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// Adds the next number, as a set of its own.
    pub(super) fn push(&mut self) -> usize {
        self.0.push(self.0.len() as u32);
        self.0.len() - 1
    }

    #[inline]
    pub(super) fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Joins two sets under the lower root. Gives that root and the other, unless they were one set.
    #[inline]
    pub(super) fn join(&mut self, members: [usize; 2]) -> Option<[usize; 2]> {
        let [a, b] = members.map(|member| self.root(member));
        self.0[a.max(b)] = a.min(b) as u32;
        (a != b).then_some([a.min(b), a.max(b)])
    }
}
