//! The lock of a file's one writer, which must not keep readers out.
//!
//! On Unix any lock will do, since locks are advisory. On Windows a lock forbids others to read
//! what it covers, so this one covers only a byte that no file reaches.

pub(super) use self::system::{try_lock, unlock};

#[cfg(not(windows))]
mod system {
    use std::fs::{File, TryLockError};
    use std::io;

    /// Gives false if somebody else has the lock.
    pub(in crate::file) fn try_lock(file: &File) -> io::Result<bool> {
        match file.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(in crate::file) fn unlock(file: &File) -> io::Result<()> {
        file.unlock()
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::{LockFile, UnlockFile};

    /// The upper half of the byte's offset, 2^62.
    const LOCK_OFFSET_HIGH: u32 = 1 << 30;

    /// Gives false if somebody else has the lock.
    pub(in crate::file) fn try_lock(file: &File) -> io::Result<bool> {
        // SAFETY: the handle is open, and the call takes no pointer.
        match outcome(unsafe { LockFile(file.as_raw_handle(), 0, LOCK_OFFSET_HIGH, 1, 0) }) {
            Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => Ok(false),
            locked => locked.map(|()| true),
        }
    }

    pub(in crate::file) fn unlock(file: &File) -> io::Result<()> {
        // SAFETY: as above.
        outcome(unsafe { UnlockFile(file.as_raw_handle(), 0, LOCK_OFFSET_HIGH, 1, 0) })
    }

    fn outcome(success: i32) -> io::Result<()> {
        if success == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}
