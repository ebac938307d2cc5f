"""The statements that compute one element of a kernel's values.

Names end in an underscore, and get their final numbers when the kernel is complete. An index is a mark such as `#3#`
until it is known which loops can be merged.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claret._native.core import NO_OFFSET
from claret.array._codegen._reducers import Accumulator, accumulator
from claret.array._planning import _access
from claret.array._planning._graph import Number, Read, Value
from claret.array._planning._grouping import Kernel
from claret.array._planning._indices import ZERO, Choice, Digit, Given, Index, Indices, Loop, Term, of
from claret.array._planning._steps import Join, Overlap, Reduction, Role, Shift, Write
from claret.programs.scalars._conversions import convert
from claret.programs.types._dtypes import FLOAT32, FLOAT64, INT64, DType, c_type

TARGET, TARGET_OFFSET = 0, 1
"""The arguments that a write in place gets first."""

LONGEST_UNROLLED = 16
_DEEPEST_CALLS = 40
_BRIEF_LOOP = 8
"""With no more statements, a loop on NVIDIA mostly waits for its loads, unless many are under way."""
_INSTRUCTIONS = frozenset({"sqrt", "fabs", "floor", "ceil"})
"""Built-in functions that a processor has itself, and that need no help to be vectorised."""
_LONG_CASTS = {
    (INT64, FLOAT32): "real_from_long_float",
    (INT64, FLOAT64): "real_from_long_double",
    (FLOAT32, INT64): "real_to_long_float",
    (FLOAT64, INT64): "real_to_long_double",
}
_FUNCTION = re.compile(r"(\w+)\(")
# PoCL 3.1 gets `fmod` of a vector of doubles wrong where the quotient is large.
_CALL = re.compile(r"(?!fmod)([a-z0-9]+)\(\{0\}(?:, \{1\})?\)")


class Statement(NamedTuple):
    text: str
    name: str = ""
    """Of the variable that it defines, if any."""
    type: str = ""
    is_load: bool = False
    call: tuple[str, ...] = ()
    """If it only calls a built-in function that also takes vectors: that, and its arguments."""
    place: tuple[Value, str, int] | None = None
    """If it only reads or writes an array: which, the text of an element, and the number of the index's mark."""


class Mark(NamedTuple):
    position: Index
    names: dict[Term, str]
    """The variables of its terms, other than loops."""
    itemsize: int = 0
    """Of the memory that it is an address in, if it is one."""
    extent: int = 0
    is_test: bool = False


class Symbols:
    """What all the statements of one kernel refer to."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.marks: list[Mark] = []
        self.parameters: dict[str, tuple[str, int]] = {}
        """By name: the declaration, and the argument, which is `~number` for a value's buffer."""
        self.sizes: dict[str, int] = {}
        self.definitions: dict[str, None] = {}
        self.step_names: dict[str, None] = {}
        self.has_costly = self.has_opaque = self.has_gathers = False
        self.reach = 0
        """No offset into an operand is as large."""
        self.unrolled: set[int] = set()
        self._named: dict[object, str] = {}
        self._counter = itertools.count()

    def fresh(self, stem: str) -> str:
        return f"{stem}{next(self._counter)}_"

    def named(self, stem: str, key: object) -> str:
        return self._named.get((stem, key)) or self._named.setdefault((stem, key), self.fresh(stem))

    def size(self, value: int, key: object = None) -> str:
        """A number that reaches the kernel as an argument. Those with one `key` are shared."""
        name = self.fresh("n") if key is None else self.named("n", key)
        self.sizes[name] = value
        return name

    def scalar(self, argument: int, dtype: DType, owner: Value | None = None) -> str:
        name = self.named("s", (argument, owner))
        self.parameters[name] = f"{c_type(dtype)} {name}", argument
        return name

    def pointer(self, argument: int, dtype: DType, writable: bool) -> str:
        name = self.named("out" if writable else "in", (argument, dtype))
        space = "global" if writable else "global const"
        # A parameter of a type of our own would cost a build to learn its size.
        declared = "uchar" if dtype.kind == "V" else c_type(dtype)
        self.parameters[name] = f"{space} {declared} *restrict {name}", argument
        return f"(({space} {c_type(dtype)} *){name})" if dtype.kind == "V" else name

    def accumulator(self, value: Value) -> Accumulator:
        found = accumulator(value.step.reducer, value.dtype)
        self.definitions[found.definitions] = self.step_names[value.step.reducer.name] = None
        return found


