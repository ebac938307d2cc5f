"""Claret on Dask's distributed scheduler. It needs the `dask` extra.

Importing this module lets `claret.array` arrays be the chunks of a `dask.array`.
"""

from claret._public_paths import publish as _publish
from claret.parallel._dask import DevicePlugin

__all__ = ["DevicePlugin"]
_publish(__name__, globals())
