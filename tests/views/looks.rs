//! Tiles, blending and block light in pictures.

use budwood::glam::{DVec3, UVec2};
use budwood::octree::{Axis, MaterialId, Point, Region, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{self, Camera, Options, Picture, Projection};
use budwood::world::{
    Atlas, Block, BlockShape, Blockset, Orientation, Side, Stance, Stroke, World,
};

use crate::{change, validated};

const UP: Stance = Stance::UPRIGHT;
const COLORS: [[u8; 4]; 4] =
    [[220, 0, 0, 255], [0, 220, 0, 255], [0, 0, 220, 255], [220, 220, 0, 255]];

/// Tiles 0 to 3 are red, green, blue and yellow. Tile 4 has a quarter of each, in reading order.
fn painted() -> World {
    let paint = |tile: u32, at: UVec2| {
        COLORS[if tile < 4 { tile } else { at.y / 4 * 2 + at.x / 4 } as usize]
    };
    let mut set = Blockset::new("t", Atlas::paint(8, 5, paint).unwrap()).unwrap();
    let mut add = |id, shape, tiles, blend: Option<&str>| {
        let mut block = Block::new(shape, 0);
        block.tiles = tiles;
        block.blend = blend.map(Into::into);
        set.set_block(id, block).unwrap();
    };
    add("quarters", BlockShape::Cube, [4; 6], None);
    add("axes", BlockShape::Cube, [0, 0, 1, 1, 2, 2], None);
    add("red", BlockShape::Slab, [0; 6], None);
    add("blue", BlockShape::Slab, [2; 6], None);
    add("clay", BlockShape::Cube, [0; 6], Some("earth"));
    add("moss", BlockShape::Cube, [1; 6], Some("earth"));
    let mut world = World::new();
    change(&mut world, |edit| edit.link_blockset(set));
    world
}

fn put(world: &mut World, block: &str, stance: Stance, at: [i64; 3]) {
    change(world, |edit| edit.build(block, stance, Stroke::Merge(at.into())));
}

/// Pictures of 16 x 16 by Vulkan and by the CPU, of a square that is lit from the front.
fn facing(
    renderer: &mut Renderer,
    world: &World,
    middle: [f64; 3],
    from: DVec3,
    height: f64,
) -> [Picture; 2] {
    let mut options = Options::default();
    options.size = UVec2::splat(16);
    options.sun = (from.normalize() + DVec3::Y * 0.6).normalize();
    let camera = Camera::new(Point::new([0; 3], DVec3::from(middle) + from), -from).unwrap();
    let camera = camera.with_projection(Projection::Orthographic { height }).unwrap();
    [
        renderer.draw(&world.scene(), &camera, &options).unwrap(),
        render::draw(&world.scene(), &camera, &options).unwrap(),
    ]
}

fn rgb(picture: &Picture, [x, y]: [usize; 2]) -> [u8; 3] {
    [0, 1, 2].map(|channel| picture.rgba()[4 * (16 * y + x) + channel])
}

/// The place in [`COLORS`] of the hue of a pixel.
fn hue(picture: &Picture, pixel: [usize; 2]) -> Option<usize> {
    let rgb = rgb(picture, pixel);
    let is_on = rgb.map(|it| it > rgb.into_iter().max().unwrap() / 2);
    COLORS.iter().position(|color| is_on == [0, 1, 2].map(|it| color[it] > 0))
}

#[test]
fn a_tile_is_upright_from_every_side_and_turns_with_its_block() {
    let lying = Stance::new(Orientation::default(), Side::Right);
    let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::Z, DVec3::NEG_Z]
        .map(|from| (UP, from, [0, 1, 2, 3]));
    let turned = [(UP.flipped(Axis::X), DVec3::Z, [1, 0, 3, 2]), (lying, DVec3::Z, [2, 0, 3, 1])];
    validated(|renderer| {
        for (stance, from, expected) in sides.into_iter().chain(turned) {
            let mut world = painted();
            put(&mut world, "t:quarters", stance, [0; 3]);
            for picture in facing(renderer, &world, [0.5; 3], 3.0 * from, 1.0) {
                let hues = [[3, 3], [12, 3], [3, 12], [12, 12]].map(|pixel| hue(&picture, pixel));
                assert_eq!(hues, expected.map(Some), "{stance:?} from {from}");
            }
        }
    });
}

