"""A picture of a world."""

from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from .arguments import BoundsLike, Path


class RenderOptions(TypedDict, total=False):
    """The flags of `budwood render`."""

    orbit: tuple[float, float] | None
    fov: float | None
    ortho: bool
    #: Makes the view orthographic, and so many voxels from its top edge to its bottom.
    span: float | None
    #: The width of a lens in voxels, which blurs all but the distance `focus`: by default that of the picture's middle.
    aperture: float | None
    focus: float | None
    #: The seconds that move ripples and clouds, for the frames of a flight.
    time: float
    bloom: float
    cloud_shadows: bool | None
    clip: BoundsLike | None
    sun: tuple[float, float] | None
    hour: float | None
    samples: int
    quality: Literal["low", "medium", "high"]
    exposure: float
    background: Literal["sky", "transparent"]
    debug: Literal["off", "kind", "level", "steps", "roots"]
    #: Colours the ground by its height: over its own range, or between two values of y.
    relief: bool | tuple[int, int]
    floor: bool
    lod: bool
    view_distance: float | None
    #: Whether the picture is to have its `depth`.
    depth: bool
    backend: Literal["auto", "vulkan", "cpu"]


DEFAULTS: RenderOptions = {
    "orbit": None,
    "fov": None,
    "ortho": False,
    "span": None,
    "aperture": None,
    "focus": None,
    "time": 0.0,
    "bloom": 1.0,
    "cloud_shadows": None,
    "clip": None,
    "sun": None,
    "hour": None,
    "samples": 8,
    "quality": "high",
    "exposure": 0.0,
    "background": "sky",
    "debug": "off",
    "relief": False,
    "floor": True,
    "lod": True,
    "view_distance": None,
    "depth": False,
    "backend": "auto",
}


class Picture:
    """It shows itself in Jupyter, and `np.asarray` gives its sRGB and alpha as `uint8[height, width, 4]`."""

    def __init__(self, rgba: ArrayLike, depth: NDArray[np.float32] | None = None) -> None:
        self._rgba = np.asarray(rgba, np.uint8)
        #: The distance along each pixel's ray to the first surface, or `inf`, if that was asked for.
        self.depth = depth

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._rgba, dtype) if copy else np.asarray(self._rgba, dtype)

    def save(self, path: Path) -> None:
        """Writes a PNG file."""
        self._native().save(path)

    def _repr_png_(self) -> bytes:
        return self._native().png()

    def _native(self) -> _native.Picture:
        height, width = self._rgba.shape[:2]
        return _native.Picture((width, height), self._rgba.tobytes())

    def __repr__(self) -> str:
        return f"<Picture of {self._rgba.shape[1]} x {self._rgba.shape[0]}>"
