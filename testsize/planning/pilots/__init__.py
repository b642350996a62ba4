"""Plans from a pilot's results."""
