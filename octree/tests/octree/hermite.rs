//! Crossings under every kind of edit, against a plain map and the closed formula for a ball.

use std::collections::HashMap;

use budwood_octree::backend::{Patch, TransactionExt, decode_tree, encode_tree};
use budwood_octree::{
    Axis, Blend, Chunk, Conflict, Contents, Crossing, Edge, Error, Field, Point, Qef, Record,
    Region, Shape, Snapshot, Store, Transaction, Voxel,
};
use glam::{DVec3, I64Vec3, Vec3};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::model::{Edit, Model, REACH, sites};
use crate::{Modelled, built, edited, ground, positions, region, reopened, stage};

const STEP: f64 = 1.0 / 1024.0;

/// A crossing, by its distance from the ground end. With no normal, two surfaces tied for it.
#[derive(Clone, Copy, Debug)]
struct ModelCrossing {
    depth: f64,
    normal: Option<DVec3>,
}

#[derive(Clone)]
struct SmoothModel {
    blocks: Model,
    /// By the ground end, and the step to the other.
    cuts: HashMap<(I64Vec3, I64Vec3), ModelCrossing>,
}

fn steps() -> impl Iterator<Item = I64Vec3> {
    I64Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}

fn edge(from: I64Vec3, step: I64Vec3) -> Edge {
    Edge::new(from.min(from + step), Axis::ALL[step.abs().max_position()])
}

fn vector(random: &mut SmallRng, reach: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.random_range(-reach..reach)))
}

impl SmoothModel {
    fn new(background: Voxel) -> Self {
        Self { blocks: Model::new(background), cuts: HashMap::new() }
    }

    fn is_cut(&self, from: I64Vec3, step: I64Vec3) -> bool {
        self.blocks.get(from).is_ground() && !self.blocks.get(from + step).is_ground()
    }

    fn cut(&self, from: I64Vec3, step: I64Vec3) -> Option<ModelCrossing> {
        let block = ModelCrossing { depth: 0.5, normal: Some(step.as_dvec3()) };
        self.is_cut(from, step).then(|| *self.cuts.get(&(from, step)).unwrap_or(&block))
    }

    fn set(&mut self, at: I64Vec3, voxel: Voxel) {
        self.blocks.voxels.insert(at, voxel);
        for step in steps() {
            self.cuts.remove(&(at, step));
            if voxel.is_ground() {
                self.cuts.remove(&(at - step, step));
            }
        }
    }

    fn sculpt(&mut self, center: Point, radius: f64, voxel: Voxel) {
        let is_inside = |at| (Point::center_of(at) - center).length() <= radius;
        let near = Region::clamped(center.voxel() - REACH / 2, center.voxel() + REACH / 2);
        let mut cuts = Vec::new();
        for inside in positions(near).filter(|&at| is_inside(at)) {
            for step in steps().filter(|step| !is_inside(inside + step)) {
                let start = Point::center_of(inside) - center;
                let way = step.as_dvec3();
                let half = start.dot(way);
                let depth = (half * half - start.length_squared() + radius * radius).sqrt() - half;
                let normal = (start + way * depth) / radius;
                let (key, mut new, sign) = match voxel.is_ground() {
                    true => ((inside, step), ModelCrossing { depth, normal: Some(normal) }, 1.0),
                    false => (
                        (inside + step, -step),
                        ModelCrossing { depth: 1.0 - depth, normal: Some(-normal) },
                        -1.0,
                    ),
                };
                match self.cut(key.0, key.1) {
                    Some(old) if (old.depth - new.depth).abs() < 2.0 * STEP => new.normal = None,
                    Some(old) if sign * old.depth > sign * new.depth => new = old,
                    _ => {}
                }
                cuts.push((key, new));
            }
        }
        positions(near).filter(|&at| is_inside(at)).for_each(|at| self.set(at, voxel));
        cuts.retain(|&((from, step), _)| self.is_cut(from, step));
        self.cuts.extend(cuts);
    }

    /// `top` wherever it is set, and this elsewhere.
    fn under(&self, top: &Self) -> Self {
        let mut both = self.clone();
        let set = top.blocks.voxels.iter().filter(|&(_, &voxel)| voxel != Voxel::UNSET);
        set.for_each(|(&at, &voxel)| both.set(at, voxel));
        let cuts: Vec<_> =
            top.cuts.iter().filter(|((at, step), _)| both.is_cut(*at, *step)).collect();
        both.cuts.extend(cuts);
        both
    }

