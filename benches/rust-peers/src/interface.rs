//! The types that cross between the benchmark and the library of its Rust peers. Both compile this file.

use std::marker::PhantomData;

/// A slice in C's layout.
#[repr(C)]
pub struct Slice<'a, T> {
    start: *const T,
    length: usize,
    lifetime: PhantomData<&'a [T]>,
}

impl<'a, T> Slice<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self { start: items.as_ptr(), length: items.len(), lifetime: PhantomData }
    }

    pub fn get(&self) -> &'a [T] {
        // SAFETY: the parts are those of a slice with this lifetime.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

/// Indexed triangles.
#[repr(C)]
pub struct Triangles<'a> {
    pub positions: Slice<'a, [f32; 3]>,
    pub indices: Slice<'a, u32>,
}

/// Is shown a peer's mesh, off the clock.
pub type Receiver = extern "C" fn(Triangles<'_>);

/// A solid in the cube from -1 to 1: a sphere of radius `half_size[0]`, or a box with these axes.
#[repr(C)]
pub struct Formula {
    pub is_sphere: bool,
    pub half_size: [f32; 3],
    pub axes: [[f32; 3]; 3],
}
