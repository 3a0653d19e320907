//! Every format, through the public API, on files that the tests build byte by byte.

#![cfg(test)]

mod binvox;
mod cavities;
mod dense_meshes;
mod drape;
mod geotiff;
mod gltf;
mod heights;
mod instance_export;
mod lengths;
mod maps;
mod mesh_builder;
mod mesh_colors;
mod mesh_export;
mod mesh_files;
#[cfg(feature = "minecraft")]
mod minecraft_blocks;
#[cfg(feature = "minecraft")]
mod minecraft_builder;
#[cfg(feature = "minecraft")]
mod minecraft_regions;
#[cfg(feature = "minecraft")]
mod minecraft_schematics;
mod modes;
mod new_worlds;
mod npy;
mod npz;
#[path = "../../../mesh/tests/mesh/overlaps.rs"]
mod overlaps;
mod picture;
mod points;
mod repairing;
mod text;
mod thin_parts;
mod touching_parts;
#[cfg(feature = "openvdb")]
mod vdb_export;
#[cfg(feature = "openvdb")]
mod vdb_import;
mod vox_builder;
mod vox_damage;
mod vox_export;
mod vox_import;
mod voxelizing;
mod warnings;

use std::collections::BTreeMap;
use std::fs;

use budwood_formats::{Error, Export, Import};
use budwood_octree::{Crossing, Edge, MaterialId, Node, Region};
use budwood_world::{Edit, Material, World};

/// Imports the first of `files`, which are names and contents in one folder, into `world`.
fn try_import(
    world: &mut World,
    files: &[(&str, &[u8])],
    configure: impl FnOnce(Import<'static>) -> Import<'static>,
) -> Result<(), Error> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    configure(Import::new(folder.path().join(files[0].0))).add_to(world)
}

/// Imports `bytes` into `world`, as a file of this name.
fn import_into(world: &mut World, name: &str, bytes: &[u8], at: [i64; 3]) -> Result<(), Error> {
    try_import(world, &[(name, bytes)], |import| import.at(at))
}

#[track_caller]
fn import_with(
    name: &str,
    bytes: impl AsRef<[u8]>,
    configure: impl FnOnce(Import<'static>) -> Import<'static>,
) -> World {
    let mut world = World::new();
    try_import(&mut world, &[(name, bytes.as_ref())], configure).unwrap();
    world
}

#[track_caller]
fn import(name: &str, bytes: &[u8]) -> World {
    import_with(name, bytes, |import| import)
}

/// Checks that an import fails with a message that holds the file's name and all of `words`, and
/// that it leaves the world and its palette as they were.
#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], words: &[&str]) {
    let mut world = World::new();
    let materials = world.palette().iter().count();
    let message = import_into(&mut world, name, bytes, [0; 3]).unwrap_err().to_string();
    for word in words.iter().chain([&name]) {
        assert!(message.contains(word), "{word:?} is not in {message:?}");
    }
    assert_eq!(voxels(&world), BTreeMap::new());
    assert_eq!(world.palette().iter().count(), materials);
}

/// The bytes that `world` exports as a file of this name.
fn export(world: &mut World, name: &str, region: Option<Region>) -> Result<Vec<u8>, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    match region {
        Some(region) => Export::new(&path).region(region).write(world)?,
        None => Export::new(&path).write(world)?,
    };
    Ok(fs::read(path).unwrap())
}

fn edited(mut world: World, change: impl FnOnce(&mut Edit)) -> World {
    let mut edit = world.edit().unwrap();
    change(&mut edit);
    edit.finish().unwrap();
    world
}

fn id(id: u16) -> MaterialId {
    MaterialId::new(id).unwrap()
}

/// Every stored voxel that is not air, with its material's id.
fn voxels(world: &World) -> BTreeMap<[i64; 3], u16> {
    fn gather(node: Node, found: &mut BTreeMap<[i64; 3], u16>) {
        match node.bud() {
            Some(voxel) if !voxel.is_visible() => {}
            Some(voxel) if node.level().get() == 0 => {
                found.insert(node.origin().into(), voxel.material().unwrap().get());
            }
            _ => node.children().unwrap().into_iter().for_each(|child| gather(child, found)),
        }
    }
    let mut found = BTreeMap::new();
    gather(world.stored().reader().root(), &mut found);
    found
}

/// Every stored voxel that is not air, with its material's definition.
fn materials(world: &World) -> BTreeMap<[i64; 3], Material> {
    let definition = |material| *world.palette().get(id(material)).unwrap();
    voxels(world).into_iter().map(|(at, material)| (at, definition(material))).collect()
}

fn crossings(world: &World) -> Vec<(Edge, Crossing)> {
    let mut found = Vec::new();
    let reader = world.stored().reader();
    reader.crossings(Region::ALL, |edge, crossing| found.push((edge, crossing))).unwrap();
    found
}

fn digest(world: &World) -> String {
    world.stored().digest().unwrap().to_string()
}
