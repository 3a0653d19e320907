//! Finding the sealed rooms among touching blocks whose winding is flawed.
//!
//! The faces of such a complex cut space into *cells*. With random weights on the faces, each cell
//! has a winding number of its own, which serves as its name. Winding cannot say which cells are
//! blocks, but counting can: the file has a wall between two blocks twice, so a wall that it has only
//! once has a block on exactly one side. Colouring the cells alternately across those walls tells the
//! blocks from the rooms, however the faces are flipped, and even if some of them are doubled.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rayon::prelude::*;

use super::equations::Term;
use super::patches::Patches;
use super::shells::{Shell, ShellKind};
use crate::voxelize::bvh::Aabb;
use crate::voxelize::triangle::{centroid, hit, normal};
use crate::voxelize::welded::{Face, WeldedMesh};

/// Walls agree on which way they face if their net area is more than this share of the whole.
const MIN_AGREEMENT: f64 = 0.8;
/// The winding number outside a complex.
const OUTSIDE: i64 = 0;

/// The sealed cells of a mesh's complexes that are not blocks, or may not be.
#[derive(Default)]
pub(super) struct Rooms {
    /// For each room, an equation in the patches' weights which says that it is outside.
    pub(super) equations: Vec<Vec<Term>>,
    /// How many cells could as well be rooms as blocks. They stay solid.
    pub(super) ambiguous: usize,
}

/// Finds the rooms of all unoriented shells, whose faces must have their random weights.
pub(super) fn find(mesh: &WeldedMesh, patches: &Patches, shells: &[Shell]) -> Rooms {
    let is_unoriented = |&nth: &u32| {
        let face = &mesh.faces[nth as usize];
        face.weight != 0 && shells[face.shell as usize].kind == ShellKind::Unoriented
    };
    let faces = Vec::from_iter(mesh.all_faces().filter(is_unoriented));
    let mut rooms = Rooms::default();
    if faces.is_empty() {
        return rooms;
    }
    // Built now, since building it takes the same threads that would wait for it.
    mesh.bvh();
    let mut walls: Vec<Wall> = faces.par_iter().filter_map(|&nth| Wall::new(mesh, nth)).collect();
    walls.sort_by_key(|wall| wall.shell);
    for walls in walls.chunk_by(|a, b| a.shell == b.shell) {
        CellComplex::new(mesh, patches, walls).add_rooms(&mut rooms);
    }
    rooms
}

/// A face that parts two cells.
struct Wall {
    face: u32,
    shell: u32,
    area: f64,
    /// A point just behind the face, and one just in front.
    probes: [DVec3; 2],
    /// The cells of those points.
    cells: [i64; 2],
    /// How many of the file's triangles lie here, however they are cut and wound.
    copies: u32,
    /// How many more of those are wound as this face is than the other way.
    net_copies: i32,
}

impl Wall {
    fn new(mesh: &WeldedMesh, nth: u32) -> Option<Self> {
        let face = &mesh.faces[nth as usize];
        let corners = mesh.corners(face);
        let middle = centroid(corners);
        let area = normal(corners).length() / 2.0;
        let front = normal(corners).try_normalize().filter(|_| !mesh.is_sliver(corners))?;
        // Copies of a face that are cut differently have slivers between them, which this steps over.
        let probes = [-1.0, 1.0].map(|side| middle + front * side * mesh.tolerance());
        let cells = probes.map(|point| mesh.winding(point, |other| other.shell == face.shell));

        let mut copies = 0;
        let mut net_copies = 0;
        let bounds = Aabb::around(probes);
        for other in mesh.bvh().search(|node| node.corners.intersects(&bounds)) {
            let other = &mesh.faces[other as usize];
            let corners = mesh.corners(other);
            let is_here = hit(corners, middle, front).is_some_and(|it| it.abs() < mesh.tolerance());
            if is_here && other.shell == face.shell {
                copies += u32::from(other.copies);
                net_copies += other.net_copies * normal(corners).dot(front).signum() as i32;
            }
        }
        let wall = Self { face: nth, shell: face.shell, area, probes, cells, copies, net_copies };
        (cells[0] != cells[1] && copies > 0).then_some(wall)
    }

    /// The cell across the wall from `cell`.
    fn beyond(&self, cell: i64) -> i64 {
        self.cells[usize::from(self.cells[0] == cell)]
    }
}

/// The cells of one complex.
struct CellComplex<'a> {
    mesh: &'a WeldedMesh,
    patches: &'a Patches,
    walls: BTreeMap<i64, Vec<&'a Wall>>,
    /// The fewest copies that a wall between two blocks has. It is 4 where all faces have two sides.
    shared_copies: u32,
    /// The patches that have different cells beside different faces, as where two parts cross.
    crossed_patches: BTreeSet<u32>,
}

impl<'a> CellComplex<'a> {
    fn new(mesh: &'a WeldedMesh, patches: &'a Patches, all_walls: &'a [Wall]) -> Self {
        let mut walls = BTreeMap::<i64, Vec<&Wall>>::new();
        let mut cells_by_patch = BTreeMap::new();
        let mut crossed_patches = BTreeSet::new();
        for wall in all_walls {
            wall.cells.iter().for_each(|&cell| walls.entry(cell).or_default().push(wall));
            let patch = patches.of_face[wall.face as usize];
            if *cells_by_patch.entry(patch).or_insert(wall.cells) != wall.cells {
                crossed_patches.insert(patch);
            }
        }
        let outer_walls = walls.entry(OUTSIDE).or_default();
        let shared_copies = 2 * outer_walls.iter().map(|wall| wall.copies).min().unwrap_or(1);
        Self { mesh, patches, walls, shared_copies, crossed_patches }
    }

