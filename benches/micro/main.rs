//! Microbenchmarks, for seeing what one change does to one operation.

use std::hint::black_box;
use std::time::Duration;

use budwood_benches::{Grid, mix};
use budwood_octree::backend::Patch;
use budwood_octree::{
    Contents, Field, Level, MaterialId, Point, Qef, Ray, Record, Region, Shape, Snapshot, Store,
    Transaction, Voxel,
};
use criterion::{BatchSize, Criterion, Throughput};
use glam::{DVec3, I64Vec3};

const STONE: Voxel = Voxel::ground(MaterialId::from_u8(1));
const POINTS: u32 = 10_000;

/// A terrain 256 wide, in a store of its own.
struct Land {
    store: Store,
    voxels: Snapshot,
}

impl Land {
    fn empty() -> Self {
        let mut store = Store::new();
        Self { voxels: store.empty(Voxel::AIR), store }
    }

    fn of(grid: &Grid) -> Self {
        let mut land = Self::empty();
        land.edit(|edit| write(edit, grid));
        land
    }

    fn edit(&mut self, change: impl FnOnce(&mut Transaction<'_>) -> budwood_octree::Result<()>) {
        let mut edit = self.store.edit(&self.voxels).expect("its own snapshot");
        change(&mut edit).expect("a valid edit");
        self.voxels = edit.finish().expect("room in memory");
    }
}

fn write(edit: &mut Transaction<'_>, grid: &Grid) -> budwood_octree::Result<()> {
    let region = Region::new(grid.origin(), grid.origin() + grid.size())?;
    edit.write_with(region, grid.materials(), |id| Ok(Some(Voxel::ground(MaterialId::from_u8(id)))))
}

fn grid() -> Grid {
    Grid::terrain(256)
}

fn ball(radius: f64) -> Shape {
    Shape::sphere(Point::center_of([0, budwood_benches::height(0, 0), 0]), radius)
}

/// Times `work` on a new land each time, so that it does not find its nodes interned.
fn on_new<T>(criterion: &mut Criterion, name: &str, new: impl Fn() -> T, work: impl Fn(&mut T)) {
    criterion.bench_function(name, |it| it.iter_batched_ref(&new, &work, BatchSize::PerIteration));
}

fn addresses(criterion: &mut Criterion) {
    let points = grid().uniform_points(POINTS, 1);
    let mut group = criterion.benchmark_group("address");
    group.throughput(Throughput::Elements(POINTS.into()));
    group.bench_function("corner", |it| {
        it.iter(|| points.iter().map(|&at| black_box(Level::CHUNK).corner_of(at)).sum::<I64Vec3>())
    });
    let mut far = Land::empty();
    far.edit(|edit| edit.set(Region::ALL.min(), STONE).and(edit.set([0; 3], STONE)));
    let reader = far.voxels.reader();
    group.bench_function("descend 56 levels", |it| {
        it.iter(|| points.iter().for_each(|&at| _ = black_box(reader.node_at(at, Level::CHUNK))))
    });
}

fn growth(criterion: &mut Criterion) {
    let small = || {
        let mut land = Land::empty();
        land.edit(|edit| edit.set([0; 3], STONE));
        land
    };
    on_new(criterion, "growth/to level 62", small, |land| {
        land.edit(|edit| edit.set(Region::ALL.min(), STONE))
    });
}

fn gets(criterion: &mut Criterion) {
    let grid = grid();
    let points = grid.surface_points(POINTS, 2, 1.0);
    let mut reader = Land::of(&grid).voxels.reader();
    let mut group = criterion.benchmark_group("get");
    group.throughput(Throughput::Elements(POINTS.into()));
    group.bench_function("one by one", |it| {
        it.iter(|| points.iter().for_each(|&at| _ = black_box(reader.get(at))))
    });
    group.bench_function("batched", |it| it.iter(|| reader.get_all(&points)));
    let region = Region::clamped([-64; 3], [64; 3]);
    let mut voxels = vec![STONE; 128 * 128 * 128];
    group.throughput(Throughput::Elements(voxels.len() as u64));
    group.bench_function("box", |it| it.iter(|| reader.read(region, &mut voxels)));
}

fn edits(criterion: &mut Criterion) {
    let grid = grid();
    let land = || Land::of(&grid);
    let points = grid.surface_points(POINTS, 3, 1.0);
    on_new(criterion, "set/one", land, |land| land.edit(|edit| edit.set(points[0], Voxel::AIR)));
    on_new(criterion, "set/10,000", land, |land| {
        land.edit(|edit| points.iter().try_for_each(|&at| edit.set(at, STONE)))
    });
    on_new(criterion, "fill/ball", land, |land| {
        land.edit(|edit| edit.fill(&ball(32.0), Voxel::AIR))
    });
    on_new(criterion, "fill/smooth ball", land, |land| {
        land.edit(|edit| edit.fill_smooth(&Field::of(&ball(32.0))?, STONE))
    });
    let huge = Shape::cuboid(Region::clamped([-3 << 48 | 5; 3], [1 << 49 | 77; 3]));
    on_new(criterion, "fill/box 2^50 wide", Land::empty, |land| {
        land.edit(|edit| edit.fill(&huge, STONE))
    });
}

fn interning(criterion: &mut Criterion) {
    let grid = grid();
    let source = Land::of(&grid).voxels;
    on_new(criterion, "intern/array, all new", Land::empty, |land| {
        land.edit(|edit| write(edit, &grid))
    });
    let known = || {
        let mut land = Land::of(&grid);
        land.voxels = land.store.empty(Voxel::AIR);
        land
    };
    on_new(criterion, "intern/array, all known", known, |land| {
        land.edit(|edit| write(edit, &grid))
    });
    on_new(criterion, "intern/another store's tree", Store::new, |store| {
        _ = black_box(store.adopt(&source))
    });
}

fn diffs(criterion: &mut Criterion) {
    for (name, radius) in [("diff/one voxel", 0.0), ("diff/ball", 32.0)] {
        let mut land = Land::of(&grid());
        let before = land.voxels.clone();
        land.edit(|edit| edit.fill(&ball(radius), Voxel::AIR));
        criterion
            .bench_function(name, |it| it.iter(|| before.diff(&land.voxels, Region::ALL).totals()));
    }
}

fn commits(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().expect("a folder");
    let mut land = Land::of(&grid());
    let mut count = 0;
    land.store.save_as(folder.path().join("land.bud")).expect("room on disk");
    criterion.bench_function("commit/one voxel", |it| {
        it.iter(|| {
            count += 1;
            land.edit(|edit| edit.set([count % 128, 120, count / 128], STONE));
            let contents =
                Contents { bytes: Vec::new(), trees: vec![land.voxels.clone()], links: Vec::new() };
            land.store.set_section(1, Some(Record::new(contents)));
            land.store.commit().expect("room on disk")
        })
    });
}

fn rays(criterion: &mut Criterion) {
    let reader = Land::of(&grid()).voxels.reader();
    let ray = |origin: DVec3, direction| {
        Ray::new(Point::new([0; 3], origin), direction).expect("a valid ray")
    };
    let tilt = |pixel: u32| {
        DVec3::new(
            (pixel % 8 + pixel / 64 % 8 * 8).into(),
            0.0,
            (pixel / 8 % 8 + pixel / 512 * 8).into(),
        ) / 600.0
    };
    let tiles =
        Vec::from_iter((0..4096).map(|it| {
            ray(DVec3::new(-100.3, 90.7, -100.1), DVec3::new(1.0, -1.0, 1.0) + tilt(it))
        }));
    let random =
        |seed: u32| DVec3::from([0, 1, 2].map(|axis| f64::from(mix(3 * seed + axis) as i32) / 2e9));
    let scattered = Vec::from_iter(
        (0..4096).map(|it| ray((random(it) * 100.0).with_y(60.5), random(it + 4096))),
    );
    let mut group = criterion.benchmark_group("rays");
    group.throughput(Throughput::Elements(4096));
    group.bench_function("in tiles", |it| it.iter(|| reader.cast_all(&tiles)));
    group.bench_function("scattered", |it| it.iter(|| reader.cast_all(&scattered)));
    group.bench_function("one by one", |it| {
        it.iter(|| scattered.iter().for_each(|ray| _ = black_box(reader.cast(ray))))
    });
}

fn vertex_fit(criterion: &mut Criterion) {
    let mut land = Land::empty();
    land.edit(|edit| edit.fill_smooth(&Field::of(&Shape::sphere([16; 3], 14.3))?, STONE));
    let reader = land.voxels.reader();
    let region = Region::clamped([0; 3], [32; 3]);
    let mut patch = Patch::new();
    patch.fit(&reader, region, &Qef::default()).expect("a small box");
    let mut group = criterion.benchmark_group("vertex fit");
    group.throughput(Throughput::Elements(patch.vertices().len() as u64));
    group.bench_function("ball", |it| it.iter(|| patch.fit(&reader, region, &Qef::default())));
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for group in [addresses, growth, gets, edits, interning, diffs, commits, rays, vertex_fit] {
        group(&mut criterion);
    }
    criterion.final_summary();
}
