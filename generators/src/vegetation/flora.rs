//! Planting a column of chunks.
//!
//! Near chunks are stamped with models. In far ones a tree is a cell or two wide, and thousands stand
//! in a chunk, so each column of cells gets the crown of the nearest tree instead.

use std::ops::Range;

use budwood_octree::{CHUNK_SIDE, Region};
use glam::{I64Vec2, I64Vec3};

use super::drawing::LEAVES;
use super::habitat::{Conditions, Habitat, STRAINS, Strain, Stratum};
use super::species::Species;
use crate::landscape::footprint::Footprint;
use crate::landscape::paint::role_def;
use budwood_world::Chunk;
use budwood_world::Random;
use budwood_world::noise::{hash, smoothstep};
use budwood_world::{Candidate, Scatter, VariantPool};
use budwood_world::{Error, Result};
use budwood_world::{Model, Stamp};
use budwood_world::{Role, RoleDef};

/// The models of each species, from the shortest to the tallest.
const VARIANTS: usize = 12;
/// The coarsest level of detail at which trees are stamped.
const COARSEST_TREES: u8 = 2;

/// The plants of one landscape.
pub(crate) struct Flora {
    habitat: Habitat,
    /// Trees are this share of their full size.
    scale: f32,
    /// One for each [`Stratum`].
    grids: [Scatter; 3],
    /// One for each [`Species`].
    pools: Vec<VariantPool<Result<Model, String>>>,
    /// The generator's number for role 1 of each [`Strain`].
    bases: [u16; STRAINS.len()],
}

/// All that grows in one column of chunks.
pub(crate) struct Planting {
    footprint: Footprint,
    /// In the same order in every column that they reach.
    plants: Vec<Plant>,
    crowns: Vec<Crown>,
    floor: i64,
    ceiling: i64,
}

struct Plant {
    foot: I64Vec3,
    strain: Strain,
    variant: usize,
    /// What is left of its candidate's stream.
    random: Random,
}

/// A column of cells of foliage.
struct Crown {
    place: [u8; 2],
    cells: Range<i16>,
    role: Role,
}

impl Flora {
    /// No plant reaches this far above the ground.
    pub(crate) const MAX_HEIGHT: i64 = 52;

    /// Plants whose roles follow the `taken` of the landscape itself.
    pub(crate) fn new(seed: u64, scale: f32, taken: usize) -> Self {
        let grid = |(spacing, salt)| {
            let grid = Scatter::new(spacing, seed).expect("the spacings are small and positive");
            grid.with_salt(salt)
        };
        let pool = |&species: &Species| {
            VariantPool::new(VARIANTS, move |variant| {
                let seed = hash(seed, variant as i64, 0);
                let entity = species.grow(seed, height_of(species, variant, scale));
                entity.map(|entity| entity.model).map_err(|error| error.to_string())
            })
        };
        let mut next = taken as u16 + 1;
        let bases = STRAINS.map(|(_, _, species, _)| {
            let base = next;
            next += species.paints().len() as u16;
            base
        });
        Self {
            habitat: Habitat::new(seed),
            scale,
            grids: [(6, 1), (13, 2), ((20.0 * scale) as i64, 3)].map(grid),
            pools: Species::ALL.iter().map(pool).collect(),
            bases,
        }
    }

    pub(crate) fn roles() -> impl Iterator<Item = RoleDef> {
        STRAINS.into_iter().flat_map(|(_, name, species, colors)| {
            let mut paints = species.paints();
            let recolored = paints.iter_mut().rev().zip(colors.into_iter().flatten().rev());
            recolored.for_each(|(paint, color)| paint.1 = color);
            paints.into_iter().map(move |(id, color)| role_def(&format!("{name}.{id}"), color))
        })
    }

