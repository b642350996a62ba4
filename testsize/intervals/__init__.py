"""Interval methods. `limits` and `hidden_errors` hold plain formulas, which planning shares."""
