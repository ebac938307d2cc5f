"""`tune`: the fastest combination of a function's parameters."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import math
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from claret.errors import BuildError, Error
from claret.programs.launches._tuning import agree
from claret.programs.messages._diagnostics import parse_log
from claret.runtime.base._tables import Rows, as_html, as_text
from claret.runtime.commands._event import Event
from claret.runtime.commands._profile import profile

_MOST_VARIANTS = 100_000
_ROUNDS = 5
# After two rounds, what is this many times slower than the best is not timed again.
_HOPELESS = 3
# Whole calls are as fast as each other within this factor and this many seconds. Then their kernels decide.
_NOISE_FACTOR, _NOISE_SECONDS = 1.25, 0.5e-3


class TuningVariant(NamedTuple):
    """One combination that `tune` tried. Each time is the least of several calls, or None if it was skipped."""

    parameters: dict[str, Any]
    seconds: float | None
    """Of the whole call and the reading of its output, without builds."""
    kernel_seconds: float | None
    """Of its kernels alone, on the device's clock."""
    problem: str = ""
    """Why it was skipped."""


class TuningResult:
    """What `tune` found. `print()` it for a table.

    Attributes:
        variants: All that were tried: the best first, and those that were skipped last.
    """

    def __init__(self, variants: Iterable[TuningVariant]) -> None:
        self.variants = tuple(variants)

    @property
    def best(self) -> dict[str, Any]:
        """The parameters of the fastest variant, so that `run(**result.best)` calls it."""
        return dict(self.variants[0].parameters)

    def __repr__(self) -> str:
        return f"<claret.TuningResult of {len(self.variants)} variants, best={self.best}>"

    def __str__(self) -> str:
        return as_text(*self._table())

    def _repr_html_(self) -> str:
        return as_html(*self._table())

    def _table(self) -> tuple[Rows, str]:
        rows = [(*self.best, "call ms", "kernels ms", "")]
        for index, (parameters, *times, problem) in enumerate(self.variants):
            figures = ("" if seconds is None else f"{1e3 * seconds:.3f}" for seconds in times)
            note = f"skipped: {problem}" if problem else "" if index else "best"
            rows.append((*map(_shown, parameters.values()), *figures, note))
        return rows, ">" * (len(self.best) + 2) + "<"


def tune(run: Callable[..., object], /, **choices: Iterable[Any]) -> TuningResult:
    """Time `run` with every combination of the `choices`: `tune(run, tile=[8, 16], unroll=[1, 4])`.

    `run` takes one value for each keyword, launches, and returns its output: arrays, buffers, images or numbers,
    or tuples, lists, dicts and dataclasses of them. It is called several times for each combination. One that
    does not build or launch, or whose output differs from the first one's by more than rounding, is skipped.
    `run` should clear its output first, or a variant that skips work finds the right values in place.
    A terminal is shown a progress bar, and then the table.
    """
    if not callable(run):
        raise TypeError(f"tune() takes a function that launches and returns its output, not {run!r}")
    search = _Search(run, _combinations(choices))
    with _progress(len(search.variants) + _ROUNDS) as advance:
        for index in range(len(search.variants)):
            search.check(index)
            advance()
        for number in range(_ROUNDS):
            # Taking turns, so that a drifting clock rate favours none.
            for index in search.contenders(prune=number >= 2):
                search.time(index)
            advance()
    result = search.result()
    if _on_terminal():
        print(result, file=sys.stderr)
    return result


