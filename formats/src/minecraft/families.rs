//! What a block looks like with no resource pack: a colour, a pattern and a finish for each family.
//!
//! A family is known by the words in its blocks' names, so `mossy_stone_brick_wall` needs no row of its
//! own, and nor do most blocks of later releases. The colours are Budwood's.

use budwood_world::{Hint, MaterialGroup};
use xxhash_rust::xxh3::xxh3_64;

use super::state::BlockState;
use super::textures::Pattern::{self, *};
use super::textures::{Hex, Texture};

/// How a family answers light and bodies. Each is a material group of the blockset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finish {
    Matt,
    /// Matt, and so thin in the game that bodies must not be held up by the slab that stands for it.
    Soft,
    Foliage,
    Metal,
    Glass,
    Stained,
    Water,
    /// Seen through wherever its tile is clear, with no refraction, and walked through.
    Cutout,
    Lamp,
    /// A light that bodies go through.
    Flame,
}

impl Finish {
    /// The name and the definition of its group. A matt block needs none.
    pub(super) fn group(self) -> Option<(&'static str, MaterialGroup)> {
        let glass = |alpha, ior, attenuation| Some(Hint::Glass { alpha, ior, attenuation });
        let (name, hint) = match self {
            Self::Matt => return None,
            Self::Soft => ("soft", None),
            Self::Foliage => ("leaves", Some(Hint::Diffuse { roughness: 0.6, specular: 0.1 })),
            Self::Metal => ("metal", Some(Hint::Metal { metalness: 0.6, roughness: 0.45 })),
            Self::Glass => ("glass", glass(0.1, 1.5, 0.02)),
            Self::Stained => ("stained_glass", glass(0.5, 1.5, 0.3)),
            Self::Water => ("water", Some(Hint::Water { alpha: 0.3, attenuation: 0.15 })),
            Self::Cutout => ("cutout", glass(0.0, 1.0, 0.0)),
            Self::Lamp => ("lamp", Some(Hint::Emissive { strength: 1.5 })),
            Self::Flame => ("flame", Some(Hint::Emissive { strength: 1.5 })),
        };
        let mut group = MaterialGroup::default();
        group.hint = hint;
        group.is_passable = matches!(self, Self::Soft | Self::Cutout | Self::Flame);
        Some((name, group))
    }

    /// Whether the alpha of its tiles counts.
    pub(super) fn is_clear(self) -> bool {
        matches!(self, Self::Glass | Self::Stained | Self::Cutout)
    }
}

