"""The two ways to convolve long vectors, shrunk to fit short ones."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp
from claret.array._algorithms.filters import _slide
from claret.array._codegen import _shapes
from claret.array._functions import _convolution
from tests.array.comparing import agree, launches, random, sampled, supported


def in_each_mode(np, signal, taps):
    return tuple(np.convolve(signal, taps, mode) for mode in ("full", "same", "valid"))


@pytest.mark.parametrize("is_gpu", [True, False], ids=["gpu-shape", "cpu-shape"])
def test_the_kernels(device, monkeypatch, is_gpu):
    monkeypatch.setattr(_shapes, "forced", is_gpu)
    monkeypatch.setattr(_slide, "_CPU_RUN", 128)
    monkeypatch.setattr(_slide, "GROUP", 4)
    monkeypatch.setattr(_slide, "FEWEST_RESULTS", 1)
    for dtype in sampled(device, supported(map(np.dtype, "fiqd"))):
        signal, taps = random((331,), dtype), random((263,), dtype, 1)
        with launches() as names:
            agree(in_each_mode, signal, taps)
        assert names.count("slide") == 3
        if dtype.kind == "f":
            signal[150], taps[[1, 18]] = np.nan, np.inf
        agree(in_each_mode, signal, taps[:20])


@pytest.fixture
def short_transforms(monkeypatch):
    monkeypatch.setattr(_convolution, "MOST_DIRECT_TAPS", 8)
    monkeypatch.setattr(_convolution, "MOST_DIRECT_TERMS", 8)


@pytest.mark.sample(2)
@pytest.mark.parametrize("dtype", ["int8", "float64", "bool", "complex128", "int64"])
def test_by_transforms(fast_device, short_transforms, dtype):
    signal, taps = random((301,), dtype), random((14,), dtype, 1)
    assert _convolution._suits_transforms(xp.asarray(signal), xp.asarray(taps))
    for ours, theirs in zip(in_each_mode(xp, signal, taps), in_each_mode(np, signal, taps), strict=True):
        np.testing.assert_allclose(np.asarray(ours), theirs, atol=1e-10, strict=True)
    for length in (14, 15, 51, 58):  # Short enough for one block.
        pairs = (in_each_mode(each, signal[:length], taps[:12]) for each in (xp, np))
        for ours, theirs in zip(*pairs, strict=True):
            np.testing.assert_allclose(np.asarray(ours), theirs, atol=1e-10, strict=True)
    if dtype in ("float64", "int64"):
        signal[7] = np.inf if dtype == "float64" else 2**58 + 1
        agree(lambda np, *vectors: np.correlate(*vectors), signal, taps)


@pytest.mark.parametrize("length", [51, 301], ids=["one-block", "blocks"])
@pytest.mark.parametrize("spoilt", [0, 2], ids=["nan-first", "nan-later"])
def test_each_replay_chooses_its_way(fast_device, short_transforms, length, spoilt):
    recorded = cl.record(lambda *vectors: tuple(2 * each for each in in_each_mode(xp, *vectors)))
    for turn in range(4):
        signal, taps = random((length,), "f4", turn), random((12,), "f4", 9)
        if turn == spoilt:
            signal[20] = np.nan
        found = recorded(xp.asarray(signal), xp.asarray(taps))
        for ours, theirs in zip(found, in_each_mode(np, signal, taps), strict=True):
            np.testing.assert_allclose(ours.get(), 2 * theirs, atol=1e-2, strict=True)


def test_the_longest_transform_does_not_overflow(fast_device, short_transforms):
    signal, taps = np.zeros(208, "f4"), np.zeros(16, "f4")
    for room in (8.5, 21):
        signal[3] = taps[5] = (float(np.finfo("f4").max) / (room * 16)) ** 0.5
        expected = np.convolve(signal, taps)
        np.testing.assert_allclose(xp.convolve(signal, taps).get(), expected, atol=1e-5 * expected.max())
