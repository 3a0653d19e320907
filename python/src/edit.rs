//! The operations of an open edit.

use std::path::PathBuf;

use budwood::glam::I64Vec3;
use budwood::octree::{self, Chunk, MaterialId, Region, Shape, Store, Transaction, Voxel};
use budwood::world::{self, Boolean, Entity, Orientation, Pack, Palette, Placing};
use numpy::{PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3, PyReadwriteArray3};
use pyo3::prelude::*;

use crate::call::{long, whole};
use crate::callback::fill_chunk;
use crate::failure::{Failure, Result, invalid};
use crate::snapshot::Snapshot;
use crate::values::{Corners, choose, id_of, region};
use crate::world::World;

const BOOLEANS: [(&str, Boolean); 4] = [
    ("add", Boolean::Add),
    ("subtract", Boolean::Subtract),
    ("intersect", Boolean::Intersect),
    ("paint", Boolean::Paint),
];

#[pyclass(frozen, module = "budwood._native")]
pub(crate) struct Edit(Py<World>);

/// A world's voxels as a model, and the palette whose blocksets its blocks come from.
#[pyclass(frozen, module = "budwood._native")]
pub(crate) struct Model {
    entity: Entity,
    palette: Palette,
}

#[derive(FromPyObject)]
enum Ids<'py> {
    Bytes(PyReadonlyArray3<'py, u8>),
    Words(PyReadonlyArray3<'py, u16>),
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, source: &World, name: &str) -> Result<Self> {
        source.whole(py, |world| {
            let model = world::Model::from_snapshot(&world.stored(), world.palette())?;
            if model.roles().is_empty() {
                return Err(invalid("the model has no voxels to place"));
            }
            Ok(Self { entity: Entity::new(name, name, model), palette: world.palette().clone() })
        })
    }
}

impl Edit {
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut world::Edit<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        let world = self.0.get();
        long(py, "editing", || world.in_edit(work))
    }

    /// Combines the ground with a solid that `build` makes of one voxel.
    fn combine_new(
        &self,
        py: Python<'_>,
        mode: &str,
        material: u16,
        build: impl FnOnce(&mut Transaction<'_>, Voxel) -> Result<()> + Send,
    ) -> Result<()> {
        let operation = choose("mode", mode, &BOOLEANS)?;
        let material = MaterialId::new(material)?;
        self.run(py, |edit| {
            let mut store = Store::new();
            let empty = store.empty(Voxel::AIR);
            let mut solid = store.edit(&empty)?;
            build(&mut solid, Voxel::ground(material))?;
            edit.ensure_material(material);
            Ok(edit.combine(operation, &solid.finish()?)?)
        })
    }
}

#[pymethods]
impl Edit {
    #[new]
    fn new(py: Python<'_>, world: Py<World>, label: &str) -> Result<Self> {
        let open = world.get();
        whole(py, || open.begin(label))?;
        Ok(Self(world))
    }

    fn end(&self, py: Python<'_>, is_kept: bool) -> Result<()> {
        let world = self.0.get();
        whole(py, || world.end(is_kept))
    }

    /// Carries out a command in JSON.
    fn apply(&self, py: Python<'_>, command: &str) -> Result<()> {
        self.run(py, |edit| Ok(edit.apply(&command.parse()?)?))
    }

    fn add_material(&self, py: Python<'_>, command: &str) -> Result<u16> {
        match command.parse()? {
            world::Command::Material { material, .. } => {
                self.run(py, |edit| Ok(edit.add_material(material)?.get()))
            }
            _ => Err(invalid("the command defines no material")),
        }
    }

    fn ensure_material(&self, py: Python<'_>, material: u16) -> Result<()> {
        self.run(py, |edit| define(edit, [material]))
    }

    fn set_budget(&self, py: Python<'_>, surface: u64) -> Result<()> {
        self.run(py, |edit| {
            edit.set_budget(surface);
            Ok(())
        })
    }

    /// Whether the layer that is written to stores nothing but air.
    fn is_empty(&self, py: Python<'_>) -> Result<bool> {
        self.run(py, |edit| Ok(edit.stored()?.bounds()?.is_none()))
    }

    fn read(
        &self,
        py: Python<'_>,
        bounds: Corners,
        mut out: PyReadwriteArray3<'_, u16>,
    ) -> Result<()> {
        let out = out.as_slice_mut()?;
        self.run(py, |edit| Ok(edit.stored()?.reader().read_with(region(bounds)?, out, id_of)?))
    }

    fn write(&self, py: Python<'_>, bounds: Corners, ids: Ids<'_>) -> Result<()> {
        let wanted = region(bounds)?;
        match &ids {
            Ids::Bytes(ids) => {
                ids.as_slice().map(|ids| self.run(py, |edit| write(edit, wanted, ids)))?
            }
            Ids::Words(ids) => {
                ids.as_slice().map(|ids| self.run(py, |edit| write(edit, wanted, ids)))?
            }
        }
    }

