//! `place` and `scatter`.

use serde_json::json;

use crate::folder::{Folder, fill_box, set};

/// A floor whose top is at y = 4, and an L of material 2 with a tip of material 3 as `part.npy`.
fn scene() -> Folder {
    let folder =
        Folder::with_world(&[fill_box([0; 3], [3, 1, 1], 2), set([2, 0, 1], 2), set([2, 1, 1], 3)]);
    folder.run("export w.bud part.npy");
    folder.run("undo w.bud");
    folder.apply(&[fill_box([-40, 0, -40], [40, 4, 40], 1)]);
    folder
}

#[test]
fn a_model_is_placed_by_its_bottom_centre_turned_and_in_one_step() {
    let folder = scene();
    let floor = folder.digest("w.bud");
    folder.run("place w.bud part.npy --at -9,50,0");
    assert_eq!(folder.run("get w.bud -10,50,-1 -8,51,0 -9,50,0"), "2\n3\n0\n");
    folder.run("undo w.bud");
    folder.run("place w.bud part.npy --at -9,50,0 --on-ground --turn 1");
    assert_eq!(folder.run("get w.bud -8,4,-1 -9,5,1"), "2\n3\n");
    folder.run("undo w.bud");

    folder.run("place w.bud part.npy --at 0,0,0 --on-ground --instance");
    let info = folder.json("info w.bud");
    assert_eq!((&info["instances"], &info["digest"]), (&json!(1), &json!(floor)));
    folder.warns("export w.bud floor.npy", &["floor.npy leaves out 1 instance"]);
    assert_eq!(folder.json("export w.bud floor.glb")["volume"], 80.0 * 80.0 * 4.0 + 5.0);
    folder.run("export w.bud floor.vox");
    assert_eq!(folder.json("info floor.vox")["voxels"], 80 * 80 * 4 + 5);
    folder.run("export w.bud corner.npy --box 20,0,20,30,9,30");
    folder.run("export w.bud all.budpack");
    folder.run("undo w.bud");
    assert_eq!(folder.json("info w.bud")["instances"], 0);

    folder.refuses("place w.bud part.npy --at 99,0,0 --on-ground", 1, &["no ground", "99,0,0"]);
    folder.refuses("place w.bud part.npy --at 0,0,0 --turn 8", 2, &["--turn"]);
    folder.refuses("place w.bud part.npy", 2, &["--at"]);
}

#[test]
fn a_scatter_puts_one_copy_on_the_ground_of_each_cell_as_its_seed_says() {
    let folder = scene();
    let scattered = |flags: &str| {
        folder.run(&format!(
            "scatter w.bud part.npy part.npy --box -99,-9,-99,99,9,99 --cell 20 {flags}"
        ));
        let info = folder.json("info w.bud");
        folder.run("undo w.bud");
        info
    };
    let first = scattered("--seed 1");
    let again = scattered("--seed 1 --threads 1");
    let other = scattered("");
    assert!(first["digest"] == again["digest"] && first["digest"] != other["digest"]);
    assert_eq!(
        (&first["voxels"], &first["bounds"]["max"][1]),
        (&json!(80 * 80 * 4 + 16 * 5), &json!(6))
    );
    assert_eq!(scattered("--instance")["instances"], 16);
    let nodes = |flags| scattered(flags)["distinct_nodes"].as_u64();
    assert!(nodes("--align 4") < nodes(""));
    folder.refuses("scatter w.bud part.npy --box 0,0,0,9,9,9 --cell 20 --align 8", 2, &["divides"]);
    folder.warns("scatter w.bud part.npy --box 0,20,0,40,30,40 --cell 20", &["nothing was placed"]);
}
