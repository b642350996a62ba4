"""The Evaluate page: its inputs, the call that they make, and the report."""
