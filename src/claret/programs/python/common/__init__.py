"""What every stage uses: the functions that kernels call, the typed tree, and errors."""
