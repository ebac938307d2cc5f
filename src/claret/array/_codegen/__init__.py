"""From the planner's kernels to OpenCL C, and from that to something that can be enqueued.

`_lowering` writes the statements for one element. `_map_kernels` and `_row_kernels` put loops around them, from the
`.cl` skeletons here, which say which work-item visits which element.
`_cpu_rows` and `_gpu_rows` fill in those for rows.
"""
