"""Imports point one way, between packages and between their folders, and `import claret` does nothing."""

import ast
import graphlib
from collections import Counter

import pytest

from tests.support import ROOT, run_python

# Each part of a package imports only earlier ones. Parts joined by `+` may import each other.
ORDER = {
    "claret": """_public_paths _registry errors loader _native raw runtime gl programs array interop parallel
        _public _notebook __init__ doctor cli __main__""",
    "claret.runtime": "base devices commands memory images opengl recording __init__",
    "claret.programs": """__init__ types scalars source messages compiler builds launches _kernel _program
        _tune python""",
    "claret.programs.python": "__init__ common reading inference analysis emission launching _decorator _elementwise",
    "claret.array": """_planning _codegen _algorithms _engine _semantics _object+_array _functions
        random+fft+linalg+lib+emath+testing _dispatch _methods _missing __init__""",
}
# `device.context`, `context.queue`, `kernel.program` and `array.sum` have the types of what is above them.
TYPES_FROM_ABOVE = {"claret.runtime.devices._device", "claret.programs._kernel", "claret.array._array"}
MOST_MODULES = 16
# One module for each chapter of NumPy.
LISTS_OF_PEERS = {"claret.array._functions"}
SOURCE = ROOT / "src"
PATHS = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((SOURCE / "claret").rglob("*.py"))
}
TEXTS = {module: path.read_text(encoding="utf-8") for module, path in PATHS.items()}


def imports(node, types):
    """Our modules that are imported anywhere, in functions too. With `types`, also for a type checker alone."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names if alias.name in PATHS)
        elif isinstance(child, ast.ImportFrom):
            assert not child.level, "imports are absolute"
            names = [f"{child.module}.{alias.name}" for alias in child.names]
            yield from (
                name if name in PATHS else child.module for name in names if name.startswith("claret.")
            )
        elif isinstance(child, ast.If) and not types and ast.unparse(child.test).endswith("TYPE_CHECKING"):
            is_negated = isinstance(child.test, ast.UnaryOp)
            yield from imports(ast.Module(child.body if is_negated else child.orelse), types)
        else:
            yield from imports(child, types)


def position(module, package):
    part = module.removeprefix(package).lstrip(".").partition(".")[0] or "__init__"
    places = [index for index, parts in enumerate(ORDER[package].split()) if part in parts.split("+")]
    assert places, f"{package}.{part} needs a place in ORDER"
    return places[0]


def upward(module, text):
    types = module != "claret" and module not in TYPES_FROM_ABOVE
    return [
        other
        for other in imports(ast.parse(text), types)
        for package in ORDER
        if all(f"{name}.".startswith(f"{package}.") for name in (module, other))
        and position(other, package) > position(module, package)
    ]


def cycle(texts):
    graph = {module: set(imports(ast.parse(text), False)) - {module} for module, text in texts.items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_no_import_points_up():
    assert {module: found for module, text in TEXTS.items() if (found := upward(module, text))} == {}


@pytest.mark.parametrize("other", ["claret.array", "claret.runtime.images._image"])
@pytest.mark.parametrize("place", ["", "def f():", "if TYPE_CHECKING:"])
def test_an_import_that_points_up_is_found(other, place):
    assert upward("claret.runtime.memory._buffer", f"{place}from {other} import Name") == [other]


def test_no_modules_import_each_other():
    assert cycle(TEXTS) is None


def test_a_cycle_through_a_function_is_found():
    context, queue = "claret.runtime.commands._context", "claret.runtime.commands._queue"
    assert queue in cycle({queue: TEXTS[queue], context: f"def f(): from {queue} import Queue"})


def test_no_folder_is_crowded():
    counts = Counter(module.rpartition(".")[0] for module, path in PATHS.items() if path.stem != "__init__")
    assert {folder for folder, count in counts.items() if count > MOST_MODULES} <= LISTS_OF_PEERS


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
