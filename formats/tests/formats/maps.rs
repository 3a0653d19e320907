//! Heightmaps in their place on a map, and the GeoTIFF that comes back. GDAL writes and reads the files.

use std::fs;

use budwood_formats::{Export, Import, Mode};
use budwood_mesh::{Mesh, Options, extract};
use budwood_octree::Region;
use budwood_world::World;
use glam::{DVec2, DVec3, Vec3Swizzles};
use tempfile::TempDir;

use crate::geotiff::python;
use crate::overlaps::overlaps;
use crate::{assert_refused, digest, import, try_import};

/// `save` writes a GeoTIFF whose north-west corner is so many cells of 10 m east and south of one place in Switzerland.
const PRELUDE: &str = "
import numpy as np, rasterio, rasterio.warp
def save(name, heights, east=0, south=0, crs='EPSG:32632', transform=None, **more):
    transform = transform or rasterio.Affine(10, 0, 600000 + 10 * east, 0, -10, 5200000 - 10 * south)
    with rasterio.open(name, 'w', 'GTiff', *heights.shape[::-1], 1, crs, transform, 'float32', **more) as file:
        file.write(heights, 1)
def hills(easting, northing):
    x, y = easting - 600000, northing - 5200000
    return 300 + 0.1 * x + 0.2 * y + 25 * np.sin(x / 110) * np.cos(y / 90)
rows, columns = np.mgrid[:40, :50]
smooth = hills(600005 + 10 * columns, 5199995 - 10 * rows)
rough = (smooth + np.random.default_rng(1).normal(0, 6, smooth.shape)).astype('float32')
";

/// A folder in which a script has run.
pub(crate) fn prepared(script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    run(&folder, script);
    folder
}

pub(crate) fn run(folder: &TempDir, script: &str) {
    python(&["-c", &format!("{PRELUDE}{script}")], folder.path());
}

pub(crate) fn world_of(folder: &TempDir, names: &[&str]) -> World {
    let mut world = World::new();
    names.iter().for_each(|name| Import::new(folder.path().join(name)).add_to(&mut world).unwrap());
    world
}

fn write(world: &mut World, folder: &TempDir, name: &str) {
    Export::new(folder.path().join(name)).write(world).unwrap();
}

fn mesh_of(world: &World, error: Option<f64>) -> Mesh {
    let mut options = Options::default();
    options.error = error;
    extract(&world.stored(), Region::ALL, &options).unwrap()
}

#[test]
fn tiles_in_any_order_give_the_ground_of_one_file() {
    let folder = prepared(
        "
save('whole.tif', rough)
save('nw.tif', rough[:17, :23]); save('ne.tif', rough[:17, 23:], 23)
save('sw.tif', rough[17:, :31], 0, 17); save('se.tif', rough[17:, 31:], 31, 17)",
    );
    let whole = world_of(&folder, &["whole.tif"]);
    for order in
        [["nw.tif", "ne.tif", "sw.tif", "se.tif"], ["se.tif", "nw.tif", "sw.tif", "ne.tif"]]
    {
        let mut tiled = world_of(&folder, &order);
        write(&mut tiled, &folder, "out.tif");
        run(
            &folder,
            "
out, whole = rasterio.open('out.tif'), rasterio.open('whole.tif')
assert (out.crs, out.transform, out.shape) == (whole.crs, whole.transform, whole.shape)
assert abs(out.read(1) - rough).max() < 0.1",
        );
        // A wall or a step between two tiles would add to the area.
        let [found, expected] = [&tiled, &whole].map(|world| mesh_of(world, None));
        let area = |mesh: &Mesh| {
            mesh.corners().map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f64>()
        };
        assert!((area(&found) / area(&expected) - 1.0).abs() < 1e-3, "{order:?}");
        assert!((found.volume() / expected.volume() - 1.0).abs() < 1e-4, "{order:?}");
        assert_eq!(found.topology().euler_number, 2);
    }
}

#[test]
fn a_tile_of_another_system_lands_where_proj_puts_it() {
    let folder = prepared(
        "
save('first.tif', smooth[:, :20])
for name, crs, cell in [('degrees', 'EPSG:4326', 1e-4), ('zone', 'EPSG:32633', 8), ('web', 'EPSG:3857', 12)]:
    (x,), (y,) = rasterio.warp.transform('EPSG:32632', crs, [600150], [5200000])
    places = x + cell * (columns + 0.5), y - cell * (rows + 0.5)
    ours = np.array(rasterio.warp.transform(crs, 'EPSG:32632', *(it.ravel() for it in places)))
    save(f'{name}.tif', hills(*ours).reshape(rows.shape), crs=crs, transform=rasterio.Affine(cell, 0, x, 0, -cell, y))",
    );
    for name in ["degrees.tif", "zone.tif", "web.tif"] {
        write(&mut world_of(&folder, &["first.tif", name]), &folder, "out.tif");
        run(
            &folder,
            "
out = rasterio.open('out.tif')
heights = out.read(1, masked=True)
error = abs(heights - hills(*(out.transform * (np.indices(out.shape)[::-1] + 0.5))))
assert out.crs == 'EPSG:32632' and heights.count() > 1600, heights.count()
assert error.mean() < 0.05 and error.max() < 1, (error.mean(), error.max())",
        );
    }
}

