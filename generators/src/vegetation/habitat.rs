//! What grows where.

use glam::I64Vec2;

use super::species::Species;
use budwood_world::Random;
use budwood_world::noise::{Noise, smoothstep};

/// All that a landscape tells its plants about one column of dry, firm ground.
#[derive(Clone, Copy)]
pub(crate) struct Conditions {
    pub(crate) height: f32,
    /// The rise for each voxel.
    pub(crate) slope: f32,
    /// About ±0.5: woods above zero, and meadows below.
    pub(crate) moisture: f32,
    /// From 0 in warm lowland to 1 at the tree line, and beyond.
    pub(crate) chill: f32,
    /// Whether it is grass, rather than sand, rock or snow.
    pub(crate) is_fertile: bool,
}

/// A species in one set of colours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strain {
    Oak,
    Olive,
    Amber,
    Russet,
    Blossom,
    Birch,
    GoldenBirch,
    Spruce,
    Fir,
    Pine,
    Bush,
    Heather,
    Grass,
    Straw,
    Daisies,
    Poppies,
    Lupins,
    Rock,
}

/// Each strain's name and species, and the colours that replace the last three of that.
pub(super) const STRAINS: [(Strain, &str, Species, Option<[u32; 3]>); 18] = [
    (Strain::Oak, "oak", Species::Broadleaf, None),
    (Strain::Olive, "olive", Species::Broadleaf, Some([0x527a2e, 0x6a9034, 0x88a63e])),
    (Strain::Amber, "amber", Species::Broadleaf, Some([0xb0702a, 0xcc8c2e, 0xdfa93c])),
    (Strain::Russet, "russet", Species::Broadleaf, Some([0x8f3f26, 0xb0532a, 0xc96f30])),
    (Strain::Blossom, "blossom", Species::Broadleaf, Some([0xcf8fa4, 0xe4aebd, 0xf3d0d8])),
    (Strain::Birch, "birch", Species::Birch, None),
    (Strain::GoldenBirch, "golden_birch", Species::Birch, Some([0xb99a30, 0xd4b43a, 0xe6cb52])),
    (Strain::Spruce, "spruce", Species::Conifer, None),
    (Strain::Fir, "fir", Species::Conifer, Some([0x2f5a34, 0x3c6c3a, 0x508042])),
    (Strain::Pine, "pine", Species::Pine, None),
    (Strain::Bush, "bush", Species::Bush, None),
    (Strain::Heather, "heather", Species::Bush, Some([0x5c6a42, 0x86648a, 0xa077a4])),
    (Strain::Grass, "tuft", Species::Grass, None),
    (Strain::Straw, "straw", Species::Grass, Some([0x93a04e, 0xadae5c, 0xc6bf72])),
    (Strain::Daisies, "daisies", Species::Flowers, None),
    (Strain::Poppies, "poppies", Species::Flowers, Some([0xc2352b, 0xd9482f, 0xe8703a])),
    (Strain::Lupins, "lupins", Species::Flowers, Some([0x6660bd, 0x8577d1, 0xab9be0])),
    (Strain::Rock, "boulder", Species::Rock, None),
];

/// Plants of about one size, which share a grid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stratum {
    Herbs,
    Shrubs,
    Trees,
}

/// The fields that gather plants of a kind into groves and drifts.
#[derive(Clone, Copy)]
pub(super) struct Habitat {
    seasons: Noise,
    groves: Noise,
}

impl Habitat {
    pub(super) fn new(seed: u64) -> Self {
        Self { seasons: Noise::new(seed, 300), groves: Noise::new(seed, 301) }
    }

    /// What stands on a conditions, if anything does.
    #[inline]
    pub(super) fn choose(
        &self,
        storey: Stratum,
        column: I64Vec2,
        conditions: &Conditions,
        random: &mut Random,
    ) -> Option<Strain> {
        let [luck, kind, shade] = [(); 3].map(|()| random.unit() as f32);
        match storey {
            Stratum::Trees => {
                (luck < conditions.woods()).then(|| self.tree(column, conditions, kind, shade))
            }
            Stratum::Shrubs => self.shrub(column, conditions, luck),
            Stratum::Herbs => self.herb(column, conditions, luck, kind),
        }
    }

    fn tree(&self, column: I64Vec2, conditions: &Conditions, kind: f32, shade: f32) -> Strain {
        let grove = self.groves.at(column.into(), 8);
        if kind < 0.02 + smoothstep(0.22, 0.5, conditions.chill + 0.35 * grove) {
            let is_pine = conditions.moisture + 0.3 * shade < 0.12 && conditions.chill < 0.7;
            let spruce = if shade + grove < 0.6 { Strain::Spruce } else { Strain::Fir };
            return if is_pine { Strain::Pine } else { spruce };
        }
        let season = self.seasons.at(column.into(), 10) + 0.5 * (shade - 0.5);
        match season {
            _ if grove + 0.5 * kind < 0.03 && season > 0.2 => Strain::GoldenBirch,
            _ if grove + 0.5 * kind < 0.03 => Strain::Birch,
            0.44.. => Strain::Russet,
            0.28.. => Strain::Amber,
            0.04.. => Strain::Olive,
            ..-0.32 if conditions.moisture < 0.0 && kind > 0.5 => Strain::Blossom,
            _ => Strain::Oak,
        }
    }

    /// Bushes line the edges of woods, and boulders lie in fields.
    fn shrub(&self, column: I64Vec2, conditions: &Conditions, luck: f32) -> Option<Strain> {
        let drift = self.groves.at(column.into(), 6);
        let rocks = 0.006 + smoothstep(0.2, 0.5, drift) * (0.1 + 0.25 * conditions.chill.min(1.0));
        if 1.0 - luck < rocks && conditions.slope < 0.9 && conditions.chill < 1.4 {
            return Some(Strain::Rock);
        }
        let edge = 1.0 - smoothstep(0.0, 0.12, conditions.moisture.abs());
        let bushes = (0.02 + 0.3 * edge + 0.2 * smoothstep(0.1, 0.4, -drift))
            * smoothstep(0.0, 0.3, 1.25 - conditions.chill);
        let strain = if conditions.chill + drift > 0.6 { Strain::Heather } else { Strain::Bush };
        (conditions.is_fertile && conditions.slope < 1.0 && luck < bushes).then_some(strain)
    }

    fn herb(
        &self,
        column: I64Vec2,
        conditions: &Conditions,
        luck: f32,
        kind: f32,
    ) -> Option<Strain> {
        if !conditions.is_fertile || conditions.slope > 0.7 {
            return None;
        }
        let drift = self.seasons.at(column.into(), 6);
        if luck
            >= (0.03 + 0.6 * smoothstep(0.05, 0.35, drift.abs()))
                * (1.0 - 0.85 * conditions.woods())
        {
            return None;
        }
        Some(match self.groves.at(column.into(), 7) {
            _ if drift < 0.15 + 0.2 * kind && conditions.moisture < -0.25 => Strain::Straw,
            _ if drift < 0.15 + 0.2 * kind => Strain::Grass,
            0.12.. => Strain::Poppies,
            ..-0.12 => Strain::Lupins,
            _ => Strain::Daisies,
        })
    }
}

impl Conditions {
    /// The chance that a tree stands here.
    #[inline]
    pub(crate) fn woods(&self) -> f32 {
        let woods = 0.014 + 0.9 * smoothstep(-0.04, 0.12, self.moisture);
        let is_possible = self.is_fertile && self.slope < 1.25;
        if is_possible { woods * smoothstep(0.0, 0.25, 1.0 - self.chill) } else { 0.0 }
    }
}
