"""Compares a kernel on the current device with the same function in Python."""

import numpy as np
import pytest

import claret as cl
import claret.array as xp


def agree(kernel, *arguments, rtol=0.0):
    """Returns the arguments as the device left them, followed by its result."""
    on_host = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
    on_device = [xp.asarray(each) if isinstance(each, np.ndarray) else each for each in arguments]
    with np.errstate(all="ignore"):
        expected = kernel.python(*on_host)
    result = kernel(*on_device)
    pairs = [pair for pair in zip(on_device, on_host, strict=True) if isinstance(pair[1], np.ndarray)]
    if expected is not None:
        pairs += zip(result, expected, strict=True) if isinstance(result, tuple) else [(result, expected)]
    for ours, theirs in pairs:
        if rtol and np.asarray(theirs).dtype.kind in "fc":
            np.testing.assert_allclose(np.asarray(ours), theirs, rtol=rtol, atol=rtol)
        else:
            np.testing.assert_array_equal(np.asarray(ours), theirs)
    return [np.asarray(each) if isinstance(each, xp.Array) else each for each in on_device] + [result]


def each_agrees(function, dtype, *columns, rtol=0.0):
    """A function that gives a tuple of numbers, for each row of the columns."""

    @cl.kernel
    def apply(out, a, b):
        for i in cl.grid(len(out)):
            out[i] = function(a[i], b[i])

    with np.errstate(all="ignore"):
        width = len(function(columns[0][0], columns[-1][0]))
    return agree(apply, np.zeros((len(columns[0]), width), dtype), columns[0], columns[-1], rtol=rtol)[0]


def refusal(kernel, *arguments):
    """The problem, and the text above the carets."""
    with pytest.raises(cl.BuildError) as caught:
        kernel(*arguments)
    problem, heading, line, carets = str(caught.value).splitlines()[:4]
    filename, number = heading.split('"')[1], int(heading.split("line ")[1].split(",")[0])
    with open(filename, encoding="utf-8") as file:
        assert file.readlines()[number - 1].strip() == line.strip()
    assert not caught.value.log
    return problem, line[carets.index("^") : len(carets)]


def load(folder, text, name="written"):
    """The names of a module with that text."""
    path = folder / f"{name}.py"
    path.write_text(f"import cmath, math\nimport numpy as np\nimport claret as cl\n{text}", encoding="utf-8")
    names = {"__name__": name}
    exec(compile(path.read_text(encoding="utf-8"), str(path), "exec"), names)
    return names
