"""How each metric is expected to vary, under a plan's assumptions."""
