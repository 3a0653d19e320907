//! Writing a box of a world as a scene: one model for each tile that holds anything, and then the
//! instances.

use std::collections::BTreeMap;
use std::io::Write;

use budwood_octree::Region;
use budwood_octree::backend::check_interrupt;
use budwood_world::{Material, World};
use glam::{DMat3, I64Vec3, IVec3};

use super::chunks::ChunkWriter;
use super::colors::Colors;
use super::tiles::{ModelTiles, Placement, SceneWriter, VisibleVoxels, require_in_range};
use super::{instance_models, material};
use crate::error::Result;
use crate::instances::{Instances, counted};
use crate::progress::Progress;

/// In place of an id, for no layer and for the reserved fields.
const NONE: u32 = u32::MAX;

/// Writes the visible voxels and the instances in `region`, at their own coordinates. Gives what the
/// user should be told, in phrases that follow the file's name.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    instances: &Instances,
    out: &mut impl Write,
    progress: &mut Progress,
) -> Result<Vec<String>> {
    world.generate(region)?;
    let visible = VisibleVoxels::new(&world.snapshot(), region)?;
    let of_instances = instance_models::materials(instances)?;
    let mut counts = BTreeMap::from_iter(of_instances.into_iter().map(|id| (id, 1)));
    for found in visible.boxes() {
        let (part, material) = found?;
        *counts.entry(material).or_default() += part.volume() as u64;
    }
    let Colors { materials, indices: colors } = Colors::new(&counts, world.palette())?;

    let mut scene = SceneWriter::new();
    if let Some(bounds) = visible.bounds {
        require_in_range(bounds)?;
        let mut tiles = ModelTiles::new(bounds);
        for found in visible.boxes() {
            let (part, material) = found?;
            tiles.add(part, colors[&material])?;
            check_interrupt()?;
            progress.advance(part.volume() as u64, visible.count);
        }
        let models = scene.add_models(tiles)?;
        scene.place(&models, DMat3::IDENTITY, I64Vec3::ZERO)?;
    }
    let resampled = instance_models::write(&mut scene, instances, region, &colors)?;

    let SceneWriter { mut file, placements, .. } = scene;
    write_graph(&mut file, &placements);
    write_palette(&mut file, &materials);
    out.write_all(&file.finish())?;

    let mut notes = Vec::new();
    if resampled > 0 {
        notes.push(format!(
            "has {} off the grid resampled to voxels",
            counted(resampled, "instance")
        ));
    }
    if counts.len() > materials.len() {
        notes.push(format!(
            "has {} materials reduced to the {} colours that it can hold",
            counts.len(),
            materials.len()
        ));
    }
    Ok(notes)
}

/// The graph that the editor expects: a transform, a group, and a transform and shape per placement.
fn write_graph(file: &mut ChunkWriter, placements: &[Placement]) {
    let node = |file: &mut ChunkWriter, kind, id, rest: &dyn Fn(&mut ChunkWriter)| {
        file.chunk(kind, |chunk| {
            chunk.numbers(&[id]);
            chunk.dictionary(&[]);
            rest(chunk);
        });
    };
    let transform = |file: &mut ChunkWriter, id, layer, rotation: Option<u8>, IVec3 { x, y, z }| {
        node(file, b"nTRN", id, &|chunk| {
            let child = id + 1;
            let keyframes = 1;
            chunk.numbers(&[child, NONE, layer, keyframes]);
            let rotation = rotation.map(|byte| ("_r", byte.to_string()));
            let entries = rotation.into_iter().chain([("_t", format!("{x} {y} {z}"))]);
            chunk.dictionary(&Vec::from_iter(entries));
        });
    };

    let children: Vec<u32> = (2..).step_by(2).take(placements.len()).collect();
    transform(file, 0, NONE, None, IVec3::ZERO);
    node(file, b"nGRP", 1, &|chunk| {
        chunk.numbers(&[children.len() as u32]);
        chunk.numbers(&children);
    });
    for (&id, placement) in children.iter().zip(placements) {
        transform(file, id, 0, placement.rotation, placement.translation);
        node(file, b"nSHP", id + 1, &|chunk| {
            chunk.numbers(&[1, placement.model]);
            chunk.dictionary(&[]);
        });
    }
    node(file, b"LAYR", 0, &|chunk| chunk.numbers(&[NONE]));
}

/// Writes `materials` as the colours from 1 on.
fn write_palette(file: &mut ChunkWriter, materials: &[Material]) {
    let mut colors = [[0, 0, 0, u8::MAX]; 256];
    for (color, material) in colors.iter_mut().zip(materials) {
        color[..3].copy_from_slice(&material.color().to_srgb());
    }
    file.chunk(b"RGBA", |chunk| chunk.bytes(colors.as_flattened()));
    for (number, material) in (1..).zip(materials) {
        if let Some(hint) = material.hint() {
            file.chunk(b"MATL", |chunk| {
                chunk.numbers(&[number]);
                chunk.dictionary(&material::write(hint));
            });
        }
    }
}
