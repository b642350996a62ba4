"""The links_v1 files hold links as people have published them, and never change."""

import json
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import testsize as ts
from ui.plan import links
from ui.plan.presets import PRESETS

PUBLISHED = {
    link: arguments
    for name in ("links_v1.json", "links_v1_with_costs.json")
    for link, arguments in json.loads(Path(__file__).with_name(name).read_text()).items()
}
TEXTBOOK = next(iter(PUBLISHED))


def opened(visit, link):
    return visit(link=dict(parse_qsl(link, keep_blank_values=True)))


@pytest.mark.parametrize("link", PUBLISHED, ids=range(len(PUBLISHED)))
def test_a_published_link_opens_the_same_plan_and_is_written_back_as_it_was(visit, link):
    visitor = opened(visit, link)
    assert visitor.answer, visitor.errors
    plan = visitor.open("plan.tab", "Link, methods and code").run_python()["plan"]
    assert plan.replan(cluster_noun=None).arguments == ts.plan(**PUBLISHED[link]).arguments
    assert f"{plan.rows:,} rows" in visitor.answer
    assert json.loads(visitor.run_commands("--json")[0])["margin"] == plan.margin
    assert visitor.app.code[0].value.endswith(f"/?{link}")


def test_the_textbook_link_gives_the_textbook_size(visit):
    # 1.96^2 x 0.9 x 0.1 / 0.02^2 = 864.3
    answer = opened(visit, TEXTBOOK + "&utm_source=mail").answer
    assert "865 rows" in answer
    assert "leaves 2,135 rows for training" in answer


def test_the_address_follows_the_inputs_and_restores_them(visit):
    visitor = visit().press("Multi-site omics").set("Cost of a donor", 90.5).set("Seed", 7).press("Pin to compare")
    visitor.set("Prevalence", 0.17).set("O/E ratio ±", None).set("Confidence level", 0.9)
    other = visit(link=visitor.app.query_params)
    assert other.answer == visitor.answer != visit().answer
    assert [(each.label, each.value) for each in other.inputs] == [(each.label, each.value) for each in visitor.inputs]
    pinned = [each.go("tradeoffs").open("tradeoffs.tab", "Pinned").rows for each in (visitor, other)]
    assert pinned[0] == pinned[1]
    assert ["Prevalence", "0.3", "0.17"] in pinned[1]


@pytest.mark.parametrize(
    "link",
    [
        *(
            TEXTBOOK + end
            for end in (".", ").", ",", ">", '"', "&", "&fbclid=IwAR0.", "?gclid=1", "&mc_cid=1&_hsenc=2")
        ),
        f"utm_source=mail&{TEXTBOOK}",
        f"ref=news&si=x&{TEXTBOOK}&igshid=1&msclkid=2&trk=3&source=4",
    ],
    ids=range(11),
)
def test_tracking_and_punctuation_around_a_link_change_nothing(link):
    assert links.from_query(link).state == links.from_query(TEXTBOOK).state


def test_a_name_that_is_nothing_like_ours_is_passed_over_in_the_open(visit):
    visitor = opened(visit, TEXTBOOK + "&budget=100")
    assert "865 rows" in visitor.answer
    assert [each for each in visitor.app.caption if "'budget'" in each.value]
    assert opened(visit, "fbclid=1").answer == visit().answer


def test_a_link_keeps_an_input_that_was_emptied(visit):
    other = visit(link=visit().press("Rare class").set("Bound to beat", None).app.query_params)
    assert (other.input("Bound to beat").value, other.input("Prevalence").value) == (None, 0.02)
    assert not other.errors


def test_a_pin_that_gives_no_plan_leaves_the_others(visit):
    pin = "&".join(f"A.{part}" for part in TEXTBOOK.replace("expected=0.9", "expected=9").split("&")[:-1])
    visitor = opened(visit, f"{pin}&{TEXTBOOK}").go("tradeoffs").open("tradeoffs.tab", "Pinned")
    assert visitor.rows[0] == ["", "Now"]
    assert visitor.press("Go back to A").input("Expected value").value == 9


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
        ("v=1", "v=12.", "Upgrade"),
        ("v=1", "v=1&asurance=0.9", "no 'asurance'"),
        ("v=1", "v=1&Assurance=0.9", "no 'Assurance'"),
        ("v=1", "F.margin=0.1&v=1", "no 'F.margin'"),
        ("v=1", "A.margin=0.1&v=1", "no value for A.question"),
        ("margin=0.02", "margn=0.02", "'margn'"),
    ],
)
def test_a_bad_value_is_reported_and_not_replaced(visit, old, new, message):
    link = TEXTBOOK.replace(old, new)
    visitor = opened(visit, link)
    assert message in visitor.errors[0]
    assert visitor.answer is None
    assert list(visitor.app.query_params) == [name for name, _ in parse_qsl(link, keep_blank_values=True)]


def test_a_bad_link_offers_a_way_on(visit):
    assert opened(visit, "margin=1").press("Start a new plan instead").answer == visit().answer


def test_a_value_out_of_range_stays_in_its_input_beside_the_librarys_message(visit):
    visitor = opened(visit, TEXTBOOK.replace("expected=0.9", "expected=90"))
    assert "“Expected value”" in visitor.errors[0] and "90" in visitor.errors[0]
    assert (visitor.input("Expected value").value, visitor.answer) == (90, None)


def test_a_repeated_value_is_refused():
    with pytest.raises(ts.InputError, match="margin more than once"):
        links.from_query(f"margin=0.05&{TEXTBOOK}")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_link_cut_short_anywhere_is_refused(preset):
    state = links.from_query(PRESETS[preset].link).state
    link = links.query(replace(state, pins={"B": state.draft}))
    for length in range(len("question"), len(link)):
        with pytest.raises(ts.InputError):
            links.from_query(link[:length])
