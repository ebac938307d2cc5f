"""The `%%opencl` cell of IPython and Jupyter."""

from __future__ import annotations

import keyword
from typing import Any

from claret.errors import BuildError
from claret.programs._program import Program
from claret.programs.builds._origins import SourceOrigin
from claret.programs.source._settings import make_settings, split_options
from claret.programs.source._sources import read_unit

_UNCHECKED = "--no-check-types"


def register(shell: Any) -> None:
    def opencl(line: str, cell: str) -> None:
        """Build the cell as OpenCL C, and define each of its kernels under its name.

        The rest of the first line has the compiler's options, such as `-DN=$n -I include`, and
        `--no-check-types` for `check_types=False`.
        """
        options = split_options(line)
        settings = make_settings(None, None, [word for word in options if word != _UNCHECKED], None)
        unit = read_unit(f"\n{cell}", settings)  # The cell's first line is `%%opencl`.
        files = (file._replace(path="the cell") if file.label == "<source>" else file for file in unit.files)
        program = Program._from(SourceOrigin([unit._replace(files=tuple(files))]), _UNCHECKED not in options)
        try:
            names = program.kernel_names
        except BuildError as error:
            # IPython shows these lines in place of a traceback, which would have only Claret's own frames.
            vars(error)["_render_traceback_"] = f"BuildError: {error}".splitlines
            raise
        shell.push({name + "_" * keyword.iskeyword(name): program[name] for name in names})

    shell.register_magic_function(opencl, "cell")
