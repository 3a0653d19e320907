//! The rules that hold for every command.

use std::process::{Command, Stdio};

use crate::folder::{Folder, PROGRAM, set};

#[test]
fn every_shell_gets_completions_that_know_the_flags() {
    let folder = Folder::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(folder.run(&format!("completions {shell}")).contains("commit-every"), "{shell}");
    }
    folder.write("completions", folder.run("completions bash"));
    let script = "source ./completions; COMP_WORDS=(budwood render --ort); COMP_CWORD=2
        _budwood budwood --ort render; echo $COMPREPLY";
    let mut bash = assert_cmd::Command::new("bash");
    bash.args(["-c", script]).current_dir(folder.path("")).assert().stdout("--ortho\n");
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_value() {
    let folder = Folder::with_world(&[]);
    for (arguments, word) in [
        ("paint w.bud", "paint"),
        ("get w.bud", "X,Y,Z"),
        ("get w.bud 1,2", "1,2"),
        ("get w.bud -1,2,3.5", "3.5"),
        ("get w.bud 0,0,99999999999999999999", "2^60"),
        ("info w.bud --threads 0", "--threads"),
        ("new x.bud --generator moon", "terrain"),
        ("generate w.bud", "--box"),
        ("generate w.bud --box 0,0,0,1,1,1 --shard 4/4", "from 0"),
        ("apply w.bud - --commit-every 0", "--commit-every"),
        ("export w.bud a.budpack --since 0 --box 0,0,0,1,1,1", "--since"),
        ("export w.bud a.npy --box 0,0,0,1,-1,1", "minimum"),
        ("render w.bud -o a.jpg", ".png"),
        ("render w.bud -o a.png --depth a.png", ".npy"),
        ("render w.bud -o a.png --size 0x5", "0x5"),
        ("render w.bud -o a.png --fov 180", "180"),
        ("render w.bud -o a.png --view-distance -1", "more than 0"),
        ("render w.bud -o a.png --exposure nan", "nan"),
        ("render w.bud -o a.png --sun 10,91", "91"),
        ("render w.bud -o a.png --eye 0,1e19,0 --target 0,0,0", "2^60"),
        ("render w.bud -o a.png --eye 1,2,3", "--target"),
        ("render w.bud -o a.png --eye 1,2,3 --target 0,0,0 --orbit 1,2", "--orbit"),
    ] {
        folder.refuses(arguments, 2, &[word]);
    }
}

#[test]
fn a_name_that_starts_like_a_negative_list_is_kept() {
    let folder = Folder::with_world(&[set([-5, 0, 3], 4)]);
    folder.run("export w.bud -- -5,3.npy");
    assert_eq!(folder.array::<u16>("-5,3.npy"), (vec![1, 1, 1], vec![4]));
    assert_eq!(folder.run("get --at -5,0,3 -- -5,3.npy -5,0,3"), "4\n");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let folder = Folder::with_world(&[]);
    folder.write("edits.jsonl", r#"{"op": "set", "\u001b[2J\u009b": 1}"#);
    for (arguments, status) in [
        ("info \x1b[2J\u{9b}.bud", 1),
        ("info \x1b[2J\u{9b}.vox", 1),
        ("apply w.bud edits.jsonl", 1),
        ("get w.bud \x1b[2J\u{9b},0,0", 2),
        ("\x1b[2J\u{9b}", 2),
    ] {
        let message = folder.refuses(arguments, status, &[r"\u{1b}[2J\u{9b}"]);
        assert!(!message.contains(|c: char| c.is_control() && c != '\n'), "{message:?}");
    }
}

#[test]
fn closed_streams_cause_no_panic() {
    let folder = Folder::with_world(&[set([0, 0, 0], 1)]);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    for (arguments, status) in
        [("get w.bud 0,0,0", 0), ("info w.bud", 0), ("--help", 0), ("info x", 1)]
    {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split(' ')).current_dir(folder.path(""));
        let exit = command.stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(exit.code(), Some(status), "{arguments}");
    }
}
