"""The methods that `method=` can name. `score` is the default, and `out_of_fold` widens it."""
