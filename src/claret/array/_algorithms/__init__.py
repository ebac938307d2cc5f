"""Kernels that are written out by hand: sorts, scans, counts, transforms, products and factorisations.

They work on buffers. Sorts and scans take data in C order from the start of a buffer, which may be larger.
Scratch memory comes from the caller's `allocate`, and may be taken back as soon as the function returns.
"""
