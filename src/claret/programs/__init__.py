"""Programs, kernels and launches. `claret` re-exports the public names."""
