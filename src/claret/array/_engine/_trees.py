"""Surveys the pending work behind some operands, and finds where to cut it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from claret.array._engine._storage import Storage, View


class Tree:
    """The distinct pending storages and the distinct leaves that one kernel would take in."""

    def __init__(self, operands: Iterable[Any]) -> None:
        self.nodes: dict[Storage, tuple[Any, ...]] = {}
        self.leaves: dict[int, View] = {}
        self.cost = self._visit(operands)
        """One for each step and scalar, and two for each leaf."""

    def _visit(self, operands: Iterable[Any]) -> int:
        cost = 1
        for operand in operands:
            if operand.__class__ is bytes:
                cost += 1
            elif (below := operand._storage.operands) is None:
                cost += 2 * (id(operand) not in self.leaves)
                self.leaves[id(operand)] = operand
            elif operand._storage not in self.nodes:
                self.nodes[operand._storage] = below
                cost += self._visit(below)
        return cost

    def cut(self, limit: int) -> list[Storage]:
        """What to evaluate so that the oldest part of the tree, which costs at most `limit`, is done.

        The cut is a moment in the program. It is chosen by the steps around it and not by their number, so in
        a loop it falls at the same place in the body each time, and the same kernels serve again.
        """
        order = sorted(self.nodes, key=lambda node: node.serial)
        last_use = dict.fromkeys(order, len(order))
        for moment, node in enumerate(order):
            for operand in self.nodes[node]:
                if operand.__class__ is not bytes:
                    last_use[operand._storage] = moment

        best: tuple[tuple[Any, ...], list[Storage]] | None = None
        live: list[Storage] = []
        counted: set[int] = set()
        cost = 0
        for moment, node in enumerate(order):
            operands = self.nodes[node]
            leaves = {id(operand) for operand in operands if id(operand) in self.leaves} - counted
            counted |= leaves
            cost += 1 + 2 * len(leaves) + sum(operand.__class__ is bytes for operand in operands)
            if cost > limit and best:
                break
            live = [each for each in (*live, node) if last_use[each] > moment]
            rank = (cost <= limit // 2, len(live), [each.step.name for each in live], self._neighbours(node))
            if best is None or rank <= best[0]:
                best = (rank, live)
        return best[1] if best else []

    def _neighbours(self, node: Storage) -> list[str]:
        storages = [getattr(operand, "_storage", None) for operand in self.nodes[node]]
        return [storage.step.name if storage in self.nodes else "" for storage in storages if storage]
