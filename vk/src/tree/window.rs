//! Windows: small coordinate systems around the eye, in which 32-bit numbers are enough.
//!
//! A window is a root of 4 x 4 x 4 nodes of the world, chosen to fit what is in its range. The
//! first reaches 2^22 units from the eye, and its unit is a voxel. Each further one has units 2^8
//! times as large, still far below a pixel where it begins. Most scenes need only one.

use budwood_octree::{Level, Region, Snapshot};
use budwood_render::backend::{FACE_REACH, are_clones, bvh};
use budwood_shaders::layout::{MAX_DISTANCE, MAX_SHIFT, MAX_WINDOWS, Window};
use budwood_world::Scene;
use glam::{I64Vec3, IVec3};

use super::filter::Filter;
use super::grid::RootGrid;
use super::{
    builder::TreeBuilder,
    built::{BuiltNode, NodeCells},
    instances::InstanceList,
    lod::{LodSelector, RayBundle},
};
use crate::error::Result;

/// The levels between the units of one window and the next.
const LEVEL_STEP: u8 = 8;
/// Rays start at most this many base units from the eye.
const MAX_SPREAD: f64 = (1 << (MAX_SHIFT - 2)) as f64;
/// The level of a unit of which a window's cell must hold at least 4 x 4 x 4.
const MAX_UNIT_LEVEL: u8 = Level::MAX.get() - 4;

/// The windows of one viewpoint.
pub(crate) struct WindowPlan {
    /// At least one, nearest first.
    pub(crate) windows: Vec<Window>,
    /// The corner of each window in the world, and the level of its unit.
    pub(super) places: Vec<(I64Vec3, u8)>,
    /// A box around what each window shows.
    pub(crate) bounds: Vec<Region>,
    /// How many times detail was halved to meet the budget.
    pub(crate) halvings: u8,
    pub(crate) figures: InstanceList,
    /// Whether the voxels or the figures have smooth ground.
    pub(crate) is_smooth: bool,
    /// Whether rays may find something deferred, and make requests.
    pub(crate) has_deferred: bool,
    /// The entries that the windows would take if nothing were shared.
    pub(super) weight: f32,
}

/// The voxels of one window, without its figures.
#[derive(Clone, Copy)]
struct Ground {
    grid: RootGrid,
    visible_root: u32,
    ground_root: u32,
    weight: f32,
    has_deferred: bool,
}

/// The ground of the last plan's windows. A plan in which only figures have moved takes it from here.
#[derive(Default)]
pub(super) struct GroundMemo {
    /// The voxels, the viewpoint, the halvings, and whether the ground has a root of its own.
    key: Option<(Snapshot, RayBundle, u8, bool)>,
    windows: Vec<Option<Ground>>,
}

impl WindowPlan {
    /// Whether rays may meet water, glass or shaped blocks.
    pub(crate) fn has_open_voxels(&self) -> bool {
        self.windows.iter().any(|it| it.visible_root != it.ground_root)
            || !self.figures.texels.is_empty()
    }

    /// The lowest voxel of a unit cell of a window, and whether that is the whole cell.
    pub(crate) fn locate(&self, window: usize, cell: IVec3) -> (I64Vec3, bool) {
        let (origin, unit_level) = self.places[window];
        (origin + (cell.as_i64vec3() << unit_level), unit_level == 0)
    }
}

/// The level of the base unit for rays that start up to `spread` voxels from the eye.
pub(crate) fn base_level_for(spread: f64) -> u8 {
    let fits = |&level: &u8| spread <= MAX_SPREAD * side(level);
    (0..MAX_UNIT_LEVEL).step_by(2).find(fits).unwrap_or(MAX_UNIT_LEVEL)
}

