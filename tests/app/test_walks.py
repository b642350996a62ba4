"""Seeded visitors who wander over each page. Set TESTSIZE_WALKS for more of them than CI has time for."""

import json
import logging
import os
import random
import re
from pathlib import Path

import pytest

import testsize as ts

WALKS, STEPS = range(int(os.environ.get("TESTSIZE_WALKS", 2))), 12
WHOLE = (None, 0, 1, 2, 3, 5, 20, 200)
NUMBERS = (None, None, -1.0, 0.0, 0.02, 0.05, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.0, 4.0, 50.0)
TEXTS = ("", "0.1 0.3", "2024-01-01", "30", "auc>=0.6", "<b>*x*</b>")
ANOTHER_TABLE = ("Use the example table", "Example")  # each table has choices of its own
note = logging.getLogger("walk").warning  # pytest shows the way there if a check fails


def values_for(widget):
    """What a visitor could enter, sound or not. Options are as the page words them."""
    match widget.type:
        case "checkbox":
            return [not widget.value]
        case "text_input":
            return TEXTS
        case "number_input":
            numbers = WHOLE if widget.proto.format == "%d" else NUMBERS
            return [each for each in numbers if each is not None or not widget.proto.HasField("default")]
        case "multiselect":
            return [[], *([each] for each in widget.options), *([*widget.value, each] for each in widget.options[-3:])]
    return [*widget.options, *[None] * (not widget.proto.HasField("default"))]


class Walk:
    def __init__(self, visitor, page, seed):
        self.visitor, self.page, self.random = visitor, page, random.Random(f"{page} {seed}")

    @property
    def inputs(self):
        return {each.label: each for each in self.visitor.inputs if each.type != "file_uploader"}

    @property
    def values(self):
        return {label: each.value for label, each in self.inputs.items()}

    def enter(self, label, value):
        note(f"{label}: {value!r}")
        self.visitor.set(label, value)

    def change_an_input(self):
        """No other input changes with it, and putting it back brings back the whole page."""
        before, answer = self.inputs, self.visitor.answer
        held = {label: (each.key, each.value) for label, each in before.items()}
        label = self.random.choice(sorted(before.keys() - ANOTHER_TABLE))
        self.enter(label, self.random.choice(values_for(before[label])))
        for name, each in self.inputs.items():
            if name != label and name in held and held[name][0] == each.key and each.value != held[name][1]:
                assert not still_offered(before[name], each), f"{name} changed from {held[name][1]} to {each.value}"
        if label in self.inputs and (self.random.random() < 0.3 or self.visitor.errors):
            self.enter(label, held[label][1])
            assert self.values.items() >= {name: value for name, (_, value) in held.items()}.items()
            assert self.page not in ("plan", "tradeoffs") or self.visitor.answer == answer

    def leave_and_return(self):
        before = self.values
        note("another page")
        self.visitor.go(self.random.choice([each for each in ("plan", "split", "evaluate") if each != self.page]))
        self.visitor.go(self.page)
        assert self.values == before

    def press(self, *labels):
        """Whichever of these buttons is there. It may bring up inputs, but changes none."""
        before = self.values
        for each in self.visitor.app.button:
            if each.label in labels and not each.disabled:
                self.visitor.press(each.label)
        assert self.values.items() >= before.items()

    def check_messages(self):
        for message in self.visitor.errors:
            assert "(in Python)" not in message and not re.search(r"\b[a-z_]+=", message), message

    def wander(self, check):
        for _ in range(STEPS):
            self.leave_and_return() if self.random.random() < 0.1 else self.change_an_input()
            check(self)
            self.check_messages()


def still_offered(old, new):
    if new.type not in ("selectbox", "radio", "multiselect"):
        return True
    return set(old.options) <= set(new.options)


def check_plan(walk):
    visitor = walk.visitor
    if not visitor.answer:
        assert visitor.errors or visitor.app.info
        return
    visitor.open("plan.tab", "Link, methods and code")
    plan = visitor.run_python()["plan"]
    assert json.loads(visitor.download("JSON")) == plan.to_dict()
    assert f"{plan.rows:,}" in visitor.answer


def check_tradeoffs(walk):
    visitor = walk.visitor
    before = walk.values
    visitor.open("tradeoffs.tab", tab := walk.random.choice([each.label for each in visitor.app.tabs]))
    note(tab)
    assert all(before.get(label, value) == value for label, value in walk.values.items())
    for block in visitor.app.code:
        if block.language == "python":
            exec(block.value, names := {})
            assert f"{names['plan'].rows:,}" in f"{visitor.text} {visitor.answer}"
    if walk.random.random() < 0.3:
        walk.press("Pin to compare")


def check_evaluation(walk):
    visitor = walk.visitor
    walk.press("Evaluate")
    if not visitor.answer:
        assert visitor.errors or visitor.button("Evaluate").disabled
        return
    visitor.open("evaluate.tab", "Methods and code")
    report = visitor.run_python()["report"]
    assert json.loads(visitor.download("JSON")) == report.to_dict()
    assert " ".join(visitor.answer.split()) in " ".join(str(report).split())


def check_split(walk):
    visitor = walk.visitor
    walk.press("Split", "Audit")
    buttons = [each.label for each in visitor.app.button]
    if "Audit report" in buttons:
        visitor.open("audit.tab", "Methods and code")
        assert visitor.download("Audit report").decode() == visitor.run_python()["audit"].to_html()
    elif "Table with partitions" in buttons:
        visitor.open("split.tab", "Methods and code")
        kept = set(Path().iterdir())
        visitor.run_python()
        written = {path.read_bytes() for path in set(Path().iterdir()) - kept}
        assert visitor.download("Table with partitions") in written
        for path in set(Path().iterdir()) - kept:
            path.unlink()


def started(visit, page, seed):
    """A walk that starts from one of the page's examples, each in turn."""
    walk = Walk(visit(page), page, seed)
    starts = [each for each in walk.visitor.app.button if each.proto.help]
    walk.visitor.press(start := starts[(seed + (page == "tradeoffs") * len(WALKS)) % len(starts)].label)
    note(start)
    return walk


@pytest.mark.parametrize("seed", WALKS)
@pytest.mark.parametrize(
    ("page", "check"),
    [("plan", check_plan), ("tradeoffs", check_tradeoffs), ("split", check_split), ("evaluate", check_evaluation)],
    ids=["plan", "tradeoffs", "split", "evaluate"],
)
def test_a_walk_from_an_example(visit, page, check, seed):
    started(visit, page, seed).wander(check)


@pytest.mark.parametrize("seed", WALKS[::2])
@pytest.mark.parametrize(("page", "check"), [("split", check_split), ("evaluate", check_evaluation)])
def test_a_walk_with_corrected_files(visit, page, check, seed):
    def correct_and_check(walk):
        if not Path("mine.csv").exists() or walk.random.random() < 0.25:
            before = walk.values
            ts.example().head(walk.random.randrange(500, 900)).to_csv("mine.csv", index=False)
            walk.visitor.upload("mine.csv", Path("mine.csv").read_bytes())
            assert walk.values.items() >= before.items() and not walk.visitor.answer
        check(walk)

    walk = Walk(visit(page), page, f"files {seed}")
    correct_and_check(walk)
    walk.wander(correct_and_check)
