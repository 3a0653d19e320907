//! A world's voxels at one moment, and what can be read from them.

use std::sync::Arc;

use budwood::backend::check_interrupt;
use budwood::glam::{DVec3, I64Vec3};
use budwood::mesh::measure;
use budwood::octree::{self, Axis, Kind, Level, Reader, Region, Store};
use budwood::world::{MapFrame, SourceUnits};
use numpy::{IntoPyArray, PyReadonlyArray2, PyReadwriteArray3};
use pyo3::prelude::*;
use serde_json::json;

use crate::call::{long, whole};
use crate::failure::{Result, invalid, too_large};
use crate::values::{Column, Corners, Triples, corners, id_of, region, triples};

/// Points are read this many at a time, so that their copies stay in the cache.
const POINTS_PER_BATCH: usize = 4096;
/// A box is read in slabs of about this many voxels, with a chance to be interrupted after each.
const SLAB_VOXELS: i64 = 1 << 28;
const SPARSE_VOXEL_BYTES: u128 = 26;
const CROSSING_BYTES: u128 = 41;

/// A node's kind and material, the vertices of its cell, and the place and normal on each of its own edges.
type NodeFacts = (&'static str, Option<u16>, Vec<[f32; 3]>, [Option<(f32, [f32; 3])>; 3]);
/// The lower end, the axis, the place and the normal of each crossing.
type Crossings<'py> = (Triples<'py, i64>, Column<'py, u8>, Column<'py, f32>, Triples<'py, f32>);

#[pyclass(frozen, module = "budwood._native")]
#[derive(Clone)]
pub(crate) struct Snapshot {
    /// What is stored, over what has been generated.
    pub(crate) visible: octree::Snapshot,
    pub(crate) stored: octree::Snapshot,
    /// Of the visible voxels. It is kept, since it holds the triangles that rays have met.
    pub(crate) reader: Arc<Reader>,
    pub(crate) units: Option<SourceUnits>,
    pub(crate) map: Option<MapFrame>,
}

impl Snapshot {
    pub(crate) fn voxel_size(&self) -> DVec3 {
        self.units.map_or(DVec3::ONE, |units| units.voxel_size())
    }
}

#[pymethods]
impl Snapshot {
    fn read(
        &self,
        py: Python<'_>,
        bounds: Corners,
        mut out: PyReadwriteArray3<'_, u16>,
    ) -> Result<()> {
        let whole = region(bounds)?;
        let mut rest = out.as_slice_mut()?;
        if whole.volume() != rest.len() as u128 {
            return Err(invalid("the array is not of the box's size"));
        }
        long(py, "reading", || {
            let mut low = whole.min();
            while !rest.is_empty() {
                check_interrupt()?;
                let layer = whole.size().y * whole.size().z;
                let end = (low.x + (SLAB_VOXELS / layer).max(1)).min(whole.max().x);
                let (slab, later) = rest.split_at_mut(((end - low.x) * layer) as usize);
                self.reader.read_with(Region::new(low, whole.max().with_x(end))?, slab, id_of)?;
                low.x = end;
                rest = later;
            }
            Ok(())
        })
    }

    fn get<'py>(
        &self,
        py: Python<'py>,
        points: PyReadonlyArray2<'_, i64>,
    ) -> Result<Column<'py, u16>> {
        let points = points.as_slice()?.as_chunks::<3>().0;
        let ids = long(py, "reading", || {
            let mut reader = self.visible.reader();
            let mut ids = Vec::with_capacity(points.len());
            for batch in points.chunks(POINTS_PER_BATCH) {
                check_interrupt()?;
                let positions = Vec::from_iter(batch.iter().copied().map(I64Vec3::from));
                ids.extend(reader.get_all(&positions)?.into_iter().map(id_of));
            }
            Ok(ids)
        })?;
        Ok(ids.into_pyarray(py))
    }

    /// Whether all of a box has been generated, or needs no generator.
    fn is_complete(&self, py: Python<'_>, bounds: Corners) -> Result<bool> {
        let wanted = region(bounds)?;
        whole(py, || {
            let mut pending = vec![self.reader.node_at([0; 3], Level::MAX)?];
            while let Some(node) = pending.pop() {
                let part = node.region().intersection(wanted);
                if part.is_none() || !node.summary()?.has_unset() {
                    continue;
                } else if node.bud().is_some() || part == Some(node.region()) {
                    return Ok(false);
                }
                pending.extend(node.children()?);
            }
            Ok(true)
        })
    }

    fn digest(&self, py: Python<'_>) -> Result<String> {
        whole(py, || Ok(self.stored.digest()?.to_string()))
    }

    fn pieces(&self, py: Python<'_>) -> Result<u128> {
        whole(py, || Ok(budwood::world::count_pieces(&self.stored)?))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<Corners>> {
        whole(py, || Ok(self.stored.bounds()?.map(corners)))
    }

    /// The coordinate frame and the map, as JSON.
    fn frames(&self) -> String {
        json!({"units": self.units, "map": self.map}).to_string()
    }

    /// The voxels, the crossings, each material's voxels, and each level's distinct nodes, nodes and bytes.
    #[expect(clippy::type_complexity, reason = "Python gives the parts their names")]
    fn census(
        &self,
        py: Python<'_>,
    ) -> Result<(u128, u128, Vec<(u16, u128)>, Vec<(u8, u64, u128, u64)>)> {
        let census = whole(py, || Ok(self.stored.census()?))?;
        let materials = census.materials().map(|(id, count)| (id.get(), count));
        let levels =
            census.levels().iter().map(|it| (it.level.get(), it.distinct, it.unshared, it.bytes));
        Ok((census.voxels(), census.crossings(), materials.collect(), levels.collect()))
    }

    /// The volume and the area.
    fn measure(&self, py: Python<'_>) -> Result<(f64, f64)> {
        let measures = whole(py, || Ok(measure(&self.stored, self.voxel_size())?))?;
        Ok((measures.volume, measures.area))
    }

    /// How many stored voxels differ from a later snapshot's, and their bounds.
    fn changes(&self, py: Python<'_>, later: &Self) -> Result<(u128, Option<Corners>)> {
        let totals = whole(py, || Ok(self.stored.diff(&later.stored, Region::ALL).totals()?))?;
        Ok((totals.voxels, totals.bounds.map(corners)))
    }

    /// The position and the material of each voxel in a box that is not air, unless they take over `room` bytes.
    fn sparse<'py>(
        &self,
        py: Python<'py>,
        bounds: Corners,
        room: u128,
    ) -> Result<(Triples<'py, i64>, Column<'py, u16>)> {
        let wanted = region(bounds)?;
        let (positions, ids) = long(py, "listing voxels", || {
            let diff = Store::new().empty(octree::Voxel::AIR).diff(&self.visible, wanted);
            let count = diff.totals()?.voxels;
            require_room(count, "voxels", SPARSE_VOXEL_BYTES, room)?;
            let mut positions = Vec::with_capacity(count as usize);
            let mut ids = Vec::with_capacity(count as usize);
            for change in diff.changes() {
                check_interrupt()?;
                let change = change?;
                let [min, max] = corners(change.region);
                for (x, y) in (min[0]..max[0]).flat_map(|x| (min[1]..max[1]).map(move |y| (x, y))) {
                    positions.extend((min[2]..max[2]).map(|z| [x, y, z]));
                }
                ids.resize(positions.len(), id_of(change.after));
            }
            Ok((positions, ids))
        })?;
        Ok((triples(py, positions)?, ids.into_pyarray(py)))
    }

    /// The stored crossings whose ground ends are in a box, unless they take over `room` bytes.
    fn crossings<'py>(
        &self,
        py: Python<'py>,
        bounds: Corners,
        room: u128,
    ) -> Result<Crossings<'py>> {
        let wanted = region(bounds)?;
        let mut voxels = Vec::new();
        let mut axes = Vec::new();
        let mut places = Vec::new();
        let mut normals = Vec::new();
        whole(py, || {
            let mut count = 0;
            self.reader.crossings(wanted, |_, _| count += 1)?;
            require_room(count, "crossings", CROSSING_BYTES, room)?;
            Ok(self.reader.crossings(wanted, |edge, crossing| {
                voxels.push(edge.voxel.into());
                axes.push(edge.axis.index() as u8);
                places.push(crossing.t());
                normals.push(crossing.normal().into());
            })?)
        })?;
        Ok((
            triples(py, voxels)?,
            axes.into_pyarray(py),
            places.into_pyarray(py),
            triples(py, normals)?,
        ))
    }

    /// The origin and the level of the root.
    fn root(&self) -> ([i64; 3], u8) {
        let root = self.reader.root();
        (root.origin().into(), root.level().get())
    }

    fn node(&self, origin: [i64; 3], level: u8) -> Result<NodeFacts> {
        let level =
            Level::new(level).ok_or_else(|| invalid(format!("there is no level {level}")))?;
        let material = |voxel: octree::Voxel| voxel.material().map(|id| id.get());
        let (name, feature, edges) = match self.reader.node_at(origin, level)?.kind()? {
            Kind::Bud(voxel) => return Ok(("bud", material(voxel), Vec::new(), [None; 3])),
            Kind::Branch(_) => return Ok(("branch", None, Vec::new(), [None; 3])),
            Kind::Feature(feature) => ("feature", feature, [None; 3]),
            Kind::Leaf(leaf) => {
                ("leaf", *leaf.feature(), Axis::ALL.map(|axis| leaf.crossing(axis)))
            }
        };
        let vertices = feature.vertices().iter().map(|&it| it.into()).collect();
        Ok((
            name,
            material(feature.voxel()),
            vertices,
            edges.map(|it| it.map(|it| (it.t(), it.normal().into()))),
        ))
    }
}

fn require_room(count: u128, what: &str, bytes_each: u128, room: u128) -> Result<()> {
    if count.saturating_mul(bytes_each) > room {
        return Err(too_large(format!(
            "{count} {what} would not fit in this machine's {room} bytes of memory: ask for a smaller box"
        )));
    }
    Ok(())
}
