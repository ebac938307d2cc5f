"""Views with strides of one's own, as in `numpy.lib.stride_tricks`."""

from claret._public_paths import publish as _publish
from claret.array._functions._strides import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]

_publish(__name__, globals())