class Body:
    """Statements, each value at each index once. `totals` names the reductions that earlier passes have done."""

    def __init__(self, symbols: Symbols, totals: dict[Value, str], unrolls: bool) -> None:
        self.symbols, self.totals, self._unrolls = symbols, totals, unrolls
        self.statements: list[Statement] = []
        self.work = 0
        self._known: dict[object, str] = {}
        self._given: dict[Term, str] = {}
        self._repeats = self._branches = 1
        self._depth = 0
        self._loops = len(symbols.kernel.shape)

    def continue_from(self, earlier: Body) -> None:
        """Use the variables of an earlier pass over the same elements, where they have what is needed."""
        self._known, self._given = earlier._known.copy(), earlier._given

    def store(self, value: Value, index: Indices, instead: Value | None = None) -> None:
        """With `instead`, that value is kept in the place of this one, for `reload`."""
        result, symbols = self.value(instead or value, index), self.symbols
        if not result:
            return
        if isinstance(value.step, Write):
            pointer, strides = self._target(value.dtype), value.step.strides
        else:
            pointer, strides = (
                symbols.pointer(~value.number, value.dtype, True),
                _access.dense_strides(value.shape),
            )
        # The store's address decides the order of the loops, so it counts as the largest.
        address = self.mark(_access.position(strides, index), value.dtype.itemsize, -1)
        place = value, pointer + "[{}]", len(symbols.marks) - 1
        self.add(Statement(f"{pointer}[{address}] = {result};", place=place))

    def reload(self, value: Value, index: Indices, instead: Value) -> None:
        pointer = self.symbols.pointer(~value.number, value.dtype, True)
        address = self.mark(
            _access.position(_access.dense_strides(value.shape), index), value.dtype.itemsize, -1
        )
        self._known[instead, index] = self.define(c_type(value.dtype), f"{pointer}[{address}]", True)

    def has_computed(self, value: Value, index: Indices) -> bool:
        return (value, index) in self._known

    def fold(self, value: Value, index: Indices, part: str) -> None:
        """Add the element of a reduction's operand at `index` to the variable `part`."""
        element = self.operand(value.operands[0], index, value.dtype)
        self.add(Statement(f"{part} = {self.symbols.accumulator(value).combine}({part}, {element});"))

    def add(self, statement: Statement) -> str:
        self.statements.append(statement)
        self.work += self._repeats
        return statement.name

    def define(self, kind: str, code: str, is_load: bool = False, call: tuple[str, ...] = ()) -> str:
        name = self.symbols.fresh("v")
        return self.add(Statement(f"const {kind} {name} = {code};", name, kind, is_load, call))

    def mark(self, index: Index, itemsize: int = 0, extent: int = 0, is_test: bool = False) -> str:
        names: dict[Term, str] = {
            term: self._term(term) for term in index.terms if not isinstance(term, Loop)
        }
        self.symbols.marks.append(Mark(index, names, itemsize, extent, is_test))
        return f"#{len(self.symbols.marks) - 1}#"

    def value(self, value: Value, index: Indices) -> str:
        name = self.totals.get(value) or self._known.get((value, index))
        if name is None:
            if self._depth >= _DEEPEST_CALLS:
                self._compute_from_the_start(value, index)
            self._depth += 1
            name = self._known[value, index] = self._compute(value, index)
            self._depth -= 1
        return name

    def _compute_from_the_start(self, value: Value, index: Indices) -> None:
        """Do the element-wise steps behind a value, back to any join, gather or reduction, oldest first.

        By recursion, a long chain would exhaust Python's stack.
        """
        found: dict[tuple[Value, Indices], None] = {}
        work = [(value, index)]
        while work:
            value, index = work.pop()
            is_plain = not isinstance(value.step, Join | Reduction)
            for read, inner, _ in _access.accesses(value, index, ()) if is_plain else ():
                if read.role == Role.ELEMENT and not self._is_in_memory(read.source):
                    use = read.source, _access.source_index(read, inner)
                    if use not in found and use not in self._known and read.source not in self.totals:
                        found[use] = None
                        work.append(use)
        for use in sorted(found, key=lambda use: use[0].number):
            self.value(*use)

    def operand(self, operand: Read | Number, index: Indices, dtype: DType) -> str:
        if isinstance(operand, Number):
            return self.symbols.scalar(operand.argument, dtype)
        if operand.role == Role.POSITION:
            offset = self.symbols.scalar(operand.argument or 0, INT64)
            name = self.define("long", f"{offset} + {self.mark(_access.position(operand.strides, index))}")
        elif self._is_in_memory(operand.source):
            name = self._load(operand, index)
        else:
            name = self.value(operand.source, _access.source_index(operand, index))
            if operand.dtype != operand.source.dtype:
                name = self.define(c_type(operand.dtype), f"{name}.{'xy'[operand.offset % 2]}")
        if operand.dtype == dtype:
            return name
        helper = _LONG_CASTS.get((operand.dtype, dtype))
        code = f"{helper}({name})" if helper else convert(name, operand.dtype, dtype)
        return self.define(c_type(dtype), code)

    def _is_in_memory(self, value: Value) -> bool:
        return not self.symbols.kernel.footprint.computed >> value.number & 1

    def _target(self, dtype: DType) -> str:
        return f"({self.symbols.pointer(TARGET, dtype, True)} + {self.symbols.scalar(TARGET_OFFSET, INT64)})"

    def _element(self, read: Read) -> str:
        """An element of a view, with `{}` for its address. That includes the offset if it is known beforehand."""
        symbols = self.symbols
        if read.overlap == Overlap.SAME and any(value.is_write for value in symbols.kernel.outputs):
            return self._target(read.dtype) + "[{}]"
        pointer = symbols.pointer(~read.source.number, read.dtype, False)
        if read.argument is not None:
            offset = symbols.scalar(read.argument, INT64)
        elif math.prod(read.shape) >= read.source.size:
            # So that a loop's first round, which reads stored arrays, has the same kernel as the later ones.
            offset = symbols.scalar(NO_OFFSET, INT64, read.source)
        else:
            return pointer + "[{}]"
        if self._branches > 2 or self._repeats > 1:
            # A compiler then steps the pointer through the loop, and does not work out every branch's address.
            return f"({pointer} + {offset})[{{}}]"
        # Elsewhere, added to the pointer, it would cost each load a sum of 64 bits.
        symbols.reach = max(symbols.reach, read.source.nbytes // max(read.dtype.itemsize, 1))
        return f"{pointer}[(index_t){offset} + {{}}]"

    def _load(self, read: Read, index: Indices) -> str:
        address = _access.position(read.strides, index, read.offset)
        key = read.source, read.argument, read.dtype, address
        if key not in self._known:
            extent = min(read.source.size, math.prod(read.shape))
            template = self._element(read)
            element = template.format(self.mark(address, read.dtype.itemsize, extent))
            # A user's kernel may have written any byte for true.
            self._known[key] = self.define(
                c_type(read.dtype), element + " != 0" * (read.dtype.kind == "b"), True
            )
            place = read.source, template, len(self.symbols.marks) - 1
            self.statements[-1] = self.statements[-1]._replace(place=place)
        return self._known[key]

    def _term(self, term: Term) -> str:
        if isinstance(term, Given):
            return self._given[term]
        if term not in self._known:
            if isinstance(term, Choice):
                test = self.mark(term.test, is_test=True)
                code = f"{test} < 0 ? {self.mark(term.below)} : {self.mark(term.otherwise)}"
            else:
                assert isinstance(term, Digit)
                code = f"(unsigned_index_t)({self.mark(term.whole)})"
                code += f" / {self.symbols.size(term.divisor)}" if term.divisor > 1 else ""
                code += f" % {self.symbols.size(term.modulus)}" if term.modulus else ""
            self._known[term] = self.define("index_t", code, True)
        return self._known[term]

    def _compute(self, value: Value, index: Indices) -> str:
        step = value.step
        if isinstance(step, Reduction):
            return self._reduce(value, index)
        if step.name != "copy":
            self.symbols.step_names[step.name] = None
        if isinstance(step, Write):
            return self.operand(value.operands[0], index, value.dtype)
        if isinstance(step, Shift):
            return self.operand(value.operands[0], _access.shifted_index(value, index), value.dtype)
        if isinstance(step, Join):
            return self._join(value, index)
        self.symbols.definitions[step.definition] = None
        self.symbols.has_gathers |= any(read.role == Role.TABLE for read in value.reads)
        names = [
            f"(&{self._element(each).format(self.symbols.size(each.offset) if each.offset else 0)})"
            if isinstance(each, Read) and each.role == Role.TABLE
            else self.operand(each, index, dtype)
            for each, dtype in zip(value.operands, step.inputs, strict=True)
            if not (
                isinstance(each, Read) and each.role == Role.TABLE and not self._is_in_memory(each.source)
            )
        ]
        if len(names) < len(value.operands):
            table = value.reads[0]
            given = Given((value, index), 0, table.source.size - 1)
            self._given[given] = self.define("index_t", names[0])
            return self.value(table.source, _access.source_index(table, (of(given),)))
        if step.output is None:
            out = self.symbols.pointer(TARGET, value.dtype, True)
            return self.add(Statement(re.sub(r"\bout\b", out, step.template).format(*names) + ";"))
        if step.template == "{0}" and step.inputs[0] == step.output:
            return names[0]
        kind, calls_library = (
            c_type(step.output),
            not _INSTRUCTIONS.issuperset(_FUNCTION.findall(step.template)),
        )
        call = _CALL.fullmatch(step.template) if calls_library else None
        takes_vectors = (
            call and kind in ("float", "double") and all(each == step.output for each in step.inputs)
        )
        self.symbols.has_costly |= step.costly
        # These are cheap only in vectors, and no compiler vectorises a loop over complex numbers.
        divides_pairs = step.name in ("absolute", "divide") and step.inputs[0].kind == "c"
        self.symbols.has_opaque |= (step.costly or divides_pairs) and calls_library and not takes_vectors
        if call and takes_vectors:
            names = [self.define(kind, name) for name in names]
            return self.define(kind, step.template.format(*names), call=(call[1], *names))
        return self.define(
            kind, step.template.format(*[name if name[-1] == "_" else f"({name})" for name in names])
        )

    @contextlib.contextmanager
    def _block(self, lines: list[str], repeats: int = 1, branches: int = 1) -> Iterator[None]:
        """What is computed inside goes to `lines`, and is forgotten afterwards."""
        outer, known = self.statements, self._known.copy()
        self.statements, self._repeats = [], self._repeats * repeats
        self._branches *= branches
        yield
        self._branches //= branches
        lines += [statement.text for statement in self.statements]
        self.statements, self._known, self._repeats = outer, known, self._repeats // repeats

    def _join(self, value: Value, index: Indices) -> str:
        pieces = list(_access.pieces(value, index))
        if len(pieces) == 1:
            return self.operand(pieces[0][1], pieces[0][2], value.dtype)
        conditions = [
            " && ".join(f"{self.mark(test, is_test=True)} < 0" for test in tests) for tests, _, _ in pieces
        ]
        name = self.symbols.fresh("v")
        lines = [f"{c_type(value.dtype)} {name};"]
        for number, (condition, (_, operand, inner)) in enumerate(zip(conditions, pieces, strict=True)):
            lines.append("} else " * bool(number) + f"if ({condition}) " * bool(condition) + "{")
            with self._block(lines, branches=len(pieces)):
                self.add(Statement(f"{name} = {self.operand(operand, inner, value.dtype)};"))
        return self.add(Statement("\n".join([*lines, "}"]), name, c_type(value.dtype)))

    def _reduce(self, value: Value, index: Indices) -> str:
        """One work-item does it all."""
        functions, kind = self.symbols.accumulator(value), c_type(value.dtype)
        lengths = _access.reduced_lengths(value)
        self.symbols.has_costly = True
        if not value.operands:
            return self.define(kind, f"{functions.identity}()")
        if not lengths or (self._unrolls and math.prod(lengths) <= LONGEST_UNROLLED):
            total = f"{functions.identity}()"
            for point in itertools.product(*map(range, lengths)):
                inner = _access.reduced_index(value, index, [ZERO + number for number in point])
                element = self.operand(value.operands[0], inner, value.dtype)
                total = self.define(kind, f"{functions.combine}({total}, {element})")
            return total
        name = self.symbols.fresh("v")
        loops: Sequence[Loop] = [
            Loop(number, 0, length - 1) for number, length in enumerate(lengths, self._loops)
        ]
        lines = [f"{kind} {name} = {functions.identity}();"]
        for each in loops:
            counter = self.symbols.named("j", each.number)
            lines.append(
                f"for (index_t {counter} = 0; {counter} < {self.symbols.size(each.high + 1)}; {counter}++) {{"
            )
        self._loops += len(loops)
        with self._block(lines, math.prod(lengths)):
            self.fold(value, _access.reduced_index(value, index, [of(each) for each in loops]), name)
        self._loops -= len(loops)
        if len(lines) - len(loops) <= _BRIEF_LOOP:
            lines.insert(len(loops), "#ifdef cl_nv_pragma_unroll\n#pragma unroll 8\n#endif")
        return self.add(Statement("\n".join([*lines, "}" * len(loops)]), name, kind))