    /// Decides what grows. `anywhere` gives the conditions at any column. `nearby` gives that of a cell, counted
    /// from the corner and at most 3 outside, exactly as the ground is written there.
    pub(crate) fn plant(
        &self,
        footprint: Footprint,
        anywhere: impl Fn(I64Vec2) -> Option<Conditions>,
        nearby: impl Fn(I64Vec2) -> Option<Conditions>,
    ) -> Planting {
        let Footprint { corner, lod } = footprint;
        let mut planting =
            Planting { footprint, plants: Vec::new(), crowns: Vec::new(), floor: 0, ceiling: 0 };
        let storeys = [(Stratum::Herbs, 0), (Stratum::Shrubs, 1), (Stratum::Trees, COARSEST_TREES)];
        for (storey, _) in storeys.into_iter().filter(|&(_, coarsest)| lod <= coarsest) {
            let reach = self.reach(storey);
            let min = corner - reach;
            let max = corner + (CHUNK_SIDE << lod) + reach;
            let is_near = |at: I64Vec2| at.cmpge(min).all() && at.cmplt(max).all();
            let candidates = self.grids[storey as usize].candidates(min, max);
            for candidate in candidates.filter(|candidate| is_near(candidate.position)) {
                let conditions = match storey {
                    Stratum::Herbs => nearby(candidate.position - corner),
                    _ => anywhere(candidate.position),
                };
                planting.plants.extend(
                    conditions.and_then(|conditions| self.sow(storey, candidate, &conditions)),
                );
            }
        }
        if lod > COARSEST_TREES {
            let places =
                (0..CHUNK_SIDE).flat_map(|x| (0..CHUNK_SIDE).map(move |z| I64Vec2::new(x, z)));
            planting.crowns.extend(places.filter_map(|at| self.crown(footprint, at, &nearby(at)?)));
        }
        let plants = planting.plants.iter().map(|plant| plant.foot.y + self.height(plant));
        let crowns = planting.crowns.iter().map(|crown| i64::from(crown.cells.end) << lod);
        planting.ceiling = plants.chain(crowns).fold(i64::MIN, i64::max);
        let plants = planting.plants.iter().map(|plant| plant.foot.y);
        let crowns = planting.crowns.iter().map(|crown| i64::from(crown.cells.start) << lod);
        planting.floor = plants.chain(crowns).fold(i64::MAX, i64::min);
        planting
    }

    /// Writes a chunk's share of a planting, over the ground.
    pub(crate) fn write(&self, planting: &Planting, chunk: &mut Chunk) -> Result<()> {
        let Footprint { corner, lod } = planting.footprint;
        let region = chunk.region();
        for plant in &planting.plants {
            if plant.foot.y >= region.max().y || plant.foot.y + self.height(plant) <= region.min().y
            {
                continue;
            }
            let pool = &self.pools[plant.strain.species() as usize];
            let variant = pool.at(plant.variant, &mut plant.random.clone());
            let model = variant.value.as_ref().map_err(|why| Error::InvalidModel(why.clone()))?;
            let stamp = Stamp::new(model, plant.foot).turned(variant.orientation);
            chunk.stamp(&stamp.with_base(self.bases[plant.strain as usize]))?;
        }
        for Crown { place: [x, z], cells, role } in &planting.crowns {
            let at = |step: i64, y: i16| {
                let cell = I64Vec3::new(i64::from(*x) + step, y.into(), i64::from(*z) + step);
                I64Vec3::new(corner.x, 0, corner.y) + (cell << lod)
            };
            chunk.fill(Region::clamped(at(0, cells.start), at(1, cells.end)), *role);
        }
        Ok(())
    }

    fn sow(&self, storey: Stratum, candidate: Candidate, conditions: &Conditions) -> Option<Plant> {
        let Candidate { position, mut random, .. } = candidate;
        let strain = self.habitat.choose(storey, position, conditions, &mut random)?;
        let vigor = match storey {
            Stratum::Trees => 1.0 - 0.75 * smoothstep(0.6, 1.0, conditions.chill),
            _ => 1.0,
        };
        let variant = (random.unit() as f32 * vigor * VARIANTS as f32) as usize;
        // Deep enough that the downhill side of its base does not hang in the air.
        let depth = 1.0 + conditions.slope * [0.0, 3.0, 2.5][storey as usize];
        let foot = I64Vec3::new(position.x, (conditions.height - depth).round() as i64, position.y);
        Some(Plant { foot, strain, variant: variant.min(VARIANTS - 1), random })
    }