    /// Does something at random to both the tree and the model.
    fn edit(&mut self, edit: &mut Transaction<'_>, site: I64Vec3, random: &mut SmallRng) {
        let center = Point::new(site, vector(random, 9.0));
        let radius = random.random_range(0.4..10.0);
        let ball = Field::of(&Shape::sphere(center, radius)).unwrap();
        let near = Region::clamped(site - REACH, site + REACH);
        let own = Field::new(center, near, |p| (p.length_squared() - radius * radius) / 9.0);
        let field = if random.random() { ball } else { own.with_slope(6.0) };
        match random.random_range(0..8) {
            0 => {
                let blocks = Edit::random(random, site);
                blocks.apply(edit);
                blocks.voxels().into_iter().for_each(|(at, voxel)| self.set(at, voxel));
            }
            1 => {
                edit.paint(&field, ground(7)).unwrap();
                for (&at, voxel) in &mut self.blocks.voxels {
                    if voxel.is_ground() && (Point::center_of(at) - center).length() <= radius {
                        *voxel = ground(7);
                    }
                }
            }
            choice => {
                let voxel = if choice < 4 { Voxel::AIR } else { ground(choice % 2 + 1) };
                edit.fill_smooth(&field, voxel).unwrap();
                self.sculpt(center, radius, voxel);
            }
        }
    }

    fn assert_is(&self, snapshot: &Snapshot, offset: I64Vec3) {
        let mut reader = snapshot.reader();
        let mut ground_voxels = 0;
        for (&at, &voxel) in &self.blocks.voxels {
            assert_eq!(reader.get(at + offset).unwrap(), voxel, "at {at}");
            ground_voxels += u128::from(voxel.is_visible());
            for (step, cut) in steps().filter_map(|step| Some((step, self.cut(at, step)?))) {
                let found = reader.crossing(edge(at + offset, step)).unwrap().unwrap();
                let t = if step.element_sum() > 0 { cut.depth } else { 1.0 - cut.depth };
                let normal = found.normal().as_dvec3();
                assert!(
                    (f64::from(found.t()) - t).abs() < 3.0 * STEP
                        && cut.normal.is_none_or(|exact| exact.distance(normal) < 0.003),
                    "{found:?} is not {cut:?}, at {at} towards {step}"
                );
            }
        }
        let mut stored = 0;
        let mut count = |edge: Edge, _| {
            let lower = edge.voxel - offset;
            let step = edge.axis.unit();
            assert!(self.is_cut(lower, step) || self.is_cut(lower + step, -step), "{edge:?}");
            stored += 1;
        };
        reader.crossings(Region::ALL, &mut count).unwrap();
        let census = snapshot.census().unwrap();
        assert_eq!((census.voxels(), census.crossings()), (ground_voxels, stored));
    }
}

fn advance(
    store: &mut Store,
    from: &Modelled<SmoothModel>,
    site: I64Vec3,
    random: &mut SmallRng,
) -> Modelled<SmoothModel> {
    let mut model = from.model.clone();
    let snapshot =
        edited(store, &from.snapshot, |edit| (0..4).for_each(|_| model.edit(edit, site, random)));
    Modelled { snapshot, model }
}

fn start(store: &mut Store, background: Voxel) -> Modelled<SmoothModel> {
    Modelled { snapshot: store.empty(background), model: SmoothModel::new(background) }
}

#[test]
fn edits_keep_the_right_crossings_through_saving_undoing_and_travelling() {
    for seed in 0..12 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let folder = tempfile::tempdir().unwrap();
        let site = *sites().choose(random).unwrap();
        let mut store = Store::new();
        let path = folder.path().join("smooth.bud");
        store.save_as(&path).unwrap();
        let mut state = start(&mut store, Voxel::AIR);
        for _ in 0..4 {
            let next = advance(&mut store, &state, site, random);
            next.model.assert_is(&next.snapshot, I64Vec3::ZERO);
            let undo = |edit: &mut Transaction<'_>| {
                edit.replay(&next.snapshot, &state.snapshot, Conflict::Keep).unwrap()
            };
            assert_eq!(
                edited(&mut store, &next.snapshot, undo).digest().unwrap(),
                state.snapshot.digest().unwrap()
            );
            stage(&mut store, &next.snapshot);
            store.commit().and_then(|()| store.collect()).unwrap();
            state = next;
        }
        store.check().unwrap();
        let mut bytes = Vec::new();
        encode_tree::<Box<dyn std::error::Error>>(&state.snapshot, &mut bytes).unwrap();
        for copy in [reopened(&path), decode_tree(&mut Store::new(), &bytes[..]).unwrap()] {
            assert_eq!(copy.digest().unwrap(), state.snapshot.digest().unwrap());
        }
        let offset = vector(random, 99.0).as_i64vec3() - site;
        let moved = edited(&mut store, &state.snapshot, |edit| edit.translate(offset).unwrap());
        state.model.assert_is(&moved, offset);
    }
}

