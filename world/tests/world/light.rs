//! Block light, against a flood of a dense grid.

use budwood_octree::{Axis, Region, Shape};
use budwood_world::{Block, BlockLight, BlockShape, Stance, Stroke, World};
use glam::I64Vec3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{change, cube, fill, id, places};

const UP: Stance = Stance::UPRIGHT;

fn put(world: &mut World, block: &str, stance: Stance, at: I64Vec3) {
    change(world, |edit| edit.build(block, stance, Stroke::Set(at)));
}

/// Relaxes every cell of a region fifteen times. Nothing outside it may give off light.
fn flooded(world: &World, region: Region) -> Vec<[u8; 3]> {
    let mut cells = vec![([0; 3], false); region.volume() as usize];
    let describe = |voxel: budwood_octree::Voxel| {
        let block = voxel.material().and_then(|id| world.palette().blocks(id).next());
        (block.map_or([0; 3], |it| it.block.light), voxel.is_ground())
    };
    world.snapshot().reader().read_with(region, &mut cells, describe).unwrap();
    let mut levels: Vec<_> = cells.iter().map(|cell| cell.0).collect();
    let strides = [region.size().y * region.size().z, region.size().z, 1].map(|it| it as usize);
    for _ in 0..15 {
        for (index, at) in places(region).enumerate() {
            for axis in (0..3).filter(|&axis| at[axis] > region.min()[axis]) {
                for (to, from) in [(index, index - strides[axis]), (index - strides[axis], index)] {
                    if !cells[to].1 {
                        levels[to] = [0, 1, 2]
                            .map(|it| levels[to][it].max(levels[from][it].saturating_sub(1)));
                    }
                }
            }
        }
    }
    levels
}

#[test]
fn after_any_edit_undo_or_move_of_the_range_it_equals_a_fresh_flood() {
    let random = &mut SmallRng::seed_from_u64(3);
    let mut world = World::new();
    let mut light = BlockLight::new();
    let whole = cube(-24, 24);
    let mut lit = 0;
    for _ in 0..70 {
        let at = I64Vec3::ZERO.map(|_| random.random_range(-9..9));
        let size = I64Vec3::ZERO.map(|_| random.random_range(1..14));
        match random.random_range(0..9) {
            choice @ 0..3 => {
                put(&mut world, ["basic:torch", "basic:crystal", "basic:lantern"][choice], UP, at)
            }
            3..7 => {
                let shape =
                    Shape::cuboid(Region::new(at - size / 2, at - size / 2 + size).unwrap());
                let material = id([0, 0, 1, 1, 10][random.random_range(0..5)]);
                change(&mut world, |edit| edit.fill(&shape, material));
            }
            7 if world.palette().blockset("basic").is_some() => {
                let mut block = Block::new(BlockShape::Pole, 0);
                block.light = [0; 3].map(|_| random.random_range(0..16));
                change(&mut world, |edit| edit.set_block("basic", "crystal", block).map(drop));
            }
            _ => drop(world.undo().unwrap()),
        }
        let shift = I64Vec3::ZERO
            .map(|_| if random.random_ratio(1, 5) { random.random_range(-4..5) * 16 } else { 0 });
        let range = Region::new(shift - 32, shift + 32).unwrap();
        light.update(&world.snapshot(), world.palette(), range).unwrap();
        for (at, levels) in places(whole).zip(flooded(&world, whole)) {
            assert_eq!(light.get(at), if range.contains(at) { levels } else { [0; 3] }, "at {at}");
            lit += usize::from(light.get(at) != [0; 3]);
        }
    }
    assert!(lit > 200_000, "{lit}");
}

#[test]
fn two_slabs_stop_it_as_a_cube_does_and_one_does_not() {
    let far = I64Vec3::splat((1 << 60) - 9);
    let mut world = World::new();
    let mut light = BlockLight::new();
    fill(&mut world, Region::new(far - 8, far + 8).unwrap(), 1);
    change(&mut world, |edit| (0..4).try_for_each(|x| edit.set(far + I64Vec3::X * x, id(0))));
    put(&mut world, "basic:torch", UP, far);
    let mut beyond = |world: &World| {
        light.update(&world.snapshot(), world.palette(), BlockLight::range_around(far)).unwrap();
        light.get(far + I64Vec3::X * 3)[0]
    };
    put(&mut world, "basic:stone_slab", UP, far + I64Vec3::X);
    assert_eq!(beyond(&world), 11);
    change(&mut world, |edit| {
        edit.build("basic:brick_slab", UP.flipped(Axis::Y), Stroke::Merge(far + I64Vec3::X))
    });
    assert_eq!(beyond(&world), 0);
    let error = light.update(&world.snapshot(), world.palette(), cube(0, 1025)).unwrap_err();
    assert!(error.to_string().contains("1025"));
}
