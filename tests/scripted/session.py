"""Lets a test load and unload as it likes, in a process that other tests share."""

import gc
import os
from contextlib import contextmanager
from unittest import mock

from claret import loader
from claret.loader import _session
from claret.runtime.base._scope import innermost


@contextmanager
def set_aside():
    """Inside, nothing is loaded and no device is current or chosen."""
    kept, _session._session = _session._session, None
    token = innermost.set(None)
    try:
        with mock.patch.dict(os.environ):
            os.environ.pop("CLARET_DEVICE", None)
            yield
    finally:
        innermost.reset(token)
        gc.collect(0)
        loader.unload()
        _session._session = kept
