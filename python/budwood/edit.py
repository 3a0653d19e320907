"""Changing a world."""

import os
from collections.abc import Mapping
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native, arguments
from .arguments import MAX_MATERIAL, NOWHERE, UNSET, Index, Path
from .errors import InvalidInput
from .fields import Sampler
from .shapes import Box, Field, Shape
from .voxels import Voxels

if TYPE_CHECKING:
    from .world import World

Mode = Literal["add", "subtract", "intersect", "paint"]
StrokeUnits = Literal["voxels", "map"]


class Edit:
    """Changes that take effect together, as one undo step, at the end of a `with` block. An exception changes nothing.

    Until then, the world itself reads as it was.
    """

    def __init__(self, world: "World", label: str) -> None:
        self._world = world
        self._label = label
        self._open: _native.Edit | None = None

    def __enter__(self) -> Self:
        self._open = _native.Edit(self._world._writable(), self._label)
        self._world._is_editing = True
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        native = self._native
        self._open = None
        self._world._is_editing = False
        native.end(kind is None)

    @property
    def _native(self) -> _native.Edit:
        if self._open is None:
            raise InvalidInput("the edit is not open: use it inside its `with` block")
        return self._open

    def __getitem__(self, index: Index) -> Any:
        """The ids of a box in the base layer, as this edit has left them."""
        box, picks = self._sliced(index)
        arguments.require_room(arguments.shape_of(box), 2)
        ids = np.empty(arguments.shape_of(box), np.uint16)
        self._native.read(box, ids)
        if (is_unset := ids == UNSET).any():
            x, y, z = map(slice, *box)
            ids[is_unset] = self._world[x, y, z][is_unset]
        return ids[picks]

    def __setitem__(self, index: Index, ids: ArrayLike) -> None:
        """Writes material ids as blocks. They broadcast to the box, and one id fills a box of any size.

        An id that has no material is given one.
        """
        box, picks = self._sliced(index)
        given = arguments.numbers(ids, "the ids", "biu")
        if given.ndim == 0:
            return self.fill(Box(*box), int(given))
        shape = arguments.shape_of(box)
        arguments.require_room(shape, 2)
        if given.dtype in (np.uint8, np.bool_):
            narrow: Any = given.astype(np.uint8, copy=False)
        else:
            narrow = arguments.integers(given, "the ids", np.uint16, 0, MAX_MATERIAL)
        kept = tuple(side for side, pick in zip(shape, picks, strict=True) if pick != 0)
        try:
            spread = np.broadcast_to(narrow, kept)
        except ValueError:
            raise InvalidInput(f"ids of shape {given.shape} do not fit a box of shape {kept}") from None
        self._native.write(box, arguments.packed(spread, narrow.dtype.type).reshape(shape))

    def set(self, points: ArrayLike, ids: ArrayLike) -> None:
        """Sets the voxels `points[n, 3]` to `n` ids, or all to one."""
        listed = arguments.rows(arguments.voxels(points), "the voxels")
        given = arguments.integers(ids, "the ids", np.uint16, 0, MAX_MATERIAL).ravel()
        if len(given) not in (1, len(listed)):
            raise InvalidInput(f"there are {len(listed)} voxels, and {len(given)} ids")
        self._native.set(listed, arguments.packed(np.broadcast_to(given, len(listed)), np.uint16))

    def set_data(self, at: ArrayLike, key: str, value: object) -> None:
        """Keeps any JSON value on a voxel, until that is dug or replaced."""
        self.apply({"op": "data", "at": arguments.voxel(at), "key": key, "value": value})

    def remove_data(self, at: ArrayLike, key: str) -> None:
        self.apply({"op": "remove_data", "at": arguments.voxel(at), "key": key})

    def fill(self, shape: Shape | Field, material: int, *, smooth: bool = False, units: StrokeUnits = "voxels") -> None:
        """Fills a solid. Material 0 carves. With `smooth` its true surface is recorded, as a `Field`'s always is."""
        material = self._material(material)
        if isinstance(shape, Field):
            self._fill_field(shape, material or 1, "add" if material else "subtract", units)
        else:
            self.apply({"op": "fill", **self._keys(shape, units), "material": material, "smooth": bool(smooth)})

    def paint(self, shape: Shape | Field, material: int, *, units: StrokeUnits = "voxels") -> None:
        """Gives the ground in a solid another material, and leaves its surface as it is."""
        material = self._material(material)
        if isinstance(shape, Field):
            self._fill_field(shape, material, "paint", units)
        else:
            self.apply({"op": "paint", **self._keys(shape, units), "material": material})

    def smooth(self, center: ArrayLike, radius: float, *, units: StrokeUnits = "voxels") -> None:
        """Evens out the ground in a ball, of up to 100 voxels in radius."""
        self.apply({"op": "smooth", "at": center, "radius": radius, "units": units})

    def write_distances(self, distances: ArrayLike, at: ArrayLike = (0, 0, 0), *, material: int = 1, mode: Mode = "add") -> None:
        """Combines the ground with the smooth solid in which `distances[x, y, z]` is negative.

        They are sampled at the centres of the voxels from `at` on.
        """
        values = arguments.packed(arguments.numbers(distances, "the distances"), np.float32)
        if values.ndim != 3:
            raise InvalidInput(f"the distances must have three axes, and have the shape {values.shape}")
        low = arguments.voxel(at)
        box = arguments.bounds((low, [own + side for own, side in zip(low, values.shape, strict=True)]))
        # Where there is no ground yet, there is no other surface to be weighed against.
        is_first = mode == "add" and not self._world._is_generated and self._native.is_empty()
        self._native.write_distances(
            box, values, arguments.whole(material, "the material", 1, MAX_MATERIAL), None if is_first else mode
        )

    def combine(self, solid: Voxels, mode: Mode = "add") -> None:
        """Combines the ground with what another world or a snapshot stores. Both smooth surfaces are kept."""
        self._native.combine(solid._now(), mode)

    def add_material(self, color: str | tuple[int, int, int], **look: Any) -> int:
        """The id of a material of this sRGB colour, which is added unless there is an equal one.

        `look` has the other keys of the command `material`, such as `hint={"emissive": {"strength": 4}}`.
        """
        if not isinstance(color, str):
            color = "#" + "".join(f"{arguments.whole(it, 'a channel', 0, 255):02x}" for it in arguments.three(color, "a colour"))
        return self._native.add_material(arguments.to_json({"op": "material", "id": 1, "color": color, **look}))

    def apply(self, *commands: Mapping[str, Any] | str) -> None:
        """Carries out the commands of `budwood apply`, which reach layers, blocks, objects, sites and all else."""
        for command in commands:
            self._native.apply(command if isinstance(command, str) else arguments.to_json(dict(command)))

    def set_budget(self, surface: int) -> None:
        """Sets the largest surface that a fill may have, in voxel faces."""
        self._native.set_budget(arguments.whole(surface, "the budget", 0))

    def merge(self, other: "World | bytes | Path") -> None:
        """Lays all that another world saves over this one. It may come as a world, a pack's bytes or a `.bud` file."""
        if isinstance(other, str | os.PathLike):
            self._native.merge_file(other)
        else:
            self._native.merge_pack(other if isinstance(other, bytes) else other.pack())

    def place(self, model: "World", at: ArrayLike, *, turn: ArrayLike = 0, instance: bool = False, name: str = "model") -> None:
        """Puts copies of another world's voxels with their bottom centres at `at[..., 3]`.

        `turn` is in quarter turns, and from 4 to 7 it mirrors x first. An instance is drawn by reference, and writes no voxel.
        """
        sites = arguments.rows(arguments.voxels(at), "the places")
        turns = arguments.integers(turn, "the turns", np.uint8, 0, 7).ravel()
        if len(turns) not in (1, len(sites)):
            raise InvalidInput(f"there are {len(sites)} places, and {len(turns)} turns")
        listed = list(zip(map(arguments.voxel, sites), np.broadcast_to(turns, len(sites)).tolist(), strict=True))
        self._native.place(_native.Model(model._native, name), listed, bool(instance))

    def _sliced(self, index: Index) -> tuple[arguments.Bounds, tuple[int | slice, ...]]:
        return arguments.sliced(index, self._world._box(None) if arguments.has_open_end(index) else NOWHERE)

    def _material(self, material: int) -> int:
        material = arguments.whole(material, "the material", 0, MAX_MATERIAL)
        self._native.ensure_material(material)
        return material

    def _fill_field(self, field: Field, material: int, mode: Mode, units: StrokeUnits) -> None:
        if units != "voxels":
            raise InvalidInput("a Field is given in voxels: have its function call `world.map.to_map`")
        sampler = Sampler(field.distance, field.slope, arguments.bounds(field.box))
        self._native.fill_chunks(*sampler.plan(), sampler.cells, material, mode)

    @staticmethod
    def _keys(shape: Shape, units: StrokeUnits) -> dict[str, Any]:
        if not isinstance(shape, Shape):
            raise InvalidInput(f"{shape!r} is no shape")
        return {**shape._keys(), "units": units}
