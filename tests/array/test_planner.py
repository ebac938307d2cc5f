"""The planner, on graphs that are written out by hand. No driver takes part."""

import numpy as np

from claret.array._planning._access import dense_strides
from claret.array._planning._graph import Graph, Read, Value
from claret.array._planning._planner import plan
from claret.array._planning._steps import Overlap, Reducer, Reduction, Shift, Write
from claret.array._planning._storing import Limits
from claret.programs.scalars._operation import Step

FLOAT = np.dtype("f4")
LIMITS = Limits(arguments=64, memory=1 << 32, compute_units=16, one_group=1 << 14)


class Builder:
    def __init__(self):
        self.pending, self.inputs = [], []

    def stored(self, *shape):
        self.inputs.append(Value(0, shape, FLOAT, held=True))
        return self.inputs[-1]

    def add(self, step, shape, *operands):
        reads = [each if isinstance(each, Read) else view(each) for each in operands]
        self.pending.append(Value(0, shape, FLOAT, step, reads))
        return self.pending[-1]

    def apply(self, name, *operands):
        step = Step(name, "", (FLOAT,) * len(operands), FLOAT, costly=name == "exp")
        return self.add(step, np.broadcast_shapes(*(each.shape for each in operands)), *operands)

    def roll(self, value, shift):
        return self.add(Shift("wrap", (shift,), value.shape), value.shape, value)

    def sum(self, value, axis):
        shape = tuple(1 if number == axis else length for number, length in enumerate(value.shape))
        return self.add(Reduction(Reducer("sum", "a + b", "0"), FLOAT, (axis,), True), shape, value)

    def plan(self, *wanted, limits=LIMITS):
        """What each kernel stores."""
        for number, value in enumerate(self.pending + self.inputs):
            value.number, value.wanted = number, value in wanted
        graph = Graph(self.pending + self.inputs, len(self.pending))
        return [kernel.outputs for kernel in plan(graph, limits)]


def view(value, shape=None, strides=None, **more):
    return Read(value, FLOAT, shape or value.shape, strides or dense_strides(value.shape), **more)


def test_cheap_work_is_repeated_and_costly_work_is_stored():
    for name in "negative", "exp":
        graph = Builder()
        inner = graph.apply(name, graph.stored(1 << 20))
        result = graph.apply("add", graph.roll(inner, 1), graph.roll(inner, -1))
        assert graph.plan(result) == [[inner]] * (name == "exp") + [[result]]


def test_a_stencil_in_a_loop_is_stored_every_few_rounds():
    graph = Builder()
    u = graph.stored(1 << 20)
    for _ in range(30):
        u = graph.apply("add", graph.apply("add", graph.roll(u, 1), graph.roll(u, -1)), u)
    assert 8 <= len(graph.plan(u)) <= 30


def test_a_row_is_used_again_in_one_kernel_while_it_is_short():
    for shape, kernels in ((512, 1024), 1), ((2, 1 << 20), 2):
        graph = Builder()
        x = graph.stored(*shape)
        assert len(graph.plan(graph.apply("divide", x, graph.sum(x, 1)))) == kernels


def test_all_pairs_are_never_stored():
    graph = Builder()
    points = graph.stored(4096, 3)
    one, other = (view(points, (4096, 4096, 3), strides) for strides in [(3, 0, 1), (0, 3, 1)])
    distances = graph.sum(graph.apply("subtract", one, other), 2)
    result = graph.sum(graph.apply("exp", distances), 1)
    assert graph.plan(result) == [[result]]


def test_results_that_share_work_share_a_kernel():
    graph = Builder()
    shared = graph.apply("exp", graph.stored(1000))
    results = [graph.apply("negative", shared), graph.apply("square", shared)]
    assert graph.plan(*results) == [results]


def test_a_write_is_in_place_only_where_it_reads_the_element_that_it_replaces():
    for strides, offset, kernels in ((1,), 0, 1), ((-1,), 99, 2):
        graph = Builder()
        doubled = graph.apply("double", view(graph.stored(100), overlap=Overlap.SAME))
        write = graph.add(Write((1,)), (100,), view(doubled, strides=strides, offset=offset))
        assert len(graph.plan(write)) == kernels


def test_no_kernel_has_more_arguments_than_the_device_takes():
    counts = []
    for arguments in 64, 8:
        graph = Builder()
        total = graph.stored(100)
        for _ in range(12):
            total = graph.apply("add", total, graph.stored(100))
        counts.append(len(graph.plan(total, limits=LIMITS._replace(arguments=arguments))))
    assert counts == [1, 4]
