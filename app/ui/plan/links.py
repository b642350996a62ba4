"""A plan's answers as a link. People put these in protocols, so each version must open in every later release."""

import math
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import parse_qs, urlencode

from testsize import InputError
from testsize.support.wording import listed, quoted
from ui.plan.interview import interview
from ui.plan.questions import Answers, Question

VERSION = "1"
FLAGS = {"yes": True, "no": False}
LARGEST = 2**53 - 1  # that a browser's number can hold


def parameters(answers: Mapping[str, Any]) -> dict[str, str]:
    """The version comes last, so a link that was cut short is always noticed."""
    return {name: spelled(value) for name, value in answers.items()} | {"v": VERSION}


def query(answers: Mapping[str, Any]) -> str:
    return urlencode(parameters(answers))


def spelled(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value).removesuffix(".0")


def from_query(text: str) -> Answers:
    return restored(parse_qs(text, keep_blank_values=True))


def restored(given: Mapping[str, Sequence[str]]) -> Answers:
    """The answers in a link. No default stands in for a value that is missing or cannot be read."""
    if "v" not in given:
        raise InputError("It does not end with its version, v=1, so it may have been cut short. Copy all of it.")
    if list(given["v"]) != [VERSION]:
        raise InputError(f"It is of version {quoted(given['v'])}, and this testsize opens version 1. Upgrade testsize.")
    asked = {"v"}

    def read(section: str, name: str, question: Question) -> Any:
        asked.add(name)
        texts = given.get(name, [])
        if len(texts) > 1:
            raise InputError(f"It gives {name} more than once: {quoted(texts)}. Keep one.")
        if not texts and not question.blank:
            raise InputError(f"It has no value for {name}. Add one.")
        return _value(name, texts[0], question) if texts else None

    answers = interview(read)
    if strays := [name for name in given if name not in asked]:
        raise InputError(f"This kind of plan has no {quoted(strays, last='or')}. Correct the name, or remove it.")
    return answers


def _value(name: str, text: str, question: Question) -> Any:
    words = FLAGS if isinstance(question.start, bool) else {word: word for word in question.options or ()}
    if words:
        if text not in words:
            raise InputError(f"It has {name}={text[:40]!r}, which must be {listed(words, last='or', most=30)}.")
        return words[text]
    whole = isinstance(question.step, int)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) <= LARGEST or (whole and not number.is_integer()):
        raise InputError(f"It has {name}={text[:40]!r}, which must be a {'whole ' * whole}number of ordinary size.")
    return int(number) if whole else number
