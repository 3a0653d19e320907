//! A world, which Python's threads share and an edit borrows.

use std::path::PathBuf;
use std::sync::Arc;

use budwood::backend::are_clones;
use budwood::formats::{drape, read_blockset, top_heights};
use budwood::octree::Region;
use budwood::world::{self, Blockset, Datum, Pack, Registration, Scatter, Shard};
use numpy::{IntoPyArray, PyReadonlyArray2};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use self_cell::{MutBorrow, self_cell};

use crate::call::{long, whole};
use crate::callback::PythonGenerator;
use crate::failure::{Result, invalid};
use crate::snapshot::Snapshot;
use crate::values::{Column, Corners, choose, region};

/// An array of bytes would become `bytes`.
type Srgb = (u8, u8, u8);
/// `None` once it has been finished.
type PendingEdit<'w> = Option<world::Edit<'w>>;

self_cell!(
    /// An edit together with its world, since a `with` block cannot borrow.
    struct OpenEdit {
        owner: MutBorrow<world::World>,
        #[not_covariant]
        dependent: PendingEdit,
    }
);

/// At most one of the two has the world, and neither once it is closed.
#[derive(Default)]
struct State {
    idle: Option<Box<world::World>>,
    editing: Option<OpenEdit>,
    /// The latest that was taken. During an edit, that is the world as it was before.
    snapshot: Option<Snapshot>,
}

/// Its lock is only ever taken without the GIL, so a generator's threads can always get that.
#[pyclass(frozen, module = "budwood._native")]
pub(crate) struct World(Mutex<State>);

/// A built-in generator's name and seed, or one that is written in Python.
#[derive(FromPyObject)]
enum AnyGenerator {
    Named((String, u64)),
    Own(PythonGenerator),
}

impl State {
    fn world(&mut self) -> Result<&mut world::World> {
        let problem = if self.editing.is_some() {
            "an edit of the world is open: do this before or after its block"
        } else {
            "the world is closed"
        };
        self.idle.as_deref_mut().ok_or_else(|| invalid(problem))
    }

    fn snapshot(&mut self) -> Result<Snapshot> {
        if let Some(before) = self.snapshot.as_ref().filter(|_| self.editing.is_some()) {
            return Ok(before.clone());
        }
        let latest = self.snapshot.take();
        let world = self.world()?;
        let visible = world.snapshot();
        let reader = latest
            .filter(|it| are_clones(&it.visible, &visible))
            .map_or_else(|| Arc::new(visible.reader()), |it| it.reader);
        let snapshot = Snapshot {
            visible,
            stored: world.stored(),
            reader,
            units: world.source_units()?,
            map: world.map_frame().cloned(),
        };
        Ok(self.snapshot.insert(snapshot).clone())
    }
}

impl World {
    pub(crate) fn of(world: world::World) -> Self {
        Self(Mutex::new(State { idle: Some(Box::new(world)), ..State::default() }))
    }

