"""Which placed values share a kernel."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from claret.array._planning._access import accesses, position, reduced_lengths, source_index, spread, squeezed
from claret.array._planning._graph import Read, Value
from claret.array._planning._indices import Index, Indices, loop
from claret.array._planning._steps import Algorithm, Overlap, Reduction, Shape, Write
from claret.array._planning._storing import Footprint, Storing

_ROW = 1 << 12
"""A row this long stays in a cache between its passes."""
_CONTIGUOUS_ROW = 1 << 16


class Kernel:
    """Loops over `shape`, of which those in `reduced` run once for each pass over a row.

    A member has the whole shape, or that of the loops that are kept.
    """

    def __init__(self, shape: Shape, reduced: Shape) -> None:
        self.shape, self.reduced = shape, reduced
        self.members: dict[Value, int] = {}
        """With the number of passes that must be over before each can be computed."""
        self.outputs: list[Value] = []
        self.footprint = Footprint()
        self.is_closed = False
        self.is_serial = True
        """Its reductions are short enough for one work-item."""

    @property
    def algorithm(self) -> Algorithm | None:
        """If its first member has kernels of its own, in whose last store the others are computed."""
        step = next(iter(self.members)).step
        return step if isinstance(step, Algorithm) else None

    def is_folded(self, value: Value) -> bool:
        """Whether a member is a reduction over the kernel's own loops."""
        return bool(_domain(value)[1])

    def is_whole(self, value: Value) -> bool:
        return squeezed(value.shape) == self.shape

    def index(self, value: Value, loops: Sequence[Index]) -> Indices:
        """The member's element at these values of the loops."""
        kept = [each for number, each in enumerate(loops) if number not in self.reduced]
        return spread(value.shape, loops if self.is_whole(value) else kept)


def group(storing: Storing) -> list[Kernel]:
    """Each value joins the earliest kernel that it shares work with and that can take it."""
    kernels: list[Kernel] = []
    homes: dict[int, int] = {}
    for value in sorted(storing.placed, key=lambda each: (each.is_write, each.number)):
        footprint = storing.footprints[value]
        first = max((home for number, home in homes.items() if footprint.inputs >> number & 1), default=0)
        # Every other kernel may read what a write replaces.
        candidates = range(max(len(kernels) - 1, 0) if value.is_write else first, len(kernels))
        related = _related(value, storing)
        home = next((each for each in candidates if _join(kernels[each], value, related, storing)), None)
        if home is None:
            home = len(kernels)
            kernels.append(Kernel(*_domain(value)))
            _add(kernels[home], value, 0, storing)
        homes[value.number] = home
    return kernels


def races(kernel: Kernel, write: Value, values: Sequence[Value], storing: Storing) -> bool:
    """Whether those values read any of the write's target, other than the element that is being written."""
    loops = [loop(*each) for each in enumerate(kernel.shape)]
    written = (
        position(write.step.strides, kernel.index(write, loops)) if isinstance(write.step, Write) else None
    )
    return any(
        read.overlap == Overlap.OVERLAPPING or (read.overlap and position(read.strides, index) != written)
        for value in values
        for _, read, index in _loads(kernel, value, storing)
    )


def _domain(value: Value) -> tuple[Shape, Shape]:
    if not isinstance(value.step, Reduction) or not reduced_lengths(value):
        return squeezed(value.shape), ()
    axes = [axis for axis, length in enumerate(value.reads_shape) if length != 1]
    return squeezed(value.reads_shape), tuple(n for n, axis in enumerate(axes) if axis in value.step.axes)


def _related(value: Value, storing: Storing) -> int:
    """The values that it computes or loads. For a reduction, also those of a later one that shares some of them.

    So in a correlation the sums of `a * a` and `b * b` share a pass, which that of `a * b` then joins.
    """
    own = found = storing.footprints[value].touched
    for later in storing.placed if _domain(value)[1] else ():
        touched = storing.footprints[later].touched
        if later.number > value.number and own & touched and _domain(later) == _domain(value):
            found |= touched
    return found


def _add(kernel: Kernel, value: Value, passes: int, storing: Storing) -> None:
    kernel.members[value] = passes
    kernel.footprint |= storing.footprints[value]
    kernel.is_closed |= value in storing.alone or not value.size
    kernel.is_serial &= not kernel.is_folded(value) or storing.is_short(value)


def _join(kernel: Kernel, value: Value, related: int, storing: Storing) -> bool:
    shape, reduced = _domain(value)
    kept = tuple(length for number, length in enumerate(kernel.shape) if number not in kernel.reduced)
    fits_loops = shape == kernel.shape and (not (reduced and kernel.reduced) or reduced == kernel.reduced)
    if kernel.is_closed or not (fits_loops or (shape == kept and not reduced)):
        return False
    own, others = storing.footprints[value], kernel.footprint
    shares = related & others.touched
    if not (shares and (own | others).fits(storing.limits)) or value in storing.alone:
        return False
    if (value.is_write and not isinstance(value.step, Write)) or isinstance(value.step, Algorithm):
        return False
    if kernel.algorithm:
        follows = any(own.inputs >> member.number & 1 for member in kernel.members)
        if not (follows and storing.may_fuse(kernel.algorithm, [*kernel.members, value][1:])):
            return False
    trial = Kernel(kernel.shape, kernel.reduced or reduced)
    loops = [loop(*each) for each in enumerate(kernel.shape)]
    passes = 0
    if any(own.inputs >> member.number & 1 for member in kernel.members):
        for reader, read, index in _loads(trial, value, storing):
            if (member := read.source) in kernel.members:
                if reader.needs_memory(read) or source_index(read, index) != trial.index(member, loops):
                    return False
                passes = max(passes, kernel.members[member] + kernel.is_folded(member))
    if passes and (reduced or trial.is_whole(value)) and not _can_pass_again(trial, storing):
        return False
    if value.is_write:
        if races(trial, value, [*kernel.members, value], storing):
            return False
        rounds = [
            count
            for member, count in kernel.members.items()
            if trial.is_folded(member) or trial.is_whole(member)
        ]
        if trial.is_whole(value):
            passes = max([passes, *rounds])
        elif any(map(trial.is_whole, kernel.members)):
            return False
    kernel.reduced = trial.reduced
    _add(kernel, value, passes, storing)
    return True


def _can_pass_again(kernel: Kernel, storing: Storing) -> bool:
    """Whether one work-group can have each row to itself, and the device still be busy."""
    size, length = math.prod(kernel.shape), math.prod(kernel.shape[number] for number in kernel.reduced)
    if length <= _ROW or size <= storing.limits.one_group:
        return True
    is_last = kernel.reduced[0] == len(kernel.shape) - len(kernel.reduced)
    return is_last and length <= _CONTIGUOUS_ROW and size // length >= storing.limits.compute_units


def _loads(kernel: Kernel, value: Value, storing: Storing) -> Iterator[tuple[Value, Read, Indices]]:
    """Each view of a stored or placed value that a member needs, with its reader and the index into it."""
    loops = [loop(*each) for each in enumerate(kernel.shape)]
    if kernel.is_folded(value):
        work = [(value, read, spread(read.shape, loops), kernel.shape) for read in value.reads]
    else:
        work = [(value, *access) for access in accesses(value, kernel.index(value, loops), kernel.shape)]
    seen = set()
    while work:
        reader, read, index, domain = work.pop()
        if read.source.step is None or read.source in storing.placed:
            yield reader, read, index
        elif (use := (read.source, source_index(read, index))) not in seen:
            seen.add(use)
            work += [(read.source, *access) for access in accesses(*use, domain)]
