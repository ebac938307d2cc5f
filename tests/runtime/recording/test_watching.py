"""However a recorded function reaches a number, a replay sees that it has changed."""

import copy
import dataclasses
import functools
import pickle
import types
from typing import NamedTuple

import pytest

import claret as cl

RATE = 1.0
SETTINGS = types.ModuleType("settings")


class Parameters:
    shared = 1.0

    def __init__(self):
        self.dt = 1.0

    def add(self, x):
        return x + self.dt

    def __getitem__(self, index):
        return RATE

    def __call__(self):
        return 0.0

    def rated(self):
        return RATE * self.shared

    @classmethod
    def of_class(cls):
        return cls.shared


class Slotted:
    __slots__ = ("dt",)


def logged(method):
    @functools.wraps(method)
    def call(*arguments, **keywords):
        return method(*arguments, **keywords)

    return call


class Base:
    def inherited(self):
        return self.inner.dt * RATE


class Model(Base):
    def __init__(self):
        self.inner, self.slotted, self.layers = Parameters(), Slotted(), [Parameters()]
        self.slotted.dt = 1.0

    def aliased(self):
        inner = self.inner
        return inner.dt

    def passed_on(self):
        return dt_of(self.inner) + dt_of(self.slotted)

    def passed_whole(self):
        return (lambda model: model.inner.dt)(self)

    def by_name(self):
        return getattr(self.inner, "late", 0.0)

    def added(self):
        return self.inner.add(1.0)

    def subscripted(self):
        return self.inner[0].conjugate()

    def inherited(self):
        return super().inherited()

    def in_a_list(self):
        return sum(layer.rated() for layer in self.layers)

    def from_the_class(self):
        return self.inner.of_class()

    def from_a_module(self):
        return dt_of(SETTINGS)

    def constructed(self):
        return Scaled(1.0).scaled

    @logged
    def decorated(self):
        return self.inner.dt

    @cl.record
    def recorded(self):
        return 2 * self.inner.dt

    def nested(self):
        return self.recorded()


def dt_of(holder):
    return holder.dt


@dataclasses.dataclass
class Scaled:
    value: float

    def __post_init__(self):
        self.scaled = self.value * RATE

    def rated(self):
        return RATE


class Pair(NamedTuple):
    first: float

    def rated(self):
        return RATE


@pytest.fixture
def changes(monkeypatch):
    def change(model, value):
        model.inner.dt = model.inner.late = model.slotted.dt = value
        monkeypatch.setitem(globals(), "RATE", value + 1)
        monkeypatch.setattr(Parameters, "shared", value + 2)
        monkeypatch.setattr(SETTINGS, "dt", value, raising=False)

    monkeypatch.setattr(SETTINGS, "dt", 1.0, raising=False)
    return change


@pytest.mark.parametrize("name", [name for name in vars(Model) if name[0] != "_" and name != "recorded"])
def test_a_change_is_seen(changes, name):
    model = Model()
    plain = getattr(model, name)
    recorded, results = cl.record(plain), []
    for value in range(2, 7):
        results.append(recorded())
        assert results[-1] == plain()
        changes(model, float(value))
    assert len(set(results)) == 5
    assert recorded._replays >= 2


def test_an_argument_has_more_than_its_fields(changes):
    recorded = cl.record(lambda scaled, pair: (scaled.scaled + 0, scaled.rated(), pair.rated()))
    for value in (1.0, 2.0, 3.0):
        changes(Model(), value)
        assert recorded(Scaled(value), Pair(0.0)) == (value * RATE, RATE, RATE)
    assert recorded._replays == 2


def test_the_arguments_of_a_partial():
    table = {"a": 1.0}
    plain = functools.partial(lambda table, b, c: table["a"] * b * c, table, 2.0)
    recorded = cl.record(plain)
    assert recorded(1.0) == 2
    table["a"] = 5.0
    assert (recorded(3.0), recorded._replays, type(plain.args[1])) == (30, 1, float)


def test_what_the_first_call_creates_is_stored_again(monkeypatch):
    state = Parameters()

    @cl.record
    def step(t):
        global LAST
        state.last = LAST = t

    for t in (1.0, 2.0, 3.0):
        step(t)
        assert (type(state.last), state.last, type(LAST), LAST) == (float, t, float, t)
    del globals()["LAST"]


def test_each_object_has_its_own_recordings():
    first = Model()
    assert first.recorded() == 2
    others = copy.copy(first), copy.deepcopy(first), pickle.loads(pickle.dumps(first))
    for number, other in enumerate(others):
        other.inner = Parameters()
        other.inner.dt = number + 2.0
    assert [each.recorded() for each in (first, *others)] == [2, 4, 6, 8]
    assert first.recorded._replays == 1
