//! Files that are not as they were written.

use std::fs;

use budwood_octree::{MaterialId, Ray, Shape};
use budwood_vk::{Error, RendererOptions};
use budwood_world::{World, render::Lod};
use rand::{Rng, SeedableRng, rngs::SmallRng};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{scenes::*, validated, validated_with};

const BLOCK_WORDS: usize = 1024;
const HEAD_WORDS: usize = 2 * BLOCK_WORDS;

/// A world's file, to be changed under valid checksums.
struct Forgery {
    folder: TempDir,
    words: Vec<u32>,
}

impl Forgery {
    fn of(mut world: World) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("original.bud");
        world.save_as(&path).unwrap();
        Self { words: bytemuck::pod_collect_to_vec(&fs::read(path).unwrap()), folder }
    }

    /// Opens a copy in which `change` has had the words after the head.
    fn open(&self, change: impl FnOnce(&mut [u32])) -> budwood_world::Result<World> {
        let mut words = self.words.clone();
        change(&mut words[HEAD_WORDS..]);
        for (number, block) in (0..).zip(words[HEAD_WORDS..].chunks_exact_mut(BLOCK_WORDS)) {
            let (payload, end) = block.split_at_mut(BLOCK_WORDS - 2);
            let checksum = xxh3_64_with_seed(bytemuck::cast_slice(payload), number);
            end.copy_from_slice(&[checksum as u32, (checksum >> 32) as u32]);
        }
        // A file of its own, since a renderer may still have the last one mapped.
        let path = tempfile::NamedTempFile::new_in(&self.folder).unwrap().keep().unwrap().1;
        fs::write(&path, bytemuck::cast_slice(&words)).unwrap();
        World::open_read_only(path)
    }
}

#[test]
fn a_damaged_file_is_an_error_and_the_renderer_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hills.bud");
    let mut sound = saveable_hills(192);
    sound.save_as(&path).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    let path = folder.path().join("damaged.bud");
    fs::write(&path, bytes).unwrap();

    let damaged = World::open_read_only(&path).unwrap();
    let camera = perspective(point(9.3, 70.1, 5.7), [1.0, -2.0, 0.4]);
    let options = options(64, 64, Lod::Off);
    validated(|renderer| {
        let error = renderer.draw(&damaged.scene(), &camera, &options).unwrap_err();
        assert!(error.to_string().contains("damaged.bud: the file is damaged"), "{error}");
        let found = renderer.depths(&scene(&sound.snapshot()), &camera, &options).unwrap();
        assert_eq!(
            share_wrong(&found, &cpu_depths(&sound.snapshot(), &camera, &options), exact),
            0.0
        );
    });
}

#[test]
fn a_vast_tree_that_only_claims_to_hold_something_is_walked_once() {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    edit.fill(&cuboid([-(1 << 49) + 1; 3], [3; 3]), MaterialId::from_u8(1)).unwrap();
    edit.finish().unwrap();
    // Buds of stone become air, and bricks of air and stone become air and unset. Summaries stay.
    let hollow = Forgery::of(world).open(|words| {
        for word in words {
            *word = match *word {
                0x8001 => 0,
                0x8001_0000 => 0x7fff_0000,
                other => other,
            };
        }
    });
    let hollow = hollow.unwrap().snapshot();
    assert!(hollow.reader().root().summary().unwrap().has_ground());
    let ray = Ray::new([9, 8, 7], [-1.0; 3]).unwrap().within(4e6);
    assert_eq!(validated(|renderer| hits_of(renderer, &hollow, &[ray]).unwrap()), [None]);
}

#[test]
fn a_malformed_tree_with_valid_checksums_is_drawn_or_refused() {
    let mut world = saveable_hills(24);
    let mut edit = world.edit().unwrap();
    edit.fill(
        &cuboid([-(1 << 30), -99, -(1 << 30)], [1 << 30, -41, 1 << 30]),
        MaterialId::from_u8(9),
    )
    .unwrap();
    edit.finish().unwrap();
    assert_drawn_or_refused(world, 150);
}

#[test]
fn so_is_one_with_smooth_ground() {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    edit.fill_smooth(&Shape::sphere([4, 8, 5], 2.7), MaterialId::from_u8(2)).unwrap();
    edit.finish().unwrap();
    assert_drawn_or_refused(world, 50);
}

/// Changes a few words of a world's file, again and again.
fn assert_drawn_or_refused(world: World, rounds: usize) {
    let forgery = Forgery::of(world);
    let body = &forgery.words[HEAD_WORDS..];
    let used = Vec::from_iter((0..body.len()).filter(|&word| body[word] != 0));

    let random = &mut SmallRng::seed_from_u64(5);
    let camera = perspective(point(-20.3, 40.1, -15.7), [1.0, -1.5, 0.8]);
    let mut drawn = 0usize;
    let mut refused = 0;
    validated_with(RendererOptions::default().with_memory_budget(4 << 20), |renderer| {
        for lod in [Lod::Auto, Lod::Off].repeat(rounds) {
            let opened = forgery.open(|words| {
                for _ in 0..random.random_range(1..6) {
                    let [word, other] = [(); 2].map(|()| used[random.random_range(0..used.len())]);
                    let flipped = words[word] ^ 1 << random.random_range(0..32);
                    words[word] =
                        [words[other], flipped, random.random(), 0][random.random_range(0..4)];
                }
            });
            let Ok(world) = opened else { continue };
            let snapshot = world.snapshot();
            let options = options(16, 16, lod);
            let cast =
                hits_of(renderer, &snapshot, &Vec::from_iter(pixel_rays(&camera, options.size)));
            match renderer.draw(&world.scene(), &camera, &options).and(cast) {
                Ok(_) => drawn += 1,
                Err(Error::Octree(_) | Error::OverBudget { .. }) => refused += 1,
                Err(error) => panic!("{error}"),
            }
        }
    });
    assert!(drawn.min(refused) > rounds / 8, "{drawn} drawn, {refused} refused");
}