#[test]
fn layers_hide_and_uncover_each_others_crossings() {
    for seed in 0..10 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut store = Store::new();
        let site = *sites().choose(random).unwrap();
        let empty = start(&mut store, Voxel::UNSET);
        let base = advance(&mut store, &empty, site, random);
        let first = advance(&mut store, &empty, site, random);
        let second = advance(&mut store, &first, site, random);
        let mut shown = base.snapshot.clone();
        let mut top = &empty.snapshot;
        for Modelled { snapshot: next, model } in [&first, &second, &first, &empty] {
            shown = edited(&mut store, &shown, |edit| {
                edit.update_overlay([&base.snapshot, top], [&base.snapshot, next], Blend::Over)
                    .unwrap()
            });
            base.model.under(model).assert_is(&shown, I64Vec3::ZERO);
            let anew = edited(&mut store, next, |edit| {
                edit.overlay(&base.snapshot, Blend::Under).unwrap()
            });
            assert_eq!(shown.digest().unwrap(), anew.digest().unwrap());
            top = next;
        }
        let mut under = &base.snapshot;
        shown = edited(&mut store, &shown, |edit| {
            edit.update_overlay([under, top], [under, &second.snapshot], Blend::Over).unwrap()
        });
        for Modelled { snapshot: next, model } in [&first, &empty, &base] {
            let update = |edit: &mut Transaction<'_>| {
                edit.update_overlay(
                    [under, &second.snapshot],
                    [next, &second.snapshot],
                    Blend::Over,
                )
                .unwrap()
            };
            shown = edited(&mut store, &shown, update);
            model.under(&second.model).assert_is(&shown, I64Vec3::ZERO);
            under = next;
        }
    }
}

#[test]
fn an_edit_over_a_backdrop_shows_what_the_same_edit_of_the_backdrop_would() {
    let mut store = Store::new();
    let unset = store.empty(Voxel::UNSET);
    let base = edited(&mut store, &unset, |edit| {
        edit.fill(&Shape::cuboid(region([-40; 3], [40; 3])), Voxel::AIR).unwrap();
        edit.fill_smooth(&Field::of(&Shape::sphere([0, -9, 1], 14.3)).unwrap(), ground(3)).unwrap();
    });
    for seed in 0..8 {
        let sculpt = |edit: &mut Transaction<'_>| {
            let random = &mut SmallRng::seed_from_u64(seed);
            for _ in 0..5 {
                let ball = Shape::sphere(Point::new([0; 3], vector(random, 9.0)), 7.7);
                let ball = Field::of(&ball).unwrap();
                let voxel = ground(random.random_range(0..2));
                match random.random_ratio(1, 4) {
                    true => edit.paint(&ball, ground(5)).unwrap(),
                    false => edit.fill_smooth(&ball, voxel).unwrap(),
                }
            }
        };
        let top = edited(&mut store, &unset, |edit| {
            edit.set_backdrop(&base);
            sculpt(edit);
        });
        assert_eq!(top.get([0, -22, 1]).unwrap(), Voxel::UNSET, "it copies only what it needs");
        let shown = edited(&mut store, &top, |edit| edit.overlay(&base, Blend::Under).unwrap());
        assert_eq!(shown.digest().unwrap(), edited(&mut store, &base, sculpt).digest().unwrap());
    }
}

#[test]
fn chunks_that_are_written_apart_join_exactly() {
    let ball = Field::of(&Shape::sphere(Point::new([0; 3], [0.3, 0.1, 3.7]), 9.2)).unwrap();
    let whole = built(|edit| edit.fill_smooth(&ball, ground(1)).unwrap());
    let produce = |chunk: &mut Chunk<Voxel>| {
        let reader = whole.reader();
        reader.read(chunk.region(), chunk.values_mut())?;
        reader.crossings(Region::ALL, |edge, crossing| chunk.set_crossing(edge, crossing))?;
        // Neither of these leads out of the ground.
        for at in [[-1, 0, 0], [20, 0, 0]] {
            chunk.set_crossing(Edge::new(at, Axis::X), Crossing::new(0.1, Vec3::ONE)?);
        }
        Ok::<_, Error>(())
    };
    let pieced = built(|edit| {
        for corner in positions(region([-1; 3], [1; 3])) {
            edit.write_chunks([corner], produce, |voxel| Ok(Some(voxel))).unwrap();
        }
    });
    assert_eq!(pieced.digest().unwrap(), whole.digest().unwrap());
}

