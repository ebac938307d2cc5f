"""The fourth stage: writes the typed tree as OpenCL C."""
