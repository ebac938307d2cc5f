"""Which pending values get a place of their own in a kernel, rather than being computed wherever they are used."""

from __future__ import annotations

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from claret.array._planning._access import accesses, source_index, spread, squeezed
from claret.array._planning._graph import Graph, Number, Value, behind
from claret.array._planning._indices import Indices, loop
from claret.array._planning._steps import Algorithm, Fusing, Join, Reduction, Role, Shape, Shift

# Costs count 1 for a step and 2 for a load.
_TRIVIAL = 8
_REPEATED = 24
"""What may be computed again, over all the further indices at which a value is used."""
_REPEATED_IF_TRANSIENT = 200
_MOST_COPIES = 64
MOST_STEPS = 200
_DEEPEST_SHIFTS = 8
"""Each makes the index of those behind it longer, and adds sizes to the kernel's arguments."""
_DEEPEST_BLOCKS = 48
"""Joins, gathers and reductions are lowered by recursion."""
_WORTH_A_LAUNCH = 1 << 16
_MOST_IN_ALGORITHM = 32
"""At either end. Its kernels repeat that code for each element that a work-item has."""
_SHORT_REDUCTION = 16
_SHORT_AMONG_PAIRS = 256


class Limits(NamedTuple):
    """What the planner knows of a device."""

    arguments: int
    """Buffers, offsets and numbers in one kernel."""
    memory: float
    compute_units: int
    one_group: int
    """So many elements take a single work-group no longer than a second launch would."""


