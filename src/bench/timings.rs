//! What is measured.

use std::fmt;

/// The best of several rounds of some work.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// The voxels, rays or other things that one round dealt with.
    pub count: u64,
    /// The time for all of them.
    pub seconds: f64,
}

impl Timing {
    /// The mean time for one.
    pub fn seconds_each(self) -> f64 {
        self.seconds / self.count.max(1) as f64
    }
}

/// What [`Sample::measure`](super::Sample::measure) finds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timings {
    /// Voxels written from a dense array, as blocks.
    pub build: Timing,
    /// Voxels read into a dense array.
    pub scan: Timing,
    /// Single reads anywhere in the box.
    pub get_uniform: Timing,
    /// Single reads near what the camera sees.
    pub get_surface: Timing,
    /// Single writes there, in one transaction.
    pub set: Timing,
    /// Balls of radius 16 carved there, each in its own transaction.
    pub carve: Timing,
    /// Rays from [`Sample::camera`](super::Sample::camera), with no level of detail.
    pub camera_rays: Timing,
    /// A ray in a random direction from each of their hits.
    pub bounce_rays: Timing,
    /// Triangles of a watertight mesh of the middle 2^23 voxels.
    pub mesh: Timing,
    /// Chunks there, meshed for a rasteriser.
    pub chunk_mesh: Timing,
}

impl Timings {
    /// Each timing, with its name in `budwood bench` and the kind of thing that it counts.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &'static str, Timing)> + use<> {
        [
            ("build", "voxel", self.build),
            ("scan", "voxel", self.scan),
            ("get_uniform", "voxel", self.get_uniform),
            ("get_surface", "voxel", self.get_surface),
            ("set", "voxel", self.set),
            ("carve", "ball", self.carve),
            ("mesh", "triangle", self.mesh),
            ("chunk_mesh", "chunk", self.chunk_mesh),
            ("cpu_camera_rays", "ray", self.camera_rays),
            ("cpu_bounce_rays", "ray", self.bounce_rays),
        ]
        .into_iter()
    }
}

impl fmt::Display for Timings {
    /// A table, with a line for each.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(name, unit, timing)| {
            writeln!(f, "{name:<16} {:>12.2} ns a {unit}", 1e9 * timing.seconds_each())
        })
    }
}
