"""Generates Claret's tables from the Khronos registry: `python -m tools.generate path/to/cl.xml`."""
