//! A disk in memory that can lose power, fill up, and fail a sync.
//!
//! It promises only what the format assumes: a sync makes a file's earlier writes and length last,
//! a folder's sync makes its names last, a rename is atomic, and a torn write harms nothing outside
//! the bytes that it was writing.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rand::rngs::SmallRng;
use rand::{Rng, RngCore};

use crate::file::{Access, BackingFile, FileSystem, LostAttribute};
use crate::mapping::SharedWords;
use crate::store::Store;

const SECTOR: usize = 512;

#[derive(Clone, Default)]
struct SimulatedFile {
    /// The bytes that reads see.
    cached: Vec<u8>,
    /// The bytes that are sure to survive a loss of power.
    durable: Vec<u8>,
    unsynced: Vec<(usize, Vec<u8>)>,
}

/// Everything on the disk and in its cache at one moment.
#[derive(Clone, Default)]
pub(crate) struct DiskImage {
    files: Vec<SimulatedFile>,
    names: BTreeMap<PathBuf, usize>,
    /// The names as last synced, and after each change since.
    possible_names: Vec<BTreeMap<PathBuf, usize>>,
}

#[derive(Default)]
pub(crate) struct DiskState {
    pub(crate) image: DiskImage,
    /// The image after each operation that changed anything.
    pub(crate) history: Vec<DiskImage>,
    /// The operation, counted by the history, that fails.
    pub(crate) failing: Option<usize>,
    /// Makes a sync do nothing unless a head slot is among what waits for it.
    pub(crate) skips_syncs: bool,
    /// How long a sync takes.
    pub(crate) delay: Duration,
}

/// A disk in memory that records every operation, so that a test can cut the power after any of
/// them. Its clones share one disk.
#[derive(Clone, Default)]
pub struct SimulatedDisk(pub(crate) Arc<Mutex<DiskState>>);

impl DiskImage {
    /// One of the disks that a loss of power now could leave.
    pub(crate) fn after_crash(&self, random: &mut SmallRng) -> SimulatedDisk {
        let survivor = |file: &SimulatedFile| {
            let mut bytes = file.durable.clone();
            for (offset, data) in &file.unsynced {
                let fate = random.random_range(0..4);
                for (number, sector) in data.chunks(SECTOR).enumerate() {
                    let mut sector = sector.to_vec();
                    match if fate < 2 { fate } else { random.random_range(0..3) } {
                        0 => continue,
                        1 => {}
                        _ => random.fill_bytes(&mut sector),
                    }
                    overwrite(&mut bytes, offset + number * SECTOR, &sector);
                }
            }
            // The length may have changed with the data, without it, or in part.
            let lengths = [
                bytes.len(),
                file.cached.len(),
                random.random_range(file.durable.len()..=file.cached.len()),
            ];
            bytes.resize(lengths[random.random_range(0..3)], 0);
            SimulatedFile { cached: bytes.clone(), durable: bytes, unsynced: Vec::new() }
        };
        let files = self.files.iter().map(survivor).collect();
        let names = self
            .possible_names
            .get(random.random_range(0..self.possible_names.len().max(1)))
            .cloned()
            .unwrap_or_default();
        let image = Self { files, possible_names: vec![names.clone()], names };
        SimulatedDisk(Arc::new(Mutex::new(DiskState { image, ..DiskState::default() })))
    }

    fn renamed(&mut self, change: impl FnOnce(&mut BTreeMap<PathBuf, usize>)) {
        if self.possible_names.is_empty() {
            self.possible_names.push(self.names.clone());
        }
        change(&mut self.names);
        self.possible_names.push(self.names.clone());
    }

    fn find(&self, path: &Path) -> io::Result<usize> {
        self.names.get(path).copied().ok_or(ErrorKind::NotFound.into())
    }
}

fn overwrite(bytes: &mut Vec<u8>, offset: usize, data: &[u8]) {
    bytes.resize(bytes.len().max(offset + data.len()), 0);
    bytes[offset..offset + data.len()].copy_from_slice(data);
}

impl SimulatedDisk {
    /// A disk with one file, all of which has been synced.
    pub fn with_file(path: &str, bytes: Vec<u8>) -> Self {
        let files =
            vec![SimulatedFile { cached: bytes.clone(), durable: bytes, unsynced: Vec::new() }];
        let names = BTreeMap::from([(path.into(), 0)]);
        let image = DiskImage { files, possible_names: vec![names.clone()], names };
        Self(Arc::new(Mutex::new(DiskState { image, ..DiskState::default() })))
    }

    /// Opens a file as its writer.
    pub fn open_store(&self, path: &str) -> crate::Result<Store> {
        Store::open_on(Arc::new(self.clone()), Path::new(path), Access::Write)
    }

    /// One of the disks that a loss of power could leave just after an operation, counted from 0.
    pub fn crashed_after(&self, operation: usize, random: &mut SmallRng) -> Self {
        self.0.lock().history[operation].after_crash(random)
    }

