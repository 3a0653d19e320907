//! The manual's links lead somewhere, and it has no picture that it does not show.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).canonicalize().unwrap()
}

fn files_in(folder: &str) -> BTreeSet<PathBuf> {
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).collect()
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The file and the anchor of each link to something in the repository.
fn links() -> Vec<(PathBuf, String)> {
    let mut links = Vec::new();
    for page in files_in("docs").into_iter().chain([root().join("README.md")]) {
        let text = prose(&page);
        let targets = text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let file = file.canonicalize().unwrap_or_else(|_| panic!("{page:?} lacks {target}"));
            links.push((file, anchor.to_owned()));
        }
    }
    links
}

fn anchor_of(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

#[test]
fn every_anchor_is_a_heading() {
    for (page, anchor) in links().into_iter().filter(|(_, anchor)| !anchor.is_empty()) {
        let text = prose(&page);
        let mut anchors = text.lines().filter(|line| line.starts_with('#')).map(anchor_of);
        assert!(anchors.any(|it| it == anchor), "{page:?} has no heading {anchor}");
    }
}

#[test]
fn every_page_and_picture_is_linked_to() {
    let linked: BTreeSet<_> = links().into_iter().map(|(file, _)| file).collect();
    for file in files_in("docs").into_iter().chain(files_in("docs/images")) {
        assert!(linked.contains(&file), "nothing leads to {file:?}");
    }
}
