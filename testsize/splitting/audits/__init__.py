"""Leaks and differences in any split."""
