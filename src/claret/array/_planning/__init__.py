"""The planner: a pure function from a graph of pending work to the kernels that compute it. It needs no driver.

`_storing` decides which values go to memory, `_grouping` which of those share a kernel, and `_cutting` where a
graph that has grown too large is divided.
"""
