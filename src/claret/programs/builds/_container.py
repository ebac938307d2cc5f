"""The format of `build.binary` and of a cache entry: the driver's binary with what we know of it.

    magic (8 bytes) | version (4) | length of the header (4) | SHA-256 of the rest (32) | header | binary

Numbers are little-endian, and the header is JSON. The hash of a cache entry starts with its key, so that
it is valid under no other name.
"""

from __future__ import annotations

import hashlib
import json
import struct
from typing import NamedTuple

from claret.programs.compiler._discovery import Description, Signature
from claret.programs.types._encoding import decode_type, encode_type
from claret.programs.types._signature import Parameter

MAGIC = b"\x89CLARET\n"
VERSION = 1
_PREFIX = "<8sII32s"


class Contents(NamedTuple):
    """A built program, apart from any context."""

    platform: str
    device: str
    options: tuple[str, ...]
    log: str
    description: Description
    binary: bytes


def pack(contents: Contents, key: str = "") -> bytes:
    """The stored form."""
    kernels, types, _ = contents.description
    header = {
        "platform": contents.platform,
        "device": contents.device,
        "options": contents.options,
        "log": contents.log,
        "kernels": {
            name: [symbol, [[p.name, p.kind, encode_type(p.type), p.writable] for p in parameters]]
            for name, (symbol, parameters) in kernels.items()
        },
        "types": {name: encode_type(ctype) for name, ctype in types.items()},
    }
    text = json.dumps(header, separators=(",", ":")).encode()
    body = text + contents.binary
    return struct.pack(_PREFIX, MAGIC, VERSION, len(text), _checksum(key, body)) + body


def unpack(data: bytes, key: str = "") -> Contents:
    """Read the stored form. Raises ValueError if it is damaged, or of a later version."""
    size = struct.calcsize(_PREFIX)
    magic, version, length, checksum = struct.unpack(_PREFIX, data[:size].ljust(size, b"\0"))
    body = data[size:]
    if magic == MAGIC and version > VERSION:
        raise ValueError(f"the binary has format version {version}; this Claret reads up to {VERSION}")
    if magic != MAGIC or version < 1 or _checksum(key, body) != checksum:
        raise ValueError("the binary is truncated or damaged: its checksum does not match")
    try:
        header = json.loads(body[:length])
        kernels = {
            name: Signature(symbol, tuple(Parameter(n, k, decode_type(t), w) for n, k, t, w in parameters))
            for name, (symbol, parameters) in header["kernels"].items()
        }
        description = Description(kernels, {name: decode_type(t) for name, t in header["types"].items()})
        options = tuple(header["options"])
        return Contents(
            header["platform"], header["device"], options, header["log"], description, body[length:]
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ValueError(f"the binary is damaged: its header cannot be read ({error!r})") from None


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()