    fn add_rooms(&self, rooms: &mut Rooms) {
        let mut is_empty = BTreeMap::new();
        let mut in_conflict = BTreeSet::new();
        // The outside goes first, since it is the one cell that is known to be empty.
        for &first in [OUTSIDE].iter().chain(self.walls.keys()) {
            if !is_empty.contains_key(&first) {
                let (colors, is_consistent) = self.color_from(first);
                in_conflict.extend(colors.keys().copied().filter(|_| !is_consistent));
                is_empty.extend(colors);
            }
        }

        let outer_facing = -self.facing(OUTSIDE);
        for (&cell, walls) in self.walls.iter().filter(|&(&cell, _)| cell != OUTSIDE) {
            let is_sealed = walls.iter().all(|wall| wall.beyond(cell) != OUTSIDE);
            if !is_sealed || !walls.iter().any(|wall| self.is_single(wall)) {
                continue;
            }
            // Where two parts overlap, the count is that of a room, but a wall to other such cells is not.
            let counts_as_room =
                is_empty[&cell] && walls.iter().all(|wall| !is_empty[&wall.beyond(cell)]);
            // 1 if the cell is wound as the whole complex is, like a part, and -1 if like a cavity.
            let agreement = self.facing(cell) * outer_facing;
            let is_conflict = in_conflict.contains(&cell);
            if !(is_conflict || counts_as_room) || self.is_crossed(walls) {
                continue;
            }
            let is_room =
                if is_conflict { agreement < -MIN_AGREEMENT } else { agreement <= MIN_AGREEMENT };
            if is_room {
                rooms.equations.push(self.equation(cell));
            } else if !is_conflict || agreement <= MIN_AGREEMENT {
                rooms.ambiguous += 1;
            }
        }
    }

    fn is_single(&self, wall: &Wall) -> bool {
        wall.copies < self.shared_copies
    }

    /// Says which are empty of the cells that single walls link to `first`, and whether no two
    /// walls contradict each other, as they do where the file leaves out the faces that are hidden.
    fn color_from(&self, first: i64) -> (BTreeMap<i64, bool>, bool) {
        let mut is_empty = BTreeMap::from([(first, true)]);
        let mut is_consistent = true;
        let mut shared_areas = [0.0; 2];
        let mut waiting = vec![first];
        while let Some(cell) = waiting.pop() {
            let color = is_empty[&cell];
            for wall in &self.walls[&cell] {
                if !self.is_single(wall) {
                    shared_areas[usize::from(color)] += wall.area;
                    continue;
                }
                let beyond = is_empty.entry(wall.beyond(cell)).or_insert_with(|| {
                    waiting.push(wall.beyond(cell));
                    !color
                });
                is_consistent &= *beyond != color;
            }
        }
        // Away from the outside either colour could be the blocks, but only blocks share walls.
        if first != OUTSIDE && shared_areas[1] >= shared_areas[0] {
            is_empty.values_mut().for_each(|color| *color = !*color);
        }
        (is_empty, is_consistent)
    }

    /// From 1 if the file winds all of a cell's walls to face out of it, to -1 if all face into it.
    fn facing(&self, cell: i64) -> f64 {
        let outward = |wall: &&Wall| {
            let side = if wall.cells[0] == cell { 1.0 } else { -1.0 };
            side * wall.area * f64::from(wall.net_copies) / f64::from(wall.copies)
        };
        let walls = &self.walls[&cell];
        let area: f64 = walls.iter().map(|wall| wall.area).sum();
        walls.iter().map(outward).sum::<f64>() / area.max(f64::MIN_POSITIVE)
    }

    /// Whether faces pass through a cell's walls. Such a cell is where parts overlap.
    fn is_crossed(&self, walls: &[&Wall]) -> bool {
        walls.iter().any(|wall| {
            let face = &self.mesh.faces[wall.face as usize];
            let direction = |face: &Face| normal(self.mesh.corners(face)).normalize_or_zero();
            // Rounding makes copies of one face pass through each other.
            let counts = |other: &Face| {
                other.shell == face.shell && direction(other).dot(direction(face)).abs() < 0.999
            };
            self.crossed_patches.contains(&self.patches.of_face[wall.face as usize])
                || self.mesh.is_intersected(face, counts)
        })
    }

    /// The winding number in a cell, as a sum of the weights of patches.
    fn equation(&self, cell: i64) -> Vec<Term> {
        let wall = self.walls[&cell][0];
        let point = wall.probes[usize::from(wall.cells[1] == cell)];
        let mut factors = BTreeMap::<u32, i64>::new();
        for (nth, step) in self.mesh.steps_before(point) {
            let face = &self.mesh.faces[nth as usize];
            if face.shell == wall.shell && face.weight != 0 {
                *factors.entry(self.patches.of_face[nth as usize]).or_default() += step;
            }
        }
        factors.into_iter().filter(|&(_, factor)| factor != 0).collect()
    }
}
