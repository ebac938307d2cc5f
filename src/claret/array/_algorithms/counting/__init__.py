"""Sums by key, and the selection of order statistics, which counts digits."""
