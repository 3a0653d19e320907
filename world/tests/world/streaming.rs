//! The streamer, on a generator whose every voxel is known by formula.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use budwood_octree::{Point, Region, Shape, Voxel};
use budwood_world::{
    Chunk, Error, Focus, Generator, Random, Recipe, Result, Role, RoleDef, Shard, StreamOptions,
    Streamer, World,
};
use glam::{I64Vec2, I64Vec3};
use parking_lot::{Mutex, RwLock};

use crate::{change, cube, id, places, roles};

const FOREVER: Duration = Duration::MAX;

/// Ground below y = 0, of the role one more than the level of detail, under a speck that is placed at
/// random in each fine chunk. The chunk at x = 640 fails, and the one at 704 panics.
#[derive(Clone, Default)]
struct Plain {
    filled: Arc<Mutex<Vec<(I64Vec3, u8)>>>,
    /// Held by a test to stop the workers inside `fill`.
    gate: Arc<RwLock<()>>,
}

impl Generator for Plain {
    fn recipe(&self) -> Recipe {
        Recipe::new("plain", 1, 5)
    }

    fn roles(&self) -> Vec<RoleDef> {
        roles(8)
    }

    fn coarsest_lod(&self) -> u8 {
        7
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let corner = chunk.region().min();
        let lod = chunk.lod();
        self.filled.lock().push((corner, lod));
        drop(self.gate.read());
        match (corner.to_array(), lod) {
            ([640, 0, 0], 0) => return Err(Error::Generator("no data".into())),
            ([704, 0, 0], 0) => panic!("out of luck"),
            _ => {}
        }
        for column in chunk.columns(|_, _| i64::MIN..0) {
            chunk.fill(column, Role(1 + u16::from(lod)));
        }
        let mut random = chunk.random();
        if lod == 0 && corner.y == 0 {
            chunk.set(corner + I64Vec3::from([(); 3].map(|()| random.below(64) as i64)), Role(8));
        }
        Ok(())
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        (region.min().y >= 64).then_some(Role::AIR)
    }
}

fn start(threads: usize, capacity: usize, horizon: f64) -> (World, Streamer, Plain) {
    let plain = Plain::default();
    let mut options = StreamOptions::default();
    options.threads = threads;
    options.capacity = capacity;
    options.horizon = horizon;
    let world = World::generated(plain.clone()).unwrap();
    let streamer = Streamer::new(&world, options).unwrap();
    (world, streamer, plain)
}

fn settle(streamer: &mut Streamer, world: &mut World) {
    while streamer.step(world, FOREVER).unwrap() > 0 {
        streamer.wait(Duration::from_secs(1));
    }
}

fn chunks_within(point: impl Into<Point>, radius: f64) -> HashSet<I64Vec3> {
    let point = point.into();
    let corners = places(cube(-6, 7)).map(|step| (point.voxel() & -64i64) + step * 64);
    corners.filter(|&corner| (Point::from(corner + 32) - point).length() <= radius).collect()
}

/// The chunks of full detail that a world holds.
fn generated(world: &World) -> HashSet<I64Vec3> {
    let reader = world.snapshot().reader();
    let mut found = HashSet::new();
    let mut pending = vec![reader.root()];
    while let Some(node) = pending.pop().filter(|_| found.len() < 9999) {
        match node.bud() {
            Some(Voxel::UNSET) => {}
            _ if node.level().side() == 64 => drop(found.insert(node.origin())),
            _ => pending.extend(node.children().unwrap()),
        }
    }
    found
}

#[test]
fn a_chunks_context_depends_only_on_where_it_is() {
    struct Probe(mpsc::Sender<(I64Vec3, u64, Vec<Region>)>);
    impl Generator for Probe {
        fn recipe(&self) -> Recipe {
            Recipe::new("probe", 1, 0)
        }
        fn roles(&self) -> Vec<RoleDef> {
            Vec::new()
        }
        fn fill(&self, chunk: &mut Chunk) -> Result<()> {
            let columns = chunk.columns(|low: I64Vec2, high| 3..high.x - low.y).collect();
            self.0.send((chunk.coordinates(), chunk.random().bits(), columns)).unwrap();
            Ok(())
        }
    }
    let (sender, seen) = mpsc::channel();
    for at in [[0, 0, 0], [-1, 64, 0], [0, 0, 0]] {
        World::generated(Probe(sender.clone())).unwrap().get(at).unwrap();
    }
    let [first, other, again] = &seen.try_iter().collect::<Vec<_>>()[..] else { panic!() };
    assert!(
        first == again
            && first.1 != other.1
            && other.0 == I64Vec3::new(-1, 1, 0)
            && other.2.is_empty()
    );
    assert_eq!((first.2.len(), first.2[0]), (120, Region::new([4, 3, 0], [8, 7, 4]).unwrap()));
}

