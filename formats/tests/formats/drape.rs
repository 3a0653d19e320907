//! Pictures that are laid over the ground.

use std::collections::BTreeMap;
use std::fs;

use budwood_formats::{Import, drape};
use budwood_world::World;

use crate::maps::{prepared, world_of};
use crate::mesh_builder::png;
use crate::{crossings, digest, materials};

/// The colour of the highest voxel in each column.
fn from_above(world: &World) -> BTreeMap<[i64; 2], [u8; 3]> {
    materials(world)
        .into_iter()
        .map(|([x, _, z], material)| ([x, z], material.color().to_srgb()))
        .collect()
}

#[test]
fn a_georeferenced_picture_colours_its_own_part_and_leaves_the_surface() {
    let folder = prepared(
        "
save('a.tif', rough)
pixels = np.zeros((3, 20, 40), 'uint8'); pixels[0, :10] = 200; pixels[2, :, 30:] = 90; pixels[1] = 7
for name, east in [('photo.tif', 600100), ('far.tif', 700000)]:
    place = rasterio.Affine(5, 0, east, 0, -5, 5199950)
    with rasterio.open(name, 'w', 'GTiff', 40, 20, 3, 'EPSG:32632', place, 'uint8') as file:
        file.write(pixels)",
    );
    let mut world = world_of(&folder, &["a.tif"]);
    let surface = crossings(&world);
    let mut expected = from_above(&world);
    for (x, z) in (10..30).flat_map(|x| (5..15).map(move |z| (x, z))) {
        expected.insert([x, z], [if z < 10 { 200 } else { 0 }, 7, if x < 25 { 0 } else { 90 }]);
    }
    drape(&mut world, folder.path().join("photo.tif")).unwrap();
    assert_eq!(from_above(&world), expected);
    assert_eq!(crossings(&world), surface);

    let before = digest(&world);
    let message = drape(&mut world, folder.path().join("far.tif")).unwrap_err().to_string();
    assert!(message.contains("far.tif") && message.contains("covers none"), "{message}");
    assert_eq!(digest(&world), before);
}

#[test]
fn a_plain_picture_is_stretched_over_its_import_with_north_up() {
    let folder = prepared("np.save('a.npy', smooth / 10)");
    let corners = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [9, 9, 9, 0]];
    let picture = folder.path().join("a.png");
    fs::write(&picture, png(2, 2, png::ColorType::Rgba, corners.as_flattened())).unwrap();
    let bare = from_above(&world_of(&folder, &["a.npy"]));
    let world = Import::new(folder.path().join("a.npy")).drape(picture).into_world().unwrap();
    for ([x, z], color) in from_above(&world) {
        let [red, green, blue, alpha] = corners[(z / 20 * 2 + x / 25) as usize];
        assert_eq!(color, if alpha == 0 { bare[&[x, z]] } else { [red, green, blue] }, "{x}, {z}");
    }
}
