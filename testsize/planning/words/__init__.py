"""A plan as sentences, notes and calls."""
