"""Exceptions and warnings.

Each OpenCL error code has a subclass of `Error` that is named after it: `CL_INVALID_VALUE` raises
`InvalidValueError`. A code that only one vendor knows raises `Error` itself, with `code` set.
"""

from claret._public_paths import publish as _publish
from claret.errors import _codes
from claret.errors._base import (
    BuildError,
    ClaretWarning,
    CompilerWarning,
    Error,
    ForkError,
    NoDeviceError,
    PerformanceWarning,
    PrecisionError,
    RecordError,
    ReleasedError,
    TranslationError,
    UnloadedError,
    UnsupportedError,
)
from claret.errors._base import _code_name as _code_name
from claret.errors._base import _from_code as _from_code
from claret.errors._base import _rebuild as _rebuild
from claret.errors._codes import *  # noqa: F403

__all__ = [
    "BuildError",
    "ClaretWarning",
    "CompilerWarning",
    "Error",
    "ForkError",
    "NoDeviceError",
    "PerformanceWarning",
    "PrecisionError",
    "RecordError",
    "ReleasedError",
    "TranslationError",
    "UnloadedError",
    "UnsupportedError",
]
__all__ += _codes.__all__
_publish(__name__, globals())