#[test]
fn each_block_of_a_pair_has_its_own_tile_and_moving_one_uploads_no_node() {
    let mut world = painted();
    put(&mut world, "t:red", UP, [0; 3]);
    put(&mut world, "t:blue", UP.flipped(Axis::Y), [0; 3]);
    validated(|renderer| {
        let mut halves = |world: &World| {
            let pictures = facing(renderer, world, [0.5; 3], 3.0 * DVec3::Z, 1.0);
            (pictures.map(|it| [[8, 3], [8, 12]].map(|pixel| hue(&it, pixel))), renderer.stats())
        };
        let (hues, before) = halves(&world);
        assert_eq!(hues, [[Some(2), Some(0)]; 2]);
        change(&mut world, |edit| {
            edit.set_block("t", "red", Block::new(BlockShape::Slab, 1)).map(drop)
        });
        let (hues, after) = halves(&world);
        // The tree only grows, so its size tells whether it got a node.
        assert_eq!((hues, after.gpu_bytes), ([[Some(2), Some(1)]; 2], before.gpu_bytes));
        assert!(after.uploaded_bytes < 2048 && before.uploaded_bytes > 2048);
    });
}

#[test]
fn smooth_ground_takes_its_tiles_from_three_sides_and_a_blend_group_fades() {
    let mut world = painted();
    change(&mut world, |edit| {
        edit.build("t:axes", UP, Stroke::FillSmooth(Shape::sphere([0; 3], 7.0)))
    });
    put(&mut world, "t:clay", UP, [20, 0, 0]);
    put(&mut world, "t:moss", UP, [21, 0, 0]);
    validated(|renderer| {
        for (from, expected) in
            [([1.0, 0.0, 0.0], 0), ([0.0, 1.0, 0.0], 1), ([0.0, 0.0, 1.0], 2), ([1.0, 1.0, 0.0], 3)]
        {
            let [picture, _] = facing(renderer, &world, [0.0; 3], 12.0 * DVec3::from(from), 0.5);
            assert_eq!(hue(&picture, [8, 8]), Some(expected), "from {from:?}");
        }
        let [picture, _] = facing(renderer, &world, [21.0, 0.5, 0.5], 3.0 * DVec3::Z, 2.0);
        assert_eq!([1, 7, 8, 14].map(|x| hue(&picture, [x, 8])), [0, 3, 3, 1].map(Some));
    });
}

#[test]
fn a_shape_casts_its_own_shadow_even_from_under_water() {
    for medium in [0, 9] {
        let mut world = painted();
        change(&mut world, |edit| {
            edit.fill(
                &Shape::cuboid(Region::new([-40, -1, -40], [40, 0, 40])?),
                MaterialId::from_u8(14),
            )?;
            edit.fill(
                &Shape::cuboid(Region::new([-40, 15, -40], [40, 20, 40])?),
                MaterialId::from_u8(medium),
            )?;
            edit.build(
                "t:red",
                Stance::new(Orientation::default(), Side::Right),
                Stroke::Set([0, 17, 0].into()),
            )
        });
        let mut options = Options::default();
        options.size = UVec2::splat(16);
        options.sun = DVec3::Y;
        let camera = Camera::new(Point::new([0; 3], [0.5, 2.0, 0.5]), DVec3::NEG_Y).unwrap();
        let camera = camera.with_projection(Projection::Orthographic { height: 1.0 }).unwrap();
        let gpu = validated(|renderer| renderer.draw(&world.scene(), &camera, &options).unwrap());
        for picture in [gpu, render::draw(&world.scene(), &camera, &options).unwrap()] {
            let [shaded, lit] = [4, 12].map(|x| rgb(&picture, [x, 8])[0]);
            assert!(lit > shaded + 40, "{shaded}, {lit} under {medium}");
        }
    }
}

#[test]
fn a_crystal_lights_a_closed_room_in_its_colour_but_not_the_next() {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.fill(&Shape::cuboid(Region::new([-99; 3], [99; 3])?), MaterialId::from_u8(14))?;
        [0, 8].into_iter().try_for_each(|x| {
            edit.fill(&Shape::cuboid(Region::new([x, 0, 0], [x + 7, 5, 7])?), MaterialId::AIR)
        })
    });
    validated(|renderer| {
        let mut floors = |world: &World| {
            [5.5, 9.5].map(|x| {
                facing(renderer, world, [x, 0.0, 3.5], DVec3::Y, 1.0).map(|it| rgb(&it, [8, 8]))
            })
        };
        let [dark, next_door] = floors(&world);
        put(&mut world, "basic:crystal", UP, [3, 0, 3]);
        let [lit, still] = floors(&world);
        for (before, after) in dark.into_iter().zip(lit) {
            assert!(after[2] > before[2] + 50 && after[2] > after[0] + 40, "{before:?}, {after:?}");
        }
        assert_eq!(still, next_door);
        world.undo().unwrap();
        assert_eq!(floors(&world)[0], dark);
    });
}
