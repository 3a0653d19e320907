//! The row on single rays at smooth ground. Embree has the mesh that Budwood exports.

use anyhow::{Context, Result};
use budwood_mesh::{Options, extract};
use budwood_octree::{Field, Region, Snapshot};
use glam::DVec3;

use crate::cameras::View;
use crate::cpu_rays::{CAMERA, RayList, rates};
use crate::embree::{Embree, Found};
use crate::oracle::Oracle;
use crate::report::{Case, Row};
use crate::solids::{Solid, solids};
use crate::timing::{race, timed};
use crate::tree::Tree;
use crate::workload::{Input, Workload};

const ROUNDS: u32 = 5;

pub const ROW: Row = Row { name: "cpu_smooth_rays", targets: [1.0; 2], measure, ..CAMERA };

fn measure(workload: &Workload) -> Result<Vec<Case>> {
    if matches!(workload.input, Input::Terrain | Input::Tenfold) {
        let case = |(label, solid): (&str, Solid)| {
            let tree = Tree::smooth(&Field::of(&solid.shape())?)?;
            let eye = DVec3::new(1.1, 0.7, 0.9) * solid.half_side();
            case(tree.snapshot(), &View::new("", eye, -eye)?).map(|it| Case::new(label, it))
        };
        return solids(workload).into_iter().map(case).collect();
    }
    let Some(heights) = workload.smooth_heights()? else { return Ok(Vec::new()) };
    let bounds = heights.bounds()?.context("the heightmap is empty")?;
    let size = bounds.size().as_dvec3();
    let eye =
        bounds.min().as_dvec3() + size * DVec3::new(0.11, 1.0, 0.11) + DVec3::Y * size.x / 10.0;
    Ok(Case::only(case(&heights, &View::new("", eye, [1.0, -0.5, 1.0])?)?))
}

/// Both are given the rays of a view, row by row. Neither's hierarchy is built on the clock: Budwood fits its
/// triangles in the first round.
fn case(voxels: &Snapshot, view: &View) -> Result<[f64; 2]> {
    let mut options = Options::default();
    options.unrepaired = true;
    let mesh = extract(voxels, Region::ALL, &options)?;
    let embree = Embree::of_mesh(&mesh);
    let list = RayList::of(view.rays())?;
    let oracle = Oracle::of_mesh(&mesh, list.exact());
    let reader = voxels.reader();
    let mut found = vec![Found::default(); list.rays.len()];
    let peer = || {
        let ((), seconds) = timed(|| embree.trace(&list.plain, true, &mut found));
        oracle.check("Embree", |it| (found[it].depth, None)).map(|()| seconds)
    };
    Ok(rates(list.rays.len(), race(ROUNDS, || list.time(&reader, &oracle), peer)?))
}
