//! Meshing the models of instances: once for all that lie in the box, and again for those it cuts.

use std::collections::HashMap;

use budwood_mesh::{Mesh, Mesher};
use budwood_octree::{Point, Region, Shape, Snapshot, Store, Voxel};
use budwood_world::Model;
use glam::{DVec3, I64Vec3};

use crate::error::{Result, check_limit};
use crate::instances::{Instances, PlacedInstance, foot, material_of};
use crate::probe::is_visible;

/// The most triangles that a file holds for instances. An import takes no more.
pub(super) const MAX_TRIANGLES: u64 = 1 << 26;
/// The most nodes that the box may cut from one turned model.
const MAX_CUT_NODES: u64 = 1 << 22;
/// A box this many cells beyond a model cuts nothing of its mesh.
const MARGIN: i64 = 2;

/// The meshes of some instances.
#[derive(Default)]
pub(super) struct InstanceMeshes<'a> {
    /// The distinct meshes. Each counts from its model's foot, in cells, and has roles for
    /// materials. No mesh is empty.
    pub(super) meshes: Vec<Mesh>,
    pub(super) copies: Vec<MeshInstance<'a>>,
    /// How many instances the box cuts elsewhere than along its own faces.
    pub(super) roughly_cut: usize,
}

/// An instance with its mesh.
pub(super) struct MeshInstance<'a> {
    /// An index into the distinct meshes.
    pub(super) mesh: usize,
    /// The id of its entity.
    pub(super) name: &'a str,
    pub(super) placed: &'a PlacedInstance,
}

impl<'a> InstanceMeshes<'a> {
    /// Meshes the cells of each instance whose centres are in `region`.
    pub(super) fn new(instances: &'a Instances, region: Region, mesher: &Mesher) -> Result<Self> {
        // A shared mesh must be as exact as its largest copy needs.
        let mut scales = vec![0.0; instances.models.len()];
        for placed in &instances.placed {
            scales[placed.model] = placed.transform.scale.max(scales[placed.model]);
        }

        let mut this = Self::default();
        let mut shared = HashMap::new();
        let mut triangles = 0;
        for placed in &instances.placed {
            let model = instances.model_of(placed);
            let mut add = |voxels: &Snapshot, cells: Region| -> Result<Option<usize>> {
                let mut mesh = mesher.for_model(scales[placed.model]).extract(voxels, cells)?;
                if mesh.triangles.is_empty() {
                    return Ok(None);
                }
                triangles += mesh.triangles.len() as u128;
                check_limit("triangles in the models of instances", triangles, MAX_TRIANGLES)?;
                let origin = std::mem::take(&mut mesh.origin).as_dvec3() - foot(model);
                mesh.positions.iter_mut().for_each(|position| *position += origin);
                this.meshes.push(mesh);
                Ok(Some(this.meshes.len() - 1))
            };

            let cutting = Some(region).filter(|_| !placed.is_inside(region));
            let whole = Region::clamped([-MARGIN; 3], model.size() + MARGIN);
            let cells = cutting.map_or(whole, |region| cells_near(placed, model, region));
            let carved = cutting.map(|region| carve(placed, model, cells, region)).transpose()?;
            let carved = carved.flatten();
            let is_cut = carved.is_some() || cells != whole;
            let key = (placed.model, cells.min(), cells.max());
            let mesh = match (carved, shared.get(&key)) {
                (Some(carved), _) => add(&carved, cells)?,
                (None, Some(&mesh)) => mesh,
                (None, None) => *shared.entry(key).or_insert(add(model.snapshot(), cells)?),
            };
            this.roughly_cut += usize::from(is_cut && !placed.is_on_grid());
            let name = &instances.models[placed.model].name;
            this.copies.extend(mesh.map(|mesh| MeshInstance { mesh, name, placed }));
        }
        Ok(this)
    }

