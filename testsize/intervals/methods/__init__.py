"""The ways to get limits. Start at `default`. `limits` and `hidden_errors` hold formulas that planning shares."""
