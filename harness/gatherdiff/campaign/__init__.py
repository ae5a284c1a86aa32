"""A run: its budget, the sharing of time among targets, and its results."""
