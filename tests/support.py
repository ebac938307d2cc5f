"""What the tests share."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import claret as cl

ROOT = Path(__file__).parent.parent
# Makes glibc overwrite what is freed, so that a use after that shows at once.
SCRUB_FREED_MEMORY = {"MALLOC_PERTURB_": 165, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def need(condition, reason):
    """Skip on a user's machine. CI has everything, so there it is a failure."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def driver_device(name):
    """A device of one particular driver, such as "pocl"."""
    found = [device for device in cl.devices() if name in device.platform._driver]
    need(found, f"the {name} driver is not installed")
    return found[0]


def selector(device):
    """What selects this device in another process, through CLARET_DEVICE."""
    return f"{cl.platforms().index(device.platform)}:{device.platform.devices.index(device)}"


def run_python(code, env=None, timeout=60):
    """Run code in a new interpreter. A variable set to None is removed."""
    variables = {
        name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None
    }
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, env=variables, timeout=timeout, capture_output=True, text=True, cwd=ROOT)


def eventually(condition, seconds=20):
    """Whether something that another thread brings about comes true."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return bool(condition())
