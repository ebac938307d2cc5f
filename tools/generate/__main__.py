"""Writes every generated file, or checks that the committed ones are current."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from . import attributes, stubs, tables
from .registry import Registry

_OUTPUTS = {
    "_registry/constants.py": tables.constants,
    "_registry/commands.py": tables.commands,
    "_registry/types.py": tables.types,
    "_registry/groups.py": tables.groups,
    "_registry/queries.py": tables.queries,
    "errors/_codes.py": tables.errors,
    "runtime/base/_flags.py": attributes.flags,
    "runtime/devices/_attributes.py": attributes.attributes,
    "raw/__init__.pyi": stubs.raw,
    "raw/unchecked.pyi": stubs.unchecked,
}
_HEADER = '''\
"""{summary}"""

# Generated from the Khronos registry by `python -m tools.generate`. Do not edit.
# fmt: off
# ruff: noqa
'''


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.generate", description=__doc__)
    parser.add_argument("registry", type=Path, help="xml/cl.xml of KhronosGroup/OpenCL-Docs")
    parser.add_argument("--package", type=Path, default=Path(__file__).parents[2] / "src" / "claret")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file would change")
    options = parser.parse_args()
    registry = Registry(options.registry)
    stale = False
    for name, write in _OUTPUTS.items():
        text = "\n".join([_HEADER.format(summary=write.__doc__), *write(registry), ""])
        path = options.package / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        stale = True
        print(f"{path} is out of date" if options.check else f"writing {path}")
        if not options.check:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
    return int(stale and options.check)


if __name__ == "__main__":
    sys.exit(main())
