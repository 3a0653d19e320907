//! Finding the sites near a cell, in a time that does not depend on those elsewhere.
//!
//! A site is listed in each bucket that it reaches, of a hashed grid whose buckets are as wide as it
//! on every axis: so in eight at most. A query looks into one bucket for each size in use, which is
//! one for radii below 8.

use std::sync::Arc;

use glam::{I64Vec3, UVec3};
use hashbrown::DefaultHashBuilder;
use imbl::GenericHashMap;
use imbl::shared_ptr::DefaultSharedPtr;
use smallvec::SmallVec;

use super::cell::between;
use super::{Cell, Site};
use crate::noise::random::hash;

/// A hierarchical spatial hash of sites.
#[derive(Clone, Default)]
pub(super) struct SpatialHash {
    /// Each size of bucket that is in use, as a shift for each axis, with the number of its sites.
    sizes: Vec<(UVec3, usize)>,
    /// By a hash of size and place. Two that collide only offer each other's sites in vain.
    buckets: GenericHashMap<u64, SmallVec<[Arc<Site>; 2]>, DefaultHashBuilder, DefaultSharedPtr>,
}

impl SpatialHash {
    pub(super) fn insert(&mut self, site: &Arc<Site>) {
        let size = size_for(site);
        match self.sizes.iter_mut().find(|(known, _)| *known == size) {
            Some((_, count)) => *count += 1,
            None => self.sizes.push((size, 1)),
        }
        for key in keys(size, site.reach()) {
            self.buckets.entry(key).or_default().push(site.clone());
        }
    }

    pub(super) fn remove(&mut self, site: &Site) {
        let size = size_for(site);
        self.sizes.retain_mut(|(known, count)| {
            *count -= usize::from(*known == size);
            *count > 0
        });
        for key in keys(size, site.reach()) {
            let mut bucket = self.buckets.remove(&key).unwrap_or_default();
            bucket.retain(|other| other.id != site.id);
            self.buckets.extend((!bucket.is_empty()).then_some((key, bucket)));
        }
    }

    /// Every site that masks the cell, among a few others.
    #[inline]
    pub(super) fn at(&self, Cell(cell): Cell) -> impl Iterator<Item = &Site> {
        self.sizes.iter().flat_map(move |&(size, _)| self.bucket(key(size, cell >> size)))
    }

    /// Every site that masks any cell from the first to the last, among others, and some more than once.
    pub(super) fn among(&self, cells: [I64Vec3; 2]) -> impl Iterator<Item = &Site> {
        let all = self.sizes.iter().flat_map(move |&(size, _)| keys(size, cells));
        all.flat_map(|key| self.bucket(key))
    }

    /// How many buckets [`SpatialHash::among`] would look into.
    pub(super) fn cost(&self, [first, last]: [I64Vec3; 2]) -> f64 {
        let buckets =
            |size: UVec3| ((last >> size) - (first >> size) + 1i64).as_dvec3().element_product();
        self.sizes.iter().map(|&(size, _)| buckets(size)).sum()
    }

    #[inline]
    fn bucket(&self, key: u64) -> impl Iterator<Item = &Site> {
        self.buckets.get(&key).map_or(&[][..], |bucket| bucket).iter().map(Arc::as_ref)
    }
}

/// Buckets are 16 cells wide, or 256, or 4,096, and so on.
fn size_for(site: &Site) -> UVec3 {
    site.radius.map(|radius| (u32::BITS - (2 * radius + 1).leading_zeros()).next_multiple_of(4))
}

fn keys(size: UVec3, [first, last]: [I64Vec3; 2]) -> impl Iterator<Item = u64> {
    between(first >> size, last >> size).map(move |bucket| key(size, bucket))
}

#[inline]
fn key(size: UVec3, bucket: I64Vec3) -> u64 {
    let size = i64::from(size.x | size.y << 8 | size.z << 16);
    hash(hash(0, bucket.x, bucket.z), bucket.y, size)
}
