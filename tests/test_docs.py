"""The manual's code runs."""

import importlib
import pkgutil
import re
import subprocess
import sys

import pytest

import claret as cl
from tests.support import ROOT, selector

PAGES = {
    page.name: code
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (
        code := "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))
    )
}


@pytest.mark.parametrize("page", PAGES)
def test_the_samples_of_a_page_run_in_order(page, tmp_path, monkeypatch, fast_device):
    script = tmp_path / "samples.py"
    script.write_text(PAGES[page], encoding="utf-8")
    monkeypatch.setenv("CLARET_DEVICE", selector(fast_device))
    result = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr


def undocumented(reference):
    """The public names that have no entry, by themselves or through their module."""
    entries = re.findall(r"^::: (\S+)$", reference, re.M)
    paths = (ROOT / "src").rglob("*.py")
    modules = {
        ".".join(p.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__") for p in paths
    }
    missing = []
    for module in sorted(modules - set(entries)):
        # The C API has a page of its own, and one sentence covers the classes of the error codes.
        if "._" not in module and not module.startswith(
            ("claret.raw", "claret.cli", "claret.programs", "claret.runtime")
        ):
            namespace = importlib.import_module(module)
            documented = [pkgutil.resolve_name(entry) for entry in entries if entry not in modules]
            names = set(namespace.__all__) - set(cl.errors._codes.__all__)
            missing += [f"{module}.{name}" for name in names if getattr(namespace, name) not in documented]
    return missing


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert undocumented(reference) == []
    assert undocumented(reference.replace("::: claret.Queue\n", "Queue\n")) == ["claret.Queue"]
    assert "claret.array.random.default_rng" in undocumented(
        reference.replace("::: claret.array.random\n", "")
    )
