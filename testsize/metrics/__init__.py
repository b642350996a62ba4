"""The metrics: each one's declaration, and its value when clusters are left out or resampled.

Importing this package loads neither numba nor pandas, so planning starts quickly.
"""

from testsize.metrics.catalogue import METRICS, Metric, canonical_name, metric_named

__all__ = ["METRICS", "Metric", "canonical_name", "metric_named"]
