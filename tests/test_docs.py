"""The manual's code runs."""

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


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in cl.__all__ if not re.search(rf"\b{name}\b", reference)] == []