class Footprint(NamedTuple):
    """What computing a value takes. Each set is a mask, with one bit for each number."""

    computed: int = 0
    inputs: int = 0
    """The values that it loads."""
    views: int = 0
    numbers: int = 0
    preambles: frozenset[str] = frozenset()
    shifts: int = 0
    """As many low bits as there are shifts one behind the other."""
    blocks: int = 0
    """Likewise for joins, gathers and reductions."""

    def __or__(self, other: Footprint) -> Footprint:
        return Footprint(*[own | others for own, others in zip(self, other, strict=True)])  # type: ignore[operator]

    @property
    def touched(self) -> int:
        return self.computed | self.inputs

    def fits(self, limits: Limits) -> bool:
        arguments = self.inputs.bit_count() + self.views.bit_count() + self.numbers.bit_count()
        # The preambles of two users' functions may define the same names.
        return (
            arguments <= limits.arguments
            and self.computed.bit_count() <= MOST_STEPS
            and self.shifts.bit_count() <= min(_DEEPEST_SHIFTS, limits.arguments // 4)
            and self.blocks.bit_count() <= _DEEPEST_BLOCKS
            and len(self.preambles) < 2
        )


class Storing:
    """`placed` are the values that kernels are made of. `results` are those among them that must reach memory."""

    def __init__(self, graph: Graph, wanted: list[Value], limits: Limits) -> None:
        self.limits = limits
        self._largest = max(value.nbytes for value in [*wanted, *graph.values[graph.pending :]])
        self.order = behind(wanted)
        self.results = {*wanted, *self._dependent_results(graph)}
        self.order = behind([*self.results])
        self.alone: set[Value] = set()
        """Placed values that share a kernel with nothing that follows from them."""
        self._keep_held()
        self.placed = set(self.results)
        self.footprints: dict[Value, Footprint] = {}
        self._view_numbers: dict[object, int] = {}
        self._repeated: dict[Value, int] = {}
        self._costly = sum(1 << value.number for value in self.order if _is_costly(value))
        self._uses = self._survey()
        self.measure()

    def is_transient(self, value: Value) -> bool:
        """Whether it dwarfs the graph's inputs and results, as the distances between all pairs of points do."""
        return value.nbytes > 4 * self._largest + (1 << 12)

    def is_short(self, value: Value) -> bool:
        """Whether a reduction is best done by one work-item, wherever its result is needed."""
        length = value.reduced_length
        if length <= _SHORT_REDUCTION:
            return True
        is_among_pairs = all(
            math.prod(value.reads_shape) >= 2 * read.source.size
            for each in behind([value])
            for read in each.reads
            if read.source.step is None
        )
        return length <= min(_SHORT_AMONG_PAIRS, value.size) and is_among_pairs

    def cost(self, value: Value) -> int:
        footprint = self.footprints[value]
        repeated = sum(cost for each, cost in self._repeated.items() if footprint.computed >> each.number & 1)
        return footprint.computed.bit_count() + 2 * footprint.views.bit_count() + repeated

    def may_fuse(self, algorithm: Algorithm, values: list[Value]) -> bool:
        """Whether these can be computed within an algorithm's load, or within its store."""
        footprint = functools.reduce(operator.or_, (self.footprints[value] for value in values))
        steps = [value.step for value in self.order if footprint.computed >> value.number & 1]
        return (
            algorithm.fusing is not Fusing.NONE
            and (algorithm.fusing is Fusing.ALL or not footprint.computed & self._costly)
            and not any(isinstance(step, Reduction | Algorithm) for step in steps)
            # A user's functions may have the names of the algorithm's.
            and not footprint.preambles
            and sum(map(self.cost, values)) <= _MOST_IN_ALGORITHM
        )

    def _dependent_results(self, graph: Graph) -> list[Value]:
        """Held results that follow from the wanted ones' work. Left pending, they would repeat it or keep it alive."""
        pending = graph.values[: graph.pending]
        needed = set(self.order)
        end = max(value.number for value in needed) if graph.only_oldest else graph.pending
        shared = {value for value in needed if value.reads and not value.wanted}
        used = {read.source for value in pending for read in value.reads}
        found = []
        for value in pending:
            sources = [read.source for read in value.reads if read.source.step is not None]
            # What is left for after a cut cannot be needed before it.
            is_early = all(source.number <= end or source in shared for source in sources)
            is_due = not graph.only_oldest or value.number <= end or value.nbytes * 4 <= self._largest
            if value not in needed and is_early and is_due and any(source in shared for source in sources):
                shared.add(value)
                if value.held and value not in used and not (value.wanted or self.is_transient(value)):
                    found.append(value)
        return found

    def _keep_held(self) -> None:
        """Store a held value if that lets go of as much memory, or if its work is being done yet again."""
        frees: dict[Value, int] = {}
        repeats: dict[Value, int] = {}
        for value in self.order:
            sources = [read.source for read in value.reads]
            freed = max(
                (frees.get(each, 0) if each.step or each.held else each.nbytes for each in sources), default=0
            )
            times = max([value.times_computed, *(repeats.get(each, 0) for each in sources)])
            if self.is_transient(value):
                is_kept = times >= 3 and value.nbytes <= self.limits.memory / 16
            else:
                is_kept = times > 0 or (2 * freed >= value.nbytes and not value.assigned)
            if (
                value.held
                and is_kept
                and value not in self.results
                and (value.reads or len(value.operands) > 1)
            ):
                self.results.add(value)
                if value.times_computed:
                    # So the kernels after it are those that will serve from now on.
                    self.alone.add(value)
            if value not in self.results:
                frees[value], repeats[value] = freed, times

    def _survey(self) -> dict[Value, tuple[int, float]]:
        """For each value that is needed more than once: at how many indices, and how often for each element.

        Such a value counts as placed for what is behind it, or a stencil in a loop would have 5^n indices.
        """
        uses: defaultdict[Value, set[tuple[Indices, Shape]]] = defaultdict(set)
        found = {}
        for value in reversed(self.order):
            own = uses.pop(value, set())
            times = sum(math.prod(domain) for _, domain in own) / max(value.size, 1)
            is_long = isinstance(value.step, Reduction) and not self.is_short(value)
            if is_long or isinstance(value.step, Algorithm):
                self.placed.add(value)
            elif (len(own) > 1 or times >= 2) and (
                len(own) > _MOST_COPIES or not _only_moves(value) or _is_costly(value)
            ):
                found[value] = len(own), times
            if value in self.placed or value in found:
                domain = squeezed(value.shape)
                own = {(spread(value.shape, [loop(*each) for each in enumerate(domain)]), domain)}
            for index, domain in own if any(read.source.step for read in value.reads) else ():
                for read, inner, around in accesses(value, index, domain):
                    if read.source.step is None:
                        continue
                    if value.needs_memory(read):
                        self.placed.add(read.source)
                    else:
                        uses[read.source].add((source_index(read, inner), around))
        return found

    def measure(self) -> None:
        """Work out each value's footprint, oldest first, and place those that cost too much to repeat."""
        self._repeated.clear()
        for value in self.order:
            if isinstance(value.step, Algorithm):
                sources = [read.source for read in value.reads if read.source.step]
                self.placed.update(each for each in sources if not self.may_fuse(value.step, [each]))
            footprint = self._footprint(value)
            while not footprint.fits(self.limits):
                inlined = [
                    read.source for read in value.reads if read.source.step and read.source not in self.placed
                ]
                if not inlined:
                    break
                self.placed.add(
                    max(inlined, key=lambda each: (bool(self.footprints[each].preambles), self.cost(each)))
                )
                footprint = self._footprint(value)
            self.footprints[value] = footprint
            if value in self._uses and value not in self.placed:
                if self._is_worth_storing(value, *self._uses[value]):
                    self.placed.add(value)
                else:
                    self._repeated[value] = (self._uses[value][0] - 1) * self.cost(value)

    def _is_worth_storing(self, value: Value, indices: int, times: float) -> bool:
        cost, is_costly = self.cost(value), bool(self.footprints[value].computed & self._costly)
        repeated = (indices - 1) * cost
        wasted = (times - 1) * value.size
        if self.is_transient(value):
            fits = value.nbytes <= self.limits.memory / 16
            return repeated > _REPEATED_IF_TRANSIENT or (is_costly and times > 16 and fits)
        if is_costly and times > 1.25:
            return indices > 1 or wasted >= _WORTH_A_LAUNCH or isinstance(value.step, Reduction)
        if cost > _TRIVIAL // 2 and times >= 8 * indices and wasted >= 16 * _WORTH_A_LAUNCH:
            return True
        return indices > _MOST_COPIES or (cost > _TRIVIAL and repeated > _REPEATED)

    def _footprint(self, value: Value) -> Footprint:
        step = value.step
        preamble = getattr(step.reducer if isinstance(step, Reduction) else step, "preamble", "")
        computed, inputs, views, numbers = 1 << value.number, 0, 0, 0
        inlined = []
        for operand in value.operands:
            if isinstance(operand, Number):
                numbers |= 1 << operand.argument
            elif operand.role == Role.POSITION:
                numbers |= 1 << (operand.argument or 0)
            elif operand.source.step is None or operand.source in self.placed:
                view = (operand.source, operand.argument, operand.offset, operand.strides)
                inputs |= 1 << operand.source.number
                views |= 1 << self._view_numbers.setdefault(view, len(self._view_numbers))
            else:
                inlined.append(self.footprints[operand.source])
        footprint = Footprint(computed, inputs, views, numbers, frozenset([preamble] if preamble else ()))
        for each in inlined:
            footprint |= each
        if isinstance(step, Shift):
            return footprint._replace(shifts=footprint.shifts << 1 | 1)
        if isinstance(step, Join | Reduction) or any(read.role == Role.TABLE for read in value.reads):
            return footprint._replace(blocks=footprint.blocks << 1 | 1)
        return footprint

    def place_shared(self, kernels: Iterable[int]) -> bool:
        """Place what several kernels would each compute, given the mask of each one's values. False if nothing."""
        masks = list(kernels)
        counts = {value: sum(mask >> value.number & 1 for mask in masks) for value in self.order}
        inherited: dict[Value, int] = {}
        for value in self.order:
            for read in value.reads:
                inherited[read.source] = max(inherited.get(read.source, 0), counts[value])
        arithmetic = sum(1 << value.number for value in self.order if not _only_moves(value))
        shared = [
            value
            for value, count in counts.items()
            # An element of a join or a roll is one load, as it would be if it were stored.
            if count > 2 or self.footprints[value].computed & arithmetic
            if count > max(inherited.get(value, 0), 1) and value not in self.placed and value.reads
            if self.cost(value) > (_TRIVIAL // 2 if count > 2 else _REPEATED)
            if not self.is_transient(value) or (count > 4 and value.nbytes <= self.limits.memory / 16)
        ]
        self.placed.update(shared)
        return bool(shared)


def _only_moves(value: Value) -> bool:
    return not value.reads or isinstance(value.step, Shift | Join) or _is_plain_copy(value)


def _is_plain_copy(value: Value) -> bool:
    """Whether its operand would be as good to store. A conversion that takes no more memory is better."""
    [first, *_] = value.reads
    return value.step.name == "copy" and (
        first.dtype == value.dtype or first.dtype.itemsize < value.dtype.itemsize
    )


def _is_costly(value: Value) -> bool:
    return isinstance(value.step, Reduction) or getattr(value.step, "costly", False)
