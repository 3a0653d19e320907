//! `apply --commit-every`, as a real process beside others, and killed.

use std::io::{BufRead, BufReader, Write};
use std::thread;
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::folder::{Folder, set};

#[test]
fn steps_are_acknowledged_and_outlive_a_later_error() {
    let folder = Folder::with_world(&[]);
    let mut lines: Vec<_> = (0..5).map(|x| set([x, 0, 0], 1)).collect();
    folder.write_edits(&lines);
    let acknowledged = folder.run("apply w.bud edits.jsonl --commit-every 2");
    assert_eq!(acknowledged, "committed 2\ncommitted 4\ncommitted 5\n");
    assert_eq!(folder.json("log w.bud")["steps"].as_array().unwrap().len(), 3);
    assert_eq!(folder.run("apply w.bud edits.jsonl --commit-every 5"), "committed 5\n");

    lines = (0..4).map(|x| set([x, 0, 0], if x == 3 { 999 } else { 2 })).collect();
    folder.write_edits(&lines);
    let failed = folder.command("apply w.bud edits.jsonl --commit-every 2").assert().code(1);
    failed.stdout("committed 2\n");
    assert_eq!(folder.run("get w.bud 0,0,0 1,0,0 2,0,0"), "2\n2\n1\n");
}

#[test]
fn a_second_writer_is_refused_and_readers_are_not() {
    let folder = Folder::with_world(&[]);
    let mut writer = folder.spawn("apply w.bud - --commit-every 1");
    let mut input = writer.stdin.take().unwrap();
    let mut output = BufReader::new(writer.stdout.take().unwrap()).lines();
    writeln!(input, "{}", set([0, 0, 0], 7)).unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "committed 1");

    for second in ["apply w.bud edits.jsonl", "undo w.bud", "compact w.bud"] {
        folder.refuses(second, 1, &["w.bud", "in use"]);
    }
    assert_eq!(folder.run("get w.bud 0,0,0"), "7\n");
    folder.run("check w.bud");

    drop(input);
    assert!(writer.wait().unwrap().success());
    folder.run("undo w.bud");
}

#[test]
fn a_killed_process_loses_no_line_that_it_acknowledged() {
    const STEP: i64 = 3;
    let folder = Folder::with_world(&[]);
    let mut random = SmallRng::seed_from_u64(6);
    // Line `n` of all the runs together sets voxel `n` of a row.
    let mut stored = 0;
    for _ in 0..25 {
        let mut writer = folder.spawn(&format!("apply w.bud - --commit-every {STEP}"));
        let mut input = writer.stdin.take().unwrap();
        let feeder = thread::spawn(move || {
            (stored..)
                .try_for_each(|x| input.write_all(format!("{}\n", set([x, 0, 0], 1)).as_bytes()))
        });
        let mut output = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        let early: Vec<_> = output.by_ref().take(random.random_range(0..4)).collect();
        thread::sleep(Duration::from_micros(random.random_range(0..10_000)));
        writer.kill().unwrap();
        assert!(!writer.wait().unwrap().success());
        feeder.join().unwrap().unwrap_err();

        let last = early.into_iter().chain(output).last();
        let acknowledged = last.map_or(0, |line| line["committed ".len()..].parse().unwrap());
        let info = folder.json("info w.bud");
        let added = info["voxels"].as_i64().unwrap() - stored;
        assert!([acknowledged, acknowledged + STEP].contains(&added), "{added} of {acknowledged}");
        stored += added;
        let row = (stored > 0).then(|| json!({"min": [0, 0, 0], "max": [stored, 1, 1]}));
        assert_eq!(info["bounds"], json!(row));
        folder.run("check w.bud");
    }
    assert!(stored > 0);
}
