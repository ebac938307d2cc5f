"""Factorisations of stacks of dense matrices, and triangular solves."""
