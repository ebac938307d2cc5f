"""Stacks of matrices, as they lie in buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from claret.programs.types._dtypes import DType
    from claret.runtime.memory._buffer import Buffer


class Matrices(NamedTuple):
    """The offset and strides count elements. The first five fields are what a kernel takes."""

    buffer: Buffer
    offset: int
    batch_stride: int
    row_stride: int
    column_stride: int
    dtype: DType
    batch: int
    rows: int
    columns: int

    @classmethod
    def dense(cls, buffer: Buffer, dtype: DType, batch: int, rows: int, columns: int) -> Matrices:
        return cls(buffer, 0, rows * columns, columns, 1, dtype, batch, rows, columns)

    def part(self, top: int, bottom: int, left: int, right: int) -> Matrices:
        buffer, offset, between, down, across, dtype, batch, _, _ = self
        offset += top * down + left * across
        return Matrices(buffer, offset, between, down, across, dtype, batch, bottom - top, right - left)

    def transposed(self) -> Matrices:
        buffer, offset, between, down, across, dtype, batch, rows, columns = self
        return Matrices(buffer, offset, between, across, down, dtype, batch, columns, rows)

    def upside_down(self) -> Matrices:
        buffer, offset, between, down, across, dtype, batch, rows, columns = self
        return Matrices(
            buffer, offset + (rows - 1) * down, between, -down, across, dtype, batch, rows, columns
        )
