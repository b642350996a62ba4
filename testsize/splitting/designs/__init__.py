"""The ways to hold out rows: one for each kind of claim."""
