"""NumPy's rules, on the engine's views: what both the array's methods and the namespace's functions build on."""
