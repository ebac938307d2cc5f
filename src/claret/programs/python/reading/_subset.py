"""Refuses the syntax that a device cannot run."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from claret.programs.python.reading._source import Source

_SUPPORTED = (
    *(ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Pass, ast.Assert, ast.Return),
    *(ast.If, ast.While, ast.For, ast.Break, ast.Continue),
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Tuple, ast.Call, ast.Starred, ast.keyword),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.JoinedStr, ast.FormattedValue),
)
_REFUSALS: list[tuple[tuple[type[ast.AST], ...], str, str]] = [
    ((ast.List,), "a list", "use a tuple, or cl.scratch(count, dtype) for values that change"),
    ((ast.Dict, ast.Set), "a dict or set", "use a tuple, or cl.scratch(count, dtype)"),
    ((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), "a comprehension", "write a for loop"),
    ((ast.Slice,), "a slice", "loop over the elements, or take the slice before the loop"),
    ((ast.Lambda, ast.FunctionDef, ast.ClassDef), "a definition", "define it before the loop"),
    ((ast.Import, ast.ImportFrom), "an import", "import it at the top of the file"),
    ((ast.Try, ast.TryStar), "`try`", "test the condition with `if`"),
    ((ast.Raise,), "`raise`", 'write `assert condition, "message"`'),
    ((ast.With,), "`with`", "put the `with` around the loop"),
    ((ast.Global, ast.Nonlocal), "changing a variable of another scope", "write into an array"),
    ((ast.NamedExpr,), "`:=`", "assign in a statement of its own"),
    ((ast.Match,), "`match`", "use `if` and `elif`"),
    ((ast.Delete,), "`del`", "leave it out"),
    ((ast.Yield, ast.YieldFrom), "`yield`", "write the values into an array"),
]


def check(source: Source, nodes: Iterable[ast.AST]) -> None:
    for node in nodes:
        if not hasattr(node, "lineno"):  # An operator.
            continue
        if not isinstance(node, _SUPPORTED):
            what, cure = next(
                (each[1:] for each in _REFUSALS if isinstance(node, each[0])),
                ("this", "do it before the loop"),
            )
            raise source.place(node).error(f"{what} is not supported in a kernel: {cure}")
        check(source, children(node))


def children(node: ast.AST) -> list[ast.AST]:
    """Without annotations, which are never evaluated."""
    return [each for each in ast.iter_child_nodes(node) if each is not getattr(node, "annotation", None)]
