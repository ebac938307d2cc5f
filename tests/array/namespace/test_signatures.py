"""Every call that NumPy's signatures allow is one that ours allow, and the manual lists what there is."""

import inspect
import os
from inspect import Parameter

import numpy as np
import pytest

import claret.array as xp
from claret.array._missing import ABSENT
from tests.support import ROOT

NAMESPACES = {
    "": (np, xp),
    "linalg.": (np.linalg, xp.linalg),
    "fft.": (np.fft, xp.fft),
    "random.": (np.random, xp.random),
    "random.Generator.": (np.random.Generator, xp.random.Generator),
    "ndarray.": (np.ndarray, xp.ndarray),
}
# For NumPy's own use, and a kind of object that only the host has.
_NOT_FOR_CALLERS = {"einsum_call", "bit_generator"}


def public(namespace):
    return sorted(name for name in getattr(namespace, "__all__", dir(namespace)) if not name.startswith("_"))


def differences(theirs, ours):
    """The names of their parameters that cannot be given to ours in the same way."""
    own = inspect.signature(ours).parameters
    kinds = {each.kind for each in own.values()}
    by_position = [name for name, each in own.items() if each.kind <= Parameter.POSITIONAL_OR_KEYWORD]
    found = []
    for place, (name, each) in enumerate(inspect.signature(theirs).parameters.items()):
        if each.kind <= Parameter.POSITIONAL_OR_KEYWORD and Parameter.VAR_POSITIONAL not in kinds:
            is_elsewhere = name in by_position and by_position.index(name) != place
            found += [name] * (place >= len(by_position) or is_elsewhere)
        if each.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY):
            is_keyword = name in own and own[name].kind != Parameter.POSITIONAL_ONLY
            found += [name] * (not is_keyword and Parameter.VAR_KEYWORD not in kinds)
        if name in own and each.default is not Parameter.empty and own[name].default is Parameter.empty:
            found.append(name)
    return set(found) - _NOT_FOR_CALLERS


def test_the_comparison_finds_each_kind_of_difference():
    def theirs(a, axis=None, out=None, *, where=True): ...

    assert differences(theirs, theirs) == set()
    assert differences(theirs, lambda a, /, *, axis=None, out=None: 0) == {"a", "axis", "out", "where"}
    assert differences(theirs, lambda a, out=None, axis=None, where=True: 0) == {"axis", "out"}
    assert differences(theirs, lambda a, axis, out=None, where=True: 0) == {"axis"}


@pytest.mark.parametrize("prefix", NAMESPACES)
def test_signatures_are_numpys(prefix):
    (theirs, ours), found = NAMESPACES[prefix], {}
    for name in filter(lambda name: hasattr(ours, name), public(theirs)):
        function = getattr(theirs, name)
        if callable(function) and not isinstance(function, np.ufunc):
            try:
                found[name] = differences(function, getattr(ours, name))
            except ValueError:  # NumPy gives no signature for it.
                continue
    assert len(found) > 10
    assert {name: parameters for name, parameters in found.items() if parameters} == {}


def names_page():
    version = ".".join(np.__version__.split(".")[:2])
    lines = [
        "# NumPy's names",
        "",
        f"What `claret.array` has of NumPy {version}. See also the [differences](differences.md).",
        "",
        "<!-- Generated: CLARET_WRITE_NAMES=1 pytest tests/array/namespace/test_signatures.py -->",
        "",
        "## Absent",
        "",
        "Each raises an `AttributeError` that gives the reason.",
        "",
        "| Names | Reason |",
        "| --- | --- |",
        *(f"| {', '.join(f'`{name}`' for name in names)} | {reason} |" for reason, names in ABSENT.items()),
        "",
        "## Present",
    ]
    for prefix, (theirs, ours) in NAMESPACES.items():
        present = [name for name in public(theirs) if hasattr(ours, name)]
        absent = [f"`{name}`" for name in public(theirs) if name not in present]
        lines += ["", f"### `{f'xp.{prefix}'[:-1]}`: {len(present)} of {len(public(theirs))}", ""]
        lines += [", ".join(f"`{name}`" for name in present) + "."]
        lines += ["", f"Not {', '.join(absent)}."] if absent and prefix else []
    return "\n".join(lines) + "\n"


def test_the_manual_lists_what_is_present_and_absent():
    path, page = ROOT / "docs" / "names.md", names_page()
    if os.environ.get("CLARET_WRITE_NAMES"):
        path.write_text(page, encoding="utf-8")
    written = path.read_text(encoding="utf-8")
    if written.splitlines()[2] != page.splitlines()[2] or not hasattr(np, "float128"):
        pytest.skip("the page describes another version or build of NumPy")
    assert written == page
    absent = {name for name in public(np) if not hasattr(xp, name)}
    assert absent == {name for names in ABSENT.values() for name in names}
