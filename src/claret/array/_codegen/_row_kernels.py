"""Kernels that pass over each row once or several times, and reduce it.

Where there are too few rows to occupy the device, a single pass is split into chunks. Their results are folded by a
second kernel, or by the work-group that finishes last.
"""

from __future__ import annotations

from typing import NamedTuple

from claret.array._codegen import _blocks, _loops
from claret.array._codegen._loops import Axis, Names, Region
from claret.array._codegen._lowering import Body, Statement
from claret.array._codegen._rows import SIMPLE_STATEMENTS, Pass, Rows, lower_rows
from claret.array._codegen._shapes import Target, ceil_div, power_of_two
from claret.array._codegen._source import Launch, launches, short_launches, skeleton
from claret.array._planning._graph import Value
from claret.array._planning._grouping import Kernel
from claret.programs.types._dtypes import DType

_GPU_GROUP = 256
_GPU_GROUPS_PER_UNIT = 8
_GPU_WAVES = 8
_GPU_COLUMNS = 128
_GPU_FEWEST_ROUNDS = 32
_GPU_ROUNDS_PER_LANE = 4
_GPU_UNROLL = 8
_GPU_PARTS = 8
_GPU_KEPT_ROUNDS = 16
_GPU_FEWEST_LANES = 8
_GPU_SPARE_LANES = 64
_GPU_MANY_LOADS = 5
_GPU_MOST_UNROLLED_WORK = 100
_GPU_LARGE = 1 << 22
# Some drivers cut a work-item short after 65535 rounds of its loops, and displays stall while it runs.
_GPU_MOST_ROUNDS = 1 << 14
_CPU_TASKS_PER_UNIT = 8
_CPU_TASK = 1 << 16
_CPU_LANES = 64
_CPU_FEWEST_LANES = 16
_CPU_COLUMN_BYTES = 1 << 14
_CPU_STREAMS = 4
_CPU_CACHED_ROW = 1 << 14
_CPU_FEWEST_COLUMNS = 8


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
    rows, finish, further = lower_rows(kernel, set(), target)
    short = _loops.short_loops([*further, rows.names.x, Axis((), rows.length)], rows.work) - {-1}
    if short and target.unrolls and not rows.is_small and (rows.symbols.has_costly or not target.is_gpu):
        rows, finish, further = lower_rows(kernel, short, target)
    if target.is_gpu and _fits_registers(rows, target):
        rows, finish, further = lower_rows(kernel, rows.symbols.unrolled, target, is_kept=True)
    form = _form(rows, target, may_split=len(rows.passes) == 1)
    splits = ceil_div(rows.length, form.chunk)
    if splits == 1:
        return _launches(rows, form, finish, target), []

    symbols, [(_, folds)] = rows.symbols, rows.passes
    row_stride, split_stride = map(symbols.size, (splits, 1) if rows.lie_along else (1, rows.total))
    is_one_launch = (
        target.has_device_fence
        and rows.total == 1
        and form.width == form.gaps.get("group")
        and len(short_launches(splits, form.width, rows.length * rows.work, target.compute_units)) == 1
    )
    before = "" if is_one_launch else f"(z * width + x) * {row_stride} + {split_stride} * "
    write, read = Body(symbols, {}, False), Body(symbols, {}, False)
    for number, (value, copy) in enumerate(folds, first_temporary):
        functions, stem = symbols.accumulator(value), symbols.named("r", (value, copy))
        pointers = [symbols.pointer(~number, value.dtype, writable) for writable in (True, False)]
        if is_one_launch:
            pointers = [f"((volatile global {functions.type} *){pointers[0]})"] * 2
        write.add(Statement(f"{pointers[0]}[{before}split] = {stem}total$column;"))
        element = read.define(functions.type, f"{pointers[1]}[{before}y]")
        read.add(Statement(f"{stem}part$lane = {functions.combine}({stem}part$lane, {element});"))
    temporaries = [(value.dtype, rows.total * splits) for value, _ in folds]
    if is_one_launch:
        return _launches(rows, form, finish, target, (write, read)), temporaries
    found = _launches(rows, form, write, target)
    names = Names(symbols, rows.names.x, Axis((-9,), splits), further, [], "" if rows.is_small else "none")
    rest = rows._replace(names=names, passes=[Pass(Region(read, None, {}), folds)], is_small=True)
    return found + _launches(rest, _form(rest, target, may_split=False), finish, target), temporaries


