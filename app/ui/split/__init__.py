"""The Split page: its inputs, the calls that they make, and what comes back."""
