"""The manifest that locks a test set, and the log of looks at it."""
