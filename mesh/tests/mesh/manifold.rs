//! Any voxels give a closed, consistently wound manifold.

use budwood_mesh::{Error, Mesh, Method, Options, extract};
use budwood_octree::{Axis, Chunk, Crossing, Edge, MaterialId, Region, Shape, Snapshot, Voxel};
use glam::I64Vec3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{METHODS, SITES, assert_manifold, built, ground, meshed, smooth, vector};

fn places(size: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    (0..size.element_product())
        .map(move |n| I64Vec3::new(n, n / size.x, n / size.x / size.y) % size)
}

/// Noise in a cube around `site`, with a random crossing on that share of the edges.
pub(crate) fn noise(seed: u64, site: I64Vec3, density: f64, smoothness: f64) -> Snapshot {
    let produce = |chunk: &mut Chunk<Voxel>| {
        let random = &mut SmallRng::seed_from_u64(seed);
        for at in places(I64Vec3::splat(14)).map(|at| site + at - 7) {
            chunk.set(
                at,
                ground(u16::from(random.random_bool(density)) * random.random_range(1..3)),
            );
            for axis in Axis::ALL {
                let crossing = Crossing::new(random.random(), vector(random, 1.0).as_vec3())?;
                if random.random_bool(smoothness) {
                    chunk.set_crossing(Edge::new(at, axis), crossing);
                }
            }
        }
        Ok::<_, budwood_octree::Error>(())
    };
    let chunks = places(I64Vec3::splat(2)).map(|corner| site - corner);
    built(|edit| edit.write_chunks(chunks, produce, |voxel| Ok(Some(voxel))).unwrap())
}

#[test]
fn every_pattern_of_two_cells_is_manifold_along_every_axis() {
    for axis in Axis::ALL {
        // Three voxels of air keep the patterns apart, and some straddle the patches' walls.
        let snapshot = built(|edit| {
            for (pattern, corner) in places(I64Vec3::splat(16)).enumerate() {
                for (bit, at) in places(axis.unit() + 2).enumerate() {
                    edit.set(corner * 7 + at - 50, ground((pattern >> bit & 1) as u16)).unwrap();
                }
            }
        });
        let euler_numbers = METHODS.map(|method| {
            let mesh = meshed(&snapshot, |options| options.method = method);
            let is_exact = matches!(method, Method::Dual | Method::Blocks);
            assert!(!is_exact || mesh.volume() == 4096.0 * 6.0);
            assert_manifold(&mesh)
        });
        assert_eq!(euler_numbers, [euler_numbers[0]; 4]);
    }
}

#[test]
fn random_grids_are_manifold_by_every_method_at_every_level_and_in_any_box() {
    for seed in 0..9 {
        let site = SITES[seed as usize % 3];
        let snapshot = noise(seed, site, [0.3, 0.5, 0.8][seed as usize / 3], 0.8);
        let region = Region::new(site - I64Vec3::new(5, 9, 2), site + 6).unwrap();
        for (method, region) in METHODS.into_iter().flat_map(|m| [(m, Region::ALL), (m, region)]) {
            let euler_numbers =
                [(0, None), (0, Some(0.7)), (1, None), (3, Some(0.1))].map(|(lod, error)| {
                    let mut options = Options::default();
                    options.method = method;
                    options.lod = lod;
                    options.error = error;
                    assert_manifold(&extract(&snapshot, region, &options).unwrap())
                });
            assert!(method == Method::Blocks || euler_numbers == [euler_numbers[0]; 4]);
        }
    }
}

#[test]
fn blocks_have_exactly_their_volume_and_each_material_its_area() {
    for (seed, site) in (0..).zip(SITES) {
        let snapshot = noise(seed, site, 0.85, 0.0);
        let voxels = snapshot.census().unwrap().voxels() as f64;
        let [dual, merged] = [Method::Dual, Method::Blocks]
            .map(|method| meshed(&snapshot, |options| options.method = method));
        let area_of_first = |mesh: &Mesh| -> f64 {
            let triangles = mesh.corners().zip(&mesh.materials).filter(|(_, id)| id.get() == 1);
            triangles.map(|([a, b, c], _)| (b - a).cross(c - a).length()).sum()
        };
        assert_eq!([dual.volume(), merged.volume()], [voxels; 2]);
        assert_eq!(area_of_first(&dual), area_of_first(&merged));
        assert!(merged.corners().all(|[a, b, c]| (b - a).cross(c - a).length() >= 1.0));
    }
}

#[test]
fn a_box_of_blocks_is_twelve_triangles_at_any_level() {
    let region = Region::new([-64, -16, 0], [136, 48, 8]).unwrap();
    let snapshot = built(|edit| edit.fill(&Shape::cuboid(region), ground(1)).unwrap());
    for lod in 0..4 {
        let mesh =
            meshed(&snapshot, |options| (options.method, options.lod) = (Method::Blocks, lod));
        let lowest =
            mesh.positions.iter().map(|at| mesh.origin + at.as_i64vec3()).reduce(I64Vec3::min);
        assert_eq!(
            (mesh.triangles.len(), mesh.volume(), lowest),
            (12, 102_400.0, Some(region.min()))
        );
    }
}

#[test]
fn a_box_cuts_a_closed_piece_from_endless_ground_and_water_has_its_own_shell() {
    let water = MaterialId::new(9).unwrap();
    let snapshot = built(|edit| {
        let below = |y| Shape::cuboid(Region::clamped([i64::MIN; 3], [i64::MAX, y, i64::MAX]));
        edit.fill(&below(3), Voxel::open(water))
            .and_then(|()| edit.fill(&below(0), ground(1)))
            .unwrap();
    });
    let region = Region::new([-70, -200, 1 << 59], [30, 9, (1 << 59) + 10]).unwrap();
    let mut options = Options::default();
    let both = extract(&snapshot, region, &options).unwrap();
    assert_eq!((both.origin, both.volume(), assert_manifold(&both)), (region.min(), 203_000.0, 4));
    assert!(both.materials.contains(&water));
    options.ground_only = true;
    assert_eq!(extract(&snapshot, region, &options).unwrap().volume(), 200_000.0);
    options.open = true;
    let open = extract(&snapshot, region, &options).unwrap();
    assert_eq!((open.area(), open.topology().boundary_edges), (1000.0, 220));
    assert!(matches!(extract(&snapshot, Region::ALL, &options), Err(Error::TooLarge)));
}

#[test]
fn what_cannot_be_meshed_is_refused_and_nothing_gives_an_empty_mesh() {
    let apart = built(|edit| {
        [0, 1 << 50].into_iter().try_for_each(|x| edit.set([x, 0, 0], ground(1))).unwrap()
    });
    let refusal = |choose: fn(&mut Options)| {
        let mut options = Options::default();
        choose(&mut options);
        extract(&apart, Region::ALL, &options).unwrap_err()
    };
    assert!(matches!(refusal(|_| ()), Error::TooWide(_)));
    assert!(matches!(refusal(|options| options.lod = 31), Error::InvalidLod(31)));
    assert!(matches!(
        refusal(|options| options.error = Some(f64::NAN)),
        Error::InvalidErrorBound(_)
    ));
    for method in METHODS {
        let mesh = meshed(&built(|_| ()), |options| (options.method, options.lod) = (method, 2));
        assert!(mesh.triangles.is_empty() && mesh.positions.is_empty());
    }
}

#[test]
fn any_number_of_threads_gives_the_same_mesh() {
    let snapshot = smooth(&Shape::capsule([-60, 0, 0], [50, 30, 9], 17.0));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| meshed(&snapshot, |options| options.error = Some(0.1)))
    });
    assert!(one == three);
}
