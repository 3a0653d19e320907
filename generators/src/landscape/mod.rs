//! What the two landscapes share: surveying a column of chunks, and colouring it.

pub(crate) mod cache;
pub(crate) mod footprint;
pub(crate) mod paint;
pub(crate) mod spline;
