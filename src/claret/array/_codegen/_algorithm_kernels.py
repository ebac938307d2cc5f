"""The kernels of an `Algorithm`, with the element-wise work before it in its first load, and that after it in its last
store.

Such a kernel is declared as `PASS_KERNEL(its own parameters)`, of which the first is `ulong first_group`. It reads with
`LOAD(flat, outer, place, inner)` and writes with `STORE(flat, outer, place, inner, value)`. An element is named twice:
by its index in C order, and by its coordinates in the axes before the algorithm's own, along that, and after it.
"""

from __future__ import annotations

import copy
import functools
from typing import NamedTuple

from claret.array._codegen import _blocks, _loops
from claret.array._codegen._building import Variant
from claret.array._codegen._loops import NO_AXIS, Axis, Names
from claret.array._codegen._lowering import Body, Statement, Symbols
from claret.array._codegen._shapes import Target
from claret.array._codegen._source import Launch, Text, launches, short_launches, skeleton
from claret.array._planning._access import dense_strides, spread, squeezed
from claret.array._planning._graph import Read, Value
from claret.array._planning._grouping import Kernel
from claret.array._planning._indices import loop
from claret.array._planning._steps import Role, Shape
from claret.programs.types._dtypes import DType, c_type


class Pass(NamedTuple):
    """One kernel of an algorithm. Each but the first reads what the one before it wrote."""

    variant: Variant
    groups: int
    work: int
    """The statements that all its work-items run together."""
    arguments: tuple[object, ...]
    dtype: DType
    size: int
    """How many elements of that dtype it writes."""


def algorithm_launches(
    kernel: Kernel, target: Target, first_temporary: int
) -> tuple[list[Launch], list[tuple[DType, int]]]:
    """The launches, and the dtype and size of each temporary, which is numbered like a value."""
    value = next(iter(kernel.members))
    operand, passes = value.operands[0], value.step.passes(target, value.step.job)
    assert isinstance(operand, Read)
    temporaries = [(passes[0].dtype, max(each.size for each in passes[:-1])) for _ in passes[1:3]]
    found: list[Launch] = []
    for number, each in enumerate(passes):
        is_last = number == len(passes) - 1
        written = Value(value.number if is_last else first_temporary + number % 2, (each.size,), each.dtype)
        fuses_load = not number and not _is_plain(kernel, operand)
        fuses_store = is_last and kernel.outputs != [value]
        if fuses_load or fuses_store:
            launch = _fused(kernel, each, operand, None if is_last else written, target)
        else:
            text = _plain_text(value.step.name, each.variant, operand.dtype, each.dtype)
            arguments = ~written.number, ~operand.source.number
            if operand.argument is None:
                launch = Launch(text, 0, 0, arguments, (operand.offset,))
            else:
                launch = Launch(text, 0, 0, (*arguments, operand.argument), ())
        for grid, local, own in short_launches(
            each.groups, each.variant.group, each.work, target.compute_units
        ):
            sizes = (*launch.sizes, own["first_group"], *each.arguments)
            found.append(launch._replace(grid=grid, local=local, sizes=sizes))
        operand = Read(written, written.dtype, written.shape, dense_strides(written.shape))
    return found, temporaries


def _is_plain(kernel: Kernel, operand: Read) -> bool:
    is_computed = kernel.footprint.computed >> operand.source.number & 1
    return (
        not is_computed and operand.role == Role.ELEMENT and operand.strides == dense_strides(operand.shape)
    )


@functools.lru_cache(maxsize=256)
def _plain_text(name: str, variant: Variant, loaded: DType, stored: DType) -> Text:
    """One build serves all arrays that lie in C order, and all the passes between the first and the last."""
    parameters = f"global {c_type(stored)} *target, global const {c_type(loaded)} *source, long source_offset"
    ends = (
        f"#define PASS_KERNEL(own) KERNEL $name({parameters}, own)\n"
        "#define LOAD(flat, outer, place, inner) (source + source_offset)[flat]\n"
        "#define STORE(flat, outer, place, inner, value) (target[flat] = (value))"
    )
    return Text(name, variant._replace(preamble=ends).source(), (), frozenset(), is_alone=True)


def _fused(kernel: Kernel, each: Pass, operand: Read, temporary: Value | None, target: Target) -> Launch:
    value = next(iter(kernel.members))
    read_shape, shape = squeezed(operand.shape), squeezed((temporary or value).shape)
    both = copy.copy(kernel)
    both.shape = read_shape + shape
    loops = [loop(*numbered) for numbered in enumerate(both.shape)]
    read_loops, own_loops = loops[: len(read_shape)], loops[len(read_shape) :]

    symbols = Symbols(both)
    symbols.step_names[value.step.name] = None
    load, store = Body(symbols, {}, False), Body(symbols, {value: "value"}, False)
    load.add(Statement(f"return {load.operand(operand, spread(operand.shape, read_loops), operand.dtype)};"))
    if temporary:
        store.add(Statement(f"{symbols.pointer(~temporary.number, temporary.dtype, True)}[x] = value;"))
    for output in () if temporary else kernel.outputs:
        store.store(output, kernel.index(output, own_loops))
    store.statements.sort(key=lambda statement: not statement.name)

    gaps = {"loaded": c_type(operand.dtype), "stored": c_type(each.dtype)}
    gaps["load"] = _located(load, operand.shape, value.step.axis, 0)
    gaps["store"] = _located(store, (temporary or value).shape, value.step.axis, len(read_shape))
    text = each.variant._replace(preamble=skeleton("algorithm_ends.cl", symbols, gaps)).source()
    [launch] = launches(symbols, text, {}, [(0, 0, {})], narrow=target.is_gpu and each.size < 1 << 30)
    name = "_".join([*symbols.step_names][:4])
    return launch._replace(text=launch.text._replace(name=name, is_alone=True))


def _located(body: Body, shape: Shape, axis: int, first_loop: int) -> str:
    """The statements, after those that take the loops of `shape` from an element's index or from its coordinates."""

    def merged(start: int, stop: int) -> list[Axis]:
        numbers = range(len(squeezed(shape[:start])), len(squeezed(shape[:stop])))
        return _loops.merged(body.symbols, [first_loop + number for number in numbers])

    if len(along := merged(0, len(shape))) <= 1:
        names, start = Names(body.symbols, (along or [NO_AXIS])[0], NO_AXIS, [], [], "x"), "x = flat"
    else:
        x = (merged(axis, axis + 1) or [NO_AXIS])[0]
        names = Names(body.symbols, x, NO_AXIS, merged(axis + 1, len(shape)), merged(0, axis), "x")
        start = "x = place, z = inner, w = outer"
    return "\n".join([f"const index_t {start};", *map(names.locate, "zw"), _blocks.plain(body, names)])
