"""links_v1.json holds links as people have published them. Add to it, and never change what is there."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import testsize as ts
from ui.plan import links
from ui.plan.presets import PRESETS

PUBLISHED = json.loads(Path(__file__).with_name("links_v1.json").read_text())
TEXTBOOK = next(iter(PUBLISHED))


def opened(visit, link):
    return visit(link=dict(parse_qsl(link, keep_blank_values=True)))


@pytest.mark.parametrize("link", PUBLISHED, ids=range(len(PUBLISHED)))
def test_a_published_link_opens_the_same_plan_and_is_written_back_as_it_was(visit, link):
    visitor = opened(visit, link)
    assert visitor.answer, visitor.errors
    plan = visitor.open("plan.tab", "Link, methods and code").run_python()["plan"]
    assert plan.arguments == ts.plan(**PUBLISHED[link]).arguments
    assert f"{plan.rows:,} rows" in visitor.answer
    assert json.loads(visitor.run_commands("--json")[0])["margin"] == plan.margin
    assert visitor.app.code[0].value.endswith(f"/?{link}")


def test_the_textbook_link_gives_the_textbook_size(visit):
    # 1.96^2 x 0.9 x 0.1 / 0.02^2 = 864.3
    answer = opened(visit, TEXTBOOK + "&utm_source=mail").answer
    assert "865 rows" in answer
    assert "leaves 2,135 rows for training" in answer


def test_the_address_follows_the_inputs_and_restores_them(visit):
    visitor = visit().set("Prevalence", 0.17).set("O/E ratio ±", None).set("Confidence level", 0.9)
    other = visit(link=visitor.app.query_params)
    assert other.answer == visitor.answer != visit().answer
    assert [(each.label, each.value) for each in other.inputs] == [(each.label, each.value) for each in visitor.inputs]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("margin=0.02", "margin=0,02", "margin='0,02', which must be a number"),
        ("margin=0.02", "margin=nan", "margin='nan'"),
        ("margin=0.02", "margin=", "margin=''"),
        ("margin=0.02&", "", "no value for margin"),
        ("rows=3000", "rows=3000.5", "whole number"),
        ("rows=3000", "rows=1e30", "whole number"),
        ("available_rows", "availible_rows", "no 'availible_rows'"),
        ("who=rows", "who=rows&icc=0.1", "no 'icc'"),
        ("metric=accuracy", "metric=kappa", "metric='kappa', which must be accuracy, auc"),
        ("v=1", "v=2", "Upgrade"),
    ],
)
def test_a_bad_value_is_reported_and_not_replaced(visit, old, new, message):
    link = TEXTBOOK.replace(old, new)
    visitor = opened(visit, link)
    assert message in visitor.errors[0]
    assert visitor.answer is None
    assert list(visitor.app.query_params) == [name for name, _ in parse_qsl(link, keep_blank_values=True)]


def test_a_bad_link_offers_a_way_on(visit):
    assert opened(visit, "margin=1").press("Start from an example instead").answer == visit().answer


def test_a_value_out_of_range_stays_in_its_input_beside_the_librarys_message(visit):
    with pytest.raises(ts.InputError) as refusal:
        ts.plan("accuracy", expected=90.0, margin=0.02)
    visitor = opened(visit, TEXTBOOK.replace("expected=0.9", "expected=90"))
    assert str(refusal.value) in visitor.errors[0]
    assert (visitor.input("Expected value").value, visitor.answer) == (90, None)


def test_a_repeated_value_is_refused():
    with pytest.raises(ts.InputError, match="margin more than once"):
        links.from_query(f"margin=0.05&{TEXTBOOK}")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_link_cut_short_anywhere_is_refused(preset):
    link = links.query(links.from_query(PRESETS[preset].link))
    for length in range(1, len(link)):
        with pytest.raises(ts.InputError):
            links.from_query(link[:length])
