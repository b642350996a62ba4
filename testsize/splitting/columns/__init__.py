"""A table's columns as ids, strata and times, numbered so that row order changes nothing."""
