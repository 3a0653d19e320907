//! The entry points for whole meshes, and their options.

use std::cell::Cell;
use std::fmt;

use budwood_octree::{Level, Mean, Plane, Qef, Reader, Region, Snapshot, Solver};
use glam::{DVec3, I64Vec3};

use crate::cluster::{ClusterOptions, cluster};
use crate::collapse::{contour_simplified, merge_flats, simplify};
use crate::contour::{Contouring, Downsampled, PatchList, Rules, Scope, Style, merged_blocks};
use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::unfold::unfolded;

const MAX_LOD: u8 = 30;

/// A way to make polygons of the same voxels and crossings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Dual contouring, which keeps creases and corners sharp. Away from its repairs, it is what the ray casters draw.
    #[default]
    Dual,
    /// The same faces, with each vertex at the mean of its crossings.
    SurfaceNets,
    /// A vertex at each crossing.
    MarchingCubes,
    /// The faces of the voxels, merged into rectangles. Crossings are ignored.
    Blocks,
}

/// How a mesh is made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The way to make polygons.
    pub method: Method,
    /// Merges the vertices in each node of this level, up to 30, as far as the surface's topology
    /// allows; each level leaves about a quarter. Blocks become `2^lod` voxels wide.
    pub lod: u8,
    /// Removes vertices for as long as the surface moves by no more than this many voxels. Borders between
    /// materials are kept. With a `lod`, it counts from the mesh at that level.
    pub error: Option<f64>,
    /// Keeps every vertex in its cell.
    pub clamp: bool,
    /// Leaves out the caps at the region's walls. The rim keeps its full detail, so the dual meshes
    /// of neighbouring regions meet exactly at any levels of detail.
    pub open: bool,
    /// Leaves out water, glass and other open materials, which are otherwise closed shells of blocks.
    pub ground_only: bool,
    /// Leaves the faces as the ray casters draw them, though they may fold or pass through each other.
    /// That is also what a caller's own solver gets.
    pub unrepaired: bool,
}

/// Meshes the voxels in `region`. Unset counts as air.
///
/// Positions count from the region's minimum, unless that lies more than 2^32 from the surface. The
/// surface may be 2^40 wide, and have 2^26 voxel faces. Ground that is contoured to an [`Options::error`]
/// alone may have more, since it is never held whole. The work runs on `rayon`'s current pool, and the
/// result is the same on any number of threads.
pub fn extract(snapshot: &Snapshot, region: Region, options: &Options) -> Result<Mesh> {
    Mesher::new(*options).extract(snapshot, region)
}

/// [`extract`], with a caller's own solver, levels of detail or report of progress.
///
/// ```
/// use budwood_mesh::Mesher;
/// use budwood_octree::{MaterialId, Region, Shape, Store, Voxel};
///
/// let mut store = Store::new();
/// let empty = store.empty(Voxel::AIR);
/// let mut edit = store.edit(&empty)?;
/// edit.fill(&Shape::sphere([0, 0, 0], 30.0), Voxel::ground(MaterialId::new(1)?))?;
///
/// let coarse_to_the_west = |node: Region| if node.max().x <= 0 { 3 } else { 0 };
/// let mesher = Mesher::default().with_lod(&coarse_to_the_west);
/// assert!(mesher.extract(&edit.finish()?, Region::ALL)?.topology().is_watertight());
/// # Ok::<(), budwood_mesh::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Mesher<'a> {
    options: Options,
    solver: Option<&'a dyn Solver>,
    lod: Option<&'a (dyn Fn(Region) -> u8 + Sync)>,
    progress: Option<&'a dyn Fn(u64, u64)>,
}

impl From<Options> for Mesher<'_> {
    fn from(options: Options) -> Self {
        Self::new(options)
    }
}

impl<'a> Mesher<'a> {
    /// The mesher that [`extract`] uses.
    pub fn new(options: Options) -> Self {
        Self { options, solver: None, lod: None, progress: None }
    }

    /// Places the vertices of [`Method::Dual`] with `solver`, and not with [`Qef`]. No repair moves them.
    #[must_use]
    pub fn with_solver(self, solver: &'a dyn Solver) -> Self {
        Self { solver: Some(solver), ..self }
    }

    /// Asks `lod` for the level of detail of each node's box, in place of [`Options::lod`]. Any levels
    /// meet without cracks. [`Method::Blocks`] does not ask.
    #[must_use]
    pub fn with_lod(self, lod: &'a (dyn Fn(Region) -> u8 + Sync)) -> Self {
        Self { lod: Some(lod), ..self }
    }

