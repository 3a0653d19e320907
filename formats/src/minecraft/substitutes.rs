//! The block that stands in for a material which did not come from Minecraft.

use budwood_octree::MaterialId;
use budwood_world::{BlockShape, Color, Hint, Material, Palette, Stance};
use glam::{Mat3, Vec3};

use super::families::{Family, dyes};
use super::forms::turned;
use super::state::BlockState;
use super::textures::channels;

/// The release whose names these are: 1.13.2. The game brings them up to date as it reads them.
pub(super) const DATA_VERSION: i32 = 1631;

/// The blocks for the predefined materials, from id 1.
const PREDEFINED: &str = "stone dirt grass_block sand snow_block oak_planks oak_leaves[persistent=true] \
    bricks water glass iron_block gold_block glowstone smooth_quartz coal_block";
/// Cubes that look alike on all sides, and that neither fall nor melt nor spread.
const CUBES: &str = "stone andesite diorite granite clay terracotta smooth_sandstone smooth_red_sandstone \
    smooth_quartz end_stone netherrack snow_block coarse_dirt oak_planks spruce_planks birch_planks \
    jungle_planks acacia_planks dark_oak_planks prismarine_bricks dark_prismarine purpur_block packed_ice \
    lapis_block emerald_block diamond_block";
/// What there are both stairs and slabs of.
const CUT: &str = "oak spruce birch jungle acacia dark_oak cobblestone stone_brick brick nether_brick \
    sandstone red_sandstone quartz purpur prismarine dark_prismarine";
const POLES: &str = "oak_fence spruce_fence birch_fence jungle_fence acacia_fence dark_oak_fence \
    nether_brick_fence cobblestone_wall";
const LAMPS: &str = "glowstone sea_lantern";

pub(super) struct Substitutes {
    predefined: Palette,
    cubes: Choices,
    slabs: Choices,
    stairs: Choices,
    poles: Choices,
    glasses: Choices,
    lamps: Choices,
}

impl Substitutes {
    pub(super) fn new() -> Self {
        let words = |list: &'static str| list.split(' ').map(String::from);
        let dyed = |kind: &'static str| dyes().map(move |dye| format!("{dye}_{kind}"));
        let cut = |kind: &'static str| Choices::of(words(CUT).map(|it| format!("{it}_{kind}")));
        Self {
            predefined: Palette::default(),
            cubes: Choices::of(
                words(CUBES).chain(["concrete", "terracotta", "wool"].into_iter().flat_map(dyed)),
            ),
            slabs: cut("slab"),
            stairs: cut("stairs"),
            poles: Choices::of(words(POLES)),
            glasses: Choices::of(words("glass").chain(dyed("stained_glass"))),
            lamps: Choices::of(words(LAMPS)),
        }
    }

    /// The block that a predefined material is named after, unless the world has restyled that.
    pub(super) fn by_name(&self, id: MaterialId, material: &Material) -> Option<BlockState> {
        let name = PREDEFINED.split(' ').nth(usize::from(id.get()).checked_sub(1)?)?;
        (self.predefined.get(id) == Some(material)).then(|| BlockState::of_game(name))
    }

    /// The nearest in colour among the blocks of the same kind, and of the same shape if the game has that.
    pub(super) fn by_color(
        &self,
        material: &Material,
        shape: BlockShape,
        stance: Stance,
    ) -> BlockState {
        let color = material.color();
        let stair = |corner: &str| {
            let stair = self.stairs.nearest(color);
            turned(&stair.with([("shape", corner)].into()), stance)
        };
        match (material.hint(), shape) {
            (Some(Hint::Water { .. }), _) => BlockState::of_game("water"),
            (Some(Hint::Glass { .. }), _) => self.glasses.nearest(color),
            (Some(Hint::Emissive { .. } | Hint::Pulsing { .. }), BlockShape::Pole) => {
                BlockState::of_game("torch")
            }
            (Some(Hint::Emissive { .. } | Hint::Pulsing { .. }), _) => self.lamps.nearest(color),
            (_, BlockShape::Pole) => self.poles.nearest(color),
            // The game's slabs and stairs cannot lie on their sides.
            _ if stance.top().axis() != 1 => self.cubes.nearest(color),
            (_, BlockShape::Slab) => turned(&self.slabs.nearest(color), stance),
            (_, BlockShape::Stair | BlockShape::Ramp) => stair("straight"),
            (_, BlockShape::StairInner | BlockShape::RampInner) => stair("inner_left"),
            (_, BlockShape::StairOuter | BlockShape::RampOuter) => stair("outer_left"),
            _ => self.cubes.nearest(color),
        }
    }
}

/// Some blocks, each with its colour in Oklab.
struct Choices(Vec<(BlockState, Vec3)>);

impl Choices {
    fn of(names: impl Iterator<Item = String>) -> Self {
        let with_color = |name: String| {
            let state = BlockState::of_game(&name);
            let family = Family::of(&state).unwrap_or_else(|| Family::unknown(&state));
            (state, oklab(Color::from_srgb(channels(family.side.color))))
        };
        Self(names.map(with_color).collect())
    }

    fn nearest(&self, color: Color) -> BlockState {
        let wanted = oklab(color);
        let distance = |(_, color): &&(BlockState, Vec3)| color.distance_squared(wanted).to_bits();
        self.0
            .iter()
            .min_by_key(distance)
            .map_or_else(|| BlockState::of_game("stone"), |it| it.0.clone())
    }
}

/// Ottosson's Oklab (2020), in which distances are about as the eye sees them.
fn oklab(color: Color) -> Vec3 {
    const TO_CONES: Mat3 = Mat3::from_cols_array(&[
        0.412_221_5,
        0.211_903_5,
        0.088_302_5,
        0.536_332_5,
        0.680_699_5,
        0.281_718_8,
        0.051_446,
        0.107_397,
        0.629_978_7,
    ]);
    const TO_LAB: Mat3 = Mat3::from_cols_array(&[
        0.210_454_3,
        1.977_998_5,
        0.025_904,
        0.793_617_8,
        -2.428_592_2,
        0.782_771_8,
        -0.004_072,
        0.450_593_7,
        -0.808_675_8,
    ]);
    TO_LAB * (TO_CONES * color.linear()).map(libm::cbrtf)
}
