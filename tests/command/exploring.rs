//! The explorer, driven as a user drives it. Vulkan is validated throughout.

use std::process::Command;

use crate::desktop::{Desktop, install_faulty_vulkan, start_server, until};
use crate::folder::{Folder, fill_box};

/// Straight at the middle of the wall's voxel (0, 5, 20).
const FACING_THE_WALL: &str = "explore w.bud --size 320x180 --eye 0.5,5.5,0.5 --target 0.5,5.5,20";
const DEVICE_LOST: &str = "-4";
const OUT_OF_MEMORY: &str = "-2";
const OUT_OF_DATE: &str = "-1000001004";

/// A floor, and a wall of sand from z = 20.
fn yard() -> Folder {
    Folder::with_world(&[
        fill_box([-40, -2, -40], [40, 0, 40], 3),
        fill_box([-9, 0, 20], [9, 12, 30], 4),
    ])
}

/// The materials from z = 18 to 22, on the line of sight.
fn core(folder: &Folder, world: &str) -> String {
    folder.run(&format!("get {world} 0,5,18 0,5,19 0,5,20 0,5,21 0,5,22")).replace('\n', "")
}

/// Flying, with a voxel dug and not saved.
fn digging(
    folder: &Folder,
    flags: &str,
    environment: &[(&str, &str)],
    warnings: &[&str],
) -> Desktop {
    let desktop =
        Desktop::open(folder, &format!("{FACING_THE_WALL} {flags}"), environment, warnings);
    desktop.press("f q");
    desktop.title_has("w.bud* - Budwood");
    desktop
}

fn faulty(flags: &str) -> (Folder, Desktop) {
    let folder = yard();
    install_faulty_vulkan(&folder);
    let desktop = digging(&folder, flags, &[("LD_LIBRARY_PATH", ".")], &[]);
    (folder, desktop)
}

#[test]
fn a_blast_fells_a_pole_and_one_undo_puts_it_back() {
    let floor = fill_box([-40, -2, -40], [40, 0, 40], 3);
    let folder = Folder::with_world(&[floor, fill_box([0, 0, 20], [1, 20, 21], 4)]);
    let before = folder.digest("w.bud");
    let desktop = Desktop::open(&folder, FACING_THE_WALL, &[], &[]);
    // The save comes while the pole still falls, and must not lose it.
    desktop.press("f 6 q ctrl+s");
    desktop.says(&["Saved w.bud"]);
    let info = folder.json("info w.bud");
    assert!(info["bounds"]["max"][1].as_i64().unwrap() < 20, "{info}");
    assert_eq!(info["materials"][1]["voxels"], 17);

    desktop.press("ctrl+z ctrl+s");
    desktop.says(&["Saved w.bud"]);
    assert_eq!(folder.digest("w.bud"), before);
}

#[test]
fn a_user_moves_digs_builds_undoes_resizes_saves_and_quits() {
    let folder = yard();
    let desktop = Desktop::open(&folder, FACING_THE_WALL, &[], &[]);
    desktop.press("f");
    let (before, start) = desktop.screenshot();
    assert_eq!(start, [0.5, 5.5, 0.5]);

    // The first click takes the mouse. Three more dig, and one builds.
    desktop.xdotool("mousemove 160 20 click 1 click 1 click 1 click 1 click 3");
    let (after, _) = desktop.screenshot();
    assert!(folder.picture(&before) != folder.picture(&after));
    desktop.press("e ctrl+z ctrl+z ctrl+y ctrl+s");
    desktop.says(&["Saved w.bud"]);
    assert_eq!(core(&folder, "w.bud"), "00008");

    desktop.xdotool("keydown s");
    until("a step back", || desktop.screenshot().1[2] < -2.0);
    desktop.xdotool("keyup s");
    desktop.on_window("windowsize --sync", "500 300");
    until("the new size", || folder.picture(&desktop.screenshot().0).0 == [500, 300]);
    desktop.on_window("windowunmap --sync", "");
    desktop.on_window("windowmap --sync", "");
    desktop.on_window("windowfocus --sync", "");

    desktop.press("g 0 period 5 comma 5 period 5 comma 0 Return");
    desktop.says(&["exploring at 0.5,5.5,0"]);
    desktop.press("period period e F3 p m l ctrl+q Escape ctrl+s");
    desktop.says(&["Saved w.bud"]);
    desktop.press("ctrl+q");
    desktop.ends(0, &[]);
    assert_eq!(core(&folder, "w.bud"), "000108");
    folder.run("check w.bud");
}

