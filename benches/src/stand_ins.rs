//! Stand-ins for the samples, and what a tile must come to.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::{DQuat, DVec3};

/// The side of a 3-arc-second tile.
const SIDE: usize = 1201;

/// A file in the folder that `BUDWOOD_SAMPLES` names, if that is set.
pub fn sample(name: &str) -> Option<PathBuf> {
    std::env::var_os("BUDWOOD_SAMPLES").map(|samples| Path::new(&samples).join(name))
}

/// That [`sample`], or else a file in `folder` that `make` fills. A made-up mesh is an OBJ.
pub fn sample_or(folder: &Path, name: &str, make: fn() -> Vec<u8>) -> Result<PathBuf> {
    if let Some(path) = sample(name) {
        return Ok(path);
    }
    println!("BUDWOOD_SAMPLES is not set, so a made-up file stands in for {name}");
    let path = folder.join(name.replace('/', "-").replace(".ply", ".obj"));
    std::fs::write(&path, make())?;
    Ok(path)
}

/// An SRTM tile of hills, with steps of about 8 m between neighbouring samples.
pub fn tile() -> Vec<u8> {
    let height = |nth: usize| {
        let x = (nth % SIDE) as f64;
        let z = (nth / SIDE) as f64;
        let wave = |octave: i32| {
            let length = 0.6_f64.powi(octave) * 70.0;
            let (sine, cosine) = f64::from(octave).sin_cos();
            let along = x * cosine + z * sine;
            let across = z * cosine - x * sine;
            7.0 * length * (along / length).sin() * (across / length).cos()
        };
        (1300.0 + (0..9).map(wave).sum::<f64>()) as i16
    };
    (0..SIDE * SIDE).flat_map(|nth| height(nth).to_be_bytes()).collect()
}

/// A tile that may be flipped from west to east, and from north to south.
pub fn mirrored(tile: &[u8], flips: [bool; 2]) -> Vec<u8> {
    let samples = tile.as_chunks::<2>().0;
    let source = |axis: usize, nth: usize| if flips[axis] { SIDE - 1 - nth } else { nth };
    (0..SIDE * SIDE)
        .flat_map(|nth| samples[source(1, nth / SIDE) * SIDE + source(0, nth % SIDE)])
        .collect()
}

/// An OBJ of a lumpy, tilted ring of 5,760 triangles.
pub fn model() -> Vec<u8> {
    let around = 80;
    let across = 36;
    let cells = || (0..around).flat_map(|a| (0..across).map(move |b| (a, b)));
    let vertices = cells().map(|(a, b)| {
        let a = TAU * f64::from(a) / f64::from(around);
        let b = TAU * f64::from(b) / f64::from(across);
        let tube = DQuat::from_rotation_z(b) * DVec3::X * (0.5 + 0.1 * (5.0 * a + b).sin());
        let turn = DQuat::from_rotation_x(0.5) * DQuat::from_rotation_y(a);
        let DVec3 { x, y, z } = turn * (DVec3::X + tube);
        format!("v {x} {y} {z}\n")
    });
    let faces = cells().map(|(a, b)| {
        let corners = [(a, b), (a + 1, b), (a + 1, b + 1), (a, b + 1)];
        let [p, q, r, s] = corners.map(|(a, b)| a % around * across + b % across + 1);
        format!("f {p} {q} {r} {s}\n")
    });
    vertices.chain(faces).collect::<String>().into()
}

/// The voxels under a tile that is all above zero, at a scale of 1, and the cells between their
/// centres that its top passes through. The walls and the floor are not counted.
pub fn measure_tile(bytes: &[u8]) -> (u64, u64) {
    let heights: Vec<u64> =
        bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair).into()).collect();
    let corners = (0..SIDE * (SIDE - 1)).filter(|nth| nth % SIDE != SIDE - 1);
    let cells = corners.map(|nth| {
        let mut around = [0, 1, SIDE, SIDE + 1].map(|step| heights[nth + step]);
        around.sort_unstable();
        around[3] - around[0] + 1
    });
    (heights.iter().sum(), cells.sum())
}
