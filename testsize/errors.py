"""The errors that users are meant to read. Each names its cause and the way out."""


class InputError(ValueError):
    """An argument, column or file cannot be used as given."""


class UndefinedMetricError(InputError):
    """The data are sound, but this metric or its interval does not exist for them.

    `estimate` holds the metric's value when only the interval is missing.
    """

    def __init__(self, reason: str, estimate: float | None = None) -> None:
        super().__init__(reason)
        self.estimate = estimate
