"""Work that is spread over a Dask cluster. It needs the extra `budwood[dask]`.

Each function runs on the `client` that it is given, or else on Dask's current scheduler. Workers must see the files under the
same paths.
"""

from .building import bake, mosaic
from .tiles import mesh, render, to_dask

__all__ = ["bake", "mesh", "mosaic", "render", "to_dask"]
