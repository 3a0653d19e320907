"""Writes one ground in many forms of GeoTIFF, with GDAL: geotiff_forms.py FOLDER SEED COUNT.

Each line of the output is a file's name and the form that it has. `formats/geotiff.rs` has the same
ground as a formula. All distances on the ground come from PROJ, and none from Budwood's arithmetic.
"""

import math
import random
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
from affine import Affine
from rasterio.crs import CRS
from rasterio.enums import ColorInterp
from rasterio.warp import transform

CELL = 10.0
FOOT = 0.3048
US_FOOT = 1200 / 3937
Options = dict[str, Any]


@dataclass
class System:
    """A system, a place in it by longitude and latitude, and the metres in its unit of height."""

    name: str | None
    longitude: float
    latitude: float
    height_unit: float = 1.0
    body: str = "+ellps=WGS84"


MARS = "+R=3396190"
SYSTEMS = [
    System(None, 0, 0),
    System("EPSG:32618", -75, 44),
    System("EPSG:2263", -73.9, 40.7, US_FOOT),
    System("EPSG:2992", -121, 44, FOOT),
    System("EPSG:2263+5703", -73.9, 40.7),
    System("EPSG:26918+6360", -75, 44, US_FOOT),
    System("EPSG:6539+8228", -73.9, 40.7, FOOT),
    System("EPSG:32618+5715", -75, 44, -1.0),
    System("EPSG:7405", -2, 53),
    System("EPSG:9822", 3, 42),
    System("EPSG:2053", 29, -26),
    System("EPSG:4326", 8, 61),
    System("EPSG:4979", 140, -35),
    System("EPSG:4269+6360", -100, 40, US_FOOT),
    System("EPSG:4807", 3, 47),
    System("EPSG:3857", 10, 60),
    System("EPSG:3395", 10, -55),
    System("EPSG:3413", -45, 89),
    System("EPSG:6933", 20, 60),
    System("EPSG:4087", 20, 50),
    System("ESRI:54009", 30, 40),
    System("+proj=sinu +R=6371007.181", 40, 45, body="+R=6371007.181"),
    System("+proj=merc +lat_ts=20 +datum=WGS84", 5, 62),
    System("+proj=stere +lat_0=-90 +lat_ts=-60 +datum=WGS84", 70, -85),
    System(
        "+proj=lcc +lat_1=20 +lat_2=60 +lon_0=-96 +datum=WGS84 +units=us-ft",
        -96,
        40,
        US_FOOT,
    ),
    System("+proj=tmerc +lon_0=9 +x_0=500000 +datum=WGS84 +units=km", 9, 50),
    System(f"+proj=longlat {MARS}", 137, -30, body=MARS),
    System(f"+proj=eqc +lat_ts=10 {MARS}", 137, -45, body=MARS),
]
COMPRESSIONS = [
    "NONE",
    "LZW",
    "DEFLATE",
    "PACKBITS",
    "ZSTD",
    "LERC",
    "LERC_DEFLATE",
    "LERC_ZSTD",
]
UNITS = {"m": 1.0, "ft": FOOT, "US survey foot": US_FOOT, "centimetres": 0.01}


def ground(east: np.ndarray, south: np.ndarray) -> np.ndarray:
    """Heights in metres, or NaN, at metres from the middle."""
    heights = 300 + 0.2 * east + 0.1 * south + 25 * np.sin(east / 90) * np.cos(south / 70)
    is_lake = (abs(east - 100) < 50) & (abs(south + 60) < 50)
    return np.where((abs(east) < 240) & (abs(south) < 180) & ~is_lake, heights, np.nan)


def lay_out(system: System, steps: Affine, size: int) -> tuple[Affine, np.ndarray]:
    """The transform and the heights of a raster whose steps are about `steps` cells east and north."""
    columns, rows = np.meshgrid(np.arange(size) + 0.5, np.arange(size) + 0.5)
    centred = steps * Affine.translation(-size / 2, -size / 2)
    if system.name is None:
        grid = Affine.scale(CELL) * centred
        east, north = grid * (columns, rows)
        return Affine.translation(5e5, 4e6) * grid, ground(east, -north)

    crs = CRS.from_user_input(system.name.split("+")[0] or system.name)
    local = CRS.from_proj4(f"+proj=aeqd +lon_0={system.longitude} +lat_0={system.latitude} {system.body}")
    (x,), (y,) = transform(local, crs, [0], [0])
    small = 1e-5 if crs.is_geographic else 1e-2
    east, north = np.array(transform(crs, local, [x, x + small, x], [y, y, y + small]))
    across, up = (complex(east[nth] - east[0], north[nth] - north[0]) / small for nth in (1, 2))
    grid = Affine.translation(x, y) * Affine.scale(CELL / abs(across), CELL / abs(up)) * centred

    east, north = np.array(transform(crs, local, *(it.ravel() for it in grid * (columns, rows))))
    # The grid's own east stays east, unless its axes count west and south.
    heading = across / abs(across) * (-1 if system.name == "EPSG:2053" else 1)
    places = ((east + 1j * north) / heading).reshape(size, size)
    return grid, ground(places.real, -places.imag)


