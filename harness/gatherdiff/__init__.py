"""Differential tests of tensor indexing."""
