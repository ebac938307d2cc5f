"""The parts of the array class that need no function of the namespace."""
