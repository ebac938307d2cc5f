"""Where a long graph is divided.

A cut is a moment in the program, and stores the values that are needed after it. It is chosen by the steps around
it and not by their number, so in a loop it falls at the same place in the body each time, and kernels serve again.
"""

from __future__ import annotations

from claret.array._planning._graph import Graph, Value, behind
from claret.array._planning._storing import MOST_STEPS

_LATEST_CUT = MOST_STEPS * 9 // 10
"""What comes before it fits one kernel, with the fills, which are not counted here."""

_Rank = tuple[int, int, list[str]]


def oldest_part(graph: Graph) -> list[Value]:
    """The values to store so that a good part of the graph is done."""
    # The rest of the program is likely to need the large arrays that it holds.
    pending = graph.values[: graph.pending]
    largest = max(value.nbytes for value in pending)
    cuts = _cuts(graph, {value for value in pending if value.held and 2 * value.nbytes >= largest})
    later = cuts[min(len(cuts) // 3, _LATEST_CUT // 2) : _LATEST_CUT] or [((0, 0, []), _wanted(graph))]
    return min(reversed(later), key=lambda cut: cut[0])[1]


def rounds(graph: Graph) -> list[list[Value]]:
    """The cuts that store least, in order. In a loop, those are the ends of its rounds."""
    cuts = _cuts(graph, set())
    least = min((rank[:2] for rank, _ in cuts[len(cuts) // 4 : -(len(cuts) // 4) or None]), default=None)
    return [live for rank, live in cuts if rank[:2] == least]


def _wanted(graph: Graph) -> list[Value]:
    return [value for value in graph.values if value.wanted]


def _cuts(graph: Graph, lasting: set[Value]) -> list[tuple[_Rank, list[Value]]]:
    """A cut ranks lower the less is needed after it, which includes what is `lasting`."""
    order = [value for value in behind(_wanted(graph)) if value.reads or len(value.operands) > 1]
    last_use = {read.source: moment for moment, value in enumerate(order) for read in value.reads}
    cuts = []
    live: list[Value] = []
    lasted: set[Value] = set()
    for moment, value in enumerate(order[:-1]):
        if value.wanted:
            break
        live = [each for each in (*live, value) if last_use.get(each, 0) > moment]
        lasted |= lasting & {value}
        needed = lasted.union(live)
        near = [value, *live, *(read.source for read in value.reads)]
        names = [each.step.name if each.step else "" for each in near]
        cuts.append(((sum(each.nbytes for each in needed), len(needed), names), live))
    return cuts
