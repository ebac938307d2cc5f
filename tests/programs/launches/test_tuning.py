import os
import threading
from pathlib import Path

import numpy as np
import pytest

import claret as cl
from claret.programs.launches import _geometry, _tuning, _tuning_store

SOURCE = """
kernel void grow(global float *v, int n) { if (get_global_id(0) < n) v[get_global_id(0)] += 1; }
kernel void sizes(global int *v) { v[get_global_id(0)] = get_local_size(0); }
"""
VERSION_1 = (
    b'{"version": 1, "kernel": "grow", "local_sizes": {"4096": [64], "30x30+pad": [16, 8], "7": null}}'
)


def test_tuning_leaves_the_arguments_alone(fast_device, empty_cache):
    host, buffer = np.zeros(1000, np.float32), cl.Buffer(np.zeros(1000, np.float32))
    launch = cl.Program(SOURCE).grow.over(1000, pad=True)
    for argument in (host, buffer):
        assert launch.tune(argument, n=1000)[0] >= 8
        launch(argument, 1000)
        assert (np.asarray(argument) == 1).all()


def test_a_result_that_depends_on_the_local_size(fast_device, empty_cache):
    with pytest.raises(ValueError, match="other results with local="):
        cl.Program(SOURCE).sizes.over(1024).tune(np.zeros(1024, np.int32))


def test_the_result_is_used_by_later_programs(fast_device, empty_cache):
    cl.Program(SOURCE).sizes._plan(fast_device.queue).remember((1024,), False, (2,))
    sizes, out = cl.Program(SOURCE).sizes, cl.Buffer.empty(1024, np.int32)
    for local, expected in ((None, 2), (4, 4), (None, 2)):
        sizes.over(1024, local=local)(out)
        assert out.read()[0] == expected


def test_a_damaged_file_is_ignored(fast_device, empty_cache):
    cl.Program(SOURCE).grow.over(64).tune(np.zeros(64, np.float32), 64)
    [path] = Path(_tuning_store.cache_directory()).glob("tuning/*.json")
    huge = VERSION_1.replace(b"[64]", b"[1e999]")
    for damage in (
        b"",
        b"[1]",
        b"[" * 5000,
        huge,
        VERSION_1[:40],
        VERSION_1.replace(b'"4096": [64]', b'"64": [7]'),
    ):
        path.write_bytes(damage)
        values = np.zeros(64, np.float32)
        cl.Program(SOURCE).grow.over(64)(values, 64)
        assert (values == 1).all()


def test_saving_leaves_no_temporary_files(empty_cache, monkeypatch):
    folder = empty_cache.parent / "tuning"
    _tuning_store.save("key", "k", "8", (2,))
    [path] = folder.iterdir()
    old, recent = [folder / "tmpabcd1234", folder / f"{path.name}.0.tmp"], folder / f"{path.name}.1.tmp"
    for left in (*old, recent):
        left.touch()
    for left in old:
        os.utime(left, (0, 0))
    monkeypatch.setattr(os, "replace", lambda *_: open(folder, "w").close())  # Raises an OSError.
    _tuning_store.save("key", "k", "16", (2,))
    assert set(folder.iterdir()) == {path, recent}
    assert _tuning_store.load("key", "k") == {"8": (2,)}


@pytest.mark.skipif(os.name != "posix", reason="there is no lock")
def test_results_that_are_saved_at_once_are_all_kept(empty_cache):
    def save(start):
        for size in range(start, start + 30):
            _tuning_store.save("key", "k", str(size), (1,))

    save(0)
    threads = [threading.Thread(target=save, args=(start,)) for start in (30, 60, 90)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert len(_tuning_store.load("key", "k")) == 120


def test_format_1_opens():
    assert _tuning_store.parse(VERSION_1) == {"4096": (64,), "30x30+pad": (16, 8), "7": None}


@pytest.mark.parametrize("grid", [(1,), (7,), (1000,), (1 << 20,), (640, 480), (3, 1000), (17, 19, 23)])
@pytest.mark.parametrize("pad", [False, True])
def test_candidates_fit(grid, pad):
    limits = _geometry.Limits("k", "device", 256, (256, 256, 64), None, 2**64)
    found = _tuning.candidates(grid, pad, limits)
    assert 1 <= len(found) <= 12
    assert [_geometry.fit(grid, local, pad, limits)[1] for local in found] == found
