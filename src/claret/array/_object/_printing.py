"""Arrays as text, in NumPy's format. Of a large array, only the edges are downloaded."""

from __future__ import annotations

import numpy as np

from claret.array._engine._host import upload
from claret.array._engine._memory import download
from claret.array._engine._storage import View
from claret.array._semantics._gathering import Pick, Selection, gather
from claret.programs.types._dtypes import INT64

_CHEAP_BYTES = 1 << 20


def elements_text(view: View, *, separator: str = " ", prefix: str = "") -> str:
    options = np.get_printoptions()
    if view.size <= options["threshold"] or (view._layout.nbytes <= _CHEAP_BYTES and view._layout.contiguous):
        return np.array2string(download(view), separator=separator, prefix=prefix)
    # One more than is shown, so that NumPy puts its dots in.
    edge = options["edgeitems"]
    workspace = view._layout.workspace
    kept = [np.r_[: edge + 1, -edge:0] if length > 2 * edge else np.arange(length) for length in view.shape]
    picks = [
        Pick(View(upload(indices, workspace, INT64)), length, stride)
        for indices, length, stride in zip(np.ix_(*kept), view.shape, view._layout.strides, strict=True)
    ]
    selection = Selection(view._view((), (), 0), picks, 0, view._offset)
    edges = download(View(gather(view, selection.locations())))
    return np.array2string(edges, separator=separator, prefix=prefix, threshold=0)
