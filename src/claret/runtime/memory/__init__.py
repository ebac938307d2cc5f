"""Buffers, shared virtual memory, transfers and the pool."""
