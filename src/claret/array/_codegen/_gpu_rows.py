"""How a GPU walks rows: some lanes of a work-group share each."""

from __future__ import annotations

from claret.array._codegen import _blocks
from claret.array._codegen._lowering import Body
from claret.array._codegen._rows import Form, Rows, pass_gaps
from claret.array._codegen._shapes import Target, ceil_div, power_of_two
from claret.array._codegen._source import skeleton

_GROUP = 256
_GROUPS_PER_UNIT = 8
_WAVES = 8
_COLUMNS = 128
_FEWEST_ROUNDS = 32
_ROUNDS_PER_LANE = 4
_UNROLL = 8
_PARTS = 8
_PARTS_PER_LANE = 4
_MOST_PARTS_ONE_BY_ONE = 8
_KEPT_ROUNDS = 16
_FEWEST_LANES = 8
_SPARE_LANES = 64
_MANY_LOADS = 5
_MOST_UNROLLED_WORK = 100
_LARGE = 1 << 22
# Some drivers cut a work-item short after 65535 rounds of its loops, and displays stall while it runs.
_MOST_ROUNDS = 1 << 14


def fits_registers(rows: Rows, target: Target) -> bool:
    is_plain = rows.lie_along and rows.names.layers == 1 and not (rows.is_small or rows.is_ordered)
    is_short = 2 * _FEWEST_LANES <= rows.length <= _group(rows, target) * _KEPT_ROUNDS
    return len(rows.passes) > 1 and is_plain and is_short and rows.work <= _MOST_UNROLLED_WORK


def form_of(rows: Rows, target: Target, may_split: bool) -> Form:
    length = rows.length
    group = _group(rows, target)
    if rows.is_kept:
        lanes = max(power_of_two(ceil_div(length, _KEPT_ROUNDS)), min(_FEWEST_LANES, group))
        if _SPARE_LANES <= lanes < group:
            # Half the rounds run as fast, and build sooner. No other row then shares the barriers.
            lanes = group = 2 * lanes
        return Form("row_groups.cl", length, lanes, {"group": group, "unroll": ceil_div(length, lanes)})
    most_lanes = group if rows.lie_along else group // min(power_of_two(rows.total), _COLUMNS, group)
    if not may_split:
        # Fewer rows to a group make more groups.
        most_lanes = max(
            most_lanes, min(power_of_two(target.compute_units * 4 * group // rows.total), group // 8)
        )
    rounds = _ROUNDS_PER_LANE * (4 if rows.total >= target.compute_units * 32 and rows.work > 8 else 1)
    lanes = 1 if rows.is_ordered else min(power_of_two(length // rounds), most_lanes)
    if rows.lie_along and not rows.is_ordered:
        lanes = max(lanes, min(power_of_two(length // 2), 32, group) if rounds > _ROUNDS_PER_LANE else 1)
    # With many short groups, few units stand idle at the end. But columns then have many parts to fold.
    groups = target.compute_units * _GROUPS_PER_UNIT * (_WAVES if rows.lie_along else 1)
    wanted = groups * (group // lanes) // rows.total
    # One round of a stencil has enough loads under way, and more would only slow the build.
    is_stencil = rows.names.layers > 1 and rows.loads >= _MANY_LOADS
    fewest = _FEWEST_ROUNDS // 2 if is_stencil else _FEWEST_ROUNDS
    rounds = min(max(ceil_div(length, lanes * max(wanted, 1)), fewest), _MOST_ROUNDS)
    unroll = 1 if is_stencil or rows.work > _MOST_UNROLLED_WORK else _ROUNDS_PER_LANE
    is_among_pairs = unroll > 2 and 0 < 16 * rows.symbols.reach <= rows.total * length
    if (rows.is_simple or is_among_pairs) and length >= _UNROLL * lanes:
        unroll = _UNROLL
    chunk = power_of_two(rounds) * lanes if may_split else length
    return Form("row_groups.cl", chunk, lanes, {"group": group, "unroll": unroll})


def form_of_parts(rows: Rows, target: Target) -> Form:
    """For folding the results of a row's chunks. With many lanes each has a few, and the loop is not unrolled."""
    group = _group(rows, target)
    lanes = 1 if rows.is_ordered else min(power_of_two(rows.length // _PARTS_PER_LANE), group)
    unroll = 1 if rows.length <= _MOST_PARTS_ONE_BY_ONE * lanes else _UNROLL
    return Form("row_groups.cl", rows.length, lanes, {"group": group, "unroll": unroll})


def _group(rows: Rows, target: Target) -> int:
    shared = sum(value.dtype.itemsize for each in rows.passes for value, _ in each.folds)
    return min(_GROUP, target.group, max(power_of_two(target.local_memory // shared + 1) // 4, 1))


def gaps_and_sizes(
    rows: Rows, form: Form, parts: tuple[Body, Body] | None
) -> tuple[dict[str, object], dict[str, int]]:
    """The gaps of the kernel, and the sizes that they name."""
    names, texts = rows.names, []
    bodies = [each.region.general for each in rows.passes]
    arrays, elements = _blocks.passes(bodies, names, form.gaps["unroll"])
    # Compiled in, the group's shape spares each load the arithmetic on its address.
    is_fixed = rows.is_kept or parts or (len(rows.passes) == 1 and rows.total * rows.length >= _LARGE)
    # Unrolling the tree slows the build, and pays only where a lane has little else to do.
    is_brief = is_fixed and min(form.chunk, rows.length) < _UNROLL * form.width
    levels = form.width.bit_length() if is_brief else 1
    for number, (_, folds) in enumerate(rows.passes):
        gaps = pass_gaps(rows, form, number) | {"element": elements[number], "is_kept": int(rows.is_kept)}
        gaps["tree"] = skeleton("row_tree.cl", rows.symbols, {"levels": levels}, folds)
        texts.append(skeleton(form.skeleton, rows.symbols, gaps, folds, part=1))
    if parts:
        write, read = (_blocks.plain(body, names) for body in parts)
        is_long = rows.length >= _PARTS * form.width * form.chunk and len(folds) == 1
        unroll = _PARTS if is_long else 2 if rows.length > form.width * form.chunk else 1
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
