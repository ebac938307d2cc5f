"""Finds the text of a function and parses it. Other processes can be sent the text."""

from __future__ import annotations

import ast
import dis
import functools
import hashlib
import inspect
import itertools
import linecache
import tokenize
from collections.abc import Iterable, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from claret.errors import TranslationError
from claret.programs.python.common._errors import TOO_DEEP, Listing, Place

SourceTexts = dict[str, tuple[str, int, tuple[str, ...]]]
"""By a digest of each function's code: its file, and the first line's number and the lines of its text."""

_received: SourceTexts = {}


class Source(NamedTuple):
    listing: Listing
    tree: ast.FunctionDef

    def place(self, node: ast.AST) -> Place:
        return Place(self.listing, node)


def source_of(function: FunctionType) -> Source:
    code = function.__code__
    linecache.lazycache(code.co_filename, function.__globals__)
    # Equal code may stand in different columns.
    return _read(code, code.co_filename, code.co_linetable)


def source_texts(functions: Iterable[FunctionType]) -> SourceTexts:
    """The text of the functions, and of those that they name, for a process that cannot open a notebook's cells."""
    texts, waiting, seen = SourceTexts(), list(functions), set()
    while waiting:
        function = waiting.pop()
        if function in seen or is_library_function(function):
            continue
        seen.add(function)
        try:
            listing, tree = source_of(function)
        except TranslationError:
            continue
        texts[_digest(function.__code__)] = listing.filename, listing.first_line, tuple(listing.lines)
        names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        values = [*(look_up(function, name) for name in names), *(function.__defaults__ or ())]
        waiting += [value for value in values if isinstance(value, FunctionType)]
    return texts


def receive(texts: SourceTexts) -> None:
    _received.update(texts)


def _digest(code: CodeType) -> str:
    """Without the name of the file, which cloudpickle replaces."""
    constants = [each for each in code.co_consts if not isinstance(each, CodeType | frozenset)]
    parts = code.co_name, code.co_firstlineno, code.co_code, code.co_names, code.co_varnames, constants
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def is_library_function(function: FunctionType) -> bool:
    """Whether it is NumPy's or ours, and so not for the user to mend."""
    return str(function.__globals__.get("__name__")).partition(".")[0] in ("numpy", "claret")


def look_up(function: FunctionType, name: str, default: Any = None) -> Any:
    """The present value of a global, built-in or closure variable of the function."""
    for free, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if free == name:
            try:
                return cell.cell_contents
            except ValueError:
                return default
    return function.__globals__.get(name, function.__builtins__.get(name, default))


def compiled(tree: ast.FunctionDef, free_names: Iterable[str], filename: str) -> CodeType:
    """The code of a function that finds those names in a closure. Decorators and defaults are not run."""
    outer: Any = ast.parse(f"def outer({', '.join(free_names)}): pass")
    # Otherwise the function's own name would become a closure variable too.
    outer.body[0].body = [ast.FunctionDef(**{**vars(tree), "name": "<kernel>", "decorator_list": []})]
    module = compile(outer, filename, "exec", dont_inherit=True)
    inner = next(each for each in _nested(next(iter(_nested(module)))) if each.co_name == "<kernel>")
    return inner.replace(co_name=tree.name)


def _nested(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


@functools.lru_cache(maxsize=4096)
def _read(code: CodeType, filename: str, _: bytes) -> Source:
    where = f'  File "{filename}", line {code.co_firstlineno}, in {code.co_name}'
    if _received and (sent := _received.get(_digest(code))) and (source := _parse(code, *sent)):
        return source
    linecache.checkcache(filename)
    lines = linecache.getlines(filename)
    if not lines:
        raise TranslationError(
            f"the source of {code.co_name} cannot be found, as happens with exec, `python -c` and the plain prompt: "
            f"define it in a file, in IPython or in a notebook\n{where}"
        )
    try:
        if source := _parse(code, filename, 1, lines):
            return source
    except RecursionError:
        raise TranslationError(f"{TOO_DEEP}\n{where}") from None
    raise TranslationError(
        f"the source of {code.co_name} has changed since it was imported: reload its module, or restart\n{where}"
    )


def _parse(code: CodeType, filename: str, first_line: int, lines: Sequence[str]) -> Source | None:
    """None if the text is not that of the code."""
    is_lambda = code.co_name == "<lambda>"
    try:
        if not is_lambda:
            lines = inspect.getblock(list(lines[code.co_firstlineno - first_line :]))
            first_line = code.co_firstlineno
        text = "".join(lines)
        # Blank lines and an `if` keep the line numbers and columns of the file.
        opening = "if 1:\n" if text[:1] in (" ", "\t") and first_line > 1 else ""
        module = ast.parse("\n" * (first_line - 1 - bool(opening)) + opening + text)
        for tree in _lambdas(module, code) if is_lambda else _definitions(module, code):
            _mangle(tree, code.co_qualname)
            if _agree(code, compiled(tree, code.co_freevars, code.co_filename)):
                return Source(Listing(filename, code.co_name, first_line, lines), tree)
    except (SyntaxError, tokenize.TokenError):
        pass
    return None


def _mangle(tree: ast.FunctionDef, qualified_name: str) -> None:
    """Within a class, Python reads `self.__x` as `self._Class__x`."""
    scopes = itertools.pairwise(qualified_name.split("."))
    classes = [outer.lstrip("_") for outer, inner in scopes if "<" not in outer and inner != "<locals>"]
    for node in ast.walk(tree) if classes and classes[-1] else ():
        field = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}.get(type(node), "")
        name = getattr(node, field, "")
        if name.startswith("__") and not name.endswith("__"):
            setattr(node, field, f"_{classes[-1]}{name}")


def _definitions(module: ast.Module, code: CodeType) -> list[ast.FunctionDef]:
    return [n for n in ast.walk(module) if isinstance(n, ast.FunctionDef) and n.name == code.co_name][:1]


def _lambdas(module: ast.Module, code: CodeType) -> list[ast.FunctionDef]:
    """Those on the code's line, as definitions. The one that holds most of its instructions comes first."""
    starts = [(line, column) for line, _, column, _ in code.co_positions() if column]

    def instructions_in(node: Any) -> int:
        first, last = (node.body.lineno, node.body.col_offset), (node.end_lineno, node.end_col_offset)
        return sum(first <= start < last for start in starts)

    found = [n for n in ast.walk(module) if isinstance(n, ast.Lambda) and n.lineno == code.co_firstlineno]
    definitions = []
    for node in sorted(found, key=instructions_in, reverse=True):
        tree: Any = ast.copy_location(ast.parse("def function(): pass").body[0], node)
        tree.args, tree.body = node.args, [ast.copy_location(ast.Return(node.body), node.body)]
        definitions.append(tree)
    return definitions


def _agree(loaded: CodeType, parsed: CodeType) -> bool:
    """Whether they have the same names, numbers and operators. The rest varies with the code around a function."""
    if "@pytest_ar" in loaded.co_names:  # pytest has rewritten its assertions.
        return True
    if set(loaded.co_names) != set(parsed.co_names):
        return False
    same_code = loaded.co_code == parsed.co_code
    return _numbers(loaded) == _numbers(parsed) and (same_code or _operators(loaded) == _operators(parsed))


def _numbers(code: CodeType) -> list[str]:
    return [repr(constant) for constant in code.co_consts if isinstance(constant, int | float | complex)]


def _operators(code: CodeType) -> list[str]:
    return [each.argrepr for each in dis.get_instructions(code) if each.opname in ("BINARY_OP", "COMPARE_OP")]
