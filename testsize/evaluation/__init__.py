"""Reports on final results: every suitable metric, for each claim, model, site and subgroup."""
