//! Materials as bytes, for files and packs.

use budwood_octree::MaterialId;
use bytemuck::{Pod, Zeroable};

use super::color::Color;
use super::detail::Detail;
use super::material::{Hint, Material};
use crate::block::{BlockKey, BlockState, CellBlocks, Filling, Stance};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredMaterial {
    id: u16,
    /// 0 for none, else the hint's place in [`Hint`], from 1.
    hint: u8,
    /// Bit 0 is set if it is passable. The next two are 0, or its place in [`FILLINGS`], from 1: then
    /// [`StoredStates`] follow. The rest are 0, or its place in [`Detail::ALL`], from 1.
    flags: u8,
    color: [f32; 3],
    parameters: [f32; 3],
}

/// Each is a block's key times 256 plus its stance, or 0 for none.
type StoredStates = [u64; 2];

const FILLINGS: [Filling; 3] = [Filling::Ground, Filling::Partial, Filling::Clear];
/// The most that one material takes.
pub(crate) const MATERIAL_BYTES: usize = size_of::<StoredMaterial>() + size_of::<StoredStates>();

pub(crate) fn encode_materials(materials: impl Iterator<Item = (MaterialId, Material)>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (id, material) in materials {
        let (hint, parameters) = match material.hint() {
            None => (0, [0.0; 3]),
            Some(Hint::Diffuse { roughness, specular }) => (1, [roughness, specular, 0.0]),
            Some(Hint::Metal { metalness, roughness }) => (2, [metalness, roughness, 0.0]),
            Some(Hint::Glass { alpha, ior, attenuation }) => (3, [alpha, ior, attenuation]),
            Some(Hint::Emissive { strength }) => (4, [strength, 0.0, 0.0]),
            Some(Hint::Water { alpha, attenuation }) => (5, [alpha, attenuation, 0.0]),
            Some(Hint::Pulsing { strength, period }) => (6, [strength, period, 0.0]),
        };
        let filling = material.blocks.and_then(|it| FILLINGS.iter().position(|&f| f == it.filling));
        let detail = Detail::ALL.iter().position(|&it| Some(it) == material.detail);
        let [filling, detail] = [filling, detail].map(|it| it.map_or(0, |place| place as u8 + 1));
        bytes.extend(bytemuck::bytes_of(&StoredMaterial {
            id: id.get(),
            hint,
            flags: u8::from(material.is_passable) | filling << 1 | detail << 3,
            color: material.color().linear().to_array(),
            parameters,
        }));
        if let Some(blocks) = material.blocks {
            let words = blocks.states().map(|it| it.key.get() << 8 | u64::from(it.stance.number()));
            bytes.extend(words.chain([0]).take(2).flat_map(u64::to_le_bytes));
        }
    }
    bytes
}

/// The materials in order of their ids, or the rule that the bytes break.
pub(crate) fn decode_materials(
    mut bytes: &[u8],
) -> Result<Vec<(MaterialId, Material)>, &'static str> {
    let mut materials = Vec::new();
    let mut last = MaterialId::AIR;
    while !bytes.is_empty() {
        let StoredMaterial { id, hint, flags, color, parameters: [a, b, c] } = take(&mut bytes)?;
        last = MaterialId::new(id)
            .ok()
            .filter(|&id| id > last)
            .ok_or("material ids are out of order or range")?;
        let hint = match hint {
            0 => None,
            1 => Some(Hint::Diffuse { roughness: a, specular: b }),
            2 => Some(Hint::Metal { metalness: a, roughness: b }),
            3 => Some(Hint::Glass { alpha: a, ior: b, attenuation: c }),
            4 => Some(Hint::Emissive { strength: a }),
            5 => Some(Hint::Water { alpha: a, attenuation: b }),
            6 => Some(Hint::Pulsing { strength: a, period: b }),
            _ => return Err("a material has an unknown hint"),
        };
        let plain = Material::new(Color::from_linear(color));
        let mut material = hint.into_iter().fold(plain, Material::with_hint);
        material.is_passable = flags & 1 == 1;
        if let Some(place) = (flags >> 3).checked_sub(1) {
            let detail = Detail::ALL.get(usize::from(place));
            material.detail = Some(*detail.ok_or("a material has unknown flags")?);
        }
        if let Some(place) = (flags >> 1 & 3).checked_sub(1) {
            let filling = &FILLINGS[usize::from(place)];
            let contents = decode_contents(take(&mut bytes)?, *filling);
            material.blocks = Some(contents.ok_or("a material has an invalid block")?);
        }
        materials.push((last, material));
    }
    Ok(materials)
}

fn decode_contents(words: StoredStates, filling: Filling) -> Option<CellBlocks> {
    let state = |word: u64| {
        Some(BlockState {
            key: BlockKey::new(word >> 8)?,
            stance: Stance::all().nth(word as u8 as usize)?,
        })
    };
    let states = words.into_iter().filter(|&word| word != 0).map(state);
    CellBlocks::new(states.collect::<Option<Vec<_>>>()?, filling)
}

fn take<T: Pod>(bytes: &mut &[u8]) -> Result<T, &'static str> {
    let taken = bytes.split_off(..size_of::<T>());
    taken.map(bytemuck::pod_read_unaligned).ok_or("it does not hold a whole number of materials")
}
