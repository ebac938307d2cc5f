"""The one compiled module. All other metadata is in pyproject.toml."""

from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

core = Extension(
    "claret._native.core",
    ["src/claret/_native/core.pyx"],
    include_dirs=["src/claret/_native"],
    depends=glob("src/claret/_native/*.h") + glob("src/claret/_native/*.pxi"),
    define_macros=[("Py_LIMITED_API", "0x030B0000"), ("CYTHON_CLINE_IN_TRACEBACK", "0")],
    py_limited_api=True,
)
setup(
    ext_modules=cythonize([core], build_dir="build"),
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
