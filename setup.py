"""The one compiled module. All other metadata is in pyproject.toml."""

import sysconfig
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

# Free-threaded Python has no stable ABI. The module relies on the GIL, which Python turns on when it is imported.
is_stable = not sysconfig.get_config_var("Py_GIL_DISABLED")
core = Extension(
    "claret._native.core",
    ["src/claret/_native/core.pyx"],
    include_dirs=["src/claret/_native"],
    depends=glob("src/claret/_native/*.h") + glob("src/claret/_native/*.pxi"),
    define_macros=[("CYTHON_CLINE_IN_TRACEBACK", "0")] + [("Py_LIMITED_API", "0x030B0000")] * is_stable,
    py_limited_api=is_stable,
)
setup(
    ext_modules=cythonize([core], build_dir="build"),
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if is_stable else {},
)
