"""Inclusive scans."""
