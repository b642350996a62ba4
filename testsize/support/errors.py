"""The errors that users are meant to read. Each names its cause and the way out."""

from testsize.support.messages import Message, Option, options_in


class InputError(ValueError):
    """An argument, column or file cannot be used as given.

    Attributes
    ----------
    options
        The options that the message names, in its order. Each has a `name`, which is the keyword, and a `value`, which
        is `...` unless the message gives one.
    """

    def __init__(self, *parts: str | Option) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def options(self) -> tuple[Option, ...]:
        return options_in(self.message)


class UndefinedMetricError(InputError):
    """The data are sound, but this metric or its interval does not exist for them.

    `estimate` holds the metric's value when only the interval is missing.
    """

    def __init__(self, *parts: str | Option, estimate: float | None = None) -> None:
        super().__init__(*parts)
        self.estimate = estimate
