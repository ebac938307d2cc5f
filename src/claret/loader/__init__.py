"""Finds and opens OpenCL drivers. It runs by itself on first use; call it to choose what is loaded."""

from claret._public_paths import publish as _publish
from claret.loader._capabilities import Capabilities
from claret.loader._library import FunctionProvider
from claret.loader._session import function_provider, icd, is_loaded, load, unload

__all__ = ["Capabilities", "FunctionProvider", "function_provider", "icd", "is_loaded", "load", "unload"]
_publish(__name__, globals())
