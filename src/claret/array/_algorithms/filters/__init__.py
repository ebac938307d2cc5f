"""Sums of products over a window that slides."""