#[test]
fn a_walker_falls_to_the_floor_and_the_wall_stops_them() {
    let folder = yard();
    let before = folder.read("w.bud");
    let desktop = Desktop::open(&folder, FACING_THE_WALL, &[], &[]);
    desktop.press("f f");
    desktop.xdotool("keydown w keydown Shift_L");
    until("the wall", || desktop.screenshot().1 == [0.5, 3.3125, 19.5625]);
    desktop.xdotool("keyup w keyup Shift_L key ctrl+q");
    desktop.ends(0, &[]);
    assert!(folder.read("w.bud") == before);
}

#[test]
fn quitting_asks_before_edits_are_lost_and_an_interrupt_saves_them() {
    let folder = yard();
    let before = folder.read("w.bud");
    let desktop = digging(&folder, "", &[], &[]);
    desktop.press("ctrl+q d s Delete");
    desktop.ends(0, &[]);
    assert!(folder.read("w.bud") == before);

    let desktop = digging(&folder, "", &[], &[]);
    desktop.press("ctrl+q Return");
    desktop.ends(0, &["Saved w.bud"]);
    assert_eq!(core(&folder, "w.bud"), "00044");

    let desktop = digging(&folder, "", &[], &[]);
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", desktop.process_id())])
            .status()
            .unwrap()
            .success()
    );
    desktop.ends(0, &["Saved w.bud"]);
    assert_eq!(core(&folder, "w.bud"), "00004");
}

/// The recovery copies, each as its lines.
fn journals(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("state/budwood/recovery")).into_iter().flatten();
    entries.filter_map(|entry| std::fs::read_to_string(entry.ok()?.path()).ok()).collect()
}

/// Ends the explorer with `kill -9`, once its recovery copy has an edit.
fn crash(folder: &Folder, desktop: Desktop) {
    until("the copy", || journals(folder).iter().any(|lines| lines.contains("\"op\"")));
    drop(desktop);
}

#[test]
fn edits_outlive_a_kill_and_are_offered_until_they_are_saved_or_discarded() {
    let folder = yard();
    let before = folder.read("w.bud");
    crash(&folder, digging(&folder, "", &[], &[]));
    assert!(folder.read("w.bud") == before);
    let reopen = || Desktop::open(&folder, &format!("{FACING_THE_WALL} --backend cpu"), &[], &[]);

    let desktop = reopen();
    desktop.title_has("Edits were left unsaved");
    desktop.press("Escape ctrl+q");
    desktop.ends(0, &[]);

    let desktop = reopen();
    desktop.press("Return");
    desktop.says(&["Restored"]);
    desktop.title_has("w.bud*");
    desktop.press("ctrl+s");
    desktop.says(&["Saved w.bud"]);
    assert_eq!(core(&folder, "w.bud"), "00044");
    until("the copy to go", || journals(&folder).is_empty());

    desktop.press("f q");
    crash(&folder, desktop);
    let desktop = reopen();
    desktop.press("Delete f q ctrl+q Delete");
    desktop.ends(0, &[]);
    assert_eq!((core(&folder, "w.bud"), journals(&folder).len()), ("00044".into(), 0));
}

