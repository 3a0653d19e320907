"""Budwood: one unbounded voxel world, with smooth surfaces, read and written as NumPy arrays.

>>> import budwood as bw
>>> world = bw.World()
>>> with world.edit() as edit:
...     edit.fill(bw.Sphere((0, 0, 0), 20), 1, smooth=True)
>>> round(world.mesh().volume, -2)
33500.0
"""

from importlib.metadata import version

from .edit import Edit
from .errors import BudwoodWarning, DeviceError, Error, FileError, InvalidInput, LimitError
from .fields import Generator
from .frames import MapFrame, Units
from .meshes import Comparison, Mesh, compare
from .picture import Picture
from .results import Census, Crossings, Diff, Distances, Grid, Heights, Hits, Level, Section, Sparse, Step
from .shapes import Box, Capsule, Cone, Cylinder, Field, Prism, Shape, Sphere, Sweep
from .tree import Node
from .voxels import Snapshot
from .world import World, grids, load

__version__ = version("budwood")
__all__ = [
    "Box",
    "BudwoodWarning",
    "Capsule",
    "Census",
    "Comparison",
    "Cone",
    "Crossings",
    "Cylinder",
    "DeviceError",
    "Diff",
    "Distances",
    "Edit",
    "Error",
    "Field",
    "FileError",
    "Generator",
    "Grid",
    "Heights",
    "Hits",
    "InvalidInput",
    "Level",
    "LimitError",
    "MapFrame",
    "Mesh",
    "Node",
    "Picture",
    "Prism",
    "Section",
    "Shape",
    "Snapshot",
    "Sparse",
    "Sphere",
    "Step",
    "Sweep",
    "Units",
    "World",
    "compare",
    "grids",
    "load",
]
