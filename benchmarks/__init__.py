"""Coverage and speed studies. Run them from the checkout's root, as in `python -m benchmarks.coverage`."""
