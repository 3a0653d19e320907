//! A plain map that does what the tree should, and random edits for both.

use std::collections::{BTreeMap, HashMap};

use budwood_octree::{Kind, Level, MaterialId, Node, Region, Shape, Snapshot, Transaction, Voxel};
use glam::I64Vec3;
use rand::Rng;
use rand::rngs::SmallRng;

use crate::{LIMIT, ground, positions};

/// Edits stay this near to their site.
pub(crate) const REACH: i64 = 24;

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Set(Vec<(I64Vec3, Voxel)>),
    Cuboid(Region, Voxel),
    /// A ball about a voxel's centre.
    Ball(I64Vec3, i64, Voxel),
    Write(Region, Vec<Option<Voxel>>),
}

/// The origin, where all octants meet, a place in each octant, and every corner of the range.
pub(crate) fn sites() -> Vec<I64Vec3> {
    let signs = positions(Region::clamped([0; 3], [2; 3])).map(|corner| corner * 2 - 1);
    signs.flat_map(|sign| [sign * 640, sign * (LIMIT - REACH)]).chain([I64Vec3::ZERO]).collect()
}

impl Edit {
    pub(crate) fn random(random: &mut SmallRng, site: I64Vec3) -> Self {
        let near = |random: &mut SmallRng, reach: i64| {
            site + I64Vec3::from_array([(); 3].map(|()| random.random_range(-reach..reach)))
        };
        let kinds = [2, 4, 9, 300][random.random_range(0..4)];
        let voxel = |random: &mut SmallRng| match random.random_range(0..kinds) {
            0 => Voxel::AIR,
            2 => Voxel::open(MaterialId::MAX),
            3 => Voxel::UNSET,
            id => ground(id),
        };
        let a = near(random, REACH);
        let b = near(random, REACH);
        let region = Region::new(a.min(b), a.max(b) + 1).unwrap();
        match random.random_range(0..4) {
            0 => {
                let count = random.random_range(1..400);
                let reach = random.random_range(1..=REACH);
                Self::Set((0..count).map(|_| (near(random, reach), voxel(random))).collect())
            }
            1 => Self::Cuboid(region, voxel(random)),
            2 => Self::Ball(
                near(random, REACH / 2),
                random.random_range(0..REACH / 2),
                voxel(random),
            ),
            _ => {
                let mut value = None;
                let run = [1, 7, 3000][random.random_range(0..3)];
                let next = |_| {
                    if random.random_ratio(1, run) {
                        value = random.random_ratio(5, 6).then(|| voxel(random));
                    }
                    value
                };
                Self::Write(region, positions(region).map(next).collect())
            }
        }
    }

    pub(crate) fn apply(&self, edit: &mut Transaction<'_>) {
        match self {
            Self::Set(writes) => writes.iter().try_for_each(|&(at, voxel)| edit.set(at, voxel)),
            Self::Cuboid(region, voxel) => edit.fill(&Shape::cuboid(*region), *voxel),
            Self::Ball(at, radius, voxel) => edit.fill(
                &Shape::sphere(budwood_octree::Point::center_of(*at), *radius as f64),
                *voxel,
            ),
            Self::Write(region, values) => edit.write_with(*region, values, Ok),
        }
        .unwrap();
    }

