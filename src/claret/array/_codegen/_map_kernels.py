"""Kernels in which each work-item computes its elements by itself."""

from __future__ import annotations

import math

from claret.array._codegen import _blocks, _loops
from claret.array._codegen._loops import NO_AXIS, Axis, Bounds, Names, Region
from claret.array._codegen._lowering import Body, Symbols
from claret.array._codegen._shapes import Target, ceil_div, power_of_two
from claret.array._codegen._source import Launch, launches, short_launches, skeleton
from claret.array._planning._graph import Value
from claret.array._planning._grouping import Kernel

_GPU_GROUP = 256
_GPU_ITEMS = 4
_FEWEST_WAVES = 4
_GPU_MOST_WORK = 400
_GPU_MOST_LOADS = 48
_GPU_LIGHT_WORK = 40
_GPU_LIGHT_LOADS = 8
_GPU_FEWEST_LANES = 64
_GPU_TRANSPOSED_LANES = 16
_CPU_RUN = 1 << 14
_CPU_BLOCK = 256
_CPU_TRANSPOSED_TILE = 16
_CPU_GROUP = 4096
_WORTHWHILE_PLANE = 256
_WORTHWHILE_ROW = 64


def map_launches(kernel: Kernel, target: Target) -> list[Launch]:
    """Loops that the kernel reduces over are short. They are unrolled, or run within the reductions."""
    is_small = math.prod(kernel.shape) <= _loops.SMALL
    symbols, region, further = _lower(kernel, set(kernel.reduced), is_small)
    gains = symbols.has_costly or region.bounds or not target.is_gpu or "join" in symbols.step_names
    if (
        gains
        and target.unrolls
        and not is_small
        and (short := _loops.short_loops(further, len(region.general.statements)))
    ):
        symbols, region, further = _lower(kernel, {*kernel.reduced, *short}, is_small)

    x = further.pop() if further else NO_AXIS
    slopes = [
        [mark.position.slope(axis.loops[-1]) for axis in (*further, x)] for mark in _loops.addresses(symbols)
    ]
    is_flat = not further and not (is_small and any(slope not in (0, 1) for [slope] in slopes))
    across = None if is_small else _transposed_axis(slopes)
    y = _take_rows(x, further, across) if further else NO_AXIS
    names = Names(symbols, x, y, further, [], "x" if is_flat or not is_small else "")
    if target.is_gpu:
        return _gpu_tiles(region, names, target, is_flat, across is not None, is_small and not is_flat)
    has_long_rows = is_flat or (not is_small and across is None and x.length >= _WORTHWHILE_ROW)
    # Such a compiler overlaps calls with loads, which stages of a run do not. But it cannot skip the tests at edges.
    calls = symbols.has_opaque or (region.interior is None and _blocks.has_calls(region))
    if calls and has_long_rows and target.vectorises_work_items:
        return _cpu_items(region, names, min(_CPU_GROUP, target.group))
    return _cpu_runs(region, names, is_flat, across is not None)


def _lower(kernel: Kernel, unrolled: set[int], is_small: bool) -> tuple[Symbols, Region, list[Axis]]:
    symbols = Symbols(kernel)
    symbols.unrolled = unrolled

    def lower(bounds: Bounds) -> Body:
        body = Body(symbols, {}, not is_small)
        for value in kernel.outputs:
            # A result without the reduced loops needs no copy for each of their values.
            shape = [
                1 if n in kernel.reduced and not kernel.is_whole(value) else size
                for n, size in enumerate(kernel.shape)
            ]
            for point in _loops.points(shape, unrolled, bounds):
                body.store(value, kernel.index(value, point))
        # A write in place must not come before another copy's load.
        body.statements.sort(key=lambda statement: not statement.name)
        return body

    region = _loops.region(symbols, lower, not is_small)
    # A scatter has no address of its own, and keeps the order of its operands.
    stores = [mark.position for mark in symbols.marks if mark.extent < 0][:1]
    loops = [number for number in range(len(kernel.shape)) if number not in unrolled]
    loops.sort(key=lambda number: [-abs(store.slope(number)) for store in stores])
    return symbols, region, _loops.merged(symbols, loops)


