"""Platforms and devices, and choosing among them."""