    pub(crate) fn voxels(&self) -> Vec<(I64Vec3, Voxel)> {
        match self {
            Self::Set(writes) => writes.clone(),
            Self::Cuboid(region, voxel) => positions(*region).map(|at| (at, *voxel)).collect(),
            Self::Ball(center, radius, voxel) => {
                positions(Region::clamped(center - radius, center + radius + 1))
                    .filter(|at| at.distance_squared(*center) <= radius * radius)
                    .map(|at| (at, *voxel))
                    .collect()
            }
            Self::Write(region, values) => positions(*region)
                .zip(values)
                .filter_map(|(at, value)| Some((at, (*value)?)))
                .collect(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) background: Voxel,
    pub(crate) voxels: HashMap<I64Vec3, Voxel>,
}

impl Model {
    pub(crate) fn new(background: Voxel) -> Self {
        Self { background, voxels: HashMap::new() }
    }

    pub(crate) fn get(&self, at: I64Vec3) -> Voxel {
        self.voxels.get(&at).copied().unwrap_or(self.background)
    }

    pub(crate) fn apply(&mut self, edit: &Edit) {
        self.voxels.extend(edit.voxels());
        self.voxels.retain(|_, voxel| *voxel != self.background);
    }

    /// Checks every way of reading the snapshot.
    pub(crate) fn assert_is(&self, snapshot: &Snapshot, sites: &[I64Vec3]) {
        let mut reader = snapshot.reader();
        for &site in sites {
            let region = Region::clamped(site - REACH - 1, site + REACH + 3);
            let mut voxels = vec![ground(77); region.volume() as usize];
            reader.read(region, &mut voxels).unwrap();
            let mut shuffled: Vec<_> = positions(region).zip(voxels.clone()).step_by(7).collect();
            shuffled.sort_by_key(|(at, _)| (at.z, at.x));
            let (places, expected): (Vec<_>, Vec<_>) = shuffled.into_iter().unzip();
            assert!(snapshot.reader().get_all(&places).unwrap() == expected, "around {site}");
            for (at, voxel) in positions(region).zip(voxels) {
                assert_eq!([voxel, reader.get(at).unwrap()], [self.get(at); 2], "at {at}");
            }
            assert_eq!(snapshot.get(site).unwrap(), self.get(site));
        }

        let visible = || self.voxels.iter().filter(|(_, voxel)| voxel.is_visible());
        let mut counts = BTreeMap::new();
        visible()
            .for_each(|(_, voxel)| *counts.entry(voxel.material().unwrap()).or_insert(0u128) += 1);
        assert_eq!(snapshot.census().unwrap().materials().collect::<BTreeMap<_, _>>(), counts);
        assert_eq!(snapshot.bounds().unwrap(), bounds_of(visible().map(|(&at, _)| at)));

        assert_eq!(
            snapshot.distinct_voxels().unwrap(),
            self.voxels.values().copied().chain([self.background]).collect()
        );

        let mut walked = HashMap::new();
        self.walk(reader.root(), &mut walked);
        assert!(walked == self.voxels, "the public tree holds other voxels");
    }

    /// Collects a node's voxels, and checks its collapse and summary. Gives the kinds of voxel in it.
    fn walk(&self, node: Node<'_>, found: &mut HashMap<I64Vec3, Voxel>) -> [bool; 4] {
        let kinds = match node.kind().unwrap() {
            Kind::Bud(voxel) => {
                if voxel != self.background {
                    found.extend(positions(node.region()).map(|at| (at, voxel)));
                }
                [
                    voxel == Voxel::AIR,
                    voxel == Voxel::UNSET,
                    voxel.is_ground(),
                    voxel.is_visible() && !voxel.is_ground(),
                ]
            }
            _ => {
                let children = node.children().unwrap();
                assert!(node.level() > Level::VOXEL);
                assert!(
                    children
                        .iter()
                        .any(|child| child.bud().is_none() || child.bud() != children[0].bud())
                );
                let kinds = children.map(|child| self.walk(child, found));
                [0, 1, 2, 3].map(|kind| kinds.iter().any(|kinds| kinds[kind]))
            }
        };
        let summary = node.summary().unwrap();
        assert_eq!(
            [summary.has_air(), summary.has_unset(), summary.has_ground(), summary.has_open()],
            kinds
        );
        assert_eq!(
            [summary.coverage() > 0, summary.voxel().is_visible()],
            [kinds[2] || kinds[3]; 2]
        );
        kinds
    }
}

pub(crate) fn bounds_of(positions: impl Iterator<Item = I64Vec3>) -> Option<Region> {
    let corners = positions.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    corners.map(|(min, max)| Region::new(min, max + 1).unwrap())
}