/// Builds the windows that rays from `viewpoint` could hit anything in.
pub(super) fn plan(
    builder: &mut TreeBuilder<'_>,
    memo: &mut GroundMemo,
    scene: &Scene,
    viewpoint: &RayBundle,
    halvings: u8,
) -> Result<WindowPlan> {
    let reader = builder.reader;
    let root = reader.root().region();
    let is_smooth = reader.root().summary()?.has_crossings();
    let bulge = if is_smooth { FACE_REACH + 1 } else { 0 };
    let world = if scene.voxels.background().is_visible() {
        Region::ALL
    } else {
        Region::clamped(root.min() - bulge, root.max() + bulge)
    };
    let mut plan = WindowPlan {
        windows: Vec::new(),
        places: Vec::new(),
        bounds: Vec::new(),
        halvings,
        figures: InstanceList::default(),
        is_smooth,
        has_deferred: false,
        weight: 0.0,
    };
    let base_level = base_level_for(viewpoint.spread);
    let hierarchy = bvh(&scene.figures);
    // It takes the ground alone to tell whether a ray starts inside smooth ground.
    let needs_ground = viewpoint.needs_ground || is_smooth || hierarchy.is_smooth();
    let is_known = memo.key.iter().any(|key| {
        are_clones(&key.0, &scene.voxels)
            && (key.1, key.2, key.3) == (*viewpoint, halvings, needs_ground)
    });
    let mut grounds = if is_known { memo.windows.clone() } else { Vec::new() };
    let mut far = 0.0;
    let levels = (base_level..=MAX_UNIT_LEVEL).step_by(LEVEL_STEP.into());
    for (index, unit_level) in levels.take(MAX_WINDOWS as usize).enumerate() {
        let near = far;
        let lies_beyond = |region| viewpoint.distances_to(region).1 + viewpoint.spread >= near;
        if !lies_beyond(world) && !hierarchy.bounds().is_some_and(lies_beyond) {
            break;
        }
        far = side(unit_level + MAX_SHIFT as u8).min(viewpoint.reach);
        let radius = I64Vec3::splat((far + viewpoint.spread + 2.0) as i64);
        let eye = viewpoint.eye.voxel();
        let range = Region::clamped(eye.saturating_sub(radius), eye.saturating_add(radius));
        let detail = LodSelector {
            viewpoint,
            unit_level,
            halvings,
            is_smooth: is_smooth && viewpoint.may_fit,
        };
        if grounds.len() == index {
            let fitted = match world.intersection(range).filter(|_| lies_beyond(world)) {
                Some(region) => RootGrid::fit(builder, reader, &detail, region)?,
                None => None,
            };
            let fitted = fitted.filter(|(grid, _)| lies_beyond(grid.region));
            let store = |(grid, cells)| Ground::store(builder, &detail, grid, cells, needs_ground);
            grounds.push(fitted.map(store).transpose()?);
        }
        let ground = grounds[index];
        let (boxes, instance_bounds) = plan.figures.list(builder, hierarchy, &detail, near..far)?;
        if let Some(shown) =
            ground.iter().map(|it| it.grid.region).chain(instance_bounds).reduce(Region::union)
        {
            let Ground { grid, visible_root, ground_root, weight, has_deferred } = match ground {
                Some(ground) => ground,
                None => {
                    let grid = RootGrid::empty(eye, unit_level);
                    Ground::store(builder, &detail, grid, NodeCells::new(1), false)?
                }
            };
            plan.weight += weight;
            plan.has_deferred |= has_deferred;
            let [near, far] =
                [near, far].map(|t| ((t / side(base_level)) as f32).min(MAX_DISTANCE));
            let mut window = grid.window(eye, unit_level, base_level);
            if ground.is_none() {
                (window.low, window.high) = Default::default();
            }
            let index = plan.windows.len() as u32;
            plan.windows.push(Window {
                visible_root,
                ground_root,
                near,
                far,
                boxes,
                index,
                ..window
            });
            plan.places.push((grid.origin, unit_level));
            plan.bounds.push(shown);
        }
        if far >= viewpoint.reach {
            break;
        }
    }
    if plan.windows.is_empty() {
        let (root, _) = builder.root(NodeCells::new(1))?;
        plan.windows.push(Window {
            visible_root: root,
            ground_root: root,
            scale: 1.0,
            ..Window::default()
        });
    }
    plan.is_smooth |= plan.figures.is_smooth;
    plan.weight += plan.figures.weight;
    if let Some(window) = plan.windows.last_mut() {
        window.last = 1;
    }
    let key = Some((scene.voxels.clone(), *viewpoint, halvings, needs_ground));
    *memo = GroundMemo { key, windows: grounds };
    Ok(plan)
}

impl Ground {
    /// Stores the root of a grid's visible `cells`, and builds that of its ground if it is needed.
    fn store(
        builder: &mut TreeBuilder<'_>,
        detail: &LodSelector<'_>,
        grid: RootGrid,
        cells: NodeCells,
        needs_ground: bool,
    ) -> Result<Self> {
        let (visible_root, BuiltNode { weight, has_deferred, .. }) = builder.root(cells)?;
        let mut ground =
            Self { grid, visible_root, ground_root: visible_root, weight, has_deferred };
        if needs_ground {
            let cells = grid.cells(builder, builder.reader, detail, Filter::Ground)?;
            let (root, built) = builder.root(cells)?;
            ground.has_deferred |= built.has_deferred;
            ground.ground_root = root;
            ground.weight += if root == visible_root { 0.0 } else { built.weight };
        }
        Ok(ground)
    }
}

fn side(level: u8) -> f64 {
    2f64.powi(level.into())
}

impl RootGrid {
    /// The grid of a window that has only figures.
    fn empty(eye: I64Vec3, unit_level: u8) -> Self {
        let origin = eye >> unit_level << unit_level;
        let level = Level::new(unit_level).unwrap_or(Level::MAX);
        Self { region: Region::clamped(origin, origin), origin, level }
    }

    /// The grid's coordinate system, without its roots and range.
    fn window(&self, anchor: I64Vec3, unit_level: u8, base_level: u8) -> Window {
        let within_unit = (1i64 << unit_level) - 1;
        let units = |voxel: I64Vec3| ((voxel - self.origin) >> unit_level).as_ivec3().to_array();
        let anchor_fraction = ((anchor - self.origin) & within_unit).as_dvec3() / side(unit_level);
        Window {
            anchor: units(anchor),
            anchor_fraction: anchor_fraction.as_vec3().to_array(),
            shift: (self.level.get() - unit_level).into(),
            scale: (1.0 / side(unit_level - base_level)) as f32,
            unit: side(unit_level) as f32,
            low: units(self.region.min()),
            high: units(self.region.max() + within_unit),
            ..Window::default()
        }
    }
}