    /// A file as reads see it.
    pub fn bytes(&self, path: &str) -> Vec<u8> {
        let image = &self.0.lock().image;
        image.files[image.names[Path::new(path)]].cached.clone()
    }

    /// Whether there is such a file.
    pub fn exists(&self, path: &str) -> bool {
        self.resolve(Path::new(path)).is_ok()
    }

    /// How many operations have changed anything.
    pub fn operations(&self) -> usize {
        self.0.lock().history.len()
    }

    /// Does one operation, which is told whether it is the one that fails.
    fn operate<T>(
        &self,
        operation: impl FnOnce(&mut DiskImage, bool) -> io::Result<T>,
    ) -> io::Result<T> {
        let state = &mut *self.0.lock();
        let result = operation(&mut state.image, state.failing == Some(state.history.len()));
        state.history.push(state.image.clone());
        result
    }

    fn handle(&self, file: usize) -> Box<dyn BackingFile> {
        Box::new(Handle { volume: self.clone(), file })
    }
}

impl fmt::Debug for SimulatedDisk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SimulatedDisk({} operations)", self.operations())
    }
}

fn full(fails: bool) -> io::Result<()> {
    if fails { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
}

impl FileSystem for SimulatedDisk {
    fn open(&self, path: &Path, _: bool) -> io::Result<Box<dyn BackingFile>> {
        let file = self.0.lock().image.find(path)?;
        Ok(self.handle(file))
    }

    fn create(&self, path: &Path, _: Option<&Path>) -> io::Result<Box<dyn BackingFile>> {
        self.operate(|image, fails| {
            full(fails)?;
            let file = image.files.len();
            image.files.push(SimulatedFile::default());
            image.renamed(|names| assert!(names.insert(path.into(), file).is_none()));
            Ok(self.handle(file))
        })
    }

    fn loss_by_replacing(&self, _: &Path, _: &Path) -> io::Result<Option<LostAttribute>> {
        Ok(None)
    }

    fn rename(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<()> {
        self.operate(|image, fails| {
            full(fails)?;
            if !overwrite && image.find(to).is_ok() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            let file = image.find(from)?;
            image.renamed(|names| {
                names.remove(from);
                names.insert(to.into(), file);
            });
            Ok(())
        })
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.resolve(path)?;
        self.operate(|image, _| {
            image.renamed(|names| names.retain(|name, _| name != path));
            Ok(())
        })
    }

    fn sync_folder(&self, _: &Path) -> io::Result<()> {
        self.operate(|image, fails| {
            full(fails).map(|()| image.possible_names = vec![image.names.clone()])
        })
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.lock().image.find(path).map(|_| path.into())
    }
}

struct Handle {
    volume: SimulatedDisk,
    file: usize,
}

impl Handle {
    fn with_bytes<T>(
        &self,
        offset: u64,
        length: usize,
        read: impl FnOnce(&[u8]) -> T,
    ) -> io::Result<T> {
        let state = self.volume.0.lock();
        let bytes =
            state.image.files[self.file].cached.get(offset as usize..offset as usize + length);
        bytes.map(read).ok_or(ErrorKind::UnexpectedEof.into())
    }
}

impl BackingFile for Handle {
    fn length(&self) -> io::Result<u64> {
        Ok(self.volume.0.lock().image.files[self.file].cached.len() as u64)
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.with_bytes(offset, bytes.len(), |found| bytes.copy_from_slice(found))
    }

    /// A full disk takes part of the data.
    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.volume.operate(|image, fails| {
            let file = &mut image.files[self.file];
            let taken = if fails { &bytes[..bytes.len() / 3] } else { bytes };
            overwrite(&mut file.cached, offset as usize, taken);
            file.unsynced.push((offset as usize, taken.to_vec()));
            full(fails)
        })
    }

    /// A failed sync forgets the data, as Linux does, so that the next one succeeds without it.
    fn sync(&self) -> io::Result<()> {
        let delay = self.volume.0.lock().delay;
        std::thread::sleep(delay);
        let skips = self.volume.0.lock().skips_syncs;
        self.volume.operate(|image, fails| {
            let file = &mut image.files[self.file];
            if skips && file.unsynced.iter().all(|&(offset, _)| offset >= 8192) {
                return Ok(());
            }
            for (offset, data) in std::mem::take(&mut file.unsynced).into_iter().filter(|_| !fails)
            {
                overwrite(&mut file.durable, offset, &data);
            }
            full(fails)
        })
    }

    fn map(&self, offset: u64, length: usize) -> io::Result<SharedWords> {
        self.with_bytes(offset, length, |bytes| {
            bytemuck::pod_collect_to_vec::<u8, u32>(bytes).into()
        })
    }

    fn try_lock(&self) -> io::Result<bool> {
        Ok(true)
    }

    fn unlock(&self) -> io::Result<()> {
        Ok(())
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        Ok(self.volume.0.lock().image.find(path)? == self.file)
    }
}
