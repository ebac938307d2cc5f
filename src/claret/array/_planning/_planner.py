"""From a graph to its kernels."""

from __future__ import annotations

from claret.array._planning._access import squeezed
from claret.array._planning._cutting import oldest_part
from claret.array._planning._graph import Graph, Value
from claret.array._planning._grouping import Kernel, group, races
from claret.array._planning._storing import Limits, Storing


def plan(graph: Graph, limits: Limits) -> list[Kernel]:
    """The kernels that compute what is wanted of the graph, in the order in which they run."""
    wanted = oldest_part(graph) if graph.only_oldest else [value for value in graph.values if value.wanted]
    storing = Storing(graph, wanted, limits)
    write = wanted[-1]
    may_race = write.is_write and any(read.overlap for value in storing.order for read in value.reads)
    if may_race and races(Kernel(squeezed(write.shape), ()), write, [write], storing):
        storing.placed.add(write.reads[0].source)
        storing.measure()
    kernels = group(storing)
    if len(kernels) > 1 and storing.place_shared(kernel.footprint.computed for kernel in kernels):
        storing.measure()
        kernels = group(storing)

    needed_later = _needed_later(graph, storing)
    for kernel in kernels:
        elsewhere = 0
        for other in kernels:
            elsewhere |= 0 if other is kernel else other.footprint.inputs
        kernel.outputs = [
            value
            for value in kernel.members
            if value in storing.results or value in needed_later or elsewhere >> value.number & 1
        ]
    return kernels


def _needed_later(graph: Graph, storing: Storing) -> set[Value]:
    """The placed values that work which stays pending refers to, and that are worth their memory."""
    alive: set[Value] = set()
    for value in reversed(graph.values[: graph.pending]):
        if (value.held and not value.assigned) or value in alive or (value.wanted and graph.only_oldest):
            alive.add(value)
            if value not in storing.placed:
                alive.update(read.source for read in value.reads)
    return {value for value in alive & storing.placed if not storing.is_transient(value)}