    /// Calls `progress` now and then with how much of the contouring is done, and how much there is.
    #[must_use]
    pub fn with_progress(self, progress: &'a dyn Fn(u64, u64)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// The mesher for a model whose cells are `scale` voxels wide, to the same bounds in voxels. Levels
    /// of detail that depend on the place, and reports of progress, do not apply to it.
    #[must_use]
    pub fn for_model(self, scale: f64) -> Self {
        let mut options = self.options;
        options.error = options.error.map(|error| (error / scale).min(f64::MAX));
        // Smaller cells keep the level, so that a small model is not merged away.
        options.lod = options.lod.saturating_sub(scale.log2().ceil() as u8);
        Self { solver: self.solver, ..Self::new(options) }
    }

    /// Meshes the voxels in `region`, as [`extract`] describes.
    pub fn extract(&self, snapshot: &Snapshot, region: Region) -> Result<Mesh> {
        let Options { method, lod, error, .. } = self.options;
        let level = Level::new(lod).filter(|_| lod <= MAX_LOD).ok_or(Error::InvalidLod(lod))?;
        if let Some(error) = error.filter(|error| !(0.0..f64::INFINITY).contains(error)) {
            return Err(Error::InvalidErrorBound(error));
        }
        if method != Method::Blocks || lod == 0 || region.is_empty() {
            return self.surfaces(&snapshot.reader(), region);
        }
        let coarse = Downsampled::new(&snapshot.reader(), region, level)?;
        let mut mesh = self.surfaces(&coarse.snapshot.reader(), coarse.region)?;
        coarse.enlarge(&mut mesh);
        Ok(mesh)
    }

    fn surfaces(&self, reader: &Reader, region: Region) -> Result<Mesh> {
        let patch_list = |is_of_open_materials: bool| {
            let is_left_out = is_of_open_materials && self.options.ground_only;
            let region = if is_left_out { Region::clamped([0; 3], [0; 3]) } else { region };
            PatchList::new(
                reader,
                Scope { region, is_closed: !self.options.open, is_of_open_materials },
            )
        };
        let patch_lists = [patch_list(false)?, patch_list(true)?];
        let origin = PatchList::origin(&patch_lists, region)?;
        let done = Cell::new(0);
        let total = patch_lists.iter().map(PatchList::len).sum::<usize>() as u64;
        let advance = |patches: usize| {
            done.set(done.get() + patches as u64);
            self.progress.inspect(|progress| progress(done.get(), total));
        };

        let [ground, open] = &patch_lists;
        let blocks = |patch_list| {
            let mut rules = Rules::new(Style::Blocks, origin, None);
            rules.keeps_quads = true;
            let polygons =
                Contouring { reader, solver: &Qef::default(), rules }.polygons(patch_list, advance);
            polygons.map(|polygons| merged_blocks(polygons, None))
        };
        let mut mesh = if self.options.method == Method::Blocks {
            blocks(ground)?
        } else {
            self.smooth_ground(reader, ground, origin, advance)?
        };
        mesh.append(blocks(open)?);
        Ok(mesh)
    }

    fn smooth_ground(
        &self,
        reader: &Reader,
        patch_list: &PatchList,
        origin: I64Vec3,
        advance: impl FnMut(usize),
    ) -> Result<Mesh> {
        let Options { method, lod, error, clamp, open, unrepaired, .. } = self.options;
        let is_clustered = lod > 0 || self.lod.is_some();
        let is_raw = unrepaired || method == Method::Dual && self.solver.is_some();
        let qef = if clamp { Qef::CLAMPED } else { Qef::default() };
        let clamped = self.solver.filter(|_| clamp).map(ClampedSolver);
        let solver = clamped.as_ref().map(|solver| solver as _).or(self.solver).unwrap_or(&qef);
        let solver = if method == Method::Dual { solver } else { &Mean };
        let style = match method {
            Method::MarchingCubes => Style::MarchingCubes,
            _ if is_raw => Style::Raw,
            Method::SurfaceNets => Style::Nets,
            _ => Style::Clean,
        };
        let rim = open.then_some(patch_list.scope.region);
        let mut contouring = Contouring { reader, solver, rules: Rules::new(style, origin, rim) };
        let finished = |mesh| if is_raw { mesh } else { unfolded(mesh, clamp) };
        let is_plain = !is_clustered && method != Method::MarchingCubes;
        if let Some(error) = error.filter(|_| is_plain) {
            return contour_simplified(contouring, patch_list, error, advance).map(finished);
        }
        contouring.rules.keeps_cells = is_clustered;
        contouring.rules.keeps_quads = is_plain;
        let mut polygons = contouring.polygons(patch_list, advance)?;

        // The base under a heightmap would otherwise take most of the triangles.
        let has_walls = polygons.is_mixed();
        if is_plain {
            // Only dual contouring tells flat ground, which has no knife edges to look for.
            let is_rough = polygons.is_rough || style != Style::Clean;
            let mut mesh =
                if has_walls { merged_blocks(polygons, rim) } else { polygons.into_mesh() };
            if open && !has_walls {
                mesh.compact();
            }
            return Ok(if is_rough { finished(mesh) } else { mesh });
        }
        let cells = std::mem::take(&mut polygons.cells);
        let mut mesh = polygons.into_mesh();
        if is_clustered {
            let everywhere = |_| lod;
            let lod = self.lod.unwrap_or(&everywhere);
            let options =
                ClusterOptions { lod, is_sharp: method == Method::Dual, clamp, untangles: !is_raw };
            mesh = cluster(mesh, cells, &options);
        } else if open {
            mesh.compact();
        }
        Ok(finished(match error {
            Some(error) => simplify(mesh, error, !is_raw),
            None if has_walls => merge_flats(mesh, !is_raw),
            None => mesh,
        }))
    }
}

struct ClampedSolver<'a>(&'a dyn Solver);

impl Solver for ClampedSolver<'_> {
    fn fit(&self, planes: &[Plane]) -> DVec3 {
        self.0.fit(planes).clamp(DVec3::ZERO, DVec3::ONE)
    }
}

impl fmt::Debug for Mesher<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesher").field("options", &self.options).finish_non_exhaustive()
    }
}
