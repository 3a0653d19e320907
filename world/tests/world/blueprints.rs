//! Blueprints, against a model that asks each part about each voxel.

use std::ops::Range;

use budwood_octree::{Axis, Region};
use budwood_world::render::{Camera, Options};
use budwood_world::{
    Cell, Chunk, Generator, Random, Recipe, Result, Role, RoleDef, Stencil, World,
};
use glam::{DVec3, I64Vec3, IVec2, IVec3, Vec3Swizzles};

use crate::{places, roles};

type Outline = fn(IVec2) -> bool;

const BLOB: Outline =
    |at| at.abs().max_element() < 40 && (at * IVec2::new(1, 2)).length_squared() < 1700;
const TILE: Outline = |at| (at.x & 255) % 23 < 15 && (at.y & 255) % 37 > 9;

struct Part {
    bounds: Range<IVec3>,
    /// Whether it is the tile, its axis, its middle and its inset.
    cuts: Vec<(bool, Axis, IVec2, i32)>,
    from: Option<Role>,
    role: Role,
}

impl Part {
    fn random(random: &mut Random) -> Self {
        let mut number = |range: Range<i32>| range.start + random.below(range.len()) as i32;
        let min = IVec3::new(number(190..300), number(-60..20), number(-60..20));
        let max = min + IVec3::new(number(1..90), number(1..90), number(1..90));
        let cuts = (0..number(0..3)).map(|_| {
            let axis = Axis::ALL[number(0..3) as usize];
            let middle = across(axis, (min + max) / 2) + number(-9..9);
            (number(0..2) == 0, axis, middle, number(-3..4))
        });
        let cuts = cuts.collect();
        let from = (number(0..3) == 0).then(|| Role(number(0..4) as u16));
        Self { bounds: min..max, cuts, from, role: Role(number(0..4) as u16) }
    }

    fn holds(&self, at: IVec3) -> bool {
        let is_cut = |&(is_tile, axis, middle, inset): &(bool, Axis, IVec2, i32)| {
            let outline = if is_tile { TILE } else { BLOB };
            let reach = inset.abs();
            let steps =
                (-reach..=reach).flat_map(|u| (-reach..=reach).map(move |v| IVec2::new(u, v)));
            let mut around = steps.map(|step| outline(across(axis, at) - middle + step));
            if inset < 0 { around.any(|it| it) } else { around.all(|it| it) }
        };
        at.cmpge(self.bounds.start).all()
            && at.cmplt(self.bounds.end).all()
            && self.cuts.iter().all(is_cut)
    }
}

fn across(axis: Axis, at: IVec3) -> IVec2 {
    [at.zy(), at.xz(), at.xy()][axis.index()]
}

/// Draws the same parts in every cell.
struct Parts(Vec<Part>, [Stencil; 2]);

impl Parts {
    fn new(parts: Vec<Part>) -> Self {
        Self(parts, [Stencil::new([40, 40], BLOB), Stencil::tiled(TILE)])
    }
}

impl Generator for Parts {
    fn recipe(&self) -> Recipe {
        Recipe::new("parts", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        roles(3)
    }

    fn coarsest_lod(&self) -> u8 {
        3
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        chunk.fill_cells(0.85, |_, _, blueprint| {
            for Part { bounds, cuts, from, role } in &self.0 {
                let cuts = cuts.iter().map(|&(is_tile, axis, middle, inset)| {
                    self.1[usize::from(is_tile)].along(axis, middle).inset(inset)
                });
                match *from {
                    Some(from) => {
                        blueprint.replace(bounds.clone(), &Vec::from_iter(cuts), from, *role)
                    }
                    None => blueprint.fill(bounds.clone(), &Vec::from_iter(cuts), *role),
                }
            }
        });
        // Reading and writing afterwards must see the same cells.
        let corner = chunk.region().min();
        let before = chunk.get(corner + 5).unwrap();
        if chunk.coordinates().y % 2 == 0 {
            chunk.set(corner + 5, before);
        }
        Ok(())
    }
}

#[test]
fn every_voxel_is_that_of_the_last_part_that_holds_it_and_no_part_leaves_its_cell() {
    for (seed, cell) in [(1, [0, 0, 0]), (2, [-3, 1, 2]), (3, [1 << 49, -1 << 49, 5])] {
        let parts = || {
            let mut random = Random::new(seed);
            Vec::from_iter((0..40).map(|_| Part::random(&mut random)))
        };
        let mut world = World::generated(Parts::new(parts())).unwrap();
        let parts = parts();
        let center = Cell::from(cell).center();
        let region = Region::clamped(
            center + I64Vec3::new(220, -30, -30),
            center + I64Vec3::new(320, 50, 50),
        );
        world.generate(region).unwrap();
        let mut reader = world.snapshot().reader();
        let mut counts = [0; 4];
        for place in places(region).step_by(3) {
            let at = (place - center).as_ivec3();
            let role = parts.iter().filter(|_| at.x < 304).fold(Role::AIR, |role, part| {
                if part.from.is_none_or(|from| from == role) && part.holds(at) {
                    part.role
                } else {
                    role
                }
            });
            let id = reader.get(place).unwrap().material().unwrap().get();
            assert_eq!(id.saturating_sub(15), role.0, "{at}");
            counts[usize::from(role.0)] += 1;
        }
        assert!(counts.iter().filter(|&&count| count > 1000).count() >= 3, "{counts:?}");
    }
}

#[test]
fn from_afar_shapes_and_tiles_keep_their_volume() {
    let part = |y: i32, cut, role| Part {
        bounds: IVec3::new(-256, y, -256)..IVec3::new(256, y + 128, 256),
        cuts: vec![(cut, Axis::Y, IVec2::ZERO, 0)],
        from: None,
        role: Role(role),
    };
    let volumes = |size: u32| {
        let mut world =
            World::generated(Parts::new(vec![part(-128, false, 1), part(0, true, 2)])).unwrap();
        let mut options = Options::default();
        options.size = [size; 2].into();
        options.view_distance = Some(1500.0);
        if size == 0 {
            world.generate(Cell::default().region()).unwrap();
        } else {
            world
                .generate_view(&Camera::new([256, 256, -900], DVec3::Z).unwrap(), &mut options)
                .unwrap();
        }
        let mut reader = world.scene().voxels.reader();
        let mut counts = [0.0; 18];
        for place in places(Region::new([0; 3], [512, 2, 512]).unwrap()) {
            let voxel = reader.get(place.with_y(200 + 100 * place.y)).unwrap();
            counts[usize::from(voxel.material().unwrap().get())] += 1.0;
        }
        [counts[16], counts[17]]
    };
    let fine: [f64; 2] = volumes(0);
    let coarse = volumes(8);
    assert!(
        fine != coarse && (0..2).all(|role| (coarse[role] / fine[role] - 1.0).abs() < 0.1),
        "{fine:?} {coarse:?}"
    );
}
