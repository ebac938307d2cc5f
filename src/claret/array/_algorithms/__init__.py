"""Sorting, scans and matrix products on buffers, each in a shape for GPUs and a shape for CPUs.

Data is C-contiguous from the start of its buffer, which may be larger and of any dtype. Nothing here blocks.
Scratch memory comes from the caller's `allocate`, and may be taken back as soon as the function returns.
"""
