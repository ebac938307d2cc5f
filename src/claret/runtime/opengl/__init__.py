"""Sharing with OpenGL."""
