"""A plan and its pins as a link. People put these in protocols, so each version must open in every later release."""

import math
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode

from testsize import InputError
from testsize.support.wording import listed, quoted
from ui.plan.interview import interview
from ui.plan.questions import QUESTIONS, Answer, Question
from ui.plan.state import PIN_NAMES, Draft, PlanState

VERSION = "1"
FLAGS = {"yes": True, "no": False}
EMPTY = "empty"  # an input that the plan needs, and that has yet to be filled in
LARGEST = 2**53 - 1  # that a browser's number can hold
LIKENESS = 0.7  # from which a name is taken for a misspelling of one of ours

Parameters = Mapping[str, Sequence[str]]


class Opened(NamedTuple):
    state: PlanState
    ignored: list[str]  # the names that are nothing like ours, such as those that track a click


def parameters(state: PlanState) -> dict[str, str]:
    """The version comes last, so a link that was cut short is always noticed."""
    drafts = {"": state.draft} | {f"{name}.": pin for name, pin in sorted(state.pins.items())}
    return {
        f"{prefix}{name}": spelled(each.value)
        for prefix, draft in drafts.items()
        for name, each in draft.asked.items()
        if each.value is not None or not each.question.blank
    } | {"v": VERSION}


def query(state: PlanState) -> str:
    return urlencode(parameters(state))


def spelled(value: Answer | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return EMPTY if value is None else str(value).removesuffix(".0")


def from_query(text: str) -> Opened:
    return opened(parse_qs(text, keep_blank_values=True))


def opened(found: Parameters) -> Opened:
    """What a link holds. No default stands in for a value that is missing or cannot be read."""
    given = {name: texts for name, texts in found.items() if _meant_for_us(name)}
    ignored = [name for name in found if name not in given]
    if not given:
        return Opened(PlanState(), ignored)
    _check_version(given.pop("v", []))
    draft = _take_draft(given, "")
    pinned = [pin for pin in PIN_NAMES if any(name.startswith(f"{pin}.") for name in given)]
    pins = {pin: _take_draft(given, f"{pin}.") for pin in pinned}
    if given:
        raise InputError(f"This kind of plan has no {quoted(given, last='or')}. Correct the name, or remove it.")
    return Opened(PlanState(draft, pins), ignored)


def _meant_for_us(name: str) -> bool:
    own = name.rpartition(".")[2].lower()
    return name == "v" or own in QUESTIONS or bool(get_close_matches(own, list(QUESTIONS), cutoff=LIKENESS))


def _check_version(texts: Sequence[str]) -> None:
    """What follows its digits came from the text around the link, such as a full stop or a bracket."""
    versions = {digits[0] for text in texts if (digits := re.match(r"\d+(\.\d+)?", text))}
    if not versions:
        raise InputError("It does not end with its version, v=1, so it may have been cut short. Copy all of it.")
    if versions != {VERSION}:
        raise InputError(f"It is of version {quoted(texts)}, and this testsize opens version 1. Upgrade testsize.")


def _take_draft(given: dict[str, Sequence[str]], prefix: str) -> Draft:
    """One plan, whose names are taken out of `given`."""

    def read(section: str, name: str, question: Question) -> Any:
        texts = given.pop(name := prefix + name, [])
        if len(texts) > 1:
            raise InputError(f"It gives {name} more than once: {quoted(texts)}. Keep one.")
        if not texts and not question.blank:
            near = get_close_matches(name, [other for other in given if other.removeprefix(prefix) not in QUESTIONS], 1)
            raise InputError(f"It has no value for {name}. {f'Correct {near[0]!r}' if near else 'Add one'}.")
        return _value(name, texts[0], question) if texts else None

    return Draft.of(interview(read))


def _value(name: str, text: str, question: Question) -> Any:
    words = FLAGS if isinstance(question.start, bool) else {word: word for word in question.options or ()}
    if words:
        if text not in words:
            raise InputError(f"It has {name}={text[:40]!r}, which must be {listed(words, last='or', most=30)}.")
        return words[text]
    if text == EMPTY:
        return None
    whole = isinstance(question.step, int)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) <= LARGEST or (whole and not number.is_integer()):
        raise InputError(f"It has {name}={text[:40]!r}, which must be a {'whole ' * whole}number of ordinary size.")
    return int(number) if whole else number
