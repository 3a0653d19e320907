//! The blockset `minecraft`, which gains a block for each state that an import meets.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use budwood_octree::MaterialId;
use budwood_world::{
    Atlas, Block, Blockset, Edit, Material, MaterialGroup, Side, Stance, Stroke, World,
};
use glam::I64Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::array::BlockArray;
use super::families::Family;
use super::forms::Form;
use super::resource_pack::ResourcePack;
use super::state::BlockState;
use super::textures::{Texture, Tile};
use crate::error::{Problem, Result, check_limit};
use crate::instances::counted;
use crate::settings::ImportSettings;

const BLOCKSET: &str = "minecraft";
/// The properties of a block that hold its whole state, and the number of the release that named it so.
pub(super) const STATE: &str = "minecraft_state";
pub(super) const DATA_VERSION: &str = "minecraft_data_version";
/// As many as a blockset holds.
const MAX_STATES: u64 = 16_384;
/// The longest id that a block can have.
const MAX_ID_BYTES: usize = 200;
/// The most names in the note on unknown blocks.
const MAX_LISTED: usize = 5;

pub(super) struct BlockLibrary {
    pack: Option<ResourcePack>,
    materials: HashMap<BlockState, Definition>,
    /// How many blocks have each name that is of no family, and that the pack has no picture for.
    unknown: BTreeMap<String, u64>,
}

#[derive(Clone, Copy)]
struct Definition {
    material: MaterialId,
    is_unknown: bool,
}

impl BlockLibrary {
    pub(super) fn new(settings: &ImportSettings) -> Result<Self> {
        let pack = settings.resource_pack.as_deref().map(ResourcePack::open).transpose()?;
        Ok(Self { pack, materials: HashMap::new(), unknown: BTreeMap::new() })
    }

    /// Gives a material to each state that the arrays use.
    pub(super) fn define<'a>(
        &mut self,
        arrays: impl Iterator<Item = &'a BlockArray> + Clone,
        edit: &mut Edit,
    ) -> Result<()> {
        let used = arrays.flat_map(|array| {
            array.used().map(|(state, count)| (state, count, array.data_version))
        });
        let used = used.filter(|(state, ..)| !state.is_air());
        let new = used.clone().filter(|(state, ..)| !self.materials.contains_key(*state));
        let new = BTreeMap::from_iter(new.map(|(state, _, data_version)| (state, data_version)));
        if !new.is_empty() {
            check_limit("block states", (self.materials.len() + new.len()) as u128, MAX_STATES)?;
            self.add(&new, edit)?;
        }
        for (state, count, _) in used.filter(|(state, ..)| self.materials[*state].is_unknown) {
            *self.unknown.entry(state.name().into()).or_default() += u64::from(count);
        }
        Ok(())
    }

    /// The material of each block of an array that has been defined, or a single one if it has no indices.
    pub(super) fn material_ids(&self, array: BlockArray) -> Vec<u16> {
        let id_of = |state| self.materials.get(state).map_or(0, |it| it.material.get());
        let ids = Vec::from_iter(array.palette.iter().map(id_of));
        if array.indices.is_empty() {
            return ids;
        }
        array.indices.into_iter().map(|index| ids[usize::from(index)]).collect()
    }

    /// Logs the one note on unknown blocks.
    pub(super) fn report(&self, path: &Path) {
        if let Some(pack) =
            self.pack.as_ref().filter(|pack| !pack.is_used() && !self.materials.is_empty())
        {
            let pack = pack.path().display();
            log::warn!(
                "{pack} has no picture for any of the blocks in its assets/*/textures/block"
            );
        }
        if self.unknown.is_empty() {
            return;
        }
        let mut kinds = Vec::from_iter(&self.unknown);
        kinds.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        let names = kinds.iter().take(MAX_LISTED).map(|(name, _)| name.as_str());
        log::warn!(
            "{}: made up colours for {} of {}: {}",
            path.display(),
            counted(self.unknown.values().sum::<u64>() as usize, "block"),
            counted(kinds.len(), "unknown kind"),
            Vec::from_iter(names.chain((kinds.len() > MAX_LISTED).then_some("and more")))
                .join(", ")
        );
    }

    fn add(&mut self, states: &BTreeMap<&BlockState, i32>, edit: &mut Edit) -> Result<()> {
        edit.palette().read_blocksets()?;
        let mut builder = BlocksetBuilder::on(edit.palette().blockset(BLOCKSET));
        let mut are_unknown = Vec::new();
        for (&state, data_version) in states {
            let known = Family::of(state);
            let is_known = known.is_some();
            let family = known.unwrap_or_else(|| Family::unknown(state));
            let packed = self.pack.as_mut().map(|pack| pack.tiles(state, &family, is_known));
            let packed = packed.transpose()?.flatten();
            are_unknown.push(!is_known && packed.is_none());
            // A block that the world has already stays as it is, unless there are new pictures for it.
            if packed.is_none() && builder.blocks.contains_key(&id_of(state)) {
                continue;
            }
            let [side, top, bottom] = match packed {
                Some(tiles) => tiles.map(|tile| builder.number_of(tile)),
                None => [family.side, family.top, family.bottom].map(|it| builder.draw(it)),
            };
            let mut block = Block::new(Form::of(state).shape, side);
            block.tiles[Side::Top as usize] = top;
            block.tiles[Side::Bottom as usize] = bottom;
            block.light = family.light;
            block.label = state.path().replace('_', " ");
            block.properties.insert(STATE.into(), state.as_str().into());
            block.properties.insert(DATA_VERSION.into(), data_version.to_string());
            if let Some((name, group)) = family.finish.group() {
                builder.groups.entry(name.into()).or_insert(group);
                block.group = Some(name.into());
            }
            builder.blocks.insert(id_of(state), block);
        }
        let blockset = Arc::new(builder.finish()?);
        edit.link_blockset(blockset.clone())?;

        let mut workbench = World::new();
        let mut workbench = workbench.edit()?;
        workbench.link_blockset(blockset)?;
        for (&state, is_unknown) in states.keys().zip(are_unknown) {
            let name = format!("{BLOCKSET}:{}", id_of(state));
            let form = Form::of(state);
            let material = match form.rail {
                Some(rail) => {
                    edit.add_material(merged(&mut workbench, &name, [form.stance, rail])?)?
                }
                None => edit.add_block(&name, form.stance)?,
            };
            self.materials.insert(state.clone(), Definition { material, is_unknown });
        }
        Ok(())
    }
}

