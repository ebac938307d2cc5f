"""Kernels written in Python: a compiler to OpenCL C, with a folder for each stage.

`reading` finds and checks the source. `inference` gives it types, and makes the tree of `common._tree`. `analysis`
bounds that tree's integers. `emission` writes OpenCL C, and `launching` builds and runs it.
"""
