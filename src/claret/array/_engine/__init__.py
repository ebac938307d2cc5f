"""Deferred work: what an operation becomes, what forces it, and how a write is kept from its pending readers.

The graph itself, and all that runs for each operation, is in the compiled module. It calls the functions that `_rules`
lists when it meets an operation or a graph for the first time, or has an error to raise.
"""

from claret.array._engine import _rules as _rules
