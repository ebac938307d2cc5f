"""Reading OpenCL C files, and what can be learnt from their text."""
