"""Statements for several neighbouring elements at once, as a sequence of loops.

A CPU's compiler vectorises no loop that calls a mathematical function, but the function itself takes vectors. On a
GPU, all loads should be under way before the first is needed. So a loop is cut into stages, and what passes from one
to the next goes through a private array.
"""

from __future__ import annotations

import re

from claret.array._codegen._loops import Axis, Names, Region
from claret.array._codegen._lowering import Body, Statement

_VARIABLE = re.compile(r"\bv\d+_")
_WIDTH = 16
_LARGE_ANGLES = """#ifdef CLARET_LARGE_ANGLES_SPOIL_VECTORS
for (index_t k = 0; k < {0}; k += {4})
if (any(fabs(vload{4}(0, {1}all + k)) >= 0x1p23f))
for (index_t one = k; one < k + {4}; one++) {2}all[one] = {3}({1}all[one]);
#endif"""


def plain(body: Body, names: Names) -> str:
    return names.text("\n".join(statement.text for statement in body.statements))


def prefetch(element: str) -> str:
    return f"prefetch((global const uchar *)&{element}, 1);"


def has_calls(region: Region) -> bool:
    return any(
        statement.call for body in region[:2] if isinstance(body, Body) for statement in body.statements
    )


def loads_first(body: Body, names: Names, header: str, length: int) -> str:
    """For a GPU. `header` opens a loop over `k`."""
    statements, uses = _rendered([body], names)
    early: set[str] = set()
    for statement, used in zip(statements, uses, strict=True):
        if statement.is_load and used <= early:
            early.add(statement.name)
    return _staged(
        statements, uses, [0 if each.name in early else 2 for each in statements], header, length, ""
    )


def passes(bodies: list[Body], names: Names, length: int) -> tuple[str, list[str]]:
    """For a GPU, where each body continues from the one before: the private arrays, and the code of each."""
    stages = [number for number, body in enumerate(bodies) for _ in body.statements]
    arrays, texts = _cut(*_rendered(bodies, names), stages, length)
    return "\n".join(arrays), [texts.get(number, "") for number in range(len(bodies))]


def run(region: Region, names: Names, axis: Axis, length: int) -> str:
    """For a CPU: the `count` elements along an axis from `first`, at most `length` if there are calls."""
    variable = "x" if axis == names.x else "y"
    if region.interior is None:
        return _vectorised(region.general, names, variable, length, "0", "count")
    size, inner = region.general.symbols.size, region.bounds.get(axis.loops[-1])
    start, end = (f"{size(bound)} - first" for bound in inner) if inner else ("0", "count")
    return "\n".join([
        f"const int is_inside = {names.within(region.bounds, {variable: ''}, {})};",
        f"const index_t low = is_inside ? min(max((index_t)({start}), (index_t)0), count) : count;",
        f"const index_t high = min(max((index_t)({end}), low), count);",
        _vectorised(region.interior, names, variable, length, "low", "high"),
        "for (int side = low == 0; side < 1 + (high < count); side++)",
        _vectorised(region.general, names, variable, length, "(side ? high : 0)", "(side ? count : low)"),
    ])  # fmt: skip


def _vectorised(body: Body, names: Names, variable: str, length: int, start: str, end: str) -> str:
    statements, uses = _rendered([body], names)
    # Calls run as early as they can, in the odd stages, and all else as late.
    ready: dict[str, int] = {}
    for statement, used in zip(statements, uses, strict=True):
        ready[statement.name] = max((ready[name] for name in used), default=0) + 2 * bool(statement.call)
    last = max((ready[statement.name] for statement in statements if statement.call), default=0)
    needed: dict[str, int] = {}
    stages = []
    for statement, used in zip(reversed(statements), reversed(uses), strict=True):
        stage = ready[statement.name] - 1 if statement.call else needed.get(statement.name, last)
        stages.append(stage)
        needed |= {name: min(needed.get(name, last), stage - stage % 2) for name in used}
    header = (
        f"for (index_t k = 0; k < span; k++) {{\nconst index_t slot = skip + k, {variable} = first + slot;"
    )
    if length > _WIDTH and (last or variable == "y"):
        # A compiler's own choice, several vectors a round, may leave all of a short loop to its scalar remainder.
        header = f"#pragma clang loop vectorize_width({_WIDTH}) interleave_count(1)\n{header}"
    loops = _staged(statements, uses, stages[::-1], header, length, "span")
    return f"{{\nconst index_t skip = {start}, span = {end} - skip;\n{loops}\n}}"


def _rendered(bodies: list[Body], names: Names) -> tuple[list[Statement], list[set[str]]]:
    statements = [each._replace(text=names.text(each.text)) for body in bodies for each in body.statements]
    defined = {statement.name for statement in statements}
    return statements, [
        defined.intersection(_VARIABLE.findall(each.text)) - {each.name} for each in statements
    ]


def _staged(
    statements: list[Statement], uses: list[set[str]], stages: list[int], header: str, length: int, count: str
) -> str:
    lines, texts = _cut(statements, uses, stages, length + (-length % _WIDTH if count else 0))
    for stage in sorted(set(stages)):
        if stage % 2:
            for statement in (each for each, own in zip(statements, stages, strict=True) if own == stage):
                function, *arguments = statement.call
                # Whatever lies past the end might send the function down a slow path.
                padding = " ".join(f"{name}all[k] = 1;" for name in arguments)
                vectors = ", ".join(f"vload{_WIDTH}(0, {name}all + k)" for name in arguments)
                lines.append(f"for (index_t k = {count}; k % {_WIDTH}; k++) {{ {padding} }}")
                lines.append(f"for (index_t k = 0; k < {count}; k += {_WIDTH})")
                lines.append(f"vstore{_WIDTH}({function}({vectors}), 0, {statement.name}all + k);")
                if function in ("sin", "cos", "tan") and statement.type == "float":
                    lines.append(_LARGE_ANGLES.format(count, arguments[0], statement.name, function, _WIDTH))
        else:
            lines += header, texts[stage], "}"
    return "\n".join(lines)


def _cut(
    statements: list[Statement], uses: list[set[str]], stages: list[int], length: int
) -> tuple[list[str], dict[int, str]]:
    """The declarations of the private arrays, and the code of each stage for the element `k`."""
    homes = {statement.name: stage for statement, stage in zip(statements, stages, strict=True)}
    passed = {name for used, stage in zip(uses, stages, strict=True) for name in used if homes[name] != stage}
    types = {statement.name: statement.type for statement in statements if statement.name in passed}
    texts = {}
    for stage in set(stages):
        own = [number for number, each in enumerate(stages) if each == stage]
        taken = {name for number in own for name in uses[number] if homes[name] != stage}
        lines = [f"const {kind} {name} = {name}all[k];" for name, kind in types.items() if name in taken]
        lines += [statements[number].text for number in own]
        lines += [f"{name}all[k] = {name};" for name in types if homes[name] == stage]
        texts[stage] = "\n".join(lines)
    return [f"{kind} {name}all[{length}];" for name, kind in types.items()], texts