    /// Adds every copy's triangles to `whole`.
    pub(super) fn flatten_into(&self, whole: &mut Mesh) -> Result<()> {
        let meshes = self.copies.iter().map(|copy| &self.meshes[copy.mesh]);
        let triangles = meshes.map(|mesh| mesh.triangles.len() as u128).sum();
        check_limit(
            "triangles of instances, which only glTF can share,",
            triangles,
            MAX_TRIANGLES,
        )?;
        for &MeshInstance { mesh, placed, .. } in &self.copies {
            let mesh = &self.meshes[mesh];
            let first = whole.positions.len() as u32;
            let foot = placed.transform.position - Point::from(whole.origin);
            whole.positions.extend(mesh.positions.iter().map(|&at| foot + placed.matrix * at));
            whole.triangles.extend(mesh.triangles.iter().map(|&[a, b, c]| {
                // A mirror would turn the mesh inside out.
                let corners = if placed.transform.is_mirrored { [a, c, b] } else { [a, b, c] };
                corners.map(|corner| first + corner)
            }));
            whole.materials.extend(mesh.materials.iter().map(|&it| material_of(it, placed.base)));
        }
        Ok(())
    }
}

/// A box around the cells whose centres are in `region`, which is exact unless the model is turned
/// off the axes. It has a margin wherever it cuts nothing.
fn cells_near(placed: &PlacedInstance, model: &Model, region: Region) -> Region {
    let nothing = Region::clamped([0; 3], [0; 3]);
    let Some(part) = region.intersection(placed.bounds) else { return nothing };
    let [low, high] = placed.span_in_model(part);
    let min = (low - 0.5).ceil().as_i64vec3();
    let max = (high - 0.5).floor().as_i64vec3() + 1;
    let min = I64Vec3::select(min.cmple(I64Vec3::ZERO), I64Vec3::splat(-MARGIN), min);
    let max = I64Vec3::select(max.cmpge(model.size()), model.size() + MARGIN, max);
    if min.cmplt(max).all() { Region::clamped(min, max) } else { nothing }
}

/// The model without those of `cells` whose centres lie outside `region`, if there are any.
fn carve(
    placed: &PlacedInstance,
    model: &Model,
    cells: Region,
    region: Region,
) -> Result<Option<Snapshot>> {
    let [low, high] = [region.min(), region.max()].map(|at| Point::from(at) - placed.corner);
    let reader = model.snapshot().reader();
    let mut pending = vec![reader.root()];
    let mut outside = Vec::new();
    while let Some(node) = pending.pop() {
        let Some(part) = node.region().intersection(cells) else { continue };
        if !is_visible(node.summary()?) {
            continue;
        }
        let half = part.size().as_dvec3() / 2.0;
        let middle = placed.matrix * (part.min().as_dvec3() + half);
        // This spans the cells' centres, so a single cell is on one side or the other.
        let reach: DVec3 = placed.matrix.abs() * (half - 0.5);
        let [first, last] = [middle - reach, middle + reach];
        if last.cmplt(low).any() || first.cmpge(high).any() {
            outside.push(part);
            check_limit("pieces cut from an instance", outside.len() as u128, MAX_CUT_NODES)?;
        } else if first.cmplt(low).any() || last.cmpge(high).any() {
            pending.extend(node.children()?);
        }
    }
    if outside.is_empty() {
        return Ok(None);
    }

    let mut store = Store::new();
    let mut edit = store.edit(model.snapshot())?;
    // Single writes wait to be applied together, and a fill between them would force each.
    let (singles, boxes): (Vec<_>, Vec<_>) = outside.into_iter().partition(|it| it.volume() == 1);
    boxes.into_iter().try_for_each(|part| edit.fill(&Shape::cuboid(part), Voxel::AIR))?;
    singles.into_iter().try_for_each(|cell| edit.set(cell.min(), Voxel::AIR))?;
    Ok(Some(edit.finish()?))
}
