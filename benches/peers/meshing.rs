//! The rows on smooth surfaces: to a mesh from a shape, from stored crossings, and from an array of distances.

use anyhow::{Result, ensure};
use budwood_mesh::{Mesh, Options, extract};
use budwood_octree::{Field, Region};

use crate::report::{Case, Row};
use crate::rust_peers::{fidget, surface_nets};
use crate::samples::Samples;
use crate::solids::solids;
use crate::timing::{race, timed};
use crate::tree::Tree;
use crate::workload::{Input, Workload};

const ROUNDS: u32 = 5;

pub const CONTOUR: Row = Row {
    peer: "fidget",
    targets: [8.0; 2],
    inputs: &[Input::Terrain, Input::Tenfold],
    ..Row::new("contour", contour)
};
pub const REMESH: Row =
    Row { peer: "surface nets", targets: [2.0, 1.0], ..Row::new("remesh", remesh) };
pub const MESH_SAMPLES: Row =
    Row { name: "mesh_samples", targets: [0.7; 2], measure: mesh_samples, ..REMESH };

/// Budwood is timed on its own shapes, and beside that on a plain function, as fidget is.
fn contour(workload: &Workload) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (label, solid) in solids(workload) {
        let volumes = 0.995 * solid.volume()..1.005 * solid.volume();
        let peer = || {
            let (mesh, seconds) = fidget(&solid.formula(), solid.side)?;
            check("fidget", mesh.volume() * solid.half_side().powi(3), &volumes).map(|()| seconds)
        };
        let shape = (label.to_owned(), Field::of(&solid.shape())?);
        for (label, field) in [shape, (format!("{label}, as fn"), solid.function())] {
            let ours = || {
                let (mesh, seconds) = timed(|| meshed(&Tree::smooth(&field)?, solid.grid()));
                check("Budwood", mesh?.volume(), &volumes).map(|()| seconds)
            };
            cases.push(Case::new(label, race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e3)));
        }
    }
    Ok(cases)
}

/// Budwood starts from stored crossings, with the input's materials. The peer repairs nothing, so Budwood is also
/// timed without its repairs.
fn remesh(workload: &Workload) -> Result<Vec<Case>> {
    let mut unrepaired = Options::default();
    unrepaired.unrepaired = true;
    let mut cases = Vec::new();
    for samples in Samples::of(workload) {
        let tree = samples.painted()?;
        let clean = against_nets(&samples, || meshed(&tree, samples.region))?;
        let raw =
            against_nets(&samples, || Ok(extract(tree.snapshot(), samples.region, &unrepaired)?))?;
        let comma = if samples.label.is_empty() { "" } else { ", " };
        cases.push(Case::new(samples.label, clean));
        cases.push(Case::new(format!("{}{comma}unrepaired", samples.label), raw).aside());
    }
    Ok(cases)
}

/// Budwood starts from the array too, and stores its crossings on the way.
fn mesh_samples(workload: &Workload) -> Result<Vec<Case>> {
    let case = |samples: Samples| {
        let Samples { region, ref distances, .. } = samples;
        let work = || meshed(&Tree::of_distances(region, distances)?, region);
        Ok(Case::new(samples.label, against_nets(&samples, work)?))
    };
    Samples::of(workload).map(case).collect()
}

/// The peer starts from the array of distances, and reuses its buffers.
fn against_nets(samples: &Samples, work: impl Fn() -> Result<Mesh>) -> Result<[f64; 2]> {
    let ours = || {
        let (mesh, seconds) = timed(&work);
        check("Budwood", mesh?.volume(), &samples.volumes).map(|()| seconds)
    };
    let peer = || {
        let (mesh, seconds) = surface_nets(&samples.distances, samples.region.size().as_uvec3())?;
        check("fast-surface-nets", mesh.volume(), &samples.volumes).map(|()| seconds)
    };
    Ok(race(2 * ROUNDS, ours, peer)?.map(|seconds| seconds * 1e3))
}

fn meshed(tree: &Tree, region: Region) -> Result<Mesh> {
    Ok(extract(tree.snapshot(), region, &Options::default())?)
}

fn check(contender: &str, volume: f64, volumes: &std::ops::Range<f64>) -> Result<()> {
    ensure!(volumes.contains(&volume), "{contender} gives the volume {volume}, not {volumes:?}");
    Ok(())
}