    /// Sets scattered voxels, or none of them if any is out of range.
    fn set(
        &self,
        py: Python<'_>,
        points: PyReadonlyArray2<'_, i64>,
        ids: PyReadonlyArray1<'_, u16>,
    ) -> Result<()> {
        let points = points.as_slice()?.as_chunks::<3>().0;
        let ids = ids.as_slice()?;
        self.run(py, |edit| {
            points.iter().try_for_each(|&at| Region::voxel(at).map(drop))?;
            define(edit, ids.iter().copied())?;
            points
                .iter()
                .zip(ids)
                .try_for_each(|(&at, &id)| Ok(edit.set(at, MaterialId::new(id)?)?))
        })
    }

    /// With no `mode`, the solid is written over what is there.
    fn write_distances(
        &self,
        py: Python<'_>,
        bounds: Corners,
        distances: PyReadonlyArray3<'_, f32>,
        material: u16,
        mode: Option<&str>,
    ) -> Result<()> {
        let wanted = region(bounds)?;
        let distances = distances.as_slice()?;
        match mode {
            Some(mode) => self.combine_new(py, mode, material, |solid, voxel| {
                Ok(solid.write_distances(wanted, distances, voxel)?)
            }),
            None => self.run(py, |edit| {
                define(edit, [material])?;
                Ok(edit.write_distances(wanted, distances, MaterialId::new(material)?)?)
            }),
        }
    }

    /// The solid fills the boxes `inside`, and `produce` gives its part of each of the `chunks`.
    fn fill_chunks(
        &self,
        py: Python<'_>,
        inside: Vec<Corners>,
        chunks: Vec<[i64; 3]>,
        produce: Py<PyAny>,
        material: u16,
        mode: &str,
    ) -> Result<()> {
        self.combine_new(py, mode, material, |solid, voxel| {
            inside.into_iter().try_for_each(|bounds| {
                Ok::<_, Failure>(solid.fill(&Shape::cuboid(region(bounds)?), voxel)?)
            })?;
            let fill = |chunk: &mut Chunk<bool>| fill_chunk(chunk, &produce, |value| value != 0);
            solid.write_chunks(chunks.into_iter().map(I64Vec3::from), fill, |is_inside| {
                Ok(is_inside.then_some(voxel))
            })
        })
    }

    fn combine(&self, py: Python<'_>, solid: &Snapshot, mode: &str) -> Result<()> {
        let operation = choose("mode", mode, &BOOLEANS)?;
        let solid: &octree::Snapshot = &solid.stored;
        self.run(py, |edit| Ok(edit.combine(operation, solid)?))
    }

    fn merge_pack(&self, py: Python<'_>, pack: &[u8]) -> Result<()> {
        self.run(py, |edit| Ok(edit.merge_pack(&Pack::from_bytes(pack.into())?)?))
    }

    fn merge_file(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        self.run(py, |edit| Ok(edit.merge(&world::World::open_read_only(path)?)?))
    }

    fn place(
        &self,
        py: Python<'_>,
        model: &Model,
        sites: Vec<([i64; 3], u8)>,
        is_instance: bool,
    ) -> Result<()> {
        let sites = sites
            .into_iter()
            .map(|(at, turn)| Ok((I64Vec3::from(at), Orientation::new(turn)?)))
            .collect::<Result<Vec<_>>>()?;
        self.run(py, |edit| {
            let entity = edit.adopt_blocks(&model.palette, &model.entity)?;
            Ok(edit.place(
                &entity,
                &sites,
                if is_instance { Placing::Instance } else { Placing::Stamp },
            )?)
        })
    }
}

/// Nearly every array has only known ids, so the others are looked for once a write has met one.
fn write<T: Copy + PartialEq + Into<u16> + Sync>(
    edit: &mut world::Edit<'_>,
    region: Region,
    ids: &[T],
) -> Result<()> {
    match edit.write(region, ids) {
        Err(world::Error::UnknownMaterial(_)) => define(edit, ids.iter().map(|&id| id.into()))?,
        done => return Ok(done?),
    }
    Ok(edit.write(region, ids)?)
}

/// Gives a material to each of the ids that has none.
fn define(edit: &mut world::Edit<'_>, ids: impl IntoIterator<Item = u16>) -> Result<()> {
    let mut is_used = vec![false; 1 << u16::BITS];
    ids.into_iter().for_each(|id| is_used[usize::from(id)] = true);
    let used = (1..=u16::MAX).filter(|&id| is_used[usize::from(id)]).map(MaterialId::new);
    used.collect::<Result<Vec<_>, _>>()?.into_iter().for_each(|id| edit.ensure_material(id));
    Ok(())
}
