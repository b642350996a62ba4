"""The errors that users are meant to read. Each names its cause and the way out."""

from testsize.support.messages import Message, Option, options_in


class InputError(ValueError):
    """An argument, column or file cannot be used as given. It is a `ValueError`.

    Attributes
    ----------
    message
        The cause and the way out, which is also `str(error)`.
    options
        The options that the message names. A program can act on them without reading the sentence. Each has a
        `name`, which is the keyword, and a `value`, which is `...` unless the message advises one.

    Examples
    --------
    >>> import testsize as ts
    >>> try:
    ...     ts.interval("auc", ["case", "control"], [0.9, 0.2])
    ... except ts.InputError as error:
    ...     print(error.options[0].name)
    pos_label
    """

    def __init__(self, *parts: str | Option) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def options(self) -> tuple[Option, ...]:
        return options_in(self.message)


class UndefinedMetricError(InputError):
    """The data are sound, but this metric or its interval does not exist for them. It is an `InputError`.

    Attributes
    ----------
    estimate
        The metric's value if only the interval is missing, and otherwise None.

    Examples
    --------
    >>> import testsize as ts
    >>> try:
    ...     ts.interval("mean", [2.5, 2.5, 2.5])
    ... except ts.UndefinedMetricError as error:
    ...     print(error.estimate)
    2.5
    """

    def __init__(self, *parts: str | Option, estimate: float | None = None) -> None:
        super().__init__(*parts)
        self.estimate = estimate
