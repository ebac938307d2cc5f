"""Files and text. NumPy reads and writes them on the host, with its own arguments and formats."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np

from claret.array._array import Array
from claret.array._functions._conversion import asarray


def on_host(value: Any) -> Any:
    """With the arrays in it downloaded, also from lists, tuples and dicts."""
    if isinstance(value, dict):
        return {key: on_host(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(on_host, value))
    return np.asarray(value) if isinstance(value, Array) else value


def _uploaded(value: Any, like: Any = None) -> Any:
    """What no array on a device can hold, such as a column of text, stays NumPy's."""
    if isinstance(value, list):
        return [_uploaded(item, like) for item in value]
    if type(value) not in (np.ndarray, np.memmap):
        return value
    kinds = (
        [field[0].base.kind for field in value.dtype.fields.values()]
        if value.dtype.names
        else [value.dtype.kind]
    )
    return asarray(value, like=like) if set(kinds) <= set("biufc") else value


class NpzFile(Mapping[str, Any]):
    """The arrays of a `.npz` file by name. Each is uploaded when it is looked up."""

    def __init__(self, archive: Any) -> None:
        self._archive = archive
        self.files: list[str] = archive.files

    def __getitem__(self, name: str) -> Any:
        return _uploaded(self._archive[name])

    def __contains__(self, name: object) -> bool:
        return name in self._archive

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def close(self) -> None:
        """Close the file."""
        self._archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def load(file: Any, mmap_mode: Any = None, *args: Any, **kwargs: Any) -> Any:
    """The array of a `.npy` file, or those of a `.npz` file by name."""
    if mmap_mode in ("r+", "w+"):
        raise ValueError(
            "an array on a device is a copy, so writing to it cannot change the file: use numpy.load"
        )
    found = np.load(file, mmap_mode, *args, **kwargs)
    return NpzFile(found) if isinstance(found, np.lib.npyio.NpzFile) else _uploaded(found)


def loadtxt(fname: Any, *args: Any, like: Any = None, **kwargs: Any) -> Any:
    """A table from a text file."""
    return _uploaded(np.loadtxt(fname, *args, **kwargs), like)


def genfromtxt(fname: Any, *args: Any, like: Any = None, **kwargs: Any) -> Any:
    """A table from a text file that may have gaps."""
    return _uploaded(np.genfromtxt(fname, *args, **kwargs), like)


def fromfile(file: Any, *args: Any, like: Any = None, **kwargs: Any) -> Any:
    """The raw bytes or the text of a file."""
    return _uploaded(np.fromfile(file, *args, **kwargs), like)


def frombuffer(buffer: Any, *args: Any, like: Any = None, **kwargs: Any) -> Any:
    """A copy of an object's bytes."""
    return _uploaded(np.frombuffer(buffer, *args, **kwargs), like)


def fromstring(string: Any, *args: Any, like: Any = None, **kwargs: Any) -> Any:
    """The numbers in a text."""
    return _uploaded(np.fromstring(string, *args, **kwargs), like)


def fromiter(iter: Any, *args: Any, like: Any = None, **kwargs: Any) -> Any:
    """The items of an iterable."""
    return _uploaded(np.fromiter(iter, *args, **kwargs), like)


def save(file: Any, *args: Any, **kwargs: Any) -> None:
    """Write an array to a `.npy` file."""
    np.save(file, *on_host(args), **on_host(kwargs))


def savez(file: Any, *args: Any, **kwargs: Any) -> None:
    """Write arrays to a `.npz` file."""
    np.savez(file, *on_host(args), **on_host(kwargs))


def savez_compressed(file: Any, *args: Any, **kwargs: Any) -> None:
    """Write arrays to a compressed `.npz` file."""
    np.savez_compressed(file, *on_host(args), **on_host(kwargs))


def savetxt(fname: Any, *args: Any, **kwargs: Any) -> None:
    """Write a table to a text file."""
    np.savetxt(fname, *on_host(args), **on_host(kwargs))


def array2string(a: Any, *args: Any, **kwargs: Any) -> str:
    """The elements as text."""
    return np.array2string(on_host(a), *args, **kwargs)


def array_str(a: Any, *args: Any, **kwargs: Any) -> str:
    """NumPy's `str`, with a width and a precision."""
    return np.array_str(on_host(a), *args, **kwargs)


def array_repr(arr: Any, *args: Any, **kwargs: Any) -> str:
    """NumPy's `repr`, with a width and a precision."""
    return np.array_repr(on_host(arr), *args, **kwargs)
