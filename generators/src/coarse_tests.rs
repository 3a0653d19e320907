//! The landscapes' coarse chunks, against their fine ones.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{COARSEST_LOD, Level, Store, Voxel};
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};
use parking_lot::Mutex;

use crate::vegetation::Flora;
use crate::{Smooth, Terrain};
use budwood_world::Error;
use budwood_world::Generator;
use budwood_world::Role;
use budwood_world::backend::generator_chunk;

/// One column of cells, seen from above.
#[derive(Clone, Copy, Debug)]
struct Aerial {
    ground: i64,
    water: Option<i64>,
    is_wooded: bool,
}

/// Looks at the cells that hold a column of voxels.
fn look(generator: &dyn Generator, lod: u8, column: I64Vec2) -> Result<Aerial, Error> {
    let roles = generator.roles();
    let cells = Mutex::new(Vec::new());
    let at = |y| I64Vec3::new(column.x, y, column.y);
    let produce = |chunk: &mut budwood_octree::Chunk<Role>| {
        let region = chunk.region();
        generator.fill(&mut generator_chunk(chunk, 0, &Default::default()))?;
        for y in (region.min().y..region.max().y).step_by(1 << lod) {
            cells.lock().extend(chunk.get(at(y)).map(|role| (y + (1 << lod), role)));
        }
        chunk.fill(region, Role::AIR);
        Ok::<_, Error>(())
    };
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let bare = generator.ground_height(column).expect("both landscapes have one");
    let heights = [bare - (4 << lod), bare, bare + 64, bare.max(0)].map(at);
    store.edit(&empty)?.write_coarse_chunks(lod, heights, produce, |_| Ok(None))?;

    let cells = cells.into_inner();
    let top = |is_wanted: &dyn Fn(usize) -> bool| {
        let wanted = cells.iter().filter(|(_, role)| role.0 > 0 && is_wanted(role.0 as usize - 1));
        wanted.map(|&(top, _)| top).max()
    };
    let earthy = roles.len() - Flora::roles().count();
    Ok(Aerial {
        ground: top(&|role| role < earthy && roles[role].id != "water").unwrap_or(i64::MIN / 2),
        water: top(&|role| roles[role].id == "water"),
        is_wooded: top(&|role| roles[role].id.contains(".leaf.")).is_some(),
    })
}

fn agrees_at_every_level(generator: &dyn Generator) -> Result<(), Error> {
    const PLACES: i64 = 64;
    let (eye, target) = generator.spawn();
    let ahead = (target.voxel() - eye.voxel()).xz();
    let eye = eye.voxel().xz();
    let places =
        (0..PLACES).map(|step| eye + ahead * step / 12 + ahead.perp() * (step % 7 - 3) / 2);
    for lod in 1..=COARSEST_LOD {
        let cell = 1 << lod;
        let level = Level::of_chunk(lod)?;
        let mut near = 0;
        let mut wet = [0; 3];
        let mut woods = [0; 2];
        for place in places.clone() {
            let corner = level.corner_of(I64Vec3::new(place.x, 0, place.y)).xz();
            let middle = corner + ((place - corner) & -cell) + cell / 2;
            let [fine, coarse] = [look(generator, 0, middle)?, look(generator, lod, middle)?];
            near += i64::from((fine.ground - coarse.ground).abs() <= cell * 3 / 2 + 1);
            if fine.water == Some(0) {
                assert!(coarse.water.is_none_or(|level| level == 0), "{lod}: {coarse:?}");
                wet[0] += 1;
                wet[1] += i64::from(coarse.water.is_some());
            }
            wet[2] += i64::from(fine.water.is_none() && coarse.water.is_some());
            woods = [woods[0] + i64::from(fine.is_wooded), woods[1] + i64::from(coarse.is_wooded)];
        }
        assert!(near * 10 >= PLACES * 9, "{lod}: the ground agrees at {near} places");
        assert!(wet[1] * 2 > wet[0] && wet[2] * 6 < PLACES, "{lod}: water {wet:?}");
        assert!(woods[1] > 0 && (woods[0] - woods[1]).abs() * 4 < PLACES, "{lod}: woods {woods:?}");
    }
    Ok(())
}

#[test]
fn terrain_agrees() -> Result<(), Error> {
    agrees_at_every_level(&Terrain::new(1))
}

#[test]
fn smooth_agrees() -> Result<(), Error> {
    agrees_at_every_level(&Smooth::new(1))
}
