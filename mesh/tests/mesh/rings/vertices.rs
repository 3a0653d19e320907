//! What packed vertices say, beside the world's own light and the plain mesher.

use std::collections::HashSet;

use budwood_mesh::{ChunkMesher, Purpose, RingMesh};
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{BlockLight, Focus, Side, SkyLight, Stance, Stroke, World};
use glam::{I64Vec3, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::screen::Screen;
use super::{STONE, change, view};

fn first_chunk(world: &World) -> RingMesh {
    let mut screen = Screen::default();
    screen.apply(view(0.0, 1).flush(world, &[Focus::new([32; 3], 120.0)]).unwrap());
    screen.meshes.into_values().find(|mesh| mesh.origin == I64Vec3::ZERO).unwrap()
}

#[test]
fn every_corner_of_every_face_has_the_light_and_the_occlusion_of_the_cells_before_it() {
    let random = &mut SmallRng::seed_from_u64(6);
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.fill(&Shape::cuboid(Region::new([-40, 0, -40], [100, 3, 100])?), STONE)?;
        // A roof that is far out of the view.
        edit.fill(
            &Shape::cuboid(Region::new([-90, 1 << 40, -90], [30, (1 << 40) + 1, 41])?),
            STONE,
        )?;
        for number in 0..160 {
            let at = I64Vec3::ZERO.map(|_| random.random_range(-14..78));
            let size = I64Vec3::ZERO.map(|_| [1, 2, 6, 25][random.random_range(0..4)]);
            match number % 8 {
                0 => edit.build("basic:crystal", Stance::UPRIGHT, Stroke::Set(at))?,
                1 => edit.build("basic:lantern", Stance::UPRIGHT, Stroke::Set(at))?,
                _ => edit.fill(
                    &Shape::cuboid(Region::new(at, at + size)?),
                    MaterialId::from_u8(number % 2),
                )?,
            }
        }
        Ok(())
    });
    let mut lamps = BlockLight::new();
    lamps.update(&world.snapshot(), world.palette(), BlockLight::range_around([0; 3])).unwrap();
    let mut sky = SkyLight::new();
    sky.update(&world.snapshot(), world.palette()).unwrap();
    let mut reader = world.snapshot().reader();
    let mut expected = |corner: I64Vec3, side: Side| {
        let [u, v] = [1, 2].map(|turn| I64Vec3::AXES[(side.axis() + turn) % 3]);
        let first = corner + side.step().as_i64vec3().min(I64Vec3::ZERO);
        let mut open = vec![first, first - u, first - v, first - u - v];
        open.retain(|&cell| !reader.get(cell).unwrap().is_ground());
        let is_pinched = matches!(open[..], [a, b] if a.manhattan_distance(b) == 2);
        let mut sums = [0.0; 4];
        for &cell in &open {
            let levels = lamps.get(cell).into_iter().chain([sky.get(cell).unwrap()]);
            sums.iter_mut().zip(levels).for_each(|(sum, level)| *sum += f32::from(level));
        }
        let [red, green, blue, sky] = sums.map(|sum| (sum / open.len() as f32).round());
        [red, green, blue, sky, (4 - open.len() + usize::from(is_pinched)) as f32]
    };

    // Corners inside a merged face have no vertex, and must get the right values by interpolation.
    let mesh = first_chunk(&world).opaque;
    let mut seen = HashSet::new();
    let mut inner = 0;
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let vertices = triangle.map(|index| mesh.vertices[index as usize]);
        if !world.palette().voxel(vertices[0].material()).unwrap().is_ground() {
            continue;
        }
        let [a, b, c] = vertices.map(|it| it.position());
        let normal = (b - a).cross(c - a);
        assert_eq!(vertices[0].normal(), normal.normalize().round());
        let min = a.min(b).min(c).as_i64vec3();
        let size = a.max(b).max(c).as_i64vec3() - min + 1;
        for index in 0..size.element_product() {
            let corner = min + I64Vec3::new(index, index / size.x, index / size.x / size.y) % size;
            let share = |p: Vec3, q: Vec3| {
                (q - p).cross(corner.as_vec3() - p).dot(normal) / normal.dot(normal)
            };
            let shares = [share(b, c), share(c, a), share(a, b)];
            if shares.iter().all(|&it| it >= 0.0) {
                let values = vertices.map(|it| {
                    let [red, green, blue] = it.block_light();
                    [red, green, blue, it.sky_light(), it.occlusion()]
                });
                let wanted = expected(
                    corner,
                    Side::towards(normal.signum().as_ivec3() * normal.abs().as_ivec3()),
                );
                for (channel, wanted) in wanted.into_iter().enumerate() {
                    let value: f32 =
                        (0..3).map(|it| shares[it] * f32::from(values[it][channel])).sum();
                    assert!(
                        (value - wanted).abs() < 1e-3,
                        "{value} for {wanted} in {channel} at {corner}"
                    );
                    seen.insert((channel, wanted as u8));
                }
                inner += usize::from(!shares.contains(&1.0));
            }
        }
    }
    assert!(inner > 5000 && seen.len() > 55, "{inner} corners, {} values", seen.len());
}

#[test]
fn tiles_blends_and_normals_are_those_of_the_plain_mesher() {
    let mut world = World::new();
    change(&mut world, |edit| {
        let sideways = Stance::new(Default::default(), Side::Right);
        for (x, block) in (0..).zip(["log", "brick_ramp", "stone_slab", "window", "torch"]) {
            edit.build(&format!("basic:{block}"), sideways, Stroke::Set([3 * x + 1, 1, 1].into()))?;
        }
        edit.build("basic:sand", Stance::UPRIGHT, Stroke::Set([30, 1, 1].into()))?;
        edit.build("basic:grass", Stance::UPRIGHT, Stroke::Set([31, 1, 1].into()))
    });
    let mesher = ChunkMesher::new(world.palette(), Purpose::Drawing);
    let plain = mesher.mesh(&world.snapshot().reader(), [0; 3]).unwrap().unwrap();
    let packed = first_chunk(&world);
    let mut blended = 0;
    for (plain, packed) in [(plain.opaque, packed.opaque), (plain.transparent, packed.transparent)]
    {
        assert_eq!(plain.indices.len(), packed.indices.len());
        for index in 0..plain.positions.len() {
            let blend = plain.blends.get(index).copied().filter(|it| it.1 > 0.0);
            blended += usize::from(blend.is_some());
            assert!(packed.vertices.iter().any(|it| {
                it.position().abs_diff_eq(plain.positions[index].into(), 1e-3)
                    && it.normal().abs_diff_eq(plain.normals[index].into(), 0.01)
                    && it.uv().abs_diff_eq(plain.uvs[index].into(), 1e-3)
                    && (it.material(), it.region())
                        == (plain.materials[index], plain.regions[index])
                    && Some(it.blend()).filter(|it| it.1 > 0.0) == blend
            }));
        }
    }
    assert!(blended >= 8);
}
