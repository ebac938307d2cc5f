"""Work on many devices. The plugin for Dask's workers is in `claret.parallel.dask`."""

from claret._public_paths import publish as _publish
from claret.parallel._pool import DevicePool

__all__ = ["DevicePool"]
_publish(__name__, globals())