/// Phrases of which a name has one, a colour and a pattern. The first row that fits is taken.
type Row = (&'static str, Hex, Pattern);

const WATER: Hex = 0x2f6bb0;
const GRASS: Hex = 0x6a9e42;
const SOIL: Hex = 0x84603f;
const STONE: Hex = 0x7f7f80;
const DEEPSLATE: Hex = 0x4f4f54;
const NETHERRACK: Hex = 0x6b2f2d;
const STALK: Hex = 0x4c8531;
const TIMBER: Hex = 0xa07f4c;
/// A torch glows all over, so its stick is darker than other wood.
const EMBERS: Hex = 0x4a3520;

/// What is always under water is drawn as water, since a cell cannot be both clear and opaque.
const SUBMERGED: &str = "water bubble_column seagrass tall_seagrass kelp kelp_plant";

const DYES: [(&str, Hex); 16] = [
    ("white", 0xe4e7e8),
    ("light_gray", 0x8e8e88),
    ("gray", 0x40454a),
    ("black", 0x16171b),
    ("brown", 0x6c4426),
    ("red", 0x9c2723),
    ("orange", 0xe86e14),
    ("yellow", 0xf4be24),
    ("lime", 0x68b21c),
    ("green", 0x516822),
    ("cyan", 0x17838e),
    ("light_blue", 0x35a1d2),
    ("blue", 0x323799),
    ("purple", 0x7228a6),
    ("magenta", 0xb53dab),
    ("pink", 0xe37fa2),
];
const DYED: &str = "wool carpet concrete terracotta stained bed banner candle shulker_box";
const TERRACOTTA: Hex = 0x965c42;

/// A species, and the colours of its planks, its bark and its leaves.
const WOODS: [(&str, [Hex; 3]); 13] = [
    ("dark_oak", [0x462d16, 0x3e2f1b, 0x3a6b24]),
    ("pale_oak", [0xe2d7d3, 0x5a504c, 0x7c8578]),
    ("oak", [TIMBER, 0x6b5332, 0x467f2a]),
    ("spruce", [0x715431, 0x3d2a15, 0x365a3a]),
    ("birch", [0xc2b07a, 0xd6d5cf, 0x628542]),
    ("jungle", [0xa07352, 0x57451c, 0x3c8a20]),
    ("acacia", [0xa85b33, 0x686157, 0x6a7f27]),
    ("mangrove", [0x753631, 0x54432a, 0x4b7d26]),
    ("cherry", [0xe1b2ab, 0x38222c, 0xe6adc4]),
    ("poplar", [0xa79a86, 0x5d5140, 0xc9892c]),
    ("bamboo", [0xc2ae52, 0x7f8f3a, 0x5d8f24]),
    ("crimson", [0x663148, 0x5d1d22, 0x7b0d0d]),
    ("warped", [0x2c6964, 0x3a3c50, 0x18787a]),
];
const WOODEN: &str = "planks stairs slab fence gate door trapdoor sign button plate mosaic shelf";

const ORES: [(&str, Hex); 9] = [
    ("coal", 0x262629),
    ("iron", 0xd6ad90),
    ("copper", 0xcf7850),
    ("gold", 0xf5d444),
    ("redstone", 0xc81e14),
    ("lapis", 0x2449b4),
    ("diamond", 0x66e3dc),
    ("emerald", 0x2bcf62),
    ("quartz", 0xe9e2d8),
];

/// These rows also give the red, green and blue of their light.
const LIGHTS: [(Row, [u8; 3]); 13] = [
    (("soul_torch", EMBERS, Torch(0x7fe6f0)), [5, 9, 10]),
    (("soul_lantern soul_fire soul_campfire", 0x6fd6e0, Grain), [5, 9, 10]),
    (("redstone_torch", EMBERS, Torch(0xff3a22)), [7, 2, 1]),
    (("torch", EMBERS, Torch(0xffcf66)), [14, 12, 8]),
    (("sea_lantern beacon conduit end_rod", 0xcfe6dc, Plate), [13, 15, 15]),
    (("jack_o_lantern", 0xe39a2c, Bark), [15, 12, 7]),
    (("lantern redstone_lamp bulb candle", 0xffc773, Plate), [15, 13, 9]),
    (("glowstone shroomlight", 0xf0b967, Cobbles), [15, 13, 9]),
    (("froglight", 0xf3ecc6, Plate), [15, 15, 12]),
    (("lava", 0xe2601a, Spots(0xffb638)), [15, 9, 3]),
    (("fire campfire", 0xf08a24, Bark), [15, 11, 5]),
    (("magma", 0x7a3018, Spots(0xf08a24)), [0; 3]),
    (("nether_portal", 0x6a1fc4, Leaves), [7, 3, 11]),
];

const PLANTS: &[Row] = &[
    ("barrier light structure_void tripwire moving_piston", 0xffffff, Clear),
    ("ladder scaffolding", TIMBER, Ladder),
    ("rail", 0x8a8178, Ladder),
    ("redstone_wire", 0xa81810, Tangle),
    ("cobweb", 0xe2e6e8, Tangle),
    ("lichen frogspawn hanging_moss", 0x74857a, Tangle),
    ("sculk_vein", 0x0e3842, Tangle),
    ("resin_clump leaf_litter", 0xa8682e, Tangle),
    ("weeping_vines crimson_roots crimson_fungus nether_wart", 0x8a1a1c, Blades),
    ("twisting_vines warped_roots warped_fungus nether_sprouts", 0x17907e, Blades),
    ("vine vines lily_pad dripleaf", 0x3f7527, Tangle),
    ("pink_petals spore_blossom", 0xe8a6c8, Tangle),
    ("amethyst_bud amethyst_cluster", 0xa67fd6, Blades),
    ("dead_bush dry_grass hanging_roots", 0x94703a, Blades),
    ("wheat", 0xc4ab48, Blades),
    ("sugar_cane", 0x8cba5c, Ladder),
    ("dandelion sunflower wildflowers", STALK, Flowers(0xf5d632)),
    ("poppy red_tulip rose_bush berry_bush red_mushroom", STALK, Flowers(0xcc2a22)),
    ("orange_tulip torchflower", STALK, Flowers(0xee8422)),
    ("cornflower orchid pitcher", STALK, Flowers(0x4c86e6)),
    ("allium lilac peony pink_tulip cactus_flower", STALK, Flowers(0xd69ae0)),
    ("daisy bluet white_tulip lily eyeblossom", STALK, Flowers(0xeef0ea)),
    ("wither_rose brown_mushroom", 0x8a7a62, Flowers(0x6b4c36)),
    ("grass fern bush shrub sapling propagule carrots potatoes beetroots", 0x5c9638, Blades),
    ("melon_stem pumpkin_stem", 0x7a9a32, Blades),
];

const METALS: &[Row] = &[
    ("oxidized", 0x53a287, Plate),
    ("weathered", 0x6c9a6e, Plate),
    ("exposed", 0xa17e68, Plate),
    ("copper lightning_rod", 0xc06c50, Plate),
    ("gold bell light_weighted", 0xf4cf40, Plate),
    ("netherite anvil cauldron hopper chain heavy_core", 0x47464a, Plate),
    ("iron heavy_weighted", 0xd4d4d4, Plate),
];

const SOLIDS: &[Row] = &[
    ("coral", 0xb8608a, Leaves),
    ("red_sandstone red_sand", 0xb9631f, Grain),
    ("soul_sand soul_soil", 0x503e31, Grain),
    ("sandstone sand", 0xd9cc9e, Grain),
    ("red_nether_brick red_nether_bricks", 0x480b0d, Bricks),
    ("nether_brick nether_bricks", 0x30181c, Bricks),
    ("netherrack", NETHERRACK, Grain),
    ("end_stone", 0xdbde9f, Grain),
    ("blackstone", 0x2e282f, Grain),
    ("deepslate", DEEPSLATE, Grain),
    ("basalt", 0x4b4b50, Bark),
    ("bedrock", 0x505050, Cobbles),
    ("obsidian ender_chest respawn_anchor dragon_egg", 0x171023, Spots(0x35245a)),
    ("granite", 0x966856, Grain),
    ("diorite", 0xbebebf, Spots(0x8c8c8e)),
    ("andesite", 0x878889, Grain),
    ("tuff", 0x6c6d66, Grain),
    ("calcite bone skull head egg", 0xdfdfd6, Grain),
    ("dripstone", 0x866b5c, Bark),
    ("amethyst", 0x8763be, Cobbles),
    ("dark_prismarine", 0x345c4c, Plate),
    ("prismarine", 0x63a396, Cobbles),
    ("purpur chorus shulker_box", 0xa87ca8, Plate),
    ("quartz", 0xebe5de, Smooth),
    ("mossy", 0x777c70, Spots(0x5a7340)),
    ("packed_mud mud_brick mud_bricks", 0x8c6a4f, Grain),
    ("mud", 0x3d3a3d, Grain),
    ("resin", 0xd2611c, Grain),
    ("cobblestone gravel", 0x807e7e, Cobbles),
    ("stone stonecutter grindstone lodestone", STONE, Grain),
    ("furnace smoker dispenser dropper observer piston crafter", 0x707070, Plate),
    ("repeater comparator lever hook brewing_stand", 0x9a9694, Plate),
    ("brick bricks pot", 0x975f50, Grain),
    ("terracotta", TERRACOTTA, Smooth),
    ("clay", 0xa0a6b3, Grain),
    ("farmland", 0x5f4026, Planks),
    ("dirt roots", SOIL, Grain),
    ("snow cake", 0xf4f9fa, Smooth),
    ("packed_ice blue_ice", 0x86b0f5, Smooth),
    ("pale_moss", 0x6b7069, Grain),
    ("moss azalea cactus melon sea_pickle", 0x587a2c, Leaves),
    ("dried_kelp", 0x323b27, Bark),
    ("pumpkin cocoa", 0xc67619, Bark),
    ("hay sponge honeycomb bee_nest target", 0xc4a434, Bark),
    ("red_mushroom", 0xc42f2c, Spots(0xe8e0d6)),
    ("brown_mushroom", 0x957051, Smooth),
    ("mushroom_stem", 0xcbc4b9, Bark),
    ("nether_wart", 0x730a0a, Leaves),
    ("warped_wart", 0x177879, Leaves),
    ("sculk", 0x0e2229, Spots(0x0b6a78)),
    ("coal end_portal end_gateway", 0x141414, Grain),
    ("lapis", 0x20448c, Grain),
    ("diamond", 0x65ebe2, Plate),
    ("emerald", 0x2cc95a, Plate),
    ("redstone_lamp", 0x62391f, Plate),
    ("redstone tnt", 0xb21d0e, Plate),
    ("ancient_debris creaking_heart dried_ghast", 0x5f433a, Bark),
    ("spawner vault enchanting_table", 0x2a3440, Cobbles),
    ("bookshelf", 0x7a5d39, Spots(0x8c3a34)),
    ("chest barrel table loom lectern composter beehive sign campfire", 0x96703c, Planks),
    ("note_block jukebox daylight_detector", 0x5d3d2a, Plate),
    ("command_block structure_block jigsaw test", 0x8d7a86, Plate),
    ("candle torch", 0xe3cd9e, Smooth),
];

/// The look of a block's sides, of its top and of its bottom.
pub(super) struct Family {
    pub(super) side: Texture,
    pub(super) top: Texture,
    pub(super) bottom: Texture,
    pub(super) finish: Finish,
    pub(super) light: [u8; 3],
}

impl Family {
    /// The family of one of the game's own blocks, if it is known.
    pub(super) fn of(state: &BlockState) -> Option<Self> {
        // The specific come before the general: a redstone ore is no redstone, nor a glass pane a plant.
        let rules = [
            Self::clear,
            Self::lamp,
            Self::dyed,
            Self::ore,
            Self::turf,
            Self::wood,
            Self::plant,
            Self::solid,
        ];
        let mut family =
            rules.into_iter().filter(|_| !state.is_modded()).find_map(|rule| rule(state))?;
        if state.ends_in("button") {
            family = Self::plain(family.side.color, Knob, Finish::Cutout).on_top_only();
        } else if state.ends_in("carpet pressure_plate sign banner")
            || state.path() == "snow" && state.get("layers").is_none_or(|it| it < "4")
        {
            family.finish = Finish::Soft;
        }
        Some(family)
    }

    /// A colour that depends only on the block's name.
    pub(super) fn unknown(state: &BlockState) -> Self {
        let muted = (xxh3_64(state.name().as_bytes()) as u32 & 0x7f7f7f) + 0x484848;
        Self::plain(muted, Grain, Finish::Matt)
    }

    fn plain(color: Hex, pattern: Pattern, finish: Finish) -> Self {
        let side = Texture { color, pattern };
        let top = match pattern {
            Torch(flame) => Texture { color: flame, pattern: Grain },
            _ => side,
        };
        Self { side, top, bottom: side, finish, light: [0; 3] }
    }

    /// A flat thing is drawn on the face of the slab that stands for it.
    fn on_top_only(self) -> Self {
        Self { side: Texture { pattern: Clear, ..self.side }, ..self }
    }

    fn clear(state: &BlockState) -> Option<Self> {
        let (color, pattern, finish) = match state.path() {
            path if SUBMERGED.split(' ').any(|it| it == path) => (WATER, Smooth, Finish::Water),
            "glass" | "glass_pane" => (0xd2e8ee, Frame, Finish::Glass),
            "tinted_glass" => (0x2e2833, Frame, Finish::Stained),
            "ice" | "frosted_ice" => (0x9dbff7, Clear, Finish::Stained),
            "slime_block" => (0x70bf5c, Frame, Finish::Stained),
            "honey_block" => (0xf6b238, Frame, Finish::Stained),
            _ => return None,
        };
        Some(Self::plain(color, pattern, finish))
    }

    fn lamp(state: &BlockState) -> Option<Self> {
        let is_off_by_default = state.has_any("redstone_lamp bulb candle");
        let is_lit = state.get("lit").map_or(!is_off_by_default, |lit| lit == "true");
        let name = BlockState::of_game(&state.path().replace("wall_", ""));
        let &((_, color, pattern), light) = LIGHTS.iter().find(|(row, _)| name.has_any(row.0))?;
        let finish =
            if state.ends_in("torch fire lava portal") { Finish::Flame } else { Finish::Lamp };
        (is_lit && !state.has_any("coral cauldron"))
            .then(|| Self { light, ..Self::plain(color, pattern, finish) })
    }

    fn dyed(state: &BlockState) -> Option<Self> {
        let is_dye =
            |dye: &str| state.path().strip_prefix(dye).is_some_and(|rest| rest.starts_with('_'));
        let &(_, dye) = DYES.iter().find(|(dye, _)| is_dye(dye)).filter(|_| state.has_any(DYED))?;
        Some(match () {
            () if state.has_any("stained") => Self::plain(dye, Frame, Finish::Stained),
            () if state.has_any("glazed") => {
                Self::plain(dye, Spots(mix(dye, 0xffffff, 50)), Finish::Matt)
            }
            () if state.has_any("terracotta") => {
                Self::plain(mix(dye, 0x80523c, 50), Smooth, Finish::Matt)
            }
            () if state.has_any("wool carpet powder") => {
                Self::plain(mix(dye, 0xffffff, 4), Grain, Finish::Matt)
            }
            () => Self::plain(mix(dye, 0, 8), Smooth, Finish::Matt),
        })
    }

    fn ore(state: &BlockState) -> Option<Self> {
        let &(_, ore) = ORES.iter().find(|(name, _)| state.has_any(name))?;
        let (rock, pattern) = match () {
            () if state.has_any("raw") => (mix(ore, 0, 15), Cobbles),
            () if !state.ends_in("ore") => return None,
            () if state.has_any("deepslate") => (DEEPSLATE, Spots(ore)),
            () if state.has_any("nether") => (NETHERRACK, Spots(ore)),
            () => (STONE, Spots(ore)),
        };
        Some(Self::plain(rock, pattern, Finish::Matt))
    }

    fn turf(state: &BlockState) -> Option<Self> {
        let (cover, ground) = match state.path() {
            "grass_block" | "podzol" | "mycelium" if state.get("snowy") == Some("true") => {
                (0xf4f9fa, SOIL)
            }
            "grass_block" => (GRASS, SOIL),
            "podzol" => (0x5e4219, SOIL),
            "mycelium" => (0x6f6367, SOIL),
            "dirt_path" | "grass_path" => (0x967c44, SOIL),
            "crimson_nylium" => (0x842020, NETHERRACK),
            "warped_nylium" => (0x2c7466, NETHERRACK),
            _ => return None,
        };
        let top = Texture { color: cover, pattern: Grain };
        let side = Texture { color: ground, pattern: Fringe(cover) };
        Some(Self { top, side, ..Self::plain(ground, Grain, Finish::Matt) })
    }

    fn wood(state: &BlockState) -> Option<Self> {
        let species = WOODS.iter().find(|(name, _)| state.has_any(name)).map(|&(_, colors)| colors);
        if state.ends_in("leaves") {
            return Some(Self::plain(
                species.map_or(0x5a7d2c, |[.., it]| it),
                Leaves,
                Finish::Foliage,
            ));
        }
        let [planks, bark, _] = species.filter(|_| !state.has_any("potted"))?;
        let bark = if state.has_any("stripped") { planks } else { bark };
        let trunk = Self::plain(bark, Bark, Finish::Matt);
        let end = Texture { color: planks, pattern: Rings(bark) };
        match () {
            () if state.ends_in("log stem bamboo_block") => {
                Some(Self { top: end, bottom: end, ..trunk })
            }
            () if state.ends_in("wood hyphae bamboo") => Some(trunk),
            () => state.ends_in(WOODEN).then(|| Self::plain(planks, Planks, Finish::Matt)),
        }
    }

    fn plant(state: &BlockState) -> Option<Self> {
        if state.ends_in("block pressure_plate hook") || state.has_any("potted") {
            return None;
        }
        let coral = ("coral", if state.has_any("dead") { 0x857e79 } else { 0xc8609a }, Blades);
        let (_, color, pattern) = find(state, PLANTS).or_else(|| find(state, &[coral]))?;
        let plant = Self::plain(color, pattern, Finish::Cutout);
        let bare = Texture { color, pattern: Clear };
        Some(match () {
            // Stalks stand on the sides of their cell.
            () if matches!(pattern, Blades | Flowers(_)) || state.has_any("cane") => {
                Self { top: bare, bottom: bare, ..plant }
            }
            () if state.has_any("vines dripleaf cobweb scaffolding hanging blossom") => plant,
            () => plant.on_top_only(),
        })
    }

    fn solid(state: &BlockState) -> Option<Self> {
        if let Some((_, color, pattern)) = find(state, METALS) {
            return Some(Self::plain(color, pattern, Finish::Metal));
        } else if state.has_any("potted") {
            return Some(Self::plain(TERRACOTTA, Torch(STALK), Finish::Matt));
        }
        let (_, color, pattern) = find(state, SOLIDS)?;
        let pattern = match () {
            () if state.has_any("brick bricks tile tiles") => Bricks,
            () if state.has_any("cobbled cobblestone") => Cobbles,
            () if state.has_any("polished chiseled cut pillar") => Plate,
            () if state.has_any("smooth") => Smooth,
            () => pattern,
        };
        Some(Self::plain(
            if state.has_any("dead") { 0x857e79 } else { color },
            pattern,
            Finish::Matt,
        ))
    }
}

fn find(state: &BlockState, rows: &[Row]) -> Option<Row> {
    rows.iter().copied().find(|(phrases, ..)| state.has_any(phrases))
}

/// The names of the dyes.
pub(super) fn dyes() -> impl Iterator<Item = &'static str> {
    DYES.into_iter().map(|(name, _)| name)
}

/// A colour with a percentage of another in it.
fn mix(color: Hex, other: Hex, percent: u32) -> Hex {
    let channel = |shift: u32| {
        ((color >> shift & 255) * (100 - percent) + (other >> shift & 255) * percent) / 100
    };
    channel(16) << 16 | channel(8) << 8 | channel(0)
}
