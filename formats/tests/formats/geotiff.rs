//! GeoTIFF as GDAL writes it, and pictures whose colours are heights.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use budwood_formats::{Encoding, Import, Problem};
use budwood_world::World;
use glam::{DVec2, I64Vec2, I64Vec3, Vec3Swizzles};
use tiff::encoder::colortype::{Gray32Float, RGB8};

use crate::heights::{bounds, floats, tiff};
use crate::mesh_builder::png;
use crate::warnings::with_warnings;
use crate::{assert_refused, digest, import, import_with, try_import, voxels};

/// What Debian's Python prints, which has GDAL.
pub(crate) fn python(arguments: &[&str], folder: &Path) -> String {
    let output =
        Command::new("/usr/bin/python3").args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The height of each column that has ground.
fn tops(world: &World) -> BTreeMap<[i64; 2], i64> {
    voxels(world).into_keys().map(|[x, y, z]| ([x, z], y + 1)).collect()
}

/// The ground of `geotiff_forms.py` in voxels of 10 m, and how far inside its edges a place is.
fn ground(place: DVec2) -> (f64, f64) {
    let DVec2 { x, y } = place;
    let height = 30.0 + 0.2 * x + 0.1 * y + 2.5 * (x / 9.0).sin() * (y / 7.0).cos();
    let from_lake = (place - DVec2::new(10.0, -6.0)).abs().max_element() - 5.0;
    (height, (DVec2::new(24.0, 18.0) - place.abs()).min_element().min(from_lake))
}

/// So near the end of the range that a ground of a very wrong size is refused, and takes no time.
const CORNER: I64Vec3 = I64Vec3::splat((1 << 60) - 400);

/// Says how a world at that corner differs from the ground by more than a voxel, if it does.
fn fault(world: &World) -> Option<String> {
    let [min, max] = bounds(world).map(|corner| I64Vec3::from(corner) - CORNER);
    if ((max - min).xz() - I64Vec2::new(48, 36)).abs().max_element() > 2 || max.y > 50 {
        return Some(format!("its bounds are {min} and {max}"));
    }
    let [min, max] = [min.xz(), max.xz()];
    let tops = tops(world);
    let middle = (min + max).as_dvec2() / 2.0;
    (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |z| [x, z])).find_map(|column| {
        let (height, margin) = ground(I64Vec2::from(column).as_dvec2() + 0.5 - middle);
        let top =
            tops.get(&(I64Vec2::from(column) + CORNER.xz()).to_array()).map(|top| top - CORNER.y);
        let is_right = match top {
            Some(top) => margin > -1.5 && (top as f64 - height).abs() <= 1.0,
            None => margin < 1.5,
        };
        (!is_right).then(|| format!("at {column:?} it has {top:?}, for {height:.2}"))
    })
}

