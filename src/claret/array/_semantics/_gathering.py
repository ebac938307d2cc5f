"""Reading and writing elements that arrays of indices pick."""

from __future__ import annotations

import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from claret.array._algorithms.counting._compact import Compaction
from claret.array._engine._deferring import broadcast_shapes, defer
from claret.array._engine._evaluation import evaluate
from claret.array._engine._host import upload
from claret.array._engine._memory import download, packed
from claret.array._engine._routines import host_can_work_in_place
from claret.array._engine._storage import Storage, View, allocate, positions, table
from claret.array._engine._workspace import Layout, Shape, dense_strides
from claret.array._engine._writing import scatter
from claret.array._semantics import _folds
from claret.array._semantics._views import AnyView, flat, replaced, reshape, with_trailing_axes
from claret.programs.scalars._operation import fixed
from claret.programs.scalars._operations import EQUAL
from claret.programs.types._dtypes import BOOL, INT64, UINT32

_ADVANCE = fixed("index", "{0} + ({1} < 0 ? {1} + {2} : {1}) * {3}", (INT64,) * 4, INT64)
_COORDINATE = fixed("unravel", "{0} / {1} % {2}", (INT64,) * 3, INT64)
_CLAIM = fixed("claim", "atomic_max(out + {1}, {0})", (UINT32, INT64), None)
_ENDS_RUN = fixed("compare", "{1} == {2} || {0}[{1}] != {0}[min({1} + 1, {2})]", (INT64,) * 3, BOOL)
_MOST_KEPT_POSITIONS = 1 << 26

_last_mask: dict[weakref.ref[Storage], tuple[object, Layout, int, View]] = {}


class Pick(NamedTuple):
    """Valid indices into one axis."""

    indices: View
    length: int
    stride: int
    distinct: bool = False


class Selection(NamedTuple):
    """The axes of `rest`, with those of the picks' common shape put in at `place`."""

    rest: View
    picks: list[Pick]
    place: int
    offset: int

    @property
    def picked_shape(self) -> Shape:
        if len(self.picks) == 1:
            return self.picks[0].indices.shape
        shapes = [pick.indices.shape for pick in self.picks]
        try:
            return broadcast_shapes(*shapes)
        except ValueError as error:
            raise IndexError(f"the index arrays do not match: {error}") from None

    @property
    def shape(self) -> Shape:
        return self.rest.shape[: self.place] + self.picked_shape + self.rest.shape[self.place :]

    @property
    def may_repeat(self) -> bool:
        """Whether an element may be selected twice."""
        distinct = [pick.indices.shape for pick in self.picks if pick.distinct]
        return len(distinct) < len(self.picks) and self.picked_shape not in distinct

    def lined_up(self, picked: View) -> View:
        """An array in the shape of the picks, made to broadcast against the selection."""
        count = self.rest.ndim - self.place
        return with_trailing_axes(picked, count) if count else picked

    def locations(self) -> View:
        """Where in the storage each selected element is."""
        layout, shape, place = self.rest._layout, self.shape, self.place
        strides = layout.strides[:place] + (0,) * (len(shape) - layout.ndim) + layout.strides[place:]
        where = positions(layout.workspace, shape, strides, self.offset)
        for indices, length, stride, _ in self.picks:
            where = advance(where, self.lined_up(indices), length, stride)
        return where


def advance(where: View, indices: View, length: int, stride: int) -> View:
    return View(defer(_ADVANCE, (where, indices, length, stride)))


def gather(view: View, where: View) -> Storage:
    """The elements at these locations in the view's storage."""
    return defer(fixed("take", "{0}[{1}]", (view.dtype, INT64), view.dtype), (table(view, 0), where))


def put(view: View, where: View, value: Any, condition: Any = True) -> None:
    """Write to these locations in the view's storage, where the condition holds."""
    operation = fixed("put", "if ({2}) out[{1}] = {0}", (view.dtype, INT64, BOOL), None)
    scatter(view, operation, (value, where, condition))


def take(view: AnyView, indices: View, axis: int = 0) -> AnyView:
    """For indices that are known to be valid."""
    shape, strides = view.shape, view._layout.strides
    rest = view._view(replaced(shape, axis), replaced(strides, axis), view._offset)
    selection = Selection(rest, [Pick(indices, shape[axis], strides[axis])], axis, view._offset)
    return view.__class__(gather(view, selection.locations()))


def true_positions(mask: View) -> View:
    """The flat index of each true element. Waits for the device, to learn how many there are."""
    workspace = mask._layout.workspace
    mask = flat(mask)
    if host_can_work_in_place(mask):  # NumPy skips runs of false elements, which a scan cannot.
        return View(upload(np.flatnonzero(download(mask)), workspace, INT64))
    if not mask.size:
        return View(allocate(workspace.layout(INT64, (0,))))
    source = packed(mask)
    compaction = Compaction(workspace.queue(), source.buffer, mask.size)
    counts = allocate(workspace.layout(UINT32, (compaction.groups,)))
    compaction.count(counts.buffer)
    count = sum(download(View(counts)).tolist())
    found = allocate(workspace.layout(INT64, (count,)))
    if count:
        compaction.list(counts.buffer, found.buffer)
    return View(found)


def picked_positions(mask: View) -> View:
    """`true_positions`, for indexing only. Those of the last mask are kept, as `a[m] = a[m] + b[m]` asks thrice."""
    storage = mask._storage
    known = storage.known
    for earlier, layout, offset, found in list(_last_mask.values()):
        if earlier is known and layout is mask._layout and offset == mask._offset:
            return found
    _last_mask.clear()
    found = true_positions(mask)
    if found._layout.nbytes <= _MOST_KEPT_POSITIONS and known is storage.known:
        _last_mask[weakref.ref(storage, _last_mask.pop)] = known, mask._layout, mask._offset, found
    return found


def unravel(found: View, shape: Shape) -> list[View]:
    """The index along each axis, from flat indices."""
    if len(shape) == 1:
        return [found]
    steps = [max(math.prod(shape[axis + 1 :]), 1) for axis in range(len(shape))]
    return [View(defer(_COORDINATE, (found, *each))) for each in zip(steps, shape, strict=True)]


def last_writers(selection: Selection) -> View:
    """True for the last occurrence of each index, whose value is the one that NumPy keeps."""
    workspace, shape = selection.rest._layout.workspace, selection.picked_shape
    lengths = tuple(pick.length for pick in selection.picks)
    slots = positions(workspace, shape, (0,) * len(shape))
    for pick, stride in zip(selection.picks, dense_strides(lengths), strict=True):
        slots = advance(slots, pick.indices, pick.length, stride)
    evaluate(slots._storage)

    count, extent = slots.size, math.prod(lengths)
    if count < 1 << 32 and extent <= 16 * count + (1 << 20):
        owners = View(allocate(workspace.layout(UINT32, (extent,))))
        numbers = positions(workspace, shape)
        put(owners, slots, 0)
        scatter(owners, _CLAIM, (numbers, slots))
        return View(defer(EQUAL, (View(gather(owners, slots)), numbers)))
    # A table of owners would dwarf the indices, so equal ones are brought together instead.
    ordered, origins = _folds.sort(flat(slots), 0, values=True, indices=True)
    is_last = View(allocate(workspace.layout(BOOL, (count,))))
    put(
        is_last,
        origins,
        View(defer(_ENDS_RUN, (table(ordered, 0), positions(workspace, (count,)), count - 1))),
    )
    return reshape(is_last, shape)