class _Search:
    def __init__(self, run: Callable[..., object], combinations: list[dict[str, Any]]) -> None:
        self._run = run
        self.variants = [TuningVariant(parameters, None, None) for parameters in combinations]
        self._times: dict[int, tuple[float, float]] = {}
        self._expected: list[Any] | None = None
        self._first_failure: Exception | None = None

    def check(self, index: int) -> None:
        """The first call, which is not timed: drivers finish compiling in it."""
        if (outcome := self._call(index)) is None:
            return
        if self._expected is None:
            self._expected = outcome[0]
            if (again := self._call(index)) is None:
                self._expected = None
                return
            if not _same(again[0], outcome[0]):
                raise ValueError(
                    f"two calls with {self.variants[index].parameters} gave different outputs, so variants cannot "
                    "be compared: have the function start from the same data each time, or return None"
                )
        self._times[index] = math.inf, math.inf
        self._compare(index, outcome[0])

    def time(self, index: int) -> None:
        if (outcome := self._call(index)) is not None:
            output, seconds, kernel_seconds = outcome
            self._times[index] = (
                min(self._times[index][0], seconds),
                min(self._times[index][1], kernel_seconds),
            )
            self._compare(index, output)  # A race may show only now and then.

    def contenders(self, prune: bool) -> list[int]:
        best = min((seconds for seconds, _ in self._times.values()), default=0)
        limit = _HOPELESS * best + _NOISE_SECONDS if prune else math.inf
        return [index for index, (seconds, _) in self._times.items() if seconds <= limit]

    def result(self) -> TuningResult:
        skipped = [variant for variant in self.variants if variant.problem]
        if not self._times:
            error = self._first_failure or ValueError("no variant gives the same output each time")
            error.add_note(f"Every variant was skipped:\n{TuningResult(skipped)}")
            raise error
        close = _NOISE_FACTOR * min(self._times.values())[0] + _NOISE_SECONDS

        def rank(index: int) -> tuple[float, ...]:
            seconds, kernel_seconds = self._times[index]
            return max(seconds, close), kernel_seconds, seconds

        timed = [
            TuningVariant(self.variants[i].parameters, *self._times[i]) for i in sorted(self._times, key=rank)
        ]
        return TuningResult([*timed, *skipped])

    def _call(self, index: int) -> tuple[list[Any], float, float] | None:
        try:
            with profile() as recorded:
                start = time.perf_counter()
                returned = self._run(**self.variants[index].parameters)
                output = list(_copies(returned))
                records = recorded.records  # Waits for what is still running.
                seconds = time.perf_counter() - start
        except (Error, ValueError, TypeError, OverflowError, IndexError, AssertionError) as error:
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            is_refusal = (
                frame.f_globals.get("__name__", "").startswith("claret.") and frame.f_globals is not globals()
            )
            if not (is_refusal or isinstance(error, Error | ValueError)):
                raise  # A mistake in the function itself.
            self._first_failure = self._first_failure or error
            self._skip(index, _summary(error))
            return None
        builds, kernels = (sum(r.duration for r in records if r.kind == kind) for kind in ("build", "kernel"))
        return output, max(seconds - builds, kernels), kernels

    def _compare(self, index: int, output: list[Any]) -> None:
        if not _same(output, self._expected or []):
            self._skip(index, "its output differs from the first variant's")

    def _skip(self, index: int, problem: str) -> None:
        self.variants[index] = self.variants[index]._replace(problem=problem)
        self._times.pop(index, None)


def _combinations(choices: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    if not choices:
        raise TypeError("tune() needs values to try, as in tune(run, tile=[8, 16, 32])")
    lists = []
    for name, values in choices.items():
        if isinstance(values, str | bytes) or not np.iterable(values):
            raise TypeError(f"{name}= takes a list of values to try, such as [{values!r}]")
        lists.append(list(itertools.islice(values, _MOST_VARIANTS + 1)))
        if not lists[-1]:
            raise ValueError(f"{name}= has no values to try")
    if math.prod(map(len, lists)) > _MOST_VARIANTS:
        raise ValueError(f"these values have more combinations than the limit of {_MOST_VARIANTS:,}")
    return [dict(zip(choices, values, strict=True)) for values in itertools.product(*lists)]


def _copies(output: Any) -> Iterator[Any]:
    """The output's arrays on the host. They are copies, since the next call may write the same memory."""
    if dataclasses.is_dataclass(output):
        output = [getattr(output, field.name) for field in dataclasses.fields(output)]
    if isinstance(output, tuple | list | Mapping):
        for part in output.values() if isinstance(output, Mapping) else output:
            yield from _copies(part)
    elif isinstance(output, Event):
        output.wait()
    elif output is not None:
        if (array := np.array(output)).dtype.hasobject:
            raise TypeError(
                f"tune() compares arrays, buffers, images and numbers, not {type(output).__name__}"
            )
        yield array


def _same(output: list[Any], expected: list[Any]) -> bool:
    forms = ([(array.shape, array.dtype.names) for array in arrays] for arrays in (output, expected))
    return next(forms) == next(forms) and all(map(agree, output, expected))


def _summary(error: Exception) -> str:
    if isinstance(error, BuildError):
        messages = (found.message for found in parse_log(error.log) if found.severity == "error")
        return f"it does not build: {next(messages, error.log.strip() or error.message)}"[:200]
    return f"{type(error).__name__}: {error}".partition("\n")[0][:200]


def _shown(value: object) -> str:
    return value.__name__ if isinstance(value, type) else str(value)[:60]


def _on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextlib.contextmanager
def _progress(steps: int) -> Iterator[Callable[[], object]]:
    if not _on_terminal():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # No drawing thread: it would take turns with the calls that are being timed.
    with Progress(
        console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Tuning", total=steps)
        yield lambda: bar.update(task, advance=1, refresh=True)
