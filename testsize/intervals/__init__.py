"""Intervals: `api` has its input checked into a `Study`, and `estimation` picks the method."""
