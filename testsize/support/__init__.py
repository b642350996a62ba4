"""What every stage uses: errors, messages, array types, safe writing and the base of all results."""