    /// What the tree of the grid's cell puts in one column of cells. Where it is lower than a cell, it
    /// colours the ground.
    fn crown(
        &self,
        footprint: Footprint,
        place: I64Vec2,
        conditions: &Conditions,
    ) -> Option<Crown> {
        let column = footprint.middle_of(place);
        let candidate =
            self.grids[Stratum::Trees as usize].candidates(column, column + 1).next()?;
        let aside = (candidate.position - column).as_vec2().length();
        let tree = self.sow(Stratum::Trees, candidate, conditions)?;
        let height = self.height(&tree) as f32;
        let rise = match tree.strain.species() {
            Species::Conifer => 0.9 - 1.5 * aside / height,
            _ => 1.0 - 3.0 * (aside / height) * (aside / height),
        };
        let level = |share: f32| footprint.level(conditions.height + height * share);
        let top = level(rise.max(0.35));
        Some(Crown {
            place: place.as_u8vec2().to_array(),
            cells: level(0.2).min(top - 1)..top,
            role: Role(self.bases[tree.strain as usize] + (LEAVES[1].0 - 1)),
        })
    }

    fn height(&self, plant: &Plant) -> i64 {
        height_of(plant.strain.species(), plant.variant, self.scale).into()
    }

    /// No plant of a storey reaches farther than this from its foot.
    fn reach(&self, storey: Stratum) -> i64 {
        [3, 12, (26.0 * self.scale) as i64 + 2][storey as usize]
    }
}

impl Planting {
    /// The height below which it has nothing.
    pub(crate) fn floor(&self) -> i64 {
        self.floor
    }

    /// The height from which it has nothing.
    pub(crate) fn ceiling(&self) -> i64 {
        self.ceiling
    }
}

impl Strain {
    fn species(self) -> Species {
        STRAINS[self as usize].2
    }
}

fn height_of(species: Species, variant: usize, scale: f32) -> u32 {
    let [shortest, tallest] = match species {
        Species::Broadleaf => [22.0, 40.0].map(|height| height * scale),
        Species::Birch => [24.0, 40.0].map(|height| height * scale),
        Species::Conifer => [20.0, Flora::MAX_HEIGHT as f32].map(|height| height * scale),
        Species::Pine => [28.0, 46.0].map(|height| height * scale),
        Species::Bush => [5.0, 9.0 * scale],
        Species::Rock => [4.0, 9.0 * scale],
        Species::Grass | Species::Flowers => [2.6, 4.3],
    };
    (shortest + (tallest - shortest) * variant as f32 / (VARIANTS - 1) as f32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_are_in_the_order_of_their_enums() {
        assert!(STRAINS.iter().enumerate().all(|(place, row)| row.0 as usize == place));
        assert!(Species::ALL.iter().enumerate().all(|(place, &it)| it as usize == place));
    }

    /// One that did would be cut off at the border of a chunk.
    #[test]
    fn no_plant_outgrows_the_reach_of_its_storey() {
        for (seed, scale) in (0..6).zip([1.0, 0.7].into_iter().cycle()) {
            let flora = Flora::new(seed, scale, 0);
            for (species, pool) in Species::ALL.iter().zip(&flora.pools) {
                let storey = match species {
                    Species::Grass | Species::Flowers => Stratum::Herbs,
                    Species::Bush | Species::Rock => Stratum::Shrubs,
                    _ => Stratum::Trees,
                };
                for variant in VARIANTS - 3..VARIANTS {
                    let model =
                        pool.at(variant, &mut Random::new(0)).value.as_ref().expect("grows");
                    let reach = model.anchor().max(model.size() - 1 - model.anchor());
                    assert!(reach.x.max(reach.z) <= flora.reach(storey), "{species:?}: {reach}");
                }
            }
        }
    }
}
