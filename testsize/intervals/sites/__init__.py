"""Claims about sites: each site's own value, their average, and one new site's."""
