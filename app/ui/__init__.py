"""What the pages are made of. Nothing here computes a statistic."""
