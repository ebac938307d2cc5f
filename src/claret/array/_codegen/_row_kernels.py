"""Kernels that pass over each row once or several times, and reduce it.

A row runs along `y`, and through the layers `w` if its axes cannot be merged. Where there are too few rows to occupy
the device, a single pass is split into chunks, and a second kernel folds their results.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from claret.array._codegen import _blocks, _loops
from claret.array._codegen._loops import NO_AXIS, Axis, Bounds, Names, Region
from claret.array._codegen._lowering import Body, Statement, Symbols
from claret.array._codegen._shapes import Target, ceil_div, power_of_two
from claret.array._codegen._source import Launch, launches, short_launches, skeleton
from claret.array._planning._access import spread
from claret.array._planning._graph import Value
from claret.array._planning._grouping import Kernel
from claret.programs.types._dtypes import DType

_WORTHWHILE_LENGTH = 64
_SIMPLE_STATEMENTS = 6
_CACHE_LINE = 64
_GPU_GROUP = 256
_GPU_GROUPS_PER_UNIT = 8
_GPU_WAVES = 4
_GPU_COLUMNS = 128
_GPU_FEWEST_ROUNDS = 32
_GPU_ROUNDS_PER_LANE = 4
_GPU_UNROLL = 32
_GPU_KEPT_ROUNDS = 16
_GPU_FEWEST_LANES = 8
_GPU_MOST_KEPT_WORK = 100
_GPU_LARGE = 1 << 22
# Some drivers cut a work-item short after 65535 rounds of its loops, and displays stall while it runs.
_GPU_MOST_ROUNDS = 1 << 14
_CPU_TASKS_PER_UNIT = 8
_CPU_TASK = 1 << 16
_CPU_LANES = 64
_CPU_FEWEST_LANES = 16
_CPU_COLUMN_BYTES = 1 << 14
_CPU_STREAMS = 4
_CPU_FEWEST_COLUMNS = 8


class _Pass(NamedTuple):
    region: Region
    folds: list[tuple[Value, int]]
    """Each reduction, once for each copy of the unrolled loops."""


class _Rows(NamedTuple):
    """One kernel, before it is shaped for a device."""

    symbols: Symbols
    names: Names
    passes: list[_Pass]
    lie_along: bool
    """Memory is densest along the rows."""
    is_ordered: bool
    is_small: bool
    is_kept: bool
    """Later passes take from registers what earlier ones have loaded or computed."""

    @property
    def total(self) -> int:
        return self.names.x.length * self.names.planes

    @property
    def length(self) -> int:
        return self.names.y.length * self.names.layers

    @property
    def work(self) -> int:
        return sum(each.region.general.work for each in self.passes)

    @property
    def is_simple(self) -> bool:
        """Whether the statements are few enough to be written out many times."""
        return self.work <= _SIMPLE_STATEMENTS and not self.symbols.has_costly and self.names.layers == 1


class _Form(NamedTuple):
    """How a device walks the rows."""

    skeleton: str
    chunk: int
    width: int
    """The rows that a work-item takes on a CPU, or the lanes that share one on a GPU."""
    gaps: dict[str, int]


def row_launches(
    kernel: Kernel, target: Target, first_temporary: int
) -> tuple[list[Launch], list[tuple[DType, int]]]:
    """The launches, and the dtype and size of each temporary, which are numbered from `first_temporary`."""
    rows, finish, further = _lower(kernel, set(), target)
    short = _loops.short_loops([*further, rows.names.x, Axis((), rows.length)], rows.work) - {-1}
    if short and target.unrolls and not rows.is_small and (rows.symbols.has_costly or not target.is_gpu):
        rows, finish, further = _lower(kernel, short, target)
    if target.is_gpu and _fits_registers(rows, target):
        rows, finish, further = _lower(kernel, rows.symbols.unrolled, target, is_kept=True)
    form = _form(rows, target, may_split=len(rows.passes) == 1)
    splits = ceil_div(rows.length, form.chunk)
    if splits == 1:
        return _launches(rows, form, finish, target), []

    symbols, [(_, folds)] = rows.symbols, rows.passes
    row_stride, split_stride = map(symbols.size, (splits, 1) if rows.lie_along else (1, rows.total))
    row = f"(z * width + x) * {row_stride}"
    write, read = Body(symbols, {}, False), Body(symbols, {}, False)
    for number, (value, copy) in enumerate(folds, first_temporary):
        functions, stem = symbols.accumulator(value), symbols.named("r", (value, copy))
        pointers = [symbols.pointer(~number, value.dtype, writable) for writable in (True, False)]
        write.add(Statement(f"{pointers[0]}[{row} + split * {split_stride}] = {stem}total$column;"))
        element = read.define(functions.type, f"{pointers[1]}[{row} + y * {split_stride}]")
        read.add(Statement(f"{stem}part$lane = {functions.combine}({stem}part$lane, {element});"))
    found = _launches(rows, form, write, target)
    names = Names(symbols, rows.names.x, Axis((-9,), splits), further, [], "" if rows.is_small else "none")
    rest = rows._replace(names=names, passes=[_Pass(Region(read, None, {}), folds)], is_small=True)
    found += _launches(rest, _form(rest, target, may_split=False), finish, target)
    return found, [(value.dtype, rows.total * splits) for value, _ in folds]


def _fits_registers(rows: _Rows, target: Target) -> bool:
    is_plain = rows.lie_along and rows.names.layers == 1 and not (rows.is_small or rows.is_ordered)
    is_short = 2 * _GPU_FEWEST_LANES <= rows.length <= _gpu_group(rows, target) * _GPU_KEPT_ROUNDS
    return len(rows.passes) > 1 and is_plain and is_short and rows.work <= _GPU_MOST_KEPT_WORK


def _lower(
    kernel: Kernel, unrolled: set[int], target: Target, is_kept: bool = False
) -> tuple[_Rows, Body, list[Axis]]:
    symbols, is_small = Symbols(kernel), math.prod(kernel.shape) <= _loops.SMALL
    symbols.unrolled = unrolled
    folded = [value for value in kernel.members if kernel.is_folded(value)]
    whole = [value for value in kernel.outputs if kernel.is_whole(value)]
    # On a CPU, a costly value that a later pass needs again waits in that pass's output. A GPU computes it faster.
    candidates = [] if target.is_gpu else [(out, each) for out in whole for each in _costly_sources(out)]
    kept: dict[Value, tuple[Value, int]] = {}
    bodies: list[Body] = []

    def lower(bounds: Bounds, number: int | None) -> Body:
        """One pass, or with None, what follows the last."""
        body = Body(symbols, {}, not is_small)
        if is_kept and number:
            body.continue_from(bodies[-1])
        bodies.append(body)
        for copy, point in enumerate(_loops.points(kernel.shape, unrolled, bounds)):
            stems = {value: symbols.named("r", (value, copy)) for value in folded}
            body.totals = {value: f"{stem}total$column" for value, stem in stems.items()}
            for out, (costly, since) in kept.items():
                if number is not None and since < number <= kernel.members[out]:
                    body.reload(out, kernel.index(out, point), costly)
            for value in folded:
                if kernel.members[value] == number:
                    body.fold(value, spread(value.reads_shape, point), f"{stems[value]}part$lane")
            for out, costly in candidates:
                index, is_first = kernel.index(out, point), not (copy or bounds or out in kept)
                if (
                    is_first
                    and number is not None
                    and number < kernel.members[out]
                    and body.has_computed(costly, index)
                ):
                    kept[out] = costly, number
                if kept.get(out) == (costly, number):
                    body.store(out, index, costly)
            for value in kernel.outputs:
                if kernel.members[value] == number if value in whole else number is None:
                    body.store(value, kernel.index(value, point))
        body.statements.sort(key=lambda statement: not statement.name)
        return body

    copies = range(math.prod(kernel.shape[number] for number in unrolled))
    passes = [
        _Pass(
            _loops.region(symbols, lambda bounds: lower(bounds, number), not (is_small or target.is_gpu)),  # noqa: B023
            [(value, copy) for copy in copies for value in folded if kernel.members[value] == number],
        )
        for number in range(max(kernel.members[value] for value in folded + whole) + 1)
    ]
    distances = _distances(symbols)
    finish = lower({}, None)
    is_ordered = any(value.step.reducer.ordered for value in folded)
    loops = sorted(
        set(range(len(kernel.shape))) - unrolled, key=lambda number: (-distances[number][1], number)
    )
    further = _loops.merged(symbols, [number for number in loops if number not in kernel.reduced])
    layers = _loops.merged(
        symbols, kernel.reduced if is_ordered else [n for n in loops if n in kernel.reduced]
    )
    is_short = not is_ordered and layers[-1].length < _WORTHWHILE_LENGTH
    y = layers.pop(layers.index(max(layers, key=lambda axis: axis.length)) if is_short else -1)
    x = further.pop() if further else NO_AXIS
    lie_along = x is NO_AXIS or distances[y.loops[-1]][0] <= distances[x.loops[-1]][0]
    names = Names(symbols, x, y, further, layers, "" if is_small else "y" if lie_along else "x")
    return _Rows(symbols, names, passes, lie_along, is_ordered, is_small, is_kept), finish, further


def _costly_sources(out: Value) -> list[Value]:
    """The operands of a new array, and theirs, that are costly and that would fit in its place."""
    near = [read.source for read in out.reads] if not out.is_write else []
    near += [read.source for each in near for read in each.reads]
    return [
        each
        for each in dict.fromkeys(near)
        if getattr(each.step, "costly", False) and (each.shape, each.dtype) == (out.shape, out.dtype)
    ]


def _distances(symbols: Symbols) -> list[tuple[float, float]]:
    """For each loop, the bytes that a step fetches and those that it moves by. Large operands count for more."""
    whole, found = math.prod(symbols.kernel.shape), list[tuple[float, float]]()
    for number in range(len(symbols.kernel.shape)):
        moves = [
            (abs(mark.position.slope(number)) * mark.itemsize, whole if mark.extent < 0 else mark.extent)
            for mark in _loops.addresses(symbols)
        ]
        fetched = sum(min(move, _CACHE_LINE) * weight for move, weight in moves)
        found.append((fetched, sum(move * weight for move, weight in moves)))
    return found


def _form(rows: _Rows, target: Target, may_split: bool) -> _Form:
    length = rows.length
    may_split = may_split and rows.total * length * (1 + rows.work // 16) > target.one_group
    if target.is_gpu:
        group = _gpu_group(rows, target)
        if rows.is_kept:
            lanes = max(power_of_two(ceil_div(length, _GPU_KEPT_ROUNDS)), min(_GPU_FEWEST_LANES, group))
            return _Form("row_groups.cl", length, lanes, {"group": group, "unroll": ceil_div(length, lanes)})
        most_lanes = group if rows.lie_along else group // min(power_of_two(rows.total), _GPU_COLUMNS, group)
        if not may_split:
            # Fewer rows to a group make more groups.
            most_lanes = max(
                most_lanes, min(power_of_two(target.compute_units * 4 * group // rows.total), group // 8)
            )
        rounds = _GPU_ROUNDS_PER_LANE * (
            4 if rows.total >= target.compute_units * 32 and rows.work > 8 else 1
        )
        lanes = 1 if rows.is_ordered else min(power_of_two(length // rounds), most_lanes)
        if rows.lie_along and not rows.is_ordered:
            lanes = max(
                lanes, min(power_of_two(length // 2), 32, group) if rounds > _GPU_ROUNDS_PER_LANE else 1
            )
        # With many short groups, few units stand idle at the end. But columns then have many parts to fold.
        groups = target.compute_units * _GPU_GROUPS_PER_UNIT * (_GPU_WAVES if rows.lie_along else 1)
        wanted = groups * (group // lanes) // rows.total
        rounds = min(max(ceil_div(length, lanes * max(wanted, 1)), _GPU_FEWEST_ROUNDS), _GPU_MOST_ROUNDS)
        unroll = _GPU_ROUNDS_PER_LANE if rows.work <= 100 else 1
        if rows.is_simple and length >= _GPU_UNROLL // 2 * lanes:
            unroll = _GPU_UNROLL if length >= _GPU_UNROLL * lanes else _GPU_UNROLL // 2
        chunk = power_of_two(rounds) * lanes if may_split else length
        return _Form("row_groups.cl", chunk, lanes, {"group": group, "unroll": unroll})

    streams = 1 if rows.is_small or rows.symbols.has_opaque or rows.names.layers > 1 else _CPU_STREAMS
    if not rows.is_small and not rows.lie_along and rows.names.x.length >= _CPU_FEWEST_COLUMNS:
        itemsizes = sum(value.dtype.itemsize for each in rows.passes for value, _ in each.folds)
        calls = sum(
            bool(statement.call) for each in rows.passes for statement in each.region.general.statements
        )
        block = max(_CPU_COLUMN_BYTES // power_of_two(itemsizes * (1 + 3 * calls)), _CPU_FEWEST_COLUMNS)
        width = min(rows.names.x.length, block if may_split else max(block // 16, _CPU_FEWEST_COLUMNS))
        skeleton_name, tasks, least = "row_columns.cl", rows.total // width, _CPU_TASK // width
        gaps = {"block": block, "streams": streams}
    else:
        lanes = _CPU_LANES if rows.names.y.length >= 2 * _CPU_LANES else min(_CPU_FEWEST_LANES, _CPU_LANES)
        if rows.is_ordered or rows.is_small or rows.names.y.length < lanes:
            lanes = streams = 1
        least = _CPU_TASK // power_of_two(rows.work // 16)
        skeleton_name, tasks, width = "row_lanes.cl", rows.total, ceil_div(least, length + 1)
        gaps = {"lanes": lanes, "block": max(lanes, 16) if lanes == 1 else lanes, "streams": streams}
    # A row is split only as far as it takes to keep every core busy.
    splits = ceil_div(target.compute_units * _CPU_TASKS_PER_UNIT, tasks) if may_split else 1
    return _Form(skeleton_name, max(power_of_two(ceil_div(length, splits)), least), width, gaps)


def _gpu_group(rows: _Rows, target: Target) -> int:
    shared = sum(value.dtype.itemsize for each in rows.passes for value, _ in each.folds)
    return min(_GPU_GROUP, target.group, max(power_of_two(target.local_memory // shared + 1) // 4, 1))


def _launches(rows: _Rows, form: _Form, finish: Body, target: Target) -> list[Launch]:
    symbols, names, by_columns = rows.symbols, rows.names, form.skeleton == "row_columns.cl"
    passes, arrays, elements = [], "", list[str]()
    if target.is_gpu:
        arrays, elements = _blocks.passes(
            [each.region.general for each in rows.passes], names, form.gaps["unroll"]
        )
    for number, (region, folds) in enumerate(rows.passes):
        if target.is_gpu:
            element = elements[number]
        else:
            element = _blocks.run(region, names, names.x if by_columns else names.y, form.gaps["block"])
        gaps: dict[str, object] = {
            "element": element,
            "locate": names.locate("w"),
            "layered": int(names.layers > 1),
            "is_kept": int(rows.is_kept),
        }
        gaps |= {"has_folds": len(folds), "is_followed": int(number + 1 < len(rows.passes))}
        gaps |= form.gaps
        if not target.is_gpu:
            # Stores of several streams might overlap, for all that a compiler knows.
            stores = sum(not statement.name for statement in region.general.statements) > len(folds)
            is_simple = region.general.work <= _SIMPLE_STATEMENTS and not _blocks.has_calls(region)
            if stores or region.bounds or not is_simple:
                gaps["streams"] = 1
            gaps["plain"] = "" if gaps["streams"] == 1 else _blocks.plain(region.general, names)
        passes.append(skeleton(form.skeleton, symbols, gaps, folds, part=1))
    folds = [fold for each in rows.passes for fold in each.folds]
    gaps = {
        "passes": "\n".join(passes),
        "finish": "const index_t y = 0;\n" + _blocks.plain(finish, names),
        "locate": names.locate("z"),
        "arrays": arrays,
    }
    shape: dict[str, int] = {}
    if target.is_gpu:
        tasks = form.gaps["group"] // form.width
        shape = {"lane_bits": form.width.bit_length() - 1, "task_bits": tasks.bit_length() - 1}
        shape["lanes_adjacent"] = int(rows.lie_along)
        # Compiled in, they spare each load the arithmetic on its address.
        is_fixed = rows.is_kept or (len(rows.passes) == 1 and rows.total * rows.length >= _GPU_LARGE)
        gaps |= {f"given_{name}": str(size) if is_fixed else f"any_{name}" for name, size in shape.items()}
    text = skeleton(form.skeleton, symbols, gaps | form.gaps, folds)
    lane = "" if target.is_gpu else "[0]" if form.gaps.get("lanes") == 1 else "[slot]"
    text = text.replace("$lane", lane).replace("$column", "[slot]" * by_columns)

    splits = ceil_div(rows.length, form.chunk)
    sizes = {"width": names.x.length, "height": names.y.length, "length": rows.length, "rows": rows.total}
    sizes |= {"chunk": form.chunk, "splits": splits}
    if not target.is_gpu:
        columns = ceil_div(names.x.length, form.width)
        sizes |= {"tile_width": form.width, "tile_columns": columns}
        return launches(symbols, text, sizes, [(columns * splits * names.planes, 1, {})], narrow=False)
    group = form.gaps["group"]
    sizes |= {f"any_{name}": size for name, size in shape.items()}
    groups = ceil_div(rows.total * splits, tasks)
    parts = short_launches(groups, group, rows.total * rows.length * rows.work, target.compute_units)
    return launches(
        symbols, text, sizes, parts, narrow=max(rows.total, form.chunk) * (splits + group) < 1 << 30
    )
