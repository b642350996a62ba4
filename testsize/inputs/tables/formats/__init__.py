"""One reader for each file format. Each gives the user's cells, not yet interpreted."""
