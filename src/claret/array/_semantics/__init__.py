"""NumPy's rules, on the engine's views: what the array's methods and the functions build on."""
