"""Checking a kernel's grid and arguments, and enqueueing it."""
