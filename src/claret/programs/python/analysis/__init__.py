"""The third stage: bounds the integers of a kernel, to find the checks and atomics that a launch can do without."""
