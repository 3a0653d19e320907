//! A file's metadata, which a file that replaces it by a rename would lack.
//!
//! The metadata is the owner, group, permissions, access control list (ACL), extended attributes
//! and other hard links. Linux keeps the ACL in an extended attribute, and macOS apart from them.

use std::{fmt, io};

pub use self::system::copy_attributes;
pub(super) use self::system::loss_by_replacing;

/// Something that a file would lose by being replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub(crate) enum LostAttribute {
    HardLinks,
    Owner,
    Group,
    Permissions,
    ExtendedAttributes,
    /// The system gives no way to compare the two files.
    #[cfg_attr(unix, allow(dead_code))]
    Unknown,
}

impl fmt::Display for LostAttribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::HardLinks => "its other hard links keep the old file",
            Self::Owner => "its owner could not be kept",
            Self::Group => "its group could not be kept",
            Self::Permissions => "its permissions could not be kept",
            Self::ExtendedAttributes => "its ACL or extended attributes could not be kept",
            Self::Unknown => "its owner, ACL and hard links may not be kept",
        })
    }
}

/// Whether a file system has no such operation.
pub(super) fn is_unsupported(error: &io::Error) -> bool {
    /// Apple's `ENOTSUP`, which has no kind.
    const NOT_SUPPORTED: i32 = 45;
    error.kind() == io::ErrorKind::Unsupported
        || cfg!(target_vendor = "apple") && error.raw_os_error() == Some(NOT_SUPPORTED)
}

#[cfg(unix)]
mod system {
    use std::collections::BTreeMap;
    use std::ffi::OsString;
    use std::fs::{self, File};
    use std::io;
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::Path;

    use xattr::FileExt;

    use super::{LostAttribute, is_unsupported};

    /// Gives a new file the owner, group, extended attributes and permissions of `original`, as far
    /// as this user and this file system may.
    pub fn copy_attributes(original: &Path, file: &File) -> io::Result<()> {
        let metadata = fs::metadata(original)?;
        // Two calls, since any member may set the group, and only root the owner.
        _ = fchown(file, None, Some(metadata.gid()));
        _ = fchown(file, Some(metadata.uid()), None);
        if let Ok(wanted) = extended_attributes(original) {
            // A new file inherits the default ACL of its folder, which the original may not have.
            for name in file.list_xattr().into_iter().flatten() {
                if !wanted.contains_key(&name) {
                    _ = file.remove_xattr(name);
                }
            }
            for (name, value) in wanted {
                _ = file.set_xattr(name, &value);
            }
        }
        // The permissions come last, since a change of owner clears the set-id bits. FAT has none
        // to set.
        _ = file.set_permissions(metadata.permissions());
        Ok(())
    }

    /// The first thing that `original` has and would not have if `replacement` took its name.
    pub(in crate::file) fn loss_by_replacing(
        original: &Path,
        replacement: &Path,
    ) -> io::Result<Option<LostAttribute>> {
        let old = fs::metadata(original)?;
        let new = fs::metadata(replacement)?;
        let has_same_attributes = || match [original, replacement].map(extended_attributes) {
            [Ok(old), Ok(new)] => old == new && has_same_acl(original, replacement),
            _ => false,
        };
        Ok(if old.nlink() > 1 {
            Some(LostAttribute::HardLinks)
        } else if old.uid() != new.uid() {
            Some(LostAttribute::Owner)
        } else if old.gid() != new.gid() {
            Some(LostAttribute::Group)
        } else if old.mode() != new.mode() {
            Some(LostAttribute::Permissions)
        } else {
            (!has_same_attributes()).then_some(LostAttribute::ExtendedAttributes)
        })
    }

    fn extended_attributes(path: &Path) -> io::Result<BTreeMap<OsString, Vec<u8>>> {
        let names = match xattr::list_deref(path) {
            Err(error) if is_unsupported(&error) => return Ok(BTreeMap::new()),
            names => names?,
        };
        let entry = |name: OsString| {
            let value = xattr::get_deref(path, &name)?;
            Ok((name, value.unwrap_or_default()))
        };
        names.map(entry).collect()
    }

    #[cfg(target_os = "macos")]
    fn has_same_acl(a: &Path, b: &Path) -> bool {
        // A file system with no ACLs refuses for both.
        exacl::getfacl(a, None).ok() == exacl::getfacl(b, None).ok()
    }

    #[cfg(not(target_os = "macos"))]
    fn has_same_acl(_: &Path, _: &Path) -> bool {
        true
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::{self, File};
    use std::io;
    use std::path::Path;

    use super::LostAttribute;

    /// Gives a new file the permissions of `original`.
    pub fn copy_attributes(original: &Path, file: &File) -> io::Result<()> {
        file.set_permissions(fs::metadata(original)?.permissions())
    }

    /// The standard library tells neither the owner nor the ACL of a file on Windows.
    pub(in crate::file) fn loss_by_replacing(
        _: &Path,
        _: &Path,
    ) -> io::Result<Option<LostAttribute>> {
        Ok(Some(LostAttribute::Unknown))
    }
}
