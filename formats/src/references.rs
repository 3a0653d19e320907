//! The pictures that a model names, including those that an import has no use for, such as normal maps.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use budwood_world::backend::decode_text_lossy;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::Format;

/// The statements of an MTL file that name a picture, besides those that start with `map_`.
const MTL_PICTURES: [&str; 5] = ["bump", "decal", "disp", "norm", "refl"];

/// Where the pictures that an MTL or glTF file names may be. Any other file, and one that cannot be
/// read, names none.
pub(crate) fn pictures(file: &Path) -> Vec<PathBuf> {
    let is_library = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("mtl"));
    let names = match Format::of(file) {
        Some(Format::Glb | Format::Gltf) => in_gltf(file),
        _ if is_library => in_library(file),
        _ => None,
    };
    // As on import, a name is also tried without its folders.
    let places = |name: String| {
        let name = name.replace('\\', "/");
        [name.as_str(), name.rsplit('/').next().unwrap_or_default()]
            .map(|it| file.with_file_name(it))
    };
    names.into_iter().flatten().flat_map(places).collect()
}

fn in_library(file: &Path) -> Option<Vec<String>> {
    /// The most words in a name. Options come before it, and it may have spaces.
    const MAX_WORDS: usize = 8;
    let mut names = Vec::new();
    for line in decode_text_lossy(&fs::read(file).ok()?).split(['\n', '\r']) {
        let Some((keyword, rest)) = line.trim().split_once([' ', '\t']) else { continue };
        let keyword = keyword.to_ascii_lowercase();
        if keyword.starts_with("map_") || MTL_PICTURES.contains(&keyword.as_str()) {
            let starts = rest.rmatch_indices([' ', '\t']).map(|(space, _)| space + 1).chain([0]);
            names.extend(starts.take(MAX_WORDS).map(|start| rest[start..].to_owned()));
        }
    }
    Some(names)
}

fn in_gltf(file: &Path) -> Option<Vec<String>> {
    let mut input = BufReader::new(File::open(file).ok()?);
    let mut length = u64::MAX;
    if input.fill_buf().ok()?.starts_with(b"glTF") {
        // Only the first chunk is read. Its length is the fourth of the five words before it.
        let mut header = [0; 20];
        input.read_exact(&mut header).ok()?;
        length = u32::from_le_bytes(header.as_chunks().0[3]).into();
    }
    let mut bytes = Vec::new();
    input.take(length).read_to_end(&mut bytes).ok()?;
    let document: Value = serde_json::from_str(&decode_text_lossy(&bytes)).ok()?;
    let uris = document["images"].as_array()?.iter().filter_map(|image| image["uri"].as_str());
    let uris = uris.filter(|uri| !uri.starts_with("data:"));
    Some(uris.map(|uri| percent_decode_str(uri).decode_utf8_lossy().into_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glb_names_its_pictures_in_its_first_chunk() {
        let document = br#"{"images": [{"uri": "maps/n.png"}, {"bufferView": 0}]}  "#;
        let words = [*b"glTF", 2_u32.to_le_bytes(), [0; 4], (document.len() as u32).to_le_bytes()];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.glb");
        std::fs::write(&path, [words.as_flattened(), b"JSON", document, b"binary"].concat())
            .unwrap();
        assert_eq!(pictures(&path), ["maps/n.png", "n.png"].map(|name| folder.path().join(name)));
    }

    #[test]
    fn pictures_are_found_in_any_encoding_that_an_import_reads() {
        let folder = tempfile::tempdir().unwrap();
        let gltf = r#"{"images": [{"uri": "n.png"}]}"#;
        for (name, text) in [("a.gltf", gltf), ("a.mtl", "bump n.png\rKd 1 1 1\r")] {
            let marked = format!("\u{feff}{text}");
            let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
            for bytes in [marked.into_bytes(), wide] {
                let path = folder.path().join(name);
                fs::write(&path, bytes).unwrap();
                assert!(pictures(&path).contains(&folder.path().join("n.png")), "{name}");
            }
        }
    }
}
