//! The generators of plants and rocks.

use std::collections::HashSet;

use budwood_generators::Species;
use budwood_world::{Model, Role};
use glam::I64Vec3;

/// How many cells that `is_wanted` can be reached from the anchor through their faces, and how many there are.
fn joined(model: &Model, is_wanted: impl Fn(Role) -> bool) -> [usize; 2] {
    let mut left = Vec::from_iter(model.to_dense().unwrap().into_iter().map(is_wanted));
    let size = model.size();
    let all = left.iter().filter(|&&it| it).count();
    let mut pending = vec![model.anchor()];
    let mut reached = 0;
    while let Some(cell) = pending.pop() {
        let is_inside = cell.min_element() >= 0 && cell.cmplt(size).all();
        let index = || ((cell.x * size.y + cell.y) * size.z + cell.z) as usize;
        if is_inside && std::mem::take(&mut left[index()]) {
            reached += 1;
            pending.extend(I64Vec3::AXES.into_iter().flat_map(|step| [cell + step, cell - step]));
        }
    }
    [reached, all]
}

#[test]
fn each_is_one_piece_of_the_height_asked_for_and_stands_on_its_anchor() {
    for &species in Species::ALL {
        for (seed, height) in (0..).zip((2..12).chain([15, 22, 29, 36, 43, 50, 77])) {
            let entity = species.grow(seed, height).unwrap();
            let model = &entity.model;
            let id = &entity.id;
            assert_eq!((model.size().y, model.anchor().y), (height.into(), 0), "{id}");
            let [reached, all] = joined(model, |role| role != Role::AIR);
            assert_eq!(reached, all, "{id}");
            assert_eq!((&entity.kind[..], model.roles()), (species.kind(), &species.roles()[..]));
        }
    }
}

#[test]
fn a_large_oak_has_limbs_that_fork_under_an_airy_crown() {
    let oak = Species::Broadleaf.grow(3, 160).unwrap().model;
    let is_bark = |role| [oak.role("bark.dark"), oak.role("bark.light")].contains(&role);
    let [reached, bark] = joined(&oak, is_bark);
    assert_eq!(reached, bark);
    // Each piece of wood in a level has a cell with none before it along x or z.
    let pieces = |y| {
        let is_wood = |x, z| is_bark(oak.get([x, y, z]).unwrap());
        let cells = (0..oak.size().x).flat_map(|x| (0..oak.size().z).map(move |z| (x, z)));
        cells.filter(|&(x, z)| is_wood(x, z) && !is_wood(x - 1, z) && !is_wood(x, z - 1)).count()
    };
    assert!(pieces(24) < 8 && pieces(100) > 30, "{} and {}", pieces(24), pieces(100));
    let voxels = oak.voxel_count().unwrap();
    assert!(voxels > 3 * bark as u64 && voxels * 5 < oak.size().element_product() as u64);
}

#[test]
fn seeds_differ_and_heights_out_of_range_are_errors() {
    for &species in Species::ALL {
        let grow = |seed| species.grow(seed, 24).unwrap().model.snapshot().digest().unwrap();
        assert_eq!(HashSet::<_>::from_iter((0..12).map(|seed| grow(seed).to_string())).len(), 12);
        let limit = species.max_height();
        for height in [0, 1, limit + 1] {
            let message = species.grow(0, height).unwrap_err().to_string();
            assert!(message.contains(&format!("{limit} voxels tall, not {height}")), "{message}");
        }
    }
}

#[test]
fn each_species_is_frozen() {
    let digest = |species: &Species| {
        species.grow(1, 90).unwrap().model.snapshot().digest().unwrap().to_string()[..8].to_owned()
    };
    assert_eq!(
        Vec::from_iter(Species::ALL.iter().map(digest)).join(" "),
        "263508d3 7e70a0ee 95e29e2f 3e8cc141 d610ea50 bc165c9b 18c824f9 23104b79"
    );
}
