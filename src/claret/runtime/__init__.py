"""OpenCL objects, and the ordering between queues. `claret` re-exports the public names."""
