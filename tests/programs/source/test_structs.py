"""Properties of the code that reads declarations: `_outline`, `_records` and `_expansion`."""

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import claret as cl
from claret.programs.compiler._expansion import quoted
from claret.programs.source._outline import outline
from claret.programs.source._structs import Scanner

TYPES = [
    "char",
    "unsigned short",
    "int",
    "long int",
    "float",
    "const int",
    "real",
    "uchar2",
    "float3",
    "Inner",
]
NOISE = ["", "/* } ; */", "// struct {\n", "\n#define UNRELATED {\n", "\n#if 0\n}} it's off\n#endif\n"]
PRELUDE = "typedef float real;\ntypedef struct { char c; int i; } Inner;\nint f(int a) { return a; }\n"
MEMBERS = st.lists(
    st.tuples(
        st.sampled_from(TYPES),
        st.sampled_from(["", "[1]", "[2][3]", "[sizeof(int) > 2 ? 2 : 1]", " __attribute__((aligned(32)))"]),
        st.integers(1, 2),
        st.sampled_from(NOISE),
        st.sampled_from([None, "1", "1 - 1"]),
    ),
    max_size=6,
)
SHAPES = st.sampled_from(
    [
        "typedef struct { %s } S;",
        "typedef struct tag { %s } S, *Pointer;",
        "typedef struct __attribute__((packed)) { %s } S;",
        "typedef struct tag S; struct tag { %s };",
        "typedef union { %s } S;",
    ]
)


def declaration(shape, members):
    """The source of a type S, all the names in it, and those that are compiled."""
    numbers = itertools.count()
    text, written, compiled = "char first;", ["first"], ["first"]
    for ctype, suffix, count, noise, condition in members:
        names = [f"m{next(numbers)}" for _ in range(count)]
        line = f"{ctype} {noise} {', '.join(name + suffix for name in names)};"
        text += f"\n#if {condition}\n{line}\n#endif\n" if condition else line
        written += names
        compiled += names if condition != "1 - 1" else []
    return f"{PRELUDE}{shape % text}\n", written, compiled


@settings(max_examples=150)
@given(SHAPES, MEMBERS)
def test_every_member_is_found_in_order(shape, members):
    source, written, _ = declaration(shape, members)
    records = Scanner([outline(source).without_bodies()], {}).records(["S"])
    assert written in [[member.name for member in record.members] for record in records]


@settings(max_examples=12)
@given(SHAPES, MEMBERS)
def test_the_dtype_agrees_with_the_kernels_own_addresses(fast_device, shape, members):
    source, _, names = declaration(shape, members)
    offsets = "".join(f"*out++ = (global char *)&s->{name} - (global char *)s;" for name in names)
    program = cl.Program(
        f"{source}kernel void k(global S *s, global int *out) {{ {offsets} *out = sizeof(S); }}"
    )
    dtype = program.dtype("S")
    out = np.zeros(len(names) + 1, np.int32)
    program.k.over(1)(np.zeros(1, dtype), out)
    assert list(dtype.names) == names
    assert out.tolist() == [*(dtype.fields[name][1] for name in names), dtype.itemsize]


WORDS = "struct union enum typedef S a int float3 { } { } ; ; ( ) [ ] * , : = 1 \" ' /* __attribute__"
SOUP = st.lists(
    st.sampled_from([*WORDS.split(), "\n#if A\n", "\n#if 0\n", "\n#else\n", "\n#endif\n"]), max_size=25
)


@settings(max_examples=400)
@given(SOUP, SOUP)
def test_nonsense_yields_only_names_that_it_holds(inside, after):
    text = " ".join(["typedef struct { int a ;", *inside, "} S ;", *after])
    for record in Scanner([outline(text).without_bodies()], {}).records(["S"]):
        assert {member.name for member in record.members} <= set(text.split())
    assert quoted(text).count("#endif") <= text.count("#endif")
