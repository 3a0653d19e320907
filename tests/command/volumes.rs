//! The flags for OpenVDB's files, Minecraft's and MagicaVoxel's animations.

use std::fs;

use serde_json::json;

use crate::folder::{Folder, fill_box, set};

fn folder_with_exports() -> Folder {
    let folder = Folder::with_world(&[fill_box([-3, 0, 0], [5, 2, 4], 8), set([0, 2, 0], 9)]);
    for name in ["a.vdb", "a.schem", "a.vox"] {
        folder.run(&format!("export w.bud {name}"));
    }
    folder
}

#[test]
fn info_lists_the_grids_and_flags_choose_among_them() {
    let folder = folder_with_exports();
    let info = folder.json("info a.vdb");
    assert_eq!(info["voxels"], 65);
    assert_eq!(
        info["grids"][1],
        json!({"name": "materials", "value_type": "int32", "class": null, "active_voxels": 65})
    );
    assert!(folder.run("info a.vdb").contains("grid            \"surface\": float, level set, "));
    assert_eq!(folder.json("info a.vdb --grid surface")["voxels"], 64);
    assert_eq!(folder.json("info a.vdb --grid materials --threshold 8")["voxels"], 1);
    folder.refuses(
        "info a.vdb --grid smoke",
        1,
        &["no grid \"smoke\"", "\"surface\", \"materials\""],
    );

    folder.run("export w.bud z.vdb --up z");
    assert_eq!(folder.json("info z.vdb")["bounds"], json!({"min": [-3, -4, 0], "max": [5, 0, 3]}));
    assert_eq!(folder.digest("z.vdb --up z --blocky"), folder.digest("w.bud"));
}

#[test]
fn a_flag_for_another_format_is_refused() {
    let folder = folder_with_exports();
    for (arguments, kind) in [
        ("a.schem --grid a", "an OpenVDB file"),
        ("a.vox --threshold 1", "an OpenVDB file"),
        ("a.vdb --frame 1", "a MagicaVoxel scene"),
        ("a.vdb --resource-pack a.zip", "a Minecraft world or schematic"),
        ("a.schem --skip-damaged", "a Minecraft world or region"),
    ] {
        folder.refuses(&format!("info {arguments}"), 2, &[kind]);
    }
    folder.refuses("info a.vox --frame 1", 1, &["no frame 1"]);
    folder.refuses("info a.schem --resource-pack a.vox", 1, &["resource pack a.vox", "ZIP"]);
}

/// A region whose first chunk is a section of stone, and whose second is cut short.
fn region() -> Vec<u8> {
    let nbt: &[u8] =
        b"\x0a\0\0\x09\0\x08sections\x0a\0\0\0\x01\x01\0\x01Y\x04\x0a\0\x0cblock_states\
        \x09\0\x07palette\x08\0\0\0\x01\0\x05stone\0\0\0";
    let mut bytes = vec![0; 4 * 4096];
    bytes[..8].copy_from_slice(&[0, 0, 2, 1, 0, 0, 3, 1]);
    for (sector, data) in [(2, nbt), (3, &nbt[..30])] {
        let stored = [&[0, 0, 0, data.len() as u8 + 1, 3], data].concat();
        bytes[sector * 4096..][..stored.len()].copy_from_slice(&stored);
    }
    bytes
}

#[test]
fn a_worlds_folder_is_a_source() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("Town/region")).unwrap();
    folder.write("Town/region/r.-1.0.mca", region());
    let failed = folder.command("import w.bud Town").assert().code(1);
    let message = String::from_utf8_lossy(&failed.get_output().stderr);
    assert!(
        message.contains("Town: region/r.-1.0.mca: chunk -31, 0") && !folder.path("w.bud").exists(),
        "{message}"
    );

    folder.warns("import w.bud Town --skip-damaged", &["skipped 1 chunk", "chunk -31, 0"]);
    assert_eq!(
        folder.json("info w.bud")["bounds"],
        json!({"min": [-512, 64, 0], "max": [-496, 80, 16]})
    );
    let output = folder.command("info Town/ --skip-damaged --json").output().unwrap();
    let info: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&info["voxels"], &info["file_bytes"]], [4096, 4 * 4096]);
}