#[test]
fn a_change_of_crossings_alone_is_a_change() {
    let ball = |radius| {
        let field = Field::of(&Shape::sphere(Point::center_of([0; 3]), radius)).unwrap();
        built(|edit| edit.fill_smooth(&field, ground(1)).unwrap())
    };
    let small = ball(0.3);
    let large = ball(0.7);
    assert_ne!(small.digest().unwrap(), large.digest().unwrap());
    let diff = small.diff(&large, Region::ALL);
    let changes: Vec<_> = diff.changes().map(|change| change.unwrap()).collect();
    let [change] = changes[..] else { panic!("{changes:?}") };
    assert_eq!(
        (change.region, change.before, change.after),
        (region([0; 3], [1; 3]), ground(1), ground(1))
    );
    assert_eq!(ball(0.5).census().unwrap().crossings(), 0, "those are the faces of a block");
}

#[test]
fn a_crossing_is_close_to_what_it_was_made_from_and_survives_being_made_again() {
    let random = &mut SmallRng::seed_from_u64(5);
    let axes = steps().map(|step| (0.5, step.as_vec3()));
    for (t, normal) in axes {
        let crossing = Crossing::new(t, normal * 1e-20).unwrap();
        assert_eq!((crossing.t(), crossing.normal()), (t, normal));
    }
    for _ in 0..100_000 {
        // Many normals lie in a plane of the octahedron, where it folds.
        let normal = (vector(random, 1.0) * vector(random, 3.0).round()).as_vec3();
        let (t, Some(unit)) = (random.random(), normal.try_normalize()) else { continue };
        let crossing = Crossing::new(t, normal).unwrap();
        assert!(
            (crossing.t() - t).abs() <= STEP as f32 && crossing.normal().distance(unit) < 0.0015
        );
        assert_eq!(Crossing::new(crossing.t(), crossing.normal()).unwrap(), crossing);
    }
    for (t, normal) in [(f32::NAN, Vec3::X), (1.1, Vec3::X), (0.5, Vec3::ZERO), (0.5, Vec3::NAN)] {
        assert!(matches!(Crossing::new(t, normal), Err(Error::InvalidNumber { .. })));
    }
}

#[test]
fn a_function_is_cut_off_at_its_bounds_and_refused_if_it_is_too_large_or_no_number() {
    let bounds = region([-9; 3], [9; 3]);
    let floor = built(|edit| {
        edit.fill_smooth(&Field::new([0; 3], bounds, |p| p.y - 0.25), ground(1)).unwrap();
        let mut refusal = |field: Field<'_>| edit.fill_smooth(&field, ground(2)).unwrap_err();
        let broken = |p: DVec3| if p.x > 4.0 { f64::NAN } else { p.y };
        assert!(refusal(Field::new([0; 3], bounds, broken)).to_string().contains("NaN"));
        assert!(
            refusal(Field::new([0; 3], bounds, |p| p.y).with_slope(0.0))
                .to_string()
                .contains("slope")
        );
        for huge in [
            Field::new([0; 3], Region::ALL, |p| p.y),
            Field::of(&Shape::sphere([0; 3], 1200.0)).unwrap(),
        ] {
            assert!(matches!(refusal(huge), Error::OverBudget { budget: 16_777_216, .. }));
        }
    });
    let census = floor.census().unwrap();
    assert_eq!((census.voxels(), census.crossings()), (18 * 18 * 9, 18 * 18));
    let crossing = floor.reader().crossing(Edge::new([8, -1, -9], Axis::Y)).unwrap().unwrap();
    assert_eq!((crossing.t(), crossing.normal()), (0.75, Vec3::Y));
}

#[test]
fn any_change_to_an_encoded_surface_gives_an_error_or_a_tree_that_checks_and_contours() {
    let ball = Field::of(&Shape::sphere(Point::new([4; 3], [0.3; 3]), 1.9)).unwrap();
    let mut bytes = Vec::new();
    let snapshot = built(|edit| edit.fill_smooth(&ball, ground(1)).unwrap());
    encode_tree::<Box<dyn std::error::Error>>(&snapshot, &mut bytes).unwrap();
    let mut store = Store::new();
    let mut patch = Patch::new();
    let mut trees = Vec::new();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        if let Ok(tree) = decode_tree(&mut store, &bytes[..]) {
            patch.fit(&tree.reader(), region([0; 3], [8; 3]), &Qef::default()).unwrap();
            assert!(patch.faces().iter().flat_map(|face| patch.normals(face)).all(Vec3::is_finite));
            trees.push(tree);
        }
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
    assert!((bytes.len()..8 * bytes.len()).contains(&trees.len()));
    let folder = tempfile::tempdir().unwrap();
    store.set_section(1, Some(Record::new(Contents { trees, ..Contents::default() })));
    store.save_as(folder.path().join("changed.bud")).and_then(|()| store.check()).unwrap();
}
