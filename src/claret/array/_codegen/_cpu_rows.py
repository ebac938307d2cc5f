"""How a CPU walks rows: a work-item reads along some, or across a block of them."""

from __future__ import annotations

from claret.array._codegen import _blocks
from claret.array._codegen._rows import CACHE_LINE, SIMPLE_STATEMENTS, Form, Rows, pass_gaps
from claret.array._codegen._shapes import Target, ceil_div, power_of_two
from claret.array._codegen._source import skeleton
from claret.array._planning._graph import Value

_TASKS_PER_UNIT = 8
_TASK = 1 << 16
_LANES = 64
_FEWEST_LANES = 16
_COLUMN_BYTES = 1 << 14
_STREAMS = 4
_CACHED_ROW = 1 << 14
_FEWEST_COLUMNS = 8


def form_of(rows: Rows, target: Target, may_split: bool) -> Form:
    length = rows.length
    is_one_stream = (
        rows.is_small or rows.symbols.has_opaque or rows.names.layers > 1 or _is_fetched_ahead(rows)
    )
    streams = 1 if is_one_stream else _STREAMS
    if not rows.is_small and not rows.lie_along and rows.names.x.length >= _FEWEST_COLUMNS:
        itemsizes = sum(value.dtype.itemsize for each in rows.passes for value, _ in each.folds)
        calls = sum(
            bool(statement.call) for each in rows.passes for statement in each.region.general.statements
        )
        block = max(_COLUMN_BYTES // power_of_two(itemsizes * (1 + 3 * calls)), _FEWEST_COLUMNS)
        width = min(rows.names.x.length, block if may_split else max(block // 16, _FEWEST_COLUMNS))
        skeleton_name, tasks, least = "row_columns.cl", rows.total // width, _TASK // width
        gaps = {"block": block, "streams": streams}
    else:
        lanes = _LANES if rows.names.y.length >= 2 * _LANES else min(_FEWEST_LANES, _LANES)
        if rows.is_ordered or rows.is_small or rows.names.y.length < lanes:
            lanes = streams = 1
        least = _TASK // power_of_two(rows.work // 16)
        skeleton_name, tasks, width = "row_lanes.cl", rows.total, ceil_div(least, length + 1)
        gaps = {"lanes": lanes, "block": max(lanes, 16) if lanes == 1 else lanes, "streams": streams}
    # A row is split only as far as it takes to keep every core busy.
    splits = ceil_div(target.compute_units * _TASKS_PER_UNIT, tasks) if may_split else 1
    return Form(skeleton_name, max(power_of_two(ceil_div(length, splits)), least), width, gaps)


def passes(rows: Rows, form: Form) -> str:
    names, texts = rows.names, []
    axis = names.x if form.skeleton == "row_columns.cl" else names.y
    for number, (region, folds) in enumerate(rows.passes):
        gaps = pass_gaps(rows, form, number)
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
    """The later passes over a row find it in the cache, and would leave the memory idle."""
    is_plain = rows.lie_along and rows.names.layers == 1 and not rows.is_small
    return len(rows.passes) > 1 and is_plain and _FEWEST_LANES <= rows.length <= _CACHED_ROW


def _next_row(rows: Rows) -> str:
    """Asks for the cache lines that the next row has in the places from `first` on."""
    names, lines = rows.names, dict[Value, str]()
    for each in rows.passes:
        for array, element, number in filter(None, (one.place for one in each.region.general.statements)):
            mark = rows.symbols.marks[number]
            along, across = (mark.position.slope(axis.loops[-1]) for axis in (names.y, names.x))
            if along == 1 and across and not mark.names:
                loop = (
                    f"for (index_t y = first; y < first + count; y += {max(CACHE_LINE // mark.itemsize, 1)})"
                )
                lines.setdefault(array, f"{loop} {_blocks.prefetch(element.format(f'#{number}#'))}")
    return names.text("\n".join(lines.values()))
