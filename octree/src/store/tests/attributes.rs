//! Compaction against what a real file has besides its content.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Contents, Record, Store};

const ACL: &str = "system.posix_acl_access";
const DEFAULT_ACL: &str = "system.posix_acl_default";

/// A store whose file is nearly all garbage.
fn wasteful(path: &Path) -> Store {
    let mut store = Store::open(path).unwrap();
    for length in [2 << 20, 1] {
        let contents = Contents { bytes: vec![7; length], ..Contents::default() };
        store.set_section(7, Some(Record::new(contents)));
        store.commit().unwrap();
    }
    store
}

fn new_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.bud");
    Store::new().save_as(&path).unwrap();
    (folder, path)
}

/// An ACL that lets one more user read and write, in the form of `linux/posix_acl_xattr.h`: a
/// version, and then a tag, permissions and an id for each entry.
fn acl_for(user: u32) -> Vec<u8> {
    let entries = [(1_u16, 6_u16, !0), (2, 6, user), (4, 4, !0), (0x10, 6, !0), (0x20, 0, !0)];
    let mut bytes = 2_u32.to_le_bytes().to_vec();
    for (tag, permissions, id) in entries {
        bytes.extend([tag, permissions].map(u16::to_le_bytes).as_flattened());
        bytes.extend(id.to_le_bytes());
    }
    bytes
}

fn attributes(path: &Path) -> impl PartialEq + std::fmt::Debug + use<> {
    let metadata = fs::metadata(path).unwrap();
    let extended = [ACL, "user.project"].map(|name| xattr::get(path, name).ok().flatten());
    (metadata.uid(), metadata.gid(), metadata.mode(), extended)
}

#[test]
fn compaction_keeps_the_owner_group_mode_acl_and_symbolic_links() {
    let (folder, path) = new_file();
    fs::set_permissions(&path, Permissions::from_mode(0o604)).unwrap();
    // Each of these is tested where the user and the file system allow it.
    _ = chown(&path, Some(4001), Some(4000));
    _ = xattr::set(&path, "user.project", b"harbour");
    _ = xattr::set(&path, ACL, &acl_for(4002));
    let link = folder.path().join("link.bud");
    symlink("w.bud", &link).unwrap();
    let before = attributes(&path);

    let mut store = wasteful(&link);
    assert!(store.wants_compaction().unwrap());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    store.compact().unwrap();
    assert!(fs::metadata(&path).unwrap().len() < 1 << 20);
    assert_eq!(attributes(&path), before);
    assert!(link.is_symlink());
}

#[test]
fn compaction_does_not_let_in_those_whom_the_folder_would() {
    let (folder, path) = new_file();
    _ = xattr::set(folder.path(), DEFAULT_ACL, &acl_for(4002));
    let before = attributes(&path);
    wasteful(&path).compact().unwrap();
    assert_eq!(attributes(&path), before);
}

#[test]
fn a_file_with_another_hard_link_waits_for_an_explicit_compaction() {
    let (folder, path) = new_file();
    let link = folder.path().join("link.bud");
    fs::hard_link(&path, &link).unwrap();
    let mut store = wasteful(&path);
    assert!(!store.wants_compaction().unwrap());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    fs::remove_file(link).unwrap();
    assert!(store.wants_compaction().unwrap());
}