def _transposed_axis(slopes: list[list[int]]) -> int | None:
    """An axis along which some operand is denser than along the last."""
    for *others, last in slopes:
        denser = [number for number, slope in enumerate(others) if 0 < abs(slope) < abs(last)]
        if denser:
            return min(denser, key=lambda number: abs(others[number]))
    return None


def _take_rows(x: Axis, further: list[Axis], preferred: int | None) -> Axis:
    """Remove the axis that makes tiles together with `x`."""
    number = -1 if preferred is None else preferred
    if x.length * further[number].length < _WORTHWHILE_PLANE:
        number = further.index(max(further, key=lambda axis: axis.length))
    return further.pop(number)


def _tiles(names: Names, width: int, height: int) -> tuple[dict[str, int], int]:
    """The sizes for tiles of that shape, and how many there are."""
    columns, rows = ceil_div(names.x.length, width), ceil_div(names.y.length, height)
    sizes = {"width": names.x.length, "height": names.y.length, "tile_width": width, "tile_height": height}
    return sizes | {"tile_columns": columns, "tile_rows": rows}, columns * rows * names.planes


def _gpu_tiles(
    region: Region, names: Names, target: Target, is_flat: bool, is_transposed: bool, is_shared: bool
) -> list[Launch]:
    x, y, symbols, group = names.x, names.y, region.general.symbols, min(_GPU_GROUP, target.group)
    quick = region.interior or region.general
    # Within one wave, a work-item for each element is as fast, and such a kernel builds sooner.
    is_brief = is_shared or (not is_flat and x.length * y.length * names.planes <= target.wave)
    items = 1 if is_brief else _GPU_ITEMS
    loads = sum(statement.is_load for statement in quick.statements)
    # A test for each element spares the build a copy of the statements. But the tests would keep gathers, and
    # pure arithmetic, from overlapping.
    tests_each = region.interior is None and loads > 0 and not symbols.has_gathers
    most_work = _GPU_MOST_WORK + (quick.work if tests_each else 0)  # That copy may go to another element.
    while items > 1 and (items * quick.work > most_work or items * loads > _GPU_MOST_LOADS):
        items //= 2
    lanes = group if is_flat else _lanes(x.length, y.length, group, is_brief, is_transposed)
    rows = group // lanes
    along_x = is_flat or (y.length < rows * items and not is_shared)
    sizes, tiles = _tiles(names, *((lanes * items, rows) if along_x else (lanes, rows * items)))
    sizes |= {"lane_bits": lanes.bit_length() - 1, "step": lanes if along_x else rows}
    sizes |= {"reach": tiles * group * items, "zero": 0}
    step = str(group) if is_flat else "step"
    steps = {"x_step": step if along_x else "0", "y_step": "0" if along_x else step}
    header = (
        f"#pragma unroll\nfor (int k = 0; k < {items}; k++) {{\n"
        f"const index_t x = first_x + k * {steps['x_step']}, y = first_y + k * {steps['y_step']};"
    )
    prefetches = "" if is_flat else _prefetches(quick, names, target.wave * items)
    # With its loads in the cache, a light stencil keeps up with the memory even in the loop for the edges.
    is_light = loads <= _GPU_LIGHT_LOADS and region.general.work <= _GPU_LIGHT_WORK
    if tests_each:
        quick_test, header = "1", f"{header}\nif (x >= width || y >= end_y) continue;"
    elif (
        is_brief
        or (items == 1 and region.interior is None)
        or (target.prefetches and prefetches and is_light)
    ):
        quick_test = "0"
    else:
        inside = names.within(region.bounds, {"x": "first_x", "y": "first_y"}, {"x": "last_x", "y": "last_y"})
        quick_test = f"last_x < width && last_y < end_y && {inside}"
    gaps = {
        **steps,
        # If a compiler knew that the plane stays the same, it would copy the loop for each of the plane's edges.
        "z_step": "zero" if names.has_planes and region.bounds else "0",
        "flat": int(is_flat),
        "has_planes": int(names.has_planes),
        "group": group,
        "items": items,
        "locate": names.locate("z"),
        "quick_test": quick_test,
        "quick": "" if quick_test == "0" else _blocks.loads_first(quick, names, header, items),
        "general": "" if quick_test == "1" else _blocks.plain(region.general, names),
        "prefetches": prefetches,
    }
    text = skeleton("map_tiles.cl", symbols, gaps)
    parts = short_launches(tiles, group, sizes["reach"] * quick.work, target.compute_units)
    may_turn = tiles * group >= 2 * target.wave
    ends = None if prefetches else {"width": x, "height": y}
    return launches(symbols, text, sizes, parts, sizes["reach"] < 1 << 30, ends, may_turn=may_turn)


