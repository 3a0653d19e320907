//! An endless interior of towers, shafts and bridges, with Koch curves for relief.
//!
//! Noise over the cells gives each a district and a biome (`layout`). A cell is then drawn as a few
//! hundred parts (`buildings`, `ornaments`, `links`), out of a few stencils (`outline`). All of it stands
//! on multiples of the stride's 32 voxels, so that equal parts in different cells are equal subtrees.

mod builder;
mod buildings;
mod koch;
mod layout;
mod links;
mod ornaments;
mod outline;
mod spawn;
mod style;

use budwood_octree::{Axis, Point};
use glam::{I64Vec3, Vec3};

use self::builder::CellBuilder;
use self::buildings::HALF;
pub use self::layout::District;
use self::layout::{LATTICE, Layout, Stream};
pub use self::style::Biome;
use crate::landscape::paint::METRE;
use budwood_world::Random;
use budwood_world::Result;
use budwood_world::render::{Interior, Options};
use budwood_world::{Blueprint, Chunk, Detail, Generator, Recipe};
use budwood_world::{Cell, Lattice, Mask, Sites};
use budwood_world::{Color, RoleDef};

const NAME: &str = "megastructure";
const VERSION: u32 = 1;
/// How far one sees, in voxels.
const HORIZON: f64 = 8192.0;

/// An interior that is endless in all three axes, and in which [`Sites`] carve pockets.
///
/// ```
/// use budwood_generators::Megastructure;
/// use budwood_world::{Cell, Detail, Generator, World};
///
/// let megastructure = Megastructure::new(7);
/// let (eye, _) = megastructure.spawn();
/// assert!(!megastructure.district(Cell::of(eye.voxel())).is_built());
///
/// let mut world = World::generated(megastructure)?;
/// assert_eq!(world.get(eye.voxel())?.get(), 0);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Megastructure {
    layout: Layout,
    threshold: f64,
}

impl Megastructure {
    /// Its cells, which are those of every world's sites: 512 voxels wide, with gaps of 96.
    pub const LATTICE: Lattice = LATTICE;

    /// The megastructure with this seed.
    pub fn new(seed: u64) -> Self {
        Self { layout: Layout::new(seed), threshold: Mask::THRESHOLD }
    }

    /// Empties the cells whose blend is below this, in place of [`Mask::THRESHOLD`]. At 0 only anchors are
    /// empty, and at 1 every masked cell is.
    #[must_use]
    pub fn with_threshold(self, threshold: f64) -> Self {
        Self { threshold: if threshold > 0.0 { threshold.min(1.0) } else { 0.0 }, ..self }
    }

    /// The biome of a cell.
    pub fn biome(&self, cell: impl Into<Cell>) -> Biome {
        self.layout.biome(in_range(cell.into()))
    }

    /// The district of a cell, whatever the sites.
    pub fn district(&self, cell: impl Into<Cell>) -> District {
        self.layout.district(in_range(cell.into()))
    }

    /// Whether a cell holds a building: its district has one, and no site empties it.
    pub fn is_built(&self, cell: impl Into<Cell>, sites: &Sites) -> bool {
        let cell = cell.into();
        self.district(cell).is_built()
            && !sites.mask(cell).is_some_and(|mask| mask.is_empty(self.threshold))
    }

    /// The one that has this recipe, if any has: see [`World::recipe`](budwood_world::World::recipe).
    pub fn from_recipe(recipe: &Recipe) -> Option<Self> {
        let threshold = recipe.settings.strip_prefix("threshold ").and_then(|it| it.parse().ok());
        let this = Self::new(recipe.seed).with_threshold(threshold.unwrap_or(Mask::THRESHOLD));
        (this.recipe() == *recipe).then_some(this)
    }

    fn draw(&self, Cell(cell): Cell, relief: f64, blueprint: &mut Blueprint) {
        let layout = &self.layout;
        let mut random = self.layout.random(Stream::Building, cell);
        let district = layout.district(cell);
        let mut builder = CellBuilder::new(blueprint, layout.biome(cell), relief, &mut random);
        match district {
            District::Solid | District::Shell => builder.block(district == District::Shell, random),
            District::Tower => builder.tower(layout.girth(cell), random),
            District::Shaft => return builder.shaft(),
            District::Cavern => {
                for (step, is_upside_down) in [(-1, false), (1, true)] {
                    let base = cell + I64Vec3::Y * step;
                    let random = Random::new(random.bits());
                    builder.is_upside_down = is_upside_down;
                    match layout.district(base) {
                        District::Tower => builder.crown(layout.girth(base), random),
                        District::Shell | District::Solid => builder.crown(HALF - 32, random),
                        _ => {}
                    }
                }
            }
        }
        for axis in Axis::ALL {
            for (before, is_beyond) in [(cell - axis.unit(), false), (cell, true)] {
                layout.link(before, axis).into_iter().for_each(|it| it.draw(blueprint, is_beyond));
            }
        }
    }
}

/// The nearest cell that touches the world.
fn in_range(Cell(cell): Cell) -> I64Vec3 {
    cell.clamp(I64Vec3::splat(-LATTICE.limit() - 2), I64Vec3::splat(LATTICE.limit() + 2))
}

impl Generator for Megastructure {
    fn recipe(&self) -> Recipe {
        let mut recipe = Recipe::new(NAME, VERSION, self.layout.seed);
        if self.threshold != Mask::THRESHOLD {
            recipe.settings = format!("threshold {}", self.threshold);
        }
        recipe
    }

    fn roles(&self) -> Vec<RoleDef> {
        style::roles()
    }

    fn fill(&self, chunk: &mut Chunk<'_>) -> Result<()> {
        chunk.fill_cells(self.threshold, |cell, relief, plan| self.draw(cell, relief, plan));
        Ok(())
    }

    fn coarsest_lod(&self) -> u8 {
        6
    }

    fn detail(&self, role: &RoleDef) -> Option<Detail> {
        role.material.hint().is_none().then_some(Detail::Grain)
    }

    fn voxels_per_metre(&self) -> Option<f64> {
        Some(METRE)
    }

    fn spawn(&self) -> (Point, Point) {
        self.layout.spawn()
    }

    fn render_options(&self, eye: Point) -> Options {
        // The air turns from one biome's to the next's between the centres of their cells.
        let Cell(first) =
            Cell::of(eye.voxel().saturating_sub(I64Vec3::splat(LATTICE.stride() / 2)));
        let way = ((eye - Point::from(Cell(first).center())) / LATTICE.stride() as f64).as_vec3();
        let mut air = [Vec3::ZERO; 4];
        for step in (0..8).map(|corner| I64Vec3::new(corner, corner >> 1, corner >> 2) & 1i64) {
            let weight = (1.0 - step.as_vec3() - way).abs().element_product();
            for (sum, rgb) in air.iter_mut().zip(self.biome(first + step).style().air) {
                *sum += weight * style::color(rgb).linear();
            }
        }
        let mut interior = Interior::default();
        [interior.above, interior.level, interior.below, interior.light] =
            air.map(Color::from_linear);
        let mut options = Options::default();
        options.view_distance = Some(HORIZON);
        options.haze = HORIZON as f32;
        options.interior = Some(interior);
        options
    }
}
