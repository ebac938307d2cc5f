"""Every Python spelling in docs/java.md exists, and takes the arguments that the page gives it."""

import ast
import builtins
import ctypes
import inspect
import re

import pytest

import claret as cl
import claret.array as xp
from claret import gl, raw
from tests.support import ROOT

MODULES = {"cl": cl, "raw": raw, "xp": xp, "gl": gl, "ctypes": ctypes}
CLASSES = {
    name.lower(): getattr(cl, name)
    for name in "Platform Device Context Queue Buffer Image Event Program Build Kernel".split()  # noqa: SIM905
} | {"d": cl.Device, "capabilities": cl.loader.Capabilities}
PAGE = (ROOT / "docs/java.md").read_text(encoding="utf-8")


def spellings(heading):
    """The code in the second column of a section's table."""
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    cells = [line.split(" | ")[1] for line in section.splitlines() if line.startswith("| ")]
    found = [code for cell in cells for code in re.findall("`(.+?)`", cell)]
    assert found, heading
    return found


def resolve(node):
    """What a dotted name stands for, where an object is represented by its class. None for a placeholder."""
    if isinstance(node, ast.Name):
        return (MODULES | CLASSES).get(node.id) or getattr(builtins, node.id, None)
    if isinstance(node, ast.Attribute) and (owner := resolve(node.value)) is not None:
        return getattr(owner, node.attr)
    return None


def check(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            assert resolve(node) is not None, code
        resolve(node)
        if isinstance(node, ast.Call) and not inspect.isbuiltin(function := resolve(node.func)):
            is_method = getattr(getattr(node.func, "value", None), "id", None) in CLASSES
            inspect.signature(function).bind(
                *[None] * (is_method + len(node.args)), **dict.fromkeys(one.arg for one in node.keywords)
            )


@pytest.mark.parametrize("heading", re.findall(r"^## (.*)\n\n\| Java \| Python", PAGE, re.MULTILINE))
def test_every_spelling_exists(heading):
    for code in spellings(heading):
        check(code)


@pytest.mark.parametrize(
    "code", ["device.max_flops", "cl.Queue(device, fast=True)", "buffer.fill()", "thing.x"]
)
def test_a_wrong_spelling_is_caught(code):
    with pytest.raises((AttributeError, TypeError, AssertionError)):
        check(code)


def test_the_spellings_for_platforms_and_devices_run(device):
    names = {"cl": cl, "device": device, "platform": device.platform}
    for code in spellings("JogAmp's `CLPlatform`") + spellings("JogAmp's `CLDevice`"):
        if code != 'cl.device("gpu")' or cl.devices("gpu"):
            optional = "_fp_config" in code or "_khr" in code
            assert eval(code, names) is not None or optional, code


def test_the_demos_exist():
    for code in spellings("Demos"):
        command = re.match(r"claret (\w+)", code)
        assert (ROOT / (f"src/claret/cli/_{command[1]}.py" if command else code)).exists(), code