def _fits_registers(rows: Rows, target: Target) -> bool:
    is_plain = rows.lie_along and rows.names.layers == 1 and not (rows.is_small or rows.is_ordered)
    is_short = 2 * _GPU_FEWEST_LANES <= rows.length <= _gpu_group(rows, target) * _GPU_KEPT_ROUNDS
    return len(rows.passes) > 1 and is_plain and is_short and rows.work <= _GPU_MOST_UNROLLED_WORK


def _form(rows: Rows, target: Target, may_split: bool) -> _Form:
    length = rows.length
    may_split = may_split and rows.total * length * (1 + rows.work // 16) > target.one_group
    if target.is_gpu:
        group = _gpu_group(rows, target)
        if rows.is_kept:
            lanes = max(power_of_two(ceil_div(length, _GPU_KEPT_ROUNDS)), min(_GPU_FEWEST_LANES, group))
            if _GPU_SPARE_LANES <= lanes < group:
                lanes *= 2  # Half the rounds run as fast, and build sooner.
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
        unroll = _GPU_ROUNDS_PER_LANE if rows.work <= _GPU_MOST_UNROLLED_WORK else 1
        if rows.names.layers > 1 and rows.loads >= _GPU_MANY_LOADS:
            unroll = min(unroll, 2)  # Enough loads are under way, and more would only slow the build.
        is_among_pairs = unroll > 2 and rows.total * length >= 16 * rows.symbols.reach
        if (rows.is_simple or is_among_pairs) and length >= _GPU_UNROLL * lanes:
            unroll = _GPU_UNROLL
        chunk = power_of_two(rounds) * lanes if may_split else length
        return _Form("row_groups.cl", chunk, lanes, {"group": group, "unroll": unroll})

    is_one_stream = (
        rows.is_small or rows.symbols.has_opaque or rows.names.layers > 1 or _is_fetched_ahead(rows)
    )
    streams = 1 if is_one_stream else _CPU_STREAMS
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


def _gpu_group(rows: Rows, target: Target) -> int:
    shared = sum(value.dtype.itemsize for each in rows.passes for value, _ in each.folds)
    return min(_GPU_GROUP, target.group, max(power_of_two(target.local_memory // shared + 1) // 4, 1))


def _launches(
    rows: Rows, form: _Form, finish: Body, target: Target, parts: tuple[Body, Body] | None = None
) -> list[Launch]:
    """With `parts`, the bodies that write and fold the results of the chunks, the last work-group folds them."""
    symbols, names = rows.symbols, rows.names
    gaps, sizes = _gpu_gaps(rows, form, parts) if target.is_gpu else ({"passes": _cpu_passes(rows, form)}, {})
    gaps |= {"finish": "const index_t y = 0;\n" + _blocks.plain(finish, names), "locate": names.locate("z")}
    text = skeleton(form.skeleton, symbols, gaps | form.gaps, [f for each in rows.passes for f in each.folds])
    lane = "" if target.is_gpu else "[0]" if form.gaps.get("lanes") == 1 else "[slot]"
    text = text.replace("$lane", lane).replace("$column", "[slot]" * (form.skeleton == "row_columns.cl"))

    splits = ceil_div(rows.length, form.chunk)
    sizes |= {"width": names.x.length, "height": names.y.length, "length": rows.length, "rows": rows.total}
    sizes |= {"chunk": form.chunk, "splits": splits}
    ends = {"width": names.x, "rows": names.x} if names.planes == 1 else {}
    ends |= {"length": names.y} if names.layers == 1 and not rows.is_kept else {}
    if not target.is_gpu:
        columns = ceil_div(names.x.length, form.width)
        sizes |= {"tile_width": form.width, "tile_columns": columns}
        return launches(symbols, text, sizes, [(columns * splits * names.planes, 1, {})], False, ends)
    group = form.gaps["group"]
    groups = ceil_div(rows.total * splits, group // form.width)
    grids = short_launches(groups, group, rows.total * rows.length * rows.work, target.compute_units)
    narrow = max(rows.total, form.chunk) * (splits + group) < 1 << 30
    may_turn = groups * group >= 2 * target.wave
    return launches(symbols, text, sizes, grids, narrow, ends, parts is not None, may_turn)


def _pass_gaps(rows: Rows, form: _Form, number: int) -> dict[str, object]:
    return {
        "locate": rows.names.locate("w"),
        "layered": int(rows.names.layers > 1),
        "has_folds": len(rows.passes[number].folds),
        "is_followed": int(number + 1 < len(rows.passes)),
        **form.gaps,
    }


def _cpu_passes(rows: Rows, form: _Form) -> str:
    names, texts = rows.names, []
    axis = names.x if form.skeleton == "row_columns.cl" else names.y
    for number, (region, folds) in enumerate(rows.passes):
        gaps = _pass_gaps(rows, form, number)
        gaps["element"] = _blocks.run(region, names, axis, form.gaps["block"])
        # Stores of several streams might overlap, for all that a compiler knows.
        stores = sum(not statement.name for statement in region.general.statements) > len(folds)
        is_simple = region.general.work <= SIMPLE_STATEMENTS and not _blocks.has_calls(region)
        if stores or region.bounds or not is_simple:
            gaps["streams"] = 1
        gaps["prefetches"] = _next_row(rows) if number == 1 and _is_fetched_ahead(rows) else ""
        gaps["plain"] = "" if gaps["streams"] == 1 else _blocks.plain(region.general, names)
        texts.append(skeleton(form.skeleton, rows.symbols, gaps, folds, part=1))
    return "\n".join(texts)


def _is_fetched_ahead(rows: Rows) -> bool:
    """On a CPU, the later passes over a row find it in the cache, and would leave the memory idle."""
    is_plain = rows.lie_along and rows.names.layers == 1 and not rows.is_small
    return len(rows.passes) > 1 and is_plain and _CPU_FEWEST_LANES <= rows.length <= _CPU_CACHED_ROW


def _next_row(rows: Rows) -> str:
    """Asks for the cache lines that the next row has in the places from `first` on."""
    names, lines = rows.names, dict[Value, str]()
    for each in rows.passes:
        for array, element, number in filter(None, (one.place for one in each.region.general.statements)):
            mark = rows.symbols.marks[number]
            along, across = (mark.position.slope(axis.loops[-1]) for axis in (names.y, names.x))
            if along == 1 and across and not mark.names:
                loop = f"for (index_t y = first; y < first + count; y += {max(64 // mark.itemsize, 1)})"
                lines.setdefault(
                    array, f"{loop} prefetch((global const uchar *)&{element.format(f'#{number}#')}, 1);"
                )
    return names.text("\n".join(lines.values()))


def _gpu_gaps(
    rows: Rows, form: _Form, parts: tuple[Body, Body] | None
) -> tuple[dict[str, object], dict[str, int]]:
    """The gaps of the kernel, and the sizes that they name."""
    names, texts = rows.names, []
    bodies = [each.region.general for each in rows.passes]
    arrays, elements = _blocks.passes(bodies, names, form.gaps["unroll"])
    # Compiled in, the group's shape spares each load the arithmetic on its address.
    is_fixed = rows.is_kept or parts or (len(rows.passes) == 1 and rows.total * rows.length >= _GPU_LARGE)
    # Unrolling the tree slows the build, and pays only where a lane has little else to do.
    is_brief = is_fixed and min(form.chunk, rows.length) < _GPU_UNROLL * form.width
    levels = form.width.bit_length() if is_brief else 1
    for number, (_, folds) in enumerate(rows.passes):
        gaps = _pass_gaps(rows, form, number) | {"element": elements[number], "is_kept": int(rows.is_kept)}
        gaps["tree"] = skeleton("row_tree.cl", rows.symbols, {"levels": levels}, folds)
        texts.append(skeleton(form.skeleton, rows.symbols, gaps, folds, part=1))
    if parts:
        write, read = (_blocks.plain(body, names) for body in parts)
        is_long = rows.length >= _GPU_PARTS * form.width * form.chunk and len(folds) == 1
        unroll = _GPU_PARTS if is_long else 2 if rows.length > form.width * form.chunk else 1
        gaps = {"write": write, "read": read, "unroll": unroll, "tree": gaps["tree"]}
        texts.append(skeleton("row_parts.cl", rows.symbols, gaps, folds))

    tasks = form.gaps["group"] // form.width
    shape = {"lane_bits": form.width.bit_length() - 1, "task_bits": tasks.bit_length() - 1}
    shape["lanes_adjacent"] = int(rows.lie_along)
    gaps = {f"given_{name}": str(size) if is_fixed else f"any_{name}" for name, size in shape.items()}
    gaps |= {"passes": "\n".join(texts), "arrays": arrays, "has_planes": int(names.has_planes)}
    # A division holds back a work-item's first load, and slows the build.
    gaps["split"] = "task" if parts else "task >= rows" if rows.is_kept else "task / rows"
    gaps["rows"] = "1" if parts else "rows"
    return gaps, {f"any_{name}": size for name, size in shape.items()}
