"""Expressions and fusion: what is deferred, what forces it, and how it becomes launches.

A `Storage` is memory, or the pending step that will fill it. A `View` lays elements out on a storage.
`_deferring` adds steps, `_evaluation` runs a tree of them as one kernel, and `_writing` holds the barrier
that keeps pending readers from seeing a later write.
"""
