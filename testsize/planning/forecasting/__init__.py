"""The interval and the power that a study of a given size will get, by formula."""