def storage(chance: random.Random, dtype: str, compress: str) -> Options:
    options: Options = {"compress": compress, "bigtiff": chance.choice(["YES", "NO"])}
    if compress in ("LZW", "DEFLATE", "ZSTD"):
        options["predictor"] = chance.choice([1, 3 if "float" in dtype else 2])
    options["endianness"] = chance.choice(["LITTLE", "BIG"])
    if chance.random() < 0.6:
        options |= {
            "tiled": True,
            "blockxsize": 16,
            "blockysize": chance.choice([16, 32]),
        }
    else:
        options["blockysize"] = chance.choice([1, 7, 200])
    return options | {
        "sparse_ok": chance.random() < 0.5,
        "interleave": chance.choice(["PIXEL", "BAND"]),
    }


def write(path: Path, system: System, chance: random.Random) -> Options | None:
    """Writes a file in a random form, and gives that, unless GDAL itself cannot read it back."""
    turn = chance.choice([0, 0, 0, 90, 180, chance.uniform(0, 360)])
    steps = Affine.rotation(turn) * Affine.scale(chance.choice([1, 1, -1]), chance.choice([-1, -1, 1]))
    grid, heights = lay_out(system, steps * Affine.scale(1, chance.choice([1, 1, 0.7])), 130)

    unit = chance.choice([None, None, *UNITS]) if system.name else None
    heights /= math.copysign(UNITS[unit], system.height_unit) if unit else system.height_unit
    dtype = chance.choice(["float32", "float64", "int16", "uint16", "int32"])
    is_scaled = "int" in dtype or chance.random() < 0.2
    offset = float(np.nanmin(heights)) - 1 if is_scaled else 0.0
    scale = (float(np.nanmax(heights)) - offset) / 30000 if is_scaled else 1.0
    void = chance.choice(["mark", "inner mask", "outer mask", "alpha", *["nan"] * ("float" in dtype)])
    mark = {"mark": 32000 if "int" in dtype else -9999, "nan": math.nan}.get(void)
    samples = np.where(np.isnan(heights), mark or 0, (heights - offset) / scale).astype(dtype)
    is_valid = np.where(np.isnan(heights), 0, 255).astype("uint8")

    options = storage(chance, dtype, chance.choice(COMPRESSIONS))
    flavour = chance.choice(["1.0", "1.1", "esri", "baseline", "world file", "cog", "white"])
    has_vertical = system.name is not None and "+" in system.name and system.name.startswith("EPSG")
    if flavour == "world file" and (has_vertical or is_scaled or unit or void == "mark"):
        flavour = "baseline"
    options |= {
        "1.0": {"geotiff_version": "1.1" if has_vertical else "1.0"},
        "1.1": {"geotiff_version": "1.1"},
        "esri": {"geotiff_keys_flavor": "ESRI_PE"},
        "baseline": {"profile": "BASELINE"},
        "world file": {"profile": "BASELINE", "tfw": "YES"},
        "cog": {},
        "white": {"photometric": "MINISWHITE"},
    }[flavour]

    crs = CRS.from_user_input(system.name) if system.name else None
    bands = 2 if void == "alpha" or chance.random() < 0.2 else 1
    first = path.with_suffix(".first.tif") if flavour == "cog" else path
    profile = {
        "width": 130,
        "height": 130,
        "count": bands,
        "dtype": dtype,
        "nodata": mark,
    }
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=void != "outer mask"),
        rasterio.open(first, "w", "GTiff", crs=crs, transform=grid, **profile, **options) as file,
    ):
        if void == "alpha":
            file.colorinterp = [file.colorinterp[0], ColorInterp.alpha]
        file.scales = [scale] * bands
        file.offsets = [offset] * bands
        if unit:
            file.units = [unit] * bands
        file.write(np.stack([samples, is_valid.astype(dtype)][:bands]))
        if "mask" in void:
            file.write_mask(is_valid)
    if flavour == "cog":
        rasterio.shutil.copy(first, path, driver="COG", compress=options["compress"], blocksize=64)
    if flavour == "world file":
        path.with_suffix(".tif.aux.xml").unlink(missing_ok=True)
        if crs:
            path.with_suffix(".prj").write_text(crs.to_wkt(version="WKT1_ESRI"))
    with rasterio.open(path) as file:
        found = file.read(1, masked=True).astype(float).filled(np.nan) * file.scales[0] + file.offsets[0]
    if void == "alpha":
        found[is_valid == 0] = np.nan
    if not np.allclose(found, heights, atol=max(scale, 0.01), equal_nan=True):
        return None
    return {
        "turn": turn,
        "unit": unit,
        "dtype": dtype,
        "void": void,
        "flavour": flavour,
        **options,
    }


def main(folder: str, seed: str, count: str) -> None:
    warnings.simplefilter("ignore")
    chance = random.Random(int(seed))
    for nth in range(int(count)):
        system = SYSTEMS[nth % len(SYSTEMS)]
        # Each try has a name of its own, so that it meets no file that another left beside it.
        tries = ((path, write(path, system, chance)) for path in (Path(folder, f"{nth}-{it}.tif") for it in range(20)))
        path, form = next((path, form) for path, form in tries if form)
        print(path.name, system.name, form)


if __name__ == "__main__":
    main(*sys.argv[1:])
