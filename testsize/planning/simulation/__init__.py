"""Simulated studies, put through the code behind `interval` and `compare`."""