def _lanes(width: int, height: int, group: int, is_brief: bool, is_transposed: bool) -> int:
    """How many work-items of a group lie side by side in a row."""
    lanes = min(power_of_two(width), group)
    while not is_brief and lanes > _GPU_FEWEST_LANES and -width % lanes > width // 16:
        lanes //= 2  # Or many would lie past the end of each row.
    if is_transposed:
        # Nearly square, so that what one work-item pulls into the cache serves its neighbours.
        # Rows that start within a cache line would waste much of a narrow tile's.
        side = _GPU_TRANSPOSED_LANES * (2 if (width | height) % _GPU_TRANSPOSED_LANES else 1)
        lanes = min(lanes, max(side, group // power_of_two(height)))
    return lanes


def _prefetches(body: Body, names: Names, ahead: int) -> str:
    """Asks for what the work-groups that start next will read of the large arrays: `ahead` elements in all.

    Most loads of a stencil are of the same memory, so they alone keep too few bytes under way to fill the bus.
    """
    symbols, reads, lines = body.symbols, dict[Value, list[tuple[str, int]]](), []
    for source, element, number in filter(None, (each.place for each in body.statements if each.is_load)):
        mark = symbols.marks[number]
        is_dense = mark.position.slope(names.x.loops[-1]) == 1 and not mark.names
        # With narrower elements it is the instructions that take the time.
        if is_dense and mark.itemsize >= 4 and mark.extent >= _FEWEST_WAVES * ahead:
            reads.setdefault(source, []).append((element, number))
    is_stencil = any(len(each) > 1 for each in reads.values())
    firsts = [each[0] for each in reads.values() if is_stencil]
    for element, number in firsts:
        distance = ahead // len(firsts)  # The arrays share the cache.
        position, step = symbols.marks[number].position, symbols.size(distance, "ahead")
        place = f"#{number}# + (first_group < 0 ? -{step} : {step})"
        low, span = symbols.size(position.low), symbols.size(position.high - position.low)
        lines.append(f"if ((unsigned_index_t)({place} - {low}) <= {span})")
        lines.append(_blocks.prefetch(element.format(place)))
    return names.text("\n".join(lines))


def _cpu_runs(region: Region, names: Names, is_flat: bool, is_transposed: bool) -> list[Launch]:
    symbols = region.general.symbols
    run = max(_CPU_RUN // power_of_two(region.general.work // 64), _CPU_BLOCK)
    width = min(names.x.length, run)
    if is_transposed:
        width = min(width, max(run // names.y.length, _CPU_TRANSPOSED_TILE))
    sizes, tiles = _tiles(names, width, max(run // width, 1))
    gaps = {
        "flat": int(is_flat),
        "locate": names.locate("z"),
        "block": _CPU_BLOCK if _blocks.has_calls(region) else _CPU_RUN,
        "run": _blocks.run(region, names, names.x, _CPU_BLOCK),
    }
    text = skeleton("map_runs.cl", symbols, gaps)
    return launches(symbols, text, sizes, [(tiles, 1, {})], False, {"width": names.x, "height": names.y})


def _cpu_items(region: Region, names: Names, group: int) -> list[Launch]:
    symbols, length = region.general.symbols, names.x.length
    gaps = {"locate": names.locate("z"), "general": _blocks.plain(region.general, names)}
    text = skeleton("map_items.cl", symbols, gaps)
    # A guard around the store would halve the speed, so the end of each row gets a launch of its own.
    rest = length % group
    parts = [
        ((width, names.y.length, names.planes), (local, 1, 1), {"first_x": first})
        for first, width, local in [(0, length - rest, group), (length - rest, rest, rest)]
        if width
    ]
    return launches(symbols, text, {}, parts, narrow=False)
