"""The walk over buds, branches, features and leaves."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from . import _native
from .arguments import Voxel


class Node:
    """A cube of the octree, `2**level` voxels wide."""

    def __init__(self, snapshot: _native.Snapshot, origin: Voxel, level: int) -> None:
        kind, material, vertices, crossings = snapshot.node(origin, level)
        self._snapshot = snapshot
        self.origin = origin
        self.level = level
        #: A bud has one voxel throughout, and a branch has eight children. A feature is a voxel whose cell the
        #: smooth surface passes through, and a leaf is a feature with crossings on its own three edges.
        self.kind: Literal["bud", "branch", "feature", "leaf"] = kind
        #: `None` for a branch, and for what has not been generated.
        self.material = material
        #: Those of a feature's or a leaf's cell, from its origin.
        self.vertices = np.array(vertices, np.float32).reshape(-1, 3)
        #: For each axis on whose edge a leaf has one, its place and its normal.
        self.crossings = {axis: (it[0], np.array(it[1], np.float32)) for axis, it in enumerate(crossings) if it is not None}

    @property
    def children(self) -> list["Node"]:
        """A branch's octants, in the order `x | y << 1 | z << 2`."""
        if self.kind != "branch":
            return []
        x, y, z = self.origin
        half = 1 << self.level - 1
        corners = ((x + half * (nth & 1), y + half * (nth >> 1 & 1), z + half * (nth >> 2)) for nth in range(8))
        return [Node(self._snapshot, corner, self.level - 1) for corner in corners]

    def walk(self, enters: Callable[["Node"], bool] | None = None) -> Iterator["Node"]:
        """This node and all below it, depth first. It passes over the children of any that `enters` refuses."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if enters is None or enters(node):
                pending += reversed(node.children)

    def __repr__(self) -> str:
        return f"<{self.kind} of level {self.level} at {self.origin}>"
