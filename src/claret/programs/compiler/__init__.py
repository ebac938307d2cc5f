"""Calling a driver's compiler, and finding out what it built."""