#[test]
fn edits_to_a_world_with_no_file_outlive_a_kill_too() {
    let folder = yard();
    folder.run("export w.bud yard.vox");
    let arguments = FACING_THE_WALL.replace("w.bud", "yard.vox --backend cpu");
    let desktop = Desktop::open(&folder, &arguments, &[], &[]);
    desktop.press("f q");
    crash(&folder, desktop);

    let desktop = Desktop::open(&folder, &arguments, &[], &[]);
    desktop.press("Return ctrl+q Return");
    desktop.ends(0, &["Restored", "Saved yard.bud"]);
    assert_eq!((core(&folder, "yard.bud"), journals(&folder).len()), ("00044".into(), 0));
}

#[test]
fn a_model_is_orbited_and_stamped_on_and_saved_to_a_new_file() {
    let folder = yard();
    folder.run("export w.bud yard.vox");
    folder.run("export w.bud post.vox --box 0,0,20,1,6,21");
    let desktop =
        Desktop::open(&folder, "explore yard.vox --size 900x600 --model post.vox", &[], &[]);
    let (_, before) = desktop.screenshot();
    desktop.xdotool("mousemove 300 300 mousedown 1 mousemove 450 300 mouseup 1");
    let radius = |[x, y, z]: [f64; 3]| x.hypot(y - 5.0).hypot(z);
    until("a turn", || desktop.screenshot().1 != before);
    // It turns around the middle of the picture, which is near that of the yard.
    let (_, after) = desktop.screenshot();
    assert!((after[1] - before[1]).abs() < 0.2, "{before:?}, {after:?}");
    assert!((radius(after) / radius(before) - 1.0).abs() < 0.05, "{before:?}, {after:?}");

    desktop.press("4 e ctrl+q Return");
    desktop.ends(0, &["Saved yard.bud"]);
    assert_eq!(folder.json("diff w.bud yard.bud")["changed_voxels"], 6);
}

#[test]
fn a_volume_and_a_schematic_are_explored_with_their_flags_and_saved_whole() {
    let wall = 18 * 12 * 10;
    let floor = 80 * 2 * 80;
    for (source, voxels) in
        [("yard.vdb --grid materials --threshold 3", wall), ("yard.schem", wall + floor)]
    {
        let folder = yard();
        folder.run("export w.bud yard.vdb");
        folder.run("export w.bud yard.schem");
        let desktop = Desktop::open(&folder, &format!("explore {source} --size 320x180"), &[], &[]);
        desktop.press("ctrl+s");
        desktop.says(&["Saved yard.bud"]);
        assert_eq!(folder.json("info yard.bud")["voxels"], voxels);
        assert_eq!(folder.digest("yard.bud"), folder.digest(source));
    }
}

#[test]
fn a_generated_world_is_visited_at_the_end_of_the_range() {
    let folder = Folder::new();
    let desktop =
        Desktop::open(&folder, "explore --size 160x90 --view-distance 200 --seed 5", &[], &[]);
    desktop.xdotool("type g1152921504606840000,-1152921504606840000");
    desktop.press("Return");
    desktop.says(&["exploring at 1152921504606840000,"]);
    desktop.xdotool("mousemove 80 2 click 1 mousemove_relative 0 80 mousemove_relative 0 80");
    desktop.xdotool("keydown Down");
    until("an edit", || {
        desktop.press("e");
        desktop.on_window("getwindowname", "").contains('*')
    });
    desktop.xdotool("keyup Down key ctrl+q Return");
    desktop.ends(0, &["Saved budwood.bud"]);
    let corner = &folder.json("info budwood.bud")["bounds"]["min"];
    assert!((corner[0].as_i64().unwrap() - 1_152_921_504_606_840_000).abs() < 300);
}

#[test]
fn a_world_that_another_writer_has_is_saved_as_a_copy() {
    let folder = yard();
    let _writer = budwood::world::World::open(folder.path("w.bud")).unwrap();
    let desktop = digging(&folder, "", &[], &["a save makes a copy"]);
    desktop.press("ctrl+q Return");
    desktop.ends(0, &["Saved w-2.bud"]);
    assert_eq!([core(&folder, "w.bud"), core(&folder, "w-2.bud")], ["00444", "00044"]);
}

