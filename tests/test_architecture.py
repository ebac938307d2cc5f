"""Imports point down the layers, and `import claret` does nothing."""

import ast
import graphlib

import pytest

from tests.support import ROOT, run_python

LAYERS = ["_registry", "errors", "loader", "_native", "raw", "runtime", "gl", "programs", "array", "parallel"]
LAYERS += ["_public", "__init__", "doctor", "cli", "__main__"]
SOURCE = ROOT / "src"
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((SOURCE / "claret").rglob("*.py"))
}


def layer(module):
    return LAYERS.index(module.split(".")[1] if "." in module else "__init__")


def imports(node, deferred):
    """The modules of ours that are imported on loading, and with `deferred`, anywhere."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names if alias.name in MODULES)
        elif isinstance(child, ast.ImportFrom):
            assert not child.level, "imports are absolute"
            names = [f"{child.module}.{alias.name}" for alias in child.names]
            yield from (
                name if name in MODULES else child.module for name in names if name.startswith("claret.")
            )
        elif deferred or not (
            isinstance(child, ast.FunctionDef)
            or (isinstance(child, ast.If) and "TYPE_CHECKING" in ast.dump(child.test))
        ):
            yield from imports(child, deferred)


def upward(module, text):
    return [
        other
        for other in imports(ast.parse(text), deferred=module != "claret")
        if layer(other) > layer(module)
    ]


def test_no_import_points_up():
    assert {
        module: found for module, path in MODULES.items() if (found := upward(module, path.read_text()))
    } == {}
    assert upward("claret.runtime.memory._buffer", "def f():\n from claret import array") == ["claret.array"]


def test_no_modules_load_each_other():
    graph = {
        module: set(imports(ast.parse(path.read_text()), False)) - {module}
        for module, path in MODULES.items()
    }
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) >= len(MODULES)


@pytest.mark.parametrize("statement", ["from claret import *", "import claret.array, claret.raw, claret.gl"])
def test_nothing_happens_at_import(statement):
    code = f"""
        import sys, threading, numpy
        events = []
        sys.addaudithook(lambda name, arguments: events.append((name, str(arguments[:1]))))
        {statement}
        import claret
        opened = [path for name, path in events if name == "open" and "/" in path and ".py" not in path]
        touched = opened + [path for name, path in events if name == "ctypes.dlopen"]
        print(claret.loader.is_loaded(), threading.active_count(), touched)
    """
    result = run_python(code)
    assert result.stdout == "False 1 []\n", result.stderr
