//! World files that are truncated, damaged or of another kind.

use budwood::octree::{Contents, MaterialId, Record, Store, Voxel};

use crate::folder::{Folder, fill_box, set};

const READERS: [&str; 8] = [
    "info bad.bud",
    "check bad.bud",
    "compact bad.bud",
    "diff w.bud bad.bud",
    "merge w.bud bad.bud",
    "export bad.bud a.npy",
    "render bad.bud -o a.png --size 16x16 --backend cpu",
    "render bad.bud -o a.png --size 16x16 --backend vulkan",
];
const OTHERS: [&str; 7] = [
    "undo bad.bud",
    "redo bad.bud",
    "log bad.bud",
    "get bad.bud 0,0,0",
    "apply bad.bud edits.jsonl",
    "import bad.bud a.vox",
    "generate bad.bud --box 0,0,0,1,1,1",
];

fn sound_world() -> Folder {
    let folder = Folder::with_world(&[fill_box([-9, -9, -9], [9, 7, 5], 1), set([0, 7, 0], 2)]);
    folder.run("export w.bud a.vox");
    folder
}

#[test]
fn every_command_names_a_file_of_another_kind() {
    let folder = sound_world();
    for content in [folder.read("a.vox"), b"hello".into(), vec![7; 100_000]] {
        folder.write("bad.bud", content);
        for command in READERS.iter().chain(&OTHERS) {
            folder.refuses(command, 1, &["bad.bud", "not a Budwood world"]);
        }
    }
    for (file, kind) in [("bad.vox", "MagicaVoxel"), ("bad.npy", "NumPy"), ("bad.budpack", "pack")]
    {
        folder.write(file, folder.read("w.bud"));
        folder.refuses(&format!("info {file}"), 1, &[file, kind]);
    }
}

#[test]
fn every_command_names_a_truncated_world() {
    let folder = sound_world();
    let whole = folder.read("w.bud");
    for length in [100, 5000, whole.len() - 1] {
        folder.write("bad.bud", &whole[..length]);
        for command in READERS.iter().chain(&OTHERS) {
            folder.refuses(command, 1, &["bad.bud", "truncated"]);
        }
    }
}

#[test]
fn damage_is_named_by_whatever_reads_it() {
    let folder = sound_world();
    let whole = folder.read("w.bud");
    let heads = 0..8192;
    let blocks = 8192..whole.len();
    for pages in [heads, blocks] {
        let mut damaged = whole.clone();
        for page in damaged[pages].chunks_mut(4096) {
            page[40] ^= 1;
        }
        folder.write("bad.bud", damaged);
        for command in READERS {
            folder.refuses(command, 1, &["bad.bud", "damaged", "byte"]);
        }
    }
}

#[test]
fn a_damaged_head_falls_back_with_a_warning_and_fails_the_check() {
    let folder = sound_world();
    assert!(folder.run("check w.bud").contains("no damage"));
    let mut answers = [0, 4096].map(|slot| {
        let mut damaged = folder.read("w.bud");
        damaged[slot + 40] ^= 1;
        folder.write("bad.bud", damaged);
        folder.refuses("check bad.bud", 1, &["bad.bud", "head"]);
        let output = folder.command("get bad.bud 0,7,0").assert().success().get_output().clone();
        assert!(output.stderr.starts_with(b"warning: "));
        output.stdout
    });
    answers.sort();
    assert_eq!(answers, [b"0\n", b"2\n"], "one head is the last save, and one the save before");
}

#[test]
fn exports_refuse_unset_voxels_that_nothing_generates() {
    const VOXELS_SECTION: u32 = 1;
    let folder = Folder::with_world(&[]);
    let mut store = Store::open(folder.path("w.bud")).unwrap();
    let air = store.empty(Voxel::AIR);
    let mut edit = store.edit(&air).unwrap();
    edit.set([0, 0, 0], Voxel::ground(MaterialId::from_u8(1))).unwrap();
    edit.set([1, 0, 0], Voxel::UNSET).unwrap();
    let trees = vec![edit.finish().unwrap()];
    store.set_section(VOXELS_SECTION, Some(Record::new(Contents { trees, ..Contents::default() })));
    store.commit().unwrap();

    for file in ["a.npy", "a.vox"] {
        folder.refuses(&format!("export w.bud {file} --box 0,0,0,2,1,1"), 1, &[file, "unset"]);
    }
}
