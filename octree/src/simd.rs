//! Run-time choice of the SIMD instruction set, and software prefetch.

use fearless_simd::{Level, mask32x16, prelude::*};

/// The best instruction set that this processor has.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = tests::CHOSEN.get() {
        return level;
    }
    Level::new()
}

/// Masks of sixteen lanes, as bits.
pub(crate) trait LaneBits {
    /// What `to_bitmask` gives. With AVX2 that packs the two halves first, by a chain of shuffles.
    fn lane_bits(self) -> u64;
}

impl<S: Simd> LaneBits for mask32x16<S> {
    #[inline(always)]
    fn lane_bits(self) -> u64 {
        let (low, high) = self.token().split_mask32x16(self);
        low.to_bitmask() | high.to_bitmask() << 8
    }
}

/// Starts to bring an element into the cache, and does not wait for it. The index may be out of bounds.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<T>(elements: &[T], index: usize) {
    let address = elements.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, which reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 has the instruction, which reads nothing and cannot fault.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

#[cfg(test)]
pub(crate) mod tests {
    use std::cell::Cell;

    use fearless_simd::{Level, Simd};
    use glam::I64Vec3;
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use crate::{MaterialId, Point, Region, Shape, Store, Voxel};

    thread_local! {
        pub(super) static CHOSEN: Cell<Option<Level>> = const { Cell::new(None) };
    }

    /// Runs `test` with each instruction set that this processor has, down to the portable one.
    pub(crate) fn with_each_level(test: impl Fn() + Sync) {
        let best = Level::new();
        let mut levels = vec![best, Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            [best.as_avx2().map(Simd::level), best.as_sse4_2().map(Simd::level)]
                .into_iter()
                .flatten(),
        );
        for level in levels {
            println!("with {level:?}");
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
            pool.start_handler(move |_| CHOSEN.set(Some(level))).build().unwrap().install(&test);
        }
    }

    #[test]
    fn every_instruction_set_writes_fills_and_reads_the_same_voxels() {
        with_each_level(|| {
            let mut random = SmallRng::seed_from_u64(1);
            let region = Region::new([-21, -9, -70], [19, 22, 75]).unwrap();
            let voxel = |id: i64| Voxel::ground(MaterialId::from_u8(id as u8));
            let size = region.size();
            let places = (0..size.element_product()).map(|it| {
                region.min() + I64Vec3::new(it / size.z / size.y, it / size.z, it) % size
            });
            // From one material a brick up to seven.
            let mut grid: Vec<_> = places
                .clone()
                .map(|at| voxel((random.random_range(0..=(at.y + 9) / 5) + at.z / 40) & 7))
                .collect();

            let mut store = Store::new();
            let empty = store.empty(Voxel::AIR);
            let mut edit = store.edit(&empty).unwrap();
            edit.write(region, &grid).unwrap();
            for id in 0..20 {
                let center = region.min() + size * random.random_range(0..100) / 100;
                edit.fill(&Shape::sphere(Point::center_of(center), id as f64), voxel(id % 9))
                    .unwrap();
                for (at, held) in places.clone().zip(&mut grid) {
                    *held =
                        if at.distance_squared(center) <= id * id { voxel(id % 9) } else { *held };
                }
            }
            let mut read = vec![Voxel::UNSET; grid.len()];
            edit.finish().unwrap().reader().read(region, &mut read).unwrap();
            assert!(read == grid);
        });
    }
}