#[test]
fn a_tile_comes_back_with_its_system_its_unit_and_its_voids() {
    let folder = prepared(
        "
rough[5:9, 7:30] = -9999
feet = rasterio.Affine(30, 0, 7600000, 0, -30, 680000)
save('0.tif', rough, nodata=-9999)
save('1.tif', rough, nodata=-9999, crs='EPSG:2913', transform=feet)
save('2.tif', rough, nodata=-9999, crs='+proj=tmerc +lon_0=10.25 +x_0=600000 +ellps=bessel')",
    );
    for nth in 0..3 {
        write(&mut world_of(&folder, &[&format!("{nth}.tif")]), &folder, &format!("out{nth}.tif"));
    }
    run(
        &folder,
        "
for nth in range(3):
    old, new = rasterio.open(f'{nth}.tif'), rasterio.open(f'out{nth}.tif')
    places = [rasterio.warp.transform(it.crs, 'EPSG:4326', *zip(it.xy(9, 9))) for it in (old, new)]
    assert np.allclose(*places, rtol=0, atol=1e-8) and old.transform.almost_equals(new.transform), (places, new.crs)
    before, after = old.read(1, masked=True), new.read(1, masked=True)
    assert (before.mask == after.mask).all() and abs(before - after).max() < 0.01 * 9, nth",
    );
}

#[test]
fn a_heightmaps_mesh_passes_through_its_samples_and_never_overhangs() {
    // Whole voxels and halves give level ground, whose crossings are not stored.
    for rounding in ["", "rough = np.round(rough / 10) * 10", "rough = np.round(rough / 5) * 5"] {
        assert_mesh_follows_heights(rounding);
    }
}

fn assert_mesh_follows_heights(rounding: &str) {
    // One corner has no data, so that the rim has steps. So have scattered samples, of which some touch.
    let folder = prepared(&format!(
        "random = np.random.default_rng(2); rough += random.normal(0, 8, rough.shape) * (rows > 20)
{rounding}
rough[(rows + columns < 9) | (random.random(rough.shape) < 0.1)] = np.nan
save('a.tif', rough, nodata=np.nan); rough.astype('<f4').tofile('samples')",
    ));
    let bytes = fs::read(folder.path().join("samples")).unwrap();
    let samples = Vec::from_iter(
        bytes.as_chunks().0.iter().map(|&it| f64::from(f32::from_le_bytes(it)) / 10.0),
    );
    let world = world_of(&folder, &["a.tif"]);
    for error in [None, Some(0.3)] {
        let mesh = mesh_of(&world, error);
        let triangles =
            Vec::from_iter(mesh.corners().map(|it| it.map(|at| at + mesh.origin.as_dvec3())));
        assert_eq!(overlaps(triangles.iter().map(|it| it.map(DVec3::into))), 0);
        let overhangs = |[a, b, c]: &&[DVec3; 3]| a.y > 1.0 && (b - a).cross(c - a).y < 0.0;
        assert_eq!(triangles.iter().find(overhangs), None, "at {error:?}");
        let columns = (0..50).flat_map(|x| (0..40).map(move |z| (x, z)));
        for (x, z) in columns.filter(|(x, z)| !samples[z * 50 + x].is_nan()) {
            let place = DVec2::new(x as f64 + 0.500_1, z as f64 + 0.500_23);
            let height = |[a, b, c]: &[DVec3; 3]| {
                let weights = [[b, c], [c, a], [a, b]]
                    .map(|[p, q]| (p.xz() - place).perp_dot(q.xz() - place));
                let weights = DVec3::from(weights) / weights.iter().sum::<f64>();
                weights.cmpge(DVec3::ZERO).all().then(|| weights.dot(DVec3::new(a.y, b.y, c.y)))
            };
            let above_base =
                Vec::from_iter(triangles.iter().filter_map(height).filter(|&it| it > 1.0));
            assert_eq!(above_base.len(), 1, "{x}, {z}");
            assert!(
                error.is_some() || (above_base[0] - samples[z * 50 + x]).abs() < 0.05,
                "{x}, {z}"
            );
        }
    }
}

