"""Cells read as numbers, dates, ids or labels."""
