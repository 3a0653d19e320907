//! Where a session's edits go, and whether they have got there.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use budwood::world::World;

use super::recovery::{JournalHeader, Recovery, RecoveryOffer};
use crate::failure::{FileContext, Result};
use crate::terminal;

/// Where a world is saved.
#[derive(Clone)]
pub(crate) enum SaveTarget {
    /// In the file that it was opened from, as its writer.
    OwnFile,
    /// In a new file that is named after this one.
    NewFileNear(PathBuf),
}

impl Default for SaveTarget {
    fn default() -> Self {
        Self::NewFileNear("budwood".into())
    }
}

pub(super) struct Saver {
    save_target: SaveTarget,
    /// The revision that nothing would be lost of. It is `None` if the history cannot be read, and
    /// then nothing can be edited.
    saved: Option<u64>,
    /// The revision that is being written.
    running: Option<Option<u64>>,
    has_written: bool,
    recovery: Option<Recovery>,
}

impl Saver {
    pub(super) fn new(world: &mut World, save_target: SaveTarget) -> Self {
        Self {
            save_target,
            saved: world.revision().ok(),
            running: None,
            has_written: false,
            recovery: None,
        }
    }

    /// Keeps a recovery copy in `folder` from now on, and gives one that an earlier session on the
    /// same `source` left there. It must be called before the first edit.
    pub(super) fn keep_recovery_copy(
        &mut self,
        world: &mut World,
        source: Option<&Path>,
        folder: PathBuf,
    ) -> Result<Option<RecoveryOffer>> {
        let base = JournalHeader::of(world, source)?;
        let (offer, others) = RecoveryOffer::find(&folder, &base);
        others.iter().for_each(|other| terminal::report("note", other));
        self.recovery = Some(Recovery::start(world, base, folder)?);
        Ok(offer)
    }

    /// Makes an earlier session's edits again, as one step that is not saved.
    pub(super) fn restore(&mut self, world: &mut World, offer: RecoveryOffer) -> Result {
        self.recovery.as_mut().map_or(Ok(()), |recovery| recovery.restore(world, offer))
    }

    /// Has the recovery copy come and go with the need for it, and fails if it cannot be written.
    pub(super) fn poll(&mut self, world: &mut World) -> Result {
        let is_needed = self.is_needed(world);
        let Some(recovery) = &mut self.recovery else { return Ok(()) };
        recovery.set_needed(is_needed);
        recovery.check()
    }

