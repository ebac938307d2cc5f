"""What the tests of building share."""

import numpy as np

ANSWER = "kernel void answer(global int *out) { *out = VALUE; }\n"


def answer(program):
    """What the program's kernel `answer` writes, on the current device."""
    out = np.zeros(1, np.int32)
    program.answer.over(1)(out)
    return int(out[0])


def write(folder, files):
    """Write the files, given as names and text or bytes, and return the path of the first."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / next(iter(files))
