"""Built programs, and what was found out about their types, on disk, a file each.

A file appears by being renamed into place and carries its own checksum, so processes need no lock. No
failure here is ever passed on: the program is built again.

A `__del__` may build a kernel while Python shuts down, when `import` and the built-in `open` no longer work.
"""

from __future__ import annotations

import hashlib
import io
import os
import re
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from claret.errors._base import warn

VERSION = 3
"""Part of every key. Raise it when a source would build, or be described, differently than before."""
DEFAULT_LIMIT = 1 << 30
_ENTRY_NAME = r"[0-9a-f]{64}\.bin(\.\w+\.tmp)?"
ABANDONED_AFTER_SECONDS = 3600
# Listing thousands of files costs more than a small build, so it is done after each sixteenth of the limit.
_room_until_next_trim: dict[tuple[str, int], int] = {}


class Entry(NamedTuple):
    """One file of the cache."""

    last_used: float
    size: int
    path: str


def digest(*parts: object) -> str:
    """A hash of strings, bytes, numbers and containers of them that is the same in every process."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def cache_directory() -> str:
    """`CLARET_CACHE_DIR`, or the user's cache folder. It may not exist yet."""
    if chosen := os.environ.get("CLARET_CACHE_DIR"):
        return os.path.expanduser(chosen)
    return platformdirs.user_cache_dir("claret", appauthor=False)


def size_limit() -> int:
    """`CLARET_CACHE_SIZE` in bytes. 0 turns the cache off."""
    text = os.environ.get("CLARET_CACHE_SIZE", "").strip()
    if match := re.fullmatch(r"(\d{1,20}(?:\.\d+)?) *([kmgt]?)(?:i?b)?", text.lower()):
        return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))
    if text:
        message = f"CLARET_CACHE_SIZE={text!r} is not a size such as 500M, 2G or 0, and is ignored"
        warn(message)
    return DEFAULT_LIMIT


def load(key: str) -> bytes | None:
    """The data stored under `key`, if there is any that only this user can have written."""
    limit = size_limit()
    if not limit:
        return None
    try:
        path = os.path.join(_folder(), f"{key}.bin")
        # Opening a named pipe would wait for a writer.
        flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
        descriptor = os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode) or not _is_private(status) or status.st_size > limit:
                return None
            with io.FileIO(descriptor, closefd=False) as file:
                data = file.read()
        finally:
            os.close(descriptor)
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    return data


def store(key: str, data: bytes) -> None:
    """Keep `data` under `key`, and drop the entries used longest ago if the cache grows too large."""
    limit = size_limit()
    folder = _folder()
    if len(data) > limit or not write_atomically(os.path.join(folder, f"{key}.bin"), data):
        return
    room = _room_until_next_trim.get((folder, limit), 0) - len(data)
    if room < 0:
        room = min(limit - _trim(limit), limit // 16)
    _room_until_next_trim[folder, limit] = room


def write_atomically(path: str | Path, data: bytes) -> bool:
    """Write a file that only this user can read, in a folder of the cache. A failure leaves nothing."""
    temporary = f"{path}.{os.urandom(8).hex()}.tmp"
    try:
        folder = os.path.dirname(path)
        for each in (os.path.dirname(folder) or os.curdir, folder):
            os.makedirs(each, 0o700, exist_ok=True)
        private = io.FileIO(temporary, "x", opener=lambda name, flags: os.open(name, flags, 0o600))
        with io.BufferedWriter(private) as file:
            file.write(data)
        os.replace(temporary, path)
    except OSError:
        with suppress(OSError):
            os.unlink(temporary)
        return False
    return True


def entries() -> list[Entry]:
    """The cache's own files, oldest first. Whatever else is in the folder is not ours to count or delete."""
    found = []
    with suppress(OSError), os.scandir(_folder()) as listing:
        for item in listing:
            with suppress(OSError):
                if re.fullmatch(_ENTRY_NAME, item.name) and item.is_file(follow_symlinks=False):
                    status = item.stat()
                    found.append(Entry(status.st_mtime, status.st_size, item.path))
    return sorted(found)


def clear() -> list[Entry]:
    """Delete every entry, and return those deleted."""
    found = entries()
    for entry in found:
        with suppress(FileNotFoundError):
            os.unlink(entry.path)
    return found


def _folder() -> str:
    return os.path.join(cache_directory(), "programs")


def _is_private(status: os.stat_result) -> bool:
    """A binary is code that will run, so one that another user could have planted is not loaded."""
    if not hasattr(os, "geteuid"):
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _trim(limit: int) -> int:
    """Bring the cache under `limit`, and return its size."""
    found = entries()
    total = sum(entry.size for entry in found)
    for entry in found:
        abandoned = entry.path.endswith(".tmp") and entry.last_used < time.time() - ABANDONED_AFTER_SECONDS
        if total > limit or abandoned:
            with suppress(OSError):
                os.unlink(entry.path)
                total -= entry.size
    return total
