"""From a goal to the size, or the effect, that meets it."""
