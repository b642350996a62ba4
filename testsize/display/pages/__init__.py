"""What each kind of result says: one module for each package that returns results."""
