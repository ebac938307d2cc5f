"""NumPy's operations on single numbers, as OpenCL C. Arrays and kernels written in Python share them."""