#[test]
fn a_benchmark_does_not_count_the_blank_frames_before_the_first_kernels() {
    let folder = yard();
    let (_server, display) = start_server();
    let mut command =
        folder.command(&format!("{FACING_THE_WALL} --backend vulkan --benchmark 0.05"));
    command.env("DISPLAY", display).env("MESA_SHADER_CACHE_DIR", folder.path("cache"));
    let output = command.assert().success().get_output().stdout.clone();
    let report: serde_json::Value = serde_json::from_slice(&output).unwrap();
    assert_eq!(report["size"], serde_json::json!([320, 180]));
    assert!(report["frames"].as_u64() > Some(0) && report["rays"].as_u64() > Some(0), "{report}");
}

#[test]
fn with_no_driver_the_cpu_draws_and_the_title_has_the_figures() {
    let folder = yard();
    let no_driver = [("VK_ICD_FILENAMES", "none"), ("VK_DRIVER_FILES", "none")];
    let desktop = digging(&folder, "", &no_driver, &["drawing on the CPU"]);
    desktop.title_has("Flying 0, 5, 0 |");
    assert_eq!(folder.picture(&desktop.screenshot().0).0, [320, 180]);
    desktop.press("ctrl+q");
    desktop.title_has("Unsaved edits");
    desktop.press("Return");
    desktop.ends(0, &["Saved w.bud"]);
    assert_eq!(core(&folder, "w.bud"), "00044");
}

#[test]
fn a_stale_swapchain_a_lost_device_and_a_lack_of_memory_are_each_got_over() {
    let (folder, desktop) = faulty("--backend vulkan");
    folder.write("vkAcquireNextImageKHR", OUT_OF_DATE);
    until("the swapchain to go stale", || !folder.path("vkAcquireNextImageKHR").exists());
    folder.write("vkQueueSubmit", DEVICE_LOST);
    desktop.says(&["device was lost; drawing goes on"]);
    desktop.screenshot();
    folder.write("vkCreateBuffer", OUT_OF_MEMORY);
    desktop.on_window("windowsize --sync", "640 400");
    desktop.says(&["no memory left"]);
    desktop.screenshot();
    desktop.press("q ctrl+q Return");
    desktop.ends(0, &["Saved w.bud"]);
    assert_eq!(core(&folder, "w.bud"), "00004");
}

#[test]
fn a_device_that_stays_out_of_memory_gives_way_to_the_cpu() {
    let (folder, mut desktop) = faulty("");
    // If the HUD is the first to go without, `egui-ash-renderer` forgets a buffer that has no memory.
    desktop.tolerate("error: Vulkan validation: Validation Error: [ VUID-vkDestroyDevice-device-");
    folder.write("always", "");
    folder.write("vkAllocateMemory", OUT_OF_MEMORY);
    desktop.on_window("windowsize --sync", "1280 720");
    desktop.says(&["cannot start Vulkan again", "drawing goes on, on CPU"]);
    desktop.press("q ctrl+q Return");
    desktop.ends(0, &["Saved w.bud"]);
    assert_eq!(core(&folder, "w.bud"), "00004");
}

#[test]
fn a_device_that_stays_lost_is_reported_after_saving() {
    let (folder, mut desktop) = faulty("--backend vulkan");
    folder.write("always", "");
    folder.write("vkQueueSubmit", DEVICE_LOST);
    desktop.tolerate("warning: ");
    desktop.ends(1, &["Saved w.bud", "error: the Vulkan device was lost"]);
    assert_eq!(core(&folder, "w.bud"), "00044");
}

#[test]
fn what_cannot_be_explored_is_refused() {
    let folder = yard();
    folder.refuses("explore w.bud", 1, &["no display", "budwood render"]);
    folder.refuses("explore w.bud --seed 4", 2, &["--seed"]);
    folder.refuses("explore --blocky", 2, &["--blocky"]);
    folder.refuses("explore missing.bud", 1, &["missing.bud"]);
    folder.refuses("explore w.bud --model missing.vox", 1, &["missing.vox"]);
    folder.refuses("explore --size 20000x5", 1, &["20000x5"]);
}