#[test]
fn focus_queues_a_ball_nearest_first_and_a_step_does_at_least_one() {
    let (mut world, mut streamer, plain) = start(0, 1, 0.0);
    let (sender, built) = mpsc::channel();
    streamer.on_built(move |world, region, _| {
        assert_ne!(world.snapshot().get(region.min()).unwrap(), Voxel::UNSET);
        sender.send(region.min() + 32).unwrap();
    });
    let point = I64Vec3::new(5, 20, -9);
    let later = I64Vec3::new(-20, 20, 9);
    let wanted = chunks_within(point, 150.0);
    assert_eq!(streamer.pending_within(point, 150.0), wanted.len(), "queued or not");
    streamer.focus(point, 150.0, None);
    assert_eq!(streamer.step(&mut world, Duration::ZERO).unwrap(), wanted.len() - 1);
    assert_eq!((streamer.pending(), streamer.resident()), (wanted.len() - 1, 1));
    assert_eq!(built.try_recv().unwrap(), I64Vec3::new(32, 32, -32));

    streamer.focus(later, 0.0, Some(400.0));
    settle(&mut streamer, &mut world);
    assert!(
        built.try_iter().map(|center| center.distance_squared(later)).is_sorted(),
        "ranked anew"
    );
    assert!(
        generated(&world) == wanted
            && streamer.ready_around(point, 150.0)
            && !streamer.ready_around(point, 200.0)
    );
    assert!(plain.filled.lock().iter().all(|(corner, _)| corner.y < 64), "sky costs no work");
    assert!(matches!(streamer.step(&mut World::new(), FOREVER), Err(Error::ForeignStreamer)));
}

#[test]
fn jitter_rebuilds_nothing_and_a_teleport_leaves_nothing_behind() {
    let (mut world, mut streamer, plain) = start(2, 8, 1000.0);
    for x in [0, 40, 0, 40, 0] {
        streamer.focus([x, 0, 0], 100.0, None);
        settle(&mut streamer, &mut world);
    }
    let filled = plain.filled.lock().clone();
    assert_eq!(filled.len(), filled.iter().collect::<HashSet<_>>().len());

    let far = I64Vec3::new(1 << 59, 0, -1 << 59);
    streamer.focus(far, 100.0, Some(0.0));
    settle(&mut streamer, &mut world);
    assert_eq!(generated(&world), chunks_within(far, 100.0));
    let drawn = world.scene().voxels.bounds().unwrap().unwrap();
    assert!(drawn.contains(far - 900) && drawn.size().max_element() < 4000, "{drawn:?}");
}

#[test]
fn any_number_of_threads_streams_what_a_bake_stores() {
    let mut baked = World::generated(Plain::default()).unwrap();
    baked.bake(cube(-64, 64), Shard::ALL).unwrap();
    for threads in [0, 1, 3] {
        let (mut world, mut streamer, _) = start(threads, 4, 300.0);
        streamer.focus([0; 3], 60.0, None);
        settle(&mut streamer, &mut world);
        assert_eq!(world.snapshot().digest().unwrap(), baked.stored().digest().unwrap());
    }
}

#[test]
fn only_the_capacity_is_out_and_a_late_chunk_neither_stays_nor_hides_an_edit() {
    let (mut world, mut streamer, plain) = start(3, 2, 0.0);
    let gate = plain.gate.write();
    streamer.focus([0, -64, 0], 60.0, None);
    while plain.filled.lock().len() < 2 {
        std::thread::yield_now();
    }
    assert_eq!((streamer.step(&mut world, FOREVER).unwrap(), plain.filled.lock().len()), (8, 2));
    change(&mut world, |edit| edit.fill(&Shape::cuboid(cube(-70, -60)), id(0)));

    // Both chunks at work are freed, and then wanted again.
    streamer.focus([0, 9000, 0], 0.0, None);
    streamer.focus([0, -64, 0], 60.0, None);
    drop(gate);
    settle(&mut streamer, &mut world);
    assert_eq!((plain.filled.lock().len(), streamer.resident()), (10, 8));
    assert_eq!(
        [[-61; 3], [-59; 3]].map(|at| world.snapshot().get(at).unwrap().is_ground()),
        [false, true]
    );
}