#[test]
fn a_second_survey_is_joined_to_the_first_in_each_mode() {
    let folder = prepared("save('old.tif', smooth); save('new.tif', rough[5:30, 10:40], 10, 5)");
    for (mode, expected) in [
        (Mode::Add, "smooth.copy(); expected[part] = np.maximum(smooth, rough)[part]"),
        (Mode::Replace, "smooth.copy(); expected[part] = rough[part]"),
        (Mode::Intersect, "np.minimum(smooth, rough)[part]"),
    ] {
        let mut world = world_of(&folder, &["old.tif"]);
        Import::new(folder.path().join("new.tif")).mode(mode).add_to(&mut world).unwrap();
        write(&mut world, &folder, "out.tif");
        let check = "error = abs(rasterio.open('out.tif').read(1) - expected).max(); assert error < 0.1, error";
        run(&folder, &format!("part = np.s_[5:30, 10:40]\nexpected = {expected}\n{check}"));
    }
}

#[test]
fn a_base_takes_the_place_of_sea_level() {
    let folder = prepared("save('a.tif', smooth)");
    let world = Import::new(folder.path().join("a.tif")).base(150.0).into_world().unwrap();
    assert_eq!(world.stored().bounds().unwrap().unwrap().min().y, 15);
}

#[test]
fn a_file_that_has_no_place_on_the_map_changes_nothing() {
    let folder = prepared(
        "
save('a.tif', smooth); np.save('plain.npy', smooth); save('unnamed.tif', smooth, crs=None)
save('local.tif', smooth, crs='LOCAL_CS[\"site\",UNIT[\"metre\",1]]')
save('mars.tif', smooth, crs='+proj=eqc +R=3396190')",
    );
    let mut world = world_of(&folder, &["a.tif"]);
    let before = digest(&world);
    let import = |name: &str| Import::new(folder.path().join(name));
    for name in ["plain.npy", "unnamed.tif", "local.tif", "mars.tif"] {
        let message = import(name).add_to(&mut world).expect_err(name).to_string();
        assert!(message.contains(name) && message.contains("give --at"), "{message}");
    }
    let message = import("a.tif").voxel_size(5.0).add_to(&mut world).unwrap_err().to_string();
    assert!(message.contains("the world's is 10"), "{message}");
    assert_eq!(digest(&world), before);
    import("plain.npy").at([100, 0, 0]).scale(0.1).add_to(&mut world).unwrap();
    assert_ne!(digest(&world), before);
}

#[test]
fn an_ascii_grid_is_the_tile_that_gdal_made_it_from() {
    let folder = prepared(
        "
import rasterio.shutil
rough[3, 4] = -32768
save('a.tif', rough, nodata=-32768); rasterio.shutil.copy('a.tif', 'a.asc', driver='AAIGrid')",
    );
    let [tiff, ascii] = ["a.tif", "a.asc"].map(|name| world_of(&folder, &[name]));
    assert_eq!(digest(&ascii), digest(&tiff));
    let [found, expected] =
        [&ascii, &tiff].map(|it| it.map_frame().unwrap().position_of([3, 4, 5]));
    assert_eq!(found, expected);
    // Its system is in a .prj file, in ESRI's words, and is taken for the same one.
    assert_eq!(digest(&world_of(&folder, &["a.tif", "a.asc"])), digest(&tiff));
}

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 2\nNODATA_value -9999\n4.5 6 -9999\n8 9.25 7\n";

#[test]
fn an_ascii_grid_is_read_however_it_was_saved() {
    let clean = import("a.asc", GRID.as_bytes());
    assert_eq!(clean.map_frame().unwrap().position_of([1, 2, 1]), DVec3::new(102.0, 202.0, 4.0));
    let utf16 = Vec::from_iter(format!("\u{feff}{GRID}").encode_utf16().flat_map(u16::to_le_bytes));
    for text in [
        GRID.replace('\n', "\r\n"),
        format!("\u{feff}{}", GRID.to_uppercase()),
        GRID.replace('.', ",").replace(' ', "\t"),
        GRID.replace("corner 100", "center 101").replace("corner 200", "center 201"),
        GRID.replace("NODATA_value -9999\n", "").replace(" 9.25", "\n\n 9.25"),
    ]
    .map(String::into_bytes)
    .into_iter()
    .chain([utf16])
    {
        let mut world = World::new();
        try_import(&mut world, &[("a.asc", &text)], |import| import).unwrap();
        assert_eq!((digest(&world), world.map_frame()), (digest(&clean), clean.map_frame()));
    }
}

#[test]
fn a_faulty_ascii_grid_is_refused_with_its_cause() {
    for (text, cause) in [
        (GRID.replace(" 7\n", ""), "sample 6 of 3 x 2"),
        (format!("{GRID}1"), "more than 3 x 2"),
        (GRID.replace("cellsize 2\n", ""), "no cellsize"),
        (GRID.replace("cellsize 2", "cellsize 0"), "no grid"),
        (GRID.replace("ncols 3", "ncols 3e12"), "samples"),
        (GRID.replace("9.25", "nine"), "line 8"),
        ("1.5 2.5 3.5\n".into(), "no ESRI ASCII grid"),
    ] {
        assert_refused("a.asc", text.as_bytes(), &[cause]);
    }
}