    /// The name of the world's file, or of what it came from.
    pub(super) fn name(&self, world: &World) -> String {
        self.path(world).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub(super) fn is_needed(&self, world: &mut World) -> bool {
        world.revision().ok() != self.saved
    }

    /// Starts a save. Only the first of a world with no file of its own is waited for.
    pub(super) fn start(&mut self, world: &mut World) -> Result {
        self.finish(world)?;
        let path = self.path(world);
        match &self.save_target {
            SaveTarget::OwnFile => world
                .save_in_background()
                .inspect_err(|_| self.save_target = SaveTarget::NewFileNear(path.clone()))
                .in_file(&path)?,
            SaveTarget::NewFileNear(_) => self.save_near(world, &path)?,
        }
        self.running = Some(world.revision().ok());
        self.recovery.iter().for_each(Recovery::start_save);
        Ok(())
    }

    /// Waits for the save that is running, if one is, and gives its file. After a failure that file
    /// takes no more, so the next save makes a new one.
    pub(super) fn finish(&mut self, world: &mut World) -> Result<Option<PathBuf>> {
        let Some(revision) = self.running.take() else { return Ok(None) };
        let path = self.path(world);
        world
            .wait_for_save()
            .inspect_err(|_| self.save_target = SaveTarget::NewFileNear(path.clone()))
            .in_file(&path)?;
        self.saved = revision;
        self.has_written = true;
        if let Some(recovery) = &self.recovery {
            recovery.finish_save(JournalHeader::of_save(&path, revision));
        }
        Ok(Some(path))
    }

    /// Saves wherever it can: in the world's file, beside that, in the working folder, or else in
    /// the temporary one.
    pub(super) fn save_anywhere(&mut self, world: &mut World) -> Result<PathBuf> {
        let path = self.path(world);
        let name = self.name(world);
        let mut others = [path, PathBuf::from(&name), env::temp_dir().join(&name)].into_iter();
        loop {
            let saved = self.start(world).and_then(|()| self.finish(world));
            let Err(failure) = saved else { return Ok(self.path(world)) };
            let Some(other) = others.next() else { return Err(failure) };
            log::warn!("{failure}");
            self.save_target = SaveTarget::NewFileNear(other);
        }
    }

    /// Lets go of the file. One that was written to is compacted if it needs that.
    ///
    /// Unsaved edits are discarded, with their recovery copy. Dropping this instead keeps the copy.
    pub(super) fn close(mut self, mut world: World) -> Result {
        if let Some(mut recovery) = self.recovery.take() {
            recovery.set_needed(false);
        }
        if self.has_written
            && matches!(self.save_target, SaveTarget::OwnFile)
            && !self.is_needed(&mut world)
        {
            world.close()?;
        }
        Ok(())
    }

    fn path(&self, world: &World) -> PathBuf {
        match &self.save_target {
            SaveTarget::OwnFile => world.path().unwrap_or(Path::new("")).to_owned(),
            SaveTarget::NewFileNear(path) => path.clone(),
        }
    }

    fn save_near(&mut self, world: &mut World, near: &Path) -> Result {
        let path = free_name(near, "bud");
        world.save_as(&path).in_file(&path)?;
        self.save_target = SaveTarget::OwnFile;
        Ok(())
    }
}

/// The first of `name.ext`, `name-2.ext` and so on that nothing has.
pub(super) fn free_name(near: &Path, extension: &str) -> PathBuf {
    let numbered = |number: u64| {
        let mut name = near.file_stem().unwrap_or(OsStr::new("budwood")).to_owned();
        name.push(if number == 1 {
            format!(".{extension}")
        } else {
            format!("-{number}.{extension}")
        });
        near.with_file_name(name)
    };
    let mut paths = (1..).map(numbered);
    paths.find(|path| path.symlink_metadata().is_err()).expect("the numbers do not end")
}

#[cfg(test)]
mod tests {
    use budwood::octree::MaterialId;

    use super::*;

    fn set(world: &mut World, x: i64) {
        let mut edit = world.edit().unwrap();
        edit.set([x, 0, 0], MaterialId::from_u8(1)).unwrap();
        edit.finish().unwrap();
    }

    #[test]
    fn a_save_is_needed_just_while_the_world_differs_from_the_last() {
        let folder = tempfile::tempdir().unwrap();
        let mut world = World::new();
        let mut saver =
            Saver::new(&mut world, SaveTarget::NewFileNear(folder.path().join("a.vox")));
        set(&mut world, 0);
        saver.start(&mut world).unwrap();
        set(&mut world, 1);
        assert_eq!(saver.finish(&mut world).unwrap(), Some(folder.path().join("a.bud")));
        assert!(saver.is_needed(&mut world));
        world.undo().unwrap();
        assert!(!saver.is_needed(&mut world));
        // Another step in the place of the one that was saved.
        world.undo().unwrap();
        set(&mut world, 2);
        assert!(saver.is_needed(&mut world));
    }

    #[test]
    fn a_file_that_takes_no_save_gets_a_neighbour_and_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.bud");
        World::new().save_as(&path).unwrap();
        let before = std::fs::read(&path).unwrap();
        let mut world = World::open_read_only(&path).unwrap();
        let mut saver = Saver::new(&mut world, SaveTarget::OwnFile);
        set(&mut world, 5);
        let other = saver.save_anywhere(&mut world).unwrap();
        assert_eq!(other, folder.path().join("w-2.bud"));
        assert_eq!(World::open_read_only(other).unwrap().get([5, 0, 0]).unwrap().get(), 1);
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
