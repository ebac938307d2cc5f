"""What a kernel function calls in place of each of its launched loops."""

from __future__ import annotations

import functools
from types import FunctionType
from typing import Any

from claret.errors._base import check_pickle_version
from claret.programs.python.common._errors import depth_limited
from claret.programs.python.inference._inputs import is_array
from claret.programs.python.launching._variants import Variant
from claret.programs.python.reading._host import HostFunction, LaunchedLoop
from claret.programs.python.reading._source import SourceTexts, receive, source_of, source_texts

_MOST_VARIANTS = 64
_MOST_FUNCTIONS = 1024
_MISMATCH = object()
_hosts: dict[object, HostFunction] = {}


class Loop:
    """`launch(axes, *captured values)` is the variant that ran last. If that does not fit, it asks for a search."""

    def __init__(self, function: FunctionType, number: int, check_bounds: bool) -> None:
        self._function, self._number, self._check_bounds = function, number, check_bounds
        self.launch = self._search

    @functools.cached_property
    def _body(self) -> LaunchedLoop:
        return host_for(self._function).loops[self._number]

    def variant(self, call: tuple[Any, ...], sources: list[str] | None = None) -> Variant:
        name = self._function.__name__ + f"_{self._number + 1}" * bool(self._number)
        with depth_limited(self._body.source.place(self._body.loop.iter)):
            return Variant(name, self._body, self._check_bounds, call, self._search, sources)

    def explain(self, error: NameError) -> None:
        self._body.check_defined(lambda name: f"'{name}'" not in str(error))

    @staticmethod
    def update(argument: Any, old: Any, new: Any) -> Any:
        """`total += v` changes a 0-d array that was passed in, as it does in Python."""
        if old is not argument or not is_array(old) or getattr(old, "_is_scalar", False):
            return new
        if hasattr(old, "__setitem__"):
            old[...] = new
        else:
            old.write(new.astype(old.dtype).__array__())
        return old

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_loop, (
            1,
            source_texts([self._function]),
            self._function,
            self._number,
            self._check_bounds,
        )

    def _search(self, *call: Any) -> Any:
        variants = _variants_of(self._body, self._check_bounds)
        for variant in variants[::-1]:
            if (results := variant.launch(*call, otherwise=_mismatch)) is not _MISMATCH:
                break
        else:
            variant = self.variant(call)
            variants[:] = [*variants[1 - _MOST_VARIANTS :], variant]
            results = variant.launch(*call, otherwise=self._refuse)
        self.launch = variant.launch
        return results

    def _refuse(self, *call: Any) -> Any:
        raise self._body.source.place(self._body.loop.iter).error(
            "something that this loop uses changes each time it is read: assign it to a name before the loop"
        )


def host_for(function: FunctionType) -> HostFunction:
    """Functions that have the same code share their translations, as closures and unpickled copies do."""
    source = source_of(function)
    tree = source.tree
    if (host := _hosts.get(tree)) is None:
        if len(_hosts) >= _MOST_FUNCTIONS:
            _hosts.clear()
        with depth_limited(source.place(tree)):
            host = _hosts[tree] = HostFunction(function)
    return host


def restore_loop(version: int, texts: SourceTexts, *state: Any) -> Loop:
    """Pickles name this function, so it keeps its name and its module."""
    check_pickle_version("kernel", version)
    receive(texts)
    return Loop(*state)


@functools.lru_cache(maxsize=_MOST_FUNCTIONS)
def _variants_of(body: LaunchedLoop, check_bounds: bool) -> list[Variant]:
    return []


def _mismatch(*call: Any) -> object:
    return _MISMATCH
