//! A few models that stand for many.

use std::fmt;
use std::panic::resume_unwind;
use std::sync::OnceLock;
use std::thread;

use super::orientation::Orientation;
use crate::noise::random::Random;

/// Interchangeable things, each made when it is first picked, once, from whichever thread that is.
///
/// A dozen trees in eight orientations make a forest that shows no pattern, for the price of a dozen.
pub struct VariantPool<T> {
    slots: Box<[OnceLock<T>]>,
    make: Box<dyn Fn(usize) -> T + Send + Sync>,
}

/// What a [`VariantPool`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Variant<'a, T> {
    /// The value that was picked.
    pub value: &'a T,
    /// Its index in the pool.
    pub index: usize,
    /// The way to turn it.
    pub orientation: Orientation,
}

impl<T: Send + Sync> VariantPool<T> {
    /// A pool of `count` slots, or of one if that is zero. `make` is given a slot's number.
    pub fn new(count: usize, make: impl Fn(usize) -> T + Send + Sync + 'static) -> Self {
        Self { slots: (0..count.max(1)).map(|_| OnceLock::new()).collect(), make: Box::new(make) }
    }

    /// Draws a slot, and then an orientation.
    pub fn pick(&self, random: &mut Random) -> Variant<'_, T> {
        self.at(random.below(self.slots.len()), random)
    }

    /// Takes a given slot, counting on from the first past the last, and draws an orientation.
    pub fn at(&self, index: usize, random: &mut Random) -> Variant<'_, T> {
        let index = index % self.slots.len();
        let value = self.slots[index].get_or_init(|| apart(|| (self.make)(index)));
        Variant { value, index, orientation: Orientation::ALL[random.below(8)] }
    }

    /// How many slots there are.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// How many have been made.
    pub fn generated(&self) -> usize {
        self.slots.iter().filter(|slot| slot.get().is_some()).count()
    }
}

/// Runs `work` with a thread and a `rayon` pool of its own, if those can be had.
///
/// Pools are mostly used from `rayon`'s workers. If making a model ran parallel work there, a waiting
/// worker could take up another chunk that wants the same slot, and wait for itself for ever.
fn apart<T: Send>(work: impl Fn() -> T + Sync) -> T {
    let alone = || match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(pool) => pool.install(&work),
        Err(_) => work(),
    };
    thread::scope(|scope| match thread::Builder::new().spawn_scoped(scope, alone) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
        Err(_) => work(),
    })
}

impl<T> fmt::Debug for VariantPool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VariantPool").field("count", &self.slots.len()).finish_non_exhaustive()
    }
}
