//! The stencils of the megastructure, each made when it is first needed.

use std::sync::LazyLock;

use glam::IVec2;
use hashbrown::HashMap;
use parking_lot::RwLock;

use super::koch::{Curve, Island, Motif};
use super::layout::LATTICE;
use super::style::Biome;
use budwood_world::Random;
use budwood_world::Stencil;
use budwood_world::noise::hash;

/// From the middle of a cell to the middle of a gap, in voxels.
pub(super) const REACH: i32 = LATTICE.stride() as i32 / 2;

/// Names a stencil. None depends on the seed, and radii come in steps, so there are few.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Outline {
    /// With its radius, and its relief in hundredths.
    Island(Island, i32, u8),
    /// One of several jagged holes, with its radius.
    Breach(u8, i32),
    Disc(i32),
    /// A pointed arch, with half its width and half its height.
    Arch(i32, i32),
    /// What hangs under one cell's length of a bridge.
    Keel(Motif),
    /// Diagonal braces, every 32 voxels.
    Braces,
    /// A post every 32 voxels.
    Posts,
    /// Every window, as a tile.
    Panes(Biome),
    /// Those that are lit.
    Lights(Biome),
    /// The parts of a wall that have its second colour.
    Patches(Biome),
}

impl Outline {
    pub(super) fn stencil(self) -> &'static Stencil {
        static KNOWN: LazyLock<RwLock<HashMap<Outline, &Stencil>>> =
            LazyLock::new(Default::default);
        if let Some(known) = KNOWN.read().get(&self) {
            return known;
        }
        let made = self.make();
        KNOWN.write().entry(self).or_insert_with(|| Box::leak(Box::new(made)))
    }

    fn make(self) -> Stencil {
        match self {
            Self::Island(Island(sides, motif), radius, relief) => {
                Curve::new(motif, f64::from(relief) / 100.0, 0).island(sides, radius)
            }
            Self::Breach(number, radius) => {
                Curve::new(Motif::Fracture, 1.0, number.into()).island(4 + number % 2, radius)
            }
            Self::Disc(radius) => {
                Stencil::new([radius; 2], |at| (2 * at + 1).length_squared() <= 4 * radius * radius)
            }
            Self::Arch(width, height) => {
                Stencil::new([width, height], |at| is_in_arch(at, width, height))
            }
            Self::Keel(motif) => {
                let is_outwards = matches!(motif, Motif::Peak | Motif::Merlon | Motif::Fracture);
                Curve::new(motif, 0.55, 1).keel(REACH, if is_outwards { 16 } else { 112 })
            }
            Self::Braces => Stencil::tiled(|at| (fold(at.x, 32) - fold(at.y, 32)).abs() < 2),
            Self::Posts => Stencil::tiled(|at| fold(at.x, 32) < 2),
            Self::Panes(biome) => Stencil::tiled(|at| pane(biome, at).is_some()),
            Self::Lights(biome) => {
                Stencil::tiled(|at| pane(biome, at).is_some_and(|pane| is_lit(biome, pane)))
            }
            Self::Patches(biome) => Stencil::tiled(|at| is_patch(biome, at)),
        }
    }
}

/// The voxels to the nearest multiple of `period`.
fn fold(at: i32, period: i32) -> i32 {
    (at % period).min(period - 1 - at % period)
}

/// Two arcs that meet in a point, each centred on the other's foot.
fn is_in_arch(at: IVec2, width: i32, height: i32) -> bool {
    let aside = at.x.max(-1 - at.x);
    let spring = height - width * 7 / 4;
    let way = IVec2::new(aside + width, (at.y - spring).max(0));
    at.y >= -height && way.length_squared() < 4 * width * width
}

/// The column and floor of the window at a place of the tile, if there is one.
fn pane(biome: Biome, at: IVec2) -> Option<IVec2> {
    let bay = biome.style().bay;
    let from_middle = at % bay - bay / 2;
    let aside = from_middle.max(-1 - from_middle);
    let is_inside = match biome {
        Biome::Industrial => aside.x < 3 && aside.y < 3,
        Biome::Cathedral => is_in_arch(from_middle, 3, 20),
        Biome::Crystal => 3 * aside.x + aside.y < 24,
        Biome::Collapsed => aside.x < 6 && aside.y < 4,
        Biome::Transit => aside.x < 15 && aside.y < 2,
    };
    is_inside.then_some(at / bay)
}

/// Some floors are dark and some are busy.
fn is_lit(biome: Biome, pane: IVec2) -> bool {
    let chance = |a: i32, b: i32| Random::new(hash(biome as u64, a.into(), b.into())).unit();
    chance(pane.x, pane.y) < biome.style().lit * (0.4 + 1.2 * chance(-1, pane.y))
}

fn is_patch(biome: Biome, at: IVec2) -> bool {
    let bits = |size: IVec2| hash(size.x as u64, (at.x / size.x).into(), (at.y / size.y).into());
    match biome {
        Biome::Industrial => bits(IVec2::new(32, 64)) % 3 != 0,
        Biome::Cathedral => fold(at.y, 64) < 4,
        Biome::Crystal => at.y % 128 < 48,
        // Stains that run down from each fourth floor.
        Biome::Collapsed => at.y % 64 > (bits(IVec2::new(4, 64)) % 56) as i32,
        Biome::Transit => at.y % 64 < 16,
    }
}