    /// Does work that runs to its end.
    pub(crate) fn whole<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut world::World) -> Result<T> + Send,
    ) -> Result<T> {
        whole(py, || work(self.0.lock().world()?))
    }

    /// Does work that can be interrupted.
    pub(crate) fn long<T: Send>(
        &self,
        py: Python<'_>,
        label: &'static str,
        work: impl FnOnce(&mut world::World) -> Result<T> + Send,
    ) -> Result<T> {
        long(py, label, || work(self.0.lock().world()?))
    }

    pub(crate) fn begin(&self, label: &str) -> Result<()> {
        let mut state = self.0.lock();
        state.world()?;
        state.snapshot()?;
        let Some(world) = state.idle.take() else { return Ok(()) };
        match OpenEdit::try_new_or_recover(MutBorrow::new(*world), |world| {
            world.borrow_mut().edit().map(Some)
        }) {
            Ok(open) => state.editing = Some(open),
            Err((world, error)) => {
                state.idle = Some(Box::new(world.into_inner()));
                return Err(error.into());
            }
        }
        drop(state);
        self.in_edit(|edit| {
            edit.set_label(label);
            Ok(())
        })
    }

    pub(crate) fn in_edit<T>(
        &self,
        work: impl FnOnce(&mut world::Edit<'_>) -> Result<T>,
    ) -> Result<T> {
        let over = || invalid("the edit is not open: use it inside its `with` block");
        let mut state = self.0.lock();
        state
            .editing
            .as_mut()
            .ok_or_else(over)?
            .with_dependent_mut(|_, edit| work(edit.as_mut().ok_or_else(over)?))
    }

    pub(crate) fn end(&self, is_kept: bool) -> Result<()> {
        let mut state = self.0.lock();
        let Some(mut open) = state.editing.take() else { return Ok(()) };
        let finished = open
            .with_dependent_mut(|_, edit| edit.take().filter(|_| is_kept).map(world::Edit::finish));
        state.idle = Some(Box::new(open.into_owner().into_inner()));
        Ok(finished.transpose().map(drop)?)
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(generator: Option<AnyGenerator>) -> Result<Self> {
        Ok(Self::of(match generator {
            None => world::World::new(),
            Some(AnyGenerator::Own(generator)) => world::World::generated(generator)?,
            Some(AnyGenerator::Named((name, seed))) => {
                let known =
                    Vec::from_iter(Registration::all().into_iter().map(|it| (it.name(), it)));
                world::World::generated(choose("generator", &name, &known)?.generator(seed))?
            }
        }))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, is_read_only: bool) -> Result<Self> {
        whole(py, || {
            Ok(Self::of(if is_read_only {
                world::World::open_read_only(path)?
            } else {
                world::World::open(path)?
            }))
        })
    }

    #[staticmethod]
    fn from_pack(py: Python<'_>, pack: &[u8]) -> Result<Self> {
        long(py, "unpacking", || {
            Ok(Self::of(world::World::from_pack(&Pack::from_bytes(pack.into())?)?))
        })
    }

    fn attach(&self, py: Python<'_>, generator: PythonGenerator) -> Result<()> {
        self.whole(py, |world| Ok(world.attach_generator(generator)?))
    }

    fn recipe(&self, py: Python<'_>) -> Result<Option<String>> {
        self.whole(py, |world| Ok(world.recipe().map(|it| it.to_string())))
    }

    fn snapshot(&self, py: Python<'_>) -> Result<Snapshot> {
        whole(py, || self.0.lock().snapshot())
    }

    fn generate(&self, py: Python<'_>, bounds: Corners) -> Result<()> {
        self.long(py, "generating", |world| Ok(world.generate(region(bounds)?)?))
    }

    fn generate_at(&self, py: Python<'_>, points: PyReadonlyArray2<'_, i64>) -> Result<()> {
        let points = points.as_slice()?.as_chunks::<3>().0;
        self.long(py, "generating", |world| {
            points.iter().try_for_each(|&at| Ok(world.get(at).map(drop)?))
        })
    }

    fn bake(&self, py: Python<'_>, bounds: Corners) -> Result<()> {
        self.long(py, "generating", |world| {
            Ok(world.bake(region(bounds)?, Shard::ALL).map(drop)?)
        })
    }

    /// The heights in rows, and their frame as JSON.
    fn heights<'py>(&self, py: Python<'py>, bounds: Corners) -> Result<(Column<'py, f32>, String)> {
        let (heights, frame) =
            self.long(py, "measuring", |world| Ok(top_heights(world, region(bounds)?)?))?;
        Ok((heights.into_pyarray(py), serde_json::to_string(&frame)?))
    }

    fn ground_at(&self, py: Python<'_>, at: [i64; 3]) -> Result<Option<[i64; 3]>> {
        self.long(py, "generating", |world| Ok(world.ground_at(at)?.map(Into::into)))
    }

    /// For each site: where it is, which of so many models goes there, and its turn.
    fn scatter(
        &self,
        py: Python<'_>,
        bounds: Corners,
        cell: i64,
        seed: u64,
        models: usize,
    ) -> Result<Vec<([i64; 3], usize, usize)>> {
        let sites = self.long(py, "finding the ground", |world| {
            Ok(world.scatter(&Scatter::new(cell, seed)?, region(bounds)?)?)
        })?;
        Ok(sites
            .into_iter()
            .map(|(at, mut it)| (at.into(), it.random.below(models.max(1)), it.random.below(8)))
            .collect())
    }

    /// Each material's id and sRGB colour.
    fn colors(&self, py: Python<'_>) -> Result<Vec<(u16, Srgb)>> {
        self.whole(py, |world| {
            Ok(world
                .palette()
                .iter()
                .map(|(id, it)| (id.get(), it.color().to_srgb().into()))
                .collect())
        })
    }

    fn drape(&self, py: Python<'_>, picture: PathBuf) -> Result<()> {
        self.long(py, "draping", |world| Ok(drape(world, picture)?))
    }

    fn add_blockset(&self, py: Python<'_>, path: Option<PathBuf>) -> Result<()> {
        self.whole(py, |world| {
            let set: Arc<Blockset> = match path {
                Some(path) => read_blockset(path)?.into(),
                None => Blockset::basic(),
            };
            let mut edit = world.edit()?;
            edit.set_label(format!("blockset {}", set.name()));
            edit.link_blockset(set)?;
            Ok(edit.finish().map(drop)?)
        })
    }

    fn undo(&self, py: Python<'_>) -> Result<Option<String>> {
        self.whole(py, |world| Ok(world.undo()?.map(|step| step.label)))
    }

    fn redo(&self, py: Python<'_>) -> Result<Option<String>> {
        self.whole(py, |world| Ok(world.redo()?.map(|step| step.label)))
    }

    fn history(&self, py: Python<'_>) -> Result<Vec<(u64, String, bool)>> {
        self.whole(py, |world| {
            Ok(world
                .history()?
                .into_iter()
                .map(|it| (it.revision, it.label, it.is_undone))
                .collect())
        })
    }

    /// Each value in a box, with its voxel and its key, as JSON.
    fn data(&self, py: Python<'_>, bounds: Corners) -> Result<Vec<([i64; 3], String, String)>> {
        let row = |it: &Datum| (it.at.into(), it.key.clone(), it.value.to_string());
        self.whole(py, |world| world.data_in(region(bounds)?).map(|it| Ok(row(it?))).collect())
    }

    fn revision(&self, py: Python<'_>) -> Result<u64> {
        self.whole(py, |world| Ok(world.revision()?))
    }

    fn clear_history(&self, py: Python<'_>) -> Result<()> {
        self.whole(py, |world| {
            world.clear_history();
            Ok(())
        })
    }

    fn pack<'py>(
        &self,
        py: Python<'py>,
        bounds: Option<Corners>,
        since: Option<u64>,
    ) -> Result<Bound<'py, PyBytes>> {
        let wanted = bounds.map_or(Ok(Region::ALL), region)?;
        let pack = self.whole(py, |world| {
            Ok(match since {
                Some(revision) => world.pack_since(revision)?,
                None => world.pack(wanted)?,
            })
        })?;
        Ok(PyBytes::new(py, pack.as_bytes()))
    }

    fn save(&self, py: Python<'_>, path: Option<PathBuf>) -> Result<()> {
        self.whole(py, |world| {
            Ok(match path {
                Some(path) => world.save_as(path),
                None => world.save(),
            }?)
        })
    }

    fn compact(&self, py: Python<'_>) -> Result<()> {
        self.whole(py, |world| Ok(world.compact()?))
    }

    fn check(&self, py: Python<'_>) -> Result<()> {
        self.whole(py, |world| Ok(world.check()?))
    }

    fn close(&self, py: Python<'_>, saves: bool) -> Result<()> {
        whole(py, || {
            let mut state = self.0.lock();
            if saves && (state.idle.is_some() || state.editing.is_some()) {
                // If this fails, the caller still has the world, and can save it elsewhere.
                state.world()?.save()?;
            }
            let State { idle, .. } = std::mem::take(&mut *state);
            Ok(idle.filter(|_| saves).map_or(Ok(()), |world| world.close())?)
        })
    }
}
