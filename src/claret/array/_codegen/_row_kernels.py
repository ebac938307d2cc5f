"""Kernels that pass over each row once or several times, and reduce it.

Where there are too few rows to occupy the device, a single pass is split into chunks. Their results are folded by a
second kernel, or by the work-group that finishes last.
"""

from __future__ import annotations

from claret.array._codegen import _blocks, _cpu_rows, _gpu_rows, _loops
from claret.array._codegen._loops import Axis, Names, Region
from claret.array._codegen._lowering import Body, Statement
from claret.array._codegen._rows import Form, Pass, Rows, lower_rows
from claret.array._codegen._shapes import Target, ceil_div
from claret.array._codegen._source import Launch, launches, short_launches, skeleton
from claret.array._planning._grouping import Kernel
from claret.programs.types._dtypes import DType


def row_launches(
    kernel: Kernel, target: Target, first_temporary: int
) -> tuple[list[Launch], list[tuple[DType, int]]]:
    """The launches, and the dtype and size of each temporary, which are numbered from `first_temporary`."""
    rows, finish, further = lower_rows(kernel, set(), target)
    short = _loops.short_loops([*further, rows.names.x, Axis((), rows.length)], rows.work) - {-1}
    if short and target.unrolls and not rows.is_small and (rows.symbols.has_costly or not target.is_gpu):
        rows, finish, further = lower_rows(kernel, short, target)
    if target.is_gpu and _gpu_rows.fits_registers(rows, target):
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
    form = _gpu_rows.form_of_parts(rest, target) if target.is_gpu else _form(rest, target, may_split=False)
    return found + _launches(rest, form, finish, target), temporaries


def _form(rows: Rows, target: Target, may_split: bool) -> Form:
    may_split = may_split and rows.total * rows.length * (1 + rows.work // 16) > target.one_group
    return (_gpu_rows.form_of if target.is_gpu else _cpu_rows.form_of)(rows, target, may_split)


def _launches(
    rows: Rows, form: Form, finish: Body, target: Target, parts: tuple[Body, Body] | None = None
) -> list[Launch]:
    """With `parts`, the bodies that write and fold the results of the chunks, the last work-group folds them."""
    symbols, names = rows.symbols, rows.names
    if target.is_gpu:
        gaps, sizes = _gpu_rows.gaps_and_sizes(rows, form, parts)
    else:
        gaps, sizes = {"passes": _cpu_rows.passes(rows, form)}, {}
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
