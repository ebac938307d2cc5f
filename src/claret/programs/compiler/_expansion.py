"""Having the driver's own preprocessor expand a source, for structs that macros write.

Each stretch of code between two directives becomes the argument of a macro that expands it and quotes
it. The pieces join into one string, which a kernel copies out.
"""

from __future__ import annotations

import re

from claret.programs.compiler._compiler import Compiler
from claret.programs.source._outline import outline
from claret.programs.source._sources import Unit
from claret.programs.source._text import LITERAL, directives, replace_spans

_HEAD = """\
#define CLARET_QUOTE(code) #code
#define CLARET_EXPAND(code) CLARET_QUOTE(code)
__constant char claret_text[] = ""
"""
# Older compilers have no variadic macros, so parentheses hide the commas. The words mark them as ours.
_OPEN, _CLOSE = "(claret_open ", " claret_close)"
# Mesa prints a warning if an argument is first used inside a loop.
_TAIL = """;
__kernel void claret_expand(__global char *claret_out) {
    claret_out[0] = claret_text[0];
    for (int claret_i = 1; claret_i < sizeof(claret_text) && claret_i < %d; claret_i++)
        claret_out[claret_i] = claret_text[claret_i];
}
"""
_MAX_BYTES = 4 << 20


def expanded_source(compiler: Compiler, unit: Unit) -> str:
    """The unit as its compiler sees it after preprocessing, on one line and without initializers."""
    files = [file._replace(text=quoted(file.text)) for file in unit.files]
    files[0] = files[0]._replace(text=_HEAD + files[0].text)
    undefine = "".join(f"#undef {word}\n" for word in ("char", "int"))
    unit, suffix = unit._replace(files=tuple(files)), undefine + _TAIL % _MAX_BYTES
    text = (
        compiler.output_of(unit, suffix, "claret_expand", _MAX_BYTES).rstrip(b"\0").decode("utf-8", "replace")
    )
    return text.replace(_OPEN.strip(), " ").replace(_CLOSE.strip(), " ")


def quoted(text: str) -> str:
    """The file with its code turned into string literals, and its directives still at work."""
    code = outline(text).code
    # Tables of numbers would only use up the device's constant memory.
    tables = outline(text).bodies(initializers=True)
    code = replace_spans(code, [(start, end, "0") for start, end in tables if "#" not in code[start:end]])
    pieces = []
    position = depth = 0
    at_ifs: dict[int, int] = {}
    for directive in [*directives(code), None]:
        stretch = code[position : directive.start if directive else None]
        marks = re.findall(rf"{LITERAL}|[()]", stretch)
        after = max(depth + marks.count("(") - marks.count(")"), 0)
        # Inside parentheses the argument has to run on, and compilers obey directives there too.
        if stretch.strip():
            pieces += ["" if depth else f"CLARET_EXPAND({_OPEN}", stretch, "" if after else f"{_CLOSE})"]
        depth = after
        if directive is None:
            break
        position, depth = directive.end, directive.nesting(depth, at_ifs)
        if directive.name != "pragma" or directive.argument == "once":
            pieces.append(f"\n#{directive.name} {directive.argument}\n")
    return "".join(pieces) + "\n"
