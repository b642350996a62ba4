"""From users' columns and options to a checked `Study`."""