#[test]
fn a_failed_chunk_is_reported_once_and_tried_again_only_after_it_is_freed() {
    for threads in [0, 2] {
        let (mut world, mut streamer, _) = start(threads, 8, 0.0);
        let (sender, errors) = mpsc::channel();
        streamer.on_error(move |error| sender.send(error.to_string()).unwrap());
        let point = [704, 32, 32];
        let mut counts = Vec::new();
        let [over, beside] = [point, [704, -32, 32]].map(|at| streamer.when_ready(at, 40.0));
        for focus in [point, [705, 32, 32], [0; 3], point] {
            streamer.focus(focus, 80.0, None);
            settle(&mut streamer, &mut world);
            let mut texts: Vec<_> = errors.try_iter().collect();
            texts.sort();
            assert!(
                texts
                    .iter()
                    .zip(["no data", "out of luck"])
                    .all(|(text, cause)| text.contains(cause))
            );
            counts.push(texts.len());
        }
        assert_eq!((counts, streamer.pending_within(point, 40.0)), (vec![2, 0, 0, 2], 2));
        assert!(matches!(
            (over.result(), beside.result()),
            (Some(Err(Error::Chunk { .. })), Some(Ok(())))
        ));
    }
}

#[test]
fn readiness_can_be_awaited_and_cancelled() {
    struct Flag(AtomicBool);
    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let (mut world, mut streamer, _) = start(0, 1, 0.0);
    let [ready, cancelled, orphan] =
        [60.0, 60.0, 500.0].map(|radius| streamer.when_ready([0; 3], radius));
    let flag = Arc::new(Flag(AtomicBool::new(false)));
    let waker = Waker::from(flag.clone());
    let mut ready = pin!(ready);
    assert!(ready.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    cancelled.cancel();
    streamer.focus([0; 3], 120.0, None);
    for _ in 0..8 {
        assert!(!flag.0.load(Ordering::Relaxed));
        streamer.step(&mut world, Duration::ZERO).unwrap();
    }
    assert!(flag.0.load(Ordering::Relaxed) && streamer.pending() > 0);
    assert!(matches!(ready.poll(&mut Context::from_waker(&waker)), Poll::Ready(Ok(()))));
    drop(streamer);
    assert!(
        [cancelled, orphan].iter().all(|it| matches!(it.result(), Some(Err(Error::Cancelled))))
    );
}

#[test]
fn the_horizon_comes_first_and_never_has_a_hole_while_it_sharpens_or_moves() {
    let (mut world, mut streamer, _) = start(0, 1, 4000.0);
    let lods = |world: &World, x: i64| {
        let mut reader = world.scene().voxels.reader();
        let lod = |step: i64| reader.get([x, -1, step]).unwrap().material().map(|id| id.get() - 16);
        [0, 230, 420, 900, 1900, -3990].map(lod)
    };
    streamer.focus([0; 3], 256.0, None);
    while !streamer.has_horizon() {
        streamer.step(&mut world, Duration::ZERO).unwrap();
    }
    assert!(streamer.pending() > streamer.resident() && lods(&world, 0)[1] > Some(0));
    for x in [0, -150, -300] {
        streamer.focus([x, 0, 0], 256.0, Some(256.0));
        while streamer.step(&mut world, Duration::from_millis(1)).unwrap() > 0 {
            assert!(lods(&world, x).iter().all(Option::is_some));
        }
    }
    assert_eq!(lods(&world, -300), [0, 0, 1, 2, 3, 4].map(Some));
    assert_eq!(
        world.snapshot().get([0, -1, 900]).unwrap(),
        Voxel::UNSET,
        "stand-ins are only drawn"
    );
}

#[test]
fn exploring_writes_nothing_and_an_edit_outlasts_it_and_shows_from_afar() {
    let folder = tempfile::tempdir().unwrap();
    let mut options = StreamOptions::default();
    let path = folder.path().join("plain.bud");
    let (mut world, ..) = start(0, 1, 0.0);
    change(&mut world, |edit| {
        edit.fill(&Shape::cuboid(cube(-9, 9)), id(0)).and_then(|()| edit.set([0, 30, 0], id(2)))
    });
    world.save_as(&path).unwrap();
    let bytes = std::fs::read(&path).unwrap();
    options.horizon = 3000.0;
    for _ in 0..2 {
        drop(world);
        world = World::open(&path).unwrap();
        world.attach_generator(Plain::default()).unwrap();
        let mut streamer = Streamer::new(&world, options).unwrap();
        for (x, beside) in [(0, 16), (-2500, 20), (0, 16)] {
            streamer.focus([x, 0, 0], 100.0, None);
            settle(&mut streamer, &mut world);
            let shown =
                |at: [i64; 3]| world.scene().voxels.get(at).unwrap().material().unwrap().get();
            assert_eq!([shown([0, -1, 0]), shown([0, 30, 0])], [0, 2]);
            assert!(shown([0, -10, 0]).abs_diff(beside) <= u16::from(x != 0));
        }
        world.save().unwrap();
        assert!(std::fs::read(&path).unwrap() == bytes);
    }
}

#[test]
fn a_flush_leaves_nothing_to_do_though_chunks_fail() {
    for threads in [0, 2] {
        let (mut world, mut streamer, _) = start(threads, 4, 0.0);
        streamer.on_error(|_| ());
        streamer.focus([640, 0, 0], 200.0, None);
        streamer.flush(&mut world).unwrap();
        assert_eq!((streamer.pending(), streamer.pending_within([640, 0, 0], 200.0)), (0, 2));
    }
}

#[test]
fn foci_that_come_move_and_go_hold_the_union_of_their_balls() {
    let (mut world, mut streamer, plain) = start(0, 1, 0.0);
    let mut random = Random::new(1);
    let mut foci = Vec::new();
    let mut held = HashSet::new();
    for _ in 0..60 {
        let home = I64Vec3::new([-400, -1 << 59][random.below(2)], 0, 0);
        let point = home + I64Vec3::ZERO.map(|_| random.below(400) as i64 - 200);
        let radius = 30.0 + 70.0 * random.unit();
        let focus = Focus::new(point, radius).keeping(radius + 80.0 * random.unit());
        let place = random.below(6);
        match random.below(3) {
            _ if place >= foci.len() => foci.push(focus),
            0 => drop(foci.remove(place)),
            _ => foci[place] = focus,
        }
        let union = |radius: fn(&Focus) -> f64| -> HashSet<I64Vec3> {
            foci.iter().flat_map(|focus| chunks_within(focus.point, radius(focus))).collect()
        };
        let stay = &held & &union(|focus| focus.keep.unwrap());
        held = &stay | &union(|focus| focus.radius);
        streamer.focus_all(foci.clone());
        settle(&mut streamer, &mut world);
        assert!(generated(&world) == held && streamer.resident() == held.len());
        assert!(plain.filled.lock().drain(..).all(|(corner, _)| !stay.contains(&corner)));
    }
    streamer.focus_all([]);
    settle(&mut streamer, &mut world);
    assert!(generated(&world).is_empty());
}

#[test]
fn each_focus_gets_its_nearest_chunk_before_any_gets_a_farther_one() {
    let (mut world, mut streamer, _) = start(0, 1, 0.0);
    let points = [0, -6400, 1 << 50].map(|x| I64Vec3::new(x, -64, 0) + 32);
    streamer.focus_all(points.map(|point| Focus::new(point, 150.0)));
    for _ in points {
        streamer.step(&mut world, Duration::ZERO).unwrap();
    }
    assert_eq!(generated(&world), points.map(|point| point - 32).into());
}

#[test]
fn what_reads_and_edits_generate_goes_in_time_unless_a_focus_keeps_it() {
    let (mut world, mut streamer, _) = start(0, 1, 0.0);
    let mut wait = |world: &mut World, point: [i64; 3], steps: usize| {
        streamer.focus(point, 60.0, Some(200.0));
        (0..steps).for_each(|_| _ = streamer.step(world, FOREVER).unwrap());
    };
    let read = |world: &mut World| {
        let ground = world.ground_at([-5000, 30, 0]).unwrap();
        let voxels = [[150, -1, 0], [1 << 59, -1, 0], [9000, -1, 0], [9000, -9, 0]];
        (ground, voxels.map(|at| world.get(at).unwrap().get()))
    };
    change(&mut world, |edit| edit.fill_smooth(&Shape::sphere([9000, 0, 0], 5.0), id(0)));
    // This much sky is one step of a plan, and far more chunks than could be listed.
    let sky = Region::new([-1 << 40, 1 << 44, -1 << 40], [1 << 40, 1 << 45, 1 << 40]).unwrap();
    world.generate(sky).unwrap();
    let before = read(&mut world);
    assert_eq!(before.1, [16, 16, 0, 16]);
    let is_there = |world: &World, at: [i64; 3]| world.snapshot().get(at).unwrap() != Voxel::UNSET;
    let far = [[-5000, -1, 0], [1 << 59, -1, 0], [9000, -9, 0], [0, 1 << 44, 0]];
    wait(&mut world, [0; 3], 290);
    assert!(far.iter().all(|&at| is_there(&world, at)));
    wait(&mut world, [0; 3], 400);
    assert!(far.iter().all(|&at| !is_there(&world, at)));
    assert!(is_there(&world, [150, -1, 0]) && is_there(&world, [0; 3]));

    wait(&mut world, [0, 0, 3000], 280);
    assert!(is_there(&world, [150, -1, 0]), "its time began when the focus left");
    wait(&mut world, [0, 0, 3000], 40);
    assert!(!is_there(&world, [150, -1, 0]));
    assert_eq!(read(&mut world), before);
}

#[test]
fn a_streamer_can_be_shared_between_threads_though_its_callbacks_cannot() {
    fn share(_: &(impl Send + Sync)) {}
    let (_, mut streamer, _) = start(0, 1, 0.0);
    let count = std::cell::Cell::new(0);
    streamer.on_error(move |_| count.set(count.get() + 1));
    share(&streamer);
}
