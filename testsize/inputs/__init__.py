"""Users' arguments and columns, checked and turned into arrays."""
