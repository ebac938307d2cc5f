"""OpenCL for Python."""

import importlib as _importlib
import sys as _sys
import typing as _typing

from claret import _public_paths

__version__ = "0.2.0"
_SUBMODULES = ("array", "doctor", "errors", "gl", "interop", "loader", "raw")
_LOADED_APART = {"DevicePool": "claret.parallel", "kernel": "claret.programs.python._decorator"}
_sys.meta_path.insert(0, _public_paths.OldPathFinder())


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext claret` calls. It adds the `%%opencl` cell."""
    _importlib.import_module("claret._notebook").register(shell)


if _typing.TYPE_CHECKING:
    from claret import array as array
    from claret import doctor as doctor
    from claret import errors as errors
    from claret import gl as gl
    from claret import interop as interop
    from claret import loader as loader
    from claret import raw as raw
    from claret._public import *  # noqa: F403
    from claret.parallel import DevicePool as DevicePool
    from claret.programs.python._decorator import kernel as kernel
else:
    # Names load on first use, so a library that only might use Claret pays nothing for importing it.

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return _importlib.import_module(f"claret.{name}")
        if name in _LOADED_APART:
            return globals().setdefault(name, getattr(_importlib.import_module(_LOADED_APART[name]), name))
        if name == "__all__" or not name.startswith("_"):
            public = _importlib.import_module("claret._public")
            globals().update({key: getattr(public, key) for key in public.__all__})
            globals()["__all__"] = [*public.__all__, *_LOADED_APART]
            if name in globals():
                return globals()[name]
        raise AttributeError(f"module 'claret' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted([*__getattr__("__all__"), *_SUBMODULES, "__version__"])
