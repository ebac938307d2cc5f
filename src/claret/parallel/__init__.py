"""Work on many devices. The plugin for Dask's workers is in `claret.parallel.dask`."""

from claret.parallel._pool import DevicePool

__all__ = ["DevicePool"]
