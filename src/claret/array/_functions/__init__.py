"""The functions of the namespace, a module for each chapter of NumPy."""
