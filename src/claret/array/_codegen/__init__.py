"""Generates the kernels of element-wise work and reductions, and chooses their grids.

This level knows dtypes, shapes and strides. It knows neither arrays nor memory.
"""
