"""Reads the Khronos registry, cl.xml, into plain Python values."""

from __future__ import annotations

import ast
import operator
import re
import struct
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

Declaration = tuple[str, str]  # C type, name

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Sub: operator.sub,
    ast.LShift: operator.lshift,
    ast.BitOr: operator.or_,
}


class Command(NamedTuple):
    result: str
    parameters: tuple[Declaration, ...]


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _tidy(c_type: str) -> str:
    return re.sub(r"\s*\*\s*", "*", c_type).strip()


def _declaration(text: str) -> Declaration:
    """Split `const char* name`. A callback's type becomes `void(cl_event,void*)`."""
    if callback := re.fullmatch(r"void \(CL_CALLBACK\s*\*\s*(\w+)\)\((.*)\)", text):
        parts = [part.strip() for part in callback[2].split(",")]
        types = [part if part.endswith("*") else _declaration(part)[0] for part in parts]
        return f"void({','.join(types)})", callback[1]
    match = re.fullmatch(r"(.*?)(\w+) ?(\[\w*\])?", text)
    assert match, text
    suffix = "*" if match[3] == "[]" else match[3] or ""
    return _tidy(match[1]) + suffix, match[2]


class Registry:
    """The parts of cl.xml that Claret's tables are made from."""

    def __init__(self, path: Path) -> None:
        self._root = ElementTree.parse(path).getroot()
        self.typedefs: dict[str, str] = {}
        self.handles: list[str] = []
        self.structs: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        self._expressions: dict[str, str] = {}
        self._read_types()
        self.errors: list[str] = []
        self._read_enums()
        self.constants = {name: self._value(name) for name in self._expressions}
        self.commands = {
            _declaration(_text(proto))[1]: Command(
                _declaration(_text(proto))[0],
                tuple(_declaration(_text(parameter)) for parameter in command.findall("param")),
            )
            for command in self._root.findall("commands/command")
            for proto in command.findall("proto")
        }
        # For each command and enum, the versions ("1.2") and extensions that bring it.
        self.origins: dict[str, list[str]] = defaultdict(list)
        # For each extension, the commands that it must have whatever else the platform offers.
        self.extensions: dict[str, list[str]] = {}
        self.groups: dict[str, list[str]] = defaultdict(list)
        self._read_requirements()

    def base_types(self, name: str) -> list[str]:
        """The chain of typedefs from `name` down to a C type."""
        return [name, *self.base_types(self.typedefs[name])] if name in self.typedefs else [name]

    def _read_types(self) -> None:
        for element in self._root.findall("types/type"):
            text = _text(element)
            if element.get("category") == "struct":
                self.structs[element.attrib["name"]] = [self._member(m) for m in element.findall("member")]
            elif handle := re.fullmatch(r"typedef struct _cl_\w+ ?\* ?(\w+);", text):
                self.handles.append(handle[1])
            elif alias := re.fullmatch(r"typedef (.*?)(?: __attribute__.*)?;", text):
                target, name = _declaration(alias[1])
                if target.endswith("*") or not target.startswith("struct"):
                    self.typedefs[name] = "void*" if target.endswith("*") else target
            elif macro := re.fullmatch(r"#define (CL_\w+) (.*)", text):
                self._expressions[macro[1]] = macro[2].replace("\\", "")
            elif by_width := re.search(r"#else #define (CL_\w+) (.*) #endif", text):
                self._expressions[by_width[1]] = by_width[2]

    @staticmethod
    def _member(member: Element) -> tuple[str, tuple[str, ...]]:
        """A member's type and its names, of which a union has several."""
        text = _text(member)
        parts = re.findall(r"[{;] ([^;{}]+)(?=;)", text) if text.startswith("union") else [text]
        declarations = [_declaration(part) for part in parts]
        return declarations[0][0], tuple(name for _, name in declarations)

    def _read_enums(self) -> None:
        for block in self._root.findall("enums"):
            for enum in block.findall("enum"):
                name = enum.attrib["name"]
                self._expressions[name] = enum.get("value") or f"1 << {enum.attrib['bitpos']}"
                if block.attrib["name"].startswith("ErrorCodes") and name != "CL_SUCCESS":
                    self.errors.append(name)

    def _value(self, name: str) -> int | float:
        text = self._expressions[name]
        single = "cl_float" in text or re.fullmatch(r"[\d.e+-]*\.[\d.e+-]*f", text)
        unsigned = any("uint64_t" in self.base_types(cast) for cast in re.findall(r"\((cl_\w+)\)", text))
        text = re.sub(r"\((cl_\w+|intptr_t)\)", "", text).replace("SIZE_MAX", str(2**64 - 1))
        text = re.sub(r"\b(0x[\da-fA-F]+|\d+)U?L*\b", r"\1", text)
        text = text.removesuffix("f") if single else text
        value = self._evaluate(ast.parse(text.strip(), mode="eval").body)
        if single:
            return float("inf") if value > 1e39 else float(struct.unpack("f", struct.pack("f", value))[0])
        return value % 2**64 if unsigned else value

    def _evaluate(self, node: ast.expr) -> int | float:
        result: int | float
        match node:
            case ast.Constant(value=int() | float() as number):
                result = number
            case ast.Name():
                result = self._value(node.id)
            case ast.UnaryOp():
                result = _OPERATORS[type(node.op)](self._evaluate(node.operand))
            case ast.BinOp():
                result = _OPERATORS[type(node.op)](self._evaluate(node.left), self._evaluate(node.right))
            case _:
                raise ValueError(f"cannot evaluate {ast.unparse(node)}")
        return result

    def _read_requirements(self) -> None:
        for source in [*self._root.findall("feature"), *self._root.findall("extensions/extension")]:
            origin = source.get("number") or source.attrib["name"]
            needed = []
            for block in source.findall("require"):
                commands = [command.attrib["name"] for command in block.findall("command")]
                enums = [enum.attrib["name"] for enum in block.findall("enum")]
                for name in commands + enums:
                    if origin not in self.origins[name]:
                        self.origins[name].append(origin)
                if not block.get("condition") and not block.get("depends"):
                    needed += commands
                for group in re.findall(r"\bcl_\w+", block.get("comment", "")):
                    self._add_to_group(group, enums)
            if source.tag == "extension" and needed:
                self.extensions[origin] = needed
        for block in self._root.findall("enums"):
            # The blocks named after queries are ranges of numbers, shared by many types.
            if not block.attrib["name"].endswith("_info"):
                names = [enum.attrib["name"] for enum in block.findall("enum")]
                self._add_to_group(block.attrib["name"], names)

    def _add_to_group(self, group: str, names: list[str]) -> None:
        if group in self.typedefs and names:
            self.groups[group] += [name for name in names if name not in self.groups[group]]