/// A state without the game's own namespace, so that a block's full name is its name in the game.
fn id_of(state: &BlockState) -> String {
    let id = state.as_str().strip_prefix("minecraft:").unwrap_or(state.as_str());
    match id.len() {
        ..=MAX_ID_BYTES => id.into(),
        _ => format!("{}#{:016x}", &id[..MAX_ID_BYTES - 17], xxh3_64(id.as_bytes())),
    }
}

/// The material of a cell that holds a block twice. Only building one gives that, so it is built in a spare world.
fn merged(workbench: &mut Edit, block: &str, [first, second]: [Stance; 2]) -> Result<Material> {
    workbench.build(block, first, Stroke::Set(I64Vec3::ZERO))?;
    workbench.build(block, second, Stroke::Merge(I64Vec3::ZERO))?;
    let id = workbench.stored()?.get(I64Vec3::ZERO)?.material();
    id.and_then(|id| workbench.palette().get(id).copied()).ok_or_else(Problem::unset_voxel)
}

/// A blockset whose atlas can still grow.
#[derive(Default)]
struct BlocksetBuilder {
    blocks: BTreeMap<String, Block>,
    groups: BTreeMap<String, MaterialGroup>,
    tiles: Vec<Tile>,
    numbers: HashMap<Tile, u32>,
    drawn: HashMap<Texture, u32>,
}

impl BlocksetBuilder {
    /// Starts with all that a set has. Its tiles keep their numbers.
    fn on(existing: Option<&Blockset>) -> Self {
        let mut builder = Self::default();
        let Some(set) = existing else { return builder };
        builder.blocks.extend(set.blocks().map(|(id, block)| (id.into(), block.clone())));
        builder.groups.extend(set.groups().map(|(name, group)| (name.into(), group)));
        let atlas = set.atlas();
        let end = set.blocks().flat_map(|(_, block)| block.tiles).max().map_or(0, |last| last + 1);
        for number in 0..end {
            let tile = Tile::paint(atlas.tile_size(), |at| atlas.pixel(number, at));
            builder.numbers.entry(tile.clone().reduced()).or_insert(number);
            builder.tiles.push(tile);
        }
        builder
    }

    fn draw(&mut self, texture: Texture) -> u32 {
        if let Some(&number) = self.drawn.get(&texture) {
            return number;
        }
        let number = self.number_of(texture.draw());
        self.drawn.insert(texture, number);
        number
    }

    fn number_of(&mut self, tile: Tile) -> u32 {
        *self.numbers.entry(tile.clone().reduced()).or_insert_with(|| {
            self.tiles.push(tile);
            self.tiles.len() as u32 - 1
        })
    }

    fn finish(self) -> Result<Blockset> {
        let side = self.tiles.iter().map(|tile| tile.side).max().unwrap_or(1);
        let pixel = |number: u32, at| self.tiles[number as usize].pixel(at, side);
        let mut set = Blockset::new(BLOCKSET, Atlas::paint(side, self.tiles.len() as u32, pixel)?)?;
        self.groups.iter().try_for_each(|(name, &group)| set.set_group(name, group))?;
        self.blocks.into_iter().try_for_each(|(id, block)| set.set_block(&id, block).map(drop))?;
        Ok(set)
    }
}