#[test]
fn one_ground_in_every_form_gives_one_world() {
    let folder = tempfile::tempdir().unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/geotiff_forms.py");
    let count = std::env::var("BUDWOOD_FORMS").unwrap_or("168".into());
    let forms = python(&[script, ".", "1", &count], folder.path());
    assert_eq!(forms.lines().count().to_string(), count);
    let faults = Vec::from_iter(forms.lines().filter_map(|form| {
        let path = folder.path().join(form.split(' ').next().unwrap());
        let world = Import::new(path).at(CORNER).voxel_size(10.0).blocky(true).into_world();
        let fault = world.map_or_else(|error| Some(error.to_string()), |world| fault(&world));
        fault.map(|fault| format!("{form}: {fault}"))
    }));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn coasts_in_tiles_of_lzw_have_their_own_samples() {
    let script = "
import numpy as np, rasterio
chance = np.random.default_rng(2)
for nth in range(60):
    rows, columns = chance.integers(10, 70, 2)
    land = chance.integers(1, 60, (rows, columns)) * (np.arange(columns) > chance.integers(0, columns - 1))
    np.save(f'{nth}.npy', land)
    tile = [16, 32][nth % 2]
    with rasterio.open(f'{nth}.tif', 'w', 'GTiff', columns, rows, 1, dtype='int16', compress='LZW',
                       tiled=True, blockxsize=tile, blockysize=tile, sparse_ok=nth % 3 == 0) as file:
        file.write(land, 1)";
    let folder = tempfile::tempdir().unwrap();
    python(&["-c", script], folder.path());
    for nth in 0..60 {
        let [found, expected] = ["tif", "npy"].map(|kind| {
            let import = Import::new(folder.path().join(format!("{nth}.{kind}")));
            digest(&import.scale(1.0).blocky(true).into_world().unwrap())
        });
        assert_eq!(found, expected, "{nth}");
    }
    let coast = import_with("a.tif", include_bytes!("../files/lzw-tiled.tif"), |it| it.scale(1.0));
    assert_eq!(tops(&coast).len(), 18 * 27);
}

/// A level ground of 4 x 4 cells of 100 units, 1,000 units high.
fn level(corner: [f64; 2], keys: &[[u16; 2]]) -> Vec<u8> {
    tiff::<Gray32Float>(4, &[1000.0; 16], Some(([100.0; 2], corner, keys)))
}

#[test]
fn every_vertical_system_has_the_unit_that_proj_gives_it() {
    let script = "
import sqlite3
for row in sqlite3.connect('file:/usr/share/proj/proj.db?mode=ro', uri=True).execute('''
    select crs.code, unit.conv_factor * iif(axis.orientation = 'down', -1, 1)
    from vertical_crs crs join axis using (coordinate_system_auth_name, coordinate_system_code)
    join unit_of_measure unit on unit.code = axis.uom_code and unit.auth_name = axis.uom_auth_name
    where crs.auth_name = 'EPSG' and crs.code < 10000'''):
    print(*row)";
    let systems = python(&["-c", script], Path::new("."));
    assert!(systems.lines().count() > 200);
    for (code, metres) in systems.lines().filter_map(|line| line.split_once(' ')) {
        let keys = [[3072, 32618], [4096, code.parse().unwrap()]];
        let [[_, low, _], [_, high, _]] =
            bounds(&import_with("a.tif", level([5e5, 4e6], &keys), |it| {
                it.scale(1.0).blocky(true)
            }));
        let expected = 1000.0 * metres.parse::<f64>().unwrap();
        assert!((high as f64 - expected).abs() <= 1.0 && low <= 0, "{code}: {high}");
    }
}

#[test]
fn heights_with_no_unit_follow_the_cells() {
    let size = |keys: &[[u16; 2]]| bounds(&import("a.tif", &level([1e6, 2e5], keys)))[1];
    assert_eq!(size(&[]), [4, 10, 4]);
    assert_eq!(size(&[[3072, 2263]]), [4, 10, 4], "feet on a grid in feet");
    assert_eq!(size(&[[3076, 9096]]), [4, 11, 4], "metres on a grid in yards");
    assert_eq!(
        size(&[[3072, 26918], [4096, 5703], [4099, 9003]]),
        [4, 3, 4],
        "the key overrides the code"
    );
    assert_eq!(bounds(&import("a.tif", include_bytes!("../files/geo-esri.tif")))[1], [8, 17, 8]);

    // A scan of a coin is in metres, and a tile that has lost its system is in degrees.
    let slope = |top: f32| {
        let values = Vec::from_iter((1..=16).map(|nth| nth as f32 / 16.0 * top));
        let file = tiff::<Gray32Float>(4, &values, Some(([0.001; 2], [0.0; 2], &[])));
        with_warnings(|| bounds(&import("a.tif", &file))[1][1])
    };
    assert_eq!(slope(0.02), (20, Vec::new()));
    let (top, warnings) = slope(1105.0);
    assert!(top == 10 && warnings[0].contains("degrees"), "{top} {warnings:?}");
}

#[test]
fn a_system_that_is_not_understood_names_the_flag_that_does_without() {
    for (keys, cause) in [
        (&[[1024, 1], [3072, 1234]][..], "EPSG:1234"),
        (&[[3072, 32618], [4096, 1234]], "vertical system EPSG:1234"),
        (&[[3072, 32618], [3076, 1234]], "unit of length"),
        (&[[1024, 1], [3072, 32767], [3075, 25]], "method 25"),
        (&[[1024, 2]], "latitude"),
    ] {
        let file = level([5e5, 4e6], keys);
        assert_refused("a.tif", &file, &[cause, "--scale"]);
        assert_eq!(bounds(&import_with("a.tif", &file, |it| it.scale(0.01)))[1], [4, 10, 4]);
    }
}

#[test]
fn mirrored_and_turned_grids_keep_their_samples() {
    let upright = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let expected = digest(&import("a.npy", &floats(3, &upright)));
    for (width, values, world_file) in [
        (3, upright, "1 0 0 -1 9 9"),
        (3, [4.0, 5.0, 6.0, 1.0, 2.0, 3.0], "\u{FEFF}1,0\r\n0,0\r\n0,0\r\n1,0\r\n9,5\r\n9,5\r\n"),
        (3, [3.0, 2.0, 1.0, 6.0, 5.0, 4.0], "-1 0 0 -1 9 9"),
        (2, [4.0, 1.0, 5.0, 2.0, 6.0, 3.0], "0 1 1 0 9 9"),
    ] {
        let raster = tiff::<Gray32Float>(width, &values, None);
        let mut world = World::new();
        let files = [("a.tif", &raster[..]), ("a.TFW", world_file.as_bytes())];
        try_import(&mut world, &files, |import| import).unwrap();
        assert_eq!(digest(&world), expected, "{world_file}");
    }
    let files = [("a.tif", &tiff::<Gray32Float>(3, &upright, None)[..]), ("a.wld", b"1 0 0 -1")];
    let message = try_import(&mut World::new(), &files, |import| import).unwrap_err().to_string();
    assert!(message.contains("a.wld") && message.contains("6 numbers"), "{message}");
}

#[test]
fn control_points_and_palettes_are_read_and_no_valid_file_is_called_damaged() {
    let script = "
import numpy as np, rasterio
from rasterio.control import GroundControlPoint as Point
def write(name, dtype='uint8', bands=1, palette=None, **options):
    with rasterio.open(name, 'w', 'GTiff', 16, 16, bands, dtype=dtype, **options) as file:
        file.write(np.full((bands, 16, 16), 1 if options.get('nbits') == 1 else 100, dtype))
        if palette:
            file.write_colormap(1, {100: palette})
corners = [Point(row, column, 5e5 + 10 * column, 4e6 - 20 * row) for row in (0, 16) for column in (0, 16)]
write('points.tif', gcps=corners, crs='EPSG:32618')
write('map.tif', palette=(9, 200, 9), transform=rasterio.Affine(10, 0, 0, 0, -10, 0))
write('greys.tif', palette=(7, 7, 7))
write('bits.tif', nbits=1)
write('half.tif', dtype='float32', nbits=16, compress='DEFLATE', predictor=3)
write('big-half.tif', dtype='float32', nbits=16, bigtiff='YES', endianness='BIG')
write('lzma.tif', compress='LZMA')
write('jpeg.tif', compress='JPEG')
write('ycbcr.tif', bands=3, compress='JPEG', photometric='YCBCR')
write('fax.tif', compress='CCITTFAX4', nbits=1)
write('complex.tif', dtype='complex64')
write('cmyk.tif', bands=4, photometric='CMYK')
write('odd.tif', dtype='uint32', nbits=24)";
    let folder = tempfile::tempdir().unwrap();
    python(&["-c", script], folder.path());
    let read = |name: &str| Import::new(folder.path().join(format!("{name}.tif"))).into_world();
    for (name, size) in [
        ("points", [16, 10, 32]),
        ("map", [16, 10, 16]),
        ("greys", [16, 7, 16]),
        ("bits", [16, 1, 16]),
        ("half", [16, 100, 16]),
        ("big-half", [16, 100, 16]),
    ] {
        assert_eq!(bounds(&read(name).unwrap())[1], size, "{name}");
    }
    for name in ["lzma", "jpeg", "ycbcr", "fax", "complex", "cmyk", "odd"] {
        let error = read(name).unwrap_err();
        let is_named =
            error.to_string().contains("not supported") && !error.to_string().contains("damaged");
        assert!(is_named && matches!(error.problem(), Problem::Unsupported(_)), "{error}");
    }
    fs::write(folder.path().join("map.tif.aux.xml"), "<PAMDataset>").unwrap();
    assert!(read("map").unwrap_err().to_string().contains("map.tif.aux.xml"));
}

#[test]
fn a_picture_in_colour_needs_its_encoding() {
    let metres = [-12.5, 0.0, 300.5, 4.0];
    let expected = digest(&import("a.npy", &floats(2, &metres)));
    let terrarium = metres.map(|it| ((it + 32768.0) * 256.0) as u32);
    let mapbox = metres.map(|it| ((it + 10_000.0) * 10.0) as u32);
    for (encoding, numbers) in [(Encoding::Terrarium, terrarium), (Encoding::Mapbox, mapbox)] {
        let pixels =
            Vec::from_iter(numbers.iter().flat_map(|it| it.to_be_bytes().into_iter().skip(1)));
        let files = [
            ("a.png", png(2, 2, png::ColorType::Rgb, &pixels)),
            ("a.tif", tiff::<RGB8>(2, &pixels, None)),
        ];
        for (name, bytes) in files {
            assert_refused(
                name,
                &bytes,
                &["not grey", "--encoding", "terrarium", "mapbox", "brightness"],
            );
            assert_eq!(
                digest(&import_with(name, &bytes, |it| it.encoding(encoding))),
                expected,
                "{name}"
            );
        }
    }

    let green = png(1, 1, png::ColorType::Rgb, &[0, 100, 0]);
    assert_eq!(
        bounds(&import_with("a.png", green, |it| it.encoding(Encoding::Brightness)))[1],
        [1, 72, 1]
    );
    let tile = png(1, 1, png::ColorType::Rgb, &[128, 200, 0]);
    let mut world = World::new();
    let files = [("a.png", &tile[..]), ("a.pgw", b"20 0 0 -20 0 0")];
    try_import(&mut world, &files, |import| import.encoding(Encoding::Terrarium)).unwrap();
    assert_eq!(bounds(&world)[1], [1, 10, 1]);
    let wide = [("a.png", &png(1, 1, png::ColorType::Rgb, &[1; 6])[..])];
    let error = try_import(&mut World::new(), &wide, |import| import.encoding(Encoding::Mapbox));
    assert!(error.unwrap_err().to_string().contains("8 bits"));
}

#[test]
fn units_and_places_are_found_wherever_gdal_keeps_them() {
    // Each is a level ground of 6 x 4 cells of 10 m.
    let script = "
import numpy as np, rasterio, rasterio.shutil
from rasterio.control import GroundControlPoint as Point
GRID = rasterio.Affine(10, 0, 5e5, 0, -10, 4e6)
def write(name, value=300, dtype='float32', band={}, **options):
    with rasterio.open(name, 'w', 'GTiff', 6, 4, 1, dtype=dtype, **options) as file:
        file.write(np.full((1, 4, 6), value, dtype))
        for key, item in band.items():
            setattr(file, key, [item])
corners = [Point(row, column, *(GRID * (column, row))) for row in (0, 4) for column in (0, 6)]
write('axis.tif', transform=GRID, crs='+proj=utm +zone=33 +datum=WGS84 +units=m +vunits=us-ft')
write('feet.tif', band={'units': 'ft'})
write('offset.tif', dtype='uint16', band={'offsets': -280})
write('listed.tif', gcps=corners, crs='EPSG:32633', profile='BASELINE')
write('two.tif', gcps=corners[::3], crs='EPSG:32633')
write('plateau.tif', value=930, transform=rasterio.Affine(1 / 1200, 0, 10, 0, -1 / 1200, 0))
for name, band in ('scaled', {'scales': 0.1}), ('stretched', {}):
    write('a.tif', 3000, 'uint16', band, transform=GRID, crs='EPSG:32633')
    rasterio.shutil.copy('a.tif', name + '.png', driver='PNG', worldfile='yes')";
    let folder = tempfile::tempdir().unwrap();
    python(&["-c", script], folder.path());
    for (name, height) in [
        ("axis.tif", 9),
        ("feet.tif", 91),
        ("offset.tif", 20),
        ("listed.tif", 30),
        ("two.tif", 30),
        ("plateau.tif", 10),
        ("scaled.png", 30),
        ("stretched.png", 256),
    ] {
        let world = Import::new(folder.path().join(name)).into_world().unwrap();
        assert_eq!(bounds(&world)[1], [6, height, 4], "{name}");
    }
}

#[test]
fn alpha_is_read_in_every_compression_whether_or_not_a_block_stores_it() {
    // Of the tiles, some are opaque, one has holes, and one is partly translucent too.
    let script = "
import numpy as np, rasterio
grey = np.random.default_rng(1).integers(1, 30, (20, 40), dtype='uint8')
alpha = np.full_like(grey, 255)
alpha[3:6, 2:9] = alpha[17:, 35:] = 0
alpha[18, 33] = 99
np.save('heights.npy', np.where(alpha, grey, np.nan))
for compress in 'DEFLATE', 'LERC', 'LERC_DEFLATE', 'LERC_ZSTD', 'WEBP':
    for bands in [4] if compress == 'WEBP' else [2, 4]:
        for tiled in False, True:
            name = f'{compress}-{bands}-{tiled}.tif'
            with rasterio.open(name, 'w', 'GTiff', 40, 20, bands, dtype='uint8', alpha='YES',
                    photometric='RGB' if bands == 4 else 'MINISBLACK', compress=compress,
                    webp_lossless=True, tiled=tiled, blockxsize=16, blockysize=16) as file:
                file.write(np.stack([grey] * (bands - 1) + [alpha]))
            print(name)";
    let folder = tempfile::tempdir().unwrap();
    let names = python(&["-c", script], folder.path());
    let read = |name: &str| tops(&Import::new(folder.path().join(name)).into_world().unwrap());
    let expected = read("heights.npy");
    assert_eq!([names.lines().count(), expected.len()], [18, 800 - 21 - 15]);
    for name in names.lines() {
        assert_eq!(read(name), expected, "{name}");
    }
}
