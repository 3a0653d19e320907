//! What writing a file must not cost: the source, another user's rights, or a clean folder.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::desktop::until;
use crate::folder::{Folder, PROGRAM, fill_box, set};

const SIGINT: i32 = 2;
const SIGTERM: i32 = 15;

fn cube() -> Folder {
    Folder::with_world(&[fill_box([0; 3], [4; 3], 2)])
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    let mut names = Vec::from_iter(entries.map(|it| it.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

fn send(signal: &str, child: &Child) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn no_output_replaces_its_source_under_any_name() {
    let folder = cube();
    for file in ["a.stl", "a.obj", "a.npy", "a.budpack"] {
        folder.run(&format!("export w.bud {file}"));
    }
    folder.run("render w.bud -o tile.png --size 8x8 --backend cpu");
    folder.write("b.obj", folder.read("a.obj"));
    let textured = "mtllib t.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
    folder.write("t.obj", textured);
    folder.write("t.mtl", "newmtl m\nmap_Kd tile.png\nmap_Bump -bm 0.5 the bumps.png\r\n");
    folder.write("the bumps.png", "not read");
    folder.run("export w.bud a.gltf");
    let mut document: serde_json::Value = serde_json::from_slice(&folder.read("a.gltf")).unwrap();
    document["images"] = serde_json::json!([{"uri": "the%20bumps.png"}]);
    folder.write("a.gltf", document.to_string());
    symlink("the bumps.png", folder.path("link.png")).unwrap();
    for (link, target) in [("soft.stl", "a.stl"), ("w.png", "w.bud"), ("w.mtl", "w.bud")] {
        symlink(target, folder.path(link)).unwrap();
    }
    fs::hard_link(folder.path("a.stl"), folder.path("hard.stl")).unwrap();
    fs::hard_link(folder.path("w.bud"), folder.path("w.vox")).unwrap();

    for (arguments, source) in [
        ("export a.stl a.stl --resolution 4", "a.stl"),
        ("export a.stl ./a.stl --resolution 4", "a.stl"),
        ("export a.stl soft.stl --resolution 4", "a.stl"),
        ("export soft.stl a.stl --resolution 4", "soft.stl"),
        ("export a.stl hard.stl --resolution 4", "a.stl"),
        ("export a.budpack a.budpack", "a.budpack"),
        ("export w.bud w.vox", "w.bud"),
        ("export w.bud w.obj", "w.bud"),
        // Its colours are in a.mtl.
        ("export b.obj a.obj --resolution 4", "a.mtl"),
        ("render w.bud -o w.png", "w.bud"),
        ("render a.npy -o new.png --depth a.npy", "a.npy"),
        ("render t.obj -o tile.png --resolution 4 --fill surface", "tile.png"),
        // An import has no use for these.
        ("render t.obj -o link.png --resolution 4 --fill surface", "the bumps.png"),
        ("render a.gltf -o link.png --resolution 4", "the bumps.png"),
    ] {
        folder.refuses(arguments, 1, &["would replace the source", source]);
    }

    symlink("tile.png", folder.path("depth.npy")).unwrap();
    let both = "render w.bud -o tile.png --depth depth.npy --size 8x8 --backend cpu";
    folder.refuses(both, 1, &["same file"]);
    folder.run("export a.obj a.stl --resolution 4");
}

#[test]
fn an_output_keeps_the_owner_the_mode_and_the_link_of_what_it_replaces() {
    let folder = cube();
    folder.write("real.stl", "old");
    fs::set_permissions(folder.path("real.stl"), fs::Permissions::from_mode(0o640)).unwrap();
    // Only root may.
    _ = chown(folder.path("real.stl"), Some(4001), Some(4000));
    symlink("real.stl", folder.path("link.stl")).unwrap();
    let rights = || fs::metadata(folder.path("real.stl")).map(|it| (it.uid(), it.gid(), it.mode()));
    let before = rights().unwrap();
    folder.run("export w.bud link.stl");
    assert!(folder.read("real.stl").len() > 84 && folder.path("link.stl").is_symlink());
    assert_eq!(rights().unwrap(), before);
}

/// Commits until most of the file is garbage.
fn churn(folder: &Folder) {
    folder.write_edits(&Vec::from_iter((0..600).map(|x| set([x, 0, 0], 2))));
}
const CHURN: &str = "apply w.bud edits.jsonl --commit-every 1";

#[test]
fn saving_leaves_hard_links_alone_and_compact_says_that_it_does_not() {
    let folder = Folder::with_world(&[]);
    fs::hard_link(folder.path("w.bud"), folder.path("link.bud")).unwrap();
    churn(&folder);
    folder.run(CHURN);
    assert_eq!(folder.json("info link.bud")["voxels"], 600);
    assert_eq!(fs::metadata(folder.path("w.bud")).unwrap().nlink(), 2);
    folder.warns("compact w.bud", &["w.bud", "hard links"]);
    assert!(folder.read("w.bud").len() < folder.read("link.bud").len() / 2);
}

#[test]
fn a_colleague_who_saves_a_shared_world_does_not_become_its_owner() {
    let folder = Folder::with_world(&[]);
    churn(&folder);
    // Only root can stand in for two users.
    if chown(folder.path("w.bud"), Some(4001), Some(4000)).is_err() {
        return;
    }
    // The build folder may be closed to others.
    fs::copy(PROGRAM, folder.path("budwood")).unwrap();
    for (name, mode) in [("", 0o777), ("w.bud", 0o664), ("edits.jsonl", 0o644), ("budwood", 0o755)]
    {
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    let as_colleague = |arguments: &str| {
        let mut command = Command::new(folder.path("budwood"));
        command.args(arguments.split(' ')).current_dir(folder.path("")).uid(4002).gid(4000);
        // Another test's child may still hold the copy open for writing, until it has started.
        let mut output = None;
        until("the command to start", || {
            output = command.output().ok();
            output.is_some()
        });
        let output = output.unwrap();
        assert!(output.status.success(), "{output:?}");
        let file = fs::metadata(folder.path("w.bud")).unwrap();
        ([file.uid(), file.gid(), file.mode() & 0o777], String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(as_colleague(CHURN), ([4001, 4000, 0o664], String::new()));
    let (rights, warning) = as_colleague("compact w.bud");
    assert_eq!(rights, [4002, 4000, 0o664]);
    assert!(warning.contains("owner"), "{warning}");
}

/// Signals a command once `has_begun`, which must end it and leave the folder as it was. A command
/// that gets its work done before the signal comes is run again.
#[track_caller]
fn interrupt(folder: &Folder, arguments: &str, signal: i32, has_begun: impl Fn(&Child) -> bool) {
    let before = names(folder);
    let remove_result =
        || ["new.bud", "o.npy"].iter().any(|it| fs::remove_file(folder.path(it)).is_ok());
    // A shell's background job ignores SIGINT, and the command would inherit that from the tests.
    let mut command = Command::new("env");
    command.args(["--default-signal=INT", PROGRAM]).args(arguments.split(' '));
    command.current_dir(folder.path("")).stdout(Stdio::null());
    until("an interrupt in time", || {
        let mut child = command.spawn().unwrap();
        while !has_begun(&child) {
            if child.try_wait().unwrap().is_some() {
                remove_result();
                return false;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        send(&signal.to_string(), &child);
        let status = child.wait().unwrap();
        let is_done = remove_result() || status.success();
        assert_eq!(names(folder), before, "{arguments}");
        assert!(is_done || status.signal() == Some(signal), "{arguments}: {status}");
        !is_done
    });
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let folder = cube();
    folder.run("export w.bud a.stl");
    folder.run("new isle.bud --generator terrain");
    let random = &mut SmallRng::seed_from_u64(1);
    let noise = Vec::from_iter((0..1 << 24).map(|_| random.random_range(0..4_u8)));
    let mut world = budwood::world::World::new();
    let mut edit = world.edit().unwrap();
    edit.write(budwood::octree::Region::new([0; 3], [256; 3]).unwrap(), &noise).unwrap();
    edit.finish().unwrap();
    world.save_as(folder.path("noise.bud")).unwrap();
    drop(world);
    folder.run("export noise.bud noise.budpack");

    let here = fs::canonicalize(folder.path("")).unwrap();
    // An output may have no name, so it is looked for among the open files.
    let is_writing = |child: &Child| {
        let files = fs::read_dir(format!("/proc/{}/fd", child.id())).into_iter().flatten();
        let mut targets = files.flatten().filter_map(|file| fs::read_link(file.path()).ok());
        targets.any(|target| target.starts_with(&here) && !target.ends_with("isle.bud"))
    };
    let folder = &folder;
    let has = |part| move |_: &Child| names(folder).iter().any(|name| name.contains(part));
    interrupt(folder, "export isle.bud o.npy --box 0,0,0,2048,256,2048", SIGINT, is_writing);
    interrupt(folder, "import new.bud a.stl --resolution 4000", SIGINT, has(".budwood-"));
    interrupt(folder, "import new.bud noise.budpack", SIGTERM, has(".creating"));
    interrupt(folder, "compact noise.bud", SIGTERM, has(".compacting"));
    folder.run("check noise.bud");
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let folder = Folder::with_world(&[]);
    let mut command = Command::new("sh");
    command.args(["-c", "trap '' HUP; exec \"$0\" apply w.bud - --commit-every 1", PROGRAM]);
    command.current_dir(folder.path("")).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    for x in 0..2 {
        writeln!(input, "{}", set([x, 0, 0], 1)).unwrap();
        until("the commit", || folder.json("info w.bud")["voxels"] == x + 1);
        send("HUP", &child);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
